"""The lines of a program's output that may say why it failed, each with the signs that it shows."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial

from logtui.logs.findings import Finding
from logtui.model import Quote
from logtui.rules.rule import RuleKind
from logtui.text.masking import masked
from logtui.text.parsed_line import Level, ParsedLine
from logtui.verdict.explain import quote_chain
from logtui.verdict.ranking import Candidate, rule_signs
from logtui.verdict.segments import Segment, SegmentReading, is_ordinary
from logtui.verdict.stack_traces import indentation
from logtui.verdict.weights import Signs, table

_NEIGHBOURING_LINES = 4
_LONG_LINE_CHARACTERS = 300
_FEWEST_WORDS = 3
_HEADING_SIGNS = {"says_failed", "says_error", "shows_a_cross"}
"""The signs that mark a line as a heading over the details of a failure."""
_LAST_WORDS_LINES = 200
_USAGE = re.compile(r"\s*(?:[Uu]sage|USAGE):")
_OPTION = re.compile(r"\s*--?[A-Za-z][\w-]{0,60}\b.{0,60}?(?:  |\t)")


def find_candidates(reading: SegmentReading, failed_at: int) -> list[Candidate]:
    """The errors and other hints of trouble in a segment, as explanations of a failure that shows at this line."""
    findings = sorted([*reading.errors, *reading.hints()], key=lambda finding: finding.line)
    surroundings = _Surroundings(reading, findings, failed_at)
    candidates = [
        Candidate(
            reading.log,
            finding,
            {**rule_signs(finding), **_wording(reading, finding), **surroundings.signs_of(finding)},
            chain=partial(_consequences, reading, finding),
        )
        for finding in findings
        if finding.kind is not RuleKind.CONSEQUENCE
    ]
    if reading.ending and reading.ending.only_reports:
        candidates += _last_output(reading, {finding.line for finding in findings})
    return candidates


def _last_output(reading: SegmentReading, trouble_lines: Container[int]) -> list[Candidate]:
    """The last ordinary line of the step that failed, which may give the reason in no words of trouble."""
    lines = (line for line, read in reversed(reading.last_lines.items()) if read.is_work)
    line = next(lines, 0)
    if line <= reading.step_start or line in trouble_lines:
        return []
    return [Candidate(reading.log, reading.log.finding(line), {"is_last_output": 1})]


def with_explanations(candidates: Sequence[Candidate], readings: Sequence[SegmentReading]) -> list[Candidate]:
    """The candidates, with each whose rule `explains` another given that other's signs, if they score higher."""
    explained = list(candidates)
    for explainer in [*candidates, *_notices(readings)]:
        rule = explainer.finding.rule
        effects = [other for other in candidates if rule and rule.explains and _is_effect(other.finding, rule.explains)]
        if not rule or not effects:
            continue
        effect = max(effects, key=lambda candidate: candidate.score)
        signs = {**effect.signs, "explains_the_error": 1, "work_between": _work_between(explainer, effect)}
        meaning = explainer.log.rules.meaning_of(rule) if rule.means else rule
        heir = replace(explainer, finding=explainer.finding.with_rule(meaning), signs=signs)
        if meaning and (rule.means or heir.score > explainer.score):
            explained = [heir if other is explainer else other for other in explained] + ([heir] if rule.means else [])
    return explained


def _is_effect(finding: Finding, rule_ids: Sequence[str]) -> bool:
    return finding.rule is not None and (finding.rule.id in rule_ids or finding.rule.replaces in rule_ids)


def _work_between(explainer: Candidate, effect: Candidate) -> int:
    return abs(explainer.signs.get("work_follows", 0) - effect.signs.get("work_follows", 0))


def _notices(readings: Sequence[SegmentReading]) -> Iterator[Candidate]:
    """The harmless lines that become candidates only by explaining another."""
    for reading in readings:
        for notice in reading.log.collector.explaining_notices_between(reading.segment.first, reading.segment.last):
            signs = {"work_follows": reading.work_after(notice.line)}
            yield Candidate(reading.log, notice, signs, chain=partial(_consequences, reading, notice, is_late=True))


def _wording(reading: SegmentReading, finding: Finding) -> Signs:
    """The signs in a line's wording and looks. A line that a rule knows keeps only those marked `despite_rule`."""
    words = reading.words.get(finding.line, frozenset())
    message = finding.entry.message
    signs = {
        "ends_a_stack_trace": finding.line in reading.traces,
        "is_red": finding.line in reading.red_lines,
        "is_a_warning": finding.entry.level is Level.WARNING,
        "is_informational": finding.entry.is_informational,
    }
    if finding.rule:
        return signs | {name: True for name in sorted(words) if table()[name].despite_rule}
    return {
        **signs,
        **dict.fromkeys(sorted(words), True),
        "is_indented": indentation(message) > 0,
        "is_very_long": len(message) > _LONG_LINE_CHARACTERS,
        "is_terse": len(message.split(None, _FEWEST_WORDS)) < _FEWEST_WORDS,
    }


class _Surroundings:
    """Where each line of trouble stands among the others, and relative to the failure."""

    def __init__(self, reading: SegmentReading, findings: Sequence[Finding], failed_at: int) -> None:
        self._reading = reading
        self._failed_at = failed_at
        telling = [finding for finding in findings if not finding.only_reports]
        self._lines = [finding.line for finding in telling]
        in_step = [finding for finding in telling if reading.step_start <= finding.line <= failed_at]
        self._errors_in_step = [finding.line for finding in in_step if finding.is_error]
        self._crashes_in_step = [finding.line for finding in in_step if finding.is_fatal]
        self._deferred_in_step = [finding.line for finding in in_step if finding.is_deferred]
        self._trouble_in_step = [finding.line for finding in in_step]
        self._shapes = {finding.line: masked(finding.entry.message) for finding in findings}
        self._shape_counts = Counter(self._shapes.values())
        self._first_of_shape = {shape: line for line, shape in reversed(self._shapes.items())}

    def signs_of(self, finding: Finding) -> Signs:
        reading, line = self._reading, finding.line
        is_survivable = finding.rule is not None and finding.rule.survivable
        if line > self._failed_at:
            return {"after_the_failure": finding is not reading.ending, "stopped_nothing": is_survivable}
        work = reading.work_after(line) - reading.work_after(self._failed_at)
        if finding.only_reports:
            return {"work_follows": work, "in_an_earlier_step": line < reading.step_start}
        shape = self._shapes[line]
        return {
            "is_last_trouble": not work,
            "runner_went_on" if finding.is_deferred else "work_follows": work,
            "is_first_of_a_list": self._deferred_in_step[:1] == [line],
            "listed_failures_above": bisect_left(self._deferred_in_step, line),
            "in_an_earlier_step": line < reading.step_start,
            "got_past_its_step": line < reading.step_start and is_survivable,
            "errors_above": bisect_left(self._errors_in_step, line),
            "crashes_above": bisect_left(self._crashes_in_step, line),
            "trouble_further_on": len(self._trouble_in_step) - bisect_left(self._trouble_in_step, line + 1),
            "trouble_just_above": self._count(line - _NEIGHBOURING_LINES, line - 1),
            "trouble_just_below": self._count(line + 1, line + _NEIGHBOURING_LINES),
            "under_a_heading": self._is_under_heading(line),
            "has_details": self._has_details(finding),
            "repeats": self._shape_counts[shape] - 1,
            "said_before": self._first_of_shape[shape] < line,
        }

    def _count(self, first: int, last: int) -> int:
        return bisect_left(self._lines, last + 1) - bisect_left(self._lines, first)

    def _is_under_heading(self, line: int) -> bool:
        """Whether the nearest line above that is not blank speaks of a failure."""
        above = (self._reading.words.get(other) for other in range(line - 1, line - _NEIGHBOURING_LINES, -1))
        return bool(next((words for words in above if words is not None), frozenset()) & _HEADING_SIGNS)

    def _has_details(self, finding: Finding) -> bool:
        """Whether the next line that is not blank is indented under this one."""
        below = self._reading.log.parsed_lines(finding.line + 1, min(finding.line + 2, self._reading.segment.last))
        message = next((entry.message for _, entry in below if entry.message.strip()), "")
        return indentation(message) > indentation(finding.entry.message)


def _consequences(reading: SegmentReading, cause: Finding, *, is_late: bool = False) -> list[Quote]:
    """The errors after a cause. A kill may be logged late, so what it did to the program may stand above it."""
    later = [error for error in reading.errors if error.line > cause.line]
    earlier = []
    if is_late or cause.ends:
        work = reading.work_after(cause.line)
        earlier = [
            error
            for error in reading.errors
            if error.line < cause.line
            and error.kind in (RuleKind.SYMPTOM, RuleKind.CONSEQUENCE)
            and reading.work_after(error.line) - work <= _NEIGHBOURING_LINES
        ]
    return quote_chain(reading.log, [*earlier, *later])


def with_last_words(candidates: Iterable[Candidate], stderr: Segment) -> list[Candidate]:
    """The candidates in standard error, and its last ordinary line. Of a program's help, only plain errors count.

    A program that prints its usage gives its reason above that. If it gives none, the usage is its last word.
    """
    log = stderr.log
    lines = list(log.parsed_lines(max(stderr.first, stderr.last - _LAST_WORDS_LINES), stderr.last))
    usage_line = next((line for line, entry in lines if _USAGE.match(entry.message)), None)
    help_lines = _help_lines(lines)
    kept = (each for each in candidates if each.finding.line not in help_lines or each.finding.is_error)
    by_line = {each.finding.line: each for each in kept}
    said = [(line, entry) for line, entry in lines if line not in help_lines and line < (usage_line or line + 1)]
    findings = (log.classified(line, entry) for line, entry in reversed(said) if is_ordinary(entry.message))
    last = next((finding for finding in findings if finding.rule is None), None)
    if last := last or (log.finding(usage_line) if usage_line else None):
        by_line.setdefault(last.line, Candidate(log, last, {"is_last_on_stderr": 1}))
    return list(by_line.values())


def _help_lines(lines: Sequence[tuple[int, ParsedLine]]) -> range:
    """The lines from the start of a usage text or a list of options to its last option or indented line."""
    listed = [(line, entry) for line, entry in lines if _USAGE.match(entry.message) or _OPTION.match(entry.message)]
    if not listed:
        return range(0)
    first, last = listed[0][0], listed[-1][0]
    depth = min(indentation(entry.message) for _, entry in lines if entry.message.strip())
    for line, entry in lines:
        if line == last + 1 and (indentation(entry.message) > depth or not entry.message.strip()):
            last = line
    return range(first, last + 1)
