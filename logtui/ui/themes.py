"""Themes: TOML files of named colours, turned into styles."""

import math
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from rich.console import Console
from rich.style import Style

from logtui.model import Job, Outcome, Role
from logtui.reports import verdict
from logtui.settings import check_table, config_file, packaged, read_toml, theme_files
from logtui.support.errors import LogtuiError

_COLOURS = (
    *("background", "panel", "text", "muted", "border", "accent", "cursor", "selection"),
    *("cause", "consequence", "error", "warning", "success", "fold", "match", "mark"),
)
_COLOUR = re.compile(r"#[0-9a-fA-F]{6}|default|(?:bright_)?(?:black|red|green|yellow|blue|magenta|cyan|white)")
_CUBE_LEVELS = (0, 95, 135, 175, 215, 255)
_ROLES = {Role.HARMLESS: "muted", Role.SUSPECT: "error"}
"""The roles that have no colour of their own name."""
_OUTCOMES = {Outcome.SUCCEEDED: "success", Outcome.FAILED: "cause", Outcome.RUNNING: "accent", Outcome.UNKNOWN: "muted"}


@dataclass(frozen=True, eq=False)
class Palette:
    """A theme's colours. `palette[name]` is the style of a colour, or of a combination such as "strong" or "key"."""

    name: str
    is_dark: bool
    colours: Mapping[str, str]

    def __getitem__(self, name: str) -> Style:
        return self._styles[name]

    def without_colour(self) -> "Palette":
        return Palette("no colour", self.is_dark, dict.fromkeys(_COLOURS, "default"))

    def for_console(self, console: Console) -> "Palette":
        """The palette in a terminal's colours. Left to pick among 256, Rich turns a bluish dark grey into navy."""
        if console.color_system != "256":
            return self
        nearest = {name: _nearest_of_256(colour) for name, colour in self.colours.items() if colour.startswith("#")}
        return Palette(self.name, self.is_dark, {**self.colours, **nearest})

    def role(self, role: Role | None) -> Style:
        if role is None:
            return self["text"]
        return self[_ROLES.get(role, role)]

    def outcome(self, outcome: Outcome) -> Style:
        return self[_OUTCOMES[outcome]]

    def of_job(self, job: Job) -> Style:
        """The style of a job's verdict: that of its outcome, unless it is in trouble and has not failed."""
        return self["warning"] if verdict.glyph(job) == verdict.WARNING_GLYPH else self.outcome(job.outcome)

    @cached_property
    def _styles(self) -> dict[str, Style]:
        """Every style by name. Where a colour is left to the terminal, dim, reverse or underline does its work."""
        colours = self.colours
        is_default = {name for name, colour in colours.items() if colour == "default"}
        styles = {name: Style(color=colour) for name, colour in colours.items()}
        styles |= {name: Style(bgcolor=colours[name]) for name in ("background", "panel", "cursor", "selection")}
        styles |= {name: Style(dim=True) for name in is_default & {"muted", "border"}}
        styles |= {name: Style(reverse=True) for name in is_default & {"cursor", "selection"}}
        return styles | {
            "cause": styles["cause"] + Style(bold=True),
            "strong": styles["text"] + Style(bold=True),
            "key": styles["accent"] + Style(bold=True),
            "focus": styles["accent"] + Style(bold=True, reverse=True),
            "label": styles["muted"] + Style(bold=True),
            "track": Style() if "panel" in is_default else styles["panel"],
            "thumb": Style() if "border" in is_default else Style(bgcolor=colours["border"]),
            "match": styles["match"]
            + Style(reverse=True, underline=True if "cursor" in is_default else None, bold=True),
            "inactive_cursor": Style(underline=True) if "panel" in is_default else styles["panel"],
        }


def _nearest_of_256(colour: str) -> str:
    wanted = bytes.fromhex(colour[1:])
    in_cube = bytes(min(_CUBE_LEVELS, key=lambda level: abs(level - part)) for part in wanted)
    greys = (bytes([level] * 3) for level in range(8, 239, 10))
    return "#" + min(in_cube, *greys, key=lambda other: math.dist(wanted, other)).hex()


def load_palette(name: str) -> Palette:
    files = theme_files()
    if name not in files:
        raise LogtuiError(f"{config_file()}: there is no theme {name!r}; the themes are {', '.join(files)}")
    return _read_theme(name, files[name])


def _read_theme(name: str, path: Path) -> Palette:
    """Read a theme file. The colours that it leaves out come from the built-in theme that it extends."""
    table = read_toml(path, {"extends": str, "dark": bool, "colours": dict})
    colours = table.get("colours", {})
    check_table(colours, dict.fromkeys(_COLOURS, str), f"{path}: [colours]")
    for key, colour in colours.items():
        if not _COLOUR.fullmatch(colour):
            raise LogtuiError(f"{path}: {key} = {colour!r} is not a colour; write #rrggbb, default, or a name like red")
    if len(colours) == len(_COLOURS):
        return Palette(name, table.get("dark", True), colours)
    parent = table.get("extends", "dark" if table.get("dark", True) else "light")
    built_in = {file.stem: file for file in packaged("themes").glob("*.toml")}
    if parent not in built_in:
        raise LogtuiError(f"{path}: extends must name a built-in theme: {', '.join(sorted(built_in))}")
    base = _read_theme(parent, built_in[parent])
    return Palette(name, table.get("dark", base.is_dark), {**base.colours, **colours})


def default_theme(remembered: str | None) -> str:
    """The theme to use when none is named. A terminal with few colours gets its own, as red would turn magenta."""
    terminal = os.environ.get("TERM", "")
    has_many_colours = os.environ.get("COLORTERM") in ("truecolor", "24bit") or re.search("256|direct|kitty", terminal)
    return (remembered or "dark") if has_many_colours and "NO_COLOR" not in os.environ else "terminal"
