"""One job's failure as the incident file stores it, and telling whether it has been recorded before."""

import hashlib
import os
import re
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import PurePath
from typing import NamedTuple

from logtui.jobs.log_file import LogFile
from logtui.model import SETTLING_SECONDS, Cause, Job, LineRef, Outcome, Quote
from logtui.sources.listing import COPYING_SECONDS
from logtui.support.background import finish
from logtui.support.time_zone import offset_at, on_clock
from logtui.text.control_characters import visible

_GROWTH_SECONDS = 3600
"""How long the log of a job that has failed may still grow. A later change means that the job ran again."""
_FOLDERS_KEPT = 8
_COPY_MARK = re.compile(
    r"(?i)(?<![a-z])(?:cop(?:y|ies)|backups?|bak|orig|old|saved|archive[ds]?|downloads?|stdin)(?![a-z])|\(\d+\)"
)
"""The words that people put into the name of a copy, and the name that a pipe is given."""
_DAYS = "monday tuesday wednesday thursday friday saturday sunday"
_MONTHS = "january february march april may june july august september october november december"
_DAYS_AND_MONTHS = {
    spelling: number
    for names in (_DAYS, _MONTHS)
    for number, name in enumerate(names.split(), 1)
    for spelling in (name, name[:3])
}
_DAY_OR_MONTH = re.compile(rf"(?ai)(?<![a-z])(?:{'|'.join(_DAYS_AND_MONTHS)})(?![a-z])")
_DATE = re.compile(r"(?<![0-9])(20[0-9]{2})[-_./]?([01][0-9])[-_./]?([0-3][0-9])(?![0-9])")


class Occurrence(NamedTuple):
    """A row of the table `occurrence`, without its ids."""

    system: str
    job: str
    """The job's id without any user's name or secret. Jobs are therefore told apart by `job_digest`."""
    node: str
    time: float
    has_logged_time: bool
    """Whether `time` is from the logs. If not, it is when they were written or, failing that, recorded."""
    evidence_digest: str
    """A digest of the cited line, its number, and the lines that led to it."""
    path_digest: str
    """A digest of where the logs were. Empty if they were read from an archive or a pipe."""
    line_count: int
    """The length of the cited log."""
    vagueness: int
    """How little the cause explains, so that a better diagnosis of the same failure can replace a worse one."""
    zone_offset: float
    """How many seconds ahead of UTC a log that names no zone was taken to be."""
    folders: str
    """The folders on the job's path, last first: for each, a digest of its name without numbers, and the numbers."""
    crash_line: int
    """The cited line, if only the log's ending there showed that the job failed. Otherwise 0."""
    crash_digest: str
    job_digest: str

    def is_same(self, other: "Occurrence", *, is_counted: bool, path: str) -> bool:
        """Whether `other` records this very failure, and not a repeat of it. `path` is where this one's job lies."""
        is_twin = (self.evidence_digest, self.line_count) == (other.evidence_digest, other.line_count)
        is_renamed_copy = is_twin and is_named_as_copy(self.job) and not is_named_as_copy(other.job)
        if self.job_digest != other.job_digest and not is_renamed_copy:
            return False
        is_in_same_place = bool(self.path_digest) and self.path_digest == other.path_digest
        if self.has_logged_time and self._was_logged_with(other, is_twin=is_twin):
            return is_in_same_place or self.node == other.node or not (self.node and other.node)
        if not is_in_same_place:  # a copy's file may have any time
            return is_twin and not (self.has_logged_time or self._is_another_execution(other, path))
        if is_twin:
            return 0 <= other.time - self.time <= COPYING_SECONDS
        may_have_grown = is_counted or abs(self.time - other.time) <= _GROWTH_SECONDS
        return self.evidence_digest == other.evidence_digest and may_have_grown

    def shares_log_with(self, other: "Occurrence") -> bool:
        """Whether the two cite the same lines of the same job in the same place, though perhaps of different runs."""
        mine, theirs = ((each.path_digest, each.job_digest, each.evidence_digest) for each in (self, other))
        return bool(self.path_digest) and mine == theirs

    def after(self, twin: "Occurrence") -> "Occurrence":
        """This occurrence, moved just after its twin if its folder has the higher number and copying swapped them."""
        numbers = _differing_numbers(self.folders, twin.folders)
        is_mixed_up = numbers and numbers[0] > numbers[1] and 0 < twin.time - self.time < COPYING_SECONDS / 2
        return self._replace(time=twin.time + 0.001) if is_mixed_up and not self.has_logged_time else self

    def was_got_past(self, job: Job) -> bool:
        """Whether this is a crash that ended a job's log, and that log has since gone on below it."""
        log = next((file for file in job.files if job.main and file.log == job.main.log), None)
        if not (self.crash_line and log and (log.lines or 0) > self.line_count):
            return False
        if self.path_digest != _path_digest(job) or (job.best_known_time or time.time()) - self.time > _GROWTH_SECONDS:
            return False
        line = finish(LogFile(log.log, log.local_path).quote(self.crash_line))
        return line is not None and digest(line.text.strip()) == self.crash_digest

    def _was_logged_with(self, other: "Occurrence", *, is_twin: bool) -> bool:
        """Whether two occurrences' logs give the same time, even if they were read in different zones or years."""
        mine, theirs = (time.gmtime(each.time + each.zone_offset) for each in (self, other))
        is_same_reading = self.time + self.zone_offset == other.time + other.zone_offset
        return self.time == other.time or is_same_reading or (is_twin and mine[1:6] == theirs[1:6])

    def _is_another_execution(self, twin: "Occurrence", path: str) -> bool:
        """Whether a log's folder shows that the job ran again, though an identical log is recorded elsewhere."""
        if not (self.path_digest and twin.path_digest) or self.time == twin.time:
            return False
        if _differing_numbers(self.folders, twin.folders):
            return True
        dates = ["".join(date) for date in _DATE.findall(path)]
        return bool(dates) and dates[-1] > f"{on_clock(twin.time):%Y%m%d}" and not is_named_as_copy(path)


class Recordable(NamedTuple):
    """Something about a job that is to be recorded: its failure, or a kind of line that is counted."""

    job: Job
    cause: Cause
    occurrence: Occurrence
    is_counted: bool
    twins: int = 1
    """How many jobs with this id and these very lines have been seen side by side. They are no copies of each other."""


class Twins:
    """The places in which one run of logtui has met each log that has no times to tell it from an identical one."""

    def __init__(self) -> None:
        self._places: defaultdict[object, set[str]] = defaultdict(set)

    def counted(self, recordables: Sequence[Recordable]) -> list[Recordable]:
        """The recordables, each with its number of `twins` among them and all earlier ones."""
        places = list(map(self._places_of, recordables))
        return [each._replace(twins=len(seen) or 1) for each, seen in zip(recordables, places, strict=True)]

    def _places_of(self, recordable: Recordable) -> set[str]:
        job, cause, occurrence, _, _ = recordable
        if occurrence.has_logged_time or not job.files:
            return set()
        place = os.path.normpath(os.path.join(job.path, job.files[0].path))
        # An archive beside its folder is a copy, and so is whatever is named as one.
        origin = "" if occurrence.path_digest else job.path, *_COPY_MARK.findall(place)
        lines = occurrence.evidence_digest, occurrence.line_count
        places = self._places[occurrence.job_digest, cause.key, lines, origin]
        places.add(place)
        return places


def recordables_of(job: Job) -> Iterator[Recordable]:
    """A job's failure if it has failed, and each kind of counted line that it has."""
    if job.outcome is Outcome.FAILED:
        cause = job.cause or _no_cause(job)
        failure = _occurrence(job, cause, job.lead_up, job.time)
        if job.settling_seconds > SETTLING_SECONDS:
            failure = failure._replace(crash_line=cause.place.line, crash_digest=digest(cause.text.strip()))
        yield Recordable(job, cause, failure, is_counted=False)
    for lines in job.counted:
        yield Recordable(job, lines.first, _occurrence(job, lines.first, (), lines.time), is_counted=True)


def is_named_as_copy(name: str) -> bool:
    return bool(_COPY_MARK.search(name))


def _no_cause(job: Job) -> Cause:
    """The stand-in under which a failure with no cause is recorded."""
    place = LineRef(job.main.log if job.main else "", 0)
    return Cause(f"{job.system}.no-cause", "Failed, and the logs do not say why", place, "", "", vagueness=2)


def _occurrence(job: Job, cause: Cause, lead_up: tuple[Quote, ...], logged_time: float | None) -> Occurrence:
    return Occurrence(
        system=job.system,
        job=visible(job.id),
        node=visible(job.machine),
        time=logged_time or job.modified or time.time(),
        has_logged_time=bool(logged_time),
        evidence_digest=digest(str(cause.place.line), *(quote.text.strip() for quote in lead_up), cause.text.strip()),
        path_digest=_path_digest(job),
        line_count=next((file.lines or 0 for file in job.files if file.log == cause.place.log), 0),
        # An error that no rule knows says less than a known cause, and more than a symptom.
        vagueness=2 * cause.vagueness if cause.known else 1,
        zone_offset=offset_at(logged_time) if logged_time else 0,
        folders="" if logged_time else " ".join(map(_folder, PurePath(job.path).parts[: -_FOLDERS_KEPT - 1 : -1])),
        crash_line=0,
        crash_digest="",
        job_digest=digest(visible(job.id)),
    )


def _folder(name: str) -> str:
    name = _DAY_OR_MONTH.sub(lambda found: str(_DAYS_AND_MONTHS[found[0].lower()]), name)
    return ".".join([digest(re.sub("[0-9]+", "0", name))[:6], *re.findall("[0-9]{1,18}", name)])


def _differing_numbers(folders: str, other_folders: str) -> tuple[list[int], list[int]] | None:
    """The numbers of the last folders in which two paths differ, if those differ in nothing else, as dates do."""
    for one, other in zip(folders.split(), other_folders.split(), strict=False):
        if one != other:
            (name, *numbers), (other_name, *other_numbers) = one.split("."), other.split(".")
            return (list(map(int, numbers)), list(map(int, other_numbers))) if name == other_name else None
    return None


def _path_digest(job: Job) -> str:
    return digest(os.path.normpath(job.path)) if job.modified else ""


def digest(*texts: str) -> str:
    return hashlib.blake2b("\n".join(texts).encode(errors="replace"), digest_size=8).hexdigest()
