"""The fixtures of release 7d59fa9, and the program on a terminal with true colour."""

import json
import shlex
from pathlib import Path

from tests.compose import SAMPLES
from tests.terminal import LOGTUI, terminal

RELEASE = Path(__file__).with_name("7d59fa9")
GREW = SAMPLES / "file-grew"


def text(name):
    return (RELEASE / name).read_text(encoding="utf-8")


def recorded(name):
    return json.loads(text(name))


def screen(*arguments):
    return terminal(f"{LOGTUI} {shlex.join(map(str, arguments))}", COLORTERM="truecolor")


def draws_in(run, colour):
    """Wait until something is drawn in or on this `#rrggbb`."""
    run.until(lambda: b"8;2;%d;%d;%d" % tuple(bytes.fromhex(colour[1:])) in run.output)


def within(today, then):
    """Today's JSON without the fields that were added since."""
    if isinstance(today, dict) and isinstance(then, dict):
        return {name: within(value, then[name]) for name, value in today.items() if name in then}
    if isinstance(today, list) and isinstance(then, list) and len(today) == len(then):
        return list(map(within, today, then))
    return today
