"""The formats of Nextflow's own log and of what it prints to the console."""

import re
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from functools import lru_cache

from logtui.logs.findings import Collector, CollectorSetting
from logtui.logs.log_format import ANY_SCHEDULER, FileSample
from logtui.systems.plain.format import TextFormat
from logtui.systems.slurm.format import OUTPUT as SLURM_OUTPUT
from logtui.text.parsed_line import Level, ParsedLine
from logtui.text.timestamps import MONTHS, epoch_seconds

CONSOLE_ERROR = "ERROR ~ "
HASH = r"[0-9a-f]{2}/[0-9a-f]{6}"
"""The start of a work folder's path, by which the log refers to the attempt that has that folder."""
_HASH_IN_MESSAGE = re.compile(rf"^\[({HASH})\] |work(?:Dir: |-dir=)\S{{0,1000}}/({HASH})[0-9a-f]{{24}}\b")
# The month follows the locale, as in `déc.` or `Sept`.
_STAMP = r"(?P<month>[^\s-]{1,12})-(?P<day>\d\d) (?P<time>\d\d:\d\d:\d\d\.\d{3})"
_PREFIX = re.compile(
    rf"(?P<stamp>{_STAMP}) \[.{{1,100}}?\] (?P<level>TRACE|DEBUG|INFO|WARN|ERROR) +\S{{1,200}} -(?: |$)"
)
"""The start of a record: `time [thread] level logger -`. A line without it continues the record above."""
_YEARLESS_STAMP = re.compile(_STAMP)
_LEVELS = {"WARN": Level.WARNING, "ERROR": Level.ERROR}
_LOG_SIGNATURE = re.compile(rf"(?m)^{_STAMP} \[.{{1,100}}?\] [A-Z]{{4,5}} +(?:nextflow|n)\.[\w.$]+ - ")
_CONSOLE_LITERALS = ("N E X T", "process > ", "executor > ", "ERROR ~", "Command exit status:", "[PIPELINE] ")
_CONSOLE_SIGNATURE = re.compile(
    r"(?m)^ ?N E X T F L O W |^(?:ERROR ~ )?Error executing process > '|^executor > +\w|^ERROR ~ "
    r"|^\[[0-9a-f]{2}/[0-9a-f]{6}\] (?:\w[\w-]* )?process > |^Command exit status:\s*$|^\[PIPELINE\] .* \| profile="
)
_RUN_NAME = re.compile(r"Launching `[^`\n]{1,1000}` \[([\w-]{1,100})\]")
_FULL_DATE = re.compile(r"; exited: (\d{4}-\d\d-\d\d)T")
"""The one place in which the log gives a year, and only for tasks that a scheduler ran."""
_CLOCK_DIFFERENCE = timedelta(days=2)
"""How far a log's last time may be ahead of its file's, by time zones and wrong clocks."""
_VERSION = re.compile(r"(?:~  version|Version:) (?P<year>[12]\d)\.(?P<month>0[1-9]|1[0-2])\.")
"""Nextflow's version, which is named after the year and month of its release."""
_MONTHS_UNTIL_COPY = 3
_END_CHARACTERS = 16_384
_HALF_YEAR = timedelta(days=183)
_AGENT_ERROR = "[ERROR] "
# Both of these hold the word "error:", and are none.
_WAITING_TASK = "~> TaskHandler["
_STDERR_HEADING = "Command error:"


def task_hash_in(message: str) -> str:
    """The hash of the attempt that a message is about. Empty if it is about none."""
    found = _HASH_IN_MESSAGE.search(message) if message.startswith("[") or "work" in message else None
    return found[1] or found[2] if found else ""


class NextflowFormat(TextFormat):
    """The line syntax that the log and the console output share. Both quote tasks' output behind two spaces."""

    rule_sets = ("nextflow", ANY_SCHEDULER, "plain")
    message_start = (
        r"\w{3}-\d\d \d\d:\d\d:\d\d\.\d{3} \[|N E X T F L O W|executor > |\[[0-9a-f]{2}/[0-9a-f]{6}\] |ERROR ~ "
        r"|(?<!~ )Error executing process > |Command (?:executed|exit status|output|error|wrapper):|Work dir:"
        r"|-- Check (?:script )?'|Tip: (?:view the|when you have|you can)"
    )
    lists_tasks = True
    actors_are_subjects = True
    volatile = re.compile(r"\b[0-9a-f]{2}/[0-9a-f]{6,30}\b|\d+")
    boilerplate = re.compile(r"\b(?:exit: -; )?error: -;|\bid: \d+;|\[nextflow\.exception\.\w+\]|\bTaskHandler(?=\[)")

    def clues(self, sample: FileSample) -> tuple[str, ...]:
        """The names of the runs, which Nextflow makes up at random."""
        return tuple(dict.fromkeys(_RUN_NAME.findall(sample.text)))

    def new_collector(self, setting: CollectorSetting) -> Collector:
        from logtui.systems.nextflow.collector import RunCollector

        return RunCollector(setting)

    def collected_lines(self) -> Iterable[str]:
        from logtui.systems.nextflow.collector import COLLECTED_LINES

        return COLLECTED_LINES

    def parse(self, line: str) -> ParsedLine:
        if prefix := _PREFIX.match(line):
            message, level = line[prefix.end() :], _LEVELS.get(prefix["level"], Level.PLAIN)
            if not level and _is_failure_note(message):
                level = Level.WARNING
            return ParsedLine(message, level, prefix["stamp"], task_hash_in(message), is_informational=not level)
        if line.startswith(_WAITING_TASK):
            return ParsedLine(line, actor=task_hash_in(line), is_informational=True)
        if line.startswith(_STDERR_HEADING):
            return ParsedLine(line)
        if line.startswith((CONSOLE_ERROR, _AGENT_ERROR + CONSOLE_ERROR)):
            return ParsedLine(line.removeprefix(_AGENT_ERROR), Level.ERROR)
        if _is_failure_note(line):
            return ParsedLine(line, Level.WARNING, actor=task_hash_in(line))
        text = line.lstrip()
        entry = SLURM_OUTPUT.parse(text)
        if len(text) == len(line):
            return entry
        # The time of a quoted line is the task's, and may be of any zone.
        return entry._replace(message=line[: len(line) - len(text)] + entry.message, stamp="")

    def may_be_trouble(self, entry: ParsedLine) -> bool:
        """Whether rules are tried on a line. Most of a log is the routine of tasks, whose names may hold any words."""
        return not (entry.actor and entry.is_informational)

    def complete_stamp(self, stamp: str, sample: FileSample, modified: float) -> str:
        """The timestamp with the year that is likeliest for it."""
        day = _month_and_day(stamp)
        if day is None:
            return stamp
        year = _year_of(day, _latest_time(sample.text, modified))
        return f"{year}-{day[0]:02}-{day[1]:02}T{stamp.rpartition(' ')[2]}"


def _month_and_day(stamp: str) -> tuple[int, int] | None:
    parts = _YEARLESS_STAMP.fullmatch(stamp)
    month = MONTHS.get(parts["month"][:3].title()) if parts else None
    return (month, int(parts["day"])) if parts and month else None


def _year_of(day: tuple[int, int], latest: datetime) -> int:
    """The last year in which a month's day is no later than a time."""
    return latest.year - (day > (latest.month, latest.day))


@lru_cache(maxsize=4)
def _latest_time(text: str, modified: float) -> datetime:
    """The end of the twelve months that a log is taken to lie in.

    They are those around a full date in it, or else those before its file was written. If the log had ended long before
    that, the file is a copy and tells nothing, and they are the first in which its version of Nextflow was out.
    """
    if (found := _FULL_DATE.search(text)) and (known := epoch_seconds(found[1], is_utc=True)):
        return datetime.fromtimestamp(known, UTC) + _HALF_YEAR
    latest = datetime.fromtimestamp(modified, UTC) + _CLOCK_DIFFERENCE
    version, stamps = _VERSION.search(text), [each[0] for each in _YEARLESS_STAMP.finditer(text[-_END_CHARACTERS:])]
    if not (version and stamps and (day := _month_and_day(stamps[-1]))):
        return latest
    months_since_end = 12 * (latest.year - _year_of(day, latest)) + latest.month - day[0]
    year_after_release = datetime(2001 + int(version["year"]), int(version["month"]), 1, tzinfo=UTC)
    return min(latest, year_after_release) if months_since_end > _MONTHS_UNTIL_COPY else latest


def _is_failure_note(message: str) -> bool:
    """Whether a message says that an attempt failed, and is retried or ignored."""
    return message.startswith("] NOTE: ", len("[ab/cdef12"))


class RunLogFormat(NextflowFormat):
    """The log of one run, which is `.nextflow.log` unless `-log` has named it otherwise."""

    name = "nextflow-log"

    def recognises(self, sample: FileSample) -> bool:
        return ("] DEBUG n" in sample.text or "] ERROR n" in sample.text) and bool(_LOG_SIGNATURE.search(sample.text))

    def is_named(self, name: str) -> bool:
        return name.rstrip(".0123456789").removeprefix(".") == "nextflow.log"


class ConsoleFormat(NextflowFormat):
    """What a run prints, as pasted from a terminal or caught in a scheduler's output file."""

    name = "nextflow-console"

    def recognises(self, sample: FileSample) -> bool:
        is_likely = any(literal in sample.text for literal in _CONSOLE_LITERALS)
        return is_likely and bool(_CONSOLE_SIGNATURE.search(sample.text))


RUN_LOG = RunLogFormat()
CONSOLE = ConsoleFormat()
