"""What is recorded, what counts as the same failure, and how an incident's status and notes change."""

import os
import shutil
import time
from datetime import datetime

import pytest

from tests.compose import GREW, JOB_FILES, TRACEBACK, WORK, Events, append, archive, banner, write
from tests.systems.nextflow_logs import Launch
from tests.weeks import BAD_TYPE, NO_SNAPSHOT, QUOTA, Fleet, ids

UNKNOWN = "mmcloud.unknown-error"
SEAT_RULE = '[[cause]]\nid = "site.seat"\nmatch = "get a seat"\nsample = "get a seat"\ntitle = "No seat"\n'
CRASH = f"{TRACEBACK}KeyError: 'x'\n"


def test_each_cause_keeps_its_count_times_jobs_and_a_redacted_example(record, incidents, week1, file):
    record(week1)
    shutil.rmtree(week1.folder)
    quota = incidents()[QUOTA]
    assert {name: quota[name] for name in ("title", "status", "count", "first_seen", "last_seen", "note", "jobs")} == {
        "title": "The account's volume quota is used up",
        "status": "open",
        "count": 3,
        "first_seen": "2024-02-20T08:10:45Z",
        "last_seen": "2024-02-20T10:10:45Z",
        "note": None,
        "jobs": ids(2, 1, 3),
    }
    assert incidents()[NO_SNAPSHOT]["nodes"] == {"r5.xlarge in us-east-1b": 2}
    assert quota["example"]["job"] == ids(3)[0]
    assert "via [ip-1] with token=[secret-1]: VolumeLimitExceeded" in "\n".join(quota["example"]["lines"])
    assert b"hunter2" not in file.read_bytes() and b"10.1.2.3" not in file.read_bytes()


def test_the_title_of_an_unknown_error_is_redacted_even_with_no_redact(record, tmp_path, file):
    write(tmp_path, {"run1.log": "FATAL: cannot log in with password=correcthorsebattery\n"})
    assert "seen once" in record(tmp_path / "run1.log", "--no-redact")
    assert b"correcthorse" not in file.read_bytes()


def test_nothing_is_recorded_by_default_or_for_the_demo(logtui, config, week1, tmp_path):
    before = sorted([*tmp_path.rglob("*"), *config.rglob("*")])
    logtui(week1)
    logtui("--demo", "--summary", "--incidents", tmp_path / "demo.db")
    assert sorted([*tmp_path.rglob("*"), *config.rglob("*")]) == before


def test_the_setting_names_a_file_and_an_empty_flag_turns_it_off(logtui, analysis_of, config, week1, week2):
    write(config, {"config.toml": 'incidents = "team.db"'})
    logtui(week1)
    logtui(week2, "--incidents", "")
    assert ([each["count"] for each in analysis_of()["incidents"]], (config / "team.db").exists()) == ([2, 3], True)


@pytest.mark.parametrize("form", ["--summary", "--print", "--markdown", "--json", "--ids"])
def test_every_form_records_the_chosen_jobs_and_not_the_baseline(logtui, counts, file, week1, week2, form):
    logtui(week2, form, "--incidents", file, "--since", "2024-02-28", "--baseline", week1)
    logtui(week1.path_of(ids(1)[0]), form, "--incidents", file)
    assert counts() == {UNKNOWN: 2, NO_SNAPSHOT: 1, QUOTA: 1}


def test_recording_the_same_jobs_again_changes_no_byte(record, file, tmp_path, week1):
    write(tmp_path, {"plain/run1.log": CRASH, "plain/run2.log": CRASH})
    record(week1, tmp_path / "plain")
    before = file.read_bytes()
    shutil.copytree(week1.folder, tmp_path / "copy")
    record(week1, tmp_path / "plain")
    record(tmp_path / "copy")
    record(week1.path_of(ids(4)[0]))
    record(archive(tmp_path / "plain.zip", {"run1.log": CRASH, "run2.log": CRASH}))
    record(write(tmp_path, {"other/run1.log": CRASH.replace("\n", "\r\n")}) / "other")
    assert file.read_bytes() == before


def test_a_log_that_grows_is_one_failure_and_one_written_anew_is_another(record, counts, tmp_path):
    log = write(tmp_path, {"run1.log": CRASH}) / "run1.log"
    os.utime(log, (time.time() - 86_400,) * 2)
    record(log)
    append(log, "cleaning up\n")
    os.utime(log, (time.time() - 86_300,) * 2)
    record(log)
    assert list(counts().values()) == [1]
    log.write_text(CRASH)
    record(log)
    assert list(counts().values()) == [2]


def test_the_same_id_at_another_time_is_another_failure(record, counts, tmp_path):
    for week in ("2024-02-20", "2024-02-27"):
        fleet = Fleet(tmp_path / week)
        fleet.lost(f"{week}T08:00")
        record(fleet)
    assert counts() == {NO_SNAPSHOT: 2}


def test_a_job_that_is_still_running_is_no_failure(record, counts, tmp_path):
    events = Events().leave().say("Failed to create volume: VolumeLimitExceeded")
    record(write(tmp_path, {"job/job.events": events}) / "job")
    assert counts() == {}
    record(write(tmp_path, {"job/job.events": events.become("FailToComplete")}) / "job")
    assert counts() == {QUOTA: 1}


def test_a_failure_moves_to_a_better_cause_and_never_back(record, counts, tmp_path):
    job = write(tmp_path / "job", {"job.events": JOB_FILES["job.events"]})
    record(job)
    assert counts() == {"mmcloud.restore-failed": 1}
    record(write(job, JOB_FILES))
    record(job / "job.events")
    assert counts() == {"criu.file-size-changed": 1}


def test_a_new_rule_takes_over_an_incident_with_its_notes_and_status(record, incidents, week2, tmp_path):
    record(week2, "--solve", UNKNOWN, "--note", UNKNOWN, "More seats bought")
    record(week2, "--rules", write(tmp_path, {"site.toml": SEAT_RULE}) / "site.toml")
    record(week2)
    seat = incidents()["site.seat"]
    assert (seat["count"], seat["status"], seat["note"]) == (2, "solved", "More seats bought")
    assert UNKNOWN not in incidents()


def test_only_a_later_failure_makes_a_solved_cause_recur(record, incidents, week1, week2, tmp_path):
    def status_after(*arguments):
        record(*arguments)
        return incidents()[NO_SNAPSHOT]["status"]

    older = Fleet(tmp_path / "older", first_number=200)
    older.lost("2024-01-05T08:00")
    assert status_after(week1) == "open"
    assert status_after("--solve", NO_SNAPSHOT) == status_after(week1) == status_after(older) == "solved"
    assert status_after(week2) == "recurred"
    assert status_after("--solve", NO_SNAPSHOT) == "solved"
    assert status_after("--reopen", NO_SNAPSHOT) == "open"


def test_notes_add_up_and_an_empty_one_takes_the_latest_back(record, incidents, week1):
    record(week1)
    for text in ("first", "'; DROP TABLE note; --", "'; DROP TABLE note; --", "two\nlines \x1b[31m", ""):
        record("--note", QUOTA, text)
    quota = incidents()[QUOTA]
    assert [note["text"] for note in quota["notes"]] == ["first", quota["note"]] == ["first", "'; DROP TABLE note; --"]


def test_a_job_tells_how_often_its_cause_was_seen(record, week1):
    record(week1, "--note", QUOTA, "See https://example.org/7")
    for form in ("--summary", "--markdown"):
        out = record(week1.path_of(ids(1)[0]), form)
        assert "seen 3 times since 20 February 2024" in out and "https://example.org/7" in out
    assert "seen once" in record(GREW)


def test_edits_are_all_made_or_none(record, refusal, file, week1):
    record(week1)
    before = file.read_bytes()
    assert f"did you mean {QUOTA}?" in refusal("--incidents", file, "--solve", NO_SNAPSHOT, "--note", f"{QUOTA}s", "x")
    assert "4,000 characters" in refusal("--incidents", file, "--solve", QUOTA, "--note", QUOTA, "x" * 4001)
    assert file.read_bytes() == before


def test_an_id_that_several_incidents_share_must_have_its_digest(record, refusal, analysis_of, file, tmp_path):
    fleet = Fleet(tmp_path / "jobs")
    for code in (7042, 7043):
        fleet.unlicensed("2024-02-20T08:00", code)
    record(fleet)
    first, second = (each["id"] for each in analysis_of("--incidents", file)["incidents"])
    assert f"{first} and {second}" in refusal("--incidents", file, "--solve", UNKNOWN)
    record("--solve", first)
    statuses = {each["id"]: each["status"] for each in analysis_of("--incidents", file)["incidents"]}
    assert statuses == {first: "solved", second: "open"}


def test_conditions_narrow_the_incidents(record, counts, week1, week2):
    record(week1, week2)
    assert counts("--since", "2024-02-28") == {UNKNOWN: 2, NO_SNAPSHOT: 1}
    assert counts("--containing", "9011") == counts("--cause", NO_SNAPSHOT) == {NO_SNAPSHOT: 3}
    assert record("--cause", BAD_TYPE, "--ids").split() == ids(101, 102, 103, 104)


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--solve", QUOTA], "need an incident file"),
        (["--solve", QUOTA, "--reopen", QUOTA], "both solved and reopened"),
        (["--incidents", "FILE"], "no such file; give some jobs"),
    ],
)
def test_there_must_be_a_file_to_show_or_change(refusal, file, flags, words):
    assert words in refusal(*(file if flag == "FILE" else flag for flag in flags))
    assert not file.exists()


def test_jobs_of_two_clusters_with_one_id_are_two_failures(record, counts, tmp_path):
    killed = banner(" DUE TO TIME LIMIT")
    logs = {
        "same-second-a/slurm-51.out": killed,
        "same-second-b/slurm-51.out": killed.replace("node-4", "node-9"),
        "same-lines-a/slurm-52.out": f"{CRASH}done\n",
        "same-lines-b/slurm-52.out": f"{CRASH}cleaning up\ndone\n",
    }
    folder = write(tmp_path / "jobs", logs)
    for _ in range(2):
        record(folder)
        assert list(counts().values()) == [2, 2]


def test_a_line_of_a_key_is_redacted_in_the_example(record, file, tmp_path):
    record(write(tmp_path / "logs", {"run1.log": f"{'MHcCAQEEIB7x' * 5}abcd\nFATAL: no route\n"}))
    assert (b"[private-key-1]" in file.read_bytes(), b"MHcCAQ" in file.read_bytes()) == (True, False)


PYTHON_ERROR = "plain.python-error"


def aged(path, days):
    os.utime(path, (time.time() - days * 86_400,) * 2)
    return path


@pytest.mark.parametrize(
    ("first", "second", "status"),
    [
        ("2026-12-01/etl/run.log", "2026-12-30/etl/run.log", "recurred"),
        ("night41/logs/etl/run.log", "night42/logs/etl/run.log", "recurred"),
        ("mon/etl/run.log", "tue/etl/run.log", "recurred"),
        ("jobs/liver/run.log", "jobs/kidney/run.log", "recurred"),
        ("2026-12-01/etl/run.log", "elsewhere/2026-12-01/etl/run.log", "solved"),
        ("jobs/etl/run.log", "elsewhere/etl/run.log", "solved"),
        ("jobs/etl/run.log", "jobs/etl-copy/run.log", "solved"),
        ("jobs/etl/run.log", "Downloads/run (1).log", "solved"),
    ],
)
def test_the_same_lines_elsewhere_are_a_copy_unless_the_path_shows_another_run(
    record, incidents, tmp_path, first, second, status
):
    write(tmp_path, {first: CRASH, second: CRASH})
    record(aged(tmp_path / first, 20), "--solve", PYTHON_ERROR)
    for _ in range(2):
        record(tmp_path / second)
        incident = incidents()[PYTHON_ERROR]
        assert (incident["status"], incident["count"]) == (status, 2 if status == "recurred" else 1)


def test_runs_that_were_copied_together_are_in_the_order_of_their_folders(record, incidents, tmp_path):
    later, earlier = (write(tmp_path / day, {"etl/run.log": CRASH}) for day in ("2026-12-30", "2026-12-01"))
    os.utime(later / "etl/run.log", (0, (earlier / "etl/run.log").stat().st_mtime - 0.01))
    record(earlier, "--solve", PYTHON_ERROR)
    record(later)
    record(later)
    assert (incidents()[PYTHON_ERROR]["status"], incidents()[PYTHON_ERROR]["count"]) == ("recurred", 2)


def test_a_copy_whose_year_is_guessed_differently_is_the_same_failure(record, incidents, tmp_path):
    files = Launch().submit("A").fail(1, CRASH).end().files
    for folder, year in [("first", 2025), ("second", 2026)]:
        os.utime(write(tmp_path / folder, files) / ".nextflow.log", (0, datetime(year, 3, 5).timestamp()))
    record(tmp_path / "first", "--solve", PYTHON_ERROR)
    record(tmp_path / "second")
    assert (incidents()[PYTHON_ERROR]["status"], incidents()[PYTHON_ERROR]["count"]) == ("solved", 1)


@pytest.mark.parametrize("name", ["run.log", "slurm-51.out"])
def test_a_crash_that_the_job_gets_past_is_taken_back(record, counts, tmp_path, name):
    log = write(tmp_path, {name: CRASH}) / name
    record(log)
    assert counts() == {PYTHON_ERROR: 1}
    append(log, WORK * 3)
    record(log)
    assert counts() == {}


def test_a_followed_job_leaves_no_incident_for_a_crash_that_it_got_past(simulated, counts, file, tmp_path):
    log = write(tmp_path, {"run.log": CRASH}) / "run.log"
    with simulated(log, "--print", "--follow", "--incidents", file) as run:
        run.prints("--- ✖ failed")
        assert counts() == {PYTHON_ERROR: 1}
        append(log, WORK * 3)
        run.until(lambda: counts() == {})


@pytest.mark.parametrize(("days", "later_text"), [(0, WORK * 4), (1, CRASH + WORK * 3)], ids=["anew", "appended"])
def test_a_crash_stays_though_a_later_run_writes_to_the_same_log(record, counts, tmp_path, days, later_text):
    log = write(tmp_path, {"run.log": CRASH}) / "run.log"
    record(aged(log, days))
    log.write_text(later_text)
    record(log)
    assert counts() == {PYTHON_ERROR: 1}


def test_identical_logs_side_by_side_are_two_failures_and_their_copies_are_none(record, counts, tmp_path):
    logs = {"red/job/run.log": CRASH, "blue/job/run.log": CRASH}
    tree = write(tmp_path / "tree", {**logs, "backup/red/job/run.log": CRASH})
    archive(tmp_path / "all.zip", logs)
    for path in (tree / "red", tree, tree, tmp_path / "all.zip", write(tmp_path / "elsewhere", logs)):
        record(path)
    assert counts() == {PYTHON_ERROR: 2}


def test_identical_logs_in_an_archive_are_two_failures(record, counts, tmp_path):
    archive(tmp_path / "all.zip", {"red/job/run.log": CRASH, "blue/job/run.log": CRASH})
    for _ in range(2):
        record(tmp_path / "all.zip")
        assert counts() == {PYTHON_ERROR: 2}


def test_a_rerun_is_not_taken_for_a_copy_of_its_twin(record, counts, tmp_path):
    tree = write(tmp_path / "tree", {"red/job/run.log": CRASH, "blue/job/run.log": CRASH})
    record(*(aged(log, 2) for log in tree.glob("*/job/run.log")))
    record(aged(tree / "red/job/run.log", 0))
    assert counts() == {PYTHON_ERROR: 3}
