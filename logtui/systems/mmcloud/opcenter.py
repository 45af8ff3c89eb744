"""The format of opcenter.log, which covers all jobs at once, and the picking out of one job's lines from it."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import repeat
from typing import NamedTuple

from ahocorasick_rs import BytesAhoCorasick

from logtui.logs.findings import Collector, CollectorSetting, Finding, RepeatedLines
from logtui.logs.log_format import FileSample, LogFormat
from logtui.logs.scanned_log import ScannedLog
from logtui.model import Outcome
from logtui.rules.rule import RuleKind
from logtui.support import formatting
from logtui.systems.mmcloud.events import INSTANCE_ID, Event, EventKind
from logtui.systems.mmcloud.history import outcome_of
from logtui.systems.plain.format import LOGFMT_MARKER, TROUBLE_MARKERS, parse_fields
from logtui.text.key_tables import KeySet, NumbersByKey
from logtui.text.parsed_line import Level, ParsedLine
from logtui.text.prefilter import numbered, positions
from logtui.text.structured_lines import logfmt_line

_JOB_OR_INSTANCE_ID = re.compile(rf"{INSTANCE_ID}|(?:(?<=job=)|(?<=job=\"))\w+|\b(?=[a-zA-Z]*\d)[0-9a-zA-Z]{{21}}\b")
_INSTANCE_IN_TEXT = re.compile(rb"(i-[0-9a-f]{8,32})")
_JOB_FIELD_IN_TEXT = re.compile(rb'job="?(\w+)')
_JOB_ID_LENGTH = 21
_WORDS_MASKED = bytes(ord("w" if bytes([byte]).isalnum() or byte == ord("_") else " ") for byte in range(256))
"""A table for `bytes.translate`, after which a word of a given length is a literal."""
_WORD_OF_ID_LENGTH = BytesAhoCorasick([b" " + b"w" * _JOB_ID_LENGTH + b" "])
_COMPLETION = "Job completed"
_COMPLETION_IN_TEXT = re.compile(
    rb'Job completed[^"\n]{0,200}+(?>.{0,2000}? job="?(\w+)).{0,2000}? status="?([A-Z]\w+)'
)
"""A job's id and its final status. The logger writes the fields in the order of their names."""
_STATUS = re.compile(r"\bstatus=\"?([A-Z]\w+)")
_TYPICAL_LINE = re.compile(
    rf'(?m)^[ \t]{{0,16}}time="[^"\n]{{10,40}}" level=\w+ msg='
    rf".{{0,2000}}(?:\(code: \d{{4}}\)|\binst={INSTANCE_ID}|\bjob=\w{{21}}\b)"
)
_TENANCY_SLACK_SECONDS = 60.0
"""How long before a job first names an instance, or after it gives it up, a line about it is still the job's."""
_HANDOVER_SECONDS = 300.0
"""How long a job still holds its old instances after it has floated to a new one."""
_SAME_MOMENT_SECONDS = 0.05
_MAX_NEIGHBOURS = 8
"""How many lines on each side of one of the job's may be matched to it by time."""


class OpCenterCollector(Collector):
    """A collector that keeps only which blocks name each job and each instance, and a few counts."""

    takes_floods = True

    def __init__(self, setting: CollectorSetting) -> None:
        super().__init__(setting)
        self.blocks_by_job = NumbersByKey()
        self.blocks_by_instance = NumbersByKey()
        self.first_job_id = ""
        self.failed_jobs = KeySet()
        """The ids of the jobs whose last completion was a failure."""
        self.levels: Counter[Level] = Counter()
        """How many errors and warnings there are, without the harmless ones and those that complete a job."""
        self._latest = b"", b""
        """The text that was seen last, and the same without its ids. It is often the next to be scanned."""

    def see_text(self, block_index: int, text: bytes) -> None:
        job_ids, instances, rest = _take_out_ids(text)
        self._latest = text, rest
        self.first_job_id = self.first_job_id or next(iter(job_ids), b"").decode()
        self.blocks_by_job.add_all(zip(job_ids, repeat(block_index)))
        self.blocks_by_instance.add_all(zip(instances, repeat(block_index)))
        completions = _COMPLETION_IN_TEXT.findall(text)
        self.failed_jobs.put_all([(job_id, _is_failure(status)) for job_id, status in completions])

    def see(self, finding: Finding) -> None:
        self._count(finding, 1)

    def without_ids(self, text: bytes) -> bytes:
        return self._latest[1] if text == self._latest[0] else _take_out_ids(text).rest

    def without_time(self, line: bytes) -> bytes:
        return line.partition(b'" level=')[2] or line

    def takes_repeats_of(self, example: Finding) -> bool:
        return True

    def see_repeats(self, repeated: RepeatedLines) -> None:
        self._count(repeated.example, repeated.total)

    def _count(self, example: Finding, lines: int) -> None:
        if example.entry.level and example.kind is not RuleKind.HARMLESS and not _final_status(example):
            self.levels[example.entry.level] += lines


class OpCenterFormat(LogFormat):
    """The format of opcenter.log, the server's own log, which is in logfmt and is shared by all jobs."""

    name = "mmcloud-opcenter"
    rule_sets = ("mmcloud",)
    markers = (*TROUBLE_MARKERS, LOGFMT_MARKER)
    message_start = r'time="[^"]{10,40}" level='
    is_shared = True
    is_in_utc = True

    def recognises(self, sample: FileSample) -> bool:
        return "autosave" not in sample.name and 'time="' in sample.text and bool(_TYPICAL_LINE.search(sample.text))

    def is_named(self, name: str) -> bool:
        return bool(re.fullmatch(r"opcenter\.log(?:\.\d+)?", name))

    def job_id_in(self, sample: FileSample) -> str:
        first, *others = _take_out_ids(sample.text.encode()).job_ids or [b""]
        return "" if others else first.decode()

    def new_collector(self, setting: CollectorSetting) -> Collector:
        return OpCenterCollector(setting)

    def parse(self, line: str) -> ParsedLine:
        """A line with its fields in its message, since they say which job and instance it is about."""
        fields = logfmt_line(line)
        return parse_fields(fields)._replace(message=fields.with_fields, fields=None) if fields else ParsedLine(line)


OPCENTER = OpCenterFormat()


@dataclass
class OpCenterExcerpt:
    """The lines of an opcenter.log that are about one job, and what they say of its end."""

    log: ScannedLog
    findings: dict[int, Finding] = field(default_factory=dict)
    """The job's lines, by line number."""
    matched_by_time: set[int] = field(default_factory=set)
    """The lines that name no job or instance, and were logged at the same moment as one of this job's."""
    contested: set[int] = field(default_factory=set)
    """The lines matched by time that are at least as near to another job's line."""
    status: str | None = None
    """The status with which the log says that the job completed."""
    ended: float | None = None
    """When the job ended, going by its events, or else by this log."""

    def blameable(self) -> list[Finding]:
        """The lines that may explain this job, those that name it first."""
        lines = sorted(self.findings.keys() - self.contested, key=lambda line: (line in self.matched_by_time, line))
        return [self.findings[line] for line in lines]


class _Tenancy(NamedTuple):
    """The period for which a job held an instance, in seconds since the epoch."""

    start: float
    end: float

    def ending_by(self, time: float) -> "_Tenancy":
        return _Tenancy(self.start, min(self.end, time))


def excerpt_for_job(log: ScannedLog, job_id: str, events: Sequence[Event], ended: float | None) -> OpCenterExcerpt:
    """Pick out the lines that name a job, those about its instances, and those logged at the same moment as either."""
    excerpt = OpCenterExcerpt(log, ended=ended)
    for finding in _findings_naming(log, job_id):
        excerpt.findings[finding.line] = finding
        if status := _final_status(finding):
            excerpt.status, excerpt.ended = status, ended or OPCENTER.seconds(finding.entry.stamp)
    for instance, tenancy in _tenancies(events, excerpt.ended).items():
        for finding in _findings_naming(log, instance):
            named_jobs = set(filter(_is_job_id, _JOB_OR_INSTANCE_ID.findall(finding.entry.message)))
            if named_jobs <= {job_id} and tenancy.start <= _time(finding) <= tenancy.end:
                excerpt.findings[finding.line] = finding
    for finding in list(excerpt.findings.values()):
        _add_neighbours(excerpt, finding)
    return excerpt


def job_count(log: ScannedLog) -> int:
    return log.collector_as(OpCenterCollector).blocks_by_job.count_keys()


def sole_job_id(log: ScannedLog) -> str | None:
    """The id of the job that the log names, if it names exactly one."""
    collector = log.collector_as(OpCenterCollector)
    blocks_of_first = collector.blocks_by_job.get(collector.first_job_id.encode())
    return collector.first_job_id if 0 < len(blocks_of_first) == len(collector.blocks_by_job) else None


def trouble_in(log: ScannedLog) -> str:
    """A sentence on the failed jobs, errors and warnings in a whole log. Empty if it has none."""
    collector = log.collector_as(OpCenterCollector)
    clauses = []
    if failed := len(collector.failed_jobs):
        clauses.append(f"{failed:,} of {formatting.count(job_count(log), 'job')} failed")
    counts = {"error": collector.levels[Level.ERROR], "warning": collector.levels[Level.WARNING]}
    if logged := [formatting.count(number, noun) for noun, number in counts.items() if number]:
        clauses.append(f"{formatting.listing(logged)} {'was' if sum(counts.values()) == 1 else 'were'} logged")
    return "; ".join(clauses)


def shares_instance(log: ScannedLog, events: Sequence[Event]) -> bool:
    """Whether the log names an instance that the events name too."""
    instances = {event.instance for event in events}
    return any(next(_findings_naming(log, instance), None) for instance in instances if instance)


class _IdsInText(NamedTuple):
    """The ids in some lines, and what is left of the lines."""

    job_ids: set[bytes]
    instances: set[bytes]
    rest: bytes


def _take_out_ids(text: bytes) -> _IdsInText:
    """The ids that `_JOB_OR_INSTANCE_ID` would find in some lines, but several times as fast."""
    around_jobs = _JOB_FIELD_IN_TEXT.split(text)
    around_instances = _INSTANCE_IN_TEXT.split(b"job=".join(around_jobs[::2]))
    rest = b"i-".join(around_instances[::2])
    found = _WORD_OF_ID_LENGTH.find_matches_as_indexes(b" " + rest.translate(_WORDS_MASKED), overlapping=True)
    words = {rest[start : start + _JOB_ID_LENGTH] for _, start, _ in found}
    bare_ids = (word for word in words if word.isalnum() and not word.isalpha())
    return _IdsInText({*around_jobs[1::2], *bare_ids}, set(around_instances[1::2]), rest)


@lru_cache
def _is_failure(status: bytes) -> bool:
    return outcome_of(status.decode()) is Outcome.FAILED


def _findings_naming(log: ScannedLog, id_: str) -> Iterator[Finding]:
    """The lines that name a job or an instance, in order."""
    collector, key = log.collector_as(OpCenterCollector), id_.encode(errors="replace")
    blocks = collector.blocks_by_job if _is_job_id(id_) else collector.blocks_by_instance
    for block in map(log.index.blocks.__getitem__, dict.fromkeys(blocks.get(key))):
        text = log.index.text(block)
        for index, _ in numbered(text, positions(text, key)):
            finding = log.finding(block.first + index)
            if id_ in _JOB_OR_INSTANCE_ID.findall(finding.entry.message):
                yield finding


def _final_status(finding: Finding) -> str | None:
    """The status with which a line says that a job completed, if it says so."""
    status = _STATUS.search(finding.entry.message) if _COMPLETION in finding.entry.message else None
    return status[1] if status else None


def _is_job_id(id_: str) -> bool:
    """Whether an id from the log is a job's, and not an instance's."""
    return not id_.startswith("i-")


def _time(finding: Finding) -> float:
    """A line's time. For a line with none it is NaN, with which every comparison is false."""
    return OPCENTER.seconds(finding.entry.stamp) or math.nan


def _tenancies(events: Sequence[Event], ended: float | None) -> dict[str, _Tenancy]:
    """When the job held each instance that its events name. Another job may have had it before, or got it after."""
    tenancies: dict[str, _Tenancy] = {}
    not_handed_over: set[str] = set()
    latest_end = (ended or math.inf) + _TENANCY_SLACK_SECONDS
    for event in events:
        if event.time is None:
            continue
        instance = event.instance
        if event.kind is EventKind.FLOATED:
            for old_instance in not_handed_over - {instance}:
                tenancies[old_instance] = tenancies[old_instance].ending_by(event.time + _HANDOVER_SECONDS)
            not_handed_over.clear()
        if instance:
            not_handed_over.add(instance)
            tenancy = tenancies.setdefault(instance, _Tenancy(event.time - _TENANCY_SLACK_SECONDS, latest_end))
            if event.kind is EventKind.RECLAIMED:
                tenancies[instance] = tenancy.ending_by(event.time + _TENANCY_SLACK_SECONDS)
    return tenancies


def _add_neighbours(excerpt: OpCenterExcerpt, own: Finding) -> None:
    """Add the lines around one of the job's own that were logged at the same moment, and name no job or instance."""
    for direction in (-1, 1):
        nameless = []
        for neighbour in _neighbours_at_same_moment(excerpt.log, own, direction):
            if not _JOB_OR_INSTANCE_ID.search(neighbour.entry.message):
                nameless.append(neighbour)
            elif neighbour.line not in excerpt.findings:  # it is another job's
                excerpt.contested |= {
                    finding.line
                    for finding in nameless
                    if _seconds_between(neighbour, finding) <= _seconds_between(own, finding)
                }
        excerpt.matched_by_time |= {finding.line for finding in nameless}
        excerpt.findings |= {finding.line: finding for finding in nameless}


def _seconds_between(one: Finding, other: Finding) -> float:
    return abs(_time(one) - _time(other))


def _neighbours_at_same_moment(log: ScannedLog, own: Finding, direction: int) -> Iterator[Finding]:
    """The lines above (-1) or below (1) a line, nearest first, for as long as they have nearly the same time."""
    for distance in range(1, _MAX_NEIGHBOURS + 1):
        line = own.line + direction * distance
        if not log.index.first <= line <= log.index.last:
            return
        time = OPCENTER.seconds(log.parsed_line(line).stamp)
        is_same_moment = time is not None and abs(time - _time(own)) <= _SAME_MOMENT_SECONDS
        if not is_same_moment:
            return
        yield log.finding(line)
