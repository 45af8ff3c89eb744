"""Converting a file's text to UTF-8, which all other code can then rely on."""

import codecs
import re

_LATIN = """ISO-8859-1 ISO-8859-2 ISO-8859-3 ISO-8859-4 ISO-8859-9 ISO-8859-10 ISO-8859-13 ISO-8859-15 ISO-8859-16
WINDOWS-1250 WINDOWS-1252 WINDOWS-1257 IBM852 IBM865 VISCII maccentraleurope""".split()
_CODECS = {
    "UTF-16": "utf-16",
    "UTF-32": "utf-32",
    "SHIFT_JIS": "cp932",
    "EUC-JP": "euc_jp",
    "GB18030": "gb18030",
    "UHC": "cp949",
    "KOI8-R": "koi8_r",
    "WINDOWS-1251": "cp1251",
    # A log has too few accents to tell these apart: "naïve" alone is taken for Central European.
    **dict.fromkeys(_LATIN, "cp1252"),
}
"""The codec for each encoding that logs are read in, by cchardet's name for it. Any other is read as UTF-8.

The others are mostly its guesses at damaged UTF-8.
"""
_ASCII = bytes(range(128))
_BYTE_PAIR = re.compile(rb"[\x80-\x9f\xc0-\xff][\x80-\xff]")
"""Two bytes beyond ASCII in a row, unless the first is Latin-1's punctuation, as in French quotation marks."""
_SAMPLE_BYTES = 4096
_AS_WINDOWS_1252 = {0xDC00 + byte: bytes([byte]).decode("cp1252", "backslashreplace") for byte in range(128, 256)}
"""The character for each byte that is not UTF-8, by the surrogate that stands for it."""


def detect_codec(sample: bytes) -> str:
    import cchardet  # most logs are ASCII, and need none of its 1.5 MB

    return _CODECS.get(cchardet.detect(sample)["encoding"] or "", "utf-8")


class FileEncoding:
    """The encoding of one file, which is detected once, from the first piece of its text that has a word to go by.

    Until then it is Windows-1252, as all that there is to read is ASCII with lone bytes, such as the é of "café".
    """

    def __init__(self) -> None:
        self._codec = ""

    def to_utf8(self, lines: bytes) -> bytes:
        """Some of the file's lines in UTF-8, without byte-order marks. No line is added or lost."""
        if lines.isascii():
            return lines
        if not self._codec and _BYTE_PAIR.search(lines):
            self._codec = detect_codec(_telling_words(lines))
        lines = lines.replace(codecs.BOM_UTF8, b"")  # logs that were joined have one at the start of each
        if self._codec == "utf-8":
            return lines
        if self._codec in ("", "cp1252"):
            # Damaged UTF-8 is often taken for Latin, and real Latin is hardly ever valid UTF-8.
            return lines.decode(errors="surrogateescape").translate(_AS_WINDOWS_1252).encode()
        # Without the padding, a last character that is cut short would take the LF with it.
        return (lines + b"\n\n\n").decode(self._codec, "backslashreplace").encode()[:-3]


def _telling_words(text: bytes) -> bytes:
    """The richer half of the words that have a `_BYTE_PAIR`.

    cchardet rules UTF-8 out for a single stray byte or cut character, so it is not shown the likeliest of those.
    """
    words = dict.fromkeys(word for line in text.split(b"\n") if not line.isascii() for word in line.split())
    telling = sorted(filter(_BYTE_PAIR.search, words), key=lambda word: -len(word.translate(None, _ASCII)))
    # The spaces keep a word from being taken for a byte-order mark, or for the rest of the one before it.
    return b"".join(b" %b " % word for word in telling[: (len(telling) + 1) // 2])[:_SAMPLE_BYTES]


def decode(data: bytes) -> str:
    """Decode UTF-8. An invalid byte is kept, as `\\xff`."""
    return data.decode(errors="backslashreplace")
