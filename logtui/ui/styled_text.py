"""Building lines of styled text. Text reaches the screen only through here, and never as markup."""

from collections.abc import Iterable, Iterator

from rich.style import Style
from rich.text import Span, Text

from logtui.reports.spans import Citation, Phrase
from logtui.support.formatting import shorten
from logtui.text.control_characters import visible
from logtui.ui.themes import Palette

Piece = tuple[str, Style]
_PROGRESS_BAR_WIDTH = 12
_MAX_CITATION_CHARACTERS = 60
_MAX_SPAN_CHARACTERS = 600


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


def pieces_of(spans: Iterable[str], style: Style, palette: Palette) -> Iterator[Piece]:
    """Yield a document's spans as pieces of bounded length: citations in the accent colour, and the rest in `style`."""
    for span in spans:
        if isinstance(span, Phrase):
            yield from pieces_of(span.spans, style, palette)
        elif isinstance(span, Citation):
            yield shorten(span, _MAX_CITATION_CHARACTERS), palette["accent"]
        else:
            yield shorten(span, _MAX_SPAN_CHARACTERS), style


def highlight_spans(text: Text, spans: Iterable[tuple[int, int]], style: Style) -> None:
    """Add a style to each (start, end) range of the text."""
    for start, end in spans:
        text.stylize(style, start, end)


def progress_bar(label: str, fraction: float, palette: Palette) -> Text:
    """A label, and a short bar that is filled to this fraction."""
    done = round(min(1.0, fraction) * _PROGRESS_BAR_WIDTH)
    return styled(
        (f"{label} ", palette["accent"]),
        ("━" * done, palette["accent"]),
        ("─" * (_PROGRESS_BAR_WIDTH - done) + " ", palette["border"]),
    )
