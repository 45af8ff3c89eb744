"""Deriving a format's prefilter from its markers and its rules, so that no pattern can lack a keyword."""

import re
from collections.abc import Sequence
from functools import lru_cache

from logtui.logs.log_format import LogFormat
from logtui.rules.matching import RuleSet
from logtui.rules.rule import Rule, RuleKind, RulePattern
from logtui.text.prefilter import Keyword, Prefilter

_MAY_BE_ESCAPED = re.compile(r'[^ -~]|["\\]')
"""A character that a line may hold in another form than its message does, as in a JSON string."""
_SHORTEST_PART = 3
"""The shortest unescaped part of a keyword that may be searched for in place of the whole."""
_RARE_KEYWORD_LENGTH = 12
_WORD = re.compile("[A-Za-z]{3,}")
_CACHED_PREFILTERS = 64


@lru_cache(_CACHED_PREFILTERS)
def prefilter_for(log_format: LogFormat, rules: RuleSet) -> Prefilter:
    """The search for the lines that the format or any rule of a scan may match."""
    patterns = [RulePattern(source) for source in log_format.markers]
    for rule in (*rules.trouble.rules, *rules.counting.rules):
        if rule in rules.user_rules or not (_only_excuses(rule) or _is_covered_by_markers(rule, log_format)):
            patterns += (*rule.match, *rule.quotes_until)
    return _prefilter(patterns)


@lru_cache(_CACHED_PREFILTERS)
def prefilter_for_users_rules(rules: RuleSet) -> Prefilter | None:
    """The search for the lines that the user's own rules may match in a scan. None if they have no such rule."""
    scanned = (rule for rule in (*rules.trouble.rules, *rules.counting.rules) if rule in rules.user_rules)
    patterns = [pattern for rule in scanned for pattern in rule.match]
    return _prefilter(patterns) if patterns else None


def _prefilter(patterns: Sequence[RulePattern]) -> Prefilter:
    return Prefilter(
        Keyword(_as_written(keyword), pattern.ignores_case, _companions(pattern))
        for pattern in patterns
        for keyword in pattern.keywords
    )


def _companions(pattern: RulePattern) -> tuple[bytes, ...]:
    """Words of which every match also holds one, to confirm a hit on a keyword that is short and so common.

    Only letters are sure to be the same in a line as in its message.
    """
    if min(map(len, pattern.keywords)) >= _RARE_KEYWORD_LENGTH:
        return ()
    others = (texts for texts in pattern.requirements if texts != pattern.keywords)
    choices = [[max(_WORD.findall(text), key=len, default="") for text in texts] for texts in others]
    words = max(choices, key=lambda words: min(map(len, words)), default=[""])
    return tuple(word.lower().encode() for word in words) if all(words) else ()


def _only_excuses(rule: Rule) -> bool:
    """Whether a rule matters only for lines that look like trouble, and so are found without it."""
    return rule.kind is RuleKind.HARMLESS and not (rule.means or rule.quotes_until)


def _is_covered_by_markers(rule: Rule, log_format: LogFormat) -> bool:
    """Whether the format finds by itself each line that a built-in rule would be tried on and would match."""
    if not log_format.marks_all_trouble:
        return False
    entries = (log_format.parse(line) for sample in rule.sample for line in sample.split("\n"))
    return not any(not entry.level and log_format.may_be_trouble(entry) for entry in entries)


def _as_written(keyword: str) -> bytes:
    """The part of a message's keyword that is sure to be in its line."""
    longest_part = max(_MAY_BE_ESCAPED.split(keyword), key=len)
    return (longest_part if len(longest_part) >= _SHORTEST_PART else keyword).encode()
