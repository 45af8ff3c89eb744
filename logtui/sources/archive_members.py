"""Reading the members of tar and zip files one by one, as far as the archive is sound."""

import io
from collections.abc import Iterator
from itertools import chain
from typing import IO, BinaryIO

from logtui.errors import reason
from logtui.sources import compression

_CHUNK = 1 << 16
ZIP_HEADER = b"PK\3\4"
_ENCRYPTED = 1
_STORED, _DEFLATED = 0, 8
_UNKNOWN_LENGTH = 0xFFFFFFFF
Members = Iterator[tuple[str, Iterator[bytes]]]
"""Each file's name and content."""


def _chunks(content: IO[bytes]) -> Iterator[bytes]:
    """Small at first, because a read that meets the end of a cut-off archive loses all that it held."""
    total = 0
    while chunk := content.read(512 if total < _CHUNK else _CHUNK):
        total += len(chunk)
        yield chunk


class _Chunks(io.RawIOBase):
    """An iterator of bytes as a file."""

    def __init__(self, chunks: Iterator[bytes]) -> None:
        self._chunks = chunks
        self._rest = memoryview(b"")

    def read(self, size: int = -1) -> bytes:
        self._rest = self._rest or memoryview(next(self._chunks, b""))
        data, self._rest = self._rest[:size], self._rest[size:]
        return bytes(data)


def tar_members(file: BinaryIO, notes: list[str]) -> Members:
    import tarfile

    with tarfile.open(fileobj=_Chunks(compression.decompressed(file)), mode="r|") as archive:
        for member in archive:
            if member.isfile() and (content := archive.extractfile(member)):
                yield member.name, _chunks(content)
            elif not member.isdir():
                notes.append(f"{member.name} was left out: not a regular file")
        # tarfile takes a damaged header for the end.
        if archive.fileobj and archive.fileobj.read(_CHUNK).strip(b"\0"):
            notes.append("cut off or damaged: there is more after the last member that could be read")


def zip_members(file: BinaryIO, notes: list[str]) -> Members:
    import zipfile

    def content(member: zipfile.ZipInfo) -> Iterator[bytes]:
        with archive.open(member) as opened:
            yield from _chunks(opened)

    try:
        archive = zipfile.ZipFile(file)
    except (zipfile.BadZipFile, NotImplementedError, ValueError):  # one odd entry spoils the whole table
        notes.append("cut off or damaged: its table of contents is missing or unreadable")
        yield from _salvaged_zip_members(file, notes)
        return
    for member in archive.infolist():
        if member.flag_bits & _ENCRYPTED:
            notes.append(f"{member.filename} was left out: it needs a password")
        elif not member.filename.endswith("/"):
            yield from _zip_member(member.filename, content(member), notes)


def _zip_member(name: str, chunks: Iterator[bytes], notes: list[str]) -> Members:
    """One member, as far as it can be read. Each is packed by itself, so its faults cost no other."""

    def until_fault() -> Iterator[bytes]:
        try:
            yield from chunks
        except Exception as error:  # zipfile and each decompressor have their own
            notes.append(f"{name} is cut off or damaged ({reason(error)})")

    try:
        first = next(chunks, b"")
    except Exception as error:
        notes.append(f"{name} was left out: {reason(error)}")
    else:
        yield name, chain([first], until_fault())


def _salvaged_zip_members(file: BinaryIO, notes: list[str]) -> Members:
    """Walk the members' own headers, which `zipfile` cannot do."""
    import struct
    import zlib

    def stored(length: int) -> Iterator[bytes]:
        while chunk := file.read(min(length, _CHUNK)):
            length -= len(chunk)
            yield chunk

    def deflated() -> Iterator[bytes]:
        inflater = zlib.decompressobj(-zlib.MAX_WBITS)
        while not inflater.eof and (chunk := file.read(4096)):
            if data := inflater.decompress(chunk):
                yield data

    header = struct.Struct("<6xHH8xL4xHH")
    position = 0
    while _seek_zip_header(file, position) and len(fields := file.read(header.size)) == header.size:
        flags, method, length, name_length, extra_length = header.unpack(fields)
        name = file.read(name_length + extra_length)[:name_length].decode(errors="replace")
        position = file.tell() + (0 if length == _UNKNOWN_LENGTH else length)
        if flags & _ENCRYPTED or method not in (_STORED, _DEFLATED):
            notes.append(f"{name} was left out: it needs a password, or is packed in an unusual way")
        elif not name.endswith("/"):
            yield from _zip_member(name, deflated() if method == _DEFLATED else stored(length), notes)


def _seek_zip_header(file: BinaryIO, position: int) -> bool:
    """Go to the first member's header from this position on. A member need not state its length, so it is sought."""
    file.seek(position)
    while len(chunk := file.read(_CHUNK)) >= len(ZIP_HEADER):
        if (found := chunk.find(ZIP_HEADER)) >= 0:
            file.seek(found - len(chunk), io.SEEK_CUR)
            return True
        file.seek(1 - len(ZIP_HEADER), io.SEEK_CUR)
    return False
