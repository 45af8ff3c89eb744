"""Taking routine lines out of a block."""

import random
import re

from logtui.text.skimming import skim


def test_skimming_blanks_the_matching_lines_and_keeps_every_number():
    chance, pattern = random.Random(0), re.compile(rb"\n(?:task (?P<task>\w+)|noise).*")
    for _ in range(200):
        lines = chance.choices([b"", b"task a1 began", b"noise", b"error", b" task b2"], k=chance.randint(1, 8))
        rest, skimmed = skim(b"\n".join(lines) + b"\n", 10, pattern)
        taken = {number: line for number, line in enumerate(lines, 10) if line.startswith((b"task", b"noise"))}
        assert rest.split(b"\n")[:-1] == [b"" if line in taken.values() else line for line in lines]
        assert skimmed.without_task() == [number for number, line in taken.items() if line == b"noise"]
        with_task = [(number, "a1", None) for number, line in taken.items() if b"a1" in line]
        assert list(zip(*skimmed.with_task(), strict=True)) == with_task


def test_a_match_may_have_several_lines():
    pattern = re.compile(rb"(?P<lines>\n(?:start|(?P<success>done)) (?P<task>\w+)(?:\n  .*)*)")
    rest, skimmed = skim(b"start a\n  in\n  out\nerror\n\nstart b\n  in\ndone a\nend\n", 10, pattern)
    assert rest == b"\n\n\nerror\n\n\n\n\nend\n"
    assert skimmed == ([10, 15, 17], [12, 16, 17], [b"a", b"b", b"a"], [None, None, b"done"])
