"""Putting a finding into words."""

import itertools
from collections.abc import Iterable, Iterator, Mapping, Sequence

from logtui.diagnosis.findings import Finding
from logtui.diagnosis.scanned_log import ScannedLog
from logtui.model import Cause, Quote
from logtui.rules.rule import Rule, RuleKind
from logtui.rules.templates import fill, trailing_errno
from logtui.text.masking import masked

_CONTEXT_REACH = 60
_CONTEXT_LINES = 6
_CHAIN_ENDS = 4
_EXPLAINING_KINDS = (RuleKind.CAUSE, RuleKind.SYMPTOM, RuleKind.CONCLUSION)


def explain(log: ScannedLog, finding: Finding, chain: Iterable[Quote] = ()) -> Cause:
    place, text = log.quote(finding.line)
    message = finding.entry.message.strip()
    rule = finding.rule
    if rule is None or not rule.title:
        return Cause(
            id=f"{log.format.rule_sets[0]}.unknown-error",
            title=message,
            place=place,
            text=text,
            shape=masked(message),
            detail=trailing_errno(message),
            known=False,
            chain=tuple(chain),
        )
    values = _values(log, finding, rule)
    return Cause(
        id=rule.id,
        title=fill(rule.title, values) or message,
        place=place,
        text=text,
        shape=masked(message),
        detail="; ".join(filter(None, (fill(template, values) for template in rule.detail))),
        advice=fill(rule.advice, values),
        owner=rule.owner,
        retry_helps=rule.retry_helps,
        path=values.get("path", ""),
        fatal=rule.fatal,
        vagueness=_EXPLAINING_KINDS.index(rule.kind),
        chain=tuple(chain),
    )


def quotes(log: ScannedLog, findings: Sequence[Finding]) -> list[Quote]:
    """A chain of findings. Of a long one, the two ends tell the story."""
    if len(findings) > 2 * _CHAIN_ENDS:
        findings = [*findings[:_CHAIN_ENDS], *findings[-_CHAIN_ENDS:]]
    return [log.quote(finding.line) for finding in findings]


def _values(log: ScannedLog, finding: Finding, rule: Rule) -> Mapping[str, str]:
    matches = [rule.search(finding.entry.message.strip())]
    if rule.context:
        nearby = list(_neighbours(log, finding))
        matches += [next(filter(None, map(pattern.search, nearby)), None) for pattern in rule.context]
    return {name: value for match in reversed(matches) if match for name, value in match.groupdict().items() if value}


def _neighbours(log: ScannedLog, finding: Finding) -> Iterator[str]:
    """The message itself and those of the same process around it, nearest first."""
    steps = (sign * distance for distance in range(1, _CONTEXT_REACH) for sign in (-1, 1))
    lines = (finding.line + step for step in itertools.chain([0], steps))
    entries = (log.entry(line) for line in lines if log.index.first <= line <= log.scanned)
    own = (entry.message.strip() for entry in entries if entry.actor == finding.entry.actor)
    return itertools.islice(own, 2 * _CONTEXT_LINES + 1)


def is_same_failure(one: Cause, other: Cause) -> bool:
    return (one.id, one.shape, one.path) == (other.id, other.shape, other.path)


def distinct(causes: Iterable[Cause], besides: Cause | None = None, limit: int = 8) -> tuple[Cause, ...]:
    found = [besides] if besides else []
    for cause in causes:
        if len(found) <= limit and not any(is_same_failure(cause, other) for other in found):
            found.append(cause)
    return tuple(cause for cause in found if cause is not besides)
