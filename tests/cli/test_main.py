"""How the command starts and ends: what it imports, refuses and says when it crashes."""

import subprocess
import sys

import pytest

from tests.compose import COMMAND, GREW, SAMPLES, write


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ([], "give a job's folder"),
        (["missing"], "missing: no such file"),
        (["empty"], "the folder is empty"),
        (["empty.log"], "it is empty"),
        (["binary"], "a binary file"),
        (["/dev/null"], "not a log"),
        ([GREW, "--attempt", "9"], "choose from 1.1, 2.1, 3.1, 3.2 and 3.3"),
        ([GREW, "--grep", "("], "not a regular expression"),
        ([GREW, "--theme", "nope"], "the themes are"),
        ([GREW, "--json", "--print"], "not allowed with"),
        ([GREW, "--json", "-f"], "written once"),
        ([GREW, "-o", "missing/x"], "cannot write to missing/x"),
        ([GREW, "--opcenter-log", "missing"], "no such file"),
        ([GREW, "-o", "x" * 300], "name too long"),
        ([GREW, "-o", "loop"], "levels of symbolic links"),
        ([GREW, "--opcenter-log", "loop"], "levels of symbolic links"),
        (["a1b2c3d4e5f6g7h8i9j0k", "--root", "~no-such-user/x"], "a user who does not exist"),
        ([SAMPLES / "many-jobs", "--attempt", "1"], "is for one job"),
    ],
)
def test_bad_input_gets_one_line(refusal, tmp_path, monkeypatch, arguments, words):
    monkeypatch.chdir(write(tmp_path, {"empty.log": "", "binary": bytes(range(256))}))
    (tmp_path / "empty").mkdir()
    (tmp_path / "loop").symlink_to("loop")
    assert words in refusal(*arguments)


def test_one_bad_path_does_not_stop_the_others(logtui):
    result = logtui(GREW, "missing")
    assert (result.status, "FailToComplete" in result.out, "missing" in result.err) == (0, True, True)


def test_a_crash_prints_no_log_contents(logtui, monkeypatch):
    monkeypatch.delenv("LOGTUI_DEBUG")
    monkeypatch.setattr("logtui.reports.summary.job_summary", lambda document: int(document.cause().line.text))
    result = logtui(GREW)
    assert (result.status, "ValueError" in result.err, "bad size" in result.err) == (1, True, False)


@pytest.mark.parametrize(
    ("flag", "unneeded"),
    [
        ("--help", {"logtui.model"}),
        ("--summary", {"logtui.redaction", "logtui.view.session"}),
        ("--json", {"logtui.redaction", "logtui.view.session"}),
        ("--print", {"logtui.redaction"}),
        ("--markdown", set()),
    ],
)
def test_a_short_run_imports_only_what_it_needs(flag, unneeded):
    run = subprocess.run(
        [sys.executable, "-X", "importtime", *COMMAND[1:], GREW, flag], capture_output=True, text=True, check=True
    )
    imported = {line.rpartition("|")[2].strip() for line in run.stderr.splitlines()}
    assert "logtui.cli.main" in imported
    assert not imported & {"textual", "rich", "watchfiles", "sqlite3", "multiprocessing", *unneeded}


def test_a_closed_pipe_is_quiet():
    with subprocess.Popen(
        [*COMMAND, GREW, "--print", "--no-fold"], stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)
