"""What a folder holds."""

import os
from pathlib import Path
from typing import NamedTuple

from logtui.discovery.names import is_junk, natural_order
from logtui.errors import reason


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


def file_version(path: Path) -> tuple[int, int]:
    """Something that changes when the file does."""
    try:
        status = path.stat()
    except OSError:
        return -1, -1
    return status.st_size, max(status.st_mtime_ns, status.st_ctime_ns)
