"""Large folders of logs, made from samples/."""

import compileall
import random
import re
import shutil
import subprocess
from itertools import islice
from pathlib import Path

from benchmarks.logs import JOB, MB, OPCENTER, SAMPLES, nextflow_parts, random_id, with_new_ids

RELEASE = "a4fda7f"
"""The commit that a tree's speed is compared with."""


def released_source(folder: Path) -> Path | None:
    """The package as it was released, if this is a clone that has it."""
    source = folder / RELEASE
    if not source.exists():
        archive = subprocess.run(["git", "-C", SAMPLES.parent, "archive", RELEASE], capture_output=True, check=False)
        if archive.returncode:
            return None
        source.mkdir()
        subprocess.run(["tar", "-x", "-C", source], input=archive.stdout, check=True)
        compileall.compile_dir(source / "logtui", quiet=1)
    return source


def nextflow_run(folder: Path, tasks: int) -> Path:
    """The sample's launch folder with many more tasks, each with a work folder."""
    root, sample = folder / f"nextflow-{tasks}-tasks", SAMPLES / "nextflow-run"
    if not root.exists():
        shutil.copytree(sample, root)
        parts = nextflow_parts(lambda old, new: shutil.copytree(sample / "work" / old, root / "work" / new))
        with (root / ".nextflow.log").open("w") as log:
            log.write(parts.head)
            log.writelines(islice(parts.pieces, tasks))
            log.write(parts.tail)
    return root


def job_beside_opcenter_log(folder: Path, size: int) -> Path:
    root = folder / f"job-and-opcenter-{size // MB}"
    if not root.exists():
        shutil.copytree(JOB, root)
        OPCENTER.write_start(root / OPCENTER.file_name, size)
    return root


def tree(folder: Path, jobs: int) -> Path:
    """The OpCenter's layout. A quarter of the jobs have three full-size restore logs."""
    root = folder / f"tree-{jobs}"
    others = [path for path in sorted(SAMPLES.glob("many-jobs/**/job.events")) if len(list(path.parent.iterdir())) == 1]
    chance = random.Random(0)
    for number in range(0 if root.exists() else jobs):
        name = random_id(chance, 21)
        job = root / name[:2] / name[2:4] / name[4:]
        job.mkdir(parents=True)
        events = others[number % len(others)] if number % 4 else JOB / "job.events"
        (job / "job.events").write_text(re.sub(r"(?<=Requeue job )\w+", name, with_new_ids(events.read_text(), chance)))
        for log in () if number % 4 else JOB.glob("restore.log.*"):
            (job / log.name).write_bytes(log.read_bytes())
    return root
