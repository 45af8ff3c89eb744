"""The cause that is found in recorded and composed CRIU logs."""

import pytest

from logtui.discovery.finder import JobFinder
from logtui.jobs.reader import JobReader
from logtui.jobs.shared_logs import SharedLogs
from tests.compose import BAD_SIZE, RECORDED, SAMPLES, TRACEBACK, append, banner, cited, logs_of, restore_log, write

CRIU = RECORDED / "criu"
STRANGE = "Error (criu/new.c:1): Frobnicator is not available: Operation not supported"


@pytest.mark.parametrize(
    ("recording", "cause", "text", "detail"),
    [
        ("action-script", "action-script", "hook.sh exited with", "exit status 3"),
        ("bad-mode", "file-mode-changed", "has bad mode", "mode 644 then, 600 now"),
        ("build-id", "file-build-changed", "has bad build-ID", "libmodel.so"),
        ("container-mount-missing", "external-mount", "No mapping for", "67"),
        ("criu317-dump", "too-old", "Unexpected rt vDSO", ""),
        ("default-bad-size", "file-size-changed", "has bad size", "grew by 9.8 KiB"),
        ("dump-ghost-limit", "ghost-file-limit", "Can't dump ghost file", "8.0 MiB"),
        ("dump-no-such-pid", "no-such-process", "Unable to interrupt task", "ESRCH"),
        ("file-deleted", "file-missing", "on restore: No such file", "ENOENT"),
        ("log-pid", "file-size-changed", "has bad size", "open as fd 3"),
        ("missing-core", "image-missing", "Unexpected EOF", "core-4300.img"),
        ("odd-filename", "file-size-changed", "File home/user/output/a long", "grew by"),
        ("pie-task-killed-silent", "task-killed", "Task 4303 killed by signal 9", "SIGKILL"),
        ("task-sigkilled", "task-killed", "4301 killed by signal 9", "pid 4301"),
        ("tcp-dump-no-iptables", "helper-missing", "iptables: not found", "iptables"),
        ("tcp-port-in-use", "port-in-use", "Can't bind inet socket", "127.0.0.1 port 8080"),
        ("tid-in-use", "pid-in-use", "Unable to create a thread: -17", "EEXIST"),
    ],
)
def test_finds_the_provoked_cause(job, recording, cause, text, detail):
    found = job(CRIU / recording)
    assert found["cause"]["id"] == f"criu.{cause}"
    assert text in cited(found)
    assert detail in (found["cause"]["detail"] or "")


@pytest.mark.parametrize(
    ("recording", "outcome"),
    [("ok-small", "succeeded"), ("over-100s", "succeeded"), ("container-ok", "succeeded"), ("default-ok", "unknown")],
)
def test_blames_nothing_in_a_good_run(job, recording, outcome):
    found = job(CRIU / recording)
    assert (found["outcome"], found["cause"]) == (outcome, None)


def test_shows_independent_causes_side_by_side(job):
    found = job(CRIU / "two-files-changed")
    assert [cause["id"] for cause in (found["cause"], *found["other_causes"])] == [
        "criu.file-size-changed",
        "criu.file-missing",
    ]


def test_finds_where_an_endless_loop_begins(job):
    found = job(CRIU / "truncated-pages-hang")
    assert (found["outcome"], found["cause"]["id"]) == ("unknown", "criu.image-damaged")
    assert found["cause"]["line"] < 500


def test_per_task_logs_are_not_attempts(job, tmp_path):
    assert logs_of(job(CRIU / "log-pid")) == ["restore.log"]
    task = restore_log().rpartition("(00.500000)")[0].replace("    12: ", "")
    main = "(00.001471) Forking task with 1 pid (flags 0x0)\n"
    main += "(00.005365) Error (criu/cr-restore.c:1258): 1 exited, status=1\n"
    found = job(write(tmp_path, {"restore.log": main, "restore.log.1": task}))
    assert (logs_of(found), found["cause"]["file"]) == (["restore.log"], "restore.log.1")


def test_attempts_are_in_numeric_order(job, tmp_path):
    names = [f"restore.log.{n}" for n in range(12)]
    assert logs_of(job(write(tmp_path, dict.fromkeys(names, restore_log())))) == names


@pytest.mark.parametrize("pid", ["", "     1: ", "     8: "])
@pytest.mark.parametrize("line", [3, 1860, 5000, 9100])
@pytest.mark.parametrize(
    "message", ["File srv/job/data/in890 has bad size 14096 (expect 4096)", "Quux went wrong: Bad address"]
)
def test_sees_past_a_harmless_error_that_no_list_knows(job, tmp_path, pid, line, message):
    lines = (SAMPLES / "file-grew/restore.log.0").read_text().splitlines(keepends=True)
    lines[9108] = f"(00.048765)      8: Error (criu/x.c:1): {message}\n"
    lines.insert(line, f"(00.010000) {pid}{STRANGE}\n")
    assert job(write(tmp_path, {"restore.log": "".join(lines)}))["cause"]["line"] == 9110


def test_an_unknown_error_that_a_run_outlives_is_not_yet_trouble(job, tmp_path):
    log = f"(00.000100) {STRANGE}\n" + restore_log().partition("(00.002000)")[0]
    assert job(write(tmp_path, {"restore.log": log}))["cause"] is None


def test_says_so_when_the_log_does_not_say(job, tmp_path):
    log = "(00.5) Parsed 7e-7f vma\n(00.508395) Error (criu/cr-restore.c:2547): Restoring FAILED.\n"
    assert job(write(tmp_path, {"restore.log": log}))["cause"]["id"] == "criu.unexplained"


@pytest.mark.parametrize(
    "prefix", ["(101.04324)     12: ", "(101.043240     12: ", "(00.1) 1234567: ", "(00.100000) pie: 12: ", "12: "]
)
def test_reads_every_form_of_prefix(job, tmp_path, prefix):
    log = f"{prefix}Error (files-reg.c:1): {BAD_SIZE}\nError (cr-restore.c:2): Restoring FAILED.\n"
    assert job(write(tmp_path, {"restore.log": log}))["cause"]["id"] == "criu.file-size-changed"


def test_a_later_good_restore_clears_the_failure(job, tmp_path):
    found = job(write(tmp_path, {"restore.log.0": restore_log(), "restore.log.1": restore_log(failed=False)}))
    assert (found["outcome"], found["cause"]) == ("succeeded", None)


@pytest.mark.parametrize(
    "log",
    [
        f"(00.1) x\ntask_args->thread_args: 0x25580(00.030385)     12: Error (criu/f.c:1): {BAD_SIZE}\n"
        "(00.040000) Error (criu/r.c:1): Restoring FAILED.\n",
        f'level=warning msg="138:(00.003338)   4300: Error (criu/f.c:1): {BAD_SIZE}"\n'
        'level=error msg="criu failed: type RESTORE errno 0"\n',
    ],
    ids=["glued to another line", "quoted by runc"],
)
def test_an_error_inside_another_line(job, tmp_path, log):
    assert job(write(tmp_path, {"out.log": log}))["cause"]["id"] == "criu.file-size-changed"


def test_a_helpers_own_words_are_the_cause(job, tmp_path):
    errors = ["exited, status=2", "IP tool failed on addr restore", "Restoring FAILED."]
    log = "RTNETLINK answers: File exists\n" + "".join(f"(00.100000) Error (criu/x.c:1): {error}\n" for error in errors)
    assert job(write(tmp_path, {"restore.log": log}))["cause"]["line"] == 1


@pytest.mark.parametrize("death", ["exited, status=1", "killed by signal 9: Killed"])
@pytest.mark.parametrize("pid", [1, 8])
@pytest.mark.parametrize("clean_up", [0, 3])
def test_a_containers_death_under_its_outer_pid_is_explained_by_the_error_inside(one, death, pid, clean_up):
    lines = [f"{pid:6}: {STRANGE}"]
    if pid == 1 and "exited" in death:
        lines += [f"{pid:6}: Letting go of things"] * clean_up
    lines += [f"Error (criu/cr-restore.c:1510): 7731 {death}", "Error (criu/cr-restore.c:2547): Restoring FAILED."]
    assert one("".join(f"(00.031040) {line}\n" for line in lines))["cause"]["line"] == 1


def test_a_helpers_first_words_are_the_cause(one):
    log = "(00.031020)      1: mnt: Mounting tmpfs\ntar: ./a: Cannot write\ntar: Exiting with failure status\n"
    log += "(00.131020)      1: Error (criu/util.c:641): exited, status=2\n"
    log += "(01.434688) Error (criu/cr-restore.c:2547): Restoring FAILED.\n"
    assert one(log, "restore.log")["cause"]["line"] == 2


def test_a_pre_dump_comes_before_the_dump(job, tmp_path):
    good = "(00.000036) Version: 3.18 (gitid 0)\n(00.100000) Pre-dumping finished successfully\n"
    bad = f"(00.000036) {STRANGE}\n(00.100000) Error (criu/cr-dump.c:2098): Dumping FAILED.\n"
    found = job(write(tmp_path, {"pre-dump.log": good, "dump.log": bad}))
    assert (found["outcome"], logs_of(found)) == ("failed", ["pre-dump.log", "dump.log"])


@pytest.mark.parametrize(
    "opening",
    [
        "Error: Failed instance creation: migration dump failed\n",
        "(00.000294) Error (amdgpu_plugin.c:322): amdgpu_plugin: failed to open /dev/kfd\n(00.000431) Seized task 8\n",
    ],
)
def test_a_runtimes_or_a_plugins_earlier_complaint_is_not_the_cause(one, opening):
    log = f"{opening}(00.100000) {STRANGE}\n(00.200000) Error (criu/cr-dump.c:2098): Dumping FAILED.\n"
    assert "Frobnicator" in one(log, "dump.log")["cause"]["text"]


def test_the_tail_of_a_known_endless_loop_is_enough(one):
    loop = "(00.004238) pie: 43: Preadv 0x7f00:4096... (1 iovs)\n(00.004239) pie: 43: `- returned 0\n"
    assert one(loop * 15)["cause"]["id"] == "criu.image-damaged"


def test_a_log_from_the_journal(one):
    found = one("".join(f"Mar 11 06:39:43 node1 criu[812]: {line}\n" for line in restore_log().splitlines()))
    assert (found["outcome"], found["cause"]["id"]) == ("failed", "criu.file-size-changed")


GOOD_RESTORE = restore_log(failed=False)
GOOD_DUMP = "(00.000030) Dumping processes (pid: 12)\n(00.400000) Dumping finished successfully\n"
OUT_OF_MEMORY = "slurmstepd: error: Detected 1 oom_kill event in StepId=123.batch. Some tasks have been OOM Killed.\n"
CRASH = f"{TRACEBACK}KeyError: 'x'\n"
LONG_WORK = "".join(f"(00.003{n:03})     12: \tRestoring the memory area number {n} of the task\n" for n in range(400))
LONG_OUTPUT = f"step done: {'.' * 100}\n" * 200
LSF_REPORT = "Sender: LSF System <lsf@a>\nExited with exit code 3.\nThe output (if any) follows:\n"


@pytest.mark.parametrize("name", ["slurm-123.out", "job.log", "output.txt"])
@pytest.mark.parametrize(
    ("text", "evidence"),
    [
        pytest.param(GOOD_RESTORE + OUT_OF_MEMORY, "oom_kill", id="killed"),
        pytest.param(GOOD_RESTORE + CRASH, "KeyError", id="crash"),
        pytest.param(restore_log() + GOOD_RESTORE + CRASH, "KeyError", id="second try"),
        pytest.param(f"+ cat restore.log\n{GOOD_RESTORE}{CRASH}", "KeyError", id="under a title"),
        pytest.param(GOOD_RESTORE + banner(" DUE TO TIME LIMIT") + GOOD_DUMP, "TIME LIMIT", id="dump on the way out"),
        pytest.param(LONG_WORK + GOOD_RESTORE + LONG_OUTPUT + CRASH, "KeyError", id="success outside the sample"),
        pytest.param(LONG_WORK + OUT_OF_MEMORY, "oom_kill", id="killed while restoring"),
        pytest.param(LSF_REPORT + GOOD_RESTORE, "exit code 3", id="report above"),
    ],
)
def test_a_jobs_output_that_quotes_a_good_run_fails_by_its_own_lines(one, name, text, evidence):
    found = one(text, name)
    assert found["outcome"] == "failed"
    assert evidence in cited(found)


@pytest.mark.parametrize(("name", "after"), [("slurm-123.out", ""), ("job.log", "step 1 of 9\n")])
def test_a_good_restore_does_not_end_the_job_that_quotes_it(one, name, after):
    assert one(GOOD_RESTORE + after, name)["outcome"] == "unknown"


@pytest.mark.parametrize(
    ("name", "after"),
    [("restore.log", "the hook's own words\n"), ("criu.txt", "(00.6000) Writing stats\n\n[root@a tmp]# \n")],
)
def test_crius_own_log_may_go_on_after_its_success(one, name, after):
    assert one(GOOD_RESTORE + after, name)["outcome"] == "succeeded"


def test_a_failed_restore_in_a_jobs_output_is_still_the_cause(one):
    found = one(restore_log() + "srun: error: node-4: task 0: Exited with exit code 1\n", "slurm-123.out")
    assert found["cause"]["id"] == "criu.file-size-changed"


@pytest.mark.parametrize(
    "files",
    [
        {"restore.log": GOOD_RESTORE, "slurm-123.out": OUT_OF_MEMORY},
        {"job.out": GOOD_RESTORE, "job.err": CRASH},
        {"restore.log": LONG_WORK, "job.log": CRASH},
    ],
)
def test_a_failure_beside_a_restore_that_did_not_fail_is_the_jobs(job, tmp_path, files):
    found = job(write(tmp_path, files))
    assert (found["outcome"], found["cause"]["file"]) == ("failed", list(files)[1])


def test_a_followed_log_that_goes_on_after_a_good_restore_has_not_succeeded(tmp_path):
    path = write(tmp_path, {"job.log": GOOD_RESTORE}) / "job.log"
    with JobReader(next(JobFinder([str(path)]).locations()), SharedLogs(()), live=True) as reader:
        assert reader.read().outcome == "succeeded"
        append(path, CRASH)
        reader.poll()
        assert reader.read().outcome != "succeeded"


@pytest.mark.parametrize("action", ["dump", "restore"])
def test_a_gap_in_the_numbered_logs_is_named(job, tmp_path, action):
    last_word = {"dump": "Dumping", "restore": "Restore"}[action]
    logs = {f"{action}.log.{number}": f"(00.000001) {last_word} finished successfully\n" for number in (0, 2)}
    assert job(write(tmp_path, logs))["notes"] == [f"{action}.log.1 is missing"]


@pytest.mark.parametrize(("work", "confidence"), [("", "medium"), ("Reading image tree\n", "high")])
def test_in_a_log_that_shows_no_work_the_first_of_two_unknown_errors_is_not_sure(one, work, confidence):
    errors = "Error (criu/a.c:10): frob is odd\nError (criu/b.c:20): quux went sideways\n"
    cause = one(f"{work}{errors}Error (criu/cr-restore.c:2300): Restoring FAILED.\n", "restore.log")["cause"]
    assert (cause["title"], cause["confidence"]) == ("frob is odd", confidence)
