"""Keeping track of one job's files as they come, go and change on disk."""

import math
import os
import time
from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from logtui.discovery.location import JobLocation
from logtui.discovery.membership import contents_of
from logtui.discovery.names import is_log_like, may_be_log
from logtui.discovery.recognition import FALLBACK_FORMAT, recognise_file
from logtui.logs.found_log import FoundLog
from logtui.logs.log_format import PROSE
from logtui.logs.rulebook import Rulebook
from logtui.logs.scanned_log import ScannedLog
from logtui.model import Unread
from logtui.sources.file_reader import identity
from logtui.sources.listing import FileVersion, file_version, may_be_file
from logtui.support import formatting, limits
from logtui.support.clock import Clock
from logtui.support.errors import LogtuiError, reason
from logtui.text.line_index import FileChange, LineIndex

_PADDING_CAUSES = "its writer crashed, or it is on s3fs and another program here has it open"
_MAX_EVENTS_KEPT = 1000
_MAX_EVENTS_IN_NOTES = 5
# A linked log that has been quiet for this long is checked only this often.
_QUIET_SECONDS = 300
_QUIET_POLL_SECONDS = 10


class FileEvents(NamedTuple):
    """Messages on what has happened to a job's files while they were followed, such as that one was truncated."""

    total: int = 0
    """How many events there have been, including those that are no longer kept."""
    latest: tuple[str, ...] = ()
    """The most recent messages, oldest first."""

    def with_event(self, event: str) -> "FileEvents":
        return FileEvents(self.total + 1, (*self.latest, event)[-_MAX_EVENTS_KEPT:])

    def since(self, total: int) -> tuple[str, ...]:
        """The events that came after the first `total`, as far as they are still kept."""
        new_count = self.total - total
        return self.latest[max(0, len(self.latest) - new_count) :]


class JobFiles:
    """One job's files, with the logs that are open and those that were overwritten.

    It belongs to the reading thread. Another may call `close`, once that thread has finished with the job.
    """

    def __init__(
        self, location: JobLocation, rulebook: Rulebook, clock: Clock, *, live: bool, lists_every_attempt: bool
    ) -> None:
        self.files: dict[str, FoundLog] = {}
        """All of the job's files, by name: its own, and then those that are linked."""
        self.logs: dict[str, ScannedLog] = {}
        """The files that have been opened, by name."""
        self.earlier: list[ScannedLog] = []
        """The logs that were overwritten or replaced while they were followed."""
        self.file_events = FileEvents()
        self.grew_at: dict[LineIndex, float] = {}
        """When each log was last seen to grow."""
        self.clock = clock
        self._location = location
        self.rulebook = rulebook
        self._live = live
        self._followed_since = time.time_ns() if live else None
        self._lists_every_attempt = lists_every_attempt
        self._linked_paths: dict[Path, str] = {}
        """The name for each path that the job's logs point to. There need be no file at one yet."""
        self._quiet_checked_at = -math.inf
        self._linked_names: set[str] = set()
        """The names of the `files` that are there only because a log points to them."""
        self._versions: dict[Path, FileVersion] = {}
        """The version of each file when it was last recognised."""
        self._written_since_start: set[Path] = set()
        self._has_refreshed = False
        self._problems: dict[str, str] = {}
        """Why a file cannot be read, by its name."""
        self._listing_notes: list[str] = []
        self._unreadable_folders: dict[Path, str] = {}
        """The folders that the job's logs lead to and that cannot be read, each with the reason."""
        self._gone: dict[ScannedLog, str] = {}
        """The logs whose files cannot be read any more, each with a phrase that says why."""
        self._times_retired: Counter[str] = Counter()
        self._last_compared: dict[LineIndex, tuple[int, float]] = {}
        """Each log's size and time when it was last compared with the earlier ones of its name."""

    @property
    def has_been_written(self) -> bool:
        """Whether any of the job's own files has been seen to change since they were first listed."""
        return any(file.path in self._written_since_start for file in self.files.values() if not file.format.is_shared)

    @property
    def modified(self) -> float | None:
        """When the newest of the open logs was last written. None if none is open."""
        return max((log.index.reader.modified for log in self.logs.values()), default=None)

    @property
    def own_files(self) -> list[FoundLog]:
        """The files that make the job, without those that are only linked, and without its `prose`."""
        return [file for name, file in self.files.items() if not (name in self._linked_names or file.format is PROSE)]

    @property
    def prose(self) -> FoundLog | None:
        """What people wrote around the job's logs, if all of those are pasted into a thread."""
        prose = next((file for file in self.files.values() if file.format is PROSE), None)
        return prose if prose and all(file.is_pasted for file in self.own_files) else None

    def link(self, path: Path) -> FoundLog | None:
        """The file at a path that one of the job's logs points to, if there is one. The path is polled from then on."""
        name = self._linked_paths.get(path) or self._location.name_of_linked(path)
        if name not in self.files and path not in self._linked_paths:
            self._linked_paths[path] = name
            self._add_linked(path, [])
            self._written_since_start.discard(path)  # it is new only to us
        return self.files.get(name)

    def note_if_unreadable(self, folder: Path) -> None:
        """Have `notes` name a folder that the job's logs lead to, or the one above it, if that cannot be read."""
        if unreadable := self._first_unreadable(folder):
            self._unreadable_folders.setdefault(*unreadable)

    def path_of(self, file: FoundLog) -> str:
        """A file's path from the one that the user knows the job by."""
        is_linked = file.path in self._linked_paths
        return self._location.path_of_linked(file.path) if is_linked else self._location.path_of(file.path)

    def refresh(self) -> bool:
        """Check the files on disk again, and say whether anything is different."""
        state_before, indexes_before = self._state(), self._open_indexes()
        unchecked = self._quiet_links()
        for log in [log for name, log in self.logs.items() if name not in unchecked]:
            self._recheck(log)
        for log in [*self.earlier, *self._gone]:
            log.index.reader.update_size()
        self._forget_oldest_deleted()
        self._unreadable_folders = dict(filter(None, map(self._first_unreadable, self._unreadable_folders)))
        try:
            self._relist(unchecked)
        except OSError as error:
            self._listing_notes = [Unread(f"The folder cannot be read: {reason(error)}")]
        self._has_refreshed = True
        for index in indexes_before - self._open_indexes():
            self.grew_at.pop(index, None)
            self._last_compared.pop(index, None)
        return state_before != self._state()

    def open(self, file: FoundLog) -> ScannedLog | None:
        """The file's log, which is opened on first use. None if it cannot be read, which `notes` then explains."""
        if file.name not in self.logs and not file.problem and file.name not in self._problems:
            try:
                rules = self.rulebook.rules_for(file.format)
                log = ScannedLog(file, rules, keep=self._live, keeps_every_attempt=self._lists_every_attempt)
            except (OSError, LogtuiError) as error:
                self._problems[file.name] = reason(error)
                return None
            self.logs[file.name] = log
            if file.path in self._written_since_start:
                self.grew_at[log.index] = self.clock.monotonic()
        return self.logs.get(file.name)

    def use_rulebook(self, rulebook: Rulebook) -> None:
        """Have every open log scanned again, by other rules."""
        self.rulebook = rulebook
        open_logs = {*self.logs.values(), *self.earlier, *self._gone}
        new = {log: log.with_rules(rulebook.rules_for(log.format)) for log in open_logs}
        self.logs = {name: new[log] for name, log in self.logs.items()}
        self.earlier = [new[log] for log in self.earlier]
        self._gone = {new[log]: fate for log, fate in self._gone.items()}

    def record_read_error(self, log: ScannedLog, error: OSError) -> None:
        """Have `notes` say that a log could not be read to its end."""
        self._problems[log.name] = f"{reason(error)}, after line {log.last_scanned_line:,}"

    def notes(self) -> Iterator[str]:
        """What the user should know about the files, such as that one is damaged or has gone."""
        for source in self._location.sources:
            yield from source.notes(self._location.folder)
        yield from self._listing_notes
        problems = {name: file.problem for name, file in self.files.items() if file.problem} | self._problems
        for name, problem in problems.items():
            is_needed = name in self._linked_names or self._location.files or may_be_log(Path(name).name)
            yield (Unread if is_needed else str)(f"{name} cannot be read: {problem}")
        for folder, problem in self._unreadable_folders.items():
            yield Unread(f"{self._location.name_of_linked(folder)} cannot be read: {problem}")
        yield from (f"{log.name} {fate}; what was read is still shown" for log, fate in self._gone.items())
        yield from (file.caveat for file in self.files.values() if file.caveat)
        for name, log in self.logs.items():
            yield from _damage_notes(name, log)
        gone_names = tuple(log.name for log in self._gone)
        recent_events = self.file_events.latest[-_MAX_EVENTS_IN_NOTES:]
        yield from (event for event in recent_events if not event.startswith(gone_names))

    def close(self) -> None:
        for index in self._open_indexes():
            index.reader.close()

    def _first_unreadable(self, folder: Path) -> tuple[Path, str] | None:
        """The topmost folder on the way to this one that cannot be entered, or itself if it cannot be listed."""
        if os.access(folder, os.R_OK | os.X_OK) and not self._location.problem_of(folder):
            return None
        for each in [*reversed(folder.parents), folder]:
            if not os.path.isdir(each):
                break
            is_open = os.access(each, os.X_OK | (os.R_OK if each == folder else 0))
            if problem := self._location.problem_of(each) if is_open else "permission denied":
                return each, problem
        return None

    def _quiet_links(self) -> set[str]:
        """The names of the long-quiet linked logs that this refresh skips. A workflow may have thousands."""
        if self.clock.monotonic() - self._quiet_checked_at > _QUIET_POLL_SECONDS:
            self._quiet_checked_at = self.clock.monotonic()
            return set()
        quiet_before = self.clock.now() - _QUIET_SECONDS
        linked = (log for name, log in self.logs.items() if name in self._linked_names)
        return {log.name for log in linked if log.index.reader.modified < quiet_before}

    def _open_indexes(self) -> set[LineIndex]:
        return {log.index for log in [*self.logs.values(), *self.earlier]}

    def _state(self) -> object:
        """A value to compare with a later one, which differs if the files, their sizes or their notes do."""
        return (
            list(self.files.values()),
            list(self.notes()),
            [log.index.size for log in self.logs.values()],
            len(self.earlier),
        )

    def _recheck(self, log: ScannedLog) -> None:
        """Find out whether an open log's file has gone, come back, grown or been overwritten, and record that."""
        size_before = log.index.size
        try:
            change = log.index.recheck()
        except (OSError, LogtuiError) as error:
            is_gone = isinstance(error, FileNotFoundError)
            self._gone[log] = "is gone from the folder" if is_gone else f"cannot be read any more ({reason(error)})"
            return
        was_gone = self._gone.pop(log, None) is not None
        if change:
            self._retire(log, change)
            return
        if was_gone:
            self.file_events = self.file_events.with_event(f"{log.name} is back")
        if log.index.size != size_before:
            self.grew_at[log.index] = self.clock.monotonic()
            self._problems.pop(log.name, None)
        with suppress(OSError):
            self._drop_earlier_copies(log)

    def _drop_earlier_copies(self, log: ScannedLog) -> None:
        """Forget the earlier logs that this one starts with, as it does if its file was rewritten from the top."""
        reader = log.index.reader
        if self.earlier and self._last_compared.get(log.index) != (reader.size, reader.modified):
            self.earlier = [
                old for old in self.earlier if not (old.file.name == log.name and old.index.is_continued_by(reader))
            ]
            self._last_compared[log.index] = reader.size, reader.modified

    def _retire(self, log: ScannedLog, change: FileChange) -> None:
        """Keep an overwritten log under another name, and leave its own to the file that has replaced it."""
        name = log.name
        del self.logs[name]
        self._versions.pop(log.file.path, None)
        if log.format.is_record:  # it is written anew whenever a state changes
            return
        has_namesake = any(other.file.name == name for other in self.earlier)
        number = self._times_retired[name] + 1 if has_namesake else 1
        self._times_retired[name] = number
        retired = log.renamed(f"{name} (earlier {number})" if number > 1 else f"{name} (earlier)")
        is_full = len(self.earlier) >= limits.EARLIER_LOGS
        self.earlier = [*self.earlier, retired][-limits.EARLIER_LOGS :]
        lines = formatting.count(log.last_scanned_line, "line")
        event = f"{name} was {change}; its {lines} from before are in “{retired.name}”"
        event += f", and only the last {limits.EARLIER_LOGS} earlier logs are kept" if is_full else ""
        self.file_events = self.file_events.with_event(event)

    def _forget_oldest_deleted(self) -> None:
        """Keep only the latest of the logs that were both written and deleted while the job was followed."""
        came_and_went = [log for log in self._gone if log.file.path in self._written_since_start]
        for log in came_and_went[: -limits.DELETED_LOGS]:
            del self._gone[log]

    def _relist(self, unchecked: Container[str]) -> None:
        """Work out again which files make the job, and forget those that no longer do. `unchecked` links stay."""
        known_by_path = defaultdict(list)
        for file in self.files.values():
            known_by_path[file.path].append(file)
        listed_paths: set[Path] = set()

        def recognise(paths: Iterable[Path]) -> list[FoundLog]:
            files = []
            for path in paths:
                listed_paths.add(path)
                files += self._files_at(path, self._location.name_of(path), known_by_path[path])
            return files

        deleted = [log.file for log in self._gone if log.name not in self._linked_names]
        files, self._listing_notes = contents_of(self._location, recognise, deleted, self._followed_since)
        self.files, self._linked_names = {file.name: file for file in files}, set()
        for path, name in self._linked_paths.items():
            if name in unchecked:
                self.files[name] = self.logs[name].file
                self._linked_names.add(name)
            elif path not in listed_paths:
                self._add_linked(path, known_by_path[path])
        self.logs = {name: log for name, log in self.logs.items() if name in self.files}
        for path in self._versions.keys() - listed_paths - {file.path for file in self.files.values()}:
            del self._versions[path]
            self._written_since_start.discard(path)

    def _add_linked(self, path: Path, known: list[FoundLog]) -> None:
        """Add the file at a linked path to `files`, if it is there or is still open."""
        name = self._linked_paths[path]
        if name in self.logs or os.path.isfile(path):
            for file in self._files_at(path, name, known):
                if file.name not in self.files:
                    self.files[file.name] = file
                    self._linked_names.add(file.name)
        elif may_be_file(path) or self._location.problem_of(path):
            self.note_if_unreadable(path.parent)

    def _files_at(self, path: Path, name: str, known: list[FoundLog]) -> list[FoundLog]:
        """The logs in a file: those that are `known` if it has not changed, or else what it is recognised as now."""
        version = file_version(path)
        if self._versions.get(path) == version or any(log.file.path == path for log in self._gone):
            return known
        self._versions[path] = version
        if self._has_refreshed:
            self._written_since_start.add(path)
        if not known and self._is_renamed(path):
            return []
        files = self._location.with_problem(recognise_file(path, name, self.rulebook, self._location.pasted_job))
        if not files and name in self.logs:
            return known
        if not files and (is_log_like(name) or self._location.files):
            self._problems[name] = "it is binary, not text"
        for index, file in enumerate(files):
            self._problems.pop(file.name, None)
            if log := self.logs.get(file.name):
                files[index] = self._reconcile(log, file)
        return files

    def _reconcile(self, log: ScannedLog, file: FoundLog) -> FoundLog:
        """Choose between an open log's file as it was first recognised and as it is now, and return the choice.

        More text may show it to be of another format, and then the log is dropped, to be read afresh. A change to the
        fallback format is ignored: it only means that the line that showed the format has moved out of the sample.
        """
        old = log.file
        is_less_specific = file.format is FALLBACK_FORMAT and not (old.format is file.format or old.format.is_record)
        if file.problem or is_less_specific:
            return old
        if (file.format, file.pasted) == (old.format, old.pasted) and file.prefix.is_like(old.prefix):
            log.file = file
        else:
            del self.logs[file.name]
        return file

    def _is_renamed(self, path: Path) -> bool:
        """Whether the file is a log that is already being read under the name that it had."""
        with suppress(OSError):
            return any(identity(path.stat()) == log.index.reader.identity for log in [*self.earlier, *self._gone])
        return False


def _damage_notes(name: str, log: ScannedLog) -> Iterator[str]:
    """A note for each way in which a log's text is damaged or is not shown in full."""
    index = log.index
    if index.reader.problem:
        yield Unread(f"{name} is {index.reader.problem}")
    if index.first_nul_line:
        number = index.number_shown(index.first_nul_line)
        yield f"{name}:{number} has a run of NUL bytes, as a crash leaves; text may be lost"
    if index.reader.padding:
        yield Unread(f"{name} ends in NUL bytes, so text is missing: {_PADDING_CAUSES}")
    if log.unjudged:
        line, why = log.unjudged
        yield Unread(f"{name}:{index.number_shown(line)} is too long to judge whole, and its middle {why}")
    elif index.first_long_line:
        number = index.number_shown(index.first_long_line)
        yield f"{name}:{number} is shown cut to {limits.LINE_CHARACTERS:,} characters"
