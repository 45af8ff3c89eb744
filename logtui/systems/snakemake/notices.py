"""The notices in Snakemake's log: the lines, and the blocks of lines, that say that something has happened.

Snakemake calls a task a job, and numbers the jobs of each run. A job's start and its failure are blocks: a heading, and
indented `name: value` fields below it.
"""

import re
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from enum import Enum, auto

from logtui.systems.snakemake.format import START_FIELD
from logtui.text.parsed_line import ParsedLine
from logtui.text.timestamps import CTIME_STAMP


class NoticeKind(Enum):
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


_RULE = r"(?P<rule>[^\s:,]{1,300})"
_HEADINGS = [
    (NoticeKind.STARTED, re.compile(rf"^\s*(?:local)?(?:rule|checkpoint) {_RULE}:$")),
    (NoticeKind.FINISHED, re.compile(r"^Finished job(?:id:)? (?P<jobid>\d+)")),
    (NoticeKind.SELECTED, re.compile(r"^Execute \d+ jobs\.\.\.")),
    (NoticeKind.SUBMITTED, re.compile(r"^Submitted job (?P<jobid>\d+) with external jobid '(?P<external>[^']{1,200})")),
    (
        NoticeKind.SUBMITTED,
        re.compile(
            r"^Job (?P<jobid>\d+) has been submitted with \w+ jobid (?P<external>\S{1,200})"
            r"(?: \(log: (?P<log>.{1,1000})\))?"
        ),
    ),
    (NoticeKind.OUTPUT_MISSING, re.compile(r"^Job (?:id: )?(?P<jobid>\d+) +completed successfully, but some output")),
    (NoticeKind.FAILED, re.compile(rf"^\s*Error in rule {_RULE}(?::$|, jobid: (?P<jobid>\d+))")),
    (NoticeKind.RESTARTED, re.compile(r"^Trying to restart job (?P<jobid>\d+)\.")),
    (NoticeKind.ALL_DONE, re.compile(r"^(?P<total>\d+) of (?P=total) steps \(100%\) done|^Nothing to be done")),
    (NoticeKind.GAVE_UP, re.compile(r"^Exiting because a job execution failed|^At least one job did not complete")),
    (NoticeKind.EXCEPTION, re.compile(r"^(?P<of_job>RuleException):$")),
    (
        NoticeKind.EXCEPTION,
        re.compile(
            rf"^(?:[A-Z]\w{{0,60}}(?:Error|Exception)|Exception)(?::$| in (?:rule {_RULE}|file|line) .{{1,1000}}:$)"
        ),
    ),
    (NoticeKind.EXCEPTION, re.compile(r"^Error: Directory cannot be locked")),
    (
        NoticeKind.INTERRUPTED,
        re.compile(
            r"^Terminating processes on user request|^Cancelling snakemake on"
            r"|^Will exit after finishing currently (?P<lets_jobs_finish>running jobs\.)?"
        ),
    ),
    (NoticeKind.CRASHED, re.compile(r'^  File ".{0,1000}/snakemake/(?:__init__|cli)\.py", line \d+, in ')),
    (NoticeKind.LAUNCHED, re.compile(r"^Building DAG of jobs")),
    (NoticeKind.PLANNED, re.compile(r"^Job stats:")),
    (NoticeKind.RAN_NOTHING, re.compile(r"^This was a dry-run|^Unlock(?:ing|ed) working directory|^Report created")),
    (NoticeKind.CLOSED, re.compile(r"^Complete log(?:\(s\))?: ")),
]
_STARTED_WITH_MESSAGE = re.compile(r"^\s*Job (?P<jobid>\d+): ")
"""How a job starts if its rule has a `message`, which takes the place of the block."""
FIELD = re.compile(r"^\s+(?P<name>jobid|output|log|wildcards|resources|external_jobid|cluster_jobid): (?P<value>.+)")
NOTICE_LINES = tuple(each.pattern for each in (*(pattern for _, pattern in _HEADINGS), _STARTED_WITH_MESSAGE, FIELD))

_ROUTINE_START = (
    rf"\[{CTIME_STAMP}\]\n(?:(?:local)?(?:rule|checkpoint) [^\s:,]{{1,300}}+:\n"
    r"(?:    (?:input|output|log): .*+\n)*+    jobid: |Job (?=\d++: ))"
)
_ROUTINE_SUBMISSION = r"Job (?=\d++ has been submitted with \w++ jobid )|Submitted job (?=\d++ with external jobid ')"
_ROUTINE_SUCCESS = rf"(?:\[{CTIME_STAMP}\]\n|)(?P<success>F)inished job(?:id:|) "
ROUTINE = re.compile(
    rf"(?P<lines>\n(?:Execute \d++ jobs\.\.\.|(?:{_ROUTINE_START}|{_ROUTINE_SUBMISSION}|{_ROUTINE_SUCCESS})"
    rf"(?P<task>\d++)).*+(?:\n{START_FIELD}.*+)*+)(?=\n[^ ])".encode()
)
"""The notices that select, start, submit and finish jobs. The next line must show that no more fields will follow."""


@dataclass(slots=True, eq=False)
class Notice:
    """One line or block."""

    kind: NoticeKind
    line: int
    last: int
    stamp: str
    """The latest timestamp above it. Timestamps have lines of their own."""
    fields: dict[str, str]
    """The block's fields, and the named groups of the line's pattern."""
    copied_logs: list[tuple[int, int]] = field(default_factory=list)
    """For a failure, the first and last line of each log that `--show-failed-logs` has copied below it."""

    @property
    def is_block(self) -> bool:
        """Whether fields follow its heading."""
        return self.kind is NoticeKind.FAILED or (self.kind is NoticeKind.STARTED and "rule" in self.fields)

    def add_field(self, name: str, value: str, line: int) -> None:
        self.fields.setdefault(sys.intern(name), value)
        if name != "resources":  # a report need not quote them
            self.last = line


def notice_at(line: int, message: str, stamp: str, *, is_below_stamp: bool) -> Notice | None:
    """The notice that starts at a line, if one does, as yet without the fields below it."""
    for kind, pattern in (*_HEADINGS, (NoticeKind.STARTED, _STARTED_WITH_MESSAGE)) if is_below_stamp else _HEADINGS:
        if found := pattern.match(message):
            return Notice(kind, line, line, stamp, {name: text for name, text in found.groupdict().items() if text})
    return None


def routine_notice(parsed_line: Callable[[int], ParsedLine], first: int) -> Notice | None:
    """The whole notice that `ROUTINE` has matched from a line on."""
    stamp = parsed_line(first).stamp
    line = first + bool(stamp)
    stamp = stamp or parsed_line(first - 1).stamp  # the log may have ended there when it was read before
    notice = notice_at(line, parsed_line(line).message.rstrip(), stamp, is_below_stamp=bool(stamp))
    while notice and notice.is_block and (message := parsed_line(line := line + 1).message).startswith("    "):
        if found := FIELD.match(message.rstrip()):
            notice.add_field(found["name"], found["value"], line)
    return notice
