"""A log is cut into the messages that a reader takes together. The logs are composed."""

import random

import pytest

from logtui.logs.messages import MessageCutter
from logtui.logs.shapes import matches_any, shapes
from logtui.verdict.citing import read_message
from tests.compose import TRACEBACK, WORK, session, write

CITED = " <-- cited"
NEXT_LINES = ["* Try:", "==== summary ====", "⎯⎯⎯[1/1]⎯"]
"""Lines at which the shapes with `until` end."""


@pytest.fixture
def cut(tmp_path):
    """Gives the message that starts at a line of a text, and the number of the line that is cited for it."""

    def cut_at(text, first=1, name="a.log"):
        with session(write(tmp_path, {name: text})) as opened:
            (log,) = opened.reader.logs.all()
            message = MessageCutter(log).message_at(first, log.last_scanned_line)
            read = read_message(log, message)
            return message, read and read.line

    return cut_at


@pytest.mark.parametrize("shape", shapes().values(), ids=lambda shape: shape.name)
def test_each_shape_cuts_its_sample_and_cites_the_marked_line(cut, shape):
    lines = shape.sample.split("\n")
    after = next((line for line in NEXT_LINES if matches_any(shape.until, line)), "the next thing")
    message, cited = cut("\n".join(["=" * 20, *(line.removesuffix(CITED) for line in lines), after, ""]), 2)
    assert (message.shape, message.last) == (shape, len(lines) + 1)
    marked = next((number for number, line in enumerate(lines, 2) if line.endswith(CITED)), 2)
    assert cited == (None if shape.ignored else marked)


@pytest.mark.parametrize(
    ("text", "last", "cited"),
    [
        ("Error in f(x) : \n  the grid is empty\nCalls: g -> f\nExecution halted\n", 3, 2),
        ("Fatal error:\nThe topology has 3 atoms and\nthe coordinates 4\nMore output\n", 3, 2),
        ("a.c:3:9: error: 'x' undeclared\n    3 |   return x;\n      |          ^\ncc b.c\n", 3, 1),
        ("Error: no start\n\nCaused by:\n    0: no engine\n    1: the tank is dry\nbye\n", 5, 5),
        ('Exception in thread "main" a.Outer: no\n\tat a.B.c(B.java:1)\nCaused by: a.Inner: gone\nbye\n', 3, 3),
        ("2025-01-09 03:00:01 ERROR no mesh\n2025-01-09 03:00:02    indented work\n", 1, 1),
        ("ERROR no mesh\n| a | table |\n", 1, 1),
        ("ERROR no mesh\n" + " indented work\n" * 50 + WORK, 41, 1),
    ],
)
def test_what_continues_any_message(cut, text, last, cited):
    message, line = cut(text)
    assert (message.last, line) == (last, cited)


@pytest.mark.parametrize(
    "above",
    ["WARNING: the disk is slow\n", "a.py:3: FutureWarning: it will go\n  call()\nloading\n", "Usage: run FILE\n"],
)
@pytest.mark.parametrize("error", [f"{TRACEBACK}KeyError: 'x'\n", "ERROR: no mesh\n"])
def test_no_message_swallows_the_error_below_it(cut, above, error):
    assert cut(above + error)[0].last <= above.count("\n")


def test_the_lines_of_other_processes_are_passed_over(cut):
    lines = f"{TRACEBACK}KeyError: 'x'".split("\n")
    message, cited = cut("".join(f"[rank0]: {line}\n[rank1]: step 4\n" for line in lines))
    assert ([line.number for line, _ in message.parts], cited) == ([1, 3, 5, 7], 7)


def test_a_numbered_item_is_not_taken_for_the_label_of_a_task(cut):
    assert cut("Warning messages:\n1: In f() :\n  cannot open it\nDone\n", name="slurm-1.out")[0].last == 3


@pytest.mark.parametrize("relay", ["#12 3.41 ", "     [exec] ", "[1,0]<stderr>:", "{subprocess.py:78} INFO - "])
def test_a_message_that_another_program_passes_on_is_read_the_same(cut, relay):
    message, cited = cut("".join(f"{relay}{line}\n" for line in f"{TRACEBACK}KeyError: 'x'\nbye".split("\n")))
    assert (message.last, cited) == (4, 4)


@pytest.mark.parametrize("seed", range(5))
def test_any_mixture_of_shapes_is_cut_and_cited_within_bounds(tmp_path, seed):
    pool = [line.removesuffix(CITED) for shape in shapes().values() for line in shape.sample.split("\n")]
    with session(write(tmp_path, {"a.log": "\n".join(random.Random(seed).choices(pool, k=200)) + "\n"})) as opened:
        (log,) = opened.reader.logs.all()
        cutter = MessageCutter(log)
        for first in (line for line in range(1, 190) if cutter.line(line).text):
            message = cutter.message_at(first, first + 10)
            read = read_message(log, message)
            assert first == message.first <= (read.line if read else first) <= message.last <= first + 10
