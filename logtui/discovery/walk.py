"""Finding the jobs in trees of folders and in archives."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from logtui import limits
from logtui.discovery.location import JobLocation, Origin, files_below, worth_a_look
from logtui.discovery.membership import RecognitionCache, claims
from logtui.discovery.names import is_log_like, usual_name
from logtui.discovery.recognition import LogFile
from logtui.errors import LogtuiError, reason
from logtui.sources.archive import unpack
from logtui.sources.folder import FolderListing, list_folder
from logtui.systems.registry import KNOWN_SYSTEMS

_ARCHIVE_ENDINGS = (".zip", ".tar", ".tgz", ".tar.gz", ".tar.bz2", ".tar.xz", ".tar.zst")
_MARKERS = {system.marker for system in KNOWN_SYSTEMS if system.marker}


class WalkScope(NamedTuple):
    """What a folder inherits from those above it."""

    shared: tuple[Path, ...]
    origin: Origin | None = None
    depth: int = 0


@dataclass
class WalkCache:
    """What one walk leaves for the next."""

    recognise_file: RecognitionCache = field(default_factory=RecognitionCache)
    unpacked: dict[Path, Origin] = field(default_factory=dict)
    marked: set[Path] = field(default_factory=set)
    """Folders that are known to be one job each, and need not be listed again."""

    def unpack(self, archive: Path, shown: Path) -> Origin:
        if archive not in self.unpacked:
            folder, notes = unpack(archive)
            self.unpacked[archive] = Origin(folder, shown, tuple(f"{archive.name}: {note}" for note in notes))
        return self.unpacked[archive]


class TreeWalk:
    """One pass. It comes to each folder and file once, however many paths and links lead there."""

    def __init__(self, memory: WalkCache) -> None:
        self._memory = memory
        self._visited: set[tuple[int, int]] = set()
        self._claimed: set[Path] = set()
        self._job_folders: set[Path] = set()
        self._plain: list[JobLocation] = []

    def tree(self, top: Path, scope: WalkScope) -> Iterator[JobLocation]:
        outer_plain, self._plain, found = self._plain, [], False
        for location in self._folder(top, scope):
            found = True
            yield location
        # Beside or below a job, a log of no known system is that job's; above one, it is the server's.
        jobs = self._job_folders
        above_jobs = {parent for folder in jobs for parent in folder.parents} if self._plain else set()
        plain = [
            location
            for location in self._plain
            if location.folder not in above_jobs and jobs.isdisjoint(location.key.parents)
        ]
        named = [location for location in plain if is_log_like(location.key.name)]
        self._plain = outer_plain
        yield from (
            named
            if named or found
            else [location for location in plain if len(location.key.relative_to(top).parts) <= 2]
        )

    def archive(self, path: Path, scope: WalkScope, *, must_hold_logs: bool) -> Iterator[JobLocation]:
        try:
            origin = self._memory.unpack(path, path)
        except (OSError, LogtuiError) as error:
            yield JobLocation(path.parent, (path,), problem=f"{path.name}: {reason(error)}")
            return
        locations = self.tree(origin.root, WalkScope(scope.shared, origin))
        if first := next(locations, None):
            yield first
            yield from locations
        elif origin.notes or must_hold_logs:
            yield JobLocation(origin.root, (), origin=origin, problem="" if origin.notes else "it holds no logs")

    def _folder(self, folder: Path, scope: WalkScope) -> Iterator[JobLocation]:
        try:
            status = folder.stat()
            if (status.st_dev, status.st_ino) in self._visited:
                return
            self._visited.add((status.st_dev, status.st_ino))
            listing = FolderListing([], [], {}) if folder in self._memory.marked else list_folder(folder)
        except OSError as error:
            yield JobLocation(folder, (), origin=scope.origin, problem=f"The folder cannot be read: {reason(error)}")
            return
        names = [*(path.name for path in listing.files), *listing.skipped]
        if folder in self._memory.marked or sum(usual_name(name) in _MARKERS for name in names) == 1:
            self._job_folders.add(folder)
            self._memory.marked.add(folder)
            yield JobLocation(folder, None, scope.shared, scope.origin)
            return
        files = self._memory.recognise_file(
            worth_a_look(path for path in listing.files if path not in self._claimed)[0]
        )
        shared = (*scope.shared, *(file.path for file in files if file.format.is_shared and not file.is_pasted))
        self._plain += [JobLocation(folder, (path,), origin=scope.origin) for path in shared[len(scope.shared) :]]
        scope = WalkScope(shared, scope.origin, scope.depth + 1)
        yield from self._jobs_in(folder, [file for file in files if file.path not in shared], listing.folders, scope)
        yield from self._archives_in(folder, listing.files, scope)
        if listing.folders and scope.depth > limits.TREE_DEPTH:
            problem = f"Folders over {limits.TREE_DEPTH} deep are not searched; give this one"
            yield JobLocation(folder, (), origin=scope.origin, problem=problem)
            return
        # Links come last, so that a job is found under its real name.
        for below in sorted(listing.folders, key=Path.is_symlink):
            yield from self._folder(below, scope)

    def _jobs_in(
        self, folder: Path, files: list[LogFile], subfolders: list[Path], scope: WalkScope
    ) -> Iterator[JobLocation]:
        for system in KNOWN_SYSTEMS:
            if system.reach and any(map(system.owns, files)):
                below = [path for path in files_below(subfolders, system.reach) if path not in self._claimed]
                files = [*files, *filter(system.reaches, self._memory.recognise_file(below))]
        known, plain = claims(files)
        self._plain += [] if known else [claim.location(scope.shared, scope.origin) for claim in plain]
        for claim in known:
            self._job_folders.add(folder)
            self._claimed.update(file.path for file in claim.files)
            is_whole = len(known) == 1 and claim.system.owns_folder
            yield (
                JobLocation(folder, None, scope.shared, scope.origin)
                if is_whole
                else claim.location(scope.shared, scope.origin)
            )

    def _archives_in(self, folder: Path, files: list[Path], scope: WalkScope) -> Iterator[JobLocation]:
        """One that lies beside a job is its checkpoint or its data."""
        for path in files if folder not in self._job_folders else ():
            if not path.name.lower().endswith(_ARCHIVE_ENDINGS):
                continue
            if scope.origin:
                problem = f"{path.name} is an archive in an archive; unpack the outer one"
                yield JobLocation(folder, (path,), origin=scope.origin, problem=problem)
            else:
                yield from self.archive(path, scope, must_hold_logs=False)
