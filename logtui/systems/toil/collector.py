"""The collector that turns the lines of a leader log into the events of its tasks.

The leader is the process that runs a workflow. It issues each task, which Toil calls a job, to a worker, and it quotes
the worker's log if the task fails.
"""

import re
import sys
from array import array
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from logtui.logs.findings import Collector, CollectorSetting, Finding
from logtui.rules.rule import RuleKind
from logtui.systems.toil.task_ids import TASK_ID, TASK_MENTION, find_task_id, version_in
from logtui.text.skimming import SkimmedLines
from logtui.verdict.ledger import TaskAttempt, TaskEvent, TaskLedger, TaskState

# How the leader's messages about a failed attempt start.
_EXITED = "Job failed with exit value"
_LEFT_A_LOG = "The job seems to have left a log file"
_LEFT_NO_LOG = "No log file is present"
_RETRIES_REDUCED = "Due to failure we"
_FAILURES = (_EXITED, _LEFT_A_LOG, _LEFT_NO_LOG, _RETRIES_REDUCED)
_GAVE_UP = "is completely failed"
_CHECKPOINT_RETRIED = "is being restarted as a checkpoint"
_GOT_MORE = "We have doubled the"
# How the messages start that introduce a quoted log, and the markers around it.
_SCHEDULER_LOG_HEADER = "The batch system left"
_WORKER_LOG_HEADER = "Log from job "
_ROUTINE_LOG_HEADER = "Received Toil worker log"
_QUOTE_START = "=========>"
QUOTE_END = "<====="
_ISSUED = "Issued job "
_STARTED = "Running Toil version"
_FINISHED = "Finished toil run"
_STOPPED_SHORT = "stopped. Success: False"
EXIT_REASON = "Exit reason"
TASKS_FAILED = "FailedJobsException"
COLLECTED_LINES = (
    *(*_FAILURES, _GAVE_UP, _CHECKPOINT_RETRIED, _GOT_MORE, _ISSUED, _STARTED, _FINISHED, _STOPPED_SHORT, TASKS_FAILED),
    *(_SCHEDULER_LOG_HEADER, _WORKER_LOG_HEADER, _ROUTINE_LOG_HEADER, _QUOTE_START, QUOTE_END, "TOIL WORKER OUTPUT"),
)
"""The texts of which each line that the collector needs holds one."""
_TOIL_VERSION = re.compile(_STARTED + r" (?P<version>[\d.]+\w*)(?:\S* on host (?P<host>\S+)\.)?")
_BATCH_ID = re.compile(r"job batch system ID: (?P<id>\d{1,12})(?: and (?P<resources>.*))?")
# These patterns use dots where they can, since a character class takes six times as long to match.
_ROUTINE_ISSUE = (
    r"(?:\[.{19,32}\] \[MainThread\] \[I\] \[toil\.leader\] |)"
    rf"Issued job '.{{1,120}}' (?P<task>(?:{TASK_ID}) v\d++) with job batch system ID: "
)
_ROUTINE_WARNING = (
    r"(?:\[.{19,32}\] \[Thread-.{1,40}\] \[W\] \[toil\.statsAndLogging\] |)"
    r"Got message from job at time .{19}: Job '.{1,300}x more CPU than the requested "
)
_ROUTINE = re.compile(rf"\n(?:{_ROUTINE_ISSUE}|{_ROUTINE_WARNING}).*+".encode())
"""A line that issues an attempt, or the warning that an attempt has used more CPU than it asked for, as most may."""

_REPEAT_DISTANCE = 2
"""The most lines by which a log that carries every line twice may separate the two copies."""


class QuotedLog(NamedTuple):
    """The lines in which a leader log quotes a worker's or the scheduler's log."""

    first: int
    last: int | None
    """The last line, or None while the end of the quotation has not been seen."""


@dataclass(slots=True, eq=False)
class LeaderAttempt(TaskAttempt):
    """An attempt as far as one leader log shows it. Its `key` is its task's id."""

    version: int | None = None
    batch_id: int | None = None
    """The number under which the leader gave it to the batch system."""
    exit_line: int | None = None
    """The line that gives its exit status, if it failed."""
    reason_line: int | None = None
    """The line in which the leader gives a reason of its own for the failure, such as a time limit."""
    quoted_logs: tuple[QuotedLog, ...] = ()
    """The worker's log, and the scheduler's, where the leader quotes them."""
    got_more_resources: bool = False
    """Whether Toil answered its failure with more memory or time."""

    @property
    def identity(self) -> tuple[str, int | None, int | None]:
        """A value that is the same in every log that mentions this attempt."""
        return self.task, self.version, self.batch_id


class LeaderLedger(TaskLedger[LeaderAttempt]):
    """The attempts in one leader log. Toil logs nothing when one succeeds."""

    logs_success = False

    def __init__(self, setting: CollectorSetting) -> None:
        super().__init__(setting)
        self._keeps_later_versions = False
        self._later_version_lines = array("I")
        """The lines that issue a task after its first version, until such tasks are kept."""

    def see_issues(self, lines: Sequence[int], mentions: Sequence[str]) -> None:
        """Take in lines that issue attempts, with the task and version that each names, such as `ID v2`."""
        tasks = [mention.partition(" ")[0] for mention in mentions]
        for position in (position for position, mention in enumerate(mentions) if not mention.endswith(" v1")):
            if self._keeps_later_versions:
                self.keep(tasks[position])
            else:
                self._later_version_lines.append(lines[position])
        self.see_routine(lines, tasks)

    def keep_later_versions(self) -> None:
        """Keep each task that has been, or will be, issued after its first version."""
        self._keeps_later_versions = True
        for line in self._later_version_lines:
            self.keep(find_task_id(self.parsed_line(line).message))
        del self._later_version_lines[:]

    def read_routine(self, line: int) -> None:
        entry = self.parsed_line(line)
        if mention := TASK_MENTION.search(entry.message):
            attempt, batch = _new_attempt(mention, line), _BATCH_ID.search(entry.message)
            attempt.batch_id = int(batch["id"]) if batch else None
            earlier = self.latest(attempt.task)
            if not earlier or earlier.identity != attempt.identity:  # some old logs carry every line twice
                # A great many attempts share each of these texts.
                stamp, resources = sys.intern(entry.stamp), sys.intern((batch and batch["resources"]) or "")
                self.record(attempt, TaskEvent(TaskState.QUEUED, line, stamp, resources=resources))


class LeaderCollector(Collector):
    """A collector that also keeps a ledger of the tasks, and notes how the workflow started and ended.

    The lines of quoted logs are not among its `findings`, since they are not the leader's own.
    """

    routine = _ROUTINE

    def __init__(self, setting: CollectorSetting) -> None:
        super().__init__(setting)
        self.ledger = LeaderLedger(setting)
        self.last_task_line = 0
        """The last line that is known to be about an attempt."""
        self.ending: Finding | None = None
        """The line that says how the workflow ended. None if it has not ended since it was last started."""
        self.has_stopped_short = False
        """Whether the leader has exited without success since it was last started, with an `ending` or without."""
        self.has_given_up = False
        """Whether a task has run out of tries since the workflow, or a checkpoint in it, was last started."""
        self.toil_version = ""
        self.has_start = False
        """Whether the log begins at the start of a run of the workflow, and not in the middle of one."""
        self.restart_lines: list[int] = []
        self._last_failed: LeaderAttempt | None = None
        self._awaiting_log: LeaderAttempt | None = None
        """The attempt that the next quoted log belongs to."""
        self._being_quoted: LeaderAttempt | None = None
        """The attempt whose quoted log has started and not yet ended."""
        self._next_log_is_routine = False
        """Whether the next quoted log is that of a task that went well, as at debug level."""
        self._cut_off_log: QuotedLog | None = None
        """The quoted log that an excerpt starts in the middle of."""

    def restarts_before(self, attempt: LeaderAttempt) -> int:
        """How many restarts of the workflow this log shows above an attempt."""
        return bisect_left(self.restart_lines, attempt.first_line)

    def see_routine(self, lines: SkimmedLines) -> None:
        self._end_quoted_log(lines.firsts[0] - 1)
        numbers, mentions, _ = lines.with_task()
        if numbers:
            self.last_task_line = numbers[-1]
            self.ledger.see_issues(numbers, mentions)

    def see(self, finding: Finding) -> None:
        message = finding.entry.message
        if not message:  # a blank line does not end a quotation
            return
        if message[:1].isspace() or message.startswith(_QUOTE_START):
            self._see_quoted_line(finding)
            return
        self._end_quoted_log(finding.line - 1)
        if message.startswith(QUOTE_END) and not self.ledger.count and not self._next_log_is_routine:
            self._cut_off_log = QuotedLog(self.setting.first_line, finding.line - 1)
        super().see(finding)
        if message.startswith(_ISSUED):
            if mention := TASK_MENTION.search(message):
                self.last_task_line = finding.line
                self.ledger.see_issues([finding.line], [f"{mention['id']} v{mention['version'] or 1}"])
        elif message.startswith(_FAILURES):
            self._see_failure(finding)
        elif message.startswith((_SCHEDULER_LOG_HEADER, _WORKER_LOG_HEADER)):
            self._see_log_header(finding)
        elif message.endswith(_GAVE_UP):
            self.has_given_up = True
            self._see_failure(finding)
        else:
            self._see_other(finding)
        if finding.kind is RuleKind.CAUSE:
            self._see_reason(finding)

    def _see_failure(self, finding: Finding) -> None:
        """Fail the latest attempt at the task that a line names, or a new one if the line that issued it is cut off."""
        message = finding.entry.message
        if not (mention := TASK_MENTION.search(message)):
            return
        is_exit = message.startswith(_EXITED)
        attempt = self.ledger.latest(mention["id"])
        # A second exit with no issue before it is another attempt's, unless it is so near as to be the same line again.
        if attempt is None or (is_exit and attempt.exit_line and finding.line - attempt.exit_line > _REPEAT_DISTANCE):
            attempt = _new_attempt(mention, finding.line)
            if self._cut_off_log and not self.ledger.count and message.startswith(_RETRIES_REDUCED):
                attempt.quoted_logs = (self._cut_off_log,)
        if is_exit and attempt.exit_line is None:
            attempt.exit_line = finding.line
        self._fail(attempt, finding)
        self._last_failed = attempt
        self._next_log_is_routine = False
        self._awaiting_log = attempt if message.startswith((_EXITED, _LEFT_A_LOG)) else None

    def _fail(self, attempt: LeaderAttempt, finding: Finding) -> None:
        """Record a failure. Of the several lines that tell of one, the first counts."""
        self.ledger.record(attempt, attempt.ended or TaskEvent(TaskState.FAILED, finding.line, finding.entry.stamp))
        self.last_task_line = finding.line

    def _see_reason(self, finding: Finding) -> None:
        """Tie a cause that the leader gives to the attempt that it names, or to the one that has just exited."""
        message = finding.entry.message
        attempt = self._last_failed if message.startswith(EXIT_REASON) else self.ledger.latest(find_task_id(message))
        if attempt:
            attempt.reason_line = attempt.reason_line or finding.line
            self.ledger.record(attempt)

    def _see_log_header(self, finding: Finding) -> None:
        """Decide which attempt the log that is about to be quoted belongs to, if any.

        A log that no failure announces is a repeat, a success at debug level, or the scheduler's own output.
        """
        if finding.entry.message.startswith(_SCHEDULER_LOG_HEADER):
            self._awaiting_log = self._last_failed
        elif self._next_log_is_routine:
            self._next_log_is_routine = False
        elif mention := TASK_MENTION.search(finding.entry.message):
            if (latest := self.ledger.latest(mention["id"])) is None:  # an excerpt, such as the final report alone
                self._awaiting_log = _new_attempt(mention, finding.line)
                self._fail(self._awaiting_log, finding)
            elif self._awaiting_log:
                self._awaiting_log = latest

    def _see_other(self, finding: Finding) -> None:
        """Take in a line that neither issues an attempt nor fails one, such as the start or the end of the workflow."""
        message = finding.entry.message
        if message.startswith(_ROUTINE_LOG_HEADER):
            self._awaiting_log = None
            self._next_log_is_routine = True
        elif message.startswith(_GOT_MORE) and self._last_failed:
            self._last_failed.got_more_resources = True
        elif _CHECKPOINT_RETRIED in message:
            self.has_given_up = False
        elif message.startswith(_FINISHED):
            self.ending = finding
        elif TASKS_FAILED in message:
            self.ending = self.ending or finding
        elif message.endswith(_STOPPED_SHORT):
            self.has_stopped_short = True
        elif started := _TOIL_VERSION.match(message):
            self.has_stopped_short = self.has_given_up = False
            self.toil_version = started["version"]
            self.ledger.keep_next()
            if self.ending or self.ledger.count:
                self.ending = None
                self.restart_lines.append(finding.line)
            else:
                self.has_start = True
        else:
            return
        self.ledger.note_change()

    def _see_quoted_line(self, finding: Finding) -> None:
        """Take in a line of a quoted log, or its opening marker. The log is that of the attempt that awaits one."""
        entry = finding.entry
        if self._awaiting_log and not self._being_quoted:
            attempt = self._being_quoted = self._awaiting_log
            self._awaiting_log = None
            self.last_task_line = finding.line + 1 if entry.message.startswith("=") else finding.line
            attempt.quoted_logs = (*attempt.quoted_logs, QuotedLog(self.last_task_line, None))
            self.ledger.note_change(awaited_line=sys.maxsize)
        quoted = self._being_quoted
        if quoted and quoted.queued and (started := _TOIL_VERSION.match(entry.message.lstrip())):
            self.ledger.record(quoted, TaskEvent(TaskState.STARTED, finding.line, entry.stamp, started["host"] or ""))

    def _end_quoted_log(self, last: int) -> None:
        """End the quoted log that has started, if there is one, at this line."""
        if attempt := self._being_quoted:
            *earlier, current = attempt.quoted_logs
            attempt.quoted_logs = (*earlier, QuotedLog(current.first, max(current.first, last)))
            self._being_quoted = None
            self.last_task_line = max(self.last_task_line, last)
            self.ledger.note_change(awaited_line=last)


def _new_attempt(mention: re.Match[str], line: int) -> LeaderAttempt:
    task = mention["id"]
    return LeaderAttempt(task, task, sys.intern(mention["name"] or ""), line, version=version_in(mention))
