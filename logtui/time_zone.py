"""The zone in which logs that name none were written, and in which all times are shown. The settings give it."""

from datetime import UTC, datetime, tzinfo

_zone: tzinfo | None = None


class LocalTime(float):
    """A time from a clock whose zone is not known. It is counted as if in UTC, so that it is shown as it was logged."""

    __slots__ = ()

    def __add__(self, seconds: float) -> "LocalTime":
        return LocalTime(float(self) + seconds)


def set_zone(zone: tzinfo | None) -> None:
    """Set the zone for the whole process, before any log is read. None means that it is not known."""
    global _zone  # noqa: PLW0603 - as with the C library's own zone, every time that is read or shown depends on it
    _zone = zone


def configured_zone() -> tzinfo | None:
    return _zone


def from_clock(reading: datetime) -> float:
    """The seconds since the epoch of a time that has no zone. It is a `LocalTime` unless the zone has been set."""
    seconds = reading.replace(tzinfo=_zone or UTC).timestamp()
    return seconds if _zone else LocalTime(seconds)


def on_clock(seconds: float) -> datetime:
    """A time since the epoch as it is shown: in the zone that has been set, or else in UTC."""
    try:
        return datetime.fromtimestamp(seconds, _zone or UTC)
    except (OverflowError, ValueError):  # a log may give the first or last day of the calendar for "never"
        return (datetime.max if seconds > 0 else datetime.min).replace(tzinfo=UTC)


def zone_name(seconds: float) -> str:
    """The words that say which zone a time is shown in, such as "UTC", "CET" or "local time"."""
    return "local time" if isinstance(seconds, LocalTime) else on_clock(seconds).strftime("%Z")


def offset_at(seconds: float) -> float:
    """How many seconds the zone that has been set is ahead of UTC at a time."""
    offset = on_clock(seconds).utcoffset()
    return offset.total_seconds() if offset else 0
