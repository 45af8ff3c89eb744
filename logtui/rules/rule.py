"""A rule, which says what a log line means, and the patterns by which it recognises the line."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from typing import TYPE_CHECKING, TypeAlias

from logtui.model import Owner
from logtui.text.prefilter import required_text
from logtui.user_patterns import PatternError, TimedPattern

if TYPE_CHECKING:
    import regex


class RuleKind(StrEnum):
    """What a rule says of the lines that it matches. A file's rules are tried in this order."""

    HARMLESS = "harmless"
    """Looks like trouble and is none."""
    CAUSE = "cause"
    """Explains a failure."""
    SYMPTOM = "symptom"
    """Stands as the cause only when the logs show nothing better."""
    CONSEQUENCE = "consequence"
    """Follows from a failure."""
    ROUTINE = "routine"
    """Is noise, to be folded."""
    CONCLUSION = "conclusion"
    """Matches no line. It words something that no line says, and a system's code asks for it by id."""


Match: TypeAlias = "re.Match[str] | regex.Match[str]"
"""A match of a built-in pattern, which uses `re`, or of a user's, which uses `regex`."""


class RulePattern:
    """A rule's regular expression, compiled only once a line holds its literal text, which for most never happens."""

    def __init__(self, source: str) -> None:
        self.source = source
        self.literal = required_text(source)
        """Text that every match contains, as a quick first test. It may be empty."""

    @cached_property
    def regex(self) -> re.Pattern[str]:
        return re.compile(self.source)

    def search(self, message: str) -> "Match | None":
        return self.regex.search(message) if self.literal in message else None


class UserPattern(RulePattern):
    """A pattern in one of the user's rules. It has a time limit, and matches nothing once it has exceeded that."""

    def __init__(self, source: str, where: str, on_too_slow: Callable[[PatternError], object]) -> None:
        """`where` names the file and the rule, for messages."""
        super().__init__(source)
        self._timed: TimedPattern | None = TimedPattern(source, where)
        self._on_too_slow = on_too_slow

    def search(self, message: str) -> "Match | None":
        timed = self._timed  # read once, because another thread may drop it
        if timed is None or self.literal not in message:
            return None
        try:
            return timed.search(message)
        except PatternError as error:
            self._timed = None
            self._on_too_slow(error)
            return None


@dataclass(frozen=True, eq=False)
class Rule:
    """One entry of a rules file: which lines it matches, and what they mean. docs/rules.md describes it for users."""

    id: str
    kind: RuleKind
    match: tuple[RulePattern, ...] = ()
    """The patterns, any one of which may match the message of a line."""
    sample: tuple[str, ...] = ()
    """Whole log lines that the rule must match, as a test of it."""
    title: str = ""
    """The template for the one line that says what went wrong."""
    detail: tuple[str, ...] = ()
    """Templates for the particulars. Those whose groups matched are joined."""
    context: tuple[RulePattern, ...] = ()
    """Patterns that are tried on the same process's nearby lines, for more groups to fill the templates with."""
    advice: str = ""
    """The template for what the user can try."""
    option: str = ""
    """The program's option that the advice calls for, without its dashes. The system adds how to set it."""
    owner: Owner = Owner.UNKNOWN
    label: str = ""
    """The name under which a fold counts the lines of a routine rule."""
    vague: bool = False
    """Whether a more precise cause nearby should win."""
    fatal: bool = False
    """Whether the line means that the run has failed."""
    retry_helps: bool | None = None
    """Whether running the job again unchanged may work. None if the rule does not say."""
    cleared_by: tuple[RulePattern, ...] = ()
    """Patterns for a later line that shows that the job has recovered."""

    def search(self, message: str) -> "Match | None":
        """The match of the first of its `match` patterns that is found in the message."""
        for pattern in self.match:
            if found := pattern.search(message):
                return found
        return None
