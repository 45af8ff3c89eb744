"""LSF, PBS and Grid Engine jobs."""

import pytest

from tests.compose import SAMPLES, TRACEBACK, WORK, cited, write

CRASH = f"{TRACEBACK}ValueError: no reads\n"
DASHES = "-" * 60 + "\n"
WALLTIME = "=>> PBS: job killed: walltime 3627 exceeded limit 3600\n"


def lsf(verdict, output="", *, follows=False, script="solve", job_id=7001, stderr=""):
    """One job's share of an output file, in either layout."""
    state = "Done" if verdict.startswith("Succ") else "Exited"
    report = (
        f"Sender: LSF System <admin@n1>\nSubject: Job {job_id}: <{script.splitlines()[0]}> in cluster <c> {state}\n\n"
        f"Your job looked like:\n\n{DASHES}# LSBATCH: User input\n{script}\n{DASHES}\n{verdict}\n\n"
        "Resource usage summary:\n\n    Max Memory :     90 MB\n    Run time :       61 sec.\n\n"
    )
    notice = f"\n\nPS:\n\nRead file <{stderr}> for stderr output of this job.\n\n" if stderr else ""
    if follows:
        return f"{report}The output (if any) follows:\n\n{output}{notice}"
    return f"{output}\n{DASHES}{report}The output (if any) is above this job summary.\n\n{notice}"


@pytest.mark.parametrize("follows", [True, False])
@pytest.mark.parametrize(
    ("verdict", "output", "outcome", "line"),
    [
        ("Successfully completed.", CRASH, "succeeded", None),
        ("Exited with exit code 1.", CRASH + WORK, "failed", "ValueError"),
        ("Exited with exit code 1.", "Successfully completed.\n" + CRASH, "failed", "ValueError"),
        ("Exited with exit code 3.", WORK, "failed", "Exited with exit code 3."),
        (
            "TERM_OWNER: job killed by owner.\nExited with exit code 130.",
            f"{TRACEBACK}KeyboardInterrupt\n",
            "failed",
            "TERM_OWNER",
        ),
        (
            "TERM_RUNLIMIT: job killed.\nExited with signal termination: 12.",
            "User defined signal 2\n",
            "failed",
            "TERM_RUNLIMIT",
        ),
    ],
)
def test_lsfs_report_says_how_a_job_ended_and_its_script_says_nothing(one, follows, verdict, output, outcome, line):
    found = one(lsf(verdict, output, follows=follows, script='solve || echo "ERROR: No space left on device"'))
    assert (found["id"], found["outcome"], found["cause"] and line in cited(found)) == ("7001", outcome, line and True)
    assert "No space" not in str(found["suspects"])


def test_an_lsf_kill_says_what_the_job_had_used(job):
    cause = job(SAMPLES / "lsf-jobs/routes.771204.out")["cause"]
    assert (cause["id"], cause["detail"]) == (
        "lsf.memory-limit",
        "it ran for 388 sec and used 8000 MB of the 8000.00 MB requested",
    )


@pytest.mark.parametrize("follows", [True, False])
def test_of_appended_reports_the_last_counts(one, follows):
    failed = lsf("Exited with exit code 1.", CRASH, follows=follows, job_id=1)
    found = one(failed + lsf("Successfully completed.", WORK, follows=follows, job_id=2))
    assert (found["id"], [attempt["outcome"] for attempt in found["attempts"]]) == ("2", ["failed", "succeeded"])
    found = one(failed + lsf("Exited with exit code 2.", WORK, follows=follows, job_id=2))
    assert cited(found) == "Exited with exit code 2."


@pytest.mark.parametrize(
    "text", ["TERM_MEMLIMIT: job killed.\n", "TERM_MEMLIMIT: job killed.\nExited with exit code 1.\n"]
)
def test_an_excerpt_of_a_report(one, text):
    assert one(WORK + text)["cause"]["id"] == "lsf.memory-limit"


def test_output_below_the_last_report_is_a_job_that_has_not_ended(one):
    assert one(lsf("Successfully completed.") + WORK)["outcome"] == "unknown"


def test_a_programs_own_word_of_success_is_no_report(one):
    found = one(lsf("Exited with exit code 1.", f"Successfully completed.\n{CRASH}"))
    assert (found["outcome"], found["attempts"], cited(found)) == ("failed", [], "ValueError: no reads")


def test_two_files_with_a_report_each_are_two_jobs(jobs, tmp_path):
    files = {"a.log": lsf("Successfully completed.", job_id=1), "a.err": lsf("Exited with exit code 1.", job_id=2)}
    assert sorted(job["id"] for job in jobs(write(tmp_path, files))) == ["1", "2"]


def test_a_report_in_the_script_is_not_the_jobs(one):
    script = "cat <<END\n" + lsf("Successfully completed.", job_id=5) + "END"
    found = one(lsf("Exited with exit code 1.", CRASH, script=script))
    assert (found["id"], found["outcome"], cited(found)) == ("7001", "failed", "ValueError: no reads")


def test_standard_error_is_the_file_that_the_report_names(job, tmp_path):
    write(tmp_path, {"out.7001": lsf("Exited with exit code 1.", stderr="logs/errors.7001"), "errors.7001": CRASH})
    assert [job(path)["cause"]["file"] for path in (tmp_path, tmp_path / "out.7001")] == ["errors.7001"] * 2
    (tmp_path / "errors.7001").unlink()
    assert job(tmp_path)["notes"] == ["Standard error went to logs/errors.7001, which is not here"]


@pytest.mark.parametrize("name", ["a.pbs.{}61", "a.{}61.2", "a.{}61-2", "a.{}.61"])
def test_the_two_streams_of_a_pbs_job_are_one(job, tmp_path, name):
    found = job(write(tmp_path, {name.format("o"): CRASH, name.format("e"): WALLTIME}))
    assert (found["system"], found["outcome"]) == ("pbs", "failed")
    assert found["cause"]["detail"] == "it ran for 3627 s against a limit of 3600 s"


def test_each_task_of_an_array_is_a_job(jobs, tmp_path):
    files = {"a.o61.1": WORK, "a.e61.1": "", "a.o61.2": WORK, "a.e61.2": WALLTIME}
    assert sorted(found["outcome"] for found in jobs(write(tmp_path, files))) == ["failed", "unknown"]


@pytest.mark.parametrize(("after", "outcome"), [("", "failed"), (WORK, "unknown")])
def test_under_grid_engine_only_a_fatal_last_word_shows_a_failure(one, after, outcome):
    assert one(f"{WORK}FATAL: the mesh is not closed\n{after}", "a.o61")["outcome"] == outcome


RULING = "-" * 74 + "\n"
OPEN_MPI_ABORT = (
    f"{RULING}Primary job  terminated normally, but 1 process returned\n"
    f"a non-zero exit code. Per user-direction, the job has been aborted.\n{RULING}{RULING}"
)
RUNTIME_NOTICES = {
    "R": "Execution halted\n",
    "Fortran": "ERROR STOP 1\n\nError termination. Backtrace:\n#0  0x4007a1 in ???\n",
    "Fortran's plain stop": "STOP 2\n",
    "Open MPI 4, an exit": (
        f"{OPEN_MPI_ABORT}mpirun detected that one or more processes exited with non-zero status, thus causing\n"
        "the job to be terminated. The first process to do so was:\n\n"
        f"  Process name: [[2218,1],0]\n  Exit code:    3\n{RULING}"
    ),
    "Open MPI 4, a signal": (
        f"{OPEN_MPI_ABORT}mpirun noticed that process rank 0 with PID 0 on node n1 exited on signal 9 (Killed).\n"
    ),
    "Open MPI 5": f"{RULING}prterun noticed that process rank 0 with PID 0 on node n1 exited on\nsignal 9 (Killed).\n",
    "MPICH": (
        "=   BAD TERMINATION OF ONE OF YOUR APPLICATION PROCESSES\n=   PID 25727 RUNNING AT n1\n=   EXIT CODE: 9\n"
        "=   CLEANING UP REMAINING PROCESSES\n=   YOU CAN IGNORE THE BELOW CLEANUP MESSAGES\n"
        "YOUR APPLICATION TERMINATED WITH THE EXIT STRING: Killed (signal 9)\n"
        "This typically refers to a problem with your application.\nPlease see the FAQ page for debugging suggestions\n"
    ),
}


@pytest.mark.parametrize("runtime", RUNTIME_NOTICES)
def test_a_runtimes_notice_shows_a_failure_that_the_line_above_it_explains(job, tmp_path, runtime):
    found = job(write(tmp_path, {"a.o61": WORK, "a.e61": f"Error: bad mesh\n{RUNTIME_NOTICES[runtime]}"}))
    assert (found["outcome"], cited(found)) == ("failed", "Error: bad mesh")


@pytest.mark.parametrize("runtime", [name for name in RUNTIME_NOTICES if "MPI" in name])
def test_an_mpi_launchers_notice_is_the_cause_when_nothing_explains_it(job, tmp_path, runtime):
    found = job(write(tmp_path, {"a.o61": WORK, "a.e61": RUNTIME_NOTICES[runtime]}))
    assert (found["outcome"], found["cause"]["id"]) == ("failed", "plain.mpi-process-ended")


def test_a_fortran_program_that_stops_with_0_has_not_failed(one):
    assert one(f"{WORK}STOP 0\n", "a.o61")["outcome"] == "unknown"


@pytest.mark.parametrize(("count", "confidence"), [(1, "high"), (2, "medium")])
def test_an_error_in_a_stream_that_appended_jobs_share_is_not_sure(job, tmp_path, count, confidence):
    reports = (lsf("Exited with exit code 1.", WORK, job_id=number, stderr="a.err") for number in range(count))
    cause = job(write(tmp_path, {"a.out": "".join(reports), "a.err": CRASH}))["cause"]
    assert (cause["file"], cause["confidence"]) == ("a.err", confidence)
