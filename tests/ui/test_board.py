"""The board of a tree's running jobs, grouping by something else than the cause, and a running job's own output."""

import re

from logtui.fleet.by_value import Dimension
from logtui.ui.app import LogtuiApp
from tests.clocks import FastClock
from tests.compose import SAMPLES, Events, ago, append, failed_job, restore_log, waiting_job, write
from tests.ui.pilot import NARROW, piloted, screen

STEPS = "".join(f"step {number} done\n" for number in range(1, 21))


def fleet(folder):
    """Three running jobs: `a` is at work, `b` has just begun to wait, and `c` is stuck."""
    at_work = Events("a" * 21, ago(9 * 3600)).float(3).float(1)
    waiting = (waiting_job(minutes, earlier_floats=1, job_id=name * 21) for name, minutes in (("b", 1), ("c", 50)))
    files = {f"{name}/job.events": events for name, events in zip("abc", (at_work, *waiting), strict=True)}
    return write(folder, {**files, "a/stdout.autosave": STEPS})


def rows(user):
    return re.findall(r"(?m)^│ [●▲?] ([a-z])\1{3}\S* +(.*?) *│$", user.text)


@piloted
async def test_the_worst_is_first_with_its_phase_its_time_and_its_float_and_it_ticks(tmp_path):
    async with screen(fleet(tmp_path), sees="following") as user:
        (_, stuck), _, (_, working) = board = rows(user)
        assert [name for name, _ in board] == ["c", "b", "a"]
        assert re.match(r"waiting for an instance +50m\d\ds +3m22s +float 2 +r5.xlarge +workload on", stuck)
        assert re.match(r"executing +\dh\d\dm +float 2, try 1 +r5.xlarge +step 20 done", working)
        await user.waits_until(lambda: rows(user)[0][1] != stuck)
        append(tmp_path / "a/stdout.autosave", "step 21 done\n")
        await user.waits_until(lambda: rows(user)[2][1].endswith("step 21 done"))


@piloted
async def test_a_stuck_job_rings_once(tmp_path, monkeypatch):
    bells = []
    monkeypatch.setattr(LogtuiApp, "bell", lambda _: bells.append(1))
    async with screen(fleet(tmp_path), NARROW, sees="following", clock=FastClock()) as user:
        await user.waits_until(lambda: bells)
        append(tmp_path / "c/stdout.autosave", "still here\n")
        await user.sees("still here")
        await user.press("enter")
        await user.sees("Stalled: waiting for an instance since")
        await user.pilot.pause(2.2)  # longer than the pause between two notices
        assert bells == [1]


@piloted
async def test_one_key_goes_between_the_board_and_the_causes(tmp_path):
    failed_job(fleet(tmp_path) / "d")
    async with screen(tmp_path, sees="following") as user:
        assert len(rows(user)) == 3
        await user.press("B")
        assert "On s3fs" in user.text and "last line" not in user.text
        await user.press("B", "s")
        assert [name for name, _ in rows(user)] == ["a", "b", "c"]


@piloted
async def test_a_log_that_shows_no_phase_joins_the_board_once_it_is_seen_to_grow(tmp_path):
    async with screen(write(tmp_path, {"slurm-1.out": STEPS, "slurm-2.out": STEPS}), sees="following") as user:
        assert "Running" not in user.text
        append(tmp_path / "slurm-2.out", "step 21 done\n")
        await user.sees("Running")
        await user.press("B")
        assert re.search(r"\? 2 +quiet +\d+s +step 21 done", user.text)


@piloted
async def test_a_key_groups_by_each_thing_that_the_logs_name_and_then_by_cause_again():
    async with screen(SAMPLES / "many-jobs", sees="following") as user:
        for title in ("By instance", "By zone", "Causes"):
            await user.press("v")
            await user.sees(title)
    async with screen(SAMPLES / "many-jobs", sees="By instance", by=Dimension.INSTANCE) as user:
        await user.waits_until(lambda: re.search(r"r7iz.4xlarge +3 +3 +1.7 +The chosen instance type", user.text))


@piloted
async def test_a_running_job_shows_its_newest_output_beside_its_events_until_a_restore_logs(tmp_path):
    events = Events(start=ago(3 * 3600)).float(1)
    async with screen(write(tmp_path, {"job.events": events, "stdout.autosave": STEPS}), sees="step 20 done") as user:
        append(tmp_path / "stdout.autosave", "step 21 done\n")
        await user.sees("16 lines like: step 1 done")
        assert all(each in user.text for each in ("step 21 done", "Job floated to", "following"))
        known = len(events.lines)
        write(tmp_path, {"restore.log.0": restore_log()})
        append(tmp_path / "job.events", "".join(events.leave(after=6700).arrive().restores(1).lines[known:]))
        await user.sees("has bad size")


@piloted
async def test_opening_another_file_goes_on_following(tmp_path):
    files = {
        "job.events": Events(start=ago(600)).become("Executing"),
        "stdout.autosave": STEPS,
        "stderr.autosave": "one\n",
    }
    async with screen(write(tmp_path, files), sees="step 20 done") as user:
        await user.press("o", "/", *"stderr", "enter", "enter")
        append(tmp_path / "stderr.autosave", "two and more\n")
        await user.sees("two and more")
        assert "following" in user.text
