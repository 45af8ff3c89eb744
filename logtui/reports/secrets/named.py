"""Secrets that follow a telling name, as in `API_TOKEN=…`, `password <- "…"` or `Using token …`.

Three things are weighed: how surely the name means a secret, whether what follows it is an assignment or only prose,
and how much the value looks like a secret. So `DB_PASSWORD=cat` is caught, and `sort_key=name` and `Unexpected token
'else'` are not.
"""

import re
from collections.abc import Iterator

from logtui.patterns import lazy
from logtui.reports.secrets.name_strength import TELLING, Name
from logtui.reports.secrets.values import PLACEHOLDER, QUOTE, Likeness, Span, Value, value_at

_LONGEST_PHRASE = 200
_LONGEST_COUNT = 5
_NAME = lazy(rf"{PLACEHOLDER}|[A-Za-z_](?:[\w.-]*\w)?")


# What may stand between a name and its value.
_AFTER_NAME = rf"(?:{QUOTE})?[\])}}]{{0,2}}"
_ASSIGNMENT = lazy(
    rf"(?:{_AFTER_NAME}[\s,]{{0,40}}+|</\w+>\s*)(?:{QUOTE}|<|--)?(?i:(?:parameter)?value|secret-string)"
    rf"(?:{QUOTE})?(?: ?[:=>] ?| (?={QUOTE})|(?<=--value) |(?<=-string) )"  # "name": "TOKEN", "value": "…"
    r"|::? ?(?:[Ss]tr(?:ing)?|bytes|Optional\[str\]) ?= ?"  # with a type, in Python or Julia
    rf"|{_AFTER_NAME}(?: ?\[[^\]]{{0,40}}\](?=:))?"  # a prompt's default: Key [None]: …
    r"\s{0,60}+(?:(?::=|=>|<<?-|->|===?|=(?!=)|:(?!:)|%3[AD])\s{0,60}+|(?<=\t))"
)
_ELEMENT = lazy(r'"?>')  # <password>…
_CALL = lazy(rf"\((?={QUOTE})")  # set_token("…")
_ARGUMENT = lazy(rf"{QUOTE}\]?, ?(?=b?{QUOTE})")  # setenv("TOKEN", "…")
_FLAG_GAP = lazy(rf"(?:{QUOTE})?(?:, ?|\s+)(?!(?:{QUOTE})?-)")  # --token …
_PROSE_GAP = lazy(rf"{_AFTER_NAME}(?:\s+(?:(?:(?:(?:is|was) )?(?:set|changed) to|is|was|[|-]) +)?|\((?={QUOTE}))")
_LABEL_GAP = lazy(  # Password for admin: …
    rf"{_AFTER_NAME}(?: (?!(?i:id|job|instance|sha\d*|md5|checksum|digest|fingerprint|hash)\b)\S{{1,80}}?){{1,4}}?"
    r"(?: ?[:=]| is) +"
)

# Several values for one name, and a value that comes first.
_LIST = lazy(rf"(?:\[|c?\() ?(?={QUOTE})")  # keys = ["…", "…"]
_NEXT_ITEM = lazy(rf"{QUOTE}, ?(?={QUOTE})")
_UNPACKING = lazy(r"(?:^|[\s(])\w+, $")  # user, password = "…", "…"
_ASSIGNED_RIGHTWARD = lazy(r"""(["'])[^"']+\1 ?->>? ?$""")  # "…" -> token

# What may stand before a name, and make the next word its value.
_SETTER = lazy(r"(?:\b(?:set|setenv|ENV|ARG|setx)|\blogin \S+) +$")
_ALSO_PROSE = ("key", "token", "secret", "credentials")
"""After `set`, these are more likely English than a variable."""
_OPENS_CALL = lazy(rf"\(\s*{QUOTE}$")

# What follows a name and is no secret, or where a secret ends.
_CODE = lazy(r"[a-z_][a-z_.]*[(\[]|(?:self|args|config|params|options|opts|settings)\.[a-z_]+$|lambda$")
_CALL_WITH_STRING = lazy(rf"[A-Za-z_.]{{1,80}}\({QUOTE}")
_ONLY_WORDS = lazy(r"(?: \w+)+$")
_NEXT_SETTING = lazy(rf"[,;]? +(?:{QUOTE})?[\w.-]+(?:{QUOTE})? ?[:=]| +#| --?\w|{QUOTE}[,}}\]]|[,;:)}}\]\s]*$")
_GRAMMAR = lazy(
    r"an?|and|are|argument|be|can|cannot|could|flag|for|from|has|in|is|must|no|not|of|option|or|requires|should|that"
    r"|the|to|too|via|was|will|with"
)
_MESSAGE = lazy(
    rf"(?i)\b(?:{_GRAMMAR.pattern}|empty|error|failure|incorrect|invalid|mismatch|ok|please|set|unable|unknown|unset"
    r"|valid|weak|wrong|\w{3,}(?:ed|ing))\b"
)
"""Words that mark text as a message about a secret, and not the secret."""


def named_secrets(line: str) -> Iterator[Span]:
    if not TELLING.search(line):
        return
    position = 0
    while found := _NAME.search(line, position):
        position = found.end()
        if TELLING.search(found[0]) and not found[0].startswith("["):
            for span in _values_of(found):
                yield span
                position = max(position, span.end)


def _values_of(found: re.Match[str]) -> Iterator[Span]:
    name, line, end = Name(found), found.string, found.end()
    if (least := name.least_likeness()) is None:
        return
    if name.before.rstrip().endswith(("->", "->>")):  # R can assign to the right
        before = _ASSIGNED_RIGHTWARD.search(line, max(0, found.start() - _LONGEST_PHRASE), found.start())
        if before and _passes(name, value := value_at(line, before.start()), least):
            yield value.span
    if (assignment := _assignment(name, line, end)) is None:
        yield from filter(None, [_mentioned(name, least, line, end)])
    elif (several := _LIST.match(line, assignment.end())) or (
        _UNPACKING.search(name.before) and assignment[0] == " = "
    ):
        start = several.end() if several else assignment.end()
        yield from (value.span for value in _listed(line, start) if _passes(name, value, least))
    else:
        yield from filter(None, [_assigned(name, least, assignment)])


def _listed(line: str, start: int) -> Iterator[Value]:
    """The value here, and the strings that follow it after commas."""
    yield (value := value_at(line, start))
    while value.is_quoted and (comma := _NEXT_ITEM.match(line, value.span.end)):
        yield (value := value_at(line, comma.end()))


def _assignment(name: Name, line: str, end: int) -> re.Match[str] | None:
    """What stands between the name and its value, where it leaves no doubt that the one is given the other."""
    gaps = [_ASSIGNMENT]
    if name.before.endswith(("<", 'name="')):
        gaps.append(_ELEMENT)
    if name.words[0] == "set":
        gaps.append(_CALL)
    if _OPENS_CALL.search(name.before):
        gaps.append(_ARGUMENT)
    if name.is_flag or (_SETTER.search(name.before) and name.text.lower() not in _ALSO_PROSE):
        gaps.append(_FLAG_GAP)
    return next(filter(None, (gap.match(line, end) for gap in gaps)), None)


def _assigned(name: Name, least: Likeness, assignment: re.Match[str]) -> Span | None:
    line, gap = assignment.string, assignment[0]
    value = value_at(line, assignment.end())
    if not value.is_quoted:
        is_code = _CODE.match(value.text) and value.likeness < Likeness.RANDOM and not name.text.isupper()
        if is_code or _CALL_WITH_STRING.match(line, value.span.start):
            return None
        if name.is_flag and _GRAMMAR.fullmatch(value.text):  # --password is required
            return None
        if gap == "= ":  # TOKEN= ./run
            least = max(least, Likeness.UNUSUAL)
        elif gap == "=" and name.is_password and not name.before.strip() and _ONLY_WORDS.match(line, value.span.end):
            value = value._replace(span=Span(value.span.start, len(line)))  # a line of `env`, which quotes nothing
        elif (gap[-1].isspace() or gap == ":") and not name.is_flag:
            return None if name.is_test_result else _phrase(name, least, line, value)
    return value.span if _passes(name, value, least) else None


def _phrase(name: Name, least: Likeness, line: str, first: Value) -> Span | None:
    """After `name: ` may come a value, a password of several words, or the rest of an error message."""
    next_setting = _NEXT_SETTING.search(line, first.span.end, first.span.end + _LONGEST_PHRASE)
    whole = Span(first.span.start, next_setting.start() if next_setting else first.span.end)
    if _MESSAGE.search(line[whole.start : whole.end]) or (whole != first.span and not name.is_password):
        return first.span if _passes(name, first, max(least, Likeness.UNUSUAL)) else None
    return whole if _passes(name, first, least) else None


def _mentioned(name: Name, least: Likeness, line: str, end: int) -> Span | None:
    """A value that prose brings near the name has to look more like a secret than one that is assigned to it."""
    if name.is_test_result or not name.ends_tellingly:
        return None
    for gap in filter(None, (pattern.match(line, end) for pattern in (_PROSE_GAP, _LABEL_GAP))):
        value = value_at(line, gap.end(), punctuation=",;.:")
        is_stated = value.is_quoted or (gap[0].endswith((" is ", " to ")) and not line[value.span.end :].strip(". "))
        if name.text.lower() == "password" and is_stated and not _MESSAGE.search(value.text):
            needed = Likeness.PLAIN
        else:
            needed = Likeness.UNUSUAL if least is Likeness.PLAIN else Likeness.SCRAMBLED
        if _passes(name, value, needed):
            return value.span
    return None


def _passes(name: Name, value: Value, least: Likeness) -> bool:
    """A path says where a secret is kept, and a small number counts something, unless it is a password."""
    is_count = value.text.isdecimal() and len(value.text) <= _LONGEST_COUNT
    if is_count and not re.search(r"(?i)passw|pwd", name.text):
        return False
    if name.is_password and least is Likeness.UNUSUAL:
        least = Likeness.NUMBERED
    is_location = value.is_path and "/" in value.text
    return value.likeness >= least and not is_location and not (name.text.endswith("PWD") and value.text[:1] == "/")
