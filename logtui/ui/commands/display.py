"""The commands that change how a job's logs look."""

from logtui.errors import LogtuiError
from logtui.ui.commands.base import JobCommands
from logtui.ui.widgets.row_painter import TimeMode


class DisplayCommands(JobCommands):
    """Folding, wrapping, zooming, and choosing what the time column shows."""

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
        self.state.is_zoomed = not self.state.is_zoomed

    def action_time(self) -> None:
        state, modes = self.state, list(TimeMode)
        mode = modes[(modes.index(state.display_options.time) + 1) % len(modes)]
        state.display_options = state.display_options._replace(time=mode)
        view, caveat = state.attempt_pane.view, ""
        if mode is TimeMode.WALL and view and view.log.format.has_relative_clock:
            is_start_known = state.attempt and state.attempt.time and not state.other_file
            caveat = ", counted from the try's start" if is_start_known else "; nothing says when this log began"
        self.show_message(f"Time: {mode}{caveat}")
