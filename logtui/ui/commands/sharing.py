"""Marking, selecting, copying and exporting."""

from itertools import islice

from logtui import formatting
from logtui.errors import LogtuiError
from logtui.model import LineRef
from logtui.ui.job_state import JobViewState
from logtui.ui.screens.base import BaseScreen

_MOST_COPIED = 20_000
_MOST_MARKED = 500


class Sharing:
    def __init__(self, screen: BaseScreen, state: JobViewState) -> None:
        self._screen = screen
        self._state = state

    def do_select(self) -> None:
        position = self._state.pane.position
        position.anchor = position.cursor if position.anchor is None else None
        self._state.pause()
        self._screen.say("" if position.anchor is None else "Selecting: move, then y copies or m marks")

    def do_copy(self) -> None:
        from logtui.ui import clipboard

        lines = self._take_selection(_MOST_COPIED, "copy; -o with --print writes any amount")
        wanted = set(lines)
        originals = self._state.view.log.index.originals
        text = "\n".join(
            text for first, last in _stretches(lines) for line, text in originals(first, last) if line in wanted
        )
        self._screen.say(f"Copied {formatting.count(len(lines), 'line')} to {clipboard.copy(self._screen.app, text)}")

    def do_mark(self) -> None:
        row = self._state.pane.row
        if row and row.is_folded and self._state.pane.position.anchor is None:
            raise LogtuiError("Open the fold to mark a line of it")
        self._state.view.toggle_mark(self._take_selection(_MOST_MARKED, "mark"))

    def do_next_mark(self) -> None:
        self._step_mark(1)

    def do_previous_mark(self) -> None:
        self._step_mark(-1)

    def do_export(self) -> None:
        from logtui.reports.job_markdown import Report, job_report
        from logtui.reports.redaction import Redactor
        from logtui.reports.summary import against_summary
        from logtui.ui.screens.export import ExportScreen

        state, request = self._state, self._screen.host.request
        session, attempt = state.session.copy(), state.attempt

        def build(redactor: Redactor, one_attempt: bool) -> Report:
            only = attempt if one_attempt else None
            return job_report(
                session, redactor, only, against_summary(session, only, request.against) if request.against else ()
            )

        location = session.reader.location
        scope = bool(request.attempt) if len(state.attempts) > 1 or request.attempt else None
        folders = [location.folder] if location.files is None else []
        open_logs = [log.index.reader.identity for log in session.snapshot.logs.values()]
        self._screen.app.push_screen(ExportScreen(build, state.job.id, folders, scope, open_logs))

    def _take_selection(self, most: int, verb: str) -> list[int]:
        pane, view = self._state.pane, self._state.view
        lines = list(islice(view.lines(*pane.selected), most + 1)) if pane.selected else []
        if not 0 < len(lines) <= most:
            raise LogtuiError(f"Over {most:,} lines are too many to {verb}" if lines else "There is no line here")
        pane.position.anchor = None
        return lines

    def _step_mark(self, step: int) -> None:
        """Marks of all files, round and round."""
        state, row = self._state, self._state.pane.row
        marks = sorted(
            (LineRef(log, line) for log, lines in state.session.marks().items() for line in lines), reverse=step < 0
        )
        if not marks:
            raise LogtuiError("There are no marks; m sets one")
        here = LineRef(state.view.log.name, row.first) if row else marks[-1]
        state.pause()
        state.go_to(next((mark for mark in marks if (mark > here if step > 0 else mark < here)), marks[0]))


def _stretches(lines: list[int]) -> list[tuple[int, int]]:
    """Ranges that cover the lines without spanning the long gaps that a filter may leave."""
    stretches = [(lines[0], lines[0])]
    for line in lines[1:]:
        first, last = stretches[-1]
        stretches[-1:] = [(first, line)] if line - last < 2000 else [(first, last), (line, line)]
    return stretches
