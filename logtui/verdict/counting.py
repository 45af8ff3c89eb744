"""Counting the lines of a job that the user's `[[count]]` rules match."""

from collections.abc import Collection, Iterable
from dataclasses import replace

from logtui.logs.findings import Finding
from logtui.logs.scanned_log import ScannedLog
from logtui.model import Confidence, CountedLines
from logtui.rules.rule import Rule
from logtui.verdict.explain import explain


def counted_lines(logs: Iterable[tuple[ScannedLog, Collection[int] | None]]) -> tuple[CountedLines, ...]:
    """One entry for each rule that matches any line. Each log comes with the job's lines in it, or None for all."""
    by_id: dict[str, CountedLines] = {}
    for log, own_lines in logs:
        for rule, matched in log.counted.items():
            lines = matched if own_lines is None else [line for line in own_lines if line in matched]
            if lines:
                so_far = by_id.get(rule.id) or _none_counted_yet(log, rule, next(iter(lines)))
                by_id[rule.id] = so_far._replace(total=so_far.total + len(lines))
    return tuple(by_id.values())


def _none_counted_yet(log: ScannedLog, rule: Rule, first_line: int) -> CountedLines:
    first = explain(log, Finding(first_line, log.parsed_line(first_line), rule))
    time = None if log.format.has_relative_clock else log.time_near(first_line)
    return CountedLines(replace(first, confidence=Confidence.HIGH), 0, time)
