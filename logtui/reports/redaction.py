"""Replacing secrets and personal data with placeholders, the same one for the same value."""

import re
from collections import Counter
from collections.abc import Mapping
from functools import partial

from logtui import words
from logtui.reports.secrets import PATTERNS, is_distinctive


class Redactor:
    def __init__(self, own_patterns: Mapping[str, str] | None = None, *, enabled: bool = True) -> None:
        self.enabled = enabled
        self._patterns = [(kind, re.compile(source)) for kind, source in (own_patterns or {}).items()]
        self._patterns += [(kind, re.compile(source)) for kind, source in PATTERNS if enabled]
        self._placeholders: dict[str, str] = {}
        self._kinds: Counter[str] = Counter()
        self._known: re.Pattern[str] | None = None

    def __call__(self, text: str) -> str:
        if not self.enabled:
            return text
        for kind, pattern in self._patterns:
            text = pattern.sub(partial(self._replace, kind), text)
        return self._known.sub(lambda found: self._placeholders[found[0]], text) if self._known else text

    def spread(self) -> None:
        """From now on, replace each value seen so far wherever it stands, also where no pattern would know it."""
        values = [value for value, name in self._placeholders.items() if is_distinctive(value, "[user-" in name)]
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
        counts = [words.count(number, *names.get(kind, (kind, ""))) for kind, number in sorted(used.items())]
        return f"Redacted: {words.listing(counts, 20)}." if counts else "Redaction found nothing to replace."

    def _replace(self, kind: str, found: re.Match[str]) -> str:
        group = "value" if found.groupdict().get("value") else 0
        value = found[group].replace("-", ".") if kind == "ip" else found[group]
        if not value:
            return value
        if value not in self._placeholders:
            self._kinds[kind] += 1
            self._placeholders[value] = f"[{kind}-{self._kinds[kind]}]"
        start, end = (position - found.start() for position in found.span(group))
        return found[0][:start] + self._placeholders[value] + found[0][end:]
