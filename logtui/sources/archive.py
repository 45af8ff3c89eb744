"""Zip and tar files, unpacked into the private temporary folder."""

from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from itertools import dropwhile
from pathlib import Path, PurePosixPath

from logtui.model import Unread
from logtui.sources import temp_folder
from logtui.sources.file_reader import open_regular, write_all
from logtui.sources.listing import is_hidden, is_junk
from logtui.sources.source import Source
from logtui.support import limits
from logtui.support.errors import LogtuiError, reason
from logtui.support.formatting import count, size

_MAX_NOTES = 10


class Archive(Source):
    """A zip or tar file, which is unpacked when it is first needed."""

    is_folder = True

    def __init__(self, path: Path, hidden_logs: Sequence[str], shown_path: str | None = None) -> None:
        """`hidden_logs` are the shell patterns for the only hidden files that are to be unpacked."""
        self.shown_path = shown_path or str(path)
        self._path = path
        self._hidden_logs = hidden_logs
        self._folder: Path | None = None
        self._notes: tuple[str, ...] = ()

    def local_path(self) -> Path:
        if self._folder is None:
            folder = temp_folder.new_folder()
            notes = _unpack(self._path, folder, self._hidden_logs)
            self._notes = tuple(Unread(f"{self._path.name}: {note}") for note in notes)
            self._folder = folder
        return self._folder

    def notes(self, folder: Path) -> tuple[str, ...]:
        return self._notes

    def has_ended(self) -> bool:
        return True


def _unpack(path: Path, folder: Path, hidden_logs: Sequence[str]) -> list[str]:
    """Unpack the regular files, and return notes on what was left out. Links are never made, so none leads outside."""
    from logtui.sources.archive_members import tar_members, zip_members  # tarfile and zipfile take 1.5 MB

    notes: list[str] = []
    bytes_left = limits.UNPACKED_BYTES
    with open_regular(path) as file:
        read_members = zip_members if file.read(2) == b"PK" else tar_members
        file.seek(0)
        try:
            for number, (name, content) in enumerate(read_members(file, notes), 1):
                if number > limits.ARCHIVE_MEMBERS:
                    raise LogtuiError(f"it has over {count(limits.ARCHIVE_MEMBERS, 'member')}")
                if is_wanted(name, hidden_logs):
                    bytes_left -= _extract(name, content, folder, bytes_left, notes)
        except LogtuiError as error:
            notes.append(f"unpacked only in part: {error}")
        except Exception as error:  # tarfile, zipfile and each decompressor raise their own exceptions
            notes.append(f"cut off or damaged ({reason(error)})")
    # The last note says why unpacking stopped, if it did.
    return notes if len(notes) <= _MAX_NOTES else [*notes[:_MAX_NOTES], notes[-1]]


def _components(name: str) -> list[str]:
    """The parts of a member's path, without any root."""
    return [component for component in PurePosixPath(name.replace("\\", "/")).parts if component.strip("/")]


def is_wanted(name: str, hidden_logs: Sequence[str]) -> bool:
    """Whether a file to be copied is neither junk nor hidden, or is hidden and matches one of the patterns."""
    components = [component for component in _components(name) if component != ".."]
    hidden_part = "/".join(dropwhile(lambda component: not is_hidden(component), components))
    is_log = not hidden_part or any(fnmatchcase(hidden_part, pattern) for pattern in hidden_logs)
    return is_log and not any(map(is_junk, components))


def _extract(name: str, content: Iterator[bytes], folder: Path, bytes_left: int, notes: list[str]) -> int:
    """Write one member into the folder and return its size, or 0 if it is left out.

    Raises `LogtuiError` if it is larger than `bytes_left` or the disk is full.
    """
    components = _components(name)
    if not components or ".." in components or len(components) > limits.TREE_DEPTH:
        notes.append(f"{name} was left out: its path leads outside the archive or is too deep")
        return 0
    target = folder.joinpath(*components)
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        copy = target.open("wb", buffering=0)
    except (OSError, ValueError) as error:
        notes.append(f"{name} was left out: {reason(error)}")
        return 0
    with copy:
        for chunk in content:
            if copy.tell() + len(chunk) > bytes_left:
                raise LogtuiError(f"it holds over {size(limits.UNPACKED_BYTES)}")
            try:
                write_all(copy, chunk)
            except OSError as error:
                raise LogtuiError(temp_folder.write_failure_message(error)) from None
        return copy.tell()
