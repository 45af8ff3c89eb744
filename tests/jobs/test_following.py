"""Following one job while its logs grow, rotate, vanish or are overwritten."""

import gc
import os
import random
import shutil
import sys
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import pytest

from logtui.logs.scanned_log import ScannedLog
from logtui.model import LogRange, Outcome
from logtui.reports.listing import FollowPrinter, RowPrinter
from logtui.support import limits
from tests.compose import (
    GOOD_LOG,
    JOB_ID,
    SAMPLE_JOBS,
    SAMPLES,
    Events,
    append,
    restore_log,
    session,
    write,
)
from tests.systems.nextflow_logs import Launch

FIRST_FILES = (
    "job.events",
    "stderr.txt",
    "restore.log.0",
    ".nextflow.log",
    ".snakemake.log",
    "cromwell.log",
    "job.log",
    "describe.txt",
)
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")


def update(opened):
    """Read what has changed, and return the new diagnosis."""
    opened.reader.read()
    opened.sync()
    return opened.job


def lines(opened, name):
    view = opened.finished_view(LogRange(name))
    return [text for _, text in view.log.index.between(view.first, view.last)]


def logs(job):
    return [attempt.log and attempt.log.log for attempt in job.attempts]


@pytest.mark.parametrize("sample", SAMPLE_JOBS)
def test_appends_cut_anywhere_end_like_the_finished_files(tmp_path, sample):
    chance, source = random.Random(sample), SAMPLES / sample
    files = [source] if source.is_file() else [path for path in sorted(source.rglob("*")) if path.is_file()]
    pending = {}
    for path in files:
        data = path.read_bytes()
        cuts = sorted({0, len(data), *(chance.randrange(len(data) or 1) for _ in range(8))})
        pending[tmp_path / (path.name if source.is_file() else path.relative_to(source))] = [
            data[a:b] for a, b in pairwise(cuts)
        ] or [b""]
    first = min(pending, key=lambda path: not path.name.endswith(FIRST_FILES))
    first.parent.mkdir(parents=True, exist_ok=True)
    first.write_bytes(b"".join(pending[first][:4]))
    del pending[first][:4]
    with session(tmp_path, live=True) as followed:
        while pending := {path: pieces for path, pieces in pending.items() if pieces}:
            path = chance.choice(sorted(pending))
            path.parent.mkdir(parents=True, exist_ok=True)
            append(path, pending[path].pop(0))
            update(followed)
            list(RowPrinter(followed).new_lines())
        with session(tmp_path) as finished:
            assert replace(followed.job, files=()) == replace(finished.job, files=())
            assert list(RowPrinter(followed).new_lines()) == list(RowPrinter(finished).new_lines())


def test_phases_and_verdict_follow_the_evidence(tmp_path):
    events = Events().become("Floating")
    with session(write(tmp_path, {"job.events": events}), live=True) as opened:

        def after(_, **logs):
            """Write the events, which the first argument has just added to, and these logs. Give the verdict."""
            write(tmp_path, {"job.events": events, **{name.replace("_", "."): log for name, log in logs.items()}})
            job = update(opened)
            return job.phase and job.phase.text, job.outcome, bool(job.cause)

        assert after(None) == ("checkpointing", "running", False)
        assert after(events.say("workload on x are checkpointed at y")) == ("waiting for an instance", "running", False)
        assert after(events.arrive().restores(2), restore_log_0=restore_log()[:900]) == (
            "restoring, try 1",
            "running",
            False,
        )
        assert after(events.restores(2), restore_log_0=restore_log()) == ("restoring, try 2", "running", True)
        assert after(events.fail()) == (None, "failed", True)


def test_a_half_written_line_is_held_back(tmp_path):
    with session(write(tmp_path, {"a.log": "one\n"}), live=True) as opened:
        append(tmp_path / "a.log", "caf\u00e9".encode()[:-1])
        update(opened)
        assert lines(opened, "a.log") == ["one"]
        append(tmp_path / "a.log", b"\xa9\n")
        update(opened)
        assert lines(opened, "a.log") == ["one", "café"]


@pytest.mark.parametrize(
    "error",
    ["File srv/out.dat has bad size 9999 (expect 4096)", "Oops", "Oops " * 40],
    ids=["same size", "smaller", "larger"],
)
def test_a_log_rewritten_by_the_next_float_stays_with_its_try(tmp_path, error):
    events = Events().float(2)
    with session(write(tmp_path, {"job.events": events, "restore.log.0": restore_log()}), live=True) as opened:
        write(tmp_path, {"job.events": events.float(1)})
        update(opened)
        write(tmp_path, {"restore.log.0": restore_log(error)})
        job = update(opened)
        assert logs(job) == ["restore.log.0 (earlier)", None, "restore.log.0"]
        assert lines(opened, "restore.log.0 (earlier)") == restore_log().splitlines()
        assert lines(opened, "restore.log.0") == restore_log(error).splitlines()
        assert any(note.startswith("restore.log.0 was") for note in job.notes)


def test_a_leftover_log_is_not_paired_with_the_next_float(tmp_path):
    events = Events().float(4)
    with session(
        write(tmp_path, {"job.events": events, **{f"restore.log.{n}": restore_log() for n in range(3)}}), live=True
    ) as opened:
        write(tmp_path, {"job.events": events.float(3)})
        job = update(opened)
        assert logs(job) == ["restore.log.0", "restore.log.1", "restore.log.2", None, None, None, None]
        assert job.cause is None


def test_rotated_events_are_one_history(tmp_path):
    events = Events().float(1)
    with session(write(tmp_path, {"job.events": events}), live=True) as opened:
        (tmp_path / "job.events").rename(tmp_path / "job.events.1")
        events.lines.clear()
        write(tmp_path, {"job.events": events.restores(5).fail()})
        job = update(opened)
        assert ([attempt.number for attempt in job.attempts], job.outcome) == ([1, 2], Outcome.FAILED)
        assert len(job.files) == 2


def test_a_file_replaced_by_a_longer_copy_is_the_same_log(tmp_path):
    with session(write(tmp_path, {"a.log": "one\n"}), live=True) as opened:
        write(tmp_path, {".new": "one\ntwo\n"})
        (tmp_path / ".new").replace(tmp_path / "a.log")
        assert update(opened).notes == ()
        assert lines(opened, "a.log") == ["one", "two"]


def test_a_folder_that_goes_away_and_comes_back(tmp_path):
    events = Events().float(1)
    folder = write(tmp_path / "job", {"job.events": events})
    with session(folder, live=True) as opened:
        before = lines(opened, "job.events")
        shutil.rmtree(folder)
        assert "job.events is gone" in " ".join(update(opened).notes)
        assert lines(opened, "job.events") == before
        write(folder, {"job.events": events.fail()})
        job = update(opened)
        assert (job.outcome, job.notes[0]) == (Outcome.FAILED, "job.events is back")
        assert lines(opened, "job.events") == str(events).splitlines()


def test_streaming_gives_each_line_once_and_a_fold_whole(tmp_path):
    log = restore_log().splitlines(keepends=True)
    with session(write(tmp_path, {"restore.log": log[0]}), live=True) as opened:
        follower, out = FollowPrinter(opened, None), []
        for line in log[1:]:
            append(tmp_path / "restore.log", line)
            opened.reader.read()
            out += follower.new_lines(may_grow=True)
        covered = sum(int(line.split()[2]) if "▸" in line else 1 for line in out if line.strip()[:1].isdecimal())
        assert covered == len(log)
        assert sum("▸" in line for line in out) == 1


def test_an_earlier_floats_good_log_does_not_make_this_one_a_success(tmp_path):
    events = Events().float(3)
    files = {
        "job.events": events,
        "restore.log.0": restore_log(),
        "restore.log.1": restore_log(),
        "restore.log.2": GOOD_LOG,
    }
    with session(write(tmp_path, files), live=True) as opened:
        write(tmp_path, {"job.events": events.float(1)})
        assert (logs(update(opened))[-1], opened.job.phase.text) == (None, "restoring, try 1")
        write(tmp_path, {"restore.log.0": restore_log("Oops")})
        update(opened)
        write(tmp_path, {"job.events": events.restores(5).fail()})
        assert logs(update(opened))[1:] == ["restore.log.1", "restore.log.2", "restore.log.0", None]


def test_half_a_line_in_a_new_log_is_no_verdict(tmp_path):
    with session(write(tmp_path, {"job.events": Events().float(1)}), live=True) as opened:
        write(tmp_path, {"restore.log.0": restore_log().partition("92 (expect")[0]})
        assert update(opened).cause is None


@pytest.mark.parametrize("fate", ["renamed", "moved away", "deleted"])
def test_a_rotated_log_is_still_read_whole_with_its_writers_last_words(tmp_path, monkeypatch, fate):
    monkeypatch.setattr(limits, "KEPT_BYTES", 0)
    monkeypatch.setattr(limits, "KEPT_END_BYTES", 0)
    old = [f"line {n} {'x' * 100}" for n in range(20_000)]
    log = write(tmp_path / "job", {"a.log": "\n".join([*old, ""])}) / "a.log"
    with session(log, live=True) as opened, log.open("a") as writer:
        if fate == "deleted":
            log.unlink()
        else:
            log.rename(log.with_name("a.log.1") if fate == "renamed" else tmp_path / "elsewhere")
        log.write_text("new\n")
        update(opened)
        print("last words", file=writer, flush=True)
        update(opened)
        assert (lines(opened, "a.log (earlier)"), lines(opened, "a.log")) == ([*old, "last words"], ["new"])


def test_text_may_take_the_place_of_nuls_at_the_end(tmp_path):
    events = Events().float(1)
    start, whole = str(events), str(events.fail())
    with session(write(tmp_path, {"job.events": start.ljust(len(whole), "\0")}), live=True) as opened:
        assert "job.events ends in NUL bytes" in opened.job.notes[0]
        write(tmp_path, {"job.events": whole})
        assert (update(opened).outcome, lines(opened, "job.events")) == (Outcome.FAILED, whole.splitlines())
        assert len(opened.job.files) == 1


@on_linux
def test_no_log_is_open_between_two_polls(tmp_path):
    with session(
        write(tmp_path, {"job.events": Events().float(1), "restore.log.0": restore_log()}), live=True
    ) as opened:
        list(FollowPrinter(opened, None).new_lines(may_grow=False))
        flags = [
            int((path.parent.with_name("fdinfo") / path.name).read_text().split()[3], 8)
            for path in Path("/proc/self/fd").iterdir()
            if path.resolve().parent == tmp_path
        ]
        assert [flag & os.O_PATH for flag in flags] == [os.O_PATH] * 2


@on_linux
@pytest.mark.parametrize("way", ["replaced", "rewritten", "deleted", "shared"])
def test_logs_that_keep_changing_take_no_more_and_more(tmp_path, monkeypatch, way):
    monkeypatch.setattr(limits, "EARLIER_LOGS", 3)
    monkeypatch.setattr(limits, "DELETED_LOGS", 3)
    folder = write(tmp_path, {"job.events": Events().float(1), "restore.log.0": restore_log()})

    def change(number):
        name = {"deleted": f"restore.log.{number}", "shared": "opcenter.log"}.get(way, "restore.log.0")
        line = f'time="2024-05-06T08:00:00.000" level=error msg="Job {JOB_ID} failed {number}"\n'
        if way in ("replaced", "deleted"):
            next(folder.glob("restore.log.*")).unlink()
        write(folder, {name: line if way == "shared" else restore_log(f"Oops {number}")})

    def held_after(numbers):
        for number in numbers:
            change(number)
            opened.reader.read()
            list(follower.new_lines(may_grow=False))
        return len(os.listdir("/proc/self/fd")), sum(type(thing) is ScannedLog for thing in gc.get_objects())

    gc.collect()
    gc.disable()  # the program collects rarely, so nothing may wait for it
    try:
        with session(folder, live=True) as opened:
            follower = FollowPrinter(opened, None)
            assert held_after(range(1, 10)) == held_after(range(10, 30))
            names = [file.log for file in opened.job.files]
            assert len(set(names)) == len(names)
    finally:
        gc.enable()


def test_a_tasks_log_that_arrives_after_its_failure_is_noticed(tmp_path):
    launch = Launch().submit("A").fail(137, "").end()
    write(tmp_path, {".nextflow.log": launch, f"work/{launch.folder()}/.command.err": ""})
    with session(tmp_path, live=True) as followed:
        assert followed.job.cause.id == "nextflow.task-killed"
        write(
            tmp_path, {f"work/{launch.folder()}/.command.log": "error: Detected 1 oom_kill event in StepId=1.batch\n"}
        )
        assert update(followed).cause.id == "slurm.out-of-memory"


def test_a_new_launch_in_a_followed_folder_becomes_the_job(tmp_path):
    write(tmp_path, Launch("old_otter").submit("A").fail(1, "MemoryError\n").end().files)
    with session(tmp_path, live=True) as followed:
        (tmp_path / ".nextflow.log").rename(tmp_path / ".nextflow.log.1")
        write(tmp_path, Launch().submit("A (1)").files)
        job = update(followed)
        assert (job.id, job.cause, job.phase.text) == ("calm_heron", None, "0 tasks done, 1 under way: A (1)")


def test_both_ends_of_a_long_log_are_still_shown_once_it_is_overwritten(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "KEPT_BYTES", 1)
    old = [f"line {n} {'x' * 100}" for n in range(30_000)]
    log = write(tmp_path, {"a.log": "\n".join([*old, ""])}) / "a.log"
    with session(log, live=True) as opened:
        log.write_text("new\n")
        update(opened)
        shown = lines(opened, "a.log (earlier)")
        assert (shown[:100], shown[-9000:], "no longer on disk" in shown[9000]) == (old[:100], old[-9000:], True)
