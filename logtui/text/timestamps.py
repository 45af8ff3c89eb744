"""Timestamps as ISO 8601 and the C library have them, and lengths of time."""

import re
import time
from datetime import datetime

from logtui.support.time_zone import from_clock

ISO_STAMP = r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(?:[.,]\d{1,9})?(?:Z| ?UTC| ?[+-]\d\d:?\d\d)?"
"""The source of a regular expression for one timestamp, to build into larger ones."""
CTIME_STAMP = r"(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun) [A-Z][a-z]{2} [ \d]?\d \d\d:\d\d:\d\d \d{4}"
"""The same for a timestamp such as `Mon Jun  3 10:04:12 2024`."""
MONTHS = {
    name: number
    for number, name in enumerate(
        ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"], 1
    )
}
"""The number of each month, by its short English name. The `calendar` module's names follow the user's locale."""
NO_YEAR = "1904"
"""What stands for the year in a timestamp that has none. It is a leap year, so that any day is in it."""
_CLOCK_DIFFERENCE_SECONDS = 86_400
"""How far a log's clock may be ahead of its file's time."""
_EPOCH = datetime(1970, 1, 1)
_CLOCK_LENGTH = re.compile(r"(?:(\d{1,6})-)?(?:(\d{1,9}):)?(\d{1,9}):(\d{1,9})")
_WORDED_LENGTH = re.compile(r"(?<![\d.])(\d{1,12}(?:\.\d{1,9})?) ?(ms|[dhms])")
_SECONDS_BY_UNIT = {"ms": 0.001, "s": 1, "m": 60, "h": 3600, "d": 86_400}


def epoch_seconds(stamp: str, *, is_utc: bool = False) -> float | None:
    """The seconds since the epoch of an ISO 8601 time, or None if it is not one.

    One with no zone is in that of the settings or of this machine, unless its writer is known to use UTC.
    """
    standard_form = stamp.removesuffix("UTC").rstrip().replace(" +", "+").replace(" -", "-")
    try:
        moment = datetime.fromisoformat(standard_form)
    except ValueError:
        return None
    if moment.tzinfo:
        return moment.timestamp()
    return (moment - _EPOCH).total_seconds() if is_utc or stamp.endswith("UTC") else from_clock(moment)


def with_year(stamp: str, modified: float) -> str:
    """An ISO 8601 time. In place of `NO_YEAR` it has the last that puts it before its file was written."""
    if not stamp.startswith(NO_YEAR):
        return stamp
    year, _, latest = utc_stamp(max(0, modified) + _CLOCK_DIFFERENCE_SECONDS).partition("-")
    rest = stamp.partition("-")[2]
    return f"{int(year) - (rest > latest)}-{rest}"


def utc_stamp(seconds: float) -> str:
    """A time since the epoch in ISO 8601 form, in whole seconds and with no zone, as a clock in UTC shows it."""
    return time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(seconds))


def unix_stamp(number: str) -> str:
    """Seconds or milliseconds since the epoch, as a log writes them, in ISO 8601 form. Empty for any other text."""
    found = re.fullmatch(r"([0-9]{9,10})(?:\.([0-9]{1,9})|([0-9]{3}))?", number)
    fraction = found and (found[2] or found[3])
    return f"{utc_stamp(int(found[1]))}{f'.{fraction}' if fraction else ''}Z" if found else ""


def seconds_in(length: str) -> float:
    """The seconds in a length such as `1-02:03:04`, `03:04`, `61 sec` or `1h 2m 3.5s`. It is 0 for other text."""
    if clock := _CLOCK_LENGTH.fullmatch(length):
        days, hours, minutes, seconds = map(int, clock.groups(default="0"))
        return ((days * 24 + hours) * 60 + minutes) * 60 + seconds
    return sum(float(number) * _SECONDS_BY_UNIT[unit] for number, unit in _WORDED_LENGTH.findall(length))


def ctime_as_iso(stamp: str) -> str:
    """A timestamp that matches `CTIME_STAMP`, in ISO 8601 form. Empty if it names no month."""
    _, month, day, clock, year = stamp.split()
    return f"{year}-{MONTHS[month]:02}-{int(day):02}T{clock}" if month in MONTHS else ""
