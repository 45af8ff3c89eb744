"""Listing the files and subfolders of a local folder."""

import errno
import os
import re
import stat
from pathlib import Path
from typing import NamedTuple

from logtui.support.errors import reason

COPYING_SECONDS = 2
"""Files that were modified within this time of each other may merely have been copied together."""

FileVersion = tuple[int, int]
"""A file's size and the time of its last change, one of which differs once it has been written."""


class FolderListing(NamedTuple):
    """The entries of one folder, by kind and in natural order."""

    files: list[Path]
    folders: list[Path]
    skipped: dict[str, str]
    """The names of entries that are neither a file nor a folder, or cannot be examined, each with the reason."""
    hidden: list[Path]
    """The hidden files and folders, which are not examined, and are not among `files` and `folders`."""


def list_folder(folder: Path) -> FolderListing:
    """List a folder, following links and leaving out junk. Raises `OSError` if it cannot be listed."""
    listing = FolderListing([], [], {}, [])
    with os.scandir(folder) as scan:
        entries = [entry for entry in scan if not is_junk(entry.name)]
    entries.sort(key=lambda entry: natural_order(entry.name))
    for entry in entries:
        try:
            if is_hidden(entry.name):
                listing.hidden.append(folder / entry.name)
            elif entry.is_file():
                listing.files.append(folder / entry.name)
            elif entry.is_dir():
                listing.folders.append(folder / entry.name)
            else:
                entry.stat()  # raises for a broken link
                listing.skipped[entry.name] = "not a regular file"
        except FileNotFoundError:
            if entry.is_symlink():
                listing.skipped[entry.name] = "a link to nothing"
        except OSError as error:
            listing.skipped[entry.name] = reason(error)
    return listing


def file_version(path: Path) -> FileVersion:
    """The file's present version, or (-1, -1) if it is missing or cannot be examined."""
    try:
        status = path.stat()
    except OSError:
        return -1, -1
    return status.st_size, max(status.st_mtime_ns, status.st_ctime_ns)


def modified_at(path: Path) -> float:
    """When a file was last written, or 0 if it cannot be examined."""
    try:
        return path.stat().st_mtime
    except OSError:
        return 0.0


def may_be_file(path: Path) -> bool:
    """Whether a path leads to a regular file, or into a folder that cannot be searched for one."""
    try:
        return stat.S_ISREG(path.stat().st_mode)
    except OSError as error:
        return not is_absent(error)
    except ValueError:
        return False


def is_absent(error: OSError) -> bool:
    """Whether an error says that nothing is at a path, and not that what is there cannot be read."""
    return error.errno in (errno.ENOENT, errno.ENOTDIR, errno.ENAMETOOLONG)


def is_hidden(name: str) -> bool:
    return name.startswith(".")


def is_junk(name: str) -> bool:
    """Whether a name is that of an editor's backup, or of metadata that macOS or Windows left."""
    return name.startswith("._") or name == "__MACOSX" or name.endswith(("~", ":Zone.Identifier"))


def natural_order(name: str) -> tuple[str | int, ...]:
    """A sort key under which `log.2` comes before `log.10`. It is flat, to save memory in a huge folder."""
    pieces = re.split(r"(\d{1,18})", name)  # text and numbers alternate, so no key compares one with the other
    return tuple(int(piece) if piece.isdecimal() else piece for piece in pieces)
