"""The incident file under other writers, kills and full disks, and files that are not one."""

import os
import resource
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from logtui.incidents import database, mounts
from tests.compose import COMMAND, ROOT, write
from tests.weeks import NO_SNAPSHOT, QUOTA, Fleet

KILLED_HALF_WAY = """
import os, signal, sys
from pathlib import Path
from logtui.incidents import database

with database.writing(Path(sys.argv[1])) as connection:
    connection.execute("PRAGMA cache_size = 1")  # so that pages reach the file before the commit
    connection.execute("DELETE FROM occurrence")
    connection.executemany("INSERT INTO note (incident, time, text) VALUES (1, 0, ?)", [["x" * 3000]] * 200)
    os.kill(os.getpid(), signal.SIGKILL)
"""


def execute(path, *statements):
    with closing(sqlite3.connect(path, isolation_level=None)) as connection:
        return [connection.execute(statement).fetchone() for statement in statements]


def lost_jobs(folder, count, first_number):
    fleet = Fleet(folder, first_number)
    for minute in range(count):
        fleet.lost(f"2024-03-01T{minute // 60:02}:{minute % 60:02}")
    return fleet


def test_the_file_has_a_version_and_no_write_ahead_log(record, file, week1):
    record(week1)
    assert execute(file, "PRAGMA user_version", "PRAGMA journal_mode") == [(2,), ("delete",)]
    assert [path.name for path in file.parent.glob(f"{file.name}*")] == [file.name]


def test_a_file_of_version_1_opens_whole(logtui, analysis_of, file):
    with closing(sqlite3.connect(file)) as connection:
        connection.executescript((ROOT / "tests/incidents/version-1.sql").read_text())
    lost, quota = analysis_of("--incidents", file)["incidents"]
    assert (lost["cause"], lost["status"], lost["count"]) == (NO_SNAPSHOT, "open", 2)
    assert (quota["cause"], quota["status"], quota["count"], quota["note"]) == (QUOTA, "solved", 3, "Quota raised")


def test_several_recorders_at_once_lose_and_repeat_nothing(counts, file, tmp_path):
    fleets = [lost_jobs(tmp_path / f"fleet{n}", 10, first_number=n * 10) for n in range(3)]
    commands = [[*COMMAND, str(fleet), "--incidents", file, "--ids"] for fleet in fleets * 2]
    recorders = [subprocess.Popen(command, stdout=subprocess.DEVNULL) for command in commands]
    assert [recorder.wait(timeout=120) for recorder in recorders] == [0] * 6
    assert counts() == {NO_SNAPSHOT: 30}


def test_a_kill_half_way_leaves_what_was_there(record, incidents, file, week1):
    record(week1)
    before, size = incidents(), file.stat().st_size
    killed = subprocess.run([sys.executable, "-c", KILLED_HALF_WAY, file], check=False)
    assert (killed.returncode, file.stat().st_size > size) == (-signal.SIGKILL, True)
    assert incidents() == before


@pytest.mark.parametrize("is_new", [False, True])
def test_a_full_disk_is_reported_after_the_output_and_loses_nothing(record, counts, file, week1, tmp_path, is_new):
    if not is_new:
        record(week1)
    fleet, limit = lost_jobs(tmp_path / "more", 90, first_number=100), 5000 if is_new else file.stat().st_size
    run = subprocess.run(
        [*COMMAND, str(fleet), "--incidents", file, "--ids"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)),
        capture_output=True,
        text=True,
        check=False,
    )
    assert (run.returncode, run.stdout.count("\n"), run.stderr.count("\n")) == (2, 90, 1)
    assert "was not changed" in run.stderr and "full" in run.stderr
    assert counts() == ({} if is_new else {NO_SNAPSHOT: 2, QUOTA: 3})
    record(fleet)
    assert counts()[NO_SNAPSHOT] == (90 if is_new else 92)


def test_a_lock_that_is_kept_too_long_is_reported(logtui, record, file, week1, week2, monkeypatch):
    record(week1)
    monkeypatch.setattr(database, "LOCK_WAIT_SECONDS", 0.05)
    with closing(sqlite3.connect(file, isolation_level=None)) as other:
        other.execute("BEGIN IMMEDIATE")
        result = logtui(week2, "--incidents", file)
    assert (result.status, "kept it locked" in result.err, "seen 2 times" in result.out) == (2, True, True)


def newer(record, file, week1):
    record(week1)
    execute(file, "PRAGMA user_version = 3")


def other_database(_record, file, _week1):
    execute(file, "PRAGMA journal_mode = WAL", "CREATE TABLE incident (id)", "PRAGMA user_version = 1")


def text(_record, file, _week1):
    file.write_text("# Our incidents\n")


def cut_short(record, file, week1):
    record(week1)
    file.write_bytes(file.read_bytes()[:5000])


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (newer, "upgrade logtui"),
        (other_database, "no incident file"),
        (text, "no incident file"),
        (cut_short, "damaged"),
    ],
)
def test_any_other_file_is_refused_untouched(logtui, record, file, week1, week2, make, words):
    make(record, file, week1)
    before = {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in file.parent.glob(f"{file.name}*")}
    for arguments in ([], [week2], ["--solve", QUOTA]):
        result = logtui("--incidents", file, *arguments)
        assert (result.status, words in result.err, result.err.count("\n")) == (2, True, 1)
    assert {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in file.parent.glob(f"{file.name}*")} == before


def test_a_folder_or_a_path_without_one_is_refused(refusal, week1, tmp_path):
    assert "not a regular file" in refusal("--incidents", week1)
    assert "there is no folder" in refusal(week1, "--incidents", tmp_path / "missing" / "a.db")


def test_an_empty_file_is_a_new_one(record, counts, file, week1):
    file.touch()
    assert counts() == {}
    record(week1)
    assert counts() == {NO_SNAPSHOT: 2, QUOTA: 3}


def test_a_job_whose_name_is_not_utf_8_is_recorded(record, incidents, tmp_path):
    record(write(tmp_path / "jobs", {"run1-\udcff.log": "FATAL: gremlins\n"}))
    assert [each["jobs"] for each in incidents().values()] == [["run1-\\xff.log"]]


def test_output_never_replaces_the_file(record, refusal, file, week1):
    assert "is the incident file" in refusal(week1, "--incidents", file, "-o", file)
    record(week1)
    (link := file.with_name("page.md")).hardlink_to(file)
    assert "is the incident file" in refusal("--incidents", file, "-o", link)


@pytest.mark.parametrize(
    ("mount", "why"),
    [
        ("fuse.s3fs s3fs rw,user_id=0", "fuse.s3fs"),
        ("nfs host:/team rw,vers=3,nolock,local_lock=all", "nolock"),
        ("lustre 10.0.0.1@tcp:/fs rw,localflock", "localflock"),
        ("nfs4 host:/team rw,vers=4.2,local_lock=none", None),
    ],
)
def test_a_file_on_a_mount_without_locks_is_read_and_never_written(
    logtui, record, counts, file, week1, week2, tmp_path, monkeypatch, mount, why
):
    record(week1)
    before, device = counts(), file.stat().st_dev
    table = f"1 0 0:0 / / rw - fuse.sshfs h: rw\n2 1 {os.major(device)}:{os.minor(device)} / /team rw - {mount}\n"
    monkeypatch.setattr(mounts, "MOUNT_TABLE", write(tmp_path, {"mountinfo": table}) / "mountinfo")
    result = logtui(week2, "--incidents", file, "--summary")
    is_refused = f"its mount ({why}) has no locks" in result.err
    assert (result.status, is_refused, counts() == before) == ((2, True, True) if why else (0, False, False))
    assert "causes" in result.out
