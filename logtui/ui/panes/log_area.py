"""The part of the job screen that shows logs, whose commands search and filter them."""

from collections.abc import Callable, Iterable, Mapping

from textual.geometry import Size
from textual.widget import Widget

from logtui.support.errors import LogtuiError
from logtui.ui import keys
from logtui.ui.panes.filter_bar import FilterBar
from logtui.ui.panes.line_detail import LineDetail
from logtui.ui.panes.log_panes import LogPanes
from logtui.ui.panes.search import PatternSyntax, Search
from logtui.ui.panes.state import JobViewState
from logtui.ui.widgets.commands import HasCommands, Hint, Rank, hint
from logtui.ui.widgets.footer import Ask, Question, Tell
from logtui.view.filters import ErrorsOnly, Exclude, Filter, Include, OneActor


class LogArea(HasCommands, Widget):
    """The panes, with the filters that are on above them and the cursor's whole line below."""

    BINDINGS = keys.JOB.bindings(
        "search", "next_match", "previous_match", "filter", "errors_only", "one_process", "unfilter"
    )

    def __init__(self, state: JobViewState, keymap: keys.Keymap) -> None:
        self.panes = LogPanes(state, keymap)
        self._filter_bar = FilterBar(keymap.key("unfilter"))
        self._line_detail = LineDetail(state, keymap)
        super().__init__(self._filter_bar, self.panes, self._line_detail)
        self._state = state
        self._syntax = PatternSyntax()
        self._search = Search(state, keymap, self._syntax, lambda text: self.post_message(Tell(text)))
        self._first_filters = state.filters
        """The filters that the command line gave, which Escape leaves on."""

    def catch_up(self) -> None:
        """Take in what the reading thread has found for the search and the filters."""
        self._search.drop_if_failed()
        passes = (view.filtered for view in self._state.session.task.views if view.filtered)
        if error := next((each.error for each in passes if each.error), ""):
            self.post_message(Tell(f"{error}; the filter is off"))
            self._state.set_filters(each for each in self._state.filters if not _is_named_in(error, each))
        else:
            self._search.go_to_pending_match()

    def share_out(self, screen: Size, height: int) -> int:
        """Share out this height, and return how many of its rows the panes would leave empty."""
        self._filter_bar.draw(self._state.session.view_options, screen.width)
        height -= bool(self._state.filters) + self._line_detail.least_rows(screen)
        return self.panes.share_out(Size(screen.width, max(1, height)))

    def draw(self, screen: Size) -> None:
        self.panes.draw()
        self._line_detail.draw(screen)  # after the panes, which may move the cursor as they follow

    def status(self) -> str:
        return self._search.status()

    def last_step(self) -> tuple[str, Callable[[], object]] | None:
        """The words for what Escape does here, and a function that does it. None if there is nothing to undo."""
        state = self._state
        if state.pane.position.anchor is not None:
            return "unselect", self.panes.active_pane.action_select
        if state.display_options.query is not None:
            return "end search", self._search.clear
        if state.filters and state.filters[-1] not in self._first_filters:
            return "unfilter", self.action_unfilter
        if state.is_merged:
            return "unmerge", self.panes.action_merge
        return ("unzoom", self.panes.action_zoom) if state.is_zoomed else None

    def hints(self) -> Iterable[Hint]:
        yield hint("match", "next_match", "previous_match", rank=Rank.NOW)
        yield hint("filter", "filter")
        yield hint("search", "search", rank=Rank.THIRD)
        yield hint("pane", "other_pane", rank=Rank.THIRD)

    def can_work(self) -> Mapping[str, object]:
        state = self._state
        return {
            "search": state.pane.view,
            "unfilter": state.filters,
            **dict.fromkeys(("next_match", "previous_match"), state.display_options.query),
        }

    def action_search(self) -> None:
        self.post_message(Ask(self._search.begin()))

    def action_next_match(self) -> None:
        self._search.seek_match(1)

    def action_previous_match(self) -> None:
        self._search.seek_match(-1)

    def action_filter(self) -> None:
        question = Question(
            "filter", self._add_filter, validate=lambda text: self._syntax.compile(text.removeprefix("!"))
        )
        self.post_message(Ask(self._syntax.with_switch(question, note=", ! excludes")))

    def action_errors_only(self) -> None:
        self._state.toggle_filter(ErrorsOnly())

    def action_one_process(self) -> None:
        state = self._state
        if active := next((each for each in state.filters if isinstance(each, OneActor)), None):
            state.toggle_filter(active)
            return
        source, line = state.view.locate(state.require_row().first)
        log, actor = source.log, source.log.parsed_line(line).actor
        if not (actor or log.format.has_pid_column):
            raise LogtuiError("This line names no process or task")
        state.toggle_filter(OneActor(actor, log.format))

    def action_unfilter(self) -> None:
        if not self._state.filters:
            raise LogtuiError("There is no filter on")
        self._state.toggle_filter(self._state.filters[-1])

    def _add_filter(self, text: str) -> None:
        if pattern := text.removeprefix("!"):
            kind = Exclude if text.startswith("!") else Include
            self._state.set_filters([*self._state.filters, kind(self._syntax.compile(pattern))])


def _is_named_in(error: str, line_filter: Filter) -> bool:
    return isinstance(line_filter, Include | Exclude) and repr(line_filter.query.text) in error
