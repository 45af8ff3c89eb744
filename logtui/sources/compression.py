"""Compression and wide encodings, recognised by content and undone as a stream."""

import codecs
import sys
from collections.abc import Iterator
from typing import BinaryIO, Protocol

from logtui import limits
from logtui.errors import LogtuiError, reason
from logtui.formatting import size
from logtui.patterns import lazy
from logtui.sources.encoding import WIDE_ENCODINGS, detect_encoding

MAGIC_BYTES = 4096
_CHUNK = 1 << 16
_NUL_RUN = lazy(rb"\0{8,}")
# A Zstandard file may start with any of sixteen kinds of frame to be skipped. pzstd's always does.
_ZSTANDARD = (b"\x28\xb5\x2f\xfd", *(bytes([kind]) + b"\x2a\x4d\x18" for kind in range(0x50, 0x60)))
_COMPRESSED = (b"\x1f\x8b", b"BZh", b"\xfd7zXZ\0", *_ZSTANDARD)


class Stream(Protocol):
    def read1(self, size: int, /) -> bytes: ...


class DamagedError(LogtuiError):
    """The stream ended early. What came before is good."""


def is_compressed(head: bytes) -> bool:
    return head.startswith(_COMPRESSED) and (head[:3] != b"BZh" or head[4:10] in (b"1AY&SY", b"\x17rE8P\x90"))


def is_packed(head: bytes) -> bool:
    """Whether the bytes on disk differ from the text that they stand for."""
    return is_compressed(head) or bool(_wide_encoding(head)) or _ends_lines_with_cr(head)


def _wide_encoding(head: bytes) -> str | None:
    """UTF-16 or UTF-32, if the file is in either. The runs of NULs that a crash leaves are no sign of them."""
    encoding = detect_encoding(_NUL_RUN.sub(b"", head[:MAGIC_BYTES])) if b"\0" in head else None
    return encoding if encoding in WIDE_ENCODINGS else None


def _ends_lines_with_cr(head: bytes) -> bool:
    """A progress meter has no LF either, but it starts with a CR or says how far it is."""
    return b"\n" not in head and b"\r" in head[:-1] and not head.startswith(b"\r") and b"%" not in head[:200]


def decompressed(file: BinaryIO) -> Iterator[bytes]:
    """The file's bytes, through its decompressor if it has one."""
    head = file.read(16)
    file.seek(0)
    total = 0
    stream = _decompressor(head, file)
    while True:
        try:
            chunk = stream.read1(_CHUNK) if stream else file.read(_CHUNK)
        except Exception as error:  # each decompressor has its own, with no common base
            raise DamagedError(f"cut off or damaged after {size(total)} ({reason(error)})") from None
        if not chunk:
            return
        total += len(chunk)
        if total > limits.UNPACKED_BYTES:
            raise DamagedError(f"over {size(limits.UNPACKED_BYTES)} when unpacked; unpack it yourself to see the rest")
        yield chunk


def _decompressor(head: bytes, file: BinaryIO) -> Stream | None:
    # Imported here because most runs need none of them, and some builds of Python lack one.
    if not is_compressed(head):
        return None
    try:
        if head.startswith(b"\x1f\x8b"):
            import gzip

            return gzip.GzipFile(fileobj=file)
        if head.startswith(b"BZh"):
            import bz2

            return bz2.BZ2File(file)
        if head.startswith(b"\xfd"):
            import lzma

            return lzma.LZMAFile(file)
        if sys.version_info >= (3, 14):
            from compression import zstd
        else:
            from backports import zstd
        return zstd.ZstdFile(file)
    except ImportError as error:
        raise DamagedError(f"packed in a way that this Python cannot read ({error}); unpack it first") from None


def unpacked(file: BinaryIO) -> Iterator[bytes]:
    """The file's text as UTF-8 with LF line ends, if it is in a form that differs in either."""
    decoder = None
    cr_ends_lines = False
    for index, raw in enumerate(decompressed(file)):
        if index == 0 and (encoding := _wide_encoding(raw)):
            decoder = codecs.getincrementaldecoder(encoding)(errors="replace")
        chunk = decoder.decode(raw).encode() if decoder else raw
        if index == 0:
            cr_ends_lines = _ends_lines_with_cr(chunk)
        yield chunk.replace(b"\r", b"\n") if cr_ends_lines else chunk
