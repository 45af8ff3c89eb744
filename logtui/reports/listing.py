"""`--print`: the rows as text, one to a line."""

from collections.abc import Iterator
from weakref import WeakKeyDictionary

from logtui import formatting
from logtui.errors import LogtuiError
from logtui.model import Attempt, Job, LogRange
from logtui.reports import verdict
from logtui.sources.open_files import kept_open
from logtui.text.line_index import LineIndex
from logtui.view.attempts import find_attempt, parts_of
from logtui.view.log_view import LogView, Row
from logtui.view.session import JobSession

GAP = "⋯"
FOLD = "▸"


def row_text(view: LogView, row: Row) -> str:
    if row.fold and row.is_folded:
        return f"{row.first:>7} {FOLD} {view.describe(row.fold)}"
    role = view.role(row.first)
    bracket = f"{view.notes.bracket(row.first):2} " if view.notes.attempts else ""
    label = f"  [{view.notes.labels[row.first]}]" if row.first in view.notes.labels else ""
    return f"{row.first:>7} {role.glyph if role else ' '} {bracket}{view.log.index.line(row.first)}{label}"


def gap_text(lines: int) -> str:
    return f"{GAP} {formatting.count(lines, 'line')} hidden"


def title(job: Job, part: LogRange) -> str:
    attempt = next((attempt for attempt in job.attempts if attempt.log == part), None)
    if attempt is None or (len(job.attempts) == 1 and not job.episodes):
        return f"==> {part.log} <=="
    return f"==> {verdict.attempt_log(job, attempt)} · {verdict.attempt_name(job, attempt)} <=="


class RowPrinter:
    """Gives each row of a job once, however often it is asked while the logs grow."""

    def __init__(self, session: JobSession) -> None:
        self._session = session
        self._printed: WeakKeyDictionary[LineIndex, int] = WeakKeyDictionary()
        self._current: object = None

    def new_lines(self, only: Attempt | None = None, *, may_grow: bool = False) -> Iterator[str]:
        """While the logs `may_grow`, a fold at the end of one is held back, so that it comes out whole."""
        self._session.sync()
        job = self._session.job
        for part in parts_of(job, only):
            with kept_open():
                if view := self._session.finished_view(part):
                    yield from self._rows(view, title(job, part), may_grow)

    def _rows(self, view: LogView, heading: str, may_grow: bool) -> Iterator[str]:
        index = view.log.index
        printed = self._printed.get(index, 0)
        shows_gaps, headings = view.shows_gaps, view.notes.headings
        for whole in view.rows(printed + 1):
            row = view.clipped(whole, printed + 1) if whole.fold else whole
            if may_grow and whole.is_folded and row.last == view.last:
                return
            if self._current is not index:
                yield from ["", heading] if self._current else [heading]
                self._current = index
            if shows_gaps and printed and row.first > printed + 1:
                yield f"{'':>7} {gap_text(row.first - printed - 1)}"
            for episode in headings.get(row.first, ()):
                yield f"{'':>7} ── {episode.name}: {episode.story}"
            yield row_text(view, row)
            printed = self._printed[index] = row.last


class FollowPrinter:
    """The rows, and between them what happens to the files and to the verdict."""

    def __init__(self, session: JobSession, attempt: str | None) -> None:
        self._session = session
        self._attempt = attempt
        self._printer = RowPrinter(session)
        self._file_events_seen = 0
        self._verdict = ""

    def news(self, *, may_grow: bool) -> Iterator[str]:
        self._session.sync()
        job, events = self._session.job, self._session.snapshot.file_events
        yield from (f"--- {event}" for event in events.since(self._file_events_seen))
        self._file_events_seen = events.total
        try:
            only = find_attempt(job, self._attempt) if self._attempt else None
        except LogtuiError:  # it has not begun yet
            return
        yield from self._printer.new_lines(only, may_grow=may_grow)
        said = f"--- {verdict.glyph(job)} {verdict.status(job)}: {verdict.headline(job)}"
        if said != self._verdict and (job.cause or job.outcome.is_final or self._verdict):
            self._verdict = said
            yield said + (f" ({job.cite(job.cause.place)})" if job.cause else "")
