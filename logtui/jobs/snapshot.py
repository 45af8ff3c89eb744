"""The state of a job that the reading thread publishes after each step, for any thread to read."""

from collections.abc import Mapping
from pathlib import Path
from types import MappingProxyType
from typing import NamedTuple

from logtui.jobs.files import FileEvents
from logtui.jobs.provisional import ProvisionalCause
from logtui.logs.scanned_log import ScannedLog
from logtui.model import Job


class JobSnapshot(NamedTuple):
    """A job as it stood at one moment. A snapshot never changes: the next step publishes another."""

    job: Job
    logs: Mapping[str, ScannedLog] = MappingProxyType({})
    """The open logs by name. A name that `job` cites means the log that was diagnosed, even if since replaced."""
    has_verdict: bool = False
    """Whether `job` rests on all that the files held when they were opened."""
    bytes_read: int = 0
    total_bytes: int = 0
    lines_read: int = 0
    file_events: FileEvents = FileEvents()
    rule_files: tuple[Path, ...] = ()
    """The files of the user's rules that `job` was diagnosed by, once there is a verdict."""
    provisional: ProvisionalCause | None = None
    """The cause that the ends of long logs suggest until there is a verdict. `job` has it once lines are counted."""

    @property
    def shared_log_names(self) -> list[str]:
        """The logs that serve the job among others, whether or not any of their lines is about it."""
        main = self.job.main.log if self.job.main else None
        return [name for name, log in self.logs.items() if log.format.is_shared and name != main]

    def name_of(self, log: ScannedLog) -> str:
        """The name, in this snapshot, of a log from an earlier one. A log that was overwritten has a new name."""
        return next((name for name, other in self.logs.items() if other.index is log.index), log.name)
