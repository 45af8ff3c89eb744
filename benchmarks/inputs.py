"""Large inputs, made from samples/."""

import random
import re
import shutil
from collections.abc import Iterator
from itertools import count
from pathlib import Path

SAMPLES = Path(__file__).parent.parent / "samples"
JOB = SAMPLES / "file-grew"
MB = 1_000_000


def _fill(path: Path, size: int, head: bytes, middle: Iterator[bytes], tail: bytes) -> Path:
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("wb") as file:
            file.write(head)
            while file.tell() < size:
                file.write(next(middle))
            file.write(tail)
    return path


def restore_log(folder: Path, size: int) -> Path:
    """A recorded failing restore, with its 7,000 lines of fd and memory noise repeated."""
    lines = (JOB / "restore.log.0").read_bytes().splitlines(keepends=True)
    head, middle, tail = (b"".join(part) for part in (lines[:1950], lines[1950:9100], lines[9100:]))
    return _fill(folder / f"criu-{size // MB}" / "restore.log", size, head, (middle for _ in count()), tail)


def toil_log(folder: Path, size: int) -> Path:
    """A recorded run with ever new tasks in its middle. One in a thousand fails and is retried."""
    lines = (SAMPLES / "toil-run/stderr.txt").read_bytes().splitlines(keepends=True)
    usual = b"".join(line for line in lines[3:13] if b"wfsls1ku" in line or b"finished" in line or b"running" in line)
    retried = b"".join(
        [lines[5], *lines[55:88], *(line for line in lines if b"Issued" in line and b"9dx3s1ui v3" in line)]
    )
    chance = random.Random(0)

    def tasks() -> Iterator[bytes]:
        for number in count():
            name = "".join(chance.choices("abcdefghijklmnopqrstuvwxyz0123456789", k=8)).encode()
            yield usual.replace(b"wfsls1ku", name) if number % 1000 else retried.replace(b"9dx3s1ui", name)

    return _fill(folder / f"toil-{size // MB}" / "leader.log", size, b"".join(lines[:3]), tasks(), b"".join(lines[3:]))


def nextflow_run(folder: Path, tasks: int) -> Path:
    """The sample's launch folder with many more tasks, each with a work folder. One in a hundred is retried."""
    root, sample = folder / f"nextflow-{tasks}", SAMPLES / "nextflow-run"
    if root.exists():
        return root
    shutil.copytree(sample, root)
    lines = (sample / ".nextflow.log").read_text().splitlines(keepends=True)
    first = next(index for index, line in enumerate(lines) if "submitted process" in line)
    usual, failing = "".join(lines[first : first + 3]), "".join(lines[first + 3 : first + 12])
    chance = random.Random(0)

    def one_try(text: str, number: int) -> str:
        old = re.search(r"work/(\w\w/\w{30})", text)[1]
        new = f"{chance.getrandbits(8):02x}/{chance.getrandbits(120):030x}"
        shutil.copytree(sample / "work" / old, root / "work" / new)
        return re.sub(r"\w+ \(plot9\)", f"TILE ({number})", text.replace(old, new).replace(old[:9], new[:9]))

    with (root / ".nextflow.log").open("w") as log:
        log.writelines(lines[:first])
        for number in range(tasks):
            again = usual.replace("] Submitted", "] Re-submitted")
            log.writelines(one_try(text, number) for text in ([usual] if number % 100 else [failing, again]))
        log.writelines(lines[first:])
    return root


def snakemake_log(folder: Path, jobs: int) -> Path:
    """The sample's standard error with many more jobs, which all succeed."""
    path = folder / f"snakemake-{jobs}" / "snakemake.stderr"
    text = (SAMPLES / "snakemake-run" / path.name).read_text()
    block = re.search(r"\[.*\]\nrule trim:\n(?:    .*\n)+", text)
    usual = re.sub(r"jobid: \d+", "jobid: {0}", block[0]) + "Finished jobid: {0} (Rule: trim)\n"
    path.parent.mkdir(exist_ok=True)
    with path.open("w") as log:
        log.write(text[: block.start()])
        log.writelines(map(usual.format, range(100, jobs + 100)))
        log.write(text[block.start() :])
    return path


def distinct_log(folder: Path, size: int) -> Path:
    """Lines of random words from the samples, so that nothing folds, and a full disk at the end."""
    text = (JOB / "restore.log.0").read_text() + (SAMPLES / "toil-run/toil.log").read_text()
    words = sorted(set(re.findall(r"\b[a-z]{3,}\b", text)) - {"error", "failed", "failure", "memory"})
    chance = random.Random(0)

    def batches() -> Iterator[bytes]:
        while True:
            picks = iter(chance.choices(words, k=80_000))
            yield "".join(
                f"2025-01-01 10:00:00 INFO {' '.join(line)}\n" for line in zip(*[picks] * 8, strict=True)
            ).encode()

    return _fill(
        folder / f"distinct-{size // MB}" / "app.log", size, b"", batches(), b"OSError: No space left on device\n"
    )


def tree(folder: Path, jobs: int) -> Path:
    """The OpCenter's layout. A quarter of the jobs have three full-size restore logs."""
    root = folder / f"tree-{jobs}"
    others = [path for path in sorted(SAMPLES.glob("many-jobs/**/job.events")) if len(list(path.parent.iterdir())) == 1]
    chance = random.Random(0)
    for number in range(0 if root.exists() else jobs):
        name = "".join(chance.choices("abcdefghijklmnopqrstuvwxyz0123456789", k=21))
        job = root / name[:2] / name[2:4] / name[4:]
        job.mkdir(parents=True)
        events = others[number % len(others)] if number % 4 else JOB / "job.events"
        (job / "job.events").write_text(re.sub(r"(?<=Requeue job )\w+", name, events.read_text()))
        for log in () if number % 4 else JOB.glob("restore.log.*"):
            (job / log.name).write_bytes(log.read_bytes())
    return root
