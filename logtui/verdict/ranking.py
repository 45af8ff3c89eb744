"""The one ranking of the lines that may explain a failure, whichever system they come from."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from typing import NamedTuple, Self

from logtui.logs.findings import Finding
from logtui.logs.scanned_log import ScannedLog
from logtui.model import Cause, Confidence, LineRef, Quote
from logtui.next_step import Script
from logtui.rules.remedy import Terms
from logtui.rules.rule import RuleKind
from logtui.text.masking import masked
from logtui.verdict.advice import in_terms
from logtui.verdict.citing import ReadMessage
from logtui.verdict.explain import explain
from logtui.verdict.weights import Signs, reasons, weigh

MOST_SUSPECTS = 3
NO_LINE_SAYS: Signs = {"no_line_says": 1}
"""The signs of the possibility that no candidate is the cause, against which all of them are weighed."""

_CONFIDENCE_FROM = {Confidence.HIGH: 0.8, Confidence.MEDIUM: 0.45, Confidence.LOW: 0.0}
"""The least likelihood that earns each degree of confidence."""
_LEAST_SUSPECT_LIKELIHOOD = 0.002
_MESSAGE_LINES = 4
"""Candidates this near each other are taken for parts of one message."""
_MOST_FAULTS = 10


@dataclass(frozen=True, eq=False)
class Candidate:
    """A line that may be the cause, with the signs that speak for and against it."""

    log: ScannedLog
    finding: Finding
    signs: Signs
    chain: Callable[[], Iterable[Quote]] = tuple
    """Gives the lines that followed from it. It is called only if the line is chosen."""
    more_context: Callable[[], Iterable[str]] = tuple
    """Gives messages of the job from further away, in which its rule may find the values for its wording."""
    amend: Callable[[Cause], Cause] = lambda cause: cause
    """Adds to the line's explanation what only its system knows."""
    message: ReadMessage | None = None
    """The message that the line is cited for. None if the line stands alone."""

    @cached_property
    def score(self) -> float:
        return weigh(self.signs)

    @cached_property
    def shape(self) -> str:
        return masked(self.finding.entry.message)

    @property
    def place(self) -> LineRef:
        return LineRef(self.log.name, self.finding.line)

    @property
    def only_reports(self) -> bool:
        """Whether it only says that something failed."""
        return self.finding.only_reports or (self.message is not None and self.message.is_wrapper)

    def with_signs(self, **signs: int) -> Self:
        return replace(self, signs={**self.signs, **signs})

    def agrees_with(self, other: "Candidate") -> bool:
        """Whether two candidates tell of one fault: they say the same, or belong to one message."""
        if self.shape == other.shape or (self.finding.is_precise_cause and self.finding.rule is other.finding.rule):
            return True
        is_near = self.log is other.log and abs(self.finding.line - other.finding.line) <= _MESSAGE_LINES
        are_rivals = self.finding.is_precise_cause and other.finding.is_precise_cause
        return is_near and not are_rivals and not self.finding.only_reports


class Ranking(NamedTuple):
    """The outcome of weighing candidates."""

    cause: Cause | None = None
    suspects: tuple[Cause, ...] = ()
    """The next best lines that tell of something else, best first."""
    finding: Finding | None = None
    """The line that `cause` explains."""

    def with_script(self, script: Script | None) -> "Ranking":
        """The same ranking, whose cause has what its attempt ran, if that is known."""
        return self._replace(cause=replace(self.cause, script=script)) if self.cause and script else self

    def doubted(self, reason: str) -> "Ranking":
        """The same ranking, whose cause is not sure, for a reason that no other line could outweigh."""
        if self.cause is None:
            return self
        confidence = Confidence.MEDIUM if self.cause.confidence is Confidence.HIGH else self.cause.confidence
        return self._replace(cause=replace(self.cause, confidence=confidence, reasons=(reason, *self.cause.reasons)))

    def in_terms(self, terms: Terms, requests: Mapping[str, str]) -> "Ranking":
        """The same ranking, with its cause's advice in a system's terms."""
        return self._replace(cause=in_terms(terms, self.cause, requests)) if self.cause else self


def is_kill(finding: Finding | None) -> bool:
    """Whether a line's rule says that something outside the job stopped it."""
    return finding is not None and finding.rule is not None and finding.rule.outside


def rule_signs(finding: Finding) -> dict[str, int]:
    """The signs that a line's rule, or else its level, gives it in any system."""
    rule = finding.rule
    if rule is None:
        return {"unknown_error": finding.is_error}
    if finding.only_reports or not rule.match:
        return {"only_reports": 1}
    kind = "precise_cause" if finding.is_precise_cause else "vague_cause" if rule.kind is RuleKind.CAUSE else "symptom"
    return {kind: 1, "survivable": rule.survivable}


def rank(candidates: Iterable[Candidate], *, certainty: float = 1.0) -> Ranking:
    """Choose the cause and the suspects. Of two candidates with the same score, the one given first wins.

    `certainty` is how likely it is that anything failed. At 0 there is no cause, and the best lines are all suspects.
    """
    ordered = sorted(candidates, key=lambda candidate: -candidate.score)
    faults = distinct_faults(ordered)
    if not (certainty and ordered):
        return Ranking(suspects=_suspects(faults, certainty))
    best, likelihood = next(faults)
    cause = _as_cause(best, likelihood * certainty, best.chain())
    plausible = (fault for fault in faults if fault[1] >= _LEAST_SUSPECT_LIKELIHOOD)
    return Ranking(cause, _suspects(plausible, certainty), best.finding)


def distinct_faults(ordered: Sequence[Candidate]) -> Iterator[tuple[Candidate, float]]:
    """The best line of each fault that the candidates tell of, and the likelihood that this fault is the reason."""
    total_odds = math.exp(weigh(NO_LINE_SAYS)) + _odds(ordered)
    for _ in range(_MOST_FAULTS):
        if not ordered:
            return
        best = ordered[0]
        agreeing = set(filter(best.agrees_with, ordered))
        ordered = [other for other in ordered if other not in agreeing]
        yield best, _odds(agreeing) / total_odds


def _suspects(faults: Iterable[tuple[Candidate, float]], certainty: float) -> tuple[Cause, ...]:
    telling = (_as_cause(best, likelihood * certainty) for best, likelihood in faults if not best.only_reports)
    return tuple(islice(telling, MOST_SUSPECTS))


def _odds(candidates: Iterable[Candidate]) -> float:
    return math.fsum(math.exp(candidate.score) for candidate in candidates)


def _as_cause(candidate: Candidate, likelihood: float, chain: Iterable[Quote] = ()) -> Cause:
    earned = (degree for degree, least in _CONFIDENCE_FROM.items() if likelihood >= least)
    confidence = Confidence.LOW if candidate.signs.get("shows_no_trouble") else next(earned)
    cause = candidate.amend(explain(candidate.log, candidate.finding, chain, candidate.more_context, candidate.message))
    return replace(cause, confidence=confidence, reasons=reasons(candidate.signs))
