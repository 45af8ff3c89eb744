"""What Snakemake prints about each failed job, and which job the output around that belongs to."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from functools import cached_property

from logtui.logs.scanned_log import ScannedLog
from logtui.next_step import Script
from logtui.systems.snakemake.ledger import SCRIPT_SEARCH_LINES, RuleAttempt, SnakemakeRun
from logtui.systems.snakemake.notices import NoticeKind, notice_at
from logtui.text.masking import masked
from logtui.verdict.commands import script_in
from logtui.verdict.ranking import Candidate
from logtui.verdict.segments import Segment
from logtui.verdict.task_evidence import REASON_LINES

_AFTER_EXCEPTION = ("Shutting down, ", "Removing output files", "Job failed, going on", "Traceback", "Wildcards:")
_MOST_LINES_NAMING = 60
"""How many lines of a report, or of a message, are searched for names."""
_FILE = r"(?<![\w-])([\w-]{1,200}+(?:\.[\w-]{1,100}+){1,8})"
_NAME_IN_REPORT = re.compile(rf"{_FILE}|(?:^|[|;&(/]|\bin rule)\s{{0,40}}([A-Za-z][\w-]{{1,60}})(?![\w./=-]|: )")
"""A file, a rule, or a word in the place of a program."""
_NAME_IN_OUTPUT = re.compile(rf"{_FILE}|(?:^\[?|: |\bin (?:rule |__rule_))([A-Za-z][\w-]{{1,60}})(?![\w./=-])")
"""A file, a rule, or a word where programs put their names in their messages."""
_SCRIPT_COPY = re.compile(r"^tmp\w{8}\.")
"""What Snakemake puts before the name of a rule's script, in the copy that it runs."""


class FailureReport:
    """The lines in which a run's log tells of one job's failure: its block, and the exception that goes with that."""

    def __init__(self, log: ScannedLog, run: SnakemakeRun, attempt: RuleAttempt, room: range) -> None:
        """`room` is the lines between the failure before it and the one after it."""
        self._log, self._run, self._room = log, run, room
        assert attempt.failure
        self.failure = attempt.failure
        first = attempt.announcement.last if attempt.announcement else run.first_line
        self.prints_in = range(0) if attempt.logs or attempt.job_id else range(first, self.failure.line)
        """The lines of the run's log during which the job ran, if it had nowhere else to print."""

    def __contains__(self, line: int) -> bool:
        copies = (range(first, last + 1) for first, last in self.failure.copied_logs)
        return any(line in lines for lines in (self._block, self._exception, *copies))

    @property
    def last(self) -> int:
        """The end of the block's fields or, before version 8, of the exception that follows them."""
        return max(self.failure.last, self._exception.stop - 1)

    @cached_property
    def script(self) -> set[str]:
        """The lines of the shell command that the block quotes, masked to match the rule's other jobs too."""
        return set(map(masked, _texts(self._log, self._script_lines)))

    def shell_command(self) -> Script | None:
        lines = self._script_lines
        return script_in(Segment(self._log, lines.start, lines.stop - 1))

    @cached_property
    def names(self) -> set[str]:
        """The job's rule, and the files and programs that its command, its inputs and its outputs name."""
        command = self._log.collector.quoted_code.first_between(self._exception.start, self._exception.stop)
        parts = (self._block, self._exception, command)
        return _names(
            _NAME_IN_REPORT, (text for part in parts for text in _texts(self._log, part[:_MOST_LINES_NAMING]))
        )

    @cached_property
    def _script_lines(self) -> range:
        last = min(self.failure.last + SCRIPT_SEARCH_LINES, self._room.stop - 1)
        return self._log.collector.quoted_code.first_between(self.failure.line, last)

    @cached_property
    def _block(self) -> range:
        return range(self.failure.line, max(self.failure.last + 1, self._script_lines.stop))

    @cached_property
    def _exception(self) -> range:
        failure, run = self.failure, self._run
        if failure.kind is NoticeKind.EXCEPTION:
            found = [failure]
        elif run.reports_exception_first:
            found = run.exceptions_between(self._room.start, failure.line)[-1:]
        else:
            last = min(failure.last + SCRIPT_SEARCH_LINES, self._room.stop - 1)
            following = run.exceptions_between(failure.last, last)
            found = following[:2] if following and "of_job" in following[0].fields else following[:1]
        return range(found[0].line, exception_at(self._log, found[-1].line).last + 1) if found else range(0)


def failure_reports(log: ScannedLog, run: SnakemakeRun) -> list[FailureReport]:
    """A report for each of a run's failures, in order."""
    failed = sorted(((each.failure.line, each) for each in run.attempts if each.failure), key=lambda each: each[0])
    edges = [run.first_line - 1, *(line for line, _ in failed), log.last_scanned_line + 1]
    return [
        FailureReport(log, run, attempt, range(before + 1, after))
        for before, (_, attempt), after in zip(edges, failed, edges[2:], strict=False)
    ]


def position_of(line: int, reports: Sequence[FailureReport]) -> int:
    """How many of the reports start above a line."""
    return bisect_left(reports, line, key=lambda each: each.failure.line)


def exception_at(log: ScannedLog, first: int) -> Segment:
    """The lines of one of Snakemake's own exceptions: its name and place, and the message below those."""
    below = Segment.of(log, first + 1, first + REASON_LINES)
    for line, entry in log.parsed_lines(below.first, below.last):
        message = entry.message.rstrip()
        notice = notice_at(line, message, "", is_below_stamp=False)
        is_next = notice and notice.kind is not NoticeKind.OUTPUT_MISSING
        if entry.stamp or is_next or message.startswith(_AFTER_EXCEPTION) or line in log.collector.quoted_code:
            return Segment(log, first, line - 1)
        only_reports = log.classifier.classified(line, entry).only_reports  # such as the command that failed
        if only_reports and not message.endswith(":"):
            return Segment(log, first, line)
    return below._replace(first=first)


def claimants(candidate: Candidate, reports: Sequence[FailureReport]) -> list[FailureReport]:
    """Those of some reports that share the most names with a line's message. Empty if nothing tells them apart."""
    line = candidate.finding.line
    first, last = (
        (candidate.message.message.first, candidate.message.message.last) if candidate.message else (line, line)
    )
    names = _names(_NAME_IN_OUTPUT, _texts(candidate.log, range(first, last + 1)[:_MOST_LINES_NAMING]))
    shared = {report: len(names & report.names) for report in reports}
    most = max(shared.values())
    return [report for report in reports if shared[report] == most] if most > min(shared.values()) else []


def _texts(log: ScannedLog, lines: range) -> Iterable[str]:
    last = min(lines.stop - 1, log.last_scanned_line)
    return (entry.message.strip() for _, entry in log.parsed_lines(lines.start, last)) if lines else ()


def _names(pattern: re.Pattern[str], texts: Iterable[str]) -> set[str]:
    found = {_SCRIPT_COPY.sub("", file) or word for text in texts for file, word in pattern.findall(text)}
    return found - {"Error", "Command", "RuleException", "CalledProcessError"}
