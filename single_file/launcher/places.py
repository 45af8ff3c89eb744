"""The folders in which the single file may unpack, and whether code can safely be run from one."""

import os
import stat
from contextlib import suppress
from pathlib import Path

_SHARED_FOLDERS = ("/tmp", "/var/tmp")
_WRITABLE_BY_OTHERS = stat.S_IWGRP | stat.S_IWOTH


class UnfitPlaceError(OSError):
    """A folder from which code must not, or cannot, be run."""


def places() -> list[Path]:
    """This user's folders for unpacked copies, best first. They need not exist."""
    named = (_cache_folder(), os.environ.get("TMPDIR", ""), *_SHARED_FOLDERS)
    # Links are resolved once, so that the path which is checked is the path which is used.
    parents = dict.fromkeys(os.path.realpath(folder) for folder in named if os.path.isabs(folder))
    return [Path(parent, f"logtui-unpacked-{os.geteuid()}") for parent in parents]


def make_place(place: Path) -> None:
    """Make the folder if it is missing, and the user's cache folder for it. Raises `OSError` if it is not fit."""
    is_in_cache = str(place.parent) == os.path.realpath(_cache_folder())
    for folder in (place.parent, place) if is_in_cache else (place,):
        _check_parents(folder)  # first, or sudo would leave a folder of root's in another user's home
        with suppress(FileExistsError):
            folder.mkdir(mode=0o700)
    check_place(place)


def check_place(place: Path) -> None:
    """Raise `OSError` unless the folder exists, no other user can change what it holds, and libraries load from it."""
    _check_parents(place)
    status = place.lstat()
    if not stat.S_ISDIR(status.st_mode):
        raise UnfitPlaceError(f"{place.name} is a link or a file")
    if status.st_uid != os.geteuid():
        raise UnfitPlaceError(f"{place.name} is another user's")
    if status.st_mode & (stat.S_IRWXG | stat.S_IRWXO):
        raise UnfitPlaceError(f"{place.name} is open to other users")
    if os.statvfs(place).f_flag & os.ST_NOEXEC:
        raise UnfitPlaceError("mounted noexec")


def _cache_folder() -> str:
    named = os.environ.get("XDG_CACHE_HOME", "")
    return named if os.path.isabs(named) else os.path.expanduser("~/.cache")


def _check_parents(folder: Path) -> None:
    """Raise `OSError` if another user could put something else in this folder's place."""
    trusted = {os.geteuid(), 0, _apparent_root()}
    for parent in reversed(folder.parents):
        status = parent.lstat()
        is_open = status.st_mode & _WRITABLE_BY_OTHERS and not status.st_mode & stat.S_ISVTX
        if is_open or status.st_uid not in trusted:
            raise UnfitPlaceError("another user can change it or a folder above it")


def _apparent_root() -> int:
    """The id under which root's files appear, which is not 0 in a rootless container."""
    try:
        return os.stat("/proc").st_uid
    except OSError:
        return 0
