"""Noticing cheaply, between two searches of a tree, which of its unfinished jobs have been written to."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

_Versions = list[tuple[int, int]]


class WatchList:
    """Groups of files and folders, each under a key, that are checked for changes with one `stat` for each path."""

    def __init__(self) -> None:
        self._watched: dict[Path, tuple[list[str], _Versions]] = {}

    def __contains__(self, key: Path) -> bool:
        return key in self._watched

    def watch(self, key: Path, paths: Iterable[Path]) -> None:
        """Watch these paths for changes from now on, in place of any others under the key."""
        names = list(map(os.fspath, paths))
        self._watched[key] = names, _versions(names)

    def forget(self, key: Path) -> None:
        self._watched.pop(key, None)

    def has_changed(self, key: Path) -> bool:
        names, versions = self._watched[key]
        return _versions(names) != versions

    def changed(self) -> Iterator[Path]:
        return filter(self.has_changed, self._watched)


def _versions(names: list[str]) -> _Versions:
    """The size and the time of change of each file. It is empty if any is missing."""
    try:
        return [(status.st_size, status.st_ctime_ns) for status in map(os.stat, names)]
    except OSError:
        return []
