"""Searching trees of folders, and the archives in them, for jobs."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from logtui import limits
from logtui.diagnosis.found_log import FoundLog
from logtui.discovery import membership
from logtui.discovery.hidden import hidden_logs_in
from logtui.discovery.location import JobLocation
from logtui.discovery.names import is_log_like
from logtui.discovery.recognition import RecognitionCache
from logtui.errors import LogtuiError, reason
from logtui.sources.archive import Archive
from logtui.sources.file_reader import Identity, identity
from logtui.sources.listing import FolderListing, list_folder
from logtui.sources.mirror import Mirror
from logtui.sources.source import Source
from logtui.systems.registry import HIDDEN_LOGS

_ARCHIVE_ENDINGS = (".zip", ".tar", ".tgz", ".tar.gz", ".tar.bz2", ".tar.xz", ".tar.zst")
_MAX_ANY_TEXT_DEPTH = 2
"""How deep a text file of any name may lie and still be taken for a log. One in the top folder has depth 1."""


@dataclass
class WalkCache:
    """What one walk leaves for the next, so that following a tree costs little."""

    files: RecognitionCache = field(default_factory=RecognitionCache)
    copies: dict[str, Source] = field(default_factory=dict)
    """The sources that have temporary copies, by the path that the user knows."""
    job_folders: set[Path] = field(default_factory=set)
    """The folders that are marked as one job each, and need not be listed again."""


class _Scope(NamedTuple):
    """What a folder inherits from those above it."""

    shared: tuple[Path, ...]
    """The shared logs that serve its jobs."""
    sources: tuple[Source, ...]
    """The sources that it is a temporary copy from."""
    depth: int = 0

    def entering(self, shared: Iterable[Path]) -> "_Scope":
        """The scope inside a folder that holds these shared logs."""
        return _Scope((*self.shared, *shared), self.sources, self.depth + 1)


class TreeWalk:
    """One pass over some trees. It comes to each folder and file once, however many paths and links lead there."""

    def __init__(self, cache: WalkCache) -> None:
        self._cache = cache
        self._visited: set[Identity] = set()
        self._addresses: set[str] = set()
        self._claimed_files: set[Path] = set()
        """The files that belong to a job that has been found."""
        self._job_folders: set[Path] = set()
        self._plain_logs: list[JobLocation] = []
        """The logs of no known system in the tree that is being walked. Which are jobs is decided at its end."""

    def jobs_in(self, source: Source, shared: tuple[Path, ...], *, must_hold_logs: bool) -> Iterator[JobLocation]:
        """The jobs in a source that is a folder.

        A source that cannot be copied gives one unreadable job. So does a copy that holds no job, if the source has
        notes to show or `must_hold_logs` is set.
        """
        if source.shown_path is None:
            yield from self._jobs_in_tree(source.local_path(), _Scope(shared, sources=()))
        elif isinstance(source, Mirror):
            yield from self._jobs_in_mirror(source, shared)
        else:
            source = self._cache.copies.setdefault(source.shown_path, source)
            yield from self._jobs_in_copy(source, shared, must_hold_logs=must_hold_logs)

    def _jobs_in_mirror(self, mirror: Mirror, shared: tuple[Path, ...]) -> Iterator[JobLocation]:
        if mirror.jobs is None:
            yield from self._jobs_in_tree(mirror.folder, _Scope(shared, sources=(mirror,)))
        for job in mirror.jobs or ():
            if (address := mirror.shown_path_of(job.folder)) not in self._addresses:
                self._addresses.add(address)
                yield JobLocation(job.folder, None, shared, (mirror,), job_id=job.id, work_folder=job.work_folder)

    def _jobs_in_copy(self, source: Source, shared: tuple[Path, ...], *, must_hold_logs: bool) -> Iterator[JobLocation]:
        path = Path(source.shown_path or "")
        try:
            top = source.local_path()
        except (OSError, LogtuiError) as error:
            yield JobLocation(path.parent, (path,), problem=f"{path.name}: {reason(error)}")
            return
        locations = self._jobs_in_tree(top, _Scope(shared, sources=(source,)))
        if first := next(locations, None):
            yield first
            yield from locations
        elif source.notes(top) or must_hold_logs:
            yield JobLocation(top, (), sources=(source,), problem="" if source.notes(top) else "it holds no logs")

    def _jobs_in_tree(self, top: Path, scope: _Scope) -> Iterator[JobLocation]:
        """The jobs of known systems as they are found, and then the logs of no known system that count as jobs."""
        outer_plain_logs, self._plain_logs = self._plain_logs, []  # an archive is a tree within a tree
        has_known_jobs = False
        for location in self._jobs_in_folder(top, scope):
            has_known_jobs = True
            yield location
        plain = self._plain_logs_outside_jobs()
        self._plain_logs = outer_plain_logs
        log_like = [location for location in plain if is_log_like(location.key.name)]
        if log_like or has_known_jobs:
            yield from log_like
        else:  # with nothing better, any text near the top is taken for a log
            yield from (each for each in plain if len(each.key.relative_to(top).parts) <= _MAX_ANY_TEXT_DEPTH)

    def _plain_logs_outside_jobs(self) -> list[JobLocation]:
        """The logs of no known system that may be jobs of their own.

        One that lies beside or below a job is that job's, and one that lies above a job is the server's.
        """
        if not self._plain_logs:
            return []
        above_jobs = {parent for folder in self._job_folders for parent in folder.parents}
        return [
            location
            for location in self._plain_logs
            if location.folder not in above_jobs and self._job_folders.isdisjoint(location.key.parents)
        ]

    def _jobs_in_folder(self, folder: Path, scope: _Scope) -> Iterator[JobLocation]:
        """The jobs of known systems in and below a folder that has not been visited. Other logs are set aside."""
        try:
            folder_id = identity(folder.stat())
            if folder_id in self._visited:
                return
            self._visited.add(folder_id)
            listing = None if folder in self._cache.job_folders else list_folder(folder)
        except OSError as error:
            yield JobLocation(folder, (), sources=scope.sources, problem=f"The folder cannot be read: {reason(error)}")
            return
        if listing is None or membership.is_marked_as_job(listing):
            self._job_folders.add(folder)
            self._cache.job_folders.add(folder)
            yield JobLocation(folder, None, scope.shared, scope.sources)
        elif hidden_logs_in(listing):
            yield from self._jobs_in_workflow_folder(folder, listing, scope)
        else:
            yield from self._jobs_in_unmarked_folder(folder, listing, scope)

    def _jobs_in_workflow_folder(self, folder: Path, listing: FolderListing, scope: _Scope) -> Iterator[JobLocation]:
        """The one job of a folder with a system's hidden logs, and then any that are plainly others' below it."""
        self._job_folders.add(folder)
        yield JobLocation(folder, None, scope.shared, scope.sources)
        if subfolders := membership.subfolders_with_jobs(listing):
            files = membership.files_in(listing, self._recognise_unclaimed)
            yield from self._jobs_in_subfolders(folder, subfolders, scope.entering(_shared_logs(files)))

    def _jobs_in_unmarked_folder(self, folder: Path, listing: FolderListing, scope: _Scope) -> Iterator[JobLocation]:
        """The jobs of a folder's own files, then those in its archives, then those in its subfolders."""
        files = membership.files_in(listing, self._recognise_unclaimed)
        shared_here = _shared_logs(files)
        self._plain_logs += [JobLocation(folder, (path,), sources=scope.sources) for path in shared_here]
        scope = scope.entering(shared_here)
        unshared = [file for file in files if file.path not in scope.shared]
        yield from self._jobs_of_files(folder, listing, unshared, scope)
        subfolders = listing.folders
        if folder in self._job_folders:
            subfolders = [subfolder for subfolder in subfolders if not membership.holds_only_tasks(subfolder)]
        else:  # an archive beside a job is its checkpoint or its data
            yield from self._jobs_in_archives(folder, listing, scope)
        yield from self._jobs_in_subfolders(folder, subfolders, scope)

    def _jobs_in_subfolders(self, folder: Path, subfolders: list[Path], scope: _Scope) -> Iterator[JobLocation]:
        if subfolders and scope.depth > limits.TREE_DEPTH:
            problem = f"Folders over {limits.TREE_DEPTH} deep are not searched; give this one"
            yield JobLocation(folder, (), sources=scope.sources, problem=problem)
            return
        # Links come last, so that a job is found under its real name.
        for subfolder in sorted(subfolders, key=Path.is_symlink):
            yield from self._jobs_in_folder(subfolder, scope)

    def _recognise_unclaimed(self, paths: Iterable[Path]) -> list[FoundLog]:
        return self._cache.files.recognise(path for path in paths if path not in self._claimed_files)

    def _jobs_of_files(
        self, folder: Path, listing: FolderListing, files: list[FoundLog], scope: _Scope
    ) -> Iterator[JobLocation]:
        """The jobs of known systems that a folder's files show. If there are none, its logs are set aside."""
        below = membership.files_below(listing, files, self._recognise_unclaimed)
        jobs = membership.split_into_jobs([*files, *below])
        if not jobs.known:
            self._plain_logs += [membership.locate(job, scope.shared, scope.sources) for job in jobs.plain]
        for job in jobs.known:
            self._job_folders.add(folder)
            self._claimed_files.update(file.path for file in job)
            if jobs.is_whole_folder:
                yield JobLocation(folder, None, scope.shared, scope.sources)
            else:
                yield membership.locate(job, scope.shared, scope.sources)

    def _jobs_in_archives(self, folder: Path, listing: FolderListing, scope: _Scope) -> Iterator[JobLocation]:
        for path in listing.files:
            if not path.name.lower().endswith(_ARCHIVE_ENDINGS):
                continue
            mirror = JobLocation(folder, sources=scope.sources).mirror
            if scope.sources and not mirror:
                problem = f"{path.name} is an archive in an archive; unpack the outer one"
                yield JobLocation(folder, (path,), sources=scope.sources, problem=problem)
            else:
                archive = Archive(path, HIDDEN_LOGS, shown_path=mirror.shown_path if mirror else None)
                yield from self.jobs_in(archive, scope.shared, must_hold_logs=False)


def _shared_logs(files: Iterable[FoundLog]) -> list[Path]:
    return [file.path for file in files if file.format.is_shared and not file.is_pasted]
