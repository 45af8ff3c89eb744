"""The screen while a long log is being read."""

import threading

import pytest

from logtui.jobs import provisional
from logtui.logs.scanned_log import ScannedLog
from tests.compose import write
from tests.jobs.test_provisional import long_toil_log
from tests.ui.pilot import NARROW, WIDE, piloted, screen


@pytest.fixture
def rest_may_be_read(monkeypatch):
    """An event until which a long log's scan gets no further than its first block, as on a slow disk."""
    monkeypatch.setattr(provisional, "LONG_LOG_BYTES", 400_000)
    monkeypatch.setattr(provisional, "END_BYTES", 20_000)
    event, advance = threading.Event(), ScannedLog.advance

    def held_back(log, **options):
        is_held = provisional.is_long(log) and log.blocks and not event.wait(0.005)
        return True if is_held else advance(log, **options)

    monkeypatch.setattr(ScannedLog, "advance", held_back)
    return event


@pytest.mark.parametrize("size", [WIDE, NARROW])
@piloted
async def test_a_provisional_cause_is_marked_shown_in_place_and_then_replaced(tmp_path, rest_may_be_read, size):
    text = long_toil_log("MemoryError", "KeyError: 'x'")
    line = text.split("\n").index("\tKeyError: 'x'") + 1
    async with screen(write(tmp_path, {"leader.log": text}), size, sees=f"leader.log:{line}") as user:
        assert all(each in user.text for each in ("✖ The job raised KeyError", "provisional", " reading "))
        await user.waits_until(lambda: user.cursor.line == line)
        assert 'File "run.py"' in user.text
        for key in ("x", "i", "d", "]"):
            await user.press("w")
            await user.sees("in what has been read so far")
            await user.press(key)
            await user.sees("this needs the final verdict")
        rest_may_be_read.set()
        await user.waits_until(lambda: "provisional" not in user.text)
        assert user.cursor.line < 30


@piloted
async def test_lines_that_have_not_been_scanned_can_be_searched_and_the_cursor_stays(tmp_path, rest_may_be_read):
    write(tmp_path, {"leader.log": long_toil_log("MemoryError", "KeyError: 'x'")})
    async with screen(tmp_path, sees="leader.log:4") as user:
        await user.press("g", "/", *"00003500", "enter")
        await user.waits_until(lambda: user.cursor.line > 3500 and "1 of 1" in user.text)
        found = user.cursor
        rest_may_be_read.set()
        await user.waits_until(lambda: "provisional" not in user.text)
        assert user.cursor == found
