"""One table settles what the output, a run and a scheduler say, in every system."""

from itertools import product

import pytest

from logtui.model import Outcome
from logtui.verdict.facts import Authority, Finality, Statement
from logtui.verdict.precedence import settle
from tests.compose import GOOD_LOG, TRACEBACK, WORK, banner, cited, restore_log, session, write

CRASH = f"{TRACEBACK}ValueError: bad header\n"
SNAKEMAKE = "Building DAG of jobs...\nrule all:\n    jobid: 0\nFinished job 0.\n1 of 1 steps (100%) done\n"
TOIL = "[2025-01-09T03:00:00+0000] [MainThread] [I] [toil] Running Toil version 9.6.0-abc on host node1.\n"
BUILDKITE = "~~~ Running commands\n"
SUCCESSES = {
    "build.log": "Finished: SUCCESS\n",
    "ci.log": "Job succeeded\n",
    "agent.log": f"{BUILDKITE}~~~ Running global pre-exit hook\n",
    "restore.log": GOOD_LOG,
    "run.txt": SNAKEMAKE,
    "job.o4411": "   Resource Usage on 2025-01-09 10:11:12:\n   Job Id:  4411.site-pbs\n   Exit Status:        0\n",
}
KILLS = {
    "slurm.time-limit": banner(" DUE TO TIME LIMIT"),
    "pbs.time-limit": "=>> PBS: job killed: walltime 3627 exceeded limit 3600\n",
    "lsf.time-limit": "TERM_RUNLIMIT: job killed after reaching LSF run time limit.\n",
}
UNFINISHED = {
    "app.log": WORK,
    "agent.log": BUILDKITE + WORK,
    "restore.log": GOOD_LOG.partition("Restore finished")[0].rpartition("\n")[0] + "\n",
    "toil.log": TOIL,
    "run.txt": "Building DAG of jobs...\nrule all:\n    jobid: 0\n",
    "nextflow.txt": "N E X T F L O W  ~  version 24.10.2\n",
}


def test_a_job_succeeds_only_if_someone_says_so_and_only_its_own_output_disagrees():
    for first, second in product(product(Authority, Outcome), repeat=2):
        if settle([Statement(*first), Statement(*second)]).outcome is Outcome.SUCCEEDED and first[0] <= second[0]:
            assert Outcome.SUCCEEDED in (first[1], second[1])
            assert all(who <= Authority.OUTPUT for who, what in (first, second) if what is Outcome.FAILED)


@pytest.mark.parametrize("name", SUCCESSES)
def test_a_success_counts_only_if_nothing_after_it_says_otherwise(one, name):
    assert one(SUCCESSES[name], name)["outcome"] == "succeeded"
    found = one(SUCCESSES[name] + CRASH, name)
    assert (found["outcome"], cited(found)) == ("failed", "ValueError: bad header")


@pytest.mark.parametrize("name", SUCCESSES)
def test_an_error_that_is_got_past_leaves_a_success_alone(one, name):
    assert one(f"{SUCCESSES[name]}rm: cannot remove 'x': No such file or directory\n", name)["outcome"] == "succeeded"


@pytest.mark.parametrize("kill", KILLS)
@pytest.mark.parametrize("name", UNFINISHED)
def test_a_schedulers_kill_counts_in_any_log(one, name, kill):
    found = one(UNFINISHED[name] + KILLS[kill], name)
    assert (found["outcome"], found["cause"]["id"]) == ("failed", kill)


@pytest.mark.parametrize("name", [name for name in SUCCESSES if name != "restore.log"])
def test_a_kill_in_the_other_stream_overrules_a_logs_success(job, tmp_path, name):
    found = job(write(tmp_path, {"a.out": SUCCESSES[name], "a.err": KILLS["pbs.time-limit"]}))
    assert (found["outcome"], found["cause"]["id"]) == ("failed", "pbs.time-limit")


def test_a_crash_beside_a_runs_success_leaves_the_outcome_open(job, tmp_path):
    found = job(write(tmp_path, {"run.log": SNAKEMAKE, "run.err": CRASH}))
    assert (found["outcome"], found["cause"]["file"]) == ("unknown", "run.err")
    assert "run.err ends in a crash" in found["notes"][0]


def test_a_requeue_in_the_other_stream_came_before_a_runs_success(job, tmp_path):
    assert job(write(tmp_path, {"a.out": SNAKEMAKE, "a.err": banner(" DUE TO PREEMPTION")}))["outcome"] == "succeeded"


@pytest.mark.parametrize("noise", ["fatal: not a git repository", "hook: line 4: 2211 Killed  sleep 1000"])
def test_a_noisy_clean_up_fails_no_build(one, noise):
    assert one(f"{SUCCESSES['agent.log']}{noise}\n")["outcome"] == "succeeded"


def test_a_build_whose_last_hook_has_started_is_not_yet_over(tmp_path):
    with session(write(tmp_path, {"agent.log": SUCCESSES["agent.log"]}) / "agent.log") as opened:
        assert opened.job.settling_seconds == Finality.MAY_GO_ON.value


@pytest.mark.parametrize("status", [0, 1])
def test_a_scripts_own_echo_is_no_epilogue(one, status):
    assert one(f"PBS Epilogue follows\nJob ID: 4411.pbs01\nExit Status: {status}\n{WORK}")["outcome"] == "unknown"


def test_an_epilogues_own_lines_are_no_suspects(one):
    heading = "   Resource Usage on 2025-01-09 10:11:12:\n   Job Id:  4411.site-pbs\n   Project:     ab12\n"
    found = one(f"step 1 of 2\nstep 2 of 2\n{heading}   Exit Status:        137\n")
    assert (found["cause"]["id"], [each["line"] for each in found["suspects"]]) == ("pbs.exited", [])


def test_a_restore_that_failed_before_the_kill_is_still_the_cause(one):
    assert one(restore_log() + KILLS["slurm.time-limit"], "restore.log")["cause"]["id"] == "criu.file-size-changed"


@pytest.mark.parametrize(
    "files",
    [
        {"slurm-5.out": CRASH, "sacct.txt": "JobID|State|ExitCode\n5|COMPLETED|0:0\n"},
        {"a.out": f"{CRASH}\n---\nSender: LSF System <a>\nSubject: Job 5: <a> Done\nSuccessfully completed.\n"},
        {"a.o5": CRASH + SUCCESSES["job.o4411"]},
    ],
    ids=["slurm", "lsf", "pbs"],
)
def test_a_crash_that_a_scheduler_overrules_is_shown(job, tmp_path, files):
    found = job(write(tmp_path, files))
    assert (found["outcome"], found["suspects"][0]["text"]) == ("succeeded", "ValueError: bad header")
    assert any(note.startswith("The script went on after") for note in found["notes"])


@pytest.mark.parametrize(
    ("output", "errors"),
    [
        ("a.out", "a.error"),
        ("output.out", "error.err"),
        ("stdout.txt", "stderr.txt"),
        ("out_77.txt", "err_77.txt"),
        ("a.output.77.log", "a.errors.77.log"),
        ("a.log", "a.err"),
        ("77.pbs01.OU", "77.pbs01.ER"),
        ("o.4411", "e.4411"),
        ("a_stdout_7.log", "a_stderr_7.log"),
    ],
)
def test_output_and_errors_are_one_job_whatever_they_are_called(job, tmp_path, output, errors):
    assert job(write(tmp_path, {output: WORK, errors: CRASH}))["cause"]["file"] == errors


@pytest.mark.parametrize(
    "names",
    [("a.out", "b.err"), ("out_7.log", "err_8.log"), ("outliers.log", "errata.log"), ("access.log", "error.log")],
)
def test_other_logs_are_not_paired(jobs, tmp_path, names):
    assert len(jobs(write(tmp_path, dict.fromkeys(names, CRASH)))) == 2
