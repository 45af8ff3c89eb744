"""The cause, tasks and restarts of a Toil run."""

import pytest

from tests.compose import RECORDED, SAMPLES, TRACEBACK, banner, cited, write

TOIL = RECORDED / "toil"


def failures(job):
    return sum(attempt["outcome"] == "failed" for attempt in job["attempts"])


@pytest.mark.parametrize(
    ("recording", "text", "failed"),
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
def test_toil_cause_is_never_the_wrapper(job, recording, text, failed):
    found = job(TOIL / recording)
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
    assert found["cause"]["id"] != "toil.lost-chained-job"
    assert any(note.endswith("hides the first failure; that is the cause given here") for note in found["notes"])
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
    ("lines", "ending", "cause"),
    [
        (10, banner(" DUE TO TIME LIMIT"), "slurm.time-limit"),
        (None, f"{TRACEBACK}OSError: no out.hal\n", "plain.python-error"),
    ],
)
def test_a_toil_leader_may_die_itself(one, lines, ending, cause):
    found = one("".join((TOIL / "success-9.6/toil.log").read_text().splitlines(keepends=True)[:lines]) + ending)
    assert (found["outcome"], found["cause"]["id"]) == ("failed", cause)


TASK = "'align' kind-align/instance-x1y2z3w4"
START = "Running Toil version 9.6.0-abc on host node1.\n"
GAVE_UP = f"Job {TASK} v9 is completely failed\nFinished toil run with 1 failed jobs.\n"
TASK_FAILED = "srun: error: node-4: task 0: Exited with exit code 1\n"


def block(text):
    quoted = "".join(f"\t{line}\n" for line in text.splitlines())
    return f'Log from job "kind-align/instance-x1y2z3w4" follows:\n=========>\n{quoted}<=========\n'


def failed_attempt(version, exception=None, reason="None"):
    text = f"Issued job {TASK} v{version} with job batch system ID: {version} and cores: 1\n"
    text += f"Job failed with exit value 1: {TASK} v{version}\nExit reason: {reason}\n"
    if exception:
        text += f"The job seems to have left a log file, indicating failure: {TASK} v{version + 1}\n"
        text += block(f"{TRACEBACK}{exception}")
    return text


def left_by_scheduler(text):
    return f"The batch system left a non-empty file /work/x.err.log:\n{block(text)}"


@pytest.mark.parametrize(
    ("after", "cause"),
    [
        (left_by_scheduler(TASK_FAILED) + GAVE_UP, "plain.python-error"),
        (left_by_scheduler(banner(who="STEP 51.0")) + GAVE_UP, "plain.python-error"),
        (GAVE_UP + TASK_FAILED, "plain.python-error"),
        (left_by_scheduler(banner(" DUE TO TIME LIMIT")) + GAVE_UP, "slurm.time-limit"),
    ],
)
def test_only_what_the_scheduler_did_outranks_the_workers_exception(one, after, cause):
    assert one(START + failed_attempt(1, "KeyError: 'x'") + after)["cause"]["id"] == cause


@pytest.mark.parametrize(("answer", "cause"), [("doubled", "plain.python-error"), ("increased", "toil.memory-limit")])
def test_a_limit_that_toil_lifted_gives_way_to_the_next_failure(one, answer, cause):
    lifted = f"We have {answer} the memory of the failed job {TASK} v2 to 4294967296 bytes\n"
    log = START + failed_attempt(1, reason="MEMLIMIT") + lifted + failed_attempt(3, "ValueError: no") + GAVE_UP
    assert one(log)["cause"]["id"] == cause


@pytest.mark.parametrize("first_ending", [GAVE_UP, banner(" DUE TO TIME LIMIT")])
@pytest.mark.parametrize("names", ["ab", "ba"])
def test_a_restart_in_a_second_file_has_the_last_word(job, tmp_path, names, first_ending):
    first = START + failed_attempt(1, "KeyError: 'x'") + failed_attempt(3, "KeyError: 'x'") + first_ending
    second = START + failed_attempt(6, "ValueError: no") + GAVE_UP
    found = job(write(tmp_path, {f"{names[0]}.log": first, f"{names[1]}.log": second}))
    assert (failures(found), cited(found).strip()) == (3, "ValueError: no")
    assert "The run was restarted" in found["notes"]


@pytest.mark.parametrize("folder", ["", "batch/"])
def test_the_schedulers_files_belong_to_the_run(job, tmp_path, folder):
    name = f"{folder}toil_0a1b2c3d-0a1b-0a1b-0a1b-0a1b2c3d4e5f.1.51.err.log"
    files = {"toil.log": START + failed_attempt(1, reason="KILLED") + GAVE_UP, name: banner(" DUE TO TIME LIMIT")}
    found = job(write(tmp_path, files))
    assert (found["system"], found["cause"]["id"], found["cause"]["file"]) == ("toil", "slurm.time-limit", name)
    assert found["attempts"][0]["job"] == "51"


@pytest.mark.parametrize("recording", ["flaky-9.6", "cause-changes-9.6", "restart-same-files-5.11", "sigkill-5.11"])
def test_a_log_that_was_rotated_at_any_record_reads_as_the_whole(job, tmp_path, recording):
    def analysis(found):
        attempts = [(a["task"], a["number"], a["outcome"], (a["cause"] or {}).get("id")) for a in found["attempts"]]
        return found["outcome"], (found["cause"] or {}).get("text"), attempts

    lines = (TOIL / recording / "toil.log").read_text().splitlines(keepends=True)
    whole = analysis(job(TOIL / recording / "toil.log"))
    end = max(index for index, line in enumerate(lines) if line.startswith("Finished toil run"))
    for cut in (index for index in range(4, end + 1) if not lines[index].startswith(("\t", "=", "<", "Exit reason"))):
        halves = {"toil.log.1": "".join(lines[:cut]), "toil.log": "".join(lines[cut:])}
        assert analysis(job(write(tmp_path, halves))) == whole, lines[cut]


@pytest.mark.parametrize("start", ["Finished toil run", "FailedJobsException: ", "Log from job \"'", "=========>"])
def test_the_end_of_a_leaders_output_is_enough(one, start):
    lines = (SAMPLES / "toil-run/stderr.txt").read_text().splitlines(keepends=True)
    first = max(index for index, line in enumerate(lines) if start in line)
    assert one("".join(lines[first:]))["cause"]["id"] == "plain.python-error"


def test_an_excerpt_may_start_inside_a_workers_log(one):
    tail = block(f"{TRACEBACK}KeyError: 'x'").partition("=========>\n")[2]
    tail += f"Due to failure we are reducing the remaining try count of job {TASK} v2 to 0\n"
    assert one(tail + GAVE_UP)["cause"]["line"] == 4


def test_a_rejected_submission_explains_the_leaders_crash(one):
    log = START + f"Issued job {TASK} v1 with job batch system ID: 1 and cores: 1\n"
    log += "sbatch: error: Batch job submission failed: Requested node configuration is not available\n"
    log += f"Exception in thread Thread-2:\n{TRACEBACK}subprocess.CalledProcessError: Command 'sbatch' returned 1.\n"
    assert one(f"{log}{TRACEBACK}RuntimeError: Unexpected GridEngineThread failure\n")["cause"]["line"] == 3


def test_the_last_lines_of_a_leaders_own_traceback_are_enough(one):
    lines = (TOIL / "leader-error-9.6/stderr.txt").read_text().splitlines(keepends=True)
    found = one("".join(lines[-6:]))
    assert (found["outcome"], found["cause"]["id"]) == ("failed", "toil.request-too-large")


def test_an_excerpt_with_only_the_start_of_a_workers_log_is_read(one):
    line = "\t[2026-12-25T08:52:54+0000] [MainThread] [I] [toil.worker] ---TOIL WORKER OUTPUT LOG---\n"
    assert one(line, "toil.log")["system"] == "toil"


@pytest.mark.parametrize("given", ["", "align_kind--align-instance--x1y2z3w4_v1000.log"], ids=["folder", "file"])
def test_the_log_of_a_worker_that_did_not_fail_is_read(job, logtui, tmp_path, given):
    messages = ["---TOIL WORKER OUTPUT LOG---", f"Working on job {TASK} v1", "Finished running the chain of jobs"]
    log = "".join(f"[2026-12-25T08:52:54+0000] [MainThread] [I] [toil.worker] {message}\n" for message in messages)
    path = write(tmp_path, {"align_kind--align-instance--x1y2z3w4_v1000.log": log}) / given
    found = job(path)
    assert (found["system"], found["outcome"], found["cause"]) == ("toil", "unknown", None)
    assert "Working on job" in logtui("--print", path).out


@pytest.mark.parametrize(
    ("last_line", "outcome", "cause"),
    [(banner(" DUE TO TIME LIMIT"), "failed", "slurm.time-limit"), ("aligning\n", "unknown", None)],
)
def test_a_lone_worker_that_has_no_last_words_has_not_succeeded(one, last_line, outcome, cause):
    messages = ["---TOIL WORKER OUTPUT LOG---", f"Working on job {TASK} v1"]
    log = "".join(f"[2026-12-25T08:52:54+0000] [MainThread] [I] [toil.worker] {message}\n" for message in messages)
    found = one(log + last_line, "worker.log")
    assert (found["attempts"][0]["outcome"], (found["cause"] or {}).get("id")) == (outcome, cause)


def test_a_kill_in_the_other_stream_of_the_leaders_job_ends_the_run(job, tmp_path):
    found = job(write(tmp_path, {"slurm-51.out": START, "slurm-51.err": banner(" DUE TO TIME LIMIT")}))
    assert (found["system"], found["outcome"], found["cause"]["id"]) == ("toil", "failed", "slurm.time-limit")


def exit_of(name, status):
    start = "[2026-01-05T10:00:00+0000] [MainThread] [W] [toil.leader] Job failed with exit value"
    return f"{start} {status}: '{name}' kind-{name}/instance-x1y2z3w4 v1\nExit reason: None\n"


def test_what_a_worker_printed_into_the_leaders_log_explains_only_the_next_exit(one):
    found = one("sh: 1: _toil_worker: command not found\n" + exit_of("a", 127) + exit_of("b", 1))
    assert [attempt["cause"]["id"] for attempt in found["attempts"]] == ["plain.command-not-found", "toil.unexplained"]


def test_an_exception_whose_message_is_on_the_next_line(one):
    name = "toil.batchSystems.abstractBatchSystem.InsufficientSystemResources"
    found = one(f"{name}: \nRequesting more cores than either physically available, or enforced by --maxCores\n")
    assert (found["outcome"], found["cause"]["id"]) == ("failed", "toil.request-too-large")


OUT_OF_TRIES = f"Job {TASK} v9 is completely failed\n"
CHECKPOINT = (
    "Job: kind-a/instance-b is being restarted as a checkpoint after the total failure of jobs in its subtree.\n"
)


@pytest.mark.parametrize(
    ("rest", "outcome"),
    [
        ("", "running"),
        (OUT_OF_TRIES, "failed"),
        (OUT_OF_TRIES + CHECKPOINT, "running"),
        (OUT_OF_TRIES + START, "running"),
    ],
)
def test_a_task_that_is_out_of_tries_fails_a_run_that_has_logged_no_end(one, rest, outcome):
    found = one(
        f"{START}Cactus Command: cactus js in.txt out.hal\n{failed_attempt(1, 'KeyError: 1')}{rest}", "toil.log"
    )
    assert (found["outcome"], cited(found).strip()) == (outcome, "KeyError: 1")
    assert "--restart" not in str(found)
