"""Cromwell's log and its folder of executions, together and apart."""

import shutil

import pytest

from logtui.support import limits
from tests.compose import SAMPLES, cited, write
from tests.systems.recorded_runs import gist, recorded, tries

ID = "0b1c2d3e-1111-4222-8333-444455556666"
CALL = f"cromwell-executions/qc/{ID}/call-count"


def logged(*messages):
    return "".join(f"[2025-03-04 10:00:{second:02},40] [info] {text}\n" for second, text in enumerate(messages))


@pytest.mark.parametrize(
    ("run", "expected", "attempts", "words"),
    [
        ("success", ("succeeded", None), "1s", ""),
        ("retry-recovers", ("succeeded", None), "1f 2s", ""),
        ("mid-run", ("running", None), "1r", ""),
        ("task-fails", ("failed", "plain.python-error"), "1f 1s", "hg38.fa"),
        ("standard-log-format", ("failed", "plain.python-error"), "1f", "hg38.fa"),
        ("scatter-one-fails", ("failed", "plain.python-error"), "1s 1s 1f", "'NA'"),
        ("retries-exhausted", ("failed", "plain.unknown-error"), "1f 2f 3f", "not in gzip format"),
        ("dispatched-submit-fails", ("failed", "plain.command-not-found"), "1f", "qsub-not-installed"),
        ("dispatched-job-lost", ("failed", "cromwell.task-killed"), "1f", "assuming external kill"),
        ("sigkill", ("failed", "cromwell.task-killed"), "1f", "terminated the job"),
        ("missing-output", ("failed", "cromwell.output-missing"), "1s", "summary.tsv"),
        ("missing-input-file", ("failed", "cromwell.file-not-localized"), "", "reads.fq"),
        ("bad-inputs", ("failed", "cromwell.input-missing"), "", "qc.reads"),
        ("syntax-error", ("failed", "cromwell.invalid-workflow"), "", "Unexpected symbol"),
        ("aborted-sigterm", ("failed", "cromwell.aborted"), "1f", "Aborting workflow"),
    ],
)
def test_a_recorded_run_is_one_job(job, run, expected, attempts, words):
    found = job(recorded("cromwell") / run)
    assert (found["system"], gist(found), tries(found)) == ("cromwell", expected, attempts)
    assert not words or words in cited(found)


def test_the_cause_is_in_the_tasks_own_stderr_whichever_part_is_given(job):
    run = SAMPLES / "cromwell-run"
    for path in (run, run / "cromwell.log", run / "cromwell-executions"):
        assert job(path)["cause"]["file"].endswith("call-count/shard-2/attempt-2/execution/stderr")


def test_the_log_alone_gives_the_error_that_it_quotes(job, tmp_path):
    found = job(shutil.copy(recorded("cromwell") / "task-fails/cromwell.log", tmp_path))
    assert found["cause"]["text"].startswith("FileNotFoundError")


def test_cromwells_remarks_and_the_commands_that_it_echoes_are_never_the_cause(one):
    failed = f"Workflow {ID} failed (during ExecutingWorkflowState): Job qc.count:NA:1 exited with return code 1 which"
    text = logged(
        f"WorkflowManagerActor Starting workflow {ID}",
        "WorkflowExecutionActor-0b1c2d3e [0b1c2d3e]: Starting calls: qc.count:0:1",
        "LocalJobExecutionActor [0b1c2d3eqc.count:NA:1]: set -e\ntest -f a || echo 'ERROR: no such file'",
        f"WorkflowManagerActor {failed}\nCheck the content of stderr for potential additional information: /stderr.",
        f"WorkflowManagerActor WorkflowActor-{ID} is in a terminal state: WorkflowFailedState",
    )
    assert gist(one(text)) == ("failed", "cromwell.task-failed")


def test_a_log_in_a_folder_beside_the_executions_is_the_same_job(job, tmp_path):
    run = shutil.copytree(SAMPLES / "cromwell-run", tmp_path / "run")
    (run / "logs").mkdir()
    (run / "cromwell.log").rename(run / "logs/run.out")
    assert (job(run)["status"], tries(job(run))) == ("Failed", "1s 1s 1f 2f")


def test_without_its_log_a_run_is_never_a_success(job, tmp_path):
    assert job(write(tmp_path, {f"{CALL}/execution/rc": "0\n"}))["outcome"] == "unknown"


def test_a_status_with_no_word_of_why_is_the_cause(job, tmp_path):
    found = job(write(tmp_path, {f"{CALL}/count-rc.txt": "137", f"{CALL}/count-stderr.log": ""}))
    assert (found["outcome"], found["cause"]["detail"]) == ("failed", "exit status 137 (SIGKILL); in count")


def test_without_its_log_a_runs_failure_is_not_sure(job, tmp_path):
    files = {f"{CALL}/execution/rc": "1", f"{CALL}/execution/stderr": "OSError: No space left on device\n"}
    assert job(write(tmp_path, files))["cause"]["confidence"] == "medium"


def test_a_status_that_the_workflow_accepts_is_no_failure(job, tmp_path):
    log = logged(
        f"WorkflowManagerActor: Starting workflow {ID}",
        "SingleWorkflowRunnerActor workflow finished with status 'Succeeded'.",
    )
    found = job(write(tmp_path, {"run.log": log, f"{CALL}/execution/rc": "1", f"{CALL}/execution/stderr": "Error: no"}))
    assert (gist(found), found["notes"]) == (("succeeded", None), ["The run ignored the failure of 1 task: count"])


def test_a_tasks_own_files_are_no_jobs(job, tmp_path):
    files = {f"{CALL}/execution/{name}": "Error: no\n" for name in ("stderr", "tool.log", "results/deep/step.log")}
    assert len(job(write(tmp_path, {**files, f"{CALL}/execution/rc": "1"}))["files"]) == 2


def test_a_servers_log_is_read_as_the_workflow_that_failed_last(one):
    other = ID.replace("0b", "9f")
    found = one(
        logged(
            *(f"WorkflowManagerActor: Starting workflow {each}" for each in (ID, other)),
            f"WorkflowManagerActor: Workflow {ID} failed (during ExecutingWorkflowState): java.io.IOException: Quota",
            f"WorkflowManagerActor: Workflow actor for {other} completed with status 'Succeeded'.",
        )
    )
    assert (found["id"], found["cause"]["detail"]) == (ID, "Quota")
    assert "1 other job" in found["notes"][0]


def test_a_tree_beyond_the_limit_says_that_not_all_was_read(logtui, monkeypatch):
    monkeypatch.setattr(limits, "TREE_FILES", 3)
    assert "Only the first 3 files of its tasks were read" in logtui(SAMPLES / "cromwell-run", "--summary").out
