"""The cause and the attempts of a Slurm job."""

import pytest

from tests.compose import SAMPLES, TRACEBACK, WORK, banner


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


EPILOGUE = """
Job ID: 51
Cluster: north
User/Group: ops/ops
State: {state}
Nodes: 1
Cores per node: 8
CPU Utilized: 00:10:02
CPU Efficiency: 12.51% of 01:20:08 core-walltime
Job Wall-clock time: 00:10:01
Memory Utilized: 15.9 GB
Memory Efficiency: 99.4% of 16.00 GB
ExitCode=0:125
"""


def epilogue_of(state):
    return EPILOGUE.format(state=f"{state} (exit code {int(state == 'FAILED')})")


@pytest.mark.parametrize("opening", ["start\n", "Job ID: 51\n"])
@pytest.mark.parametrize(
    ("ending", "state", "cause"),
    [
        ("slurmstepd: error: Detected 1 oom_kill event in StepId=51.batch.\n", "OUT_OF_MEMORY", "slurm.out-of-memory"),
        ("srun: error: node-4: task 2: Out Of Memory\n", "FAILED", "slurm.out-of-memory"),
        (banner(" DUE TO PREEMPTION"), "PREEMPTED", "slurm.preempted"),
        (banner(" DUE TO NODE FAILURE"), "NODE_FAIL", "slurm.node-failure"),
        (f"{TRACEBACK}KeyError: 'x'\n", "FAILED", "plain.python-error"),
        (f"{TRACEBACK}KeyError: 'x'\n", "COMPLETED", "plain.python-error"),
    ],
)
def test_a_clusters_epilogue_is_neither_progress_nor_a_new_attempt(one, opening, ending, state, cause):
    found = one(opening + WORK + ending + epilogue_of(state), "slurm-51.out")
    assert (found["outcome"], found["cause"]["id"], len(found["attempts"])) == ("failed", cause, 1)
    assert found["cause"]["text"] in ending


@pytest.mark.parametrize(
    ("state", "cause"),
    [
        ("OUT_OF_MEMORY", "slurm.out-of-memory"),
        ("TIMEOUT", "slurm.time-limit"),
        ("NODE_FAIL", "slurm.node-failure"),
        ("PREEMPTED", "slurm.preempted"),
        ("CANCELLED", "slurm.cancelled"),
        ("FAILED", "slurm.script-failed"),
    ],
)
def test_the_state_in_an_epilogue_shows_a_failure_that_no_other_line_does(one, state, cause):
    found = one(epilogue_of(state), "align.out")
    assert (found["outcome"], found["cause"]["id"]) == ("failed", cause)


@pytest.mark.parametrize("epilogue", ["", epilogue_of("PREEMPTED")])
@pytest.mark.parametrize("opening", ["start\n", "Job ID: 51\n"])
def test_every_requeue_is_found_however_little_it_printed(one, opening, epilogue):
    runs = [opening + banner(" DUE TO PREEMPTION", time=f"2025-01-09T0{hour}:00:00") + epilogue for hour in (3, 4)]
    length = runs[0].count("\n")
    starts = [attempt["start"]["line"] for attempt in one("".join(runs) + opening)["attempts"]]
    assert starts == [1, length + 1, 2 * length + 1]
