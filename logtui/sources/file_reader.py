"""One file, read at any offset. There is no mmap: a truncation under one kills the process."""

import io
import os
import stat
import time
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import BinaryIO

from logtui.errors import LogtuiError
from logtui.sources import compression, open_files
from logtui.sources.temp_folder import full_disk

SAMPLE_BYTES = 16_384
_UNPACKED_SAMPLE_BYTES = 1 << 20
_LONGEST_PADDING = 64 << 20
_CLOCK_SECONDS = 2.0
"""File times may be this coarse, so a file that was written more recently can change again and keep its time."""
_REFER_ONLY = getattr(os, "O_PATH", os.O_RDONLY | os.O_NONBLOCK)
"""Linux can refer to a file without opening it. Elsewhere it has to be open."""

Identity = tuple[int, int]
"""A file's device and inode, which are the same under each of its names."""


def identity(status: os.stat_result) -> Identity:
    return status.st_dev, status.st_ino


def open_regular(path: Path) -> BinaryIO:
    """Open a file without waiting on a FIFO or a device that has taken its name."""
    return _regular(os.open(path, os.O_RDONLY | os.O_NONBLOCK | os.O_NOCTTY))


def _refer_to(path: Path) -> BinaryIO:
    return _regular(os.open(path, _REFER_ONLY))


def _regular(descriptor: int) -> BinaryIO:
    if not stat.S_ISREG(os.fstat(descriptor).st_mode):
        os.close(descriptor)
        raise OSError(0, "Not a regular file")
    return io.FileIO(descriptor)


def sample(path: Path) -> tuple[bytes, bytes]:
    """The start of a file's text and, if there is more, its end: enough to tell what it is."""
    with open_regular(path) as file:
        head = file.read(SAMPLE_BYTES)
        if not compression.is_packed(head[: compression.MAGIC_BYTES]):
            if len(head) < SAMPLE_BYTES:
                return head, b""
            file.seek(max(SAMPLE_BYTES, file.seek(0, os.SEEK_END) - SAMPLE_BYTES))
            return head, file.read(SAMPLE_BYTES)
        file.seek(0)
        text = bytearray()
        with suppress(compression.DamagedError):  # reported when the file is read in earnest
            for chunk in compression.unpacked(file):
                text += chunk
                if len(text) > _UNPACKED_SAMPLE_BYTES:
                    break
        return bytes(text[:SAMPLE_BYTES]), bytes(text[SAMPLE_BYTES:][-SAMPLE_BYTES:])


class FileReader:
    """A file's text, which stays readable after the file is renamed or deleted, though it is open only to be read.

    A packed file is unpacked into a temporary one that has no name, so nothing can be left behind.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        self.problem = ""
        self.size = 0
        self.padding = 0
        """How many NULs the file ends in. They do not count in `size`: on s3fs, text may yet take their place."""
        self._handle = _refer_to(path)
        """A reference to the file or, if that is packed, the open copy."""
        self._is_copy = self._may_change_unseen = False
        try:
            self._status = os.fstat(self._handle.fileno())
            with open_files.kept_open():
                self._inspect()
        except BaseException:
            self.close()
            raise

    @property
    def modified(self) -> float:
        return self._status.st_mtime

    @property
    def identity(self) -> Identity:
        return identity(self._status)

    def read(self, offset: int, size: int) -> bytes:
        with open_files.kept_open():
            file = self._handle if self._is_copy else open_files.use(self._handle, self._open)
            return os.pread(file.fileno(), size, offset)

    def reopened(self) -> "FileReader | None":
        """What the path holds now, unless that is known to be unchanged."""
        if open_files.is_open(self._handle):
            # Opening it a second time would make s3fs pad it, and closing it would waste what s3fs has fetched.
            now = os.stat(self.path)
            if (identity(now), now.st_size) == (self.identity, self._status.st_size):
                return None
            open_files.close(self._handle)
        # Opening is what makes NFS and s3fs ask the server. Reading would make s3fs fetch the file.
        with open_regular(self.path) as file:
            is_same = _version(os.fstat(file.fileno())) == _version(self._status)
            is_filled_in = self.padding and os.pread(file.fileno(), 1, self.size).strip(b"\0")
        is_certain = self._is_copy or not (self._may_change_unseen or is_filled_in)
        return None if is_same and is_certain else FileReader(self.path)

    def adopt(self, other: "FileReader") -> None:
        """Go on reading from `other`. The descriptor keeps its number, as another thread may be using it."""
        open_files.close(self._handle)
        os.dup2(other._handle.fileno(), self._handle.fileno(), inheritable=False)
        self.size, self.padding, self.problem = other.size, other.padding, other.problem
        self._status, self._is_copy, self._may_change_unseen = other._status, other._is_copy, other._may_change_unseen

    def measure(self) -> None:
        """Note what has been written to a file that no longer has its name."""
        with suppress(OSError):
            if (size := os.fstat(self._handle.fileno()).st_size) != self.size + self.padding:
                self._set_size(size)

    def close(self) -> None:
        open_files.close(self._handle)
        self._handle.close()

    def __del__(self) -> None:
        # A log that a job has dropped may still be on show, so it is released when the last user lets go of it.
        if hasattr(self, "_handle"):
            self._handle.close()

    def _open(self) -> BinaryIO:
        """Open the file by its name while it has that, and otherwise through the reference to it."""
        with suppress(OSError), ExitStack() as closing:
            file = closing.enter_context(open_regular(self.path))
            if identity(os.fstat(file.fileno())) == self.identity:
                closing.pop_all()
                return file
        return open_regular(Path(f"/dev/fd/{self._handle.fileno()}"))

    def _inspect(self) -> None:
        file = open_files.use(self._handle, self._open)
        self._status = os.fstat(file.fileno())  # opening may have brought it up to date
        self._may_change_unseen = abs(time.time() - self.modified) < _CLOCK_SECONDS
        if compression.is_packed(self.read(0, compression.MAGIC_BYTES)):
            copy = self._unpack(file)
            self.close()
            self._handle, self._is_copy = copy, True
        self._set_size(os.fstat(self._handle.fileno()).st_size if self._is_copy else self._status.st_size)

    def _set_size(self, whole: int) -> None:
        """Tell the text from the NULs after it. Most files have none, which their last byte shows."""
        size, step = whole, 1
        while size and whole - size < _LONGEST_PADDING:
            start = max(0, size - step)
            end = self.read(start, size - start)
            text = end.rstrip(b"\0")
            size, step = size - (len(end) - len(text)), SAMPLE_BYTES
            if text or not end:
                break
        self.size, self.padding = size, whole - size

    def _unpack(self, original: BinaryIO) -> BinaryIO:
        import tempfile

        try:
            copy = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115 - closed with this source
        except OSError as error:
            raise LogtuiError(full_disk(error)) from None
        try:
            for chunk in compression.unpacked(original):
                write_all(copy, chunk)
        except compression.DamagedError as error:
            self.problem = str(error)
        except OSError as error:
            self.problem = f"read only in part: {full_disk(error)}"
        return copy


def _version(status: os.stat_result) -> object:
    return identity(status), status.st_size, status.st_mtime_ns, status.st_ctime_ns


def write_all(file: BinaryIO, data: bytes) -> None:
    """An unbuffered write stops short on a full disk, and only the next one says why."""
    while data:
        data = data[file.write(data) :]
