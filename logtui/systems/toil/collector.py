"""The collector that gathers what a leader log says of each try of each task.

The leader is the process that runs a workflow. It issues each task, which Toil calls a job, to a worker, and it quotes
the worker's log if the task fails.
"""

import re
import sys
from array import array
from bisect import bisect_left, insort
from dataclasses import dataclass
from operator import attrgetter
from typing import NamedTuple

from logtui.logs.findings import Collector, CollectorSetting, Finding
from logtui.rules.rule import RuleKind
from logtui.systems.toil.task_ids import TASK_MENTION, find_task_id, version_in
from logtui.text.numbers_by_key import NumbersByKey
from logtui.text.parsed_line import ParsedLine
from logtui.text.skimming import SkimmedLines
from logtui.verdict.kept_tries import FIRST_TRIES_KEPT

_BATCH_ID = re.compile(r"job batch system ID: (\d{1,12})")

# How the leader's messages about a failed try start.
_EXITED = "Job failed with exit value"
_LEFT_A_LOG = "The job seems to have left a log file"
_LEFT_NO_LOG = "No log file is present"
_RETRIES_REDUCED = "Due to failure we"
_FAILURES = (_EXITED, _LEFT_A_LOG, _LEFT_NO_LOG, _RETRIES_REDUCED)
_GAVE_UP = "is completely failed"
_GOT_MORE = "We have doubled the"
# How the messages start that introduce a quoted log, and the markers around it.
_SCHEDULER_LOG_HEADER = "The batch system left"
_WORKER_LOG_HEADER = "Log from job "
_ROUTINE_LOG_HEADER = "Received Toil worker log"
_QUOTE_START = "=========>"
_QUOTE_END = "<====="
_ISSUED = "Issued job "
_STARTED = "Running Toil version"
_FINISHED = "Finished toil run"
_STOPPED_SHORT = "stopped. Success: False"
_EXIT_REASON = "Exit reason"
TASKS_FAILED = "FailedJobsException"
COLLECTED_LINES = (
    *(*_FAILURES, _GAVE_UP, _GOT_MORE, _ISSUED, _STARTED, _FINISHED, _STOPPED_SHORT, TASKS_FAILED),
    *(_SCHEDULER_LOG_HEADER, _WORKER_LOG_HEADER, _ROUTINE_LOG_HEADER, _QUOTE_START, _QUOTE_END, "TOIL WORKER OUTPUT"),
)
"""The texts of which each line that the collector needs holds one."""
_TOIL_VERSION = re.compile(_STARTED + r" ([\d.]+\w*)")

_REPEAT_DISTANCE = 2
"""The most lines by which a log that carries every line twice may separate the two copies."""


class QuotedLog(NamedTuple):
    """The lines in which a leader log quotes a worker's or the scheduler's log."""

    first: int
    last: int | None
    """The last line, or None while the end of the quotation has not been seen."""


class TryKey(NamedTuple):
    """The identity of a try, which is the same in every log that mentions it."""

    task: str
    version: int | None
    batch_id: int | None


@dataclass(slots=True, eq=False)
class LeaderTry:
    """One try of one task, as far as one log shows it."""

    task: str
    """The task's id."""
    name: str
    version: int | None
    batch_id: int | None = None
    """The number under which the leader gave the try to the batch system."""
    first_line: int = 0
    """The first line that mentions the try."""
    issue_line: int | None = None
    """The line that issued the try, unless that is cut off."""
    stamp: str = ""
    """The timestamp of the first line that mentions the try."""
    restarts: int = 0
    """How many restarts of the workflow came before the try in this log."""
    failure_line: int | None = None
    """The first line that says that the try failed: None if none does, and 0 if only a worker's own file shows it."""
    exit_line: int | None = None
    """The line that gives the failed try's exit status."""
    reason_line: int | None = None
    """The line in which the leader gives a reason of its own for the failure, such as a time limit."""
    quoted_logs: tuple[QuotedLog, ...] = ()
    """The worker's log, and the scheduler's, where the leader quotes them."""
    got_more_resources: bool = False
    """Whether Toil answered the try's failure with more memory or time."""

    @property
    def key(self) -> TryKey:
        return TryKey(self.task, self.version, self.batch_id)


class TaskCollector(Collector):
    """A collector that also notes each try of each task, and how the workflow started and ended.

    The lines of quoted logs are not among its `findings`, since they are not the leader's own. Toil logs nothing when a
    try succeeds, so most tries are set aside as the number of the line that issues them, and read again if their task
    turns out to matter.
    """

    def __init__(self, setting: CollectorSetting) -> None:
        super().__init__(setting)
        self.tries: list[LeaderTry] = []
        """The tries of the tasks that are tracked: those that have failed, and the first since each start."""
        self.set_aside = NumbersByKey()
        """The lines that issue each of the other tasks."""
        self.revision = 0
        """A number that goes up whenever `tries` or the state of the workflow may have changed."""
        self.last_task_line = 0
        """The last line that is known to be about a try."""
        self.ending: Finding | None = None
        """The line that says how the workflow ended. None if it has not ended since it was last started."""
        self.has_stopped_short = False
        """Whether the leader has exited without success since it was last started, with an `ending` or without."""
        self.toil_version: str | None = None
        self.has_start = False
        """Whether the log begins at the start of a run of the workflow, and not in the middle of one."""
        self._restart_lines: list[int] = []
        self._issues_since_start = 0
        self._tracks_later_versions = False
        self._later_version_lines = array("I")
        """Those of the lines that were set aside that issue a task after its first version."""
        self._latest_by_task: dict[str, LeaderTry | None] = {}
        """The latest try of each tracked task, if it has one yet."""
        self._last_failed: LeaderTry | None = None
        self._awaiting_log: LeaderTry | None = None
        """The try that the next quoted log belongs to."""
        self._being_quoted: LeaderTry | None = None
        """The try whose quoted log has started and not yet ended."""
        self._next_log_is_routine = False
        """Whether the next quoted log is that of a task that went well, as at debug level."""
        self._cut_off_log: QuotedLog | None = None
        """The quoted log that an excerpt starts in the middle of."""

    @property
    def restarts(self) -> int:
        return len(self._restart_lines)

    @property
    def is_in_quoted_log(self) -> bool:
        return self._being_quoted is not None

    @property
    def _may_set_aside(self) -> bool:
        return self._issues_since_start > FIRST_TRIES_KEPT and not self.setting.keeps_every_try

    def track(self, task: str) -> LeaderTry | None:
        """Have all of a task's tries among `tries`, from the first on, and return the latest."""
        if task not in self._latest_by_task:
            self._latest_by_task[task] = None
            for line in self.set_aside.pop(task):
                self._add_issued(line, self.setting.parsed_line(line))
        return self._latest_by_task[task]

    def track_later_versions(self) -> None:
        """From now on, track each task that is ever issued after its first version."""
        self._tracks_later_versions = True
        for line in self._later_version_lines:
            self.track(find_task_id(self.setting.parsed_line(line).message))
        del self._later_version_lines[:]

    def see_skimmed(self, lines: SkimmedLines) -> None:
        self._end_quoted_log(lines.numbers[0] - 1)
        numbers, mentions = lines.with_task()
        tasks = [mention.partition(" ")[0] for mention in mentions]
        are_first = [mention.endswith(" v1") for mention in mentions]
        if numbers and self._may_set_aside and all(are_first) and self._latest_by_task.keys().isdisjoint(tasks):
            self.set_aside.add_all(zip(tasks, numbers, strict=True))
            self.last_task_line = numbers[-1]
        else:
            for line, task, is_first in zip(numbers, tasks, are_first, strict=True):
                self._see_issue(line, task, is_first_version=is_first)

    def see(self, finding: Finding) -> None:
        message = finding.entry.message
        if not message:  # a blank line does not end a quotation
            return
        if message[:1].isspace() or message.startswith(_QUOTE_START):
            self._see_quoted_line(finding)
            return
        self._end_quoted_log(finding.line - 1)
        if message.startswith(_QUOTE_END) and not self.tries and not self._next_log_is_routine:
            self._cut_off_log = QuotedLog(self.setting.first_line, finding.line - 1)
        super().see(finding)
        if message.startswith(_ISSUED):
            if mention := TASK_MENTION.search(message):
                self._see_issue(finding.line, mention["id"], is_first_version=mention["version"] in (None, "1"))
        elif message.startswith(_FAILURES):
            self._see_failure(finding)
        elif message.startswith((_SCHEDULER_LOG_HEADER, _WORKER_LOG_HEADER)):
            self._see_log_header(finding)
        elif message.endswith(_GAVE_UP):
            self._see_failure(finding)
        else:
            self._see_other(finding)
        if finding.kind is RuleKind.CAUSE:
            self._see_reason(finding)

    def _see_issue(self, line: int, task: str, *, is_first_version: bool) -> None:
        """Take in a line that issues a task, which is read only if the task is tracked."""
        self.last_task_line = line
        self._issues_since_start += 1
        is_tracked = task in self._latest_by_task or (self._tracks_later_versions and not is_first_version)
        if self._may_set_aside and not is_tracked:
            self.set_aside.add_all([(task, line)])
            if not is_first_version:
                self._later_version_lines.append(line)
        else:
            self.track(task)
            self._add_issued(line, self.setting.parsed_line(line))

    def _add_issued(self, line: int, entry: ParsedLine) -> None:
        """Start a try for the task that a line issues."""
        if mention := TASK_MENTION.search(entry.message):
            task_try = self._new_try(mention, line, entry)
            task_try.issue_line = line
            if batch_id := _BATCH_ID.search(entry.message):
                task_try.batch_id = int(batch_id[1])
            earlier = self._latest_by_task.get(task_try.task)
            # Some old logs carry every line twice.
            if not earlier or earlier.key != task_try.key:
                self._add(task_try)
                self.revision += 1

    def _see_failure(self, finding: Finding) -> None:
        """Mark the latest try of the task that a line names as failed, or a new try if its issue was cut off."""
        message = finding.entry.message
        if not (mention := TASK_MENTION.search(message)):
            return
        is_exit = message.startswith(_EXITED)
        task_try = self.track(mention["id"])
        # A second exit with no issue before it is another try's, unless it is so near as to be the same line again.
        if task_try is None or (
            is_exit and task_try.exit_line and finding.line - task_try.exit_line > _REPEAT_DISTANCE
        ):
            task_try = self._add(self._new_try(mention, finding.line, finding.entry))
            if self._cut_off_log and len(self.tries) == 1 and message.startswith(_RETRIES_REDUCED):
                task_try.quoted_logs = (self._cut_off_log,)
        if task_try.failure_line is None:
            task_try.failure_line = finding.line
        if is_exit and task_try.exit_line is None:
            task_try.exit_line = finding.line
        self._note_change(finding.line)
        self._last_failed = task_try
        self._next_log_is_routine = False
        self._awaiting_log = task_try if message.startswith((_EXITED, _LEFT_A_LOG)) else None

    def _see_reason(self, finding: Finding) -> None:
        """Tie a cause that the leader gives to the try that it names, or to the one whose exit it has just reported."""
        message = finding.entry.message
        if task_try := self._last_failed if message.startswith(_EXIT_REASON) else self.track(find_task_id(message)):
            task_try.reason_line = task_try.reason_line or finding.line
            self.revision += 1

    def _see_log_header(self, finding: Finding) -> None:
        """Decide which try the log that is about to be quoted belongs to, if any.

        A log that no failure announces is a repeat, a success at debug level, or the scheduler's own output.
        """
        if finding.entry.message.startswith(_SCHEDULER_LOG_HEADER):
            self._awaiting_log = self._last_failed
        elif self._next_log_is_routine:
            self._next_log_is_routine = False
        elif mention := TASK_MENTION.search(finding.entry.message):
            if (latest := self.track(mention["id"])) is None:  # an excerpt, such as the leader's final report alone
                self._awaiting_log = self._add(self._new_try(mention, finding.line, finding.entry))
                self._awaiting_log.failure_line = finding.line
                self._note_change(finding.line)
            elif self._awaiting_log:
                self._awaiting_log = latest

    def _see_other(self, finding: Finding) -> None:
        """Take in a line that neither issues a try nor fails one, such as the start or the end of the workflow."""
        message = finding.entry.message
        if message.startswith(_ROUTINE_LOG_HEADER):
            self._awaiting_log = None
            self._next_log_is_routine = True
        elif message.startswith(_GOT_MORE) and self._last_failed:
            self._last_failed.got_more_resources = True
        elif message.startswith(_FINISHED):
            self.ending = finding
        elif TASKS_FAILED in message:
            self.ending = self.ending or finding
        elif message.endswith(_STOPPED_SHORT):
            self.has_stopped_short = True
        elif version := _TOIL_VERSION.match(message):
            self.has_stopped_short = False
            self.toil_version = version[1]
            self._issues_since_start = 0
            if self.ending or self.tries:
                self.ending = None
                self._restart_lines.append(finding.line)
            else:
                self.has_start = True
        else:
            return
        self.revision += 1

    def _see_quoted_line(self, finding: Finding) -> None:
        """Start a quoted log at this line, or below it if it is the opening marker, if a try is waiting for one."""
        if self._awaiting_log and not self._being_quoted:
            task_try = self._being_quoted = self._awaiting_log
            self._awaiting_log = None
            first = finding.line + 1 if finding.entry.message.startswith("=") else finding.line
            task_try.quoted_logs = (*task_try.quoted_logs, QuotedLog(first, None))
            self._note_change(first)

    def _end_quoted_log(self, last: int) -> None:
        """End the quoted log that has started, if there is one, at this line."""
        if task_try := self._being_quoted:
            *earlier, current = task_try.quoted_logs
            task_try.quoted_logs = (*earlier, QuotedLog(current.first, max(current.first, last)))
            self._being_quoted = None
            self._note_change(last)

    def _note_change(self, line: int) -> None:
        """Note that a line has changed a tracked try."""
        self.revision += 1
        self.last_task_line = max(self.last_task_line, line)

    def _new_try(self, mention: re.Match[str], line: int, entry: ParsedLine) -> LeaderTry:
        # Names and timestamps are interned, since a great many tries share each.
        return LeaderTry(
            mention["id"],
            sys.intern(mention["name"] or ""),
            version_in(mention),
            first_line=line,
            stamp=sys.intern(entry.stamp),
            restarts=bisect_left(self._restart_lines, line),
        )

    def _add(self, task_try: LeaderTry) -> LeaderTry:
        insort(self.tries, task_try, key=attrgetter("first_line"))
        self._latest_by_task[task_try.task] = task_try
        return task_try
