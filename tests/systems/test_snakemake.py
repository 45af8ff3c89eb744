"""Snakemake runs, most of them recorded: the real error behind each failed job, and what is around a run."""

import os
import shutil
from datetime import datetime

import pytest

from logtui.support import limits
from logtui.verdict.facts import Finality
from tests.compose import (
    ODDLY_NAMED_RUN,
    RECORDED,
    SAMPLES,
    TRACEBACK,
    WORK,
    append,
    archive,
    banner,
    cited,
    logs_of,
    session,
    write,
)

RUNS = RECORDED / "snakemake"
CRASH = f"{TRACEBACK}ValueError: no reads\n"
OOM = "slurmstepd: error: Detected 1 oom_kill event in StepId=51.batch. Some of the step tasks have been OOM Killed.\n"
START = "Building DAG of jobs...\nJob stats:\n\n"
START += "[Mon Feb 13 10:02:11 2023]\nrule fit:\n    jobid: 1\n    wildcards: site=a\n\n"
DONE = "[Mon Feb 13 10:09:40 2023]\nFinished job 1.\n2 of 2 steps (100%) done\n"
GAVE_UP = "Exiting because a job execution failed. Look above for error message\n"
OWN_LOG = ".snakemake/log/2023-02-13T100209.114023.snakemake.log"


def error_block(log="", script="fit a", after=""):
    log_field = f"    log: {log} (check log file(s) for error details)\n" if log else ""
    shell = f"    shell:\n        {script}\n        (command exited with non-zero exit code)\n"
    return f"[Mon Feb 13 10:09:40 2023]\nError in rule fit:\n    jobid: 1\n{log_field}{shell}{after}\n"


@pytest.mark.parametrize(
    ("name", "file", "line"),
    [
        ("v7-local-no-log-directive", "snakemake.stderr", "FileNotFoundError"),
        ("v7-local-show-failed-logs", "logs/count/S1.log", "featureCounts: command not found"),
        ("v7-slurm-log-holds-error", "logs/count/S2.log", "ValueError"),
        ("v7-slurm-oom", ".snakemake/slurm_logs/rule_count/58.log", "oom-kill event"),
        ("v9-slurm-oom", ".snakemake/slurm_logs/rule_count/S1/62.log", "oom-kill event"),
        ("v9-local-missing-output", "snakemake.stderr", "MissingOutputException"),
        ("v7-run-block", "snakemake.err", "KeyError in file"),
        ("v8-run-block", "snakemake.err", "KeyError in file"),
        ("v7-message", "logs/", "JSONDecodeError"),
        ("v7-group", "logs/", "nosuchtool: command not found"),
        ("v9-group", "logs/", "nosuchtool: command not found"),
        ("v8-cluster", "slurm-", "ZeroDivisionError"),
        ("v8-silent", "snakemake.err", "Error in rule work:"),
        ("v8-syntax", "snakemake.err", "Expected name or colon"),
        ("v8-input-function", "snakemake.err", "KeyError: 'a'"),
        ("v7-missing-input", "snakemake.err", "MissingInputException"),
        ("v7-missing-rule", "snakemake.err", "No rule to produce zzz"),
        ("v7-locked", "snakemake.err", "Directory cannot be locked"),
        ("v7-conda", "snakemake.err", "conda: command not found"),
        ("v8-onsuccess", "snakemake.err", "nosuchmail: command not found"),
        ("v8-sigint", "snakemake.err", "Terminating processes on user request"),
        ("v8-sigterm", "snakemake.err", "Will exit after finishing"),
    ],
)
def test_a_working_folder_is_one_job_with_the_real_error_as_its_cause(job, name, file, line):
    found = job(RUNS / name)
    assert (found["system"], found["outcome"], found["cause"]["file"][: len(file)]) == ("snakemake", "failed", file)
    assert line in cited(found)


@pytest.mark.parametrize("name", ["v9-local-retry-succeeds", "v8-fixed"])
def test_a_failure_that_a_retry_or_a_later_run_got_past_is_no_cause(job, name):
    found = job(RUNS / name)
    assert (found["outcome"], found["cause"]) == ("succeeded", None)


@pytest.mark.parametrize("path", [SAMPLES / "snakemake-run", RUNS / "v8-keepgoing"], ids=lambda path: path.name)
def test_jobs_that_fail_side_by_side_each_have_their_own_error_rule_and_wildcards(job, path):
    found = job(path)
    causes = [found["cause"], *found["other_causes"]]
    assert len({cause["title"] for cause in causes}) == len(found["episodes"]) == 2
    assert {cause["detail"].rpartition("in ")[2] for cause in causes} == {each["name"] for each in found["episodes"]}


def test_jobs_that_all_print_an_error_before_any_is_reported_are_all_explained(one):
    starts = "".join(START.partition("\n\n")[2].replace("jobid: 1", f"jobid: {n}") for n in range(2, 13))
    failures = "".join(error_block().replace("jobid: 1", f"jobid: {n}") for n in range(1, 13))
    found = one(START + starts + "OSError: No space left on device\n" * 12 + failures + GAVE_UP)
    assert [attempt["cause"]["id"] for attempt in found["attempts"]] == ["plain.disk-full"] * 12


def test_a_word_of_trouble_in_a_jobs_names_is_no_error(tmp_path):
    text = START.replace("rule fit", "rule error").replace("site=a", "site=ERROR").rstrip()
    with session(write(tmp_path, {"run.err": f"{text}\n"})) as opened:
        assert list(opened.snapshot.logs["run.err"].errors) == []


def test_each_attempt_has_its_slurm_log_and_only_the_last_the_rules(job):
    found = job(RUNS / "v7-slurm-log-holds-error")
    attempts = [
        (attempt["number"], attempt["job"], attempt["log"]) for attempt in found["attempts"] if attempt["episode"]
    ]
    assert attempts == [(1, "59", ".snakemake/slurm_logs/rule_count/59.log"), (2, "60", "logs/count/S2.log")]
    assert (found["other_causes"], found["episodes"][0]["story"]) == ([], "jobid 2 · failed 2 times")
    assert "A retry writes over its rule's log, so only the last try's is left" in found["notes"]


@pytest.mark.parametrize(
    ("text", "rule", "line", "detail"),
    [
        ("NameError in line 3 of /w/Snakefile:\nname 'A' is not defined\n", "exception", 2, "line 3 of /w/Snakefile"),
        ("KeyError in file /w/Snakefile, line 3:\n'sites'\n", "exception", 1, "'sites'"),
        ("WildcardError in line 3 of /w/Snakefile:\nNo values given for wildcard:\n'site'\n", "exception", 2, "'site'"),
        ("WorkflowError in line 3 of /w/a.smk:\n'Params' object has no attribute 'a'\n", "exception", 2, "'Params'"),
        ("WorkflowError:\nNo site is listed\nA site cannot be empty\n", "unknown-error", 2, "cannot be empty"),
        (
            "CreateCondaEnvironmentException:\nCould not create conda environment from a.yaml:\nCommand:\n"
            "conda env create --file a.yaml\nOutput:\nThe channel labs does not exist\n",
            "conda-failed",
            6,
            "a.yaml",
        ),
    ],
)
def test_an_exceptions_message_is_cited_and_its_heading_words_it(one, text, rule, line, detail):
    found = one(text)
    assert (found["outcome"], found["cause"]["id"], found["cause"]["line"]) == ("failed", f"snakemake.{rule}", line)
    assert detail in found["cause"]["detail"]


def side_by_side(printed, *, script="", after_fit="", after_draw=""):
    """A run in which `fit` fails without a word, and then `draw`."""
    start = START.partition("\n\n")[2]
    block = error_block(script=script or "true", after=after_draw)
    start, block = (each.replace("rule fit", "rule draw").replace("jobid: 1", "jobid: 2") for each in (start, block))
    return START + start + printed + error_block(script="test -s a.csv", after=after_fit) + block + GAVE_UP


def reasons(found):
    return [attempt["cause"]["id"].partition(".")[2] for attempt in found["attempts"]]


COPY = "/w/.snakemake/scripts/tmpa1b2c3d4.draw.py"
COPY_FAILED = "\nRuleException:\nCalledProcessError in line 4 of /w/Snakefile:\n"
COPY_FAILED += f"Command 'set -euo pipefail;  python {COPY}' returned non-zero exit status 1.\n"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (side_by_side(CRASH, script="python bin/run.py"), ["job-failed", "python-error"]),
        (side_by_side(CRASH.replace("run.py", COPY), after_draw=COPY_FAILED), ["job-failed", "python-error"]),
        (side_by_side("bash: ink: command not found\n", script="cat b | ink"), ["job-failed", "command-not-found"]),
        (side_by_side(CRASH), ["python-error", "job-failed"]),
        (
            side_by_side("", after_fit="\nRuleException:\nValueError in line 4 of /w/Snakefile:\ntoo few sites\n"),
            ["exception", "job-failed"],
        ),
    ],
)
def test_shared_output_goes_to_the_job_that_it_is_tied_to_and_to_no_other(one, text, expected):
    found = one(text)
    assert (reasons(found), len(found["other_causes"])) == (expected, 1)
    assert sum("Error in rule" in quote["text"] for quote in found["cause"]["chain"]) == 1


@pytest.mark.parametrize(
    ("text", "confidence"),
    [
        (side_by_side(CRASH), "medium"),
        (side_by_side(CRASH, script="python bin/run.py"), "high"),
        (side_by_side(CRASH * 2), "high"),
        (side_by_side(CRASH, after_fit="\nOSError: No space left on device\n"), "high"),
    ],
    ids=["either's", "named", "both alike", "each its own"],
)
def test_shared_output_that_only_the_order_ties_to_a_job_is_not_sure(one, text, confidence):
    assert one(text)["cause"]["confidence"] == confidence


def test_what_snakemake_prints_after_a_jobs_exception_is_not_its_reason(one):
    after = f"{COPY_FAILED}{CRASH}Will exit after finishing currently running jobs.\n"
    found = one(START + error_block(after=after))
    assert (found["outcome"], cited(found), found["other_causes"]) == ("failed", "Error in rule fit:", [])


def test_an_old_versions_notice_of_its_exit_is_no_sigterm_if_a_job_failed(one):
    ending = "Will exit after finishing currently running jobs.\nExiting because a job execution failed.\n"
    assert one(START + CRASH + ending)["cause"]["id"] == "plain.python-error"


def test_a_copied_log_stands_in_for_the_file(one):
    found = one((RUNS / "v7-local-show-failed-logs/snakemake.stderr").read_text())
    assert "featureCounts: command not found" in cited(found)


def test_a_copied_cluster_log_holds_no_events_of_the_runs(one):
    inner = START.replace("jobid: 1", "jobid: 0") + CRASH + error_block().replace("jobid: 1", "jobid: 0") + GAVE_UP
    found = one(START + error_block("a.log", after=f"Logfile a.log:\n{'=' * 20}\n{inner}{'=' * 20}\n"))
    assert (found["outcome"], len(found["attempts"]), cited(found)) == ("running", 1, "ValueError: no reads")


def test_the_runs_own_log_leads_to_the_rules_log_from_its_hidden_folder(job):
    (log,) = (RUNS / "v7-slurm-log-holds-error/.snakemake/log").iterdir()
    assert job(log)["cause"]["file"] == "logs/count/S2.log"


def test_without_standard_error_a_note_says_where_the_reason_went(job, tmp_path):
    shutil.copytree(RUNS / "v7-local-no-log-directive/.snakemake", tmp_path / ".snakemake")
    found = job(tmp_path)
    assert (cited(found), "standard error" in found["notes"][0]) == ("Error in rule count:", True)


@pytest.mark.parametrize("path", ["../secret.log", "{}/secret.log", "logs/../../secret.log"])
def test_a_log_outside_the_folder_is_not_read(job, tmp_path, path):
    path = path.format(tmp_path)
    write(tmp_path, {"secret.log": CRASH, f"run/{OWN_LOG}": START + error_block(path) + GAVE_UP})
    found = job(tmp_path / "run")
    assert (cited(found), found["notes"]) == (
        "Error in rule fit:",
        [f"The reason may be in {path}, which is not in the folder that was given"],
    )


@pytest.mark.parametrize("name", ["slurm-77001.out", "logs/fit/a-77001.err", "results/slurm_logs/fit.e77001"])
def test_a_cluster_jobs_output_is_found_by_its_id(jobs, tmp_path, name):
    submitted = "Submitted job 1 with external jobid 'Submitted batch job 77001'.\n"
    files = {OWN_LOG: START + submitted + error_block() + GAVE_UP, name: CRASH, "logs/a-770011.err": "MemoryError\n"}
    found, unrelated = jobs(write(tmp_path, files))
    assert (logs_of(found), found["attempts"][0]["job"], cited(found)) == ([name], "77001", "ValueError: no reads")
    assert unrelated["id"] == "a-770011.err"


def test_a_slurm_status_is_the_cause_if_the_slurm_log_is_not_there(one):
    block = error_block().replace(
        "    jobid", "    message: SLURM-job '62' failed, SLURM status is: 'TIMEOUT'\n    jobid"
    )
    assert one(START + block + GAVE_UP)["cause"]["id"] == "snakemake.job-time-limit"


def test_a_rules_script_is_no_evidence(one):
    script = '\nfit a || echo "ERROR: No space left on device"\n'
    command = f"RuleException:\nCalledProcessError in file /w/Snakefile, line 4:\nCommand 'set -euo pipefail; {script}"
    found = one(f"{START}{script}{command}' returned non-zero exit status 1.\n{error_block(script=script)}{GAVE_UP}")
    assert (cited(found), found["suspects"]) == ("Error in rule fit:", [])


def test_an_archive_keeps_the_hidden_logs(job, tmp_path):
    folder = RUNS / "v9-slurm-oom"
    members = {str(path.relative_to(RUNS)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}
    assert job(archive(tmp_path / "run.tar.gz", members))["cause"]["id"] == "slurm.out-of-memory"


@pytest.mark.parametrize("later", ["Unlocking working directory.\n", f"{START}This was a dry-run (flag -n).\n", ""])
def test_a_later_launch_that_ran_nothing_does_not_hide_the_run(job, tmp_path, later):
    files = {OWN_LOG: START + CRASH + error_block() + GAVE_UP, OWN_LOG.replace("T10", "T11"): later}
    assert cited(job(write(tmp_path, files))) == "ValueError: no reads"


def test_a_later_launch_that_left_no_log_of_its_own_is_the_latest_run(job, tmp_path):
    write(tmp_path, {OWN_LOG: START + DONE, "run.err": "SyntaxError in file /w/Snakefile, line 4:\nExpected a colon\n"})
    os.utime(tmp_path / OWN_LOG, (0, 0))
    assert job(tmp_path)["cause"]["title"] == "The workflow raised SyntaxError"


@pytest.mark.parametrize(
    ("text", "outcome", "line"),
    [
        (START + DONE + "copying results\n", "succeeded", None),
        (START + DONE + OOM, "succeeded", None),
        (START + DONE + CRASH, "failed", "ValueError"),
        (START + DONE + banner(" DUE TO TIME LIMIT"), "failed", "TIME LIMIT"),
        (START + CRASH, "running", None),
        (
            START + banner(" DUE TO TIME LIMIT") + "Will exit after finishing currently running jobs.\n",
            "failed",
            "TIME LIMIT",
        ),
        (START + banner(" DUE TO TIME LIMIT") + error_block() + GAVE_UP, "failed", "TIME LIMIT"),
        (START + CRASH + error_block() + GAVE_UP + banner(" DUE TO TIME LIMIT"), "failed", "ValueError"),
        (START + "bash: line 1: 301 Killed   fit a\n" + error_block() + GAVE_UP + OOM, "failed", "oom_kill"),
        (START + CRASH + error_block() + GAVE_UP + START + DONE, "succeeded", None),
        (START + WORK + START + CRASH + error_block() + GAVE_UP, "failed", "ValueError"),
    ],
)
def test_a_run_inside_a_slurm_job(one, text, outcome, line):
    found = one(text, "slurm-51.out")
    assert (found["id"], found["outcome"], found["cause"] and line in cited(found)) == ("51", outcome, line and True)


def test_a_traceback_while_jobs_run_is_a_suspect_unless_it_is_snakemakes_own(one):
    found = one(START + CRASH)
    assert (found["outcome"], found["cause"], found["suspects"][0]["text"]) == ("running", None, "ValueError: no reads")
    found = one(START + CRASH.replace("run.py", "/opt/site-packages/snakemake/__init__.py"))
    assert (found["outcome"], cited(found)) == ("failed", "ValueError: no reads")


def test_the_wrappers_of_the_innermost_cause_are_its_chain(one):
    found = one(START + CRASH + error_block() + GAVE_UP + "srun: error: node1: task 0: Exited with exit code 1\n")
    assert [quote["text"][:12] for quote in found["cause"]["chain"]] == ["Error in rul", "Exiting beca", "srun: error:"]


def test_a_run_inside_an_lsf_job_is_killed_by_the_report_in_its_other_stream(job, tmp_path):
    files = {"a.err": START, "a.out": (SAMPLES / "lsf-jobs/topics.log").read_text()}
    found = job(write(tmp_path, files))
    assert (found["system"], found["cause"]["id"]) == ("snakemake", "lsf.killed-by-owner")


@pytest.mark.parametrize("in_rules_log", [True, False])
def test_toil_inside_a_rule_gives_its_tasks_error(job, tmp_path, in_rules_log):
    toil = (SAMPLES / "toil-run/stderr.txt").read_text()
    run = START + ("" if in_rules_log else toil) + error_block("logs/a.log") + GAVE_UP
    found = job(write(tmp_path, {OWN_LOG: run, "logs/a.log": toil if in_rules_log else ""}))
    alone = job(SAMPLES / "toil-run/stderr.txt")
    assert found["cause"]["title"] in [cause["title"] for cause in (alone["cause"], *alone["other_causes"])]
    assert [quote["text"][:12] for quote in found["cause"]["chain"][-2:]] == ["Error in rul", "Exiting beca"]


def test_a_folder_of_scheduler_outputs_is_still_a_job_for_each(jobs, tmp_path):
    files = {"slurm-1.out": START + DONE, "slurm-2.out": START + CRASH + error_block() + GAVE_UP, "job-3.out": WORK}
    outcomes = {found["id"]: found["outcome"] for found in jobs(write(tmp_path, files))}
    assert outcomes == {"1": "succeeded", "2": "failed", "job-3.out": "unknown"}


def test_a_rules_log_that_had_half_a_line_when_the_run_failed_is_read_again(tmp_path):
    write(tmp_path, {**ODDLY_NAMED_RUN, "logs/count/S2.remarks": "ValueE"})
    with session(tmp_path, live=True) as opened:
        append(tmp_path / "logs/count/S2.remarks", "rror: no reads\n")
        assert opened.reader.read().cause.text == "ValueError: no reads"


def test_the_log_of_an_array_task_is_above_the_folder_that_the_run_names(job, tmp_path):
    named = "/data/run/.snakemake/slurm_logs/rule_fit/a/44120_2.log"
    files = {OWN_LOG: START + error_block(named) + GAVE_UP, ".snakemake/slurm_logs/rule_fit/44120_2.log": OOM}
    assert job(write(tmp_path, files))["cause"]["id"] == "slurm.out-of-memory"


def test_the_end_of_the_copy_that_ran_one_job_is_not_yet_the_runs(tmp_path):
    write(tmp_path, {"run.err": START + error_block().replace("jobid: 1", "jobid: 0") + GAVE_UP})
    with session(tmp_path, live=True) as opened:
        assert opened.job.settling_seconds == Finality.MAY_GO_ON.value
        append(tmp_path / "run.err", f"{error_block()}{GAVE_UP}Complete log: {OWN_LOG}\n")
        assert opened.reader.read().settling_seconds == Finality.PROGRAM_ENDED.value


@pytest.mark.parametrize(
    ("run_log_lag", "rule_log_lag", "is_read"),
    [(0, -1, True), (0, 120, False), (-3600, 7 * 86_400, False), (400, 600, True), (86_400, 90_000, True)],
    ids=["its own", "rerun at once", "in another zone", "copied soon", "copied a day later"],
)
def test_a_rules_log_that_a_later_run_wrote_over_is_no_evidence(job, tmp_path, run_log_lag, rule_log_lag, is_read):
    write(tmp_path, {OWN_LOG: START + error_block("fit.log") + GAVE_UP, "fit.log": CRASH})
    ended = datetime(2023, 2, 13, 10, 9, 40).timestamp()
    for name, lag in {OWN_LOG: run_log_lag, "fit.log": rule_log_lag}.items():
        os.utime(tmp_path / name, (ended + lag, ended + lag))
    found = job(tmp_path / OWN_LOG)
    assert (found["cause"]["file"] == "fit.log", "overwritten" in str(found["notes"])) == (is_read, not is_read)


@pytest.mark.parametrize(("later", "is_unread"), [(START + DONE, False), ("Unlocking working directory.\n", True)])
def test_runs_before_the_latest_few_are_named_as_passed_over(logtui, job, tmp_path, later, is_unread):
    files = {OWN_LOG.replace("T10", f"T{11 + number}"): later for number in range(limits.RUN_LOGS)}
    write(tmp_path, {OWN_LOG: START + CRASH + error_block() + GAVE_UP, **files})
    note = "Passed over .snakemake/log: only its 10 latest logs were looked at; give an earlier one by itself"
    found = job(tmp_path)
    assert (note in found["notes"], bool(found["unread"])) == (True, is_unread)
    searched = logtui(tmp_path, "--summary", "--containing", "no reads")
    assert "only its 10 latest logs" in searched.out + searched.err


def test_cluster_output_beyond_the_limit_on_names_is_noted_and_still_searched(logtui, job, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "JOB_OUTPUT_FILES", 1)
    submitted = "Submitted job 1 with external jobid 'Submitted batch job 77001'.\n"
    write(tmp_path, {OWN_LOG: START + submitted + error_block() + GAVE_UP, "Snakefile": "", "logs/a-77001.err": CRASH})
    (note,) = job(tmp_path)["unread"]
    assert note.startswith("The reason may be in the output of job 77001, which is not among the first 1 ")
    assert logtui(tmp_path, "--ids", "--containing", "no reads").out == f"{tmp_path.name}\n"
