"""A wait that lasts far longer than it should is a stall. Work is not, however quiet."""

import time

import pytest

from logtui.jobs.stalls import as_of
from tests.compose import Events, ago, append, archive, restore_log, session, waiting_job, write


def stalls(jobs, folder, **events_by_name):
    write(folder, {f"{name}/job.events": events for name, events in events_by_name.items()})
    return {job["path"].rpartition("/")[2]: job["stalled"] for job in jobs(folder)}


@pytest.mark.parametrize(
    ("minutes", "earlier_floats", "reason"),
    [(12, 1, None), (15, 1, "which took 3 min before"), (29, 0, None), (31, 0, "for over 30 min")],
)
def test_a_wait_goes_by_the_jobs_own_or_else_by_the_default(job, tmp_path, minutes, earlier_floats, reason):
    found = job(write(tmp_path, {"job.events": waiting_job(minutes, earlier_floats=earlier_floats)}))
    assert (found["outcome"], found["phase"], found["seconds"]) == ("running", "waiting for an instance", None)
    assert found["phase_since"][:16] in (ago(60 * minutes + slack)[:16] for slack in (0, 30))
    assert (found["stalled"] and found["stalled"].rpartition(", ")[2]) == reason


def test_a_first_float_goes_by_those_of_the_other_jobs(jobs, tmp_path):
    others = {name: Events(name * 21).float(1).become("Completed") for name in "ab"}
    assert stalls(jobs, tmp_path, new=waiting_job(20), **others)["new"].endswith("which takes other jobs 3 min")


def test_a_job_whose_own_floats_are_slow_is_not_judged_by_the_others(jobs, tmp_path):
    others = {name: Events(name * 21).float(1).become("Completed") for name in "ab"}
    slow = Events(start=ago(5 * 3600)).leave().say("Registered one new host", after=3000).arrive().restores(5)
    slow.leave(after=5 * 3600 - 3600 - 3000 - 50 * 60)
    assert stalls(jobs, tmp_path, slow=slow, **others)["slow"] is None


@pytest.mark.parametrize("floats", [0, 1])
def test_a_job_that_executes_quietly_is_not_stuck(job, tmp_path, floats):
    events = Events(start=ago(30 * 3600)).become("Executing")
    found = job(write(tmp_path, {"job.events": events.float(1) if floats else events}))
    assert (found["phase"], found["stalled"]) == ("executing", None)


@pytest.mark.parametrize(
    ("trigger", "status", "phase"),
    [
        ("i-0aa11bb22cc33dd44 is interrrupted, will recover", None, "about to float"),
        ("i-0aa11bb22cc33dd44 is interrrupted, will recover", "Suspended", "suspended"),
        ("Worker node is using swap file, need more memory on i-0aa11bb22cc33dd44", None, "executing"),
    ],
)
def test_a_job_that_loses_its_instance_and_never_floats_is_stuck(job, tmp_path, trigger, status, phase):
    events = Events(start=ago(3 * 3600)).become("Executing").say(trigger, after=600)
    found = job(write(tmp_path, {"job.events": events.become(status) if status else events}))
    assert (found["phase"], bool(found["stalled"])) == (phase, phase == "about to float")


@pytest.mark.parametrize(
    ("seconds", "log", "phase"),
    [(60, None, "restoring"), (180, None, "executing"), (180, restore_log()[:900], "restoring")],
    ids=["just begun", "no failure came", "its log has not ended"],
)
def test_a_restore_that_logs_no_failure_is_over_after_two_minutes(job, tmp_path, seconds, log, phase):
    files = {"job.events": Events(start=ago(3843 + seconds)).float(1), **({"restore.log.0": log} if log else {})}
    assert job(write(tmp_path, files))["phase"] == phase


def test_a_restore_whose_log_never_ends_gets_stuck(job, tmp_path):
    files = {"job.events": Events(start=ago(3 * 3600)).float(1), "restore.log.0": restore_log()[:900]}
    assert job(write(tmp_path, files))["stalled"].startswith("restoring since")


def test_an_archive_is_not_judged_by_the_time_at_which_it_is_read(job, tmp_path):
    assert job(archive(tmp_path / "job.zip", {"job.events": str(waiting_job(90))}))["stalled"] is None


def test_time_alone_makes_a_stall_and_progress_ends_it(tmp_path):
    events = waiting_job(5)
    with session(write(tmp_path, {"job.events": events}), live=True) as opened:
        assert as_of(opened.job, time.time(), {}) is opened.job
        assert as_of(opened.job, time.time() + 3600, {}).stalled
    events = waiting_job(50)
    with session(write(tmp_path, {"job.events": events}), live=True) as opened:
        known = len(events.lines)
        append(tmp_path / "job.events", "".join(events.say("Registered one new host", 2790).arrive().lines[known:]))
        assert (bool(opened.job.stalled), opened.reader.read().stalled) == (True, "")


@pytest.mark.parametrize("hours", [5.5, -8, 20_000.3], ids=["behind", "ahead", "a replay"])
def test_a_log_that_is_seen_to_keep_another_clock_is_not_stuck_for_that(tmp_path, hours):
    with session(write(tmp_path, {"job.events": Events(start=ago(hours * 3600 + 900)).become("Executing")})) as opened:
        time.sleep(0.02)  # a file's time may be a tick behind the clock
        append(tmp_path / "job.events", str(Events(start=ago(hours * 3600 + 42)).leave(after=1)))
        job = opened.reader.read()
    assert (job.phase.name, job.stalled) == ("waiting for an instance", "")
    assert (job.lasted(job.phase.since, time.time() + 1) or 0) < 30


def test_the_summary_of_a_tree_says_what_each_running_job_does(logtui, tmp_path):
    events = {"a/job.events": waiting_job(50, job_id="a" * 21), "b/job.events": waiting_job(5, earlier_floats=1)}
    out = logtui(write(tmp_path, events), "--summary").out
    assert "1 stalled · 1 running" in out and "waiting for an instance, for 5 min" in out and "(usually 3 min)" in out
