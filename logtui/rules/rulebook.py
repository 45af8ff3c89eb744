"""All the rules of one run, the user's and the built-in ones, sorted by the formats that they apply to."""

from collections.abc import Iterable, Sequence
from functools import cache, partial
from pathlib import Path
from typing import Protocol

from logtui.errors import LogtuiError
from logtui.resources import packaged
from logtui.rules import templates
from logtui.rules.matching import RuleSet
from logtui.rules.rule import Rule, RulePattern, UserPattern
from logtui.rules.schema import read_rule_file
from logtui.text.parsed_line import ParsedLine
from logtui.user_patterns import TOO_SLOW, PatternError


class RuleTarget(Protocol):
    """A log format, as far as its rules need to know it."""

    rule_sets: tuple[str, ...]

    def parse(self, line: str) -> ParsedLine: ...


class Rulebook:
    """The built-in rules, each file read when first needed, behind the user's, which are checked at once."""

    def __init__(self, own_files: Iterable[Path], formats: Sequence[RuleTarget]) -> None:
        self.drops_slow_patterns = False
        """Whether to go on without a user's pattern that runs out of time. If not, it raises `PatternError`."""
        self.notes: tuple[str, ...] = ()
        """One for each pattern that was dropped."""
        self._own: list[tuple[str | None, Rule]] = []
        self._sets: dict[RuleTarget, RuleSet] = {}
        systems = sorted({name for format in formats for name in format.rule_sets})
        for path in own_files:
            system, rules = read_rule_file(path, partial(self._own_pattern, path))
            if system and system not in systems:
                raise LogtuiError(f"{path}: unknown system {system!r}; the systems are {', '.join(systems)}")
            for rule in rules:
                if fault := find_fault(rule, [f for f in formats if not system or system in f.rule_sets]):
                    raise LogtuiError(f"{path}: rule {rule.id!r}: {fault}")
                self._own.append((system, rule))

    def rules_for(self, format: RuleTarget) -> RuleSet:
        if format not in self._sets:
            own = [rule for system, rule in self._own if not system or system in format.rule_sets]
            self._sets[format] = RuleSet(own, [rule for system in format.rule_sets for rule in built_in(system)])
        return self._sets[format]

    def _own_pattern(self, path: Path, source: str, rule_id: str) -> RulePattern:
        def too_slow(error: PatternError) -> None:
            if not self.drops_slow_patterns:
                raise error
            self.notes = (*self.notes, f"Dropped a pattern of rule {rule_id!r} in {path.name}: it {TOO_SLOW}")

        return UserPattern(source, f"{path}: rule {rule_id!r}", too_slow)


@cache
def built_in(system: str) -> list[Rule]:
    return read_rule_file(packaged("systems") / system / "rules.toml", lambda source, _: RulePattern(source))[1]


def find_fault(rule: Rule, formats: Sequence[RuleTarget]) -> str | None:
    """Why a rule cannot be used, if it cannot."""
    for pattern in (*rule.match, *rule.context, *rule.cleared_by):
        if pattern.search(""):
            return f"{pattern.source!r} matches an empty line"
    for sample in rule.sample:
        if not any(rule.search(f.parse(line).message.strip()) for f in formats for line in sample.split("\n")):
            return f"it does not match its sample {sample!r}"
    groups = {name for pattern in (*rule.match, *rule.context) for name in pattern.regex.groupindex}
    faults = (templates.find_fault(template, groups) for template in (rule.title, *rule.detail, rule.advice))
    return next(filter(None, faults), None)
