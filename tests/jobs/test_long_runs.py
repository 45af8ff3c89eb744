"""The shortcuts that keep a long run quick and small change nothing of its verdict."""

import random
from dataclasses import replace
from itertools import product

import pytest

from logtui.discovery.finder import JobFinder
from logtui.jobs.reader import JobReader
from logtui.jobs.shared_logs import SharedLogs
from logtui.logs.scanned_log import ScannedLog
from logtui.model import LogRange, Role
from logtui.systems.nextflow.collector import RunCollector
from logtui.systems.snakemake.collector import NoticeCollector
from logtui.systems.toil.collector import LeaderCollector
from logtui.verdict import ledger, tasks
from tests.compose import JOB_ID, RECORDED, SAMPLES, TRACEBACK, Events, append, restore_log, session, write
from tests.jobs import random_runs
from tests.jobs.random_runs import TOIL_START, toil_cpu_warning, toil_failure, toil_issue, toil_line
from tests.systems.nextflow_logs import Launch

WORKFLOWS = [random_runs.toil, random_runs.nextflow, random_runs.snakemake]
RECORDED_RUNS = sorted([*RECORDED.glob("toil/*"), *RECORDED.glob("snakemake/*"), *SAMPLES.glob("*-run")])
ENDING = toil_line("Finished toil run with 1 failed jobs.")


@pytest.fixture(autouse=True)
def few_attempts_kept(monkeypatch):
    monkeypatch.setattr(ledger, "FIRST_ATTEMPTS_KEPT", 3)
    monkeypatch.setattr(ledger, "LATEST_TASKS_KEPT", 3)


def seen(path, **options):
    """A job as its screen shows it, and how each line of its main log is marked."""
    with session(path, **options) as opened:
        job = opened.job
        view = opened.finished_view(LogRange(job.main.log)) if job.main else None
        roles = [view.role(line) for line in range(view.first, view.last + 1)] if view else []
    notable = tuple(job.notable_attempts)
    return replace(job, attempts=notable, unlisted_attempts=job.attempt_count - len(notable)), roles


def seen_with_every_line_parsed(path, monkeypatch):
    with monkeypatch.context() as patch:
        for collector in (LeaderCollector, RunCollector, NoticeCollector):
            patch.setattr(collector, "routine", None)
        return seen(path, lists_every_attempt=True)


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize("make", WORKFLOWS)
def test_a_run_is_the_same_whether_or_not_its_routine_is_kept(tmp_path, monkeypatch, make, seed):
    name, pieces = make(random.Random(seed))
    path = write(tmp_path, {name: "".join(pieces)}) / name
    job, roles = seen(path)
    assert job.episodes and job.unlisted_attempts > 20
    assert (job, roles) == seen_with_every_line_parsed(path, monkeypatch)


@pytest.mark.parametrize("path", RECORDED_RUNS, ids=lambda path: path.name)
def test_so_is_a_recorded_run(monkeypatch, path):
    assert seen(path) == seen_with_every_line_parsed(path, monkeypatch)


@pytest.mark.parametrize(
    ("make", "seed"),
    [*zip(WORKFLOWS, range(3), strict=True), *product([random_runs.mmcloud, random_runs.slurm], range(3))],
)
def test_a_diagnosis_that_is_carried_forward_is_that_of_a_fresh_reading(tmp_path, monkeypatch, make, seed):
    monkeypatch.setattr(ScannedLog, "arrival", lambda *_: 0)  # which a fresh reading cannot know
    chance = random.Random(seed)
    name, pieces = make(chance)
    beside = {f"restore.log.{number}": restore_log() for number in range(seed)} if name == "job.events" else {}
    write(tmp_path, {name: "".join(pieces[:6]), **beside})

    def comparable(job):
        """The job without what depends on its having been seen to write."""
        return replace(job, stalled="", notes=(), is_live=False, phase=None)

    with session(tmp_path) as followed:
        for piece in pieces[6:]:
            append(tmp_path / name, piece)
            job = followed.reader.read()
            if piece is pieces[-1] or chance.random() < 0.08:
                with session(tmp_path) as fresh:
                    assert comparable(job) == comparable(fresh.job)


@pytest.mark.parametrize("make", WORKFLOWS)
def test_failed_tasks_are_not_gone_through_again_for_a_line_that_is_not_about_them(tmp_path, monkeypatch, make):
    name, pieces = make(random.Random(1))
    write(tmp_path, {name: "".join(pieces[: len(pieces) // 2]) + "all is well\n" * 30})
    with session(tmp_path, live=True) as followed:
        before = followed.job
        monkeypatch.setattr(tasks.RunTasks, "__init__", None)
        append(tmp_path / name, "all is still well\n")
        after = followed.reader.read()
    assert before.attempts and after.attempts is before.attempts
    assert after.files[0].lines == before.files[0].lines + 1


def test_a_toil_task_that_fails_long_after_it_was_issued_has_all_its_attempts(tmp_path):
    routine = [toil_issue(number) for number in range(5000)]
    text = "".join([TOIL_START, *routine, toil_issue(70, 3), *toil_failure(70, "KeyError: 'x'", 3), ENDING])
    with session(write(tmp_path, {"leader.log": text})) as opened:
        attempts = [(attempt.start.line, attempt.outcome.value) for attempt in opened.job.attempts]
        assert attempts == [(72, "succeeded"), (5002, "failed")]
        assert opened.job.attempt_count == 5001
        assert opened.snapshot.logs["leader.log"].collector.ledger.kept_count < 10


def test_json_still_lists_every_attempt(one):
    found = one(TOIL_START + "".join(map(toil_issue, range(500))))
    assert [attempt["start"]["line"] for attempt in found["attempts"]] == list(range(2, 502))


def test_tasks_that_two_leader_logs_both_issue_are_counted_once(tmp_path):
    text = TOIL_START + "".join(map(toil_issue, range(300)))
    bare = "".join(line.rpartition("] ")[2] for line in text.splitlines(keepends=True))
    with session(write(tmp_path, {"stderr.txt": text, "toil.log": bare})) as opened:
        assert (opened.job.phase.text, opened.job.attempt_count) == ("300 tasks issued", 300)


def test_a_users_rule_still_sees_the_lines_that_are_skimmed(tmp_path):
    rule = '[[count]]\nid = "site.cpu"\nmatch = "more CPU than"\nsample = "more CPU than"\ntitle = "Too much CPU"\n'
    write(tmp_path, {"rules.toml": rule, "run/leader.log": toil_issue(1) + "".join(map(toil_cpu_warning, range(40)))})
    with session(tmp_path / "run", rules=[tmp_path / "rules.toml"]) as opened:
        assert opened.job.counted[0].total == 40
    assert set(seen(tmp_path / "run")[1][1:]) == {Role.HARMLESS}


def test_a_flood_of_trouble_in_the_events_is_thinned_out_and_the_steps_stay(tmp_path):
    _, lines = random_runs.mmcloud(random.Random(0))
    flood = [f"{lines[-1][:23]}: Failed to get status {number}\n" for number in range(12_000)]
    with session(write(tmp_path, {"job.events": "".join([*lines, *flood])})) as opened:
        assert len(opened.snapshot.logs["job.events"].collector.lines) < 8000
        with session(write(tmp_path / "calm", {"job.events": "".join(lines)})) as calm:
            assert len(opened.job.episodes) == len(calm.job.episodes) > 5


def test_a_restart_is_known_to_be_later_by_a_task_that_nothing_else_tells_of(tmp_path):
    crash = f"{TRACEBACK}OSError: No space left on device\n"
    first = [TOIL_START, *map(toil_issue, range(50)), crash]
    restart = [TOIL_START, toil_issue(0), *map(toil_issue, range(100, 120)), toil_issue(48, 3)]
    with session(write(tmp_path, {"run1.log": "".join(first), "run2.log": "".join(restart)})) as opened:
        assert (opened.job.outcome.value, opened.job.notes) == ("running", ("The run was restarted",))


def test_a_tasks_job_is_diagnosed_again_when_a_shared_log_has_grown(tmp_path):
    run = Launch(executor="FLOAT").submit("TILE", job_id=JOB_ID).survive(1, "", "Error is ignored")
    events = Events().say(f"Requeue job {JOB_ID}").become("NoAvailableHost")
    write(tmp_path, {"run/.nextflow.log": run, f"{JOB_ID}/job.events": events, "opcenter.log": ""})
    line = 'time="2024-05-06T08:00:02.000" level=info msg="Failed to create new instance because: '
    location = next(JobFinder([str(tmp_path / "run")]).locations())
    with JobReader(location, SharedLogs(shared=[tmp_path / "opcenter.log"]), live=True) as reader:
        assert reader.read().attempts[0].cause.place.log != "opcenter.log"
        append(tmp_path / "opcenter.log", f'{line}Unsupported instance type (code: 8149)" job={JOB_ID}\n')
        assert reader.read().attempts[0].cause.place.log == "opcenter.log"


def test_a_work_folder_that_appears_in_a_quiet_run_is_found(tmp_path, monkeypatch):
    run = Launch().submit("TILE").survive(1, "OSError: No space left on device\n", "Error is ignored")
    with session(write(tmp_path, {".nextflow.log": run}), live=True) as opened:
        assert opened.job.attempts[0].cause.is_unexplained
        write(tmp_path, run.task_files)
        monkeypatch.setattr("logtui.jobs.reader._FOLDER_SECONDS", 0)
        assert opened.reader.read().attempts[0].cause.id == "plain.disk-full"


def test_a_field_below_a_jobs_message_is_not_the_failures_above_it(one):
    lines = ["Building DAG of jobs...", "Error in rule trim:", "    jobid: 1", "Job 2: counting", "    output: a.txt"]
    found = one("".join(f"2026-01-05 10:00:00 [INFO] {line}\n" for line in lines), "run.snakemake.log")
    assert [attempt["outcome"] for attempt in found["attempts"]] == ["failed", "running"]


@pytest.mark.parametrize("cut", ["Error in rule trim:\n", "    jobid: 7\n"])
def test_a_failure_that_comes_in_two_parts_never_sets_the_run_back(tmp_path, cut):
    stamp = "[Fri Dec 25 15:59:15 2026]\n"
    jobs = "".join(f"{stamp}rule trim:\n    jobid: {n}\nFinished job {n}.\n" for n in range(10, 6010))
    before, _, after = f"{stamp}Error in rule trim:\n    jobid: 7\n    output: a.txt\n".partition(cut)
    path = write(tmp_path, {"run.err": f"Building DAG of jobs...\n{jobs}{before}{cut}"}) / "run.err"
    with session(path, live=True) as opened:
        append(path, after)
        opened.reader.poll()
        while opened.reader.advance(0):
            assert opened.reader.job.phase.text.startswith("6,000 tasks done")
        assert [attempt.task for attempt in opened.reader.job.attempts] == ["jobid 7"]
