"""The commands that change how a job's logs look."""

from logtui.support.errors import LogtuiError
from logtui.ui.commands.base import JobCommands
from logtui.ui.widgets.time_column import TimeMode


class DisplayCommands(JobCommands):
    """Folding, wrapping, zooming, merging, widening, and choosing what the time column shows."""

    def action_fold(self) -> None:
        state, row = self.state, self.state.pane.row
        fold = state.view.toggle(row.first) if row else None
        if fold is None:
            raise LogtuiError("There is no fold here")
        state.pause()
        state.pane.position.cursor = fold.first

    def action_fold_all(self) -> None:
        options = self.state.session.view_options
        self.state.set_view_options(options._replace(folding=not options.folding))
        self.state.pane.position.top = None
        self.show_message("All folds are open" if options.folding else "All folds are closed")

    def action_wrap(self) -> None:
        options = self.state.display_options
        self.state.display_options = options._replace(wrap=not options.wrap)
        self.state.pane.position.shift = 0

    def action_zoom(self) -> None:
        if self.state.is_merged:
            raise LogtuiError("The merged logs have the whole screen already")
        self.state.is_zoomed = not self.state.is_zoomed

    def action_merge(self) -> None:
        state, place = self.state, self.state.cursor
        state.is_untouched = False
        state.set_view_options(state.session.view_options._replace(is_merged=not state.is_merged))
        if place and not state.is_following and (not state.is_merged or place.log in state.session.names_to_merge()):
            state.go_to(place)

    def action_widen(self) -> None:
        """Show all lines of the logs that many jobs share, or only the job's own again."""
        state, options = self.state, self.state.session.view_options
        names = [*state.session.snapshot.shared_log_names, *state.job.lines_in_shared_logs]
        if not names:
            raise LogtuiError("No log here is shared with other jobs; give logtui such a log beside the job")
        state.pause()
        state.set_view_options(options._replace(is_widened=not options.is_widened))
        name = state.other_file if state.other_file in names else names[0]
        if not state.is_merged and not (state.cursor and state.cursor.log == name):
            state.go_to_same_moment(name)

    def action_time(self) -> None:
        state, modes = self.state, list(TimeMode)
        mode = modes[(modes.index(state.display_options.time) + 1) % len(modes)]
        state.display_options = state.display_options._replace(time=mode)
        view, caveat = state.attempt_pane.view, ""
        if mode is TimeMode.WALL and view and not state.is_merged and view.log.format.has_relative_clock:
            is_start_known = state.attempt and state.attempt.time and not state.other_file
            caveat = ", counted from the try's start" if is_start_known else "; nothing says when this log began"
        self.show_message(f"Time: {mode}{caveat}")
