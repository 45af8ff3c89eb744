"""opcenter.log, which tells of all jobs at once, and the lines of it that are one job's."""

import math
import re
from array import array
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import islice

from logtui.diagnosis.findings import Collector, Finding
from logtui.diagnosis.log_format import FileSample, LogFormat
from logtui.diagnosis.scanned_log import ScannedLog
from logtui.patterns import lazy
from logtui.systems.mmcloud.events import INSTANCE, Event, EventKind
from logtui.systems.plain.format import parse_logfmt
from logtui.text.parsed_line import ParsedLine
from logtui.text.timestamps import epoch_seconds

_IDS = lazy(rf"{INSTANCE}|(?:(?<=job=)|(?<=job=\"))\w+|\b(?=[a-zA-Z]*\d)[0-9a-zA-Z]{{21}}\b")
_STATUS = lazy(r"\bstatus=\"?([A-Z]\w+)")
_TELLING = lazy(
    rf'(?m)^[ \t]{{0,16}}time="[^"\n]{{10,40}}" level=\w+ msg='
    rf".{{0,2000}}(?:\(code: \d{{4}}\)|\binst={INSTANCE}|\bjob=\w{{21}}\b)"
)
_AFTERMATH_SECONDS = 60.0
_HANDOVER_SECONDS = 300.0
_SAME_MOMENT_SECONDS = 0.05
_NEIGHBOURS = 8


class OpCenterCollector(Collector):
    def __init__(self) -> None:
        super().__init__()
        self.lines_of: defaultdict[str, array[int]] = defaultdict(partial(array, "q"))

    def see(self, finding: Finding) -> None:
        for name in set(_IDS.findall(finding.entry.message)):
            self.lines_of[name].append(finding.line)


class OpCenterFormat(LogFormat):
    name = "mmcloud-opcenter"
    rule_sets = ("mmcloud",)
    needles = (b"",)
    is_shared = True
    collector = OpCenterCollector

    def recognises(self, sample: FileSample) -> bool:
        return "autosave" not in sample.name and 'time="' in sample.text and bool(_TELLING.search(sample.text))

    def is_named(self, name: str) -> bool:
        return bool(re.fullmatch(r"opcenter\.log(?:\.\d+)?", name))

    def parse(self, line: str) -> ParsedLine:
        return parse_logfmt(line) or ParsedLine(line)


OPCENTER = OpCenterFormat()


@dataclass
class OpCenterExcerpt:
    log: ScannedLog
    findings: dict[int, Finding] = field(default_factory=dict)
    by_time: set[int] = field(default_factory=set)
    """Lines that name no job or instance, and were logged at the same moment as one of this job's."""
    contested: set[int] = field(default_factory=set)
    """Those of `by_time` that are as near to another job's line."""
    status: str | None = None
    ended: float | None = None

    def blameable(self) -> list[Finding]:
        """The lines that may explain this job, those that name it first."""
        lines = sorted(self.findings.keys() - self.contested, key=lambda line: (line in self.by_time, line))
        return [self.findings[line] for line in lines]


def excerpt(log: ScannedLog, job_id: str, events: Sequence[Event], ended: float | None) -> OpCenterExcerpt:
    index = log.collector_as(OpCenterCollector).lines_of
    found = OpCenterExcerpt(log, ended=ended)
    for line in index.get(job_id, ()):
        finding = found.findings[line] = log.finding(line)
        if (status := _STATUS.search(finding.entry.message)) and "Job completed" in finding.entry.message:
            found.status, found.ended = status[1], ended or _time(finding)
    for instance, (start, end) in _tenancies(events, found.ended).items():
        for finding in map(log.finding, index.get(instance, ())):
            jobs = {name for name in _IDS.findall(finding.entry.message) if not name.startswith("i-")}
            if jobs <= {job_id} and start <= _time(finding) <= end:
                found.findings[finding.line] = finding
    for finding in list(found.findings.values()):
        _add_neighbours(found, finding)
    return found


def jobs_in(log: ScannedLog, most: int | None = None) -> list[str]:
    names = log.collector_as(OpCenterCollector).lines_of
    return list(islice((name for name in names if not name.startswith("i-")), most))


def only_job(log: ScannedLog, events: Sequence[Event]) -> str | None:
    """The one job that a piece of the log names, if the piece is pasted with the events or shares an instance."""
    jobs, names = jobs_in(log, 2), log.collector_as(OpCenterCollector).lines_of
    is_related = log.file.is_pasted or any(event.instance in names for event in events)
    return jobs[0] if len(jobs) == 1 and is_related else None


def _time(finding: Finding) -> float:
    return epoch_seconds(finding.entry.stamp) or math.nan


def _tenancies(events: Sequence[Event], ended: float | None) -> dict[str, tuple[float, float]]:
    """When the job held each instance that its events name. Another job may have had it before, or got it after."""
    held: dict[str, tuple[float, float]] = {}
    last = (ended or math.inf) + _AFTERMATH_SECONDS
    for event in events:
        if event.time is not None and event.step is EventKind.FLOATED:
            left = event.time + _HANDOVER_SECONDS
            held |= {name: (start, min(end, left)) for name, (start, end) in held.items() if name != event.instance}
        if event.time is not None and (instance := event.instance):
            start, end = held.get(instance, (event.time - _AFTERMATH_SECONDS, last))
            held[instance] = (
                start,
                min(end, event.time + _AFTERMATH_SECONDS) if event.step is EventKind.RECLAIMED else end,
            )
    return held


def _add_neighbours(found: OpCenterExcerpt, own: Finding) -> None:
    for direction in (-1, 1):
        nameless = []
        for neighbour in _same_moment(found.log, own, direction):
            if not _IDS.search(neighbour.entry.message):
                nameless.append(neighbour)
            elif neighbour.line not in found.findings:
                gap = partial(_gap, neighbour)
                found.contested |= {other.line for other in nameless if gap(other) <= _gap(own, other)}
        found.by_time |= {neighbour.line for neighbour in nameless}
        found.findings |= {neighbour.line: neighbour for neighbour in nameless}


def _gap(one: Finding, other: Finding) -> float:
    return abs(_time(one) - _time(other))


def _same_moment(log: ScannedLog, own: Finding, direction: int) -> Iterator[Finding]:
    for line in range(own.line + direction, own.line + direction * (_NEIGHBOURS + 1), direction):
        if not log.index.first <= line <= log.scanned:
            return
        stamp = epoch_seconds(log.entry(line).stamp)
        if stamp is None or not abs(stamp - _time(own)) <= _SAME_MOMENT_SECONDS:
            return
        yield log.finding(line)
