"""The three lines that come with every try, which are set aside unread unless that try turns out to matter."""

import re
from collections import OrderedDict

from logtui.verdict.kept_tries import LATEST_TASKS_KEPT

# A set of characters takes six times as long as a dot.
_GIVEN_JOB_ID = (
    rb"submitter\] DEBUG [\w.]{1,80}+ - \[\w++\] submitted process .{1,1000} > jobId: .{1,200}; workDir: .{0,1000}/"
    rb"(?=../.{30}\n)"
)
_STARTED = rb"submitter\] INFO  nextflow\.Session - \[(?=.{9}\] Submitted process > )"
_SUCCEEDED = (
    rb"monitor\] DEBUG n\.processor\.TaskPollingMonitor - Task completed > TaskHandler\[.{1,1300}"
    rb"; status: COMPLETED; exit: 0; error: -; workDir: .{0,1000}/(?=../.{30}[ \]])"
)
_KEY = rb"[0-9a-f]{2}/[0-9a-f]{6}(?:\]|[0-9a-f]{24}.?)"
"""A try's hash, and as much after it as shows which of the lines it is in."""
SKIMMED_LINES = re.compile(rb"\n.{17,30} \[Task (?:%b|%b|%b)(%b).*+" % (_GIVEN_JOB_ID, _STARTED, _SUCCEEDED, _KEY))

HASH_LENGTH = len("ab/cdef12")
START_KEY_LENGTH = HASH_LENGTH + 1
JOB_ID_KEY_LENGTH = HASH_LENGTH + 24
"""The length of the key of a line that gives a job's id. Only that of a success is longer."""


class SetAsideTries:
    """The numbers of the lines of each try that is set aside: all that are running, and the latest to succeed."""

    def __init__(self) -> None:
        self.running: dict[str, list[int]] = {}
        self.succeeded: OrderedDict[str, list[int]] = OrderedDict()
        self.success_count = 0
        """How many have succeeded, including those that are no longer kept."""

    def add(self, task_hash: str, line: int, *, is_success: bool) -> None:
        if not is_success:
            self.running.setdefault(task_hash, []).append(line)
            return
        self.succeeded[task_hash] = [*self.running.pop(task_hash, ()), line]
        self.success_count += 1
        if len(self.succeeded) > LATEST_TASKS_KEPT:
            self.succeeded.popitem(last=False)

    def pop(self, task_hash: str) -> list[int]:
        """Take a try out, and return its lines. There are none if it is not here."""
        if task_hash in self.running or task_hash not in self.succeeded:
            return self.running.pop(task_hash, [])
        self.success_count -= 1
        return self.succeeded.pop(task_hash)
