"""What the reading thread publishes about a job after each step, for any thread to read."""

from collections.abc import Mapping
from pathlib import Path
from types import MappingProxyType
from typing import NamedTuple

from logtui.jobs.provisional import ProvisionalCause
from logtui.logs.scanned_log import ScannedLog
from logtui.model import Job

_MAX_EVENTS_KEPT = 1000


class FileEvents(NamedTuple):
    """Messages on what has happened to a job's files while they were followed, such as that one was truncated."""

    total: int = 0
    """How many there have been, including those that are no longer kept."""
    latest: tuple[str, ...] = ()
    """The most recent messages, oldest first."""

    def with_event(self, event: str) -> "FileEvents":
        return FileEvents(self.total + 1, (*self.latest, event)[-_MAX_EVENTS_KEPT:])

    def since(self, total: int) -> tuple[str, ...]:
        """The events that came after the first `total`, as far as they are still kept."""
        new_count = self.total - total
        return self.latest[max(0, len(self.latest) - new_count) :]


class JobSnapshot(NamedTuple):
    """A job as it stood at one moment. It never changes: the next step publishes another."""

    job: Job
    logs: Mapping[str, ScannedLog] = MappingProxyType({})
    """The open logs. A name that `job` cites means the log that it was diagnosed from, even if that is now replaced."""
    has_verdict: bool = False
    """Whether `job` rests on all that the files held when they were opened."""
    bytes_read: int = 0
    total_bytes: int = 0
    lines_read: int = 0
    file_events: FileEvents = FileEvents()
    rule_files: tuple[Path, ...] = ()
    """The files of the user's rules that `job` was diagnosed by, once there is a verdict."""
    provisional: ProvisionalCause | None = None
    """Until there is a verdict, what the ends of long logs suggest. Once it has line numbers, `job` has it too."""

    @property
    def shared_log_names(self) -> list[str]:
        """The logs that serve the job among others, whether or not any of their lines is about it."""
        main = self.job.main.log if self.job.main else None
        return [name for name, log in self.logs.items() if log.format.is_shared and name != main]

    def name_of(self, log: ScannedLog) -> str:
        """What a log from an earlier snapshot is called in this one. One that was overwritten has been renamed."""
        return next((name for name, other in self.logs.items() if other.index is log.index), log.name)
