"""Escape sequences and control characters: dropping them from a log, or making them safe to show."""

import re

_ESCAPE = re.compile(
    rb"\x1b(?:\[[0-?]{0,64}[ -/]{0,4}[@-~]"  # colour and cursor movement
    rb"|[\]_P^X][^\x07\x1b\n]{0,4096}(?:\x07|\x1b\\)"  # titles, links and hidden timestamps
    rb"|[()][0-9A-B]|[78=>DEMc])"  # character sets and two-byte sequences
)
_RED = re.compile(rb"\x1b\[(?:\d{1,2};){0,3}(?:31|91|41)(?:;\d{1,2}){0,3}m(?!\x1b\[0?m)")
_NUL_RUN = re.compile(rb"\0{2,}")
_BINARY_CONTROLS = bytes(set(range(32)) - set(b"\a\b\t\n\v\f\r\x1b"))
"""The control characters that text does not normally hold."""
UNSAFE = re.compile("[\0-\b\n-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
"""A character that is unsafe to print: a control other than tab, a bidi mark, a line separator or a surrogate."""
_BYTES_PER_CONTROL = 50
"""A sample is binary if more than one in this many of its bytes is a control character."""
_STRAY_CONTROLS = 2
"""How many control characters are forgiven in a sample of at least `_TINY_SAMPLE_BYTES`."""
_TINY_SAMPLE_BYTES = 16
_CONTROL_PICTURES = 0x2400
"""The start of the Unicode block that has a symbol for each ASCII control character, such as ␛."""


def without_escapes(data: bytes) -> bytes:
    """Drop escape sequences and the CR of CRLF, and shorten each run of NULs to one.

    No line is added or lost.
    """
    if b"\x1b" in data:
        data = _ESCAPE.sub(b"", data)
    if b"\0" in data:
        data = _NUL_RUN.sub(b"\0", data)
    if b"\r" in data:
        data = b"\n".join([line.rstrip(b"\r") for line in data.split(b"\n")])
    return data


def as_displayed(data: bytes) -> bytes:
    """Lines of UTF-8 as a terminal would have left them: of a progress meter, only the last state."""
    data = without_escapes(data)
    if b"\0" in data:
        data = data.replace(b"\0", b"")
    if b"\xc2" in data:
        data = data.replace(b"\xc2\xa0", b" ")  # web pages and chats keep padding with no-break spaces
    if b"\r" in data:
        data = b"\n".join([line.rpartition(b"\r")[2] for line in data.split(b"\n")])
    return data


def has_red(data: bytes) -> bool:
    """Whether an escape sequence turns any of the text or its background red."""
    return b"\x1b" in data and bool(_RED.search(data))


def count_lines(data: bytes) -> int:
    """The number of LFs. This is twice as fast as `bytes.count`, which does not use memchr."""
    return len(data) - len(data.replace(b"\n", b""))


def is_binary(sample: bytes) -> bool:
    """Whether a sample of a file has too many control characters to be text."""
    if b"\0" in sample:  # a crash leaves long runs of NULs in a text file, so a run counts once
        sample = _NUL_RUN.sub(b"\0", sample)
    controls = sum(sample.count(control) for control in _BINARY_CONTROLS if control in sample)
    if controls <= _STRAY_CONTROLS and len(sample) >= _TINY_SAMPLE_BYTES:
        return False
    return controls * _BYTES_PER_CONTROL > len(sample)


def _visible_form(match: re.Match[str]) -> str:
    """The symbol or backslash escape that is shown for an unsafe character."""
    code = ord(match[0])
    if code < 0x20:
        return chr(_CONTROL_PICTURES + code)
    if code < 0x100 or 0xDC80 <= code <= 0xDCFF:  # the latter are undecodable bytes of a file name
        return f"\\x{code & 0xFF:02x}"
    return f"\\u{code:04x}"


def visible(text: str) -> str:
    """The text as one line that cannot control a terminal: each `UNSAFE` character becomes a symbol or an escape."""
    return text if text.isprintable() else UNSAFE.sub(_visible_form, text)
