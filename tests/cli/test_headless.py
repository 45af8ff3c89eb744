"""What the command prints when there is no screen."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

import pytest

from tests.compose import COMMAND, GREW, WORK, write


def test_the_summary_is_the_default_off_a_terminal(logtui):
    result = logtui(GREW)
    assert result == logtui(GREW, "--summary")
    assert "same in all 3 attempts · probably the platform's fault" in result.out
    assert "restore.log.0:9109" in result.out


def test_json_keeps_its_contract(logtui):
    report = json.loads(logtui(GREW, "--json").out)
    job = report["jobs"][0]
    assert report["schema"] == 1
    assert job.keys() >= {"id", "path", "system", "status", "outcome", "cause", "attempts", "files", "notes"}
    assert job["cause"].keys() >= {"id", "title", "advice", "owner", "file", "line", "text"}
    assert (
        job["attempts"][2].items()
        >= {"task": None, "number": 1, "log": "restore.log.0", "start": {"file": "job.events", "line": 45}}.items()
    )
    assert [(file["format"], file["lines"]) for file in job["files"]][::5] == [("mmcloud-events", 54), ("text", 264)]
    assert report["groups"][0].items() >= {"cause": "criu.file-size-changed", "jobs": [job["id"]]}.items()


def test_no_fold_prints_every_line_of_one_attempt(logtui):
    out = logtui(GREW, "--print", "--no-fold", "--attempt", "2").out
    log = out.partition("==> restore.log.1")[2].splitlines()[1:]
    assert [line[10:] for line in log] == (GREW / "restore.log.1").read_text().splitlines()


def test_an_attempt_of_an_earlier_float(job):
    assert [attempt["start"]["line"] for attempt in job(GREW, "--attempt", "2.1")["attempts"]] == [32]


def test_output_goes_to_a_file_in_the_form_that_its_name_suggests(logtui, tmp_path):
    assert logtui(GREW, "-o", tmp_path / "a.md") == (0, "", "")
    assert (tmp_path / "a.md").read_text() == logtui(GREW, "--markdown").out


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--summary", "--no-fold"], "--summary ignores --no-fold"),
        (["--json", "-C", "3"], "--json ignores --context"),
        (["--print", "-C", "3"], "--context is ignored without --grep"),
        (["--ids", "--attempt", "1"], "--ids ignores --attempt"),
        (["--markdown", "--theme", "light"], "--markdown ignores --theme"),
        (["--force"], "--force is ignored without -o"),
        (["--print", "--follow", "--against", GREW / "restore.log.1"], "--against needs the logs' ends"),
        (["--against", ""], "--against: it was given an empty value"),
        (["--completion", "bash"], "--completion only prints its script"),
    ],
)
def test_no_option_is_ignored_in_silence(logtui, flags, words):
    assert words in logtui(GREW, *flags).err


def test_the_completion_script_goes_to_no_file(refusal, tmp_path):
    assert "does not go with --output" in refusal("--completion", "bash", "-o", tmp_path / "script")


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere a log is held by keeping it open")
def test_no_log_is_open_while_a_pager_waits(logtui, tmp_path):
    log = write(tmp_path, {"run.log": WORK * 2000}) / "run.log"

    def is_log_open(process):
        try:
            links = [path for path in Path(f"/proc/{process.pid}/fd").iterdir() if path.resolve() == log]
            infos = [(link.parent.with_name("fdinfo") / link.name).read_text() for link in links]
        except FileNotFoundError:  # it is just closing something
            return True
        return not all(int(info.split()[3], 8) & os.O_PATH for info in infos)

    with subprocess.Popen([*COMMAND, log, "--print"], stdout=subprocess.PIPE) as process:
        start, deadline = process.stdout.read(100), time.monotonic() + 20
        while is_log_open(process) and time.monotonic() < deadline:
            time.sleep(0.05)
        assert not is_log_open(process)
        assert (start + process.stdout.read()).decode() == logtui(log, "--print").out
