"""Searching a tree of jobs, recording it, and opening a large incident file."""

import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks import inputs, logs
from benchmarks.terminal import LOGTUI, Figure, Terminal, medians_in_turns, run, time_to

_PATTERNS = {
    "9011": "which many jobs have",
    "90110": "which none has",
    "xyz": "a short word in any case",
    "no such thing": "a long one",
    r"code: (77|88)\d+": "a regular expression",
}
_FAILURES = 100_000


def _seconds(*arguments: str | Path) -> float:
    return run([LOGTUI, *arguments])[0]


def _searching_and_recording(folder: Path) -> Iterator[Figure]:
    root, file = inputs.tree(folder, 1000), folder / "recorded.db"

    def record_anew() -> float:
        file.unlink(missing_ok=True)
        return _seconds(root, "--summary", "--incidents", file)

    measures = {"--summary": partial(_seconds, root, "--summary")}
    for pattern, remark in _PATTERNS.items():
        measures[f"--containing {pattern!r}, {remark}"] = partial(_seconds, root, "--summary", "--containing", pattern)
    measures["recorded in a new file"] = record_anew
    measures["recorded again"] = partial(_seconds, root, "--summary", "--incidents", file)
    medians = medians_in_turns(measures, rounds=5)
    for name, seconds in medians.items():
        yield f"1,000 jobs: {name}", f"{seconds:.2f} s, {seconds / medians['--summary'] - 1:+.0%}"
    with Terminal([LOGTUI, root]) as terminal:
        terminal.shows("following")
        seconds = terminal.shows(r"of 1,000 jobs .* following", terminal.press("/", "bad size 1", "Enter"))
        yield "1,000 jobs: a search on the screen", f"{seconds:.2f} s"


def _large_incident_file(folder: Path) -> Iterator[Figure]:
    file = folder / f"incidents-{_FAILURES}.db"
    if not file.exists():  # in another process, whose memory then stays out of the later figures
        subprocess.run([sys.executable, "-m", "benchmarks.incident_file", file, str(_FAILURES)], check=True)
    with_file = [LOGTUI, "--incidents", file]
    on_screen = {
        "a usual job on screen": partial(time_to, [LOGTUI, logs.JOB], "bad size"),
        "the incidents on screen": partial(time_to, with_file, "days since the last"),
        "a usual job on screen, with its history": partial(time_to, [*with_file, logs.JOB], r"seen [\d,]+ times"),
    }
    printed = {
        "a usual job's --summary": partial(_seconds, logs.JOB, "--summary"),
        "that with its history": partial(_seconds, logs.JOB, "--summary", "--incidents", file),
        **{f"the incidents' {form}": partial(_seconds, "--incidents", file, form) for form in ("--summary", "--json")},
    }
    pages = {
        "a usual job's --markdown": partial(_seconds, logs.JOB, "--markdown"),
        "the incidents' --markdown": partial(_seconds, "--incidents", file, "--markdown"),
    }
    yield f"{_FAILURES:,} failures: the file", f"{file.stat().st_size / logs.MB:.0f} MB"
    for measures in (on_screen, printed, pages):
        medians = medians_in_turns(measures, rounds=9)
        usual = next(iter(medians.values()))
        for name, seconds in medians.items():
            yield f"{_FAILURES:,} failures: {name}", f"{seconds:.2f} s, {seconds / usual:.1f} times"


def fleet(folder: Path) -> Iterator[Figure]:
    yield from _searching_and_recording(folder)
    yield from _large_incident_file(folder)
