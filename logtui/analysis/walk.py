"""Finding the jobs in trees of folders and in archives."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from logtui.analysis.claims import Examiner, claims
from logtui.analysis.sites import Origin, Site, files_below, worth_a_look
from logtui.errors import LogtuiError, reason
from logtui.reading import archives, limits
from logtui.reading.folders import Listing, list_folder
from logtui.reading.names import is_log_like, usual_name
from logtui.systems.files import LogFile
from logtui.systems.registry import KNOWN_SYSTEMS

_ARCHIVE_ENDINGS = (".zip", ".tar", ".tgz", ".tar.gz", ".tar.bz2", ".tar.xz", ".tar.zst")
_MARKERS = {system.marker for system in KNOWN_SYSTEMS if system.marker}


class Scope(NamedTuple):
    """What a folder inherits from those above it."""

    shared: tuple[Path, ...]
    origin: Origin | None = None
    depth: int = 0


@dataclass
class Memory:
    """What one walk leaves for the next."""

    examine: Examiner = field(default_factory=Examiner)
    unpacked: dict[Path, Origin] = field(default_factory=dict)
    marked: set[Path] = field(default_factory=set)
    """Folders that are known to be one job each, and need not be listed again."""

    def unpack(self, archive: Path, shown: Path) -> Origin:
        if archive not in self.unpacked:
            folder, notes = archives.unpack(archive)
            self.unpacked[archive] = Origin(folder, shown, tuple(f"{archive.name}: {note}" for note in notes))
        return self.unpacked[archive]


class Walk:
    """One pass. It comes to each folder and file once, however many paths and links lead there."""

    def __init__(self, memory: Memory) -> None:
        self._memory = memory
        self._visited: set[tuple[int, int]] = set()
        self._claimed: set[Path] = set()
        self._job_folders: set[Path] = set()
        self._plain: list[Site] = []

    def tree(self, top: Path, scope: Scope) -> Iterator[Site]:
        outer_plain, self._plain, found = self._plain, [], False
        for site in self._folder(top, scope):
            found = True
            yield site
        # Beside or below a job, a log of no known system is that job's; above one, it is the server's.
        jobs = self._job_folders
        above_jobs = {parent for folder in jobs for parent in folder.parents} if self._plain else set()
        plain = [site for site in self._plain if site.folder not in above_jobs and jobs.isdisjoint(site.key.parents)]
        named = [site for site in plain if is_log_like(site.key.name)]
        self._plain = outer_plain
        yield from named if named or found else [site for site in plain if len(site.key.relative_to(top).parts) <= 2]

    def archive(self, path: Path, scope: Scope, *, must_hold_logs: bool) -> Iterator[Site]:
        try:
            origin = self._memory.unpack(path, path)
        except (OSError, LogtuiError) as error:
            yield Site(path.parent, (path,), problem=f"{path.name}: {reason(error)}")
            return
        sites = self.tree(origin.root, Scope(scope.shared, origin))
        if first := next(sites, None):
            yield first
            yield from sites
        elif origin.notes or must_hold_logs:
            yield Site(origin.root, (), origin=origin, problem="" if origin.notes else "it holds no logs")

    def _folder(self, folder: Path, scope: Scope) -> Iterator[Site]:
        try:
            status = folder.stat()
            if (status.st_dev, status.st_ino) in self._visited:
                return
            self._visited.add((status.st_dev, status.st_ino))
            listing = Listing([], [], {}) if folder in self._memory.marked else list_folder(folder)
        except OSError as error:
            yield Site(folder, (), origin=scope.origin, problem=f"The folder cannot be read: {reason(error)}")
            return
        names = [*(path.name for path in listing.files), *listing.skipped]
        if folder in self._memory.marked or sum(usual_name(name) in _MARKERS for name in names) == 1:
            self._job_folders.add(folder)
            self._memory.marked.add(folder)
            yield Site(folder, None, scope.shared, scope.origin)
            return
        files = self._memory.examine(worth_a_look(path for path in listing.files if path not in self._claimed)[0])
        shared = (*scope.shared, *(file.path for file in files if file.format.is_shared and not file.is_pasted))
        self._plain += [Site(folder, (path,), origin=scope.origin) for path in shared[len(scope.shared) :]]
        scope = Scope(shared, scope.origin, scope.depth + 1)
        yield from self._jobs_in(folder, [file for file in files if file.path not in shared], listing.folders, scope)
        yield from self._archives_in(folder, listing.files, scope)
        if listing.folders and scope.depth > limits.TREE_DEPTH:
            problem = f"Folders over {limits.TREE_DEPTH} deep are not searched; give this one"
            yield Site(folder, (), origin=scope.origin, problem=problem)
            return
        # Links come last, so that a job is found under its real name.
        for below in sorted(listing.folders, key=Path.is_symlink):
            yield from self._folder(below, scope)

    def _jobs_in(self, folder: Path, files: list[LogFile], subfolders: list[Path], scope: Scope) -> Iterator[Site]:
        for system in KNOWN_SYSTEMS:
            if system.reach and any(map(system.owns, files)):
                below = [path for path in files_below(subfolders, system.reach) if path not in self._claimed]
                files = [*files, *filter(system.reaches, self._memory.examine(below))]
        known, plain = claims(files)
        self._plain += [] if known else [claim.site(scope.shared, scope.origin) for claim in plain]
        for claim in known:
            self._job_folders.add(folder)
            self._claimed.update(file.path for file in claim.files)
            is_whole = len(known) == 1 and claim.system.owns_folder
            yield Site(folder, None, scope.shared, scope.origin) if is_whole else claim.site(scope.shared, scope.origin)

    def _archives_in(self, folder: Path, files: list[Path], scope: Scope) -> Iterator[Site]:
        """One that lies beside a job is its checkpoint or its data."""
        for path in files if folder not in self._job_folders else ():
            if not path.name.lower().endswith(_ARCHIVE_ENDINGS):
                continue
            if scope.origin:
                problem = f"{path.name} is an archive in an archive; unpack the outer one"
                yield Site(folder, (path,), origin=scope.origin, problem=problem)
            else:
                yield from self.archive(path, scope, must_hold_logs=False)
