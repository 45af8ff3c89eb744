"""A stretch of a program's output, and the close reading of how it ends: its messages, and the work between them."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from functools import cached_property
from itertools import islice
from typing import NamedTuple, Self

from logtui.logs.findings import Finding
from logtui.logs.messages import Line, Message, MessageCutter
from logtui.logs.scanned_log import ScannedLog
from logtui.logs.shapes import is_excerpt, is_frame, shape_starting
from logtui.rules.rule import Scope
from logtui.text.masking import masked
from logtui.verdict.citing import ReadMessage, read_message
from logtui.verdict.weights import counts_no_trouble, signs_that, trouble_signs

_MOST_ERRORS = 250
"""How many errors are weighed, counted from the end."""
_MOST_FIRST_ERRORS = 40
"""How many more are weighed from the start of the last step, where the first of a flood of errors lies."""
_MOST_EARLIER_ERRORS = 40
"""How many errors are weighed above the step that failed."""
_CLOSELY_READ_LINES = 400
"""How many lines at the end are searched for trouble that does not call itself an error."""
_MEASUREMENT = re.compile(r"(?:[:=] {0,20}\d[\d.,]{0,20}| \d{1,9}\.\d{1,20})(?: ?%| \([\d.]{1,9} ?%\))?$")
"""The end of a line of statistics, such as `unknown bases: 14`. Its words are no hint in a job that may be well."""
_ADDRESS = re.compile(r"(?:\b(?:to|at|on|from) |\.|//)[\w-]{1,100}(?::\d{1,9}){1,2}$")
"""The end of a line that names a host's port or a file's line, such as `to db:5432`. That number measures nothing."""
ACCOUNTING_LINE = re.compile(
    r"(?i)(?=[^:=]{2,41}+[:=])"
    r"(?=[a-z /()_-]{0,30}?(?:job|cluster|user|state|node|core|[cg]pu|mem|wall|partition|account|queue|qos|exit"
    r"|resource|rsrc|rss|elapsed|(?:start|end|submit|run)[ _]?time))[a-z][a-z /()_-]{1,40}[:=]"
    r"|(?:real|user|sys)\s+\d|resource usage on \d|(?:project|service units):\s\s"
)
"""A line of the usage report that many clusters append to a job's output, such as `CPU Efficiency: 12%`."""
_STOCK_REMARK = re.compile(
    r"-{10}|={10}|\[[\w.-]{1,100}:\d+\] |with errorcode|NOTE: invoking|You may or may not|exactly when"
    r"|note: [Rr]un with|\^\^\^ \+\+\+|section_(?:start|end):\d|travis_(?:time|fold):"
    r"|Try '.{1,100} --help' for|g?make(?:\[\d+\])?: (?:Leaving|\*\*\* Waiting)|##\[(?:end)?group\]"
)
"""The start of a ruled line, or of what a runtime, a launcher or a runner prints whatever has happened."""
_LETTER_OR_DIGIT = re.compile(r"[^\W_]")


class Segment(NamedTuple):
    """The lines of a log that one attempt wrote to one stream."""

    log: ScannedLog
    first: int
    last: int
    """The last line, inclusive."""

    @classmethod
    def of(cls, log: ScannedLog, first: int | None = None, last: int | None = None) -> Self:
        """The lines from `first` to `last` as far as they have been scanned, by default all."""
        end = log.last_scanned_line
        return cls(log, max(first or 0, log.index.first), end if last is None else min(last, end))

    def messages_nearest(self, line: int) -> list[str]:
        """The messages of its lines, the nearest to this line first."""
        lines = self.log.parsed_lines(self.first, self.last)
        return [entry.message for _, entry in sorted(lines, key=lambda each: abs(each[0] - line))]

    def findings(self) -> list[Finding]:
        """The errors, warnings and other lines that the scan has kept, in order."""
        return self.log.collector.findings_between(self.first, self.last)

    def endings(self) -> list[Finding]:
        """The errors that end a step or the job, in order."""
        return self.log.collector.endings_between(self.first, self.last)

    def steps(self) -> list[Finding]:
        """The lines that start a step, in order. If a runner quotes each step's script, no other command is one."""
        steps = self.log.collector.steps_between(self.first, self.last)
        if not any(step.rule and step.rule.quotes_until for step in steps):
            return steps
        is_users = self.log.rules.is_users
        return [
            each
            for each in steps
            if each.rule and (each.rule.quotes_until or each.rule.cleans_up or is_users(each.rule))
        ]

    def errors_upwards(self) -> Iterator[Finding]:
        """The errors that are not harmless, from the last to the first."""
        line = self.log.errors.at_or_before(self.last)
        while line is not None and line >= self.first:
            if line not in self.log.harmless:
                yield self.log.finding(line)
            line = self.log.errors.at_or_before(line - 1)

    def errors_downwards(self) -> Iterator[Finding]:
        """The errors that are not harmless, from the first to the last."""
        line = self.log.errors.at_or_after(self.first)
        while line is not None and line <= self.last:
            if line not in self.log.harmless:
                yield self.log.finding(line)
            line = self.log.errors.at_or_after(line + 1)


class SegmentReading:
    """What a segment shows up to its `end`: its last step, its messages of trouble, and the work between them."""

    def __init__(self, segment: Segment, *, closely_read_lines: int = _CLOSELY_READ_LINES) -> None:
        self.segment = segment
        self.log = log = segment.log
        self.cutter = MessageCutter(log)
        last_errors = list(islice(segment.errors_upwards(), _MOST_ERRORS))[::-1]
        self.has_all_errors = len(last_errors) < _MOST_ERRORS
        self.steps = segment.steps()
        endings = {each.line: each for each in (*segment.endings(), *last_errors) if each.ends}
        self.ending = self._first_ending(list(endings.values()), last_errors)
        """The first line that shows that the job has failed, if one does."""
        self.end = self._end_of_work()
        """The last line of the job's own work: the `ending`, or the line before its clean-up, or else the last."""
        self.step_start = self._start_of_last_step()
        """The line that starts the step which holds `end`, or the segment's first if there are no steps."""
        self._top = max(self.end - closely_read_lines, self.step_start if self.ending else segment.first)
        """The first of the lines that are all read. Above it, only the errors are."""
        self._boundaries = sorted({*endings, *(step.line for step in self.steps), self.end + 1, segment.last + 1})
        """The lines that no message from above may take in."""
        self.messages: list[ReadMessage] = []
        """The errors, and the other messages near the end whose wording or colour may mean trouble, in order."""
        self.work: list[Line] = []
        """The lines from `_top` to the `end` that show ordinary work."""
        self._taken: set[int] = set()
        """The lines of the messages that have been cut."""
        self._work_after: dict[int, int] = {}
        self._read(self._errors_to_weigh(last_errors))
        self.errors = [each for each in self.messages if each.is_error]

    def work_after(self, line: int) -> int:
        """How many lines of work lie between a line and the `end`. Far above it, all but trouble counts as work."""
        if line not in self._work_after:
            self._work_after[line] = self._count_work_after(line)
        return self._work_after[line]

    def next_step_after(self, line: int) -> int:
        """The line that starts the next step, or the one after the segment's last."""
        return next((step.line for step in self.steps if step.line > line), self.segment.last + 1)

    def starts_again_below(self, line: int) -> bool:
        """Whether the work below a line repeats the segment's first line, which the work above it does not."""
        opening = masked(self.cutter.line(self.segment.first).text) if self.work else ""
        repeats = (
            each.number for each in self.work if each.number > self.segment.first and masked(each.text) == opening
        )
        return next(repeats, 0) > line

    def message_at(self, line: int) -> ReadMessage | None:
        """Read the message that starts at a line. None if it is no evidence."""
        return read_message(self.log, self._cut_at(line))

    @cached_property
    def red_lines(self) -> set[int]:
        """The red lines among those that are all read, but for counts such as `0 errors`, which may always be red."""
        red = self.log.red_lines(range(self._top, self.end + 1))
        return {line for line in red if not counts_no_trouble(self.cutter.line(line).text)}

    @cached_property
    def _taken_in_order(self) -> list[int]:
        return sorted(self._taken)

    def _count_work_after(self, line: int) -> int:
        near = len(self.work) - bisect_right(self.work, line, key=lambda each: each.number)
        if line >= self._top - 1:
            return near
        first, last = line + 1, self._top - 1
        in_messages = bisect_right(self._taken_in_order, last) - bisect_right(self._taken_in_order, line)
        trouble = self.log.errors.count(first, last) + self.log.warnings.count(first, last)
        return near + last - line - max(in_messages, trouble)

    def _read(self, errors: set[int]) -> None:
        quoted = self.log.collector.quoted_code
        for number in sorted({*errors, *range(self._top, self.end + 1)}):
            if number in self._taken or number in quoted or not (line := self.cutter.line(number)).text:
                continue
            is_marked = number in errors or line.entry.level or shape_starting(line.text)
            is_work = self._read_message(line) if is_marked or self._is_hint(line) else is_ordinary(line.text)
            if is_work and self._top <= number <= self.end:
                self.work.append(line)

    def _read_message(self, head: Line) -> bool:
        """Take in the message that starts at a line, and say whether it shows work."""
        message = self._cut_at(head.number)
        read = read_message(self.log, message)
        if read is None and not (message.shape.ignored or head.entry.level or message.shape.starts):
            return is_ordinary(head.text)
        self._taken.update(line.number for line, _ in message.parts)
        if read is None:
            return message.shape.is_work
        if read.is_error or read.words & signs_that("nominates") or head.number in self.red_lines:
            self.messages.append(read)
        is_remark = read.finding.entry.level or read.is_wrapper or message.shape.starts or "gives_advice" in read.words
        return not is_remark and is_ordinary(head.text)

    def _cut_at(self, line: int) -> Message:
        return self.cutter.message_at(line, self._boundaries[bisect_right(self._boundaries, line)] - 1)

    def _is_hint(self, line: Line) -> bool:
        """Whether a line that does not call itself an error or a warning may mean trouble, by its wording or colour."""
        if not (trouble_signs(line.text) or line.number in self.red_lines) or is_frame(line.text):
            return False
        return not is_excerpt(line.text) and bool(self.ending or not is_measurement(line.text))

    def _errors_to_weigh(self, last_errors: list[Finding]) -> set[int]:
        """The lines of all errors or, of a flood, the last, and the first of the last step."""
        weighed = [*last_errors, *filter(None, [self.ending])]
        if not self.has_all_errors:
            step = Segment(self.log, self.step_start, self.end)
            above = self.segment._replace(last=min(self.end, last_errors[0].line - 1))
            weighed += islice(above.errors_upwards(), sum(error.line > self.end for error in last_errors))
            weighed += islice(step.errors_downwards(), _MOST_FIRST_ERRORS)
            weighed += islice((each for each in step.findings() if each.is_deferred), _MOST_FIRST_ERRORS)
        lines = sorted({error.line for error in weighed})
        earlier = bisect_left(lines, self.step_start) if self.ending else 0
        return set(lines[max(earlier - _MOST_EARLIER_ERRORS, 0) :])

    def _first_ending(self, endings: list[Finding], errors: list[Finding]) -> Finding | None:
        """The first line that ends the job, or else the last error of the first step in which a runner flagged any."""
        if of_job := [each for each in endings if each.ends is Scope.JOB]:
            return min(of_job, key=lambda each: each.line)
        flagged = [error for error in errors if error.entry.is_flagged]
        step_end = self.next_step_after(flagged[0].line) if flagged else 0
        return next((each for each in reversed(flagged) if each.line < step_end), None)

    def _end_of_work(self) -> int:
        if self.ending is None:
            return self.segment.last
        clean_up = (step.line - 1 for step in self.steps if step.rule and step.rule.cleans_up)
        return min(self.ending.line, *clean_up, self.segment.last)

    def _start_of_last_step(self) -> int:
        """Where the step starts that the `ending` names, or else the last one that printed anything."""
        steps = [step for step in self.steps if step.line <= self.end]
        name = self.ending.captured("step") if self.ending else None
        named = [step for step in steps if name and step.captured("step") == name]
        with_output = [step for step in steps if step.line < self.end - 1]
        return max((step.line for step in named or with_output), default=self.segment.first)


def is_ordinary(message: str) -> bool:
    """Whether a message says anything, and is not of the kind that follows a failure without showing further work."""
    text = message.lstrip()
    is_aftermath = is_frame(text) or _STOCK_REMARK.match(text) or ACCOUNTING_LINE.match(text)
    return bool(_LETTER_OR_DIGIT.search(text)) and not is_aftermath


def is_measurement(message: str) -> bool:
    """Whether a message is a line of statistics, such as `unknown bases: 14`."""
    return bool(_MEASUREMENT.search(message)) and not _ADDRESS.search(message)
