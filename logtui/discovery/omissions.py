"""The files and folders under the given paths that are in no job, because they were passed over or unreadable."""

from collections.abc import Iterable
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

from logtui.model import Job, Unread
from logtui.support import formatting, limits

_MAX_NAMED = 4
_MAX_UNREAD_NOTES = 10


class Reason(StrEnum):
    """Why a file or a folder was passed over."""

    NO_FAILURE = "it lies near a job, and does not end in a failure"
    SAME_FAILURE = "it ends in the same failure as the job near it"
    AMONG_RESULTS = "it lies among a workflow's results"
    IN_JOB_FOLDER = "it lies in one job's own folder"
    ARCHIVE = "it is an archive near a job"
    LINK = "it is a link out of a workflow's folder"
    NO_LOGS = "it holds no logs"
    TOO_MANY_FILES = f"only {limits.OTHER_FILES} of its files that are not named like logs were looked at"
    EARLIER_RUNS = f"only its {limits.RUN_LOGS} latest logs were looked at; give an earlier one by itself"
    BINARY = "it is binary, not text"
    SAVED_REPORT = "it is logtui's own output; give it by itself to have it read"
    HIDDEN_LOG = "it is a hidden file"
    HIDDEN_FOLDER = "it is a hidden folder"
    WORKFLOWS_OWN = "it is a workflow's own, such as the log of a task that worked"
    ENVIRONMENT = "it holds installed software"
    SHARED_LOG = "it tells of many jobs, and of none of these"
    OWN_OUTPUT = "logtui wrote it"
    TOO_OLD = "it was last written before the period that was asked for"
    NOT_A_LOG = "it is not named like a log"


_ROUTINE = {
    *(Reason.HIDDEN_FOLDER, Reason.WORKFLOWS_OWN, Reason.ENVIRONMENT),
    *(Reason.SHARED_LOG, Reason.OWN_OUTPUT, Reason.NOT_A_LOG, Reason.TOO_OLD),
}
"""The reasons that are too ordinary for a note, so that only the JSON lists such paths."""


class Omission(NamedTuple):
    """A file that is in no job, or a folder that was not searched."""

    path: str
    """The path or address, as the user knows it."""
    local_path: Path
    reason: str
    """A `Reason` if the path was passed over, or else the words for why it could not be read."""


class Omissions(NamedTuple):
    """All that one search for jobs left out."""

    entries: tuple[Omission, ...] = ()
    unusable_arguments: tuple[str, ...] = ()
    """A message for each path that was given and could not be opened."""
    top: str = ""
    """The common start of the paths, which the notes leave off."""

    def besides(self, jobs: Iterable[Job]) -> "Omissions":
        """The omissions, without the files that turned out to be linked from the logs of these jobs."""
        taken = {file.local_path for job in jobs for file in job.files} if self.entries else ()
        return self._replace(entries=tuple(entry for entry in self.entries if entry.local_path not in taken))

    @property
    def passed_over(self) -> list[Omission]:
        return [entry for entry in self.entries if isinstance(entry.reason, Reason)]

    @property
    def has_old(self) -> bool:
        """Whether any logs were passed over for their age."""
        return any(entry.reason is Reason.TOO_OLD for entry in self.entries)

    @property
    def unread(self) -> list[str]:
        """A sentence on each path that could not be read."""
        faulty = (entry for entry in self.entries if not isinstance(entry.reason, Reason))
        return [*self.unusable_arguments, *(f"{self._name(each)} cannot be read: {each.reason}" for each in faulty)]

    def notes(self) -> list[str]:
        """The sentences to show beside a verdict."""
        unread = self.unread
        if len(unread) > _MAX_UNREAD_NOTES:
            unread[_MAX_UNREAD_NOTES - 1 :] = [f"{len(unread) - _MAX_UNREAD_NOTES + 1:,} more paths cannot be read"]
        notes: list[str] = list(map(Unread, unread))
        notable = [each for each in self.passed_over if each.reason not in _ROUTINE]
        if len(notable) == 1:
            notes.append(f"Passed over {self._name(notable[0])}: {notable[0].reason}")
        elif notable:
            names = formatting.listing(list(map(self._name, notable)), _MAX_NAMED)
            notes.append(f"Passed over {names}; --json says why")
        if self.has_old:
            notes.append("Logs that were last written before that period were not read, and are not counted")
        return notes

    def _name(self, entry: Omission) -> str:
        return entry.path.removeprefix(self.top)


NO_OMISSIONS = Omissions()
