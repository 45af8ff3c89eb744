"""The messages of a program's output that may say why it failed, each with the signs that it shows."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial

from logtui.logs.findings import Finding
from logtui.logs.shapes import is_excerpt
from logtui.model import Quote
from logtui.rules.rule import RuleKind
from logtui.text.masking import masked
from logtui.text.parsed_line import Level
from logtui.verdict.explain import quote_chain
from logtui.verdict.ranking import Candidate, rule_signs
from logtui.verdict.reading import ReadMessage, own_words
from logtui.verdict.segments import Segment, SegmentReading
from logtui.verdict.weights import Signs, signs_that

_NEIGHBOURING_LINES = 4
_PARAGRAPH_LINES = 12
_LONG_LINE_CHARACTERS = 300
_MOST_STEPS_OF_ONE_FAILURE = 5
"""How many steps may fail in turn for one reason. More are those of a loop, or of several jobs that share a file."""
_NO_REASONS = {"shows_progress", "gives_advice", "says_passed"}
"""The signs by which a line with no word of trouble is not even a guess."""
_LAST_OUTPUTS = 8
"""How many of the last ordinary lines of a step that failed may be its reason."""


def find_candidates(reading: SegmentReading, failed_at: int, *, seeks_last_output: bool) -> list[Candidate]:
    """The messages of trouble in a segment, as explanations of a failure that shows at this line.

    With `seeks_last_output`, the last ordinary lines above it are candidates too: a reason need not sound like one.
    """
    quiet = _last_output(reading, failed_at) if seeks_last_output else []
    messages = sorted([*reading.messages, *quiet], key=lambda each: each.message.first)
    surroundings = _Surroundings(reading, failed_at)
    return [
        Candidate(
            reading.log,
            each.finding,
            {
                **({"only_reports": 1} if each.only_reports else rule_signs(each.finding)),
                **_wording(reading, each),
                **surroundings.signs_of(each),
                "shows_no_trouble": each in quiet,
                "follows_trouble": each in quiet and surroundings.has_trouble_above(each),
            },
            chain=partial(_consequences, reading, each.finding),
            message=each,
        )
        for each in messages
        if each.finding.kind is not RuleKind.CONSEQUENCE and not surroundings.yields(each)
    ]


def _last_output(reading: SegmentReading, failed_at: int) -> list[ReadMessage]:
    """The last lines of work in the step that failed, other than those that may mean trouble anyway."""
    known = {each.message.first for each in reading.messages} | {step.line for step in reading.steps}
    lines = [line.number for line in reading.work if reading.step_start <= line.number <= failed_at]
    messages = (reading.message_at(line) for line in lines[-_LAST_OUTPUTS:] if line not in known)
    return [each for each in messages if each and each.words.isdisjoint(_NO_REASONS)]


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


def _wording(reading: SegmentReading, read: ReadMessage) -> Signs:
    """The signs in a message's wording and looks. The words of one that a rule knows are not weighed."""
    entry, parts = read.finding.entry, read.message.parts
    if read.only_reports:
        return {"reports_a_signal": "names_a_signal" in read.words, "shows_usage": "shows_usage" in read.words}
    if read.is_wrapper:
        return {"only_passes_on": 1}
    signs = {
        "ends_a_stack_trace": read.is_trace,
        "quotes_source_code": not read.is_trace and any(is_excerpt(line.text) for line, _ in parts),
        "has_details": len(read.telling) > 1,
        "is_red": not reading.red_lines.isdisjoint((read.line, read.message.first)),
        "is_flagged": entry.is_flagged,
        "is_a_warning": entry.level is Level.WARNING,
        "is_informational": entry.is_informational,
    }
    if read.finding.rule:
        return signs
    return {
        **signs,
        **dict.fromkeys(sorted(read.words), True),
        "shows_progress": "shows_progress" in read.words and not (entry.level or read.words & signs_that("says_why")),
        "is_indented": parts[0][0].depth > 0,
        "is_very_long": len(entry.message) > _LONG_LINE_CHARACTERS,
        "is_terse": own_words(entry.message) < 2,
    }


class _Surroundings:
    """Where each message stands among those of trouble, and relative to the failure."""

    def __init__(self, reading: SegmentReading, failed_at: int) -> None:
        self._reading = reading
        self._failed_at = failed_at
        telling = [each for each in reading.messages if not each.is_wrapper]
        self._lines = [each.line for each in telling]
        self._errors = [each for each in telling if each.is_error]
        self._wrappers = [each for each in reading.messages if each.is_wrapper]
        self._is_abort = any(
            each.line == failed_at and each.is_fatal and not each.finding.ends for each in self._wrappers
        )
        """Whether the failure shows where a program gives up, which it does right after saying why."""
        self._step_start = self._start_of_step(failed_at)
        in_step = [each.finding for each in telling if self._step_start <= each.line <= failed_at]
        self._errors_in_step = [finding.line for finding in in_step if finding.is_error]
        self._last_error = next((finding for finding in reversed(in_step) if finding.is_error), None)
        self._crashes_in_step = [finding.line for finding in in_step if finding.is_fatal]
        self._deferred_in_step = [finding.line for finding in in_step if finding.is_deferred]
        self._last_of_each_trouble = sorted({masked(each.entry.message): each.line for each in in_step}.values())
        said = {line.number: line.text for line in reading.work[-_LAST_OUTPUTS * 4 :]}
        said |= {each.line: each.finding.entry.message for each in reading.messages}
        shapes = {line: masked(text) for line, text in said.items()}
        # Many processes may say the same at once, which is one occasion.
        self._occasions = Counter(shape for shape, _ in {(shapes[line], reading.work_after(line)) for line in shapes})
        self._first_of_shape = {shapes[line]: line for line in sorted(shapes, reverse=True)}

    def _start_of_step(self, failed_at: int) -> int:
        """Where the step that failed starts. If one process has failed again and again, it is its last failure."""
        last_error = max((each.line for each in self._errors if each.line <= failed_at), default=0)
        endings = [each.finding for each in self._reading.errors if each.finding.ends and each.line < last_error]
        repeats = sum(each.entry.actor == endings[-1].entry.actor and each.rule is endings[-1].rule for each in endings)
        return max(self._reading.step_start, endings[-1].line if repeats > _MOST_STEPS_OF_ONE_FAILURE else 0)

    def yields(self, read: ReadMessage) -> bool:
        """Whether a message is a wrapper with an error beside it, which is then what it wraps."""
        if not read.is_wrapper or read.finding is self._reading.ending:
            return False
        position = bisect_left(self._errors, read.line, key=lambda each: each.line)
        return any(self._are_neighbours(read, other) for other in self._errors[max(position - 1, 0) : position + 1])

    def has_trouble_above(self, read: ReadMessage) -> bool:
        return self._count(max(read.line - _PARAGRAPH_LINES, self._step_start), read.line - 1) > 0

    def _are_neighbours(self, one: ReadMessage, other: ReadMessage) -> bool:
        first, last = sorted((one.line, other.line))
        work = self._reading.work_after(first) - self._reading.work_after(last)
        return work <= _NEIGHBOURING_LINES and self._reading.next_step_after(first) > last

    def signs_of(self, read: ReadMessage) -> Signs:
        reading, finding, line = self._reading, read.finding, read.line
        is_survivable = finding.rule is not None and finding.rule.survivable
        if read.message.first > self._failed_at:
            is_ending = reading.ending is not None and line == reading.ending.line
            return {"after_the_failure": not is_ending, "stopped_nothing": is_survivable}
        work = reading.work_after(line) - reading.work_after(self._failed_at)
        first, last = read.message.first, read.message.last
        if read.only_reports:
            return {
                "work_follows": work,
                "in_an_earlier_step": line < self._step_start,
                "repeats_a_report": self._has_wrapper(first - _NEIGHBOURING_LINES, first - 1),
            }
        shape = masked(finding.entry.message)
        last_rule = self._last_error.rule if self._last_error else finding.rule
        is_passed_on = not read.is_wrapper and self._has_wrapper(last + 1, last + _NEIGHBOURING_LINES)
        return {
            "is_last_trouble": not work and line >= self._step_start,
            "runner_went_on" if finding.is_deferred else "work_follows": work,
            "survivable": is_survivable and not is_passed_on and (work > 0 or last_rule is not finding.rule),
            "precedes_an_abort": not work and self._is_abort and not read.is_wrapper,
            "is_first_of_a_list": self._deferred_in_step[:1] == [line],
            "listed_failures_above": bisect_left(self._deferred_in_step, line),
            "in_an_earlier_step": line < self._step_start,
            "got_past_its_step": line < self._step_start and (is_survivable or line >= reading.step_start),
            "errors_above": bisect_left(self._errors_in_step, line),
            "crashes_above": bisect_left(self._crashes_in_step, line),
            "trouble_further_on": len(self._last_of_each_trouble) - bisect_right(self._last_of_each_trouble, line),
            "trouble_just_above": self._count(first - _NEIGHBOURING_LINES, first - 1),
            "trouble_just_below": self._count(last + 1, last + _NEIGHBOURING_LINES),
            "under_a_heading": self._has_wrapper(first - _NEIGHBOURING_LINES, first - 1),
            "is_passed_on": is_passed_on,
            "starts_a_paragraph": self._starts_paragraph(first),
            "repeats": max(self._occasions[shape] - 1, 0),
            "said_before": self._first_of_shape.get(shape, line) < line,
        }

    def _count(self, first: int, last: int) -> int:
        return bisect_left(self._lines, last + 1) - bisect_left(self._lines, first)

    def _has_wrapper(self, first: int, last: int) -> bool:
        position = bisect_left(self._wrappers, first, key=lambda each: each.message.last)
        return any(each.message.first <= last for each in self._wrappers[position : position + 1])

    def _starts_paragraph(self, line: int) -> bool:
        above = line - 1
        is_first = above <= self._reading.step_start or above - 1 in self._reading.log.collector.quoted_code
        return is_first or not any(map(str.isalnum, self._reading.cutter.line(above).text))


def _consequences(reading: SegmentReading, cause: Finding, *, is_late: bool = False) -> list[Quote]:
    """The errors that followed from a cause: those that pass it on, up to the next that stands by itself.

    A kill may be logged late, so what it did to the program may stand above it.
    """
    work = reading.work_after(cause.line)
    chain = [
        each.finding
        for each in reading.errors
        if (is_late or cause.ends)
        and each.line < cause.line
        and each.finding.kind in (RuleKind.SYMPTOM, RuleKind.CONSEQUENCE)
        and reading.work_after(each.line) - work <= _NEIGHBOURING_LINES
    ]
    step_end = reading.next_step_after(cause.line)
    for each in (each for each in reading.errors if cause.line < each.line < step_end):
        work_since, work = work - reading.work_after(each.line), reading.work_after(each.line)
        passes_on = each.is_wrapper or each.finding.kind is RuleKind.SYMPTOM or each.finding.ends
        if each.finding.is_deferred:  # another failed test, after which the same summary follows
            continue
        if not passes_on and work_since > _NEIGHBOURING_LINES:
            break
        chain.append(each.finding)
    ending = reading.ending
    if ending and ending.line > cause.line and all(each.line != ending.line for each in chain):
        chain.append(ending)
    return quote_chain(reading.log, chain)


def with_last_words(candidates: Iterable[Candidate], stderr: Segment) -> list[Candidate]:
    """The candidates in standard error, and its last ordinary line.

    A program that prints its usage gives its reason above that.
    """
    reading = SegmentReading(stderr)
    by_line = {each.finding.line: each for each in candidates}
    usage_line = next((each.line for each in reading.messages if "shows_usage" in each.words), stderr.last + 1)
    said = (reading.message_at(line.number) for line in reversed(reading.work) if line.number < usage_line)
    if last := next((each for each in said if each and each.finding.rule is None), None):
        by_line.setdefault(last.line, Candidate(stderr.log, last.finding, {"is_last_on_stderr": 1}, message=last))
    return list(by_line.values())
