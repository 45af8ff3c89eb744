"""What a leader log says of each try of each task, gathered line by line."""

import re
import sys
from dataclasses import dataclass

from logtui.diagnosis.findings import Collector, Finding
from logtui.patterns import lazy

_UUID = r"\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b"
JOB_ID = r"\bkind-[\w.-]{1,200}/(?:\w/){0,8}instance-?\w+|\b\w/\w/job\w{4,12}|" + _UUID
_JOB = lazy(rf"(?:'(?P<name>[^']{{1,200}})' (?:.{{1,200}}? )??)?(?P<id>{JOB_ID})(?: v(?P<version>\d{{1,9}}))?")
_ID = lazy(JOB_ID)
_BATCH = lazy(r"job batch system ID: (\d{1,12})")
_FAILURES = (
    "Job failed with exit value",
    "The job seems to have left a log file",
    "No log file is present",
    "Due to failure we",
)
_VERSION = lazy(r"Running Toil version ([\d.]+\w*)")


@dataclass(slots=True, eq=False)
class TaskTry:
    task: str
    name: str
    version: int | None
    batch: int | None
    issued: int | None
    """The line that issued it, unless that is cut off."""
    stamp: str
    run: int = 0
    """How many restarts came before it in this log."""
    failed: int | None = None
    """The first line that says so."""
    exit: int | None = None
    blocks: tuple[tuple[int, int | None], ...] = ()
    """The first and last lines of the worker's log, and of the scheduler's, where the leader quotes them."""
    got_more: bool = False
    """Whether Toil answered its failure with more memory or time."""

    @property
    def key(self) -> tuple[str, int | None, int | None]:
        return self.task, self.version, self.batch


class TaskCollector(Collector):
    def __init__(self) -> None:
        super().__init__()
        self.tries: list[TaskTry] = []
        self.ending: Finding | None = None
        self.restarts = 0
        self.version: str | None = None
        self.has_start = False
        """Whether the log begins with a run, and not in the middle of one."""
        self._latest: dict[str, TaskTry] = {}
        self._awaits_block: TaskTry | None = None
        self._in_block: TaskTry | None = None
        self._last_failed: TaskTry | None = None
        self._is_routine_block = False
        """Whether the next block is that of a task that went well, as at debug level."""
        self._headless_block: tuple[int, int | None] | None = None
        """One that an excerpt starts in the middle of."""

    def see(self, finding: Finding) -> None:
        message = finding.entry.message
        if message[:1].isspace() or message.startswith("=========>"):
            self._see_quoted(finding)
            return
        self._close_block(finding.line - 1)
        if message.startswith("<=====") and not self.tries and not self._is_routine_block:
            self._headless_block = 1, finding.line - 1
        super().see(finding)
        if message.startswith("Issued job "):
            self._issue(finding)
        elif message.startswith(_FAILURES):
            self._fail(finding)
        elif message.startswith(("The batch system left", "Log from job ")):
            self._expect_block(finding)
        elif message.endswith("is completely failed"):
            self._fail(finding)
        else:
            self._see_run(finding)

    def _see_run(self, finding: Finding) -> None:
        message = finding.entry.message
        if message.startswith("Received Toil worker log"):
            self._awaits_block, self._is_routine_block = None, True
        elif message.startswith("We have doubled the") and self._last_failed:
            self._last_failed.got_more = True
        elif message.startswith("Finished toil run"):
            self.ending = finding
        elif "FailedJobsException" in message:
            self.ending = self.ending or finding
        elif version := _VERSION.match(message):
            self.version = version[1]
            if self.ending or self.tries:
                self.ending, self.restarts = None, self.restarts + 1
            else:
                self.has_start = True

    def _issue(self, finding: Finding) -> None:
        if job := _JOB.search(finding.entry.message):
            batch = _BATCH.search(finding.entry.message)
            attempt = self._new_try(job, finding, int(batch[1]) if batch else None, finding.line)
            earlier = self._latest.get(attempt.task)
            # Some old logs carry every line twice.
            if not earlier or earlier.key != attempt.key:
                self._add(attempt)

    def _fail(self, finding: Finding) -> None:
        message = finding.entry.message
        if not (job := _JOB.search(message)):
            return
        is_exit = message.startswith(_FAILURES[0])
        attempt = self._latest.get(job["id"])
        # Two exits with no issue between them: the lines between were cut, or this is the same line again.
        if attempt is None or (is_exit and attempt.exit and finding.line - attempt.exit > 2):
            attempt = self._add(self._new_try(job, finding, None, None))
            if self._headless_block and len(self.tries) == 1 and message.startswith(_FAILURES[-1]):
                attempt.blocks = (self._headless_block,)
        attempt.failed = attempt.failed or finding.line
        attempt.exit = attempt.exit or (finding.line if is_exit else None)
        self._last_failed, self._is_routine_block = attempt, False
        self._awaits_block = attempt if message.startswith(_FAILURES[:2]) else None

    def _expect_block(self, finding: Finding) -> None:
        """A block that no failure announces is a repeat, a success at debug level, or the scheduler's own output."""
        job = _JOB.search(finding.entry.message)
        if finding.entry.message.startswith("The batch system left"):
            self._awaits_block = self._last_failed
        elif self._is_routine_block:
            self._is_routine_block = False
        elif job and job["id"] not in self._latest:  # an excerpt, such as the leader's last words alone
            self._awaits_block = self._add(self._new_try(job, finding, None, None))
            self._awaits_block.failed = finding.line
        elif job and self._awaits_block and job["id"] in self._latest:
            self._awaits_block = self._latest[job["id"]]

    def _see_quoted(self, finding: Finding) -> None:
        if self._awaits_block and not self._in_block:
            attempt, self._awaits_block, self._in_block = self._awaits_block, None, self._awaits_block
            first = finding.line + finding.entry.message.startswith("=")
            attempt.blocks = (*attempt.blocks, (first, None))

    def _close_block(self, last: int) -> None:
        if attempt := self._in_block:
            first = attempt.blocks[-1][0]
            attempt.blocks = (*attempt.blocks[:-1], (first, max(first, last)))
            self._in_block = None

    def _new_try(self, job: re.Match[str], finding: Finding, batch: int | None, issued: int | None) -> TaskTry:
        version = int(job["version"]) if job["version"] else None
        return TaskTry(
            job["id"],
            sys.intern(job["name"] or ""),
            version,
            batch,
            issued,
            sys.intern(finding.entry.stamp),
            self.restarts,
        )

    def _add(self, attempt: TaskTry) -> TaskTry:
        self.tries.append(attempt)
        self._latest[attempt.task] = attempt
        return attempt


def find_job_id(message: str) -> re.Match[str] | None:
    """Most lines have none, and most that have one say `kind-`, so the pattern need rarely search."""
    start = message.find("kind-", 0, 400)
    return (
        _ID.search(message, max(0, start), 700) if start >= 0 or "/job" in message or message.count("-") > 3 else None
    )


def worked_on(text: str) -> tuple[str, int | None] | None:
    """The task and version that a worker's log starts with."""
    start = text.find("Working on job ")
    job = _JOB.search(text, start, start + 700) if start >= 0 else None
    return (job["id"], int(job["version"]) if job["version"] else None) if job else None
