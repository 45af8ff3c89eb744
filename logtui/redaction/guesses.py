"""Words that look random or like a password. Each is taken for a secret, unless its line shows that it is an id."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from logtui.redaction.randomness import break_rate, core_of, has_one_case_core, is_hex, is_mixed_case, is_random
from logtui.redaction.values import BASE_64, UUID, CharSpan

_LONG_WORD = re.compile(r"[A-Za-z0-9+/_-]{16,}+(?:={1,2}+(?![\w\"']))?")
_PATH_SEGMENT = re.compile(r"[^/]{16,}+")
_PLAIN_SEGMENT = re.compile(r"(?:^|/)[a-z]{3,}(?=/)")
_SYMBOL = re.compile(r"_{1,2}(?:Z|R[INC]|T0|\$s)\w|__\w+_MOD_")
"""The start of a name that a compiler has mangled."""
_FILE_ENDING = re.compile(r"(?:\.\w{1,12})*?\.[a-z][a-z0-9]{0,7}(?![\w.])")
_PATH_BEFORE = re.compile(r"(?:^\S{39}|[/\\]\S*|(?<![A-Za-z\d]))[/\\]$")
_PATH_AFTER = re.compile(r"/|\\(?![nrt\"'])")
_SHORTEST_HEX_SECRET = 32
_SHORTEST_ONE_CASE_SECRET = 20

_CHECKSUM_WORDS = (
    r"sha-?\d*(?:sum)?|md5(?:sum)?|blake\w*|checksums?|crc\w*|digests?|hash(?:es)?|integrity|fingerprints?|etag"
    r"|commits?|rev(?:ision)?|containers?|images?"
)
_ID_WORDS = r"jobs?|tasks?|samples?|version|(?<!session[ _-])(?<!session)(?:[gu]u)?ids?"
_ID_LABEL = re.compile(
    rf"(?i)(?:(?<![a-z])(?:{_CHECKSUM_WORDS}|{_ID_WORDS}|h1|-j|id-2|ssh-\w+|nistp\d+|public.?key|pod|\d\.\d+(?= \())"
    r"|(?<!session)(?-i:[a-z]I[dD]))(?: is)?[^\w\s]{0,3} *[^\w\s]{0,3}$"
)
"""The text right before a word that calls it an id or a checksum."""
_LABEL_IN_WORD = re.compile(r"\bsha(?:1|256|384|512)-|(?<![A-Za-z\d])\d+\.\d+[-+]")
"""A checksum's algorithm, or the version that a build's id is added to."""
_NEAR_LABEL = re.compile(
    rf"(?i)(?<![a-z])(?:(?:{_ID_WORDS}|volume|objects?|expected)\W+(?:\w+\W+){{0,2}}|(?:runs?|builds?)[ :=#]+)$"
)
"""The last few words before a word in one case, if they suggest an id."""
_ID_TOPIC = re.compile(
    rf"(?i)(?:(?<![a-z])|(?-i:(?=[A-Z][a-z])))(?:{_CHECKSUM_WORDS}|git|head|refs?|branch|merg\w+|check(?:ed|ing)? ?out"
    r"|clon\w+|submodule|blobs?|layers?|docker|podman|sandbox|cgroup|cached?|trace(?:parent)?|span|wheel|gpg"
    r"|verif\w+|pull\w*)(?![a-z])"
    r"|^\W*[0-9a-f]{32,}(?: [ *]|\t)\S"  # as md5sum and git list them
)
"""The signs that a whole line is about ids or checksums, which are nearly always in one case."""
_LABEL_REACH = 40
_HOOK = re.compile(r"(?i)hook|token|secret|auth|trigger")
"""Words in an address whose path is all that its caller needs to know."""

_WORD = re.compile(r"""[^\s"'`,;:=/\\|()\[\]{}<>]{8,}+""")
_LONGEST_PASSWORD = 40
_PASSWORD_SYMBOL = re.compile(r"(?<=[\w!#$%&*?@^~])[!#$%&*?@^~]")
_NOT_A_PASSWORD = re.compile(
    r"^[\W\d]*$|^[$%#@&*~^-]|[^!-~]|\.\w|%[0-9A-F]{2}|(?:[#~^]|^[^A-Z]*@|@(?!\d{3,}$))v?[\d_.-]+$"
    r"|[@#][0-9a-f]{6,}$|@@?[A-Z]+[\d_]|\$[\d$A-Z_]|^\w+#[a-z_]{4,}|^[\w-]+[*&?]+$"
    r"|&[A-Za-z][\w-]+$|^[a-z\d_.-]+!$|^[a-z][\w-]+@[a-z][a-z\d-]+$"
)
"""Words that have a password's symbols and are none: variables, files, addresses, versions, types, hosts."""
_WORD_NUMBER_LETTERS = re.compile(
    r"(?P<word>[A-Z][a-z]{3,})\d{3,}(?P<joint>_?)(?![kmg]b$|[mnu]s$|bp$|[rv]\d$)[a-z][a-z\d]"
)
"""A password such as `Maple8821xq`."""
_SHORT_WORD = re.compile(r"[A-Za-z0-9]{8,15}")
_SHORT_RANDOM_BREAK_RATE = 0.55


class Guess(NamedTuple):
    """A word that could be a secret by its looks."""

    span: CharSpan
    is_id: bool
    """Whether the text around the word shows that it is an id, a checksum or the name of a file."""


def guesses(line: str) -> Iterator[Guess]:
    """Yield the words of a line that look random or like a password. They come in no order, and may overlap."""
    is_about_ids = None
    for span in _random_spans(line):
        if not has_one_case_core(line[span.start : span.end]):
            yield Guess(span, _is_labelled(line, span))
        else:
            is_about_ids = bool(_ID_TOPIC.search(line)) if is_about_ids is None else is_about_ids
            is_near_label = bool(_NEAR_LABEL.search(_before(line, span)))
            yield Guess(span, is_about_ids or is_near_label or _is_labelled(line, span) or _is_in_file_name(line, span))
    for found in _WORD.finditer(line):
        word = found[0].rstrip(".")
        span = CharSpan(found.start(), found.start() + len(word))
        if _is_like_password(word):
            is_file_name = _is_in_path(line, span) and not _PASSWORD_SYMBOL.search(word)
            yield Guess(span, is_file_name or _is_labelled(line, span))


def _random_spans(line: str) -> Iterator[CharSpan]:
    for found in _LONG_WORD.finditer(line):
        # A slash may be inside a Base64 secret, or lead to a secret in a path.
        if BASE_64.fullmatch(found[0]) and not _PLAIN_SEGMENT.search(found[0][:12]) and _is_whole_secret(found[0]):
            yield CharSpan(*found.span())
        else:
            segments = _PATH_SEGMENT.finditer(line, *found.span())
            yield from (CharSpan(*each.span()) for each in segments if _could_be_secret(each[0]))


def _is_whole_secret(word: str) -> bool:
    return _could_be_secret(word) and not has_one_case_core(word)


def _could_be_secret(word: str) -> bool:
    """Whether a word is random, and is neither a symbol, a UUID nor as short as the ids of machines and commits."""
    word = re.sub(UUID, "-", word)
    if _SYMBOL.match(word) or not is_random(word):
        return False
    if not has_one_case_core(word):
        return True
    core = core_of(word)
    return len(core) >= (_SHORTEST_HEX_SECRET if is_hex(core) else _SHORTEST_ONE_CASE_SECRET)


def _is_like_password(word: str) -> bool:
    if len(word) > _LONGEST_PASSWORD or not (re.search(r"\d", word) and re.search(r"[a-z]", word)):
        return False
    if _PASSWORD_SYMBOL.search(word):
        return not _NOT_A_PASSWORD.search(word) and (is_mixed_case(word) or "!" in word or "#" in word)
    if found := _WORD_NUMBER_LETTERS.fullmatch(word):
        return not found["joint"] or break_rate(found["word"]) > 0
    return bool(_SHORT_WORD.fullmatch(word)) and is_mixed_case(word) and break_rate(word) >= _SHORT_RANDOM_BREAK_RATE


def _before(line: str, span: CharSpan) -> str:
    return line[max(0, span.start - _LABEL_REACH) : span.start]


def _is_labelled(line: str, span: CharSpan) -> bool:
    before = _before(line, span)
    return bool(_ID_LABEL.search(before) or _LABEL_IN_WORD.search(before[-8:] + line[span.start : span.start + 8]))


def _is_in_path(line: str, span: CharSpan) -> bool:
    """Whether a word is a part of a path, and is not just the second half of `user/password`."""
    return bool(_PATH_BEFORE.search(_before(line, span)) or _PATH_AFTER.match(line, span.end))


def _is_in_file_name(line: str, span: CharSpan) -> bool:
    """Whether a word names a file, a folder or a host, and not a hook or the user in an address."""
    before = _before(line, span).rpartition(" ")[2]
    if line.startswith("@", span.end) or ("://" in line and _HOOK.search(before)):
        return False
    return _is_in_path(line, span) or bool(_FILE_ENDING.match(line, span.end))
