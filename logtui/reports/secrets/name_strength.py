"""How surely a name, such as `adminPass` or `sort_key`, stands for a secret."""

import re

from logtui.patterns import lazy
from logtui.reports.secrets.values import Likeness

TELLING = lazy(r"(?i)key|pass|token|secret|cred|pw|auth|jwt|pat|signature")
"""A name without any of these tells nothing."""

_WORD = lazy(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")

_JOINED_KEY = lazy(r"(?i)(?<=[a-z]{2})(?=key(?:id)?(?![a-z]))")
_PASSWORD = lazy(r"\w*pass(?:word|wd|phrase|code)s?|\w*pwd|(?:root|admin|bind|db)?pw|\w*(?<!by)(?<!com)(?<!sur)pass")
_SECRET = lazy(r"\w*(?:token|secret|credentials?)(?:id)?|secrets|creds|jwt|pat")
_PERHAPS = lazy(r"key|auth|signature")
_HOLDS_TELLING_WORD = lazy(r"key|pass|token|secret|credential")
_SECRET_KEYS = frozenset(
    "access account admin api app auth client decryption deploy encryption licence license master private "
    "secret session shared signing storage subscription".split()
)
_OTHER_KEYS = frozenset(
    "batch by cache col column dict duplicate file foreign group hash host id idempotency index job join "
    "label layer lookup map metadata missing obj object obs order partition primary pub public routing row "
    "gpg required step sample sort tag unique unknown bos cls eos mask pad sep unk unexpected".split()
)
"""Before `key` or `token`, these words make it a thing that is rarely a secret."""
_ABOUT_A_SECRET = frozenset(
    "bits cache count dir directory enabled endpoint env expiration expires expiry file filename format "
    "helper host label len length lifetime limit location method mode name names num pair path policy prefix "
    "prompt provider rate required size source status stdin store time timeout ttl type uri url user username "
    "var version".split()
)
"""After the telling word, these make the value a fact about a secret: `token_type`, `PASSWORD_FILE`."""
_NEVER = lazy(r"(?i)(?:error|exception|warning|(?:\b|_)arn|sha\d*|md5|checksum|digest|fingerprint)$|public.?key")


class Name:
    """A name in a line, and what its words say of its value."""

    def __init__(self, found: re.Match[str]) -> None:
        self.text = found[0]
        self.before = found.string[max(0, found.start() - 80) : found.start()]
        self.words = [word.lower() for word in _WORD.findall(_JOINED_KEY.sub("_", self.text))]
        self.word_before = spaced[1].lower() if (spaced := re.search(r"\b([A-Za-z]+) $", self.before)) else ""
        self.is_password = any(map(_PASSWORD.fullmatch, self.words))

    @property
    def is_flag(self) -> bool:
        return bool(re.search(r"(?<![\w-])--?$", self.before))

    @property
    def is_test_result(self) -> bool:
        return self.text == "PASS" and not self.is_flag

    @property
    def ends_tellingly(self) -> bool:
        return bool(TELLING.search(self.words[-1])) and self.text[-1].isalpha()

    @property
    def is_file(self) -> bool:
        return self.before.endswith("/") and not self.before.endswith("//")

    def least_likeness(self) -> Likeness | None:
        """What an assigned value must look like to be taken for a secret. None if the name tells of none."""
        if _NEVER.search(self.text):
            return None
        verdicts = [self._judge(index) for index in range(len(self.words))]
        return min((verdict for verdict in verdicts if verdict), default=None)

    def _judge(self, index: int) -> Likeness | None:
        word, earlier = self.words[index], self.words[index - 1] if index else self.word_before
        if not (_PASSWORD.fullmatch(word) or _SECRET.fullmatch(word) or _PERHAPS.fullmatch(word)):
            return Likeness.RANDOM if _HOLDS_TELLING_WORD.search(word) else None
        if word in ("key", "token") and earlier in _OTHER_KEYS:
            return Likeness.SCRAMBLED
        if self.is_file:
            return Likeness.SCRAMBLED
        if _ABOUT_A_SECRET.intersection(self.words[index + 1 :]):
            return Likeness.UNUSUAL if self.is_password else Likeness.RANDOM
        if word == "key":
            is_variable = index > 0 and self.text.isupper() and self.words[index + 1 :] != ["id"]
            return Likeness.PLAIN if earlier in _SECRET_KEYS or is_variable else Likeness.UNUSUAL
        if word in ("auth", "pat") and index < len(self.words) - 1:
            return Likeness.RANDOM
        return Likeness.UNUSUAL if _PERHAPS.fullmatch(word) else Likeness.PLAIN
