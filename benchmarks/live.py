"""Following a log that is being written."""

import os
import random
import statistics
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import BinaryIO

from benchmarks import logs
from benchmarks.terminal import LOGTUI, Figure, Terminal, p95

_LINES_A_SECOND = 100_000


@contextmanager
def _followed(log: Path, **environment: str) -> Iterator[tuple[Terminal, BinaryIO]]:
    size = log.stat().st_size
    try:
        with Terminal([LOGTUI, "-f", log], **environment) as terminal, log.open("ab", buffering=0) as file:
            terminal.shows("following")
            time.sleep(1)
            yield terminal, file
    finally:
        os.truncate(log, size)


def _delays(terminal: Terminal, file: BinaryIO) -> str:
    delays, chance, cpu = [], random.Random(0), terminal.cpu_seconds()
    for _ in range(20):
        time.sleep(chance.uniform(0.1, 0.4))
        word, written = "".join(chance.choices("ghijklmnop", k=12)), time.perf_counter()
        file.write(f"(09.000000) {word}\n".encode())
        delays.append(terminal.until(lambda text, word=word: word in text, written, pause=0.002))
    cost = (terminal.cpu_seconds() - cpu) / len(delays)
    return f"{statistics.median(delays) * 1000:.0f} ms, {max(delays) * 1000:.0f} ms, {cost * 1000:.0f} ms"


def _flood(file: BinaryIO, seconds: int) -> None:
    lines = (logs.JOB / "restore.log.0").read_bytes().splitlines(keepends=True)
    batch, started = b"".join(lines[2000:7000]), time.perf_counter()
    for number in range(seconds * _LINES_A_SECOND // 5000):
        time.sleep(max(0.0, started + number * 5000 / _LINES_A_SECOND - time.perf_counter()))
        file.write(batch)
    file.write(b"(09.000000) the flood is over\n")


def _cpu_of_append(folder: Path, recipe: logs.Recipe, size: int) -> float:
    """The CPU seconds that the screen takes for each of the next pieces of a log that goes on."""
    log = folder / "growing" / recipe.file_name
    pieces = recipe.write_start(log, size).pieces
    with _followed(log) as (terminal, file):
        terminal.until(lambda text: "folding" not in text)
        time.sleep(1)
        costs = []
        for piece in islice(pieces, 21):
            before = terminal.cpu_seconds()
            file.write(piece.encode())
            time.sleep(0.5)
            costs.append(terminal.cpu_seconds() - before)
    log.unlink()
    return statistics.median(costs)


def appends(folder: Path) -> Iterator[Figure]:
    sizes = dict.fromkeys([logs.CRIU, logs.DISTINCT, logs.TOIL, logs.NEXTFLOW], 30 * logs.MB)
    sizes |= {logs.SNAKEMAKE: 3 * logs.MB, logs.OPCENTER: 3 * logs.MB, logs.SLURM: 100_000, logs.EVENTS: 130_000}
    for recipe, size in sizes.items():
        small, large = (_cpu_of_append(folder, recipe, size * factor) for factor in (1, 10))
        yield (
            f"CPU for an append to {recipe.name}: {size / logs.MB:g} MB, ten times that",
            f"{small * 1000:.0f} ms, {large * 1000:.0f} ms",
        )


def following(folder: Path) -> Iterator[Figure]:
    small, large = (logs.CRIU.finished(folder, size * logs.MB) for size in (4, 1000))
    for name, log, polling in (("4 MB", small, ""), ("1 GB", large, ""), ("4 MB, polling alone", small, "1")):
        with _followed(log, LOGTUI_POLL=polling) as (terminal, file):
            yield f"write to screen, {name}: median, worst, CPU", _delays(terminal, file)
    with _followed(small) as (terminal, file):
        cpu = terminal.cpu_seconds()
        time.sleep(10)
        yield "idle", f"{(terminal.cpu_seconds() - cpu) * 10:.2f}% of a core"
        writer, times = threading.Thread(target=_flood, args=(file, 5)), []
        writer.start()
        while writer.is_alive():
            times.append(terminal.key_time("kF"[len(times) % 2]))
            time.sleep(0.03)
        behind = terminal.shows("flood is over", terminal.press("F"))
        yield "100,000 lines a second: key p95, lag at the end", f"{p95(times) * 1000:.0f} ms, {behind * 1000:.0f} ms"
