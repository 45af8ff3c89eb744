"""A usual job, huge logs and large trees."""

import shutil
import statistics
import sys
import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks import inputs
from benchmarks.terminal import Command, Terminal, median, p95, run

LOGTUI = Path(sys.executable).with_name("logtui")
Figure = tuple[str, str]

_EMPTY_APP = """
from textual.app import App
from textual.widgets import Static
class Empty(App):
    def compose(self):
        yield Static("I am up")
Empty().run()
"""


def time_to(command: Command, pattern: str) -> float:
    with Terminal(command) as terminal:
        return terminal.shows(pattern)


def usual(_: Path) -> Iterator[Figure]:
    empty_app, logtui = [sys.executable, "-c", _EMPTY_APP], [LOGTUI, inputs.JOB]
    # In turns, so that a machine that is slow for a while is slow for all three.
    rounds = [
        (time_to(empty_app, "I am up"), time_to(logtui, "bad size"), run([*logtui, "--summary"])[0]) for _ in range(15)
    ]
    empty, screen, summary = map(statistics.median, zip(*rounds, strict=True))
    yield "an empty Textual app", f"{empty:.2f} s"
    yield "a usual job: the cause on screen", f"{screen:.2f} s, {screen / empty:.2f} times that"
    yield "a usual job: --summary", f"{summary:.2f} s, {summary / empty:.2f} times that"


def _beside_peers(name: str, log: Path, cause: str, text: str) -> Iterator[Figure]:
    run(["cat", log])  # into the page cache
    with Terminal([LOGTUI, log]) as terminal:
        usable, verdict = terminal.shows("q quit"), terminal.shows(cause)
        terminal.until(lambda text: "folding" not in text)
        yield (
            f"{name}: usable screen, cause on screen, peak",
            f"{usable:.2f} s, {verdict:.2f} s, {terminal.peak_mb():.0f} MB",
        )
    yield f"{name}: --print, peak", "{:.2f} s, {:.0f} MB".format(*run([LOGTUI, log, "--print"]))
    if lnav := shutil.which("lnav"):
        with Terminal([lnav, log]) as terminal:
            yield (
                f"{name}: lnav to its first screen, peak",
                f"{terminal.shows(text):.2f} s, {terminal.peak_mb():.0f} MB",
            )


def criu(folder: Path) -> Iterator[Figure]:
    for size in (4, 100, 1000):
        log = inputs.restore_log(folder, size * inputs.MB)
        yield from _beside_peers(f"CRIU, {size} MB", log, "has bad size", "CRIU run id")
        if toolong := shutil.which("tl"):
            with Terminal([toolong, log]) as terminal:
                seconds = terminal.shows("Restoring FAILED")
                yield (
                    f"CRIU, {size} MB: Toolong to its last line, peak",
                    f"{seconds:.2f} s, {terminal.peak_mb():.0f} MB",
                )


def others(folder: Path) -> Iterator[Figure]:
    yield from _beside_peers(
        "Toil, 1000 MB", inputs.toil_log(folder, 1000 * inputs.MB), "✖ The job raised", "toil\\.\\w+"
    )
    yield from _beside_peers(
        "distinct, 1000 MB", inputs.distinct_log(folder, 1000 * inputs.MB), "quota is full", " INFO "
    )


def workflows(folder: Path) -> Iterator[Figure]:
    root = inputs.nextflow_run(folder, 50_000)
    alone = folder / "nextflow-log-alone"
    alone.mkdir(exist_ok=True)
    shutil.copy(root / ".nextflow.log", alone)
    runs = {
        "Nextflow, 50,000 tasks with work folders": (root, "out of memory"),
        "Nextflow, the same log alone": (alone, "was killed"),
        "Snakemake, 50,000 jobs": (inputs.snakemake_log(folder, 50_000), "rule count"),
    }
    for name, (path, cause) in runs.items():
        seconds, peak = sorted(run([LOGTUI, path, "--summary"]) for _ in range(3))[1]
        yield f"{name}: --summary, peak", f"{seconds:.2f} s, {peak:.0f} MB"
        with Terminal([LOGTUI, path]) as terminal:
            yield f"{name}: usable screen, cause", f"{terminal.shows('q quit'):.2f} s, {terminal.shows(cause):.2f} s"


def keys(folder: Path) -> Iterator[Figure]:
    log = inputs.restore_log(folder, 1000 * inputs.MB)

    def while_showing(terminal: Terminal, word: str) -> str:
        times = []
        while word in terminal.text().partition("\n")[0] and len(times) < 100:
            times.append(terminal.key_time("kj"[len(times) % 2 == 0]))
            time.sleep(0.03)
        return f"{p95(times) * 1000:.0f} ms of {len(times)} keys"

    with Terminal([LOGTUI, log]) as terminal:
        terminal.shows("Version: 4.2")
        yield "key, p95: while reading 1 GB", while_showing(terminal, "reading")
        terminal.shows("folding")
        yield "key, p95: while folding it", while_showing(terminal, "folding")
        terminal.until(lambda text: "folding" not in text)
        time.sleep(1)
        terminal.press("c", "k")
        terminal.shows("Enter opens them")
        yield "key: opening a fold of millions of lines", f"{terminal.key_time('z') * 1000:.0f} ms"
        yield (
            "key, p95: paging inside it",
            f"{p95([terminal.key_time('Space') for _ in range(100)]) * 1000:.0f} ms of 100 keys",
        )
        terminal.press("/", "fd for [0-9]+$", "Enter")
        terminal.shows("searching")
        yield "key, p95: while searching it", while_showing(terminal, "searching")
        for text in ("bad size", "Receive fd", "mmap", "fd"):
            terminal.press("Escape")
            time.sleep(0.3)
            seconds = terminal.shows(r"\d of [\d,]+ *\n*$", terminal.press("/", text, "Enter"))
            rg = median(lambda text=text: run(["rg", "-cS", text, log])[0], 3) if shutil.which("rg") else None
            yield (
                f"1 GB: counting {text!r}",
                f"{seconds:.2f} s" + (f", {seconds / rg:.1f} times rg's {rg:.2f} s" if rg else ""),
            )
        yield "1 GB: peak after all that", f"{terminal.peak_mb():.0f} MB"


def trees(folder: Path) -> Iterator[Figure]:
    for jobs in (1000, 10_000):
        root = inputs.tree(folder, jobs)
        grep = median(lambda root=root: run(["grep", "-rn", "Error (", root])[0], 3)
        seconds, peak = sorted(run([LOGTUI, root, "--summary"]) for _ in range(3))[1]
        yield (
            f"{jobs:,} jobs: --summary, peak",
            f"{seconds:.2f} s, {seconds / grep:.1f} times grep's {grep:.2f} s, {peak:.0f} MB",
        )
        with Terminal([LOGTUI, root]) as terminal:
            first, last = terminal.shows(r"[✖✔●▲] \w{21} "), terminal.shows("following")
            yield (
                f"{jobs:,} jobs: first rows, all rows, peak",
                f"{first:.2f} s, {last:.2f} s, {terminal.peak_mb():.0f} MB",
            )
