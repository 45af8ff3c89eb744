"""Long random-looking words that redaction has left in a report, and that its author should look at."""

from collections.abc import Collection, Iterator

from logtui.patterns import lazy
from logtui.reports.secrets.values import BASE_64, is_random

_LONG_WORD = lazy(r"[A-Za-z0-9+/_-]{16,}+")
_ID_LABEL = lazy(
    r"(?i)(?:(?:sha-?\d*|md5|checksum|digest|hash|commit|revision|fingerprint|etag|job|container|image|-j"
    r"|(?<![a-z])id|(?-i:I[dD]))(?:sum)?\W{1,6}|(?:\bgit |check(?:ed|ing) out).*)$"
)
"""The text before a word that marks it as an id or a checksum."""
_LABEL_REACH = 30
"""How many characters before a word are searched for a label."""
_UUID = lazy(r"(?i)[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_SHORT_HEX = lazy(r"(?i)(?:0x|h)?[0-9a-f]{1,31}")


def random_words(report: str, ids: Collection[str] = ()) -> list[str]:
    """The random-looking words of a report, each once and in order.

    The `ids` are left out, and so are words that the report anywhere calls an id or a checksum.
    """
    candidates: list[str] = []
    known_ids = set(ids)
    for found in _LONG_WORD.finditer(report):
        text_before = report[max(0, found.start() - _LABEL_REACH) : found.start()]
        line_before = text_before.rpartition("\n")[-1]
        if _ID_LABEL.search(line_before):
            known_ids.add(found[0])
        candidates += _random_pieces(found[0])
    return [word for word in dict.fromkeys(candidates) if word not in known_ids]


def _random_pieces(word: str) -> Iterator[str]:
    """Yield the word if it is random, or else its random pieces between slashes and UUIDs."""
    # A slash may be inside a Base64 secret, or lead to a secret in a path.
    is_base_64_secret = BASE_64.fullmatch(word) and is_random(word)
    pieces = [word] if is_base_64_secret else _UUID.sub("/", word).split("/")
    for piece in pieces:
        if not is_random(piece) or _SHORT_HEX.fullmatch(piece):
            continue
        # Paths and names are full of hashes and ids in one case, so only one that stands by itself counts.
        if word.isalnum() or not (piece.islower() or piece.isupper()):
            yield piece
