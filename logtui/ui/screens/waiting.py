"""The screen for a folder that is being followed and has no logs yet."""

from textual.app import ComposeResult

from logtui.ui import keys
from logtui.ui.screens.base import BaseScreen
from logtui.ui.styled_text import styled
from logtui.ui.widgets.canvas import Canvas


class WaitingScreen(BaseScreen[None]):
    """One line that names the paths in which logs are awaited."""

    KEYS = keys.WAITING
    BINDINGS = keys.bindings(KEYS)

    def compose(self) -> ComposeResult:
        yield Canvas(id="waiting")
        yield self.bottom_line

    def draw(self) -> None:
        text = styled((f" Waiting for logs in {', '.join(self.app.request.finder.arguments)}", self.palette["text"]))
        self.query_one("#waiting", Canvas).show_text([text], min_height=self.size.height - 1)
