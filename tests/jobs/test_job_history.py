"""A job's history: the lengths and machines of its floats and tries, and the table of a workflow's tasks."""

import random
from collections import Counter

import pytest

from logtui.jobs.job_history import JobHistory
from logtui.support import limits
from logtui.support.background import finish
from logtui.support.clock import typical
from logtui.support.errors import LogtuiError
from tests.compose import (
    GREW,
    ODDLY_NAMED_RUN,
    OWN_LOG,
    RECORDED,
    SAMPLES,
    Events,
    append,
    banner,
    session,
    set_block_bytes,
    write,
)
from tests.jobs import random_runs
from tests.systems.nextflow_logs import Launch

WORKFLOWS = [random_runs.toil, random_runs.nextflow, random_runs.snakemake]
RECORDED_RUNS = sorted([*RECORDED.glob("snakemake/*"), *SAMPLES.glob("*-run")])


def table_of(path):
    with session(path) as opened:
        return finish(JobHistory(opened.reader).whole_table(opened.job))


def test_a_job_and_its_floats_have_their_starts_and_lengths(job):
    found = job(GREW)
    assert (found["started"], found["seconds"]) == ("2024-04-02T08:11:40Z", 9886.789)
    assert (found["phase"], found["phase_since"]) == (None, None)
    floats = [(each["started"][11:], round(each["seconds"])) for each in found["episodes"]]
    assert floats == [("08:55:36Z", 299), ("09:51:36Z", 295), ("10:51:10Z", 316)]
    last = found["attempts"][-1]
    assert (last["started"], last["seconds"] < 0.1, bool(last["machine"])) == ("2024-04-02T10:56:17Z", True, True)


def test_a_floats_waits_add_up_to_its_length(job):
    last = job(GREW)["episodes"][-1]
    waits = {each["phase"]: round(each["seconds"]) for each in last["waits"]}
    assert waits == {"checkpointing": 41, "waiting for an instance": 257, "restoring": 18}
    assert sum(each["seconds"] for each in last["waits"]) == pytest.approx(last["seconds"], abs=0.01)


def test_the_report_has_one_row_for_each_float_and_each_failed_try(logtui):
    out = logtui(GREW, "--markdown").out
    assert "2 h 45 min, 15 min of it floating" in out
    assert "| ✔ float 2 | wave-ride | r5.xlarge → r5.2xlarge | 32 → 64 GB | 09:51:36 | 4m55s | 41s | 4m12s |" in out
    assert out.count("└ ✖ try") == 3


def test_an_excerpt_that_starts_in_a_float_does_not_say_when_the_job_began(job, tmp_path):
    found = job(write(tmp_path, {"job.events": Events().restores(5).fail()}))
    assert (found["started"], found["seconds"], found["episodes"][0]["started"]) == (None, None, None)


@pytest.mark.parametrize(
    ("text", "started", "seconds"),
    [
        ("working\n" + banner("DUE TO TIME LIMIT "), None, None),
        ("2025-01-09 01:00:12 INFO starting\nworking\n" + banner("DUE TO TIME LIMIT "), "2025-01-09T01:00:12Z", 7200),
        ("2025-01-09 01:00:12 INFO starting\nworking\nKilled\n", None, None),
    ],
    ids=["only its end has a time", "both ends", "only one line has"],
)
def test_output_gives_a_length_only_if_it_has_a_time_at_each_end(one, text, started, seconds):
    found = one(text, "slurm-51.out")
    assert (found["started"], found["seconds"]) == (started, seconds)


def test_a_requeued_jobs_tries_come_from_its_record(job):
    folder = RECORDED / "slurm/22.05/requeue-append"
    found = job(folder / "sacct-wide.txt")
    first, second = found["attempts"]
    assert first["machine"].startswith("node") and first["started"] == found["started"] < second["started"]
    assert 0 < first["seconds"] + second["seconds"] <= found["seconds"]


def test_each_try_of_a_task_has_its_own_work_folder_and_length():
    failed, passed = table_of(SAMPLES / "nextflow-run").rows
    assert [(each.id, round(each.seconds)) for each in failed.tries] == [
        ("b4/232b26", 320),
        ("20/943fd7", 320),
        ("12/3d5cbf", 320),
    ]
    assert (passed.name, passed.job_id, round(passed.seconds), passed.result) == (
        "THIN_POINTS (plot9)",
        "7906212",
        20,
        "succeeded",
    )


def test_tasks_are_counted_by_rule_with_what_they_asked_for():
    table = table_of(SAMPLES / "snakemake-run")
    assert [(group.name, dict(group.outcomes)) for group in table.groups] == [
        ("count", {"failed": 2, "succeeded": 1}),
        ("trim", {"succeeded": 3}),
    ]
    assert table.rows[-1].asked == "disk_mb 1000, mem_mb 300, runtime 5"


def assert_table_agrees_with_the_ledger(path, job):
    """The roster reads the log in its own way, and must find the same tasks, with the same tries, as `--json`."""
    tasks = {}
    for attempt in job(path)["attempts"]:
        tasks.setdefault(attempt["task"], []).append(attempt)
    rows = table_of(path).rows
    assert len(rows) == len(tasks)
    for outcome in ("failed", "succeeded"):
        assert sum(row.outcome == outcome for row in rows) == sum(
            each[-1]["outcome"] == outcome for each in tasks.values()
        )
    lengths = [each[0]["seconds"] for each in tasks.values() if len(each) == 1]
    assert not Counter(filter(None, lengths)) - Counter(row.seconds for row in rows)


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("make", WORKFLOWS)
def test_the_table_has_every_task_of_a_random_run(job, tmp_path, monkeypatch, make, seed):
    set_block_bytes(monkeypatch, 1000)
    name, pieces = make(random.Random(seed))
    assert_table_agrees_with_the_ledger(write(tmp_path, {name: "".join(pieces)}) / name, job)


@pytest.mark.parametrize("path", RECORDED_RUNS, ids=lambda path: path.name)
def test_so_it_has_of_a_recorded_run(job, path):
    assert_table_agrees_with_the_ledger(path, job)


@pytest.mark.parametrize("make", WORKFLOWS)
def test_a_table_that_is_kept_up_to_date_is_that_of_a_fresh_reading(tmp_path, make):
    chance = random.Random(0)
    name, pieces = make(chance)
    lines = "".join(pieces).splitlines(keepends=True)
    write(tmp_path, {name: "".join(lines[:20])})
    with session(tmp_path) as followed:
        history, position = JobHistory(followed.reader), 20
        while position < len(lines):
            append(tmp_path / name, "".join(lines[position : (position := position + chance.randint(1, 12))]))
            table = finish(history.whole_table(followed.reader.read()))
    assert table.rows == table_of(tmp_path).rows


def test_a_cached_task_is_listed_and_two_that_share_a_hash_stay_apart(tmp_path):
    run = Launch().log("[aa/bbccdd] Cached process > INDEX", "INFO")
    run.submit("A (1)", folder="ab/" + "c" * 30).submit("A (2)", folder="ab/" + "c" * 29 + "d").complete(index=0)
    rows = table_of(write(tmp_path, run.files)).rows
    assert [(row.name, row.result) for row in rows] == [
        ("A (2)", "running"),
        ("INDEX", "cached"),
        ("A (1)", "succeeded"),
    ]


def test_a_dry_run_below_a_real_one_adds_no_tasks(tmp_path):
    dry_run = "Building DAG of jobs...\nJob stats:\nrule other:\n    jobid: 7\n\nThis was a dry-run\n"
    text = ODDLY_NAMED_RUN[OWN_LOG] + "Complete log: x\n" + dry_run
    assert [group.name for group in table_of(write(tmp_path, {"run.err": text})).groups] == ["count"]


def test_beyond_the_limit_the_table_says_so_and_still_has_the_failures(tmp_path, monkeypatch):
    set_block_bytes(monkeypatch, 1000)
    monkeypatch.setattr(limits, "LISTED_TASKS", 5)
    run = Launch()
    for number in range(40):
        run.submit(f"A ({number})").complete()
    table = table_of(write(tmp_path, run.submit("B").fail(1, "Error: no\n").end().files))
    assert (table.rows[0].name, len(table.rows) < 20, "first 5 tasks" in table.note) == ("B", True, True)


@pytest.mark.parametrize(
    ("path", "task", "log"),
    [
        (SAMPLES / "nextflow-run", "THIN_POINTS (plot9)", "work/c9/194eb47a3e19beab7854acfd8bb98c/.command.log"),
        (SAMPLES / "snakemake-run", "trim (sample=S2)", "logs/trim/S2.log"),
    ],
)
def test_the_log_of_a_task_that_passed_opens(path, task, log):
    with session(path) as opened:
        history = JobHistory(opened.reader)
        assert (
            history.open_log(next(row for row in finish(history.whole_table(opened.job)).rows if row.name == task))
            == log
        )


def test_a_task_whose_log_lies_outside_the_runs_folder_has_none(tmp_path):
    run = {OWN_LOG: ODDLY_NAMED_RUN[OWN_LOG].replace("logs/count/S1.stats", "../private.log")}
    write(tmp_path, {"private.log": "secret\n"})
    with session(write(tmp_path / "run", run)) as opened:
        history = JobHistory(opened.reader)
        with pytest.raises(LogtuiError, match="no log of its own"):
            history.open_log(finish(history.whole_table(opened.job)).rows[-1])


def test_a_report_counts_all_tasks_and_lists_the_first(logtui, tmp_path):
    run = Launch()
    for number in range(300):
        run.submit(f"TILE (@octo {number})").complete()
    out = logtui(write(tmp_path, run.end().files), "--markdown").out
    assert "| ✔ TILE | 300 | 300 |" in out and "*175 more rows not listed.*" in out
    assert "(@octo 7)" not in out  # it would mention a user


def test_an_lsf_job_starts_when_its_report_says(jobs):
    found = next(each for each in jobs(SAMPLES / "lsf-jobs") if each["id"] == "30610")
    assert [each["started"][:19] for each in found["attempts"][:2]] == ["2022-11-22T09:01:10", "2022-11-22T09:06:45"]
    assert found["started"].startswith("2022-11-22T10:40:02"), "the earlier reports in its file are other jobs'"


@pytest.mark.parametrize(("lengths", "median"), [([20, 960], 490), ([9, 1, 4], 4), ([7], 7)])
def test_the_median_of_an_even_number_lies_between_the_middle_two(lengths, median):
    assert typical(lengths) == median
