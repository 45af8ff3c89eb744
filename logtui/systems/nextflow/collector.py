"""The collector that turns Nextflow's log or console output into the events of its tasks, and of the run."""

import re
import sys
from collections import defaultdict, deque
from dataclasses import dataclass

from logtui.logs.findings import Collector, CollectorSetting, Finding
from logtui.model import Outcome
from logtui.systems.nextflow.format import CONSOLE_ERROR, HASH
from logtui.text.parsed_line import ParsedLine
from logtui.text.skimming import SkimmedLines
from logtui.verdict.ledger import TaskAttempt, TaskEvent, TaskLedger, TaskState

_WORK_FOLDER = r"(?P<folder>.{0,1000}?/(?P<hash>" + HASH + r")[0-9a-f]{24})\b"

_SUBMITTED = re.compile(rf"^\[(?P<hash>{HASH})\] (?:Submitted process|(?P<again>Re-submitted process)) > (?P<name>.*)")
_SUBMITTED_FOR_AGENT = re.compile(rf"^\[PROCESS (?P<hash>{HASH})\] (?P<again>)(?P<name>.*)")
"""How the console's agent mode, which has lines of its own, starts an attempt. It does not tell of retries."""
_GIVEN_JOB_ID = re.compile(
    rf"\] submitted process .{{0,1000}} > jobId: (?P<job_id>[^;]{{1,200}}); workDir: {_WORK_FOLDER}"
)
_COMPLETED = re.compile(
    r"^Task completed > TaskHandler\[(?:jobId: (?P<job_id>[^;]{1,200}); )?id: \d+; name: (?P<name>.{0,1000}?); "
    rf"status: \w+; exit: (?P<status>[\d-]+); error: (?P<error>.{{0,2000}}?); workDir: {_WORK_FOLDER}"
)
_NOTE = re.compile(rf"^\[(?P<hash>{HASH})\] NOTE: ")
_NAME_IN_REASON = re.compile(r"(?:[Pp]rocess|Task) [`'](?P<name>.{1,1000}?)[`'](?: |$)")
_NO_HOST = re.compile(r"float-job-id: (?P<job_id>\w+), float status: NOAVAILABLEHOST")
_ERROR_BLOCK = re.compile(r"^(?:ERROR ~ )?Error executing process > '(?P<name>.*)'")
_ERROR_BLOCK_PART = re.compile(r"^(?:Caused by|Command executed|Command exit status):$")
"""The headings by which an error block is known in an excerpt that lacks its first line."""
_BANNER = re.compile(r"N E X T F L O W +~ +version (?P<version>\S{1,40})")
_RUN_NAME = re.compile(r"^Launching `(?P<pipeline>.{1,1000})` \[(?P<name>[\w-]{1,100})\]")
_WORK_ROOT = re.compile(r"^(?:Work-dir:|\[WORKDIR\]) (?P<path>.{1,1000}?)(?: \[[^\]]{0,100}\])?\s*$")
_ABORTED = re.compile(r"^Session aborted -- Cause:|^Execution cancelled -- |^Operation aborted$")
_SCRIPT_POINTER = re.compile(r"^ ?-- Check script '")
"""What follows a script's error on the console, where the error itself may have no mark."""
_FAILS_ON_IGNORED = re.compile(r"^Setting fail-on-ignore flag")
_ENDED = re.compile(
    r"^> Execution complete -- Goodbye|^Completed at: |\] Pipeline completed successfully|^\[SUCCESS\] completed="
)
_EXITED = re.compile(r"^\[FAILED\] completed=")
"""The last line in agent mode if any attempt has failed, even one that the run got past."""
_TASK_LINES = (_SUBMITTED, _SUBMITTED_FOR_AGENT, _GIVEN_JOB_ID, _COMPLETED, _NOTE, _NO_HOST)
_RUN_LINES = (_BANNER, _RUN_NAME, _WORK_ROOT, _ABORTED, _SCRIPT_POINTER, _FAILS_ON_IGNORED, _ENDED, _EXITED)
COLLECTED_LINES = tuple(each.pattern for each in (*_TASK_LINES, _ERROR_BLOCK, _ERROR_BLOCK_PART, *_RUN_LINES))
# These patterns use dots where they can, since a character class takes six times as long to match.
_ROUTINE_JOB_ID = (
    rb"submitter\] DEBUG [\w.]{1,80}+ - \[\w++\] submitted process .{1,1000} > jobId: .{1,200}; workDir: .{0,1000}/"
    rb"(?=../.{30}\n)"
)
_ROUTINE_START = rb"submitter\] INFO  nextflow\.Session - \[(?=.{9}\] Submitted process > )"
_ROUTINE_SUCCESS = (
    rb"(?P<success>m)onitor\] DEBUG n\.processor\.TaskPollingMonitor - Task completed > TaskHandler\[.{1,1300}"
    rb"; status: COMPLETED; exit: 0; error: -; workDir: .{0,1000}/(?=../.{30}[ \]])"
)
_ROUTINE = re.compile(
    rb"\n.{17,30} \[Task (?:%b|%b|%b)(?P<task>%b).*+"
    % (_ROUTINE_JOB_ID, _ROUTINE_START, _ROUTINE_SUCCESS, HASH.encode())
)
"""The lines that give an attempt its job's id, start it, and say that it has succeeded."""
_MOST_ERRORS = 20


@dataclass(slots=True, eq=False)
class ProcessAttempt(TaskAttempt):
    """An attempt at an instance of a process. Its `key` is its hash, and its task's id is the first attempt's hash."""

    folder: str = ""
    """The path of its work folder as the log gives it. Until the attempt ends, only a scheduler's has one."""
    no_host_line: int | None = None
    """The line that says that no machine was found for it."""

    @property
    def id(self) -> str:
        return self.key or self.task


class NextflowRun(TaskLedger[ProcessAttempt]):
    """What a log says of one launch of a pipeline."""

    def __init__(self, setting: CollectorSetting, first_line: int) -> None:
        super().__init__(setting, first_line)
        self.version = ""
        self.name = ""
        self.pipeline = ""
        """The script or the repository that was launched."""
        self.work_root = ""
        """The folder that holds the work folders."""
        self.last_task_line = 0
        """The last line that starts or ends an attempt."""
        self.error_block_line: int | None = None
        """The start of the report on the task that ended the run."""
        self.abort: Finding | None = None
        """The first line that says that the run is being stopped."""
        self.errors: list[Finding] = []
        """The first of Nextflow's own errors since it last started a task."""
        self.script_pointer_line: int | None = None
        """The line that says where in the pipeline's script the error above it arose."""
        self.fails_on_ignored = False
        self.has_exited = False
        """Whether it is over, with no word on whether it has failed."""
        self.end_line: int | None = None
        """The line with which it ends in good order, whether or not it has failed."""
        self._displaced: dict[tuple[str, str], ProcessAttempt] = {}
        """The running attempts whose hash a later one has too, by hash and name, as in one in four runs of 50,000."""
        self._given_job_ids: dict[str, re.Match[str]] = {}
        """The lines that gave attempts their job ids, until those attempts' own starts are seen."""
        self._awaiting_retry: defaultdict[str, deque[ProcessAttempt]] = defaultdict(deque)
        """The failed attempts of each process that have not been followed by another yet."""

    @property
    def has_stopped(self) -> bool:
        """Whether something has made the run stop starting tasks."""
        return self.abort is not None or self.error_block_line is not None

    @property
    def is_finishing(self) -> bool:
        """Whether a task's failure has stopped it, and it lets the other tasks run to their end."""
        return self.abort is not None and self.abort.entry.message.startswith("Execution cancelled")

    @property
    def has_succeeded(self) -> bool:
        """Whether it has ended in good order, and nothing has stopped it."""
        return self.end_line is not None and not (self.has_stopped or self.fails_on_ignored)

    @property
    def has_failed(self) -> bool:
        if self.has_stopped or self.end_line:
            return not self.has_succeeded
        if not (self.errors or self.script_pointer_line):
            return False
        # A pipeline may log an error and go on, or log one and exit with no further word.
        return self.has_exited or not any(each.outcome is Outcome.RUNNING for each in self.under_way())

    def read_routine(self, line: int) -> None:
        self._see_attempt_line(line, self.parsed_line(line))

    def see(self, finding: Finding) -> None:
        """Take in the run's next line."""
        message = finding.entry.message
        if pattern := self._see_attempt_line(finding.line, finding.entry):
            self.note_work(finding.line, has_started_attempt=pattern is not _COMPLETED)
        elif _NOTE.match(message):
            self._see_note(finding)
        elif no_host := _NO_HOST.search(message):
            self.under_way()  # which reads their jobs' ids
            for attempt in (each for each in self.attempts if each.job_id == no_host["job_id"]):
                attempt.no_host_line = finding.line
                self.record(attempt)
        elif not message.startswith(("  ", "\t")):
            self._see_run_line(finding)

    def note_work(self, line: int, *, has_started_attempt: bool) -> None:
        """Note that the run was at work up to this line. By starting an attempt, it has got past its own errors."""
        if not self.has_stopped:
            self.last_task_line = line
            if has_started_attempt:
                self.errors.clear()

    def _see_attempt_line(self, line: int, entry: ParsedLine) -> re.Pattern[str] | None:
        """Take in a line that gives an attempt its job's id, starts it or ends it. Return the pattern that it has."""
        if found := _COMPLETED.match(entry.message):
            self._see_completion(found, line, entry.stamp)
        elif found := _SUBMITTED.match(entry.message) or _SUBMITTED_FOR_AGENT.match(entry.message):
            attempt = self._new_attempt(found["hash"], found["name"].strip(), line, may_be_retry=bool(found["again"]))
            if given := self._given_job_ids.pop(attempt.key, None):
                attempt.job_id, attempt.folder = given["job_id"], given["folder"]
            self.record(attempt, TaskEvent(TaskState.QUEUED if given else TaskState.STARTED, line, entry.stamp))
        elif found := _GIVEN_JOB_ID.search(entry.message):
            self._given_job_ids[found["hash"]] = found
        return found.re if found else None

    def _see_completion(self, completed: re.Match[str], line: int, stamp: str) -> None:
        key, name = completed["hash"], completed["name"]
        latest = self.latest(key)
        attempt = self._displaced.pop((key, name), latest) or self._new_attempt(key, name, line, may_be_retry=True)
        attempt.folder = completed["folder"]
        attempt.job_id = completed["job_id"] or attempt.job_id
        # A task that runs in Nextflow itself has no exit status.
        if completed["status"] == "0" or (completed["status"] == completed["error"] == "-" and not attempt.job_id):
            state = TaskState.SUCCEEDED if completed["error"] == "-" else TaskState.FAILED
            self.record(attempt, TaskEvent(state, line, stamp))
        elif self.abort is None or self.is_finishing:
            self.record(attempt, TaskEvent(TaskState.FAILED, line, stamp))
        else:  # the abort has killed it
            self.record(attempt)

    def _see_note(self, finding: Finding) -> None:
        """Take in the note that an attempt has failed, and is to be retried or ignored."""
        line, entry = finding.line, finding.entry
        name = _NAME_IN_REASON.search(entry.message)
        known = self.latest(entry.actor)
        attempt = known or self._new_attempt(entry.actor, name["name"] if name else "", line, may_be_retry=True)
        if attempt.sequel:
            return  # the console prints a note again each time that it is redrawn
        sequel = TaskState.IGNORED if "-- Error is ignored" in entry.message else TaskState.RETRIED
        # The note tells of the failure better than the completion above it does.
        self.record(attempt, TaskEvent(TaskState.FAILED, line, entry.stamp), TaskEvent(sequel, line, entry.stamp))
        if attempt.is_retried:
            self._awaiting_retry[process_of(attempt.name)].append(attempt)

    def _see_run_line(self, finding: Finding) -> None:
        """Take in a line that is about no single attempt, and is not quoted."""
        message = finding.entry.message.rstrip()
        if _ERROR_BLOCK.match(message) or _ERROR_BLOCK_PART.match(message):
            # The console draws its notices above its errors, so the block may follow the word that it has stopped.
            if not self.error_block_line and (self.abort is None or self.is_finishing):
                self.error_block_line = finding.line
                self.keep_rest()  # it may be about one that has just seemed to succeed
                self.note_change(awaited_line=sys.maxsize)
        elif _ABORTED.match(message):
            self.abort = self.abort or finding
            self.note_change()
        elif _ENDED.search(message):
            self.end_line = finding.line
            self.note_change()
        elif _FAILS_ON_IGNORED.match(message):
            self.fails_on_ignored = True
            self.note_change()
        elif _EXITED.match(message):
            self.has_exited = True
        elif named := _RUN_NAME.match(message):
            self.name, self.pipeline = named["name"], named["pipeline"]
        elif root := _WORK_ROOT.match(message):
            self.work_root = root["path"]
        elif _SCRIPT_POINTER.match(message):
            self.script_pointer_line = self.script_pointer_line or finding.line
        elif _is_own_error(finding) and len(self.errors) < _MOST_ERRORS:
            self.errors.append(finding)

    def _new_attempt(self, key: str, name: str, line: int, *, may_be_retry: bool) -> ProcessAttempt:
        """An attempt to record. Only its name ties a retry to the one before, or its process if its tag has changed."""
        task = key
        if namesake := self.latest(key):
            task = f"{key}-{self.count}"
            if namesake.name != name and namesake.outcome is Outcome.RUNNING:
                self._displaced[key, namesake.name] = namesake
        if may_be_retry and (awaiting := self._awaiting_retry.get(process_of(name))):
            before = next((each for each in awaiting if each.name == name), None)
            if before := before or (awaiting[0] if self.last_task_line else None):
                awaiting.remove(before)
                task = before.task
        return ProcessAttempt(task, key, name, line)


class RunCollector(Collector):
    """A collector that also follows the run. Of several runs in one file, it keeps the last."""

    routine = _ROUTINE

    def __init__(self, setting: CollectorSetting) -> None:
        super().__init__(setting)
        self.earlier_runs = 0
        self.failed_pipelines: dict[str, tuple[int, int]] = {}
        """The first and the last line of each pipeline's latest run before the present one, if that failed."""
        self.run = NextflowRun(setting, 0)

    def see_routine(self, lines: SkimmedLines) -> None:
        self.run.see_routine(*lines.with_task())
        self.run.note_work(lines.lasts[-1], has_started_attempt=not all(lines.successes))

    def see(self, finding: Finding) -> None:
        super().see(finding)
        message = finding.entry.message
        if not message.startswith(("  ", "\t")) and (banner := _BANNER.search(message)):
            if self.run.version:
                self.earlier_runs += 1
                self.failed_pipelines.pop(self.run.pipeline, None)
                if self.run.pipeline and self.run.has_failed:
                    self.failed_pipelines[self.run.pipeline] = self.run.first_line, finding.line - 1
                self.run = NextflowRun(self.setting, finding.line)
            self.run.version = banner["version"]
        else:
            self.run.see(finding)


def failed_task_name(message: str) -> str:
    """The name of the task that an error block's first line, or the reason in it, names. Empty if it names none."""
    found = _ERROR_BLOCK.match(message) or _NAME_IN_REASON.search(message)
    return found["name"] if found else ""


def process_of(name: str) -> str:
    """A task's name without its tag."""
    return name.partition(" (")[0]


def _is_own_error(finding: Finding) -> bool:
    entry = finding.entry
    is_record = bool(entry.stamp) or entry.message.startswith(CONSOLE_ERROR)
    return is_record and finding.is_error and not entry.is_informational
