"""The zone in which logs that name none were written, and in which all times are shown.

It is that of the settings or else this machine's, which the C library knows.
"""

import time
from datetime import UTC, datetime, tzinfo

_zone: tzinfo | None = None


class LocalTime(float):
    """A time from a clock whose zone nobody has stated, and is taken to be this machine's."""

    __slots__ = ()

    def __add__(self, seconds: float) -> "LocalTime":
        return LocalTime(float(self) + seconds)


def set_zone(zone: tzinfo | None) -> None:
    """Set the zone for the whole process, before any log is read. None stands for this machine's."""
    global _zone  # noqa: PLW0603 - as with the C library's own zone, every time that is read or shown depends on it
    _zone = zone


def shown_zone() -> str:
    """The name of the zone that times are shown in. Empty if none is set and this machine is on UTC."""
    if _zone:
        return str(_zone)
    return "/".join(dict.fromkeys(time.tzname)) if time.timezone or time.altzone else ""


def from_clock(reading: datetime) -> float:
    """The seconds since the epoch of a time that has no zone. It is a `LocalTime` unless the zone has been set."""
    try:
        seconds = (reading.replace(tzinfo=_zone) if _zone else reading).timestamp()
    except (OverflowError, ValueError):  # a log may give the first or last day of the calendar for "never"
        seconds = reading.replace(tzinfo=UTC).timestamp()
    return seconds if _zone else LocalTime(seconds)


def on_clock(seconds: float) -> datetime:
    """A time since the epoch as it is shown."""
    try:
        return datetime.fromtimestamp(seconds, UTC).astimezone(_zone)
    except (OverflowError, ValueError):
        return (datetime.max if seconds > 0 else datetime.min).replace(tzinfo=UTC)


def zone_name(seconds: float) -> str:
    """The words that say which zone a time is shown in, such as "UTC" or "CET", or "local time" if it is as logged."""
    return "local time" if isinstance(seconds, LocalTime) else on_clock(seconds).strftime("%Z")


def offset_at(seconds: float) -> float:
    """How many seconds the zone that times are shown in is ahead of UTC at a time."""
    offset = on_clock(seconds).utcoffset()
    return offset.total_seconds() if offset else 0
