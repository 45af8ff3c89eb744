"""Finding the rule that matches a message, and the remedy that fits a cause."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache, cached_property
from typing import Generic, TypeVar

from ahocorasick_rs import BytesAhoCorasick

from logtui.rules.remedy import Fit, Remedy, Terms
from logtui.rules.rule import Rule, RuleKind, RuleNote, RulePattern, Situation
from logtui.support.caching import cached_by_message

T = TypeVar("T")

_SCANNED_KINDS = (RuleKind.HARMLESS, RuleKind.CAUSE, RuleKind.SYMPTOM, RuleKind.CONSEQUENCE, RuleKind.STEP)


class PatternList(Generic[T]):
    """Patterns in order, each with a value. A pattern is tried only on messages that hold one of its keywords."""

    def __init__(self, entries: Iterable[tuple[RulePattern, T]]) -> None:
        self._entries = list(entries)
        positions = defaultdict(list)
        for position, (pattern, _) in enumerate(self._entries):
            for keyword in pattern.keywords:
                positions[_caseless(keyword)].append(position)
        self._always_tried = positions.pop(b"", [])
        self._positions = list(positions.values())
        """For each of the automaton's keywords, the positions of the entries that have it."""
        self._automaton = BytesAhoCorasick(list(positions))

    def matching(self, message: str) -> Iterator[T]:
        """The value of each pattern that is found in the message, in order."""
        positions = set(self._always_tried)
        for keyword, _, _ in self._automaton.find_matches_as_indexes(_caseless(message), overlapping=True):
            positions.update(self._positions[keyword])
        for position in sorted(positions):
            pattern, value = self._entries[position]
            if pattern.search(message):
                yield value


def _caseless(text: str) -> bytes:
    return text.lower().encode(errors="replace")


class RuleMatcher:
    """The search for the first rule of certain kinds that matches a message. The user's are tried first."""

    def __init__(self, user_rules: Sequence[Rule], built_in: Sequence[Rule], kinds: Sequence[RuleKind]) -> None:
        # An echoed command starts a step, whatever trouble it seems to mention.
        steps_first = sorted(built_in, key=lambda rule: rule.kind is not RuleKind.STEP)
        self.rules = [rule for rule in (*user_rules, *steps_first) if rule.kind in kinds]
        self._user_rules = set(user_rules)
        self._patterns = PatternList((pattern, rule) for rule in self.rules for pattern in rule.match)
        self.first = cached_by_message(self._first)

    def _first(self, message: str) -> Rule | None:
        """The first rule that matches. A user's rule keeps what a built-in one knows of the line's effect on a job."""
        matching = self._patterns.matching(message.strip())
        rule = next(matching, None)
        if rule in self._user_rules and rule.kind.is_trouble:
            built_in = next((other for other in matching if other not in self._user_rules), None)
            if built_in and built_in.kind.is_trouble:
                return _in_place_of(rule, built_in)
        return rule

    def all(self, message: str) -> set[Rule]:
        """Every rule that matches."""
        return set(self._patterns.matching(message.strip()))


_in_place_of = cache(Rule.in_place_of)


class Remedies:
    """The remedies that apply to one log format, in order. They are read only once a cause has been found."""

    def __init__(self, load: Callable[[], Sequence[Remedy]], terms_of: Callable[[str], Terms]) -> None:
        self._all = cache(load)
        self.terms_of = terms_of
        """A function that gives the terms of the system with some name."""

    def first_to_fit(
        self, cause_id: str, message: Sequence[str], surroundings: Callable[[], Sequence[str]]
    ) -> Fit | None:
        """The first remedy that the lines of a cause's message, and those around it, bear out."""
        named = {remedy for line in dict.fromkeys(message) for remedy in self._patterns.matching(line)}
        candidates = (remedy for remedy in self._all() if remedy in named or not remedy.match)
        return next(filter(None, (remedy.fit(cause_id, message, surroundings) for remedy in candidates)), None)

    @cached_property
    def _patterns(self) -> PatternList[Remedy]:
        return PatternList((pattern, remedy) for remedy in self._all() for pattern in remedy.match)


class RuleSet:
    """The rules that apply to one log format."""

    def __init__(
        self, user_rules: Sequence[Rule], built_in: Sequence[Rule], notes: Mapping[str, RuleNote], remedies: Remedies
    ) -> None:
        self.user_rules = user_rules
        self.remedies = remedies
        self._notes = notes
        self._built_in = built_in
        self.trouble = self._matcher(*_SCANNED_KINDS)
        """The matcher that a scan uses: for trouble, for what only looks like it, and for the starts of steps."""
        self.counting = self._matcher(RuleKind.COUNT)
        """The matcher for the lines that the user wants counted."""
        self.routine_labels = list(dict.fromkeys(rule.label for rule in (*user_rules, *built_in) if rule.label))
        """The labels of the routine rules, each once, in the order of the rules."""

    @cached_property
    def success(self) -> RuleMatcher:
        """The matcher for the lines that show that work went well."""
        return self._matcher(RuleKind.SUCCESS)

    @cached_property
    def routine(self) -> RuleMatcher:
        """The matcher for noise, which is folded."""
        return self._matcher(RuleKind.ROUTINE)

    def is_users(self, rule: Rule | None) -> bool:
        """Whether a rule is one of the user's, or stands for one in the place of a built-in rule."""
        return rule is not None and (bool(rule.replaces) or rule in self.user_rules)

    def position_of(self, rule: Rule | None) -> int:
        """Where a rule stands among those that a scan tries. One that is not among them comes last."""
        rules = self.trouble.rules
        return rules.index(rule) if rule and rule in rules else 0 if self.is_users(rule) else len(rules)

    def note_on(self, cause_id: str) -> RuleNote:
        """The note and the link that the user's rules give the cause with this id. Both are often empty."""
        return self._notes.get(cause_id) or RuleNote(cause_id)

    def standing_for(self, situation: Situation) -> Rule:
        """The first built-in rule for a situation, in the user's words if they have a rule with its id."""
        return self._reworded(next(rule for rule in self._built_in if rule.stands_for is situation))

    def for_state(self, states: Sequence[str], *, without_lines: bool = False) -> Rule | None:
        """The rule for the first of these states of a job that has one. The user's are tried first.

        With `without_lines`, only a rule that matches no line counts.
        """
        rules = [rule for rule in (*self.user_rules, *self._built_in) if not (without_lines and rule.match)]
        found = next((rule for state in states for rule in rules if state in rule.state), None)
        return self._reworded(found) if found in self._built_in and found else found

    def meaning_of(self, harmless: Rule) -> Rule | None:
        """The rule for the cause that a harmless rule's line stands for when it explains another line, if any."""
        rules = (rule for rule in (*self._built_in, *self.user_rules) if rule.id == harmless.means and rule.title)
        return next(map(self._reworded, rules), None)

    def _reworded(self, rule: Rule) -> Rule:
        """A built-in rule, reworded by the user's rule with the same id if there is one. The kind never changes."""
        rewording = next((other for other in self.user_rules if other.id == rule.id and other.title), None)
        return replace(rewording.in_place_of(rule), kind=rule.kind) if rewording else rule

    def _matcher(self, *kinds: RuleKind) -> RuleMatcher:
        return RuleMatcher(self.user_rules, self._built_in, kinds)
