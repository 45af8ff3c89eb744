"""A copy of the logs in a folder on another machine, to which only what they have gained is added."""

import errno
import os
from collections import deque
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from logtui.model import Unread
from logtui.sources.compression import is_archive
from logtui.sources.mirror import Mirror
from logtui.sources.remote_files import ByteSpan, LogFilter, Picked, RemoteFile, RemoteFiles, RemoteListing
from logtui.support import formatting, limits
from logtui.support.errors import LogtuiError, reason

_HEAD_BYTES = 32 << 10
"""How much of a file is fetched before it is known to be a log."""
_SLICE_BYTES = 4 << 20
_BATCH_BYTES = 16 << 20
_BATCH_FILES = 200
_OVERLAP_BYTES = 512
"""How much of a copy's end is fetched again with what follows, to see that the file still is that log."""
_RECOPIED_BYTES = 1 << 20
"""The largest file that is fetched whole when it has been written without growing."""
_LISTINGS_PER_FETCH = 4
"""How often a fetch starts again because a file was not as it was listed, or pointed to more."""
_MAX_PATTERNS = 30
_MAX_LISTING_PROBLEMS = 3
_DISK_FULL = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


@dataclass(slots=True)
class _Copy:
    """The local copy of one file."""

    path: Path
    file: RemoteFile
    """The file as it was last listed."""
    size: int = 0
    """How many of the file's bytes have been copied. Setting it to 0 has the file fetched again."""
    is_current: bool = False
    is_binary: bool = False

    @property
    def next_span(self) -> ByteSpan:
        length = _SLICE_BYTES if self.size else _HEAD_BYTES
        return ByteSpan(self.file.name, max(0, self.size - _OVERLAP_BYTES), min(self.file.size, self.size + length))

    def expect(self, file: RemoteFile) -> None:
        """Take note of the file's present size and time."""
        if (file.size, file.modified) != (self.file.size, self.file.modified):
            self.is_current = False
            if file.size < self.size or (file.size == self.size and file.size <= _RECOPIED_BYTES):
                self.size = 0
        self.file = file

    def ends_with(self, data: bytes) -> bool:
        with self.path.open("rb") as copy:
            return os.pread(copy.fileno(), len(data), self.size - len(data)) == data


class FileMirror(Mirror):
    """The logs at or below a path on another machine, under their own names and folders."""

    keeps_times = True

    def __init__(self, address: str, remote: RemoteFiles, logs: LogFilter) -> None:
        super().__init__(address)
        self.poll_seconds = remote.poll_seconds
        self._remote = remote
        self._logs = logs
        self._has_remote_path = False
        """Whether the remote folder's path has been made in the temporary folder, and has become `folder`."""
        self._copies: dict[str, _Copy] = {}
        self._copied: tuple[RemoteListing, set[str]] | None = None
        """The last listing that was copied in full, and the linked logs that it was asked to include."""
        self._unlisted: dict[Path, str] = {}
        """The reason for each folder that could not be listed. Its copy is empty."""
        self._unfetched: dict[Path, str] = {}
        """The reason for each file that could not be fetched. Its copy is empty."""
        self._is_single_file = False

    def disconnect(self) -> None:
        self._remote.close()

    def problem_of(self, path: Path) -> str:
        unlisted = (why for folder, why in self._unlisted.items() if path.is_relative_to(folder))
        return self._unfetched.get(path) or next(unlisted, "")

    def fetch(self) -> bool:
        for attempt in range(_LISTINGS_PER_FETCH):
            self.show_progress("listing")
            named = self._named_logs()
            listing = self._remote.list(_patterns_for(named))
            if (listing, named) == self._copied:
                return attempt > 0
            self._take_listing(listing, named)
            if self._copy_changes():
                self._copied = listing, named
                if named == self._named_logs():
                    break
        return True

    def _named_logs(self) -> set[str]:
        """The logs that the copies point to, and that their own names would not have had fetched."""
        copies = () if self._is_single_file else self._copies.values()
        return {name for copy in copies if copy.size for name in self._logs.named_by(copy.path, self.folder)}

    def _take_listing(self, listing: RemoteListing, named: Collection[str]) -> None:
        """Add, rename and delete copies, so that there is one for each log of the listing."""
        if not self._has_remote_path:  # a job may take its id from the names of the folders above it
            names = [name for name in listing.folder.parts[-limits.TREE_DEPTH :] if _is_plain_name(name)]
            self.folder, self._has_remote_path = self.folder.joinpath(*names), True
            self.folder.mkdir(parents=True, exist_ok=True)
        self._is_single_file = listing.is_single_file
        files = self._files_to_copy(listing, named)
        self._follow_renames(files)
        for name in self._copies.keys() - files.keys():
            gone = self._copies.pop(name).path
            self.set_problem(gone, "")
            self._unfetched.pop(gone, None)
            with suppress(OSError):
                gone.unlink()
        for name, file in files.items():
            self._copies.setdefault(name, _Copy(self.folder / name, file)).expect(file)

    def _files_to_copy(self, listing: RemoteListing, named: Collection[str]) -> dict[str, RemoteFile]:
        """The logs of a listing by name, with any that have a copy already. What is left out is accounted for."""
        picked = Picked(listing.files) if listing.is_single_file else self._logs.pick(listing.files)
        wanted = [*picked.files, *(file for file in listing.files if file.name in named or file.name in self._copies)]
        files = {file.name: file for file in wanted if _stays_inside(file.name)}
        _check_size(files.values())
        placed = {name: why for name, why in listing.problems if _stays_inside(name)}
        self._unlisted = {self.folder / name: why for name, why in placed.items()}
        for name in filter(_stays_inside, [*picked.unsearched_folders, *placed]):
            with suppress(OSError):
                (self.folder / name).mkdir(parents=True, exist_ok=True)
        problems = [why for name, why in listing.problems if name not in placed][:_MAX_LISTING_PROBLEMS]
        if unsafe := len({file.name for file in wanted} - files.keys()):
            problems.append(f"{formatting.count(unsafe, 'path')} led outside it or too deep")
        phrases = "; ".join(filter(None, [picked.note, *problems]))
        note = phrases and f"Not all of {self.shown_path} was read: {phrases}"
        self.set_problem(self.folder, Unread(note) if problems else note)
        return files

    def _follow_renames(self, files: Mapping[str, RemoteFile]) -> None:
        """Rename the copies of files that were rotated, so that their lines are neither fetched nor shown again."""
        inodes = {name: file.inode for name, file in files.items()}
        left = {copy.file.inode: name for name, copy in self._copies.items() if inodes.get(name) != copy.file.inode}
        moved = {
            name: self._copies.pop(left.pop(file.inode))
            for name, file in files.items()
            if file.inode and file.inode in left and self._copies[left[file.inode]].size
        }
        drafts = {name: copy.path.rename(self.draft_for(self.folder / name)) for name, copy in moved.items()}
        for name, copy in moved.items():
            copy.path = drafts[name].rename(self.folder / name)
            self._copies[name] = copy

    def _copy_changes(self) -> bool:
        """Fetch what the copies lack, the oldest changes first. Say whether every file was as it was listed."""
        stale = [copy for copy in self._copies.values() if not (copy.is_current or copy.is_binary)]
        queue = deque(sorted(stale, key=lambda copy: copy.file.modified))
        logs, total = formatting.count(len(stale), "log"), formatting.size(sum(copy.file.size for copy in stale))
        fetched_bytes, is_as_listed = 0, True
        while queue:
            self.show_progress(f"fetching {logs}, {formatting.size(fetched_bytes)} of {total}")
            batch = _next_batch(queue)
            fetched_bytes += sum(copy.next_span.end - copy.size for copy in batch)
            for copy, answer in zip(batch, self._remote.read([copy.next_span for copy in batch]), strict=True):
                problem = self._take(copy, answer)
                self._note(copy, problem)
                if problem:
                    is_as_listed = False
                elif not (copy.is_current or copy.is_binary):
                    queue.append(copy)
        return is_as_listed

    def _note(self, copy: _Copy, problem: str) -> None:
        """Record why a file could not be fetched. An empty one stands for it, so that its job is still found."""
        self._unfetched.pop(copy.path, None)
        with suppress(OSError):
            if problem and not copy.size:
                self.write(copy.path, b"")
                self._unfetched[copy.path], problem = problem, ""
        self.set_problem(copy.path, Unread(f"{copy.path.name} cannot be read: {problem}") if problem else "")

    def _take(self, copy: _Copy, answer: bytes | OSError) -> str:
        """Add the bytes of its `next_span` to a copy, or return why that cannot be done."""
        _, start, end = copy.next_span
        if isinstance(answer, OSError):
            return reason(answer)
        if len(answer) != end - start:
            return "it changed or failed while it was being fetched"
        overlap = copy.size - start
        if copy.size and not copy.ends_with(answer[:overlap]):
            copy.size = 0
            return "it was overwritten while it was being fetched"
        if not (copy.size or self._logs.is_log(answer) or (self._is_single_file and is_archive(answer))):
            if self._is_single_file:
                raise LogtuiError("a binary file, not a log")
            copy.is_binary = True
            return ""
        try:
            self._store(copy, answer[overlap:])
        except OSError as error:
            if error.errno in _DISK_FULL:
                raise
            return reason(error)  # such as a name that is too long here
        copy.size, copy.is_current = end, end == copy.file.size
        return ""

    def _store(self, copy: _Copy, data: bytes) -> None:
        if copy.size:
            with copy.path.open("r+b") as file:
                file.seek(copy.size)
                file.write(data)
        else:
            self.write(copy.path, data)
        with suppress(OverflowError):
            os.utime(copy.path, (copy.file.modified, copy.file.modified))


def _is_plain_name(name: str) -> bool:
    """Whether a name stands for an entry of the folder that it is in, and for nothing else."""
    return name not in ("", ".", "..") and "/" not in name and "\0" not in name


def _patterns_for(names: Collection[str]) -> list[str]:
    """A few shell patterns that between them match the last part of each of these paths."""
    endings = {PurePosixPath(name).suffix for name in names}
    is_simple = len(endings) <= _MAX_PATTERNS and all(ending[1:].isalnum() for ending in endings)
    return sorted(f"*{ending}" for ending in endings) if is_simple else ["*"]


def _stays_inside(name: str) -> bool:
    """Whether the copy of a listed path would lie within the mirror's folder, and not too deep."""
    parts = name.split("/")
    return all(map(_is_plain_name, parts)) and len(parts) <= limits.TREE_DEPTH + 1


def _check_size(files: Collection[RemoteFile]) -> None:
    """Refuse too many logs. To read only some could turn a failure into a success."""
    if len(files) > limits.ARCHIVE_MEMBERS or sum(file.size for file in files) > limits.UNPACKED_BYTES:
        bounds = f"{formatting.size(limits.UNPACKED_BYTES)} or {limits.ARCHIVE_MEMBERS:,} files"
        raise LogtuiError(f"its logs are over {bounds}; give a folder or a file in it")


def _next_batch(queue: deque[_Copy]) -> list[_Copy]:
    """Take as many copies from the queue as are to be asked for at once."""
    batch: list[_Copy] = []
    size = 0
    while queue and len(batch) < _BATCH_FILES and size < _BATCH_BYTES:
        batch.append(queue.popleft())
        size += batch[-1].next_span.end - batch[-1].next_span.start
    return batch
