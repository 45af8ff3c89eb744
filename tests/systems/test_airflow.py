"""Airflow's tree of logs. Each recorded failure is one in Airflow's database. No log says that a run succeeded."""

import json
import shutil

import pytest

from tests.compose import SAMPLES, TRACEBACK, append, archive, cited, logs_of, session, write
from tests.jobs.test_following import update
from tests.systems.recorded_runs import gist, recorded, tries

VERSIONS = ["2.11", "3.0", "3.3"]
RUN = "dag_id=orders/run_id=manual__1"


def said(message, second=0, level="INFO"):
    return f"[2025-03-04T09:15:{second:02}.120+0000] {{taskinstance.py:1}} {level} - {message}\n"


START = said("Starting attempt 1 of 2")
GOOD = START + said("Marking task as SUCCESS. dag_id=orders", 5)


def bad(error="KeyError: 'sku'", state="FAILED"):
    failure = said("Task failed with exception", 4, "ERROR") + f"{TRACEBACK}{error}\n"
    return START + failure + said(f"Marking task as {state}. dag_id=orders", 5)


@pytest.mark.parametrize("version", VERSIONS)
@pytest.mark.parametrize(
    ("dag", "expected", "attempts", "words"),
    [
        ("all_succeed", ("unknown", None), "1s 1s 1s", ""),
        ("skipped", ("unknown", None), "1s", ""),
        ("recovers", ("unknown", None), "1s 1f 2s 1s", ""),
        ("cleared", ("unknown", None), "1s 1f 2s 1s", ""),
        ("retries_exhausted", ("failed", "plain.python-error"), "1s 1f 2f 3f", "customer_id"),
        ("chained", ("failed", "plain.python-error"), "1f", "could not load the job settings"),
        ("mapped", ("failed", "plain.python-error"), "1s 1f 1s", "by zero"),
        ("bash_not_found", ("failed", "plain.command-not-found"), "1f", "export_orders"),
        ("bash_exit_1", ("failed", "plain.unknown-error"), "1s 1f", "relation orders does not exist"),
        ("execution_timeout", ("failed", "airflow.timed-out"), "1f", "AirflowTaskTimeout"),
        ("sensor_timeout", ("failed", "airflow.sensor-timed-out"), "1f", "Sensor has timed out"),
        ("sigkill", ("failed", "airflow.killed"), "1f", "-9"),
        ("marked_failed", ("failed", "airflow.state-changed"), "1f", "failed"),
    ],
)
def test_a_recorded_run_is_one_job_with_its_tasks(job, version, dag, expected, attempts, words):
    found = job(recorded("airflow") / version / f"dag_id={dag}")
    assert (found["system"], gist(found), tries(found)) == ("airflow", expected, attempts)
    assert found["id"].startswith(f"{dag}/")
    assert not words or words in cited(found)


@pytest.mark.parametrize("version", VERSIONS)
@pytest.mark.parametrize("dag", ["still_running", "heartbeat_lost"])
def test_a_log_that_just_stops_is_never_a_success(job, version, dag):
    outcome = job(recorded("airflow") / version / f"dag_id={dag}")["outcome"]
    assert outcome == ("unknown" if version == "3.0" else "running")


def test_a_run_between_two_tasks_is_no_all_clear(logtui, tmp_path):
    write(tmp_path / RUN, {"task_id=extract/attempt=1.log": GOOD})
    assert logtui(tmp_path, "--summary", "--exit-status").status == 4
    assert logtui(tmp_path / RUN / "task_id=extract", "--summary", "--exit-status").status == 0


def test_each_try_has_its_own_log(job):
    found = job(SAMPLES / "airflow-logs/dag_id=retries_exhausted")
    assert logs_of(found)[1:] == [f"task_id=transform/attempt={number}.log" for number in (1, 2, 3)]


def test_the_old_layout_gives_a_job_for_each_run(jobs, tmp_path):
    days = {"2021-03-04T00:00:00+00:00": bad(), "2021-03-05T00:00:00+00:00": GOOD}
    for day, last in days.items():
        write(tmp_path, {f"orders/extract/{day}/1.log": GOOD, f"orders/load/{day}/1.log": last})
    found = [(each["id"], each["outcome"], tries(each)) for each in jobs(tmp_path)]
    assert sorted(found) == [(f"orders/{min(days)}", "failed", "1s 1f"), (f"orders/{max(days)}", "unknown", "1s 1s")]


def test_the_schedulers_own_logs_are_no_jobs(job, tmp_path):
    files = {f"{RUN}/task_id=load/attempt=1.log": bad(), "scheduler/2025-03-04/orders.py.log": said("Processing file")}
    assert job(write(tmp_path, files))["id"] == "orders/manual__1"


def test_a_tasks_folder_gives_only_that_task_and_says_so(job, tmp_path):
    write(tmp_path / RUN, {"task_id=extract/attempt=1.log": GOOD, "task_id=load/attempt=3.log": bad()})
    assert (found := job(tmp_path / RUN / "task_id=extract"))["id"] == "orders/manual__1/extract"
    assert (found["outcome"], tries(job(tmp_path / RUN / "task_id=load/attempt=3.log"))) == ("succeeded", "3f")


def test_downloaded_logs_and_an_archive_give_the_same_run(job, tmp_path):
    logs = {"task_id=load/attempt=1.log": bad(state="UP_FOR_RETRY"), "task_id=load/attempt=2.log": bad("OSError: no")}
    write(tmp_path / "downloads", {f"{RUN}/{name}".replace("/", "_"): text for name, text in logs.items()})
    archive(tmp_path / "logs.zip", {f"{RUN}/{name}": text for name, text in logs.items()})
    for found in map(job, [tmp_path / "downloads", tmp_path / "logs.zip"]):
        assert (found["id"], tries(found), found["cause"]["text"]) == ("orders/manual__1", "1f 2f", "OSError: no")


def test_a_callback_that_crashes_changes_neither_the_outcome_nor_the_cause(job, tmp_path):
    crash = f"{TRACEBACK}ConnectionRefusedError: [Errno 111] Connection refused\n"
    write(tmp_path / RUN, {"task_id=extract/attempt=1.log": GOOD + crash, "task_id=load/attempt=1.log": bad() + crash})
    assert (tries(found := job(tmp_path)), found["cause"]["text"]) == ("1s 1f", "KeyError: 'sku'")
    assert job(shutil.copy(tmp_path / RUN / "task_id=extract/attempt=1.log", tmp_path / "a.log"))["cause"] is None


def test_in_airflow_3_a_callbacks_crash_is_not_the_cause(one):
    def line(event, error=""):
        trace = f"{TRACEBACK}{error}" if error else ""
        return json.dumps({"timestamp": "2025-03-04T09:15:00Z", "event": event, "exception": trace}) + "\n"

    failed = line("Task failed with exception", "AirflowException: Bash command failed")
    text = line("DAG bundles loaded") + line("Error: no project file") + failed + line("Top level error", "KeyError: 1")
    assert one(text, "attempt=1.log")["cause"]["title"] == "Error: no project file"


def later(text):
    return text.replace("T09:", "T10:")


def test_a_run_that_was_made_anew_stands_as_its_latest_lines_say(job, tmp_path):
    logs = {"attempt=1.log": bad(state="UP_FOR_RETRY") + later(bad("OSError: no")), "attempt=2.log": GOOD}
    found = job(write(tmp_path / RUN / "task_id=load", logs).parent)
    assert (tries(found), found["cause"]["text"]) == ("2s 1f", "OSError: no")


@pytest.mark.parametrize(
    ("extract", "expected"),
    [
        ({"attempt=1.log": GOOD}, "KeyError: 'sku'"),
        ({"attempt=1.log": GOOD + later(GOOD)}, "OSError: no"),
        ({"attempt=1.log": GOOD, "attempt=2.log": later(GOOD)}, "OSError: no"),
    ],
)
def test_the_first_failure_leads_unless_good_tasks_were_run_again_since(job, tmp_path, extract, expected):
    write(tmp_path / RUN / "task_id=extract", extract)
    write(tmp_path / RUN, {"task_id=a/attempt=1.log": bad(), "task_id=b/attempt=1.log": later(bad("OSError: no"))})
    assert job(tmp_path)["cause"]["text"] == expected


def test_the_web_pages_times_are_read(one):
    text = bad().replace("T09:15:", ", 09:15:").replace(".120+0000", " UTC")
    assert (gist(found := one(text)), found["time"]) == (("failed", "plain.python-error"), "2025-03-04T09:15:05Z")


def test_a_followed_run_gains_its_tries_and_tasks(tmp_path):
    run = write(tmp_path / RUN, {"task_id=load/attempt=1.log": START})
    with session(run, live=True) as opened:
        assert (opened.job.outcome, opened.job.phase.text) == ("running", "0 tasks done, 1 under way: load")
        append(run / "task_id=load/attempt=1.log", bad(state="UP_FOR_RETRY").removeprefix(START))
        assert (update(opened).outcome, opened.job.cause.text) == ("running", "KeyError: 'sku'")
        write(run, {"task_id=load/attempt=2.log": GOOD, "task_id=publish/attempt=1.log": bad("OSError: no")})
        assert (update(opened).outcome, opened.job.cause.text) == ("failed", "OSError: no")
        assert [episode.result for episode in opened.job.episodes] == ["recovered on try 2", "failed 1 time"]
