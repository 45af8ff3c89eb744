"""From the paths that the user gave to the jobs in them."""

import os
import stat
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from logtui.discovery.location import PIPED, JobLocation, Origin
from logtui.discovery.membership import claims
from logtui.discovery.walk import TreeWalk, WalkCache, WalkScope
from logtui.errors import LogtuiError, reason
from logtui.sources import archive, file_reader
from logtui.sources.pipe import Pipe
from logtui.systems.mmcloud.system import job_folders


class JobFinder:
    """Each call of `locations` looks again, without examining files that have not changed."""

    def __init__(self, arguments: Sequence[str], root: Path) -> None:
        self.arguments = arguments
        self.folders: list[Path] = []
        self.pipes: list[Pipe] = []
        self.problems: list[str] = []
        """Of arguments that cannot be used."""
        self.stdin: file_reader.Identity | None = None
        """What standard input is, if it is read."""
        self._files: list[Path] = []
        self._archives: list[Path] = []
        self._memory = WalkCache()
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

    def locations(self) -> Iterator[JobLocation]:
        walk = TreeWalk(self._memory)
        shared = tuple(file.path for file in self._memory.recognise_file(self._files) if file.format.is_shared)
        if self.pipes:
            paths = (*(pipe.path for pipe in self.pipes), *self._files)
            yield JobLocation(paths[0].parent, paths, origin=Origin(paths[0].parent, PIPED, pipes=tuple(self.pipes)))
        elif len(shared) < len(self._files) or not (self.folders or self._archives):
            yield from self._loose_locations(shared)
        for folder in self.folders:
            yield from walk.tree(folder, WalkScope(shared))
        for archive in self._archives:
            yield from walk.archive(archive, WalkScope(shared), must_hold_logs=True)

    def _take(self, argument: str, root: Path) -> None:
        if argument == "-":
            if os.isatty(0):
                raise LogtuiError("-: standard input is a terminal; pipe a log into it")
            self.stdin = file_reader.identity(os.fstat(0))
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
        elif archive.is_archive(file_reader.sample(path)[0]):
            self._archives.append(path)
        elif self._memory.recognise_file([path]):
            self._files.append(path)
        else:
            raise LogtuiError(f"{argument}: a binary file, not a log")

    def settle_pipes(self) -> None:
        """Wait for the pipes to end. Then one that held an archive can be taken as that."""
        for pipe in list(self.pipes):
            pipe.ended.wait()
            if archive.is_archive(file_reader.sample(pipe.path)[0]):
                self.pipes.remove(pipe)
                self._archives.append(pipe.path)
                self._memory.unpack(pipe.path, PIPED)

    def _loose_locations(self, shared: tuple[Path, ...]) -> Iterator[JobLocation]:
        """Files given together are as good as a folder, unless their names show that they are of several."""
        files = self._memory.recognise_file(self._files)
        files = [file for file in files if not file.format.is_shared or file.is_pasted] or files
        folders = defaultdict(list)
        are_together = len({file.name.lower() for file in files}) == len(files)
        for file in files:
            folders[None if are_together else file.path.parent].append(file)
        for together in folders.values():
            known, plain = claims(together)
            yield from (claim.location(shared, None) for claim in [*known, *plain])


def _job_by_id(argument: str, root: Path, path: Path) -> Path:
    candidates = job_folders(root, argument)
    if found := next(filter(os.path.isdir, candidates), None):
        return Path(os.path.abspath(found))
    if candidates and str(root).startswith("~"):
        raise LogtuiError(f"{argument}: no such file, and the root {root} is in the home of a user who does not exist")
    if candidates:
        raise LogtuiError(f"{argument}: no such file, and no job with this id under {root}; give its root with --root")
    if argument:
        path.lstat()  # raises the precise reason, such as a folder on the way that may not be entered
    raise LogtuiError("an empty path was given")
