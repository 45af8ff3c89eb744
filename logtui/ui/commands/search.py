"""Searching as you type, and filters."""

from collections.abc import Callable

from logtui.errors import LogtuiError
from logtui.ui.job_state import JobViewState
from logtui.ui.screens.base import BaseScreen, Question
from logtui.user_patterns import PatternError
from logtui.view.filters import ErrorsOnly, Exclude, Filter, Include, OneActor
from logtui.view.query import SearchQuery


class Searching:
    def __init__(self, screen: BaseScreen, state: JobViewState) -> None:
        self._screen = screen
        self._state = state
        self._is_regex = True
        self._origin = 0
        self._wanted: tuple[int, int] | None = None
        """The line to find a match from, and the direction, until the search has got that far."""
        self._is_preview = False
        self._opened_for_preview: int | None = None

    def status(self) -> str:
        view, row = self._state.pane.view, self._state.pane.row
        if not view or not view.matches:
            return (
                f"^R: {'plain text' if self._is_regex else 'regex'}"
                if self._screen.question and self._is_preview
                else ""
            )
        matches = view.matches
        total = f"{len(matches.lines):,}{'' if matches.is_done else '…'}"
        name = "" if self._screen.question else f"/{matches.query.text[:20]}  "
        if row and row.first in matches.lines:
            return f"{name}{matches.lines.count(view.first, row.first):,} of {total}"
        if matches.lines or not matches.is_done:
            return f"{name}{total} found"
        beside = (other for other in self._state.session.on_show if other.matches and other.matches.lines)
        return f"{name}no match" + next(
            (f" here; Tab for those in {other.log.name}" for other in beside), " in this log"
        )

    def settle(self) -> None:
        """Go to the match that was asked for, once the search in the background has found it."""
        state, view = self._state, self._state.pane.view
        if view and view.matches and view.matches.error:
            self._screen.say(view.matches.error)
            self.clear()
        for shown in state.session.on_show:
            if shown.selection and shown.selection.error:
                self._screen.say(f"{shown.selection.error}; the filter is off")
                self._set(
                    [
                        f
                        for f in state.session.view_options.filters
                        if not (isinstance(f, Include | Exclude) and repr(f.query.text) in shown.selection.error)
                    ]
                )
                return
        if not (view and view.matches and self._wanted):
            return
        (start, step), matches = self._wanted, view.matches
        is_done = matches.is_done
        line = view.nearest(matches.lines, start, step) if step > 0 or is_done or matches.reached >= start else None
        if (
            line is None
            and is_done
            and (line := view.nearest(matches.lines, view.first if step > 0 else view.last, step))
        ):
            self._screen.say("" if self._is_preview else f"Went round to the {'top' if step > 0 else 'bottom'}")
        if line is not None or is_done:
            self._wanted = None
        if line is not None:
            self._opened_for_preview = line if view.reveal(line) and self._is_preview else None
            state.pane.jump(line)
            state.moved()
            state.pause()

    def clear(self) -> bool:
        had_query = self._state.display_options.query is not None
        self._wanted = None
        self._state.set_display_options(self._state.display_options._replace(query=None))
        return had_query

    def do_search(self) -> None:
        self._state.view  # noqa: B018 - raises if there is nothing to search
        self._origin, self._is_preview = self._state.pane.position.cursor, True
        self._state.pause()
        self._ask("search", Question("", self._accept, self._preview, self._abandon, check=self._query), self._preview)

    def do_next_match(self) -> None:
        self._step(1)

    def do_previous_match(self) -> None:
        self._step(-1)

    def do_filter(self) -> None:
        self._ask(
            "filter",
            Question("", self._add_filter, check=lambda text: self._query(text.removeprefix("!"))),
            lambda _: None,
        )

    def do_errors_only(self) -> None:
        self._toggle(ErrorsOnly())

    def do_one_process(self) -> None:
        state = self._state
        active = next((f for f in state.session.view_options.filters if isinstance(f, OneActor)), None)
        row, log = state.pane.row, state.view.log
        actor = log.entry(row.first).actor if row else ""
        if not (active or actor or log.format.has_pid_column):
            raise LogtuiError("This line names no process or task")
        self._toggle(active or OneActor(actor, log.format))

    def do_unfilter(self) -> None:
        if not self._state.session.view_options.filters:
            raise LogtuiError("There is no filter on")
        self.remove(self._state.session.view_options.filters[-1])

    def remove(self, filter_: Filter) -> None:
        self._set([other for other in self._state.session.view_options.filters if other != filter_])

    def _ask(self, verb: str, question: Question, again: Callable[[str], object]) -> None:
        def label() -> str:
            return f"{verb} ({'regex' if self._is_regex else 'text'}{', ! excludes' * (verb == 'filter')})"

        def toggle(text: str) -> None:
            self._is_regex = not self._is_regex
            question.label = label()
            again(text)

        question.label, question.toggled = label(), toggle
        self._screen.ask(question)

    def _query(self, text: str) -> SearchQuery:
        try:
            return SearchQuery(text, is_regex=self._is_regex)
        except PatternError as error:
            raise LogtuiError(
                f"Bad regex: {str(error).partition('expression: ')[2] or error}. ^R takes it as text"
            ) from None

    def _preview(self, text: str) -> None:
        self._return_to_origin()
        if text:
            self._state.set_display_options(self._state.display_options._replace(query=self._query(text)))
            self._wanted = self._origin, 1

    def _accept(self, text: str) -> None:
        query = self._state.display_options.query
        try:
            if not query or query.text != text:
                self._preview(text)
        finally:
            self._is_preview, self._opened_for_preview = False, None

    def _abandon(self) -> None:
        self._return_to_origin()
        self._is_preview = False

    def _return_to_origin(self) -> None:
        self.clear()
        if self._opened_for_preview and self._state.pane.view:
            self._state.pane.view.toggle(self._opened_for_preview)
        self._opened_for_preview = None
        self._state.pane.jump(self._origin)
        self._state.moved()

    def _step(self, step: int) -> None:
        if self._state.display_options.query is None:
            raise LogtuiError("There is no search; / starts one")
        row = self._state.pane.row
        self._wanted = (row.first + (0 if row.is_folded and step > 0 else step) if row else 0), step

    def _add_filter(self, text: str) -> None:
        if pattern := text.removeprefix("!"):
            kind = Exclude if text.startswith("!") else Include
            self._set([*self._state.session.view_options.filters, kind(self._query(pattern))])

    def _toggle(self, filter_: Filter) -> None:
        filters = self._state.session.view_options.filters
        self._set([other for other in filters if other != filter_] if filter_ in filters else [*filters, filter_])

    def _set(self, filters: list[Filter]) -> None:
        state = self._state
        state.is_untouched = False
        state.set_view_options(state.session.view_options._replace(filters=tuple(filters)))
        state.main_pane.position.top = state.attempt_pane.position.top = None
