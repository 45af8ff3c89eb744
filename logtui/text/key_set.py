"""A set of ids that can be counted but not listed, small enough to hold millions."""

from array import array
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Hashable

_BUCKETS = 1024


class KeySet:
    """A set of keys, in 8 bytes each. Of a key, only its 64-bit hash is kept."""

    def __init__(self) -> None:
        self._buckets: defaultdict[int, array[int]] = defaultdict(lambda: array("q"))
        """For each bucket, its hashes in order."""

    def __len__(self) -> int:
        return sum(map(len, self._buckets.values()))

    def put(self, key: Hashable, *, is_member: bool) -> None:
        """Add the key, or take it out, unless that is so already."""
        key_hash = hash(key)
        hashes = self._buckets[key_hash % _BUCKETS]
        position = bisect_left(hashes, key_hash)
        was_member = position < len(hashes) and hashes[position] == key_hash
        if is_member and not was_member:
            hashes.insert(position, key_hash)
        elif was_member and not is_member:
            del hashes[position]
