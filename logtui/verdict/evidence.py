"""The messages of a program's output that may say why it failed, each with the signs that it shows."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice

from logtui.logs.findings import Finding
from logtui.logs.shapes import is_excerpt
from logtui.model import Quote, Role
from logtui.rules.rule import RuleKind
from logtui.text.parsed_line import Level
from logtui.verdict.citing import ReadMessage, own_words
from logtui.verdict.explain import quote_chain
from logtui.verdict.ranking import Candidate, rule_signs
from logtui.verdict.segments import Segment, SegmentReading
from logtui.verdict.surroundings import NEIGHBOURING_LINES, Surroundings
from logtui.verdict.weights import Signs, signs_that

_LONG_LINE_CHARACTERS = 300
_NO_REASONS = {"shows_progress", "gives_advice", "says_passed"}
"""The signs by which a line with no word of trouble is not even a guess."""
_MOST_ERRORS_OF_MESSAGE = 2
_LAST_OUTPUTS = 8
"""How many of the last ordinary lines of a step that failed may be its reason."""


def find_candidates(reading: SegmentReading, failed_at: int, *, seeks_last_output: bool) -> list[Candidate]:
    """The messages of trouble in a segment, as explanations of a failure that shows at this line.

    With `seeks_last_output`, the last ordinary lines above it are candidates too: a reason need not sound like one.
    """
    quiet = _last_output(reading, failed_at) if seeks_last_output else []
    messages = sorted([*reading.messages, *quiet], key=lambda each: each.message.first)
    surroundings = Surroundings(reading, failed_at)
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
        if each.finding.kind is not RuleKind.CONSEQUENCE and not surroundings.wraps_an_error(each)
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


def _consequences(reading: SegmentReading, cause: Finding, *, is_late: bool = False) -> list[Quote]:
    """The errors that followed from a cause: those that pass it on, up to the next that stands by itself.

    A kill may be logged late, so what it did to the program may stand above it.
    """
    work = reading.work_after(cause.line)
    chain = [
        each.finding
        for each in reading.errors
        if (is_late or (cause.ends and not cause.only_reports))
        and each.line < cause.line
        and each.finding.kind in (RuleKind.SYMPTOM, RuleKind.CONSEQUENCE)
        and reading.work_after(each.line) - work <= NEIGHBOURING_LINES
    ]
    step_end = reading.next_step_after(cause.line)
    most_work = NEIGHBOURING_LINES
    for each in (each for each in reading.errors if cause.line < each.line < step_end):
        work_since, work = work - reading.work_after(each.line), reading.work_after(each.line)
        # A test runner goes on by design: up to its summary come other failed tests, and what the tests had printed.
        if each.finding.is_deferred or (cause.is_deferred and not (each.is_wrapper or each.finding.ends)):
            continue
        if each.is_wrapper:
            most_work = 0  # the failure has been reported, so further work is something new
        elif work_since > most_work and not each.finding.ends:
            break
        chain += _errors_in(reading, each)
    ending = reading.ending
    if ending and ending.line > cause.line and all(each.line != ending.line for each in chain):
        chain.append(ending)
    return quote_chain(reading.log, chain)


def _errors_in(reading: SegmentReading, read: ReadMessage) -> list[Finding]:
    """A message's cited line and, unless it is a stack trace, its next few errors."""
    log, below = reading.log, (line.number for line, _ in read.message.parts if line.number > read.line)
    errors = (line for line in below if not read.is_trace and log.role(line) is Role.ERROR)
    return [read.finding, *map(log.finding, islice(errors, _MOST_ERRORS_OF_MESSAGE))]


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
