"""The first line of a screen."""

from collections.abc import Iterable

from rich.text import Text

from logtui.ui.fitting import abbreviated, left_and_right
from logtui.ui.widgets.canvas import Canvas


class TitleBar(Canvas):
    """A line that says what the screen shows, and at the right what logtui is busy with."""

    def draw(self, title: Text, activity: Text, width: int, keep: Iterable[tuple[int, int]] = ()) -> None:
        """The title gives way to the activity, and loses the middles of its ids but for the ranges to `keep`."""
        self.show_text([left_and_right(abbreviated(title, width - activity.cell_len - 1, keep), activity, width)])
