"""Escape sequences and control characters: dropping them from a log, or making them safe to show."""

import codecs
import re

from logtui.patterns import lazy
from logtui.sources.encoding import to_utf8

_ESCAPE = lazy(
    rb"\x1b(?:\[[0-?]{0,64}[ -/]{0,4}[@-~]"  # colour and cursor movement
    rb"|[\]_P^X][^\x07\x1b\n]{0,4096}(?:\x07|\x1b\\)"  # titles, links and Buildkite's timestamps
    rb"|[()][0-9A-B]|[78=>DEMc])"
)
_NULS = lazy(rb"\0{2,}")
_CONTROLS = bytes(set(range(32)) - set(b"\a\b\t\n\v\f\r\x1b"))
UNSAFE = lazy("[\0-\b\n-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def without_escapes(data: bytes) -> bytes:
    """Drop escape sequences, byte-order marks and the CR of CRLF. No line is added or lost."""
    if b"\x1b" in data:
        data = _ESCAPE.sub(b"", data)
    if b"\xef" in data:
        data = data.replace(codecs.BOM_UTF8, b"")
    if b"\0" in data:
        data = _NULS.sub(b"\0", data)
    if b"\r" in data:
        data = b"\n".join([line.rstrip(b"\r") for line in data.split(b"\n")])
    return data


def as_displayed(data: bytes) -> bytes:
    """The lines as a terminal would have left them: of a progress meter, only the last state."""
    data = without_escapes(data)
    if b"\0" in data:
        data = data.replace(b"\0", b"")
    data = to_utf8(data)
    if b"\xc2" in data:
        data = data.replace(b"\xc2\xa0", b" ")  # web pages and chats keep padding with no-break spaces
    if b"\r" in data:
        data = b"\n".join([line.rpartition(b"\r")[2] for line in data.split(b"\n")])
    return data


def count_lines(data: bytes) -> int:
    """Twice as fast as `count`, which does not use memchr."""
    return len(data) - len(data.replace(b"\n", b""))


def is_binary(sample: bytes) -> bool:
    # A crash leaves long runs of NULs in a text file, so a run counts once.
    sample = _NULS.sub(b"\0", sample) if b"\0" in sample else sample
    controls = len(sample) - len(sample.translate(None, _CONTROLS))
    return controls * 50 > len(sample) and (controls > 2 or len(sample) < 16)


def _picture(match: re.Match[str]) -> str:
    code = ord(match[0])
    if code < 0x20:
        return chr(0x2400 + code)
    if code < 0x100 or 0xDC80 <= code <= 0xDCFF:  # the latter are undecodable bytes of a file name
        return f"\\x{code & 0xFF:02x}"
    return f"\\u{code:04x}"


def visible(text: str) -> str:
    """One line that cannot steer a terminal: each control character but the tab becomes a picture of itself."""
    return text if text.isprintable() else UNSAFE.sub(_picture, text)
