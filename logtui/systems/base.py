"""The interface that each batch system implements. No code outside a system's package knows more of it than this."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from logtui.diagnosis.inputs import DiagnosisInput
from logtui.diagnosis.log_file import LogFile
from logtui.diagnosis.log_format import LogFormat
from logtui.model import Job


class TraceRule(NamedTuple):
    """A kind of name in a log line that the user can trace through all of a job's files."""

    rank: int
    """Of a line's names, those with the lowest rank are offered first. A path has rank 50."""
    kind: str
    finds: str
    """A regular expression whose one group is the name."""
    mention: str = r"(?<![\w-]){}(?!\w)"
    """The regular expression for any mention of a name, which stands in it as `{}`."""
    label: str = "{}"
    """How the name is shown."""


class System(ABC):
    """A batch system: how its files are named, which of them make a job, and why a job failed."""

    name: str
    formats: tuple[LogFormat, ...]

    file_names: tuple[str, ...] = ()
    """The fixed names of its files, in lower case. They are known under a prefix, a number or a browser's changes."""
    marker_file: str | None = None
    """The one of those that makes its folder, and all below it, one job."""
    owns_folder = False
    """Whether a job that is alone in its folder takes all of it, with whatever appears there later."""
    subfolder_depth = 0
    """How many levels of subfolders may hold files of a job."""
    default_root = ""
    """The folder under which its jobs are looked for by id, unless the user gives another."""

    trace_rules: tuple[TraceRule, ...] = ()
    not_paths: tuple[str, ...] = ()
    """How words in its logs start that look like paths, but are not worth tracing as such."""

    def respell(self, file_name: str) -> str:
        """A name in lower case, with any other spelling of one of `file_names` put right."""
        return file_name

    def job_folders(self, root: Path, job_id: str) -> list[Path]:
        """Where under a root the job with this id may be. Empty if the id is not one of this system's."""
        return []

    def owns(self, file: LogFile) -> bool:
        """Whether the file shows that this system ran a job."""
        return file.format in self.formats and not file.format.is_shared

    def owns_in_subfolder(self, file: LogFile) -> bool:
        """Whether a file in a subfolder may belong to a job above it."""
        return self.owns(file)

    @abstractmethod
    def split(self, files: Sequence[LogFile]) -> list[list[LogFile]]:
        """Sort files into jobs, leaving out those of none. It owns at least one of them. Their samples are empty."""

    @abstractmethod
    def diagnose(self, inputs: DiagnosisInput) -> Job:
        """Work out what happened to a job. It is called again whenever one of the job's files has grown."""
