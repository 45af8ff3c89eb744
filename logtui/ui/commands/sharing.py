"""The commands for passing what was found on to other people."""

from collections.abc import Iterator
from itertools import groupby, islice

from logtui.model import LineRef
from logtui.support import formatting
from logtui.support.errors import LogtuiError
from logtui.ui import clipboard
from logtui.ui.commands.base import JobCommands
from logtui.verdict.explain import chosen_cause
from logtui.view.log_view import LogView

_MOST_COPIED = 20_000
_MOST_MARKED = 500
_LONGEST_GAP_READ = 2000
"""From this many hidden lines between two copied ones, it is quicker to seek than to read through them."""


class SharingCommands(JobCommands):
    """Selecting, copying and marking lines, choosing the cause, and exporting a report."""

    def action_select(self) -> None:
        position = self.state.pane.position
        position.anchor = position.cursor if position.anchor is None else None
        self.state.pause()
        if position.anchor is not None:
            key = self.keymap.key
            self.show_message(f"Selecting: move, then {key('copy')} copies or {key('mark')} marks")

    def action_copy(self) -> None:
        lines = self._take_selection(_MOST_COPIED, "copy; -o with --print writes any amount")
        text = "\n".join(text for source, own in self._by_log(lines) for text in _originals(source, own))
        self.show_message(f"Copied {formatting.count(len(lines), 'line')} to {clipboard.copy(self.app, text)}")

    def action_mark(self) -> None:
        row = self.state.pane.row
        if row and row.is_folded and self.state.pane.position.anchor is None:
            raise LogtuiError("Open the fold to mark a line of it")
        groups = self._by_log(self._take_selection(_MOST_MARKED, "mark"))
        unmarked = [(source, lines) for source, lines in groups if not source.marks.issuperset(lines)]
        for source, lines in unmarked or groups:
            source.toggle_mark(lines)

    def action_choose_cause(self) -> None:
        """Make the cursor's line the cause or, if the user has done that already, take it back."""
        state, cause = self.state, self.state.job.cause
        source, line = state.require_line()
        if cause and cause.is_chosen and cause.place == state.cursor:
            state.session.choose_cause(None)
            self.show_message("The cause is logtui's own again")
        elif not source.log.parsed_line(line).message.strip():
            raise LogtuiError("This line is blank")
        else:
            state.session.choose_cause((source.log.index, chosen_cause(source.log, line)))
            words = "Chosen, though it may be about another job" if source.is_others(line) else "Chosen for the report"
            self.show_message(f"{words}; {self.keymap.key('choose_cause')} takes it back")
        state.pause()

    def action_next_mark(self) -> None:
        marks, here = self._marks_and_cursor()
        self.go_to(next((mark for mark in marks if here and mark > here), marks[0]))

    def action_previous_mark(self) -> None:
        marks, here = self._marks_and_cursor()
        self.go_to(next((mark for mark in reversed(marks) if here and mark < here), marks[-1]))

    def action_export(self) -> None:
        self.state.require_verdict()
        self.app.exporter.preview_job(self.state)

    def _take_selection(self, limit: int, verb: str) -> list[int]:
        """End the selection and return its lines, or those of the cursor's row. More than `limit` are refused."""
        pane, view = self.state.pane, self.state.view
        lines = list(islice(view.lines(*pane.selected), limit + 1)) if pane.selected else []
        if not lines:
            raise LogtuiError("There is no line here")
        if len(lines) > limit:
            raise LogtuiError(f"Over {limit:,} lines are too many to {verb}")
        pane.position.anchor = None
        return lines

    def _by_log(self, numbers: list[int]) -> list[tuple[LogView, list[int]]]:
        """The active pane's lines in consecutive groups that are each from one log, by that log's own numbers."""
        located = groupby(map(self.state.view.locate, numbers), key=lambda each: each[0])
        return [(source, [line for _, line in group]) for source, group in located]

    def _marks_and_cursor(self) -> tuple[list[LineRef], LineRef | None]:
        """The marks of all the job's files in order, and the cursor's line. Raises `LogtuiError` if there are none."""
        state = self.state
        marks = sorted(LineRef(log, line) for log, lines in state.session.marks().items() for line in lines)
        if not marks:
            raise LogtuiError(f"There are no marks; {self.keymap.key('mark')} sets one")
        return marks, state.cursor


def _originals(view: LogView, lines: list[int]) -> Iterator[str]:
    wanted = set(lines)
    for first, last in _covering_ranges(lines):
        yield from (text for line, text in view.log.index.originals(first, last) if line in wanted)


def _covering_ranges(lines: list[int]) -> list[tuple[int, int]]:
    """The first and last lines of ranges that cover these lines, without the long gaps that a filter may leave."""
    ranges = [(lines[0], lines[0])]
    for line in lines[1:]:
        first, last = ranges[-1]
        if line - last < _LONGEST_GAP_READ:
            ranges[-1] = first, line
        else:
            ranges.append((line, line))
    return ranges
