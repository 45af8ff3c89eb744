"""Reading jobs in several processes gives what one process would."""

import os

from logtui.jobs.parallel import parallel_map
from tests.background import is_running
from tests.compose import failed_job
from tests.s3 import wait_for


def test_a_large_tree_is_read_on_several_cores_with_the_same_result(jobs, tmp_path, monkeypatch):
    for number in range(120):
        failed_job(tmp_path / f"job{number:03}", f"Can't open file srv/{number} on restore: No such file or directory")
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: {0}, raising=False)
    alone = jobs(tmp_path)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: {0, 1})
    assert len(alone) == 120
    assert jobs(tmp_path) == alone


def test_work_that_a_child_process_drops_is_done_all_the_same(monkeypatch):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: {0, 1, 2}, raising=False)
    parent = os.getpid()

    def work(number):
        if number > 100 and os.getpid() != parent:
            os._exit(1)
        return number, os.getpid()

    numbers, pids = zip(*parallel_map(work, range(200)), strict=True)
    assert (numbers, len(set(pids)), set(pids[101:])) == (tuple(range(200)), 4, {parent})
    wait_for(lambda: not any(map(is_running, set(pids) - {parent})))
