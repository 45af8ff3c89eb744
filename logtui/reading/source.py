"""One open file, read at any offset. There is no mmap: a truncation under one kills the process."""

import io
import os
import stat
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from logtui.errors import LogtuiError
from logtui.reading import packing
from logtui.reading.scratch import full_disk

SAMPLE_BYTES = 16_384
_UNPACKED_SAMPLE_BYTES = 1 << 20


def open_regular(path: Path) -> BinaryIO:
    """Open a file without waiting on a FIFO or a device that has taken its name."""
    descriptor = os.open(path, os.O_RDONLY | os.O_NONBLOCK | os.O_NOCTTY)
    if not stat.S_ISREG(os.fstat(descriptor).st_mode):
        os.close(descriptor)
        raise OSError(0, "Not a regular file")
    return io.FileIO(descriptor)


def sample(path: Path) -> tuple[bytes, bytes]:
    """The start of a file's text and, if there is more, its end: enough to tell what it is."""
    with open_regular(path) as file:
        head = file.read(SAMPLE_BYTES)
        if not packing.is_packed(head[: packing.MAGIC_BYTES]):
            if len(head) < SAMPLE_BYTES:
                return head, b""
            file.seek(max(SAMPLE_BYTES, file.seek(0, os.SEEK_END) - SAMPLE_BYTES))
            return head, file.read(SAMPLE_BYTES)
        file.seek(0)
        text = bytearray()
        with suppress(packing.DamagedError):  # reported when the file is read in earnest
            for chunk in packing.unpacked(file):
                text += chunk
                if len(text) > _UNPACKED_SAMPLE_BYTES:
                    break
        return bytes(text[:SAMPLE_BYTES]), bytes(text[SAMPLE_BYTES:][-SAMPLE_BYTES:])


class Source:
    """A file's text. A packed file is unpacked into a temporary one that has no name, so nothing can be left behind."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.problem = ""
        self._file = open_regular(path)
        try:
            self._status = os.fstat(self._file.fileno())
            self._is_copy = packing.is_packed(self.read(0, packing.MAGIC_BYTES))
            if self._is_copy:
                with self._file as original:
                    self._file = self._unpack(original)
            self.size = os.fstat(self._file.fileno()).st_size
        except BaseException:
            self._file.close()
            raise

    @property
    def modified(self) -> float:
        return self._status.st_mtime

    @property
    def inode(self) -> int:
        return self._status.st_ino

    def read(self, offset: int, size: int) -> bytes:
        return os.pread(self._file.fileno(), size, offset)

    def reopened(self) -> "Source | None":
        """What the path holds now. Opening it again is what makes NFS ask the server."""
        if self._is_copy:
            now, then = os.stat(self.path), self._status
            if (now.st_ino, now.st_size, now.st_mtime_ns) == (then.st_ino, then.st_size, then.st_mtime_ns):
                return None
        return Source(self.path)

    def adopt(self, other: "Source") -> None:
        """Go on reading from `other`. The descriptor keeps its number, as another thread may be using it."""
        os.dup2(other._file.fileno(), self._file.fileno(), inheritable=False)
        self.size, self.problem, self._status, self._is_copy = other.size, other.problem, other._status, other._is_copy

    def measure(self) -> None:
        """Note what has been written to a file that no longer has its name."""
        with suppress(OSError):
            self.size = os.fstat(self._file.fileno()).st_size

    def close(self) -> None:
        self._file.close()

    def _unpack(self, original: BinaryIO) -> BinaryIO:
        import tempfile

        try:
            copy = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115 - closed with this source
        except OSError as error:
            raise LogtuiError(full_disk(error)) from None
        try:
            for chunk in packing.unpacked(original):
                write_all(copy, chunk)
        except packing.DamagedError as error:
            self.problem = str(error)
        except OSError as error:
            self.problem = f"read only in part: {full_disk(error)}"
        return copy


def write_all(file: BinaryIO, data: bytes) -> None:
    """An unbuffered write stops short on a full disk, and only the next one says why."""
    while data:
        data = data[file.write(data) :]
