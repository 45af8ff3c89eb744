"""The timeline: what it labels, and when it is left out."""

import re

import pytest

from tests.compose import SAMPLES, Events, write
from tests.ui.pilot import GREW, NARROW, WIDE, piloted, screen


def timeline(user):
    """The line below the card, if it is not the top of a pane."""
    lines = user.text.split("\n")
    below = lines[next(y for y, line in enumerate(lines) if line.startswith("┗")) + 1]
    return "" if below.startswith("╭") else below


def labels(user):
    return re.findall(r"[a-z]+ ?\d*(?:, [a-z-]+)?(?:, \d+ min)?(?= [─━◆])", timeline(user))


@piloted
async def test_each_float_is_labelled_with_its_length_and_the_latest_keep_theirs_on_a_small_screen():
    async with screen(GREW, sees="bad size") as user:
        assert labels(user) == [
            "starting, 2 min",
            "float 1, spot, 5 min",
            "float 2, wave-ride, 5 min",
            "float 3, spot, 5 min",
        ]
        assert re.fullmatch(r" 08:11 ━.*━✖ 10:56 UTC ", timeline(user))
        await user.pilot.resize_terminal(*NARROW)
        await user.waits_until(lambda: labels(user) == ["float 1", "float 2, 5 min", "float 3, 5 min"])


@piloted
async def test_a_retry_is_a_moment_and_a_click_on_its_label_shows_that_try():
    async with screen(SAMPLES / "nextflow-run", sees="OOM Killed") as user:
        assert re.findall(r"try \d ◆|━", timeline(user)) == ["try 2 ◆", "try 3 ◆"]
        await user.click(user.find("try 2 ◆"))
        assert (user.cursor, user.app.screen.state.attempt.number) == ((".nextflow.log", 50), 2)


@pytest.mark.parametrize("sample", ["snakemake-run", "slurm-jobs/slurm-7101.out", "buildkite-builds/412"])
@piloted
async def test_a_job_that_neither_waited_nor_retried_has_none(sample):
    async with screen(SAMPLES / sample, sees="┗") as user:
        assert timeline(user) == ""


@pytest.mark.parametrize(("seconds_to_start", "expected"), [(60, []), (1800, ["starting, 30 min"])])
@piloted
async def test_the_wait_to_start_is_shown_only_if_it_was_long(tmp_path, seconds_to_start, expected):
    events = Events()
    events.status = "Submitted"
    events.become("Starting").say("Pulling the image", seconds_to_start).become("Executing")
    events.say("Ready to reclaim host", 3600).become("Completed")
    async with screen(write(tmp_path, {"job.events": events}), WIDE, sees="Succeeded") as user:
        assert labels(user) == expected
