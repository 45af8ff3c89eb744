"""A framed card: a headline, and labelled rows that share out the lines which there is room for."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from rich.style import Style
from rich.text import Text

from logtui.reports.spans import Field
from logtui.ui.fitting import box_edge, fits_edge, wrapped, wrapped_keeping_end
from logtui.ui.styled_text import pieces_of, styled
from logtui.ui.themes import Palette

_MAX_HEADLINE_LINES = 3
_PADDING = 4
"""The cells of a row that the frame's sides and the space inside them take."""


class CardRow(NamedTuple):
    """A label, and one or more entries that each begin on a line of their own."""

    label: str
    entries: Sequence[Text]
    keeps_end: bool = False
    """Whether an entry that is cut loses its middle, because its end says why."""
    most_lines: int = 4
    """How many lines one entry may take."""
    is_optional: bool = False
    """Whether it is shown only if all other rows are whole."""


class CardRoom(NamedTuple):
    """The room for a card: its width, and the lines inside its frame."""

    width: int
    lines: int
    most_lines: int
    """How many it may take so that each of its rows has one."""


class Card(NamedTuple):
    """What a card says. `style` is that of its frame and headline, and the `tags` are set into an edge."""

    headline: str
    style: Style
    tags: Sequence[Text] = ()
    rows: Sequence[CardRow] = ()

    def framed(self, room: CardRoom, palette: Palette, more_key: str) -> list[Text]:
        """The card in its frame. `more_key`, if any, is the key that shows all of what it is about."""
        headline = styled((self.headline, self.style + Style(bold=True)))
        tags = styled((" ━ ", self.style)).join(self.tags)
        lines: list[Text] = []
        if not (fits_edge(room.width, headline) and any(row.entries for row in self.rows)):
            most = max(1, min(_MAX_HEADLINE_LINES, room.most_lines))
            lines, headline = wrapped_keeping_end(headline, room.width - _PADDING, min(2, most), most, 2), Text()
        rows, is_whole = _fitted_rows(self, room, len(lines), palette)
        more = styled((more_key, palette["key"]), (" details" if is_whole else " more", palette["muted"]))
        top_tags, bottom_tags = (tags, Text()) if fits_edge(room.width, headline, tags) else (Text(), tags)
        return [
            box_edge("┏━┓", room.width, self.style, headline, top_tags),
            *(self._between_sides(line, room.width) for line in (*lines, *rows)),
            box_edge("┗━┛", room.width, self.style, bottom_tags, more if more_key else Text()),
        ]

    def page(self, palette: Palette, width: int) -> Iterator[Text]:
        """All of the card, uncut and with no frame."""
        yield styled((self.headline, self.style))
        yield from self.tags
        yield Text()
        indent = self.label_width
        for row in self.rows:
            lines = [line for entry in row.entries for line in wrapped(entry, width - indent)]
            yield from _labelled(row.label, lines, indent, palette)

    @property
    def label_width(self) -> int:
        return max((len(row.label) + 2 for row in self.rows if row.entries), default=0)

    def _between_sides(self, line: Text, width: int) -> Text:
        inside, side = Text(" ") + line, styled(("┃", self.style))
        inside.truncate(max(0, width - 2), overflow="crop", pad=True)
        return side + inside + side


def text_row(palette: Palette, label: str, style: str, *texts: str, is_optional: bool = False) -> CardRow:
    """A row with an entry for each text that is not empty, in the style of this name."""
    entries = [styled(*pieces_of([text], palette[style], palette)) for text in texts if text]
    return CardRow(label, entries, is_optional=is_optional)


def history_rows(remarks: Sequence[Field], palette: Palette) -> list[CardRow]:
    """The rows for what is known of a cause from before: how often it was seen, and the notes on it."""
    past = (text_row(palette, remark.label, "accent", remark.text) for remark in remarks if not remark.is_note)
    return [*past, text_row(palette, "Note", "mark", *(remark.text for remark in remarks if remark.is_note))]


def _fitted_rows(card: Card, room: CardRoom, used_lines: int, palette: Palette) -> tuple[list[Text], bool]:
    """The lines of a card's rows in the room that is left, and whether they leave nothing out that is not optional."""
    width, rows = room.width - _PADDING - card.label_width, [row for row in card.rows if row.entries]
    entry_needs = [
        [min(row.most_lines, len(wrapped(entry, width))) for entry in row.entries[: room.most_lines + 1]]
        for row in rows
    ]
    needs = [0 if row.is_optional else sum(each) for row, each in zip(rows, entry_needs, strict=True)]
    available = max(room.lines - used_lines, min(sum(map(bool, needs)), room.most_lines - used_lines), 0)
    given = _dealt_out(needs, available)
    is_whole = given == needs and all(len(row.entries) <= room.most_lines for row in rows)
    for index, row in enumerate(rows):
        if row.is_optional and sum(given) + len(row.entries) <= available:
            given[index] = min(sum(entry_needs[index]), available - sum(given))
    lines: list[Text] = []
    for row, its_needs, count in zip(rows, entry_needs, given, strict=True):
        own: list[Text] = []
        for entry, most in zip(row.entries, _dealt_out(its_needs, count), strict=False):
            if most:
                own += wrapped_keeping_end(entry, width, most, most) if row.keeps_end else wrapped(entry, width, most)
        lines += _labelled(row.label, own, card.label_width, palette)
    return lines, is_whole


def _dealt_out(needs: Sequence[int], total: int) -> list[int]:
    """How many lines each gets, if `total` are dealt out in turn to those that need more."""
    turns = (index for turn in range(total) for index, need in enumerate(needs) if turn < need)
    counts = Counter(islice(turns, total))
    return [counts[index] for index in range(len(needs))]


def _labelled(label: str, lines: Sequence[Text], width: int, palette: Palette) -> Iterator[Text]:
    for index, line in enumerate(lines):
        yield styled((f"{'' if index else label:{width}}", palette["label"])) + line
