"""Reading a log with a line that is too long to show."""

import pytest

from tests.compose import restore_log, write


def test_a_very_long_line_is_cut_and_the_rest_is_read(job, logtui, tmp_path):
    write(tmp_path, {"restore.log": "x" * 2_000_000 + "\n" + restore_log()})
    found = job(tmp_path)
    assert (found["cause"]["line"], "its middle was not read" in found["unread"][0]) == (33, True)
    assert len(logtui(tmp_path, "--print").out) < 20_000


@pytest.mark.parametrize(
    ("line", "unread"),
    [
        ("x " * 100_000 + "Segmentation fault (core dumped) " + "x " * 100_000, "was not read"),
        ("x " * 10_000 + "write failed: No space left on device " + "x " * 10_000, "matches the rule plain.disk-full"),
        ("x " * 50_000, None),
        ("\r50% done" * 100_000, None),
    ],
    ids=["huge", "trouble", "harmless", "meter"],
)
def test_the_middle_of_a_long_line_is_searched_or_counts_as_unread(one, line, unread):
    expected = [f"a.log:2 is too long to judge whole, and its middle {unread}"] if unread else []
    assert one(f"start\n{line}\ndone\n", "a.log")["unread"] == expected
