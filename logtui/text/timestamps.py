"""ISO 8601 timestamps, as most logs write them."""

from datetime import UTC, datetime

ISO_STAMP = r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(?:[.,]\d{1,9})?(?:Z| ?UTC| ?[+-]\d\d:?\d\d)?"
"""The source of a regular expression for one timestamp, to build into larger ones."""


def epoch_seconds(stamp: str) -> float | None:
    """The seconds since the epoch of an ISO 8601 time, or None if it is not one. With no zone, it is taken as UTC."""
    standard_form = stamp.removesuffix("UTC").rstrip().replace(" +", "+").replace(" -", "-")
    try:
        moment = datetime.fromisoformat(standard_form)
    except ValueError:
        return None
    return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()
