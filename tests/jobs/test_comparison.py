"""What `--against` finds in one log and not in the other."""

import re

from tests.compose import RECORDED, SAMPLES


def test_attempts_that_differ_only_in_interleaving_and_addresses_compare_equal(logtui):
    out = logtui(SAMPLES / "file-grew", "--against", SAMPLES / "file-grew/restore.log.1").out
    assert re.findall(r"Only in .*: (\d+) kinds?", out) == ["0", "0"]


def test_comparing_with_a_good_restore_shows_the_error(logtui):
    out = logtui(SAMPLES / "criu-only", "--against", RECORDED / "criu/ok-small/restore.log").out
    assert re.search(r"Only in restore.log.0.*\n +138 ! File .* has bad size 10006", out)
