"""From the paths that the user gave to the jobs in them."""

import os
import stat
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from logtui.analysis.sites import Origin, Site, files_below, worth_a_look
from logtui.errors import LogtuiError, reason
from logtui.reading import archives, limits, source
from logtui.reading.folders import Listing, list_folder
from logtui.reading.names import is_log_like, usual_name
from logtui.reading.pipes import Pipe
from logtui.systems.files import LogFile, examine
from logtui.systems.format import Sample
from logtui.systems.mmcloud import job_folders
from logtui.systems.registry import FORMATS, SYSTEMS
from logtui.systems.system import System

_ARCHIVE_ENDINGS = (".zip", ".tar", ".tgz", ".tar.gz", ".tar.bz2", ".tar.xz", ".tar.zst")
_MARKERS = {system.marker for system in SYSTEMS if system.marker}
*_KNOWN_SYSTEMS, _PLAIN = SYSTEMS


@dataclass
class _Walk:
    """One pass over the folders."""

    visited: set[tuple[int, int]] = field(default_factory=set)
    claimed: set[Path] = field(default_factory=set)
    job_folders: set[Path] = field(default_factory=set)
    plain: list[Site] = field(default_factory=list)


class Finder:
    """Each call of `sites` looks again, without examining files that have not changed."""

    def __init__(self, arguments: Sequence[str], root: Path) -> None:
        self.arguments = arguments
        self.folders: list[Path] = []
        self.pipes: list[Pipe] = []
        self.problems: list[str] = []
        """Of arguments that cannot be used."""
        self._files: list[Path] = []
        self._archives: list[Path] = []
        self._unpacked: dict[Path, Origin] = {}
        self._examined: dict[Path, tuple[tuple[int, int], list[LogFile]]] = {}
        self._marked: dict[Path, Site] = {}
        for argument in dict.fromkeys(arguments):
            try:
                self._take(argument, root)
            except LogtuiError as error:
                self.problems.append(str(error))
            except (OSError, ValueError) as error:
                self.problems.append(f"{argument}: {reason(error)}")

    @property
    def watched(self) -> list[Path]:
        return list({*self.folders, *(path.parent for path in [*self._files, *(pipe.path for pipe in self.pipes)])})

    def sites(self) -> Iterator[Site]:
        walk = _Walk()
        shared = tuple(file.path for file in self._examine(self._files) if file.format.is_shared)
        if self.pipes:
            paths = (*(pipe.path for pipe in self.pipes), *self._files)
            yield Site(paths[0].parent, paths, origin=Origin(paths[0].parent, Path("-"), pipes=tuple(self.pipes)))
        elif len(shared) < len(self._files) or not (self.folders or self._archives):
            yield from self._loose_sites(shared)
        for folder in self.folders:
            yield from self._tree(folder, shared, None, walk)
        for archive in self._archives:
            yield from self._archive(archive, shared, walk)

    def _take(self, argument: str, root: Path) -> None:
        if argument == "-":
            if os.isatty(0):
                raise LogtuiError("-: standard input is a terminal; pipe a log into it")
            self.pipes.append(Pipe(os.dup(0), "stdin"))
            return
        path = Path(os.path.abspath(argument)) if argument else Path()
        if not argument or not os.path.lexists(path):
            path = _job_by_id(argument, root, path)
        if not os.path.exists(path) and path.is_symlink():
            raise LogtuiError(f"{argument}: a link that leads nowhere")
        mode = path.stat().st_mode
        if stat.S_ISDIR(mode):
            os.scandir(path).close()
            self.folders.append(path)
        elif stat.S_ISFIFO(mode):
            self.pipes.append(Pipe(path, f"pipe-{path.name}" if path.name.isdecimal() else path.name))
        elif not stat.S_ISREG(mode):
            raise LogtuiError(f"{argument}: a device or socket, not a log")
        elif archives.is_archive(source.sample(path)[0]):
            self._archives.append(path)
        elif self._examine([path]):
            self._files.append(path)
        else:
            raise LogtuiError(f"{argument}: a binary file, not a log")

    def settle_pipes(self) -> None:
        """Wait for the pipes to end. Then one that held an archive can be taken as that."""
        for pipe in list(self.pipes):
            pipe.ended.wait()
            if archives.is_archive(source.sample(pipe.path)[0]):
                self.pipes.remove(pipe)
                self._archives.append(pipe.path)
                unpacked = archives.unpack(pipe.path)
                self._unpacked[pipe.path] = Origin(unpacked.folder, Path("-"), unpacked.notes)

    def _loose_sites(self, shared: tuple[Path, ...]) -> Iterator[Site]:
        """Files given together are as good as a folder, unless their names show that they are of several."""
        files = self._examine(self._files)
        files = [file for file in files if not file.format.is_shared or file.is_pasted] or files
        folders = defaultdict(list)
        are_together = len({file.name.lower() for file in files}) == len(files)
        for file in files:
            folders[None if are_together else file.path.parent].append(file)
        for together in folders.values():
            groups, rest = _split(together)
            for group in [*(group for _, group in groups), *_PLAIN.split(rest)]:
                yield _site_of(group, shared, None)

    def _archive(self, path: Path, shared: tuple[Path, ...], walk: _Walk) -> Iterator[Site]:
        if path not in self._unpacked:
            try:
                unpacked = archives.unpack(path)
            except (OSError, LogtuiError) as error:
                yield Site(path.parent, (path,), problem=f"{path.name}: {reason(error)}")
                return
            self._unpacked[path] = Origin(unpacked.folder, path, tuple(f"{path.name}: {n}" for n in unpacked.notes))
        origin = self._unpacked[path]
        sites = self._tree(origin.root, shared, origin, walk)
        if first := next(sites, None):
            yield first
            yield from sites
        elif origin.notes or path in self._archives:
            yield Site(origin.root, (), origin=origin, problem="" if origin.notes else f"{path.name} holds no logs")

    def _tree(self, top: Path, shared: tuple[Path, ...], origin: Origin | None, walk: _Walk) -> Iterator[Site]:
        walk = _Walk(walk.visited, walk.claimed)
        found = False
        for site in self._folder(top, shared, origin, walk, 0):
            found = True
            yield site
        # Beside or below a job, a log of no known system is that job's; above one, it is the site's.
        above_jobs = {parent for folder in walk.job_folders for parent in folder.parents} if walk.plain else set()
        plain = [s for s in walk.plain if s.folder not in above_jobs and walk.job_folders.isdisjoint(s.key.parents)]
        named = [site for site in plain if is_log_like(site.key.name)]
        yield from named if named or found else [site for site in plain if len(site.key.relative_to(top).parts) <= 2]

    def _folder(
        self, folder: Path, shared: tuple[Path, ...], origin: Origin | None, walk: _Walk, depth: int
    ) -> Iterator[Site]:
        try:
            status = folder.stat()
            if (status.st_dev, status.st_ino) in walk.visited:
                return
            walk.visited.add((status.st_dev, status.st_ino))
            listing = Listing([], [], {}) if folder in self._marked else list_folder(folder)
        except OSError as error:
            yield Site(folder, (), origin=origin, problem=f"The folder cannot be read: {reason(error)}")
            return
        names = [*(path.name for path in listing.files), *listing.skipped]
        if folder in self._marked or sum(usual_name(name) in _MARKERS for name in names) == 1:
            walk.job_folders.add(folder)
            self._marked[folder] = Site(folder, None, shared, origin)
            yield self._marked[folder]
            return
        files = self._examine(worth_a_look(path for path in listing.files if path not in walk.claimed)[0])
        shared = (*shared, *(file.path for file in files if file.format.is_shared and not file.is_pasted))
        files = [file for file in files if file.path not in shared]
        yield from self._jobs_in(folder, files, listing.folders, shared, origin, walk)
        for path in listing.files if folder not in walk.job_folders else ():
            if not path.name.lower().endswith(_ARCHIVE_ENDINGS):
                continue
            if origin:
                yield Site(
                    folder,
                    (path,),
                    origin=origin,
                    problem=f"{path.name} is an archive in an archive; unpack the outer one",
                )
            else:
                yield from self._archive(path, shared, walk)
        if listing.folders and depth >= limits.TREE_DEPTH:
            yield Site(folder, (), origin=origin, problem=f"Folders over {depth} deep are not searched; give this one")
            return
        # Links come last, so that a job is found under its real name.
        for below in sorted(listing.folders, key=Path.is_symlink):
            yield from self._folder(below, shared, origin, walk, depth + 1)

    def _jobs_in(
        self,
        folder: Path,
        files: list[LogFile],
        subfolders: list[Path],
        shared: tuple[Path, ...],
        origin: Origin | None,
        walk: _Walk,
    ) -> Iterator[Site]:
        for system in _KNOWN_SYSTEMS:
            if system.reach and any(map(system.owns, files)):
                below = [path for path in files_below(subfolders, system.reach) if path not in walk.claimed]
                files = [*files, *filter(system.owns, self._examine(below))]
        groups, rest = _split(files)
        if not groups:
            walk.plain += [_site_of(group, shared, origin) for group in _PLAIN.split(rest)]
        for system, group in groups:
            walk.job_folders.add(folder)
            walk.claimed.update(file.path for file in group)
            is_whole = len(groups) == 1 and system.owns_folder
            yield Site(folder, None, shared, origin) if is_whole else _site_of(group, shared, origin)

    def _examine(self, paths: Sequence[Path]) -> list[LogFile]:
        files = []
        for path in paths:
            version = file_version(path)
            if path not in self._examined or self._examined[path][0] != version:
                # Without their samples, which would add up over ten thousand files.
                found = [replace(f, sample=Sample(f.usual_name, b"", "")) for f in examine(path, path.name, FORMATS)]
                self._examined[path] = version, found
            files += self._examined[path][1]
        return files


def file_version(path: Path) -> tuple[int, int]:
    try:
        status = path.stat()
    except OSError:
        return -1, -1
    return status.st_size, max(status.st_mtime_ns, status.st_ctime_ns)


def _job_by_id(argument: str, root: Path, path: Path) -> Path:
    candidates = job_folders(root, argument)
    if found := next(filter(os.path.isdir, candidates), None):
        return Path(os.path.abspath(found))
    if candidates:
        raise LogtuiError(f"{argument}: no such file, and no job with this id under {root}; give its root with --root")
    if argument:
        path.lstat()  # raises the precise reason, such as a folder on the way that may not be entered
    raise LogtuiError("an empty path was given")


def _split(files: list[LogFile]) -> tuple[list[tuple[System, list[LogFile]]], list[LogFile]]:
    """The jobs of known systems among the files, and the files that are left."""
    groups: list[tuple[System, list[LogFile]]] = []
    pasted = defaultdict(list)
    for file in files:
        if file.is_pasted:
            pasted[file.path].append(file)
    if len({file.path for file in files if file.is_pasted or file.format not in _PLAIN.formats}) > 1:
        groups += [(_PLAIN, paste) for paste in pasted.values()]
        files = [file for file in files if not file.is_pasted]
    for system in _KNOWN_SYSTEMS:
        if any(map(system.owns, files)):
            others = [other for other in _KNOWN_SYSTEMS if other is not system and not system.owns_folder]
            jobs = system.split([f for f in files if not any(other.owns(f) for other in others)])
            groups += [(system, job) for job in jobs]
            taken = {file.path for job in jobs for file in job}
            files = [file for file in files if file.path not in taken]
    return groups, files


def _site_of(group: Sequence[LogFile], shared: tuple[Path, ...], origin: Origin | None) -> Site:
    paths = tuple(dict.fromkeys(file.path for file in group))
    folder = Path(os.path.commonpath([path.parent for path in paths]))
    return Site(folder, paths, tuple(path for path in shared if path not in paths), origin)
