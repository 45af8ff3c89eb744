"""Every log under a path is in a job or is named as passed over, and nothing unread counts as a success."""

import json
import os
import random
import shutil
from pathlib import Path

import pytest

from logtui.discovery.names import is_log_like
from logtui.support import limits
from tests.background import unprivileged
from tests.compose import (
    JOB_FILES,
    ODDLY_NAMED_RUN,
    OWN_LOG,
    SAMPLES,
    TRACEBACK,
    WORK,
    Events,
    archive,
    banner,
    restore_log,
    write,
)
from tests.stand_ins import StandIns
from tests.systems.nextflow_logs import Launch

CRASH = f"{TRACEBACK}ValueError: no reads\n"
KILLED = WORK + banner(" DUE TO TIME LIMIT")
GOOD_NEXTFLOW = Launch("good_heron").submit("A").complete().end().files
BAD_NEXTFLOW = Launch("bad_heron").submit("A").fail(1, CRASH).end()
GOOD_SNAKEMAKE = {OWN_LOG: "Building DAG of jobs...\n1 of 1 steps (100%) done\n"}
GOOD_LSF = {"render.out": (SAMPLES / "lsf-jobs/render.out").read_text()}
GOOD_MMCLOUD = {"job.events": Events().become("Completed")}

KINDS = {
    "nextflow": [(GOOD_NEXTFLOW, None), (BAD_NEXTFLOW.files, ".nextflow.log")],
    "snakemake": [(GOOD_SNAKEMAKE, None), (ODDLY_NAMED_RUN, OWN_LOG)],
    "mmcloud": [(GOOD_MMCLOUD, None), (JOB_FILES, "job.events")],
    "toil": [({"toil.log": (SAMPLES / "toil-run/toil.log").read_text()}, "toil.log")],
    "slurm": [({"slurm-7.out": WORK}, None), ({"slurm-8.out": KILLED}, "slurm-8.out")],
    "lsf": [(GOOD_LSF, None)],
    "plain": [({"tool.log": WORK, "notes.txt": WORK}, None), ({"etl.log": CRASH}, "etl.log")],
    "stream": [({"fit.out": WORK, "fit.err": CRASH, ".hidden.log": CRASH, ".old/a.log": CRASH}, "fit.err")],
}
"""For each kind of job, its variants: their files, and the one that shows the failure if there is one."""
FOLDERS = ["", "", "a", "b", "a/logs", "a/c", "work", "b/d/e/f"]


def random_tree(top, chance):
    """Write a few jobs into and below one another's folders, and return the log of each that has failed."""
    failed = []
    places = {(chance.choice(FOLDERS), chance.choice(list(KINDS))) for _ in range(chance.randint(2, 6))}
    for folder, kind in sorted(places):
        files, failure = chance.choice(KINDS[kind])
        write(top / folder, files)
        failed += [top / folder / failure] if failure else []
    return failed


def files_of(job):
    return {Path(os.path.normpath(Path(job["path"], file["path"]))) for file in job["files"]}


def is_passed_over(path, analysis):
    return any(path.is_relative_to(each["path"]) for each in analysis["passed_over"])


@pytest.mark.parametrize("seed", range(80))
def test_no_log_and_no_failure_of_a_random_tree_vanishes(logtui, tmp_path, seed):
    failed = random_tree(tmp_path, random.Random(seed))
    result = logtui(tmp_path, "--json", "--exit-status")
    analysis = json.loads(result.out)
    in_jobs = {path for job in analysis["jobs"] for path in files_of(job)}
    logs = [path for path in tmp_path.rglob("*") if path.is_file() and is_log_like(path.name)]
    assert [path for path in logs if path not in in_jobs and not is_passed_over(path, analysis)] == []

    # All that lies in or below an MMCloud job's folder, but for the jobs of other systems in it, is taken for its own.
    mmcloud = [events.parent for events in tmp_path.rglob("job.events")]
    expected = [path for path in failed if not any(map(path.is_relative_to, mmcloud))]
    in_failed_jobs = [files_of(job) for job in analysis["jobs"] if job["outcome"] == "failed"]
    assert [path for path in expected if not any(path in files for files in in_failed_jobs)] == []
    assert len(in_failed_jobs) >= len({path.name for path in expected}) and (result.status == 3 or not expected)


@pytest.mark.parametrize("owner", [GOOD_NEXTFLOW, GOOD_SNAKEMAKE, GOOD_LSF], ids=["nextflow", "snakemake", "lsf"])
@pytest.mark.parametrize("folder", ["", "other/", "work/other/", "a/b/c/d/"])
@pytest.mark.parametrize(
    "stray",
    [{"slurm-51.out": KILLED}, {"etl.log": CRASH}, {"console.txt": CRASH}, {"restore.log": restore_log()}],
    ids=lambda files: next(iter(files)),
)
def test_a_job_that_succeeded_hides_no_failure_in_or_below_its_folder(jobs, tmp_path, owner, folder, stray):
    write(write(tmp_path, owner) / folder, stray)
    assert "failed" in [job["outcome"] for job in jobs(tmp_path)]


@pytest.mark.parametrize(
    ("files", "outcomes"),
    [
        (GOOD_SNAKEMAKE | BAD_NEXTFLOW.files, {"snakemake": "succeeded", "nextflow": "failed"}),
        (GOOD_NEXTFLOW | ODDLY_NAMED_RUN, {"snakemake": "failed", "nextflow": "succeeded"}),
        (GOOD_MMCLOUD | BAD_NEXTFLOW.files, {"mmcloud": "succeeded", "nextflow": "failed"}),
        (GOOD_MMCLOUD | {"slurm-8.out": KILLED}, {"mmcloud": "succeeded", "slurm": "failed"}),
    ],
)
def test_the_jobs_of_two_systems_may_have_one_folder(jobs, tmp_path, files, outcomes):
    assert sorted((job["system"], job["outcome"]) for job in jobs(write(tmp_path, files))) == sorted(outcomes.items())


def test_any_number_of_folders_below_a_workflows_is_searched(jobs, tmp_path):
    write(tmp_path, {**GOOD_NEXTFLOW, **{f"runs/{number}/data.csv": "" for number in range(400)}})
    write(tmp_path, {"runs/399/slurm-51.out": KILLED})
    assert [job["id"] for job in jobs(tmp_path)] == ["good_heron", "51"]


def test_what_a_workflow_wrote_is_no_job_and_what_is_passed_over_is_named(logtui, analysis_of, tmp_path):
    console = "N E X T F L O W  ~  version 24.10.2\nLaunching `main.nf` [good_heron] DSL2 - revision: b45fd42081\n"
    write(tmp_path, {"results/qc/a.log": CRASH, "scratch/b.log": WORK, "logs/slurm-5.out": console, **GOOD_NEXTFLOW})
    archive(tmp_path / "old.zip", JOB_FILES)
    result = logtui(tmp_path, "--exit-status")
    assert result.status == 0
    assert "Note: Passed over old.zip, results/qc/a.log and scratch/b.log; --json says why" in result.out
    reasons = {each["path"]: each["reason"] for each in analysis_of(tmp_path)["passed_over"]}
    assert reasons[f"{tmp_path}/scratch/b.log"] == "it lies near a job, and does not end in a failure"
    assert "a workflow's own" in reasons[f"{tmp_path}/logs/slurm-5.out"]


def test_a_tree_says_which_folder_has_more_files_than_are_looked_at(logtui, tmp_path):
    write(tmp_path, {**{f"a/{number}.dat": "" for number in range(limits.OTHER_FILES + 1)}, "b/x.log": WORK})
    assert "Passed over a: only 200 of its files" in logtui(tmp_path).out


@pytest.mark.parametrize("name", ["summary.txt", "summary.log", "issue.md", "below/out.json"])
def test_saved_output_is_no_job(logtui, tmp_path, name):
    write(tmp_path, {"slurm-7.out": KILLED, "slurm-8.out": CRASH, "below/data.csv": ""})
    assert logtui(tmp_path / "slurm-8.out", "-o", tmp_path / name).status == 0
    assert logtui(tmp_path, "--ids").out == "7\n8\n"


def test_a_saved_summary_is_known_whatever_its_system_is_called(logtui, tmp_path):
    write(tmp_path, {"slurm-7.out": KILLED, "slurm-8.out": CRASH})
    assert logtui(SAMPLES / "github-logs/0_test.txt", "--summary", "-o", tmp_path / "summary.log").status == 0
    assert logtui(tmp_path, "--ids").out == "7\n8\n"


@pytest.mark.parametrize("form", ["--summary", "--markdown", "--json", "--print", "--ids"])
def test_a_second_path_that_is_missing_is_no_success(logtui, tmp_path, form):
    result = logtui(write(tmp_path / "job", GOOD_MMCLOUD), tmp_path / "gone", "--exit-status", form)
    assert (result.status, result.err.count("no such file")) == (4, 1)
    assert form in ("--print", "--ids") or "no such file" in result.out


def test_a_job_that_was_not_selected_for_being_unreadable_is_no_success(logtui, tmp_path):
    write(tmp_path, {"a/job.events": GOOD_MMCLOUD["job.events"], "b/job.events": bytes(range(256)) * 9})
    assert logtui(tmp_path, "--exit-status", "--containing", "Completed").status == 4


@pytest.fixture(params=["local", "ssh"])
def address(request, tmp_path, monkeypatch):
    """How a path is given: as it is, or as on another host, for which a shell on this one stands in."""
    if request.param == "local":
        return str
    stand_ins = StandIns(tmp_path / "programs", monkeypatch, "ssh")
    (stand_ins.folder / "bin/ssh").write_text("#!/bin/sh\nexec sh\n")
    return "ops:{}".format


@pytest.mark.parametrize(
    ("files", "locked"),
    [
        ({"a/job.events": GOOD_MMCLOUD["job.events"], "b/job.events": JOB_FILES["job.events"]}, "b"),
        ({"a/job.events": GOOD_MMCLOUD["job.events"], "b/job.events": JOB_FILES["job.events"]}, "b/job.events"),
        (GOOD_MMCLOUD | {"stderr.autosave": CRASH}, "stderr.autosave"),
        (GOOD_LSF | {"etl/etl.log": CRASH}, "etl/etl.log"),
        (GOOD_LSF | {"slurm-8.out": KILLED}, "slurm-8.out"),
        (GOOD_NEXTFLOW | {"other/slurm-8.out": KILLED}, "other"),
        (GOOD_NEXTFLOW | ODDLY_NAMED_RUN, ".snakemake"),
        ({".nextflow.log": BAD_NEXTFLOW, ".nextflow.log.1": GOOD_NEXTFLOW[".nextflow.log"]}, ".nextflow.log"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_what_cannot_be_read_is_said_and_is_no_success(tmp_path, address, files, locked):
    (write(tmp_path / "tree", files) / locked).chmod(0)
    run = unprivileged(address(tmp_path / "tree"), "--exit-status")
    (tmp_path / "tree" / locked).chmod(0o700)
    verdict = "\n".join(run.stdout.split("\n")[:2])
    assert (run.returncode, "permission denied" in run.stdout) == (4, True), run
    assert "unreadable" in verdict or "not all could be read" in verdict


@pytest.mark.parametrize("levels", [1, 2, 3])
def test_a_work_folder_that_cannot_be_read_is_named(tmp_path, address, levels):
    locked = Path(*["work", *BAD_NEXTFLOW.folder().split("/")][:levels])
    (write(tmp_path / "run", BAD_NEXTFLOW.files) / locked).chmod(0)
    run = unprivileged(address(tmp_path / "run"), "--json")
    (tmp_path / "run" / locked).chmod(0o700)
    assert [job["unread"] for job in json.loads(run.stdout)["jobs"]] == [
        [f"{locked} cannot be read: permission denied"]
    ]


def test_a_log_that_repeats_the_only_jobs_failure_is_no_second_job(analysis_of, tmp_path):
    crash = f"{TRACEBACK}KeyError: 3\n"
    write(tmp_path, {"slurm-9.out": f"started\n{crash}", "tracker/run-1/output.log": crash})
    analysis = analysis_of(tmp_path)
    assert [job["id"] for job in analysis["jobs"]] == ["9"]
    assert ["same failure" in each["reason"] for each in analysis["passed_over"]] == [True]
    write(tmp_path, {"slurm-9.out": "started\nMemoryError\n"})
    assert len(analysis_of(tmp_path)["jobs"]) == 2


@pytest.mark.parametrize("name", ["b.error", "b.output", "b.48213", "b.2024-05-06", "log.lammps", "b.crash"])
@pytest.mark.parametrize("neighbour", [{"a.out": WORK}, GOOD_LSF, GOOD_NEXTFLOW], ids=["plain", "lsf", "nextflow"])
def test_a_failure_in_a_log_with_a_less_usual_name_is_found(jobs, tmp_path, neighbour, name):
    assert [job["outcome"] for job in jobs(write(tmp_path, {**neighbour, name: CRASH}))].count("failed") == 1


@pytest.mark.parametrize("names", [("a.out", "a.error"), ("a.output", "a.errors"), ("output.out", "error.err")])
def test_the_two_streams_are_one_job_however_they_are_spelled(jobs, tmp_path, names):
    (job,) = jobs(write(tmp_path, dict(zip(names, (WORK, CRASH), strict=True))))
    assert job["outcome"] == "failed" and {file["path"] for file in job["files"]} == set(names)


def test_a_search_names_the_log_of_a_task_that_it_cannot_read(tmp_path):
    run = shutil.copytree(SAMPLES / "nextflow-run", tmp_path / "run")
    passed = next(path.parent for path in run.glob("work/*/*/.exitcode") if path.read_text().strip() == "0")
    assert "cannot be searched" not in unprivileged(run, "--summary", "--containing", "sample9011").stdout
    write(passed, {".command.log": "sample9011\n"})
    (passed / ".command.log").chmod(0)
    result = unprivileged(run, "--summary", "--containing", "sample9011", "--exit-status")
    assert result.returncode == 4 and ".command.log cannot be searched: permission denied" in result.stdout
