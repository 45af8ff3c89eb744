"""Turning a line into a `Cause` in the words of its rule, whether it was ranked, counted or chosen by the user."""

import itertools
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from logtui.logs.findings import Finding
from logtui.logs.log_format import Description
from logtui.logs.messages import Line
from logtui.logs.scanned_log import ScannedLog
from logtui.model import UNKNOWN_ERROR, Cause, Confidence, CountedLines, Job, Quote
from logtui.rules.rule import Rule, RuleKind, groups_of
from logtui.rules.templates import fill, groups_in, trailing_errno
from logtui.support.formatting import shorten
from logtui.text.masking import masked, masked_except_codes
from logtui.verdict.advice import advised
from logtui.verdict.citing import ReadMessage

_CONTEXT_DISTANCE = 60
"""A rule's `context` patterns are tried only on lines nearer than this to the finding."""
_NEAREST_FIRST = sorted(range(1 - _CONTEXT_DISTANCE, _CONTEXT_DISTANCE), key=abs)
_CONTEXT_MESSAGES = 13
"""The most messages that a rule's `context` patterns are tried on: the finding's own, and twelve around it."""
_QUOTES_AT_EACH_END = 4
_MOST_FURTHER_LINES = 4
_MOST_DETAIL_CHARACTERS = 240
"""How much of a message, beyond the cited line, goes into the detail."""
_LINES_ABOVE = 3
_MOST_OTHER_CAUSES = 8
_VAGUENESS = {RuleKind.CAUSE: 0, RuleKind.SYMPTOM: 1, RuleKind.CONCLUSION: 2, RuleKind.COUNT: 0}
"""The value of `Cause.vagueness` for each kind of rule that has a title."""


def explain(
    log: ScannedLog,
    finding: Finding,
    chain: Iterable[Quote] = (),
    more_context: Callable[[], Iterable[str]] = tuple,
    whole: ReadMessage | None = None,
) -> Cause:
    """The cause that a finding stands for, with `chain` as the lines that followed from it.

    If no rule with a title matches the line, the cause is an unknown error, titled with the line's own message.
    The log's format describes such an error, and supplies the detail or advice that a vague rule does not give.
    `more_context` gives further messages of the job, for the rule's `context` patterns to try after the nearby ones.
    `whole` is the message that the line is cited for, whose other lines add to the title and the detail.
    """
    place, text = log.quote(finding.line)
    message = finding.entry.message.strip()
    rule = finding.rule
    needs_description = rule is None or not rule.title or rule.vague
    description = log.format.describe(log.index.line(finding.line)) if needs_description else Description()
    cause_id = rule.id if rule and rule.title else f"{log.format.unknown_errors}.{UNKNOWN_ERROR}"
    _, note, link = log.rules.note_on(cause_id)
    heading, rest = _other_lines(finding, whole)
    cause = Cause(
        id=cause_id,
        title=message,
        place=place,
        text=text,
        shape=masked(message),
        advice=description.advice,
        note=note,
        link=link,
        message=tuple(log.quote(line.number) for line in (*heading, *rest)),
        lines=range(whole.message.first, whole.message.last + 1) if whole else range(0),
        chain=tuple(chain),
    )
    further = shorten(" ".join(_unboxed(line.text) for line in rest), _MOST_DETAIL_CHARACTERS)
    if rule is None or not rule.title:
        unknown = replace(
            cause,
            title=_title_of(finding, whole),
            variant=masked_except_codes(message),
            detail=description.detail or further or trailing_errno(message),
            known=False,
        )
        return advised(unknown, log, None, {}, whole)
    values = _template_values(log, finding, more_context, heading)
    title = fill(rule.title, values)
    details = list(filter(None, (fill(template, values) for template in rule.detail)))
    if rule.vague:  # such a rule knows the message's shape, and only the message itself says what is wrong
        if heading and not (rule.search(message) or any(detail in message for detail in details[-1:])):
            details.append(message)
        goes_on = bool(details) and message.endswith(details[-1])
        if further and not any(detail in further for detail in details):
            details.append(f"{details.pop()} {further}" if goes_on else further)
    known = replace(
        cause,
        title=title or message,
        variant=" ".join(values.get(name, "") for name in groups_in(rule.title)) if title else masked(message),
        detail="; ".join(details) or description.detail,
        advice=fill(rule.advice, values) or description.advice,
        owner=rule.owner,
        retry_helps=rule.retry_helps,
        path=values.get("path", ""),
        vagueness=_VAGUENESS[RuleKind.CONCLUSION if rule.wraps else rule.kind],
        hides_earlier=rule.hides_earlier,
    )
    return advised(known, log, rule, values, whole)


def _title_of(finding: Finding, whole: ReadMessage | None) -> str:
    """The title of an error that no rule knows: its line without any box around it, after the heading just above."""
    text = _unboxed(finding.entry.message)
    if whole is None:
        return text
    (first, _), *rest = whole.message.parts
    is_under_heading = first.text.endswith(":") and any(line.number == finding.line for line, _ in rest[:1])
    return whole.message.shape.title or (f"{first.text} {text}" if is_under_heading else text)


def _unboxed(text: str) -> str:
    return text.strip().strip("|│").strip()


def _other_lines(finding: Finding, whole: ReadMessage | None) -> tuple[list[Line], list[Line]]:
    """The first line of a message, if it heads the cited one, and the few lines that go on from the cited one."""
    if whole is None:
        return [], []
    heading = [line for line in whole.telling[:1] if line.number < finding.line and line.number == whole.message.first]
    below = (line for line in whole.telling if line.number > finding.line)
    rest = (line for gap, line in enumerate(below, 1) if line.number - finding.line <= gap + 1)
    return heading, list(itertools.islice(rest, _MOST_FURTHER_LINES))


def quote_chain(log: ScannedLog, findings: Sequence[Finding]) -> list[Quote]:
    """The findings' lines, quoted for a cause's chain. A long chain is cut down to its two ends, which say most."""
    if len(findings) > 2 * _QUOTES_AT_EACH_END:
        findings = [*findings[:_QUOTES_AT_EACH_END], *findings[-_QUOTES_AT_EACH_END:]]
    return [log.quote(finding.line) for finding in findings]


def lines_above(log: ScannedLog, line: int) -> list[Quote]:
    """The last few lines that the same process logged before this one, without any that are blank.

    They end at a row of dashes, above which stands something else, such as a quoted script or a private key.
    """
    actor = log.parsed_line(line).actor
    above = ((number, log.parsed_line(number)) for number in range(line - 1, log.index.first - 1, -1))
    nearby = itertools.takewhile(
        lambda each: "-----" not in each[1].message, itertools.islice(above, _CONTEXT_DISTANCE)
    )
    own = (number for number, entry in nearby if entry.actor == actor and entry.message.strip())
    return [log.quote(number) for number in sorted(itertools.islice(own, _LINES_ABOVE))]


def with_detail(cause: Cause, words: str) -> Cause:
    """A cause with some words added to its detail."""
    return replace(cause, detail="; ".join(filter(None, [cause.detail, words])))


def is_same_failure(one: Cause, other: Cause) -> bool:
    """Whether two causes have the same rule, the same masked message and the same file, wherever they were found."""
    return (one.id, one.shape, one.path) == (other.id, other.shape, other.path)


def distinct_causes(causes: Iterable[Cause], besides: Cause | None) -> tuple[Cause, ...]:
    """The first cause of each of the first few distinct failures, other than that of `besides`."""
    found = [besides] if besides else []
    for cause in causes:
        if len(found) <= _MOST_OTHER_CAUSES and not any(is_same_failure(cause, other) for other in found):
            found.append(cause)
    return tuple(cause for cause in found if cause is not besides)


def _template_values(
    log: ScannedLog, finding: Finding, more_context: Callable[[], Iterable[str]], heading: Sequence[Line]
) -> Mapping[str, str]:
    """The groups that a finding's rule captures from its line, its context and its heading. The first of each wins."""
    rule, message, fields = finding.rule, finding.entry.message.strip(), finding.entry.fields
    assert rule
    matches = [rule.search(message)]
    if rule.context:
        # In a shared log the lines nearby may be about other jobs, and a structured line holds its whole exception.
        stands_alone = log.format.is_shared or log.format.is_record or (fields and fields.exception)
        for messages in ([message] if stands_alone else _nearby_messages(log, finding), more_context()):
            searches = zip(rule.context, itertools.tee(messages, len(rule.context)), strict=True)
            matches += [next(filter(None, map(pattern.search, lines)), None) for pattern, lines in searches]
    matches += [rule.search(line.text) for line in heading]
    return groups_of(matches)


def _nearby_messages(log: ScannedLog, finding: Finding) -> Iterator[str]:
    """The finding's message and the messages of the same process around it, nearest first."""
    lines = (finding.line + offset for offset in _NEAREST_FIRST)
    entries = (log.parsed_line(line) for line in lines if log.index.first <= line <= log.last_scanned_line)
    messages = (entry.message.strip() for entry in entries if entry.actor == finding.entry.actor)
    return itertools.islice(messages, _CONTEXT_MESSAGES)


def chosen_cause(log: ScannedLog, line: int) -> Cause:
    """A line as the user's choice of cause, in the words of its rule if it has one."""
    cause = explain(log, log.finding(line))
    return replace(cause, is_chosen=True, confidence=Confidence.HIGH, vagueness=0, reasons=("the user chose it",))


def with_chosen_cause(job: Job, cause: Cause) -> Job:
    """The job with this cause. The one that it replaces becomes a suspect, and each attempt keeps its own."""
    return replace(
        job,
        cause=cause,
        lead_up=(),
        trouble_seen="",
        other_causes=tuple(other for other in job.other_causes if other.place != cause.place),
        suspects=(job.cause,) if job.cause and job.cause.place != cause.place else (),
    )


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
