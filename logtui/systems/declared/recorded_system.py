"""A declared system that keeps a record of its jobs: the facts in that record, joined with the jobs' own output."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from logtui.logs.scanned_log import ScannedLog
from logtui.model import Outcome, Unread
from logtui.rules.declaration import JobEvent
from logtui.support import limits
from logtui.systems.base import System
from logtui.systems.declared.attempts import facts_to_show, phase_after
from logtui.systems.declared.index import IndexEntry
from logtui.systems.declared.record_format import DeclaredRecord, DeclaredRecordFormat
from logtui.systems.declared.recorded_attempts import AttemptInRecord, attempts_in, follow, outside_attempts
from logtui.systems.plain.format import TEXT
from logtui.text.outline import joined
from logtui.verdict.facts import AttemptFacts, Authority, JobFacts, Statement
from logtui.verdict.inputs import DiagnosisInput
from logtui.verdict.ranking import rank
from logtui.verdict.records import JobRecords, records_of_job
from logtui.verdict.segments import Segment
from logtui.verdict.streams import facts_of_output, open_stderr_first
from logtui.verdict.task_evidence import cause_of

_Source = tuple[ScannedLog, DeclaredRecord]


class RecordedSystem(System):
    """A system that writes nothing into its jobs' output, and whose record says how each attempt went."""

    def __init__(self, entry: IndexEntry) -> None:
        self.name = entry.name
        self.entry = entry
        self.format = DeclaredRecordFormat(entry, self)
        self.formats = (self.format,)

    def facts(self, inputs: DiagnosisInput) -> JobFacts:
        logs = open_stderr_first(inputs)
        records = records_of_job(inputs, self.format, inputs.files)
        recorded = self._attempts(records)
        if not recorded:
            return records.added_to(facts_of_output(inputs, logs))
        found = self._facts_of_job(records)
        outputs = self._outputs(recorded, [*map(Segment.of, logs), *_appended_output(records, inputs)])
        attempts = [
            each.added_to(AttemptFacts(output=outputs[each]), found, is_latest=each is recorded[-1])
            for each in recorded
        ]
        attempts[-1] = _with_inner_log(attempts[-1], inputs, records, found.get("inner_log", ""))
        if (last := recorded[-1].events[-1]).says is JobEvent.RETRIED:
            phase = phase_after(JobEvent.QUEUED, "", last.time)
            attempts.append(
                AttemptFacts([Statement(Authority.SCHEDULER, Outcome.RUNNING, time=last.time, phase=phase)])
            )
        restarts = int(given[:9]) if (given := found.get("restarts", "")).isdecimal() else 0
        kept = attempts[-limits.EXAMINED_ATTEMPTS :]
        facts = JobFacts(
            records.job_id,
            kept,
            first_number=max(len(attempts), restarts + 1) - len(kept) + 1,
            lists_attempts=True,
            is_snapshot=not self.format.is_kept_current,
            facts=facts_to_show(self.entry.declaration, found),
            notes=list(_notes(records)),
        )
        return records.added_to(facts)

    def with_record(self, facts: JobFacts, inputs: DiagnosisInput) -> JobFacts:
        records = records_of_job(inputs, self.format, inputs.files)
        if recorded := self._attempts(records):
            *earlier, latest = facts.attempts
            latest = recorded[-1].added_to(latest, self._facts_of_job(records), is_latest=True)
            facts = facts._replace(attempts=[*earlier, latest], notes=[*facts.notes, *_notes(records)])
        return records.added_to(facts)

    def _attempts(self, records: JobRecords) -> list[AttemptInRecord]:
        """A job's attempts in order: those of each job that is a part of it, and then what is said of the whole."""
        sources = defaultdict(list)
        for log, record in _sources(records):
            sources[record.job_id].append((log, record))
        whole = self._attempts_in(sources.pop(records.job_id, []))
        parts = sorted(filter(None, map(self._attempts_in, sources.values())), key=lambda part: part[0].started or 0)
        attempts = [attempt for part in parts for attempt in part]
        if not attempts:
            return whole
        for latest in whole[-1:]:
            follow(attempts, latest)
        return attempts

    def _attempts_in(self, sources: Sequence[_Source]) -> list[AttemptInRecord]:
        """The attempts in the fullest of some files' records of one job. The others may add to why the last failed."""
        by_file = {index: attempts_in(self.format, log, record.entries) for index, (log, record) in enumerate(sources)}
        by_file = {index: attempts for index, attempts in by_file.items() if attempts and attempts[-1].says}

        def worth(index: int) -> tuple[bool, bool, int, int]:
            """A job's state says more than its events. Of two that say the same, the shorter is easier to read."""
            entries, attempts = sources[index][1].entries, by_file[index]
            has_ended = attempts[-1].says is not None and attempts[-1].says.is_end
            is_state = len(entries) == 1 and len(entries[0]) > 1
            return is_state, has_ended, len(attempts), -sum(map(len, entries)) if is_state else len(entries)

        if (best := max(by_file, key=worth, default=None)) is None:
            return []
        for index, (log, record) in enumerate(sources):
            if index != best and not self.format.is_kept_current:
                by_file[best][-1].lines += outside_attempts(self.format, log, record.entries)
        return by_file[best]

    def _facts_of_job(self, records: JobRecords) -> dict[str, str]:
        """The facts that hold for every attempt which does not give its own."""
        most = 1 if self.format.is_kept_current else None  # later entries tell of single attempts
        lines = (line for _, record in _sources(records) for entry in record.entries[:most] for line in entry)
        return self.entry.declaration.facts.values_in(joined(lines))

    def _outputs(
        self, attempts: Sequence[AttemptInRecord], streams: Sequence[Segment]
    ) -> dict[AttemptInRecord, list[Segment]]:
        """Each attempt's output: the logs that it names, or that are named as earlier ones, or else the last's."""
        started = [each for each in attempts if each.has_started]
        retried = [each for each in started if each.events[0].says is JobEvent.RETRIED]
        outputs = defaultdict(list)
        for stream in streams if started else ():
            log = stream.log
            naming = [each for each in started if self.format.is_output_of(log.file, each.found.get("output", "/"))]
            is_earlier = self.format.keys.earlier_output.search(log.file.path.name)
            outputs[(naming or (is_earlier and retried) or started)[-1]].append(stream)
        return outputs


def _sources(records: JobRecords) -> Iterator[_Source]:
    cited = (each for in_file in records.by_file for each in in_file)
    return ((log, record) for log, record in cited if isinstance(record, DeclaredRecord))


def _appended_output(records: JobRecords, inputs: DiagnosisInput) -> Iterator[Segment]:
    """What the job printed, where that follows its record in one file, as when both were piped in together."""
    for log, record in _sources(records):
        if record.output_from:
            read_as_text = partial(log.read_as, TEXT, inputs.rulebook.rules_for(TEXT), log.index.size)
            yield Segment.of(inputs.cached(log, TEXT, log.index.size, read_as_text), record.output_from)


def _with_inner_log(attempt: AttemptFacts, inputs: DiagnosisInput, records: JobRecords, path: str) -> AttemptFacts:
    """An attempt whose cause is that of another program's log which the record points to, if that is at hand."""
    *others, said = attempt.statements
    if not Path(path).name or "\0" in path or said.outcome is Outcome.SUCCEEDED:
        return attempt
    beside = records.by_file[0][0].log.file.path.with_name(Path(path).name)
    inner = next(filter(None, (cause_of(inputs.links.inner_job(each)) for each in (beside, Path(path)))), None)
    if inner is None:
        return attempt
    return attempt._replace(statements=[*others, said._replace(failures=[rank(inner)], is_kill=True)])


def _notes(records: JobRecords) -> Iterator[str]:
    names = dict.fromkeys(log.name for log, record in _sources(records) if record.is_cut_off)
    return (Unread(f"{name} is cut off, so it may have told of more") for name in names)
