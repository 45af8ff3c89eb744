"""One job's files as they come, go and change on disk."""

import time
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from logtui import formatting, limits
from logtui.diagnosis.scanned_log import ScannedLog
from logtui.discovery.location import JobLocation, files_below, worth_a_look
from logtui.discovery.names import is_log_like
from logtui.discovery.recognition import LogFile, recognise_file, whole_jobs
from logtui.errors import LogtuiError, reason
from logtui.rules.rulebook import Rulebook
from logtui.sources.file_reader import identity
from logtui.sources.folder import file_version, list_folder
from logtui.systems.base import System
from logtui.systems.registry import FALLBACK, FORMATS, KNOWN_SYSTEMS
from logtui.text.line_index import FileChange

_EVENTS_KEPT = 1000
_PADDING_CAUSES = "its writer crashed, or it is on s3fs and another program here has it open"


class FileEvents(NamedTuple):
    """What has happened to a job's files while they were followed."""

    total: int = 0
    latest: tuple[str, ...] = ()
    """Oldest first."""

    def plus(self, event: str) -> "FileEvents":
        return FileEvents(self.total + 1, (*self.latest, event)[-_EVENTS_KEPT:])

    def since(self, total: int) -> tuple[str, ...]:
        return self.latest[max(0, len(self.latest) - (self.total - total)) :]


class JobFiles:
    def __init__(self, location: JobLocation, rulebook: Rulebook, *, live: bool) -> None:
        self.files: dict[str, LogFile] = {}
        self.logs: dict[str, ScannedLog] = {}
        """The files that have been opened. Like `files`, it is replaced and not changed, so any thread may read it."""
        self.earlier: list[ScannedLog] = []
        self.file_events = FileEvents()
        self.grew_at: dict[ScannedLog, float] = {}
        self._location = location
        self._rulebook = rulebook
        self._live = live
        self._versions: dict[Path, tuple[int, int]] = {}
        self._latecomers: set[Path] = set()
        """Files that were written after the first look."""
        self._has_looked = False
        self._problems: dict[str, str] = {}
        self._listing_notes: list[str] = []
        self._gone: dict[ScannedLog, str] = {}
        self._retirements: Counter[str] = Counter()
        self._compared: dict[ScannedLog, tuple[int, float]] = {}
        """Each log's size and time when it was last compared with the earlier ones of its name."""

    @property
    def system(self) -> System:
        files = self.files.values()
        owners = (system for system in KNOWN_SYSTEMS if any(map(system.owns, files)))
        # A shared log shows no job, but by itself it is still its system's.
        hosts = (system for system in KNOWN_SYSTEMS if files and all(file.format in system.formats for file in files))
        return next(owners, None) or next(hosts, FALLBACK)

    def refresh(self) -> bool:
        """Look at the disk again, and say whether anything is different."""
        before, held = self._state(), self._held()
        for log in list(self.logs.values()):
            self._recheck(log)
        for log in [*self.earlier, *self._gone]:
            log.index.reader.measure()
        try:
            self._relist()
        except OSError as error:
            self._listing_notes = [f"The folder cannot be read: {reason(error)}"]
        self._has_looked = True
        for log in held - self._held():
            log.is_dropped = True
            self.grew_at.pop(log, None)
            self._compared.pop(log, None)
        return before != self._state()

    def open(self, file: LogFile) -> ScannedLog | None:
        if file.name not in self.logs and not file.problem and file.name not in self._problems:
            try:
                log = ScannedLog(file, self._rulebook.rules_for(file.format), keep=self._live)
            except (OSError, LogtuiError) as error:
                self._problems[file.name] = reason(error)
                return None
            self.logs = {**self.logs, file.name: log}
            if file.path in self._latecomers:
                self.grew_at[log] = time.monotonic()
        return self.logs.get(file.name)

    def report_failure(self, log: ScannedLog, error: OSError) -> None:
        self._problems[log.name] = f"{reason(error)}, after line {log.scanned:,}"

    def notes(self) -> Iterator[str]:
        yield from self._listing_notes
        problems = {name: file.problem for name, file in self.files.items() if file.problem} | self._problems
        yield from (f"{name} cannot be read: {problem}" for name, problem in problems.items())
        yield from (f"{log.name} {fate}; what was read is still shown" for log, fate in self._gone.items())
        yield from (file.caveat for file in self.files.values() if file.caveat)
        for name, log in self.logs.items():
            index = log.index
            if index.reader.problem:
                yield f"{name} is {index.reader.problem}"
            if index.first_nul_line:
                yield f"{name}:{index.first_nul_line} has a run of NUL bytes, as a crash leaves; text may be lost"
            if index.reader.padding:
                yield f"{name} ends in NUL bytes, so text is missing: {_PADDING_CAUSES}"
            if index.first_long_line:
                yield f"{name}:{index.first_long_line} is shown cut to {limits.LINE_CHARACTERS:,} characters"
        yield from (f"{pipe.path.name} was {pipe.problem}" for pipe in self._location.pipes if pipe.problem)
        gone = tuple(log.name for log in self._gone)
        yield from (event for event in self.file_events.latest[-5:] if not event.startswith(gone))

    def close(self) -> None:
        for log in self._held():
            log.index.reader.close()

    def _held(self) -> set[ScannedLog]:
        return {*self.logs.values(), *self.earlier}

    def _state(self) -> object:
        return (
            list(self.files.values()),
            list(self.notes()),
            [d.index.size for d in self.logs.values()],
            len(self.earlier),
        )

    def _recheck(self, log: ScannedLog) -> None:
        size = log.index.size
        try:
            change = None if log.file.is_pasted else log.index.recheck()
        except (OSError, LogtuiError) as error:
            is_gone = isinstance(error, FileNotFoundError)
            self._gone[log] = "is gone from the folder" if is_gone else f"cannot be read any more ({reason(error)})"
            return
        if self._gone.pop(log, None) and not change:
            self.file_events = self.file_events.plus(f"{log.name} is back")
        if change:
            self._retire(log, change)
            return
        if log.index.size != size:
            self.grew_at[log] = time.monotonic()
            self._problems.pop(log.name, None)
        with suppress(OSError):
            self._drop_earlier_copies(log)

    def _drop_earlier_copies(self, log: ScannedLog) -> None:
        """A file that is written again from the top may turn out to be the same."""
        source = log.index.reader
        if self.earlier and self._compared.get(log) != (source.size, source.modified):
            self.earlier = [
                old for old in self.earlier if not (old.file.name == log.name and old.index.is_continued_by(source))
            ]
            self._compared[log] = source.size, source.modified

    def _retire(self, log: ScannedLog, change: FileChange) -> None:
        name = log.name
        self._forget(name)
        self._versions.pop(log.file.path, None)
        repeats = self._retirements[name] if any(other.file.name == name for other in self.earlier) else 0
        self._retirements[name] = repeats + 1
        log.name = f"{name} (earlier{f' {repeats + 1}' if repeats else ''})"
        self.earlier = [*self.earlier, log][-limits.EARLIER_LOGS :]
        lines = formatting.count(log.scanned, "line")
        self.file_events = self.file_events.plus(f"{name} was {change}; its {lines} from before are in “{log.name}”")

    def _forget(self, name: str) -> None:
        self.logs = {other: log for other, log in self.logs.items() if other != name}

    def _relist(self) -> None:
        self._listing_notes = []
        if self._location.files is not None:
            self._update(list(self._location.files), [])
            return
        listing = list_folder(self._location.folder)
        paths, left_out = worth_a_look(listing.files)
        self._listing_notes = [f"{name} was skipped: {why}" for name, why in list(listing.skipped.items())[:10]]
        if left_out:
            self._listing_notes.append(f"{formatting.count(left_out, 'file')} not named like logs were not looked at")
        came_and_went = [log for log in self._gone if log.file.path in self._latecomers]
        for log in came_and_went[: -limits.DELETED_LOGS]:
            del self._gone[log]
        reach = self.system.reach
        self._update(paths, files_below(listing.folders, reach))
        if self.system.reach != reach:
            self._update(paths, files_below(listing.folders, self.system.reach))

    def _update(self, own: list[Path], below: list[Path]) -> None:
        known: dict[Path, list[LogFile]] = {}
        for file in self.files.values():
            known.setdefault(file.path, []).append(file)
        files = [file for path in own for file in self._files_at(path, known.get(path, []))]
        # A report or a paste that was saved beside the logs only repeats them.
        if any(not file.is_pasted and file.format.is_named(file.usual_name) for file in files):
            repeats = whole_jobs(files)
            files = [file for file in files if file.path not in repeats]
        files += filter(
            self.system.reaches, (file for path in below for file in self._files_at(path, known.get(path, [])))
        )
        files += [log.file for log in self._gone if all(file.name != log.name for file in files)]
        self.files = {file.name: file for file in files}
        self.logs = {name: log for name, log in self.logs.items() if name in self.files}
        for path in self._versions.keys() - {*own, *below, *(file.path for file in files)}:
            del self._versions[path]
            self._latecomers.discard(path)

    def _files_at(self, path: Path, known: list[LogFile]) -> list[LogFile]:
        version = file_version(path)
        if self._versions.get(path) == version or any(log.file.path == path for log in self._gone):
            return known
        self._versions[path] = version
        self._latecomers.update([path] * self._has_looked)
        if not known and self._is_renamed(path):
            return []
        name = self._location.name_of(path)
        files = recognise_file(path, name, FORMATS)
        if not files and name in self.logs:
            return known
        if not files and (is_log_like(name) or self._location.files):
            self._problems[name] = "it is binary, not text"
        for index, file in enumerate(files):
            self._problems.pop(file.name, None)
            if log := self.logs.get(file.name):
                files[index] = self._revise(log, file)
        return files

    def _revise(self, log: ScannedLog, file: LogFile) -> LogFile:
        """More text may show a file to be of another format. Its telling line moving out of the sample does not."""
        old = log.file
        if file.problem or (file.format is FORMATS[-1] and file.format is not old.format):
            return old
        if (file.format, file.byte_range) == (old.format, old.byte_range) and file.prefix.is_like(old.prefix):
            log.file = file
        else:
            self._forget(file.name)
        return file

    def _is_renamed(self, path: Path) -> bool:
        """Whether it is a log that is already being read under the name that it had."""
        with suppress(OSError):
            return any(identity(path.stat()) == log.index.reader.identity for log in [*self.earlier, *self._gone])
        return False
