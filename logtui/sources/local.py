"""Sources for local files and folders, which are read in place."""

import os
from pathlib import Path

from logtui.sources.source import Source


class LocalFile(Source):
    """A log on a local disk or a mount."""

    def __init__(self, path: Path) -> None:
        self._path = path

    def local_path(self) -> Path:
        return self._path


class LocalFolder(Source):
    """A folder on a local disk or a mount, which holds one job or a tree of them."""

    is_folder = True

    def __init__(self, path: Path, shared_logs: tuple[Path, ...] = ()) -> None:
        os.scandir(path).close()  # raises at once if the folder cannot be listed
        self._path = path
        self.shared_logs = shared_logs

    def local_path(self) -> Path:
        return self._path
