"""Taking routine lines out of a block, and filing their numbers."""

import random
import re
from collections import defaultdict

from logtui.text.numbers_by_key import NumbersByKey
from logtui.text.skimming import skim


def test_skimming_blanks_the_matching_lines_and_keeps_every_number():
    chance, pattern = random.Random(0), re.compile(rb"\n(?:task (\w+)|noise).*")
    for _ in range(200):
        lines = chance.choices([b"", b"task a1 began", b"noise", b"error", b" task b2"], k=chance.randint(1, 8))
        rest, skimmed = skim(b"\n".join(lines) + b"\n", 10, pattern)
        taken = {number: line for number, line in enumerate(lines, 10) if line.startswith((b"task", b"noise"))}
        assert rest.split(b"\n")[:-1] == [b"" if line in taken.values() else line for line in lines]
        assert skimmed.without_task() == [number for number, line in taken.items() if line == b"noise"]
        assert list(zip(*skimmed.with_task(), strict=True)) == [(n, "a1") for n, line in taken.items() if b"a1" in line]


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
