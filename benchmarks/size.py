"""A usual job, keys in a huge log, and large trees."""

import shutil
import sys
import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks import inputs, logs
from benchmarks.terminal import LOGTUI, Figure, Terminal, median, medians_in_turns, p95, run, time_to

_EMPTY_APP = """
from textual.app import App
from textual.widgets import Static
class Empty(App):
    def compose(self):
        yield Static("I am up")
Empty().run()
"""


def usual(_: Path) -> Iterator[Figure]:
    empty_app, logtui = [sys.executable, "-c", _EMPTY_APP], [LOGTUI, logs.JOB]
    measures = {
        "empty": lambda: time_to(empty_app, "I am up"),
        "the cause on screen": lambda: time_to(logtui, "bad size"),
        "the whole screen": lambda: time_to(logtui, "q quit"),
        "--summary": lambda: run([*logtui, "--summary"]).seconds,
    }
    medians = medians_in_turns(measures, 15)
    yield "an empty Textual app", f"{(empty := medians.pop('empty')):.2f} s"
    for what, seconds in medians.items():
        yield f"a usual job: {what}", f"{seconds:.2f} s, {seconds / empty:.2f} times that"


def keys(folder: Path) -> Iterator[Figure]:
    log = logs.CRIU.finished(folder, 1000 * logs.MB)

    def while_showing(terminal: Terminal, word: str) -> str:
        times = []
        while word in terminal.text().partition("\n")[0] and len(times) < 100:
            times.append(terminal.key_time("kj"[len(times) % 2 == 0]))
            time.sleep(0.03)
        return f"{p95(times) * 1000:.0f} ms of {len(times)} keys"

    with Terminal([LOGTUI, log]) as terminal:
        terminal.shows("q quit")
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


def merged_keys(folder: Path) -> Iterator[Figure]:
    root = folder / "merged"
    if not root.exists():
        shutil.copytree(logs.JOB, root)
        shutil.copy(logs.CRIU.finished(folder, 100 * logs.MB), root / "restore.log.2")
        logs.OPCENTER.write_start(root / "opcenter.log", 10 * logs.MB)
    for name, options in (("a job with a 100 MB log", []), ("with all of a 10 MB opcenter.log", ["--widen"])):
        with Terminal([LOGTUI, root, "--merged", "--no-fold", *options]) as terminal:
            terminal.shows(r"\d logs by time")
            terminal.until(lambda text: "folding" not in text and " reading " not in text)
            time.sleep(1)
            times = [terminal.key_time(key) for key in ["k"] * 40 + ["PPage"] * 40 + ["j"] * 20]
            yield f"key, p95: merged, {name}", f"{p95(times) * 1000:.0f} ms of {len(times)} keys"


def _beside_release(folder: Path, root: Path) -> Iterator[Figure]:
    if released := inputs.released_source(folder):
        commands = {"now": [LOGTUI], "then": ["env", "-C", released, sys.executable, "-m", "logtui"]}
        measures = {name: lambda c=command: run([*c, root, "--summary"]).seconds for name, command in commands.items()}
        now, then = medians_in_turns(measures, 7).values()
        yield f"the same at {inputs.RELEASE}, in turns", f"{then:.2f} s, {then / now:.2f} times today's {now:.2f} s"


def trees(folder: Path) -> Iterator[Figure]:
    for jobs in (1000, 10_000):
        root = inputs.tree(folder, jobs)
        grep = median(lambda root=root: run(["grep", "-rn", "Error (", root])[0], 3)
        seconds, peak, _ = sorted(run([LOGTUI, root, "--summary"]) for _ in range(3))[1]
        yield (
            f"{jobs:,} jobs: --summary, peak",
            f"{seconds:.2f} s, {seconds / grep:.1f} times grep's {grep:.2f} s, {peak:.0f} MB",
        )
        if jobs == 1000:
            yield from _beside_release(folder, root)
        with Terminal([LOGTUI, root]) as terminal:
            first, peak = terminal.shows(r"[✖✔●▲] \w{21} "), [0.0]

            def has_all_rows(text: str, peak: list[float] = peak) -> bool:
                peak[0] = max(peak[0], terminal.peak_mb())  # the processes that read are gone at the end
                return "following" in text

            last = terminal.until(has_all_rows, pause=jobs / 40_000)
            yield (
                f"{jobs:,} jobs: first rows, all rows, peak",
                f"{first:.2f} s, {last:.2f} s, {last / seconds:.2f} times --summary, {peak[0]:.0f} MB",
            )
