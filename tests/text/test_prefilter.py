"""The prefilter misses no line that a pattern would match."""

import random
import re

from logtui.text.literals import required_alternatives, required_text
from logtui.text.prefilter import Prefilter, numbered, positions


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
        "(?:a|\\.1)",
        "\\[",
        "[^b]",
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
        for text in ("".join(chance.choices("ab.1)[", k=6)) for _ in range(10)):
            if regex.search(text):
                assert required_text(pattern) in text, pattern
                assert any(keyword in text for keyword in required_alternatives(pattern)), pattern
                checked += bool(required_text(pattern))
    assert checked > 1000


def test_keywords_find_exactly_the_lines_that_hold_them():
    chance = random.Random(0)
    for _ in range(200):
        lines = ["".join(chance.choices(["E", "Err", "r", "x"], k=chance.randrange(6))).encode() for _ in range(80)]
        text = b"\n".join(lines) + b"\n"
        for keyword in (b"Err", b"rx", b""):
            holding = [(i, line) for i, line in enumerate(lines) if keyword in line]
            assert list(numbered(text, Prefilter([keyword]).line_starts(text))) == holding
            assert list(numbered(text, Prefilter([keyword.upper()], ignores_case=True).line_starts(text))) == holding
            assert [text.count(b"\n", 0, offset) for offset in positions(text, keyword)] == [i for i, _ in holding]
