"""Zip and tar files, unpacked into the private temporary folder."""

import io
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import IO, BinaryIO, NamedTuple

from logtui.errors import LogtuiError, reason
from logtui.reading import limits, packing, scratch
from logtui.reading.names import is_litter
from logtui.reading.source import open_regular, write_all
from logtui.words import count, size

_CHUNK = 1 << 16
Members = Iterator[tuple[str, IO[bytes]]]


class Unpacked(NamedTuple):
    folder: Path
    notes: tuple[str, ...]


def is_archive(head: bytes) -> bool:
    """`head` is the start of the file, after any decompression."""
    return head.startswith((b"PK\3\4", b"PK\5\6")) or head[257:263] in (b"ustar\0", b"ustar ")


def unpack(path: Path) -> Unpacked:
    """Unpack the regular files, as far as the archive is sound. Links are never made, so none can lead outside."""
    folder = scratch.new_folder()
    notes: list[str] = []
    room = limits.UNPACKED_BYTES
    with open_regular(path) as file:
        members = _zip_members if file.read(2) == b"PK" else _tar_members
        file.seek(0)
        try:
            for number, (name, content) in enumerate(members(file, notes), 1):
                if number > limits.ARCHIVE_MEMBERS:
                    raise LogtuiError(f"it has over {count(limits.ARCHIVE_MEMBERS, 'member')}")
                room -= _extract(name, content, folder, room, notes)
        except LogtuiError as error:
            notes.append(f"unpacked only in part: {error}")
        except Exception as error:  # tarfile, zipfile and each decompressor have their own
            notes.append(f"cut off or damaged ({reason(error)})")
    return Unpacked(folder, tuple(notes[:10] + notes[10:][-1:]))


def _extract(name: str, content: IO[bytes], folder: Path, room: int, notes: list[str]) -> int:
    parts = [part for part in PurePosixPath(name.replace("\\", "/")).parts if part.strip("/")]
    if not parts or ".." in parts or len(parts) > limits.TREE_DEPTH:
        notes.append(f"{name} was left out: its path leads outside the archive or is too deep")
        return 0
    if any(map(is_litter, parts)):
        return 0
    target = folder.joinpath(*parts)
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        copy = target.open("wb", buffering=0)
    except (OSError, ValueError) as error:
        notes.append(f"{name} was left out: {reason(error)}")
        return 0
    with copy:
        # Small reads, because one that meets the end of a cut-off archive loses all that it held.
        while chunk := content.read(512 if copy.tell() < _CHUNK else _CHUNK):
            if copy.tell() + len(chunk) > room:
                raise LogtuiError(f"it holds over {size(limits.UNPACKED_BYTES)}")
            try:
                write_all(copy, chunk)
            except OSError as error:
                raise LogtuiError(scratch.full_disk(error)) from None
        return copy.tell()


class _Chunks(io.RawIOBase):
    """An iterator of bytes as a file."""

    def __init__(self, chunks: Iterator[bytes]) -> None:
        self._chunks = chunks
        self._rest = memoryview(b"")

    def read(self, size: int = -1) -> bytes:
        self._rest = self._rest or memoryview(next(self._chunks, b""))
        data, self._rest = self._rest[:size], self._rest[size:]
        return bytes(data)


def _tar_members(file: BinaryIO, notes: list[str]) -> Members:
    import tarfile

    with tarfile.open(fileobj=_Chunks(packing.decompressed(file)), mode="r|") as archive:
        for member in archive:
            if member.isfile() and (content := archive.extractfile(member)):
                yield member.name, content
            elif not member.isdir():
                notes.append(f"{member.name} was left out: not a regular file")


def _zip_members(file: BinaryIO, notes: list[str]) -> Members:
    import zipfile

    try:
        archive = zipfile.ZipFile(file)
    except zipfile.BadZipFile:
        notes.append("cut off or damaged: its table of contents is missing")
        yield from _salvaged_zip_members(file)
        return
    for member in archive.infolist():
        if member.flag_bits & 1:
            notes.append(f"{member.filename} was left out: it needs a password")
        elif not member.is_dir():
            yield member.filename, archive.open(member)


def _salvaged_zip_members(file: BinaryIO) -> Members:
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
        file.seek(-len(inflater.unused_data), io.SEEK_CUR)

    header = struct.Struct("<4s2xHH8xL4xHH")
    file.seek(0)
    while len(fields := file.read(header.size)) == header.size:
        magic, flags, method, length, name_length, extra_length = header.unpack(fields)
        if magic != b"PK\3\4" or method not in (0, 8) or flags & 1:
            return
        name = file.read(name_length + extra_length)[:name_length].decode(errors="replace")
        chunks = deflated() if method else stored(length)
        if not name.endswith("/"):
            yield name, _Chunks(chunks)  # type: ignore[misc]
        for _ in chunks:
            pass
        if flags & 8:  # sizes follow the data, in one of several lengths
            trailer = file.read(28)
            file.seek(trailer.find(b"PK\3\4") - len(trailer), io.SEEK_CUR)
