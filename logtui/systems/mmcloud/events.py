"""The format of job.events, whose lines are `2024-03-11T06:39:43.15: message`, and the events read from it."""

import re
from collections.abc import Iterator, Mapping, Sequence
from enum import Enum, auto
from typing import NamedTuple

from ahocorasick_rs import AhoCorasick

from logtui.logs.findings import Collector, CollectorSetting, Finding
from logtui.logs.log_format import FileSample, LogFormat
from logtui.logs.scanned_log import ScannedLog
from logtui.model import LineRef
from logtui.rules.matching import PatternList
from logtui.rules.rule import RulePattern
from logtui.support.caching import cached_by_message
from logtui.text.parsed_line import Level, ParsedLine
from logtui.text.timestamps import ISO_STAMP


class EventKind(Enum):
    """The step in a job's life that a line of job.events reports."""

    STATUS = auto()
    """The job's status changed."""
    TRIGGER = auto()
    """Something calls for a float: the instance is being taken away, or the job needs more memory."""
    RESIZE = auto()
    """A float to an instance of another size began. MMCloud calls this wave-riding."""
    CHECKPOINTED = auto()
    """The job was checkpointed."""
    CONSIDERED = auto()
    """An instance type was found that might suit the job, or was chosen for it."""
    CREATED = auto()
    """An instance was created for the job."""
    RECOVERING = auto()
    """The OpCenter is ready to recover the job."""
    FLOATED = auto()
    """The job was handed to its new instance, where it may still have to be restored."""
    REQUEUED = auto()
    """The job was queued to be started again."""
    RESUMED = auto()
    """A restore of the job began."""
    RESTORE_FAILED = auto()
    """A restore was reported to have failed."""
    RECLAIMED = auto()
    """An instance was given back."""
    CUT = auto()
    """Lines were left out here. This is the `...` of an excerpt, and not a line of MMCloud's."""


INSTANCE_ID = r"i-(?<!\wi-)[0-9a-f]{8,32}\b"
"""An instance's id. Starting with a literal, and not with a word's boundary, makes a search ten times as quick."""
_INSTANCE = re.compile(INSTANCE_ID)
_KIND_SOURCES = [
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
    (EventKind.CONSIDERED, r"Found candidate instance type|Determined instance params"),
    (EventKind.FLOATED, r"Job floated to instance(?: \S{1,40} \(\d{1,4} CPU/(?P<gigabytes>[\d.]{1,8}) GB\))?"),
    (EventKind.RESTORE_FAILED, r"Failed to (?:restore|wait container started|resume workload)"),
    (EventKind.RECLAIMED, r"Ready to reclaim (?:host|instance)"),
    (EventKind.CUT, r"^(?:\.{3}|…|⋯.*|\[(?:\.{3}|…)\])$"),
]
_KIND_PATTERNS = [(kind, re.compile(source)) for kind, source in _KIND_SOURCES]
"""The pattern for each kind of event. The first that matches wins, and its named groups become `Event.values`."""

_LINE_PREFIX = re.compile(rf"[ \t]{{0,16}}\[?({ISO_STAMP})\]?:? ?")
_ERROR = RulePattern(r"\b(?:[Ff]ailed|[Ee]rror|FailTo\w+|NoAvailableHost|CheckpointFailed|Timedout)\b|\(code: \d{4}\)")
_WARNING = RulePattern(r"is interr+upted|is preempted|rebalance recommendation|need more memory| is down|-> Cancel")
_LEVELS = PatternList([(_ERROR, Level.ERROR), (_WARNING, Level.WARNING)])
_TYPICAL_LINE = re.compile(
    rf"(?m)^[ \t]{{0,16}}{ISO_STAMP}: (?:Job (?:status changed|floated|is submitted)|Requeue job"
    rf"|Found previous container|Wave-riding|.{{0,200}}(?:{INSTANCE_ID}|\(code: \d{{4}}\)))"
)
_OWN_ID = re.compile(r": Requeue job (\w+)")
_TROUBLE_BETWEEN_THINNINGS = 5000
_TYPICAL_LITERALS = AhoCorasick([": Job ", "i-0", "(code", ": Req", ": Found p", ": Wave"])
"""Literals that are looked for first, so that most other files are never searched for `_TYPICAL_LINE`."""


class Event(NamedTuple):
    """A line of job.events that reports a step in the job's life, or trouble, or both."""

    place: LineRef
    time: float | None
    """The line's time, or else that of the nearest event above it that has one."""
    message: str
    kind: EventKind | None
    """The step that the line reports, or None if it only reports trouble."""
    values: Mapping[str, str]
    """What its kind's pattern captured, such as `before` and `status` for a change of status."""
    finding: Finding

    @property
    def instance(self) -> str | None:
        """The first instance id in the message."""
        match = _INSTANCE.search(self.message)
        return match[0] if match else None


class _CollectedEvent(NamedTuple):
    """An event, as far as its own line shows it."""

    finding: Finding
    kind: EventKind | None
    values: Mapping[str, str]


class EventsCollector(Collector):
    """A collector that keeps every step in the job's life, and the trouble between them."""

    def __init__(self, setting: CollectorSetting) -> None:
        super().__init__(setting)
        self.lines: list[_CollectedEvent] = []
        """The events so far. The list is appended to, and is replaced when a flood of trouble is thinned out."""
        self._trouble_since_thinning = 0

    def see(self, finding: Finding) -> None:
        super().see(finding)
        if step := _step_in(finding.entry.message):
            self.lines.append(_CollectedEvent(finding, *step))
        elif finding.entry.level or finding.rule:
            self.lines.append(_CollectedEvent(finding, None, {}))
            self._trouble_since_thinning += 1
        if self._trouble_since_thinning > _TROUBLE_BETWEEN_THINNINGS:
            kept = {each.line for each in self.findings}
            self.lines = [each for each in self.lines if each.kind or each.finding.line in kept]
            self._trouble_since_thinning = 0


@cached_by_message
def _step_in(message: str) -> tuple[EventKind, Mapping[str, str]] | None:
    """The kind of step that a message reports, if any, with what its pattern captures."""
    for kind, pattern in _KIND_PATTERNS:
        if match := pattern.search(message.strip()):
            return kind, {name: value for name, value in match.groupdict().items() if value}
    return None


@cached_by_message
def _level_of(message: str) -> Level:
    return next(_LEVELS.matching(message), Level.PLAIN)


class EventsFormat(LogFormat):
    """The format of job.events, the OpCenter's log of what happened to one job."""

    name = "mmcloud-events"
    rule_sets = ("mmcloud",)
    markers = (_ERROR.source, _WARNING.source, *(source for _, source in _KIND_SOURCES))
    message_start = r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.\d{1,3})?: (?=[A-Za-z])"
    is_in_utc = True

    def recognises(self, sample: FileSample) -> bool:
        is_likely = "autosave" not in sample.name and bool(_TYPICAL_LITERALS.find_matches_as_strings(sample.text))
        return is_likely and bool(_TYPICAL_LINE.search(sample.text))

    def is_named(self, name: str) -> bool:
        return bool(re.fullmatch(r"job\.events(?:\.\d+)?", name))

    def clues(self, sample: FileSample) -> tuple[str, ...]:
        """The first event's whole line, which only copies of the same job's events share, and then its instances."""
        first = re.search(rf"(?m)^\s*{ISO_STAMP}: .*", sample.text)
        return (first[0], *dict.fromkeys(_INSTANCE.findall(sample.text))) if first else ()

    def job_id_in(self, sample: FileSample) -> str:
        found = _OWN_ID.search(sample.text)
        return found[1] if found else ""

    def new_collector(self, setting: CollectorSetting) -> Collector:
        return EventsCollector(setting)

    def parse(self, line: str) -> ParsedLine:
        if prefix := _LINE_PREFIX.match(line):
            message = line[prefix.end() :]
            return ParsedLine(message, _level_of(message), prefix[1])
        # A line with no time is no error: it continues the one above, or is a title or a prompt in a paste.
        return ParsedLine(line, Level.WARNING if _WARNING.search(line) else Level.PLAIN)


EVENTS = EventsFormat()


def read_events(logs: list[ScannedLog]) -> list[Event]:
    """One job's events in order, which a rotation or a rewrite may have spread over several logs.

    The logs come oldest first. An event that is in several of them is taken from the newest.
    """
    events: list[Event] = []
    for log in reversed(logs):
        seen = {(event.time, event.message) for event in events}
        older = [event for event in events_after(log) if (event.time, event.message) not in seen]
        events = older + events
    if len(logs) > 1:
        events.sort(key=lambda event: event.time or 0)
    return events


def events_after(log: ScannedLog, known: Sequence[Event] = ()) -> Iterator[Event]:
    """The events of a log that come after the `known` ones, with which the log begins."""
    time = known[-1].time if known else None
    for finding, kind, values in log.collector_as(EventsCollector).lines[len(known) :]:
        time = EVENTS.seconds(finding.entry.stamp) or time
        yield Event(LineRef(log.name, finding.line), time, finding.entry.message, kind, values, finding)
