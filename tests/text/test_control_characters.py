"""No printed form lets a log or a file's name steer the terminal."""

import sys

import pytest

from tests.compose import failed_job, restore_log, write
from tests.unsafe_characters import is_unsafe, unsafe_in

MODES = ["--summary", "--print", "--markdown", "--json"]


@pytest.mark.parametrize("mode", MODES)
def test_no_escape_sequence_gets_out(logtui, tmp_path, mode):
    evil = "\x1b]0;x\x07\x1b[2J\x1b\x9b31m\u202e\x08."
    log = restore_log(f"{evil}File {evil} has bad size 2 (expect 1)\x9b\x1b")
    # A CR hides what comes before it, so it starts each line.
    folder = write(tmp_path / f"{evil}\r.", {"restore.log": log.replace("\n(", "\n10%\r(")})
    out = logtui(folder, mode).out
    assert "bad size" in out
    assert not unsafe_in(out)


@pytest.fixture(scope="module")
def every_unsafe_character():
    return "".join(filter(is_unsafe, map(chr, range(sys.maxunicode + 1))))


@pytest.mark.parametrize("mode", MODES)
def test_no_unsafe_character_in_a_cause_gets_out(logtui, tmp_path, every_unsafe_character, mode):
    # UTF-8 has no surrogates, and a CR would hide all that comes before it.
    characters = every_unsafe_character.encode(errors="ignore").decode().replace("\r", "")
    out = logtui(failed_job(tmp_path, f"Before {characters} after"), mode).out
    assert " after" in out
    assert not unsafe_in(out)
