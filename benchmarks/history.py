"""A look at the recent jobs of an old tree, a board of many running jobs, and the table of a run's many tasks."""

import os
import random
import re
import shutil
import statistics
import time
from collections.abc import Iterator
from functools import partial
from itertools import islice
from pathlib import Path

from benchmarks import inputs, logs
from benchmarks.terminal import LOGTUI, Figure, Terminal, medians_in_turns, run
from logtui.systems.mmcloud import demo

_OLD_JOBS = 8000
_RECENT_JOBS = 20
_RUNNING_JOBS = 500
_TASKS = 50_000
_IDLE_SECONDS = 40
_TRACE_HEADING = "task_id\thash\tnative_id\tname\tstatus\texit\tsubmit\tduration\trealtime\t%cpu\tpeak_rss\n"


def _write_running_job(top: Path, chance: random.Random, events: int, seconds_ago: float) -> Path:
    """A job in the OpCenter's layout that has logged the first of the sample's events."""
    name = logs.random_id(chance, 21)
    folder = top / name[:2] / name[2:4] / name[4:]
    lines = [re.sub(r"(?<=Requeue job )\w+", name, line) for line in demo.sample_events()[:events]]
    demo.write_past(folder, lines, time.time() - seconds_ago)
    (folder / "stdout.autosave").write_text("".join(f"step {number} done\n" for number in range(50)))
    return folder


def recent(folder: Path) -> Iterator[Figure]:
    root, month_ago = inputs.tree(folder, _OLD_JOBS), time.time() - 30 * 86_400
    shutil.rmtree(root / "recent", ignore_errors=True)
    for path in root.rglob("*"):
        os.utime(path, (month_ago, month_ago))
    chance = random.Random(0)
    for _ in range(_RECENT_JOBS):
        _write_running_job(root / "recent", chance, events=54, seconds_ago=3600)
    measures = {
        "all": lambda: run([LOGTUI, root, "--summary"]).seconds,
        "recent": lambda: run([LOGTUI, root, "--summary", "--since", "1d"]).seconds,
    }
    whole, part = medians_in_turns(measures, rounds=3).values()
    yield f"{_OLD_JOBS:,} old jobs: --summary", f"{whole:.1f} s"
    yield f"the same with --since 1d, which leaves {_RECENT_JOBS}", f"{part:.2f} s, {part / whole:.0%} of that"


def board(folder: Path) -> Iterator[Figure]:
    root, chance = folder / "board", random.Random(0)
    shutil.rmtree(root, ignore_errors=True)
    for _ in range(_RUNNING_JOBS - 1):
        _write_running_job(root, chance, events=chance.choice([5, 18, 33]), seconds_ago=chance.uniform(300, 3000))
    stuck = _write_running_job(root, chance, events=24, seconds_ago=3000)
    with Terminal([LOGTUI, root]) as terminal:
        terminal.shows(r"1 stalled .* following")
        time.sleep(3)
        before = terminal.cpu_seconds()
        time.sleep(_IDLE_SECONDS)
        share = (terminal.cpu_seconds() - before) / _IDLE_SECONDS
        yield f"a board of {_RUNNING_JOBS} running jobs, idle", f"{share:.1%} of a core, {terminal.peak_mb():.0f} MB"
        delays = []
        for number in range(20):
            time.sleep(chance.uniform(0.2, 1.2))
            with (stuck / "stdout.autosave").open("a") as output:
                output.write(f"news {number}.\n")
            delays.append(terminal.shows(rf"waiting.* news {number}\.", time.perf_counter()))
        yield "from a write to that board", f"{statistics.median(delays):.2f} s, at worst {max(delays):.2f} s"


def _good_run(folder: Path) -> Path:
    """A Nextflow run that has succeeded, with its trace. One task in a hundred was retried."""
    root = folder / f"good-nextflow-{_TASKS}-tasks"
    if not root.exists():
        root.mkdir()
        parts = logs.nextflow_parts()
        with (root / ".nextflow.log").open("w") as log, (root / "trace.txt").open("w") as trace:
            log.write(parts.head)
            trace.write(_TRACE_HEADING)
            for number, piece in enumerate(islice(parts.pieces, _TASKS)):
                log.write(piece)
                for task_hash, name in re.findall(r"\[(\S+)\] \S+ubmitted process > (.*)", piece)[-1:]:
                    used = f"2025-01-14 21:18:10.548\t20s\t18.2s\t{number % 997 / 10}%\t{number % 991} MB"
                    trace.write(f"{number}\t{task_hash}\t7\t{name}\tCOMPLETED\t0\t{used}\n")
            log.write(parts.tail.splitlines(keepends=True)[-1])
    return root


def tasks(folder: Path) -> Iterator[Figure]:
    def opening(root: Path, verdict: str, *keys: str) -> list[float]:
        with Terminal([LOGTUI, root]) as terminal:
            seconds = [terminal.shows(verdict)]
            terminal.press(*keys)
            seconds.append(terminal.shows(r"(?s)By process or rule.*succeeded"))
            seconds.append(terminal.until(lambda text: "reading…" not in text))
            return [*seconds, terminal.peak_mb()]

    runs = {
        "Nextflow, with its trace": partial(opening, _good_run(folder), "Succeeded"),
        "Snakemake, after a": partial(opening, logs.SNAKEMAKE.finished(folder, 30 * logs.MB), r"i (details|more)", "a"),
    }
    for name, measure in runs.items():
        verdict, first, whole, memory = map(statistics.median, zip(*(measure() for _ in range(3)), strict=True))
        figures = f"verdict {verdict:.1f} s, first rows {first:.1f} s, all {whole:.1f} s, {memory:.0f} MB"
        yield f"{_TASKS:,} tasks: {name}", figures
