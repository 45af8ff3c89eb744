"""The lines that a scan of a log picks out, and the collector that keeps them for the diagnosis."""

from collections import Counter, deque
from typing import NamedTuple

from logtui.rules.rule import Rule, RuleKind
from logtui.text.parsed_line import Level, ParsedLine


class Finding(NamedTuple):
    """A line that holds one of its format's needles."""

    line: int
    entry: ParsedLine
    rule: Rule | None

    @property
    def kind(self) -> RuleKind | None:
        return self.rule.kind if self.rule else None

    @property
    def is_error(self) -> bool:
        return self.entry.level is Level.ERROR and self.kind is not RuleKind.HARMLESS


class Collector:
    """What a diagnosis needs of a log, gathered in one pass. This one keeps the trouble, in bounded memory."""

    _EACH_END = 1000
    _EACH_RULE = 20

    def __init__(self) -> None:
        self._early: list[Finding] = []
        self._late: deque[Finding] = deque(maxlen=self._EACH_END)
        self._seen: Counter[str] = Counter()

    def see(self, finding: Finding) -> None:
        if finding.entry.level or finding.rule:
            self._keep(finding)

    def _keep(self, finding: Finding) -> None:
        is_rare = False
        if finding.rule:
            self._seen[finding.rule.id] += 1
            is_rare = self._seen[finding.rule.id] <= self._EACH_RULE
        (self._early if is_rare or len(self._early) < self._EACH_END else self._late).append(finding)

    @property
    def findings(self) -> list[Finding]:
        return sorted([*self._early, *self._late], key=lambda finding: finding.line)


def vagueness(finding: Finding) -> int:
    if finding.rule and finding.kind is RuleKind.CAUSE:
        return int(finding.rule.vague)
    return {None: 2, RuleKind.SYMPTOM: 3}.get(finding.kind, 4)
