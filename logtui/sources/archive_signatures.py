"""The first bytes by which a zip or tar file is known."""

ZIP_HEADER = b"PK\3\4"
"""The signature that starts the header of each member of a zip file."""
_EMPTY_ZIP_HEADER = b"PK\5\6"
_TAR_MAGIC_FIELD = slice(257, 263)
_TAR_MAGICS = (b"ustar\0", b"ustar ")  # POSIX and GNU


def is_archive(head: bytes) -> bool:
    """Whether a file is a zip or tar file, going by its first bytes after any decompression."""
    return head.startswith((ZIP_HEADER, _EMPTY_ZIP_HEADER)) or head[_TAR_MAGIC_FIELD] in _TAR_MAGICS
