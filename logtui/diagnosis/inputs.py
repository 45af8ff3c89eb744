"""What a system is given to diagnose a job from."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from logtui.diagnosis.log_file import LogFile
from logtui.diagnosis.log_format import LogFormat
from logtui.diagnosis.scanned_log import ScannedLog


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
    cache_for: Callable[[ScannedLog], dict[object, object]]
    """Gives a log's cache: a place for results that lasts from one diagnosis to the next, and goes with the log."""

    def logs(self, *formats: LogFormat) -> list[ScannedLog]:
        return [log for file in self.files if file.format in formats and (log := self.open(file))]
