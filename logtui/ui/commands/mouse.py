"""The job screen's responses to the mouse."""

from logtui.ui.commands.base import JobCommands
from logtui.ui.widgets.job_header import VerdictPanel
from logtui.ui.widgets.log_pane import LogPane
from logtui.ui.widgets.timeline import TimelineBar


class MouseHandlers(JobCommands):
    """The handlers of clicks on the verdict and the timeline, and of clicks, drags and the wheel in a pane."""

    async def on_verdict_panel_clicked(self, _: VerdictPanel.Clicked) -> None:
        await self.run_action("verdict")

    def on_timeline_bar_point_clicked(self, message: TimelineBar.PointClicked) -> None:
        with self.handling_input():
            self.go_to(message.place)

    def on_log_pane_line_clicked(self, message: LogPane.LineClicked) -> None:
        with self.handling_input():
            if message.ends_selection:
                message.pane.position.anchor = None
            if message.line is not None:
                message.pane.jump(message.line)
            self.state.cursor_moved(message.pane)

    def on_log_pane_dragged(self, message: LogPane.Dragged) -> None:
        position = message.pane.position
        if message.line != position.cursor:
            with self.handling_input():
                position.anchor = position.anchor or position.cursor
                message.pane.jump(message.line)
                self.state.cursor_moved(message.pane)

    def on_log_pane_lines_scrolled(self, message: LogPane.LinesScrolled) -> None:
        with self.handling_input():
            message.pane.move(message.rows, scroll=True)
            self.state.cursor_moved(message.pane)

    async def on_log_pane_fold_clicked(self, message: LogPane.FoldClicked) -> None:
        if message.pane.position.anchor is None:  # or the click was the end of a drag
            await self.run_action("fold")

    def on_log_pane_tab_clicked(self, message: LogPane.TabClicked) -> None:
        with self.handling_input():
            self.state.pause()
            if isinstance(message.tab, str):
                self.state.open_file(message.tab)
            else:
                self.state.show_attempt(message.tab)
