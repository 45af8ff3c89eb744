"""The keys that a rule file may have, and the reading of one such file into rules."""

from collections.abc import Iterator
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

from logtui.model import Owner
from logtui.next_step import Need
from logtui.rules.declaration import Declaration
from logtui.rules.declaration_schema import TABLES, PatternMaker, read_declaration
from logtui.rules.remedy import Remedy, Terms
from logtui.rules.rule import Rule, RuleKind, RuleNote, Scope, Situation
from logtui.settings import TEXTS, Schema, Table, check_table, read_texts, read_toml
from logtui.support.errors import LogtuiError

_COMMON: Schema = {"id": str, "match": TEXTS, "sample": TEXTS}
_NOTE: Schema = {"note": str, "link": str}
_WORDING: Schema = {"title": str, "detail": TEXTS, "advice": str, "owner": str, "retry_helps": bool, **_NOTE}
_EFFECT: Schema = {"fatal": bool, "ends": str, "ends_job_if": TEXTS}
_EXPLAINED: Schema = {
    **_COMMON,
    **_WORDING,
    **_EFFECT,
    **dict.fromkeys(
        ["vague", "survivable", "deferred", "outside", "requeues", "wraps", "hides_earlier", "is_heading"], bool
    ),
    **dict.fromkeys(["context", "cleared_by", "explains", "state"], TEXTS),
    "stands_for": str,
    "needs": str,
    "option": str,
    "step_was": str,
}
_SCHEMAS: dict[RuleKind, Schema] = {
    RuleKind.HARMLESS: {**_COMMON, "explains": TEXTS, "means": str, "quotes_until": TEXTS},
    RuleKind.CAUSE: _EXPLAINED,
    RuleKind.SYMPTOM: _EXPLAINED,
    RuleKind.CONSEQUENCE: {**_COMMON, **_EFFECT},
    RuleKind.STEP: {**_COMMON, "cleans_up": bool, "quotes_until": TEXTS},
    RuleKind.SUCCESS: {**_COMMON, "ends": str, "vague": bool},
    RuleKind.ROUTINE: {**_COMMON, "label": str, "cleans_up": bool},
    RuleKind.CONCLUSION: {"id": str, **_WORDING, "stands_for": str},
    RuleKind.COUNT: {**_COMMON, **_WORDING},
}
_REMEDY: Schema = {
    **_COMMON,
    **dict.fromkeys(["causes", "near", "unless", "context", "advice"], TEXTS),
    "needs": str,
    "owner": str,
    "retry_helps": bool,
}
_REQUIRED_KEYS = ("id", "match", "sample", "title", "label")
"""The keys that need a value in every kind of rule that may have them."""
_KEYS_FOR_LINES = ("match", "sample")
"""The required keys that a rule can do without if it is only for a `state`."""
_CHOICE_KEYS: dict[str, type[StrEnum]] = {"owner": Owner, "ends": Scope, "stands_for": Situation, "needs": Need}
_PATTERN_KEYS = {"match", "context", "cleared_by", "ends_job_if", "quotes_until", "near", "unless"}
_LIST_KEYS = {*_PATTERN_KEYS, "sample", "detail", "explains", "state", "causes"}
"""The keys whose value is a list of texts, or one text that stands for a list of one."""


class RuleFile(NamedTuple):
    """The contents of one rule file."""

    system: str | None
    """The system whose logs the rules apply to, or None for all logs."""
    rules: list[Rule]
    notes: list[RuleNote]
    """The notes and links of its rules, and those that it adds to other rules by their ids."""
    declaration: Declaration | None
    """The system that it declares, if it has a `[log]` table."""
    remedies: list[Remedy]
    terms: Terms


def read_rule_file(path: Path, make_pattern: PatternMaker, *, checks_samples: bool = True) -> RuleFile:
    """Read a rule file, and check its keys, types and ids. Raises `LogtuiError` for any fault.

    Unless `checks_samples`, a declaration's samples are taken on trust, which spares compiling its patterns.
    """
    file = read_toml(path, {"system": str, **TABLES, **dict.fromkeys([*RuleKind, "remedy"], list), "terms": dict})
    rules, notes = [], []
    for kind in RuleKind:
        for table, where in _tables(file, kind, _SCHEMAS[kind], path):
            note = {key: table.pop(key) for key in _NOTE if key in table}
            if not (note and table.keys() == {"id"}):
                rules.append(_read_rule(table, kind, where, make_pattern))
            if note:
                notes.append(RuleNote(table["id"], **note))
    remedies = [_read_remedy(*each, make_pattern) for each in _tables(file, "remedy", _REMEDY, path)]
    for ids in ([rule.id for rule in rules], [remedy.id for remedy in remedies]):
        if len(set(ids)) < len(ids):
            raise LogtuiError(f"{path}: two rules have the id {max(ids, key=ids.count)!r}")
    declaration = read_declaration(file, str(path), make_pattern, checks_samples=checks_samples)
    return RuleFile(file.get("system"), rules, notes, declaration, remedies, _read_terms(file, f"{path}: [terms]"))


def _tables(file: Table, name: str, schema: Schema, path: Path) -> Iterator[tuple[Table, str]]:
    """Each table of an array, with its keys and types checked, and the words that name it in messages."""
    for number, table in enumerate(file.get(name, []), 1):
        if not isinstance(table, dict):
            raise LogtuiError(f"{path}: start each rule with [[{name}]]")
        where = f"{path}: rule {table['id']!r}" if "id" in table else f"{path}: [[{name}]] number {number}"
        check_table(table, schema, where)
        yield table, where


def _read_terms(file: Table, where: str) -> Terms:
    table = file.get("terms", {})
    check_table(table, dict.fromkeys([*Need, *(key for key in table if "." in key)], TEXTS), where)
    if table and "system" not in file:
        raise LogtuiError(f'{where}: say whose they are at the top of the file, with system = "NAME"')
    return {key: read_texts(table, key, where) for key in table}


def _read_remedy(table: Table, where: str, make_pattern: PatternMaker) -> Remedy:
    for keys in (["id"], ["sample"], ["match", "causes"], ["advice", "needs"]):
        if not any(map(table.get, keys)):
            raise LogtuiError(f"{where}: it needs a value for {' or '.join(keys)}")
    return Remedy(**{**_fields(table, where, make_pattern), "advice": read_texts(table, "advice", where)})


def _read_rule(table: Table, kind: RuleKind, where: str, make_pattern: PatternMaker) -> Rule:
    """The rule in one table, whose keys and types have been checked. `where` names it in messages."""
    for key in _REQUIRED_KEYS:
        is_excused = key in _KEYS_FOR_LINES and table.get("state") and not table.get("match")
        if key in _SCHEMAS[kind] and not (table.get(key) or is_excused):
            raise LogtuiError(f"{where}: it needs a value for {key}")
    return Rule(kind=kind, **_fields(table, where, make_pattern))


def _fields(table: Table, where: str, make_pattern: PatternMaker) -> Table:
    """A table's values as a `Rule` or a `Remedy` has them."""
    fields, label = dict(table), f"rule {table['id']!r}"
    for key in table.keys() & _LIST_KEYS:
        texts = read_texts(table, key, where)
        fields[key] = tuple(make_pattern(text, label) for text in texts) if key in _PATTERN_KEYS else texts
    for key, choices in _CHOICE_KEYS.items():
        if key not in table:
            continue
        try:
            fields[key] = choices(table[key])
        except ValueError:
            raise LogtuiError(f"{where}: {key} must be one of {', '.join(choices)}") from None
    return fields
