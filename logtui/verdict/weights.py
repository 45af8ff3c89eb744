"""The signs that speak for or against a line, and what each weighs. The table itself is weights.toml."""

import math
import re
from collections.abc import Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import Any, Literal, NamedTuple

import tomli

from logtui.rules.matching import PatternList
from logtui.rules.rule import RulePattern
from logtui.support.caching import cached_by_message
from logtui.support.formatting import count, shorten

TABLE_PATH = Path(__file__).with_name("weights.toml")
_MOST_REASONS = 6
_MOST_CHARACTERS_SEARCHED = 400
"""How much of a line, at its two ends together, is searched for words."""
_COUNT_OF_NONE = re.compile(
    r"\b(?:0|zero|no|without(?: any)?) (?:errors?|errored|failures?|failing|fails?|failed \w{1,30}s|problems?)\b"
    r"|\b(?:errors?|errored|fail(?:ed|ures?|ing|s)?|problems?|missing|not found|timed out)(?: \w{1,30}s)?"
    r"[ =:]{1,40}(?:0|none|\[\])(?=\.?$|[,;)]| [ (|]| \w{1,30}[=:])"
    # A 0 is a count only where a clause starts. After a noun it is an index, as in `rank 0 failed`.
    r"|(?:^|\(|[,;:|/\]-] {1,9}|\b(?:and|with|but|\d{1,9} [a-z]{1,30}) )"
    r"(?:0(?:/\d{1,9})?|zero|none|nothing|no)(?: (?:out )?of(?: the)?(?: \d{1,9})?)?(?: \w{1,30})?(?: has| have| were)?"
    r" (?:failed|timed out|not found|crashed|aborted|killed|missing|invalid|rejected|broken)\b"
)
"""Words that count no trouble, such as `0 errors`, `failed: 0` and `no tests failed`, in lower case."""

Signs = Mapping[str, int]
"""The signs that a line shows, by name: how many for a sign that counts something, and otherwise 1 or 0."""


class Sign(NamedTuple):
    """One entry of the table. The comments at the top of weights.toml describe the fields."""

    weight: float
    reason: str
    counts: str = ""
    prior: float | None = None
    words: str = ""
    nominates: bool = False
    says_why: bool = False
    says_it_failed: bool = False
    wraps: bool = False

    def strength(self, amount: int) -> float:
        """What the weight is multiplied by. Each further thing that is counted adds less than the one before."""
        return math.log1p(amount) if self.counts else amount

    def describe(self, amount: int) -> str:
        return self.reason.format(count(amount, self.counts)) if self.counts else self.reason


@cache
def table() -> dict[str, Sign]:
    """Every sign, by name."""
    return {name: Sign(**fields) for name, fields in _file().items() if isinstance(fields, dict)}


@cache
def signs_that(quality: Literal["nominates", "says_why", "says_it_failed", "wraps"]) -> frozenset[str]:
    """The names of the signs that have one of these fields set."""
    return frozenset(name for name, sign in table().items() if getattr(sign, quality))


@cache
def empty_words() -> frozenset[str]:
    """The words that any report of a failure has, in lower case."""
    return frozenset(_file()["empty_words"].split())


@cache
def _file() -> dict[str, Any]:
    return tomli.loads(TABLE_PATH.read_text(encoding="utf-8"))


def weigh(signs: Signs) -> float:
    """The sum of the signs' weights, as the natural logarithm of odds."""
    return sum(weight for weight, _, _ in _weighed(signs))


def reasons(signs: Signs) -> tuple[str, ...]:
    """The weightiest signs in words: first those that speak for the line, and then those against it."""
    weightiest = sorted(_weighed(signs), key=lambda each: -abs(each[0]))[:_MOST_REASONS]
    in_order = sorted(weightiest, key=lambda each: each[0] < 0)
    return tuple(("but " if weight < 0 else "") + sign.describe(amount) for weight, sign, amount in in_order if weight)


@cached_by_message
def word_signs(message: str) -> frozenset[str]:
    """The names of the signs whose `words` a message holds."""
    return trouble_signs(message).union(_word_patterns(nominates=False).matching(_as_searched(message)))


@cached_by_message
def trouble_signs(message: str) -> frozenset[str]:
    """Those of a message's `word_signs` that nominate it. Most lines have none, and need no further search."""
    patterns, text = _word_patterns(nominates=True), _as_searched(message)
    signs = frozenset(patterns.matching(text))
    if signs and counts_no_trouble(message):
        return frozenset(patterns.matching(_COUNT_OF_NONE.sub(" 0", text)))
    return signs


def counts_no_trouble(message: str) -> bool:
    """Whether a message has a count such as `0 errors`, whatever else it says."""
    return bool(_COUNT_OF_NONE.search(_as_searched(message)))


def _as_searched(message: str) -> str:
    return shorten(message.strip(), _MOST_CHARACTERS_SEARCHED).lower()


def _weighed(signs: Signs) -> Iterator[tuple[float, Sign, int]]:
    all_signs = table()
    for name, amount in signs.items():
        if amount:
            sign = all_signs[name]
            yield sign.weight * sign.strength(amount), sign, amount


@cache
def _word_patterns(*, nominates: bool) -> PatternList[str]:
    signs = ((name, sign) for name, sign in table().items() if sign.words and sign.nominates == nominates)
    return PatternList((RulePattern(sign.words), name) for name, sign in signs)
