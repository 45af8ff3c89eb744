"""No printed form lets a log or a file's name steer the terminal."""

import re

import pytest

from tests.compose import failed_job


@pytest.mark.parametrize("mode", ["--summary", "--print", "--markdown", "--json"])
def test_no_escape_sequence_gets_out(logtui, tmp_path, mode):
    evil = "\x1b]0;x\x07\x1b[2J\x1b\x9b31m\u202e\x08\r."
    out = logtui(failed_job(tmp_path / evil, f"{evil}File {evil} has bad size 2 (expect 1)\x9b\x1b"), mode).out
    assert not re.search("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202e]", out)
