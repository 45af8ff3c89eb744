"""The commands that add filters to a job's logs and take them off."""

from collections.abc import Iterable

from logtui.support.errors import LogtuiError
from logtui.ui.commands.base import JobCommands
from logtui.ui.screens.base import Question
from logtui.ui.widgets.filter_bar import FilterBar
from logtui.view.filters import ErrorsOnly, Exclude, Filter, Include, OneActor


class FilterCommands(JobCommands):
    """Filtering by a pattern, to errors, or to one process. Filters stack, and hold for all of the job's logs."""

    def action_filter(self) -> None:
        question = Question(
            "filter", self._add_filter, validate=lambda text: self.compile_pattern(text.removeprefix("!"))
        )
        self.ask_for_pattern(question, note=", ! excludes")

    def action_errors_only(self) -> None:
        self._toggle_filter(ErrorsOnly())

    def action_one_process(self) -> None:
        active = next((other for other in self._active_filters if isinstance(other, OneActor)), None)
        if active:
            self._remove_filter(active)
            return
        source, line = self.state.view.locate(self.state.require_row().first)
        log, actor = source.log, source.log.parsed_line(line).actor
        if not (actor or log.format.has_pid_column):
            raise LogtuiError("This line names no process or task")
        self._toggle_filter(OneActor(actor, log.format))

    def action_unfilter(self) -> None:
        if not self._active_filters:
            raise LogtuiError("There is no filter on")
        self._remove_filter(self._active_filters[-1])

    def on_filter_bar_filter_clicked(self, message: FilterBar.FilterClicked) -> None:
        with self.handling_input():
            self._remove_filter(message.line_filter)

    def drop_failed_filters(self) -> bool:
        """Take off a filter whose pattern was too slow, and say so. Return whether there was one."""
        for view in self.state.session.task.views:
            if view.filtered and (error := view.filtered.error):
                self.show_message(f"{error}; the filter is off")
                self._set_filters(other for other in self._active_filters if not _is_named_in(error, other))
                return True
        return False

    @property
    def _active_filters(self) -> tuple[Filter, ...]:
        return self.state.session.view_options.filters

    def _add_filter(self, text: str) -> None:
        if pattern := text.removeprefix("!"):
            kind = Exclude if text.startswith("!") else Include
            self._set_filters([*self._active_filters, kind(self.compile_pattern(pattern))])

    def _remove_filter(self, line_filter: Filter) -> None:
        self._set_filters(other for other in self._active_filters if other != line_filter)

    def _toggle_filter(self, line_filter: Filter) -> None:
        if line_filter in self._active_filters:
            self._remove_filter(line_filter)
        else:
            self._set_filters([*self._active_filters, line_filter])

    def _set_filters(self, filters: Iterable[Filter]) -> None:
        state = self.state
        state.is_untouched = False
        state.set_view_options(state.session.view_options._replace(filters=tuple(filters)))
        for pane in (state.main_pane, state.attempt_pane, state.merged_pane):
            pane.position.top = None


def _is_named_in(error: str, line_filter: Filter) -> bool:
    return isinstance(line_filter, Include | Exclude) and repr(line_filter.query.text) in error
