"""Following jobs on a real s3fs mount, while another host writes them or the mount dies."""

import os
import signal
import time
from datetime import UTC, datetime, timedelta

import pytest

from tests import s3
from tests.compose import Events, restore_log
from tests.terminal import LOGTUI, terminal


@pytest.fixture(scope="module")
def server():
    if missing := s3.what_is_missing():
        (pytest.fail if os.environ.get("LOGTUI_TEST_S3FS") else pytest.skip)(f"the s3fs tests need {missing}")
    with s3.serving() as server:
        yield server


@pytest.fixture
def mount(server, tmp_path):
    with s3.mounted(server, tmp_path) as mount:
        yield mount


class RemoteJob:
    """A job in its first try to restore, in a folder of its own."""

    def __init__(self, server, mount):
        self._server, self._key = server, mount.path.name
        self.tree, self.path = mount.path / self._key, mount.path / self._key / "a"
        start = f"{datetime.now(UTC) - timedelta(hours=2):%Y-%m-%dT%H:%M:%S}"  # an old job would be stalled
        self.events = Events(start=start).float(1)
        for folder in ("", "a/", "b/"):
            server.put(f"{self._key}/{folder}")
        server.put(f"{self._key}/b/job.events", Events("b" * 21, start).float(1))
        self.put("job.events", self.events)

    def put(self, name, text):
        self._server.put(f"{self._key}/a/{name}", text)

    def fail(self):
        self.put("restore.log.0", restore_log())
        self.put("job.events", self.events.fail())


@pytest.fixture
def remote(server, mount):
    return RemoteJob(server, mount)


@pytest.mark.parametrize(
    ("command", "before", "after"),
    [
        ("{job}", "has logged no failure", "FailToComplete"),
        ("{job} --print -f", "ready to resume", "FailToComplete"),
        ("{tree}", "2 running", "1 failed"),
    ],
    ids=["screen", "print", "triage"],
)
def test_a_failure_is_seen_and_other_programs_read_it_too(remote, command, before, after):
    with terminal(f"{LOGTUI} {command.format(job=remote.path, tree=remote.tree)}") as run:
        run.shows(before)
        remote.put("job.events", remote.events.say("Ready to reclaim host i-0123456789"))
        time.sleep(2)  # for the mount's cache to expire, and logtui to poll again
        remote.fail()
        run.shows(after)
        assert (remote.path / "job.events").read_text() == str(remote.events)


def test_an_overwritten_log_is_kept(remote):
    remote.put("restore.log.0", restore_log())
    with terminal(f"{LOGTUI} {remote.path}") as run:
        run.shows("bad size")
        remote.put("restore.log.0", restore_log("Something else"))
        run.shows("restore.log.0 (earlier)")


def test_another_program_that_holds_a_log_open_is_named_and_outlasted(remote):
    with terminal(f"{LOGTUI} {remote.path}") as run:
        run.shows("has logged no failure")
        with (remote.path / "job.events").open("rb") as held:
            held.read()
            remote.fail()
            run.shows("ends in NUL bytes")
        run.shows("FailToComplete")


@pytest.mark.parametrize(("way_out", "status"), [("q", 0), (signal.SIGTERM, 143)])
def test_on_a_dead_mount_keys_work_and_leaving_says_why_it_may_wait(remote, mount, way_out, status):
    with terminal(f"{LOGTUI} {remote.path}") as run:
        run.shows("has logged no failure")
        with mount.dead():
            run.shows("Waiting for the disk")
            run.type("x")
            run.shows("Writing the report")
            if way_out == "q":
                run.type("qq")
            else:
                run.process.send_signal(way_out)
            run.shows("a disk is not answering")
            assert run.is_restored()
        assert run.status() == status


@pytest.mark.parametrize("way_out", [signal.SIGINT, signal.SIGTERM])
def test_on_a_dead_mount_a_signal_ends_printing(remote, mount, way_out):
    with terminal(f"{LOGTUI} {remote.path} --print -f") as run:
        run.shows("ready to resume")
        with mount.dead():
            time.sleep(1.5)  # for the next poll
            run.process.send_signal(way_out)
            run.shows("a disk is not answering")
        assert run.status() == 128 + way_out
