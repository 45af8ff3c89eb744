"""Long random-looking words that redaction has left in a report, and that its author should look at."""

from collections.abc import Collection, Iterator

from logtui.patterns import lazy
from logtui.reports.secrets.values import BASE_64, is_random

_WORD = lazy(r"[A-Za-z0-9+/_-]{16,}+")
_LABEL = lazy(
    r"(?i)(?:(?:sha-?\d*|md5|checksum|digest|hash|commit|revision|fingerprint|etag|job|container|image|-j"
    r"|(?<![a-z])id|(?-i:I[dD]))(?:sum)?\W{1,6}|(?:\bgit |check(?:ed|ing) out).*)$"
)
_LABEL_REACH = 30
_UUID = lazy(r"(?i)[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_SHORT_HEX = lazy(r"(?i)(?:0x|h)?[0-9a-f]{1,31}")


def random_words(report: str, ids: Collection[str] = ()) -> list[str]:
    """Each once, in order. Ids are left out, and so are words that the report anywhere calls an id or a checksum."""
    found: dict[str, None] = {}
    labelled = set(ids)
    for word in _WORD.finditer(report):
        if _LABEL.search(report[max(0, word.start() - _LABEL_REACH) : word.start()].rpartition("\n")[2]):
            labelled.add(word[0])
        found |= dict.fromkeys(_random_parts(word[0]))
    return [word for word in found if word not in labelled]


def _random_parts(word: str) -> Iterator[str]:
    # A slash may be part of a secret, or lead to one in a path.
    for part in [word] if BASE_64.fullmatch(word) and is_random(word) else _UUID.sub("/", word).split("/"):
        if not is_random(part) or _SHORT_HEX.fullmatch(part):
            continue
        # Paths and names are full of hashes and ids in one case, so only one that stands by itself counts.
        if word.isalnum() or not (part.islower() or part.isupper()):
            yield part
