"""`--since` does not read what was last written before its period, and finds the same jobs all the same."""

import os
import time

import pytest

from logtui.discovery import recognition
from tests.compose import TRACEBACK, Events, ago, archive, write
from tests.systems.nextflow_logs import Launch

DAY = 86_400
FAILURE = f"{TRACEBACK}ValueError: bad row\n"


def age(folder, days, *names):
    """Make some files in a folder, or all of them, so many days old."""
    for path in [folder / name for name in names] or folder.rglob("*"):
        os.utime(path, (time.time() - days * DAY,) * 2)
    return folder


def recent_job(job_id="r" * 21):
    return Events(job_id, ago(3 * 3600)).float(1).fail()


@pytest.fixture
def opened_files(monkeypatch):
    """The names of the files that are looked into."""
    names, recognise = [], recognition._recognise
    monkeypatch.setattr(
        recognition, "_recognise", lambda *arguments: names.append(arguments[1]) or recognise(*arguments)
    )
    return names


def test_old_jobs_are_not_opened_and_are_named_as_passed_over(analysis_of, tmp_path, opened_files):
    old = {"aa/bb/job.events": Events().float(1).fail(), "etl/run.log": FAILURE}
    age(write(tmp_path, old | {f"flow/{name}": text for name, text in Launch().end().files.items()}), 30)
    analysis = analysis_of(write(tmp_path, {"new/job.events": recent_job()}), "--since", "1d")
    assert [job["id"] for job in analysis["jobs"]] == ["r" * 21]
    assert {path.parent.name for path in opened_files} == {"new"}
    assert sorted(os.path.basename(each["path"]) for each in analysis["passed_over"]) == ["aa", "etl", "flow"]


def test_one_recent_job_among_old_ones_is_still_a_triage_that_says_what_was_not_read(logtui, tmp_path):
    age(write(tmp_path, {"old/job.events": Events().fail()}), 30)
    out = logtui(write(tmp_path, {"new/job.events": recent_job()}), "--since", "1d", "--summary").out
    assert out.startswith("1 job · 1 failed") and "were not read" in out


@pytest.mark.parametrize("form", ["--summary", "--ids", "--json", "--markdown", "--print", "--wait"])
def test_a_tree_with_nothing_recent_is_no_error(logtui, tmp_path, form):
    age(write(tmp_path, {f"{name}/job.events": Events(name * 21).fail() for name in "ab"}), 30)
    result = logtui(tmp_path, "--since", "1d", form)
    assert result.status == 0 and "there is no job since" in result.err


def test_in_a_flat_folder_an_old_stream_stays_with_its_recent_other(job, tmp_path, opened_files):
    files = {f"run-{number}.out": "working\n" for number in range(100, 140)} | {"run-100.err": FAILURE}
    age(age(write(tmp_path, files), 30), 0, "run-100.err")
    assert sorted(file["name"] for file in job(tmp_path, "--since", "1d")["files"]) == ["run-100.err", "run-100.out"]
    assert {path.stem for path in opened_files} == {"run-100"}


def test_a_recent_record_keeps_the_old_output_of_its_jobs(job, tmp_path):
    age(write(tmp_path, {f"slurm-{number}.out": FAILURE for number in range(100, 140)}), 3)
    write(tmp_path, {"sacct.txt": f"JobID|State|ExitCode|End\n107|FAILED|1:0|{ago(600)}\n"})
    assert job(tmp_path, "--since", "1d")["cause"]["file"] == "slurm-107.out"


def test_a_running_job_with_old_events_is_recent_by_its_output(jobs, tmp_path):
    write(tmp_path, {"a/job.events": Events(start=ago(5 * DAY)).become("Executing"), "a/stdout.autosave": "step 7\n"})
    assert len(jobs(age(tmp_path, 5, "a/job.events"), "--since", "1d")) == 1


@pytest.mark.parametrize("days", [1.5, time.time() / DAY - 1], ids=["another zone", "a made-up time"])
def test_a_files_time_that_may_mislead_does_not_decide(jobs, tmp_path, days):
    write(tmp_path, {f"{name}/job.events": recent_job(name * 21) for name in "ab"})
    assert len(jobs(age(tmp_path, days), "--since", "1d")) == 2


def test_an_archives_jobs_go_by_their_logs(jobs, tmp_path):
    members = {f"{name}/job.events": str(recent_job(name * 21)) for name in "ab"}
    assert len(jobs(archive(tmp_path / "jobs.tar", members), "--since", "1d")) == 2


def test_with_a_baseline_an_old_job_still_shows_that_its_cause_is_not_gone(analysis_of, tmp_path):
    age(write(tmp_path, {f"{week}/{name}/run.log": FAILURE for week in ("last", "this") for name in "ab"}), 30)
    assert analysis_of(tmp_path / "this", "--since", "1d", "--baseline", tmp_path / "last")["gone"] == []
