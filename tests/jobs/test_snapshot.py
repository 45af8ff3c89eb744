"""A snapshot that has been published stays as it was, whatever its reader goes on to read."""

import shutil
from copy import deepcopy

import pytest

from logtui.discovery.finder import JobFinder
from logtui.fleet.tree_scanner import TreeScanner
from logtui.jobs.selection import Selection
from logtui.jobs.shared_logs import SharedLogs
from tests.compose import BAD_SIZE, Events, append, failed_job, restore_log, session, write

EVENTS = Events().float(2)


def contents(snapshot, lengths):
    """A copy of all that a snapshot says. Its logs may grow, so each is read only as far as its length."""
    logs = {
        name: (log.name, list(log.index.between(1, lengths.get(name, 0))), snapshot.name_of(log))
        for name, log in snapshot.logs.items()
    }
    return deepcopy(snapshot._replace(logs=logs))


def grow(folder):
    write(folder, {"job.events": deepcopy(EVENTS).fail()})


def add_a_log(folder):
    write(folder, {"restore.log.1": restore_log("Oops")})


def rotate(folder):
    (folder / "job.events").rename(folder / "job.events.1")
    write(folder, {"job.events": Events(start="2024-05-07T08:00:00").restores(5).fail()})


def overwrite(folder):
    write(folder, {"restore.log.0": restore_log("Oops")})


def replace(folder):
    (folder / "restore.log.0").unlink()
    overwrite(folder)


def delete(folder):
    (folder / "restore.log.0").unlink()


@pytest.mark.parametrize("change", [grow, add_a_log, rotate, overwrite, replace, delete])
def test_a_jobs_snapshot_stays_as_it_was_when_its_files_change(tmp_path, change):
    with session(write(tmp_path, {"job.events": EVENTS, "restore.log.0": restore_log()}), live=True) as opened:
        published = opened.snapshot
        lengths = {name: log.last_scanned_line for name, log in published.logs.items()}
        before = contents(published, lengths)
        change(tmp_path)
        opened.reader.read()
        assert opened.reader.snapshot.job != before.job
        assert contents(published, lengths) == before


def test_a_snapshot_stays_as_it_was_when_half_a_line_makes_the_log_be_read_again(tmp_path):
    start, middle, end = restore_log().partition("92 (expect")
    with session(write(tmp_path, {"restore.log": start})) as opened:
        published = opened.snapshot
        whole_lines = {"restore.log": start.count("\n")}
        before = contents(published, whole_lines)
        append(tmp_path / "restore.log", middle + end)
        assert BAD_SIZE in opened.reader.read().cause.text
        assert contents(published, whole_lines) == before


def test_a_snapshots_logs_cannot_be_changed_through_it(tmp_path):
    with session(failed_job(tmp_path)) as opened, pytest.raises(TypeError):
        del opened.snapshot.logs["job.events"]


def test_a_later_snapshot_knows_an_overwritten_log_by_its_new_name(tmp_path):
    with session(write(tmp_path, {"restore.log.0": restore_log()}), live=True) as opened:
        earlier = opened.snapshot
        overwrite(tmp_path)
        opened.reader.read()
        log, later = earlier.logs["restore.log.0"], opened.reader.snapshot
        assert (earlier.name_of(log), later.name_of(log)) == ("restore.log.0", "restore.log.0 (earlier)")


def test_a_trees_snapshot_stays_as_it_was_when_jobs_come_change_and_go(tmp_path):
    write(tmp_path, {"ending/job.events": EVENTS, "going/job.events": EVENTS})
    scanner = TreeScanner(JobFinder([str(tmp_path)]), SharedLogs(), Selection())
    published = [(scanner.snapshot, deepcopy(scanner.snapshot))]

    def outcomes_after_a_round():
        scanner.poll()
        while scanner.step():
            published.append((scanner.snapshot, deepcopy(scanner.snapshot)))
        return {each.location.folder.name: each.job.outcome for each in scanner.snapshot.jobs}

    assert outcomes_after_a_round() == {"ending": "running", "going": "running"}
    grow(tmp_path / "ending")
    failed_job(tmp_path / "new")
    shutil.rmtree(tmp_path / "going")
    assert outcomes_after_a_round() == {"ending": "failed", "new": "failed"}
    scanner.close()
    for snapshot, as_published in published:
        assert snapshot == as_published
