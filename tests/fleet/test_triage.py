"""Grouping many jobs by cause, and keeping up with a tree of them."""

import json
import os
import re

from logtui.discovery.finder import JobFinder
from logtui.fleet.tree_scanner import TreeScanner
from logtui.jobs.selection import Selection
from logtui.jobs.shared_logs import SharedLogs
from tests.compose import JOB_ID, SAMPLES, Events, banner, failed_job, write
from tests.weeks import Fleet


def floated(folder, number, error, type, day):
    """Write a job that floated to this type of instance on this day of May, and failed to restore."""
    events = Events(f"j{number:020}", f"2024-05-{day:02}T08:00:00", host=number * 10).float(3, type=type).fail()
    return failed_job(folder / f"job{number}", error, events)


def groups(logtui, *paths):
    return json.loads(logtui(*paths, "--json").out)["groups"]


def test_groups_are_largest_first(logtui):
    found = groups(logtui, SAMPLES / "many-jobs")
    assert [len(group["jobs"]) for group in found] == [8, 6, 4, 3, 2, 1]
    assert "29 jobs · 24 failed · 1 stalled · 4 succeeded · 6 causes" in logtui(SAMPLES / "many-jobs").out


def test_unknown_failures_group_by_shape(logtui, tmp_path):
    for n, error in enumerate(["Can't frob /a/b for 12", "Can't frob /c/d/e for 977", "The quux is wedged"]):
        floated(tmp_path, n, error, "r5.large", 1)
    assert [(g["title"], len(g["jobs"])) for g in groups(logtui, tmp_path)] == [
        ("Can't frob * for *", 2),
        ("The quux is wedged", 1),
    ]


def test_says_what_sets_a_group_apart_and_nothing_on_thin_data(logtui, tmp_path):
    for n in range(4):
        floated(tmp_path, n, "Odd", f"r7iz.{n + 2}xlarge", 3)
    for n in range(4, 7):
        floated(tmp_path, n, "Plain", ["r5.large", "m5.large", "c5.large"][n % 3], n * 3)
    for n in range(7, 9):
        floated(tmp_path, n, "Rare", "x1.large", n * 3)
    odd, plain, rare = (group["in_common"] for group in groups(logtui, tmp_path))
    assert odd == [
        "4 of 4 tried r7iz.* (0 of 5 others)",
        "4 of 4 failed between 2024-05-03 09:04 and 09:04 (0 of 5 others)",
    ]
    assert plain == rare == []


def test_following_finds_news_without_rereading_finished_jobs(tmp_path):
    for path in failed_job(tmp_path / "old").iterdir():
        os.utime(path, (1e9, 1e9))
    events = Events("b" * 21).float(1)
    write(tmp_path / "running", {"job.events": events})
    scanner = TreeScanner(JobFinder([str(tmp_path)]), SharedLogs(), Selection())

    def a_round():
        scanner.poll()
        while scanner.step():
            pass
        return {each.location.folder.name: each.job for each in scanner.snapshot.jobs}

    before = a_round()
    write(tmp_path, {"running/job.events": events.fail(), "new/job.events": Events().leave()})
    after = a_round()
    assert after["old"] is before["old"]
    assert (before["running"].outcome, after["running"].outcome, after["new"].outcome) == (
        "running",
        "failed",
        "running",
    )
    scanner.close()


def test_a_type_that_only_the_events_name_is_in_common_and_in_the_advice(analysis_of, week2):
    analysis = analysis_of(week2)
    in_common = analysis["groups"][0]["in_common"]
    assert [claim for claim in in_common if "r7iz" in claim] == ["4 of 4 tried r7iz.2xlarge (0 of 5 others)"]
    assert "4 of 4 were run by amara (0 of 5 others)" in in_common
    cause = analysis["jobs"][0]["cause"]
    assert (cause["file"], "Keep r7iz.2xlarge out" in cause["advice"]) == ("../../opcenter.log", True)


def test_a_type_that_the_failure_names_needs_no_other_jobs(logtui, tmp_path):
    fleet = Fleet(tmp_path)
    for hour in range(3):
        fleet.with_bad_type(f"2024-02-27T0{hour}:00")
    assert groups(logtui, fleet)[0]["in_common"] == ["3 of 3 tried r7iz.2xlarge"]


def test_advice_never_takes_its_values_from_another_jobs_lines(jobs, logtui, tmp_path):
    fleet = Fleet(tmp_path)
    for minute, type in enumerate(["x2.large", "r7iz.xlarge", "r7iz.xlarge"]):
        fleet.log(Events("z" * 21), "Registered one new host", "instType=m9.huge")
        fleet.with_bad_type(f"2024-02-27T08:0{minute}", type)
    assert [job["cause"]["detail"].split()[-1] for job in jobs(fleet)] == ["x2.large", "r7iz.xlarge", "r7iz.xlarge"]
    assert "What to try: Keep r7iz.xlarge out" in logtui(fleet).out


def test_advice_has_the_jobs_own_id(job, tmp_path):
    advice = job(write(tmp_path, {"job.events": Events().float(3).fail()}))["cause"]["advice"]
    assert f"float log -j {JOB_ID} cat" in advice


def test_error_codes_are_shown_and_keep_unknown_errors_apart(logtui, tmp_path):
    fleet = Fleet(tmp_path)
    for code in (7042, 7042, 7043):
        fleet.unlicensed("2024-02-20T08:00", code)
    fleet.lost("2024-02-20T08:00")
    assert [(group["title"][-12:], group["codes"]) for group in groups(logtui, fleet)] == [
        ("(code: 7042)", ["code 7042"]),
        ("ot was taken", ["exit status 125", "code 9011"]),
        ("(code: 7043)", ["code 7043"]),
    ]


def test_histograms_share_one_scale(logtui, tmp_path):
    fleet = Fleet(tmp_path)
    for _ in range(8):
        fleet.lost("2024-02-20T08:00")
    fleet.over_quota("2024-02-27T08:00")
    assert re.findall(r"(?m)[·▁-█]{16}$", logtui(fleet).out) == ["█" + "·" * 15, "·" * 15 + "▁"]


def test_jobs_with_one_id_have_different_names(logtui, tmp_path):
    log = banner(" DUE TO TIME LIMIT")
    write(tmp_path, {"east/logs/slurm-51.out": log, "west/logs/slurm-51.out": log, "west/logs/again.out": log})
    names = "51 (east/logs/slurm-51.out), 51 (west/logs/again.out) and 51 (west/logs/slurm-51.out)"
    assert f"Jobs: {names}" in logtui(tmp_path).out
    (tmp_path / "west/logs/again.out").unlink()
    assert "Jobs: 51 (east) and 51 (west)" in logtui(tmp_path).out
    assert logtui(tmp_path, "--ids").out == "51\n"


def test_the_type_that_every_job_starts_on_sets_no_group_apart(logtui, tmp_path):
    fleet = Fleet(tmp_path)
    for day in range(1, 5):
        fleet.succeeded(f"2024-02-0{day}T08:00")
        for hour in (1, 5, 9):
            fleet.with_bad_type(f"2024-02-0{day}T0{hour}:00")
        fleet.unlicensed(f"2024-02-0{day}T12:00")
    assert groups(logtui, fleet)[1]["in_common"] == []


def test_a_period_says_so_if_only_some_jobs_have_a_time(logtui, tmp_path):
    write(tmp_path, {"a.log": "2024-05-06 08:00:00 MemoryError\n", "b.log": "MemoryError\n"})
    assert "2024-05-06 08:00 (1 of 2 have a time)" in logtui(tmp_path, "--summary").out
