"""Which lines a search finds."""

import random

import pytest

from logtui.support.errors import LogtuiError
from logtui.text.query import SearchQuery


@pytest.mark.parametrize(
    ("text", "is_regex", "mask"),
    [
        ("oops", True, 0b011),
        ("Oops", True, 0b001),
        ("[a]", False, 0b100),
        ("[a]", True, 0b110),
        ("s\\s+o", True, 0),
        ("é", False, 0b100),
        ("^$", True, 0),
    ],
)
def test_search_is_smart_case_and_stays_within_a_line(text, is_regex, mask):
    assert SearchQuery(text, is_regex=is_regex).mask("Oops\noops a\n[a] é\n".encode()) == mask


def test_a_pathological_pattern_gives_up(monkeypatch):
    monkeypatch.setattr("logtui.text.query.TIME_LIMIT", 0.05)
    with pytest.raises(LogtuiError, match="takes too long"):
        SearchQuery(r"(a|aa)+(?=b|c)").mask(b"a" * 200 + b"\n")


@pytest.mark.parametrize("seed", range(10))
def test_text_is_found_in_the_same_lines_however_many_have_it(seed):
    chance = random.Random(seed)
    lines = ["".join(chance.choices("abA1 ", k=chance.randrange(12))) for _ in range(300)]
    for text in ("a", "ab", "aA", "1 ", " "):
        found = [text in (line.lower() if text == text.lower() else line) for line in lines]
        assert SearchQuery(text).mask("\n".join([*lines, ""]).encode()) == sum(bit << n for n, bit in enumerate(found))
