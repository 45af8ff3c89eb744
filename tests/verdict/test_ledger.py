"""The events that each workflow system records in its ledger, and what the ledger keeps of them."""

from logtui.verdict import ledger
from logtui.verdict.ledger import TaskEvent, TaskState
from tests.compose import SAMPLES, session, write
from tests.jobs.random_runs import SNAKEMAKE_STAMP, snakemake_start


def collector_of(path):
    with session(path) as opened:
        return opened.snapshot.logs[opened.job.main.log].collector


def first_failure(kept):
    return next(attempt for attempt in kept.attempts if attempt.failure_line)


def test_toil_gives_what_an_attempt_asked_for_and_the_machine_of_one_that_failed():
    attempt = first_failure(collector_of(SAMPLES / "toil-run/stderr.txt").ledger)
    assert attempt.queued.resources.startswith("disk: 9.5 Mi, memory: 95.4 Mi")
    assert (attempt.queued.stamp, attempt.started.machine) == ("2026-12-25T08:50:31+0000", "node1")
    assert attempt.start is attempt.queued


def test_nextflow_gives_the_time_of_each_event():
    attempt = first_failure(collector_of(SAMPLES / "nextflow-run").run)
    assert attempt.queued == TaskEvent(TaskState.QUEUED, 41, "Jan-14 21:18:30.617")
    assert attempt.sequel == TaskEvent(TaskState.RETRIED, 48, "Jan-14 21:23:50.726")


def test_snakemake_gives_what_an_attempt_asked_for():
    attempt = first_failure(collector_of(SAMPLES / "snakemake-run").runs(is_at_end=True)[-1])
    assert "mem_mb=300" in attempt.started.resources
    assert attempt.started.line < attempt.queued.line < attempt.ended.line
    assert attempt.started.stamp < attempt.ended.stamp


def test_snakemake_jobs_that_worked_are_counted_and_never_read(tmp_path):
    jobs = ("".join([*snakemake_start(n), SNAKEMAKE_STAMP, f"Finished job {n}.\n"]) for n in range(1, 5001))
    run = collector_of(write(tmp_path, {"run.err": "Building DAG of jobs...\n" + "".join(jobs)})).runs(is_at_end=True)[
        -1
    ]
    assert (run.count, run.progress().text) == (5000, "5,000 tasks done, 0 under way")
    assert run.recorded_count < ledger.FIRST_ATTEMPTS_KEPT + 20


def test_an_attempt_of_the_job_has_the_machine_and_the_resources_of_its_events():
    with session(SAMPLES / "toil-run") as opened:
        attempt = opened.job.notable_attempts[0]
    assert (attempt.machine, attempt.resources["memory"], attempt.resources["cores"]) == ("node1", "95.4 Mi", "0.25")
