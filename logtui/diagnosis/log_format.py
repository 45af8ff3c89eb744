"""The grammar of one kind of log."""

import re
from abc import ABC, abstractmethod
from collections import Counter, deque
from datetime import UTC, datetime
from enum import IntEnum
from typing import NamedTuple

from logtui.rules.rule import Rule, RuleKind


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


class Finding(NamedTuple):
    """A line that holds one of its format's needles."""

    line: int
    entry: ParsedLine
    rule: Rule | None

    @property
    def kind(self) -> RuleKind | None:
        return self.rule.kind if self.rule else None

    @property
    def is_error(self) -> bool:
        return self.entry.level is Level.ERROR and self.kind is not RuleKind.HARMLESS


class Collector:
    """What a diagnosis needs of a log, gathered in one pass. This one keeps the trouble, in bounded memory."""

    _EACH_END = 1000
    _EACH_RULE = 20

    def __init__(self) -> None:
        self._early: list[Finding] = []
        self._late: deque[Finding] = deque(maxlen=self._EACH_END)
        self._seen: Counter[str] = Counter()

    def see(self, finding: Finding) -> None:
        if finding.entry.level or finding.rule:
            self._keep(finding)

    def _keep(self, finding: Finding) -> None:
        is_rare = False
        if finding.rule:
            self._seen[finding.rule.id] += 1
            is_rare = self._seen[finding.rule.id] <= self._EACH_RULE
        (self._early if is_rare or len(self._early) < self._EACH_END else self._late).append(finding)

    @property
    def findings(self) -> list[Finding]:
        return sorted([*self._early, *self._late], key=lambda finding: finding.line)


class FileSample(NamedTuple):
    """What a file is recognised by."""

    name: str
    """Its usual name."""
    raw: bytes
    text: str
    """Its start and end, free of escapes and margins."""


class LogFormat(ABC):
    name: str
    rule_sets: tuple[str, ...]
    """The systems whose rules.toml apply, first match first."""
    needles: tuple[bytes, ...]
    """Only lines that hold one of these are parsed while reading. An empty needle is in every line."""
    ignores_case = False
    has_relative_clock = False
    is_shared = False
    """Whether one such log serves all the jobs at or below its folder."""
    collector: type[Collector] = Collector
    volatile: re.Pattern[str] | None = None
    """What differs between two runs that failed the same way, besides addresses and times."""

    @abstractmethod
    def recognises(self, sample: FileSample) -> bool: ...

    def is_named(self, name: str) -> bool:
        """Whether a file that no format recognises is one of these, going by its usual name."""
        return False

    def clues(self, sample: FileSample) -> tuple[str, ...]:
        """Random names in the file that other files of the same job have too."""
        return ()

    @abstractmethod
    def parse(self, line: str) -> ParsedLine: ...

    def may_be_trouble(self, entry: ParsedLine) -> bool:
        """Whether rules are to be tried on a line that does not call itself an error or a warning."""
        return True

    def seconds(self, stamp: str) -> float | None:
        return epoch_seconds(stamp)

    def hidden_stamp(self, raw: bytes) -> str:
        """A timestamp that the line carries inside an escape sequence."""
        return ""


ISO_STAMP = r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(?:[.,]\d{1,9})?(?:Z| ?UTC| ?[+-]\d\d:?\d\d)?"


def epoch_seconds(stamp: str) -> float | None:
    """An ISO 8601 time. One with no zone is taken as UTC."""
    try:
        moment = datetime.fromisoformat(stamp.removesuffix("UTC").rstrip().replace(" +", "+").replace(" -", "-"))
    except ValueError:
        return None
    return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()
