"""Finding the single file's unpacked copy, or making one: compiled libraries cannot be loaded from a zip."""

from contextlib import suppress
from pathlib import Path

from single_file.launcher.places import check_place, make_place, places

STAMP = "complete"
"""The file that marks a whole copy. It is never read, so a cleaner of unused files takes it along with the first."""


class CannotUnpackError(Exception):
    """The reason, in one line, why there is no copy to run."""


def unpacked_packages(archive: str, build: str) -> str:
    """The folder with this build's packages, which are unpacked if need be. Raises `CannotUnpackError`."""
    return str((_existing_copy(build) or _new_copy(archive, build)) / "site-packages")


def _existing_copy(build: str) -> Path | None:
    for place in places():
        with suppress(OSError):
            check_place(place)
            if (place / build / STAMP).exists():
                return place / build
    return None


def _new_copy(archive: str, build: str) -> Path:
    from single_file.launcher.unpacking import unpack  # slow to import, and only a first run needs it

    refusals = []
    for place in places():
        try:
            make_place(place)
            unpack(archive, place / build)
        except OSError as error:
            refusals.append(f"{str(place.parent)!r}: {error.strerror or error}")
        else:
            return place / build
    raise CannotUnpackError(
        f"nowhere to unpack ({'; '.join(refusals)}); set XDG_CACHE_HOME to a folder of your own that has room"
    )
