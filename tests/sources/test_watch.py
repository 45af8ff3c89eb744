"""Noticing that a watched folder has changed."""

import threading

from logtui.sources.watch import watching
from tests.compose import append, write


def test_a_write_wakes_the_poll_early(tmp_path):
    woken = threading.Event()
    with watching([tmp_path], woken.set):
        for _ in range(300):
            append(tmp_path / "a.log", "x\n")
            if woken.wait(0.1):
                break
    assert woken.is_set()


def test_the_child_imports_from_where_the_program_does(tmp_path, monkeypatch):
    stand_in = "def watch(*folders, **options):\n    yield 'a change that the real watchfiles would not see'\n"
    monkeypatch.syspath_prepend(write(tmp_path, {"packages/watchfiles.py": stand_in}) / "packages")
    woken = threading.Event()
    with watching([tmp_path], woken.set):
        assert woken.wait(30)
