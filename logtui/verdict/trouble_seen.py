"""Saying what trouble a log shows, when none of it is known to have stopped the job."""

from collections import Counter
from collections.abc import Sequence

from logtui.model import Cause
from logtui.rules.rule import Rule
from logtui.support.formatting import capitalised, count, shorten
from logtui.verdict.explain import explain
from logtui.verdict.segments import SegmentReading

_MOST_TITLE_CHARACTERS = 80


def describe_trouble(readings: Sequence[SegmentReading], suspects: Sequence[Cause]) -> str:
    """A sentence on the gravest kind of trouble that the job got past, and how often it came. Empty if it had none."""
    errors = [(reading, error.finding) for reading in readings for error in reading.errors]
    if not errors:
        return "One of the last lines may mean trouble" if suspects else ""
    went_on = any(reading.work_after(error.line) for reading, error in errors[-1:]) or len(readings) > 1
    ending = "; the job went on" if went_on else "; nothing says that it ended the job"
    known = [
        (reading, error) for reading, error in errors if error.rule and error.rule.title and not error.only_reports
    ]
    if not known:
        lines = sum(_count_errors(reading) for reading in readings)
        return f"{count(lines, 'error line')} {'was' if lines == 1 else 'were'} logged{ending}"
    reading, gravest = max(
        known, key=lambda each: (each[1].ends is not None, each[1].is_fatal, each[1].is_precise_cause)
    )
    occasions = _count_occasions(readings)[gravest.rule]
    at_least = "" if all(reading.has_all_errors for reading in readings) else "at least "
    if gravest.rule and gravest.rule.step_was:
        steps = f"{at_least}{count(occasions, 'step')} {'was' if occasions == 1 else 'were'}"
        return f"{capitalised(steps)} {gravest.rule.step_was}{ending}"
    title = shorten(explain(reading.log, gravest).title, _MOST_TITLE_CHARACTERS)
    return f"{title} ({at_least}{'once' if occasions == 1 else count(occasions, 'time')}){ending}"


def _count_errors(reading: SegmentReading) -> int:
    log, first, last = reading.segment
    return log.errors.count(first, last) - sum(line in log.errors for line in log.harmless if first <= line <= last)


def _count_occasions(readings: Sequence[SegmentReading]) -> Counter[Rule | None]:
    """How often each rule's trouble came, where lines with no work between them are one occasion."""
    occasions = {
        (reading, error.finding.rule, reading.work_after(error.line))
        for reading in readings
        for error in reading.errors
    }
    return Counter(rule for _, rule, _ in occasions)
