"""Advice as data: remedies, which apply only where the log shows that they fit, and each system's terms."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from logtui.model import UNKNOWN_ERROR, Owner
from logtui.next_step import Need
from logtui.rules.rule import Match, RulePattern, groups_of
from logtui.rules.templates import fill_first

Terms = Mapping[str, Sequence[str]]
"""A system's words for each `Need`, and for some causes by their ids. The first template that can be filled is used."""


class Fit(NamedTuple):
    """A remedy that fits a cause, in words."""

    remedy: "Remedy"
    advice: str
    values: Mapping[str, str]


@dataclass(frozen=True, eq=False)
class Remedy:
    """What to do about a cause, and the evidence that it takes. docs/advice.md describes it for users.

    It is tried only on a line that has been chosen, so it has no part in the scan, the ranking or a cause's id.
    """

    id: str
    sample: tuple[str, ...]
    """Short logs to which it must apply, as a test of it."""
    advice: tuple[str, ...] = ()
    """Templates, of which the first that can be filled is used."""
    causes: tuple[str, ...] = ()
    """The ids of the causes that it is for. If there are none, it is for any."""
    match: tuple[RulePattern, ...] = ()
    """Patterns of which one must be in the cause's message."""
    near: tuple[RulePattern, ...] = ()
    """Patterns of which one must be in that message, its frames or the lines around it."""
    unless: tuple[RulePattern, ...] = ()
    """Patterns of which none may be there."""
    context: tuple[RulePattern, ...] = ()
    """Patterns that are tried there only for more groups."""
    needs: Need | None = None
    owner: Owner | None = None
    retry_helps: bool | None = None

    @property
    def patterns(self) -> tuple[RulePattern, ...]:
        return *self.match, *self.near, *self.unless, *self.context

    def fit(self, cause_id: str, message: Sequence[str], surroundings: Callable[[], Sequence[str]]) -> Fit | None:
        """Its advice for a cause with these lines, or None if the evidence for it is lacking."""
        if self.causes and _kind_of(cause_id) not in map(_kind_of, self.causes):
            return None
        matches = [_first_match(self.match, message)] if self.match else []
        if self.near and all(matches):
            matches.append(_first_match(self.near, surroundings()))
        if not all(matches) or (self.unless and _first_match(self.unless, surroundings())):
            return None
        values = groups_of([*matches, *(_first_match([pattern], surroundings()) for pattern in self.context)])
        advice = fill_first(self.advice, values)
        return Fit(self, advice, values) if advice or not self.advice else None


def _kind_of(cause_id: str) -> str:
    """A cause's id, except that an error which no rule knows is the same in any system's log."""
    return UNKNOWN_ERROR if cause_id.endswith(f".{UNKNOWN_ERROR}") else cause_id


def _first_match(patterns: Sequence[RulePattern], lines: Sequence[str]) -> "Match | None":
    return next(filter(None, (pattern.search(line) for line in lines for pattern in patterns)), None)
