"""HTCondor's job event log, and the output that goes with each of its jobs."""

import pytest

from tests.compose import TRACEBACK, append, cited, session, write
from tests.jobs.test_following import update
from tests.systems.recorded_runs import gist, recorded, tries

CRASH = f"{TRACEBACK}KeyError: 'run'\n"


def event(number, text, *body, job="4100.000", time="2025-03-04 09:00:00"):
    return f"{number:03} ({job}.000) {time} {text}\n" + "".join(f"\t{line}\n" for line in body) + "...\n"


def started(**which):
    submitted = event(0, "Job submitted from host: <192.0.2.10:9618>", **which)
    return submitted + event(1, "Job executing on host: <192.0.2.21:9618>", **which)


def exited(status, **which):
    return event(5, "Job terminated.", f"(1) Normal termination (return value {status})", **which)


@pytest.mark.parametrize(
    ("name", "expected", "attempts", "words"),
    [
        ("success", ("succeeded", None), "1s", ""),
        ("evicted-then-success", ("succeeded", None), "1f 2s", ""),
        ("held-released-success", ("succeeded", None), "1f 2s", ""),
        ("running", ("running", None), "1r", ""),
        ("idle", ("running", None), "1r", ""),
        ("exit-1", ("failed", "plain.python-error"), "1f", "samples.csv"),
        ("old-time-format", ("failed", "plain.unknown-error"), "1f", "no input"),
        ("max-retries", ("failed", "plain.unknown-error"), "1f 2f 3f", "checksum mismatch"),
        ("signal-segv", ("failed", "htcondor.crashed"), "1f", "signal 11"),
        ("held-memory", ("failed", "htcondor.memory-limit"), "1f", "more than the requested"),
        ("held-execute-duration", ("failed", "htcondor.time-limit"), "1f", "execute duration"),
        ("held-missing-input", ("failed", "htcondor.input-not-transferred"), "1f", "data.csv"),
        ("held-missing-output", ("failed", "htcondor.output-not-transferred"), "1f", "result.csv"),
        ("held-missing-output-after-error", ("failed", "plain.python-error"), "1f", "pandsa"),
        ("held-bad-interpreter", ("failed", "htcondor.not-executed"), "1f", "interpreter"),
        ("held-by-user", ("failed", "htcondor.held-by-user"), "1f", "condor_hold"),
        ("removed", ("failed", "htcondor.removed"), "1f", "condor_rm"),
        ("periodic-remove", ("failed", "htcondor.policy"), "1f", "PeriodicRemove"),
    ],
)
def test_a_recorded_job(job, name, expected, attempts, words):
    found = job(recorded("htcondor") / name)
    assert (found["system"], gist(found), tries(found)) == ("htcondor", expected, attempts)
    assert not words or words in cited(found)


def test_one_log_gives_each_of_its_jobs_with_its_own_output(jobs):
    found = {each["id"]: each for each in jobs(recorded("htcondor") / "queue-4-mixed")}
    assert [found[f"21.{process}"]["outcome"] for process in range(4)] == ["succeeded", *["failed"] * 3]
    assert (len(found), found["21.1"]["cause"]["file"]) == (4, "job.21.1.err")


@pytest.mark.parametrize(
    ("log", "stderr"),
    [
        ("job.log", "job_4100_1.err"),
        ("job.log", "error.1"),
        ("job.log", "job.err"),
        ("job.log", "err/4100.01.err"),
        ("log/job.log", "error/job.4100.1.err"),
    ],
)
def test_output_is_found_by_its_numbers_or_by_the_logs_own_name(jobs, tmp_path, log, stderr):
    events = "".join(started(job=each) + exited(1, job=each) for each in ("4100.000", "4100.001"))
    found = {each["id"]: each["cause"]["id"] for each in jobs(write(tmp_path, {log: events, stderr: CRASH}))}
    assert found == {"4100.0": "htcondor.exited", "4100.1": "plain.python-error"}


@pytest.mark.parametrize(("log", "stderr"), [("job.log", "job.err"), ("log/job.log", "error/job.4100.0.err")])
def test_an_event_log_that_is_given_by_itself_leads_to_its_output(job, tmp_path, log, stderr):
    write(tmp_path, {log: started() + exited(1), stderr: CRASH, "build.log": "ERROR: no compiler\n"})
    assert gist(job(tmp_path / log)) == ("failed", "plain.python-error")


def test_another_clusters_output_is_not_this_jobs(jobs, tmp_path):
    write(tmp_path, {"job.log": started() + exited(1), "job_4099_0.err": CRASH})
    assert {each["id"]: each["cause"]["id"] for each in jobs(tmp_path)}["4100.0"] == "htcondor.exited"


def test_an_earlier_runs_errors_do_not_fail_a_job_that_waits(job, tmp_path):
    write(tmp_path, {"job.log": event(0, "Job submitted from host: <192.0.2.10:9618>"), "job.err": CRASH})
    assert gist(job(tmp_path)) == ("running", None)


def test_a_reason_that_no_rule_knows_is_given_in_full(one):
    found = one(started() + event(12, "Job was held.", "Site policy: no jobs on Sundays", "Code 26 Subcode 0"))
    assert (found["cause"]["title"], found["cause"]["detail"]) == (
        "The job was held",
        "Site policy: no jobs on Sundays",
    )


def test_a_hold_says_more_than_the_removal_that_followed_it(one):
    held = event(12, "Job was held.", "Job has gone over cgroup memory limit of 2048 megabytes.")
    cause = one(started() + held + event(9, "Job was aborted.", "via condor_rm (by user ops)"))["cause"]
    assert (cause["id"], "request_memory = 4096" in cause["advice"]) == ("htcondor.memory-limit", True)


def test_so_does_a_hold_whose_reason_no_rule_knows(one):
    held = event(12, "Job was held.", "Site policy: no jobs on Sundays")
    cause = one(started() + held + event(9, "Job was aborted.", "via condor_rm (by user ops)"))["cause"]
    assert (cause["id"], cause["detail"]) == ("htcondor.held", "Site policy: no jobs on Sundays")


def test_a_followed_job_waits_after_an_eviction_and_gains_its_output_at_the_end(tmp_path):
    with session(write(tmp_path, {"job.log": started()}), live=True) as opened:
        append(tmp_path / "job.log", event(4, "Job was evicted.", "(0) CPU times"))
        job = update(opened)
        assert (job.outcome, job.phase.name, job.cause.id) == ("running", "queued", "htcondor.evicted")
        append(tmp_path / "job.log", event(1, "Job executing on host: <192.0.2.22:9618>") + exited(1))
        write(tmp_path, {"job.4100.0.err": CRASH})
        job = update(opened)
        assert (job.outcome, job.tries, job.cause.text) == ("failed", 2, "KeyError: 'run'")
