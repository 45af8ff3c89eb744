"""Tables of ids that keep only their hashes, and so are small enough to hold millions."""

from array import array
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from contextlib import suppress

_BUCKETS = 1024


class KeySet:
    """A set of keys, in 8 bytes each. Of a key, only its 64-bit hash is kept."""

    def __init__(self) -> None:
        self._buckets = [array("q") for _ in range(_BUCKETS)]
        """For each bucket, its hashes in order."""

    def __len__(self) -> int:
        return sum(map(len, self._buckets))

    def put_all(self, entries: Iterable[tuple[Hashable, bool]]) -> None:
        """Add each key that comes with True, and take out each that comes with False, unless that is so already."""
        buckets = self._buckets
        for key, is_member in entries:
            key_hash = hash(key)
            hashes = buckets[key_hash % _BUCKETS]
            position = bisect_left(hashes, key_hash)
            if position < len(hashes) and hashes[position] == key_hash:
                if not is_member:
                    del hashes[position]
            elif is_member:
                hashes.insert(position, key_hash)


class NumbersByKey:
    """Numbers filed under keys, in 12 bytes each. Of a key, only its 64-bit hash is kept."""

    def __init__(self) -> None:
        self._buckets: defaultdict[int, tuple[array[int], array[int]]] = defaultdict(lambda: (array("q"), array("I")))
        """For each bucket, the hashes of its entries' keys, and their numbers."""
        self._key_counts: dict[int, tuple[list[int], int]] = {}
        """For each bucket, the sizes that the tables had there at the last `count_keys`, and the keys that it found."""

    def __len__(self) -> int:
        return sum(len(hashes) for hashes, _ in self._buckets.values())

    def add_all(self, entries: Iterable[tuple[Hashable, int]]) -> None:
        buckets = self._buckets
        for key, number in entries:
            key_hash = hash(key)
            hashes, numbers = buckets[key_hash % _BUCKETS]
            hashes.append(key_hash)
            numbers.append(number)

    def get(self, key: Hashable) -> list[int]:
        """The numbers under a key, in the order in which they were added."""
        _, numbers = self._buckets[hash(key) % _BUCKETS]
        return [numbers[position] for position in self._positions(key)]

    def pop(self, key: Hashable) -> list[int]:
        """Remove a key, and return its numbers in the order in which they were added."""
        bucket = hash(key) % _BUCKETS
        hashes, numbers = self._buckets[bucket]
        popped = []
        for position in reversed(self._positions(key)):
            del hashes[position]
            popped.append(numbers.pop(position))
        self._key_counts.pop(bucket, None)
        return popped[::-1]

    def count_keys(self, others: Sequence["NumbersByKey"] = ()) -> int:
        """How many distinct keys this table and some others have. Only what has changed is counted again."""
        tables, total = (self, *others), 0
        for bucket in set().union(*(table._buckets for table in tables)):
            hashes = [table._buckets[bucket][0] for table in tables]
            sizes = list(map(len, hashes))
            counted_at, keys = self._key_counts.get(bucket, ([], 0))
            if counted_at != sizes:
                keys = len(set().union(*hashes))
                self._key_counts[bucket] = sizes, keys
            total += keys
        return total

    def _positions(self, key: Hashable) -> list[int]:
        key_hash = hash(key)
        hashes, _ = self._buckets[key_hash % _BUCKETS]
        positions: list[int] = []
        with suppress(ValueError):
            while True:
                positions.append(hashes.index(key_hash, positions[-1] + 1 if positions else 0))
        return positions
