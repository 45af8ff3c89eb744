"""The scripts and configuration files that lie with a job's logs, and may define the secrets that those print."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from logtui.model import Job
from logtui.systems.registry import KNOWN_SYSTEMS

_SYSTEM_NAMES = "|".join(system.name for system in KNOWN_SYSTEMS)
"""People give a batch script the name of its scheduler for an extension."""
_SCRIPT_NAME = re.compile(
    r"(?i)^\.?env\b|^\.[^.]*rc$|^[^.]*file$|^(?:config|credentials|secrets?)$"
    rf"|\.(?:{_SYSTEM_NAMES}|[a-z]?[a-z]?sh|s?batch|sge|q?sub|submit|job|cmd|py|r|jl|pl|rb|nf|smk|wdl|cwl|sql"
    r"|env|cfg|cnf|conf|config|ini|toml|ya?ml|json|xml|properties|params|secrets?|tfvars|service|renviron)$"
)
_LOG_FOLDER = re.compile(r"(?i)(?:^|[._-])(?:logs?|out|output)$")
_SCRIPT_FOLDERS = frozenset({"bin", "conf", "config", "configs", "etc", "script", "scripts"})
_LARGEST_SCRIPT_BYTES = 1 << 20
"""A larger file of such a name is taken for data."""


def scripts_of(jobs: Iterable[Job]) -> Iterator[Path]:
    """Those in each job's folder or, if that is one for logs, also above it, and in subfolders such as `config`."""
    folders = dict.fromkeys(
        folder
        for job in jobs
        for folder in (job.launch_folder, *(file.local_path.parent for file in job.files[:1]))
        if folder
    )
    whole = [Path(os.path.abspath(folder)) for folder in folders]
    for folder in dict.fromkeys([*whole, *(each.parent for each in whole if _LOG_FOLDER.search(each.name))]):
        yield from _scripts_in(folder, _SCRIPT_FOLDERS)


def is_program(path: Path) -> bool:
    """Whether a script is in a language whose unquoted words are code, and never values."""
    return path.suffix.lower() in (".py", ".r", ".jl", ".pl", ".rb", ".nf", ".smk") or path.name == "Snakefile"


def _scripts_in(folder: Path, subfolders: frozenset[str] = frozenset()) -> Iterator[Path]:
    with suppress(OSError), os.scandir(folder) as entries:
        for entry in entries:
            with suppress(OSError):
                if entry.name in subfolders and entry.is_dir():
                    yield from _scripts_in(Path(entry))
                elif _SCRIPT_NAME.search(entry.name) and entry.stat().st_size <= _LARGEST_SCRIPT_BYTES:
                    yield Path(entry)
