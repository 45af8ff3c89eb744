"""The exceptions that Snakemake reports: a line with the name and the place, and the message on the lines below."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from logtui.logs.scanned_log import ScannedLog
from logtui.model import Cause
from logtui.rules.rule import RuleKind
from logtui.systems.snakemake.runs import Run
from logtui.verdict.ranking import Candidate, rule_signs
from logtui.verdict.segments import Segment
from logtui.verdict.task_evidence import in_output

_MESSAGE_LINES = 4


def in_run_output(run: Run, segment: Segment) -> list[Candidate]:
    """The candidates in some lines of a run's log: what programs printed there, and Snakemake's own exceptions."""
    candidates = {candidate.finding.line: candidate for candidate in in_output(segment)}
    for exception in run.exceptions_between(segment.first, segment.last):
        candidates |= {candidate.finding.line: candidate for candidate in _telling_line(segment.log, exception.line)}
    return list(candidates.values())


def _telling_line(log: ScannedLog, heading: int) -> Iterator[Candidate]:
    """The line of an exception that says what is wrong, unless it only passes on a command's failure.

    That is its first line, unless a rule says that this one only reports, as a bare `WorkflowError:` does.
    """
    for line in range(heading, min(heading + _MESSAGE_LINES, log.last_scanned_line + 1)):
        finding = log.finding(line)
        if finding.kind is RuleKind.HARMLESS or (
            finding.only_reports and not finding.entry.message.rstrip().endswith(":")
        ):
            return
        if not finding.only_reports and finding.entry.message.strip():
            error = finding.with_rule(finding.rule)
            candidate = Candidate(log, error, {**rule_signs(error), "given_as_the_reason": 1})
            needs_message = line == heading and not error.is_precise_cause
            yield replace(candidate, amend=partial(_with_message, log)) if needs_message else candidate
            return


def _with_message(log: ScannedLog, cause: Cause) -> Cause:
    """A cause that cites an exception's first line, with the start of the message from the lines below."""
    below = log.parsed_lines(cause.place.line + 1, min(cause.place.line + _MESSAGE_LINES, log.last_scanned_line))
    message = ""
    for _, entry in below:
        message = f"{message} {entry.message.strip()}".strip()
        if not message.endswith(":"):
            break
    return replace(cause, detail="; ".join(filter(None, [message, cause.detail])))
