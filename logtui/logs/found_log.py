"""A log that has been found and recognised, but not yet read."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from logtui.logs.log_format import FileSample, LogFormat
from logtui.logs.trees import JobTree, TreePlace
from logtui.text.line_index import PastedLines
from logtui.text.line_prefix import LinePrefix


class PastedJobRef(NamedTuple):
    """Which of a paste's jobs a log is from."""

    number: int = 0
    """The job's place in the paste, counted from 1. It is 0 if there is no other."""
    id: str = ""
    """What the paste calls the job, if anything."""


@dataclass(frozen=True, eq=False)
class FoundLog:
    """One log on disk: a whole file, or one piece of a paste."""

    path: Path
    name: str
    """Unique within its job: the file's name as given, or the title of a pasted log."""
    format: LogFormat
    sample: FileSample
    prefix: LinePrefix
    """What another tool, such as `grep -n`, has put in front of each line."""
    pasted: PastedLines | None = None
    """The log's text, if it is one piece of a paste and not the whole file."""
    clues: tuple[str, ...] = ()
    """Strings that tie it to the other files of its job, from `LogFormat.clues`."""
    place: TreePlace | None = None
    """What its path says of it, if that shows a job whose logs lie in a tree."""
    tree_format: LogFormat | None = None
    """The format whose system keeps that tree."""
    other_stream: str = ""
    """The name of the neighbouring file that this log says is its job's standard error, if it names one."""
    caveat: str = ""
    """A note for the user on what is ambiguous about the file's form. Empty if nothing is."""
    problem: str = ""
    """Why the file cannot be read. Empty if it can."""
    name_prefix: str = ""
    """What stands before a name that a system gives its files: the `<id>` of `<id>_build.log`."""
    is_log_like: bool = False
    """Whether the file is named as logs are, such as `*.log` or `*.err`."""
    is_own_output: bool = False
    """Whether the file is something that logtui printed."""
    is_report: bool = False
    """Whether the file is logtui's report on one job, from which the job can be read again."""
    job_id: str = ""
    """For a record file that has been sorted into a job, the id of that job among those in the file."""
    pasted_job: PastedJobRef = PastedJobRef()  # noqa: RUF009 - a tuple

    @property
    def usual_name(self) -> str:
        """The name that the file's writer gave it, in lower case and without what copying or compressing has added."""
        return self.sample.name

    @property
    def trees_beside(self) -> list[JobTree]:
        """The trees of the tasks whose run wrote this log."""
        return list(self.format.trees_beside(self.path, self.clues))

    @property
    def is_pasted(self) -> bool:
        """Whether the log is one piece of a paste, and not a whole file."""
        return self.pasted is not None
