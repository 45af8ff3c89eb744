"""The text of the help page, which lists a screen's commands and keys."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, zip_longest

from rich.text import Text

from logtui.model import Role
from logtui.ui import keys
from logtui.ui.styled_text import styled
from logtui.ui.themes import Palette

_COLUMN_WIDTH = 72
_KEYS_WIDTH = 15
_MEANINGS = {
    Role.CAUSE: "the cause",
    Role.SUSPECT: "a suspect",
    Role.CONSEQUENCE: "consequence",
    Role.ERROR: "error",
    Role.WARNING: "warning",
    Role.HARMLESS: "harmless",
}


def help_lines(groups: keys.CommandGroups, keymap: Mapping[str, str], palette: Palette, width: int) -> Iterator[Text]:
    """The help page: what the glyphs mean, and then the commands, in two columns if there is room."""
    yield _legend(palette)
    yield Text()
    blocks = [
        [styled((name, palette["strong"])), *(_command_line(command, keymap, palette) for command in group), Text()]
        for name, group in groups.items()
    ]
    on_the_left = _most_even_split(list(map(len, blocks))) if width >= 2 * _COLUMN_WIDTH else len(blocks)
    for left, right in zip_longest(chain(*blocks[:on_the_left]), chain(*blocks[on_the_left:]), fillvalue=Text()):
        yield left + Text(" " * (_COLUMN_WIDTH + 2 - left.cell_len)) + right if right else left
    yield styled(("Ctrl+P lists every command. The mouse clicks, scrolls and selects lines.", palette["muted"]))
    yield styled(("To change a key, put its command's name under [keys] in config.toml.", palette["muted"]))


def _most_even_split(heights: Sequence[int]) -> int:
    """How many blocks of these heights to put in the left column, so that the taller column is as short as can be."""
    return min(range(1, len(heights) + 1), key=lambda count: max(sum(heights[:count]), sum(heights[count:])))


def _legend(palette: Palette) -> Text:
    legend = Text()
    for role, meaning in _MEANINGS.items():
        legend += styled((f"{role.glyph} ", palette.role(role)), (f"{meaning}  ", palette["text"]))
    return legend + styled(("▸ ", palette["fold"]), ("fold", palette["text"]))


def _command_line(command: keys.Command, keymap: Mapping[str, str], palette: Palette) -> Text:
    names = " ".join(keys.key_names(command, keymap))
    padding = " " * max(1, _COLUMN_WIDTH - 1 - _KEYS_WIDTH - len(command.help) - len(command.id))
    return styled(
        (f" {names:{_KEYS_WIDTH}}", palette["key"]),
        (command.help + padding, palette["text"]),
        (command.id, palette["muted"]),
    )
