"""ISO 8601 timestamps, as most logs write them."""

from datetime import UTC, datetime

ISO_STAMP = r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(?:[.,]\d{1,9})?(?:Z| ?UTC| ?[+-]\d\d:?\d\d)?"


def epoch_seconds(stamp: str) -> float | None:
    """An ISO 8601 time. One with no zone is taken as UTC."""
    try:
        moment = datetime.fromisoformat(stamp.removesuffix("UTC").rstrip().replace(" +", "+").replace(" -", "-"))
    except ValueError:
        return None
    return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()
