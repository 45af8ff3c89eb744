"""What LSF's declaration cannot say: how its reports cut a file into jobs, whose output may be above or below them."""

import re
from dataclasses import dataclass, field

from logtui.logs.findings import CollectorSetting, Finding
from logtui.logs.scanned_log import ScannedLog
from logtui.rules.declaration import Declaration, JobEvent
from logtui.systems.declared.attempts import LoggedAttempt
from logtui.systems.declared.format import DeclaredCollector, DeclaredFormat, EventLine
from logtui.systems.declared.system import DeclaredSystem
from logtui.verdict.ranking import is_kill
from logtui.verdict.segments import Segment, is_ordinary

_SENDER = re.compile(r"^Sender: LSF System <")
_SUBJECT = re.compile(r"^Subject: Job \d")
_LAYOUT = re.compile(r"^The output \(if any\) (?:is above this job summary|(?P<follows>follows))")
_STDERR_NOTICE = re.compile(r"^Read file <.{1,1000}> for stderr output")
_SUBJECT_ENDINGS = {"Done": JobEvent.SUCCEEDED, "Exited": JobEvent.FAILED}
_LINES_ABOVE_LANDMARK = 2
"""The blank line, and the dashes or the `PS:`, that part a report or the notice on standard error from the output."""
_LEAST_LINES_OF_NEW_JOB = 3
"""How many lines of work below the last report show that another job has begun to write to the file."""
_NEW_JOB_SEARCH_LINES = 50


@dataclass(slots=True)
class _JobReport:
    """The landmarks of LSF's report on one job. Those that the file lacks are empty."""

    first: int
    last: int
    subject: Finding | None = None
    events: list[EventLine] = field(default_factory=list)
    """The reason for any kill, and how the job ended."""
    output_follows: bool = False
    """Whether the job's output is below the report, and not above it."""
    stderr_notice_line: int | None = None

    @property
    def subject_says(self) -> JobEvent | None:
        return _SUBJECT_ENDINGS.get(self.subject.entry.message.rstrip().rpartition(" ")[2]) if self.subject else None


class _ReportCollector(DeclaredCollector):
    """A collector that sorts the events into reports. A file that several jobs have appended to has one for each."""

    def __init__(self, setting: CollectorSetting, declaration: Declaration) -> None:
        super().__init__(setting, declaration)
        self.reports: list[_JobReport] = []
        self._is_past_script = True
        """Whether the latest report has got past the script that it quotes, which may hold the text of another."""

    def see(self, finding: Finding) -> None:
        super().see(finding)
        message, report = finding.entry.message, self.reports[-1] if self.reports else None
        if _SENDER.match(message) and self._is_past_script:
            if report and not report.subject and [event.says for event in report.events] == [JobEvent.SUCCEEDED]:
                self.reports.pop()  # a program printed the same words
            self._start_report(finding.line)
        elif report and _SUBJECT.match(message):
            report.subject = report.subject or finding
        elif report and not report.output_follows and (layout := _LAYOUT.match(message)):
            report.output_follows, report.last, self._is_past_script = bool(layout["follows"]), finding.line, True
        elif report and _STDERR_NOTICE.match(message):
            report.stderr_notice_line = finding.line
            report.last = report.last if report.output_follows else finding.line

    def see_event(self, event: EventLine) -> None:
        """Keep an event, unless it disagrees with its report's subject or follows its end, and so is only quoted."""
        super().see_event(event)
        report = self.reports[-1] if self.reports else self._start_report(event.finding.line)
        has_ended = any(not is_kill(each.finding) for each in report.events)
        if report.subject_says in (None, event.says) and not has_ended:
            report.events.append(event)
            report.last, self._is_past_script = event.finding.line, True

    def _start_report(self, line: int) -> _JobReport:
        if self.reports:
            previous = self.reports[-1]
            self.latest_job_start = line if previous.output_follows else previous.last + 1
        self.reports.append(_JobReport(line, line))
        self._is_past_script = False
        return self.reports[-1]


class _LsfFormat(DeclaredFormat):
    """An LSF job's standard output: the program's own lines, above or below LSF's report."""

    own_markers = tuple(each.pattern for each in (_SENDER, _SUBJECT, _LAYOUT, _STDERR_NOTICE))
    collector_class = _ReportCollector


class Lsf(DeclaredSystem):
    """The LSF scheduler. Each report in an output file is an attempt."""

    format_class = _LsfFormat

    def attempts_in(self, log: ScannedLog) -> list[LoggedAttempt]:
        reports = log.collector_as(_ReportCollector).reports
        attempts = []
        unclaimed = log.index.first
        for report, following in zip(reports, [*reports[1:], None], strict=False):
            if report.output_follows:
                end = following.first - 1 if following else log.last_scanned_line
                notice = report.stderr_notice_line
                output = Segment.of(log, report.last + 1, notice - _LINES_ABOVE_LANDMARK - 1 if notice else end)
                span = Segment.of(log, report.first, end)
            else:
                output = Segment.of(log, unclaimed, report.first - 1 - (_LINES_ABOVE_LANDMARK if report.subject else 0))
                span = Segment.of(log, unclaimed, report.last)
            attempts.append(_attempt(report, span, output))
            unclaimed = span.last + 1
        rest = Segment.of(log, unclaimed)
        if not reports or _has_work(rest):
            attempts.append(LoggedAttempt(rest, [], [rest], rest._replace(last=0)))
        return attempts


def _attempt(report: _JobReport, span: Segment, output: Segment) -> LoggedAttempt:
    """A job by its report. If that is cut off before it says how the job ended, its subject says."""
    events, log = report.events, span.log
    ending = [Segment.of(log, events[0].finding.line, events[-1].finding.line)] if events else []
    if not events and report.subject and report.subject_says:
        events = [EventLine(report.subject_says, report.subject)]
    is_last = span.last == report.last and not report.output_follows and not report.stderr_notice_line
    described_in = Segment.of(log, report.first, span.last + (_NEW_JOB_SEARCH_LINES if is_last else 0))
    landmarks = [report.first, report.first + 1, report.last]
    return LoggedAttempt(span, events, [output, *ending], described_in, landmarks, is_in_order=False)


def _has_work(segment: Segment) -> bool:
    lines = segment.log.parsed_lines(segment.first, min(segment.last, segment.first + _NEW_JOB_SEARCH_LINES))
    # The rows of a usage summary are indented.
    work = [entry for _, entry in lines if is_ordinary(entry.message) and not entry.message[0].isspace()]
    return len(work) >= _LEAST_LINES_OF_NEW_JOB
