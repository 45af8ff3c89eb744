"""Choosing jobs by their lines, their times and their causes."""

import errno
import gzip
import os
import subprocess
import time
from datetime import UTC, datetime, timedelta

import pytest

from logtui.jobs.log_file import LogFile
from logtui.support.background import finish
from logtui.text.line_index import LineIndex
from logtui.text.query import SearchQuery
from tests.compose import COMMAND, ODDLY_NAMED_RUN, TRACEBACK, WORK, archive, write
from tests.systems.nextflow_logs import Launch
from tests.weeks import BAD_TYPE, NO_SNAPSHOT, QUOTA, Fleet, ids


@pytest.fixture
def chosen(logtui):
    def run(*arguments):
        result = logtui(*arguments, "--ids")
        assert result.status == 0, result.err
        return result.out.splitlines()

    return run


def test_containing_keeps_the_jobs_whose_logs_match(chosen, week1, week2):
    assert chosen(week1, week2, "--containing", "9011") == ids(4, 5, 107)
    assert chosen(week2, "--containing", r"code: (7|9)\d+\)$") == ids(105, 106, 107)


def test_of_a_shared_log_only_a_jobs_own_lines_count(chosen, jobs, week2):
    assert chosen(week2, "--containing", "8149") == chosen(week2, "--containing", "amara") == ids(101, 102, 103, 104)
    (job,) = jobs(week2, "--containing", f"submitted.*{ids(103)[0]}")
    (match,) = job["matches"]
    assert (week2.folder / "opcenter.log").read_text().splitlines()[match["line"] - 1] == match["text"]


def test_every_pattern_must_match_and_only_capitals_make_case_matter(chosen, week1):
    assert chosen(week1, "--containing", "failed", "--containing", "vol") == ids(1, 2, 3)
    assert chosen(week1, "--containing", "no snapshots") == ids(4, 5)
    assert chosen(week1, "--containing", "NO snapshots") == []


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("stdout.autosave", f"{WORK * 2000}the needle".encode()),
        ("stdout.autosave.gz", gzip.compress(b"the needle\n")),
        ("stdout.autosave", "the needle\r\n".encode("utf-16")),
        ("stdout.autosave", b"the \x1b[31mneedle\x1b[0m\n"),
    ],
    ids=["long", "gzip", "utf-16", "colour"],
)
def test_logs_that_the_diagnosis_does_not_need_are_searched_too(chosen, week1, name, content):
    write(week1.path_of(ids(6)[0]), {name: content})
    assert chosen(week1, "--containing", "the needle$") == ids(6)


@pytest.mark.parametrize(
    ("flags", "numbers"),
    [
        (["--since", "2024-02-21"], [4, 5, 6, 7]),
        (["--until", "2024-02-21"], [1, 2, 3, 4, 5]),
        (["--since", "2024/2/21", "--until", "2024-02-21"], [4, 5]),
        (["--until", "2024-02-20 09:10"], [1, 2]),
        (["--until", "2024-02-20 09:09"], [2]),
        (["--since", "2024-02-22T08:10:00+01:00"], [7]),
        (["--cause", QUOTA, "--since", "2024-02-20T09:00Z"], [1, 3]),
        (["--cause", QUOTA, "--cause", NO_SNAPSHOT], [1, 2, 3, 4, 5]),
    ],
)
def test_times_and_causes_narrow_the_jobs(chosen, week1, flags, numbers):
    assert chosen(week1, *flags) == ids(*numbers)


@pytest.mark.parametrize(("since", "count"), [("3d", 2), ("1 week ago", 3), ("12h", 1), ("yesterday", 1), ("30m", 0)])
def test_a_length_of_time_counts_back_from_now(chosen, tmp_path, since, count):
    fleet = Fleet(tmp_path)
    for hours in (2, 60, 100):
        fleet.lost((datetime.now(UTC) - timedelta(hours=hours)).strftime("%Y-%m-%dT%H:%M"))
    assert len(chosen(fleet, "--since", since)) == count


def test_a_log_with_no_times_counts_by_its_file_and_in_an_archive_is_left_out(logtui, chosen, tmp_path):
    logs = {"jobs/run1.log": "ERROR: gremlins\n", "jobs/run2.log": "ERROR: gremlins\n"}
    write(tmp_path, logs)
    os.utime(tmp_path / "jobs/run1.log", (time.time() - 86_400 * 5,) * 2)
    assert chosen(tmp_path / "jobs", "--since", "3d") == ["run2.log"]
    result = logtui(archive(tmp_path / "jobs.zip", logs), "--since", "3d", "--ids")
    assert (result.out, "left out for having no time in the logs: 2 jobs" in result.err) == ("", True)


def test_a_digest_picks_one_of_a_rules_groups(chosen, analysis_of, tmp_path):
    write(tmp_path, {f"run{n}.log": f"{TRACEBACK}{error}: x\n" for n, error in enumerate(["KeyError", "OSError"])})
    key_error, _ = analysis_of(tmp_path)["groups"]
    assert chosen(tmp_path, "--cause", key_error["id"]) == ["run0.log"]
    assert chosen(tmp_path, "--cause", key_error["cause"]) == ["run0.log", "run1.log"]


@pytest.mark.parametrize("form", ["--summary", "--print", "--markdown", "--json", "--ids"])
def test_every_form_keeps_to_the_chosen_jobs(logtui, week1, form):
    out = logtui(week1, "--containing", "9011", form).out
    assert [job_id for job_id in ids(*range(1, 8)) if job_id in out] == ids(4, 5)


@pytest.mark.parametrize("form", ["--summary", "--print", "--markdown", "--json", "--ids"])
def test_one_job_that_is_not_chosen_is_not_shown(logtui, week1, form):
    folder = week1.path_of(ids(1)[0])
    assert logtui(folder, "--containing", "volume", form).err == ""
    result = logtui(folder, "--containing", "9011", form)
    assert (result.status, result.err) == (0, "logtui: there is no job containing 9011\n")
    assert "VolumeLimitExceeded" not in result.out and ids(1)[0] not in result.out


@pytest.mark.parametrize(("pattern", "is_shown"), [("gremlins", True), ("goblins", False)])
def test_a_followed_job_is_printed_once_it_is_chosen(pattern, is_shown):
    command = [*COMMAND, "-", "--print", "--follow", "--containing", pattern]
    run = subprocess.run(command, input="start\nERROR: gremlins\n", capture_output=True, text=True, check=True)
    assert ("start" in run.stdout) is is_shown


def test_chosen_jobs_are_still_compared_with_the_rest(analysis_of, week2):
    (narrowed,) = analysis_of(week2, "--cause", BAD_TYPE)["groups"]
    assert narrowed["in_common"] == analysis_of(week2)["groups"][0]["in_common"] != []


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--since", "01/02/2024"], "is not a time; write 2024-02-21"),
        (["--until", "2024-02-30"], "there is no such time"),
        (["--since", "3"], "is not a time"),
        (["--since", "2024-02-22", "--until", "2024-02-21"], "--since is later than --until"),
        (["--cause", "mmcloud.no-snapshots"], "did you mean mmcloud.no-snapshot?"),
        (["--containing", "(code"], "is not a regular expression"),
        (["--containing", ""], "needs a pattern"),
        (["--ids", "--follow"], "--ids is written once"),
    ],
)
def test_bad_conditions_are_refused(refusal, week1, flags, words):
    assert words in refusal(week1, *flags)


def test_print_with_grep_leaves_out_the_jobs_with_no_match(logtui, week1):
    out = logtui(week1, "--print", "--grep", "9011").out
    assert [line.split()[1] for line in out.splitlines() if line.startswith("=== ")] == ids(4, 5)


@pytest.mark.parametrize("form", ["--summary", "--json", "--ids"])
def test_a_form_that_ignores_grep_says_so(logtui, week1, form):
    result = logtui(week1, form, "--grep", "9011")
    assert (result.status, result.out) == (0, logtui(week1, form).out)
    assert f"{form} ignores --grep" in result.err and "--containing" in result.err


@pytest.mark.parametrize("log", ["", ".nextflow.log"], ids=["folder", "log"])
def test_the_logs_of_a_nextflow_task_that_worked_are_searched(job, jobs, tmp_path, log):
    launch = Launch().submit("A").complete(0, "checksum differs\n").end()
    other_runs = Launch("old_otter").submit("A").complete(0, "gremlins\n").task_files
    write(tmp_path, launch.files | other_runs)
    found = job(tmp_path / log, "--containing", "checksum differs")
    assert found["matches"] == [{"file": f"work/{launch.folder()}/.command.log", "line": 1, "text": "checksum differs"}]
    assert jobs(tmp_path / log, "--containing", "gremlins") == []


def test_the_logs_of_a_snakemake_job_that_worked_are_searched(job, tmp_path):
    assert job(write(tmp_path, ODDLY_NAMED_RUN), "--containing", "9011")["matches"][0]["file"] == "logs/count/S1.stats"


def test_a_read_that_fails_during_a_search_is_noted(tmp_path, monkeypatch):
    def fail(*_, **__):
        raise OSError(errno.EIO, "Input/output error")

    monkeypatch.setattr(LineIndex, "grow", fail)
    log, unread = LogFile("a.log", write(tmp_path, {"a.log": WORK}) / "a.log"), []
    assert finish(log.first_match(SearchQuery("step"), unread)) is None
    assert unread == ["a.log cannot be searched: input/output error"]
