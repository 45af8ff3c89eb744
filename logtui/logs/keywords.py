"""Deriving a format's prefilter from its markers and its rules, so that no pattern can lack a keyword."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from logtui.logs.log_format import LogFormat
from logtui.rules.matching import RuleSet
from logtui.rules.rule import Rule, RuleKind, RulePattern
from logtui.sources.encoding import decode
from logtui.text.prefilter import Keyword, Prefilter, numbered
from logtui.text.structured_lines import structured_line

_MAY_BE_ESCAPED = re.compile(r'[^ -~]|["\\]')
"""A character that a line may hold in another form than its message does, as in a JSON string."""
_SHORTEST_PART = 3
"""The shortest unescaped part of a keyword that may be searched for in place of the whole."""
_RARE_KEYWORD_LENGTH = 12
_WORD = re.compile("[A-Za-z]{3,}")
_CACHED_PREFILTERS = 64
_PROBE_BYTES = 2048
_WORD_IN_ANY_FORM = re.compile(r"\b(?!None\b)[A-Za-z0-9_]+")


def lines_to_parse(text: bytes, log_format: LogFormat, rules: RuleSet) -> Iterator[tuple[int, bytes]]:
    """The lines of a text that the format or a rule may match, each after its index among them all."""
    prefilter = prefilter_for(log_format, rules)
    if not log_format.is_structured:
        return numbered(text, prefilter.line_starts(text))
    searched, users = _without_idle_fields(text, prefilter), _prefilter_for_users_fields(rules)
    indexes = {index for index, _ in numbered(searched, prefilter.line_starts(searched))}
    indexes.update(index for index, _ in numbered(text, users.line_starts(text) if users else ()))
    lines = text.split(b"\n", max(indexes) + 1) if indexes else []
    return ((index, lines[index]) for index in sorted(indexes))


def _without_idle_fields(text: bytes, prefilter: Prefilter) -> bytes:
    """Structured lines without any field that no built-in rule sees, and that would have most of them parsed.

    A logger's `"caller": "main.go:8"` is one. The first few lines show which there are.
    """
    probe = text[: text.rfind(b"\n", 0, _PROBE_BYTES) + 1]
    starts = prefilter.line_starts(probe)
    if len(starts) * 2 <= probe.count(b"\n"):
        return text
    _, line = next(numbered(probe, starts))
    fields = structured_line(decode(line))
    for pattern in fields.idle_fields() if fields else ():
        if (found := pattern.search(line)) and prefilter.line_starts(found[0] + b"\n"):
            text = pattern.sub(b"", text)
    return text


@lru_cache(_CACHED_PREFILTERS)
def prefilter_for(log_format: LogFormat, rules: RuleSet) -> Prefilter:
    """The search for the lines that the format or any rule of a scan may match."""
    patterns: list[RulePattern] = []
    for rule in (*rules.trouble.rules, *rules.counting.rules):
        if rule in rules.user_rules or not (_only_excuses(rule) or _is_covered_by_markers(rule, log_format)):
            patterns += (*rule.match, *rule.quotes_until)
    return _prefilter(patterns, markers=list(map(RulePattern, (*log_format.markers, *log_format.collected_lines()))))


def users_rules_may_match(text: bytes, rules: RuleSet) -> bool:
    """Whether any line of a text holds a keyword of one of the user's own rules."""
    prefilter = _prefilter_for_users_rules(rules)
    return bool(prefilter and prefilter.line_starts(text))


@lru_cache(_CACHED_PREFILTERS)
def _prefilter_for_users_rules(rules: RuleSet) -> Prefilter | None:
    """The search for the lines that the user's own rules may match in a scan. None if they have no such rule."""
    patterns = _users_patterns(rules)
    return _prefilter(patterns) if patterns else None


@lru_cache(_CACHED_PREFILTERS)
def _prefilter_for_users_fields(rules: RuleSet) -> Prefilter | None:
    """The same for structured lines. A rule may see a field as `name=value`, so only single words are sure."""
    keywords = (keyword for pattern in _users_patterns(rules) for keyword in pattern.keywords)
    words = [max(_WORD_IN_ANY_FORM.findall(keyword), key=len, default="") for keyword in keywords]
    return Prefilter(Keyword(word.encode(), ignores_case=True) for word in words) if words else None


def _users_patterns(rules: RuleSet) -> list[RulePattern]:
    scanned = (rule for rule in (*rules.trouble.rules, *rules.counting.rules) if rule in rules.user_rules)
    return [pattern for rule in scanned for pattern in rule.match]


def _prefilter(patterns: Sequence[RulePattern], markers: Sequence[RulePattern] = ()) -> Prefilter:
    """The search for some patterns on a line's message, and for some markers, which are on the line as it stands."""
    return Prefilter(
        Keyword(in_line(keyword), pattern.ignores_case, _companions(pattern))
        for some, in_line in ((patterns, _as_written), (markers, str.encode))
        for pattern in some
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
