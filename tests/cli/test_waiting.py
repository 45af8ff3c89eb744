"""`--wait` and `--exit-status`."""

import json
import os
import subprocess
import time

import pytest

from logtui.support import limits
from tests.background import started
from tests.compose import (
    GOOD_LOG,
    GREW,
    JOB_FILES,
    SAMPLES,
    TRACEBACK,
    WORK,
    WRAPPER,
    Events,
    append,
    archive,
    banner,
    restore_log,
    write,
)

SNAKEMAKE = "Building DAG of jobs...\nrule all:\n    jobid: 0\nFinished job 0.\n1 of 1 steps (100%) done\n"
CRASH = f"{TRACEBACK}KeyError: 'a'\n"
EITHER_LOOP = pytest.mark.parametrize("form", [["--summary"], ["--print", "--follow"]], ids=" ".join)


def running_events():
    return Events(start="2999-01-01T00:00:00").float(1)


def aged(folder, seconds):
    for path in folder.iterdir():
        os.utime(path, (time.time() - seconds,) * 2)
    return folder


def just_written(folder):
    """The folder, with file times that are not yet past however long logtui takes to start."""
    return aged(folder, -600)


@pytest.mark.parametrize("form", ["--summary", "--json", "--print", "--markdown", "--ids"])
@pytest.mark.parametrize(
    ("path", "status"),
    [("criu-only", 3), ("second-try-works", 0), ("pbs-jobs", 3), ("README.md", 4)],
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


def test_it_waits_for_the_cause_that_comes_after_the_final_status(simulated, tmp_path):
    events = running_events()
    log = write(tmp_path, {"job.events": events}) / "job.events"
    with simulated(tmp_path, "--wait", "--exit-status", "--json") as run:
        assert run.goes_on_for(1)
        append(log, events.become("FailToComplete").lines[-1])
        assert run.goes_on_for(35)
        append(log, events.say(f"Job failed. {WRAPPER}").lines[-1])
        assert run.status() == 3
        assert json.loads(run.out)["jobs"][0]["cause"]["id"] == "mmcloud.restore-failed"


def test_it_waits_for_logs_and_then_for_every_job_of_a_tree(simulated, tmp_path):
    with simulated(tmp_path, "--wait", "--exit-status") as run:
        assert run.goes_on_for(1)
        write(tmp_path, {"b/job.events": running_events(), "a/job.events": running_events().become("Completed")})
        assert run.goes_on_for(30)
        write(tmp_path, {"b/job.events": running_events().become("Completed")})
        assert (run.status(), run.out.split("\n")[0], run.err) == (0, "2 jobs · 2 succeeded · 0 causes", "")


@EITHER_LOOP
@pytest.mark.parametrize("given", ["mount", "mount/job", "mount/job/job.events"])
def test_a_folder_that_is_away_for_a_while_is_waited_for(simulated, tmp_path, given, form):
    log = write(tmp_path, {"mount/job/job.events": running_events()}) / "mount/job/job.events"
    with simulated(tmp_path / given, "--wait", "--exit-status", *form) as run:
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


@EITHER_LOOP
@pytest.mark.parametrize(
    ("files", "seconds"),
    [(JOB_FILES, 3), ({"a.log": CRASH}, 15), ({"a.log": f"~~~ Running commands\n{CRASH}"}, 15)],
    ids=["a stated end", "a crash that no line confirms", "the same in a build"],
)
def test_a_job_is_over_once_it_has_been_quiet_for_long_enough(simulated, tmp_path, form, files, seconds):
    with simulated(just_written(write(tmp_path, files)), "--wait", "--exit-status", *form) as run:
        assert (run.goes_on_for(seconds - 1), run.goes_on_for(2), run.status()) == (True, False, 3)


@EITHER_LOOP
def test_last_words_are_awaited_while_they_come_but_for_no_more_than_a_minute(simulated, tmp_path, form):
    events = running_events().become("Completed")
    log = just_written(write(tmp_path, {"job.events": events})) / "job.events"
    with simulated(tmp_path, "--wait", "--exit-status", *form) as run:
        while run.goes_on_for(2) and run.clock.elapsed < 100:
            append(log, events.say("Ready to reclaim host").lines[-1])
        assert (run.clock.elapsed, run.status()) == (60, 0)


@pytest.mark.parametrize(
    ("name", "text", "sequel", "status"),
    [
        ("slurm-7710002.out", SNAKEMAKE, CRASH, 3),
        ("run.txt", f"{SNAKEMAKE}copying results to the archive\n", CRASH, 3),
        ("build.log", f"Finished: SUCCESS\n{WORK}", CRASH, 3),
        ("slurm-51.out", WORK + banner(" DUE TO PREEMPTION"), WORK + banner(" DUE TO TIME LIMIT"), 3),
    ],
    ids=["a run in a job", "a run in a script", "a build in a build", "a requeue"],
)
def test_the_end_of_a_part_is_not_the_jobs(simulated, tmp_path, name, text, sequel, status):
    log = just_written(write(tmp_path, {name: text})) / name
    with simulated(log, "--wait", "--exit-status") as run:
        assert run.goes_on_for(100)
        append(log, sequel)
        assert run.status() == status and run.clock.elapsed < 130


@pytest.mark.parametrize(
    "files", [{"dump.log": "(00.5) Dumping finished successfully\n"}, {"restore.log.0": restore_log()}], ids=str
)
def test_a_restore_is_awaited_after_a_dump_or_a_failed_restore(simulated, tmp_path, files):
    with simulated(just_written(write(tmp_path, files)), "--wait", "--exit-status") as run:
        assert run.goes_on_for(100)
        write(tmp_path, {"restore.log.1": GOOD_LOG})
        assert run.status() == 0 and run.clock.elapsed < 130


def test_a_log_with_no_outcome_is_given_up_after_an_hour(simulated, tmp_path):
    with simulated(aged(write(tmp_path, {"a.log": WORK}), 3500), "--wait", "--exit-status") as run:
        assert (run.goes_on_for(30), run.goes_on_for(80), run.status()) == (True, False, 4)


def test_a_source_that_stays_down_is_given_up(simulated, config, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "OUTAGE_SECONDS", 30)
    log = write(tmp_path, {"p": running_events()}) / "p"
    write(config, {"config.toml": f'[sources]\nonce = ["sh", "-c", "cat {log} && rm {log}"]'})
    with simulated("once:p", "--wait", "--exit-status") as run:
        assert (run.status(), run.out) == (2, "") and "once:p: gave up after 30 s: sh: cat: " in run.err
        assert 30 < run.clock.elapsed < 35


def test_an_output_that_is_refused_is_refused_before_the_wait(refusal, tmp_path):
    write(tmp_path, {"job.events": running_events()})
    assert "is one of the logs" in refusal(tmp_path, "--wait", "-o", tmp_path / "job.events")


@EITHER_LOOP
def test_an_error_at_the_end_of_a_live_log_is_a_failure_only_after_an_hour(simulated, tmp_path, form):
    log = just_written(write(tmp_path, {"a.log": WORK})) / "a.log"
    with simulated(log, "--wait", "--exit-status", *form) as run:
        assert run.goes_on_for(2)
        append(log, "ERROR: cannot reach the licence server\n")
        assert run.goes_on_for(3500) and "failed" not in run.out
        assert run.status() == 3 and "failed" in run.out and run.clock.elapsed < 3630
