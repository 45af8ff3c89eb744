"""Replacing secrets and personal data with placeholders, the same one for the same value."""

import re
from collections import Counter
from collections.abc import Mapping
from functools import partial

from logtui import words

_OCTET = r"(?:25[0-5]|2[0-4]\d|1?\d?\d)"
_VALUE = r"""(?!\[[a-z-]+-\d+\])(?P<value>(?<=")[^"]{1,500}|(?<=')[^']{1,500}|[^\s"'&,;]{1,4000})"""
_SECRET_NAME = r"(?:passw(?:or)?d|passphrase|secret|token|api[_-]?key|access[_-]?key|private[_-]?key|credentials?)(?:[_-]?(?:key|id))?"

# Where a pattern has a group named `value`, only that is replaced.
_PATTERNS = [
    (
        "private-key",
        r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----(?P<value>.+)|(?:^|(?<=\d: ))(?=\S*[a-z])(?=\S*[A-Z])[A-Za-z0-9+/]{60,76}={0,2}$",
    ),
    ("tmate", r"[\w-]{8,64}@[\w.-]{0,64}tmate\.\w+|https?://[\w.-]{0,64}tmate\.\w+/t/\S+"),
    ("tmate", r"(?:ssh|web) session(?: read only)?: (?:ssh (?:-p ?\d+ )?)?(?P<value>[^\s\[]\S{7,})"),
    ("password", r"://[^\s/:@]{0,100}:(?P<value>[^\s/]{1,200})@"),
    (
        "signature",
        r"(?i)[?&](?:x-(?:amz|goog)-(?:signature|credential|security-token)|signature|sig|awsaccesskeyid)=" + _VALUE,
    ),
    ("key", r"\b(?:A[KS]IA|AGPA|AIDA|AROA)[0-9A-Z]{16}\b|\bAIza[\w-]{35}"),
    ("key", r"(?i)AccountKey=" + _VALUE),
    (
        "token",
        r"\b(?:gh[pousr]_|github_pat_|glpat-|xox[abprs]-|hf_|bk[a-z]{1,3}_|sk-|npm_|pypi-)[\w-]{20,}|\beyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*",
    ),
    ("token", r"(?i)(?:\bbearer|authorization[\"']?: ?[\"']?(?:basic|token)) (?P<value>[\w.~+/=-]{8,})"),
    ("secret", rf"""(?i){_SECRET_NAME}\\?["']? ?[=:] ?\\?["']?{_VALUE}"""),
    ("secret", rf"""(?i)--[\w-]{{0,30}}{_SECRET_NAME} ["']?(?!-){_VALUE}"""),
    ("password", r"\bfloat login .{0,200}?-p " + _VALUE),
    ("email", r"(?<![\w.+-])[\w.+-]{1,64}@[A-Za-z0-9-]{1,63}(?:\.[A-Za-z0-9-]{1,63}){0,8}\.[A-Za-z]{2,}\b"),
    (
        "ip",
        rf"(?<![\w.])(?<![Vv]ersion )(?<![Vv]ersion[:=] )(?<![Vv]ersion=)(?!127\.0\.0\.1\b|0\.0\.0\.0\b)(?:{_OCTET}\.){{3}}{_OCTET}(?!\w|\.(?:\d|el\d|fc\d|amzn))",
    ),
    ("ip", rf"\b(?:ip|ec2)-(?P<value>(?:{_OCTET}-){{3}}{_OCTET})\b"),
    (
        "ip",
        r"(?i)(?<![\w:.])(?=[a-f:]{0,20}\d)(?:(?:[0-9a-f]{1,4}:){7}[0-9a-f]{1,4}|(?:[0-9a-f]{1,4}:){1,6}(?::[0-9a-f]{1,4}){1,6})(?![\w:])",
    ),
    ("user", r"(?<![\w-])(?:home\d?|[Uu]sers)[/\\](?P<value>\w[\w.@-]{0,63}(?<!\.))"),
]
_ORDINARY_WORDS = {"user", "root", "admin", "data", "test", "job", "jobs", "work", "home", "build", "runner", "shared"}


class Redactor:
    def __init__(self, own_patterns: Mapping[str, str] | None = None, *, enabled: bool = True) -> None:
        self.enabled = enabled
        self._patterns = [(kind, re.compile(source)) for kind, source in (own_patterns or {}).items()]
        self._patterns += [(kind, re.compile(source)) for kind, source in _PATTERNS if enabled]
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
        values = [value for value in self._placeholders if len(value) > 2 and value.lower() not in _ORDINARY_WORDS]
        values = [value for value in values if not value.isdecimal() or len(value) > 7]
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
