"""What one message says: which of its lines to cite, and whether it only passes on a failure that lies elsewhere."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from logtui.logs.findings import Finding
from logtui.logs.messages import Line, Message, MessageCutter, Part
from logtui.logs.scanned_log import ScannedLog
from logtui.logs.shapes import is_inner_exception, matches_any
from logtui.rules.rule import Rule, RuleKind, Situation
from logtui.text.masking import masked
from logtui.text.parsed_line import Level
from logtui.verdict.weights import empty_words, table, weigh, word_signs

_MOST_LINES_WEIGHED = 30
"""How many lines of a message's text are searched for the one to cite."""
_WORD = re.compile(r"[^\W\d_]{2,}")


@dataclass(frozen=True, eq=False)
class ReadMessage:
    """A message, with the line that is cited for it."""

    message: Message
    finding: Finding
    """The cited line. It has the rule of the message's first line, if none of its own says more."""
    words: frozenset[str]
    """The signs in the wording of the cited line and the first."""
    is_wrapper: bool
    """Whether it only says that something failed, as an exit status or a heading does."""
    telling: Sequence[Line]
    """Its lines that say something, in order."""
    is_fatal: bool
    """Whether a rule says of any of its lines that it ends a program."""

    @property
    def line(self) -> int:
        return self.finding.line

    @property
    def is_error(self) -> bool:
        return self.finding.is_error

    @property
    def is_trace(self) -> bool:
        """Whether it has a stack trace."""
        return any(part is Part.FRAME for _, part in self.message.parts)


class _Said(NamedTuple):
    """What one line of a message says."""

    line: Line
    finding: Finding
    words: frozenset[str]
    is_wrapper: bool

    @property
    def says_why(self) -> bool:
        return not (self.is_wrapper or self.line.text.endswith(":"))


def read_message_at(log: ScannedLog, first: int) -> ReadMessage | None:
    """The message that starts at a line. None if it is no evidence."""
    return read_message(log, MessageCutter(log).message_at(first, log.last_scanned_line))


def read_message(log: ScannedLog, message: Message) -> ReadMessage | None:
    """What a message says. None if it is no evidence: it is quoted or ignored, or a rule calls it harmless."""
    lines = message.lines(Part.TEXT)[:_MOST_LINES_WEIGHED] + message.lines(Part.REASON)[-_MOST_LINES_WEIGHED:]
    if message.shape.ignored or not lines:
        return None
    reasons = message.lines(Part.REASON)
    said = [_said(log, line, message, is_reason=line in reasons) for line in sorted(lines)]
    head = said[0]
    if head.finding.kind in (RuleKind.HARMLESS, RuleKind.STEP):
        return None
    said = [each for each in said if each.finding.kind not in (RuleKind.HARMLESS, RuleKind.STEP)]
    cited = _most_specific(said, [each for each in said if each.line in reasons], message)
    wraps = any(matches_any(message.shape.wraps_if, line.text) for line, _ in message.parts)
    return ReadMessage(
        message,
        _as_whole(cited, head),
        cited.words | head.words,
        is_wrapper=(cited.is_wrapper and head.is_wrapper) or (wraps and not cited.finding.is_precise_cause),
        telling=[each.line for each in said if each is cited or not each.finding.only_reports],
        is_fatal=any(each.finding.is_fatal for each in said),
    )


def own_words(text: str) -> int:
    """How many words a line has besides names, numbers, and those that any report of a failure has."""
    return sum(word not in empty_words() for word in _WORD.findall(masked(text).lower()))


def _said(log: ScannedLog, line: Line, message: Message, *, is_reason: bool) -> _Said:
    finding = log.finding(line.number)
    situation = Situation.JAVA_EXCEPTION if line.text.startswith("Caused by: ") else message.shape.stands_for
    if is_reason and situation and finding.kind is not RuleKind.CAUSE and not (finding.rule and finding.rule.wraps):
        finding = finding.with_rule(log.rules.standing_for(situation))
    words = word_signs(line.text)
    return _Said(line, finding, words, finding.only_reports or _only_passes_on(finding.rule, line.text, words))


def _only_passes_on(rule: Rule | None, text: str, words: frozenset[str]) -> bool:
    """Whether a line's wording says that something failed, and nothing of why. A rule may know better."""
    if rule and (not rule.vague or rule.deferred):
        return False
    signs = [table()[name] for name in words]
    if any(sign.says_why for sign in signs):
        return False
    return any(sign.wraps for sign in signs) or (any(sign.nominates for sign in signs) and not own_words(text))


def _most_specific(said: Sequence[_Said], reasons: Sequence[_Said], message: Message) -> _Said:
    """The line to cite: a cause that a rule knows, or else the reason, or else the first unless that is a heading."""
    if message.shape.resumes or any(is_inner_exception(each.line.text) for each in reasons):
        reasons = reasons[::-1]  # the last exception is the one that the program raised, or the innermost
    elif len(message.shape.reason) > 1:
        reasons = sorted(reasons, key=lambda each: [not p.search(each.line.text) for p in message.shape.reason])
    head = said[0]
    known = (each for each in (*reasons, *said) if each.finding.is_precise_cause)
    if found := next(known, None) or next((each for each in reasons if each.says_why), None):
        return found
    is_sure = head.finding.rule or head.finding.entry.level
    if head.says_why and is_sure and not (head.finding.rule and head.finding.rule.is_heading):
        return head
    details = [each for each in said if each.says_why and each.line.text and _WORD.search(each.line.text)]
    if head.finding.rule and head.finding.rule.is_heading:
        details = [each for each in details if each is not head and each.words]
    return max(details, key=_promise, default=None) or next(iter(reasons), head)


def _promise(said: _Said) -> tuple[bool, bool, bool]:
    """A sort key under which the likeliest line to say why is the greatest."""
    signs = [table()[name] for name in said.words]
    return said.finding.rule is not None, any(sign.says_why for sign in signs), weigh(dict.fromkeys(said.words, 1)) >= 0


def _as_whole(cited: _Said, head: _Said) -> Finding:
    """The cited line, with what its message's first line adds: a level, and a rule if it has no better one."""
    finding, first = cited.finding, head.finding
    entry = cited.line.entry._replace(
        level=Level(max(finding.entry.level, first.entry.level)),
        is_informational=finding.entry.is_informational or first.entry.is_informational,
        is_flagged=cited.line.entry.is_flagged or head.line.entry.is_flagged,
    )
    keeps_own = finding.rule and (finding.is_precise_cause or not (first.rule and first.rule.is_heading))
    return Finding(
        finding.line, entry, finding.rule if keeps_own or (first.only_reports and cited is not head) else first.rule
    )
