"""The log format that a `Declaration` describes, and the collector of its events and sections."""

import os
from collections.abc import Iterator
from functools import cached_property
from glob import escape
from pathlib import Path
from typing import NamedTuple

from logtui.logs.findings import Collector, CollectorSetting, Finding
from logtui.logs.log_format import ANY_SCHEDULER, FileSample, LogFormat
from logtui.logs.scanned_log import ScannedLog
from logtui.logs.trees import JobTree, TreePlace
from logtui.rules.declaration import Declaration, JobEvent
from logtui.rules.rule import RuleKind
from logtui.systems.base import System
from logtui.systems.declared.index import IndexEntry, SystemKind
from logtui.systems.plain.format import (
    LOGFMT_MARKER,
    TextFormat,
    level_of,
    parse_fields,
    parse_loggers_json,
    parse_text,
)
from logtui.text.parsed_line import Level, ParsedLine
from logtui.text.structured_lines import logfmt_line
from logtui.text.timestamps import with_year


class EventLine(NamedTuple):
    """A line that says what has happened to the job."""

    says: JobEvent
    finding: Finding
    status: str = ""
    job_id: str = ""
    """The job that it names, in a log that may tell of several."""
    is_final: bool = False
    """Whether it holds whatever is printed after it."""
    is_summary: bool = False
    """Whether it counts only in a log that has no other event."""


class SectionStart(NamedTuple):
    """The heading of a section, which lasts until the next one starts."""

    line: int
    title: str
    is_open: bool = False
    """Whether the log asks to have the section shown."""


class DeclaredCollector(Collector):
    """A collector that also keeps a declared system's events, and the lines that start its sections."""

    def __init__(self, setting: CollectorSetting, declaration: Declaration) -> None:
        super().__init__(setting)
        self._declaration = declaration
        self.events: list[EventLine] = []
        self.sections: list[SectionStart] = []

    def see(self, finding: Finding) -> None:
        super().see(finding)
        declaration, message = self._declaration, finding.entry.message
        if event := self._event_in(finding):
            self.see_event(event)
        if title := self._section_title(finding):
            while (noise := declaration.not_in_title.in_line(title)) and noise[0]:
                title = title[: noise.start()] + title[noise.end() :]
            self.sections.append(SectionStart(finding.line, title.strip()))
        if self.sections and declaration.opens_section.in_line(message):
            self.sections[-1] = self.sections[-1]._replace(is_open=True)

    def see_event(self, event: EventLine) -> None:
        if self.events and self.events[-1].is_summary:
            self.events.pop()
        self.events.append(event)

    def _event_in(self, finding: Finding) -> EventLine | None:
        said, setting, line = self._declaration.said_in(finding.entry.wordings), self.setting, finding.line
        if said is None:
            return None
        if (writer := self._declaration.writer) and not writer.in_line(setting.original_line(line)):
            return None
        if said.event.vague and self.events and self.events[-1].says is not JobEvent.STARTED:
            return None
        if said.event.summary and self.events:
            return None
        unless = said.event.unless_after
        if unless and line > setting.first_line and unless.in_line(setting.parsed_line(line - 1).message):
            return None
        return EventLine(said.event.says, finding, said.status, said.job_id, said.event.final, said.event.summary)

    def _section_title(self, finding: Finding) -> str | None:
        if found := self._declaration.section.in_line(finding.entry.message):
            return found.groupdict().get("title") or found[0]
        return finding.captured("group") if finding.kind is RuleKind.STEP else None


class FormatByDeclaration(LogFormat):
    """What the formats of all declared systems share. None reads its declaration until a file may be its own."""

    def __init__(self, entry: IndexEntry, system: System) -> None:
        self.entry = entry
        self.system = system
        """The system that it is the format of. A user's system is known to the registry only through its files."""
        self.rule_sets = (entry.name, *([ANY_SCHEDULER] if entry.kind is SystemKind.RUNNER else []), "plain")

    @property
    def declaration(self) -> Declaration:
        return self.entry.declaration

    @cached_property
    def name(self) -> str:  # type: ignore[override]
        return self.declaration.name or f"{self.entry.name}-{'record' if self.is_record else 'log'}"

    @cached_property
    def is_in_utc(self) -> bool:  # type: ignore[override]
        return self.declaration.utc

    @property
    def unknown_errors(self) -> str:
        return self.declaration.unknown_errors or self.entry.name

    def recognises(self, sample: FileSample) -> bool:
        return self.entry.is_shown_by(sample)

    def is_named(self, name: str) -> bool:
        return self.entry.may_name(name) and bool(self.declaration.file_name.search(name))

    def complete_stamp(self, stamp: str, sample: FileSample, modified: float) -> str:
        is_iso = stamp[:4].isdecimal()  # one from a prefix that another program added is as that wrote it
        return with_year(stamp if is_iso else self.declaration.iso_stamp(stamp) or stamp, modified)

    def time_of(self, text: str, log: ScannedLog) -> float | None:
        """The time that a fact in a log gives in the declared `time_format`."""
        return self.seconds(log.full_stamp(self.declaration.iso_stamp(text))) if text else None


class DeclaredFormat(FormatByDeclaration):
    """Programs' output, with the lines of a declared system among it."""

    collector_class = DeclaredCollector
    own_markers: tuple[str, ...] = ()
    """The patterns for the further lines that a subclass's collector needs."""

    @cached_property
    def markers(self) -> tuple[str, ...]:  # type: ignore[override]
        declaration = self.declaration
        events = (pattern for event in declaration.events for pattern in event.match)
        sections = (*declaration.section, *declaration.opens_section)
        marking = (*events, *declaration.errors, *declaration.warnings, *sections)
        return *TextFormat.markers, LOGFMT_MARKER, *self.own_markers, *(pattern.source for pattern in marking)

    def new_collector(self, setting: CollectorSetting) -> Collector:
        return self.collector_class(setting, self.declaration)

    @property
    def leads_to_trees(self) -> bool:
        return bool(self.declaration.tree and self.declaration.tree.beside)

    def clues(self, sample: FileSample) -> tuple[str, ...]:
        """The id of the job, if that leads to its tree."""
        job_id = self.declaration.facts.values_in(sample.text).get("id") if self.leads_to_trees else None
        return (job_id,) if job_id else ()

    def place_of(self, path: Path, sample: FileSample) -> TreePlace | None:
        tree = self.declaration.tree if self.entry.may_name(path.name) else None
        if tree is None or (tree.needs_signature and not self.recognises(sample)):
            return None
        found = tree.path.search(str(path))
        return TreePlace.of(self.entry.name, self._path_patterns, found) if found else None

    def trees_beside(self, path: Path, clues: tuple[str, ...]) -> Iterator[JobTree]:
        for pattern in self.declaration.tree.beside if self.declaration.tree and clues else ():
            for folder in path.parent.glob(pattern.replace("{id}", escape(clues[0]))):
                yield JobTree(
                    self.entry.name, Path(os.path.normpath(folder)), (), self._path_patterns, owns_folder=True
                )

    def writes(self, line: str) -> bool:
        declaration = self.declaration
        events = () if declaration.writer else (event.match for event in declaration.events)
        kinds = (declaration.signature, declaration.facts, *events)
        return any((found := patterns.search(line)) and found.start() == 0 for patterns in kinds)

    def other_stream(self, sample: FileSample) -> str:
        """The name of the file in the last `stderr` fact, which is the latest attempt's."""
        patterns = (pattern for pattern in self.declaration.facts if "<stderr>" in pattern.source)
        lines = sample.text.split("\n")[::-1]
        found = (each.line_search(line) for each in patterns if each.search(sample.text) for line in lines)
        return next((match["stderr"].rpartition("/")[2] for match in found if match and match["stderr"]), "")

    def parse(self, line: str) -> ParsedLine:
        declaration = self.declaration
        prefix, stamp = declaration.split_line(line)
        rest = line[len(prefix) :]
        entry = parse_fields(fields) if (fields := logfmt_line(rest)) else parse_text(rest)
        if declaration.errors and declaration.errors.in_line(line):
            level = Level.ERROR
        elif declaration.warnings and declaration.warnings.in_line(line):
            level = Level.WARNING
        else:
            level = (level_of(prefix) if prefix else Level.PLAIN) or entry.level
        if level and (declaration.commands.in_line(entry.message) or declaration.headings.in_line(entry.message)):
            level = Level.PLAIN
        if prefix and not level and parse_text(prefix).is_informational:
            entry = entry._replace(is_informational=True)
        return entry._replace(level=level, stamp=stamp or entry.stamp) if stamp or level is not entry.level else entry

    def parse_long(self, line: str) -> ParsedLine:
        return parse_loggers_json(line) or super().parse_long(line)

    def may_be_trouble(self, entry: ParsedLine) -> bool:
        return not self.declaration.commands.in_line(entry.message)

    def hidden_stamp(self, raw: bytes) -> str:
        return self.declaration.hidden_stamp(raw)

    @cached_property
    def _path_patterns(self) -> tuple[str, ...]:
        return tuple(pattern.source for pattern in self.declaration.tree.path) if self.declaration.tree else ()
