"""The verdict on a log of no known system."""

import textwrap

import pytest

from tests.compose import TRACEBACK, WORK


@pytest.mark.parametrize(
    ("text", "format", "line"),
    [
        (f"{WORK}2025-01-01 10:00:00 ERROR the frob broke\n", "text", 21),
        ('level=info msg="error rate is low"\nlevel=error msg="the frob broke"\n', "logfmt", 2),
        ('{"level":30,"msg":"fine"}\n{"level":50,"msg":"the frob broke","n":NaN}\n', "json-lines", 2),
    ],
)
def test_any_log_gets_a_cautious_verdict(one, text, format, line):
    found = one(text)
    assert (found["files"][0]["format"], found["outcome"], found["cause"]["line"]) == (format, "failed", line)
    assert found["cause"]["confidence"] != "high"


@pytest.mark.parametrize(
    "text", [f"ERROR: flaky\n{WORK}", "ERROR: flaky\nretry succeeded\n", "0 errors, error rate 0.1, 0 failed reads\n"]
)
def test_trouble_that_a_program_outlives_is_no_cause(one, text):
    assert one(text)["cause"] is None


@pytest.mark.parametrize(
    ("text", "line"),
    [
        (f"run.sh: line 1: module: command not found\nusing the fallback\n{TRACEBACK}KeyError: 'x'\n", 6),
        ("ERROR cache miss\nusing the origin\nFATAL migration failed\n", 3),
        ("FATAL database is locked\nThe job was not successful\n", 1),
        (f"{TRACEBACK}KeyError: 'x'\nClean-up completed\nJob finished at noon\n", 4),
        (f"posix_memalign fail!\nstopping\n{TRACEBACK}RuntimeError: Command ['aligner'] exited 1\n", 1),
        (f"all good\nException ignored in: <function X.__del__>\n{TRACEBACK}KeyError: 'x'\n", None),
        ("INFO lowering the batch size to avoid out of memory\n", None),
    ],
)
def test_the_last_trouble_is_told_from_what_was_survived(one, text, line):
    assert (one(text)["cause"] or {}).get("line") == line


@pytest.mark.parametrize(
    "log",
    [
        ">ERROR: LoadError: UndefVarError: a\nin expression at A.jl:1\nERROR: LoadError: Failed to precompile A",
        ">sums: Test Failed at a.jl:4\nTest Summary:\nERROR: LoadError: Some tests did not pass: 1 failed",
        "ERROR: LoadError: TaskFailedException\nStacktrace:\n>    nested task error: DomainError with -1.2",
        ">error[E0308]: mismatched types\nFor more information, try rustc\nerror: could not compile `app`",
        ">--- FAIL: TestParse (0.00s)\nFAIL\nFAIL\tp\t0.113s\nok\tq\t0.2s\nFAIL",
        "[ERROR] COMPILATION ERROR :\n>[ERROR] /App.java:[12,9] cannot find symbol\n[ERROR] Failed to execute goal x",
        "ERROR    app:cache.py:12 no cache\n=========== summary ===========\n>FAILED a.py::test_sum - assert 3 == 4",
        'Exception in thread "main" a.Outer: no\n\tat A\nCaused by: a.Middle\n>Caused by: a.Inner: gone\n\tat B',
        '>Lmod error: The following module(s) are unknown: "gcc"\nSee spider\nsh: mpirun: command not found',
        ">[E::load] fail to locate it\nError in rule a:\nExiting because a job execution failed\nComplete log",
        f"{textwrap.indent(TRACEBACK, '[rank1]: ')}>[rank1]: KeyError\nstop\n{TRACEBACK}errors.ChildFailedError:",
    ],
)
def test_the_first_error_outranks_a_tools_summary(one, log):
    """The line with `>` is the cause."""
    lines = log.split("\n")
    found = one("".join(f"{line.removeprefix('>')}\n" for line in lines))
    assert (found["outcome"], lines[found["cause"]["line"] - 1][0]) == ("failed", ">")


@pytest.mark.parametrize(
    "text",
    [
        "2024-04-16 21:00:01.2: W loader.cc:64] Could not load; libnv.so: cannot open shared object file\nEpoch 1\n",
        "Epoch 2\nTest error: 0.031\n",
        "Error in rule fetch:\nTrying to restart job 3.\n4 of 4 steps (100%) done\n",
    ],
)
def test_what_only_sounds_like_trouble_is_no_cause(one, text):
    assert one(text)["cause"] is None


COUNTS_OF_NONE = [
    "- 0 errors",
    "Failures: 0",
    "Failed     0",
    "Failed samples: []",
    "Failed: none",
    "failed:0",
    "40 done, 0 ERROR",
    "Summary: 0 FATAL, 0 ERROR, 2 WARNING",
    "Processed 40 files, 0 failed",
    "40 converted 0 failed",
    "40 converted and 0 failed.",
    "Processed 40 files; none failed",
    "None of the uploads failed",
    "No tests failed.",
    "0 of 40 samples failed",
    "0/40 failed",
    "Downloads: 40 fetched, 0 not found",
    "40 fetched, 0 timed out",
    "Wrote it without any failures",
    "ok=3 changed=1 failed=0",
]


@pytest.mark.parametrize("count", COUNTS_OF_NONE)
def test_a_run_that_ends_with_a_count_of_none_is_not_blamed(one, count):
    assert one(f"{WORK}{count}\n")["outcome"] != "failed"


@pytest.mark.parametrize("count", COUNTS_OF_NONE)
def test_a_count_of_none_in_red_does_not_hide_the_reason(one, count):
    log = f"could not open the frob\n{WORK}\x1b[31m{count}\x1b[0m\n##[error]Process completed with exit code 1.\n"
    assert one(log)["cause"]["line"] == 1


@pytest.mark.parametrize(
    "last",
    [
        "Processed 40 files, 10 failed",
        "Task 0 failed",
        "rank 0 timed out",
        "rank 0 ERROR the frob broke",
        "upload failed on rank 0",
        "worker-0 upload failed",
        "0 errors, but the upload failed",
        "no space, write failed",
        "write failed: 0 bytes written",
        "connect failed: 0.0.0.0:80",
        "Could not connect to db:5432",
        "check failed in solver.f90:120",
    ],
)
def test_a_number_that_is_no_count_does_not_hide_a_complaint(one, last):
    found = one(f"{WORK}{last}\n")
    assert (found["outcome"], found["cause"]["line"]) == ("failed", 21)
