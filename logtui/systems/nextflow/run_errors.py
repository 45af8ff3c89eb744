"""Why a run stopped when no task had failed: an error in the pipeline or its set-up, or a signal."""

import re
from dataclasses import replace
from itertools import dropwhile, takewhile

from logtui.logs.findings import Finding
from logtui.logs.scanned_log import ScannedLog
from logtui.systems.nextflow.collector import NextflowRun
from logtui.systems.nextflow.format import CONSOLE_ERROR
from logtui.verdict.explain import quote_chain
from logtui.verdict.ranking import Ranking, rank
from logtui.verdict.segments import Segment
from logtui.verdict.task_evidence import REASON_LINES, managers_report, stated_reason

_RUN_HEADER = re.compile(r" ?N E X T F L O W|Launching `|executor > |\[.{9}\] |WARN: ")


def why_stopped(log: ScannedLog, run: NextflowRun) -> Ranking:
    """The reason in the abort or in the errors before it. Of the errors after it, only the first may add to that."""
    abort = run.abort
    before = [error for error in run.errors if abort is None or error.line < abort.line]
    after = run.errors[len(before) :]
    records = [abort, *before, *after[:1]] if abort else before or [_paragraph_above(log, run.script_pointer_line or 0)]
    candidates = [
        replace(candidate, chain=quote_chain(log, [each for each in records if each.line > record.line]).copy)
        for record in records
        if not (record is abort and run.is_finishing) and (candidate := stated_reason(_lines_of(log, record)))
    ]
    return rank(candidates or [managers_report(log, records[0].line)])


def _paragraph_above(log: ScannedLog, line: int) -> Finding:
    """The first line of the paragraph that ends above a line. Console output has blank lines around an error."""
    above = range(line - 1, max(log.index.first, line - REASON_LINES) - 1, -1)

    def is_blank(other: int) -> bool:
        return not log.parsed_line(other).message.strip()

    def is_part(other: int) -> bool:
        return not is_blank(other) and not _RUN_HEADER.match(log.parsed_line(other).message)

    return log.finding(min(takewhile(is_part, dropwhile(is_blank, above)), default=line))


def _lines_of(log: ScannedLog, record: Finding) -> Segment:
    """A record's first line and those that continue it."""
    below = Segment.of(log, record.line + 1, record.line + REASON_LINES)
    for line, entry in log.parsed_lines(below.first, below.last):
        if entry.stamp or entry.message.startswith(CONSOLE_ERROR) or _RUN_HEADER.match(entry.message):
            return Segment(log, record.line, line - 1)
    return below._replace(first=record.line)
