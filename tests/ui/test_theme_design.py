"""The built-in themes: each names all of its colours, can be read, and keeps its meanings apart."""

import math
import tomllib
from itertools import combinations

import pytest

from logtui.ui.themes import load_palette
from tests.compose import ROOT

INKS = ("text", "muted", "accent", "cause", "consequence", "error", "warning", "success", "fold", "mark")


def linear(colour):
    """The red, green and blue light of an sRGB colour."""
    parts = (part / 255 for part in bytes.fromhex(colour[1:]))
    return [part / 12.92 if part <= 0.04045 else ((part + 0.055) / 1.055) ** 2.4 for part in parts]


def contrast(*colours):
    """WCAG's contrast ratio of two colours."""
    luminances = (0.2126 * red + 0.7152 * green + 0.0722 * blue for red, green, blue in map(linear, colours))
    darker, lighter = sorted(luminances)
    return (lighter + 0.05) / (darker + 0.05)


def without_red_and_green(colour):
    """A colour as two numbers, for an eye that cannot tell red from green: its yellow light and its blue."""
    red, green, blue = linear(colour)
    return math.sqrt(0.3 * red + 0.7 * green), math.sqrt(blue)


@pytest.mark.parametrize("path", sorted((ROOT / "themes").glob("*.toml")), ids=lambda path: path.stem)
def test_no_theme_borrows_a_colour_from_another(path):
    assert tomllib.loads(path.read_text())["colours"] == load_palette(path.stem).colours


@pytest.mark.parametrize("name", ["dark", "light", "colour-blind"])
@pytest.mark.parametrize(("ground", "least"), [("background", 4.5), ("panel", 4.5), ("cursor", 3), ("selection", 3)])
def test_every_ink_can_be_read_on_every_ground(name, ground, least):
    colours = load_palette(name).colours
    assert [ink for ink in INKS if contrast(colours[ink], colours[ground]) < least] == []


@pytest.mark.parametrize(("name", "are_apart"), [("colour-blind", True), ("dark", False)])
def test_the_colour_blind_theme_keeps_outcomes_apart_without_red_and_green(name, are_apart):
    colours = load_palette(name).colours
    seen = [without_red_and_green(colours[each]) for each in ("cause", "warning", "success", "accent")]
    assert (min(math.dist(*pair) for pair in combinations(seen, 2)) > 0.2) is are_apart
