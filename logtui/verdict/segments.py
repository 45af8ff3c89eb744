"""A stretch of a program's output, and the close reading of how it ends: its errors, and the work between them."""

import re
from collections.abc import Iterator
from functools import cached_property
from itertools import islice
from typing import NamedTuple, Self

from logtui.logs.findings import Finding
from logtui.logs.scanned_log import ScannedLog
from logtui.rules.rule import RuleKind, Scope
from logtui.text.parsed_line import ParsedLine
from logtui.verdict.stack_traces import LONGEST_TRACE, collapse_stack_traces, indentation, is_crash_output, is_frame
from logtui.verdict.weights import table, word_signs

_MOST_ERRORS = 250
"""How many errors are weighed, counted from the end."""
_MOST_FIRST_ERRORS = 40
"""How many more are weighed from the start of the last step, where the first of a flood of errors lies."""
_CLOSELY_READ_LINES = 400
"""How many lines at the end are searched for trouble that does not call itself an error."""
_MEASUREMENT = re.compile(r"(?:[:=] {0,20}\d[\d.,]{0,20}| \d{1,9}\.\d{1,20})(?: ?%| \([\d.]{1,9} ?%\))?$")
"""The end of a line of statistics, such as `unknown bases: 14`. Its words are no hint in a job that may be well."""
ACCOUNTING_LINE = re.compile(
    r"(?i)(?=[a-z /()_-]{0,30}?(?:job|cluster|user|state|node|core|[cg]pu|mem|wall|partition|account|queue|qos|exit"
    r"|resource|rsrc|rss|elapsed|(?:start|end|submit|run)[ _]?time))[a-z][a-z /()_-]{1,40}[:=]"
    r"|(?:real|user|sys)\s+\d|resource usage on \d|(?:project|service units):\s\s"
)
"""A line of the usage report that many clusters append to a job's output, such as `CPU Efficiency: 12%`."""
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

    def findings(self) -> list[Finding]:
        """The errors, warnings and other lines that the scan has kept, in order."""
        return self.log.collector.findings_between(self.first, self.last)

    def endings(self) -> list[Finding]:
        """The errors that end a step or the job, in order."""
        return self.log.collector.endings_between(self.first, self.last)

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


class ReadLine(NamedTuple):
    """A line near the end of a segment."""

    entry: ParsedLine
    is_work: bool
    work_after: int
    """How many lines of ordinary work follow it, up to the end."""


class SegmentReading:
    """What a segment shows up to its `end`: its last step, its errors, and the work between them."""

    def __init__(self, segment: Segment, *, closely_read_lines: int = _CLOSELY_READ_LINES) -> None:
        self.segment = segment
        self.log = log = segment.log
        self._closely_read_lines = closely_read_lines
        last_errors = list(islice(segment.errors_upwards(), _MOST_ERRORS))[::-1]
        endings = (error for error in (*segment.endings(), *last_errors) if error.ends is Scope.JOB)
        self.ending = min(endings, key=lambda error: error.line, default=None)
        """The first line that says that the job has failed, if one does."""
        self.steps = log.collector.steps_between(segment.first, segment.last)
        self.end = self._end_of_work()
        """The last line of the job's own work: the `ending`, or the line before its clean-up, or else the last."""
        self.step_start = self._start_of_last_step()
        """The line that starts the step which holds `end`, or the segment's first if there are no steps."""

        above_end = islice(segment._replace(last=self.end).errors_upwards(), _MOST_ERRORS)
        in_step = islice(Segment(log, self.step_start, self.end).errors_downwards(), _MOST_FIRST_ERRORS)
        self.has_all_errors = len(last_errors) < _MOST_ERRORS
        weighed = last_errors if self.has_all_errors else [*above_end, *in_step, *self._first_deferred(), *last_errors]
        errors = {error.line: error for error in weighed}
        errors |= {self.ending.line: self.ending} if self.ending else {}
        self.errors, self.traces = collapse_stack_traces(log, [errors[line] for line in sorted(errors)], segment.last)

    @cached_property
    def last_lines(self) -> dict[int, ReadLine]:
        """The lines above the `end`, in order. They reach up to the last error, unless that is very far."""
        first = self.end - self._closely_read_lines
        last_error = max((error.line for error in self.errors if error.line <= self.end), default=0)
        if self.end - last_error <= LONGEST_TRACE and last_error:
            first = min(first, last_error)
        lines = list(_lines_with_work(self.log, max(first, self.segment.first), self.end))
        lines = [(line, entry, is_work and line not in self._trace_lines) for line, entry, is_work in lines]
        work_left = sum(is_work for _, _, is_work in lines)
        return {line: ReadLine(entry, is_work, work_left := work_left - is_work) for line, entry, is_work in lines}

    @cached_property
    def words(self) -> dict[int, frozenset[str]]:
        """The signs in the wording of each error and of each closely read line that is not part of a stack trace."""
        messages = {
            line: read.entry.message
            for line, read in self.last_lines.items()
            if line >= self.end - self._closely_read_lines
            and line not in self._trace_lines
            and not is_frame(read.entry.message.lstrip())
        }
        messages |= {error.line: error.entry.message for error in self.errors}
        return {line: word_signs(message) for line, message in messages.items() if message.strip()}

    @cached_property
    def red_lines(self) -> set[int]:
        """The lines that are printed in red, among those that have `words`."""
        return set(self.log.red_lines(sorted(self.words)))

    def hints(self) -> list[Finding]:
        """The lines that are no errors, but whose wording or colour may mean trouble, unless a rule excuses them."""
        nominating = {name for name, sign in table().items() if sign.nominates}
        error_lines = {error.line for error in self.errors}
        lines = (line for line, words in self.words.items() if words & nominating or line in self.red_lines)
        entries = ((line, self.last_lines[line].entry) for line in lines if line not in error_lines)
        findings = (
            self.log.classified(line, entry)
            for line, entry in entries
            if self.ending or not is_measurement(entry.message)
        )
        return [finding for finding in findings if finding.kind not in (RuleKind.HARMLESS, RuleKind.STEP)]

    def work_after(self, line: int) -> int:
        """How many lines of work lie between a line and the `end`. Far above it, all but trouble counts as work."""
        if line in self.last_lines:
            return self.last_lines[line].work_after
        if line > self.end or not self.last_lines:
            return 0
        top, read = next(iter(self.last_lines.items()))
        trouble = self.log.errors.count(line + 1, top - 1) + self.log.warnings.count(line + 1, top - 1)
        return top - line - 1 - trouble + read.is_work + read.work_after

    @cached_property
    def _trace_lines(self) -> set[int]:
        return {line for lines in self.traces.values() for line in lines}

    def _first_deferred(self) -> Iterator[Finding]:
        """The last step's first failed tests and the like, which may lie in the middle of a flood of errors."""
        deferred = (each for each in Segment(self.log, self.step_start, self.end).findings() if each.is_deferred)
        return islice(deferred, _MOST_FIRST_ERRORS)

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


def _lines_with_work(log: ScannedLog, first: int, last: int) -> Iterator[tuple[int, ParsedLine, bool]]:
    """Each line from `first` to `last`: its number, its parsed form, and whether it shows ordinary work.

    Errors, warnings, rulings and the aftermath of a failure do not. Nor do lines that are indented under an error or a
    warning: they are the rest of its message or stack trace. The lines of a quoted script are given as blank.
    """
    trouble_indentation = None
    for line, entry in log.parsed_lines(first, last):
        if line in log.collector.quoted_code:
            yield line, ParsedLine(""), False
            continue
        is_work = False
        if line in log.errors or line in log.warnings:
            depth = indentation(entry.message)
            trouble_indentation = depth if trouble_indentation is None else min(depth, trouble_indentation)
        elif trouble_indentation is None or indentation(entry.message) <= trouble_indentation:
            is_work = is_ordinary(entry.message)
            trouble_indentation = None if is_work else trouble_indentation
        yield line, entry, is_work


def is_ordinary(message: str) -> bool:
    """Whether a message says anything, and is not of the kind that follows a failure without showing further work."""
    text = message.lstrip()
    return bool(_LETTER_OR_DIGIT.search(text)) and not (is_crash_output(text) or ACCOUNTING_LINE.match(text))


def is_measurement(message: str) -> bool:
    """Whether a message is a line of statistics, such as `unknown bases: 14`."""
    return bool(_MEASUREMENT.search(message))
