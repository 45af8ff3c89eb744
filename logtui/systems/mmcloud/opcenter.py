"""The format of opcenter.log, which covers all jobs at once, and the picking out of one job's lines from it."""

import math
import re
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import islice
from typing import NamedTuple

from logtui import formatting
from logtui.diagnosis.findings import Collector, Finding
from logtui.diagnosis.log_format import FileSample, LogFormat
from logtui.diagnosis.scanned_log import ScannedLog
from logtui.model import Outcome
from logtui.patterns import lazy
from logtui.rules.rule import RuleKind
from logtui.systems.mmcloud.events import INSTANCE_ID, Event, EventKind
from logtui.systems.mmcloud.history import outcome_of
from logtui.systems.plain.format import parse_logfmt
from logtui.text.parsed_line import Level, ParsedLine

_JOB_OR_INSTANCE_ID = lazy(rf"{INSTANCE_ID}|(?:(?<=job=)|(?<=job=\"))\w+|\b(?=[a-zA-Z]*\d)[0-9a-zA-Z]{{21}}\b")
_STATUS = lazy(r"\bstatus=\"?([A-Z]\w+)")
_TYPICAL_LINE = lazy(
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
    """A collector that keeps only an index of the lines that name each job and each instance, and a few counts."""

    def __init__(self) -> None:
        super().__init__()
        self.lines_by_id: defaultdict[str, array[int]] = defaultdict(partial(array, "q"))
        self.failed_jobs: set[str] = set()
        """The ids of the jobs whose last completion was a failure."""
        self.levels: Counter[Level] = Counter()
        """How many errors and warnings there are, without the harmless ones."""

    def see(self, finding: Finding) -> None:
        ids = set(_JOB_OR_INSTANCE_ID.findall(finding.entry.message))
        for id_ in ids:
            self.lines_by_id[id_].append(finding.line)
        if status := _final_status(finding):
            if outcome_of(status) is Outcome.FAILED:
                self.failed_jobs.update(filter(_is_job_id, ids))
            else:
                self.failed_jobs -= ids
        elif finding.entry.level and finding.kind is not RuleKind.HARMLESS:
            self.levels[finding.entry.level] += 1


class OpCenterFormat(LogFormat):
    """The format of opcenter.log, the server's own log, which is in logfmt and is shared by all jobs."""

    name = "mmcloud-opcenter"
    rule_sets = ("mmcloud",)
    markers = ("",)  # any line may name a job, so all are parsed
    is_shared = True
    is_in_utc = True
    collector = OpCenterCollector

    def recognises(self, sample: FileSample) -> bool:
        return "autosave" not in sample.name and 'time="' in sample.text and bool(_TYPICAL_LINE.search(sample.text))

    def is_named(self, name: str) -> bool:
        return bool(re.fullmatch(r"opcenter\.log(?:\.\d+)?", name))

    def parse(self, line: str) -> ParsedLine:
        return parse_logfmt(line) or ParsedLine(line)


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
    lines_by_id = log.collector_as(OpCenterCollector).lines_by_id
    excerpt = OpCenterExcerpt(log, ended=ended)
    for finding in map(log.finding, lines_by_id.get(job_id, ())):
        excerpt.findings[finding.line] = finding
        if status := _final_status(finding):
            excerpt.status, excerpt.ended = status, ended or _time(finding)
    for instance, tenancy in _tenancies(events, excerpt.ended).items():
        for finding in map(log.finding, lines_by_id.get(instance, ())):
            named_jobs = set(filter(_is_job_id, _JOB_OR_INSTANCE_ID.findall(finding.entry.message)))
            if named_jobs <= {job_id} and tenancy.start <= _time(finding) <= tenancy.end:
                excerpt.findings[finding.line] = finding
    for finding in list(excerpt.findings.values()):
        _add_neighbours(excerpt, finding)
    return excerpt


def job_ids_in(log: ScannedLog, limit: int | None = None) -> list[str]:
    return list(islice(filter(_is_job_id, log.collector_as(OpCenterCollector).lines_by_id), limit))


def sole_job_id(log: ScannedLog) -> str | None:
    """The id of the job that the log names, if it names exactly one."""
    job_ids = job_ids_in(log, limit=2)
    return job_ids[0] if len(job_ids) == 1 else None


def trouble_in(log: ScannedLog) -> str:
    """A sentence on the failed jobs, errors and warnings in a whole log. Empty if it has none."""
    collector = log.collector_as(OpCenterCollector)
    clauses = []
    if failed := len(collector.failed_jobs):
        clauses.append(f"{failed:,} of {formatting.count(len(job_ids_in(log)), 'job')} failed")
    counts = {"error": collector.levels[Level.ERROR], "warning": collector.levels[Level.WARNING]}
    if logged := [formatting.count(number, noun) for noun, number in counts.items() if number]:
        clauses.append(f"{formatting.listing(logged)} {'was' if sum(counts.values()) == 1 else 'were'} logged")
    return "; ".join(clauses)


def shares_instance(log: ScannedLog, events: Sequence[Event]) -> bool:
    """Whether the log names an instance that the events name too."""
    lines_by_id = log.collector_as(OpCenterCollector).lines_by_id
    return any(event.instance in lines_by_id for event in events)


def _final_status(finding: Finding) -> str | None:
    """The status with which a line says that a job completed, if it says so."""
    status = _STATUS.search(finding.entry.message) if "Job completed" in finding.entry.message else None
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
    latest_end = (ended or math.inf) + _TENANCY_SLACK_SECONDS
    for event in events:
        if event.time is None:
            continue
        instance = event.instance
        if event.kind is EventKind.FLOATED:
            for old_instance in tenancies.keys() - {instance}:
                tenancies[old_instance] = tenancies[old_instance].ending_by(event.time + _HANDOVER_SECONDS)
        if instance:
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
        if not log.index.first <= line <= log.last_scanned_line:
            return
        time = OPCENTER.seconds(log.parsed_line(line).stamp)
        is_same_moment = time is not None and abs(time - _time(own)) <= _SAME_MOMENT_SECONDS
        if not is_same_moment:
            return
        yield log.finding(line)
