"""The order in which a tree is read, and what is looked at between its rounds."""

import os
import time

import pytest

from logtui.discovery.finder import JobFinder
from logtui.discovery.opening import SourceOptions
from logtui.fleet import tree_scanner
from logtui.fleet.tree_scanner import TreeScanner
from logtui.jobs.selection import Selection
from logtui.jobs.shared_logs import SharedLogs
from tests.clocks import SimulatedClock
from tests.compose import TRACEBACK, WORK, Events, append, waiting_job, write


def scanner_of(folder, clock):
    return TreeScanner(JobFinder([str(folder)], SourceOptions(clock=clock)), SharedLogs(), Selection())


def catch_up(scanner):
    scanner.poll()
    while scanner.step():
        pass
    return [each.job for each in scanner.snapshot.jobs]


def test_the_newest_jobs_are_read_first_and_listed_in_the_trees_order(tmp_path, monkeypatch):
    monkeypatch.setattr(tree_scanner, "_FIND_AHEAD", 100)
    write(tmp_path, {f"{name}/job.events": Events(name * 21).float(1).fail() for name in "abc"})
    for name, days in zip("abc", (3, 1, 2), strict=True):
        os.utime(tmp_path / name / "job.events", (time.time() - days * 86_400,) * 2)
    order, reader = [], tree_scanner.JobReader
    monkeypatch.setattr(
        tree_scanner, "JobReader", lambda at, *rest, **more: order.append(at.folder.name) or reader(at, *rest, **more)
    )
    assert [job.id[0] for job in catch_up(scanner_of(tmp_path, SimulatedClock()))] == ["a", "b", "c"]
    assert order == ["b", "c", "a"]


@pytest.fixture
def between_rounds(tmp_path, monkeypatch):
    """A scanner that has read two running jobs and starts no other round, and its clock."""
    write(tmp_path, {f"{name}/job.events": waiting_job(5, job_id=name * 21) for name in "ab"})
    clock = SimulatedClock()
    scanner = scanner_of(tmp_path, clock)
    catch_up(scanner)
    monkeypatch.setattr(scanner, "_is_round_due", lambda: False)
    return scanner, clock


def test_a_write_to_a_running_job_is_seen_without_a_search(between_rounds, tmp_path):
    scanner, _ = between_rounds
    before, revision = catch_up(scanner), scanner.revision
    assert (catch_up(scanner), scanner.revision) == (before, revision)
    write(tmp_path, {"b/stdout.autosave": "step 1\n"})
    catch_up(scanner)
    append(tmp_path / "b/stdout.autosave", "step 2\n")
    unchanged, changed = catch_up(scanner)
    assert (unchanged is before[0], changed.last_line.text, scanner.rounds) == (True, "step 2", 1)


def test_a_job_gets_stuck_with_no_new_line(between_rounds):
    scanner, clock = between_rounds
    clock.advance(3600)
    assert all(job.stalled for job in catch_up(scanner))


def test_a_job_that_ended_long_ago_is_read_again_when_it_starts_again(tmp_path):
    write(tmp_path, {f"{name}/run.log": f"{TRACEBACK}KeyError: 1\n" for name in "ab"})
    for name in "ab":
        os.utime(tmp_path / name / "run.log", (time.time() - 86_400,) * 2)
    clock = SimulatedClock()
    scanner = scanner_of(tmp_path, clock)
    before = catch_up(scanner)
    write(tmp_path, {"b/run.log": WORK})
    clock.advance(60)
    unchanged, started_again = catch_up(scanner)
    assert (unchanged is before[0], before[1].outcome, started_again.cause) == (True, "failed", None)
