"""`--wait` and `--exit-status`."""

import json
import os
import subprocess
import time

import pytest

from logtui.discovery.location import JobLocation
from logtui.jobs.endings import EndWatcher
from logtui.support import limits
from tests.background import started
from tests.compose import GREW, JOB_FILES, SAMPLES, TRACEBACK, WORK, WRAPPER, Events, append, archive, session, write


def running_events():
    return Events(start="2999-01-01T00:00:00").float(1)


def aged(folder, seconds):
    for path in folder.iterdir():
        os.utime(path, (time.time() - seconds,) * 2)
    return folder


@pytest.mark.parametrize("form", ["--summary", "--json", "--print", "--markdown", "--ids"])
@pytest.mark.parametrize(
    ("path", "status"),
    [("file-grew", 3), ("second-try-works", 0), ("many-jobs", 3), ("README.md", 4)],
)
def test_the_status_tells_the_outcome_only_if_asked(logtui, path, status, form):
    assert logtui(SAMPLES / path, form, "--exit-status").status == status
    assert logtui(SAMPLES / path, form).status == 0


def test_no_job_is_no_success_and_bad_input_is_still_2(logtui, refusal):
    assert logtui(GREW, "--exit-status", "--containing", "no such line").status == 4
    assert "no such file" in refusal("/no/such/job", "--wait", "--exit-status")
    assert "--wait needs a job" in refusal("--wait")


def test_a_job_that_is_over_is_not_waited_for(logtui, tmp_path):
    for path in (aged(write(tmp_path / "job", JOB_FILES), 60), archive(tmp_path / "a.zip", {"a.log": WORK})):
        assert logtui(path, "--wait") == logtui(path, "--summary")


def test_a_log_that_has_long_been_silent_is_given_up(logtui, tmp_path):
    result = logtui(aged(write(tmp_path, {"slurm-5.out": WORK}), 7200), "--wait", "--exit-status")
    assert result.status == 4 and "no longer waiting for 5" in result.err


def test_it_waits_for_the_cause_that_comes_after_the_final_status(tmp_path):
    events = running_events()
    log = write(tmp_path, {"job.events": events}) / "job.events"
    with started(tmp_path, "--wait", "--exit-status", "--json") as run:
        assert run.goes_on_for(1)
        append(log, events.become("FailToComplete").lines[-1])
        assert run.goes_on_for(5)
        append(log, events.say(f"Job failed. {WRAPPER}").lines[-1])
        assert run.status() == 3
        assert json.loads(run.out)["jobs"][0]["cause"]["id"] == "mmcloud.restore-failed"


def test_it_waits_for_logs_and_then_for_every_job_of_a_tree(tmp_path):
    with started(tmp_path, "--wait", "--exit-status") as run:
        assert run.goes_on_for(1)
        write(tmp_path, {"b/job.events": running_events(), "a/job.events": running_events().become("Completed")})
        assert run.goes_on_for(4)
        write(tmp_path, {"b/job.events": running_events().become("Completed")})
        assert (run.status(), run.out.split("\n")[0], run.err) == (0, "2 jobs · 2 succeeded · 0 causes", "")


@pytest.mark.parametrize("form", [["--summary"], ["--print", "--follow"]], ids=" ".join)
@pytest.mark.parametrize("given", ["mount", "mount/job", "mount/job/job.events"])
def test_a_folder_that_is_away_for_a_while_is_waited_for(tmp_path, given, form):
    log = write(tmp_path, {"mount/job/job.events": running_events()}) / "mount/job/job.events"
    with started(tmp_path / given, "--wait", "--exit-status", *form) as run:
        assert run.goes_on_for(2)
        (tmp_path / "mount").rename(tmp_path / "away")
        run.prints("trying again")
        (tmp_path / "away").rename(tmp_path / "mount")
        run.prints("connected again")
        append(log, running_events().become("Completed").lines[-1])
        assert run.status() == 0


def test_it_ends_with_the_job_though_the_pipe_stays_open():
    with started("-", "--wait", "--exit-status", stdin=subprocess.PIPE) as run:
        run.process.stdin.write(JOB_FILES["job.events"].encode())
        run.process.stdin.flush()
        assert run.status() == 3


def test_a_crash_that_no_line_confirms_is_given_longer_than_a_stated_end(tmp_path):
    def has_ended_after(seconds, files):
        folder = write(tmp_path / next(iter(files)), files)
        with session(folder) as opened:
            return EndWatcher().has_ended(JobLocation(folder), opened.job, time.monotonic() + seconds)

    crash = {"a.log": f"{TRACEBACK}KeyError: 'a'\n"}
    assert (has_ended_after(5, JOB_FILES), has_ended_after(5, crash), has_ended_after(20, crash)) == (True, False, True)


def test_a_source_that_stays_down_is_given_up(logtui, config, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "OUTAGE_SECONDS", 0)
    log = write(tmp_path, {"p": running_events()}) / "p"
    write(config, {"config.toml": f'[sources]\nonce = ["sh", "-c", "cat {log} && rm {log}"]'})
    result = logtui("once:p", "--wait", "--exit-status")
    assert (result.status, result.out) == (2, "") and "once:p: gave up after 0 s: sh: cat: " in result.err


def test_an_output_that_is_refused_is_refused_before_the_wait(refusal, tmp_path):
    write(tmp_path, {"job.events": running_events()})
    assert "is one of the logs" in refusal(tmp_path, "--wait", "-o", tmp_path / "job.events")
