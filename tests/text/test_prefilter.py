"""The prefilter misses no line that a pattern would match."""

import random
import re

from logtui.text.literals import required_alternatives, required_text
from logtui.text.prefilter import Keyword, Prefilter, numbered, positions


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
            assert list(numbered(text, Prefilter([Keyword(keyword)]).line_starts(text))) == holding
            assert (
                list(numbered(text, Prefilter([Keyword(keyword.upper(), ignores_case=True)]).line_starts(text)))
                == holding
            )
            assert [text.count(b"\n", 0, offset) for offset in positions(text, keyword)] == [i for i, _ in holding]


def test_a_line_is_picked_only_for_a_keyword_in_its_own_case_and_company():
    chance = random.Random(1)

    def word(letters, longest):
        return "".join(chance.choices(letters, k=chance.randint(1, longest))).encode()

    for _ in range(300):
        keywords = [
            Keyword(word("abAB", 4), chance.random() < 0.3, tuple(word("abc", 2) for _ in range(chance.randrange(3))))
            for _ in range(3)
        ]
        keywords.append(Keyword(b"ccc", ignores_case=True))
        lines = [word("abcAB", 9) for _ in range(20)]
        text = b"\n".join(lines) + b"\n"
        wanted = [
            line
            for line in lines
            if any(
                re.search(each.text, line, re.IGNORECASE if each.ignores_case else 0)
                and re.search(b"|".join(each.companions), line, re.IGNORECASE)
                for each in keywords
            )
        ]
        assert [line for _, line in numbered(text, Prefilter(keywords).line_starts(text))] == wanted
