"""The format of an LSF job's output, and the reports that LSF adds to it."""

import re
from dataclasses import dataclass, field

from logtui.logs.findings import Collector, CollectorSetting, Finding
from logtui.logs.log_format import FileSample
from logtui.systems.plain.format import TROUBLE_MARKERS, TextFormat, parse_text
from logtui.text.parsed_line import ParsedLine
from logtui.text.timestamps import CTIME_STAMP, ctime_as_iso

_SENDER = re.compile(r"^Sender: LSF System <")
_SUBJECT = re.compile(r"^Subject: Job (?P<id>\d+(?:\[\d+\])?): <")
_USER = re.compile(r"> was submitted from host <[^>]{1,200}> by user <(?P<user>[^>]{1,200})>")
_HOST = re.compile(r"^Job was executed on host\(s\) <(?:\d+\*)?(?P<host>[^>]{1,200})>")
_TIME = re.compile(rf"^(?:Started|Terminated|Results reported) (?:at|on) (?P<stamp>{CTIME_STAMP})")
_KILL = re.compile(r"^TERM_[A-Z_]{2,30}: ")
_VERDICT = re.compile(r"^(?:Successfully completed\.\s*$|Exited with (?:exit code|signal termination|unknown status))")
_USAGE = re.compile(r"^\s+(?P<name>Max Memory|Total Requested Memory|Run time) *: +(?P<value>\d.{0,40})")
_LAYOUT = re.compile(r"^The output \(if any\) (?:is above this job summary|(?P<follows>follows))")
_STDERR_FILE = re.compile(r"(?m)^Read file <(?P<path>[^>\n]{1,1000})> for stderr output of this job")
_SIGNATURE = re.compile(
    r"(?m)^(?:Sender: LSF System <|# LSBATCH: User input|The output \(if any\) (?:is above|follows)"
    r"|TERM_[A-Z_]{2,30}: |Resource usage summary:\s+CPU time)"
)
_SIGNATURE_LITERALS = ("LSF", "LSBATCH", "(if any)", "TERM_", "usage summary")


@dataclass(slots=True)
class Report:
    """LSF's account of one job. The parts that the file lacks are empty."""

    first: int
    last: int
    job_id: str = ""
    host: str = ""
    user: str = ""
    subject_says_done: bool | None = None
    kill_line: int | None = None
    """The line that says why LSF killed the job, if it did."""
    verdict: Finding | None = None
    """The line that says how the job ended."""
    usage: dict[str, str] = field(default_factory=dict)
    """Some rows of the resource usage summary, by name."""
    output_follows: bool = False
    """Whether the job's output is below the report, and not above it."""
    stderr_path: str = ""
    stderr_notice_line: int | None = None

    @property
    def has_succeeded(self) -> bool | None:
        """Whether the job succeeded. None if the report is cut off before it says."""
        if self.subject_says_done is None and self.verdict:
            return _says_done(self.verdict)
        return self.subject_says_done

    @property
    def is_settled(self) -> bool:
        """Whether it has a verdict that agrees with its subject. One that does not was text in its script."""
        return self.verdict is not None and self.has_succeeded == _says_done(self.verdict)

    @property
    def ending_lines(self) -> list[int]:
        """The lines of the reason for a kill and of the verdict, as far as it has them."""
        return [line for line in (self.kill_line, self.verdict and self.verdict.line) if line]


class ReportCollector(Collector):
    """A collector that also notes each report. A file that several jobs have appended to has one for each."""

    def __init__(self, setting: CollectorSetting) -> None:
        super().__init__(setting)
        self.reports: list[Report] = []

    def see(self, finding: Finding) -> None:
        super().see(finding)
        message = finding.entry.message
        report = self.reports[-1] if self.reports else None
        # Until a report has got past the script that it quotes, the start of another is only text in that script.
        if _SENDER.match(message) and (report is None or report.verdict or report.usage):
            self._start_report(finding.line)
        elif _KILL.match(message):
            report = report or self._start_report(finding.line)
            if not report.is_settled:
                report.kill_line = report.last = finding.line
        elif _VERDICT.match(message):
            report = report or self._start_report(finding.line)
            if not report.is_settled:
                report.verdict, report.last = finding, finding.line
        elif report:
            _see_field(report, finding)

    def _start_report(self, line: int) -> Report:
        if self.reports:
            previous = self.reports[-1]
            self.latest_job_start = line if previous.output_follows else previous.last + 1
        self.reports.append(Report(line, line))
        return self.reports[-1]


def _says_done(verdict: Finding) -> bool:
    return verdict.entry.message.startswith("Successfully")


def _see_field(report: Report, finding: Finding) -> None:
    """Note what a line says of a report, if it is one of a report's lines."""
    message = finding.entry.message
    if stderr := _STDERR_FILE.match(message):
        report.stderr_path, report.stderr_notice_line = stderr["path"], finding.line
        if report.output_follows:
            return
    elif report.output_follows:
        return
    elif subject := _SUBJECT.match(message):
        if not report.job_id:
            report.job_id = subject["id"]
            report.subject_says_done = {"Done": True, "Exited": False}.get(message.rstrip().rpartition(" ")[2])
    elif host := _HOST.match(message):
        report.host = report.host or host["host"]
    elif user := _USER.search(message):
        report.user = report.user or user["user"]
    elif usage := _USAGE.match(message):
        report.usage[usage["name"]] = usage["value"].strip().removesuffix(".")
    elif layout := _LAYOUT.match(message):
        report.output_follows = bool(layout["follows"])
    else:
        return
    report.last = finding.line


class LsfFormat(TextFormat):
    """An LSF job's standard output: the program's own lines, above or below LSF's report."""

    name = "lsf-output"
    rule_sets = ("lsf", "plain")
    markers = (
        *TROUBLE_MARKERS,
        *(each.pattern for each in (_SENDER, _SUBJECT, _USER, _HOST, _KILL, _VERDICT, _USAGE, _LAYOUT, _STDERR_FILE)),
    )
    collector = ReportCollector

    def recognises(self, sample: FileSample) -> bool:
        is_likely = any(literal in sample.text for literal in _SIGNATURE_LITERALS)
        return is_likely and bool(_SIGNATURE.search(sample.text))

    def clues(self, sample: FileSample) -> tuple[str, ...]:
        """The name of the file into which the latest report says that standard error went."""
        return tuple(path.rpartition("/")[2] for path in _STDERR_FILE.findall(sample.text)[-1:])

    def parse(self, line: str) -> ParsedLine:
        time = _TIME.match(line)
        return ParsedLine(line, stamp=ctime_as_iso(time["stamp"])) if time else parse_text(line)


OUTPUT = LsfFormat()
