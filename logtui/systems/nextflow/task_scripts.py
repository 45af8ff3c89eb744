"""The scripts in a task's work folder: what the task ran, and what its wrapper asked for."""

import re
from pathlib import Path

from logtui.logs.scanned_log import ScannedLog
from logtui.next_step import Need, Script
from logtui.sources.encoding import decode
from logtui.text.timestamps import seconds_in
from logtui.verdict.commands import script_of
from logtui.verdict.inputs import DiagnosisInput

SCRIPT, WRAPPER = ".command.sh", ".command.run"
_NAME = re.compile(r"^(?:# NEXTFLOW TASK: |### name: ')(?:\w+:)*(\w+)", re.MULTILINE)
_MEMORY = re.compile(
    r"(?:^#SBATCH --mem |^#PBS .{0,200}\bmem=|^#\$ .{0,200}\bh_rss=|\b(?:docker|podman) run .{0,500}?--memory )"
    r"(\d{1,9})([MmGg])",
    re.MULTILINE,
)
_TIME = re.compile(r"^#(?:SBATCH -t |PBS -l walltime=|\$ -l h_rt=)(\d{1,4}:\d\d:\d\d)", re.MULTILINE)
_MOST_WRAPPER_LINES = 1000


def task_script(inputs: DiagnosisInput, folder: Path) -> Script | None:
    """The start of the task's script, whose file becomes one of the job's."""
    file = inputs.links.file(folder / SCRIPT)
    return script_of(file.name, enumerate(decode(file.sample.raw).split("\n"), 1)) if file else None


def open_in_folder(inputs: DiagnosisInput, folder: Path, name: str) -> ScannedLog | None:
    """Open a file of a work folder, which becomes one of the job's. None if it is missing or unreadable."""
    file = inputs.links.file(folder / name)
    return inputs.open(file) if file else None


def requests_in(inputs: DiagnosisInput, folder: Path, need: Need | None) -> dict[str, str]:
    """The name, memory and time in a task's wrapper, as a config file gives them. Empty unless it needs either."""
    log = open_in_folder(inputs, folder, WRAPPER) if need in (Need.MEMORY, Need.TIME) else None
    if log is None:
        return {}
    text = "\n".join(map(log.index.line, range(1, min(log.last_scanned_line, _MOST_WRAPPER_LINES) + 1)))
    name, memory, time = _NAME.search(text), _MEMORY.search(text), _TIME.search(text)
    return {
        "process": name[1] if name else "",
        "memory": _as_memory(int(memory[1]) * (1024 if memory[2] in "Gg" else 1)) if memory else "",
        "time": _as_duration(int(seconds_in(time[1])) // 60) if time else "",
    }


def _as_memory(megabytes: int) -> str:
    return f"{megabytes} MB" if megabytes % 1024 else f"{megabytes // 1024} GB"


def _as_duration(minutes: int) -> str:
    return f"{minutes}m" if minutes % 60 else f"{minutes // 60}h"
