"""A rule, which says what a log line means, and the patterns by which it recognises the line."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

from logtui.model import Owner
from logtui.next_step import Need
from logtui.support.user_patterns import PatternError, TimedPattern
from logtui.text.literals import Alternatives, ignores_case, rarest, requirements

if TYPE_CHECKING:
    import regex


class RuleKind(StrEnum):
    """The meaning that a rule gives the lines that it matches. A file's rules are tried in this order."""

    HARMLESS = "harmless"
    """The line looks like trouble and is none."""
    CAUSE = "cause"
    """The line explains a failure."""
    SYMPTOM = "symptom"
    """The line stands as the cause only when the logs show nothing better."""
    CONSEQUENCE = "consequence"
    """The line follows from a failure."""
    STEP = "step"
    """The line starts a step, such as one command of a CI job."""
    SUCCESS = "success"
    """The line shows that work went well."""
    ROUTINE = "routine"
    """The line is noise, to be folded."""
    CONCLUSION = "conclusion"
    """The rule matches no line, and words a `Situation`, which no line states."""
    COUNT = "count"
    """The line is worth counting, even in a job that went well, and has no part in the verdict."""

    @property
    def is_trouble(self) -> bool:
        """Whether a line that such a rule matches is an error."""
        return self in _TROUBLE_KINDS


_TROUBLE_KINDS = frozenset({RuleKind.CAUSE, RuleKind.SYMPTOM, RuleKind.CONSEQUENCE})
_INHERITED_KEYS = (
    *("fatal", "deferred", "ends", "ends_job_if", "outside", "requeues"),
    *("hides_earlier", "explains", "cleared_by"),
)
"""The keys that say what a line does to a job, which stays true however a user words it."""


class Scope(StrEnum):
    """The part of a job that a line can say has ended."""

    STEP = "step"
    """One step, after which the job may go on."""
    JOB = "job"
    """The whole job: nothing that follows changes its outcome."""


class Situation(StrEnum):
    """Something that logtui works out from several lines, and that a built-in rule puts into words."""

    UNEXPLAINED = "unexplained"
    """The job failed, and no line says why."""
    ENDLESS_LOOP = "endless-loop"
    """The log ends by repeating the same few lines."""
    PYTHON_EXCEPTION = "python-exception"
    """The line ends a Python traceback, whatever its exception is called."""
    COMPILE_ERROR = "compile-error"
    """The line is an error that points at source code."""
    LINT_ERROR = "lint-error"
    """The line is a linter's finding that points at source code."""
    JAVA_EXCEPTION = "java-exception"
    """The line is the exception that a Java stack trace comes down to."""


Match: TypeAlias = "re.Match[str] | regex.Match[str]"
"""A match of a built-in pattern, which uses `re`, or of a user's, which uses `regex`."""
Search: TypeAlias = "Callable[[str], Match | None]"


def named_groups(found: "Match") -> dict[str, str]:
    """The groups of a match that have a name and are not empty."""
    return {name: value for name, value in found.groupdict().items() if value}


def groups_of(matches: "Iterable[Match | None]") -> dict[str, str]:
    """The `named_groups` of several matches. The first of each name wins."""
    values: dict[str, str] = {}
    for found in filter(None, matches):
        values = named_groups(found) | values
    return values


class RulePattern:
    """A rule's regular expression, compiled only once a line holds one of its keywords, as most never are."""

    def __init__(self, source: str) -> None:
        self.source = source

    @cached_property
    def requirements(self) -> list[Alternatives]:
        return requirements(self.source)

    @cached_property
    def keywords(self) -> Alternatives:
        """Texts of which every match holds one, as a quick first test. An empty text is in every line."""
        return rarest(self.requirements)

    @cached_property
    def ignores_case(self) -> bool:
        return ignores_case(self.source)

    @cached_property
    def regex(self) -> re.Pattern[str]:
        return re.compile(self.source)

    def search(self, message: str) -> "Match | None":
        return self.regex.search(message) if self._may_match(message) else None

    @property
    def line_search(self) -> "Search":
        """The quickest `search` for a pattern that is tried on every line."""
        return self.regex.search

    def _may_match(self, message: str) -> bool:
        return self.ignores_case or any(map(message.__contains__, self.keywords))


class UserPattern(RulePattern):
    """A pattern in one of the user's rules. It has a time limit, and matches nothing once it has exceeded that."""

    def __init__(self, source: str, where: str, on_too_slow: Callable[[PatternError], object]) -> None:
        """`where` names the file and the rule, for messages."""
        super().__init__(source)
        self._timed: TimedPattern | None = TimedPattern(source, where)
        self._on_too_slow = on_too_slow

    def search(self, message: str) -> "Match | None":
        timed = self._timed  # read once, because another thread may drop it
        if timed is None or not self._may_match(message):
            return None
        try:
            return timed.search(message)
        except PatternError as error:
            self._timed = None
            self._on_too_slow(error)
            return None

    @property
    def line_search(self) -> "Search":
        return self.search


class RuleNote(NamedTuple):
    """A user's note and link for the cause with some id, whichever rule finds it."""

    id: str
    note: str = ""
    link: str = ""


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
    """Templates for the particulars. The templates whose groups matched are joined."""
    context: tuple[RulePattern, ...] = ()
    """Patterns that are tried on the same process's nearby lines, for more groups to fill the templates with."""
    advice: str = ""
    """The template for what the user can try."""
    needs: Need | None = None
    """What the job lacks. The system that ran it adds how to provide that."""
    option: str = ""
    """The program's option that the advice calls for, without its dashes. The system adds how to set it."""
    owner: Owner = Owner.UNKNOWN
    label: str = ""
    """The name under which a fold counts the lines of a routine rule."""
    vague: bool = False
    """Whether a more precise cause nearby should win. For a success rule, whether any sign of a crash should."""
    fatal: bool = False
    """Whether the line ends the program that it is about, so that the job has failed unless it went on."""
    survivable: bool = False
    """Whether scripts commonly go on after such a line, as they do after a failed `cp`."""
    deferred: bool = False
    """Whether the program goes on after such a line and fails only at its end, as a test runner does."""
    ends: Scope | None = None
    """The part of the job that the line says has ended: badly or, for a success rule, well."""
    ends_job_if: tuple[RulePattern, ...] = ()
    """Patterns for those of the rule's lines that end the whole job, where the others end only a step."""
    step_was: str = ""
    """The words that follow "3 steps were", for a job that went on after such lines."""
    outside: bool = False
    """Whether the line tells of a kill from outside, so that what the dying program prints is a consequence."""
    requeues: bool = False
    """Whether the job usually starts again after such a line."""
    wraps: bool = False
    """Whether the line only reports a failure that another line may explain."""
    is_heading: bool = False
    """Whether the line only names what failed, so that a line of its message that says why is cited in its place."""
    hides_earlier: bool = False
    """Whether the line comes of another attempt after an earlier failure, which is the real one."""
    cleans_up: bool = False
    """For a step or a routine line, whether it comes after the work is over, however that went."""
    explains: tuple[str, ...] = ()
    """The ids of the rules whose lines follow from this rule's, if a log has both."""
    means: str = ""
    """For a harmless rule, the id of the cause that its line stands for when it `explains` another."""
    quotes_until: tuple[RulePattern, ...] = ()
    """For a harmless rule whose line introduces a quoted script, patterns for the first line after that script."""
    stands_for: Situation | None = None
    """The situation that the rule puts into words, besides any lines that it matches."""
    state: tuple[str, ...] = ()
    """The states in a scheduler's record that the rule puts into words, besides any lines that it matches."""
    retry_helps: bool | None = None
    """Whether running the job again unchanged may work. None if the rule does not say."""
    cleared_by: tuple[RulePattern, ...] = ()
    """Patterns for a later line that shows that the job has recovered."""
    replaces: str = ""
    """For a user's rule, the id of the built-in one that matches the same line."""

    def search(self, message: str) -> "Match | None":
        """The match of the first of the `match` patterns that is found in the message."""
        for pattern in self.match:
            if found := pattern.search(message):
                return found
        return None

    def scope_of(self, message: str) -> Scope | None:
        """The part of the job that a matching message says has ended, if any."""
        return Scope.JOB if any(pattern.search(message) for pattern in self.ends_job_if) else self.ends

    def in_place_of(self, built_in: "Rule") -> "Rule":
        """This rule of the user's, with what a built-in one knows of the same line's effect on a job."""
        inherited = {key: getattr(self, key) or getattr(built_in, key) for key in _INHERITED_KEYS}
        return replace(self, **inherited, replaces=built_in.id)
