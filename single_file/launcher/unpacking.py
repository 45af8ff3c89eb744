"""Unpacking and compiling the single file's packages, so that a copy is whole or is not used."""

import fcntl
import shutil
import zlib
from pathlib import Path
from zipfile import BadZipFile, ZipFile

from single_file.launcher.copies import STAMP, CannotUnpackError


def unpack(archive: str, copy: Path) -> None:
    """Make the copy, unless another run has just done so. Raises `OSError`, and leaves no part of it, if that fails."""
    with copy.with_name("lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if (copy / STAMP).exists():
            return
        _remove(copy)
        try:
            _extract(archive, copy)
            # shiv ignores a failure to write bytecode, so on a disk that has filled up it is this write that fails.
            (copy / STAMP).write_text("unpacked and compiled\n")
        except BaseException:
            _remove(copy)
            raise


def _extract(archive: str, copy: Path) -> None:
    from _bootstrap import extract_site_packages  # shiv's, which has this name inside the file

    try:
        with ZipFile(archive) as opened:
            # One worker, since a pool needs a writable /dev/shm and answers Ctrl+C with tracebacks.
            extract_site_packages(opened, copy, compile_pyc=True, compile_workers=1)
    except (BadZipFile, zlib.error):
        raise CannotUnpackError("this file is damaged; copy it again") from None


def _remove(copy: Path) -> None:
    """Remove a copy, and the folder in which shiv prepares it."""
    for folder in (copy, copy.with_name(f"{copy.name}.tmp")):
        shutil.rmtree(folder, ignore_errors=True)
