"""The interface that every source of logs has, and the local sources, which are read in place."""

import os
from abc import ABC, abstractmethod
from pathlib import Path


class Source(ABC):
    """Something that logs come from, such as a file, a folder, an archive, a pipe or another machine.

    The rest of the program reads local files only. A source that is anything else copies its logs into a private
    temporary folder, so that finding, reading and following work the same for all.
    """

    is_folder = False
    """Whether `local_path` is a folder to search for jobs, and not a single file."""
    is_stream = False
    """Whether its bytes are still arriving while it is read. All streams of one command line are one job."""
    shown_path: str | None = None
    """The path or address that the user knows it by, if `local_path` is only a copy."""
    shared_logs: tuple[Path, ...] = ()
    """The logs outside it that serve its jobs among others."""

    @abstractmethod
    def local_path(self) -> Path:
        """The file or folder to read. The first call may have to fetch it, and raise `OSError` or `LogtuiError`."""

    def notes(self, folder: Path) -> tuple[str, ...]:
        """What the user should know about the copy of the job in a folder, such as that it is incomplete."""
        return ()

    def has_ended(self) -> bool:
        """Whether it is known that all of its logs have arrived."""
        return False

    def can_be_followed(self) -> bool:
        """Whether a stream can be read before its end has arrived."""
        return True

    def wait_for_end(self) -> "Source":
        """Wait until all of a stream has arrived, and return the source that it turned out to be."""
        return self


class LocalPath(Source):
    """A source with nothing to fetch or unpack first, such as a log on a local disk or a mount."""

    def __init__(self, path: Path) -> None:
        self._path = path

    def local_path(self) -> Path:
        return self._path


class LocalFolder(LocalPath):
    """A folder on a local disk or a mount, which holds one job or a tree of them."""

    is_folder = True

    def __init__(self, path: Path, shared_logs: tuple[Path, ...] = ()) -> None:
        os.scandir(path).close()  # raises at once if the folder cannot be listed
        super().__init__(path)
        self.shared_logs = shared_logs
