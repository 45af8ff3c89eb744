"""Recognising the files that are not plain text by their first bytes, and converting them as a stream.

They are compressed, in UTF-16 or UTF-32, or have CR line ends. An archive is only recognised here.
"""

import bz2
import codecs
import errno
import gzip
import lzma
import re
import sys
from collections.abc import Iterator
from io import BufferedIOBase
from typing import BinaryIO

from logtui.sources.encoding import detect_codec
from logtui.support import limits
from logtui.support.errors import LogtuiError, reason
from logtui.support.formatting import size

MAGIC_BYTES = 4096
"""How much of a file's start is examined to tell its form."""
_CHUNK_BYTES = 1 << 16
_WIDE_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)  # the first also starts UTF-32 LE's
_WIDE_TEXT = re.compile(rb"(?s).{0,64}?(?:[\t\n\r -~]\0{1,3}){8}")
"""The start of a text in UTF-16 or UTF-32, where each ASCII character comes with NULs."""
_PERCENT_SEARCH_BYTES = 200
"""How far into a file a percent sign marks it as a progress meter."""

ZIP_HEADER = b"PK\3\4"
"""The signature that starts the header of each member of a zip file."""
_EMPTY_ZIP_HEADER = b"PK\5\6"
_TAR_MAGIC_FIELD = slice(257, 263)
_TAR_MAGICS = (b"ustar\0", b"ustar ")  # POSIX and GNU
_SIGNATURE_BYTES = 16
_GZIP = b"\x1f\x8b"
_BZIP2 = b"BZh"
_BZIP2_BLOCKS = (b"1AY&SY", b"\x17rE8P\x90")
"""What follows the signature and the block size in a bzip2 file: a first block, or the end of an empty stream."""
_XZ = b"\xfd7zXZ\0"
# A Zstandard file may start with any of sixteen kinds of frame to be skipped. pzstd's always does.
_ZSTANDARD = (b"\x28\xb5\x2f\xfd", *(bytes([kind]) + b"\x2a\x4d\x18" for kind in range(0x50, 0x60)))


class DamagedError(LogtuiError):
    """The error for a compressed file that cannot be read to its end. The bytes that came before it are good."""


def is_archive(head: bytes) -> bool:
    """Whether a file is a zip or tar file, going by its first bytes after any decompression."""
    return head.startswith((ZIP_HEADER, _EMPTY_ZIP_HEADER)) or head[_TAR_MAGIC_FIELD] in _TAR_MAGICS


def is_compressed(head: bytes) -> bool:
    """Whether a file is compressed with gzip, bzip2, xz or Zstandard, going by its first bytes."""
    if head.startswith(_BZIP2):  # these three letters alone could be text
        return head[4:10] in _BZIP2_BLOCKS
    return head.startswith((_GZIP, _XZ, *_ZSTANDARD))


def needs_conversion(head: bytes) -> bool:
    """Whether a file has to go through `text_chunks` to be read as text, going by its first bytes."""
    return is_compressed(head) or _is_wide(head) or _ends_lines_with_cr(head)


def _is_wide(head: bytes) -> bool:
    """Whether a file is in UTF-16 or UTF-32."""
    return b"\0" in head and (head.startswith(_WIDE_MARKS) or bool(_WIDE_TEXT.match(head)))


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


def _open_decompressor(head: bytes, file: BinaryIO) -> BufferedIOBase | None:
    """The decompressor for a file that starts with `head`, or None if it is not compressed."""
    if not is_compressed(head):
        return None
    try:
        if head.startswith(_GZIP):
            return gzip.GzipFile(fileobj=file)
        if head.startswith(_BZIP2):
            return bz2.BZ2File(file)
        if head.startswith(_XZ):
            return lzma.LZMAFile(file)
        # Imported here, because some builds of Python lack it.
        if sys.version_info >= (3, 14):
            from compression import zstd
        else:
            from backports import zstd
        return zstd.ZstdFile(file)
    except ImportError as error:
        raise DamagedError(f"packed in a way that this Python cannot read ({error}); unpack it first") from None


def text_chunks(file: BinaryIO) -> Iterator[bytes]:
    """The file's text in chunks: decompressed, with UTF-16 and UTF-32 turned into UTF-8, and CR line ends into LF.

    Raises `OSError` for a file that cannot be read as text, and `DamagedError` where it cannot go on.
    """
    decoder = None
    cr_ends_lines = False
    for index, raw in enumerate(decompressed(file)):
        if index == 0 and _is_wide(raw):
            if not raw.startswith(_WIDE_MARKS):
                raise OSError(errno.EILSEQ, "It is UTF-16 or UTF-32 with no byte-order mark; convert it with iconv")
            decoder = codecs.getincrementaldecoder(detect_codec(raw))(errors="replace")
        chunk = decoder.decode(raw).encode() if decoder else raw
        if index == 0:
            cr_ends_lines = _ends_lines_with_cr(chunk)
        yield chunk.replace(b"\r", b"\n") if cr_ends_lines else chunk
