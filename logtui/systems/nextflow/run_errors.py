"""Why a run stopped when no task had failed: an error in the pipeline or its set-up, or a signal."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import dropwhile, takewhile

from logtui.logs.findings import Finding
from logtui.logs.scanned_log import ScannedLog
from logtui.logs.shapes import is_frame
from logtui.rules.rule import RuleKind
from logtui.systems.nextflow.collector import CONSOLE_ERROR, NextflowRun
from logtui.verdict.explain import quote_chain
from logtui.verdict.ranking import Candidate, Ranking, rank, rule_signs
from logtui.verdict.task_evidence import managers_report

_RECORD_LINES = 30
"""How many lines of a record are read for the one that says what is wrong."""
_RUN_HEADER = re.compile(r" ?N E X T F L O W|Launching `|executor > |\[.{9}\] |WARN: ")
_TWO_WORDS = re.compile(r"[^\W\d_]{2}.{0,200}\s.{0,200}[^\W\d_]{2}")


def why_stopped(log: ScannedLog, run: NextflowRun) -> Ranking:
    """The reason in the abort or in the errors before it. Of the errors after it, only the first may add to that."""
    abort = run.abort
    before = [error for error in run.errors if abort is None or error.line < abort.line]
    after = run.errors[len(before) :]
    records = [abort, *before, *after[:1]] if abort else before or [_paragraph_above(log, run.script_pointer_line or 0)]
    candidates = [
        replace(candidate, chain=quote_chain(log, [each for each in records if each.line > record.line]).copy)
        for record in records
        for candidate in _telling_lines(log, record)
    ]
    return rank(candidates or [managers_report(log, records[0].line)])


def _paragraph_above(log: ScannedLog, line: int) -> Finding:
    """The first line of the paragraph that ends above a line. Console output has blank lines around an error."""
    above = range(line - 1, max(log.index.first, line - _RECORD_LINES) - 1, -1)

    def is_blank(other: int) -> bool:
        return not log.parsed_line(other).message.strip()

    def is_part(other: int) -> bool:
        return not is_blank(other) and not _RUN_HEADER.match(log.parsed_line(other).message)

    return log.finding(min(takewhile(is_part, dropwhile(is_blank, above)), default=line))


def _telling_lines(log: ScannedLog, record: Finding) -> Iterator[Candidate]:
    """The first line of a record that says what is wrong, and any later one that a rule knows as a cause."""
    has_told = False
    for finding in _lines_of(log, record):
        says_something = finding.rule is not None or _TWO_WORDS.search(
            finding.entry.message.removeprefix(CONSOLE_ERROR)
        )
        is_excused = finding.only_reports or finding.kind is RuleKind.HARMLESS
        if finding.is_precise_cause or (says_something and not is_excused and not has_told):
            has_told = True
            error = finding.with_rule(finding.rule)
            yield Candidate(log, error, {**rule_signs(error), "given_as_the_reason": 1})


def _lines_of(log: ScannedLog, record: Finding) -> Iterator[Finding]:
    """A record's first line and those that continue it, without the frames of stack traces."""
    yield record
    for line, entry in log.parsed_lines(record.line + 1, min(record.line + _RECORD_LINES, log.last_scanned_line)):
        if entry.stamp or entry.message.startswith(CONSOLE_ERROR):
            return
        if not is_frame(entry.message.strip()):
            yield log.classified(line, entry)
