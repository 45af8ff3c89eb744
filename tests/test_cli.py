import json
import subprocess
import sys
import zipfile
from dataclasses import replace

import pytest

from logtui.config import load_settings, remember_theme
from tests.compose import SAMPLES, Events, failed_job, write

GREW = SAMPLES / "file-grew"
LOGTUI = [sys.executable, "-m", "logtui"]


def test_the_summary_is_the_default_off_a_terminal(logtui):
    result = logtui(GREW)
    assert result == logtui(GREW, "--summary")
    assert "same in all 3 attempts · probably the platform's fault" in result.out
    assert "restore.log.0:9109" in result.out


def test_json_keeps_its_contract(logtui):
    document = json.loads(logtui(GREW, "--json").out)
    job = document["jobs"][0]
    assert document["schema"] == 1
    assert job.keys() >= {"id", "path", "system", "status", "outcome", "cause", "attempts", "files", "notes"}
    assert job["cause"].keys() >= {"id", "title", "advice", "owner", "file", "line", "text"}
    assert (
        job["attempts"][2].items()
        >= {"task": None, "number": 1, "log": "restore.log.0", "start": {"file": "job.events", "line": 45}}.items()
    )
    assert [(file["format"], file["lines"]) for file in job["files"]][::5] == [("mmcloud-events", 54), ("text", 264)]
    assert document["groups"][0].items() >= {"cause": "criu.file-size-changed", "jobs": [job["id"]]}.items()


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
    monkeypatch.setattr("logtui.reports.summary.job_summary", lambda job, _: int(job.cause.text))
    result = logtui(GREW)
    assert (result.status, "ValueError" in result.err, "bad size" in result.err) == (1, True, False)


def test_faulty_settings_are_named(refusal, config):
    write(config, {"config.toml": "them = 'x'"})
    assert "config.toml: unknown key 'them'" in refusal(GREW)


@pytest.mark.parametrize(
    "setting",
    [
        "",
        "theme = 'dark'\n",
        'theme = """dark"""\n',
        "'theme' = '''\ndark'''\n",
        'root = """\n[not a table]\ntheme = "x"\n"""\n',
    ],
)
@pytest.mark.parametrize(
    "as_saved", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")], ids=["plain", "Windows"]
)
def test_remembering_a_theme_keeps_the_rest_of_the_settings(config, setting, as_saved):
    write(config, {"config.toml": as_saved(f"# mine\n{setting}[keys]\ntheme = 'T'\n")})
    before = load_settings()
    remember_theme("light")
    assert load_settings() == replace(before, theme="light")
    assert "# mine" in (config / "config.toml").read_text()


@pytest.mark.parametrize("mode", ["--summary", "--print", "--json", "--markdown"])
def test_headless_modes_import_no_screen(mode):
    run = subprocess.run(
        [sys.executable, "-X", "importtime", *LOGTUI[1:], GREW, mode], capture_output=True, text=True, check=True
    )
    assert not {"textual", "rich", "watchfiles"} & {line.rpartition("|")[2].strip() for line in run.stderr.splitlines()}


def test_a_closed_pipe_is_quiet():
    with subprocess.Popen(
        [*LOGTUI, GREW, "--print", "--no-fold"], stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)


def test_an_archive_on_standard_input_leaves_nothing_behind(tmp_path, monkeypatch):
    with zipfile.ZipFile(tmp_path / "j.zip", "w") as archive:
        for path in failed_job(tmp_path / "job").iterdir():
            archive.write(path, path.name)
    (tmp_path / "tmp").mkdir()
    monkeypatch.setenv("TMPDIR", str(tmp_path / "tmp"))
    run = subprocess.run([*LOGTUI, "-"], input=(tmp_path / "j.zip").read_bytes(), capture_output=True, check=True)
    assert b"same in all 3 attempts" in run.stdout
    assert not list((tmp_path / "tmp").iterdir())


def test_following_a_pipe_prints_each_line_as_it_comes():
    lines = Events().float(1).fail().lines
    with subprocess.Popen(
        [*LOGTUI, "-", "--print", "-f"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as process:
        for line in lines:
            process.stdin.write(line)
            process.stdin.flush()
            assert any(printed.endswith(line) for printed in iter(process.stdout.readline, ""))
        process.stdin.close()
        assert "FailToComplete" in process.stdout.read()
    assert process.returncode == 0


def test_bash_completion_offers_flags_and_themes(logtui):
    script = logtui("--completion", "bash").out
    script += '\nCOMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _shtab_logtui; echo "${COMPREPLY[@]}"'

    def complete(*words):
        command = ["bash", "-c", script, "-", "logtui", *words]
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout

    assert (complete("--mark"), complete("--theme", "li")) == ("--markdown\n", "light\n")
