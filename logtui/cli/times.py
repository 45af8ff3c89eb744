"""The values of `--since` and `--until`: a date, a time, or a length of time before now."""

import re
import time
from argparse import ArgumentTypeError
from datetime import datetime, timedelta

from logtui.support.errors import LogtuiError
from logtui.support.time_zone import from_clock, on_clock

_MINUTE, _HOUR, _DAY = 60, 3600, 86_400
_SECONDS_BY_UNIT = {"s": 1, "m": _MINUTE, "h": _HOUR, "d": _DAY, "w": 7 * _DAY}
_DAYS_AGO = {"today": 0, "yesterday": 1}
_AGE = r"([0-9]{1,6}(?:\.[0-9]+)?) ?(s|sec(?:ond)?s?|m|min(?:ute)?s?|h|hours?|d|days?|w|weeks?)(?: ago)?"
_MOMENT = (
    r"(?:(?P<year>[0-9]{4})[-/](?P<month>[0-9]{1,2})[-/](?P<day>[0-9]{1,2})(?:[t ]+|$))?"
    r"(?:(?P<hour>[0-9]{1,2}):(?P<minute>[0-9]{2})(?P<second>:[0-9]{2}(?:\.[0-9]+)?)?"
    r" ?(?P<zone>z|utc|[+-][0-9:]{2,5})?)?"
)


def period_of(since: str | None, until: str | None) -> tuple[float | None, float | None]:
    """The first moment that `--since` stands for, and the first after all of `--until`, in seconds since the epoch."""
    start = _parse(since)[0] if since else None
    end = _parse(until)[1] if until else None
    if start is not None and end is not None and start >= end:
        raise LogtuiError("--since is later than --until, so no job could be shown")
    return start, end


def checked_time(text: str) -> str:
    """Check for argparse that the text is a time. It stays text, because the settings' time zone is not known yet."""
    _parse(text)
    return text


def _parse(text: str) -> tuple[float, float]:
    """When the named day, minute or second starts and ends. With no zone, it is read as a log's time would be."""
    words, now = text.strip().lower(), time.time()
    if age := re.fullmatch(_AGE, words):
        then = max(0, now - float(age[1]) * _SECONDS_BY_UNIT[age[2][0]])
        return then, then + 1
    today = on_clock(now).date()
    if words in _DAYS_AGO:
        words = str(today - timedelta(days=_DAYS_AGO[words]))
    moment = re.fullmatch(_MOMENT, words)
    if not (words and moment):
        raise ArgumentTypeError(
            f"{text!r} is not a time; write 2024-02-21, '2024-02-21 04:00', 04:00, or 30m, 12h, 3d or 2w"
        )
    date = "{year}-{month:0>2}-{day:0>2}".format_map(moment) if moment["year"] else today
    clock = f"{moment['hour']:0>2}:{moment['minute']}{moment['second'] or ''}" if moment["hour"] else "00:00"
    zone = "Z" if moment["zone"] in ("z", "utc") else moment["zone"] or ""
    length = timedelta(seconds=1 if moment["second"] else _MINUTE if moment["hour"] else _DAY)
    try:
        start = datetime.fromisoformat(f"{date}T{clock}{zone}")
        end = min(start, datetime.max.replace(tzinfo=start.tzinfo) - length) + length
    except (ValueError, OverflowError):
        raise ArgumentTypeError(f"there is no such time as {text!r}; a date is year, month and day") from None
    return (start.timestamp(), end.timestamp()) if zone else (from_clock(start), from_clock(end))
