"""The events in Snakemake's log, and the collector that gathers them.

Snakemake calls a task a job, and numbers the jobs of each run. A job's start and its failure are blocks: a heading, and
indented `name: value` fields below it.
"""

import re
import sys
from dataclasses import dataclass, field
from enum import Enum, auto

from logtui.diagnosis.findings import Collector, Finding
from logtui.patterns import lazy


class EventKind(Enum):
    """What a line, or a block, says has happened."""

    LAUNCHED = auto()
    """Snakemake has started. So has each copy of itself that it runs a job in."""
    PLANNED = auto()
    """It has listed the jobs to run, which such a copy does not."""
    SELECTED = auto()
    """It has chosen the next jobs. Versions before 8 do not say so."""
    STARTED = auto()
    SUBMITTED = auto()
    FINISHED = auto()
    FAILED = auto()
    OUTPUT_MISSING = auto()
    RESTARTED = auto()
    EXCEPTION = auto()
    INTERRUPTED = auto()
    GAVE_UP = auto()
    CRASHED = auto()
    """A traceback starts in Snakemake's own main function."""
    ALL_DONE = auto()
    RAN_NOTHING = auto()
    """It was asked to do something other than run jobs, such as a dry run."""
    CLOSED = auto()


@dataclass(slots=True, eq=False)
class Event:
    """One line or block."""

    kind: EventKind
    line: int
    last: int
    stamp: str
    """The latest timestamp above it. Timestamps have lines of their own."""
    fields: dict[str, str]
    """The block's fields, and the named groups of the line's pattern."""
    copied_logs: list[tuple[int, int]] = field(default_factory=list)
    """For a failure, the first and last line of each log that `--show-failed-logs` has copied below it."""


_RULE = r"(?P<rule>[^\s:,]{1,300})"
_HEADINGS = [
    (EventKind.STARTED, lazy(rf"^\s*(?:local)?(?:rule|checkpoint) {_RULE}:$")),
    (EventKind.FINISHED, lazy(r"^Finished job(?:id:)? (?P<jobid>\d+)")),
    (EventKind.SELECTED, lazy(r"^Execute \d+ jobs\.\.\.")),
    (EventKind.SUBMITTED, lazy(r"^Submitted job (?P<jobid>\d+) with external jobid '(?P<external>[^']{1,200})")),
    (
        EventKind.SUBMITTED,
        lazy(
            r"^Job (?P<jobid>\d+) has been submitted with \w+ jobid (?P<external>\S{1,200})"
            r"(?: \(log: (?P<log>.{1,1000})\))?"
        ),
    ),
    (EventKind.OUTPUT_MISSING, lazy(r"^Job (?:id: )?(?P<jobid>\d+) +completed successfully, but some output")),
    (EventKind.FAILED, lazy(rf"^\s*Error in rule {_RULE}(?::$|, jobid: (?P<jobid>\d+))")),
    (EventKind.RESTARTED, lazy(r"^Trying to restart job (?P<jobid>\d+)\.")),
    (EventKind.ALL_DONE, lazy(r"^(?P<total>\d+) of (?P=total) steps \(100%\) done|^Nothing to be done")),
    (EventKind.GAVE_UP, lazy(r"^Exiting because a job execution failed|^At least one job did not complete")),
    (EventKind.EXCEPTION, lazy(r"^(?P<of_job>RuleException):$")),
    (
        EventKind.EXCEPTION,
        lazy(r"^(?:[A-Z]\w{0,60}(?:Error|Exception)|Exception)(?::$| in (?:rule|file|line) .{1,1000}:$)"),
    ),
    (EventKind.EXCEPTION, lazy(r"^Error: Directory cannot be locked")),
    (
        EventKind.INTERRUPTED,
        lazy(r"^Terminating processes on user request|^Will exit after finishing currently|^Cancelling snakemake on"),
    ),
    (EventKind.CRASHED, lazy(r'^  File ".{0,1000}/snakemake/(?:__init__|cli)\.py", line \d+, in ')),
    (EventKind.LAUNCHED, lazy(r"^Building DAG of jobs")),
    (EventKind.PLANNED, lazy(r"^Job stats:")),
    (EventKind.RAN_NOTHING, lazy(r"^This was a dry-run|^Unlock(?:ing|ed) working directory|^Report created")),
    (EventKind.CLOSED, lazy(r"^Complete log(?:\(s\))?: ")),
]
_STARTED_WITH_MESSAGE = lazy(r"^\s*Job (?P<jobid>\d+): ")
"""How a job starts if its rule has a `message`, which takes the place of the block."""
_FIELD = lazy(r"^\s+(?P<name>jobid|output|log|wildcards|external_jobid|cluster_jobid): (?P<value>.+)")
_GROUP_MEMBERS = lazy(r"^\s+jobs:$")
"""The line below which the failure of a group of jobs lists them, in blocks like those with which they started."""
_USER = lazy(r"^  User: (?P<user>\S{1,100})$")
_VERSION = lazy(r"^\s+Snakemake version: (?P<version>\S{1,40})")
_COPIED_LOG = lazy(r"^\s*Logfile .{1,1000}:$")
_RULER = lazy(r"^\s*==========+$")
COLLECTED_LINES = (
    *(pattern.pattern for _, pattern in _HEADINGS),
    *(
        pattern.pattern
        for pattern in (_STARTED_WITH_MESSAGE, _FIELD, _GROUP_MEMBERS, _COPIED_LOG, _RULER, _USER, _VERSION)
    ),
)


class EventCollector(Collector):
    """A collector that also keeps every event, in order."""

    def __init__(self) -> None:
        super().__init__()
        self.events: list[Event] = []
        self.version = ""
        self.user = ""
        self._stamp = ""
        self._stamp_line = 0
        self._block: Event | None = None
        """The block that the next fields belong to."""
        self._loose_fields: dict[str, str] = {}
        """The fields since the last timestamp that are in no block, which are those of a group's failure."""
        self._is_in_failed_group = False
        self._copy_heading_line: int | None = None
        self._copy_ruler: Finding | None = None
        """The line that opened the copy of a log that is being read."""

    def see(self, finding: Finding) -> None:
        super().see(finding)
        message = finding.entry.message.rstrip()
        if self._is_copied(finding, message):
            return
        if finding.entry.stamp:
            self._stamp, self._stamp_line = finding.entry.stamp, finding.line
        if not message:
            self._block, self._loose_fields, self._is_in_failed_group = None, {}, False
        elif found := _FIELD.match(message):
            self._see_field(found, finding.line)
        elif _GROUP_MEMBERS.match(message):
            self._is_in_failed_group = True
        elif version := _VERSION.match(message):
            self.version = version["version"]
        elif (user := _USER.match(message)) and not self.version:  # the header names the user first
            self.user = user["user"]
        elif finding.line - self._stamp_line <= 1 and (found := _STARTED_WITH_MESSAGE.match(message)):
            self._add(EventKind.STARTED, found, finding.line)
        else:
            self._see_heading(message, finding.line)

    def _is_copied(self, finding: Finding, message: str) -> bool:
        """Whether a line belongs to a job's log that is copied into this one, between two equal rulers."""
        if opening := self._copy_ruler:
            if message == opening.entry.message.rstrip():
                self._copy_ruler = None
                failures = (event for event in reversed(self.events) if event.kind is EventKind.FAILED)
                if failure := next(failures, None):
                    failure.copied_logs.append((opening.line + 1, finding.line - 1))
            return True
        if _COPIED_LOG.match(message):
            self._copy_heading_line = finding.line
        elif self._copy_heading_line == finding.line - 1 and _RULER.match(message):
            self._copy_ruler = finding
        return self._copy_ruler is not None

    def _see_field(self, found: re.Match[str], line: int) -> None:
        name, value = sys.intern(found["name"]), found["value"]
        if self._block is None:
            self._loose_fields[name] = value
            return
        self._block.fields.setdefault(name, value)
        self._block.last = line

    def _see_heading(self, message: str, line: int) -> None:
        for kind, pattern in _HEADINGS:
            if found := pattern.match(message):
                is_failed_member = kind is EventKind.STARTED and self._is_in_failed_group and message[0].isspace()
                event = self._add(EventKind.FAILED if is_failed_member else kind, found, line)
                if is_failed_member and "log" in self._loose_fields:
                    event.fields["group_log"] = self._loose_fields["log"]
                self._block = event if kind in (EventKind.STARTED, EventKind.FAILED) else None
                return

    def _add(self, kind: EventKind, found: re.Match[str], line: int) -> Event:
        fields = {name: value for name, value in found.groupdict().items() if value}
        self.events.append(Event(kind, line, line, self._stamp, fields))
        return self.events[-1]
