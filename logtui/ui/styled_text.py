"""Building and fitting lines of styled text. Text reaches the screen only through here, and never as markup."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import islice

from rich.console import Console
from rich.segment import Segment
from rich.style import Style
from rich.text import Span, Text
from textual.strip import Strip

from logtui.text.control_characters import visible
from logtui.ui.themes import Palette

Piece = tuple[str, Style]
_CONSOLE = Console()


def safe(text: str) -> str:
    """The text with control characters made visible and tabs expanded, so that a terminal only prints it."""
    return visible(text).expandtabs(4)


def styled(*pieces: Piece) -> Text:
    """One line made of these pieces, each in its own style. Empty pieces are left out."""
    plain, spans = "", []
    for text, style in pieces:
        if text:
            start = len(plain)
            plain += safe(text)
            spans.append(Span(start, len(plain), style))
    return Text(plain, spans=spans, end="")


def highlight_spans(text: Text, spans: Iterable[tuple[int, int]], style: Style) -> None:
    """Add a style to each (start, end) range of the text."""
    for start, end in spans:
        text.stylize(style, start, end)


def fitted(text: Text, width: int) -> Text:
    """A copy that is at most `width` cells wide, and ends with an ellipsis if it was cut."""
    text = text.copy()
    text.truncate(max(1, width), overflow="ellipsis")
    return text


def wrapped(text: Text, width: int, max_lines: int | None = None, indent: int = 0) -> list[Text]:
    """The text broken at spaces into lines. If there would be too many, the last ends with an ellipsis."""
    if text.cell_len <= width:
        return [text]
    first, *rest = text.wrap(_CONSOLE, max(8, width - indent), overflow="fold")
    lines = [first, *(Text(" " * indent) + line for line in rest)]
    if max_lines is not None and len(lines) > max_lines:
        last = lines[max_lines - 1]
        last.rstrip()
        lines[max_lines - 1 :] = [fitted(last + Text(" …"), width)]
    return lines


def cut_to_fit(paragraphs: Sequence[Text], width: int, height: int) -> list[Text]:
    """The first paragraphs, wrapped into at most `height` lines. The lines are dealt out to them in turn."""
    needed = [len(wrapped(paragraph, width, indent=1)) for paragraph in paragraphs[:height]]
    turns = (index for turn in range(height) for index, count in enumerate(needed) if turn < count)
    lines = []
    for index, count in Counter(islice(turns, height)).items():
        lines += wrapped(paragraphs[index], width, count, indent=1) if count > 1 else [fitted(paragraphs[index], width)]
    return lines


def left_and_right(left: Text, right: Text, width: int) -> Text:
    """One line with `right` against the right edge. If both do not fit, `left` is cut."""
    left = fitted(left, width - right.cell_len - 1) if right else fitted(left, width)
    return left + Text(" " * max(0, width - left.cell_len - right.cell_len)) + right


def progress_bar(label: str, fraction: float, palette: Palette, width: int = 12) -> Text:
    done = round(min(1.0, fraction) * width)
    return styled(
        (f"{label} ", palette["accent"]),
        ("━" * done, palette["accent"]),
        ("─" * (width - done) + " ", palette["border"]),
    )


def to_strip(text: Text) -> Strip:
    """The line in the form that Textual paints."""
    plain, spans = text.plain, text.spans
    starts = [*(span.start for span in spans), len(plain)]
    previous_ends = [0, *(span.end for span in spans)]
    # Most lines are pieces laid end to end, which need none of Rich's work on overlapping styles.
    if starts == previous_ends and not text.style:
        return Strip([Segment(plain[start:end], _CONSOLE.get_style(style)) for start, end, style in spans])
    return Strip(text.render(_CONSOLE))


def cell(glyph: str, style: Style) -> Strip:
    """A strip of one character."""
    return Strip([Segment(glyph, style)], 1)


def highlighted(strip: Strip, width: int, style: Style) -> Strip:
    """The strip as a bar across the whole width, as under a cursor."""
    segments: Iterable[Segment] = strip.adjust_cell_length(width)
    if style.reverse:  # or each colour would become a block of its own
        segments = Segment.remove_color(segments)
    return Strip(Segment.apply_style(segments, style), width)


def titled_line(title: Text, width: int, style: Style, corners: str = "──") -> Strip:
    """A horizontal line with a title set into it."""
    if title:
        title = Text(" ") + fitted(title, width - 5) + Text(" ")
    left, right = corners[0] + "─", "─" * (width - 3 - title.cell_len) + corners[1]
    return to_strip(styled((left, style)) + title + styled((right, style)))
