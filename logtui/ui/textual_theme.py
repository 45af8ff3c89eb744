"""Giving a palette to Textual, for the stylesheet and for its own widgets."""

import re
from dataclasses import dataclass
from typing import Any

from textual.app import App
from textual.theme import BUILTIN_THEMES, Theme

from logtui.ui.themes import Palette


@dataclass(kw_only=True)
class _PaletteTheme(Theme):
    """A Textual theme that keeps the palette which it was made from."""

    palette: Palette


def use_palette(app: App[Any], palette: Palette) -> None:
    """Colour both logtui's own drawing and Textual's widgets with this palette."""
    theme = _as_theme(palette.for_console(app.console))
    app.register_theme(theme)
    app.theme = theme.name
    app.stylesheet.set_variables(app.get_css_variables())


def palette_of(theme: Theme) -> Palette:
    """The palette behind a theme that `use_palette` has set."""
    assert isinstance(theme, _PaletteTheme)
    return theme.palette


def _as_theme(palette: Palette) -> _PaletteTheme:
    def colour(name: str) -> str:
        return palette.colours[name] if palette.colours[name].startswith("#") else f"ansi_{palette.colours[name]}"

    is_ansi = not palette.colours["background"].startswith("#")
    variables = dict(BUILTIN_THEMES["ansi-dark"].variables) if is_ansi else {}
    if set(palette.colours.values()) == {"default"}:
        variables = {name: re.sub(r"ansi_\w+", "ansi_default", value) for name, value in variables.items()}
    variables |= {f"logtui-{name}": colour(name) for name in ("cursor", "border", "panel")}
    variables["logtui-cursor-style"] = "underline" if palette.colours["cursor"] == "default" else "none"
    return _PaletteTheme(
        name=f"logtui-{palette.name}",
        primary=colour("accent"),
        secondary=colour("fold"),
        accent=colour("accent"),
        warning=colour("warning"),
        error=colour("cause"),
        success=colour("success"),
        foreground=colour("text"),
        background=colour("background"),
        surface=colour("background"),
        panel=colour("panel"),
        dark=palette.is_dark,
        ansi=is_ansi,
        variables=variables,
        palette=palette,
    )
