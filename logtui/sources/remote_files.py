"""The interface to files on another machine, and to the choice of those that are logs."""

from collections.abc import Collection, Iterable, Sequence
from pathlib import Path, PurePosixPath
from typing import NamedTuple, Protocol


class RemoteFile(NamedTuple):
    """One file of a listing."""

    name: str
    """Its path from the folder that was listed. It is whatever the other machine said, so it is not to be trusted."""
    size: int
    modified: float
    inode: int = 0
    """A number that it keeps when it is renamed, or 0 if there is none."""


class ListingProblem(NamedTuple):
    """What the other machine said of a part that it could not list."""

    name: str
    """The part's path from the folder that was listed. Empty if that was not said."""
    reason: str


class RemoteListing(NamedTuple):
    """The files at or below a path."""

    folder: PurePosixPath
    """The whole path of the folder that was listed or, for a single file, of the one that holds it."""
    files: Sequence[RemoteFile]
    is_single_file: bool
    problems: Sequence[ListingProblem] = ()


class ByteSpan(NamedTuple):
    """Some bytes of a listed file."""

    name: str
    start: int
    end: int


class RemoteFiles(Protocol):
    """A file or a folder on another machine. Each method raises `LogtuiError` if that cannot be reached."""

    poll_seconds: float

    def list(self, more_patterns: Collection[str]) -> RemoteListing:
        """The files as they are now. Those that cannot be logs may be left out, unless these shell patterns match."""
        ...

    def read(self, spans: Sequence[ByteSpan]) -> Iterable[bytes | OSError]:
        """The bytes of each span, which are fewer if the file has shrunk, or why they cannot be read."""
        ...

    def close(self) -> None: ...


class Picked(NamedTuple):
    """Those of a listing's files that are to be fetched."""

    files: Sequence[RemoteFile]
    unsearched_folders: Collection[str] = ()
    """The folders whose logs are left there, because they would not be looked for in a local folder either."""
    note: str = ""
    """A phrase on any other logs that are left there."""


class LogFilter(Protocol):
    """The choice of the files that are worth fetching."""

    name_patterns: Sequence[str]
    """Shell patterns, in any case, of which every log's name matches one. Other names may match too."""
    hidden_logs: Sequence[str]
    """Shell patterns for the only hidden files that are wanted."""

    def pick(self, files: Sequence[RemoteFile]) -> Picked:
        """Those of a folder's files that are logs, going by the listing."""
        ...

    def named_by(self, copy: Path, top: Path) -> Collection[str]:
        """The oddly named logs that the copy of a file points to, by their paths from `top`. They need not exist."""
        ...

    def is_log(self, head: bytes) -> bool:
        """Whether a file is a log after all, going by its first bytes."""
        ...
