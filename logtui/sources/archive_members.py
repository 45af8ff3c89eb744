"""Reading the members of tar and zip files one by one, as far as the archive is undamaged."""

import io
import struct
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from itertools import chain
from typing import IO, BinaryIO

from logtui.sources import compression
from logtui.sources.compression import ZIP_HEADER
from logtui.support.errors import reason

_CHUNK_BYTES = 1 << 16
_FIRST_CHUNK_BYTES = 512
_DEFLATED_CHUNK_BYTES = 4096

_ZIP_HEADER_LAYOUT = "<6xHH8xL4xHH"
"""The header's flags, compression method, compressed length, name length and extra field length, for `struct`."""
_ENCRYPTED_FLAG = 1
_UNKNOWN_LENGTH = 0xFFFFFFFF

Members = Iterator[tuple[str, Iterator[bytes]]]
"""The name and content of each file in an archive. Read a file's content before asking for the next."""


def _read_chunks(content: IO[bytes]) -> Iterator[bytes]:
    """A member's content in chunks.

    The first ones are small, because a read that meets the end of a cut-off archive loses all that it held.
    """
    total = 0
    while chunk := content.read(_FIRST_CHUNK_BYTES if total < _CHUNK_BYTES else _CHUNK_BYTES):
        total += len(chunk)
        yield chunk


class _ChunkFile(io.RawIOBase):
    """A read-only file whose bytes come from an iterator of chunks."""

    def __init__(self, chunks: Iterator[bytes]) -> None:
        self._chunks = chunks
        self._rest = memoryview(b"")

    def read(self, size: int = -1) -> bytes:
        if not self._rest:
            self._rest = memoryview(next(self._chunks, b""))
        data, self._rest = self._rest[:size], self._rest[size:]
        return bytes(data)


def tar_members(file: BinaryIO, notes: list[str]) -> Members:
    """The regular files in a tar file, compressed or not. What is left out is described in `notes`."""
    with tarfile.open(fileobj=_ChunkFile(compression.decompressed(file)), mode="r|") as archive:
        for member in archive:
            if member.isfile() and (content := archive.extractfile(member)):
                yield member.name, _read_chunks(content)
            elif not member.isdir():
                notes.append(f"{member.name} was left out: not a regular file")
        # tarfile takes a damaged header for the end.
        if archive.fileobj and archive.fileobj.read(_CHUNK_BYTES).strip(b"\0"):
            notes.append("cut off or damaged: there is more after the last member that could be read")


def zip_members(file: BinaryIO, notes: list[str]) -> Members:
    """The files in a zip file. What is left out or damaged is described in `notes`."""

    def content(member: zipfile.ZipInfo) -> Iterator[bytes]:
        with archive.open(member) as opened:
            yield from _read_chunks(opened)

    try:
        archive = zipfile.ZipFile(file)
    except (zipfile.BadZipFile, NotImplementedError, ValueError):  # one odd entry spoils the whole table
        notes.append("cut off or damaged: its table of contents is missing or unreadable")
        yield from _salvaged_zip_members(file, notes)
        return
    for member in archive.infolist():
        if member.flag_bits & _ENCRYPTED_FLAG:
            notes.append(f"{member.filename} was left out: it needs a password")
        elif not member.filename.endswith("/"):
            yield from _zip_member(member.filename, content(member), notes)


def _zip_member(name: str, chunks: Iterator[bytes], notes: list[str]) -> Members:
    """Yield one member, as far as it can be read, or nothing if it cannot be read at all.

    Each member is compressed by itself, so damage to one costs no other.
    """

    def until_error() -> Iterator[bytes]:
        try:
            yield from chunks
        except Exception as error:  # zipfile and each decompressor raise their own exceptions
            notes.append(f"{name} is cut off or damaged ({reason(error)})")

    try:
        first = next(chunks, b"")
    except Exception as error:
        notes.append(f"{name} was left out: {reason(error)}")
    else:
        yield name, chain([first], until_error())


def _salvaged_zip_members(file: BinaryIO, notes: list[str]) -> Members:
    """The files in a zip file with no table of contents, found by their own headers, which `zipfile` cannot do."""

    def stored(length: int) -> Iterator[bytes]:
        while chunk := file.read(min(length, _CHUNK_BYTES)):
            length -= len(chunk)
            yield chunk

    def deflated() -> Iterator[bytes]:
        inflater = zlib.decompressobj(-zlib.MAX_WBITS)
        while not inflater.eof and (chunk := file.read(_DEFLATED_CHUNK_BYTES)):
            if data := inflater.decompress(chunk):
                yield data

    header = struct.Struct(_ZIP_HEADER_LAYOUT)
    position = 0
    while _seek_zip_header(file, position):
        fields = file.read(header.size)
        if len(fields) < header.size:
            return
        flags, method, length, name_length, extra_length = header.unpack(fields)
        name = file.read(name_length + extra_length)[:name_length].decode(errors="replace")
        position = file.tell() + (0 if length == _UNKNOWN_LENGTH else length)
        if flags & _ENCRYPTED_FLAG or method not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            notes.append(f"{name} was left out: it needs a password, or is packed in an unusual way")
        elif not name.endswith("/"):
            yield from _zip_member(name, deflated() if method == zipfile.ZIP_DEFLATED else stored(length), notes)


def _seek_zip_header(file: BinaryIO, position: int) -> bool:
    """Move to the first member's header at or after a position, and return whether there is one.

    It has to be searched for, because the member before it need not state its length.
    """
    file.seek(position)
    while len(chunk := file.read(_CHUNK_BYTES)) >= len(ZIP_HEADER):
        if (found := chunk.find(ZIP_HEADER)) >= 0:
            file.seek(found - len(chunk), io.SEEK_CUR)
            return True
        file.seek(1 - len(ZIP_HEADER), io.SEEK_CUR)  # a header may straddle two chunks
    return False
