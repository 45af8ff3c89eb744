import pytest

from tests.compose import RECORDED, SAMPLES, cited, write

TOIL = RECORDED / "toil"
TRACEBACK = 'Traceback (most recent call last):\n  File "run.py", line 1, in <module>\n    main()\n'
WORK = "".join(f"working on item {name}\n" for name in "ghijklmnopqrstuvwxyz")


def failures(job):
    return sum(attempt["outcome"] == "failed" for attempt in job["attempts"])


def banner(why="", who="JOB 51", time="2025-01-09T03:00:12"):
    return f"slurmstepd: error: *** {who} ON node-4 CANCELLED AT {time}{why} ***\n"


@pytest.fixture
def one(job, tmp_path):
    return lambda text, name="anything.txt": job(write(tmp_path, {name: text}) / name)


@pytest.mark.parametrize(
    ("case", "text", "failed"),
    [
        ("cause-changes-9.6", "OSError: [Errno 28]", 3),
        ("chain-restart-5.11", "MemoryError", 2),
        ("debug-5.11", "ValueError", 2),
        ("leader-error-9.6", "InsufficientSystemResources", 0),
        ("restart-same-files-5.11", "MemoryError", 2),
        ("sigkill-5.11", "exit value 137", 2),
        ("tool-killed-9.6", "CalledProcessError", 2),
    ],
)
def test_toil_cause_is_never_the_wrapper(job, case, text, failed):
    found = job(TOIL / case)
    assert (found["outcome"], failures(found)) == ("failed", failed)
    assert text in cited(found)


def test_toil_retry_that_recovers(job):
    found = job(TOIL / "flaky-9.6")
    assert (found["outcome"], found["cause"], failures(found)) == ("succeeded", None, 1)
    assert "recovered on try 2" in found["episodes"][0]["story"]


def test_toil_counts_nothing_twice_and_shows_independent_causes(job):
    found = job(SAMPLES / "toil-run")
    assert failures(found) == 5
    assert [cause["title"] for cause in (found["cause"], *found["other_causes"])] == [
        "The job raised RuntimeError",
        "The job raised FileNotFoundError",
    ]
    assert found["cause"]["line"] == 48


def test_toil_shows_a_later_different_failure(job):
    assert "FileExistsError" in job(TOIL / "cause-changes-9.6")["other_causes"][0]["text"]


def test_toil_restart_points_to_the_first_failure(job):
    found = job(TOIL / "restart-same-files-5.11")
    assert found["other_causes"][0]["id"] == "toil.lost-chained-job"
    assert any(f"toil.log:{found['cause']['line']}" in note for note in found["notes"])
    assert found["episodes"][0]["name"] == "task clip_graph → convert_graph"


def test_toil_worker_logs_alone(job):
    found = job(TOIL / "cause-changes-9.6/logs")
    assert (failures(found), found["cause"]["id"]) == (3, "plain.disk-full")


def test_toil_runs_in_one_folder_are_separate_jobs(jobs):
    assert len(jobs(TOIL)) == len(list(TOIL.iterdir()))


@pytest.mark.parametrize(
    "prefix",
    [
        "WARNING:toil.leader:",
        "host 2019-07-15 14:33:03,063 MainThread WARNING toil.leader: ",
        "2018-09-27 08:58:37,351 - toil.leader - WARNING - ",
    ],
)
def test_toil_3_quotes_each_line_behind_the_job_id(one, prefix):
    quoted = ["---TOIL WORKER OUTPUT LOG---", *TRACEBACK.splitlines(), "OddThing: no reference"]
    lines = [
        "Issued job 'align' x/i/job8eXgYy with job batch system ID: 0 and cores: 1",
        "Job ended successfully: 'align' x/i/job8eXgYy",
        "The job seems to have left a log file, indicating failure: 'align' x/i/job8eXgYy",
        *(f"x/i/job8eXgYy    {line}" for line in quoted),
        "Job 'align' x/i/job8eXgYy is completely failed",
        "Finished toil run with 1 failed jobs",
    ]
    found = one("".join(f"{prefix}{line}\n" for line in lines))
    assert (failures(found), found["cause"]["title"]) == (1, "The job raised OddThing")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (
            "job.sh: line 3: 412 Killed   ./solver\n"
            "slurmstepd: error: Detected 1 oom-kill event(s) in step 51.batch cgroup.\n",
            "slurm.out-of-memory",
        ),
        (
            f"{TRACEBACK}BrokenPipeError: gone\nsrun: error: node-4: task 2: Out Of Memory\n{banner()}",
            "slurm.out-of-memory",
        ),
        (f"srun: Job step aborted: Waiting up to 32 seconds\n{banner(' DUE TO TIME LIMIT')}", "slurm.time-limit"),
        (f"{TRACEBACK}KeyError: 'x'\n{banner(' DUE TO TIME LIMIT')}", "plain.python-error"),
        (f"{TRACEBACK}KeyError: 'x'\n{WORK}{banner(' DUE TO TIME LIMIT')}", "slurm.time-limit"),
        (f"ERROR: one input is empty\n{banner(' DUE TO TIME LIMIT')}", "slurm.time-limit"),
        (
            f"{TRACEBACK}KeyError: 'x'\nsrun: error: node-4: task 0: Exited with exit code 1\n"
            + banner(who="STEP 51.0"),
            "plain.python-error",
        ),
        (f"{WORK}{banner()}", "slurm.cancelled"),
    ],
)
def test_slurm_tells_cause_from_consequence(one, text, cause):
    found = one(text)
    assert (found["system"], found["outcome"], found["cause"]["id"]) == ("slurm", "failed", cause)


def test_slurm_requeues_are_attempts(one):
    found = one(f"start\n{banner(' DUE TO JOB REQUEUE')}{banner(' DUE TO JOB REQUEUE', 'STEP 51.0')}start\n{WORK}")
    assert [(a["outcome"], a["start"]["line"]) for a in found["attempts"]] == [("failed", 1), ("unknown", 4)]
    assert found["cause"] is None


def test_slurm_memory_notice_on_a_good_job_is_harmless(one):
    assert one(f"{WORK}slurmstepd: error: Exceeded step memory limit at some point.\n")["cause"] is None


def test_slurm_triage_names_the_common_node(logtui):
    assert "3 of 3 ran on node-17" in logtui(SAMPLES / "slurm-jobs").out


def test_buildkite_looks_through_the_wrapper(job):
    found = job(SAMPLES / "buildkite-builds/412")
    assert (found["outcome"], found["cause"]["retry_helps"]) == ("failed", True)
    assert "Socket timed out" in cited(found)
    assert found["facts"] == {"build": "412", "node": "node-03"}


def test_buildkite_groups_fold_but_not_the_failing_one(logtui):
    out = logtui(SAMPLES / "buildkite-builds/425", "--print").out
    assert "▸ Instantiating the project · 10 lines" in out
    assert "Precompiling project..." in out


def test_buildkite_copy_from_the_web_page(one):
    lines = [
        "Running commands | 4s",
        "  | tar: x: Cannot write: No space left on device",
        "  | 🚨 Error: The command exited with status 2",
    ]
    found = one("\n".join(lines))
    assert (found["system"], found["cause"]["id"]) == ("buildkite", "plain.disk-full")


def test_buildkite_report_is_an_incident_page(logtui):
    out = logtui(SAMPLES / "buildkite-builds", "--markdown").out
    assert "A retry is likely to help." in out
    assert "2025-03-05 14:40  build 418  node-11" in out


@pytest.mark.parametrize(
    ("text", "format", "line"),
    [
        (f"{WORK}2025-01-01 10:00:00 ERROR the frob broke\n", "text", 21),
        ('level=info msg="error rate is low"\nlevel=error msg="the frob broke"\n', "logfmt", 2),
        ('{"level":30,"msg":"fine"}\n{"level":50,"msg":"the frob broke","n":NaN}\n', "json-lines", 2),
    ],
)
def test_any_log_gets_a_cautious_verdict(one, text, format, line):
    found = one(text)
    assert (found["files"][0]["format"], found["outcome"], found["cause"]["line"]) == (format, "unknown", line)


@pytest.mark.parametrize(
    "text", [f"ERROR: flaky\n{WORK}", "ERROR: flaky\nretry succeeded\n", "0 errors, error rate 0.1, 0 failed reads\n"]
)
def test_trouble_that_a_program_outlives_is_no_cause(one, text):
    assert one(text)["cause"] is None


@pytest.mark.parametrize(
    ("text", "line"),
    [
        (f"run.sh: line 1: module: command not found\nusing the fallback\n{TRACEBACK}KeyError: 'x'\n", 6),
        ("ERROR cache miss\nusing the origin\nFATAL migration failed\n", 3),
        ("FATAL database is locked\nThe job was not successful\n", 1),
        (f"{TRACEBACK}KeyError: 'x'\nClean-up completed\nJob finished at noon\n", 4),
        (f"posix_memalign fail!\nstopping\n{TRACEBACK}RuntimeError: Command ['aligner'] exited 1\n", 1),
        (f"all good\nException ignored in: <function X.__del__>\n{TRACEBACK}KeyError: 'x'\n", None),
        ("INFO lowering the batch size to avoid out of memory\n", None),
    ],
)
def test_the_last_trouble_is_told_from_what_was_survived(one, text, line):
    assert (one(text)["cause"] or {}).get("line") == line


@pytest.mark.parametrize(
    ("text", "cause", "attempts"),
    [
        (f"job.sh: line 1: conda: command not found\n{banner(' DUE TO TIME LIMIT')}", "slurm.time-limit", 1),
        (f"srun: error: node-4: task 2: Out Of Memory\n{WORK}{banner(' DUE TO TIME LIMIT')}", "slurm.time-limit", 1),
        (f"forrtl: severe (24): end-of-file\n{banner(' DUE TO TIME LIMIT')}", "plain.crash", 1),
        (f"ERROR: no telemetry\n{banner()}", "slurm.cancelled", 1),
        (f"{WORK}{banner(' DUE TO PREEMPTION')}Caught SIGTERM, saving a checkpoint\n", "slurm.preempted", 1),
        (f"Starting\n{banner(' DUE TO TIME LIMIT')}Starting\n{TRACEBACK}KeyError: 'x'\n", "plain.python-error", 2),
        ("Killed\nslurmstepd: error: Exceeded step memory limit at some point.\n", "slurm.out-of-memory", 1),
    ],
)
def test_slurm_endings(one, text, cause, attempts):
    found = one(text)
    assert (found["cause"]["id"], len(found["attempts"])) == (cause, attempts)


def test_buildkite_blames_nothing_in_an_earlier_group(one):
    log = "~~~ Running a hook\nnvm: command not found\n--- Tests\n$ make\n🚨 Error: The command exited with status 1\n"
    assert one(log)["cause"]["id"] == "buildkite.command-failed"


@pytest.mark.parametrize(
    ("lines", "ending", "cause"),
    [
        (10, banner(" DUE TO TIME LIMIT"), "slurm.time-limit"),
        (None, f"{TRACEBACK}OSError: no out.hal\n", "plain.python-error"),
    ],
)
def test_a_toil_leader_may_die_itself(one, lines, ending, cause):
    found = one("".join((TOIL / "success-9.6/toil.log").read_text().splitlines(keepends=True)[:lines]) + ending)
    assert (found["outcome"], found["cause"]["id"]) == ("failed", cause)
