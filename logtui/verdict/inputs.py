"""What a system is given to diagnose a job from."""

from collections.abc import Callable, Collection, Hashable, Sequence
from pathlib import Path
from typing import NamedTuple, Protocol, TypeVar, cast

from logtui.logs.found_log import FoundLog
from logtui.logs.log_format import LogFormat
from logtui.logs.rulebook import Rulebook
from logtui.logs.scanned_log import ScannedLog
from logtui.model import Job

T = TypeVar("T")


class Links(Protocol):
    """The way to the files and jobs that a job's logs point to, such as those of its tasks."""

    @property
    def folder(self) -> Path:
        """Where the job's folder really is, which for an archive is in the temporary folder."""
        ...

    def file(self, path: Path) -> FoundLog | None:
        """The file at a path, which becomes one of the job's. If there is none, one that appears later is noticed."""
        ...

    def note_if_unreadable(self, folder: Path) -> None:
        """Have the job say so if a folder that may hold some of its logs is there, and cannot be read."""
        ...

    def job_folder(self, job_id: str) -> Path | None:
        """The folder of another system's job, if it is at hand."""
        ...

    def inner_job(self, path: Path) -> "InnerJob | None":
        """The diagnosis of a folder or a log as a job of its own. Within such a diagnosis, it is always None."""
        ...


class NoLinks:
    """`Links` that lead nowhere, for a diagnosis whose files have been chosen already."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def file(self, path: Path) -> None:
        return None

    def note_if_unreadable(self, folder: Path) -> None:
        pass

    def job_folder(self, job_id: str) -> None:
        return None

    def inner_job(self, path: Path) -> None:
        return None


class InnerJob(NamedTuple):
    """A job that ran one of another job's tasks, or that a task ran."""

    job: Job
    cited_log: ScannedLog | None
    """The log that holds the line of its cause, if it has a cause."""


class DiagnosisInput(NamedTuple):
    """Everything that `System.facts` may use: a job's files, and the means to read them."""

    path: Path
    """The job's folder, as the user knows it."""
    files: Sequence[FoundLog]
    """The job's own files, other than its `record_files`. None of them is read unless it is opened."""
    open: Callable[[FoundLog], ScannedLog | None]
    """Opens a file and starts to scan it. It returns None for an unreadable file, which is noted for the job.

    A long log may not be scanned to its end yet. If so, the job is diagnosed again later.
    """
    shared: Sequence[ScannedLog]
    """The logs that serve this job among others: those whose format `is_shared`."""
    earlier: Sequence[ScannedLog]
    """Logs that were overwritten while they were being followed."""
    cache_for: Callable[[ScannedLog], dict[object, object]]
    """Returns a log's cache: a dictionary that lasts from one diagnosis to the next, and is dropped with the log."""
    state_besides: Callable[[Collection[ScannedLog]], object]
    """Returns a value that differs once any file has changed, other than these logs."""
    links: Links
    rulebook: Rulebook
    record_files: Sequence[FoundLog] = ()
    """The job's files whose format `is_record`."""
    job_id: str = ""
    """The job's id, if that was known before any log was read."""
    is_record_current: bool = False
    """Whether the `record_files` come from the scheduler as it is now, and were not saved at some time."""
    is_excerpt: bool = False
    """Whether the logs were pasted, and so cannot show that the job is still running."""

    def with_files(self, files: Sequence[FoundLog]) -> "DiagnosisInput":
        """The same input with these files, sorted into `files` and `record_files`."""
        logs = [file for file in files if not file.format.is_record]
        return self._replace(files=logs, record_files=[file for file in files if file.format.is_record])

    def cached(self, log: ScannedLog, key: Hashable, state: object, work_out: Callable[[], T]) -> T:
        """A result that is kept in a log's cache under a key, and is worked out again only when the state differs."""
        cache = self.cache_for(log)
        kept = cast("tuple[object, T] | None", cache.get(key))
        if kept is None or kept[0] != state:
            kept = cache[key] = state, work_out()
        return kept[1]

    def pasted_paths(self) -> list[Path]:
        """The paths by which `links` leads to the logs that are pasted into one of the job's files, as in a report."""
        return [self.links.folder / file.name for file in self.files if file.is_pasted]

    def logs(self, *formats: LogFormat) -> list[ScannedLog]:
        """Open the job's files of these formats, and return those that are readable."""
        return [log for file in self.files if file.format in formats and (log := self.open(file))]
