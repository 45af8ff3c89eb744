"""Lines in the form that Textual paints."""

from collections.abc import Iterable

from rich.console import Console
from rich.segment import Segment
from rich.style import Style
from rich.text import Text
from textual.strip import Strip

_CONSOLE = Console()


def to_strip(text: Text) -> Strip:
    """The line in the form that Textual paints."""
    plain, spans = text.plain, text.spans
    starts = [*(span.start for span in spans), len(plain)]
    previous_ends = [0, *(span.end for span in spans)]
    # Most lines are pieces laid end to end, which need none of Rich's work on overlapping styles.
    if starts == previous_ends and not text.style:
        return Strip([Segment(plain[start:end], _CONSOLE.get_style(style)) for start, end, style in spans])
    return Strip(text.render(_CONSOLE))


def highlighted(strip: Strip, width: int, style: Style) -> Strip:
    """The strip as a bar across the whole width, as under a cursor."""
    segments: Iterable[Segment] = strip.adjust_cell_length(width)
    if style.reverse:  # or each colour would become a block of its own
        segments = Segment.apply_style(Segment.remove_color(segments), post_style=Style(dim=False))
    return Strip(Segment.apply_style(segments, style), width)
