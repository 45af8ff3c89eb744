"""The tables by which a rule file declares a system of its own. docs/declaring-a-system.md describes them for users."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import datetime
from enum import StrEnum
from functools import cached_property
from itertools import chain
from typing import NamedTuple

from logtui.rules.rule import Match, Rule, RuleKind, RulePattern, Scope, Search
from logtui.settings import Schema, Table, check_table, read_texts
from logtui.support.errors import LogtuiError
from logtui.text.timestamps import epoch_seconds, unix_stamp

TABLES: Schema = {"log": dict, "fact": (list, dict), "event": (list, dict)}
UNIX_TIME = "unix"
"""The `time_format` of seconds or milliseconds since the epoch."""

_TEXTS = (str, list)
_PATTERN_KEYS = (
    *("signature", "file_name", "prefix", "hidden_time", "errors", "warnings", "commands", "headings"),
    *("opens_section", "not_in_title"),
)
_VALUE_KEYS: Schema = {"name": str, "scheduler": bool, "time_format": str, "utc": bool, "dated_by_cause": bool}
_LOG: Schema = {**dict.fromkeys(_PATTERN_KEYS, _TEXTS), **_VALUE_KEYS, "sample": str}
_FACT: Schema = {"match": _TEXTS, "sample": _TEXTS}
_EVENT: Schema = {**_FACT, "says": str}


class Patterns(tuple[RulePattern, ...]):
    """Patterns that are alternatives to each other."""

    def search(self, text: str) -> "Match | None":
        """The match of the first pattern that is found in the text."""
        for pattern in self:
            if found := pattern.search(text):
                return found
        return None

    @cached_property
    def in_line(self) -> "Search":
        """The same as `search`, but quicker for one line after another."""
        searches = [pattern.line_search for pattern in self]

        def first_match(line: str) -> "Match | None":
            for search in searches:
                if found := search(line):
                    return found
            return None

        return searches[0] if len(searches) == 1 else first_match


class JobEvent(StrEnum):
    """What a line of a declared system can say has happened to the job."""

    QUEUED = "queued"
    STARTED = "started"
    SUCCEEDED = "succeeded"
    FAILED = "failed"
    RETRIED = "retried"
    """The attempt failed, and another is to follow."""


class EventPatterns(NamedTuple):
    """The lines that say one thing of the job."""

    says: JobEvent
    match: Patterns


@dataclass(frozen=True, eq=False)
class Declaration:
    """How a system's logs look, and what their lines say of a job. Each field is the key of the same name."""

    system: str
    signature: Patterns
    file_name: Patterns
    prefix: Patterns
    hidden_time: Patterns
    errors: Patterns
    warnings: Patterns
    commands: Patterns
    headings: Patterns
    opens_section: Patterns
    not_in_title: Patterns
    facts: Patterns
    events: tuple[EventPatterns, ...]
    name: str = ""
    scheduler: bool = False
    time_format: str = ""
    utc: bool = False
    dated_by_cause: bool = False

    def is_shown_by(self, text: str, raw: bytes) -> bool:
        """Whether a sample of a file is of this system. `raw` is its start with the escape sequences still in it."""
        return bool(self.signature.search(text) or self.hidden_stamp(raw))

    def hidden_stamp(self, raw: bytes) -> str:
        """The first `hidden_time` in some bytes, in ISO 8601 form. Empty if they hold none."""
        found = self.hidden_time.search(raw.decode("latin-1")) if self.hidden_time and b"\x1b" in raw else None
        return unix_stamp(found.groupdict().get("time") or "") if found else ""

    def split_line(self, line: str) -> tuple[str, str]:
        """A line's `prefix`, which may be empty, and its time in ISO 8601 form if that prefix gives one."""
        found = self.prefix.in_line(line)
        if found is None or found.start():
            return "", ""
        return found[0], self.iso_stamp(found.groupdict().get("time") or "")

    def iso_stamp(self, time: str) -> str:
        """A time that is in `time_format`, in ISO 8601 form. Empty if it is in another."""
        if self.time_format == UNIX_TIME:
            return unix_stamp(time)
        try:
            return datetime.strptime(time, self.time_format).isoformat() if self.time_format and time else time
        except (ValueError, re.error):
            return ""

    def failure_rules(self) -> list[Rule]:
        """Rules by which the events that say that the job failed count in any log that the system's rules apply to."""
        title = "The job failed, and its output does not say why"
        rule = Rule(f"{self.system}.failed", RuleKind.SYMPTOM, title=title, fatal=True, ends=Scope.JOB, wraps=True)
        failures = (event for event in self.events if event.says in (JobEvent.FAILED, JobEvent.RETRIED))
        return [replace(rule, match=event.match, requeues=event.says is JobEvent.RETRIED) for event in failures]

    def event_in(self, message: str) -> JobEvent | None:
        """What a line says of the job, going by the first event that matches its message."""
        for says, patterns in self.events:
            if patterns.in_line(message):
                return says
        return None


PatternMaker = Callable[[str, str], RulePattern]
"""A function that makes a pattern from its source and the words that name its place in a file."""


def read_declaration(
    file: Table, where: str, make_pattern: PatternMaker, *, checks_samples: bool
) -> Declaration | None:
    """The system that a rule file declares, if it has any of the `TABLES`. Raises `LogtuiError` for a faulty key."""
    if not file.keys() & TABLES.keys():
        return None
    if "log" not in file:
        raise LogtuiError(f"{where}: [[fact]] and [[event]] need a [log] table, which says how the logs look")
    if not re.fullmatch(r"[a-z][a-z0-9-]{0,30}", file.get("system", "")):
        raise LogtuiError(f'{where}: system must be a name in small letters, digits and dashes, as in system = "acme"')
    log = file["log"]
    check_table(log, _LOG, f"{where}: [log]")

    def patterns(table: Table, key: str, label: str) -> Patterns:
        # A signature or a fact is sought in many lines at once.
        flags = "(?m)" if key == "signature" or label.startswith("[[fact]]") else "(?i)" if key == "file_name" else ""
        sources = read_texts(table, key, f"{where}: {label}") if key in table else ()
        return Patterns(make_pattern(flags + source, f"{label} {key}") for source in sources)

    facts = [patterns(table, "match", label) for label, table in _tables(file, "fact", _FACT, where)]
    events = [
        EventPatterns(_event_said(table, f"{where}: {label}"), patterns(table, "match", label))
        for label, table in _tables(file, "event", _EVENT, where)
    ]
    keys = {**log, **{key: patterns(log, key, "[log]") for key in _PATTERN_KEYS}}
    keys.pop("sample", None)
    declaration = Declaration(file["system"], facts=Patterns(chain.from_iterable(facts)), events=tuple(events), **keys)
    if checks_samples:
        _check_samples(declaration, file, where)
    return declaration


def _check_samples(declaration: Declaration, file: Table, where: str) -> None:
    _check_log(declaration, file["log"].get("sample", ""), f"{where}: [log]")
    for label, table in _tables(file, "event", _EVENT, where):
        for sample in read_texts(table, "sample", f"{where}: {label}"):
            message = sample[len(declaration.split_line(sample)[0]) :]
            said = declaration.event_in(message)
            if said is None:
                raise LogtuiError(f"{where}: {label}: match misses its sample, of which it sees {message!r}")
            if said != table["says"]:
                raise LogtuiError(f"{where}: {label}: another event's match takes its sample for {said.value!r}")
    if says := declaration.event_in(""):
        raise LogtuiError(f"{where}: [[event]] {says.value!r}: match matches an empty text, and so every one")
    facts = iter(declaration.facts)
    for label, table in _tables(file, "fact", _FACT, where):
        own = Patterns(next(facts) for _ in read_texts(table, "match", where))
        for sample in read_texts(table, "sample", f"{where}: {label}"):
            if not ((found := own.search(sample)) and any(found.groupdict().values())):
                raise LogtuiError(f"{where}: {label}: match must find a group such as (?P<node>…) in {sample!r}")


def _check_log(declaration: Declaration, sample: str, where: str) -> None:
    if not (declaration.signature or declaration.file_name):
        raise LogtuiError(f"{where}: it needs a value for signature or file_name, by which its logs are known")
    if not sample.strip():
        raise LogtuiError(f"{where}: it needs a value for sample")
    for key in _PATTERN_KEYS:
        if key != "prefix" and getattr(declaration, key).search(""):
            raise LogtuiError(f"{where}: {key} matches an empty text, and so every one")
    if declaration.signature and not declaration.signature.search(sample):
        raise LogtuiError(f"{where}: signature does not match the sample; it sees whole lines, prefix and all")
    prefixes = [found for line in sample.splitlines() if (found := declaration.prefix.search(line))]
    if declaration.prefix and all(found.start() for found in prefixes):
        raise LogtuiError(f"{where}: prefix matches at the start of no line of the sample")
    times = [time for found in prefixes if (time := found.groupdict().get("time"))]
    if declaration.time_format and not times:
        raise LogtuiError(f"{where}: time_format needs a prefix whose group (?P<time>…) finds a time in the sample")
    for time in times:
        stamp = declaration.iso_stamp(time)
        if epoch_seconds(stamp) is None:
            expected = declaration.time_format or "ISO 8601"
            raise LogtuiError(f"{where}: time_format ({expected}) does not fit the sample's time {time!r}")
        if stamp < "1970":
            raise LogtuiError(f"{where}: time_format needs a year; if the log has none, do not capture its time")


def _tables(file: Table, name: str, schema: Schema, where: str) -> list[tuple[str, Table]]:
    """Each table of an array, with the words that name it. All of the schema's keys need a value."""
    labelled = [(f"[[{name}]] number {number}", table) for number, table in enumerate(file.get(name, []), 1)]
    for label, table in labelled:
        if not isinstance(table, dict):
            raise LogtuiError(f"{where}: start each {name} with [[{name}]]")
        check_table(table, schema, f"{where}: {label}")
        if missing := [key for key in schema if not table.get(key)]:
            raise LogtuiError(f"{where}: {label}: it needs a value for {missing[0]}")
    return labelled


def _event_said(table: Table, where: str) -> JobEvent:
    try:
        return JobEvent(table["says"])
    except ValueError:
        raise LogtuiError(f"{where}: says must be one of {', '.join(JobEvent)}") from None
