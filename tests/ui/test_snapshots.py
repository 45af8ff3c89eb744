"""Each screen's text and colours, compared with those that are recorded in tests/ui/snapshots/.

After a change that is meant to alter them, record them again and read the diff: LOGTUI_RECORD=1 make test
"""

import os
import re
from contextlib import suppress
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import pytest

from logtui.incidents.incident_file import IncidentFile
from logtui.reports.incident_example import ExampleWriter
from tests.compose import ROOT
from tests.ui.pilot import piloted, screen

SNAPSHOTS = Path(__file__).with_name("snapshots")
SMALL, LARGE = (80, 24), (160, 45)
EFFECTS = ("bold", "dim", "reverse", "underline")


class Scene(NamedTuple):
    """How to get to a screen: what to open, the words that show that it has been read, and the keys to press."""

    path: str | None
    sees: str
    keys: tuple[str, ...] = ()
    theme: str = "dark"


FLOAT, TREE = Scene("samples/file-grew", "7,175 lines"), Scene("samples/many-jobs", "following")
SCENES = {
    "job": FLOAT,
    "job-light": FLOAT._replace(theme="light"),
    "job-colour-blind": FLOAT._replace(theme="colour-blind"),
    "job-terminal": FLOAT._replace(theme="terminal"),
    "job-filtered": FLOAT._replace(keys=("!", "/", *"size")),
    "job-merged": FLOAT._replace(keys=("M",)),
    "job-succeeded": Scene("samples/second-try-works", "Succeeded"),
    "workflow": Scene("samples/toil-run", "library frames"),
    "ci": Scene("samples/buildkite-builds/412", "did not answer"),
    "triage": TREE,
    "triage-jobs": TREE._replace(keys=("j", "tab", "j")),
    "incidents": Scene(None, "6 incidents"),
    "help": FLOAT._replace(keys=("?",)),
    "palette": FLOAT._replace(keys=("ctrl+p",)),
    "tries": FLOAT._replace(keys=("a",)),
    "tasks": Scene("samples/snakemake-run", "FileNotFoundError", ("a",)),
    "triage-by-instance": TREE._replace(keys=("v",)),
    "verdict": FLOAT._replace(keys=("i",)),
    "export": FLOAT._replace(keys=("x",)),
    "rule": FLOAT._replace(keys=("r",)),
    "waiting": Scene("empty", "Waiting for logs"),
}


def snapshot_of(user):
    """The screen's text, and below it each row's styles by the theme's names, with how many cells each covers."""
    names = {colour: name for name, colour in reversed(user.app.screen.palette.colours.items())}

    def name_of(colour):
        value = colour.name if colour else "default"
        return names.get(value, value)

    def describe(style, character):
        ground = f"/{name_of(style.bgcolor)}".replace("/background", "")
        if character == " " and not (style.reverse or style.underline):
            return f"_{ground}"
        return "+".join([name_of(style.color), *(effect for effect in EFFECTS if getattr(style, effect))]) + ground

    rows = []
    for number, strip in enumerate(user.strips, 1):
        looks = (describe(segment.style, segment.text.strip()[:1] or " ") for segment in strip for _ in segment.text)
        rows.append(f"{number:2} " + " ".join(f"{look}:{len(list(same))}" for look, same in groupby(looks)))
    text = re.sub(r"as of \d\d:\d\d:\d\d", "as of 00:00:00", user.text)
    return "".join(f"{line.rstrip()}\n" for line in [*text.split("\n"), "", *rows])


@pytest.fixture
def options(scene, logtui, tmp_path, monkeypatch):
    """What else the scene's request needs, in surroundings that are the same everywhere."""
    monkeypatch.setenv("COLORTERM", "truecolor")
    monkeypatch.delenv("NO_COLOR", raising=False)
    monkeypatch.setattr("logtui.ui.incidents.screen.days_since_last", lambda _: "3 days since the last incident")
    monkeypatch.chdir(ROOT)
    if scene == "waiting":
        (tmp_path / "empty").mkdir()
        monkeypatch.chdir(tmp_path)
        return {"follow": True}
    if scene == "incidents":
        logtui(TREE.path, "--incidents", tmp_path / "incidents.db")
        return {"incidents": IncidentFile(tmp_path / "incidents.db", ExampleWriter({}))}
    return {}


@pytest.mark.parametrize("size", [SMALL, LARGE], ids="{0[0]}x{0[1]}".format)
@pytest.mark.parametrize("scene", SCENES)
@piloted
async def test_the_screen_is_as_recorded(scene, size, options):
    (path, sees, keys, theme), recorded = SCENES[scene], SNAPSHOTS / f"{scene}-{size[0]}x{size[1]}.txt"
    async with screen(path, size, sees=sees, theme=theme, **options) as user:
        await user.press(*keys)
        if os.environ.get("LOGTUI_RECORD"):
            await user.pilot.pause(2)
            recorded.write_text(snapshot_of(user))
        with suppress(AssertionError):  # the comparison below shows the difference
            await user.waits_until(lambda: snapshot_of(user) == recorded.read_text())
        assert snapshot_of(user) == recorded.read_text()
