"""Streaming conversion of files that are not plain text: compressed, in UTF-16 or UTF-32, or with CR line ends.

Each form is recognised by content, not by name.
"""

import bz2
import codecs
import gzip
import lzma
import re
import sys
from collections.abc import Iterator
from typing import BinaryIO, Protocol

from logtui.sources.archive_signatures import is_archive
from logtui.sources.encoding import WIDE_ENCODINGS, detect_encoding
from logtui.support import limits
from logtui.support.errors import LogtuiError, reason
from logtui.support.formatting import size

MAGIC_BYTES = 4096
"""How much of a file's start is examined to tell its form."""
_CHUNK_BYTES = 1 << 16
_NUL_RUN = re.compile(rb"\0{8,}")
_PERCENT_SEARCH_BYTES = 200
"""How far into a file a percent sign marks it as a progress meter."""

_SIGNATURE_BYTES = 16
_GZIP = b"\x1f\x8b"
_BZIP2 = b"BZh"
_BZIP2_BLOCKS = (b"1AY&SY", b"\x17rE8P\x90")
"""What follows the signature and the block size in a bzip2 file: a first block, or the end of an empty stream."""
_XZ = b"\xfd7zXZ\0"
# A Zstandard file may start with any of sixteen kinds of frame to be skipped. pzstd's always does.
_ZSTANDARD = (b"\x28\xb5\x2f\xfd", *(bytes([kind]) + b"\x2a\x4d\x18" for kind in range(0x50, 0x60)))


class _Decompressor(Protocol):
    """A file object that decompresses as it is read, such as `gzip.GzipFile`."""

    def read1(self, size: int, /) -> bytes: ...


class DamagedError(LogtuiError):
    """The error for a compressed file that cannot be read to its end. The bytes that came before it are good."""


def is_compressed(head: bytes) -> bool:
    """Whether a file is compressed with gzip, bzip2, xz or Zstandard, going by its first bytes."""
    if head.startswith(_BZIP2):  # these three letters alone could be text
        return head[4:10] in _BZIP2_BLOCKS
    return head.startswith((_GZIP, _XZ, *_ZSTANDARD))


def needs_conversion(head: bytes) -> bool:
    """Whether a file has to go through `text_chunks` to be read as text, going by its first bytes."""
    return is_compressed(head) or bool(_wide_encoding(head)) or _ends_lines_with_cr(head)


def _wide_encoding(head: bytes) -> str | None:
    """The file's codec if it is UTF-16 or UTF-32, or else None."""
    if b"\0" not in head or is_archive(head):  # a small archive can look like UTF-16
        return None
    # The runs of NULs that a crash leaves are no sign of a wide encoding.
    encoding = detect_encoding(_NUL_RUN.sub(b"", head[:MAGIC_BYTES]))
    return encoding if encoding in WIDE_ENCODINGS else None


def _ends_lines_with_cr(head: bytes) -> bool:
    """Whether the file's lines end in CR alone."""
    if b"\n" in head or b"\r" not in head[:-1]:
        return False
    # A progress meter has no LF either, but it starts with a CR or gives a percentage.
    is_progress_meter = head.startswith(b"\r") or b"%" in head[:_PERCENT_SEARCH_BYTES]
    return not is_progress_meter


def decompressed(file: BinaryIO) -> Iterator[bytes]:
    """The file's bytes in chunks, decompressed if need be. Raises `DamagedError` where it cannot go on."""
    head = file.read(_SIGNATURE_BYTES)
    file.seek(0)
    total = 0
    decompressor = _open_decompressor(head, file)
    while True:
        try:
            chunk = decompressor.read1(_CHUNK_BYTES) if decompressor else file.read(_CHUNK_BYTES)
        except Exception as error:  # each decompressor raises its own exceptions, with no common base
            raise DamagedError(f"cut off or damaged after {size(total)} ({reason(error)})") from None
        if not chunk:
            return
        total += len(chunk)
        if total > limits.UNPACKED_BYTES:
            raise DamagedError(f"over {size(limits.UNPACKED_BYTES)} when unpacked; unpack it yourself to see the rest")
        yield chunk


def _open_decompressor(head: bytes, file: BinaryIO) -> _Decompressor | None:
    """The decompressor for a file that starts with `head`, or None if it is not compressed."""
    if not is_compressed(head):
        return None
    # The modules are imported here because most runs need none of them, and some builds of Python lack one.
    try:
        if head.startswith(_GZIP):
            return gzip.GzipFile(fileobj=file)
        if head.startswith(_BZIP2):
            return bz2.BZ2File(file)
        if head.startswith(_XZ):
            return lzma.LZMAFile(file)
        if sys.version_info >= (3, 14):
            from compression import zstd
        else:
            from backports import zstd
        return zstd.ZstdFile(file)
    except ImportError as error:
        raise DamagedError(f"packed in a way that this Python cannot read ({error}); unpack it first") from None


def text_chunks(file: BinaryIO) -> Iterator[bytes]:
    """The file's text in chunks: decompressed, with UTF-16 and UTF-32 turned into UTF-8, and CR line ends into LF."""
    decoder = None
    cr_ends_lines = False
    for index, raw in enumerate(decompressed(file)):
        if index == 0 and (encoding := _wide_encoding(raw)):
            decoder = codecs.getincrementaldecoder(encoding)(errors="replace")
        chunk = decoder.decode(raw).encode() if decoder else raw
        if index == 0:
            cr_ends_lines = _ends_lines_with_cr(chunk)
        yield chunk.replace(b"\r", b"\n") if cr_ends_lines else chunk
