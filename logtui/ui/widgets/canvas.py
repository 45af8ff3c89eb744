"""The base of logtui's widgets, which build their lines when the screen is drawn and then only paint them."""

from collections.abc import Iterable, Sequence
from itertools import zip_longest
from typing import Generic, TypeVar

from rich.style import Style
from rich.text import Text
from textual.geometry import Region
from textual.message import Message
from textual.strip import Strip
from textual.widget import Widget

from logtui.ui.strips import to_strip
from logtui.ui.textual_theme import palette_of
from logtui.ui.themes import Palette
from logtui.ui.widgets.commands import CursorCommands

T = TypeVar("T")

_WHEEL_ROWS = 3
_FULL_REPAINT_LINES = 8


class Canvas(Widget):
    """A widget that shows ready-made lines, so that painting it never reads a log."""

    ALLOW_SELECT = False
    FOCUS_ON_CLICK = False  # the screen decides

    class Resized(Message):
        """A canvas whose lines depend on its size has been given another size."""

    def __init__(self, id: str | None = None) -> None:
        super().__init__(id=id)
        self._strips: Sequence[Strip] = ()
        self._base_style = Style()
        self._line_width = 0

    @property
    def palette(self) -> Palette:
        return palette_of(self.app.current_theme)

    def show(self, strips: Sequence[Strip]) -> None:
        """Show these lines. Only those that differ are repainted, which keeps ssh quick."""
        changed = [y for y, (old, new) in enumerate(zip_longest(self._strips, strips)) if old != new]
        self._strips = strips
        if len(changed) >= _FULL_REPAINT_LINES:
            self.refresh()
        elif changed:
            width = self.size.width
            self.refresh(*(Region(0, y, width, 1) for y in changed))

    def show_text(self, lines: Iterable[Text], min_height: int = 0) -> None:
        self.show_and_fit([to_strip(line) for line in lines], min_height)

    def show_and_fit(self, strips: Sequence[Strip], min_height: int = 0) -> None:
        """Show these lines, and be as high as they need."""
        height = max(min_height, len(strips))
        if self.styles.height is None or self.styles.height.value != height:
            self.styles.height = height
        self.show(strips)

    def watch_has_focus(self, _has_focus: bool) -> None:
        """Skip Textual's styling anew, which is slow: a canvas shows the focus in its own lines."""

    def render_lines(self, crop: Region) -> list[Strip]:
        # The style and the size are too slow to ask Textual for line by line.
        self._base_style, self._line_width = self.rich_style, self.size.width
        return super().render_lines(crop)

    def render_line(self, y: int) -> Strip:
        strip = self._strips[y] if y < len(self._strips) else Strip([])
        return strip.adjust_cell_length(self._line_width, self._base_style).apply_style(self._base_style)


class CursorCanvas(CursorCommands, Canvas, can_focus=True):
    """A canvas that takes the focus, and has a cursor which the keys and the mouse wheel move."""

    def action_move(self, rows: int) -> None:
        self.move_cursor(rows)

    async def on_mouse_scroll_down(self) -> None:
        await self.run_action(f"move({_WHEEL_ROWS})")

    async def on_mouse_scroll_up(self) -> None:
        await self.run_action(f"move({-_WHEEL_ROWS})")


class ClickTargets(Generic[T]):
    """The things that stand side by side on one line, such as tabs or hints, by the column at which each ends."""

    def __init__(self) -> None:
        self._targets: list[tuple[int, T]] = []

    def add(self, end: int, target: T) -> None:
        """Add a target that reaches from the end of the one before it up to the column `end`."""
        self._targets.append((end, target))

    def at(self, column: int) -> T | None:
        return next((target for end, target in self._targets if column < end), None)
