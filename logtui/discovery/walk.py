"""Searching trees of folders, and the archives in them, for jobs."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from logtui import limits
from logtui.diagnosis.log_file import LogFile
from logtui.discovery import membership
from logtui.discovery.location import JobLocation
from logtui.discovery.names import is_log_like
from logtui.discovery.recognition import RecognitionCache
from logtui.errors import LogtuiError, reason
from logtui.sources.archive import Archive
from logtui.sources.file_reader import Identity, identity
from logtui.sources.listing import FolderListing, list_folder
from logtui.sources.source import Source

_ARCHIVE_ENDINGS = (".zip", ".tar", ".tgz", ".tar.gz", ".tar.bz2", ".tar.xz", ".tar.zst")


@dataclass
class WalkCache:
    """What one walk leaves for the next, so that following a tree costs little."""

    files: RecognitionCache = field(default_factory=RecognitionCache)
    copies: dict[Path, Source] = field(default_factory=dict)
    """The sources that have temporary copies, by the path that the user knows."""
    job_folders: set[Path] = field(default_factory=set)
    """Folders that are marked as one job each, and need not be listed again."""


class _Scope(NamedTuple):
    """What a folder inherits from those above it."""

    shared: tuple[Path, ...]
    sources: tuple[Source, ...]
    depth: int = 0


class TreeWalk:
    """One pass over some trees. It comes to each folder and file once, however many paths and links lead there."""

    def __init__(self, cache: WalkCache) -> None:
        self._cache = cache
        self._visited: set[Identity] = set()
        self._claimed: set[Path] = set()
        self._job_folders: set[Path] = set()
        self._plain: list[JobLocation] = []
        """The logs of no known system in the tree that is being walked. They are weighed at its end."""

    def jobs_in(self, source: Source, shared: tuple[Path, ...], *, must_hold_logs: bool) -> Iterator[JobLocation]:
        """The jobs in a source that is a folder. A copy that fails, or holds none, may be one unreadable job."""
        path = source.shown_path
        if path is None:
            yield from self._tree(source.local_path(), _Scope(shared, ()))
            return
        source = self._cache.copies.setdefault(path, source)
        try:
            top = source.local_path()
        except (OSError, LogtuiError) as error:
            yield JobLocation(path.parent, (path,), problem=f"{path.name}: {reason(error)}")
            return
        locations = self._tree(top, _Scope(shared, (source,)))
        if first := next(locations, None):
            yield first
            yield from locations
        elif source.notes() or must_hold_logs:
            yield JobLocation(top, (), sources=(source,), problem="" if source.notes() else "it holds no logs")

    def _tree(self, top: Path, scope: _Scope) -> Iterator[JobLocation]:
        outer_plain, self._plain = self._plain, []
        has_known_jobs = False
        for location in self._folder(top, scope):
            has_known_jobs = True
            yield location
        plain, self._plain = self._plain_jobs(), outer_plain
        log_like = [location for location in plain if is_log_like(location.key.name)]
        if log_like or has_known_jobs:
            yield from log_like
        else:  # with nothing better, any text near the top is taken for a log
            yield from (location for location in plain if len(location.key.relative_to(top).parts) <= 2)

    def _plain_jobs(self) -> list[JobLocation]:
        """Beside or below a job, a log of no known system is that job's, and above one it is the server's."""
        jobs = self._job_folders
        above_jobs = {parent for folder in jobs for parent in folder.parents} if self._plain else set()
        return [plain for plain in self._plain if plain.folder not in above_jobs and jobs.isdisjoint(plain.key.parents)]

    def _folder(self, folder: Path, scope: _Scope) -> Iterator[JobLocation]:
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
            return

        files = membership.files_in(listing, self._recognise_unclaimed)
        shared_here = [file.path for file in files if file.format.is_shared and not file.is_pasted]
        self._plain += [JobLocation(folder, (path,), sources=scope.sources) for path in shared_here]
        scope = _Scope((*scope.shared, *shared_here), scope.sources, scope.depth + 1)
        yield from self._known_jobs(folder, listing, [file for file in files if file.path not in scope.shared], scope)
        if folder not in self._job_folders:  # an archive beside a job is its checkpoint or its data
            yield from self._archives(folder, listing, scope)
        if listing.folders and scope.depth > limits.TREE_DEPTH:
            problem = f"Folders over {limits.TREE_DEPTH} deep are not searched; give this one"
            yield JobLocation(folder, (), sources=scope.sources, problem=problem)
            return
        # Links come last, so that a job is found under its real name.
        for below in sorted(listing.folders, key=Path.is_symlink):
            yield from self._folder(below, scope)

    def _recognise_unclaimed(self, paths: Iterable[Path]) -> list[LogFile]:
        return self._cache.files.recognise(path for path in paths if path not in self._claimed)

    def _known_jobs(
        self, folder: Path, listing: FolderListing, files: list[LogFile], scope: _Scope
    ) -> Iterator[JobLocation]:
        jobs = membership.split_into_jobs([*files, *membership.files_below(listing, files, self._recognise_unclaimed)])
        if not jobs.known:
            self._plain += [membership.locate(job, scope.shared, scope.sources) for job in jobs.plain]
        for job in jobs.known:
            self._job_folders.add(folder)
            self._claimed.update(file.path for file in job)
            if jobs.is_whole_folder:
                yield JobLocation(folder, None, scope.shared, scope.sources)
            else:
                yield membership.locate(job, scope.shared, scope.sources)

    def _archives(self, folder: Path, listing: FolderListing, scope: _Scope) -> Iterator[JobLocation]:
        for path in listing.files:
            if not path.name.lower().endswith(_ARCHIVE_ENDINGS):
                continue
            if scope.sources:
                problem = f"{path.name} is an archive in an archive; unpack the outer one"
                yield JobLocation(folder, (path,), sources=scope.sources, problem=problem)
            else:
                yield from self.jobs_in(Archive(path), scope.shared, must_hold_logs=False)
