"""`slurm:ID` and `slurm:`, against stand-ins that replay what Slurm printed."""

import os
import shutil

import pytest

from logtui.support import limits
from tests.compose import RECORDED, TRACEBACK, WORK, ago, append, banner, write
from tests.stand_ins import StandIns

COLUMNS = "JobID|JobIDRaw|State|NodeList|JobName|WorkDir|ExitCode|Submit|Start|End|Elapsed|Timelimit|ReqMem|MaxRSS"


class Cluster(StandIns):
    def replay(self, case, *, is_forgotten=False):
        """Answer with a recorded job, whose folder is moved here. scontrol has no more of one that `is_forgotten`."""
        recorded = RECORDED / "slurm" / case
        shutil.copytree(recorded, self.folder / recorded.name, ignore=shutil.ignore_patterns("sacct*", "scontrol*"))
        for output in (self.folder / recorded.name).iterdir():
            os.utime(output, (0, 0))
        for program, name in [("sacct", "sacct-wide.txt"), *([] if is_forgotten else [("scontrol", "scontrol.txt")])]:
            self.put(program, (recorded / name).read_text().replace("/data/proj", str(self.folder)))

    def has(self, *states, job_id="51", raw_id="51", **more_columns):
        """Answer with one job that had an attempt in each of the states."""
        rows = [f"{job_id}|{raw_id}|{state}|node[07-09]|train|{self.folder}|0:0|||||||" for state in states]
        lines = ["|".join([COLUMNS, *more_columns]), *("|".join([row, *more_columns.values()]) for row in rows)]
        self.put("sacct", "\n".join(lines) + "\n")


@pytest.fixture
def cluster(tmp_path, monkeypatch):
    return Cluster(tmp_path, monkeypatch, "sacct", "scontrol", "squeue")


@pytest.mark.parametrize("is_forgotten", [False, True], ids=["recent", "forgotten by scontrol"])
@pytest.mark.parametrize("version", ["22.05", "26.05"])
def test_a_job_comes_with_its_output_and_its_usage(job, cluster, version, is_forgotten):
    cluster.replay(f"{version}/oom-srun", is_forgotten=is_forgotten)
    found = job("slurm:15")
    assert (found["id"], found["path"], found["status"], found["notes"]) == ("15", "slurm:15", "FAILED", [])
    assert (found["cause"]["id"], found["cause"]["file"]) == ("slurm.out-of-memory", "slurm-15.out")
    assert "It asked for 200.0 MiB" in found["cause"]["advice"]


def test_times_are_asked_for_in_utc_whatever_zone_the_settings_give(job, cluster, config):
    cluster.replay("22.05/oom-srun")
    before = job("slurm:15")
    write(config, {"config.toml": 'timezone = "Asia/Tokyo"'})
    assert (before["local_time"], job("slurm:15")["time"]) == (None, before["time"])


def test_an_array_is_a_triage_of_its_tasks_and_one_task_a_job(jobs, job, cluster):
    cluster.replay("26.05/array", is_forgotten=True)
    assert [(each["path"], each["outcome"][0]) for each in jobs("slurm:17")] == [
        (f"slurm:17_{task}", outcome) for task, outcome in enumerate("sfssfs", 1)
    ]
    assert job("slurm:17_2")["cause"]["file"] == "slurm-17_2.out"


def test_a_failed_task_is_submitted_again_by_its_index_and_its_script_can_be_opened(logtui, job, cluster):
    cluster.has("FAILED", job_id="51_3", raw_id="60", SubmitLine="sbatch -a 1-9%2 -p gpu train.sh --password hunter2x")
    write(cluster.folder, {"slurm-51_3.out": "FATAL: no disk\n", "train.sh": "#!/bin/sh\ntrain\n"})
    found = job("slurm:51_3")
    assert found["rerun"] == f"cd {cluster.folder} && sbatch --array=3%2 -p gpu train.sh --password hunter2x"
    assert str(cluster.folder / "train.sh") in [file["name"] for file in found["files"]]
    report = logtui("slurm:51_3", "--markdown").out
    assert ("sbatch --array=3%2 -p gpu train.sh" in report, "hunter2x" in report) == (True, False)


def test_a_requeued_job_has_its_attempts_and_a_bare_id_finds_it(job, cluster):
    cluster.replay("22.05/requeue-append")
    assert [attempt["outcome"] for attempt in job("9")["attempts"]] == ["failed", "succeeded"]


def test_a_job_with_no_output_file_says_where_that_was_to_be(job, cluster):
    cluster.replay("22.05/no-output-folder")
    found = job("slurm:36")
    assert found["cause"]["id"] == "slurm.stream-unopenable"
    assert "no-output-folder/logs/36.out, which cannot be found" in found["notes"][0]


def test_a_file_that_was_written_long_after_the_job_is_doubted(job, cluster):
    cluster.replay("26.05/success")
    os.utime(cluster.folder / "success/slurm-1.out", (2**31 - 1,) * 2)
    assert job("slurm:1")["notes"] == ["slurm-1.out was written after this job ended, so it may be another's"]


def test_without_accounting_scontrol_is_enough(job, cluster):
    cluster.replay("26.05/silent-exit-3")
    (cluster.folder / "sacct").unlink()
    found = job("slurm:27")
    assert (found["cause"]["file"], found["cause"]["detail"]) == ("scontrol", "exit code 3")


def test_no_command_line_is_kept(logtui, cluster):
    cluster.replay("26.05/success")
    assert "sbatch" not in logtui("slurm:1", "--print", "--no-fold").out


@pytest.mark.parametrize(
    ("said", "name"),
    [
        ({"StdOut": "logs/%x-%4j-%N.%%.log", "StdErr": ""}, "logs/train-0060-node07.%.log"),
        ({"StdOut": "%A_%a.out", "StdErr": ""}, "51_3.out"),
        ({"StdOut": r"a\%j", "StdErr": ""}, "a%j"),
        ({"SubmitLine": "sbatch --output=o/%a.txt a.sh"}, "o/3.txt"),
        ({}, "logs/train_51_3.err"),
        ({"StdOut": "done%j_60.out", "StdErr": ""}, "done%j_60.out"),
        ({}, "train.60.out"),
    ],
)
def test_the_output_is_found_by_its_pattern_or_else_by_the_id_in_its_name(job, cluster, said, name):
    cluster.has("FAILED", job_id="51_3", raw_id="60", **said)
    write(cluster.folder, {name: "FATAL: no disk\n", "logs/train_51_30.err": "FATAL: not this\n", "x.160.out": "x\n"})
    found = job("slurm:51_3")
    assert [file["name"] for file in found["files"] if file["format"] != "slurm-account"] == [name.rpartition("/")[2]]
    assert found["cause"]["text"] == "FATAL: no disk"


def test_all_jobs_are_those_of_the_last_day_unless_since_says_otherwise(logtui, refusal, cluster):
    cluster.replay("22.05/array")
    assert logtui("slurm:", "--since", "2026-12-25 15:00", "--summary").out.startswith(
        "6 jobs · 2 failed · 4 succeeded"
    )
    assert cluster.calls[0][1:3] == ["-S", "2026-12-25T15:00:00"]
    cluster.has()
    assert "there is no job in that time; give an earlier --since" in refusal("slurm:")


def test_tasks_that_never_started_are_found_in_their_arrays_row(jobs, job, cluster):
    cluster.has("COMPLETED", job_id="51_1")
    append(cluster.folder / "sacct", "51_[2-3%1]|51|CANCELLED|None assigned|train|/|0:0|||||||\n")
    cluster.put("scontrol", "JobId=51 ArrayJobId=51 ArrayTaskId=4294967294 JobName=a\n   JobState=CANCELLED\n")
    expected = [("51_1", "COMPLETED"), ("51_2", "CANCELLED"), ("51_3", "CANCELLED")]
    for arguments in (["slurm:"], ["slurm:51"], ["slurm:51", "slurm:51_3"]):
        assert [(each["id"], each["status"]) for each in jobs(*arguments)] == expected
    assert job("slurm:51_3")["outcome"] == "failed"


def test_a_job_that_only_waits_is_listed_and_one_that_can_never_start_is_not_waited_for(simulated, job, cluster):
    cluster.has()
    cluster.put("squeue", "52\n")
    cluster.put(
        "scontrol", "JobId=52 JobName=a JobState=COMPLETED\n   JobState=PENDING Reason=DependencyNeverSatisfied\n"
    )
    assert job("slurm:")["status"] == "PENDING"
    with simulated("slurm:52", "--wait", "--exit-status") as run:
        assert not run.goes_on_for(10)
        assert run.status() == 4 and "Stalled: it waits for a job that did not end as required" in run.out


def test_an_array_that_is_first_listed_as_one_job_is_still_only_its_tasks(simulated, cluster):
    cluster.has("PENDING")
    with simulated("slurm:51", "--wait", "--ids") as run:
        run.until(lambda: len(cluster.calls) > 1)
        cluster.has("COMPLETED", job_id="51_1")
        assert (run.status(), run.out) == (0, "51_1\n")


def test_each_failure_is_one_line_in_slurms_own_words(refusal, cluster, monkeypatch):
    assert "storage is disabled; scontrol: slurm_load_jobs error: Invalid job id specified" in refusal("slurm:5")
    cluster.has()
    assert "Slurm knows no such job" in refusal("slurm:5")
    assert all("a Slurm job's id is a number" in refusal(each) for each in ("slurm:--all", "slurm:0"))
    monkeypatch.setenv("PATH", "")
    assert "sacct is not on the PATH" in refusal("slurm:5")
    assert "no such file" in refusal("5")


def test_a_running_job_is_not_failed_by_an_error_in_its_output(job, cluster):
    cluster.has("RUNNING")
    write(cluster.folder, {"slurm-51.out": f"{TRACEBACK}KeyError: 'a'\n"})
    found = job("slurm:51")
    assert (found["outcome"], found["cause"]["line"]) == ("running", 4)


def test_waiting_goes_through_a_requeue_to_the_true_end(simulated, cluster):
    cluster.has("PENDING")
    with simulated("slurm:51", "--print", "--follow", "--wait", "--exit-status") as run:
        log = write(cluster.folder, {"slurm-51.out": WORK + banner(" DUE TO JOB REQUEUE")}) / "slurm-51.out"
        cluster.has("REQUEUED", "PENDING")
        run.prints("--- ▲ PENDING: The job was stopped to be requeued")
        log.write_text("second run\n")
        cluster.has("REQUEUED", "COMPLETED")
        append(log, "its last words")
        assert run.status() == 0
        assert "its last words" in run.out and "JobID" not in run.out
        assert run.out.endswith(("--- ✔ COMPLETED: Succeeded, after 1 failed attempt\n", "its last words\n"))


def test_a_log_that_is_named_after_a_running_job_is_found_when_it_appears(simulated, cluster):
    cluster.has("RUNNING")
    with simulated("slurm:51", "--print", "--follow") as run:
        assert run.goes_on_for(10)
        write(cluster.folder, {"train-51.log": "epoch 1\n"})
        run.prints("epoch 1")


def sacct_table(*rows):
    """A table of sacct's, from each attempt's id, state, and days of January for its submission and its end."""
    lines = (
        f"{job_id}|51|{state}|node07|train|/work|0:0|2026-01-{submit:02}T08:00:00||2026-01-{end:02}T08:00:00||||"
        for job_id, state, submit, end in rows
    )
    return "\n".join([COLUMNS, *lines, ""])


@pytest.mark.parametrize(
    ("earlier", "latest"),
    [
        ([("51_1", "COMPLETED", 1, 2), ("51_2", "COMPLETED", 1, 2)], [("51", "FAILED", 2, 3)]),
        ([("51_1", "FAILED", 1, 2), ("51_2", "COMPLETED", 1, 2)], [("51_1", "TIMEOUT", 20, 21)]),
        ([("51", "NODE_FAIL", 1, 2)], [("51", "FAILED", 20, 21)]),
        ([], [("51_1", "COMPLETED", 1, 2), ("51_2", "NODE_FAIL", 1, 9), ("51_2", "FAILED", 9, 10)]),
    ],
    ids=["an array", "a larger array", "one that might have been requeued", "none: a task was requeued"],
)
def test_an_earlier_job_with_the_same_id_is_left_out(jobs, cluster, earlier, latest):
    cluster.put("sacct", sacct_table(*earlier, *latest))
    tries = [(each["id"], attempt["outcome"]) for each in jobs("slurm:51") for attempt in each["attempts"]]
    assert tries == [(job_id, "succeeded" if state == "COMPLETED" else "failed") for job_id, state, *_ in latest]


def test_sacct_is_asked_about_the_cluster_that_the_other_programs_ask(job, refusal, cluster, monkeypatch):
    cluster.has("COMPLETED")
    cluster.put("sacct of east", sacct_table(("51", "TIMEOUT", 1, 2)))
    monkeypatch.setenv("SLURM_CLUSTERS", "east")
    assert job("slurm:51")["status"] == "TIMEOUT"
    heading, row, _ = sacct_table(("51", "TIMEOUT", 1, 2)).split("\n")
    cluster.put("sacct of all", f"{heading}|Cluster\n{row}|east\n{row}|west\n")
    monkeypatch.setenv("SLURM_CLUSTERS", "all")
    assert "east and west each have a job 51; set SLURM_CLUSTERS to one" in refusal("slurm:51")


def test_the_output_of_a_forgotten_job_is_that_of_its_last_restart(job, cluster):
    cluster.has("NODE_FAIL", "REQUEUED", "FAILED", StdOut="try-%r.out", StdErr="")
    write(cluster.folder, {f"try-{number}.out": f"FATAL: no disk {number}\n" for number in range(3)})
    assert job("slurm:51")["cause"]["text"] == "FATAL: no disk 2"


@pytest.mark.parametrize(
    ("reason", "hours", "is_stuck"), [("Resources", 20, False), ("Resources", 30, True), ("Dependency", 30, False)]
)
def test_a_day_in_the_queue_is_a_stall_unless_somebody_asked_for_the_wait(job, cluster, reason, hours, is_stuck):
    submitted, eligible = ago(40 * 3600), ago(hours * 3600)
    cluster.put("sacct", f"{COLUMNS}\n51|51|PENDING|None assigned|train|{cluster.folder}|0:0|{submitted}||||||\n")
    cluster.put(
        "scontrol",
        f"JobId=51 JobName=train\n   JobState=PENDING Reason={reason}\n"
        f"   SubmitTime={submitted} EligibleTime={eligible}\n   WorkDir={cluster.folder}\n",
    )
    found = job("slurm:51")
    assert (found["phase"], found["phase_since"], bool(found["stalled"])) == ("pending", f"{eligible}Z", is_stuck)


def test_output_beyond_the_limit_on_names_is_not_said_to_be_missing(job, cluster, monkeypatch):
    monkeypatch.setattr(limits, "JOB_OUTPUT_FILES", 2)
    cluster.has("FAILED")
    write(cluster.folder, {"logs/train-51.err": "FATAL: no disk\n"})
    assert job("slurm:51")["unread"] == [f"Its output is not among the first 2 files in {cluster.folder}"]
