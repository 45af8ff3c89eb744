"""A scan that has taken half a line for a whole one."""

import os

import pytest

from tests.compose import TRACEBACK, WORK, Events, append, banner, restore_log, session, write
from tests.jobs.test_following import lines, update


@pytest.mark.parametrize(
    ("name", "text", "cut_before"),
    [
        ("restore.log", restore_log(), "92 (expect"),
        ("job.events", str(Events().float(1).fail()), "store: exit status"),
        ("slurm-51.out", WORK + banner(" DUE TO TIME LIMIT"), " LIMIT"),
        ("a.log", f"{WORK}{TRACEBACK}ValueError: could not write: No space left on device\n", "space left"),
    ],
    ids=["CRIU", "MMCloud", "Slurm", "plain"],
)
def test_half_a_line_that_was_taken_for_whole_is_forgotten_when_the_rest_comes(tmp_path, name, text, cut_before):
    cut = text.index(cut_before)
    log = write(tmp_path, {name: text[:cut]}) / name
    os.utime(log, (0, 0))  # so that its writer does not seem to be in the middle of the line
    with session(log, live=True) as followed:
        assert lines(followed, name) == text[:cut].splitlines()
        append(log, text[cut:])
        job = update(followed)
        with session(log) as finished:
            assert (job, lines(followed, name)) == (finished.job, text.splitlines())


@pytest.mark.parametrize("new_text", ["again\n", f"again\n{WORK}{WORK}"], ids=["shorter", "longer"])
def test_a_log_that_starts_again_after_half_a_line_is_not_joined_to_it(tmp_path, new_text):
    old_text = f"{WORK}{TRACEBACK}MemoryErr"
    log = write(tmp_path, {"a.log": old_text}) / "a.log"
    os.utime(log, (0, 0))
    with session(log, live=True) as followed:
        log.write_text(new_text)
        update(followed)
        assert lines(followed, "a.log (earlier)") == old_text.splitlines()
        assert lines(followed, "a.log") == new_text.splitlines()
