"""A rule says what a line means."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property

from logtui.model import Owner
from logtui.reading.needles import required_text


class Kind(StrEnum):
    HARMLESS = "harmless"
    CAUSE = "cause"
    SYMPTOM = "symptom"
    """Stands as the cause only when the logs show nothing better."""
    CONSEQUENCE = "consequence"
    ROUTINE = "routine"
    CONCLUSION = "conclusion"
    """Words for something that no line says, and that a system's reasoning asks for by id."""


class Pattern:
    """A regular expression that is compiled only once a line holds its plain text, which most never do."""

    def __init__(self, source: str) -> None:
        self.source = source
        self.needle = required_text(source)

    @cached_property
    def regex(self) -> re.Pattern[str]:
        return re.compile(self.source)

    def search(self, message: str) -> re.Match[str] | None:
        return self.regex.search(message) if self.needle in message else None


@dataclass(frozen=True, eq=False)
class Rule:
    """docs/rules.md describes the fields."""

    id: str
    kind: Kind
    match: tuple[Pattern, ...] = ()
    sample: tuple[str, ...] = ()
    title: str = ""
    detail: tuple[str, ...] = ()
    context: tuple[Pattern, ...] = ()
    advice: str = ""
    owner: Owner = Owner.UNKNOWN
    label: str = ""
    vague: bool = False
    fatal: bool = False
    retry_helps: bool | None = None
    cleared_by: tuple[Pattern, ...] = ()

    def search(self, message: str) -> re.Match[str] | None:
        return next(filter(None, (pattern.search(message) for pattern in self.match)), None)


class Matcher:
    """Finds the first of many rules that matches a message."""

    def __init__(self, patterns: Iterable[tuple[Pattern, Rule]]) -> None:
        self._patterns = list(patterns)

    def first(self, message: str) -> Rule | None:
        message = message.strip()
        for pattern, rule in self._patterns:
            if pattern.needle in message and pattern.regex.search(message):
                return rule
        return None

    def narrowed_to(self, text: str) -> "Matcher":
        """A quicker matcher, for messages that are all part of `text`."""
        return Matcher((pattern, rule) for pattern, rule in self._patterns if pattern.needle in text)


class RuleSet:
    """The rules for one format. The user's come first."""

    def __init__(self, own: Sequence[Rule], built_in: Sequence[Rule]) -> None:
        rules = [*own, *built_in]
        patterns = [(pattern, rule) for rule in rules for pattern in rule.match]
        self.trouble = Matcher(pair for pair in patterns if pair[1].kind is not Kind.ROUTINE)
        self.routine = Matcher(pair for pair in patterns if pair[1].kind is Kind.ROUTINE)
        self.routine_labels = list(dict.fromkeys(rule.label for rule in rules if rule.label))
        # The format's needles cover the built-in rules only. A line's bytes may be Latin-1, so keep to ASCII.
        self.needles = [
            max(re.split(r"[^ -~]", pattern.needle), key=len).encode()
            for rule in own
            if rule.kind is not Kind.ROUTINE
            for pattern in rule.match
        ]
        self._by_id = {rule.id: rule for rule in reversed(rules)}

    def __getitem__(self, rule_id: str) -> Rule:
        return self._by_id[rule_id]
