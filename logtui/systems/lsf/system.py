"""The diagnosis of an LSF job. Its report says how it ended and, unless LSF killed it, its own output says why."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import PurePosixPath
from typing import NamedTuple

from logtui.logs.found_log import FoundLog
from logtui.logs.scanned_log import ScannedLog
from logtui.model import Attempt, Cause, Job, LineRef, LogRange, Outcome
from logtui.support import formatting
from logtui.systems.base import System
from logtui.systems.lsf.format import OUTPUT, Report, ReportCollector
from logtui.verdict.assessment import Assessment
from logtui.verdict.inputs import DiagnosisInput
from logtui.verdict.ranking import Ranking
from logtui.verdict.segments import Segment
from logtui.verdict.single_file_jobs import job_id_from_file, one_job_per_log
from logtui.verdict.work import is_ordinary

_LINES_ABOVE_SENDER = 2
"""The blank line and the dashes that part a report from the output above it."""
_LINES_ABOVE_STDERR_NOTICE = 2
"""The `PS:` and the blank line above the notice of where standard error went."""
_LEAST_LINES_OF_NEW_JOB = 3
"""How many lines of work below the last report show that another job has begun to write to the file."""
_NEW_JOB_SEARCH_LINES = 50


class _Submission(NamedTuple):
    """One of the jobs that wrote to a file."""

    output: Segment
    report: Report | None
    """None for a job that has not ended, or whose report is cut off."""


class Lsf(System):
    """The LSF scheduler. An output file and its standard error are one job, and each report in it an attempt."""

    name = "lsf"
    formats = (OUTPUT,)

    def split(self, files: Sequence[FoundLog]) -> list[list[FoundLog]]:
        """One job for each output file, with the file that its report names as standard error."""
        unowned = {file.path: file for file in files if not self.owns(file)}
        pairs = [
            [file, unowned.pop(stderr_path)]
            for file in filter(self.owns, files)
            for stderr_path in (file.path.parent / clue for clue in file.clues)
            if stderr_path in unowned
        ]
        paired = {file for pair in pairs for file in pair}
        return [*pairs, *one_job_per_log([file for file in files if file not in paired], self.owns)]

    def diagnose(self, inputs: DiagnosisInput) -> Job:
        job = Job(job_id_from_file(inputs), str(inputs.path), self.name, Outcome.UNKNOWN)
        outputs = inputs.logs(OUTPUT)
        if not outputs:
            return job
        log = max(outputs, key=lambda each: len(each.collector_as(ReportCollector).reports))
        *earlier, latest = _submissions(log)
        report = latest.report
        others = _other_streams(inputs, log, report)
        assessment = _assess(latest, others)
        outcome, (cause, suspects, _) = _result(latest, assessment)
        attempts = [_attempt(number, each, *_result(each, _assess(each, []))) for number, each in enumerate(earlier, 1)]
        attempts.append(_attempt(len(attempts) + 1, latest, outcome, Ranking(cause)))
        facts = {"node": report.host, "user": report.user} if report else {}
        return replace(
            job,
            id=(report and report.job_id) or job.id,
            outcome=outcome,
            cause=cause,
            suspects=suspects,
            trouble_seen=assessment.trouble_seen if outcome is Outcome.UNKNOWN else "",
            attempts=tuple(attempts) if earlier else (),
            main=LogRange(log.name),
            related=tuple(LogRange(other.name) for other in others if other.last_scanned_line),
            notes=tuple(_notes(len(earlier), report, outcome, has_stderr=bool(others))),
            time=log.time_near(report.verdict.line if report and report.verdict else log.last_scanned_line),
            facts={name: value for name, value in facts.items() if value},
            traits=frozenset([("ran on", report.host)] if report and report.host else []),
        )


def _submissions(log: ScannedLog) -> list[_Submission]:
    """The jobs that wrote to a file, oldest first. There is at least one."""
    reports = log.collector_as(ReportCollector).reports
    submissions = []
    unclaimed = log.index.first
    for report, following in zip(reports, [*reports[1:], None], strict=False):
        if report.output_follows:
            end = following.first - 1 if following else log.last_scanned_line
            last = report.stderr_notice_line - _LINES_ABOVE_STDERR_NOTICE - 1 if report.stderr_notice_line else end
            submissions.append(_Submission(Segment.of(log, report.last + 1, last), report))
            unclaimed = end + 1
        else:
            last = report.first - 1 - (_LINES_ABOVE_SENDER if report.job_id else 0)
            submissions.append(_Submission(Segment.of(log, unclaimed, last), report))
            unclaimed = report.last + 1
    rest = Segment.of(log, unclaimed)
    return [*submissions, _Submission(rest, None)] if not reports or _has_work(rest) else submissions


def _has_work(segment: Segment) -> bool:
    lines = segment.log.parsed_lines(segment.first, min(segment.last, segment.first + _NEW_JOB_SEARCH_LINES))
    # The rows of a usage summary are indented.
    work = [entry for _, entry in lines if is_ordinary(entry.message) and not entry.message[0].isspace()]
    return len(work) >= _LEAST_LINES_OF_NEW_JOB


def _other_streams(inputs: DiagnosisInput, log: ScannedLog, report: Report | None) -> list[ScannedLog]:
    """The job's files besides its output. If none was given, the one beside it that the report names."""
    files = [file for file in inputs.files if file.path != log.file.path]
    if not files and report and report.stderr_path:
        named = inputs.links.file(log.file.path.parent / PurePosixPath(report.stderr_path).name)
        files = [named] if named and named.path != log.file.path else []
    return [other for file in files if (other := inputs.open(file))]


def _assess(submission: _Submission, others: Sequence[ScannedLog]) -> Assessment:
    output, report = submission
    segments = [*map(Segment.of, others), output]
    if report and (lines := report.ending_lines):
        segments.append(Segment.of(output.log, min(lines), max(lines)))
    return Assessment(segments, has_failed=report is not None and report.has_succeeded is False)


def _result(submission: _Submission, assessment: Assessment) -> tuple[Outcome, Ranking]:
    """How a job ended and why. What its report says outweighs any error in its output."""
    report = submission.report
    if report and report.has_succeeded:
        return Outcome.SUCCEEDED, Ranking()
    ranking = assessment.ranking
    if report and report.verdict and ranking.cause:
        ranking = ranking._replace(
            cause=_with_report(ranking.cause, submission.output.log, report, report.verdict.line)
        )
    return assessment.outcome, ranking


def _with_report(cause: Cause, log: ScannedLog, report: Report, verdict_line: int) -> Cause:
    """A cause with the verdict in its chain and, if it is LSF's own kill, with what the job had used."""
    verdict = log.quote(verdict_line)
    if cause.place == (log.name, report.kill_line):
        return replace(cause, detail="; ".join(filter(None, [cause.detail, _describe_usage(report)])))
    return cause if verdict.place == cause.place else replace(cause, chain=(*cause.chain, verdict))


def _describe_usage(report: Report) -> str:
    usage = report.usage
    phrases = [f"ran for {usage['Run time']}"] if "Run time" in usage else []
    if "Max Memory" in usage:
        requested = f" of the {usage['Total Requested Memory']} requested" if "Total Requested Memory" in usage else ""
        phrases.append(f"used {usage['Max Memory']}{requested}")
    return f"it {' and '.join(phrases)}" if phrases else ""


def _attempt(number: int, submission: _Submission, outcome: Outcome, ranking: Ranking) -> Attempt:
    """One of several jobs in a file, with its output and its report as its log."""
    (log, first, last), report = submission
    if report:
        first, last = min(first, report.first), max(last, report.last)
    return Attempt(
        number,
        outcome,
        log=LogRange(log.name, first, last if report else None),
        start=LineRef(log.name, first) if first <= log.last_scanned_line else None,
        lines=(first, first),
        details=(report.first, report.first + 1, *report.ending_lines, report.last) if report else (),
        cause=ranking.cause,
    )


def _notes(earlier_jobs: int, report: Report | None, outcome: Outcome, *, has_stderr: bool) -> Iterator[str]:
    if earlier_jobs:
        yield f"{formatting.count(earlier_jobs, 'earlier job')} wrote to this file too; the verdict is on the last"
    if earlier_jobs and has_stderr and outcome is Outcome.FAILED:
        yield "Nothing in standard error tells the jobs apart, so an error there may be an earlier job's"
    if report and report.stderr_path and not has_stderr and outcome is Outcome.FAILED:
        yield f"Standard error went to {report.stderr_path}, which is not here"
