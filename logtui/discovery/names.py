"""What a file's name says about it, once the changes of browsers, archivers and people are undone."""

import re
from functools import lru_cache

from logtui.systems.registry import KNOWN_SYSTEMS, SCHEDULERS

SYSTEM_FILE_NAMES = tuple(name for system in KNOWN_SYSTEMS for name in system.layout.file_names)
"""The fixed names that systems give their files."""
SYSTEM_EXTENSIONS = tuple(sorted({name.rpartition(".")[2] for name in SYSTEM_FILE_NAMES} - {"log"}))
"""The extensions that systems give their logs in place of `.log`."""
MARKER_FILES = tuple(system.layout.marker_file for system in KNOWN_SYSTEMS if system.layout.marker_file)
"""The names of the files that make their folder one job."""
SCHEDULER_PROGRAMS = tuple(program for system in SCHEDULERS for program in system.programs)
"""The programs by which schedulers are asked. Their saved output is often named after them."""

_EXTENSION = "|".join(SYSTEM_EXTENSIONS)
_COMPRESSION_SUFFIX = re.compile(r"\.(?:gz|bz2|xz|zst)$")
_COPY_MARK = re.compile(r" ?\(\d+\)|[ _-]+copy(?: \d+)?\b")
_ADDED_LOG_SUFFIX = re.compile(rf"(\.(?:{_EXTENSION}|log\.\d+))\.log$")
_SYSTEM_FILE = re.compile(rf"(?:^|[\s._-])((?:{'|'.join(map(re.escape, SYSTEM_FILE_NAMES))})(?:\.\d+)*)$")
_LOG_LIKE = re.compile(
    rf"\.(?:log|out|err|jsonl|ndjson|[oe]\d+|{_EXTENSION})\b|(?:^|[._-])std(?:out|err)\b"
    r"|\.(?:logs|output|errors?|ou|er)(?:\.\d+)?$"
)
_PERHAPS_LOG = re.compile(r"^[^.]*$|\.[^.]*\d{3}[^.]*$|^log\.[^.]{5,}$|\.(?:e|console|trace|crash|debug|messages)$")
"""Names that logs share with data: `nightly`, `align.48213`, `run.2024-05-06`, `log.lammps` and `app.trace`."""


def usual_name(name: str) -> str:
    """The name that the file's writer gave it: `App.log (1).0.txt` is `app.log.0`. A system's file loses its prefix."""
    normalised = _normalise(name)
    found = _SYSTEM_FILE.search(normalised)
    return found[1] if found else normalised


def name_prefix(name: str) -> str:
    """What stands before the name of a system's file, such as a job's id that a download has put there."""
    found = _SYSTEM_FILE.search(_normalise(name))
    return name[: found.start()] if found else ""


def is_log_like(name: str) -> bool:
    """Whether a file is named as logs are, such as `x.log`, `x.err`, `x.o123` or `stdout`."""
    return bool(_LOG_LIKE.search(usual_name(name)))


def may_be_log(name: str) -> bool:
    """Whether a file is named like a log, like any text or like a scheduler's saved output, or as some logs are."""
    return is_log_like(name) or is_named_as_text(name) or bool(_PERHAPS_LOG.search(usual_name(name)))


def is_named_as_text(name: str) -> bool:
    """Whether a name is that of a text file, or of the saved output of a scheduler's program."""
    return name.lower().endswith(".txt") or name.lower().startswith(SCHEDULER_PROGRAMS)


def is_system_file(name: str) -> bool:
    """Whether a name is one that a system gives its files."""
    return bool(_SYSTEM_FILE.search(_normalise(name)))


def is_marker_file(name: str) -> bool:
    """Whether a file of this name makes its folder one job."""
    return usual_name(name) in MARKER_FILES


@lru_cache(maxsize=1024)  # the jobs of a tree have the same few names
def _normalise(name: str) -> str:
    """A name in lower case and in its system's spelling, without what compressing, copying or uploading added."""
    name = _COMPRESSION_SUFFIX.sub("", name.lower())
    name = _COPY_MARK.sub("", name).removesuffix(".txt")
    name = _ADDED_LOG_SUFFIX.sub(r"\1", name)
    for spelling, usual in (each for system in KNOWN_SYSTEMS for each in system.layout.spellings):
        name = re.sub(spelling, usual, name)
    return name
