"""Finding the hidden files that a system writes into a job's folder. No other hidden file or folder is looked into."""

import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from fnmatch import fnmatchcase
from pathlib import Path, PurePath

from logtui.sources.listing import FolderListing, is_absent, may_be_file
from logtui.support import limits
from logtui.support.errors import reason
from logtui.systems.base import System
from logtui.systems.registry import KNOWN_SYSTEMS

_PATTERNS = [(system, PurePath(pattern)) for system in KNOWN_SYSTEMS for pattern in system.layout.hidden_logs]


def hidden_logs_by_system(listing: FolderListing) -> dict[System, list[Path]]:
    """The files in a folder, or in its hidden subfolders, that match each system's `hidden_logs`."""
    found: dict[System, list[Path]] = {}
    for system, pattern, entry in _matches(listing):
        if paths := list(filter(may_be_file, _paths_at(entry, pattern)[-limits.RUN_LOGS :])):
            found.setdefault(system, []).extend(paths)
    return found


def hidden_logs_in(listing: FolderListing, system_name: str = "") -> list[Path]:
    """The hidden logs of one system in a folder or, with no name, those of all."""
    by_system = hidden_logs_by_system(listing).items()
    return [path for system, paths in by_system if system_name in ("", system.name) for path in paths]


def folders_of_unlisted_runs(listing: FolderListing) -> list[Path]:
    """The hidden folders that hold the logs of more runs than `hidden_logs_by_system` lists."""
    found = (_paths_at(entry, pattern) for _, pattern, entry in _matches(listing))
    return [paths[0].parent for paths in found if len(paths) > limits.RUN_LOGS]


def unreadable_hidden_folders(listing: FolderListing, problem_of: Callable[[Path], str]) -> Iterator[tuple[Path, str]]:
    """Each folder in which a system keeps hidden logs and that cannot be listed, with the reason."""
    for _, pattern, entry in _matches(listing):
        if len(pattern.parts) > 1:
            folder = entry.joinpath(*pattern.parts[1:-1])
            problem = problem_of(folder)
            try:
                os.scandir(folder).close()
            except OSError as error:
                problem = problem if is_absent(error) else reason(error)
            if problem:
                yield folder, problem


def system_that_hides(path: Path) -> System | None:
    """The system that has this file among its `hidden_logs`, if any does."""
    return next((system for system, pattern in _PATTERNS if path.match(str(pattern))), None)


def job_folder_of(path: Path) -> Path:
    """The folder of the job that a file belongs to: the one that holds it, or holds the hidden folder that it is in."""
    depth = next((len(pattern.parts) for _, pattern in _PATTERNS if path.match(str(pattern))), 1)
    return path.parents[depth - 1]


def _matches(listing: FolderListing) -> Iterator[tuple[System, PurePath, Path]]:
    """Each hidden entry of a folder that one of the systems' patterns starts with."""
    for entry in listing.hidden:
        yield from ((system, each, entry) for system, each in _PATTERNS if fnmatchcase(entry.name, each.parts[0]))


def _paths_at(entry: Path, pattern: PurePath) -> list[Path]:
    """The entry that a pattern starts with or, if the pattern goes on below it, the sorted paths that match there."""
    with suppress(OSError):
        return sorted(entry.glob("/".join(pattern.parts[1:]))) if pattern.parts[1:] else [entry]
    return []
