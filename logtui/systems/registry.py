"""The list of the systems that logtui knows. Other packages reach a system only through it."""

import threading
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from logtui.logs.found_log import FoundLog
from logtui.logs.log_format import LogFormat
from logtui.logs.rulebook import Formats, Rulebook
from logtui.model import Job
from logtui.rules.declaration import Declaration
from logtui.sources.file_reader import whole_lines
from logtui.systems.base import System
from logtui.systems.criu.system import Criu
from logtui.systems.declared.format import FormatByDeclaration
from logtui.systems.declared.index import IndexEntry, SystemKind, built_in_entries
from logtui.systems.declared.recorded_system import RecordedSystem
from logtui.systems.declared.system import DeclaredSystem
from logtui.systems.lsf.system import Lsf
from logtui.systems.mmcloud.system import MMCloud
from logtui.systems.nextflow.system import Nextflow
from logtui.systems.plain.system import Plain
from logtui.systems.slurm.system import Slurm
from logtui.systems.snakemake.system import Snakemake
from logtui.systems.toil.system import Toil

_WITH_OWN_CODE = {"lsf": Lsf}
"""The declared systems that need more than their declarations."""
_MMCLOUD, _CRIU, _SLURM = MMCloud(), Criu(), Slurm()
_WORKFLOW_MANAGERS = (Snakemake(), Nextflow(), Toil())
_Declared = DeclaredSystem | RecordedSystem


def _declared(entry: IndexEntry) -> _Declared:
    if entry.kind is SystemKind.RECORD:
        return RecordedSystem(entry)
    return _WITH_OWN_CODE.get(entry.name, DeclaredSystem)(entry)


_DECLARED = list(map(_declared, built_in_entries()))


def _in_order(users: Iterable[_Declared]) -> tuple[System, ...]:
    """The built-in systems and some of the user's, in the order in which they are asked to claim files.

    Each comes before those that its logs may quote: a Buildkite log may quote Toil, which may quote Slurm. A user's
    system takes the place of a built-in one of its name.
    """
    own = {system.name: system for system in users}
    declared = [*own.values(), *(system for system in _DECLARED if system.name not in own)]
    runners, schedulers, recorded = ([each for each in declared if each.entry.kind is kind] for kind in SystemKind)
    return _MMCLOUD, _CRIU, *runners, *_WORKFLOW_MANAGERS, *schedulers, _SLURM, *recorded


def _formats_of(systems: Iterable[System]) -> list[LogFormat]:
    """The formats in the order in which they are asked to recognise a file. A declared record may quote any log."""
    ordered = sorted(systems, key=lambda system: not isinstance(system, RecordedSystem))
    return [format for system in (*ordered, FALLBACK) for format in system.formats]


KNOWN_SYSTEMS = _in_order([])
"""The built-in systems. The user's own are in their `Rulebook`, and in `systems_for` the files that it recognises."""
SCHEDULERS = (_MMCLOUD, _SLURM)
"""The systems that can be asked for their jobs."""
FALLBACK = Plain()
"""The system for the files that no known system claims."""
FORMATS = tuple(_formats_of(KNOWN_SYSTEMS))
"""The built-in formats, in the order in which they are asked to recognise a file. The last takes whatever is left."""
HIDDEN_LOGS = tuple(
    pattern for system in KNOWN_SYSTEMS for pattern in (*system.layout.hidden_logs, *system.layout.hidden_task_logs)
)
"""Shell patterns for all the hidden files that any system reads."""
FILES_TO_FETCH = tuple(dict.fromkeys(pattern for entry in built_in_entries() for pattern in entry.to_fetch))
"""Shell patterns for the files of declared systems that are not named like logs."""


def load_rules(user_files: Iterable[Path] = ()) -> Rulebook:
    """The built-in rules and systems, and those in the user's files. Raises `LogtuiError` for a fault in one."""
    return Rulebook(user_files, _formats_with)


def _formats_with(declarations: Sequence[Declaration]) -> Formats:
    systems = _in_order(_declared(IndexEntry.for_users(each)) for each in declarations)
    declared = (each for each in systems if isinstance(each, DeclaredSystem))
    schedulers = [each.name for each in declared if each.entry.kind is SystemKind.SCHEDULER]
    return Formats(_formats_of(systems), [*schedulers, _SLURM.name])


def systems_for(files: Iterable[FoundLog]) -> tuple[System, ...]:
    """The systems that may claim some files, in order: the built-in ones, and the user's that the files show."""
    formats = {format for file in files for format in (file.format, file.tree_format)}
    shown = (format.system for format in formats if isinstance(format, FormatByDeclaration))
    users = [system for system in shown if isinstance(system, _Declared) and system not in _DECLARED]
    return _in_order(sorted(users, key=lambda system: system.name)) if users else KNOWN_SYSTEMS


def start_demo(*, is_fleet: bool, in_real_time: bool) -> tuple[Path, threading.Thread]:
    """Start writing a sample job or several into a temporary folder. Return the folder and the thread that writes."""
    from logtui.systems.mmcloud import demo, demo_fleet

    seconds = demo.SECONDS if in_real_time else 0
    return demo_fleet.start(2 * seconds) if is_fleet else demo.start(seconds)


def system_named(name: str) -> System | None:
    """The built-in system that has this name."""
    return next((system for system in KNOWN_SYSTEMS if system.name == name), None)


def task_logs_of(job: Job) -> Iterator[Path]:
    """Where the logs of all of a job's tasks may be, also of those that worked."""
    run_logs = [file.local_path for file in job.files if job.main and file.log == job.main.log]
    if (system := system_named(job.system)) and run_logs and job.launch_folder:
        yield from system.layout.task_logs(whole_lines(run_logs[0]), job.launch_folder)


def files_of(job: Job) -> list[Path]:
    """The logs of a job and of all its tasks, and the other hidden files in each task's own folder."""
    task_files = {name for system in KNOWN_SYSTEMS for name in system.layout.task_files}
    logs = [*(file.local_path for file in job.files), *task_logs_of(job)]
    folders = dict.fromkeys(path.parent for path in logs if path.name in task_files)
    return list(dict.fromkeys([*logs, *(path for folder in folders for path in folder.glob(".*"))]))
