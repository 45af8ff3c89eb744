"""Picking the findings out of a log's blocks, with as little parsing as will do, and giving them to its collector."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator

from logtui.logs.classifying import Classifier
from logtui.logs.findings import Collector, Finding, RepeatedLines
from logtui.logs.keywords import users_rules_may_match
from logtui.logs.repeats import Repeats
from logtui.rules.rule import Rule, RuleKind
from logtui.text.skimming import SkimmedLines, skim

_FLOOD_FINDINGS = 100
"""How many findings a block must have for repeats to be sought in the next."""


class Scanner:
    """One pass over a log from its top."""

    def __init__(self, classifier: Classifier, collector: Collector) -> None:
        self.collector = collector
        self.last_seen = 0
        """The last line of the latest text that the collector was given, or 0 if it was given none."""
        self._classifier = classifier
        self._repeats = Repeats(classifier)
        self._is_flooded = False
        """Whether the latest text had so many findings that the next is likely to repeat them."""

    def scan(self, text: bytes, first: int, *, is_whole: bool) -> Iterator[tuple[Finding, int]]:
        """Scan the next lines, of which the last may grow unless the text `is_whole`.

        Each finding comes with a mask of the lines that it stands for, whose lowest bit is that of line `first`.
        """
        rest, skimmed = self._skim(text, first)
        findings, repeats = self._findings_and_repeats(rest, first, is_whole=is_whole)
        self.last_seen = max([*skimmed.lasts[-1:], *(finding.line for finding in findings[-1:])], default=0)
        for finding in self._collect(findings, skimmed):
            yield finding, 1 << (finding.line - first)
        for repeated in repeats:
            self.collector.see_repeats(repeated)
            yield repeated.example, repeated.mask
        if alike := skimmed.without_task():
            example = self._classifier.finding_in(alike[0], text.split(b"\n", alike[0] - first + 1)[-2])
            yield example, sum(1 << (line - first) for line in alike)

    def _skim(self, text: bytes, first: int) -> tuple[bytes, SkimmedLines]:
        """Take the collector's `routine` lines out of a text, unless one of the user's rules may match in it."""
        pattern = self.collector.routine
        if pattern is None or users_rules_may_match(text, self._classifier.rules):
            return text, SkimmedLines([], [], [], [])
        return skim(text, first, pattern)

    def _findings_and_repeats(
        self, text: bytes, first: int, *, is_whole: bool
    ) -> tuple[list[Finding], list[RepeatedLines]]:
        """The findings in a text. In a flood, most are given as repeats, unless a script is quoted among them."""
        collector = self.collector
        if self._is_flooded and is_whole and collector.takes_floods and not collector.quoted_code.is_open:
            rest, repeats = self._repeats.take_out(text, first, collector)
            findings = self._classifier.findings_in(rest, first)
            if not any(finding.rule and finding.rule.quotes_until for finding in findings):
                self._is_flooded = len(findings) + sum(each.total for each in repeats) >= _FLOOD_FINDINGS
                return findings, repeats
        findings = self._classifier.findings_in(text, first)
        self._is_flooded = len(findings) >= _FLOOD_FINDINGS
        return findings, []

    def _collect(self, findings: Iterable[Finding], skimmed: SkimmedLines) -> Iterator[Finding]:
        """Give the collector the findings and the skimmed lines in order, and yield the findings that count."""
        collector = self.collector
        for finding in self._among_routine(findings, skimmed) if skimmed.firsts else findings:
            quoting_rule = finding.rule and self._quoting_rule(finding)
            may_be_quoted = quoting_rule or collector.quoted_code.is_open
            if not (may_be_quoted and collector.quoted_code.see(finding.line, finding.entry.message, quoting_rule)):
                collector.see(finding)
                yield finding

    def _quoting_rule(self, finding: Finding) -> Rule | None:
        """A line's rule, if a quoted script follows. A step's starts by repeating its command, or with a heading."""
        if finding.rule is None or not finding.rule.quotes_until:
            return None
        if finding.kind is not RuleKind.STEP or finding.line >= self._classifier.lines.last:
            return finding.rule
        below = self._classifier.parsed_line(finding.line + 1).message.strip()
        return finding.rule if below in (finding.captured("step"), "") or below.endswith(":") else None

    def _among_routine(self, findings: Iterable[Finding], skimmed: SkimmedLines) -> Iterator[Finding]:
        """The findings. The skimmed lines between them go to the collector or, if it refuses, become findings too."""
        start = 0
        for finding in (*findings, None):
            end = bisect_left(skimmed.firsts, finding.line) if finding else len(skimmed.firsts)
            while start < end and not self.collector.takes_routine:
                yield from map(self._classifier.finding, range(skimmed.firsts[start], skimmed.lasts[start] + 1))
                start += 1
            if start < end:
                self.collector.see_routine(skimmed.part(start, end))
                start = end
            if finding:
                yield finding
