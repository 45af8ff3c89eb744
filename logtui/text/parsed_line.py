"""A log line, taken apart into its message, level, timestamp and writer."""

from enum import IntEnum
from typing import NamedTuple


class Level(IntEnum):
    PLAIN = 0
    WARNING = 1
    ERROR = 2


class ParsedLine(NamedTuple):
    """One line, taken apart."""

    message: str
    level: Level = Level.PLAIN
    stamp: str = ""
    actor: str = ""
    """The process or task that wrote it, or that it is about."""
