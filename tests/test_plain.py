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
    assert (found["files"][0]["format"], found["outcome"], found["cause"]["line"]) == (format, "unknown", line)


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
