"""The events in Snakemake's log.

Snakemake calls a task a job, and numbers the jobs of each run. A job's start and its failure are blocks: a heading, and
indented `name: value` fields below it.
"""

from dataclasses import dataclass, field
from enum import Enum, auto


class EventKind(Enum):
    """What a line, or a block, says has happened."""

    LAUNCHED = auto()
    """Snakemake has started. So has each copy of itself that it runs a job in."""
    PLANNED = auto()
    """It has listed the jobs to run, which such a copy does not."""
    SELECTED = auto()
    """It has chosen the next jobs. Versions before 8 do not say so."""
    STARTED = auto()
    SUBMITTED = auto()
    FINISHED = auto()
    FAILED = auto()
    OUTPUT_MISSING = auto()
    RESTARTED = auto()
    EXCEPTION = auto()
    INTERRUPTED = auto()
    GAVE_UP = auto()
    CRASHED = auto()
    """A traceback starts in Snakemake's own main function."""
    ALL_DONE = auto()
    RAN_NOTHING = auto()
    """It was asked to do something other than run jobs, such as a dry run."""
    CLOSED = auto()


@dataclass(slots=True, eq=False)
class Event:
    """One line or block."""

    kind: EventKind
    line: int
    last: int
    stamp: str
    """The latest timestamp above it. Timestamps have lines of their own."""
    fields: dict[str, str]
    """The block's fields, and the named groups of the line's pattern."""
    copied_logs: list[tuple[int, int]] = field(default_factory=list)
    """For a failure, the first and last line of each log that `--show-failed-logs` has copied below it."""
