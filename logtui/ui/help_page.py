"""The text of the help page, which lists a screen's commands and keys."""

from collections.abc import Iterator, Sequence
from itertools import groupby, zip_longest

from rich.text import Text

from logtui.model import Role
from logtui.ui import keys
from logtui.ui.styled_text import styled
from logtui.ui.themes import Palette

_COLUMN_WIDTH = 38
_KEYS_WIDTH = 10
_NAME_WIDTH = 18
_LEGEND = (Role.CAUSE, Role.SUSPECT, Role.CONSEQUENCE, Role.ERROR, Role.WARNING, Role.HARMLESS)


def help_lines(keymap: keys.Keymap, palette: Palette, width: int) -> Iterator[Text]:
    """The help page: the commands in as many columns as fit, what the glyphs mean, and the commands' names."""
    blocks = [
        [styled((name, palette["strong"])), *_key_lines(group, keymap, palette), Text()]
        for name, group in keymap.groups.items()
    ]
    columns = max(1, width // _COLUMN_WIDTH)
    for row in zip_longest(*_in_columns(blocks, columns), fillvalue=Text()):
        line = Text("").join(cell + Text(" " * (_COLUMN_WIDTH - cell.cell_len)) for cell in row)
        line.rstrip()
        yield line
    yield _legend(palette)
    yield styled(("Paste a thread or a log to open it. Ctrl+P finds a command. The mouse works.", palette["muted"]))
    yield Text()
    yield styled(("All keys, with the names by which [keys] in config.toml changes them", palette["strong"]))
    names = [_name_and_keys(command, keymap, palette) for command in keys.flat(keymap.groups)]
    yield from (Text("").join(names[start : start + columns]) for start in range(0, len(names), columns))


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


def _key_lines(group: Sequence[keys.Command], keymap: keys.Keymap, palette: Palette) -> Iterator[Text]:
    for words, commands in groupby(group, key=lambda command: command.brief or command.help):
        names = " ".join(keymap.key(command.id) for command in commands)
        yield styled((f" {names:{_KEYS_WIDTH - 1}} ", palette["key"]), (words, palette["text"]))


def _name_and_keys(command: keys.Command, keymap: keys.Keymap, palette: Palette) -> Text:
    name = f" {command.id:{_NAME_WIDTH}}"
    names = " ".join(keymap.all_keys(command.id)) or "none"
    return styled((name, palette["muted"]), (f"{names:{_COLUMN_WIDTH - len(name)}}", palette["key"]))


def _legend(palette: Palette) -> Text:
    legend = Text()
    for role in _LEGEND:
        legend += styled((f"{role.glyph} ", palette.role(role)), (f"{role}  ", palette["text"]))
    return legend + styled(("▸ ", palette["fold"]), ("fold", palette["text"]))
