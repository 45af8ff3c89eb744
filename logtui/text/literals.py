"""What the source of a regular expression shows: the text that it cannot match without, and the digits in it."""

import re
from collections.abc import Iterator

Alternatives = tuple[str, ...]
"""Texts of which every match holds at least one."""

_TOKEN = re.compile(
    r"(?P<text>(?:[^\\\[(){|?*+.^$]|\\[^\w])+)"
    r"|(?P<group>\((?:\?(?:[:>]|i:|P<\w+>))?(?!\?))"
    r"|(?P<other_group>\()"  # a look-around, a flag or a reference, whose text need not be in the match
    r"|(?P<optional>[?*]|\{0*(?:,\d*)?\})[?+]?"
    r"|(?:\+|\{\d+,?\d*\})[?+]?"
    r"|\\.|\[\^?\]?(?:\\.|[^\]\\])*\]|.",
    re.DOTALL,
)
_ESCAPED = re.compile(r"\\(.)", re.DOTALL)
_UNSUPPORTED_SYNTAX = re.compile(r"\(\?[a-zA-Z]*[x#]|\\[xuUNpP0-9]|(?<!\\)\[[\[:]|(?<!\\)\{[^\d,]")
"""The flag x, comments, numeric and named escapes, nested and POSIX classes, and fuzzy matches."""
_CASELESS_FLAG = re.compile(r"\(\?[a-zA-Z]*i")
_REFERENCE = re.compile(r"\(\?P=|\\[gkxuUN0-9]|\(\?[a-zA-Z]*[x#]")
"""References to groups, numeric and named escapes, the flag x and comments."""
_RARE_LENGTH = 8
"""The length from which a text is taken to be rare, so that one such is better than several longer ones."""


def required_text(pattern: str) -> str:
    """The longest text that every match of a regular expression contains, or "" where that is not obvious."""
    if ignores_case(pattern):
        return ""
    return max((texts[0] for texts in requirements(pattern) if len(texts) == 1), key=len, default="")


def required_alternatives(pattern: str) -> Alternatives:
    """The rarest set of texts of which every match holds one, in any case if the pattern `ignores_case`.

    It is `("",)` where no such set is obvious.
    """
    return rarest(requirements(pattern))


def ignores_case(pattern: str) -> bool:
    """Whether a regular expression, or any part of it, has the flag i."""
    return bool(_CASELESS_FLAG.search(pattern))


def requirements(pattern: str) -> list[Alternatives]:
    """Each set of texts of which every match of a regular expression holds one, as far as that is obvious."""
    return [] if _UNSUPPORTED_SYNTAX.search(pattern) else _read_group(_TOKEN.finditer(pattern))


def digit_bounds(pattern: str) -> tuple[str, str] | None:
    """Two patterns for a text with a zero for each digit. None if the pattern treats all digits alike.

    The first matches if the pattern may match for some digits, and the second only if it matches for any.
    """
    if _REFERENCE.search(pattern):
        return "", "(?!)"
    bounds: tuple[list[str], list[str]] = [], []
    is_negated = [False]  # for each open group, whether a match inside it counts against the whole
    for token in _TOKEN.finditer(pattern):
        may = must = token[0]
        if token["text"]:
            may, must = re.sub("[0-9]", "0", token[0]), re.sub("[0-9]", "(?:(?!)0)", token[0])
        elif token[0].startswith("[") and re.search("[0-9]", token[0].replace("0-9", "")):
            may, must = f"(?:{token[0]}|0)", f"(?:(?!0){token[0]})"
        elif token["group"] or token["other_group"]:
            is_negated.append(is_negated[-1] != pattern.startswith(("(?!", "(?<!"), token.start()))
        elif token[0] == ")" and len(is_negated) > 1:
            is_negated.pop()
        bounds[is_negated[-1]].append(may)
        bounds[not is_negated[-1]].append(must)
    return None if bounds[0] == bounds[1] else ("".join(bounds[0]), "".join(bounds[1]))


def _read_group(tokens: Iterator[re.Match[str]]) -> list[Alternatives]:
    """Everything that a match of a group must hold. The tokens are read up to the group's closing bracket."""
    branches: list[list[Alternatives]] = [[]]
    latest: list[Alternatives] = []  # what the latest item requires, which a `?` after it would undo
    latest_is_text = False
    for token in tokens:
        if token["optional"]:
            latest = [(latest[0][0][:-1],)] if latest_is_text else []
        branches[-1] += latest
        latest, latest_is_text = [], bool(token["text"])
        if token["text"]:
            latest = [(_ESCAPED.sub(r"\1", token[0]) if "\\" in token[0] else token[0],)]
        elif token["group"]:
            latest = _read_group(tokens)
        elif token["other_group"]:
            _read_group(tokens)
        elif token[0] == "|":
            branches.append([])
        elif token[0] == ")":
            break
    branches[-1] += latest
    if len(branches) == 1:
        return branches[0]
    return [tuple(dict.fromkeys(text for branch in branches for text in rarest(branch)))]


def rarest(choices: list[Alternatives]) -> Alternatives:
    """The requirement that the fewest lines are likely to meet. It is `("",)` if there is none."""

    def rarity(texts: Alternatives) -> tuple[int, int, int]:
        shortest = min(map(len, texts))
        return min(shortest, _RARE_LENGTH), -len(texts), shortest

    best = max(choices, key=rarity, default=("",))
    return best if all(best) else ("",)
