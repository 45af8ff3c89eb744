"""The detector of secrets that follow a name, as in `API_TOKEN=…`, `password <- "…"` or `Using token …`.

Three things are weighed: how surely the name means a secret, whether what follows it is an assignment or only prose,
and how much the value looks like a secret. So `DB_PASSWORD=cat` is caught, and `sort_key=name` and `Unexpected token
'else'` are not.
"""

import re
from collections.abc import Iterator

from logtui.redaction.name_strength import SECRET_HINT, SecretName
from logtui.redaction.values import PLACEHOLDER, QUOTE, CharSpan, Suspicion, Value, value_at

_LONGEST_PHRASE = 200
"""How many characters are searched for the other end of a value that may hold spaces."""
_LONGEST_COUNT = 5
"""The most digits in a number that is taken for a count."""
_NAME = re.compile(rf"{PLACEHOLDER}|[A-Za-z_](?:[\w.-]*\w)?")
"""An identifier. It matches a placeholder too, so that the kind in `[token-1]` is skipped and not read as a name."""

# What may stand between a name and its value.
_AFTER_NAME = rf"(?:{QUOTE})?[\])}}]{{0,2}}"
_ASSIGNMENT = re.compile(
    rf"(?:{_AFTER_NAME}[\s,]{{0,40}}+|</\w+>\s*)(?:{QUOTE}|<|--)?(?i:(?:parameter)?value|secret-string)"
    rf"(?:{QUOTE})?(?: ?[:=>] ?| (?={QUOTE})|(?<=--value) |(?<=-string) )"  # "name": "TOKEN", "value": "…"
    r"|::? ?(?:[Ss]tr(?:ing)?|bytes|Optional\[str\]) ?= ?"  # with a type, in Python or Julia
    rf"|{_AFTER_NAME}(?: ?\[[^\]]{{0,40}}\](?=:))?"  # a prompt's default: Key [None]: …
    r"\s{0,60}+(?:(?::=|=>|<<?-|->|===?|=(?!=)|:(?!:)|%3[AD])\s{0,60}+|(?<=\t))"
)
_ELEMENT = re.compile(r'"?>')  # <password>…
_CALL = re.compile(rf"\((?={QUOTE})")  # set_token("…")
_ARGUMENT = re.compile(rf"{QUOTE}\]?, ?(?=b?{QUOTE})")  # setenv("TOKEN", "…")
_FLAG_GAP = re.compile(rf"(?:{QUOTE})?(?:, ?|\s+)(?!(?:{QUOTE})?-)")  # --token …
_PROSE_GAP = re.compile(rf"{_AFTER_NAME}(?:\s+(?:(?:(?:(?:is|was) )?(?:set|changed) to|is|was|[|-]) +)?|\((?={QUOTE}))")
_LABEL_GAP = re.compile(  # Password for admin: …
    rf"{_AFTER_NAME}(?: (?!(?i:id|job|instance|sha\d*|md5|checksum|digest|fingerprint|hash)\b)\S{{1,80}}?){{1,4}}?"
    r"(?: ?[:=]| is) +"
)

# Several values for one name, and a value that comes first.
_LIST = re.compile(rf"(?:\[|c?\() ?(?={QUOTE})")  # keys = ["…", "…"]
_NEXT_ITEM = re.compile(rf"{QUOTE}, ?(?={QUOTE})")
_UNPACKING = re.compile(r"(?:^|[\s(])\w+, $")  # user, password = "…", "…"
_ASSIGNED_RIGHTWARD = re.compile(r"""(["'])[^"']+\1 ?->>? ?$""")  # "…" -> token

# What may stand before a name, and make the next word its value.
_SETTER = re.compile(r"(?:\b(?:set|setenv|ENV|ARG|setx)|\blogin \S+) +$")
_ENGLISH_WORDS = ("key", "token", "secret", "credentials")
"""Names that, after `set`, are more likely English than a variable."""
_OPENS_CALL = re.compile(rf"\(\s*{QUOTE}$")

# What may follow a name without being a secret, and what ends a secret of several words.
_CODE = re.compile(r"[a-z_][a-z_.]*[(\[]|(?:self|args|config|params|options|opts|settings)\.[a-z_]+$|lambda$")
_CALL_WITH_STRING = re.compile(rf"[A-Za-z_.]{{1,80}}\({QUOTE}")
_ONLY_WORDS = re.compile(r"(?: \w+)+$")
_NEXT_SETTING = re.compile(rf"[,;]? +(?:{QUOTE})?[\w.-]+(?:{QUOTE})? ?[:=]| +#| --?\w|{QUOTE}[,}}\]]|[,;:)}}\]\s]*$")
_FUNCTION_WORD = re.compile(
    r"an?|and|are|argument|be|can|cannot|could|flag|for|from|has|in|is|must|no|not|of|option|or|requires|should|that"
    r"|the|to|too|via|was|will|with"
)
_MESSAGE_WORD = re.compile(
    rf"(?i)\b(?:{_FUNCTION_WORD.pattern}|empty|error|failure|incorrect|invalid|mismatch|ok|please|set|unable|unknown|unset"
    r"|valid|weak|wrong|\w{3,}(?:ed|ing))\b"
)
"""Words that mark text as a message about a secret, and not the secret."""


def named_secrets(line: str) -> Iterator[CharSpan]:
    """Yield the span of each value in the line that its name gives away as a secret."""
    if not SECRET_HINT.search(line):
        return
    position = 0
    while found := _NAME.search(line, position):
        position = found.end()
        if SECRET_HINT.search(found[0]) and not found[0].startswith("["):
            for span in _secrets_of_name(found):
                yield span
                position = max(position, span.end)


def _secrets_of_name(found: re.Match[str]) -> Iterator[CharSpan]:
    """Yield the secrets that are assigned to one name, or mentioned after it."""
    name, line = SecretName(found), found.string
    threshold = name.threshold()
    if threshold is None:
        return
    if span := _secret_assigned_rightward(name, threshold, line, found.start()):
        yield span

    assignment = _match_assignment(name, line, found.end())
    if assignment is None:
        if span := _mentioned_secret(name, threshold, line, found.end()):
            yield span
    elif (list_start := _start_of_list(name, assignment)) is not None:
        yield from (value.span for value in _listed_values(line, list_start) if _is_secret(name, value, threshold))
    elif span := _assigned_secret(name, threshold, assignment):
        yield span


def _secret_assigned_rightward(name: SecretName, threshold: Suspicion, line: str, name_start: int) -> CharSpan | None:
    """The secret that comes before its name, as in R's `"…" -> token`."""
    if not name.before.rstrip().endswith(("->", "->>")):
        return None
    assignment = _ASSIGNED_RIGHTWARD.search(line, max(0, name_start - _LONGEST_PHRASE), name_start)
    if assignment is None:
        return None
    value = value_at(line, assignment.start())
    return value.span if _is_secret(name, value, threshold) else None


def _match_assignment(name: SecretName, line: str, name_end: int) -> re.Match[str] | None:
    """Match the text between a name and its value, if it leaves no doubt that the value is assigned to the name."""
    patterns = [_ASSIGNMENT]
    if name.before.endswith(("<", 'name="')):
        patterns.append(_ELEMENT)
    if name.words[0] == "set":
        patterns.append(_CALL)
    if _OPENS_CALL.search(name.before):
        patterns.append(_ARGUMENT)
    if name.is_flag or (_SETTER.search(name.before) and name.text.lower() not in _ENGLISH_WORDS):
        patterns.append(_FLAG_GAP)
    for pattern in patterns:
        if assignment := pattern.match(line, name_end):
            return assignment
    return None


def _start_of_list(name: SecretName, assignment: re.Match[str]) -> int | None:
    """Where the first of several assigned values starts. None if a single value is assigned."""
    if opening := _LIST.match(assignment.string, assignment.end()):
        return opening.end()
    if _UNPACKING.search(name.before) and assignment[0] == " = ":
        return assignment.end()
    return None


def _listed_values(line: str, start: int) -> Iterator[Value]:
    """Yield the value at `start`, and the strings that follow it after commas."""
    value = value_at(line, start)
    yield value
    while value.is_quoted and (comma := _NEXT_ITEM.match(line, value.span.end)):
        value = value_at(line, comma.end())
        yield value


def _assigned_secret(name: SecretName, threshold: Suspicion, assignment: re.Match[str]) -> CharSpan | None:
    """The span of the single value after an assignment, if it is a secret."""
    line, operator = assignment.string, assignment[0]
    value = value_at(line, assignment.end())
    if not value.is_quoted:
        if _is_code(name, value, line):
            return None
        if name.is_flag and _FUNCTION_WORD.fullmatch(value.text):  # --password is required
            return None
        if operator == "= ":  # TOKEN= ./run
            threshold = max(threshold, Suspicion.UNUSUAL)
        elif operator == "=" and _is_passphrase_in_environment(name, value, line):
            value = value._replace(span=CharSpan(value.span.start, len(line)))
        elif (operator[-1].isspace() or operator == ":") and not name.is_flag:
            return None if name.is_test_result else _secret_in_phrase(name, threshold, line, value)
    return value.span if _is_secret(name, value, threshold) else None


def _is_code(name: SecretName, value: Value, line: str) -> bool:
    """Whether an unquoted value is source code that fetches a secret, such as `args.token` or `getenv("TOKEN")`."""
    if _CODE.match(value.text) and value.suspicion < Suspicion.RANDOM and not name.text.isupper():
        return True
    return bool(_CALL_WITH_STRING.match(line, value.span.start))


def _is_passphrase_in_environment(name: SecretName, first_word: Value, line: str) -> bool:
    """Whether the whole line is `PASSWORD=several words`, as printed by `env`, which quotes nothing."""
    return name.is_password and not name.before.strip() and bool(_ONLY_WORDS.match(line, first_word.span.end))


def _secret_in_phrase(name: SecretName, threshold: Suspicion, line: str, first_word: Value) -> CharSpan | None:
    """The secret in the words after `name: `, which may be a value, a passphrase, or the rest of an error message."""
    next_setting = _NEXT_SETTING.search(line, first_word.span.end, first_word.span.end + _LONGEST_PHRASE)
    phrase = CharSpan(first_word.span.start, next_setting.start() if next_setting else first_word.span.end)
    has_several_words = phrase != first_word.span
    is_message = name.ends_sentence or _MESSAGE_WORD.search(line[phrase.start : phrase.end])
    if is_message or (has_several_words and not name.is_password):
        return first_word.span if _is_secret(name, first_word, max(threshold, Suspicion.UNUSUAL)) else None
    return phrase if _is_secret(name, first_word, threshold) else None


def _mentioned_secret(name: SecretName, threshold: Suspicion, line: str, name_end: int) -> CharSpan | None:
    """The secret that prose mentions after a name. It has to look more like a secret than an assigned value does."""
    if name.is_test_result or not name.ends_with_hint:
        return None
    for pattern in (_PROSE_GAP, _LABEL_GAP):
        gap = pattern.match(line, name_end)
        if gap is None:
            continue
        value = value_at(line, gap.end(), punctuation=",;.:")
        if _is_stated_password(name, gap, value):
            prose_threshold = Suspicion.PLAIN
        elif threshold is Suspicion.PLAIN:
            prose_threshold = Suspicion.UNUSUAL
        else:
            prose_threshold = Suspicion.SCRAMBLED
        if _is_secret(name, value, prose_threshold):
            return value.span
    return None


def _is_stated_password(name: SecretName, gap: re.Match[str], value: Value) -> bool:
    """Whether prose gives a password outright: in quotes, as in a .netrc file, or in "the password is …"."""
    if name.text.lower() != "password" or _MESSAGE_WORD.search(value.text):
        return False
    if value.is_quoted:
        return True
    is_announced = gap[0].endswith((" is ", " to ")) or (name.text.islower() and not name.before.strip())
    return is_announced and not gap.string[value.span.end :].strip(". ")


def _is_secret(name: SecretName, value: Value, threshold: Suspicion) -> bool:
    """Whether a name's value reaches the threshold, and is not a count or a path."""
    # A small number counts something, unless it is a password.
    is_count = value.text.isdecimal() and len(value.text) <= _LONGEST_COUNT
    if is_count and not re.search(r"(?i)passw|pwd", name.text):
        return False
    # A path only says where a secret is kept.
    is_location = value.is_path and "/" in value.text
    is_working_folder = name.text.endswith("PWD") and value.text.startswith("/")
    if is_location or is_working_folder:
        return False
    if name.is_password and threshold is Suspicion.UNUSUAL:
        threshold = Suspicion.NUMBERED
    return value.suspicion >= threshold
