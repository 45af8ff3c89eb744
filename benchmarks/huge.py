"""Huge logs of each format, beside lnav."""

import shutil
import statistics
from collections.abc import Iterator
from pathlib import Path

from benchmarks import inputs, logs
from benchmarks.logs import MB, Recipe
from benchmarks.terminal import LOGTUI, Figure, Terminal, run, time_to

_GB = 1000 * MB
_ROUNDS = 5


def _beside_lnav(name: str, log: Path, recipe: Recipe) -> Iterator[Figure]:
    """The medians of the times to the cause and to lnav's first screen, which take turns."""
    run(["cat", log])  # into the page cache
    lnav = shutil.which("lnav")
    rounds = [
        (time_to([LOGTUI, log], recipe.cause), time_to([lnav, log], recipe.first_screen) if lnav else 0)
        for _ in range(_ROUNDS)
    ]
    ours, theirs = map(statistics.median, zip(*rounds, strict=True))
    yield (
        f"{name}: the cause on screen",
        f"{ours:.2f} s" + (f", {ours / theirs:.2f} times lnav's {theirs:.2f} s" if lnav else ""),
    )


def _to_the_end(name: str, log: Path) -> Iterator[Figure]:
    yield f"{name}: the final verdict on screen, peak", "{:.2f} s, {:.0f} MB".format(*_verdict_on_screen(log))


def _verdict_on_screen(log: Path) -> tuple[float, float]:
    """The seconds until the final verdict shows, and the peak memory once all is folded too."""
    with Terminal([LOGTUI, log]) as terminal:
        terminal.shows("q quit")
        final = terminal.until(lambda text: " reading " not in text.partition("\n")[0])
        terminal.until(lambda text: "folding" not in text)
        return final, terminal.peak_mb()


def _summary(name: str, log: Path) -> Iterator[Figure]:
    seconds, peak, _ = run([LOGTUI, log, "--summary"])
    yield f"{name}: --summary, peak", f"{seconds:.2f} s, {peak:.0f} MB"


def criu(folder: Path) -> Iterator[Figure]:
    for size in (4, 100, 1000):
        name, log = f"CRIU, {size} MB", logs.CRIU.finished(folder, size * MB)
        yield from _beside_lnav(name, log, logs.CRIU)
        yield from _to_the_end(name, log)
        yield from _summary(name, log)
        yield f"{name}: --print, peak", "{:.2f} s, {:.0f} MB".format(*run([LOGTUI, log, "--print"]))
        for peer, program, pattern in (("lnav", "lnav", "CRIU run id"), ("Toolong", "tl", "Restoring FAILED")):
            if path := shutil.which(program):
                with Terminal([path, log]) as terminal:
                    seconds = terminal.shows(pattern)
                    yield f"{name}: {peer} to {pattern!r}, peak", f"{seconds:.2f} s, {terminal.peak_mb():.0f} MB"


def others(folder: Path) -> Iterator[Figure]:
    for recipe in (logs.TOIL, logs.DISTINCT, logs.NEXTFLOW, logs.SNAKEMAKE):
        name, log = f"{recipe.name}, 1 GB", recipe.finished(folder, _GB)
        yield from _beside_lnav(name, log, recipe)
        yield from _to_the_end(name, log)
        yield from _summary(name, log)
        if recipe in (logs.TOIL, logs.DISTINCT):
            yield f"{name}: --print, peak", "{:.2f} s, {:.0f} MB".format(*run([LOGTUI, log, "--print"]))
    log = logs.toil_with_cause_in_the_middle(folder, _GB)
    run(["cat", log])
    yield "toil, 1 GB, the cause half-way: on screen", f"{time_to([LOGTUI, log], logs.TOIL.cause):.2f} s"


def dense(folder: Path) -> Iterator[Figure]:
    """Formats in which trouble is on every few lines, beside Toil. Each is removed afterwards, to spare the disk."""
    run(["cat", toil_log := logs.TOIL.finished(folder, _GB)])
    for recipe in (logs.SLURM, logs.OPCENTER):
        name, log = f"{recipe.name}, 1 GB", recipe.finished(folder, _GB)
        if recipe.cause:
            yield from _beside_lnav(name, log, recipe)
        toil, _ = _verdict_on_screen(toil_log)
        seconds, peak = _verdict_on_screen(log)
        yield (
            f"{name}: the final verdict on screen, peak",
            f"{seconds:.1f} s, {seconds / toil:.2f} times Toil's {toil:.1f} s, {peak:.0f} MB",
        )
        yield from _summary(name, log)
        log.unlink()


def comparison(folder: Path) -> Iterator[Figure]:
    """A failed log and its good run, which is the same up to the failure or, at worst, has no line in common."""
    for recipe, is_unlike in ((logs.CRIU, False), (logs.TOIL, False), (logs.DISTINCT, False), (logs.DISTINCT, True)):
        log, good = recipe.finished(folder, 100 * MB), folder / "good" / recipe.file_name
        recipe.write_start(good, 100 * MB)
        if is_unlike:
            run(["sed", "-i", "s/INFO /INFO other /", good])
        name = f"{recipe.name}, 100 MB{', no line alike' if is_unlike else ''}"
        reading = sum(run([LOGTUI, each, "--summary"]).seconds for each in (log, good))
        seconds, peak, _ = run([LOGTUI, log, "--against", good, "--summary"])
        yield f"{name}: --against, peak", f"{seconds:.1f} s, {seconds / reading:.1f} times reading both, {peak:.0f} MB"


def shared_log(folder: Path) -> Iterator[Figure]:
    beside = inputs.job_beside_opcenter_log(folder, 70 * MB)
    rounds = [[run([LOGTUI, job, "--summary"]).cpu_seconds for job in (logs.JOB, beside)] for _ in range(_ROUNDS)]
    alone, cpu = map(statistics.median, zip(*rounds, strict=True))
    yield "a job beside a 70 MB opcenter.log: --summary, CPU", f"{cpu:.2f} s, {cpu / alone:.1f} times the job alone"
    yield from _to_the_end("the same", beside)


def _cpu_seconds(log: Path) -> float:
    return statistics.median(run([LOGTUI, log, "--summary"]).cpu_seconds for _ in range(3))


def workflows(folder: Path) -> Iterator[Figure]:
    yield from _summary("Nextflow, 50,000 tasks with work folders", inputs.nextflow_run(folder, 50_000))
    yield from _summary("Snakemake, 50,000 jobs", logs.SNAKEMAKE.finished(folder, 30 * MB))
    toil, snakemake = (_cpu_seconds(recipe.finished(folder, 100 * MB)) for recipe in (logs.TOIL, logs.SNAKEMAKE))
    yield "Snakemake, 100 MB: --summary, CPU", f"{snakemake:.2f} s, {snakemake / toil:.1f} times Toil's {toil:.2f} s"
    yield from _summary("the same", logs.SNAKEMAKE.finished(folder, 100 * MB))
    few, many = (_cpu_seconds(logs.overlapping_failures(folder, jobs)) for jobs in (300, 3000))
    yield "Snakemake, 3,000 overlapping failures: --summary, CPU", f"{many:.2f} s, {many / few:.1f} times that of 300"
    yield from _summary("Slurm, 100 killed steps", logs.SLURM.finished(folder, 100_000))
