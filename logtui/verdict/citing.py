"""What one message says: which of its lines to cite, and whether it only passes on a failure that lies elsewhere."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

from logtui.logs.findings import Finding
from logtui.logs.messages import Line, Message, Part
from logtui.logs.scanned_log import ScannedLog
from logtui.logs.shapes import is_inner_exception, is_java_frame
from logtui.rules.rule import Rule, RuleKind, Situation
from logtui.support.caching import cached_by_message
from logtui.text.masking import masked
from logtui.text.parsed_line import Level
from logtui.verdict.weights import empty_words, signs_that, trouble_signs, word_signs

_MOST_LINES_WEIGHED = 30
"""How many lines of a message's text are searched for the one to cite."""
_FEWEST_WORDS = 3
"""How many words of its own make a line that ends in a colon more than a heading."""
_NO_EVIDENCE = (RuleKind.HARMLESS, RuleKind.STEP)
_MOST_WORDS_OF_WRAPPER = 12
_FIELD = re.compile(r"[\[{(][^\]})]{0,200}[\]})]")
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
    def only_reports(self) -> bool:
        """Whether it is a wrapper, and not even an exception that a rule knows."""
        return self.finding.only_reports or (self.is_wrapper and self.finding.rule is None)

    @property
    def is_trace(self) -> bool:
        """Whether it has a stack trace."""
        fields = self.finding.entry.fields
        return bool(fields and fields.trace) or any(part is Part.FRAME for _, part in self.message.parts)


class _Said(NamedTuple):
    """What one line of a message says."""

    line: Line
    finding: Finding
    words: frozenset[str]
    is_wrapper: bool
    is_first: bool

    @property
    def says_why(self) -> bool:
        text, rule = self.line.text, self.finding.rule
        is_exception = rule is not None and rule.stands_for is not None  # its name says something by itself
        is_heading = text.endswith(":") and not is_exception and (self.is_first or own_words(text) < _FEWEST_WORDS)
        return not (self.is_wrapper or is_heading) and bool(_WORD.search(text))

    @property
    def adds_to_message(self) -> bool:
        """Whether it is worth quoting beside the cited line. Other output may have got in below a heading."""
        is_progress = "shows_progress" in self.words and not (self.words & signs_that("nominates") or self.line.depth)
        return not (self.finding.only_reports or is_progress) and bool(_WORD.search(self.line.text))


def read_message(log: ScannedLog, message: Message) -> ReadMessage | None:
    """What a message says. None if it is no evidence: it is quoted or ignored, or a rule calls it harmless."""
    reasons = message.lines(Part.REASON)
    reasons = reasons[:_MOST_LINES_WEIGHED] + reasons[_MOST_LINES_WEIGHED:][-_MOST_LINES_WEIGHED:]
    lines = message.lines(Part.TEXT)[:_MOST_LINES_WEIGHED] + reasons
    lines = [line for line in lines if line.number not in log.collector.quoted_code]
    if message.shape.ignored:  # unless the user says otherwise
        lines = [line for line in lines if log.rules.user_rules and log.rules.is_users(log.finding(line.number).rule)]
    if not lines:
        return None
    said = [_said(log, line, message, is_reason=line in reasons) for line in sorted(lines)]
    is_excused = said[0].finding.kind in _NO_EVIDENCE
    said = [each for each in said if each.finding.kind not in _NO_EVIDENCE]
    if is_excused and not any(each.finding.is_error and each.finding.rule for each in said):
        return None
    head = said[0]
    if message.shape.stands_for and not reasons and head.finding.kind is RuleKind.CONSEQUENCE:  # it is cut off
        head = said[0] = head._replace(finding=head.finding.with_rule(None))
    cited = _most_specific(said, [each for each in said if each.line in reasons], message)
    return ReadMessage(
        message,
        _as_whole(cited, head),
        cited.words | head.words,
        is_wrapper=_is_wrapper(cited, head, message),
        telling=[each.line for each in said if each is cited or each.adds_to_message],
        is_fatal=any(each.finding.is_fatal for each in said),
    )


@cached_by_message
def own_words(text: str) -> int:
    """How many words a line has besides names, numbers, a logger's fields, and those that any failure's report has."""
    return sum(word not in empty_words() for word in _WORD.findall(_FIELD.sub("", masked(text)).lower()))


def _said(log: ScannedLog, line: Line, message: Message, *, is_reason: bool) -> _Said:
    finding = log.classifier.classified(line.number, line.outer)
    situation = _situation_of(line, message, is_reason=is_reason)
    if finding.rule and finding.rule.stands_for is Situation.PYTHON_EXCEPTION and _has_java_frames(message):
        finding = finding.with_rule(log.rules.standing_for(Situation.JAVA_EXCEPTION))  # its first line looks the same
    elif situation and finding.kind is not RuleKind.CAUSE and not (finding.rule and finding.rule.wraps):
        finding = finding.with_rule(log.rules.standing_for(situation))
    words = word_signs(line.text)
    is_wrapper = finding.only_reports or _only_passes_on(finding.rule, line.text, words)
    return _Said(line, finding, words, is_wrapper, is_first=is_reason or line.number == message.first)


def _has_java_frames(message: Message) -> bool:
    return message.shape.stands_for is None and any(is_java_frame(line.text) for line in message.lines(Part.FRAME))


def _situation_of(line: Line, message: Message, *, is_reason: bool) -> Situation | None:
    """What a line is by its place in its message, whatever its words."""
    shape = message.shape
    if is_reason and line.text.startswith("Caused by: "):
        return Situation.JAVA_EXCEPTION
    is_meant = line.number == message.first and message.has(shape.known_by) if shape.known_by else is_reason
    return shape.stands_for if is_meant else None


def _only_passes_on(rule: Rule | None, text: str, words: frozenset[str]) -> bool:
    """Whether a line's wording says that something failed, and nothing of why. A rule may know better."""
    may_wrap = words & (signs_that("says_it_failed") | signs_that("wraps"))
    if not may_wrap or (rule and (not rule.vague or rule.deferred)):
        return False
    if words & signs_that("says_why") and trouble_signs(masked(text)) & signs_that("says_why"):  # not just in a path
        return False
    if words & signs_that("wraps"):
        return own_words(text) <= _MOST_WORDS_OF_WRAPPER
    # One word may name what failed, or the tool that reports it.
    if rule:
        return "says_failed" in words and own_words(text.partition(": ")[2] or text) <= 1
    return own_words(text) <= (0 if "says_fatal" in words else 1)


def _is_wrapper(cited: _Said, head: _Said, message: Message) -> bool:
    """Whether a whole message only passes on a failure. What follows a failed command's status is often the command."""
    if message.has(message.shape.wraps_if):
        return not cited.finding.is_precise_cause
    says_nothing = not (cited.finding.rule or cited.words & signs_that("nominates"))
    return head.is_wrapper and (cited.is_wrapper or (says_nothing and bool(head.words & signs_that("wraps"))))


def _most_specific(said: Sequence[_Said], reasons: Sequence[_Said], message: Message) -> _Said:
    """The line to cite: a cause that a rule knows, or else the reason, or else the first unless that is a heading."""
    shape, head = message.shape, said[0]
    if shape.resumes or any(is_inner_exception(each.line.text) for each in reasons):
        reasons = reasons[::-1]  # the last exception is the one that the program raised, or the innermost
    reasons = sorted(reasons, key=lambda each: [not pattern.search(each.line.text) for pattern in shape.reason])
    only_names = head.finding.rule is not None and head.finding.rule.is_heading
    details = [each for each in said if each.says_why and not (each is head and only_names)]
    in_order_of_choice = chain(
        (each for each in (*reasons, *said) if each.finding.is_precise_cause),
        (each for each in reasons if each.says_why),
        (each for each in details[:1] if each is head and (head.finding.rule or head.finding.entry.level)),
        (each for each in details if each.finding.rule),
        details[:1] if head.line.text.endswith(":") and not only_names else (),
        (each for each in details if each.words & signs_that("nominates")),
        details if head.line.text.endswith(":") or not head.finding.rule else (),
        (each for each in reasons if not (only_names and each.is_wrapper)),
    )
    return next(in_order_of_choice, head)


def _as_whole(cited: _Said, head: _Said) -> Finding:
    """The cited line, with what its message's first line adds: a level, and a rule if it has no better one."""
    finding, first = cited.finding, head.finding
    entry = (finding.entry if finding.entry.fields else cited.line.entry)._replace(
        level=Level(max(finding.entry.level, first.entry.level)),
        is_informational=finding.entry.is_informational or first.entry.is_informational,
        is_flagged=cited.line.entry.is_flagged or head.line.entry.is_flagged,
    )
    has_own_rule = finding.rule and not (first.rule and first.rule.is_heading and finding.rule.vague)
    return Finding(finding.line, entry, finding.rule if has_own_rule or first.only_reports else first.rule)
