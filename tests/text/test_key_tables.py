"""The tables that keep only their keys' hashes."""

import random
from collections import defaultdict

from logtui.text.key_tables import KeySet, NumbersByKey


def test_the_set_is_always_as_large_as_a_set_with_the_same_changes():
    chance, keys, model = random.Random(0), KeySet(), set()
    for step in range(30_000):
        key, is_member = f"job {chance.randrange(8000)}", chance.random() < 0.6
        keys.put_all([(key, is_member)])
        (model.add if is_member else model.discard)(key)
        if step % 100 == 0:
            assert len(keys) == len(model)


def test_the_table_of_numbers_behaves_like_a_dictionary_of_lists():
    chance, table, other, model = random.Random(0), NumbersByKey(), NumbersByKey(), defaultdict(list)
    other.add_all([("key 1", 1), ("only here", 2)])
    for number in range(3000):
        key = f"key {chance.randrange(1500)}"
        if chance.random() < 0.2:
            assert table.pop(key) == model.pop(key, [])
        else:
            table.add_all([(key, number)])
            model[key].append(number)
            assert table.get(key) == model[key]
        if number % 100 == 0:
            assert (len(table), table.count_keys()) == (sum(map(len, model.values())), len(model))
    assert table.count_keys([other]) == len({*model, "key 1", "only here"})
