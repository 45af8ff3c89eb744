"""Messages are ranked, not lines: wrappers yield, quoted text is no evidence, and a runner's marks show a failure.

The logs are composed. A line that starts with `>>` is the one to be cited.
"""

import pytest

from tests.compose import TRACEBACK, WORK, banner, cited, write

CLEAN_UP = "Post job cleanup.\nCleaning up orphan processes\n"
EXIT = "##[error]Process completed with exit code 1.\n"
RULER = "-" * 74 + "\n"


def step(script, output=""):
    """One `run:` step, as GitHub Actions logs it."""
    return f"##[group]Run {script.splitlines()[0]}\n{script}\nshell: /usr/bin/bash -e {{0}}\n##[endgroup]\n{output}"


@pytest.fixture
def blames_marked_line(one):
    def check(log, name="a.log"):
        (marked,) = (line[2:] for line in log.split("\n") if line.startswith(">>"))
        found = one(log.replace(">>" + marked, marked), name)
        assert (found["outcome"], cited(found)) == ("failed", marked)
        return found

    return check


@pytest.mark.parametrize(
    "log",
    [
        f"ERROR Task failed with exception\n{TRACEBACK}>>ConnectionRefusedError: [Errno 111] Connection refused\n",
        f">>Error: no mesh\n{TRACEBACK}subprocess.CalledProcessError: Command 'a' returned non-zero exit status 1.\n",
        f"{TRACEBACK}KeyError: Caught KeyError in worker 2.\nOriginal {TRACEBACK}>>KeyError: 'mask'\n",
        f"{TRACEBACK}>>OSError: no a.yml\nThe above exception was the direct cause\n{TRACEBACK}OSError: run failed\n",
        f">>cat: /a/missing: Is a directory\n{TRACEBACK}OSError: 'cat /a/missing' returned non-zero exit status 1\n",
        ">>the grid has 3 cells, and there are 4 ranks\napplication called MPI_Abort(MPI_COMM_WORLD, 1) - process 0\n",
        ">>sums.o: Verweis auf `add' fehlt\ncollect2: error: ld returned 1 exit status\n",
        "npm error code E404\n>>npm error 404 Not Found - GET /sum\nnpm error 404 Note that you can also install\n",
        ">>Mesh error: the surface is open\nERROR: Command failed:\n # mesh a.stl\nPacker error: Build failed\n",
        ">>sum: bad pointer\nsrun: error: n1: task 3: Exited with exit code 1\nsrun: error: n1: task 0: Terminated\n",
        f"{RULER}>>There are not enough slots available in the system to satisfy the 8\nslots that were asked\n{RULER}",
    ],
)
def test_a_wrapper_yields_to_what_it_wraps(blames_marked_line, log):
    blames_marked_line(WORK + log)


def test_a_launchers_report_of_a_signal_beats_a_distant_remark(blames_marked_line):
    notice = ">>mpirun noticed that process rank 0 with PID 0 on node n1 exited on signal 9 (Killed).\n"
    blames_marked_line(f"for dynamics you should have no symmetries\n{WORK}{notice}")


@pytest.mark.parametrize(
    ("log", "title", "detail"),
    [
        ("Error in f(x) : \n  the grid is empty\nExecution halted\n", "R stopped", "in f(x); the grid is empty"),
        ("ERROR: LoadError: ArgumentError: \n  the grid is empty\n", "Julia stopped", "the grid is empty"),
        (f"{TRACEBACK}ValueError: bad shapes:\n  3 and 4\n", "The job raised ValueError", "bad shapes: 3 and 4"),
        (f"{TRACEBACK}ValueError: bad names:\nCleaning up\n", "The job raised ValueError", "bad names:"),
        (
            'Exception in thread "a" a.Outer: no\n\tat a.B.c(B.java:1)\nCaused by: a.Inner: x\n',
            "The job threw a.Inner",
            "x",
        ),
        ("Fatal error:\nThe grid is empty\n", "Fatal error: The grid is empty", None),
        ("ERROR: no mesh\n  in part 4\n  of a.stl\n", "ERROR: no mesh", "in part 4 of a.stl"),
        (f"{TRACEBACK}KeyError: 'x'\n  5%|#   | 5/100\n", "The job raised KeyError", "'x'"),
    ],
)
def test_the_title_and_the_detail_use_the_whole_message(one, log, title, detail):
    cause = one(WORK + log)["cause"]
    assert cause["title"].startswith(title)
    assert cause["detail"] == detail or cause["detail"].endswith(f"; {detail}")


NO_EVIDENCE = [
    step('if ! ./build; then\n  echo "ERROR: No space left on device?"\nfi'),
    "+ echo 'ERROR: No space left on device?'\n",
    "diff --git a/a.py b/a.py\n@@ -1,2 +1,2 @@\n-raise MemoryError\n+print('ERROR: out of memory')\n",
    "a.py:4: UserWarning: Failed to read a.mp4: Cannot allocate memory\n  warnings.warn(why)\n",
    "Warning message:\nIn file(path) :\n  a.csv: No such file or directory\n",
    "ERROR: ld.so: object 'a.so' from LD_PRELOAD cannot be preloaded (cannot open shared object file): ignored.\n",
    "slurmstepd: error: Unable to move pid 4242 to init root cgroup /sys/fs/cgroup\n",
    f"{RULER}No OpenFabrics connection schemes reported that they were able to be\nused. It cannot work.\n{RULER}",
]


@pytest.mark.parametrize("text", NO_EVIDENCE)
def test_quoted_text_warnings_and_noise_do_not_fail_a_job(one, text):
    found = one(WORK + text)
    assert (found["outcome"], found["cause"]) == ("unknown", None)


@pytest.mark.parametrize("text", NO_EVIDENCE)
def test_quoted_text_warnings_and_noise_do_not_explain_a_failure(blames_marked_line, text):
    blames_marked_line(f"{WORK}{text}srun: Job step aborted\n{banner(who='STEP 51.0')}>>{banner()}", "slurm-51.out")


def test_a_users_rule_counts_even_in_a_warning(one, config):
    rule = "[[cause]]\nid = 'site.licence'\ntitle = 'Licence'\nmatch = 'no seat'\nsample = 'no seat'\nfatal = true\n"
    write(config, {"rules/site.toml": rule})
    assert one("a.py:4: UserWarning: no seat\n  warnings.warn(why)\n")["cause"]["id"] == "site.licence"


def test_a_group_that_a_script_names_run_is_no_quoted_script(blames_marked_line):
    blames_marked_line(step("./ci", f"##[group]Run tests\n>>Error: no mesh\n##[endgroup]\n{EXIT}{CLEAN_UP}"))


@pytest.mark.parametrize(
    "log",
    [
        f"##[group]Run a/post@v2\nwith:\n  room: b\n##[endgroup]\n>>##[error]Input required: url\n{CLEAN_UP}",
        step("make", f"{WORK}>>##[error]The action has timed out.\n{CLEAN_UP}"),
        '$ make\n>>ERROR: Job failed: failed to pull image "a:1" with specified policies [always]: unknown\n',
        "$ make\n>>Error: no fixtures\nERROR: Job failed: run exit (exit code: 1)\n",
        ">>[mpiexec@n1] match_arg (args.c:159): unrecognized argument x\n[mpiexec@n1] main (a.c:1): error parsing\n",
    ],
)
def test_a_runners_own_mark_shows_a_failure(blames_marked_line, log):
    blames_marked_line(log)


def test_a_github_job_with_no_marked_error_got_past_its_tracebacks(one):
    assert one(step("pytest", f"{TRACEBACK}KeyError: 'expected'\n") + CLEAN_UP)["cause"] is None


@pytest.mark.parametrize("last_words", ["Can't find a.nii. Aborting.", "Usage: sum FILE", "ERROR the frob broke"])
def test_a_log_that_ends_in_trouble_gets_a_guess_that_says_so(logtui, one, tmp_path, last_words):
    found = one(f"{WORK}{last_words}\n")
    assert (found["outcome"], cited(found)) == ("failed", last_words)
    assert any(words in logtui(tmp_path, "--summary").out for words in ("Best guess", "not certain"))
    assert one(f"{last_words}\n{WORK}")["cause"] is None


@pytest.mark.parametrize(
    "last_lines",
    [
        "100% tests passed, 0 tests failed out of 3",
        "tests/a.py::test_say[No space left on device] PASSED [100%]",
        "rm: cannot remove 'tmp/x': No such file or directory",
        "ERROR: 0",
        "ERROR row 17 has no id\nINFO wrote 999 rows",
        f"WARNING retrying\n{TRACEBACK}OSError: reset\nINFO got it",
        "3c3\n< ERROR: no mesh\n---\n> fatal error: no mesh",
    ],
)
def test_an_end_that_only_sounds_like_trouble_is_no_cause(one, last_lines):
    assert one(f"{WORK}{last_lines}\n")["cause"] is None


@pytest.mark.parametrize(
    "log",
    [
        ">>awk: line 2: missing } near end of file",
        ">>-bash: line 12: samtools: command not found",
        "usage: align -i IN\n  -i IN   input\n>>  ERROR: no reference",
        "+ ./solve\n>> ERROR: no mesh",
        '>>Traceback (most recent call last):\n  File "a.py", line 4, in lo',
    ],
)
def test_a_programs_last_word_is_found(blames_marked_line, log):
    blames_marked_line(f"{WORK}{log}\n")


def test_a_complaint_is_no_cause_if_the_other_stream_ends_well(job, tmp_path):
    assert job(write(tmp_path, {"a.out": "All done.\n", "a.err": "cannot set the locale\n"}))["cause"] is None


def test_a_failed_jobs_last_word_on_standard_error_explains_it(job, tmp_path):
    report = "Sender: LSF System <admin@node1>\nExited with exit code 1.\n"
    assert cited(job(write(tmp_path, {"a.out": report, "a.err": "sum: two files, at least\n"}))).startswith("sum: two")


def test_two_steps_that_failed_apart_are_two_causes(one):
    lint = step("lint", f"a.js:3:1: error: 'x' is unused (no-unused-vars)\n{EXIT}")
    found = one(lint + step("pytest", f"FAILED a.py::test_sum - assert 3 == 4\n{EXIT}") + CLEAN_UP)
    assert [each["id"] for each in (found["cause"], *found["other_causes"])] == [
        "plain.lint-error",
        "plain.test-failed",
    ]
    assert [each["line"] for each in found["cause"]["chain"]] == [6]


def test_two_steps_of_a_batch_job_that_failed_apart_are_two_causes(one):
    ended = "srun: error: n1: task 0: Exited with exit code 1\n"
    found = one(f"{TRACEBACK}KeyError: 'x'\n{ended}plotting\nplot: command not found\n{ended}", "slurm-1.out")
    assert sorted(each["line"] for each in (found["cause"], *found["other_causes"])) == [4, 7]


def test_each_command_that_failed_on_travis_is_a_cause(one):
    commands = {'lint "a b"': "a.py:1:1: F401 'os' imported but unused", "pytest": "FAILED a.py::test_a - assert 1"}
    steps = "".join(f'$ {each}\n{said}\nThe command "{each}" exited with 1.\n' for each, said in commands.items())
    found = one(f"{steps}$ notify\nsent\nDone. Your build exited with 1.\n")
    assert [each["line"] for each in (found["cause"], *found["other_causes"])] == [2, 5]


def test_what_another_target_printed_did_not_follow_from_a_compilers_error(one):
    log = "a.c:1:2: error: 'x' undeclared\nmake: *** [a] Error 1\ncp b c\ncp: b: No such file or directory\n"
    assert [each["line"] for each in one(log)["cause"]["chain"]] == [2]


def test_another_failed_test_did_not_follow_from_the_first(one):
    tests = "FAILED a.py::test_a - assert 1\nFAILED a.py::test_b - assert 2\n=== 2 failed in 0.1s ===\n"
    chain = one(step("pytest", tests + EXIT))["cause"]["chain"]
    assert [each["text"] for each in chain] == ["=== 2 failed in 0.1s ===", EXIT.strip()]


def test_of_many_jobs_that_share_a_file_the_last_is_explained(blames_marked_line):
    earlier = "run: ./a: Permission denied\nsrun: error: n1: task 0: Exited with exit code 126\n" * 10
    blames_marked_line(f"a.o: undefined reference to `add'\n{earlier}>>run: ./a: No such file or directory\n")
