"""What a file's name says about it, once the changes of browsers, archivers and people are undone."""

import re
from functools import lru_cache

from logtui.patterns import lazy
from logtui.systems.registry import KNOWN_SYSTEMS

SYSTEM_FILE_NAMES = tuple(name for system in KNOWN_SYSTEMS for name in system.file_names)
SYSTEM_EXTENSIONS = tuple(sorted({name.rpartition(".")[2] for name in SYSTEM_FILE_NAMES} - {"log"}))
"""The extensions that systems give their logs in place of `.log`."""

_EXTENSION = "|".join(SYSTEM_EXTENSIONS)
_COMPRESSED = lazy(r"\.(?:gz|bz2|xz|zst)$")
_COPY = lazy(r" ?\(\d+\)|[ _-]+copy(?: \d+)?\b")
_ADDED_LOG = lazy(rf"(\.(?:{_EXTENSION}|log\.\d+))\.log$")
_SYSTEM_FILE = lazy(rf"(?:^|[\s._-])((?:{'|'.join(map(re.escape, SYSTEM_FILE_NAMES))})(?:\.\d+)*)$")
_LOG_LIKE = lazy(rf"\.(?:log|out|err|jsonl|ndjson|[oe]\d+|{_EXTENSION})\b|(?:^|[._-])std(?:out|err)\b")


def usual_name(name: str) -> str:
    """The name that the file's writer gave it: `App.log (1).0.txt` is `app.log.0`. A system's file loses its prefix."""
    tidy = _tidy(name)
    found = _SYSTEM_FILE.search(tidy)
    return found[1] if found else tidy


def name_prefix(name: str) -> str:
    """What stands before the name of a system's file, such as a job's id that a download has put there."""
    found = _SYSTEM_FILE.search(_tidy(name))
    return name[: found.start()] if found else ""


def is_log_like(name: str) -> bool:
    return bool(_LOG_LIKE.search(usual_name(name)))


@lru_cache(maxsize=1024)  # the jobs of a tree have the same few names
def _tidy(name: str) -> str:
    name = _COPY.sub("", _COMPRESSED.sub("", name.lower())).removesuffix(".txt")
    name = _ADDED_LOG.sub(r"\1", name)
    for system in KNOWN_SYSTEMS:
        name = system.respell(name)
    return name
