"""Redaction: replacing secrets and personal data with placeholders, the same one for the same value."""

import copy
import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from itertools import starmap
from typing import NamedTuple, Self

from logtui import formatting
from logtui.config import config_file
from logtui.reports.secrets import shapes
from logtui.reports.secrets.commands import command_secrets
from logtui.reports.secrets.named import named_secrets
from logtui.reports.secrets.values import Span
from logtui.rules.rule import Match
from logtui.text.masking import masked_except_codes
from logtui.user_patterns import TimedPattern

_NOUNS = {
    "ip": ("IP address", "IP addresses"),
    "email": ("e-mail address", "e-mail addresses"),
    "user": ("user name", "user names"),
    "tmate": ("tmate address", "tmate addresses"),
}
"""The singular and plural for each kind of placeholder whose own name is not the noun."""
_MAX_KINDS_LISTED = 20

_ORDINARY_USER_NAMES = frozenset("user root admin ubuntu centos data test job jobs work build runner shared".split())
_SHORTEST_DISTINCTIVE_USER_NAME = 3
_SHORTEST_DISTINCTIVE_MIXED_VALUE = 6
_SHORTEST_DISTINCTIVE_WORD_OR_NUMBER = 12


class _Detector(NamedTuple):
    """One way of finding values to redact."""

    kind: str
    """The word in its placeholders, such as "token" in `[token-1]`."""
    find: Callable[[str], Iterable[Span]]


class Redactor:
    """A callable that redacts line after line, and remembers the placeholder of each value."""

    def __init__(self, user_patterns: Mapping[str, str] | None = None, *, enabled: bool = True) -> None:
        """`user_patterns` are the regular expressions of the settings' `[redact]` table, by kind of placeholder."""
        self.enabled = enabled
        self._user_detectors = list(starmap(_user_detector, (user_patterns or {}).items())) if enabled else []
        self._detectors = [*self._user_detectors, *_built_in_detectors()] if enabled else []
        self._placeholders: dict[str, str] = {}
        """The placeholder of each value seen so far."""
        self._count_by_kind: Counter[str] = Counter()
        self._known_values: re.Pattern[str] | None = None
        """A pattern for the values that are replaced wherever they stand."""

    def __call__(self, text: str) -> str:
        for kind, find in self._detectors:
            if spans := sorted(find(text)):
                text = self._replace(text, spans, kind)
        if self._known_values:
            text = self._known_values.sub(lambda found: self._placeholders[found[0]], text)
        return text

    def without_built_in_detectors(self) -> Self:
        """A much faster redactor with the same placeholders, for text in which those detectors could find nothing."""
        other = copy.copy(self)
        other._detectors = self._user_detectors
        return other

    def add_user_names(self, names: Iterable[str]) -> None:
        """Have these names replaced wherever they stand as words, unless they are as impersonal as `root`."""
        personal = {name for name in names if not _is_impersonal(name)}
        if self.enabled and personal:
            self._detectors.append(_shape_detector("user", _any_whole_word(personal)))

    def replace_known_values_everywhere(self) -> None:
        """From now on, replace each distinctive value seen so far even where no detector would recognise it."""
        values = [
            value
            for value, placeholder in self._placeholders.items()
            if _is_distinctive(value, is_user_name="[user-" in placeholder)
        ]
        if values:
            self._known_values = re.compile(_any_whole_word(values))

    def describe_replacements(self, report: str) -> str:
        """A sentence that says how many values of each kind have been replaced in a report."""
        if not self.enabled:
            return "Redaction is off."
        used = Counter(_kind_of(placeholder) for placeholder in self._placeholders.values() if placeholder in report)
        if not used:
            return "Redaction found nothing to replace."
        counts = []
        for kind, number in sorted(used.items()):
            singular, plural = _NOUNS.get(kind, (kind, f"{kind}s"))
            counts.append(formatting.count(number, singular, plural))
        return f"Redacted: {formatting.listing(counts, _MAX_KINDS_LISTED)}."

    def _replace(self, text: str, spans: Iterable[Span], kind: str) -> str:
        """Replace the sorted spans with placeholders. Spans that overlap all go, under the first one's placeholder."""
        pieces = []
        position = 0
        for start, end in spans:
            if start >= end:
                continue
            if start >= position:
                pieces += [text[position:start], self._placeholder(text[start:end], kind)]
            position = max(position, end)
        pieces.append(text[position:])
        return "".join(pieces)

    def _placeholder(self, value: str, kind: str) -> str:
        """The value's placeholder. A value not seen before gets the next number of its kind."""
        if kind == "ip":
            value = value.replace("-", ".")  # the host name ip-10-0-0-1 holds the address 10.0.0.1
        if value not in self._placeholders:
            self._count_by_kind[kind] += 1
            self._placeholders[value] = f"[{kind}-{self._count_by_kind[kind]}]"
        return self._placeholders[value]


def redact_together(texts: Sequence[str], user_patterns: Mapping[str, str], user_names: Iterable[str]) -> list[str]:
    """The texts, redacted so that a secret which is recognised in one is replaced in all."""
    redactor = Redactor(user_patterns)
    redactor.add_user_names(user_names)
    for text in texts:
        redactor(text)
    redactor.replace_known_values_everywhere()
    return list(map(redactor, texts))


def masked_after_redaction(redacted: str) -> str:
    """A group's title from a redacted message. Masking first would break the shapes by which secrets are known."""
    # A digit in each placeholder's stead is masked with the word or path around it.
    return masked_except_codes(re.sub(r"\[[\w-]+-\d+\]", "0", redacted))


def _any_whole_word(words: Iterable[str]) -> str:
    """A pattern for any of the words where it stands whole, and is not the kind inside a placeholder."""
    longest_first = "|".join(map(re.escape, sorted(words, key=len, reverse=True)))
    return rf"(?<![A-Za-z0-9])(?:{longest_first})(?![A-Za-z0-9]|-\d+\])"


def _kind_of(placeholder: str) -> str:
    """The kind in a placeholder, such as "private-key" in `[private-key-2]`."""
    kind, _, _number = placeholder.removeprefix("[").rpartition("-")
    return kind


def _built_in_detectors() -> list[_Detector]:
    """The detectors that run after the user's, in order. The surest come first, as they name a value best."""
    return [
        *(_shape_detector(kind, pattern) for kind, pattern in shapes.SECRETS),
        _Detector("secret", named_secrets),
        _Detector("password", command_secrets),
        *(_shape_detector(kind, pattern) for kind, pattern in shapes.PERSONAL_DATA),
    ]


def _user_detector(kind: str, pattern: str) -> _Detector:
    timed_pattern = TimedPattern(pattern, f"{config_file()}: [redact] {kind}")
    return _Detector(kind, partial(_matched_spans, timed_pattern.find_all))


def _shape_detector(kind: str, pattern: str) -> _Detector:
    return _Detector(kind, partial(_matched_spans, re.compile(pattern).finditer))


def _matched_spans(find_all: Callable[[str], Iterable[Match]], text: str) -> list[Span]:
    """The span of each match's group `value` or, where that is missing or empty, of the whole match."""
    return [Span(*found.span("value" if found.groupdict().get("value") else 0)) for found in find_all(text)]


def _is_impersonal(user_name: str) -> bool:
    return user_name.isdecimal() or user_name.lower() in _ORDINARY_USER_NAMES


def _is_distinctive(value: str, *, is_user_name: bool) -> bool:
    """Whether the same text elsewhere must be the same secret, and not a word or a number that happens to match."""
    if is_user_name:
        return len(value) >= _SHORTEST_DISTINCTIVE_USER_NAME and not _is_impersonal(value)
    if value.isalpha() or value.isdecimal():
        return len(value) >= _SHORTEST_DISTINCTIVE_WORD_OR_NUMBER
    return len(value) >= _SHORTEST_DISTINCTIVE_MIXED_VALUE
