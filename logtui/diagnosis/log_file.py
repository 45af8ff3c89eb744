"""A log that has been found and recognised, but not yet read."""

from dataclasses import dataclass
from pathlib import Path

from logtui.diagnosis.log_format import FileSample, LogFormat
from logtui.text.line_index import ByteRange
from logtui.text.line_prefix import LinePrefix


@dataclass(frozen=True, eq=False)
class LogFile:
    """One log on disk: a whole file, or one piece of a paste."""

    path: Path
    name: str
    """Unique within its job: the file's name as given, or the title of a pasted log."""
    format: LogFormat
    sample: FileSample
    prefix: LinePrefix
    byte_range: ByteRange = ByteRange()  # noqa: RUF009 - a tuple
    clues: tuple[str, ...] = ()
    caveat: str = ""
    """What is ambiguous about its form."""
    problem: str = ""
    """Why it cannot be read."""
    name_prefix: str = ""
    """What stands before a name that a system gives its files: the `<id>` of `<id>_build.log`."""
    is_log_like: bool = False
    """Whether it is named as logs are."""

    @property
    def usual_name(self) -> str:
        return self.sample.name

    @property
    def is_pasted(self) -> bool:
        return self.byte_range.end is not None
