"""JSON lines, what the number of declared systems does to the start, and those systems' largest jobs."""

import compileall
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

import logtui
from benchmarks import logs
from benchmarks.terminal import LOGTUI, Figure, Terminal, medians_in_turns, run

_MORE_SYSTEMS = 100


def json_lines(folder: Path) -> Iterator[Figure]:
    plain, json = (recipe.finished(folder, 1000 * logs.MB) for recipe in (logs.DISTINCT, logs.JSON_LINES))
    commands = {"plain": [LOGTUI, plain, "--summary"], "json": [LOGTUI, json, "--summary"]}
    seconds = medians_in_turns({name: lambda each=each: run(each).seconds for name, each in commands.items()}, 3)
    yield "distinct lines, 1 GB: --summary", f"{seconds['plain']:.1f} s"
    ratio, peak = seconds["json"] / seconds["plain"], run(commands["json"]).peak_mb
    yield "JSON lines, 1 GB: --summary, peak", f"{seconds['json']:.1f} s, {ratio:.2f} times that, {peak:.0f} MB"
    with Terminal([LOGTUI, json]) as terminal:
        first = terminal.shows(logs.JSON_LINES.cause)
        last = terminal.until(lambda text: "provisional" not in text and " reading " not in text, pause=0.2)
        yield (
            "JSON lines, 1 GB: cause, verdict on screen, peak",
            f"{first:.2f} s, {last:.1f} s, {terminal.peak_mb():.0f} MB",
        )


def start_up(folder: Path) -> Iterator[Figure]:
    """`--summary` of a usual job, by a copy of logtui with no declared system, with its own, and with many more."""
    copies = {count: _copy_with_systems(folder, count) for count in (0, None, _MORE_SYSTEMS)}
    commands = {
        str(count): ["env", "-C", copy, sys.executable, "-m", "logtui", logs.JOB, "--summary"]
        for count, copy in copies.items()
    }
    none, own, more = medians_in_turns(
        {name: lambda each=each: run(each).cpu_seconds for name, each in commands.items()}, 31
    ).values()
    yield "a usual job's --summary, CPU: with no declared system", f"{none * 1000:.0f} ms"
    yield "the same, with the built-in ones", f"{own * 1000:.0f} ms"
    yield f"the same, with {_MORE_SYSTEMS} more", f"{more * 1000:.0f} ms"


def _copy_with_systems(folder: Path, more: int | None) -> Path:
    """A folder with a copy of the package. With 0 its index is emptied, and otherwise it gains that many systems."""
    top = folder / f"systems-{more}"
    shutil.rmtree(top, ignore_errors=True)
    systems = Path(shutil.copytree(Path(logtui.__file__).parent, top / "logtui")) / "systems"
    index = "" if more == 0 else (systems / "index.toml").read_text()
    for number in range(more or 0):
        shutil.copytree(systems / "airflow", systems / f"system-{number}")
        keywords = [f"word {each} of system {number}" for each in range(6)]
        index += f'\n[system-{number}]\nkind = "runner"\nkeywords = {keywords}\n'
    (systems / "index.toml").write_text(index)
    compileall.compile_dir(top, quiet=1)
    return top


def large_jobs(folder: Path) -> Iterator[Figure]:
    for name, make in {
        "HTCondor, 5,000 jobs in one log": _event_log,
        "Airflow, 1,000 runs of three tasks": _airflow_runs,
        "Cromwell, 10,000 shards": _cromwell_shards,
        "systemd, 50,000 restarts": _journal,
    }.items():
        root = folder / make.__name__.lstrip("_")
        if not root.exists():
            root.mkdir()
            make(root)
        seconds, peak, _ = run([LOGTUI, root, "--summary"])
        yield f"{name}: --summary, peak", f"{seconds:.1f} s, {peak:.0f} MB"


def _event_log(root: Path) -> None:
    events = (logs.SAMPLES / "htcondor-jobs/retried/job.log").read_text()
    with (root / "job.log").open("w") as log:
        for process in range(5000):
            log.write(events.replace("(019.000.", f"(019.{process:03}."))
            (root / f"job.19.{process}.err").write_text("ERROR: checksum mismatch in block 7\n")


def _airflow_runs(root: Path) -> None:
    good, bad = (next(logs.SAMPLES.glob(f"airflow-logs/dag_id={dag}*/*")) for dag in ("all_succeed", "retries"))
    for number in range(1000):
        shutil.copytree(good if number % 10 else bad, root / f"dag_id=orders/run_id=manual__{number}")


def _cromwell_shards(root: Path) -> None:
    shutil.copytree(logs.SAMPLES / "cromwell-run", root, dirs_exist_ok=True)
    first = next(root.glob("cromwell-executions/*/*/call-count/shard-0"))
    for number in range(3, 10_000):
        shutil.copytree(first, first.with_name(f"shard-{number}"))


def _journal(root: Path) -> None:
    first, *lines = (logs.SAMPLES / "systemd-unit/journal.txt").read_text().splitlines(keepends=True)
    with (root / "journal.txt").open("w") as log:
        log.writelines([first, *lines[:6] * 50_000, *lines[:3]])
