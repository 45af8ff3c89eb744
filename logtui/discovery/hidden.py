"""Finding the hidden files that a system writes into a job's folder. No other hidden file or folder is looked into."""

from collections.abc import Iterator
from contextlib import suppress
from fnmatch import fnmatchcase
from pathlib import Path, PurePath

from logtui import limits
from logtui.sources.listing import FolderListing
from logtui.systems.base import System
from logtui.systems.registry import KNOWN_SYSTEMS

_PATTERNS = [(system, PurePath(pattern)) for system in KNOWN_SYSTEMS for pattern in system.hidden_logs]


def hidden_logs_in(listing: FolderListing) -> list[Path]:
    """The files in a folder, or in its hidden subfolders, that match a system's `hidden_logs`."""
    return [
        path
        for entry in listing.hidden
        for _, pattern in _PATTERNS
        if fnmatchcase(entry.name, pattern.parts[0])
        for path in _files_at(entry, pattern.parts[1:])
    ]


def system_that_hides(path: Path) -> System | None:
    """The system that has this file among its `hidden_logs`, if any does."""
    return next((system for system, pattern in _PATTERNS if path.match(str(pattern))), None)


def job_folder_of(path: Path) -> Path:
    """The folder of the job that a file belongs to: the one that holds it, or holds the hidden folder that it is in."""
    depth = next((len(pattern.parts) for _, pattern in _PATTERNS if path.match(str(pattern))), 1)
    return path.parents[depth - 1]


def _files_at(entry: Path, pattern_below: tuple[str, ...]) -> Iterator[Path]:
    """The entry itself or, if the pattern goes on below it, the last few files that match there."""
    with suppress(OSError):
        paths = sorted(entry.glob("/".join(pattern_below))) if pattern_below else [entry]
        yield from filter(Path.is_file, paths[-limits.RUN_LOGS :])
