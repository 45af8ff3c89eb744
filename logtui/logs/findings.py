"""The lines that a scan of a log picks out, and the collector that keeps them for the diagnosis."""

import re
from bisect import bisect_left, bisect_right
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, compress, count
from operator import attrgetter
from typing import NamedTuple

from logtui.logs.quoted_code import QuotedCode
from logtui.rules.rule import Rule, RuleKind, RulePattern, Scope
from logtui.text.parsed_line import Level, ParsedLine
from logtui.text.skimming import SkimmedLines

_LINE = attrgetter("line")
_AS_BINARY_DIGITS = bytes.maketrans(b"\0\1", b"01")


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
    def is_error(self) -> bool:
        """Whether the line is an error that no rule calls harmless."""
        return self.entry.level is Level.ERROR and self.kind is not RuleKind.HARMLESS

    @property
    def is_fatal(self) -> bool:
        """Whether the line's rule says that it ends a program."""
        return self.rule is not None and self.rule.fatal

    @property
    def is_deferred(self) -> bool:
        """Whether the line's rule says that its program goes on, and fails at its end."""
        return self.rule is not None and self.rule.deferred

    @property
    def is_precise_cause(self) -> bool:
        """Whether the line's rule names a cause, and is not marked `vague`."""
        return self.rule is not None and self.rule.kind is RuleKind.CAUSE and not self.rule.vague

    @property
    def only_reports(self) -> bool:
        """Whether the line's rule says that it only reports, or follows from, a failure that lies elsewhere."""
        return self.rule is not None and (self.rule.wraps or self.rule.kind is RuleKind.CONSEQUENCE)

    @property
    def ends(self) -> Scope | None:
        """What the line says has failed, if its rule knows."""
        return self.rule.scope_of(self.entry.message) if self.rule else None

    @property
    def pattern(self) -> RulePattern | None:
        """The first of its rule's patterns that the line matches."""
        patterns = self.rule.match if self.rule else ()
        return next((each for each in patterns if each.search(self.entry.message.strip())), None)

    def captured(self, group: str) -> str | None:
        """The text that the line's rule captures in the group of this name, if any."""
        match = self.rule.search(self.entry.message.strip()) if self.rule else None
        return match.groupdict().get(group) if match else None

    def with_rule(self, rule: Rule | None) -> "Finding":
        """The same line as an error that this rule explains."""
        return Finding(self.line, self.entry._replace(level=Level.ERROR), rule)


def classify(line: int, entry: ParsedLine, rule: Rule | None) -> Finding:
    """A finding whose level agrees with its rule.

    Trouble is an error if it has no level of its own, or if it ends something. A step's start is never one.
    """
    if rule is None:
        return Finding(line, entry, None)
    if rule.kind is RuleKind.STEP:
        is_quoted = entry.message[:1].isspace()
        return Finding(line, entry._replace(level=Level.PLAIN), None if is_quoted else rule)
    finding = Finding(line, entry, rule)
    return finding.with_rule(rule) if rule.kind.is_trouble and (rule.ends or not entry.level) else finding


class RepeatedLines(NamedTuple):
    """The lines of a block that have the level and the rules of an earlier finding, and have not been parsed."""

    example: Finding
    first: int
    flags: bytearray
    """For each line from line `first` on, 1 if it is among them, and otherwise 0."""

    @property
    def total(self) -> int:
        return self.flags.count(1)

    @property
    def mask(self) -> int:
        """The flags as bits, of which the lowest is that of line `first`."""
        return int(self.flags.translate(_AS_BINARY_DIGITS)[::-1], 2)

    def numbers(self) -> Iterator[int]:
        return compress(count(self.first), self.flags)


class _BoundedFindings:
    """Findings of one sort, in bounded memory: the first and the last of a log, and the first few of each rule."""

    _KEPT_AT_EACH_END = 1000
    _KEPT_OF_EACH_RULE = 20

    def __init__(self, finding_at: Callable[[int], Finding]) -> None:
        self._finding_at = finding_at
        self._kept: list[Finding] = []
        self._recent: deque[Finding] = deque(maxlen=self._KEPT_AT_EACH_END)
        """The latest of the findings that did not fit into `_kept`."""
        self._unread: list[int] = []
        """The lines of further such findings, which are read only if they are among the latest when asked for."""
        self._rule_counts: dict[Rule | None, int] = {}

    def is_full_for(self, rule: Rule | None) -> bool:
        """Whether a finding with this rule would be kept only for as long as it is among the latest."""
        is_rare = rule is not None and self._rule_counts.get(rule, 0) < self._KEPT_OF_EACH_RULE
        return not is_rare and len(self._kept) >= self._KEPT_AT_EACH_END

    def add(self, finding: Finding) -> None:
        (self._recent if self.is_full_for(finding.rule) else self._kept).append(finding)
        self._rule_counts[finding.rule] = self._rule_counts.get(finding.rule, 0) + 1

    def add_unread(self, lines: Iterable[int]) -> None:
        """Add the findings on some lines, for whose rule it is full."""
        self._unread += lines
        self._unread.sort()
        del self._unread[: -self._KEPT_AT_EACH_END]

    def all(self) -> Iterator[Finding]:
        """The findings, in no one order."""
        return chain(self._kept, self._latest())

    def between(self, first: int, last: int) -> Iterator[Finding]:
        """The findings from line `first` to line `last`, in no one order."""
        for findings in (self._kept, self._latest()):
            start, end = bisect_left(findings, first, key=_LINE), bisect_right(findings, last, key=_LINE)
            yield from map(findings.__getitem__, range(start, end))

    def _latest(self) -> deque[Finding]:
        if self._unread:
            latest = sorted([*self._recent, *map(self._finding_at, self._unread)], key=_LINE)
            self._recent, self._unread = deque(latest, self._KEPT_AT_EACH_END), []
        return self._recent


class CollectorSetting(NamedTuple):
    """What a collector is told of its log."""

    first_line: int
    parsed_line: Callable[[int], ParsedLine]
    """Reads any line again, so that a collector need keep only its number."""
    finding: Callable[[int], Finding]
    """Does that, and matches the line against the rules."""
    original_line: Callable[[int], str]
    """Reads any line as the file has it, with whatever another program has put before it."""
    keeps_every_attempt: bool
    """Whether the tries of tasks that never failed are all wanted. If not, it is enough to count most of them."""


class Collector:
    """What a diagnosis needs of a log, gathered in one pass as the log is scanned.

    This class keeps the errors, the warnings and the lines that match a rule. Each sort has room of its own, so that a
    flood of one never crowds out another. A format that needs more makes a subclass in `new_collector`.
    """

    routine: re.Pattern[bytes] | None = None
    """The lines that come with every task and tell of no trouble, as a pattern for `skim`. They are not parsed.

    Those with no task must all be of one kind, because they are marked as the first of them in their block is.
    """

    takes_floods = False
    """Whether it ever `takes_repeats_of` a finding."""

    def __init__(self, setting: CollectorSetting) -> None:
        self.setting = setting
        self.must_start_again = False
        """Whether it has taken in something incomplete, so that a new collector must start from the top of the log."""
        self.quoted_code = QuotedCode()
        """The lines of quoted scripts, of which `see` is given none."""
        self.latest_job_start = 0
        """In a file that several jobs have appended to, the line at which the latest begins, if the format can tell."""
        self._steps, self._endings, self._errors, self._others = (_BoundedFindings(setting.finding) for _ in range(4))

    def see(self, finding: Finding) -> None:
        """Take in the log's next finding. An override calls this for each one that is to be among `findings`."""
        if sort := self._sort_of(finding):
            sort.add(finding)

    def takes_repeats_of(self, example: Finding) -> bool:
        """Whether lines with a finding's level and rule may now go to `see_repeats`, unparsed, and not to `see`."""
        return False

    def see_repeats(self, repeated: RepeatedLines) -> None:
        """Take in such lines of a block, after its other findings."""

    def without_ids(self, text: bytes) -> bytes:
        """Some lines without their random ids, as far as that is quick, so that more of a flood's lines are alike."""
        return text

    def without_time(self, line: bytes) -> bytes:
        """The same for one line's time, if its other digits matter."""
        return line

    @property
    def takes_routine(self) -> bool:
        """Whether `routine` lines would now mean what they usually do. If not, they are parsed and given to `see`."""
        return not self.quoted_code.is_open

    def see_routine(self, lines: SkimmedLines) -> None:
        """Take in the log's next lines that match `routine`, of which there is at least one."""

    def see_text(self, block_index: int, text: bytes) -> None:
        """Take in the next lines of a shared log as they stand, ahead of their findings, which may never be sought."""

    @property
    def findings(self) -> list[Finding]:
        """The findings that were kept, in the order of their lines, without the steps."""
        return sorted(chain(*(each.all() for each in (self._endings, self._errors, self._others))), key=_LINE)

    def findings_between(self, first: int, last: int) -> list[Finding]:
        """The `findings` from line `first` to line `last`."""
        sorts = (self._endings, self._errors, self._others)
        return sorted(chain.from_iterable(each.between(first, last) for each in sorts), key=_LINE)

    def steps_between(self, first: int, last: int) -> list[Finding]:
        """The lines in a range that start a step, in order."""
        return sorted(self._steps.between(first, last), key=_LINE)

    def endings_between(self, first: int, last: int) -> list[Finding]:
        """The errors in a range of lines that end a step or the job, in order."""
        return sorted(self._endings.between(first, last), key=_LINE)

    def explaining_notices_between(self, first: int, last: int) -> list[Finding]:
        """The lines in a range that are no errors, but whose rules say that they explain some."""
        return sorted((each for each in self._others.between(first, last) if each.rule and each.rule.means), key=_LINE)

    def _sort_of(self, finding: Finding) -> _BoundedFindings | None:
        if finding.is_error:
            return self._endings if finding.rule and finding.rule.ends else self._errors
        if finding.kind is RuleKind.STEP:
            return self._steps
        return self._others if finding.entry.level or finding.rule else None


class PlainCollector(Collector):
    """The collector of a format that needs nothing but the findings, and so need not see each line of a flood."""

    takes_floods = True

    def takes_repeats_of(self, example: Finding) -> bool:
        sort = self._sort_of(example)
        return sort is None or sort.is_full_for(example.rule)

    def see_repeats(self, repeated: RepeatedLines) -> None:
        if sort := self._sort_of(repeated.example):
            sort.add_unread(repeated.numbers())
