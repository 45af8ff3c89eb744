"""Every flag of the release does what it did, and the exit statuses mean the same."""

import json
import re
import select
import subprocess
import sys

import pytest

from logtui.ui.themes import load_palette
from tests.compose import JOB_ID, SAMPLES, WORK, Events, failed_job, restore_log, write
from tests.promises.release import GREW, RELEASE, draws_in, recorded, screen

PROGRAM = [sys.executable, "-m", "logtui"]


def program(*arguments):
    return subprocess.run([*PROGRAM, *arguments], capture_output=True, text=True, check=False, timeout=60)


@pytest.fixture
def printed(logtui, tmp_path):
    """The numbers of the lines that are printed, of twenty with an error as the eleventh."""
    lines = WORK.splitlines(keepends=True)
    lines[10] = "ERROR: gremlins\n"
    write(tmp_path, {"a.log": "".join(lines)})

    def run(*flags):
        out = logtui(tmp_path / "a.log", "--print", *flags).out
        return [int(number) for number in re.findall(r"(?m)^ *(\d+) .*(?:working|gremlins)", out)]

    return run


@pytest.mark.parametrize("flag", ["-h", "--help"])
def test_the_help_lists_every_flag(flag):
    run = program(flag)
    flags = {spelling for spellings in recorded("flags.json") for spelling in spellings}
    assert (run.returncode, flags - set(re.findall(r"--?[\w-]+", run.stdout))) == (0, set())


def test_version_prints_the_name_and_a_number():
    run = program("--version")
    assert (run.returncode, bool(re.match(r"logtui \d+\.\d+", run.stdout))) == (0, True)


@pytest.mark.parametrize("flag", ["-f", "--follow"])
def test_follow_prints_a_line_before_its_pipe_ends(flag):
    command = [*PROGRAM, "-", "--print", flag]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as process:
        process.stdin.write(str(Events().leave()).encode())
        out = b""
        while b"are checkpointed" not in out:
            assert select.select([process.stdout], [], [], 30)[0]
            more = process.stdout.read(1 << 16)
            assert more
            out += more
        process.communicate(timeout=30)
    assert process.returncode == 0


def test_demo_brings_its_own_job(job):
    assert job("--demo")["cause"]["id"] == "criu.file-size-changed"


def test_summary_gives_the_verdict_and_is_the_default_off_a_terminal(logtui):
    result = logtui(GREW, "--summary")
    assert ("FailToComplete" in result.out, "restore.log.0:9109" in result.out) == (True, True)
    assert result == logtui(GREW)


def test_print_gives_a_number_a_glyph_and_the_text(logtui):
    assert re.search(r"(?m)^ *9109 ✖ \(00\.048765\).*has bad size", logtui(GREW, "--print").out)


def test_markdown_gives_a_report(logtui):
    assert logtui(GREW, "--markdown").out.startswith("<!-- logtui report -->\n## ")


def test_json_gives_the_analysis(logtui):
    assert json.loads(logtui(GREW, "--json").out)["jobs"][0]["id"] == "k3v9x2mq7hwd4tn8bz5rc"


@pytest.mark.parametrize("flag", ["-o", "--output"])
@pytest.mark.parametrize(("name", "form"), [("a.md", "--markdown"), ("a.json", "--json"), ("a.txt", "--summary")])
def test_output_replaces_a_file_with_the_form_that_its_name_suggests(logtui, tmp_path, flag, name, form):
    logtui(GREW, "--print", flag, tmp_path / name)
    assert logtui(SAMPLES / "own-error", flag, tmp_path / name) == (0, "", "")
    assert (tmp_path / name).read_text() == logtui(SAMPLES / "own-error", form).out


def test_no_redact_leaves_addresses_in_a_report(logtui):
    assert "10.20.3.28" not in logtui(GREW, "--markdown").out
    assert "10.20.3.28" in logtui(GREW, "--markdown", "--no-redact").out


def test_errors_come_with_two_lines_of_context(printed):
    assert printed("--errors") == [9, 10, 11, 12, 13]


@pytest.mark.parametrize("flag", ["-C", "--context"])
def test_context_sets_the_lines_around_a_match(printed, flag):
    assert printed("--grep", "gremlins", flag, 1) == [10, 11, 12]


def test_grep_stacks_and_ignores_case_without_a_capital(printed):
    assert printed("--grep", "item [g-i]", "--grep", "[h-j]$") == [2, 3]
    assert (printed("--grep", "error"), printed("--grep", "Error")) == ([11], [])


def test_exclude_stacks(printed):
    assert printed("--exclude", "item [g-x]", "--exclude", "z$") == [11, 19]


@pytest.mark.parametrize(("attempt", "line"), [("2", 47), ("2.1", 32)])
def test_attempt_keeps_to_one_try(job, attempt, line):
    assert [found["start"]["line"] for found in job(GREW, "--attempt", attempt)["attempts"]] == [line]


def test_no_fold_shows_routine_lines(logtui, tmp_path):
    write(tmp_path, {"restore.log": restore_log()})
    assert "Receive fd for 15" not in logtui(tmp_path, "--print").out
    assert "Receive fd for 15" in logtui(tmp_path, "--print", "--no-fold").out


def test_against_shows_what_only_the_other_log_has(logtui, tmp_path):
    write(tmp_path, {"other.log": restore_log("Gremlins")})
    assert "Gremlins" in logtui(failed_job(tmp_path / "job"), "--against", tmp_path / "other.log").out


def test_rules_adds_each_file(jobs, tmp_path):
    stale = restore_log("Can't open file scratch/a on restore: Stale file handle")
    write(tmp_path, {"a/restore.log": stale, "b/run.log": "no seat for stata\n"})
    rules = ["--rules", RELEASE / "rules/documented.toml", "--rules", RELEASE / "rules/every-kind.toml"]
    assert {job["cause"]["id"] for job in jobs(tmp_path, *rules)} == {"site.stale-scratch", "site.licence"}


def test_theme_wins_over_the_stored_one(config):
    write(config, {"config.toml": 'theme = "dark"'})
    with screen(GREW, "--theme", "light") as run:
        draws_in(run, load_palette("light").colours["background"])


def test_opcenter_log_adds_what_the_events_leave_out(job, tmp_path):
    done = f'msg="Job completed, ready to reclaim job resource" job={JOB_ID} status=NoAvailableHost'
    log = f'time="2024-05-06T09:01:00" level=info {done}\n'
    write(tmp_path, {f"{JOB_ID}/job.events": Events().leave(), "elsewhere.txt": log})
    assert job(tmp_path / JOB_ID)["status"] == "Floating"
    assert job(tmp_path / JOB_ID, "--opcenter-log", tmp_path / "elsewhere.txt")["status"] == "NoAvailableHost"


def test_root_says_where_a_job_id_is(job, tmp_path):
    folder = failed_job(tmp_path / JOB_ID)
    assert job(JOB_ID, "--root", tmp_path)["path"] == str(folder)


@pytest.mark.parametrize(("shell", "word"), [("bash", "complete "), ("zsh", "compdef"), ("fish", "complete -c logtui")])
def test_completion_prints_a_script_for_the_shell(logtui, shell, word):
    result = logtui("--completion", shell)
    assert (result.status, word in result.out, "opcenter-log" in result.out) == (0, True, True)


@pytest.mark.parametrize("sample", ["own-error", "second-try-works"])
def test_the_status_is_0_whatever_became_of_the_job(sample):
    assert program(SAMPLES / sample).returncode == 0


def test_the_status_is_0_if_any_path_could_be_read(logtui, tmp_path):
    assert logtui(SAMPLES / "own-error", tmp_path / "missing").status == 0


def test_the_status_is_2_with_one_line_if_nothing_could_be_read(tmp_path):
    run = program(tmp_path / "missing")
    assert (run.returncode, run.stdout, run.stderr.count("\n")) == (2, "", 1)


@pytest.mark.parametrize("arguments", [[], [GREW, "--no-such-flag"], [GREW, "--grep", "("], [GREW, "--attempt", "9"]])
def test_the_status_is_2_with_one_line_for_bad_usage(refusal, arguments):
    assert refusal(*arguments).startswith("logtui: ")
