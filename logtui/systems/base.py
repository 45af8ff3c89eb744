"""The seam between logtui and a batch system."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from logtui.diagnosis.log_format import LogFormat
from logtui.diagnosis.scanned_log import ScannedLog
from logtui.discovery.recognition import LogFile
from logtui.model import Job


class DiagnosisInput(NamedTuple):
    """All that a diagnosis may look at."""

    path: Path
    """The job's folder, as the user knows it."""
    files: Sequence[LogFile]
    open: Callable[[LogFile], ScannedLog | None]
    """Starts reading a file. It gives nothing for one that is unreadable, which is noted for the job."""
    shared: Sequence[ScannedLog]
    earlier: Sequence[ScannedLog]
    """Logs that were overwritten while they were being followed."""
    memory: Mapping[ScannedLog, dict[object, object]]
    """For each log, a place for results that lasts from one diagnosis to the next, and goes when the log does."""

    def logs(self, *formats: LogFormat) -> list[ScannedLog]:
        return [log for file in self.files if file.format in formats and (log := self.open(file))]


class System(ABC):
    name: str
    formats: tuple[LogFormat, ...]
    marker: str | None = None
    """The usual name of a file that makes its folder, and all below it, one job."""
    owns_folder = False
    """Whether a job that is alone in its folder takes all of it, with whatever appears there later."""
    reach = 0
    """How many levels of subfolders may hold files of a job."""

    def owns(self, file: LogFile) -> bool:
        """Whether the file shows that this system ran a job."""
        return file.format in self.formats and not file.format.is_shared

    def reaches(self, file: LogFile) -> bool:
        """Whether a file in a subfolder may be of a job above it."""
        return self.owns(file)

    @abstractmethod
    def split(self, files: Sequence[LogFile]) -> list[list[LogFile]]:
        """Sort files into jobs, leaving out those that are of none. It owns at least one; their samples are empty."""

    @abstractmethod
    def diagnose(self, inputs: DiagnosisInput) -> Job:
        """Called again whenever a file has grown."""
