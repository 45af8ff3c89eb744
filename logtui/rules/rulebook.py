"""All the rules of one run, the user's and the built-in ones, grouped by the formats that they apply to."""

import difflib
import os
from collections.abc import Iterable, Sequence
from functools import cache, partial
from pathlib import Path
from typing import Protocol

from logtui.model import UNKNOWN_ERROR
from logtui.rules import templates
from logtui.rules.matching import RuleSet
from logtui.rules.rule import Rule, RuleKind, RuleNote, RulePattern, UserPattern
from logtui.rules.schema import RuleFile, read_rule_file
from logtui.settings import packaged
from logtui.support.errors import LogtuiError
from logtui.support.user_patterns import TOO_SLOW, PatternError
from logtui.text.parsed_line import ParsedLine


class RuleTarget(Protocol):
    """A log format, as far as its rules need to know it."""

    rule_sets: tuple[str, ...]
    """The systems whose rules apply to the format, in the order in which they are tried."""

    def parse(self, line: str) -> ParsedLine: ...


class Rulebook:
    """The user's rules and the built-in ones, from which each log format gets its `RuleSet`.

    The user's files are read and checked at once. A built-in file is read when a format first needs it.
    """

    def __init__(self, user_files: Iterable[Path], formats: Sequence[RuleTarget]) -> None:
        self.drops_slow_patterns = False
        """Whether to go on without a user's pattern that runs out of time. If not, it raises `PatternError`."""
        self.notes: tuple[str, ...] = ()
        """Notes to show beside each job, such as one about each pattern that was dropped."""
        self.warnings: list[str] = []
        """A sentence about each of the user's rules that is valid, but would miss the line that it was written for."""
        self._systems = sorted({system for log_format in formats for system in log_format.rule_sets})
        distinct_files = {os.path.realpath(path): path for path in user_files}.values()
        files = {path: self._read_user_file(path, formats) for path in distinct_files}
        self.user_paths = tuple(files)
        self._user_files = list(files.values())
        self.counts_lines = any(rule.kind is RuleKind.COUNT for file in files.values() for rule in file.rules)
        """Whether the user has any `[[count]]` rule."""
        self._cause_notes: dict[str, RuleNote] = {}
        for path, file in files.items():
            self._check_counting_ids(file, path)
            for note in file.notes:
                self._add_cause_note(note, path)
        self._rule_sets: dict[RuleTarget, RuleSet] = {}

    def rules_for(self, log_format: RuleTarget) -> RuleSet:
        if log_format not in self._rule_sets:
            user_rules = [rule for file in self._user_files if _applies_to(file, log_format) for rule in file.rules]
            if user_rules or self._cause_notes:
                rule_set = RuleSet(user_rules, _built_in_for(log_format.rule_sets), self._cause_notes)
            else:
                rule_set = _plain_rule_set(log_format.rule_sets)
            self._rule_sets[log_format] = rule_set
        return self._rule_sets[log_format]

    def check_cause_id(self, cause_id: str, where: str) -> None:
        """Raise `LogtuiError`, with the nearest id as a hint, if no cause can have this one."""
        if cause_id not in self._ids_like(cause_id):
            every_id = [each for system in self._systems for each in self._ids_like(system)]
            nearest = difflib.get_close_matches(cause_id, every_id, n=1, cutoff=0.5)
            hint = f"did you mean {nearest[0]}?" if nearest else "--summary of many jobs and --json show their ids"
            raise LogtuiError(f"{where}: no cause has the id {cause_id!r}; {hint}")

    def _ids_like(self, cause_id: str) -> list[str]:
        """The ids of the user's rules that have titles, and those of the causes of the system that starts this id."""
        ids = [rule.id for file in self._user_files for rule in file.rules if rule.title]
        if (system := cause_id.partition(".")[0]) in self._systems:
            ids += [f"{system}.{UNKNOWN_ERROR}", *(rule.id for rule in built_in(system) if rule.title)]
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

    def _read_user_file(self, path: Path, formats: Sequence[RuleTarget]) -> RuleFile:
        """Read one of the user's files. Raises `LogtuiError` if its system is unknown or a rule cannot be used."""
        file = read_rule_file(path, partial(self._make_user_pattern, path))
        if file.system and file.system not in self._systems:
            raise LogtuiError(f"{path}: unknown system {file.system!r}; the systems are {', '.join(self._systems)}")
        target_formats = [log_format for log_format in formats if _applies_to(file, log_format)]
        for rule in file.rules:
            if fault := find_fault(rule, target_formats):
                raise LogtuiError(f"{path}: rule {rule.id!r}: {fault}")
            if (message := find_unmatched_message(rule, target_formats)) is not None:
                self.warnings.append(
                    f"{path.name}: rule {rule.id!r} will not fire on its sample in a real log, "
                    f"where patterns see only this part of the line: {message}"
                )
        return file

    def _make_user_pattern(self, path: Path, source: str, rule_id: str) -> RulePattern:
        def on_too_slow(error: PatternError) -> None:
            if not self.drops_slow_patterns:
                raise error
            self.notes = (*self.notes, f"Dropped a pattern of rule {rule_id!r} in {path.name}: it {TOO_SLOW}")

        return UserPattern(source, f"{path}: rule {rule_id!r}", on_too_slow)


def _applies_to(file: RuleFile, log_format: RuleTarget) -> bool:
    return not file.system or file.system in log_format.rule_sets


@cache
def built_in(system: str) -> list[Rule]:
    """The rules in a system's package: those of each TOPIC.rules.toml, and then the general ones of rules.toml."""
    folder = packaged("systems") / system
    paths = [*sorted(folder.glob("*.rules.toml")), folder / "rules.toml"]
    return [rule for path in paths for rule in read_rule_file(path, lambda source, _id: RulePattern(source)).rules]


def _built_in_for(systems: Sequence[str]) -> list[Rule]:
    return [rule for system in systems for rule in built_in(system)]


@cache
def _plain_rule_set(systems: tuple[str, ...]) -> RuleSet:
    """These systems' rules with none of the user's. Formats and rulebooks share it, as it is slow to make."""
    return RuleSet((), _built_in_for(systems), {})


def find_fault(rule: Rule, formats: Sequence[RuleTarget]) -> str | None:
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


def find_unmatched_message(rule: Rule, formats: Sequence[RuleTarget]) -> str | None:
    """The message of a sample that the rule misses when its own format parses it, or None if there is no such sample.

    A line's own format is the one that knows most of its prefix. To any other, the prefix is part of the message.
    """
    for sample in rule.sample:
        messages = [
            min((log_format.parse(line).message.strip() for log_format in formats), key=len)
            for line in sample.strip().split("\n")
        ]
        if not any(map(rule.search, messages)):
            return messages[0]
    return None


def _matches_sample(rule: Rule, sample: str, formats: Sequence[RuleTarget]) -> bool:
    """Whether the rule matches any line of the sample, as any of the formats parses it."""
    lines = sample.split("\n")
    return any(rule.search(log_format.parse(line).message.strip()) for log_format in formats for line in lines)
