"""Drawing. Text reaches the screen only through here, as styled text and never as markup."""

from collections.abc import Iterable, Sequence
from typing import Protocol, cast

from rich.console import Console
from rich.segment import Segment
from rich.style import Style
from rich.text import Span, Text
from textual.geometry import Region
from textual.strip import Strip
from textual.widget import Widget

from logtui.text.control_characters import visible
from logtui.ui.themes import Palette

Piece = tuple[str, Style]
_CONSOLE = Console()


class _Themed(Protocol):
    palette: Palette


def safe(text: str) -> str:
    return visible(text).expandtabs(4)


def styled(*pieces: Piece) -> Text:
    plain, spans = "", []
    for text, style in pieces:
        if text:
            spans.append(Span(len(plain), len(plain := plain + safe(text)), style))
    return Text(plain, spans=spans, end="")


def cell(glyph: str, style: Style) -> Strip:
    return Strip([Segment(glyph, style)], 1)


def to_strip(text: Text) -> Strip:
    plain, spans = text.plain, text.spans
    ends = [0, *(span.end for span in spans)]
    # Most lines are pieces laid end to end, which need none of Rich's work on overlapping styles.
    if ends == [*(span.start for span in spans), len(plain)] and not text.style:
        return Strip([Segment(plain[start:end], _CONSOLE.get_style(style)) for start, end, style in spans])
    return Strip(text.render(_CONSOLE))


def fitted(text: Text, width: int) -> Text:
    text = text.copy()
    text.truncate(max(1, width), overflow="ellipsis")
    return text


def wrapped(text: Text, width: int, most: int | None = None, indent: int = 0) -> list[Text]:
    """Lines broken at spaces. If there would be more than `most`, the last ends with an ellipsis."""
    if text.cell_len <= width:
        return [text]
    lines = list(text.wrap(_CONSOLE, max(8, width - indent), overflow="fold"))
    lines = [lines[0], *(Text(" " * indent) + line for line in lines[1:])]
    if most is not None and len(lines) > most:
        lines[most - 1].rstrip()
        lines[most - 1 :] = [fitted(lines[most - 1] + Text(" …"), width)]
    return lines


def spread(left: Text, right: Text, width: int) -> Text:
    """One line with `right` against the edge. If both do not fit, `left` gives way."""
    left = fitted(left, width - right.cell_len - 1) if right else fitted(left, width)
    return left + Text(" " * max(0, width - left.cell_len - right.cell_len)) + right


def highlighted(strip: Strip, width: int, style: Style) -> Strip:
    """The strip as a bar across the whole width."""
    segments: Iterable[Segment] = strip.adjust_cell_length(width)
    if style.reverse:  # or each colour would become a block of its own
        segments = Segment.remove_color(segments)
    return Strip(Segment.apply_style(segments, style), width)


def rule(title: Text, width: int, style: Style, corners: str = "──") -> Strip:
    """A horizontal line with a title set into it."""
    title = Text(" ") + fitted(title, width - 5) + Text(" ") if title else title
    return to_strip(
        styled((corners[0] + "─", style)) + title + styled(("─" * (width - 3 - title.cell_len) + corners[1], style))
    )


class Canvas(Widget):
    """A widget that shows ready-made lines."""

    ALLOW_SELECT = False

    def __init__(self, id: str | None = None) -> None:
        super().__init__(id=id)
        self._strips: Sequence[Strip] = ()
        self._base, self._width = Style(), 0

    @property
    def palette(self) -> Palette:
        return cast(_Themed, self.app).palette

    def show(self, strips: Sequence[Strip]) -> None:
        """Repaint only the lines that differ, which keeps ssh quick."""
        before, self._strips = self._strips, strips
        width = self.size.width
        changed = [y for y in range(max(len(before), len(strips))) if before[y : y + 1] != strips[y : y + 1]]
        if changed:
            self.refresh(*(Region(0, y, width, 1) for y in changed) if len(changed) < 8 else ())

    def show_text(self, lines: Iterable[Text], least: int = 0) -> None:
        """Show the lines, and be as high as they need."""
        strips = [to_strip(line) for line in lines]
        height = max(least, len(strips))
        if self.styles.height is None or self.styles.height.value != height:
            self.styles.height = height
        self.show(strips)

    def render_lines(self, crop: Region) -> list[Strip]:
        self._base, self._width = self.rich_style, self.size.width  # both are slow to ask for, line by line
        return super().render_lines(crop)

    def render_line(self, y: int) -> Strip:
        strip = self._strips[y] if y < len(self._strips) else Strip([])
        return strip.adjust_cell_length(self._width, self._base).apply_style(self._base)


def progress_bar(label: str, fraction: float, palette: Palette, width: int = 12) -> Text:
    done = round(min(1.0, fraction) * width)
    return styled(
        (f"{label} ", palette["accent"]),
        ("━" * done, palette["accent"]),
        ("─" * (width - done) + " ", palette["border"]),
    )
