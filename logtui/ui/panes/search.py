"""Searching a log as the user types, and stepping through the matches."""

from collections.abc import Callable
from typing import NamedTuple

from logtui.model import LineRef
from logtui.support.errors import LogtuiError
from logtui.support.user_patterns import PatternError
from logtui.text.query import SearchQuery
from logtui.ui.keys import Keymap
from logtui.ui.panes.state import JobViewState
from logtui.ui.widgets.footer import Question
from logtui.view.filters import SearchMatches
from logtui.view.log_view import LogView


class PatternSyntax:
    """The user's choice of whether a search or a filter is typed as a regex or as plain text."""

    def __init__(self) -> None:
        self.is_regex = True

    def compile(self, text: str) -> SearchQuery:
        try:
            return SearchQuery(text, is_regex=self.is_regex)
        except PatternError as error:
            reason = str(error).partition("expression: ")[2] or error
            raise LogtuiError(f"Bad regex (^R for text): {reason}") from None

    def with_switch(self, question: Question, note: str = "") -> Question:
        """A question for a pattern, with the syntax and the note in its label, and Ctrl+R to switch the syntax."""
        verb = question.label

        def set_label() -> None:
            question.label = f"{verb} ({'regex' if self.is_regex else 'text'}{note})"

        def toggle(text: str) -> None:
            self.is_regex = not self.is_regex
            set_label()
            question.on_change(text)

        set_label()
        question.on_toggle = toggle
        return question


class _PendingMatch(NamedTuple):
    """A match to go to once the background search has found it: the first from `start` on, down (1) or up (-1)."""

    start: int
    direction: int


class Search:
    """A job's search. The reading thread finds the matches, so a key only notes which one the cursor is to go to."""

    def __init__(
        self, state: JobViewState, keymap: Keymap, syntax: PatternSyntax, tell: Callable[[str], object]
    ) -> None:
        """`tell` shows the user a message."""
        self._state = state
        self._keymap = keymap
        self._syntax = syntax
        self._tell = tell
        self._pending_match: _PendingMatch | None = None
        self._is_typing = False
        self._origin = 0
        """The line that the cursor was on when the prompt opened, and returns to if the search is cancelled."""
        self._unfolded_line: int | None = None
        """The line whose fold was opened to show a match while the user types, and is to be closed again."""

    def begin(self) -> Question:
        """Start a search at the cursor, and return the question that asks for its pattern."""
        if self._state.pane.view is None:
            raise LogtuiError("There is no log in this pane")
        self._origin, self._is_typing = self._state.pane.position.cursor, True
        self._state.pause()
        question = Question(
            "search", self._accept, on_change=self._preview, on_cancel=self._cancel, validate=self._syntax.compile
        )
        return self._syntax.with_switch(question)

    def seek_match(self, direction: int) -> None:
        """Ask for the next match (1) or the previous one (-1)."""
        if self._state.display_options.query is None:
            raise LogtuiError(f"There is no search; {self._keymap.key('search')} starts one")
        row = self._state.pane.row
        if row is None:
            start = 0
        elif row.is_folded and direction > 0:
            start = row.first  # the fold's own first line is not in sight, so it may be the next match
        else:
            start = row.first + direction
        self._pending_match = _PendingMatch(start, direction)

    def clear(self) -> None:
        self._pending_match = None
        self._state.set_query(None)

    def status(self) -> str:
        """How many matches there are and which the cursor is on, for the footer."""
        state, view, row = self._state, self._state.pane.view, self._state.pane.row
        searches = self._searches
        if not (view and searches):
            other_kind = "plain text" if self._syntax.is_regex else "regex"
            return f"^R: {other_kind}" if self._is_typing else ""
        count, is_done = sum(len(each.lines) for each in searches), all(each.is_done for each in searches)
        total = f"{count:,}{'' if is_done else '…'}"
        name = "" if self._is_typing else f"/{searches[0].query.text[:20]}  "
        is_narrowed = any(
            part.log_range.only and part.log_range.log in state.job.lines_in_shared_logs for part in view.parts
        )
        scope = f" in this job's lines; {self._keymap.key('widen')} widens" if is_narrowed else ""
        if row and view.find(_nearest_match, row.first, 1) == row.first:
            up_to_here = (
                part.matches.lines.count(part.first, last) for part, last in view.lines_up_to(row.first) if part.matches
            )
            return f"{name}{sum(up_to_here):,} of {total}{scope}"
        if count or not is_done:
            return f"{name}{total} found{scope}"
        for other in state.session.task.views:
            if other.matches and other.matches.lines and not scope:
                key = self._keymap.key("other_pane")
                if other is state.prose_view:
                    key = "Enter" if self._is_typing else self._keymap.key("next_match")
                return f"{name}no match here; {key} for those in {other.log.name}"
        return f"{name}no match{scope or (' in these logs' if state.is_merged else ' in this log')}"

    def drop_if_failed(self) -> None:
        """End a search whose pattern was too slow, and say so."""
        if error := next((each.error for each in self._searches if each.error), ""):
            self._tell(error)
            self.clear()

    def go_to_pending_match(self) -> None:
        """Go to the match that was asked for, if the search has got far enough to tell which that is."""
        view, searches = self._state.pane.view, self._searches
        if not (view and searches and self._pending_match):
            return
        (start, direction), is_done = self._pending_match, all(each.is_done for each in searches)
        if not is_done and (self._state.is_merged or (direction < 0 and searches[0].reached < start)):
            return
        line = view.find(_nearest_match, start, direction)
        if line is None and not is_done:
            return
        self._pending_match = None
        if line is None:
            line = view.find(_nearest_match, view.first if direction > 0 else view.last, direction)
            if line is None:
                self._go_to_prose()
                return
            if not self._is_typing:
                self._tell(f"Went round to the {'top' if direction > 0 else 'bottom'}")
        was_folded = view.reveal(line)
        self._unfolded_line = line if was_folded and self._is_typing else None
        self._state.jump(line)

    def _go_to_prose(self) -> None:
        """Go to the first match in the thread's prose, if that has one, once the user has finished typing."""
        prose = self._state.prose_view
        if not (prose and prose.matches):
            return
        if self._is_typing or not prose.matches.is_done:
            self._pending_match = _PendingMatch(0, 1)
        elif line := _nearest_match(prose, prose.first, 1):
            self._state.visit(LineRef(prose.log.name, line))

    @property
    def _searches(self) -> list[SearchMatches]:
        """The search in each log of the active pane."""
        view = self._state.pane.view
        return [part.matches for part in view.parts if part.matches] if view else []

    def _preview(self, text: str) -> None:
        self._return_to_origin()
        if text:
            self._state.set_query(self._syntax.compile(text))
            self._pending_match = _PendingMatch(self._origin, 1)

    def _accept(self, text: str) -> None:
        query = self._state.display_options.query
        try:
            if not query or query.text != text:  # the last keys were typed too fast for a preview
                self._preview(text)
        finally:
            self._is_typing, self._unfolded_line = False, None

    def _cancel(self) -> None:
        self._return_to_origin()
        self._is_typing = False

    def _return_to_origin(self) -> None:
        pane = self._state.pane
        self.clear()
        if self._unfolded_line and pane.view:
            pane.view.toggle(self._unfolded_line)
        self._unfolded_line = None
        pane.jump(self._origin)
        self._state.cursor_moved()


def _nearest_match(view: LogView, start: int, step: int) -> int | None:
    return view.nearest(view.matches.lines, start, step) if view.matches else None
