"""Reading jobs in several processes gives what one process would."""

import os
import pickle
from dataclasses import replace

from logtui.discovery.finder import JobFinder
from logtui.discovery.names import SYSTEM_EXTENSIONS
from logtui.fleet.parallel import parallel_map
from logtui.fleet.tree_job import start_reader_pool
from logtui.fleet.tree_scanner import TreeScanner
from logtui.jobs.reader import JobReader
from logtui.jobs.selection import Selection
from logtui.jobs.shared_logs import SharedLogs
from logtui.support.background import finish
from logtui.text.prefix_layers import all_layers
from logtui.text.query import SearchQuery
from tests.background import is_running
from tests.compose import JOB_FILES, JOB_ID, SLOW_RULE, archive, failed_job, write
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


def scanned(folder, *, with_pool, rules=()):
    shared_logs = SharedLogs(rules)
    shared_logs.rulebook.drops_slow_patterns = True
    pool = start_reader_pool(shared_logs, Selection()) if with_pool else None
    scanner = TreeScanner(JobFinder([str(folder)]), shared_logs, Selection(), pool)
    while scanner.step():
        pass
    assert not (pool and pool.is_alive)
    return scanner.snapshot


def jobs_by_path(tree):
    """Each job, without where its files happen to be unpacked."""
    return {
        job.path: replace(job, files=tuple(file._replace(local_path=None) for file in job.files))
        for _, job, *_ in tree.jobs
    }


def test_the_screens_tree_is_the_same_when_other_processes_read_it(tmp_path, monkeypatch):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: {0, 1}, raising=False)
    for number in range(130):
        failed_job(tmp_path / f"job{number:03}", f"Can't open file srv/{number} on restore: No such file or directory")
    archive(tmp_path / "packed.zip", JOB_FILES)
    write(tmp_path, {"opcenter.log": f'time="2024-05-06T08:00:00.000" level=info msg="Needle" job={JOB_ID}\n'})
    read_here = []
    poll = JobReader.poll
    alone = scanned(tmp_path, with_pool=False)
    monkeypatch.setattr(JobReader, "poll", lambda reader: read_here.append(poll(reader)))
    shared_out = scanned(tmp_path, with_pool=True)
    assert len(read_here) < 30
    assert jobs_by_path(shared_out) == jobs_by_path(alone)
    shared_log = next(each for each in shared_out.jobs if each.job.path.endswith("job129")).logs[-1]
    assert shared_log.shared_index and finish(shared_log.first_match(SearchQuery("Needle"), None))


def test_a_slow_pattern_that_another_process_meets_is_reported(tmp_path, monkeypatch):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: {0, 1}, raising=False)
    for number in range(130):
        failed_job(tmp_path / f"tree/job{number:03}", "a" * 60 + "!" if number == 120 else "no reason")
    tree = scanned(tmp_path / "tree", with_pool=True, rules=[write(tmp_path, {"slow.toml": SLOW_RULE}) / "slow.toml"])
    assert len(tree.jobs) == 130 and "Dropped a pattern of rule 'site.slow'" in tree.rule_notes[0]


def test_every_line_prefix_can_be_sent_to_another_process():
    layers = all_layers(SYSTEM_EXTENSIONS)
    assert [layer.source for layer in pickle.loads(pickle.dumps(layers))] == [layer.source for layer in layers]
