"""A rule says what a line means."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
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


class RuleMatcher:
    """Finds the first of many rules that matches a message."""

    def __init__(self, patterns: Iterable[tuple[RulePattern, Rule]]) -> None:
        self._patterns = list(patterns)

    def first(self, message: str) -> Rule | None:
        message = message.strip()
        for pattern, rule in self._patterns:
            if pattern.needle in message and pattern.search(message):
                return rule
        return None

    def narrowed_to(self, text: str) -> "RuleMatcher":
        """A quicker matcher, for messages that are all part of `text`."""
        return RuleMatcher((pattern, rule) for pattern, rule in self._patterns if pattern.needle in text)


class RuleSet:
    """The rules for one format. The user's come first."""

    def __init__(self, own: Sequence[Rule], built_in: Sequence[Rule]) -> None:
        rules = [*own, *built_in]
        patterns = [(pattern, rule) for rule in rules for pattern in rule.match]
        self.trouble = RuleMatcher(pair for pair in patterns if pair[1].kind is not RuleKind.ROUTINE)
        self.routine = RuleMatcher(pair for pair in patterns if pair[1].kind is RuleKind.ROUTINE)
        self.routine_labels = list(dict.fromkeys(rule.label for rule in rules if rule.label))
        # The format's needles cover the built-in rules only. A line's bytes may be Latin-1, so keep to ASCII.
        self.needles = [
            max(re.split(r"[^ -~]", pattern.needle), key=len).encode()
            for rule in own
            if rule.kind is not RuleKind.ROUTINE
            for pattern in rule.match
        ]
        self._own = {rule.id: rule for rule in reversed(own) if rule.title}
        self._built_in = {rule.id: rule for rule in reversed(built_in)}

    def __getitem__(self, rule_id: str) -> Rule:
        """A built-in rule. One of the user's with its id may reword it, but cannot make it harmless."""
        rule, own = self._built_in[rule_id], self._own.get(rule_id)
        return replace(own, kind=rule.kind, fatal=rule.fatal or own.fatal) if own else rule
