"""The interface that each batch system implements. No code outside a system's package knows more of it than this."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from logtui.logs.found_log import FoundLog
from logtui.logs.log_format import LogFormat
from logtui.logs.scanned_log import ScannedLog
from logtui.verdict.facts import JobFacts
from logtui.verdict.inputs import DiagnosisInput
from logtui.verdict.streams import one_job_per_log

if TYPE_CHECKING:
    from logtui.sources.mirror import Mirror
    from logtui.sources.scheduler import JobQuery
    from logtui.verdict.roster import Roster


class TraceRule(NamedTuple):
    """A kind of name in a log line, such as a task's id, that the user can trace through all of a job's files."""

    rank: int
    """The order in which a line's names are offered, lowest first. A path has rank 50."""
    kind: str
    """What the user is told that the name is, such as "node"."""
    pattern: str
    """The regular expression that finds such names in a message. Its one group is the name."""
    mention: str = r"(?<![\w-]){}(?!\w)"
    """The regular expression for any mention of a name, which stands in it as `{}`."""
    label: str = "{}"
    """The text that is shown for a name, which stands in it as `{}`."""


class Layout(NamedTuple):
    """How a system names its files and where it puts them. The defaults suit jobs that are single files of any name."""

    file_names: tuple[str, ...] = ()
    """The fixed names that it gives its files, in lower case.

    They are recognised with a prefix, a number or a browser's changes, and as the titles of logs in a paste.
    """
    spellings: tuple[tuple[str, str], ...] = ()
    """A pattern for each other spelling of one of `file_names`, with the replacement that puts it right."""
    marker_file: str = ""
    """The one of `file_names` whose presence makes its folder, and all below it, one job."""
    output_file: str = ""
    """The one of `file_names` that holds what the job's program printed. Such output in a paste is given this name."""
    owns_folder: bool = False
    """Whether a job that is alone in its folder takes all of it, with whatever appears there later.

    If so, `System.split` is also offered the files that other systems own.
    """
    subfolder_depth: int = 0
    """How many levels of subfolders may hold files of a job."""
    subfolder_files: str = ""
    """A pattern for the names of files there that belong to the job, besides those that the system owns."""
    hidden_logs: tuple[str, ...] = ()
    """Shell patterns for the hidden files that it writes into a job's folder, such as `.tool/log/*.log`.

    A folder that has one is one job of this system's. Of many files that match a pattern, the last by name are listed.
    """
    hidden_task_logs: tuple[str, ...] = ()
    """Shell patterns for further hidden files, which are read only when a log names them. Archives keep them."""
    task_folders: str = ""
    """The shell pattern for the last two names in the path of a task's folder, if each task has one to itself."""
    task_files: tuple[str, ...] = ()
    """The `hidden_logs` that show such a folder, in which everything is that task's."""
    task_logs: Callable[[Iterable[bytes], Path], Iterable[Path]] = lambda run_log, folder: ()
    """Gives where the logs of all of a run's tasks may be, from the pieces of its log and the folder of its launch."""


class System(ABC):
    """A batch system: which files are its own, which of them make a job, and what they say of that job.

    Each file is given one of the `formats`. If the system `owns` any file in a folder, it is asked to `split` the
    folder's files into jobs. It then reports the `facts` on each, and the builder makes the verdict.

    One instance serves all jobs and threads, so it keeps no state about any job. Every run imports it and its
    formats, so they import what only a diagnosis needs where they use it.
    """

    name: str
    """The value of `Job.system`. It is also the name of the folder that holds the system's rules."""
    formats: tuple[LogFormat, ...]
    """The kinds of log that the system writes, in the order in which they are asked to recognise a file."""
    layout = Layout()
    trace_rules: tuple[TraceRule, ...] = ()
    """The kinds of name in the system's logs that can be traced, besides paths. They apply to every system's jobs."""

    def owns(self, file: FoundLog) -> bool:
        """Whether the file shows that this system ran a job.

        A job is diagnosed by the first system in `registry` that owns one of its files.
        """
        return file.format in self.formats and not file.format.is_shared

    def split(self, files: Sequence[FoundLog]) -> list[list[FoundLog]]:
        """Sort files into this system's jobs, and return the files of each. Those left out go to the next system.

        The system owns at least one of the files. Their samples hold no text, so go by names, formats and `clues`.
        """
        return one_job_per_log(files, self.owns)

    @abstractmethod
    def facts(self, inputs: DiagnosisInput) -> JobFacts:
        """What a job's files say of it.

        It is called again whenever one of the files has grown, so a log may end anywhere, and slow results belong in
        `inputs.cache_for`.
        """

    def with_record(self, facts: JobFacts, inputs: DiagnosisInput) -> JobFacts:
        """Another system's facts on a job, with this one's record of it, which is among `inputs.record_files`."""
        return facts

    def roster(self, log: ScannedLog) -> "Roster | None":
        """A new roster of the tasks in a job's main log, if the system has tasks."""
        return None


class Scheduler(System):
    """A system that keeps a record of its jobs, and can be asked for them by their ids."""

    scheme: str
    """The word before the colon in `SCHEME:ID`."""
    programs: tuple[str, ...]
    """The programs by which it is asked. If one is installed, it is asked for a bare id that no folder has."""
    default_root = ""
    """The root that `job_folders` is given, unless the user names another with `--root`."""

    @abstractmethod
    def is_job_id(self, text: str) -> bool:
        """Whether an argument that is no path has the form of an id that `mirror` takes."""

    @abstractmethod
    def mirror(self, query: "JobQuery") -> "Mirror":
        """The source, not yet opened, for the jobs that answer a query. Raises `LogtuiError` if the id is invalid."""

    def job_folders(self, root: Path, job_id: str) -> list[Path]:
        """The folders under a root where the job with this id may be. The first that exists is read.

        It is asked about each argument that is not an existing path, and about the job id of each task that failed.
        Empty if the id is not one of this system's.
        """
        return []

    def job_id_in_link(self, link: str) -> str:
        """The id in a link to a job's page. Empty if the text is no such link."""
        return ""
