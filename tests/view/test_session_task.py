"""What one thread sees of a job while another reads it."""

import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from logtui.model import LogRange
from tests.compose import JOB_ID, Events, restore_log, session, write

OPCENTER_LINE = f'time="2024-05-06T09:01:00" level=info msg="Floating" job={JOB_ID}\n'
SNAPSHOTS = 200


@contextmanager
def polled_without_rest(task):
    """Have a thread poll and step the task as fast as it can, and give the future of that work."""
    stop = threading.Event()

    def work():
        while not stop.is_set():
            task.poll()
            task.step()

    usual_interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)  # so that the threads take turns in the middle of a step
    with ThreadPoolExecutor(1) as executor:
        reading = executor.submit(work)
        try:
            yield reading
        finally:
            stop.set()
            sys.setswitchinterval(usual_interval)
    reading.result()


def test_a_shared_log_is_never_missing_while_another_thread_polls(tmp_path):
    write(tmp_path, {f"{JOB_ID}/job.events": Events().leave(), "opcenter.log": OPCENTER_LINE})
    with session(tmp_path, live=True) as opened, polled_without_rest(opened.task) as reading:
        snapshots_seen = 0
        while snapshots_seen < SNAPSHOTS and not reading.done():
            before = opened.snapshot
            opened.sync()
            assert opened.view(LogRange("opcenter.log")) is not None
            if opened.snapshot is not before:
                snapshots_seen += 1


def test_a_session_keeps_its_snapshot_until_it_syncs(tmp_path):
    with session(write(tmp_path, {"restore.log": restore_log("First")}), live=True) as opened:

        def cause_and_its_line():
            cause = opened.job.cause
            line = opened.view(LogRange(cause.place.log)).log.index.line(cause.place.line)
            return cause.text.split()[-1], line.split()[-1]

        write(tmp_path, {"restore.log": restore_log("Second")})
        opened.task.poll()
        while opened.task.step():
            pass
        assert cause_and_its_line() == ("First", "First")
        opened.sync()
        assert cause_and_its_line() == ("Second", "Second")


def test_a_log_that_is_asked_for_comes_in_a_later_snapshot(tmp_path):
    write(tmp_path, {"job.events": Events().float(1), "stdout.autosave": "hello\n"})
    with session(tmp_path, live=True) as opened:
        assert opened.view(LogRange("stdout.autosave")) is None
        while opened.task.step():
            pass
        assert "stdout.autosave" not in opened.snapshot.logs
        opened.sync()
        assert opened.view(LogRange("stdout.autosave")).log.index.line(1) == "hello"
