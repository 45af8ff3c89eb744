"""Replacing secrets and personal data with placeholders, the same one for the same value."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from functools import partial

from logtui import formatting
from logtui.config import config_file
from logtui.reports.secrets import shapes
from logtui.reports.secrets.commands import command_secrets
from logtui.reports.secrets.named import named_secrets
from logtui.reports.secrets.values import Span
from logtui.rules.rule import Match
from logtui.user_patterns import TimedPattern

Detector = Callable[[str], Iterable[Span]]

_ORDINARY_NAMES = frozenset("user root admin ubuntu centos data test job jobs work build runner shared".split())


class Redactor:
    """Redacts line after line, and remembers the placeholder of each value."""

    def __init__(self, own_patterns: Mapping[str, str] | None = None, *, enabled: bool = True) -> None:
        self.enabled = enabled
        self._detectors = _detectors(own_patterns or {}) if enabled else []
        self._placeholders: dict[str, str] = {}
        self._kinds: Counter[str] = Counter()
        self._known: re.Pattern[str] | None = None

    def __call__(self, text: str) -> str:
        for kind, detect in self._detectors:
            if spans := sorted(detect(text)):
                text = self._replace(text, spans, kind)
        return self._known.sub(lambda found: self._placeholders[found[0]], text) if self._known else text

    def spread(self) -> None:
        """From now on, replace each value seen so far wherever it stands, also where no pattern would know it."""
        values = [value for value, name in self._placeholders.items() if _is_distinctive(value, "[user-" in name)]
        if values:
            choices = "|".join(map(re.escape, sorted(values, key=len, reverse=True)))
            self._known = re.compile(rf"(?<![A-Za-z0-9])(?:{choices})(?![A-Za-z0-9]|-\d+\])")

    def account(self, report: str) -> str:
        """What a report has had replaced."""
        if not self.enabled:
            return "Redaction is off."
        used = Counter(p[1:].rpartition("-")[0] for p in set(self._placeholders.values()) if p in report)
        names = {"ip": ("IP address", "IP addresses"), "email": ("e-mail address", "e-mail addresses")}
        names |= {"user": ("user name", ""), "tmate": ("tmate address", "tmate addresses")}
        counts = [formatting.count(number, *names.get(kind, (kind, ""))) for kind, number in sorted(used.items())]
        return f"Redacted: {formatting.listing(counts, 20)}." if counts else "Redaction found nothing to replace."

    def _replace(self, text: str, spans: Iterable[Span], kind: str) -> str:
        pieces, done = [], 0
        for start, end in spans:
            if done <= start < end:
                pieces += [text[done:start], self._placeholder(text[start:end], kind)]
            done = max(done, end) if start < end else done
        return "".join([*pieces, text[done:]])

    def _placeholder(self, value: str, kind: str) -> str:
        value = value.replace("-", ".") if kind == "ip" else value
        if value not in self._placeholders:
            self._kinds[kind] += 1
            self._placeholders[value] = f"[{kind}-{self._kinds[kind]}]"
        return self._placeholders[value]


def _detectors(own_patterns: Mapping[str, str]) -> list[tuple[str, Detector]]:
    """Each with the kind of placeholder that it gives. The surest come first, as they name a value best."""

    def by_shape(patterns: Iterable[tuple[str, str]]) -> list[tuple[str, Detector]]:
        return [(kind, partial(_matches, re.compile(source).finditer)) for kind, source in patterns]

    own: list[tuple[str, Detector]] = [
        (kind, partial(_matches, TimedPattern(source, f"{config_file()}: [redact] {kind}").find_all))
        for kind, source in own_patterns.items()
    ]
    by_place = [("secret", named_secrets), ("password", command_secrets)]
    return [*own, *by_shape(shapes.SECRETS), *by_place, *by_shape(shapes.PERSONAL_DATA)]


def _matches(find_all: Callable[[str], Iterable[Match]], text: str) -> list[Span]:
    return [Span(*found.span("value" if found.groupdict().get("value") else 0)) for found in find_all(text)]


def _is_distinctive(value: str, is_user_name: bool) -> bool:
    """Whether the same text elsewhere must be the same secret, and not a word or a number that happens to match."""
    if is_user_name:
        return len(value) > 2 and not value.isdecimal() and value.lower() not in _ORDINARY_NAMES
    return len(value) >= 12 or (len(value) >= 6 and not value.isalpha() and not value.isdecimal())
