"""The keys that a rule file may have, and the reading of one such file into rules."""

from collections.abc import Callable
from pathlib import Path

from logtui.config import Schema, Table, check_table, read_toml
from logtui.errors import LogtuiError
from logtui.model import Owner
from logtui.rules.rule import Rule, RuleKind, RulePattern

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


def read_rule_file(path: Path, make_pattern: PatternMaker) -> tuple[str | None, list[Rule]]:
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
