"""The lines that a scan of a log picks out, and the collector that keeps them for the diagnosis."""

from collections import Counter, deque
from enum import IntEnum
from typing import NamedTuple

from logtui.rules.rule import Rule, RuleKind
from logtui.text.parsed_line import Level, ParsedLine


class Finding(NamedTuple):
    """A parsed line with its number and the rule that matches it, if any does.

    A scan makes one for each line that holds a prefilter keyword, so a finding need not be an error or a warning.
    """

    line: int
    entry: ParsedLine
    rule: Rule | None

    @property
    def kind(self) -> RuleKind | None:
        return self.rule.kind if self.rule else None

    @property
    def rule_id(self) -> str:
        """The id of the rule that matches the line. Empty if none does."""
        return self.rule.id if self.rule else ""

    @property
    def is_error(self) -> bool:
        """Whether the line is an error that no rule calls harmless."""
        return self.entry.level is Level.ERROR and self.kind is not RuleKind.HARMLESS

    @property
    def is_fatal(self) -> bool:
        """Whether the line's rule says that it ends a program."""
        return self.rule is not None and self.rule.fatal


class Collector:
    """What a diagnosis needs of a log, gathered in one pass as the log is scanned.

    This class keeps the errors, the warnings and the lines that match a rule, in bounded memory: the first and the last
    of the log, and the first few of each rule. A format that needs more, such as where each step starts, names a
    subclass as its `collector`.
    """

    _KEPT_AT_EACH_END = 1000
    _KEPT_OF_EACH_RULE = 20

    def __init__(self) -> None:
        self._kept: list[Finding] = []
        self._recent: deque[Finding] = deque(maxlen=self._KEPT_AT_EACH_END)
        """The latest of the findings that did not fit into `_kept`."""
        self._rule_counts: Counter[str] = Counter()

    def see(self, finding: Finding) -> None:
        """Take in the log's next finding. An override calls this for each one that is to be among `findings`."""
        if finding.entry.level or finding.rule:
            self._keep(finding)

    def _keep(self, finding: Finding) -> None:
        is_rare = False
        if finding.rule:
            self._rule_counts[finding.rule.id] += 1
            is_rare = self._rule_counts[finding.rule.id] <= self._KEPT_OF_EACH_RULE
        if is_rare or len(self._kept) < self._KEPT_AT_EACH_END:
            self._kept.append(finding)
        else:
            self._recent.append(finding)

    @property
    def findings(self) -> list[Finding]:
        """The findings that were kept, in the order of their lines."""
        return sorted([*self._kept, *self._recent], key=lambda finding: finding.line)


class CauseRank(IntEnum):
    """How well a finding would explain a failure. The lowest is the best."""

    PRECISE_CAUSE = 0
    VAGUE_CAUSE = 1
    UNKNOWN_ERROR = 2
    SYMPTOM = 3
    OTHER = 4


def cause_rank(finding: Finding) -> CauseRank:
    if finding.rule is None:
        return CauseRank.UNKNOWN_ERROR
    if finding.kind is RuleKind.CAUSE:
        return CauseRank.VAGUE_CAUSE if finding.rule.vague else CauseRank.PRECISE_CAUSE
    return CauseRank.SYMPTOM if finding.kind is RuleKind.SYMPTOM else CauseRank.OTHER


def is_precise_cause(finding: Finding) -> bool:
    """Whether the finding's rule names a cause, and is not marked `vague`."""
    return cause_rank(finding) is CauseRank.PRECISE_CAUSE
