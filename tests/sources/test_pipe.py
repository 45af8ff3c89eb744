"""Logs and archives that arrive on standard input."""

import os
import resource
import subprocess

from tests.compose import COMMAND, JOB_FILES, Events, archive


def test_an_archive_on_standard_input_leaves_nothing_behind(tmp_path, monkeypatch):
    archive(tmp_path / "j.zip", JOB_FILES)
    (tmp_path / "tmp").mkdir()
    monkeypatch.setenv("TMPDIR", str(tmp_path / "tmp"))
    run = subprocess.run([*COMMAND, "-"], input=(tmp_path / "j.zip").read_bytes(), capture_output=True, check=True)
    assert b"same in all 3 attempts" in run.stdout
    assert not list((tmp_path / "tmp").iterdir())


def test_following_a_pipe_prints_each_line_as_it_comes():
    lines = Events().float(1).fail().lines
    with subprocess.Popen(
        [*COMMAND, "-", "--print", "-f"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as process:
        for line in lines:
            process.stdin.write(line)
            process.stdin.flush()
            assert any(printed.endswith(line) for printed in iter(process.stdout.readline, ""))
        process.stdin.close()
        assert "FailToComplete" in process.stdout.read()
    assert process.returncode == 0


def test_standard_input_that_cannot_be_read_is_named_with_the_reason(tmp_path):
    with (tmp_path / "write-only").open("wb") as stdin:
        run = subprocess.run([*COMMAND, "-"], stdin=stdin, capture_output=True, text=True, check=False)
    assert run.returncode == 2
    assert "stdin cannot be read: bad file descriptor" in run.stderr


def test_a_pipe_that_was_copied_only_in_part_is_no_success():
    start = b"Building DAG of jobs...\nJob stats:\n\nFinished job 1.\n2 of 2 steps (100%) done\n"
    run = subprocess.run(
        [*COMMAND, "-", "--exit-status"],
        input=start + b"Segmentation fault (core dumped)\n",
        capture_output=True,
        check=False,
        env={**os.environ, "PYTHONDONTWRITEBYTECODE": "1"},
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (len(start), len(start))),
    )
    assert b"stdin was read only in part" in run.stdout and b"not all could be read" in run.stdout
    assert run.returncode == 4
