"""One job's files as they come, go and change on disk."""

import time
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from logtui import words
from logtui.analysis.sites import Site, files_below, worth_a_look
from logtui.errors import LogtuiError, reason
from logtui.reading import limits
from logtui.reading.folders import file_version, list_folder
from logtui.reading.log import Change
from logtui.reading.names import is_log_like
from logtui.reading.source import identity
from logtui.systems.document import Document
from logtui.systems.files import LogFile, examine, whole_jobs
from logtui.systems.registry import FALLBACK, FORMATS, KNOWN_SYSTEMS
from logtui.systems.rulebook import Rulebook
from logtui.systems.system import System

_HAPPENINGS = 1000
_PADDING_CAUSES = "its writer crashed, or it is on s3fs and another program here has it open"


class Happenings(NamedTuple):
    """What has happened to a job's files while they were followed."""

    total: int = 0
    latest: tuple[str, ...] = ()
    """Oldest first."""

    def plus(self, happening: str) -> "Happenings":
        return Happenings(self.total + 1, (*self.latest, happening)[-_HAPPENINGS:])

    def since(self, total: int) -> tuple[str, ...]:
        return self.latest[max(0, len(self.latest) - (self.total - total)) :]


class Shelf:
    def __init__(self, site: Site, rulebook: Rulebook, *, live: bool) -> None:
        self.files: dict[str, LogFile] = {}
        self.documents: dict[str, Document] = {}
        """The files that have been opened. Like `files`, it is replaced and not changed, so any thread may read it."""
        self.earlier: list[Document] = []
        self.happenings = Happenings()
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
        self._retirements: Counter[str] = Counter()
        self._compared: dict[Document, tuple[int, float]] = {}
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
        for document in list(self.documents.values()):
            self._recheck(document)
        for document in [*self.earlier, *self._gone]:
            document.log.source.measure()
        try:
            self._relist()
        except OSError as error:
            self._listing_notes = [f"The folder cannot be read: {reason(error)}"]
        self._has_looked = True
        for document in held - self._held():
            document.is_dropped = True
            self.grew_at.pop(document, None)
            self._compared.pop(document, None)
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
            if log.source.padding:
                yield f"{name} ends in NUL bytes, so text is missing: {_PADDING_CAUSES}"
            if log.first_long_line:
                yield f"{name}:{log.first_long_line} is shown cut to {limits.LINE_CHARACTERS:,} characters"
        yield from (f"{pipe.path.name} was {pipe.problem}" for pipe in self._site.pipes if pipe.problem)
        gone = tuple(document.name for document in self._gone)
        yield from (happening for happening in self.happenings.latest[-5:] if not happening.startswith(gone))

    def close(self) -> None:
        for document in self._held():
            document.log.source.close()

    def _held(self) -> set[Document]:
        return {*self.documents.values(), *self.earlier}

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
            self.happenings = self.happenings.plus(f"{document.name} is back")
        if change:
            self._retire(document, change)
            return
        if document.log.size != size:
            self.grew_at[document] = time.monotonic()
            self._problems.pop(document.name, None)
        with suppress(OSError):
            self._drop_earlier_copies(document)

    def _drop_earlier_copies(self, document: Document) -> None:
        """A file that is written again from the top may turn out to be the same."""
        source = document.log.source
        if self.earlier and self._compared.get(document) != (source.size, source.modified):
            self.earlier = [
                old for old in self.earlier if not (old.file.name == document.name and old.log.is_continued_by(source))
            ]
            self._compared[document] = source.size, source.modified

    def _retire(self, document: Document, change: Change) -> None:
        name = document.name
        self._forget(name)
        self._versions.pop(document.file.path, None)
        repeats = self._retirements[name] if any(other.file.name == name for other in self.earlier) else 0
        self._retirements[name] = repeats + 1
        document.name = f"{name} (earlier{f' {repeats + 1}' if repeats else ''})"
        self.earlier = [*self.earlier, document][-limits.EARLIER_LOGS :]
        lines = words.count(document.scanned, "line")
        self.happenings = self.happenings.plus(f"{name} was {change}; its {lines} from before are in “{document.name}”")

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
        came_and_went = [document for document in self._gone if document.file.path in self._latecomers]
        for document in came_and_went[: -limits.DELETED_LOGS]:
            del self._gone[document]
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
        for path in self._versions.keys() - {*own, *below, *(file.path for file in files)}:
            del self._versions[path]
            self._latecomers.discard(path)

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
            return any(
                identity(path.stat()) == document.log.source.identity for document in [*self.earlier, *self._gone]
            )
        return False
