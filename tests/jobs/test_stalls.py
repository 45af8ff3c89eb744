"""A running job that gets nowhere is called stalled, and one that shows any sign of life is not."""

import os
import re
import time
from datetime import UTC, datetime

import pytest

from tests.compose import SAMPLES, Events, append, session, write

DAY = 86_400


def executing(days_ago=None):
    """The events of a job that began to execute on 2024-05-06, or this many days ago."""
    events = Events()
    if days_ago is not None:
        events.now = datetime.fromtimestamp(time.time() - days_ago * DAY, UTC).replace(tzinfo=None)
    events.status = "Starting"
    return events.become("Executing", 0)


def set_age(path, days):
    os.utime(path, (time.time() - days * DAY,) * 2)


@pytest.mark.parametrize(("days", "is_stalled"), [(-1, False), (1.9, False), (2.1, True)])
def test_a_job_is_stalled_after_two_silent_days_and_still_running(job, tmp_path, days, is_stalled):
    found = job(write(tmp_path, {"job.events": executing(days)}))
    assert (found["outcome"], found["stalled"] is not None) == ("running", is_stalled)


@pytest.mark.parametrize("form", ["--summary", "--markdown"])
def test_silence_while_executing_is_only_possibly_a_stall(logtui, tmp_path, form):
    out = logtui(write(tmp_path, {"job.events": executing()}), form).out
    assert "▲ Possibly stalled: silent since 2024-05-06 08:00" in out
    assert "float show" in out


def test_silence_in_mid_float_is_a_stall(logtui, tmp_path):
    assert "▲ Stalled: silent since 2024-05-06" in logtui(write(tmp_path, {"job.events": Events().leave()})).out


def test_a_stalled_job_keeps_its_cause(logtui, tmp_path):
    events = Events().become("Floating").say("Error: Unsupported instance type (code: 8149)")
    assert "could not be used · stalled: silent since" in logtui(write(tmp_path, {"job.events": events})).out


def test_a_job_that_waits_for_a_licence_is_stalled_at_once(job, tmp_path):
    found = job(write(tmp_path, {"job.events": executing(0).become("WaitingForLicense")}))
    assert found["outcome"] == "running"
    assert found["stalled"].startswith("waiting for a licence since ")


@pytest.mark.parametrize(
    ("events_age", "output_age", "is_stalled"),
    [(5, 0, False), (5, 3, True), (0, 0, True)],
    ids=["output is written", "output stopped too", "both were just copied"],
)
def test_the_jobs_output_is_a_sign_of_life(job, tmp_path, events_age, output_age, is_stalled):
    write(tmp_path, {"job.events": executing(5), "stdout.autosave": "working\n"})
    set_age(tmp_path / "job.events", events_age)
    set_age(tmp_path / "stdout.autosave", output_age)
    assert (job(tmp_path)["stalled"] is not None) == is_stalled


@pytest.mark.parametrize(("days", "is_stalled"), [(0, False), (3, True)])
def test_a_log_with_no_times_goes_by_its_file(job, tmp_path, days, is_stalled):
    write(tmp_path, {"job.events": "Job status changed: [Starting -> Executing]\n"})
    set_age(tmp_path / "job.events", days)
    assert (job(tmp_path)["stalled"] is not None) == is_stalled


def test_a_workflow_can_stall_too(one):
    lines = (SAMPLES / "toil-run/stderr.txt").read_text().splitlines(keepends=True)
    issued = next(number for number, line in enumerate(lines, 1) if "Issued job" in line)
    found = one(re.sub(r"(?m)^\[\d{4}", "[2020", "".join(lines[:issued])))
    assert (found["outcome"], found["stalled"][:17]) == ("running", "silent since 2020")


@pytest.mark.parametrize("name", ["job.events", "stdout.autosave"])
def test_a_followed_job_that_grows_is_not_stalled_whatever_its_clock(tmp_path, name):
    with session(write(tmp_path, {"job.events": executing(), "stdout.autosave": "working\n"})) as opened:
        assert opened.reader.job.stalled
        append(tmp_path / name, "2024-05-06T08:01:00: Ready to resize float-data volume\n")
        assert not opened.reader.read().stalled


def test_the_demo_is_not_stalled(job):
    assert job("--demo")["stalled"] is None


def test_triage_lists_stalled_jobs_apart(logtui, tmp_path):
    out = logtui(write(tmp_path, {"old/job.events": executing(), "new/job.events": executing(0)})).out
    assert "1 stalled · 1 running" in out
    assert "1  Stalled: old\n         old: silent since 2024-05-06 08:00\n    1  Running: new\n" in out


def test_a_stalled_job_with_a_cause_is_counted_once_and_named_under_its_cause(logtui, tmp_path):
    stuck = Events().leave().say("Failed to create volume: VolumeLimitExceeded")
    write(tmp_path, {"stuck/job.events": stuck, "old/job.events": executing()})
    out = logtui(tmp_path).out
    assert "2 jobs · 2 stalled · 1 cause" in out
    assert re.findall(r"(?m)^ +(\d+  )?Stalled: (.*)", out) == [("", "stuck"), ("1  ", "old")]
    assert "- Stalled: stuck." in logtui(tmp_path, "--markdown").out


def test_the_demos_fleet_has_one_stuck_job_among_others_that_run_fail_and_succeed(jobs):
    states = [(job["outcome"], bool(job["stalled"])) for job in jobs("--demo", "fleet")]
    assert states.count(("running", True)) == 1
    assert {("running", False), ("failed", False), ("succeeded", False)} < set(states)
