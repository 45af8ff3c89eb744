"""Searching a tree for jobs, past links, loops, archives and files that are not logs."""

import os
import socket

from logtui.support import limits
from tests.compose import JOB_FILES, archive, assert_is_the_job, failed_job, write


def test_what_is_not_a_log_beside_the_logs_stops_nothing(job, tmp_path, monkeypatch):
    write(failed_job(tmp_path), {"pages-1.img": os.urandom(50_000), "zeros.img": bytes(50_000)})
    os.mkfifo(tmp_path / "stdout.autosave")
    (tmp_path / "dangling").symlink_to("nowhere")
    (tmp_path / "loop").symlink_to("loop")
    (tmp_path / "device").symlink_to("/dev/zero")
    monkeypatch.chdir(tmp_path)
    with socket.socket(socket.AF_UNIX) as server:
        server.bind("socket")
        found = job(tmp_path)
    assert_is_the_job(found)
    assert [file["path"] for file in found["files"]] == list(JOB_FILES)
    assert len(found["notes"]) == 5


def test_a_tree_that_is_too_deep_says_so(jobs, tmp_path):
    failed_job(tmp_path / "a")
    failed_job(tmp_path.joinpath(*"d" * (limits.TREE_DEPTH + 2)))
    assert "are not searched" in jobs(tmp_path)[1]["notes"][0]


def test_a_folder_of_archives_is_their_jobs(jobs, tmp_path):
    for name in ("a.tar.gz", "b.zip"):
        archive(tmp_path / name, JOB_FILES)
    for found in (both := jobs(tmp_path)):
        assert_is_the_job(found)
    assert len(both) == 2


def test_broken_jobs_are_listed_and_loops_end(jobs, tmp_path):
    failed_job(tmp_path / "good")
    write(
        tmp_path, {"broken/job.events": bytes(range(256)) * 9, "README.md": "notes", "server.log": "ERROR: unrelated\n"}
    )
    (tmp_path / "good/up").symlink_to(tmp_path)
    (tmp_path / "again").symlink_to(tmp_path / "good")
    (tmp_path / "loop").symlink_to(tmp_path)
    assert [(job["path"], job["unreadable"]) for job in jobs(tmp_path)] == [
        (f"{tmp_path}/broken", True),
        (f"{tmp_path}/good", False),
    ]
