"""The collector that reads the events in Snakemake's log, and sorts them into runs."""

import re
import sys

from logtui.logs.findings import Collector, CollectorSetting, Finding
from logtui.systems.snakemake.events import Event, EventKind
from logtui.systems.snakemake.runs import Run, RunSplitter

_RULE = r"(?P<rule>[^\s:,]{1,300})"
_HEADINGS = [
    (EventKind.STARTED, re.compile(rf"^\s*(?:local)?(?:rule|checkpoint) {_RULE}:$")),
    (EventKind.FINISHED, re.compile(r"^Finished job(?:id:)? (?P<jobid>\d+)")),
    (EventKind.SELECTED, re.compile(r"^Execute \d+ jobs\.\.\.")),
    (EventKind.SUBMITTED, re.compile(r"^Submitted job (?P<jobid>\d+) with external jobid '(?P<external>[^']{1,200})")),
    (
        EventKind.SUBMITTED,
        re.compile(
            r"^Job (?P<jobid>\d+) has been submitted with \w+ jobid (?P<external>\S{1,200})"
            r"(?: \(log: (?P<log>.{1,1000})\))?"
        ),
    ),
    (EventKind.OUTPUT_MISSING, re.compile(r"^Job (?:id: )?(?P<jobid>\d+) +completed successfully, but some output")),
    (EventKind.FAILED, re.compile(rf"^\s*Error in rule {_RULE}(?::$|, jobid: (?P<jobid>\d+))")),
    (EventKind.RESTARTED, re.compile(r"^Trying to restart job (?P<jobid>\d+)\.")),
    (EventKind.ALL_DONE, re.compile(r"^(?P<total>\d+) of (?P=total) steps \(100%\) done|^Nothing to be done")),
    (EventKind.GAVE_UP, re.compile(r"^Exiting because a job execution failed|^At least one job did not complete")),
    (EventKind.EXCEPTION, re.compile(r"^(?P<of_job>RuleException):$")),
    (
        EventKind.EXCEPTION,
        re.compile(r"^(?:[A-Z]\w{0,60}(?:Error|Exception)|Exception)(?::$| in (?:rule|file|line) .{1,1000}:$)"),
    ),
    (EventKind.EXCEPTION, re.compile(r"^Error: Directory cannot be locked")),
    (
        EventKind.INTERRUPTED,
        re.compile(
            r"^Terminating processes on user request|^Will exit after finishing currently|^Cancelling snakemake on"
        ),
    ),
    (EventKind.CRASHED, re.compile(r'^  File ".{0,1000}/snakemake/(?:__init__|cli)\.py", line \d+, in ')),
    (EventKind.LAUNCHED, re.compile(r"^Building DAG of jobs")),
    (EventKind.PLANNED, re.compile(r"^Job stats:")),
    (EventKind.RAN_NOTHING, re.compile(r"^This was a dry-run|^Unlock(?:ing|ed) working directory|^Report created")),
    (EventKind.CLOSED, re.compile(r"^Complete log(?:\(s\))?: ")),
]
_STARTED_WITH_MESSAGE = re.compile(r"^\s*Job (?P<jobid>\d+): ")
"""How a job starts if its rule has a `message`, which takes the place of the block."""
_FIELD = re.compile(r"^\s+(?P<name>jobid|output|log|wildcards|external_jobid|cluster_jobid): (?P<value>.+)")
_GROUP_MEMBERS = re.compile(r"^\s+jobs:$")
"""The line below which the failure of a group of jobs lists them, in blocks like those with which they started."""
_USER = re.compile(r"^  User: (?P<user>\S{1,100})$")
_VERSION = re.compile(r"^\s+Snakemake version: (?P<version>\S{1,40})")
_COPIED_LOG = re.compile(r"^\s*Logfile .{1,1000}:$")
_RULER = re.compile(r"^\s*==========+$")
_ROUTINE_EVENTS = (EventKind.SELECTED, EventKind.STARTED, EventKind.SUBMITTED, EventKind.FINISHED)
COLLECTED_LINES = (
    *(pattern.pattern for _, pattern in _HEADINGS),
    *(
        pattern.pattern
        for pattern in (_STARTED_WITH_MESSAGE, _FIELD, _GROUP_MEMBERS, _COPIED_LOG, _RULER, _USER, _VERSION)
    ),
)


class EventCollector(Collector):
    """A collector that also follows each run, and each try of its jobs."""

    def __init__(self, setting: CollectorSetting) -> None:
        super().__init__(setting)
        self.first_event_line: int | None = None
        self.last_trouble_line = 0
        """The last line of an event that is not part of the routine of jobs."""
        self.version = ""
        self.user = ""
        self._stamp = ""
        self._stamp_line = 0
        self._block: Event | None = None
        """The block that the next fields belong to."""
        self._waiting_block: Event | None = None
        """The same block, while the runs have not been given it because fields that they need may follow."""
        self._is_block_early = False
        """Whether the block was given to the runs only because the log ended there."""
        self._last_failure: Event | None = None
        self._splitter = RunSplitter(setting)
        self._loose_fields: dict[str, str] = {}
        """The fields since the last timestamp that are in no block, which are those of a group's failure."""
        self._is_in_failed_group = False
        self._copy_heading_line: int | None = None
        self._copy_ruler: Finding | None = None
        """The line that opened the copy of a log that is being read."""

    def runs(self, *, is_at_end: bool) -> list[Run]:
        """The runs so far, oldest first. At the end of the log, a failure's block is taken to be complete."""
        if is_at_end and self._waiting_block and self._waiting_block.kind is EventKind.FAILED:
            self._pass_on_block()
            self._is_block_early = True
        return self._splitter.runs

    def see(self, finding: Finding) -> None:
        super().see(finding)
        message = finding.entry.message.rstrip()
        if self._is_copied(finding, message):
            return
        if finding.entry.stamp:
            self._stamp, self._stamp_line = finding.entry.stamp, finding.line
        if not message:
            self._pass_on_block()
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
            self._splitter.see(self._new_event(EventKind.STARTED, found, finding.line))
        else:
            self._see_heading(message, finding.line)

    def _is_copied(self, finding: Finding, message: str) -> bool:
        """Whether a line belongs to a job's log that is copied into this one, between two equal rulers."""
        if opening := self._copy_ruler:
            if message == opening.entry.message.rstrip():
                self._copy_ruler = None
                if self._last_failure:
                    self._last_failure.copied_logs.append((opening.line + 1, finding.line - 1))
                    self.last_trouble_line = finding.line
            return True
        if _COPIED_LOG.match(message):
            self._copy_heading_line = finding.line
        elif self._copy_heading_line == finding.line - 1 and _RULER.match(message):
            self._copy_ruler = finding
        return self._copy_ruler is not None

    def _see_field(self, found: re.Match[str], line: int) -> None:
        name, value = sys.intern(found["name"]), found["value"]
        if (block := self._block) is None:
            self._loose_fields[name] = value
            return
        block.fields.setdefault(name, value)
        block.last = line
        if block.kind is EventKind.FAILED:
            self.last_trouble_line = line
            if self._is_block_early and (name == "jobid" or (name, block.fields.get("jobid", "0")) == ("output", "0")):
                self.must_start_again = True  # it may have been taken for another job's
            elif not self._waiting_block:
                self._splitter.runs[-1].see_more_of_failure(block)
        elif not self._waiting_block:
            self._splitter.runs[-1].see_more_of_start(block)
        elif name == "jobid":
            self._pass_on_block()

    def _see_heading(self, message: str, line: int) -> None:
        for kind, pattern in _HEADINGS:
            if found := pattern.match(message):
                is_failed_member = kind is EventKind.STARTED and self._is_in_failed_group and message[0].isspace()
                event = self._new_event(EventKind.FAILED if is_failed_member else kind, found, line)
                if is_failed_member and "log" in self._loose_fields:
                    event.fields["group_log"] = self._loose_fields["log"]
                self._block = self._waiting_block = event if kind in (EventKind.STARTED, EventKind.FAILED) else None
                if not self._block:
                    self._splitter.see(event)
                return

    def _new_event(self, kind: EventKind, found: re.Match[str], line: int) -> Event:
        self._pass_on_block()
        self._block, self._is_block_early = None, False
        event = Event(kind, line, line, self._stamp, {name: text for name, text in found.groupdict().items() if text})
        self.first_event_line = self.first_event_line or line
        if kind not in _ROUTINE_EVENTS:
            self.last_trouble_line = line
        if kind is EventKind.FAILED:
            self._last_failure = event
        return event

    def _pass_on_block(self) -> None:
        if self._waiting_block:
            self._splitter.see(self._waiting_block)
            self._waiting_block = None
