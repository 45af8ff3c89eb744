"""All the rules of one run, the user's and the built-in ones, grouped by the formats that they apply to."""

import difflib
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache, partial
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from logtui.logs.log_format import ANY_SCHEDULER, LogFormat
from logtui.model import UNKNOWN_ERROR
from logtui.rules import templates
from logtui.rules.declaration import Declaration
from logtui.rules.matching import Remedies, RuleSet
from logtui.rules.remedy import Remedy, Terms
from logtui.rules.rule import Rule, RuleKind, RuleNote, RulePattern, UserPattern
from logtui.rules.schema import RuleFile, read_rule_file
from logtui.settings import packaged
from logtui.support.errors import LogtuiError
from logtui.support.user_patterns import TOO_SLOW, PatternError
from logtui.text.parsed_line import ParsedLine


class Formats(NamedTuple):
    """The formats of all systems."""

    in_order: Sequence[LogFormat]
    """They are asked to recognise a file in this order. The last takes whatever is left."""
    schedulers: Sequence[str]
    """The names of the systems that `ANY_SCHEDULER` stands for."""


class Rulebook:
    """The user's rules and the built-in ones, from which each log format gets its `RuleSet`.

    The user's files are read and checked at once. A built-in file is read when a format first needs it.
    """

    def __init__(self, user_files: Iterable[Path], formats_with: Callable[[Sequence[Declaration]], Formats]) -> None:
        """`formats_with` gives the formats of all systems, given those that the user's files declare."""
        self.drops_slow_patterns = False
        """Whether to go on without a user's pattern that runs out of time. If not, it raises `PatternError`."""
        self.notes: tuple[str, ...] = ()
        """Notes to show beside each job, such as one about each pattern that was dropped."""
        self.warnings: list[str] = []
        """A sentence about each of the user's rules that is valid, but would miss the line that it was written for."""
        distinct_paths = {os.path.realpath(path): path for path in user_files}.values()
        files = {path: read_rule_file(path, partial(self._make_user_pattern, path)) for path in distinct_paths}
        self.user_paths = tuple(files)
        self._user_files = list(files.values())
        declarations = self._declarations_in(files)
        self._event_rules = {each.system: each.failure_rules() for each in declarations}
        self.formats, self._schedulers = formats_with(declarations)
        self._systems = sorted({system for each in self.formats for system in self.rule_sets_of(each)})
        self.count_rules = {rule.id for file in files.values() for rule in file.rules if rule.kind is RuleKind.COUNT}
        """The ids of the user's `[[count]]` rules."""
        self._cause_notes: dict[str, RuleNote] = {}
        for path, file in files.items():
            self._check_user_file(file, path)
            self._check_counting_ids(file, path)
            for note in file.notes:
                self._add_cause_note(note, path)
        self._rule_sets: dict[LogFormat, RuleSet] = {}

    def with_file(self, path: Path) -> "Rulebook":
        """The same rules and formats, with one more file of the user's rules."""
        other = Rulebook([*self.user_paths, path], lambda _: Formats(self.formats, self._schedulers))
        other.drops_slow_patterns, other.notes = self.drops_slow_patterns, self.notes
        return other

    def rule_sets_of(self, log_format: LogFormat) -> list[str]:
        """The names of the systems whose rules apply to a format, in the order in which they are tried."""
        names = (self._schedulers if name == ANY_SCHEDULER else [name] for name in log_format.rule_sets)
        return list(dict.fromkeys(chain.from_iterable(names)))

    def formats_ruled_by(self, system: str | None) -> list[LogFormat]:
        """The formats to which a system's rules apply. Those of no system apply to all."""
        return [each for each in self.formats if not system or system in self.rule_sets_of(each)]

    def rules_for(self, log_format: LogFormat) -> RuleSet:
        if log_format not in self._rule_sets:
            names = tuple(self.rule_sets_of(log_format))
            files = [file for file in self._user_files if not file.system or file.system in names]
            user_rules = [rule for file in files for rule in file.rules]
            event_rules = [rule for name in names for rule in self._event_rules.get(name, ())]
            if files or event_rules or self._cause_notes:
                others = [*event_rules, *_built_in_for(names)]
                own_remedies = [remedy for file in files for remedy in file.remedies]
                remedies = Remedies(lambda: [*own_remedies, *built_in_remedies(*names)], self.terms_of)
                self._rule_sets[log_format] = RuleSet(user_rules, others, self._cause_notes, remedies)
            else:
                self._rule_sets[log_format] = _built_in_rule_set(names)
        return self._rule_sets[log_format]

    def terms_of(self, system: str) -> Terms:
        """How a system's users meet each need: in the user's own words, and then in the built-in ones."""
        tables = [*(file.terms for file in self._user_files if file.system == system), _built_in_terms(system)]
        return {key: [template for terms in tables for template in terms.get(key, ())] for key in chain(*tables)}

    def check_cause_id(self, cause_id: str, where: str) -> None:
        """Raise `LogtuiError`, with the nearest id as a hint, if no cause can have this one."""
        if cause_id not in self._ids_like(cause_id):
            every_id = [each for system in self._systems for each in self._ids_like(system)]
            nearest = difflib.get_close_matches(cause_id, every_id, n=1, cutoff=0.5)
            hint = f"did you mean {nearest[0]}?" if nearest else "--summary of many jobs and --json show their ids"
            raise LogtuiError(f"{where}: no cause has the id {cause_id!r}; {hint}")

    def _declarations_in(self, files: Mapping[Path, RuleFile]) -> list[Declaration]:
        """The first declaration of each system in the user's files. Raises `LogtuiError` if one has code."""
        first: dict[str, tuple[Path, Declaration]] = {}
        for path, declaration in ((path, file.declaration) for path, file in files.items() if file.declaration):
            name = declaration.system
            if (packaged("systems") / name / "__init__.py").is_file():
                raise LogtuiError(f"{path}: system {name!r} is declared by logtui already; choose another name")
            if (used := first.setdefault(name, (path, declaration))[0]) != path:
                self.warnings.append(f"{path}: its declaration of system {name!r} gives way to that in {used}")
        return [declaration for _, declaration in first.values()]

    def _ids_like(self, cause_id: str) -> list[str]:
        """The ids of the user's rules that have titles, and those of the causes of the system that starts this id."""
        ids = [rule.id for file in self._user_files for rule in file.rules if rule.title]
        if (system := cause_id.partition(".")[0]) in self._systems:
            ids += [f"{system}.{UNKNOWN_ERROR}", *(rule.id for rule in built_in(system) if rule.title)]
            ids += (rule.id for rule in self._event_rules.get(system, [])[:1])
        return ids

    def _check_counting_ids(self, file: RuleFile, path: Path) -> None:
        """Refuse a `[[count]]` rule whose id is taken, since the incident file would mix the two up."""
        for rule in file.rules:
            if rule.kind is RuleKind.COUNT and self._ids_like(rule.id).count(rule.id) > 1:
                raise LogtuiError(f"{path}: rule {rule.id!r}: another rule has that id; a count needs one of its own")

    def _add_cause_note(self, note: RuleNote, path: Path) -> None:
        """Keep a note, after any that another of the user's rules has on the same cause. The first link stays."""
        self.check_cause_id(note.id, str(path))
        earlier = self._cause_notes.get(note.id, RuleNote(note.id))
        text = " ".join(f"{earlier.note} {note.note}".split())
        self._cause_notes[note.id] = RuleNote(note.id, text, earlier.link or note.link.strip())

    def _check_user_file(self, file: RuleFile, path: Path) -> None:
        """Raise `LogtuiError` if the system of one of the user's files is unknown, or a rule cannot be used."""
        if file.system and file.system not in self._systems:
            raise LogtuiError(f"{path}: unknown system {file.system!r}; the systems are {', '.join(self._systems)}")
        target_formats = self.formats_ruled_by(file.system)
        for remedy in file.remedies:
            for cause_id in remedy.causes:
                self.check_cause_id(cause_id, f"{path}: rule {remedy.id!r}")
            if fault := find_remedy_fault(remedy, target_formats):
                raise LogtuiError(f"{path}: rule {remedy.id!r}: {fault}")
        for template in chain.from_iterable(file.terms.values()):
            if fault := templates.find_fault(template, templates.groups_in(template)):
                raise LogtuiError(f"{path}: [terms]: {fault}")
        for rule in file.rules:
            if fault := find_fault(rule, target_formats):
                raise LogtuiError(f"{path}: rule {rule.id!r}: {fault}")
            if (message := find_unmatched_message(rule, target_formats)) is not None:
                self.warnings.append(
                    f"{path.name}: rule {rule.id!r} will not fire on its sample in a real log, "
                    f"where patterns see only this part of the line: {message}"
                )

    def _make_user_pattern(self, path: Path, source: str, label: str) -> RulePattern:
        def on_too_slow(error: PatternError) -> None:
            if not self.drops_slow_patterns:
                raise error
            self.notes = (*self.notes, f"Dropped a pattern of {label} in {path.name}: it {TOO_SLOW}")

        return UserPattern(source, f"{path}: {label}", on_too_slow)


@cache
def built_in(system: str) -> list[Rule]:
    """The rules in a system's folder: the harmless ones, those of each TOPIC.rules.toml, and those of rules.toml."""
    folder = packaged("systems") / system
    paths = [*sorted(folder.glob("*.rules.toml")), *folder.glob("rules.toml")]
    rules = (rule for path in paths for rule in _read_built_in(path).rules)
    return sorted(rules, key=lambda rule: rule.kind is not RuleKind.HARMLESS)


def _built_in_for(systems: Sequence[str]) -> list[Rule]:
    return [rule for system in systems for rule in built_in(system)]


@cache
def _built_in_rule_set(systems: tuple[str, ...]) -> RuleSet:
    """These systems' rules with none of the user's. Formats and rulebooks share it, as it is slow to make."""
    return RuleSet((), _built_in_for(systems), {}, Remedies(partial(built_in_remedies, *systems), _built_in_terms))


def built_in_remedies(*systems: str) -> list[Remedy]:
    """The remedies in these systems' folders: those of advice.toml, and of each file in advice/ by name."""
    return [remedy for system in systems for file in _advice_files(system) for remedy in file.remedies]


@cache
def _built_in_terms(system: str) -> Terms:
    paths = (packaged("systems") / system).glob("terms.toml")
    return next((_read_built_in(path).terms for path in paths), {})


@cache
def _advice_files(system: str) -> list[RuleFile]:
    folder = packaged("systems") / system
    return list(map(_read_built_in, [*folder.glob("advice.toml"), *sorted(folder.glob("advice/*.toml"))]))


def built_in_declaration(system: str) -> Declaration:
    """The declaration in a system's folder."""
    declaration = _read_built_in(packaged("systems") / system / "system.toml").declaration
    assert declaration
    return declaration


def _read_built_in(path: Path) -> RuleFile:
    return read_rule_file(path, lambda source, _label: RulePattern(source), checks_samples=False)


def find_fault(rule: Rule, formats: Sequence[LogFormat]) -> str | None:
    """Why a rule cannot be used with these formats, or None if it can."""
    for pattern in (*rule.match, *rule.context, *rule.cleared_by, *rule.quotes_until):
        if pattern.search(""):
            return f"{pattern.source!r} matches an empty line"
    for sample in rule.sample:
        if not _matches_sample(rule, sample, formats):
            return f"it does not match its sample {sample!r}"
    groups = {name for pattern in (*rule.match, *rule.context) for name in pattern.regex.groupindex}
    for template in (rule.title, *rule.detail, rule.advice):
        if fault := templates.find_fault(template, groups):
            return fault
    return None


def find_remedy_fault(remedy: Remedy, formats: Sequence[LogFormat]) -> str | None:
    """Why a remedy cannot be used with these formats, or None if it can."""
    if empty := next((pattern for pattern in remedy.patterns if pattern.search("")), None):
        return f"{empty.source!r} matches an empty line"
    groups = {name for pattern in remedy.patterns for name in pattern.regex.groupindex}
    if fault := next(filter(None, (templates.find_fault(template, groups) for template in remedy.advice)), None):
        return fault
    for sample in remedy.sample:
        lines = [each.parse(line).message.strip() for each in formats for line in sample.split("\n")]
        if not remedy.fit(next(iter(remedy.causes), ""), lines, lines.copy):
            return f"it does not fit its sample {sample!r}"
    return None


def find_unmatched_message(rule: Rule, formats: Sequence[LogFormat]) -> str | None:
    """The message of a sample that the rule misses when its own format parses it, or None if there is no such sample.

    A line's own format is the one that knows most of its prefix. To any other, the prefix is part of the message.
    """
    for sample in rule.sample:
        entries = [
            min((log_format.parse(line) for log_format in formats), key=lambda entry: len(entry.message.strip()))
            for line in sample.strip().split("\n")
        ]
        if not any(_matches(rule, entry) for entry in entries):
            return entries[0].message.strip()
    return None


def _matches_sample(rule: Rule, sample: str, formats: Sequence[LogFormat]) -> bool:
    """Whether the rule matches any line of the sample, as any of the formats parses it."""
    lines = sample.split("\n")
    return any(_matches(rule, log_format.parse(line)) for log_format in formats for line in lines)


def _matches(rule: Rule, entry: ParsedLine) -> bool:
    return any(rule.search(text.strip()) for text in entry.wordings)
