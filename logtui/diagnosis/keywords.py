"""Deriving a format's prefilter from its markers and its rules, so that no pattern can lack a keyword."""

from functools import lru_cache

from logtui.diagnosis.log_format import LogFormat
from logtui.patterns import lazy
from logtui.rules.matching import RuleSet
from logtui.rules.rule import Rule, RuleKind, RulePattern
from logtui.text.prefilter import Prefilter

_MAY_BE_ESCAPED = lazy(r'[^ -~]|["\\]')
"""A character that a line may hold in another form than its message does, as in a JSON string."""
_SHORTEST_PART = 3
"""The least that must be left of a keyword without such characters, for that part to stand in for it."""
_CACHED_PREFILTERS = 64


@lru_cache(_CACHED_PREFILTERS)
def prefilter_for(log_format: LogFormat, rules: RuleSet) -> Prefilter:
    """The search for the lines that the format or any rule of a scan may match."""
    patterns = [RulePattern(source) for source in log_format.markers]
    for rule in (*rules.trouble.rules, *rules.counting.rules):
        if rule in rules.user_rules or not (_only_excuses(rule) or _is_covered_by_markers(rule, log_format)):
            patterns += (*rule.match, *rule.quotes_until)
    keywords = (_as_written(keyword) for pattern in patterns for keyword in pattern.keywords)
    return Prefilter(keywords, ignores_case=any(pattern.ignores_case for pattern in patterns))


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
