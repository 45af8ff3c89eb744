"""The collector that gathers what Nextflow's log or console output says of each try of each task, and of the run."""

import re
from collections import defaultdict, deque
from dataclasses import dataclass, field

from logtui.logs.findings import Collector, CollectorSetting, Finding
from logtui.model import Outcome
from logtui.systems.nextflow.set_aside import HASH_LENGTH, JOB_ID_KEY_LENGTH, START_KEY_LENGTH, SetAsideTries
from logtui.text.parsed_line import ParsedLine
from logtui.text.skimming import SkimmedLines
from logtui.verdict.kept_tries import KeptTries

CONSOLE_ERROR = "ERROR ~ "
_HASH = r"[0-9a-f]{2}/[0-9a-f]{6}"
"""The start of a work folder's path, by which the log refers to the try that has that folder."""
_HASH_IN_MESSAGE = re.compile(rf"^\[({_HASH})\] |work(?:Dir: |-dir=)\S{{0,1000}}/({_HASH})[0-9a-f]{{24}}\b")
_WORK_FOLDER = r"(?P<folder>.{0,1000}?/(?P<hash>" + _HASH + r")[0-9a-f]{24})\b"

_SUBMITTED = re.compile(rf"^\[(?P<hash>{_HASH})\] (?:Submitted process|(?P<again>Re-submitted process)) > (?P<name>.*)")
_GIVEN_JOB_ID = re.compile(
    rf"\] submitted process .{{0,1000}} > jobId: (?P<job_id>[^;]{{1,200}}); workDir: {_WORK_FOLDER}"
)
_COMPLETED = re.compile(
    r"^Task completed > TaskHandler\[(?:jobId: (?P<job_id>[^;]{1,200}); )?id: \d+; name: (?P<name>.{0,1000}?); "
    rf"status: \w+; exit: (?P<status>[\d-]+); error: (?P<error>.{{0,2000}}?); workDir: {_WORK_FOLDER}"
)
_NOTE = re.compile(rf"^\[(?P<hash>{_HASH})\] NOTE: ")
_NAME_IN_REASON = re.compile(r"(?:[Pp]rocess|Task) [`'](?P<name>.{1,1000}?)[`'](?: |$)")
_NO_HOST = re.compile(r"float-job-id: (?P<job_id>\w+), float status: NOAVAILABLEHOST")
_ERROR_BLOCK = re.compile(r"^(?:ERROR ~ )?Error executing process > '(?P<name>.*)'")
_ERROR_BLOCK_PART = re.compile(r"^(?:Caused by|Command executed|Command exit status):$")
"""The headings by which an error block is known in an excerpt that lacks its first line."""
_BANNER = re.compile(r"N E X T F L O W +~ +version (?P<version>\S{1,40})")
_RUN_NAME = re.compile(r"^Launching `.{1,1000}` \[(?P<name>[\w-]{1,100})\]")
_WORK_ROOT = re.compile(r"^Work-dir: (?P<path>.{1,1000}?)(?: \[[^\]]{0,100}\])?\s*$")
_ABORTED = re.compile(r"^Session aborted -- Cause:|^Execution cancelled -- |^Operation aborted$")
_SCRIPT_POINTER = re.compile(r"^ ?-- Check script '")
"""What follows a script's error on the console, where the error itself may have no mark."""
_FAILS_ON_IGNORED = re.compile(r"^Setting fail-on-ignore flag")
_ENDED = re.compile(r"^> Execution complete -- Goodbye|^Completed at: |\] Pipeline completed successfully")
COLLECTED_LINES = tuple(
    pattern.pattern
    for pattern in (
        *(_SUBMITTED, _GIVEN_JOB_ID, _COMPLETED, _NOTE, _NO_HOST, _ERROR_BLOCK, _ERROR_BLOCK_PART),
        *(_BANNER, _RUN_NAME, _WORK_ROOT, _ABORTED, _SCRIPT_POINTER, _FAILS_ON_IGNORED, _ENDED),
    )
)
_MOST_ERRORS = 20


@dataclass(slots=True, eq=False)
class ProcessTry:
    """One try of one task. Nextflow calls what a task is an instance of a process."""

    task: str
    """The hash of the task's first try."""
    hash: str
    name: str
    first_line: int = 0
    """The first line that starts it, ends it or has a note on it."""
    start_line: int | None = None
    stamp: str = ""
    job_id: str = ""
    folder: str = ""
    """The path of its work folder as the log gives it. Until the try ends, only a scheduler's has one."""
    outcome: Outcome = Outcome.RUNNING
    failure_line: int | None = None
    """The line that tells best of its failure, other than an error block."""
    no_host_line: int | None = None
    """The line that says that no machine was found for it."""
    is_retried: bool = False
    is_ignored: bool = False

    @property
    def is_under_way(self) -> bool:
        return self.outcome is Outcome.RUNNING or self.is_retried


@dataclass(eq=False)
class Run:
    """What a log says of one launch of a pipeline."""

    tries: KeptTries[ProcessTry]
    first_line: int = 0
    version: str = ""
    name: str = ""
    work_root: str = ""
    """The folder that holds the work folders."""
    last_task_line: int = 0
    """The last line that starts or ends a try."""
    error_block_line: int | None = None
    """The start of the account of the task that ended the run."""
    abort: Finding | None = None
    """The first line that says that the run is being stopped."""
    errors: list[Finding] = field(default_factory=list)
    """The first of Nextflow's own errors since it last started a task."""
    script_pointer_line: int | None = None
    """The line that says where in the pipeline's script the error above it arose."""
    fails_on_ignored: bool = False
    end_line: int | None = None
    """The line with which it ends in good order, whether or not it has failed."""


class RunCollector(Collector):
    """A collector that also notes each try of each task. Of several runs in one file, it keeps the last.

    The skimmed lines of a try are read only if another line tells of it, or if a diagnosis finds it still running.
    """

    def __init__(self, setting: CollectorSetting) -> None:
        super().__init__(setting)
        self.earlier_runs = 0
        self._start_run(0)

    def current_run(self) -> Run:
        """The last run, with all the tries that may matter now."""
        set_aside = self._set_aside
        self._recall(*set_aside.running, *(set_aside.succeeded if self.run.error_block_line else ()))
        self.run.tries.unseen_successes = set_aside.success_count
        return self.run

    def see_skimmed(self, lines: SkimmedLines) -> None:
        numbers, keys = lines.with_task()
        may_set_aside = self.run.tries.may_forget and not self.has_stopped
        for line, key in zip(numbers, keys, strict=True):
            task_hash = key[:HASH_LENGTH]
            if may_set_aside and task_hash not in self._by_hash:
                self._set_aside.add(task_hash, line, is_success=len(key) > JOB_ID_KEY_LENGTH)
            else:
                self._see_try_line(line, self.setting.parsed_line(line))
        work = (
            line for line, key in zip(reversed(numbers), reversed(keys), strict=True) if len(key) != JOB_ID_KEY_LENGTH
        )
        if last_work := next(work, None):
            self._note_work(last_work, has_started_try=START_KEY_LENGTH in map(len, keys))

    def see(self, finding: Finding) -> None:
        super().see(finding)
        message = finding.entry.message
        if pattern := self._see_try_line(finding.line, finding.entry):
            if pattern is not _GIVEN_JOB_ID:
                self._note_work(finding.line, has_started_try=pattern is _SUBMITTED)
        elif _NOTE.match(message):
            self._see_note(finding)
        elif no_host := _NO_HOST.search(message):
            self._recall(*self._set_aside.running)
            for task_try in [each for each in self._by_hash.values() if each.job_id == no_host["job_id"]]:
                task_try.no_host_line = finding.line
                self._put(task_try)
        elif not message.startswith(("  ", "\t")):
            self._see_run_line(finding)

    def _start_run(self, line: int) -> None:
        self.run = Run(KeptTries(keeps_all=self.setting.keeps_every_try), line)
        self._set_aside = SetAsideTries()
        self._by_hash: dict[str, ProcessTry] = {}
        self._displaced: dict[tuple[str, str], ProcessTry] = {}
        """The tries whose hash a later one has too, by hash and name. It happens in one in four runs of 50,000."""
        self._given_job_ids: dict[str, re.Match[str]] = {}
        """The lines that gave tries their job ids, until those tries' own starts are seen."""
        self._awaiting_retry: defaultdict[str, deque[ProcessTry]] = defaultdict(deque)
        """The failed tries of each process that have not been followed by another yet."""

    def _recall(self, *hashes: str) -> None:
        """Read the lines that were set aside of some tries."""
        for task_hash in hashes:
            for line in self._set_aside.pop(task_hash):
                self._see_try_line(line, self.setting.parsed_line(line))

    def _see_try_line(self, line: int, entry: ParsedLine) -> re.Pattern[str] | None:
        """Take in a line that gives a try its job id, starts it or ends it, and return the pattern that says which."""
        if completed := _COMPLETED.match(entry.message):
            self._recall(completed["hash"])
            self._see_completion(completed, line)
            return _COMPLETED
        if submitted := _SUBMITTED.match(entry.message):
            self._recall(submitted["hash"])
            self._see_submission(submitted, line, entry.stamp)
            return _SUBMITTED
        if given := _GIVEN_JOB_ID.search(entry.message):
            self._given_job_ids[given["hash"]] = given
            return _GIVEN_JOB_ID
        return None

    def _note_work(self, line: int, *, has_started_try: bool) -> None:
        if not self.has_stopped:
            self.run.last_task_line = line
            if has_started_try:
                self.run.errors.clear()

    def _see_submission(self, submitted: re.Match[str], line: int, stamp: str) -> None:
        task_try = self._add_try(
            submitted["hash"], submitted["name"].strip(), line, may_be_retry=bool(submitted["again"])
        )
        task_try.start_line, task_try.stamp = line, stamp
        if given := self._given_job_ids.pop(task_try.hash, None):
            task_try.job_id, task_try.folder = given["job_id"], given["folder"]
        self._put(task_try)

    def _see_completion(self, completed: re.Match[str], line: int) -> None:
        task_try = self._try_of(completed["hash"], completed["name"], line)
        task_try.folder = completed["folder"]
        task_try.job_id = completed["job_id"] or task_try.job_id
        # A task that runs in Nextflow itself has no exit status.
        if completed["status"] == "0" or (completed["status"] == completed["error"] == "-" and not task_try.job_id):
            task_try.outcome = Outcome.SUCCEEDED if completed["error"] == "-" else Outcome.FAILED
        elif self.run.abort is None or self.run.abort.entry.message.startswith("Execution cancelled"):
            task_try.outcome = Outcome.FAILED  # after an abort, it was killed
        task_try.failure_line = line if task_try.outcome is Outcome.FAILED else None
        self._put(task_try)

    def _see_note(self, finding: Finding) -> None:
        """Take in the note that a try has failed, and is to be retried or ignored."""
        message = finding.entry.message
        name = _NAME_IN_REASON.search(message)
        self._recall(finding.entry.actor)
        known = self._by_hash.get(finding.entry.actor)
        task_try = known or self._add_try(
            finding.entry.actor, name["name"] if name else "", finding.line, may_be_retry=True
        )
        if task_try.is_retried or task_try.is_ignored:
            return  # the console prints a note again each time that it is redrawn
        task_try.outcome, task_try.failure_line = Outcome.FAILED, finding.line
        task_try.is_ignored = "-- Error is ignored" in message
        task_try.is_retried = not task_try.is_ignored
        self._put(task_try)
        if task_try.is_retried:
            self._awaiting_retry[_process_of(task_try.name)].append(task_try)

    def _see_run_line(self, finding: Finding) -> None:
        """Take in a line that is about no single try, and is not quoted."""
        run, message = self.run, finding.entry.message.rstrip()
        if banner := _BANNER.search(message):
            if run.version:
                self.earlier_runs += 1
                self._start_run(finding.line)
            self.run.version = banner["version"]
        elif _ERROR_BLOCK.match(message) or _ERROR_BLOCK_PART.match(message):
            if not self.has_stopped:
                run.error_block_line = finding.line
                run.tries.keeps_all = True  # it may be about one that has just seemed to succeed
        elif _ABORTED.match(message):
            run.abort = run.abort or finding
        elif _ENDED.search(message):
            run.end_line = finding.line
        elif named := _RUN_NAME.match(message):
            run.name = named["name"]
        elif root := _WORK_ROOT.match(message):
            run.work_root = root["path"]
        elif _SCRIPT_POINTER.match(message):
            run.script_pointer_line = run.script_pointer_line or finding.line
        elif _FAILS_ON_IGNORED.match(message):
            run.fails_on_ignored = True
        elif _is_own_error(finding) and len(run.errors) < _MOST_ERRORS:
            run.errors.append(finding)

    @property
    def has_stopped(self) -> bool:
        """Whether something has made the run stop starting tasks."""
        return self.run.abort is not None or self.run.error_block_line is not None

    def _try_of(self, task_hash: str, name: str, line: int) -> ProcessTry:
        """The try with this hash, which is added if its start was cut off."""
        known = self._displaced.get((task_hash, name)) or self._by_hash.get(task_hash)
        return known or self._add_try(task_hash, name, line, may_be_retry=True)

    def _add_try(self, task_hash: str, name: str, line: int, *, may_be_retry: bool) -> ProcessTry:
        """Add a try. Only its name ties a retry to the try before, or else its process if its tag has changed."""
        task = task_hash
        if namesake := self._by_hash.get(task_hash):
            task = f"{task_hash}-{self.run.tries.count}"
            if namesake.name != name:
                self._displaced[task_hash, namesake.name] = namesake
        if may_be_retry and (awaiting := self._awaiting_retry.get(_process_of(name))):
            before = next((each for each in awaiting if each.name == name), None)
            if before := before or (awaiting[0] if self.run.last_task_line else None):
                awaiting.remove(before)
                task = before.task
        self._by_hash[task_hash] = task_try = ProcessTry(task, task_hash, name, line)
        return task_try

    def _put(self, task_try: ProcessTry) -> None:
        """Keep a try that is new or has changed."""
        for forgotten in self.run.tries.put(task_try):
            self._displaced.pop((forgotten.hash, forgotten.name), None)
            if self._by_hash.get(forgotten.hash) is forgotten:
                del self._by_hash[forgotten.hash]


def task_hash_in(message: str) -> str:
    """The hash of the try that a message is about. Empty if it is about none."""
    found = _HASH_IN_MESSAGE.search(message) if message.startswith("[") or "work" in message else None
    return found[1] or found[2] if found else ""


def failed_task_name(message: str) -> str:
    """The name of the task that an error block's first line, or the reason in it, names. Empty if it names none."""
    found = _ERROR_BLOCK.match(message) or _NAME_IN_REASON.search(message)
    return found["name"] if found else ""


def _process_of(name: str) -> str:
    """A task's name without its tag."""
    return name.partition(" (")[0]


def _is_own_error(finding: Finding) -> bool:
    entry = finding.entry
    is_record = bool(entry.stamp) or entry.message.startswith(CONSOLE_ERROR)
    return is_record and finding.is_error and not entry.is_informational
