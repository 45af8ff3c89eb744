"""The values of `--since` and `--until`: a date, a time, or a length of time before now."""

import re
import time
from argparse import ArgumentTypeError
from datetime import UTC, datetime

_MINUTE, _HOUR, _DAY = 60, 3600, 86_400
_SECONDS_BY_UNIT = {"s": 1, "m": _MINUTE, "h": _HOUR, "d": _DAY, "w": 7 * _DAY}
_DAYS_AGO = {"today": 0, "yesterday": 1}
_AGE = r"([0-9]{1,6}(?:\.[0-9]+)?) ?(s|sec(?:ond)?s?|m|min(?:ute)?s?|h|hours?|d|days?|w|weeks?)(?: ago)?"
_MOMENT = (
    r"(?:(?P<year>[0-9]{4})[-/](?P<month>[0-9]{1,2})[-/](?P<day>[0-9]{1,2})(?:[t ]+|$))?"
    r"(?:(?P<hour>[0-9]{1,2}):(?P<minute>[0-9]{2})(?P<second>:[0-9]{2}(?:\.[0-9]+)?)?"
    r" ?(?P<zone>z|utc|[+-][0-9:]{2,5})?)?"
)


def start_of(text: str) -> float:
    """The first moment that the text stands for, in seconds since the epoch."""
    start, _ = _parse(text)
    return start


def end_of(text: str) -> float:
    """The first moment after all that the text stands for, such as the midnight that ends a date."""
    start, length = _parse(text)
    return start + length


def _parse(text: str) -> tuple[float, int]:
    """When the named day, minute or second starts, and its length. With no zone it is in UTC, like a log's time."""
    words, now = text.strip().lower(), time.time()
    if age := re.fullmatch(_AGE, words):
        return max(0, now - float(age[1]) * _SECONDS_BY_UNIT[age[2][0]]), 1
    if words in _DAYS_AGO:
        return (now // _DAY - _DAYS_AGO[words]) * _DAY, _DAY
    moment = re.fullmatch(_MOMENT, words)
    if not (words and moment):
        raise ArgumentTypeError(
            f"{text!r} is not a time; write 2024-02-21, '2024-02-21 04:00', 04:00, or 30m, 12h, 3d or 2w"
        )
    today = time.strftime("%Y-%m-%d", time.gmtime(now))
    date = "{year}-{month:0>2}-{day:0>2}".format_map(moment) if moment["year"] else today
    clock = f"{moment['hour']:0>2}:{moment['minute']}{moment['second'] or ''}" if moment["hour"] else "00:00"
    zone = moment["zone"] if moment["zone"] not in (None, "z", "utc") else "Z"
    try:
        start = datetime.fromisoformat(f"{date}T{clock}{zone}").astimezone(UTC).timestamp()
    except (ValueError, OverflowError):
        raise ArgumentTypeError(f"there is no such time as {text!r}; a date is year, month and day") from None
    return start, 1 if moment["second"] else _MINUTE if moment["hour"] else _DAY
