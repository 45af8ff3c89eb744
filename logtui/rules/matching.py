"""Finding the rule that matches a message."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

from logtui.rules.rule import Rule, RuleKind, RulePattern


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
