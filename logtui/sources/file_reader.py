"""Reading one file at any offset, while it may be growing, rotated or overwritten.

There is no mmap, because truncating a mapped file kills the process.
"""

import errno
import io
import os
import stat
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import BinaryIO

from logtui.sources import compression, open_files
from logtui.sources.encoding import FileEncoding
from logtui.sources.temp_folder import write_failure_message
from logtui.support.errors import LogtuiError

SAMPLE_BYTES = 16_384
"""How much of each end of a file `sample` returns."""
_CONVERTED_SAMPLE_BYTES = 1 << 20
"""How much of a file that needs conversion is converted for a sample. The "end" of a longer one is taken from there."""
_LONGEST_PIECE_BYTES = 4 << 20
_MAX_PADDING_BYTES = 64 << 20
_FILE_TIME_RESOLUTION_SECONDS = 2.0
"""How coarse file times may be. A file that was written more recently can change again and keep its time."""
_REFERENCE_FLAGS = getattr(os, "O_PATH", os.O_RDONLY | os.O_NONBLOCK)
"""The `os.open` flags that hold on to a file. Linux can do so without opening it; elsewhere it has to be open."""

Identity = tuple[int, int]
"""A file's device and inode, which are the same under each of its names."""


def identity(status: os.stat_result) -> Identity:
    return status.st_dev, status.st_ino


def open_regular(path: Path) -> BinaryIO:
    """Open a file without waiting on a FIFO or a device that has taken its name."""
    return _as_regular_file(os.open(path, os.O_RDONLY | os.O_NONBLOCK | os.O_NOCTTY))


def _open_reference(path: Path) -> BinaryIO:
    """A handle that keeps hold of a file through renaming and deletion, but is not for reading."""
    return _as_regular_file(os.open(path, _REFERENCE_FLAGS))


def _as_regular_file(descriptor: int) -> BinaryIO:
    """A file object for the descriptor. If that is not a regular file's, it is closed and `OSError` is raised."""
    if not stat.S_ISREG(os.fstat(descriptor).st_mode):
        os.close(descriptor)
        raise OSError(0, "Not a regular file")
    return io.FileIO(descriptor)


def sample(path: Path) -> tuple[bytes, bytes]:
    """The start of a file's text and, if there is more, its end: enough to tell what it is. They do not overlap."""
    with open_regular(path) as file:
        head = file.read(SAMPLE_BYTES)
        if compression.needs_conversion(head[: compression.MAGIC_BYTES]):
            return _converted_sample(file)
        if len(head) < SAMPLE_BYTES:
            return head, b""
        file_size = file.seek(0, os.SEEK_END)
        file.seek(max(SAMPLE_BYTES, file_size - SAMPLE_BYTES))
        return head, file.read(SAMPLE_BYTES)


def whole_lines(path: Path) -> Iterator[bytes]:
    """A file's text in UTF-8, as far as it can be read, in pieces that end with a line unless that is endless."""
    rest, encoding = b"", FileEncoding()
    with suppress(OSError, compression.DamagedError), open_regular(path) as file:
        for chunk in compression.text_chunks(file):
            lines, line_end, rest = (rest + chunk).rpartition(b"\n")
            if len(rest) > _LONGEST_PIECE_BYTES:
                lines, line_end, rest = lines + line_end + rest, b"", b""
            yield encoding.to_utf8(lines + line_end)
    yield encoding.to_utf8(rest)


def _converted_sample(file: BinaryIO) -> tuple[bytes, bytes]:
    """Like `sample`, for a file that needs conversion."""
    file.seek(0)
    text = bytearray()
    with suppress(compression.DamagedError):  # reported when the whole file is read
        for chunk in compression.text_chunks(file):
            text += chunk
            if len(text) > _CONVERTED_SAMPLE_BYTES:
                break
    return bytes(text[:SAMPLE_BYTES]), bytes(text[SAMPLE_BYTES:][-SAMPLE_BYTES:])


class FileReader:
    """A reader of one file's text, which goes on working after the file is renamed or deleted.

    It holds a reference to the file, and opens it only while reading; `open_files` says why. A file that needs
    conversion is converted into a temporary one that has no name, so nothing can be left behind.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        self.encoding = FileEncoding()
        """What converts the bytes that `read` gives. Offsets and sizes count them before that."""
        self.problem = ""
        """Why the text is incomplete, in words that follow "<name> is", or "" if it is complete."""
        self.size = 0
        """The length of the text in bytes, when it was last measured."""
        self.padding = 0
        """How many NULs the file ends in. They do not count in `size`: on s3fs, text may yet take their place."""
        self._handle = _open_reference(path)
        """A reference to the file or, if that needs conversion, the open temporary copy."""
        self._is_copy = False
        self._may_change_unseen = False
        """Whether the file was so new when it was inspected that another write might not change its times."""
        try:
            self._status = os.fstat(self._handle.fileno())
            with open_files.kept_open():
                self._inspect()
        except BaseException:
            self.close()
            raise

    @property
    def modified(self) -> float:
        """The file's modification time, as of the last time that it was inspected."""
        return self._status.st_mtime

    @property
    def identity(self) -> Identity:
        return identity(self._status)

    @property
    def is_text_at_path(self) -> bool:
        """Whether the path still leads to this file, and that holds the text unpacked."""
        try:
            return not self._is_copy and identity(os.stat(self.path)) == self.identity
        except OSError:
            return False

    def read(self, offset: int, size: int) -> bytes:
        with open_files.kept_open():
            file = self._handle if self._is_copy else open_files.use(self._handle, self._open)
            return os.pread(file.fileno(), size, offset)

    def reopened(self) -> "FileReader | None":
        """A new reader of whatever the path holds now, or None if that is known to be unchanged."""
        if open_files.is_open(self._handle):
            # Opening it a second time would make s3fs pad it, and closing it would waste what s3fs has fetched.
            status = os.stat(self.path)
            if (identity(status), status.st_size) == (self.identity, self._status.st_size):
                return None
            open_files.close(self._handle)
        # Opening is what makes NFS and s3fs ask the server. Reading would make s3fs fetch the file.
        with open_regular(self.path) as file:
            is_same = _change_signature(os.fstat(file.fileno())) == _change_signature(self._status)
            is_padding_filled = self.padding > 0 and os.pread(file.fileno(), 1, self.size) not in (b"", b"\0")
        is_certain = self._is_copy or not (self._may_change_unseen or is_padding_filled)
        return None if is_same and is_certain else FileReader(self.path)

    def adopt(self, other: "FileReader") -> None:
        """Switch to the file and state of `other`, a newer reader of the same log.

        The descriptor keeps its number, as another thread may be using it.
        """
        open_files.close(self._handle)
        os.dup2(other._handle.fileno(), self._handle.fileno(), inheritable=False)
        self.size, self.padding, self.problem = other.size, other.padding, other.problem
        self._status, self._is_copy, self._may_change_unseen = other._status, other._is_copy, other._may_change_unseen

    def update_size(self) -> None:
        """Update `size` through the reference, for a file that may still be written after it has lost its name."""
        with suppress(OSError):
            if (size := os.fstat(self._handle.fileno()).st_size) != self.size + self.padding:
                self._set_size(size)

    def close(self) -> None:
        open_files.close(self._handle)
        self._handle.close()

    def __del__(self) -> None:
        # A log that a job has dropped may still be on screen, so it is closed only when nothing refers to it.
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
        """Record the file's status and size, and switch to a converted copy if it needs one."""
        file = open_files.use(self._handle, self._open)
        self._status = os.fstat(file.fileno())  # opening may have brought it up to date
        self._may_change_unseen = abs(time.time() - self.modified) < _FILE_TIME_RESOLUTION_SECONDS
        if compression.needs_conversion(self.read(0, compression.MAGIC_BYTES)):
            copy = self._convert(file)
            self.close()
            self._handle, self._is_copy = copy, True
        self._set_size(os.fstat(self._handle.fileno()).st_size if self._is_copy else self._status.st_size)

    def _set_size(self, file_size: int) -> None:
        """Split the file's size into `size`, for the text, and `padding`, for the NULs after it."""
        size = file_size
        step = 1  # most files have no padding, which their last byte shows
        while size and file_size - size < _MAX_PADDING_BYTES:
            start = max(0, size - step)
            tail = self.read(start, size - start)
            text = tail.rstrip(b"\0")
            size -= len(tail) - len(text)
            if text or not tail:
                break
            step = SAMPLE_BYTES
        self.size, self.padding = size, file_size - size

    def _convert(self, original: BinaryIO) -> BinaryIO:
        """Write the text into a temporary file and return that, open. If it is incomplete, `problem` says why."""
        try:
            copy = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115 - closed with this reader
        except OSError as error:
            raise LogtuiError(write_failure_message(error)) from None
        try:
            for chunk in compression.text_chunks(original):
                write_all(copy, chunk)
        except compression.DamagedError as error:
            self.problem = str(error)
        except OSError as error:
            if error.errno == errno.EILSEQ:
                copy.close()
                raise
            self.problem = f"read only in part: {write_failure_message(error)}"
        return copy


class PasteReader(FileReader):
    """A reader of a log that was cut out of a file. Its text comes from memory, and all else from the file."""

    def __init__(self, path: Path, text: bytes) -> None:
        self._text = text
        super().__init__(path)

    def read(self, offset: int, size: int) -> bytes:
        return self._text[offset : offset + size]

    def reopened(self) -> None:
        """There is never a newer reader, since a paste that changes is cut up anew."""

    def update_size(self) -> None:
        """Leave the size as it is, since the text cannot grow."""

    def _inspect(self) -> None:
        self._is_copy = compression.needs_conversion(super().read(0, compression.MAGIC_BYTES))
        self.size = len(self._text)


def _change_signature(status: os.stat_result) -> object:
    """A value that differs once a file has been written or replaced, as far as its times can show."""
    return identity(status), status.st_size, status.st_mtime_ns, status.st_ctime_ns


def write_all(file: BinaryIO, data: bytes) -> None:
    """Write all of the data to an unbuffered file, or raise `OSError`.

    One write stops short on a full disk, and only the next one says why.
    """
    while data:
        data = data[file.write(data) :]
