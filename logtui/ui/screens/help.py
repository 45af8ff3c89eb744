"""The help page."""

from collections.abc import Iterator, Mapping
from itertools import zip_longest

from rich.text import Text

from logtui.model import Role
from logtui.ui import keys
from logtui.ui.themes import Palette
from logtui.ui.widgets.canvas import styled

_COLUMN = 72
_MEANINGS = {
    Role.CAUSE: "the cause",
    Role.CONSEQUENCE: "consequence",
    Role.ERROR: "error",
    Role.WARNING: "warning",
    Role.HARMLESS: "harmless",
}


def help_lines(commands: keys.Commands, keymap: Mapping[str, str], palette: Palette, width: int) -> Iterator[Text]:
    legend = [
        piece
        for role, meaning in _MEANINGS.items()
        for piece in ((f"{role.glyph} ", palette.role(role)), (f"{meaning}  ", palette["text"]))
    ]
    yield styled(*legend, ("▸ ", palette["fold"]), ("fold", palette["text"]))
    yield Text()
    groups = [
        [styled((name, palette["strong"])), *(_line(c, keymap, palette) for c in group), Text()]
        for name, group in commands.items()
    ]
    half = (len(groups) + 1) // 2 if width >= 2 * _COLUMN else len(groups)
    columns = ([line for group in side for line in group] for side in (groups[:half], groups[half:]))
    for left, right in zip_longest(*columns, fillvalue=Text()):
        yield left + Text(" " * (_COLUMN + 2 - left.cell_len)) + right if right else left
    yield styled(("Ctrl+P lists every command. The mouse clicks, scrolls and selects lines.", palette["muted"]))
    yield styled(("To change a key, put its command's name under [keys] in config.toml.", palette["muted"]))


def _line(command: keys.Command, keymap: Mapping[str, str], palette: Palette) -> Text:
    names = " ".join(keys.key_names(command, keymap))
    padding = " " * max(1, _COLUMN - 16 - len(command.help) - len(command.id))
    return styled(
        (f" {names:15}", palette["key"]), (command.help + padding, palette["text"]), (command.id, palette["muted"])
    )
