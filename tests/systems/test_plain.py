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
