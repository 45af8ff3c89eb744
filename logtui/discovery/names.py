"""The name that a file had before a browser, an archiver or a person changed it."""

import re

from logtui.patterns import lazy

_PACKED = lazy(r"\.(?:gz|bz2|xz|zst)$")
_COPY = lazy(r" ?\(\d+\)|[ _-]+copy(?: \d+)?\b")
_NUMBERED = lazy(r"(restore|dump)[._-](?:log[._-]?(\d+)|(\d+)\.log)$")
_KNOWN = lazy(r"(?:^|[\s._-])(job[._]events|(?:restore|dump|opcenter)\.log|std(?:out|err)\.autosave)((?:\.\d+)*)$")
_LOG_LIKE = lazy(r"\.(?:log|out|err|events|autosave|jsonl|ndjson|[oe]\d+)\b|(?:^|[._-])std(?:out|err)\b")


def _tidy(name: str) -> str:
    name = _COPY.sub("", _PACKED.sub("", name.lower())).removesuffix(".txt")
    name = re.sub(r"(\.events|\.autosave|\.log\.\d+)\.log$", r"\1", name)
    return _NUMBERED.sub(lambda match: f"{match[1]}.log.{match[2] or match[3]}", name)


def usual_name(name: str) -> str:
    """`Restore.log (1).0.txt` is `restore.log.0`, and `<id>_job.events` is `job.events`."""
    name = _tidy(name)
    known = _KNOWN.search(name)
    return known[1].replace("_", ".") + known[2] if known else name


def name_prefix(name: str) -> str:
    """What stands before a usual name: the `<id>` of `<id>_job.events`."""
    known = _KNOWN.search(_tidy(name))
    return name[: known.start()] if known else ""


def is_log_like(name: str) -> bool:
    return bool(_LOG_LIKE.search(usual_name(name)))


def is_junk(name: str) -> bool:
    return name.startswith(".") or name == "__MACOSX" or name.endswith(("~", ":Zone.Identifier"))


def natural_order(name: str) -> list[tuple[int, str]]:
    """A sort key under which `log.2` comes before `log.10`."""
    return [(int(part), "") if part.isdecimal() else (-1, part) for part in re.split(r"(\d{1,18})", name)]
