"""The commands that search a log as the user types, and step through the matches."""

from typing import NamedTuple

from logtui.support.errors import LogtuiError
from logtui.ui.commands.base import JobCommands
from logtui.ui.job_state import JobViewState
from logtui.ui.screens.base import Question
from logtui.view.filters import SearchMatches
from logtui.view.log_view import LogView


class _PendingMatch(NamedTuple):
    """A match to go to once the background search has found it: the first from `start` on, down (1) or up (-1)."""

    start: int
    direction: int


class SearchCommands(JobCommands):
    """Searching. The reading thread finds the matches, so a key only notes which one the cursor is to go to."""

    def __init__(self, state: JobViewState, *, can_go_back: bool) -> None:
        super().__init__(state, can_go_back=can_go_back)
        self._pending_match: _PendingMatch | None = None
        self._is_typing = False
        self._search_origin = 0
        """The line that the cursor was on when the prompt opened, and returns to if the search is cancelled."""
        self._unfolded_line: int | None = None
        """The line whose fold was opened to show a match while the user types, and is to be closed again."""

    def action_search(self) -> None:
        if self.state.pane.view is None:
            raise LogtuiError("There is no log in this pane")
        self._search_origin, self._is_typing = self.state.pane.position.cursor, True
        self.state.pause()
        self.ask_for_pattern(
            Question(
                "search",
                on_answer=self._accept_search,
                on_change=self._preview_search,
                on_cancel=self._cancel_search,
                validate=self.compile_pattern,
            )
        )

    def action_next_match(self) -> None:
        self._seek_match(1)

    def action_previous_match(self) -> None:
        self._seek_match(-1)

    def clear_search(self) -> None:
        self._pending_match = None
        self.state.set_display_options(self.state.display_options._replace(query=None))

    def search_status(self) -> str:
        """How many matches there are and which the cursor is on, for the bottom line."""
        state, view, row = self.state, self.state.pane.view, self.state.pane.row
        searches = self._searches
        if not (view and searches):
            other_kind = "plain text" if self.is_regex else "regex"
            return f"^R: {other_kind}" if self.question and self._is_typing else ""
        count, is_done = sum(len(each.lines) for each in searches), all(each.is_done for each in searches)
        total = f"{count:,}{'' if is_done else '…'}"
        name = "" if self.question else f"/{searches[0].query.text[:20]}  "
        is_narrowed = any(part.log_range.only is not None for part in view.parts)
        scope = f" in this job's lines; {self.keymap.key('widen')} widens" if is_narrowed else ""
        if row and view.find(_nearest_match, row.first, 1) == row.first:
            up_to_here = (
                part.matches.lines.count(part.first, last) for part, last in view.lines_up_to(row.first) if part.matches
            )
            return f"{name}{sum(up_to_here):,} of {total}{scope}"
        if count or not is_done:
            return f"{name}{total} found{scope}"
        for other in state.session.task.views:
            if other.matches and other.matches.lines and not scope:
                return f"{name}no match here; {self.keymap.key('other_pane')} for those in {other.log.name}"
        return f"{name}no match{scope or (' in these logs' if state.is_merged else ' in this log')}"

    def drop_failed_search(self) -> None:
        """End a search whose pattern was too slow, and say so."""
        if error := next((each.error for each in self._searches if each.error), ""):
            self.show_message(error)
            self.clear_search()

    def go_to_pending_match(self) -> None:
        """Go to the match that was asked for, if the search has got far enough to tell which that is."""
        view, searches = self.state.pane.view, self._searches
        if not (view and searches and self._pending_match):
            return
        (start, direction), is_done = self._pending_match, all(each.is_done for each in searches)
        if not is_done and (self.state.is_merged or (direction < 0 and searches[0].reached < start)):
            return
        line = view.find(_nearest_match, start, direction)
        if line is None and not is_done:
            return
        self._pending_match = None
        if line is None:
            line = view.find(_nearest_match, view.first if direction > 0 else view.last, direction)
            if line is None:
                return
            self.show_message("" if self._is_typing else f"Went round to the {'top' if direction > 0 else 'bottom'}")
        was_folded = view.reveal(line)
        self._unfolded_line = line if was_folded and self._is_typing else None
        self.state.jump(line)

    @property
    def _searches(self) -> list[SearchMatches]:
        """The search in each log of the active pane."""
        view = self.state.pane.view
        return [part.matches for part in view.parts if part.matches] if view else []

    def _preview_search(self, text: str) -> None:
        self._return_to_origin()
        if text:
            self.state.set_display_options(self.state.display_options._replace(query=self.compile_pattern(text)))
            self._pending_match = _PendingMatch(self._search_origin, 1)

    def _accept_search(self, text: str) -> None:
        query = self.state.display_options.query
        try:
            if not query or query.text != text:  # the last keys were typed too fast for a preview
                self._preview_search(text)
        finally:
            self._is_typing, self._unfolded_line = False, None

    def _cancel_search(self) -> None:
        self._return_to_origin()
        self._is_typing = False

    def _return_to_origin(self) -> None:
        pane = self.state.pane
        self.clear_search()
        if self._unfolded_line and pane.view:
            pane.view.toggle(self._unfolded_line)
        self._unfolded_line = None
        pane.jump(self._search_origin)
        self.state.cursor_moved()

    def _seek_match(self, direction: int) -> None:
        if self.state.display_options.query is None:
            raise LogtuiError(f"There is no search; {self.keymap.key('search')} starts one")
        row = self.state.pane.row
        if row is None:
            start = 0
        elif row.is_folded and direction > 0:
            start = row.first  # the fold's own first line is not in sight, so it may be the next match
        else:
            start = row.first + direction
        self._pending_match = _PendingMatch(start, direction)


def _nearest_match(view: LogView, start: int, step: int) -> int | None:
    return view.nearest(view.matches.lines, start, step) if view.matches else None
