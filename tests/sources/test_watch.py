"""Noticing that a watched folder has changed."""

import threading

from logtui.sources.watch import watching
from tests.compose import append


def test_a_write_wakes_the_poll_early(tmp_path):
    woken = threading.Event()
    with watching([tmp_path], woken.set):
        for _ in range(300):
            append(tmp_path / "a.log", "x\n")
            if woken.wait(0.1):
                break
    assert woken.is_set()
