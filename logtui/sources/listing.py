"""Listing the files and subfolders of a local folder."""

import os
import re
from pathlib import Path
from typing import NamedTuple

from logtui.errors import reason

FileVersion = tuple[int, int]
"""A file's size and the time of its last change, one of which differs once it has been written."""


class FolderListing(NamedTuple):
    files: list[Path]
    folders: list[Path]
    skipped: dict[str, str]
    """Names that cannot be read as either, with the reason."""


def list_folder(folder: Path) -> FolderListing:
    listing = FolderListing([], [], {})
    with os.scandir(folder) as scan:
        entries = sorted((entry for entry in scan if not is_junk(entry.name)), key=lambda e: natural_order(e.name))
    for entry in entries:
        try:
            if entry.is_file():
                listing.files.append(folder / entry.name)
            elif entry.is_dir():
                listing.folders.append(folder / entry.name)
            else:
                entry.stat()
                listing.skipped[entry.name] = "not a regular file"
        except FileNotFoundError:
            if entry.is_symlink():
                listing.skipped[entry.name] = "a link to nothing"
        except OSError as error:
            listing.skipped[entry.name] = reason(error)
    return listing


def file_version(path: Path) -> FileVersion:
    try:
        status = path.stat()
    except OSError:
        return -1, -1
    return status.st_size, max(status.st_mtime_ns, status.st_ctime_ns)


def is_junk(name: str) -> bool:
    return name.startswith(".") or name == "__MACOSX" or name.endswith(("~", ":Zone.Identifier"))


def natural_order(name: str) -> list[tuple[int, str]]:
    """A sort key under which `log.2` comes before `log.10`."""
    return [(int(part), "") if part.isdecimal() else (-1, part) for part in re.split(r"(\d{1,18})", name)]
