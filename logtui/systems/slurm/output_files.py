"""Working out where a Slurm job's output is, from its record."""

import os
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from itertools import islice, pairwise
from pathlib import Path
from typing import NamedTuple

from logtui.support import limits
from logtui.systems.slurm.states import NO_TASK
from logtui.verdict.records import Record

_FIELD = re.compile(r"%(\d{0,9})(.)")
_LONGEST_PADDING = 10
_OUTPUT_OPTIONS = {"stdout": ("-o", "--output"), "stderr": ("-e", "--error")}
_LOG_FOLDER = re.compile(r"(?i)log|out|err|slurm")
_OUTPUT_NAME = re.compile(
    r"(?i)\.(?:out|err|log|txt|std(?:out|err)|[oe](?:\.?\d[\d_.-]*)?)$|\.(?:out|err|log)\.[\d_]+$"
)


class PossibleOutput(NamedTuple):
    """The files of a working folder that are named like a job's output."""

    paths: list[Path]
    is_cut: bool
    """Whether the search for them stopped at its limit."""


def output_paths(record: Record) -> list[Path]:
    """The files that an attempt wrote to, which need not exist: those that its record names, or else the usual one."""
    fields = _options_of(record.fields.get("submitline", ""))
    fields |= {name: value for name, value in record.fields.items() if value}
    default = "slurm-%A_%a.out" if "_" in record.job_id else "slurm-%j.out"
    patterns = filter(None, [fields.get("stdout", default), fields.get("stderr")])
    folder = Path(fields.get("workdir", ""))
    # scontrol has filled in most fields already, and what is left of them may be part of the name.
    names = (each if os.path.isfile(folder / each) else _expanded(each, record.job_id, fields) for each in patterns)
    paths = (folder / name for name in names)
    return [path for path in dict.fromkeys(paths) if path.is_absolute()]


def named_after_job(record: Record, list_output: Callable[[str], PossibleOutput]) -> list[Path]:
    """The logs with a job's id in their names, in its working folder or a folder for logs in that.

    Before 24.05, Slurm forgets an output file that the script named. `list_output` is `possible_output`, cached.
    """
    array, _, task = record.job_id.partition("_")
    own_id = re.escape(record.fields.get("jobidraw") or record.job_id)
    ids = [rf"{array}[_.-]0*{task}" if task else re.escape(array), own_id]
    # The last task of an array has the array's own number, with which the names of all its tasks' files start.
    has_id = re.compile(rf"(?<!\d)(?<!\d[_.-])0*(?:{'|'.join(ids)})(?![_.-]?\d)")
    folder = record.fields.get("workdir", "")
    return [path for path in list_output(folder).paths if has_id.search(path.name)] if folder else []


def possible_output(work_folder: str) -> PossibleOutput:
    """The files that are named like a job's output, in a working folder or a folder for logs in that."""
    entries = list(_entries(Path(work_folder)))
    log_folders = (each for each in entries if _LOG_FOLDER.search(each.name) and os.path.isdir(each))
    below = (path for folder in log_folders for path in _entries(folder))
    searched = [*entries, *below][: limits.JOB_OUTPUT_FILES]
    paths = [path for path in searched if _OUTPUT_NAME.search(path.name)]
    return PossibleOutput(paths, is_cut=len(searched) == limits.JOB_OUTPUT_FILES)


def _entries(folder: Path) -> Iterator[Path]:
    with suppress(OSError), os.scandir(folder) as entries:
        yield from (Path(entry.path) for entry in islice(entries, limits.JOB_OUTPUT_FILES))


def _options_of(submit_line: str) -> dict[str, str]:
    """The patterns that were given to sbatch for the output files. Slurm keeps the line without its quotes."""
    words = submit_line.split()
    found: dict[str, str] = {}
    for word, following in pairwise([*words, ""]):
        for field, (short, long) in _OUTPUT_OPTIONS.items():
            if word in (short, long):
                found.setdefault(field, following)
            elif word.startswith((short, f"{long}=")):
                found.setdefault(field, word.removeprefix(f"{long}=").removeprefix(short))
    return found


def _expanded(pattern: str, job_id: str, fields: Mapping[str, str]) -> str:
    """A file's name with sbatch's fields filled in. A backslash anywhere turns that off."""
    if "\\" in pattern:
        return pattern.replace("\\", "")
    array, _, task = job_id.partition("_")
    own_id = fields.get("jobidraw", job_id)
    values = {
        "j": own_id,
        "J": own_id,
        "A": array,
        "a": task or NO_TASK,
        "b": (task or NO_TASK)[-1],
        "n": "0",
        "t": "0",
        "s": "batch",
        "r": fields.get("restarts", "0"),
        "%": "%",
        "u": fields.get("user", ""),
        "x": fields.get("jobname", ""),
        "N": _first_node(fields.get("nodelist", "")),
    }

    def value_of(field: re.Match[str]) -> str:
        value = values.get(field[2], field[0])
        return value.zfill(min(int(field[1] or 0), _LONGEST_PADDING)) if value.isdecimal() else value

    return _FIELD.sub(value_of, pattern)


def _first_node(nodes: str) -> str:
    """The first name in a list such as `node[01-03,07],gpu1`."""
    return re.sub(r"\[(\d+)[^\]]*\]", r"\1", nodes).partition(",")[0]
