"""Reading the tables by which a rule file declares a system, and checking each against its own samples."""

import re
from collections.abc import Callable
from itertools import chain
from typing import NamedTuple

from logtui.rules.declaration import Declaration, EventPatterns, JobEvent, Patterns, RecordKeys, TreeKeys
from logtui.rules.rule import RulePattern
from logtui.settings import TEXTS, Schema, Table, check_table, read_texts
from logtui.support.errors import LogtuiError
from logtui.text.outline import cut_into_entries, joined, read_outline
from logtui.text.structured_lines import json_line
from logtui.text.timestamps import epoch_seconds

TABLES: Schema = {"log": dict, "fact": (list, dict), "event": (list, dict), "record": dict, "tree": dict}

_LOG_PATTERNS = (
    *("signature", "file_name", "prefix", "hidden_time", "errors", "warnings", "commands", "headings"),
    *("section", "opens_section", "not_in_title", "writer"),
)
_LOG_LISTS = ("time_format", "id")
_LOG_SWITCHES = ("scheduler", "utc", "is_current", "dated_by_cause")
_LOG_VALUES: Schema = {"name": str, "unknown_errors": str, **dict.fromkeys(_LOG_SWITCHES, bool)}
_LOG: Schema = {**dict.fromkeys((*_LOG_PATTERNS, *_LOG_LISTS), TEXTS), **_LOG_VALUES, "sample": str}
_FACT: Schema = {"match": TEXTS, "sample": TEXTS}
_EVENT_VALUES: Schema = {"status": str, "vague": bool, "final": bool, "summary": bool}
_EVENT: Schema = {**_FACT, **_EVENT_VALUES, "says": str, "unless_after": TEXTS}
_REQUIRED_KEYS = ("match", "sample", "says")
_RECORD_PATTERNS = ("entry", "last", "attempt", "reason", "output_name", "earlier_output")
_RECORD: Schema = dict.fromkeys(_RECORD_PATTERNS, TEXTS)
_TREE: Schema = {"path": TEXTS, "beside": TEXTS, "needs_signature": bool, "sample": TEXTS}
_FORMS = {
    **dict.fromkeys(["signature", "match", "reason"], "(?m){}"),
    **dict.fromkeys(["file_name", "output_name", "earlier_output"], "(?i){}"),
}
"""What some keys' patterns are put into: one may be sought in many lines at once, or in a name of any case."""

PatternMaker = Callable[[str, str], RulePattern]
"""A function that makes a pattern from its source and the words that name its place in a file."""


class _Reader(NamedTuple):
    """The reader of one file's tables."""

    file: Table
    where: str
    make_pattern: PatternMaker

    def texts(self, table: Table, key: str, label: str) -> tuple[str, ...]:
        return read_texts(table, key, f"{self.where}: {label}")

    def patterns(self, table: Table, key: str, label: str) -> Patterns:
        form = _FORMS.get(key, "{}")
        sources = self.texts(table, key, label)
        return Patterns(self.make_pattern(form.format(source), f"{label} {key}") for source in sources)

    def table(self, name: str, schema: Schema) -> Table:
        table: Table = self.file[name]
        check_table(table, schema, f"{self.where}: [{name}]")
        return table

    def array(self, name: str, schema: Schema) -> list[tuple[str, Table]]:
        """Each table of an array, with the words that name it."""
        labelled = [(f"[[{name}]] number {number}", each) for number, each in enumerate(self.file.get(name, []), 1)]
        for label, table in labelled:
            if not isinstance(table, dict):
                raise LogtuiError(f"{self.where}: start each {name} with [[{name}]]")
            check_table(table, schema, f"{self.where}: {label}")
            if missing := [key for key in _REQUIRED_KEYS if key in schema and not table.get(key)]:
                raise LogtuiError(f"{self.where}: {label}: it needs a value for {missing[0]}")
        return labelled

    def declaration(self) -> Declaration:
        log = self.table("log", _LOG)
        facts = (self.patterns(table, "match", label) for label, table in self.array("fact", _FACT))
        keys = {key: log[key] for key in _LOG_VALUES if key in log}
        keys |= {key: self.patterns(log, key, "[log]") for key in _LOG_PATTERNS}
        keys |= {key: tuple(filter(None, self.texts(log, key, "[log]"))) for key in _LOG_LISTS}
        return Declaration(
            self.file["system"],
            facts=Patterns(chain.from_iterable(facts)),
            events=tuple(self._event(table, label) for label, table in self.array("event", _EVENT)),
            record=self._record() if "record" in self.file else None,
            tree=self._tree() if "tree" in self.file else None,
            **keys,
        )

    def _event(self, table: Table, label: str) -> EventPatterns:
        try:
            says = JobEvent(table["says"])
        except ValueError:
            raise LogtuiError(f"{self.where}: {label}: says must be one of {', '.join(JobEvent)}") from None
        match, unless_after = (self.patterns(table, key, label) for key in ("match", "unless_after"))
        values = {key: table[key] for key in _EVENT_VALUES if key in table}
        return EventPatterns(says, match, unless_after, **values)

    def _record(self) -> RecordKeys:
        table = self.table("record", _RECORD)
        return RecordKeys(**{key: self.patterns(table, key, "[record]") for key in _RECORD_PATTERNS})

    def _tree(self) -> TreeKeys:
        table = self.table("tree", _TREE)
        whole_ends = (rf"(?<![^/])(?:{source})\Z" for source in self.texts(table, "path", "[tree]"))
        path = Patterns(self.make_pattern(source, "[tree] path") for source in whole_ends)
        return TreeKeys(path, self.texts(table, "beside", "[tree]"), table.get("needs_signature", False))


def read_declaration(
    file: Table, where: str, make_pattern: PatternMaker, *, checks_samples: bool
) -> Declaration | None:
    """The system that a rule file declares, if it has any of the `TABLES`. Raises `LogtuiError` for a faulty key."""
    if not (tables := [name for name in TABLES if name in file]):
        return None
    if "log" not in file:
        named = "[[fact]] and [[event]] need" if tables[0] in ("fact", "event") else f"[{tables[0]}] needs"
        raise LogtuiError(f"{where}: {named} a [log] table, which says how the logs look")
    if not re.fullmatch(r"[a-z][a-z0-9-]{0,30}", file.get("system", "")):
        raise LogtuiError(f'{where}: system must be a name in small letters, digits and dashes, as in system = "acme"')
    reader = _Reader(file, where, make_pattern)
    declaration = reader.declaration()
    if checks_samples:
        _check_log(declaration, file["log"].get("sample", ""), f"{where}: [log]")
        _check_events(declaration, reader)
        _check_facts(declaration, reader)
        _check_record(declaration, file["log"]["sample"], f"{where}: [record]")
        _check_tree(declaration, reader)
    return declaration


def _check_log(declaration: Declaration, sample: str, where: str) -> None:
    if not (declaration.signature or declaration.file_name):
        raise LogtuiError(f"{where}: it needs a value for signature or file_name, by which its logs are known")
    if not sample.strip():
        raise LogtuiError(f"{where}: it needs a value for sample")
    for key in _LOG_PATTERNS:
        if key != "prefix" and getattr(declaration, key).search(""):
            raise LogtuiError(f"{where}: {key} matches an empty text, and so every one")
    if declaration.signature and not declaration.signature.search(sample):
        raise LogtuiError(f"{where}: signature does not match the sample; it sees whole lines, prefix and all")
    prefixes = [found for line in sample.splitlines() if (found := declaration.prefix.search(line))]
    if declaration.prefix and all(found.start() for found in prefixes):
        raise LogtuiError(f"{where}: prefix matches at the start of no line of the sample")
    times = [time for found in prefixes if (time := found.groupdict().get("time"))]
    if declaration.time_format and not (times or declaration.record):
        raise LogtuiError(f"{where}: time_format needs a prefix whose group (?P<time>…) finds a time in the sample")
    for time in times:
        if epoch_seconds(declaration.iso_stamp(time)) is None:
            expected = " or ".join(declaration.time_format) or "ISO 8601"
            raise LogtuiError(f"{where}: time_format ({expected}) does not fit the sample's time {time!r}")


def _check_events(declaration: Declaration, reader: _Reader) -> None:
    for label, table in reader.array("event", _EVENT):
        for sample in reader.texts(table, "sample", label):
            seen = _as_events_see(declaration, sample)
            said = declaration.said_in([seen])
            if said is None:
                raise LogtuiError(f"{reader.where}: {label}: match misses its sample, of which it sees {seen!r}")
            if (says := said.event.says) != table["says"]:
                raise LogtuiError(f"{reader.where}: {label}: another event's match takes its sample for {says.value!r}")
    if said := declaration.said_in([""]):
        says = said.event.says
        raise LogtuiError(f"{reader.where}: [[event]] {says.value!r}: match matches an empty text, and so every one")


def _check_facts(declaration: Declaration, reader: _Reader) -> None:
    patterns = iter(declaration.facts)
    for label, table in reader.array("fact", _FACT):
        own = Patterns(next(patterns) for _ in reader.texts(table, "match", label))
        for sample in reader.texts(table, "sample", label):
            seen = _outlined(declaration, sample) if declaration.record else sample
            if not own.values_in(seen):
                raise LogtuiError(f"{reader.where}: {label}: match must find a group such as (?P<node>…) in {seen!r}")


def _check_record(declaration: Declaration, sample: str, where: str) -> None:
    if declaration.record is None:
        return
    if declaration.tree or declaration.scheduler:
        raise LogtuiError(f"{where}: a system with a record can have neither a [tree] nor the key scheduler")
    seen = _outlined(declaration, sample)
    if not (declaration.id_in(declaration.facts.values_in(seen)) and declaration.said_in([seen])):
        raise LogtuiError(f"{where}: the sample in [log] must give a job's id and an event; patterns see {seen!r}")


def _check_tree(declaration: Declaration, reader: _Reader) -> None:
    if declaration.tree is None:
        return
    where, samples = f"{reader.where}: [tree]", reader.texts(reader.file["tree"], "sample", "[tree]")
    if not (declaration.tree.path and samples):
        raise LogtuiError(f"{where}: it needs a value for {'sample' if declaration.tree.path else 'path'}")
    for sample in samples:
        if not declaration.tree.path.search(sample):
            raise LogtuiError(f"{where}: path does not match the end of its sample {sample!r}")
    for pattern in declaration.tree.beside:
        if pattern.startswith("/") or "**" in pattern or "{id}" not in pattern:
            raise LogtuiError(f"{where}: beside must be a relative path with {{id}} in it, and without **")


def _as_events_see(declaration: Declaration, sample: str) -> str:
    if declaration.record:
        return _outlined(declaration, sample)
    message = sample[len(declaration.split_line(sample)[0]) :]
    fields = None if declaration.said_in([message]) else json_line(message)
    return fields.with_fields if fields else message


def _outlined(declaration: Declaration, sample: str) -> str:
    """A sample of a record as patterns see it."""
    assert declaration.record
    entries = cut_into_entries(read_outline(sample.split("\n")).lines, declaration.record.entry.in_line)
    return joined(chain.from_iterable(entries))
