"""The format of a declared system's record files, which are read as outlines and cut into entries on its jobs."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from logtui.logs.found_log import FoundLog
from logtui.rules.declaration import Patterns, RecordKeys
from logtui.rules.rule import named_groups
from logtui.systems.declared.format import FormatByDeclaration
from logtui.text.outline import Entry, block_end, cut_into_entries, joined, read_outline
from logtui.text.parsed_line import ParsedLine
from logtui.verdict.records import Record, RecordFormat

UNNAMED = "unnamed"
"""The id of the job in a file that names none, as an excerpt may not."""


@dataclass(frozen=True, slots=True)
class DeclaredRecord(Record):
    """All that one file says of one job."""

    entries: Sequence[Entry] = ()
    is_cut_off: bool = False
    output_from: int | None = None
    """The line from which the file goes on with what the job printed, if it does."""


class DeclaredRecordFormat(FormatByDeclaration, RecordFormat):
    """What a declared system keeps or prints on the states of its jobs, as JSON, YAML or indented text."""

    @property
    def keys(self) -> RecordKeys:
        assert self.declaration.record
        return self.declaration.record

    @cached_property
    def is_kept_current(self) -> bool:  # type: ignore[override]
        return self.declaration.is_current

    def parse(self, line: str) -> ParsedLine:
        prefix, stamp = self.declaration.split_line(line)
        return ParsedLine(line[len(prefix) :], stamp=stamp)

    def records(self, lines: Sequence[str], first_line: int = 1) -> Iterator[Record]:
        """A record for each job of which some entry gives an event."""
        outline, by_job = read_outline(lines, first_line), defaultdict(list)
        facts: dict[str, dict[str, str]] = defaultdict(dict)
        with_events = set()
        entries_in_file = list(cut_into_entries(outline.lines, self.keys.entry.in_line))
        output_from = outline.rest_from or self._cut_off_output(entries_in_file)
        for entry in entries_in_file:
            text = joined(entry)
            found = self._naming_facts.values_in(text)
            job_id = self.declaration.id_in(found)
            by_job[job_id].append(entry)
            facts[job_id] = found | facts[job_id]
            if job_id not in with_events and self.declaration.said_in([text]):
                with_events.add(job_id)
        for job_id in (each for each in by_job if each in with_events and (each or len(with_events) == 1)):
            entries, found = by_job[job_id], facts[job_id]
            numbers = sorted({line.number for entry in entries for line in entry})
            own_lines = range(numbers[0], numbers[-1] + 1) if len(entries) == 1 else numbers
            has_output = output_from and entries[-1] is entries_in_file[-1]
            yield DeclaredRecord(
                job_id or UNNAMED,
                "",
                numbers[0],
                [*own_lines, *range(output_from, first_line + len(lines))] if output_from and has_output else own_lines,
                {},
                aliases=tuple(self._aliases({**found, "id": job_id}, entries)),
                part_of=found.get("part_of", ""),
                entries=entries,
                is_cut_off=outline.is_cut_off,
                output_from=output_from if has_output else None,
            )

    def names_of(self, file: FoundLog) -> Iterator[str]:
        """What each `output_name` finds in a file's name, in the form of a record's aliases.

        A log in a folder that is named after a job is that job's.
        """
        if file.is_log_like or file.usual_name == "logs":
            yield file.path.parent.name
        for pattern in self.keys.output_name:
            if found := pattern.search(file.usual_name):
                yield _alias(named_groups(found))

    def is_output_of(self, file: FoundLog, output: str) -> bool:
        """Whether a file has the name that a fact `output` gives."""
        return _alias({"output": output}) in self.names_of(file)

    @cached_property
    def _naming_facts(self) -> Patterns:
        """The facts by which jobs and their logs are told apart, which are all that is needed of most entries."""
        templates = " ".join(self.declaration.id)
        wanted = {"id", "part_of", *(name for pattern in self.keys.output_name for name in pattern.regex.groupindex)}
        return Patterns(
            pattern
            for pattern in self.declaration.facts
            if any(name in wanted or f"{{{name}}}" in templates for name in pattern.regex.groupindex)
        )

    def _cut_off_output(self, entries: list[Entry]) -> int | None:
        """Take what follows its `last` part off the last entry, and return the line at which that starts, if any."""
        entry = entries[-1] if entries else []
        ends = (block_end(entry, index) for index, line in enumerate(entry) if self.keys.last.in_line(line.whole))
        if (end := next(ends, len(entry))) == len(entry):
            return None
        entries[-1] = entry[:end]
        return entry[end].number

    def _aliases(self, found: Mapping[str, str], entries: Sequence[Entry]) -> Iterable[str]:
        """Each name by which a log may show that it is this job's. Each of its attempts may have an `output`."""
        outputs = [found["output"]] if "output" in found else []
        for entry in entries if outputs else ():
            values = (self._naming_facts.values_in(line.whole).get("output") for line in entry)
            outputs += filter(None, values)
        for pattern in self.keys.output_name:
            names = pattern.regex.groupindex
            if "output" in names:
                yield from (_alias({"output": output}) for output in outputs)
            elif all(name in found for name in names):
                yield _alias({name: found[name] for name in names})


def _alias(values: Mapping[str, str]) -> str:
    """A name that no job's id can be, for the logs whose names hold these values. Numbers may have zeros in front."""
    return f"/{sorted((name, value.lower().lstrip('0')) for name, value in values.items())}"
