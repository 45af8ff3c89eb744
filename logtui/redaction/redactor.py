"""Redaction: replacing secrets and personal data with placeholders, the same one for the same value."""

import os
import pwd
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from itertools import starmap
from pathlib import Path
from typing import NamedTuple

from logtui.model import Job
from logtui.redaction import shapes
from logtui.redaction.commands import command_secrets
from logtui.redaction.guesses import guesses
from logtui.redaction.identities import cloud_accounts, ipv4_addresses, user_names
from logtui.redaction.job_scripts import is_program, scripts_of
from logtui.redaction.known_values import KnownValues
from logtui.redaction.log_search import LogSearch
from logtui.redaction.named import named_secrets
from logtui.redaction.values import PLACEHOLDER, CharSpan
from logtui.rules.rule import Match
from logtui.settings import config_file
from logtui.support import formatting
from logtui.support.user_patterns import TimedPattern
from logtui.systems.registry import files_of
from logtui.text.masking import masked_except_codes

_GUESS = "maybe-secret"
_NOUNS = {
    "ip": ("IP address", "IP addresses"),
    "email": ("e-mail address", "e-mail addresses"),
    "user": ("user name", "user names"),
    "account": ("cloud account", "cloud accounts"),
    "tmate": ("tmate address", "tmate addresses"),
    "private-key": ("line of a private key", "lines of a private key"),
    _GUESS: ("word that may be a secret", "words that may be secrets"),
}
"""The singular and plural for each kind of placeholder whose own name is not the noun."""
_MAX_KINDS_LISTED = 20
_NAME_REACH = 40
_SHELL_DEFAULT = re.compile(r"\$\{\w+:?[-=]([^}]*)\}")
"""A shell's variable with a default value, as in `PASSWORD=${1:-sunflower}`."""
_PART_OF_OTHERS = ("user", "ip", "email", "account", _GUESS)
"""The kinds that may be a part of something else to redact, and are so looked for after the detectors have run."""


class Replacement(NamedTuple):
    """A value, and what stands for it."""

    value: str
    placeholder: str

    @property
    def kind(self) -> str:
        """The word in the placeholder, such as "private-key" in `[private-key-2]`."""
        return self.placeholder.removeprefix("[").rpartition("-")[0]

    @property
    def is_guess(self) -> bool:
        """Whether the value was replaced for its looks alone."""
        return self.kind == _GUESS


class _Detector(NamedTuple):
    """One way of finding values to redact."""

    kind: str
    """The word in the detector's placeholders, such as "token" in `[token-1]`."""
    find: Callable[[str], Iterable[CharSpan]]


class _Found(NamedTuple):
    """A value to redact, and where it is written, perhaps in another way."""

    span: CharSpan
    value: str
    kind: str


class Redactor:
    """A callable that redacts line after line.

    A redactor learns from every text that it sees. After `start_over`, a learned value is replaced wherever it stands.
    """

    def __init__(self, user_patterns: Mapping[str, str] | None = None, *, enabled: bool = True) -> None:
        """`user_patterns` are the regular expressions of the settings' `[redact]` table, by kind of placeholder."""
        self.enabled = enabled
        self.put_back: Collection[str] = ()
        """The values that the user has chosen to leave as they are."""
        self._user_detectors = list(starmap(_user_detector, (user_patterns or {}).items())) if enabled else []
        self._detectors = _built_in_detectors() if enabled else []
        self._secrets, self._parts = KnownValues(), KnownValues()
        self._guessed: set[str] = set()
        self._ids: set[str] = set()
        learn_key_line = partial(self._secrets.add, kind="private-key")
        self._log_search = LogSearch(self._learn, learn_key_line)
        self._script_searches = {
            only_strings: LogSearch(partial(self._learn_definitions, only_strings=only_strings), learn_key_line)
            for only_strings in (False, True)
        }
        self._placeholders: dict[str, str] = {}
        self._count_by_kind: Counter[str] = Counter()

    def __call__(self, text: str) -> str:
        if not self.enabled:
            return text
        text = self._replace_detected(text, self._user_detectors)
        text = self._replace(text, starmap(_Found, self._secrets.found_in(text)))
        text = self._replace_detected(text, self._detectors)
        text = self._replace(text, self._guesses_in(text))
        return self._replace(text, starmap(_Found, self._parts.found_in(text)))

    def without_learned(self, text: str) -> str:
        """The text with only those values replaced that had been learned by the last `start_over`."""
        return self._replace(text, starmap(_Found, [*self._secrets.found_in(text), *self._parts.found_in(text)]))

    def add_ids(self, ids: Iterable[str]) -> None:
        """Exempt these words from being taken for secrets by their looks."""
        self._ids.update(ids)

    def learn_jobs(self, jobs: Sequence[Job]) -> None:
        """Learn the jobs' ids, their users, the owners of their files, and what those and their scripts give away."""
        if not self.enabled:
            return
        for job in jobs:
            self.add_ids([job.id, *(attempt.job.id for attempt in job.notable_attempts if attempt.job)])
            self._log_search.search_text(os.fsencode(job.path))
            self._learn_messages(job)
        paths = list(dict.fromkeys(path for job in jobs for path in files_of(job)))
        for name in (*(user for job in jobs for user in job.users), *_owners(paths)):
            self._parts.add(name, "user")
        self.learn_logs(paths)
        for path in sorted(scripts_of(jobs)):
            self._script_searches[is_program(path)].search_file(path)

    def learn_logs(self, paths: Iterable[Path]) -> None:
        """Learn the secrets and names that these logs give away, on any line."""
        for path in paths if self.enabled else ():
            self._log_search.search_file(path)

    def start_over(self) -> None:
        """Number the placeholders from 1 again, and replace all that was learned even where no detector sees it."""
        for word in sorted(self._guessed - self._ids):
            self._parts.add(word, _GUESS)
        self._secrets.start_searching()
        self._parts.start_searching()
        self._placeholders.clear()
        self._count_by_kind.clear()

    def together(self, texts: Sequence[str]) -> list[str]:
        """The texts, redacted so that a secret which is recognised in one is replaced in all."""
        for text in texts:
            self(text)
        self.start_over()
        return list(map(self, texts))

    def replacements_in(self, report: str) -> list[Replacement]:
        """The values that have been replaced or put back in a report, in the order in which they were met."""
        placeholders = set(re.findall(r"\[[^][]+-\d+\]", report))
        return [
            Replacement(value, placeholder)
            for value, placeholder in self._placeholders.items()
            if placeholder in placeholders or value in self.put_back
        ]

    def describe(self, report: str) -> str:
        """A sentence that says how many values of each kind have been replaced in a report."""
        if not self.enabled:
            return "Redaction is off."
        replacements = self.replacements_in(report)
        kinds = Counter(each.kind for each in replacements if each.value not in self.put_back)
        counts = [formatting.count(kinds[kind], *_NOUNS.get(kind, (kind, f"{kind}s"))) for kind in sorted(kinds)]
        if counts:
            return f"Redacted: {formatting.listing(counts, _MAX_KINDS_LISTED)}."
        if replacements:
            return "All that was redacted has been put back."
        return f"Redaction found nothing {'more ' if re.search(PLACEHOLDER, report) else ''}to replace."

    def _learn_messages(self, job: Job) -> None:
        """Learn from the causes' messages both joined and line by line, since a report may show only one of the two.

        Joining puts a value beside its name. It also cuts values short, and hides those that fill a whole line.
        """
        causes = [cause for cause in (*job.causes(), *job.suspects) if cause.message]
        lines = (quote.text.strip() for cause in causes for quote in cause.message)
        for text in dict.fromkeys([*lines, *(joined for cause in causes for joined in (cause.title, cause.detail))]):
            self(text)

    def _learn(self, line: str) -> bool:
        """Learn from a line that is not to be shown, and say whether there was anything to learn."""
        return self._replace_detected(line, [*self._user_detectors, *self._detectors]) != line

    def _learn_definitions(self, line: str, *, only_strings: bool) -> bool:
        """Like `_learn`, for a script's secrets. Names are left, since `owner = self` would make a user of `self`."""
        line = _SHELL_DEFAULT.sub(r"\1", line)
        detectors = (each for each in (*self._user_detectors, *self._detectors) if each.kind not in _PART_OF_OTHERS)
        found = [(kind, span) for kind, find in detectors for span in find(line)]
        for kind, (start, end) in found:
            before = line[max(0, start - _NAME_REACH) : start]
            if any(line.count(quote, 0, start) % 2 for quote in "'\""):
                self._secrets.add(line[start:end], kind, before)
            elif not only_strings:
                for value in (line[start:end], line[start:end].partition(" ")[0]):  # a command may follow the value
                    self._secrets.add(value, kind, before)
        return bool(found)

    def _replace_detected(self, text: str, detectors: Iterable[_Detector]) -> str:
        for kind, find in detectors:
            found = [_Found(span, text[span.start : span.end], kind) for span in find(text)]
            if found := [each for each in found if not re.fullmatch(PLACEHOLDER, each.value)]:
                known = self._parts if kind in _PART_OF_OTHERS else self._secrets
                for span, value, _ in found:
                    known.add(value, kind, before=text[max(0, span.start - _NAME_REACH) : span.start])
                text = self._replace(text, found)
        return text

    def _guesses_in(self, text: str) -> list[_Found]:
        found = []
        for span, is_id in guesses(text):
            word = text[span.start : span.end]
            (self._ids if is_id else self._guessed).add(word)
            found.append(_Found(span, word, _GUESS))
        return [each for each in found if each.value not in self._ids]

    def _replace(self, text: str, found: Iterable[_Found]) -> str:
        """Replace the values with placeholders. Values that overlap share the placeholder of the first."""
        pieces = []
        position = 0
        for (start, end), value, kind in sorted(found, key=lambda each: (each.span.start, -each.span.end)):
            if start >= end:
                continue
            if start >= position:
                pieces += [text[position:start], self._placeholder(value, kind) or text[start:end]]
            position = max(position, end)
        return "".join([*pieces, text[position:]])

    def _placeholder(self, value: str, kind: str) -> str | None:
        """The value's placeholder, or None if it is put back. A new value gets the next number of its kind."""
        if kind == "ip":
            value = value.replace("-", ".")  # the host name ip-10-0-0-1 holds the address 10.0.0.1
        if value not in self._placeholders:
            self._count_by_kind[kind] += 1
            self._placeholders[value] = f"[{kind}-{self._count_by_kind[kind]}]"
        return None if value in self.put_back else self._placeholders[value]


def masked_after_redaction(redacted: str) -> str:
    """A group's title from a redacted message. Masking first would break the shapes by which secrets are known."""
    # A digit in each placeholder's stead is masked with the word or path around it.
    return masked_except_codes(re.sub(PLACEHOLDER, "0", redacted))


def _owners(paths: Iterable[Path]) -> set[str]:
    """The names of the users who own these files, as far as this machine knows them."""
    user_ids, names = set(), set()
    for path in paths:
        with suppress(OSError):
            user_ids.add(path.stat().st_uid)
    for user_id in user_ids:
        with suppress(KeyError):
            names.add(pwd.getpwuid(user_id).pw_name)
    return names


def _built_in_detectors() -> list[_Detector]:
    """The detectors that run after the user's, in order. The surest come first, as they name a value best."""
    return [
        *starmap(_shape_detector, shapes.SECRETS),
        _Detector("secret", named_secrets),
        _Detector("password", command_secrets),
        *starmap(_shape_detector, shapes.ADDRESSES),
        _Detector("ip", ipv4_addresses),
        _Detector("account", cloud_accounts),
        _Detector("user", user_names),
    ]


def _user_detector(kind: str, pattern: str) -> _Detector:
    timed_pattern = TimedPattern(pattern, f"{config_file()}: [redact] {kind}")
    return _Detector(kind, partial(_matched_spans, timed_pattern.find_all))


def _shape_detector(kind: str, pattern: str) -> _Detector:
    return _Detector(kind, partial(_matched_spans, re.compile(pattern).finditer))


def _matched_spans(find_all: Callable[[str], Iterable[Match]], text: str) -> list[CharSpan]:
    """The span of each match's group `value` or, where that is missing or empty, of the whole match."""
    return [CharSpan(*found.span("value" if found.groupdict().get("value") else 0)) for found in find_all(text)]
