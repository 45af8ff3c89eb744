"""Counts, lists, sizes and times, worded for people."""

import os
import time
from collections.abc import Sequence
from contextlib import suppress

from logtui.support.time_zone import on_clock, zone_name

_HOURS_SHOWN_AS_DAYS = 48


def count(number: int, noun: str, plural: str = "") -> str:
    """A number with its noun, such as "1 line" or "1,200 lines". Give `plural` if adding an s does not make it."""
    if number != 1:
        noun = plural or f"{noun}s"
    return f"{number:,} {noun}"


def listing(items: Sequence[str], limit: int = 6) -> str:
    """Items joined as "a, b and c". Of more than `limit`, the last are only counted: "a, b and 5 more"."""
    if len(items) > limit:
        items = [*items[: limit - 1], f"{len(items) - limit + 1:,} more"]
    return f"{', '.join(items[:-1])} and {items[-1]}" if len(items) > 1 else "".join(items)


def size(number: float) -> str:
    """A number of bytes in the largest unit that fits, such as "12 bytes" or "9.8 KiB"."""
    if number < 1024:
        return count(int(number), "byte")
    for unit in ("KiB", "MiB", "GiB"):
        number /= 1024
        if number < 1024:
            return f"{number:.1f} {unit}"
    return f"{number / 1024:.1f} TiB"


def duration(seconds: float) -> str:
    """A length of time in at most two units, such as "250 ms", "3 min 5 s" or "4 days"."""
    if 0 < seconds < 1:
        return f"{seconds * 1000:.0f} ms"
    minutes, rest = divmod(round(seconds), 60)
    hours, minutes = divmod(minutes, 60)
    if hours >= _HOURS_SHOWN_AS_DAYS:
        return f"{hours // 24} days"
    if hours:
        return f"{hours} h {minutes} min"
    return f"{minutes} min {rest} s" if minutes else f"{rest} s"


def rough_duration(seconds: float) -> str:
    """A length of time as one says it, with no seconds beside minutes: "40 s", "5 min" or "2 h 45 min"."""
    return duration(seconds if seconds < 60 else round(seconds / 60) * 60).removesuffix(" 0 s").removesuffix(" 0 min")


def short_duration(seconds: float | None) -> str:
    """A length of time for a table's column, such as "53ms", "47s", "4m05s", "2h45m" or "3d04h". Empty for None."""
    if seconds is None:
        return ""
    if 0 < seconds < 0.9995:
        return f"{seconds * 1000:.0f}ms"
    minutes, rest = divmod(round(seconds) if seconds < 3600 else round(seconds / 60) * 60, 60)
    hours, minutes = divmod(minutes, 60)
    if hours >= _HOURS_SHOWN_AS_DAYS:
        return f"{hours // 24}d{hours % 24:02}h"
    if hours:
        return f"{hours}h{minutes:02}m"
    return f"{minutes}m{rest:02}s" if minutes else f"{rest}s"


def hours(seconds: float) -> str:
    """A number of hours, such as "0.4" or "1,250". Empty for none."""
    number = seconds / 3600
    if number >= 100:
        return f"{number:,.0f}"
    return f"{number:.1f}" if number >= 0.1 else f"{round(number, 2):g}" if seconds else ""


def clock(seconds: float, pattern: str = "%Y-%m-%d %H:%M") -> str:
    """A time since the epoch, in the zone of the settings or else this machine's. One with no zone shows as logged."""
    return on_clock(seconds).strftime(pattern)


def clock_and_zone(seconds: float) -> str:
    """A time with its zone, such as "2024-02-21 04:00 UTC", or with "local time" if that is not known."""
    return f"{clock(seconds)} {zone_name(seconds)}"


def day(seconds: float) -> str:
    """The day of a time since the epoch, such as "20 February 2024". The present year is left out."""
    moment = on_clock(seconds)
    year = "" if moment.year == on_clock(time.time()).year else f" {moment.year}"
    return f"{moment.day} {moment:%B}{year}"


def period(first: float, last: float) -> str:
    """The time from one moment to another, or one time if they show the same."""
    return clock(first) if clock(first) == clock(last) else f"{clock(first)} to {clock(last)}"


def from_here(path: str) -> str:
    """A path without the working folder, if it lies below that."""
    with suppress(OSError):  # the working folder may be gone
        return path.removeprefix(os.getcwd().rstrip("/") + "/")
    return path


def capitalised(text: str) -> str:
    """The text with its first letter in upper case. Unlike `str.capitalize`, it leaves the rest alone."""
    return text[:1].upper() + text[1:]


def shorten(text: str, limit: int) -> str:
    """The text, cut to at most `limit` characters.

    The middle is what goes, because the start of a message says what it is and the end says why.
    """
    if len(text) <= limit:
        return text
    tail = (limit - 1) // 2
    return f"{text[: limit - 1 - tail]}…{text[len(text) - tail :]}"
