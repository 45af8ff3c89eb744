"""Telling a random word from a name, by how often it breaks the habits of spelling."""

import re
from itertools import pairwise

_FOLLOWERS = (
    "a:bcdfgiklmnprstuvwxy b:aceijloprsuy c:acehiklmorstuy d:abdeilorstuy e:abcdefgilmnopqrstuvwxy f:adefilorstuy "
    "g:aeghilnorsu h:aeilortu i:abcdefglmnoprstvxz j:aeosu k:aeils l:acdefilnopstuy m:abdeimopsu n:acdefgiklmnopstuvy "
    "o:abcdfgiklmnoprstuvwx p:aehiloprstuy q:u r:acdefgiklmnoprstuvy s:acdefhiklmnopqstuwy t:acdefhilmnoprstuwy "
    "u:abcdefgilmnoprst v:aeio w:aehinors x:ceipt y:eimnpst z:aei"
)
"""Each letter, and the letters that commonly follow it: some 97% of the pairs in the words of Python's library."""
_COMMON_PAIRS = frozenset(entry[0] + follower for entry in _FOLLOWERS.split() for follower in entry[2:])

_SYLLABLE = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+")
"""A word, an acronym or a number within a name such as `parseHTTP2Frame`."""
_ALPHANUMERIC = re.compile(r"[A-Za-z0-9]+")
_HEX = re.compile(r"[0-9a-f]+|[0-9A-F]+")

_SHORTEST_RANDOM = 16
_RANDOM_BREAK_RATE = 0.45
"""The breaks per character from which a word is random. Names have about 0.2, and random Base62 about 0.75."""
_LONG_PIECE = 24
_LONG_RANDOM_BREAK_RATE = 0.36
"""The breaks per character from which a long piece is random. Its rate owes less to chance."""
_LONGEST_SAMPLE = 200


def break_rate(word: str) -> float:
    """How often, for each letter or digit, a word changes its kind of character or has a rare pair of letters."""
    pieces = _ALPHANUMERIC.findall(word[:_LONGEST_SAMPLE])
    syllables = [syllable.lower() for piece in pieces for syllable in _SYLLABLE.findall(piece)]
    pairs = (first + second for each in syllables if each.isalpha() for first, second in pairwise(each))
    breaks = len(syllables) - len(pieces) + sum(pair not in _COMMON_PAIRS for pair in pairs)
    return breaks / max(1, sum(map(len, pieces)))


def is_random(word: str) -> bool:
    """Whether a word, or a part of it between separators, is long and unlike any name."""
    if " " in word:
        return False
    pieces = _ALPHANUMERIC.findall(word)
    if any(map(_is_random_piece, pieces)):
        return True
    # Base64 has separators of its own, but far fewer than a name like Ab1_c2D_3eF.
    characters = "".join(pieces)
    is_base_64 = is_mixed_case(word) and len(characters) >= max(_SHORTEST_RANDOM, 6 * len(pieces))
    return is_base_64 and break_rate(word) >= _RANDOM_BREAK_RATE


def core_of(word: str) -> str:
    """A word's longest piece between separators."""
    return max(_ALPHANUMERIC.findall(word), key=len, default="").removeprefix("0x")


def has_one_case_core(word: str) -> bool:
    """Whether what makes a word random is in one case, as in `Linux-3f9a…`. Ids and checksums mostly are."""
    core = core_of(word)
    return not is_mixed_case(word) or is_hex(core) or (not is_mixed_case(core) and _is_random_piece(core))


def is_hex(word: str) -> bool:
    return bool(_HEX.fullmatch(word)) and not (word.isdecimal() or word.isalpha())


def is_mixed_case(word: str) -> bool:
    return bool(re.search(r"[a-z]", word) and re.search(r"[A-Z]", word))


def _is_random_piece(piece: str) -> bool:
    is_sequence = piece.isalpha() and not is_mixed_case(piece)  # such as that of a protein
    if len(piece) < _SHORTEST_RANDOM or is_sequence:
        return False
    least_rate = _LONG_RANDOM_BREAK_RATE if len(piece) >= _LONG_PIECE else _RANDOM_BREAK_RATE
    return is_hex(piece) or break_rate(piece) >= least_rate
