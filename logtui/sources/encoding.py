"""Detecting the encoding of log text and converting it to UTF-8, which all other code can then rely on."""

WIDE_ENCODINGS = ("utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be")
# Windows-1252 is the only code page, and reads Latin-1 too. Given them all, chardet takes an English log with one
# accent for Icelandic or Hebrew.
_CANDIDATES = ("utf-8", "cp1252", *WIDE_ENCODINGS)
_DETECTION_BYTES = 4096


def detect_encoding(data: bytes) -> str:
    """The name of the Python codec for a log, or for a piece of one."""
    # Most logs are spared chardet, which takes 0.2 s to load and takes UTF-8 with one stray byte for Windows-1252.
    if _is_mostly_utf8(data) and b"\0" not in data[:_DETECTION_BYTES]:
        return "utf-8"
    import chardet

    found = chardet.detect(data, max_bytes=_DETECTION_BYTES, include_encodings=_CANDIDATES, compat_names=False)
    return found["encoding"] or "utf-8"


def to_utf8(data: bytes, within: bytes | None = None) -> bytes:
    """The same text in UTF-8. If it is cut from a longer text, `within`, then that decides its encoding.

    The lines of `data` must end in a one-byte LF. They do, because UTF-16 and UTF-32 are converted on opening.
    """
    if data.isascii():
        return data
    encoding = detect_encoding((within or data).replace(b"\0", b""))
    return data if encoding == "utf-8" else data.decode(encoding, errors="backslashreplace").encode()


def decode(data: bytes) -> str:
    """Decode UTF-8. An invalid byte is kept, as `\\xff`."""
    return data.decode(errors="backslashreplace")


def _is_mostly_utf8(data: bytes) -> bool:
    """Whether at least half of the bytes beyond ASCII are valid UTF-8. In Latin-1, a few are by chance."""
    text = data.decode(errors="ignore")
    valid_bytes = len(text.encode())
    stray_bytes = len(data) - valid_bytes
    return stray_bytes == 0 or valid_bytes - len(text.encode("ascii", errors="ignore")) >= stray_bytes
