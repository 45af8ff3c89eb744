"""Nextflow's trace file, alone and beside the run's log."""

import pytest

from tests.compose import write
from tests.jobs.test_job_history import table_of
from tests.systems.nextflow_logs import Launch, trace_of

ATTEMPTS = ("ALIGN (S1)", "COMPLETED"), ("ALIGN (S2)", "FAILED"), ("ALIGN (S2)", "COMPLETED"), ("SORT (S1)", "FAILED")
TRACE = trace_of(*ATTEMPTS)


def test_alone_it_names_the_task_that_failed_for_good(one):
    found = one(TRACE, "trace.txt")
    assert (found["system"], found["outcome"], found["cause"]["line"]) == ("nextflow", "failed", 5)
    assert found["cause"]["detail"] == "exit status 137 (SIGKILL); in task SORT (S1)"
    assert (found["started"], found["seconds"]) == ("2026-03-04T10:00:00Z", 360)
    assert [(each["number"], each["job"], each["seconds"]) for each in found["attempts"]] == [
        (1, "701", 90),
        (1, "702", 90),
        (2, "703", 90),
        (1, "704", 90),
    ]


def test_it_never_shows_that_a_run_has_succeeded(one):
    found = one(trace_of(*ATTEMPTS[:3]), "trace.txt")
    assert (found["outcome"], found["cause"]) == ("unknown", None)


def test_a_failure_that_the_run_went_on_after_is_none_of_the_runs(one):
    ignored = ("QC (S1)", "FAILED"), ("ALIGN (S1)", "COMPLETED"), ("SORT (S1)", "COMPLETED")
    assert one(trace_of(*ignored), "trace.txt")["outcome"] == "unknown"
    found = one(trace_of(*ignored, ("CALL (S1)", "FAILED")), "trace.txt")
    assert (found["outcome"], found["cause"]["line"], found["other_causes"]) == ("failed", 5, [])


def test_a_failure_that_it_says_was_ignored_is_none_of_the_runs(one):
    text = "hash\tname\tstatus\texit\terror_action\n01/55aa10\tA\tFAILED\t1\tIGNORE\n"
    assert one(text, "trace.txt")["outcome"] == "unknown"


@pytest.mark.parametrize(
    "text",
    [
        TRACE.replace("\t", ","),
        TRACE.replace("\t", ",").replace("(S1)", "(S1,L2)"),
        "\ufeff" + "".join(f'"{line}"\r\n' for line in TRACE.replace("\t", '";"').splitlines()),
        TRACE.replace("\t", "    "),
        TRACE.replace("1m 30s", "90000").replace("2026-03-04 10:00:00.000", "1772618400000"),
        TRACE.replace("peak_rss", "peak_rss\tscript").replace(" GB\n", " GB\t\n    align a b\n    \n"),
        f"$ cat trace.txt\n{TRACE}",
        TRACE.replace("task_id", "Task id"),
    ],
    ids=["commas", "comma in a tag", "spreadsheet", "terminal", "raw", "with scripts", "below a prompt", "retitled"],
)
def test_its_other_forms_read_the_same(one, tmp_path, text):
    found = one(text, "trace.txt")
    assert [each["outcome"][0] for each in found["attempts"]] == ["s", "f", "s", "f"]
    assert (found["started"], found["seconds"]) == ("2026-03-04T10:00:00Z", 360)
    table = table_of(tmp_path / "trace.txt")
    assert table.with_usage(table.rows[-1]).used == "1 GB, 99% CPU, 1m28s"


def test_another_table_with_a_status_is_no_trace(one):
    assert one("task_id,name,status\n1,a,FAILED\n", "tasks.csv")["system"] == "plain"


def run_with_trace(place, *, is_named):
    run = Launch()
    if is_named:
        run.log(f"Workflow started -- trace file: /data/pipe/{place}")
    run.submit("ALIGN (S1)").complete().submit("ALIGN (S2)").survive(137, "").submit("ALIGN (S2)", again=True)
    run.complete().submit("SORT (S1)").survive(137, "", "Error is ignored").end()
    return {**run.files, place: trace_of(*ATTEMPTS, hashes=[folder[:9] for _, folder, _ in run.attempts])}


@pytest.mark.parametrize(("place", "is_named"), [("trace-20260304.txt", False), ("out/info/execution_trace.txt", True)])
def test_beside_the_log_it_adds_what_each_try_used_and_is_no_job_of_its_own(job, tmp_path, place, is_named):
    write(tmp_path, run_with_trace(place, is_named=is_named))
    assert (job(tmp_path)["outcome"], job(tmp_path)["id"]) == ("succeeded", "calm_heron")
    table = table_of(tmp_path)
    _, retried, plain = table.rows
    assert [each.used for each in retried.tries] == ["", "3 GB, 99% CPU, 1m28s"]
    assert table.with_usage(plain).used == "1 GB, 99% CPU, 1m28s"


def test_given_with_the_log_as_a_file_it_is_that_runs(job, tmp_path):
    write(tmp_path, run_with_trace("trace.txt", is_named=False))
    assert len(job(tmp_path / ".nextflow.log", tmp_path / "trace.txt")["files"]) > 1


def test_requests_come_from_its_other_columns(tmp_path):
    text = "hash,process,tag,status,exit,cpus,memory,time,hostname\n01/55aa10,A,S1,COMPLETED,0,4,8 GB,2h,n7\n"
    table = table_of(write(tmp_path, {"trace.txt": text}) / "trace.txt")
    row = table.with_usage(table.rows[0])
    assert (row.name, row.asked, row.machine) == ("A (S1)", "8 GB, 4 CPU, 2h00m", "n7")
