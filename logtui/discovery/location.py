"""Where a job's files are, and what they are called for the user."""

import os
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from logtui.logs.found_log import FoundLog
from logtui.logs.trees import JobTree
from logtui.sources.mirror import Mirror
from logtui.sources.pasted_text import PastedText
from logtui.sources.pipe import STANDARD_INPUT
from logtui.sources.source import Source


class JobLocation(NamedTuple):
    """Where one job's files are: enough to read it, and to read it again when it changes."""

    folder: Path
    files: tuple[Path, ...] | None = None
    """The job's files, or None if it has the folder to itself, with whatever appears there later."""
    shared: tuple[Path, ...] = ()
    """The logs that serve this job among others."""
    sources: tuple[Source, ...] = ()
    """The sources that the job's files are temporary copies from. Empty for files that are read where they lie."""
    problem: str = ""
    """Why the job cannot be read. Empty if no reason is known."""
    roots: tuple[Path, ...] = ()
    """The folders, besides `folder`, under which the jobs that ran this job's tasks are sought."""
    job_id: str = ""
    """The job's id, if its source or a scheduler's record gives that."""
    work_folder: Path | None = None
    """The folder from which the paths in the job's logs start, if that is not `folder`."""
    pasted_job: int = 0
    """The job's number in a paste that holds several, counted from 1. Otherwise 0."""
    system: str = ""
    """The system whose hidden logs make the job, if any do. Two workflow managers may have one folder."""
    others: frozenset[Path] = frozenset()
    """The files in the job's own folder that belong to other jobs."""
    tree: JobTree | None = None
    """The tree that holds its logs, as far as they are in `folder`."""

    @property
    def key(self) -> Path:
        """A path that identifies the job in its tree, even if it shares its only file, a record file or a paste."""
        if self.tree:
            return self.folder.joinpath(*(value for _, value in self.tree.values))
        if not self.files:
            return self.folder / f".{self.system}" if self.system else self.folder
        return self.files[0] / str(self.pasted_job or self.job_id)

    @property
    def mirror(self) -> Mirror | None:
        """The source that keeps the job's files up to date, if they are copies of files that are elsewhere."""
        return next((source for source in self.sources if isinstance(source, Mirror)), None)

    @property
    def shown_path(self) -> str:
        """The job's path for the user: its folder, its address, or what it was unpacked from."""
        if self.mirror:
            return self.mirror.shown_path_of(self.folder)
        copied_from = self.sources[0].shown_path if self.sources else None
        return copied_from or str(self.folder)

    @property
    def address(self) -> str:
        """The folder's path for the user. Unlike `shown_path`, it goes on inside an archive."""
        root = self._copied_folder
        return os.path.normpath(Path(self.shown_path, self.folder.relative_to(root))) if root else self.shown_path

    def problem_of(self, path: Path) -> str:
        """Why a mirror could not fetch a file or a folder. Empty if it was fetched, or there is no mirror."""
        return self.mirror.problem_of(path) if self.mirror else ""

    def with_problem(self, files: list[FoundLog]) -> list[FoundLog]:
        """The logs in one file, marked as unreadable if it could not be fetched."""
        problem = self.problem_of(files[0].path) if files and self.sources else ""
        return [replace(file, problem=problem) for file in files] if problem else files

    @property
    def is_record_current(self) -> bool:
        """Whether the job's record is fetched from its scheduler, and was not saved at some earlier time."""
        return self.mirror is not None and self.mirror.asks_scheduler

    @property
    def has_true_times(self) -> bool:
        """Whether the files' modification times are those of the original logs, and not of their copying."""
        return self.mirror.keeps_times if self.mirror else not self.sources

    @property
    def is_stream(self) -> bool:
        return any(source.is_stream for source in self.sources)

    @property
    def was_pasted_in(self) -> bool:
        """Whether the user pasted the job's logs into the terminal."""
        return any(isinstance(source, PastedText) for source in self.sources)

    @property
    def named_after(self) -> Path:
        """The folder that gives the job its name if the logs do not. A temporary folder's own name never counts."""
        if not self.sources or self.mirror:
            return self.folder
        root = self._copied_folder
        stem = "" if self.shown_path == STANDARD_INPUT else Path(self.shown_path).name.partition(".")[0]
        return Path(stem, self.folder.relative_to(root) if root else "")

    def name_of(self, path: Path) -> str:
        """The name of one of the job's files: its path from the job's folder."""
        if path.parent == self.folder or self.is_stream:
            return path.name
        return _relative(path, self.folder)

    def path_of(self, path: Path) -> str:
        """The path of one of the job's files from `shown_path`."""
        root = self._copied_folder
        return _relative(path, root) if root and path.is_relative_to(root) else self.name_of(path)

    def name_of_linked(self, path: Path) -> str:
        """The name of a file that one of the job's logs points to. Outside the job's folder, it is the whole path."""
        return _relative(path, self.folder) if path.is_relative_to(self.folder) else str(path)

    def path_of_linked(self, path: Path) -> str:
        """The path from `shown_path` of a file that one of the job's logs points to, or else its whole path."""
        return self.path_of(path) if path.is_relative_to(self._copied_folder or self.folder) else str(path)

    @property
    def all_roots(self) -> tuple[Path, ...]:
        """Every folder under which the jobs that ran this job's tasks are sought."""
        return tuple(dict.fromkeys(filter(None, [*self.roots, self.folder, self._copied_folder])))

    def of_task_job(self, path: Path) -> "JobLocation":
        """The location of the job that ran one of this job's tasks, given that job's folder or log."""
        top = self.mirror.folder if self.mirror else self._copied_folder
        sources = self.sources if top and path.is_relative_to(top) else ()
        folder, files = (path, None) if path.is_dir() else (path.parent, (path,))
        return JobLocation(folder, files, self.shared, sources, roots=self.roots)

    @property
    def _copied_folder(self) -> Path | None:
        """The temporary folder that the job's source was unpacked into, if there is one."""
        unpacked = (source for source in self.sources if source.is_folder and source is not self.mirror)
        return next((source.local_path() for source in unpacked), None)


def _relative(path: Path, folder: Path) -> str:
    """A path relative to a folder, with `../` if it lies outside it."""
    ancestors = enumerate([folder, *folder.parents])
    steps_up, common = next((steps, ancestor) for steps, ancestor in ancestors if path.is_relative_to(ancestor))
    return "../" * steps_up + str(path.relative_to(common))
