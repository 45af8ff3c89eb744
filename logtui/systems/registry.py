"""The list of the systems that logtui knows. Other packages reach a system only through it."""

import threading
from collections.abc import Iterator
from pathlib import Path

from logtui.model import Job
from logtui.sources.file_reader import whole_lines
from logtui.systems.base import System
from logtui.systems.buildkite.system import Buildkite
from logtui.systems.criu.system import Criu
from logtui.systems.lsf.system import Lsf
from logtui.systems.mmcloud.system import MMCloud
from logtui.systems.nextflow.system import Nextflow
from logtui.systems.pbs.system import Pbs
from logtui.systems.plain.system import Plain
from logtui.systems.slurm.system import Slurm
from logtui.systems.snakemake.system import Snakemake
from logtui.systems.toil.system import Toil

KNOWN_SYSTEMS: tuple[System, ...] = (
    MMCloud(),
    Criu(),
    Buildkite(),
    Snakemake(),
    Nextflow(),
    Toil(),
    Lsf(),
    Pbs(),
    Slurm(),
)
"""The systems, in the order in which they are asked to claim files.

Each comes before those that its logs may quote: a Buildkite log may quote Toil, which may quote Slurm.
"""
FALLBACK = Plain()
"""The system for the files that no known system claims."""
FORMATS = tuple(format for system in (*KNOWN_SYSTEMS, FALLBACK) for format in system.formats)
"""All formats, in the order in which they are asked to recognise a file. The last takes whatever is left."""
HIDDEN_LOGS = tuple(pattern for system in KNOWN_SYSTEMS for pattern in (*system.hidden_logs, *system.hidden_task_logs))
"""Shell patterns for all the hidden files that any system reads."""


def start_demo(*, in_real_time: bool) -> tuple[Path, threading.Thread]:
    """Start writing a sample job into a temporary folder, and return the folder and the thread that writes."""
    from logtui.systems.mmcloud import demo

    return demo.start(demo.SECONDS if in_real_time else 0)


def task_logs_of(job: Job) -> Iterator[Path]:
    """Where the logs of all of a job's tasks may be, also of those that worked."""
    run_logs = [file.local_path for file in job.files if job.main and file.log == job.main.log]
    for system in KNOWN_SYSTEMS:
        if system.name == job.system and run_logs and job.launch_folder:
            yield from system.task_logs(whole_lines(run_logs[0]), job.launch_folder)


def files_of(job: Job) -> list[Path]:
    """The logs of a job and of all its tasks, and the other hidden files in each task's own folder."""
    task_files = {name for system in KNOWN_SYSTEMS for name in system.task_files}
    logs = [*(file.local_path for file in job.files), *task_logs_of(job)]
    folders = dict.fromkeys(path.parent for path in logs if path.name in task_files)
    return list(dict.fromkeys([*logs, *(path for folder in folders for path in folder.glob(".*"))]))
