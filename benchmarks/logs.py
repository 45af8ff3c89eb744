"""Logs of any size in each format, composed from samples/."""

import json
import random
import re
from collections.abc import Callable, Iterator
from datetime import datetime, timedelta
from itertools import count
from pathlib import Path
from typing import NamedTuple

SAMPLES = Path(__file__).parent.parent / "samples"
JOB = SAMPLES / "file-grew"
MB = 1_000_000
_ID_CHARACTERS = "abcdefghijklmnopqrstuvwxyz0123456789"


class Parts(NamedTuple):
    """The text of a log: its start, endless pieces for its middle, and its end, which has the cause."""

    head: str
    pieces: Iterator[str]
    tail: str


class Recipe(NamedTuple):
    """How to make one kind of log."""

    name: str
    file_name: str
    parts: Callable[[], Parts]
    cause: str
    """A pattern for the headline of its verdict."""
    first_screen: str = ""
    """A pattern that shows that a pager has drawn some of it."""

    def finished(self, folder: Path, size: int) -> Path:
        path = folder / f"{self.name}-{size // MB}" / self.file_name
        if not path.exists():
            parts = self.write_start(path, size)
            with path.open("a") as file:
                file.write(parts.tail)
        return path

    def write_start(self, path: Path, size: int) -> Parts:
        """Write about so many bytes of a log that goes on, and return its parts, with the pieces that come next."""
        path.parent.mkdir(parents=True, exist_ok=True)
        parts = self.parts()
        with path.open("w") as file:
            size -= file.write(parts.head)
            while size > 0:
                size -= file.write(next(parts.pieces))
        return parts


def random_id(chance: random.Random, length: int) -> str:
    return "".join(chance.choices(_ID_CHARACTERS, k=length))


def with_new_ids(text: str, chance: random.Random) -> str:
    """MMCloud's lines with other ids for their jobs, instances and volumes."""
    for old in sorted(set(re.findall(r"(?<=job=)\w+|(?<=\bi-)\w{17}|(?<=\bvol-)\w{17}", text))):
        text = text.replace(old, random_id(chance, 21) if len(old) == 21 else f"{chance.getrandbits(64):017x}")
    return text


def _lines(path: Path) -> list[str]:
    return path.read_text().splitlines(keepends=True)


def _criu() -> Parts:
    """A recorded failing restore, with its 7,000 lines of fd and memory noise repeated."""
    lines = _lines(JOB / "restore.log.0")
    noise = ["".join(lines[start : start + 50]) for start in range(1950, 9100, 50)]
    return Parts("".join(lines[:1950]), (piece for _ in count() for piece in noise), "".join(lines[9100:]))


def _toil() -> Parts:
    """A recorded run with ever new tasks in its middle. One in a thousand fails and is retried."""
    lines = _lines(SAMPLES / "toil-run/stderr.txt")
    usual = "".join(line for line in lines[3:13] if "wfsls1ku" in line or "finished" in line or "running" in line)
    retried = "".join(
        [lines[5], *lines[55:88], *(line for line in lines if "Issued" in line and "9dx3s1ui v3" in line)]
    )
    chance = random.Random(0)
    names = ((number, random_id(chance, 8)) for number in count())
    tasks = (usual.replace("wfsls1ku", name) if n % 1000 else retried.replace("9dx3s1ui", name) for n, name in names)
    return Parts("".join(lines[:3]), tasks, "".join(lines[3:]))


def toil_with_cause_in_the_middle(folder: Path, size: int) -> Path:
    """The same run with the tasks that fail for good half-way, and only the line that ends it at the end."""
    path = folder / f"toil-middle-{size // MB}" / TOIL.file_name
    if not path.exists():
        _, pieces, tail = TOIL.write_start(path, size // 2)
        failures, ending = re.match(r"(?s)(.*\n)([^\n]*Finished toil run[^\n]*\n)", tail).groups()
        with path.open("a") as file:
            file.write(failures)
            while file.tell() < size:
                file.writelines(next(pieces) for _ in range(1000))
            file.write(ending)
    return path


def nextflow_parts(on_new_folder: Callable[[str, str], object] = lambda old, new: None) -> Parts:
    """The sample's log with ever new tasks. One in a hundred fails and is retried."""
    lines = _lines(SAMPLES / "nextflow-run/.nextflow.log")
    first = next(index for index, line in enumerate(lines) if "submitted process" in line)
    usual, failing = "".join(lines[first : first + 3]), "".join(lines[first + 3 : first + 12])
    again = usual.replace("] Submitted", "] Re-submitted")
    chance = random.Random(0)

    def one_try(text: str, number: int) -> str:
        old = re.search(r"work/(\w\w/\w{30})", text)[1]
        new = f"{chance.getrandbits(8):02x}/{chance.getrandbits(120):030x}"
        on_new_folder(old, new)
        text = text.replace(old, new).replace(old[:9], new[:9])
        return text.replace("THIN_POINTS (plot9)", f"TILE ({number})").replace("BUILD_MESH (plot9)", f"TILE ({number})")

    tasks = (one_try(usual, n) if n % 100 else one_try(failing, n) + one_try(again, n) for n in count())
    return Parts("".join(lines[:first]), tasks, "".join(lines[first:]))


def _snakemake() -> Parts:
    """The sample's standard error with ever new cluster jobs, a hundred at a time, which all succeed."""
    text = (SAMPLES / "snakemake-run/snakemake.stderr").read_text()
    block = re.search(r"(\[.*\]\n)rule trim:\n(?:    .*\n)+", text)
    start = re.sub(r"jobid: \d+", "jobid: {0}", block[0])
    submission = re.search(r"Job 7 has been.*\n", text)[0].replace("Job 7", "Job {0}").replace("79", "9{0}")
    started = f"Select jobs to execute...\nExecute 1 jobs...\n\n{start}{submission}"
    finished = block[1] + "Finished jobid: {0} (Rule: trim)\n{0} of 99999999 steps (1%) done\n"
    jobs = (started.format(number) + finished.format(number - 100) * (number >= 200) for number in count(100))
    return Parts(text[: block.start()], jobs, text[block.start() :])


def overlapping_failures(folder: Path, jobs: int) -> Path:
    """Snakemake's standard error for local jobs that all start, and then all fail, each with an error of its own."""
    path = folder / f"snakemake-{jobs}-failures" / SNAKEMAKE.file_name
    path.parent.mkdir(exist_ok=True)
    stamp, numbers = "[Fri Dec 25 15:59:15 2026]\n", range(1, jobs + 1)
    start = "rule trim:\n    output: S{0}.txt\n    jobid: {0}\n    wildcards: sample=S{0}\n\n"
    error = "trim: error: bad read in S{0}\nRuleException:\nCalledProcessError in file /w/Snakefile, line 4:\n"
    error += "Command 'set -euo pipefail; trim S{0}' returned non-zero exit status 1.\n"
    failure = "Error in rule trim:\n    jobid: {0}\n    output: S{0}.txt\n    shell:\n        trim S{0}\n"
    failure += "        (command exited with non-zero exit code)\n\n"
    with path.open("w") as file:
        file.write(f"Building DAG of jobs...\nJob stats:\nExecute {jobs} jobs...\n\n")
        file.writelines(map((stamp + start).format, numbers))
        file.writelines(map((error + stamp + failure).format, numbers))
        file.write("Exiting because a job execution failed. Look above for error messages\n")
    return path


def _random_words() -> list[str]:
    text = (JOB / "restore.log.0").read_text() + (SAMPLES / "toil-run/toil.log").read_text()
    return sorted(set(re.findall(r"\b[a-z]{3,}\b", text)) - {"error", "failed", "failure", "memory"})


def _distinct() -> Parts:
    """Lines of random words from the samples, so that nothing folds, and a full disk at the end."""
    words, chance = _random_words(), random.Random(0)

    def batch() -> str:
        picks = iter(chance.choices(words, k=80))
        return "".join(f"2025-01-01 10:00:00 INFO {' '.join(line)}\n" for line in zip(*[picks] * 8, strict=True))

    return Parts("", (batch() for _ in count()), "OSError: No space left on device\n")


def _json_lines() -> Parts:
    """The same as JSON with further fields. One line in a hundred is a warning, and one in a thousand an error."""
    words, chance = _random_words(), random.Random(0)

    def line(level: str, **fields: object) -> str:
        said = {"time": "2025-01-01T10:00:00.120Z", "level": level, "msg": " ".join(chance.choices(words, k=8))}
        return json.dumps({**said, "request": chance.getrandbits(48), "caller": "api/load.go:88", **fields}) + "\n"

    def batch() -> str:
        return "".join([*(line("info" if n % 100 else "warn") for n in range(999)), line("error", error="try again")])

    return Parts("", (batch() for _ in count()), line("fatal", error="write out.dat: No space left on device"))


def _slurm() -> Parts:
    """A job that loses a step to the memory limit in each kilobyte, goes on, and at last runs out of time."""
    killed = "".join(_lines(SAMPLES / "slurm-jobs/slurm-7110.out")[-32:])
    steps = (killed.replace("7110.0", f"7110.{number}") for number in count())
    return Parts("", steps, _lines(SAMPLES / "slurm-jobs/slurm-7111.out")[-1].replace("7111", "7110"))


def _events() -> Parts:
    """A job that floats every hour, for which each line is a piece."""
    lines = _lines(JOB / "job.events")
    one_float = [line.partition(": ")[2] for line in lines[5:18]]
    start = datetime(2024, 4, 2, 9)

    def floats() -> Iterator[str]:
        for number in count():
            for second, message in enumerate(one_float):
                text = message.replace("9a58103a", f"{number:08x}").replace(
                    "e6f18cd557c114b1", f"{number + 1:08x}65974cb3"
                )
                yield f"{start + timedelta(hours=number, seconds=second):%FT%T}.000: {text}"

    return Parts("".join(lines[:5]), floats(), "")


def _opcenter() -> Parts:
    """The sample's lines, of which a third are warnings, about ever new jobs and instances."""
    text = (SAMPLES / "many-jobs/opcenter.log").read_text()
    chance = random.Random(0)

    return Parts("", (with_new_ids(text, chance) for _ in count()), "")


CRIU = Recipe("criu", "restore.log", _criu, "✖ A file changed size", "CRIU run id")
TOIL = Recipe("toil", "leader.log", _toil, "✖ The job raised", r"toil\.\w+")
NEXTFLOW = Recipe("nextflow", ".nextflow.log", nextflow_parts, "✖ .*was killed", r"DEBUG n")
SNAKEMAKE = Recipe("snakemake", "snakemake.stderr", _snakemake, "✖ A job failed", "rule trim")
DISTINCT = Recipe("distinct", "app.log", _distinct, "✖ .*quota is full", " INFO ")
SLURM = Recipe("slurm", "slurm-7110.out", _slurm, "✖ .*out of memory", "residual")
EVENTS = Recipe("events", "job.events", _events, "")
JSON_LINES = Recipe("json", "app.log", _json_lines, DISTINCT.cause)
OPCENTER = Recipe("opcenter", "opcenter.log", _opcenter, "")
