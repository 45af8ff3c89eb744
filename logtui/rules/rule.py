"""A rule says what a line means."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from typing import TYPE_CHECKING, TypeAlias

from logtui.model import Owner
from logtui.text.prefilter import required_text
from logtui.user_patterns import PatternError, TimedPattern

if TYPE_CHECKING:
    import regex


class RuleKind(StrEnum):
    HARMLESS = "harmless"
    CAUSE = "cause"
    SYMPTOM = "symptom"
    """Stands as the cause only when the logs show nothing better."""
    CONSEQUENCE = "consequence"
    ROUTINE = "routine"
    CONCLUSION = "conclusion"
    """Words for something that no line says, and that a system's reasoning asks for by id."""


Match: TypeAlias = "re.Match[str] | regex.Match[str]"


class RulePattern:
    """A regular expression that is compiled only once a line holds its plain text, which most never do."""

    def __init__(self, source: str) -> None:
        self.source = source
        self.needle = required_text(source)

    @cached_property
    def regex(self) -> re.Pattern[str]:
        return re.compile(self.source)

    def search(self, message: str) -> "Match | None":
        return self.regex.search(message) if self.needle in message else None


class UserPattern(RulePattern):
    """A pattern in one of the user's rules. It has a time limit, and once past that it matches no more."""

    def __init__(self, source: str, rule: str, on_too_slow: Callable[[PatternError], object]) -> None:
        super().__init__(source)
        self._timed: TimedPattern | None = TimedPattern(source, rule)
        self._on_too_slow = on_too_slow

    def search(self, message: str) -> "Match | None":
        try:
            return timed.search(message) if (timed := self._timed) and self.needle in message else None
        except PatternError as error:
            self._timed = None
            self._on_too_slow(error)
            return None


@dataclass(frozen=True, eq=False)
class Rule:
    """docs/rules.md describes the fields."""

    id: str
    kind: RuleKind
    match: tuple[RulePattern, ...] = ()
    sample: tuple[str, ...] = ()
    title: str = ""
    detail: tuple[str, ...] = ()
    context: tuple[RulePattern, ...] = ()
    advice: str = ""
    owner: Owner = Owner.UNKNOWN
    label: str = ""
    vague: bool = False
    fatal: bool = False
    retry_helps: bool | None = None
    cleared_by: tuple[RulePattern, ...] = ()

    def search(self, message: str) -> "Match | None":
        return next(filter(None, (pattern.search(message) for pattern in self.match)), None)
