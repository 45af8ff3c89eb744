"""The set that keeps only its keys' hashes."""

import random

from logtui.text.key_set import KeySet


def test_it_is_always_as_large_as_a_set_with_the_same_changes():
    chance, keys, model = random.Random(0), KeySet(), set()
    for step in range(30_000):
        key, is_member = f"job {chance.randrange(8000)}", chance.random() < 0.6
        keys.put(key, is_member=is_member)
        (model.add if is_member else model.discard)(key)
        if step % 100 == 0:
            assert len(keys) == len(model)
