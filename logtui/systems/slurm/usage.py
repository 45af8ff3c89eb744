"""The memory and time that an attempt asked for and used, from the fields of its record."""

import re
from typing import NamedTuple

from logtui.support import formatting
from logtui.verdict.records import Record

_UNITS = "KMGTP"


class Usage(NamedTuple):
    """How much of one resource an attempt used and asked for, in words. Either is empty if the record does not say."""

    used: str
    requested: str

    def __str__(self) -> str:
        return f"{self.used} of {self.requested}" if self.used and self.requested else self.used


def memory_usage(record: Record) -> Usage:
    """The most that any one task was seen to use, against what the job asked for."""
    used = max((_bytes(each.fields.get("maxrss", "")) for each in (record, *record.steps)), default=0)
    request = record.fields.get("reqmem", "")
    requested, per_cpu = _bytes(request), " per CPU" if request.endswith("c") else ""
    return Usage(formatting.size(used) if used else "", formatting.size(requested) + per_cpu if requested else "")


def time_usage(record: Record) -> Usage:
    used, limit = (seconds_in(record.fields.get(name, "")) for name in ("elapsed", "timelimit"))
    return Usage(formatting.duration(used) if used else "", formatting.duration(limit) if limit else "")


def usage_sentence(record: Record) -> str:
    """A sentence on the resource that an attempt ran out of. Empty if there is none, or no amount is known."""
    if record.state == "TIMEOUT":
        usage, verb = time_usage(record), "ran for"
    elif any(each.state == "OUT_OF_MEMORY" for each in (record, *record.steps)):
        usage, verb = memory_usage(record), "was seen to use"
    else:
        return ""
    phrases = [f"{words} {amount}" for words, amount in (("asked for", usage.requested), (verb, usage.used)) if amount]
    return f"It {' and '.join(phrases)}." if phrases else ""


def seconds_in(duration: str) -> int:
    """The length of a time such as `1-02:03:04` or `03:04`. It is 0 for any other text, such as `UNLIMITED`."""
    found = re.fullmatch(r"(?:(\d{1,6})-)?(?:(\d{1,9}):)?(\d{1,9}):(\d{1,9})", duration)
    if not found:
        return 0
    days, hours, minutes, seconds = map(int, found.groups(default="0"))
    return ((days * 24 + hours) * 60 + minutes) * 60 + seconds


def _bytes(amount: str) -> float:
    """The size of an amount such as `14.50M`. Before 21.08, a request ends in `c` or `n`, for per CPU or per node."""
    found = re.fullmatch(rf"(\d{{1,18}}(?:\.\d+)?)([{_UNITS}])?[cn]?", amount)
    if not found:
        return 0
    power = _UNITS.index(found[2]) + 1 if found[2] else 0
    return float(found[1]) * (1 << 10 * power)
