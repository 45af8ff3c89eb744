"""The rating of how surely a name, such as `adminPass` or `sort_key`, stands for a secret."""

import re

from logtui.redaction.values import Suspicion

SECRET_HINT = re.compile(r"(?i)key|pass|token|secret|cred|pw|auth|jwt|pat|signature|licen[sc]e")
"""The fragments of which a name must hold one to suggest a secret at all."""

_CONTEXT_LENGTH = 80

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
"""One word of a name in snake case, camel case or capitals."""
_JOINED_KEY = re.compile(r"(?i)(?<=[a-z]{2})(?=key(?:id)?(?![a-z]))")
"""The point at which to split a name that is run together, such as `accesskey`."""

# Single words of a name, from the strongest sign of a secret to the weakest.
_PASSWORD = re.compile(
    r"\w*pass(?:word|wd|phrase|code)s?|\w*pwd|(?:root|admin|bind|db)?pw|\w*(?<!by)(?<!com)(?<!sur)pass"
)
_SECRET = re.compile(r"\w*(?:token|secret|credentials?)(?:id)?|secrets|creds|jwt|pat")
_AMBIGUOUS = re.compile(r"key|auth|signature")
_EMBEDDED_KEYWORD = re.compile(r"key|pass|token|secret|credential|licen[sc]e")

_SECRET_QUALIFIERS = frozenset(
    "access account admin api app auth client decryption deploy encryption licence license master private "
    "secret session shared signing storage subscription".split()
)
"""Words that, before `key`, make it a secret: `api_key`."""
_HARMLESS_QUALIFIERS = frozenset(
    "batch by cache col column dict duplicate file foreign group hash host id idempotency index job join "
    "label layer lookup map metadata missing obj object obs order partition primary pub public routing row "
    "gpg required step sample sort tag unique unknown bos cls eos mask pad sep unk unexpected".split()
)
"""Words that, before `key` or `token`, make it a thing that is rarely a secret: `sort_key`."""
_METADATA_WORDS = frozenset(
    "bits cache count dir directory enabled endpoint env expiration expires expiry file filename format "
    "helper host label len length lifetime limit location method mode name names num pair path policy prefix "
    "prompt provider rate required size source status stdin store time timeout ttl type uri url user username "
    "var version".split()
)
"""Words that, after the keyword, make the value a fact about a secret: `token_type`, `PASSWORD_FILE`."""
_COMPLAINT = re.compile(r"(?i)\b(?:unable to|failed to|cannot|could not) [a-z ]+ $")
_NEVER_SECRET = re.compile(
    r"(?i)(?:error|exception|warning|(?:\b|_)arn|sha\d*|md5|checksum|digest|fingerprint|askpass)$|public.?key"
)
"""Names whose value is no secret whatever else they hold: `KeyError`, `token_sha256`."""


class SecretName:
    """A name in a line that may stand for a secret, split into words, with the text that comes before it."""

    def __init__(self, found: re.Match[str]) -> None:
        self.text = found[0]
        self.before = found.string[max(0, found.start() - _CONTEXT_LENGTH) : found.start()]
        """The text of the line just before the name."""
        self.words = [word.lower() for word in _WORD.findall(_JOINED_KEY.sub("_", self.text))]
        preceding_word = re.search(r"\b([A-Za-z]+) $", self.before)
        self._word_before = preceding_word[1].lower() if preceding_word else ""
        self.is_password = any(map(_PASSWORD.fullmatch, self.words))

    @property
    def is_flag(self) -> bool:
        """Whether the name is a command-line flag, such as `--token`."""
        return bool(re.search(r"(?<![\w-])--?$", self.before))

    @property
    def is_test_result(self) -> bool:
        """Whether the name is the `PASS` that a test runner prints."""
        return self.text == "PASS" and not self.is_flag

    @property
    def ends_with_hint(self) -> bool:
        """Whether the name's last word suggests a secret, as in `api_token` but not `token_type` or `token2`."""
        return bool(SECRET_HINT.search(self.words[-1])) and self.text[-1].isalpha()

    @property
    def ends_sentence(self) -> bool:
        """Whether the name is a plain word at the end of a complaint, as in "Unable to locate credentials"."""
        return self.text.isalpha() and self.text.islower() and bool(_COMPLAINT.search(self.before))

    @property
    def is_in_path(self) -> bool:
        """Whether the name is a file or folder in a path, and not the start of a URL's host."""
        return self.before.endswith("/") and not self.before.endswith("//")

    def threshold(self) -> Suspicion | None:
        """The lowest rating at which a value assigned to this name is a secret. None if the name suggests none."""
        if _NEVER_SECRET.search(self.text):
            return None
        thresholds = [self._threshold_of_word(index) for index in range(len(self.words))]
        return min((threshold for threshold in thresholds if threshold is not None), default=None)

    def _threshold_of_word(self, index: int) -> Suspicion | None:
        """The threshold that one of the name's words sets, given the words around it."""
        word = self.words[index]
        previous_word = self.words[index - 1] if index > 0 else self._word_before
        later_words = self.words[index + 1 :]
        if word in ("key", "keys") and previous_word not in _SECRET_QUALIFIERS and "cache" in self.before.lower():
            return Suspicion.SCRAMBLED
        if not (_PASSWORD.fullmatch(word) or _SECRET.fullmatch(word) or _AMBIGUOUS.fullmatch(word)):
            return Suspicion.RANDOM if _EMBEDDED_KEYWORD.search(word) else None
        if word in ("key", "token") and previous_word in _HARMLESS_QUALIFIERS:
            return Suspicion.SCRAMBLED
        if self.is_in_path:
            return Suspicion.SCRAMBLED
        if _METADATA_WORDS.intersection(later_words):
            return Suspicion.UNUSUAL if self.is_password else Suspicion.RANDOM
        if word == "key":
            is_variable = index > 0 and self.text.isupper() and later_words != ["id"]  # such as SSE_KEY
            return Suspicion.PLAIN if previous_word in _SECRET_QUALIFIERS or is_variable else Suspicion.UNUSUAL
        if word in ("auth", "pat") and later_words:
            return Suspicion.RANDOM
        return Suspicion.UNUSUAL if _AMBIGUOUS.fullmatch(word) else Suspicion.PLAIN
