"""Where a job's files are."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from logtui import limits
from logtui.discovery.names import is_log_like
from logtui.sources.folder import list_folder
from logtui.sources.pipe import Pipe

PIPED = Path("-")
"""The path of a job that came through a pipe."""


class Origin(NamedTuple):
    """What the user gave, where that is not simply a folder on disk."""

    root: Path
    """The temporary folder that stands for it."""
    shown: Path
    notes: tuple[str, ...] = ()
    pipes: tuple[Pipe, ...] = ()


class JobLocation(NamedTuple):
    folder: Path
    files: tuple[Path, ...] | None = None
    """None: whatever the folder holds at the time."""
    shared: tuple[Path, ...] = ()
    """Logs that serve this job among others."""
    origin: Origin | None = None
    problem: str = ""

    @property
    def key(self) -> Path:
        return self.files[0] if self.files else self.folder

    @property
    def shown(self) -> Path:
        """The job's path for the user: its folder, or the archive that holds it."""
        return self.origin.shown if self.origin else self.folder

    @property
    def pipes(self) -> tuple[Pipe, ...]:
        return self.origin.pipes if self.origin else ()

    def name_of(self, path: Path) -> str:
        return path.name if path.parent == self.folder or self.pipes else relative(path, self.folder)

    def path_of(self, path: Path) -> str:
        """A file's path from `shown`."""
        is_archived = self.origin and not self.pipes and path.is_relative_to(self.origin.root)
        return relative(path, self.origin.root) if self.origin and is_archived else self.name_of(path)


def relative(path: Path, folder: Path) -> str:
    ups = next(count for count, parent in enumerate([folder, *folder.parents]) if path.is_relative_to(parent))
    return "../" * ups + str(path.relative_to([folder, *folder.parents][ups]))


def worth_a_look(files: Iterable[Path]) -> tuple[list[Path], int]:
    """All that are named like logs and the first of the rest, with the number left out. A job may write millions."""
    chosen, others = [], 0
    for path in files:
        is_log = is_log_like(path.name)
        others += not is_log
        if is_log or others <= limits.OTHER_FILES:
            chosen.append(path)
    return chosen, max(0, others - limits.OTHER_FILES)


def files_below(folders: Iterable[Path], levels: int) -> list[Path]:
    """The files named like logs in these folders and, for each further level, in theirs."""
    found: list[Path] = []
    for folder in folders if levels else ():
        try:
            listing = list_folder(folder)
        except OSError:
            continue
        found += [path for path in listing.files if is_log_like(path.name) or path.suffix == ".txt"]
        found += files_below(listing.folders[: limits.OTHER_FILES], levels - 1)
    return found
