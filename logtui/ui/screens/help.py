"""The help: one table of a screen's keys, and a legend."""

from collections.abc import Collection, Iterator, Sequence
from itertools import groupby, zip_longest

from rich.text import Text

from logtui.ui import keys
from logtui.ui.styled_text import styled
from logtui.ui.themes import Palette

_COLUMN_WIDTH = 37
_KEYS_WIDTH = 9
_MAX_COLUMNS = 3

Legend = Sequence[tuple[Text, str]]
"""The symbols of a screen, each with what it means."""


def help_lines(
    keymap: keys.Keymap, offered: Collection[keys.Command], legend: Legend, palette: Palette, width: int
) -> Iterator[Text]:
    """The commands that are `offered`, in as many columns as fit, and then the legend."""
    groups = {name: list(_key_rows(group, offered, keymap, palette)) for name, group in keymap.commands.groups.items()}
    blocks = [[styled((name, palette["strong"])), *rows] for name, rows in groups.items() if rows]
    count = max(1, min(_MAX_COLUMNS, width // _COLUMN_WIDTH))
    for row in zip_longest(*_in_columns(blocks, count), fillvalue=Text()):
        line = Text("").join(cell + Text(" " * (_COLUMN_WIDTH - cell.cell_len)) for cell in row)
        line.rstrip()
        yield line
    yield Text()
    yield from _legend_lines(legend, palette, width)
    yield styled(
        (keys.PALETTE_KEY, palette["key"]), (" finds every command. Paste a log to open it.", palette["muted"])
    )


def _in_columns(blocks: Sequence[list[Text]], count: int) -> list[list[Text]]:
    """The blocks, in order, shared out among at most `count` columns so that the tallest is as short as can be."""
    height = max(map(len, blocks))
    while True:
        columns: list[list[Text]] = [[]]
        for block in blocks:
            if len(columns[-1]) + len(block) > height:
                columns.append([])
            columns[-1] += block
        if len(columns) <= count:
            return columns
        height += 1


def _key_rows(
    group: Sequence[keys.Command], offered: Collection[keys.Command], keymap: keys.Keymap, palette: Palette
) -> Iterator[Text]:
    for words, alike in groupby(group, key=lambda command: command.brief):
        commands = list(alike)
        if words and any(command in offered for command in commands):
            names = " ".join(keymap.key(command.id) for command in commands)
            yield styled((f" {names:{_KEYS_WIDTH - 1}} ", palette["key"]), (words, palette["text"]))


def _legend_lines(legend: Legend, palette: Palette, width: int) -> Iterator[Text]:
    """The legend's entries side by side, with none broken across two lines."""
    line = Text()
    for symbol, meaning in legend:
        entry = symbol + styled((f" {meaning}  ", palette["text"]))
        if line and line.cell_len + entry.cell_len > width:
            yield line
            line = Text()
        line += entry
    yield line
