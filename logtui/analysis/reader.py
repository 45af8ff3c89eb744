"""Reading one job. Reading a finished job is following it once."""

import math
import time
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple, Self

from logtui.analysis.library import Library
from logtui.analysis.shelf import Shelf
from logtui.analysis.sites import PIPED, Site
from logtui.errors import LogtuiError
from logtui.model import Job, JobFile, Outcome
from logtui.reading.log import Log
from logtui.reading.open_files import kept_open
from logtui.reading.source import Source
from logtui.systems.document import Document
from logtui.systems.files import LogFile
from logtui.systems.system import Case

_HALF_LINE_SECONDS = 5.0
"""How long a last line with no end is held back, in case its writer is in the middle of it."""
_COUNTED_BYTES = 256 << 20


class Analysis(NamedTuple):
    """A job with the logs that it cites, under the names that they had when it was diagnosed."""

    job: Job
    documents: Mapping[str, Document]


class JobReader:
    """`poll` looks for changes, `advance` reads them, and `job` is the analysis so far."""

    def __init__(self, site: Site, library: Library, *, live: bool = False) -> None:
        self.site = site
        self.library = library
        self.shelf = Shelf(site, library.rulebook, live=live)
        self.analysis = Analysis(Job(site.shown.name, str(site.shown), "plain", Outcome.UNKNOWN), {})
        self.has_verdict = False
        """Whether `job` rests on all that the files held when they were opened."""
        self._live = live
        self._memory: defaultdict[Document, dict[object, object]] = defaultdict(dict)
        self._shared: dict[str, Document] = {}
        self._shared_notes: list[str] = []
        self._wanted: set[str] = set()
        self._diagnosed: object = None
        self._changes = 0
        self._rest_until = 0.0
        self._deadline = math.inf

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.shelf.close()

    @property
    def job(self) -> Job:
        return self.analysis.job

    def read(self) -> Job:
        """Everything that is there now."""
        with kept_open():
            self.poll()
            self.finish()
        return self.job

    def finish(self) -> None:
        """Read all that the last poll found."""
        with kept_open():
            while self.advance(math.inf):
                pass

    def poll(self) -> None:
        self._changes += self.shelf.refresh()
        if self._live:
            self.library.poll()
        self._shared, self._shared_notes = {}, []
        own = [file.path for file in self.shelf.files.values() if file.format.is_shared and not file.is_pasted]
        is_alone = len(own) == len(self.shelf.files)
        for path in () if is_alone else (*own, *self.site.shared, *self.library.shared):
            try:
                document = self.library.shared_document(path)
                self._shared[document.name] = document
            except LogtuiError as error:
                self._shared_notes.append(str(error))

    def advance(self, seconds: float) -> bool:
        """Read for about this long, and say whether there is more to do."""
        self._deadline = time.monotonic() + seconds
        for name in self._wanted & self.shelf.files.keys():
            self.shelf.open(self.shelf.files[name])
        is_read = all(map(self._catch_up, self.documents()))
        is_due = is_read or self._diagnosed is None or (self.has_verdict and time.monotonic() > self._rest_until)
        if is_due and self._diagnosed != self._state():
            started = time.monotonic()
            self._diagnose()
            self._rest_until = started + 5 * (time.monotonic() - started)
            is_read = all(map(self._catch_up, self.documents()))
        is_done = is_read and self._diagnosed == self._state()
        self.has_verdict |= is_done
        return not is_done

    def read_on(self, document: Document) -> bool:
        """Read one more block of a log, if it has one."""
        try:
            return document.advance(whole=self._is_whole(document))
        except OSError as error:
            self.shelf.report_failure(document, error)
            return False

    def documents(self) -> list[Document]:
        return [*self.shelf.documents.values(), *self._shared.values(), *self.shelf.earlier]

    def document(self, name: str) -> Document | None:
        """A log that is open. One that is not is opened by the next `advance`."""
        found = next((document for document in self.documents() if document.name == name), None)
        if found is None or name in self.shelf.files:
            self._wanted = self._wanted | {name}
        return found

    def open(self, name: str) -> Document | None:
        """Like `document`, but at once. For the reading thread."""
        file = self.shelf.files.get(name)
        return self.document(name) or (self.shelf.open(file) if file else None)

    def progress(self) -> tuple[int, int]:
        """Bytes read, and bytes in all."""
        logs = [document.log for document in self.documents()]
        return sum(log.indexed for log in logs), sum(log.size for log in logs)

    def with_line_counts(self) -> Job:
        """The job, with the length of the files that the diagnosis had no need to read."""
        files = (
            file._replace(lines=_count_lines(self.shelf.files[file.log])) if file.lines is None else file
            for file in self.job.files
        )
        return replace(self.job, files=tuple(files))

    def _state(self) -> object:
        progress = [(document, document.log.indexed, len(document.blocks)) for document in self.documents()]
        return self._changes, self.library.rulebook.notes, progress

    def _is_whole(self, document: Document) -> bool:
        """Whether a last line with no end is to be taken as it stands."""
        if not self._live:
            return True
        if self.site.pipes:
            return (
                all(pipe.ended.is_set() for pipe in self.site.pipes)
                and document.log.size == document.file.path.stat().st_size
            )
        return time.monotonic() - self.shelf.grew_at.get(document, -math.inf) > _HALF_LINE_SECONDS

    def _catch_up(self, document: Document) -> bool:
        while self.read_on(document):
            if time.monotonic() > self._deadline:
                return False
        document.note_arrival(self._changes if self.has_verdict else 0)
        return True

    def _open(self, file: LogFile) -> Document | None:
        document = self.shelf.open(file)
        if document and not document.blocks:
            self._catch_up(document)
        return document

    def _diagnose(self) -> None:
        for dropped in [document for document in self._memory if document.is_dropped]:
            del self._memory[dropped]
        files = [file for file in self.shelf.files.values() if not self._is_shared(file)]
        pasted = [document for file in files if file.format.is_shared and (document := self._open(file))]
        case = Case(
            self._folder(), files, self._open, [*self._shared.values(), *pasted], self.shelf.earlier, self._memory
        )
        job = self.shelf.system.diagnose(case)
        # What the diagnosis opened and left unfinished changes the state, and so calls for another.
        self._diagnosed = self._state()
        notes = [self.site.problem, *(self.site.origin.notes if self.site.origin else ()), *self.shelf.notes()]
        notes += [*self._shared_notes, *self.library.rulebook.notes]
        is_unreadable = not self.documents() or all(document in self._shared.values() for document in self.documents())
        job = replace(
            job,
            path=str(self.site.shown),
            files=tuple(self._files(job)),
            notes=tuple(filter(None, [*notes, *(() if is_unreadable else job.notes)])),
            unreadable=is_unreadable,
        )
        self.analysis = Analysis(job, {document.name: document for document in reversed(self.documents())})

    def _is_shared(self, file: LogFile) -> bool:
        return any(
            document.file.path.resolve() == file.path.resolve()
            for document in self._shared.values()
            if file.format.is_shared
        )

    def _folder(self) -> Path:
        """The folder that the job is named after."""
        origin = self.site.origin
        if origin is None:
            return self.site.folder
        stem = origin.shown.name.partition(".")[0] if origin.shown != PIPED else ""
        return Path(stem, "" if origin.pipes else self.site.folder.relative_to(origin.root))

    def _files(self, job: Job) -> Iterator[JobFile]:
        used = {part.log for part in job.related}
        for name, file in self.shelf.files.items():
            if name not in self.shelf.documents and not self._is_shared(file):
                yield JobFile(name, self.site.path_of(file.path), file.format.name, None, file.is_pasted)
            elif document := self.shelf.documents.get(name):
                yield self._describe(document)
        yield from (
            self._describe(d) for d in self._shared.values() if d.name in used or d.file.path.parent == self.site.folder
        )
        yield from map(self._describe, self.shelf.earlier)

    def _describe(self, document: Document) -> JobFile:
        lines = document.scanned - document.log.first + 1
        file = document.file
        return JobFile(document.name, self.site.path_of(file.path), file.format.name, lines, file.is_pasted)


def _count_lines(file: LogFile) -> int | None:
    """None for a file that is unreadable, or so large that it is probably the job's data."""
    with suppress(OSError, LogtuiError), kept_open():
        if not file.problem and file.path.stat().st_size <= _COUNTED_BYTES:
            log = Log(Source(file.path), file.window, file.margin)
            try:
                while log.grow(whole=True):
                    pass
            finally:
                log.source.close()
            return log.last - log.first + 1
    return None
