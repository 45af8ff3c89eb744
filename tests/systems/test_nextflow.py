"""Nextflow runs: which attempt ended them, why, and which files say so."""

import os
from datetime import UTC, datetime

import pytest

from logtui.support import limits
from tests.compose import JOB_FILES, JOB_ID, SAMPLES, TRACEBACK, WORK, archive, banner, cited, logs_of, write
from tests.systems.nextflow_logs import Launch, error_block

CRASH = f"{TRACEBACK}ValueError: no reads\n"
OOM = (
    "slurmstepd: error: Detected 1 oom_kill event in StepId=9000.batch. Some of the step tasks have been OOM Killed.\n"
)
BANNER = "N E X T F L O W  ~  version 24.10.2\nLaunching `main.nf` [calm_heron] DSL2 - revision: b45fd42081\n"
PROGRESS = "executor >  local (2)\n[3f/a01c9e] process > ALIGN (s1) [100%] 1 of 1, failed: 1 ✘\n"
FOLDER = "3f/a01c9e" + "0" * 24
BLOCK = error_block(
    "ALIGN (s1)",
    "Process `ALIGN (s1)` terminated with an error exit status (1)",
    'align || echo "ERROR: No space left on device"',
    1,
    CRASH,
    f"/data/pipe/work/{FOLDER}",
)


@pytest.fixture
def run(job, tmp_path):
    """Writes a launch folder, and gives its one job."""
    return lambda launch, more={}: job(write(tmp_path, launch.files | more))


def outcomes(found):
    return [(attempt["episode"], attempt["number"], attempt["outcome"]) for attempt in found["attempts"]]


def test_each_try_has_its_own_folder_and_job_and_the_schedulers_kill_is_the_cause(job):
    found = job(SAMPLES / "nextflow-run")
    assert (found["id"], found["system"], found["cause"]["id"]) == ("grand_vole", "nextflow", "slurm.out-of-memory")
    assert "StepId=7906225" in cited(found)
    assert [log and log[:14] for log in logs_of(found)] == [None, "work/b4/232b26", "work/20/943fd7", "work/12/3d5cbf"]
    assert [attempt["job"] for attempt in found["attempts"]] == ["7906212", "7906215", "7906223", "7906225"]


def test_an_error_above_the_quoted_lines_is_found_in_the_work_folder(run):
    found = run(Launch().submit("STITCH").fail(1, "ERROR: tile 4 is truncated\n" + "releasing a block\n" * 60).end())
    assert cited(found) == "ERROR: tile 4 is truncated"


@pytest.mark.parametrize("with_folders", [True, False])
@pytest.mark.parametrize(
    ("status", "stderr", "line"),
    [
        (1, CRASH, "ValueError: no reads"),
        (2, "tool 1.2\nchoose hann or flat for --window\n", "choose hann or flat for --window"),
        (1, "WARNING: Skipping mount /a [b]: /a doesn't exist in container\nno reads left\n", "no reads left"),
        (
            2,
            "give two files\nUsage: tool A B\n  stops if B is invalid or missing\n  -x    Fail hard\n",
            "give two files",
        ),
        (
            104,
            "EXITING because of INPUT ERROR: no genome\n12:00:01 ... FATAL ERROR, exiting\n",
            "INPUT ERROR: no genome",
        ),
        (2, "Usage: tool A B\nOptions:\n  -x    Go on\n", "Usage: tool A B"),
        (2, "  -x    Go on\nMore options:\n  -y    Stop\n", "terminated with an error exit status (2)"),
        (2, "Usage: tool A B\n  -x    Go on\nMissing argument B\n", "Missing argument B"),
        (1, "settings:\n--threads    4\n--input    a.fq\nno reads left\n", "no reads left"),
        (137, "reading\nsorting\n", "terminated with an error exit status (137)"),
        (1, "", "terminated with an error exit status (1)"),
    ],
)
def test_the_cause_is_the_tasks_own_word_and_never_its_script(job, tmp_path, with_folders, status, stderr, line):
    launch = Launch().submit("A").fail(status, stderr, script='tool || echo "ERROR: out of memory"').end()
    found = job(write(tmp_path, launch.files if with_folders else {".nextflow.log": launch}))
    assert (found["outcome"], line in cited(found)) == ("failed", True), cited(found)
    assert "out of memory" not in str(found["suspects"])


def test_nextflows_own_reason_outweighs_what_the_task_printed(run):
    reason = "Missing output file(s) `a.tsv` expected by process `A`"
    found = run(Launch().submit("A").fail(0, "ERROR: no scale bar, going on\n", reason=reason).end())
    assert (found["cause"]["id"], found["cause"]["detail"]) == (
        "nextflow.missing-output",
        "a.tsv is missing; in task A",
    )


@pytest.mark.parametrize(
    ("status", "reason", "rule", "owner"),
    [
        ("-", "Host EC2 (instance i-0f00) terminated.", "spot-lost", "cloud"),
        (50001, "Task failed due to Spot VM preemption with exit code 50001.", "spot-lost", "cloud"),
        (50002, None, "machine-lost", "cloud"),
        (143, "Job attempt duration exceeded timeout", "time-limit", "job"),
        (137, "Essential container in task exited - OutOfMemoryError: Container killed", "out-of-memory", "job"),
    ],
)
def test_a_cloud_executors_kill_outweighs_what_the_task_printed(run, status, reason, rule, owner):
    cause = run(Launch().submit("A").fail(status, CRASH, reason=reason).end())["cause"]
    assert (cause["id"], cause["owner"], cause["confidence"]) == (f"nextflow.{rule}", owner, "high")


def test_that_a_container_exited_only_wraps_the_tasks_last_words(run):
    launch = (
        Launch().submit("A").fail(1, "reading\nthe grid has two sizes\n", reason="Essential container in task exited")
    )
    assert cited(run(launch.end())) == "the grid has two sizes"


def test_the_console_may_say_that_it_is_finishing_above_the_error_block(one):
    notices = "Execution cancelled -- Finishing pending tasks before exit\n-[a/b] Pipeline completed with errors-\n"
    assert cited(one(f"{BANNER}{PROGRESS}{notices}ERROR ~ {BLOCK}\n")) == "  ValueError: no reads"


def test_a_task_that_never_started_has_its_reason(run):
    block = "Error executing process > 'A (1)'\n\nCaused by:\n  Not a valid path value: 'x'\n\nTip: look"
    found = run(Launch().log(block, "ERROR").log("Session aborted -- Cause: Not a valid path value: 'x'").end())
    assert (cited(found), found["episodes"][0]["name"]) == ("  Not a valid path value: 'x'", "task A (1)")


def test_retried_ignored_and_killed_tries_did_not_end_the_run(run):
    launch = Launch().submit("FETCH").survive(1, "OSError: No space left on device\n").submit("FETCH", again=True)
    launch.complete().submit("READ").survive(1, "Segmentation fault\n", "Error is ignored")
    launch.submit("SLOW").submit("FIT").fail(3, "").complete(143, "MemoryError\n", index=-2).end()
    found = run(launch)
    assert ("`FIT`" in cited(found), found["other_causes"]) == (True, [])
    assert outcomes(found) == [
        (1, 1, "failed"),
        (1, 2, "succeeded"),
        (2, 1, "failed"),
        (None, 1, "unknown"),
        (3, 1, "failed"),
    ]


def test_a_run_succeeds_despite_ignored_errors_unless_it_is_told_not_to(run):
    launch = Launch().submit("READ (2)").survive(1, CRASH, "Error is ignored")
    assert run(launch)["cause"] is None
    found = run(Launch().submit("READ (2)").survive(1, CRASH, "Error is ignored").end())
    assert (found["outcome"], found["notes"]) == ("succeeded", ["The run ignored the failure of 1 task: READ (2)"])
    found = run(launch.log("Setting fail-on-ignore flag due to ignored task 'READ (2)'").end())
    assert (found["outcome"], cited(found)) == ("failed", "ValueError: no reads")


def test_tasks_with_one_name_or_one_hash_are_told_apart(run):
    launch = Launch().submit("A (x)").submit("A (x)").survive(1, CRASH).submit("A (x)", again=True)
    launch.submit("B", folder=launch.folder(0)[:9] + "f" * 24).complete(index=0).complete(index=2).fail(1, CRASH).end()
    assert outcomes(run(launch)) == [(None, 1, "succeeded"), (1, 1, "failed"), (1, 2, "succeeded"), (2, 1, "failed")]


def test_a_retry_whose_tag_has_changed_is_still_a_retry(run):
    launch = Launch().submit("A (try 1)").survive(1, CRASH).submit("A (try 2)", again=True).complete().end()
    assert [episode["name"] for episode in run(launch)["episodes"]] == ["task A (try 1) → A (try 2)"]


@pytest.mark.parametrize(
    ("records", "rule", "line"),
    [
        ([("Session aborted -- Cause: SIGINT", "DEBUG")], "nextflow.signal", "SIGINT"),
        (
            [
                ("Session aborted -- Cause: No sheet was given", "DEBUG"),
                ("@unknown\njava.lang.Exception: x y", "ERROR"),
            ],
            "nextflow.pipeline-error",
            "No sheet was given",
        ),
        (
            [("The sheet has no header", "ERROR"), ("Session aborted -- Cause: Exiting!", "DEBUG")],
            "nextflow.unknown-error",
            "no header",
        ),
        (
            [
                ("Validation of pipeline parameters failed!", "ERROR"),
                ("Session aborted -- Cause: These values are invalid:\n\n* --depth (x): not a number\n", "DEBUG"),
            ],
            "nextflow.pipeline-error",
            "--depth (x)",
        ),
        (
            [("Unable to parse config file: '/p/nextflow.config'\n\n  Cannot read site.config\n", "ERROR")],
            "nextflow.bad-config",
            "Cannot read site.config",
        ),
        (
            [("Script compilation error\n- file : main.nf\n- cause: Unexpected input: '{' @ line 9", "ERROR")],
            "nextflow.compile-error",
            "Unexpected input",
        ),
        (
            [("Operation aborted\nnextflow.exception.AbortOperationException: Cannot find script file: a.nf", "DEBUG")],
            "nextflow.refused",
            "Cannot find script",
        ),
    ],
)
def test_a_run_that_stops_with_no_failed_task(run, records, rule, line):
    launch = Launch()
    for message, level in records:
        launch.log(message, level)
    found = run(launch)
    assert (found["outcome"], found["cause"]["id"], line in cited(found)) == ("failed", rule, True)


def test_an_error_that_the_pipeline_only_logs_is_no_failure(run):
    launch = Launch().log("Sample s3 has no reads, and is left out", "ERROR").submit("A")
    assert (run(launch)["outcome"], run(launch.complete().end())["outcome"]) == ("running", "succeeded")


def test_earlier_runs_and_their_folders_are_not_this_one(run, job, tmp_path):
    earlier = Launch("old_otter").submit("A").fail(1, CRASH).end()
    found = run(Launch().submit("A").complete().end(), earlier.task_files | {".nextflow.log.1": earlier})
    assert (found["outcome"], found["notes"][0].endswith(".nextflow.log.1")) == ("succeeded", True)
    assert job(tmp_path / ".nextflow.log.1")["cause"]["file"] == f"work/{earlier.folder()}/.command.err"


def test_only_the_folders_of_tasks_that_failed_are_read(run):
    launch = Launch().submit("GOOD").complete(0, CRASH).submit("BAD").fail(1, CRASH).end()
    assert {file["path"][:14] for file in run(launch)["files"]} == {".nextflow.log", f"work/{launch.folder()[:9]}"}


def test_causes_are_sought_for_a_limited_number_of_tasks_and_first_for_the_fatal_one(run, monkeypatch):
    monkeypatch.setattr(limits, "EXAMINED_TASKS", 2)
    launch = Launch()
    for name in "ABC":
        launch.submit(name).survive(1, "Segmentation fault\n", "Error is ignored")
    found = run(launch.submit("D").fail(1, CRASH).end())
    assert (cited(found), found["notes"][-1]) == (
        "ValueError: no reads",
        "Causes were sought for 2 of the 4 tasks that failed",
    )


@pytest.mark.parametrize("logged", ["/scratch/u/runs/tmp", "s3://bucket/runs/tmp"])
def test_a_work_folder_with_another_name_is_found_in_a_copy(job, tmp_path, logged):
    launch = Launch(executor="SLURM", work=logged).submit("A").fail(137, "", wrapper=OOM).end()
    found = job(write(tmp_path, {name.replace("work/", "runs/tmp/"): text for name, text in launch.files.items()}))
    assert found["cause"]["file"] == f"runs/tmp/{launch.folder()}/.command.log"


def test_a_work_folder_outside_the_launch_folder_is_read_where_it_is(job, tmp_path):
    launch = Launch(work=f"{tmp_path}/work").submit("A").fail(137, "", wrapper=OOM).end()
    write(tmp_path, {"launch/.nextflow.log": launch, **launch.task_files})
    assert cited(job(tmp_path / "launch")) == OOM.strip()


@pytest.mark.parametrize("name", ["run.tar.gz", "run.zip"])
def test_an_archive_keeps_the_hidden_logs_and_no_other_hidden_file(job, tmp_path, name):
    files = Launch().submit("A").fail(137, "", wrapper=OOM).end().files | {".git/logs/a.log": CRASH}
    found = job(archive(tmp_path / name, {f"run/{path}": text for path, text in files.items()}))
    assert (found["cause"]["id"], found["cause"]["file"][:9]) == ("slurm.out-of-memory", "run/work/")
    assert ".git" not in str(found["files"])


def test_a_log_with_another_name_is_one_job_with_its_work_folders(job, tmp_path):
    launch = Launch().submit("GOOD").complete().submit("A").fail(137, "", wrapper=OOM).end()
    assert job(write(tmp_path, {"run.log": launch, **launch.task_files}))["cause"]["id"] == "slurm.out-of-memory"


def test_other_jobs_below_a_launch_folder_are_not_lost(jobs, tmp_path):
    files = Launch().submit("A").complete().end().files | {"results/qc/a.log": CRASH}
    files |= {
        "trial/.nextflow.log": Launch("old_otter"),
        **{f"jobs/a1/b2/c/{name}": text for name, text in JOB_FILES.items()},
    }
    assert {found["id"] for found in jobs(write(tmp_path, files))} == {"calm_heron", "old_otter", JOB_ID}


@pytest.mark.parametrize(
    ("files", "outcome", "line"),
    [
        ({".exitcode": "0", ".command.err": CRASH}, "succeeded", None),
        ({".exitcode": "1", ".command.err": CRASH, ".command.log": CRASH + WORK}, "failed", "ValueError: no reads"),
        ({".command.err": "", ".command.log": WORK + banner(" DUE TO TIME LIMIT")}, "failed", "TIME LIMIT"),
        ({".command.err": "", ".command.log": WORK}, "unknown", None),
    ],
)
def test_one_tasks_work_folder(job, tmp_path, files, outcome, line):
    found = job(write(tmp_path / FOLDER, files | {".command.sh": 'echo "ERROR: out of memory"\n'}))
    assert (found["id"], found["outcome"], found["cause"] and line in cited(found)) == (
        FOLDER[:9],
        outcome,
        line and True,
    )


@pytest.mark.parametrize(
    "text",
    [
        f"{BANNER}{PROGRESS}ERROR ~ {BLOCK}\n\n -- Check '.nextflow.log' file for details\n",
        f"{BANNER}{PROGRESS}{BLOCK}\n\x1b[4A{PROGRESS}\x1b[31m{BLOCK}\x1b[39m\nERROR ~ Pipeline failed. Sorry\n",
        f"It stops like this:\n```\n{BLOCK}\n```\nAny idea? The error is fatal.\n",
        BLOCK[BLOCK.index("Caused by") : BLOCK.index("Work dir")],
        BLOCK.replace("\n  ", "\n"),
    ],
    ids=["whole", "redrawn", "in a comment", "excerpt", "unindented"],
)
def test_pasted_console_output(one, text):
    found = one(text)
    assert (found["system"], found["outcome"], cited(found).strip()) == ("nextflow", "failed", "ValueError: no reads")
    assert [episode["name"] for episode in found["episodes"]] == ["task ALIGN (s1)"]


def test_console_output_says_that_a_run_succeeded_only_in_its_summary(one):
    note = "[3f/a01c9e] NOTE: Process `A` terminated with an error exit status (1) -- Execution is retried (1)\n"
    assert one(BANNER + PROGRESS)["outcome"] == "unknown"
    found = one(f"{BANNER}{note}{PROGRESS}{note}Completed at: 04-Mar-2025 09:12:40\nFailed      : 1\n")
    assert (found["outcome"], found["episodes"][0]["story"]) == ("succeeded", "3f/a01c9e · recovered on try 2")


def test_a_scripts_error_with_no_mark_on_the_console(one):
    found = one(
        f"{BANNER}Process `A` declares 2 input channels but 1 were specified\n\n -- Check script 'main.nf' at line: 9\n"
    )
    assert (found["outcome"], cited(found)[:20]) == ("failed", "Process `A` declares")


def test_trouble_on_the_console_is_not_passed_over(one):
    found = one(f"{BANNER}cp: ref.fa: No such file or directory\n")
    assert (found["outcome"], found["cause"]["id"]) == ("failed", "plain.file-trouble")


def test_data_and_a_saved_report_in_the_launch_folder_are_not_the_runs_logs(logtui, run, tmp_path):
    launch = Launch().submit("A").fail(1, CRASH).end()
    before = run(launch)
    assert logtui(tmp_path, "-o", tmp_path / "report.md").status == 0
    assert run(launch, {"samples.csv": "a,b\n"}) == before


def test_of_runs_in_one_file_the_last_counts(one):
    found = one(f"{BANNER}{BLOCK}\n{BANNER}Completed at: 04-Mar-2025 09:12:40\n", "nohup.out")
    assert (found["outcome"], found["notes"]) == ("succeeded", ["This is the last of 2 runs in nohup.out"])


@pytest.mark.parametrize("error", ["ERROR ~ No such variable: x\n", f"ERROR ~ {BLOCK}\n"], ids=["script", "task"])
def test_only_a_run_of_the_same_pipeline_makes_up_for_a_failure(one, error):
    done, other = "Completed at: 04-Mar-2025 09:12:40\n", BANNER.replace("main.nf", "fetch.nf")
    found = one(other + error + BANNER + done, "nohup.out")
    assert (found["outcome"], cited(found)) == ("failed", cited(one(other + error)))
    assert found["cause"]["detail"].endswith("in fetch.nf")
    assert one(other + error + other + done + BANNER + done, "nohup.out")["outcome"] == "succeeded"


@pytest.mark.parametrize("ending", ["", "Session aborted -- Cause: SIGTERM"])
def test_the_time_limit_of_the_job_that_ran_nextflow_is_the_cause(run, ending):
    other_run = BANNER.replace("calm_heron", "old_otter") + OOM
    earlier = {"slurm-9.out": other_run, ".nextflow.log.1": Launch("old_otter")}
    found = run(Launch().submit("A").log(ending), {"slurm-51.out": BANNER + banner(" DUE TO TIME LIMIT"), **earlier})
    assert (found["outcome"], found["cause"]["id"], found["cause"]["file"]) == (
        "failed",
        "slurm.time-limit",
        "slurm-51.out",
    )
    assert outcomes(found) == [(None, 1, "unknown")]


@pytest.mark.parametrize("layout", [JOB_ID, f"{JOB_ID[:2]}/{JOB_ID[2:4]}/{JOB_ID[4:]}"])
def test_the_cause_of_a_tasks_mmcloud_job_is_the_tasks(job, jobs, tmp_path, layout):
    launch = Launch(executor="FLOAT", work="s3://bucket/work").submit("A", job_id=JOB_ID).fail(1, "error rate is low\n")
    write(
        tmp_path,
        {"run/.nextflow.log": launch.end(), **{f"root/{layout}/{name}": text for name, text in JOB_FILES.items()}},
    )
    assert job(tmp_path / "run")["cause"]["file"] == ".nextflow.log"
    for found in (job(tmp_path / "run", "--root", tmp_path / "root"), jobs(tmp_path / "run", tmp_path / "root")[0]):
        assert (found["system"], found["attempts"][0]["job"], "bad size" in cited(found)) == ("nextflow", JOB_ID, True)
        assert "terminated with an error" in found["cause"]["chain"][-1]["text"]


@pytest.mark.parametrize(("modified", "year"), [("2024-03-04", "2024"), ("2024-02-20", "2023")])
def test_the_year_is_the_last_that_puts_the_log_before_its_files_time(job, tmp_path, modified, year):
    write(tmp_path, Launch().end().files)
    os.utime(tmp_path / ".nextflow.log", (0, datetime.fromisoformat(modified).replace(tzinfo=UTC).timestamp()))
    assert job(tmp_path)["time"].startswith(f"{year}-03-04T09:")


def test_a_month_in_another_language_costs_only_the_time(one):
    found = one(str(Launch().submit("A").fail(1, CRASH).end()).replace("Mar-", "déc.-"))
    assert (found["time"], cited(found).strip()) == (None, "ValueError: no reads")


def test_a_copy_of_an_old_log_is_put_in_the_first_year_of_its_version(job, tmp_path):
    write(tmp_path, Launch().end().files)
    os.utime(tmp_path / ".nextflow.log", (0, datetime(2029, 12, 1, tzinfo=UTC).timestamp()))
    assert job(tmp_path)["time"].startswith("2025-03-04T09:")


@pytest.mark.parametrize(
    ("ending", "outcome", "line"),
    [
        ("\n[SUCCESS] completed=1 failed=0 cached=0\n", "succeeded", None),
        (f"[ERROR] ERROR ~ {BLOCK}\n\n[FAILED] completed=1 failed=1 cached=0\n", "failed", "ValueError: no reads"),
        ("[ERROR] ERROR ~ No such file: a.csv\n\n[FAILED] completed=0 failed=0 cached=0\n", "failed", "a.csv"),
        ("[ERROR] ALIGN (s1)\nexit: 1\n\n[FAILED] completed=2 failed=1 cached=0\n", "unknown", None),
    ],
)
def test_the_console_in_agent_mode(one, ending, outcome, line):
    found = one(
        f"[PIPELINE] main.nf | profile=standard\n[WORKDIR] /data/work\n[PROCESS 3f/a01c9e] ALIGN (s1)\n{ending}"
    )
    assert (found["system"], found["outcome"], len(found["attempts"])) == ("nextflow", outcome, 1)
    assert line in cited(found) if line else found["cause"] is None


def test_sixty_failed_jobs_are_all_diagnosed_and_a_limit_on_them_is_stated(job, tmp_path, monkeypatch):
    launch = Launch(executor="FLOAT", work="s3://bucket/work")
    for job_id in (f"{JOB_ID[:-2]}{number:02}" for number in range(60)):
        launch.submit(f"A ({job_id})", job_id=job_id).survive(1, "", "Error is ignored")
        write(tmp_path / "root" / job_id, {name: text.replace(JOB_ID, job_id) for name, text in JOB_FILES.items()})
    arguments = write(tmp_path / "run", {".nextflow.log": launch.end()}), "--root", tmp_path / "root"
    assert ["bad size" in attempt["cause"]["text"] for attempt in job(*arguments)["attempts"]] == [True] * 60
    monkeypatch.setattr(limits, "EXAMINED_TASK_JOBS", 2)
    assert "Causes were sought in 2 of the 60 jobs that failed tasks ran as" in job(*arguments)["notes"]
