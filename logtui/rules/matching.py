"""Finding the rule that matches a message."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

from logtui.rules.rule import Rule, RuleKind, RulePattern


class RuleMatcher:
    """An ordered list of patterns with their rules, which finds the first rule that matches a message."""

    def __init__(self, patterns: Iterable[tuple[RulePattern, Rule]]) -> None:
        self._patterns = list(patterns)

    def first(self, message: str) -> Rule | None:
        message = message.strip()
        for pattern, rule in self._patterns:
            if pattern.literal in message and pattern.search(message):
                return rule
        return None

    def narrowed_to(self, text: str) -> "RuleMatcher":
        """A quicker matcher, without the patterns that cannot match any message in `text`."""
        return RuleMatcher((pattern, rule) for pattern, rule in self._patterns if pattern.literal in text)


class RuleSet:
    """The rules that apply to one log format. The user's are tried before the built-in ones."""

    def __init__(self, user_rules: Sequence[Rule], built_in: Sequence[Rule]) -> None:
        rules = [*user_rules, *built_in]
        patterns = [(pattern, rule) for rule in rules for pattern in rule.match]
        self.trouble = RuleMatcher((pattern, rule) for pattern, rule in patterns if rule.kind is not RuleKind.ROUTINE)
        """The matcher for causes, symptoms, consequences and harmless lines."""
        self.routine = RuleMatcher((pattern, rule) for pattern, rule in patterns if rule.kind is RuleKind.ROUTINE)
        """The matcher for noise, which is folded."""
        self.routine_labels = list(dict.fromkeys(rule.label for rule in rules if rule.label))
        """The labels of the routine rules, each once, in the order of the rules."""
        self.prefilter_keywords = [
            _prefilter_keyword(pattern)
            for rule in user_rules
            if rule.kind is not RuleKind.ROUTINE
            for pattern in rule.match
        ]
        """The prefilter keywords for the user's rules. The format's own keywords cover only the built-in ones."""
        # Reversed, so that the first rule with an id wins.
        self._user_rules_by_id = {rule.id: rule for rule in reversed(user_rules) if rule.title}
        self._built_in_by_id = {rule.id: rule for rule in reversed(built_in)}

    def __getitem__(self, rule_id: str) -> Rule:
        """The built-in rule with this id. A user's rule with the same id may reword it, but cannot make it harmless."""
        built_in = self._built_in_by_id[rule_id]
        rewording = self._user_rules_by_id.get(rule_id)
        if rewording is None:
            return built_in
        return replace(rewording, kind=built_in.kind, fatal=built_in.fatal or rewording.fatal)


def _prefilter_keyword(pattern: RulePattern) -> bytes:
    """The longest run of printable ASCII in a pattern's literal text. Other characters depend on the log's encoding."""
    return max(re.split(r"[^ -~]", pattern.literal), key=len).encode()
