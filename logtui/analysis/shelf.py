"""One job's files as they come, go and change on disk."""

import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from logtui import words
from logtui.analysis.sites import Site, files_below, worth_a_look
from logtui.errors import LogtuiError, reason
from logtui.reading import limits
from logtui.reading.folders import file_version, list_folder
from logtui.reading.log import Change
from logtui.reading.names import is_log_like
from logtui.systems.document import Document
from logtui.systems.files import LogFile, examine, whole_jobs
from logtui.systems.registry import FALLBACK, FORMATS, KNOWN_SYSTEMS
from logtui.systems.rulebook import Rulebook
from logtui.systems.system import System

_EARLIER_LOGS = 30


class Shelf:
    def __init__(self, site: Site, rulebook: Rulebook, *, live: bool) -> None:
        self.files: dict[str, LogFile] = {}
        self.documents: dict[str, Document] = {}
        """The files that have been opened. Like `files`, it is replaced and not changed, so any thread may read it."""
        self.earlier: list[Document] = []
        self.happenings: list[str] = []
        """What has happened to the files while they were followed, oldest first."""
        self.grew_at: dict[Document, float] = {}
        self._site = site
        self._rulebook = rulebook
        self._live = live
        self._versions: dict[Path, tuple[int, int]] = {}
        self._latecomers: set[Path] = set()
        """Files that were written after the first look."""
        self._has_looked = False
        self._problems: dict[str, str] = {}
        self._listing_notes: list[str] = []
        self._gone: dict[Document, str] = {}

    @property
    def system(self) -> System:
        files = self.files.values()
        owners = (system for system in KNOWN_SYSTEMS if any(map(system.owns, files)))
        # A shared log shows no job, but by itself it is still its system's.
        hosts = (system for system in KNOWN_SYSTEMS if files and all(file.format in system.formats for file in files))
        return next(owners, None) or next(hosts, FALLBACK)

    def refresh(self) -> bool:
        """Look at the disk again, and say whether anything is different."""
        before = self._state()
        for document in list(self.documents.values()):
            self._recheck(document)
        for document in [*self.earlier, *self._gone]:
            document.log.source.measure()
        try:
            self._relist()
        except OSError as error:
            self._listing_notes = [f"The folder cannot be read: {reason(error)}"]
        self._has_looked = True
        return before != self._state()

    def open(self, file: LogFile) -> Document | None:
        if file.name not in self.documents and not file.problem and file.name not in self._problems:
            try:
                document = Document(file, self._rulebook.rules_for(file.format), keep=self._live)
            except (OSError, LogtuiError) as error:
                self._problems[file.name] = reason(error)
                return None
            self.documents = {**self.documents, file.name: document}
            if file.path in self._latecomers:
                self.grew_at[document] = time.monotonic()
        return self.documents.get(file.name)

    def report_failure(self, document: Document, error: OSError) -> None:
        self._problems[document.name] = f"{reason(error)}, after line {document.scanned:,}"

    def notes(self) -> Iterator[str]:
        yield from self._listing_notes
        problems = {name: file.problem for name, file in self.files.items() if file.problem} | self._problems
        yield from (f"{name} cannot be read: {problem}" for name, problem in problems.items())
        yield from (f"{document.name} {fate}; what was read is still shown" for document, fate in self._gone.items())
        yield from (file.caveat for file in self.files.values() if file.caveat)
        for name, document in self.documents.items():
            log = document.log
            if log.source.problem:
                yield f"{name} is {log.source.problem}"
            if log.first_nul_line:
                yield f"{name}:{log.first_nul_line} has a run of NUL bytes, as a crash leaves; text may be lost"
            if log.first_long_line:
                yield f"{name}:{log.first_long_line} is shown cut to {limits.LINE_CHARACTERS:,} characters"
        yield from (f"{pipe.path.name} was {pipe.problem}" for pipe in self._site.pipes if pipe.problem)
        gone = tuple(document.name for document in self._gone)
        yield from (happening for happening in self.happenings[-5:] if not happening.startswith(gone))

    def close(self) -> None:
        for document in [*self.documents.values(), *self.earlier]:
            document.log.source.close()

    def _state(self) -> object:
        return (
            list(self.files.values()),
            list(self.notes()),
            [d.log.size for d in self.documents.values()],
            len(self.earlier),
        )

    def _recheck(self, document: Document) -> None:
        size = document.log.size
        try:
            change = None if document.file.is_pasted else document.log.recheck()
        except (OSError, LogtuiError) as error:
            is_gone = isinstance(error, FileNotFoundError)
            self._gone[document] = (
                "is gone from the folder" if is_gone else f"cannot be read any more ({reason(error)})"
            )
            return
        if self._gone.pop(document, None) and not change:
            self.happenings.append(f"{document.name} is back")
        if change:
            self._retire(document, change)
        elif document.log.size != size:
            self.grew_at[document] = time.monotonic()
            self._problems.pop(document.name, None)
        # A file that is written again from the top may turn out to be the same.
        for old in self.earlier:
            if old.file.name == document.name and old.log.is_continued_by(document.log.source):
                self.earlier = [other for other in self.earlier if other is not old]

    def _retire(self, document: Document, change: Change) -> None:
        name = document.name
        self._forget(name)
        self._versions.pop(document.file.path, None)
        repeats = sum(other.file.name == name for other in self.earlier)
        document.name = f"{name} (earlier{f' {repeats + 1}' if repeats else ''})"
        self.earlier = [*self.earlier, document][-_EARLIER_LOGS:]
        lines = words.count(document.scanned, "line")
        self.happenings.append(f"{name} was {change}; its {lines} from before are in “{document.name}”")

    def _forget(self, name: str) -> None:
        self.documents = {other: document for other, document in self.documents.items() if other != name}

    def _relist(self) -> None:
        self._listing_notes = []
        if self._site.files is not None:
            self._update(list(self._site.files), [])
            return
        listing = list_folder(self._site.folder)
        paths, left_out = worth_a_look(listing.files)
        self._listing_notes = [f"{name} was skipped: {why}" for name, why in list(listing.skipped.items())[:10]]
        if left_out:
            self._listing_notes.append(f"{words.count(left_out, 'file')} not named like logs were not looked at")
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
        files += [document.file for document in self._gone if all(file.name != document.name for file in files)]
        self.files = {file.name: file for file in files}
        self.documents = {name: document for name, document in self.documents.items() if name in self.files}

    def _files_at(self, path: Path, known: list[LogFile]) -> list[LogFile]:
        version = file_version(path)
        if self._versions.get(path) == version or any(document.file.path == path for document in self._gone):
            return known
        self._versions[path] = version
        self._latecomers.update([path] * self._has_looked)
        if not known and self._is_renamed(path):
            return []
        name = self._site.name_of(path)
        files = examine(path, name, FORMATS)
        if not files and name in self.documents:
            return known
        if not files and (is_log_like(name) or self._site.files):
            self._problems[name] = "it is binary, not text"
        for index, file in enumerate(files):
            self._problems.pop(file.name, None)
            if document := self.documents.get(file.name):
                files[index] = self._revise(document, file)
        return files

    def _revise(self, document: Document, file: LogFile) -> LogFile:
        """More text may show a file to be of another format. Its telling line moving out of the sample does not."""
        old = document.file
        if file.problem or (file.format is FORMATS[-1] and file.format is not old.format):
            return old
        if (file.format, file.window) == (old.format, old.window) and file.margin.is_like(old.margin):
            document.file = file
        else:
            self._forget(file.name)
        return file

    def _is_renamed(self, path: Path) -> bool:
        """Whether it is a log that is already being read under the name that it had."""
        with suppress(OSError):
            return any(path.stat().st_ino == document.log.source.inode for document in [*self.earlier, *self._gone])
        return False
