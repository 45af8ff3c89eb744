"""Grouping many jobs by cause, and keeping up with a tree of them."""

import json
import os

from logtui.discovery.finder import JobFinder
from logtui.jobs.selection import Selection
from logtui.jobs.shared_logs import SharedLogs
from logtui.jobs.tree_scanner import TreeScanner
from tests.compose import SAMPLES, Events, failed_job, write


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
    scanner = TreeScanner(JobFinder([str(tmp_path)], tmp_path), SharedLogs(), Selection())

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
