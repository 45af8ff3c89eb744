"""One job as someone is looking at it."""

import math
import time
from collections.abc import Callable, Iterable, Iterator

from logtui import words
from logtui.analysis.reader import JobReader
from logtui.errors import LogtuiError
from logtui.model import Attempt, Job, Part
from logtui.reading.open_files import kept_open
from logtui.systems.document import Document
from logtui.view.rows import Lens, LogState, View
from logtui.view.runs import RunIndex

_SLICE_SECONDS = 0.008
_FIRST_SLICE_SECONDS = 0.15
"""Long enough for a usual job, so that its first screen is its final one."""


class Session:
    """`poll` and `step` are for the reading thread, and the rest for whoever shows the job."""

    def __init__(self, reader: JobReader, lens: Lens) -> None:
        self.reader = reader
        self.lens = lens
        self.job, self._documents = reader.analysis
        self.on_show: list[View] = []
        """The views that the reading thread keeps up to date."""
        self.chore: Iterator[None] | None = None
        """Work that someone is waiting for. It comes before all other."""
        self.revision = 0
        self._states: dict[Document, LogState] = {}
        self._views: dict[tuple[Document, int, bool], View] = {}
        self._seen: object = None

    def poll(self) -> None:
        self.reader.poll()

    def step(self) -> bool:
        seconds = _SLICE_SECONDS if self.revision else _FIRST_SLICE_SECONDS
        is_busy = self._do_chore(time.monotonic() + seconds)
        is_busy |= _work([view.sift for view in self.on_show], time.monotonic() + seconds)
        deadline = time.monotonic() + seconds
        is_reading = self.reader.advance(seconds)
        # Folding comes last: the verdict, and a filter or search that was just typed, matter more.
        if self.reader.has_verdict and not is_busy:
            cause = self.reader.job.cause
            first = self.reader.document(cause.place.log) if cause and not self.on_show else None
            documents = [first] if first else [view.document for view in self.on_show]
            is_busy |= _work([self._state_of(document).runs.advance for document in documents], deadline)
        state = id(self.reader.job), self.reader.has_verdict, self.reader.progress()
        self.revision += is_busy or state != self._seen
        self._seen = state
        return is_busy or is_reading

    def _do_chore(self, deadline: float) -> bool:
        chore = self.chore
        for _ in chore or ():
            if time.monotonic() > deadline:
                return True
        if chore is self.chore:
            self.chore = None
        return chore is not None

    def _state_of(self, document: Document) -> LogState:
        return self._states.get(document) or self._states.setdefault(document, LogState(document, RunIndex(document)))

    def sync(self) -> None:
        """Take the newest analysis. Until the next call, a name means the log that this analysis knew by it."""
        if self.job is not self.reader.job:
            self.job, self._documents = self.reader.analysis
            for document in [document for document in list(self._states) if document.is_dropped]:
                del self._states[document]
            self._views = {key: view for key, view in self._views.items() if not view.document.is_dropped}

    def document(self, name: str) -> Document | None:
        """A log of the job, or nothing while it is being opened."""
        current = self.reader.document(name)
        return self._documents.get(name, current)

    def view(self, part: Part) -> View | None:
        """The rows of a part as they are now, or nothing while its file is being opened."""
        document = self.document(part.log)
        if document is None:
            return None
        key = document, part.first, part.only is None
        if key in self._views:
            self._views[key].sync(part, self.job, self.lens)
        else:
            self._views[key] = View(self._state_of(document), part, self.job, self.lens)
        return self._views[key]

    def finished_view(self, part: Part) -> View | None:
        """The same, with all the work done here and now."""
        view = self.view(part)
        if view is None:
            self.reader.finish()
            view = self.view(part)
        if view:
            with kept_open():
                _work([view.sift, self._state_of(view.document).runs.advance], math.inf)
        if view and view.selection and view.selection.error:
            raise LogtuiError(view.selection.error)
        return self.view(part)

    def copy(self, lens: Lens) -> "Session":
        """A session with the same marks and indexes and views of its own, for a report to be made from."""
        other = Session(self.reader, lens)
        other.job, other._documents, other._states = self.job, self._documents, dict(self._states)
        return other

    def marks(self) -> dict[str, list[int]]:
        names = {document: name for name, document in self._documents.items()}
        marked = (state for state in list(self._states.values()) if state.marks)
        return {names.get(state.document, state.document.name): sorted(state.marks) for state in marked}


def _work(steps: Iterable[Callable[[], bool]], deadline: float) -> bool:
    """Repeat each step while it has work and there is time, but at least once. Say whether any had work."""
    worked = False
    for step in steps:
        while step():
            worked = True
            if time.monotonic() > deadline:
                break
    return worked


def find_attempt(job: Job, label: str) -> Attempt:
    """The attempt that `--attempt` names: N of the float or task that the verdict is about, or F.N of another."""
    notable = job.notable_attempts
    nearest = job.siblings(job.focus) if job.focus else []
    candidates = [a for a in nearest if str(a.number) == label]
    candidates += [a for a in notable if label in (job.label(a), f"{(a.episode or 0) + 1}.{a.number}")]
    if not candidates:
        have = (
            f"choose from {words.listing([job.label(a) for a in notable], 12)}" if notable else "it has none to choose"
        )
        raise LogtuiError(f"job {job.id} has no attempt {label}; {have}")
    return candidates[0]


def parts_of(job: Job, attempt: Attempt | None = None) -> list[Part]:
    """The logs that tell the job's story, each line once."""
    if attempt and attempt.log and job.main and attempt.log.log == job.main.log:
        return [attempt.log]
    attempts = [attempt] if attempt else job.notable_attempts
    causes = [attempt.cause] if attempt else list(job.causes())
    parts: dict[str, Part] = {}
    for part in [job.main, *(a.log for a in attempts), *job.related, *(Part(c.place.log) for c in causes if c)]:
        if part:
            is_piece = not attempt and part.only is None
            parts.setdefault(part.log, Part(part.log) if is_piece else part)
    return list(parts.values())
