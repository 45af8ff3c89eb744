"""The bell, the desktop notification and the window's title, on a real pty."""

import re

import pytest

from logtui.discovery.finder import JobFinder
from logtui.discovery.opening import SourceOptions
from logtui.ui.announcements import Announcer
from tests.clocks import SimulatedClock
from tests.compose import GREW, TRACEBACK, WORK, Events, append, failed_job, session, write
from tests.terminal import FAST_LOGTUI, terminal


def running_events(job_id="a" * 21):
    return Events(job_id, start="2999-01-01T00:00:00").float(1)


def notifications(run):
    return [text.decode() for text in re.findall(rb"\x1b\](?:9|777);([^\x1b]*)", run.output)]


@pytest.mark.parametrize(
    ("environment", "expected"),
    [
        ({}, b"\x1b]9;logtui: %s\x1b\\"),
        ({"VTE_VERSION": "7006"}, b"\x1b]777;notify;logtui;%s\x1b\\"),
        ({"TMUX": "/no/socket"}, b"\x1bPtmux;\x1b\x1b]9;logtui: %s\x1b\x1b\\\x1b\\"),
    ],
)
def test_success_rings_once_notifies_and_changes_the_title(tmp_path, monkeypatch, environment, expected):
    monkeypatch.delenv("VTE_VERSION", raising=False)
    events = running_events()
    log = write(tmp_path, {"job.events": events}) / "job.events"
    with terminal(f"{FAST_LOGTUI} {tmp_path} --exit-status", **environment) as run:
        run.until(lambda: run.title == f"● Executing {'a' * 21} · logtui")
        append(log, events.become("Completed").lines[-1])
        run.until(lambda: run.title.startswith("✔ Completed") and run.bells)
        append(log, events.say("Ready to reclaim host").lines[-1])
        run.shows("Ready to reclaim host")
        run.type("q")
        assert (run.status(), run.bells, run.title) == (0, [1], "")
        assert run.output.count(expected % f"✔ Completed {'a' * 21}".encode()) == 1


def test_a_job_that_had_ended_is_no_news():
    with terminal(f"{FAST_LOGTUI} {GREW} --exit-status") as run:
        run.until(lambda: run.title.startswith("✖ FailToComplete"))
        run.type("q")
        assert (run.status(), run.bells, notifications(run)) == (3, [], [])


def test_a_tree_announces_each_job_that_ends(tmp_path):
    write(tmp_path, {"a/job.events": running_events()})
    failed_job(tmp_path / "b")
    with terminal(f"{FAST_LOGTUI} {tmp_path}") as run:
        run.until(lambda: run.title == "✖ 1 failed, ● 1 running · logtui")
        assert not run.bells
        write(tmp_path, {"a/job.events": running_events().become("Cancelled")})
        run.until(lambda: notifications(run))
        assert (run.bells, notifications(run)) == ([1], [f"logtui: ✖ Cancelled {'a' * 21}: The job was cancelled"])


def test_a_pipe_that_ends_with_no_outcome_rings_too(tmp_path):
    feed = f"echo working; until [ -e {tmp_path}/go ]; do sleep 0.1; done"
    with terminal(f"{FAST_LOGTUI} <({feed})") as run:
        run.until(lambda: run.title.startswith("? outcome unknown"))
        (tmp_path / "go").touch()
        run.until(lambda: run.bells)


def test_a_logs_text_cannot_end_the_sequence_that_quotes_it(tmp_path):
    with terminal(f"{FAST_LOGTUI} {write(tmp_path, {'a.log': 'working'})} -f") as run:
        run.shows("working")
        append(tmp_path / "a.log", "\nFATAL: x\x9c\x07;y\nProcess completed with exit code 1.\n")
        run.until(lambda: notifications(run))
        assert notifications(run)[0].endswith("x\\x9c␇,y") and run.bells == [1]


def test_a_crash_is_announced_only_when_wait_would_return(tmp_path):
    clock, bells = SimulatedClock(), []
    log = write(tmp_path, {"a.log": WORK}) / "a.log"
    announcer = Announcer(JobFinder([str(log)], SourceOptions(clock=clock)), lambda: bells.append(1))

    def bells_after(text, seconds):
        append(log, text)
        with session(log) as opened:
            for _ in range(seconds):
                announcer.note(opened.reader.location, opened.job, is_new=False)
                announcer.announce(is_tree=False)
                clock.advance(1)
        return len(bells)

    crash = f"{TRACEBACK}KeyError: 'a'\n"
    assert [bells_after("", 1), bells_after(crash, 10), bells_after(WORK * 10, 30)] == [0, 0, 0]
    assert [bells_after(crash, 10), bells_after("", 10), bells_after("", 100)] == [0, 1, 1]
