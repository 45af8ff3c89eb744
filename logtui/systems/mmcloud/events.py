"""job.events: `2024-03-11T06:39:43.15: message`."""

import re
from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from logtui.diagnosis.findings import Collector, Finding
from logtui.diagnosis.log_format import FileSample, LogFormat
from logtui.diagnosis.scanned_log import ScannedLog
from logtui.model import LineRef
from logtui.patterns import lazy
from logtui.text.parsed_line import Level, ParsedLine
from logtui.text.timestamps import ISO_STAMP, epoch_seconds


class EventKind(Enum):
    STATUS = auto()
    TRIGGER = auto()
    RESIZE = auto()
    CHECKPOINTED = auto()
    CONSIDERED = auto()
    CREATED = auto()
    RECOVERING = auto()
    FLOATED = auto()
    REQUEUED = auto()
    RESUMED = auto()
    RESTORE_FAILED = auto()
    RECLAIMED = auto()
    CUT = auto()


INSTANCE = r"\bi-[0-9a-f]{8,32}\b"
_STEPS = [
    (EventKind.STATUS, r"Job status changed: \[(?P<before>\w+) ?-> ?(?P<status>\w+)\]"),
    (EventKind.RESUMED, r"Found previous container (?P<container>\w+).{0,40}ready to resume"),
    (EventKind.REQUEUED, r"Requeue job (?P<job>\w+)"),
    (EventKind.TRIGGER, r"\b(?P<why>is interr+upted|is preempted|rebalance recommendation|need more memory)"),
    (EventKind.RESIZE, r"Wave-riding from CPU (?P<cpu>\d+ -> \d+), mem (?P<memory>\d+ -> \d+)"),
    (EventKind.CHECKPOINTED, r" are checkpointed"),
    (
        EventKind.CREATED,
        r"Created instance \S+?\((?P<type>[\w.]+(?:-\w+)*?)(?:-(?:Spot|OnDemand))?\)(?: at (?P<zone>[\w-]+))?",
    ),
    (EventKind.RECOVERING, r"Ready to recover (?:workload|.{0,60}Checkpointed:true)"),
    (EventKind.CONSIDERED, r"Found candidate instance type"),
    (EventKind.FLOATED, r"Job floated to instance"),
    (EventKind.RESTORE_FAILED, r"Failed to (?:restore|wait container started|resume workload)"),
    (EventKind.RECLAIMED, r"Ready to reclaim (?:host|instance)"),
    (EventKind.CUT, r"^(?:\.{3}|…|⋯.*|\[(?:\.{3}|…)\])$"),
]
_STEP_PATTERNS = [(step, re.compile(pattern)) for step, pattern in _STEPS]
_LINE = lazy(rf"[ \t]{{0,16}}\[?({ISO_STAMP})\]?:? ?")
_ERROR = lazy(r"\b(?:[Ff]ailed|[Ee]rror|FailTo\w+|NoAvailableHost|CheckpointFailed|Timedout)\b")
_WARNING = lazy(r"is interr+upted|is preempted|rebalance recommendation|need more memory| is down|-> Cancel")
_TELLING = lazy(
    rf"(?m)^[ \t]{{0,16}}{ISO_STAMP}: (?:Job (?:status changed|floated|is submitted)|Requeue job"
    rf"|Found previous container|Wave-riding|.{{0,200}}(?:{INSTANCE}|\(code: \d{{4}}\)))"
)


class Event(NamedTuple):
    place: LineRef
    time: float | None
    message: str
    step: EventKind | None
    values: dict[str, str]
    finding: Finding

    @property
    def instance(self) -> str | None:
        found = re.search(INSTANCE, self.message)
        return found[0] if found else None


class EventsCollector(Collector):
    def __init__(self) -> None:
        super().__init__()
        self.steps: dict[int, tuple[Finding, EventKind, dict[str, str]]] = {}

    def see(self, finding: Finding) -> None:
        super().see(finding)
        message = finding.entry.message.strip()
        for step, pattern in _STEP_PATTERNS:
            if found := pattern.search(message):
                self.steps[finding.line] = finding, step, {k: v for k, v in found.groupdict().items() if v}
                break


class EventsFormat(LogFormat):
    name = "mmcloud-events"
    rule_sets = ("mmcloud",)
    needles = (
        *(b"ailed", b"rror", b"Job ", b"Requeue", b"Found previous", b"rupted", b"preempted", b"rebalance", b"memory"),
        *(b"Wave-riding", b"checkpointed", b"Created instance", b"Ready to rec", b"snapshots", b"is down", b"code: "),
        *(b"limit", b"Limit", b"Unsupported", b"candidate", b"...", "…".encode(), "⋯".encode()),
    )
    collector = EventsCollector

    def recognises(self, sample: FileSample) -> bool:
        is_likely = "autosave" not in sample.name and any(
            sign in sample.text for sign in (": Job ", "i-0", "(code", ": Req", ": Found p", ": Wave")
        )
        return is_likely and bool(_TELLING.search(sample.text))

    def is_named(self, name: str) -> bool:
        return bool(re.fullmatch(r"job\.events(?:\.\d+)?", name))

    def clues(self, sample: FileSample) -> tuple[str, ...]:
        first = re.search(rf"(?m)^\s*{ISO_STAMP}: .*", sample.text)
        return (first[0],) if first else ()

    def parse(self, line: str) -> ParsedLine:
        prefix = _LINE.match(line)
        message = line[prefix.end() :] if prefix else line
        # A line with no time goes on from the one above, or is a title or a prompt in a paste.
        level = Level.ERROR if prefix and _ERROR.search(message) else Level.PLAIN
        return ParsedLine(
            message, level or (Level.WARNING if _WARNING.search(message) else level), prefix[1] if prefix else ""
        )


EVENTS = EventsFormat()


def read_events(logs: list[ScannedLog]) -> list[Event]:
    """One job's steps and trouble, which a rotation or a rewrite may have spread over several logs."""
    events: list[Event] = []
    for log in reversed(logs):
        told = {(event.time, event.message) for event in events}
        events[:0] = (event for event in _events_of(log) if (event.time, event.message) not in told)
    return sorted(events, key=lambda event: event.time or 0) if len(logs) > 1 else events


def _events_of(log: ScannedLog) -> Iterator[Event]:
    collector = log.collector_as(EventsCollector)
    findings = {finding.line: finding for finding in collector.findings}
    time = None
    for line in sorted(findings.keys() | collector.steps.keys()):
        finding, step, values = collector.steps.get(line) or (findings[line], None, {})
        time = epoch_seconds(finding.entry.stamp) or time
        yield Event(LineRef(log.name, line), time, finding.entry.message, step, values, finding)
