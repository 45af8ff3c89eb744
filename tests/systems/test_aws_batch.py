"""AWS Batch's description of its jobs, and their logs as CloudWatch gives them."""

import json

import pytest

from tests.compose import SAMPLES, TRACEBACK, logs_of, write
from tests.systems.recorded_runs import gist, tries

EXITED = "Essential container in task exited"
CRASH = f"{TRACEBACK}KeyError: 'sample'".split("\n")


def attempt(reason=EXITED, **container):
    return {"container": container, "statusReason": reason}


def described(status, reason, *attempts):
    job = {"jobName": "align", "jobId": "4f1e", "status": status, "attempts": attempts, "statusReason": reason}
    return json.dumps({"jobs": [{**job, "timeout": {"attemptDurationSeconds": 600}}]}, indent=4)


LOST = attempt("Host EC2 (instance i-0a1b2c3d4e5f60718) terminated.")
TOO_LONG = "Job attempt duration exceeded timeout"


@pytest.mark.parametrize(
    ("text", "expected", "attempts"),
    [
        (described("SUCCEEDED", EXITED, LOST, attempt(exitCode=0)), ("succeeded", None), "1f 2s"),
        (described("RUNNABLE", "", LOST), ("running", "aws-batch.host-lost"), "1f 2r"),
        (described("FAILED", LOST["statusReason"], LOST, LOST), ("failed", "aws-batch.host-lost"), "1f 2f"),
        (described("FAILED", TOO_LONG, attempt(TOO_LONG, exitCode=137)), ("failed", "aws-batch.time-limit"), "1f"),
        (described("FAILED", EXITED, LOST, attempt(exitCode=2)), ("failed", "aws-batch.exited"), "1f 2f"),
        (described("FAILED", "Dependent Job failed"), ("failed", "aws-batch.dependency-failed"), "1f"),
        (described("FAILED", "wrong sample sheet"), ("failed", "aws-batch.stopped"), "1f"),
    ],
    ids=range(7),
)
def test_attempts_and_their_reasons(one, text, expected, attempts):
    for form in (text, json.dumps(json.loads(text))):
        assert (gist(found := one(form, "jobs.json")), tries(found)) == (expected, attempts)


def test_a_log_goes_with_the_attempt_whose_stream_it_is_named_after(jobs):
    found = {each["facts"]["name"]: each for each in jobs(SAMPLES / "aws-batch-jobs")}
    assert logs_of(found["align-s1"]) == [None, "7b2e4f6a8c0d4e1f9a3b5c7d9e1f2a4b.log"]
    assert found["align-s1"]["cause"]["id"] == "plain.disk-full"
    assert "8192 MiB" in found["align-s2"]["cause"]["advice"]


@pytest.mark.parametrize(
    "log",
    [
        json.dumps({"events": [{"timestamp": 1, "message": line, "ingestionTime": 2} for line in CRASH]}, indent=4),
        "".join(f"EVENTS\t1741078800000\t{line}\t1741078800000\n" for line in CRASH),
        "".join(f"2025-03-04T09:00:00.120000+00:00 align/default/7b {line}\n" for line in CRASH),
    ],
    ids=["json", "text", "tail"],
)
def test_each_saved_form_of_a_log_gives_its_error(job, tmp_path, log):
    write(tmp_path, {"job.json": described("FAILED", EXITED, attempt(exitCode=1)), "log-events.txt": log})
    assert job(tmp_path)["cause"]["title"] == "The job raised KeyError"


def test_a_job_whose_name_a_query_left_out_is_read(one):
    job = json.loads((SAMPLES / "aws-batch-jobs/describe-jobs.json").read_text())["jobs"][1]
    del job["jobName"]
    assert gist(one(json.dumps({"jobs": [job]}, indent=4))) == ("failed", "aws-batch.out-of-memory")
