"""Each system's logs, damaged at random, are still read truthfully."""

import random

import pytest

from tests.mutations import SEEDS, check, mutated


@pytest.mark.parametrize("parser", SEEDS)
def test_damaged_logs_are_still_read_truthfully(tmp_path, parser):
    name, data = SEEDS[parser]
    chance = random.Random(parser)
    for _ in range(10):  # `tests.fuzz` makes the same check for as long as one likes
        check(tmp_path, name, mutated(data, chance))
