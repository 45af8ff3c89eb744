"""A rule that the user is making from one line of a log, and saving it among their own."""

import os
import re
from collections.abc import Mapping, Sequence
from itertools import chain, count
from pathlib import Path
from typing import NamedTuple, Self

import tomlkit

from logtui.logs.scanned_log import ScannedLog
from logtui.model import Owner
from logtui.redaction.redactor import Redactor, Replacement
from logtui.redaction.values import PLACEHOLDER
from logtui.rules import templates
from logtui.rules.rule import RuleKind
from logtui.settings import FORMAT_VERSION, config_folder
from logtui.sources import temp_folder
from logtui.support.errors import LogtuiError, reason
from logtui.support.saving import replacing
from logtui.support.user_patterns import TimedPattern
from logtui.systems.registry import FORMATS, load_rules
from logtui.text.control_characters import visible
from logtui.text.masking import as_pattern, masked

_ID_PREFIX = "user"
_MAX_NAME_WORDS = 6
_MAX_NAME_CHARACTERS = 60


class RuleDraft(NamedTuple):
    """The keys of a cause's rule or of a harmless one, before it has an id."""

    match: str
    sample: str
    """The line, without its secrets."""
    message: str
    """The part of the line that a pattern sees. The message is not redacted, and so is never saved."""
    redacted_line: str
    replacements: Sequence[Replacement]
    kind: RuleKind = RuleKind.CAUSE
    title: str = ""
    owner: Owner = Owner.UNKNOWN
    advice: str = ""

    @classmethod
    def from_line(cls, log: ScannedLog, line: int, redactor: Redactor) -> Self:
        """A draft for a line and those like it. Raises `LogtuiError` if no rule could tell such lines.

        People share their rules, so what the redactor finds is kept out of the pattern and the sample.
        """
        entry = log.parsed_line(line)
        message = entry.message.strip()
        if not _has_words(message):
            raise LogtuiError("This line has no words to know it by")
        if log.format.is_record or not (entry.level or log.format.may_be_trouble(entry)):
            raise LogtuiError("Rules are not tried on lines of this kind")
        text = log.index.line(line)
        # The rule is for all logs, and another format may take more of the line for a prefix than this one does.
        shortest = min((each.parse(text).message.strip() for each in FORMATS), key=len)
        is_shortened = shortest != message and message.endswith(shortest) and _has_words(shortest)
        redacted_line, redacted = redactor.together([text, shortest if is_shortened else message])
        replacements = redactor.replacements_in(f"{redacted_line} {redacted}")
        pattern = _pattern_without(replacements, redacted, shortest if is_shortened else message)
        draft = cls("", "", visible(message), visible(redacted_line), replacements)
        return draft.with_pattern(pattern.removeprefix("^" if is_shortened else ""))

    def with_pattern(self, source: str) -> Self:
        """The draft with another pattern. Raises `LogtuiError` if that is invalid, or misses the line."""
        pattern = TimedPattern(source, "The pattern")
        if pattern.search(""):
            raise LogtuiError("The pattern matches an empty line")
        if not pattern.search(self.message):
            raise LogtuiError("The pattern does not match the line")
        # A value that the user has written into the pattern is saved with that anyway.
        typed = {each.placeholder: each.value for each in self.replacements if each.value in source.replace("\\", "")}
        disguised = {each.placeholder: _disguised(each.value) for each in self.replacements}
        for sample in (_filled(self.redacted_line, typed), _filled(self.redacted_line, disguised | typed)):
            if any(pattern.search(each.parse(sample).message.strip()) for each in FORMATS):
                return self._replace(match=source, sample=sample)
        raise LogtuiError("The pattern depends on a secret or a name, which is not saved; match that with \\S+")

    def check_wording(self, text: str) -> None:
        """Raise `LogtuiError` if a title or advice has a field in braces that the pattern cannot fill."""
        if templates.find_fault(text, re.compile(self.match).groupindex):
            raise LogtuiError("Braces are for the pattern's groups")

    def as_toml(self, rule_id: str) -> str:
        rule = tomlkit.table()
        rule["id"] = rule_id
        rule["match"] = tomlkit.string(self.match, literal="'" not in self.match and self.match.isprintable())
        rule["sample"] = self.sample
        if self.kind is RuleKind.CAUSE:
            wording = {"title": self.title, "owner": self.owner.value, "advice": self.advice}
            rule.update({key: visible(text) for key, text in wording.items() if text})
        rules = tomlkit.aot()
        rules.append(rule)
        return tomlkit.dumps({"version": FORMAT_VERSION, self.kind.value: rules})

    def save(self) -> tuple[str, Path]:
        """Write the rule into a new file among the user's rules, and return its id and that file.

        A rule that would keep logtui from starting is never written: `LogtuiError` says what is wrong with it.
        """
        path = self._unused_path()
        rule_id = f"{_ID_PREFIX}.{path.stem}"
        try:
            trial = temp_folder.new_folder() / path.name
            trial.write_text(self.as_toml(rule_id), encoding="utf-8")
            try:
                load_rules([trial])
            except LogtuiError as error:
                raise LogtuiError(str(error).removeprefix(f"{trial}: ")) from None
            path.parent.mkdir(parents=True, exist_ok=True)
            with replacing(path) as file:
                file.write(trial.read_bytes())
        except OSError as error:
            raise LogtuiError(f"cannot write to {path}: {reason(error)}") from None
        return rule_id, path

    def _unused_path(self) -> Path:
        message = min((each.parse(self.redacted_line).message for each in FORMATS), key=len)
        words = re.findall(r"[a-z0-9]+", (self.title if self.kind is RuleKind.CAUSE else masked(message)).lower())
        name = "-".join(words[:_MAX_NAME_WORDS])[:_MAX_NAME_CHARACTERS] or "rule"
        stems = chain([name], (f"{name}-{number}" for number in count(2)))
        paths = (config_folder() / "rules" / f"{stem}.toml" for stem in stems)
        return next(path for path in paths if not os.path.lexists(path))


def _pattern_without(replacements: Sequence[Replacement], redacted: str, message: str) -> str:
    """A pattern for a message that has a wildcard wherever its redacted form has a placeholder."""
    # `as_pattern` gives `\S+` for a word with a digit, and `.+` for a control character.
    narrow = as_pattern(_filled(redacted, {each.placeholder: "x0" for each in replacements}))
    if re.search(narrow, message):
        return narrow
    return as_pattern(_filled(redacted, {each.placeholder: "\0" for each in replacements}))


def _filled(redacted: str, texts: Mapping[str, str]) -> str:
    """The text with some of its placeholders replaced."""
    return re.sub(PLACEHOLDER, lambda found: texts.get(found[0], found[0]), redacted)


def _disguised(value: str) -> str:
    """The value's shape, for a pattern that needs one: `Aaaaa0000` for `Maple8821`."""
    return re.sub(r"[^\W\d_]", lambda letter: "A" if letter[0].isupper() else "a", re.sub(r"\d", "0", value))


def _has_words(message: str) -> bool:
    return bool(re.search(r"[^\W\d_]{2}", masked(message)))
