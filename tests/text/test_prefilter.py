"""The prefilter misses no line that a pattern would match."""

import random
import re

from logtui.text.prefilter import line_starts, numbered, required_text


def test_required_text_is_in_every_match():
    chance = random.Random(0)
    pieces = [
        "a",
        "b",
        "ab",
        "\\.",
        "\\d",
        ".",
        "?",
        "*",
        "+",
        "{0,2}",
        "{2}",
        "|",
        "(a|b)",
        "(?:ab)",
        "[a)]",
        "^",
        "(?=a)",
        "\\x61",
    ]
    checked = 0
    for _ in range(3000):
        pattern = "".join(chance.choices(pieces, k=chance.randint(1, 5)))
        try:
            regex = re.compile(pattern)
        except re.error:
            continue
        for text in ("".join(chance.choices("ab.1)", k=6)) for _ in range(10)):
            if regex.search(text):
                assert required_text(pattern) in text, pattern
                checked += bool(required_text(pattern))
    assert checked > 1000


def test_keywords_find_exactly_the_lines_that_hold_them():
    chance = random.Random(0)
    for _ in range(200):
        lines = ["".join(chance.choices(["E", "Err", "r", "x"], k=chance.randrange(6))).encode() for _ in range(80)]
        text = b"\n".join(lines) + b"\n"
        for keyword in (b"Err", b"rx", b""):
            assert list(numbered(text, line_starts(text, [keyword]))) == [
                (i, line) for i, line in enumerate(lines) if keyword in line
            ]
