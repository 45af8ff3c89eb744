"""Reading and checking rule files."""

from collections.abc import Callable, Iterable, Sequence
from functools import cache, partial
from pathlib import Path

from logtui.config import Schema, Table, check_table, read_toml
from logtui.diagnosis.log_format import LogFormat
from logtui.errors import LogtuiError
from logtui.model import Owner
from logtui.resources import packaged
from logtui.rules import templates
from logtui.rules.rule import Rule, RuleKind, RulePattern, RuleSet, UserPattern
from logtui.user_patterns import TOO_SLOW, PatternError

_TEXTS = (str, list)
_COMMON: Schema = {"id": str, "match": _TEXTS, "sample": _TEXTS}
_WORDS: Schema = {"title": str, "detail": _TEXTS, "advice": str, "owner": str, "retry_helps": bool}
_EXPLAINED: Schema = {**_COMMON, **_WORDS, "context": _TEXTS, "vague": bool, "fatal": bool, "cleared_by": _TEXTS}
_SCHEMAS: dict[RuleKind, Schema] = {
    RuleKind.HARMLESS: _COMMON,
    RuleKind.CAUSE: _EXPLAINED,
    RuleKind.SYMPTOM: _EXPLAINED,
    RuleKind.CONSEQUENCE: {**_COMMON, "fatal": bool},
    RuleKind.ROUTINE: {**_COMMON, "label": str},
    RuleKind.CONCLUSION: {"id": str, **_WORDS},
}
_REQUIRED = ("id", "match", "sample", "title", "label")

PatternMaker = Callable[[str, str], RulePattern]
"""It is given a pattern's source and its rule's id."""


class Rulebook:
    """The built-in rules, each file read when first needed, behind the user's, which are checked at once."""

    def __init__(self, own_files: Iterable[Path], formats: Sequence[LogFormat]) -> None:
        self.drops_slow_patterns = False
        """Whether to go on without a user's pattern that runs out of time. If not, it raises `PatternError`."""
        self.notes: tuple[str, ...] = ()
        """One for each pattern that was dropped."""
        self._own: list[tuple[str | None, Rule]] = []
        self._sets: dict[LogFormat, RuleSet] = {}
        systems = sorted({name for format in formats for name in format.rule_sets})
        for path in own_files:
            system, rules = _read(path, partial(self._own_pattern, path))
            if system and system not in systems:
                raise LogtuiError(f"{path}: unknown system {system!r}; the systems are {', '.join(systems)}")
            for rule in rules:
                if fault := find_fault(rule, [f for f in formats if not system or system in f.rule_sets]):
                    raise LogtuiError(f"{path}: rule {rule.id!r}: {fault}")
                self._own.append((system, rule))

    def rules_for(self, format: LogFormat) -> RuleSet:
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
    return _read(packaged("systems") / system / "rules.toml", lambda source, _: RulePattern(source))[1]


def find_fault(rule: Rule, formats: Sequence[LogFormat]) -> str | None:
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


def _read(path: Path, make_pattern: PatternMaker) -> tuple[str | None, list[Rule]]:
    file = read_toml(path, {"system": str} | {kind.value: list for kind in RuleKind})
    rules = [
        _rule(table, kind, path, number, make_pattern)
        for kind in RuleKind
        for number, table in enumerate(file.get(kind, []), 1)
    ]
    ids = [rule.id for rule in rules]
    if len(set(ids)) < len(ids):
        raise LogtuiError(f"{path}: two rules have the id {max(ids, key=ids.count)!r}")
    return file.get("system"), rules


def _rule(table: Table, kind: RuleKind, path: Path, number: int, make_pattern: PatternMaker) -> Rule:
    if not isinstance(table, dict):
        raise LogtuiError(f"{path}: start each rule with [[{kind}]]")
    where = f"{path}: rule {table['id']!r}" if "id" in table else f"{path}: [[{kind}]] number {number}"
    check_table(table, _SCHEMAS[kind], where)
    for key in _REQUIRED:
        if key in _SCHEMAS[kind] and not table.get(key):
            raise LogtuiError(f"{where}: it needs a value for {key}")
    fields = dict(table)
    for key in table.keys() & {"match", "sample", "detail", "context", "cleared_by"}:
        texts = [table[key]] if isinstance(table[key], str) else table[key]
        if not all(isinstance(text, str) for text in texts):
            raise LogtuiError(f"{where}: {key} must be text or a list of texts")
        fields[key] = tuple(
            texts if key in ("sample", "detail") else (make_pattern(text, table["id"]) for text in texts)
        )
    try:
        fields["owner"] = Owner(table.get("owner", Owner.UNKNOWN))
    except ValueError:
        raise LogtuiError(f"{where}: owner must be one of {', '.join(Owner)}") from None
    return Rule(kind=kind, **fields)
