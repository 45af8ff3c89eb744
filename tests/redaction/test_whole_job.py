"""What a job gives away anywhere is kept out of all that is written about it. The secrets are composed."""

import base64
import os
import pwd
import random
import shutil
import textwrap
from types import SimpleNamespace

import pytest

from logtui.redaction.redactor import Redactor
from logtui.reports.github_markdown import MarkdownWriter
from logtui.reports.job_markdown import job_report
from tests.compose import SAMPLES, session, write

WORK = "".join(f"step {word} of sample {number}\n" for number in range(60) for word in ("align", "sort", "call"))


def crash(message):
    return f'Traceback (most recent call last):\n  File "/srv/run.py", line 9, in <module>\nRuntimeError: {message}\n'


@pytest.fixture
def all_that_is_written(logtui, tmp_path):
    """The report on tmp_path/jobs/a, its title, the report on the tree, the incident file and its wiki page."""

    def written(text):
        write(tmp_path / "jobs/a", {"run.log": text})
        write(tmp_path / "jobs/b", {"run.log": "MemoryError\n"})
        incidents = tmp_path / "incidents.db"
        outputs = [logtui(tmp_path / each, "--markdown", "--incidents", incidents).out for each in ("jobs/a", "jobs")]
        outputs.append(logtui("--incidents", incidents, "--markdown").out)
        with session(tmp_path / "jobs/a") as opened:
            outputs.append(job_report(opened, MarkdownWriter(Redactor())).title)
        outputs.append(incidents.read_bytes().decode(errors="replace"))
        assert all("RuntimeError" in output for output in outputs)
        return "\n".join(outputs)

    return written


@pytest.mark.parametrize(
    ("definition", "use", "secret"),
    [
        ("+ export DB_PASSWORD=@", "login failed for etl with @", "sunflower"),
        ("+ export DB_PASSWORD=@", "tool -x@ failed", "hunter2222"),
        ("\x1b[1mapi_key\x1b[0m: @", "@ was refused", "abcdef123456"),
        ("sort_key=abcdef654321\napi_key=@", "@ was refused", "abcdef123456"),
        ("+ mysql -u etl -p@ lims", "@ was refused", "sunflower"),
        ("url is postgres://etl:@ATdb/lims", "@ was refused", "sunflower"),
        ("::add-mask::@", "@ was refused", "sunflowerfield"),
        ("db:\n  password:\n    @", "@ was refused", "sunflower"),
        ("db:\r\n  password: >-\r\n    @\r", "@ was refused", "sunflower"),
        ("Password:\n@", "@ was refused", "sunflower"),
        ("tool --password \\\n  @ \\\n  --fast", "@ was refused", "sunflower"),
        ("- name: DB_PASSWORD\n  value: @", "@ was refused", "sunflower"),
        ('  "name": "DB_PASSWORD",\n  "value": "@"', "@ was refused", "sunflower"),
        ("USER=@", "no folder /lab/@/out", "userseven"),
        ("cd /home/@/run", "no folder /lab/@_out", "userseven"),
    ],
)
def test_what_an_unquoted_line_gives_away_is_replaced(all_that_is_written, definition, use, secret):
    definition = definition.replace("@", secret).replace("AT", "@")
    assert secret not in all_that_is_written(f"{WORK}{definition}\n{WORK}{crash(use.replace('@', secret))}")


def test_a_secret_is_replaced_in_an_address_and_where_it_was_cut_short():
    redactor = Redactor()
    texts = redactor.together(["PASSWORD=sun/flower&seed", "GET /x?a=sun%2Fflower%26seed", "refused sun/flo…"])
    assert texts[1:] == ["GET /x?a=[secret-1]", "refused [secret-1]…"]


def test_a_placeholder_is_not_replaced_in_its_turn():
    assert Redactor().together(["etl:tulip77@tcp(db)"]) == ["etl:[password-1]@tcp(db)"]


def test_an_ordinary_word_is_not_spread():
    assert Redactor().together(["PASSWORD=test token: identifier", "a test of an identifier"])[1].count("[") == 0


def test_the_owner_of_a_file_is_replaced(all_that_is_written, monkeypatch):
    monkeypatch.setattr(pwd, "getpwuid", lambda uid: SimpleNamespace(pw_name="userseven" if uid == os.getuid() else ""))
    assert "userseven" not in all_that_is_written(crash("no folder /lab/userseven/out"))


@pytest.mark.parametrize("form", ["{}", "    {}", "0: {}", "2024-05-06 10:00:00 INFO [job] {}", '{{"log":"{}\\n"}}'])
@pytest.mark.parametrize("kind", ["", "RSA ", "OPENSSH "])
def test_no_line_of_a_private_key_is_left(logtui, tmp_path, form, kind):
    key = bytes(60) + random.Random(0).randbytes(138)
    body = textwrap.wrap(base64.b64encode(key).decode(), 64)
    lines = [f"-----BEGIN {kind}PRIVATE KEY-----", *body, f"-----END {kind}PRIVATE KEY-----"]
    write(tmp_path, {"a.log": "".join(f"{form.format(line)}\n" for line in lines) + crash("no")})
    report = logtui(tmp_path / "a.log", "--markdown", "--no-fold").out
    assert [line for line in body if line[:8] in report or line[-8:] in report] == []
    assert "5 lines of a private key" in report


def test_the_log_to_compare_with_is_learned_from(logtui, tmp_path):
    write(tmp_path, {"bad.log": crash("no"), "good.log": "PASSWORD=sunflower\nlogged in with sunflower\n"})
    report = logtui(tmp_path / "bad.log", "--markdown", "--against", tmp_path / "good.log").out
    assert ("logged in with" in report, "sunflower" in report) == (True, False)


@pytest.mark.parametrize("defining", [1, 2, 3])
def test_what_one_job_of_a_tree_gives_away_is_replaced_in_the_others(logtui, tmp_path, defining):
    write(tmp_path, {f"jobs/slurm-{number}.out": crash("sunflower was refused") for number in (1, 2, 3)})
    write(tmp_path, {f"jobs/slurm-{defining}.out": f"PASSWORD=sunflower\n{WORK}{crash('sunflower was refused')}"})
    report = logtui(tmp_path / "jobs", "--markdown", "--incidents", tmp_path / "a.db").out
    for written in (report, (tmp_path / "a.db").read_text(errors="replace")):
        assert ("] was refused" in written, "sunflower" in written) == (True, False)


@pytest.mark.parametrize("name", [".command.out", ".command.sh", ".command.run"])
def test_a_failed_tasks_other_files_are_learned_from_and_never_written_over(logtui, refusal, tmp_path, name):
    run = shutil.copytree(SAMPLES / "nextflow-run", tmp_path / "run")
    [task] = run.glob("work/12/*")
    write(task, {name: "export DB_PASSWORD=sunflower\n", ".command.log": crash("sunflower was refused")})
    report = logtui(run, "--markdown").out
    assert ("] was refused" in report, "sunflower" in report) == (True, False)
    assert "is one of the logs" in refusal(run, "--summary", "--force", "-o", task / name)


def test_a_value_is_replaced_in_its_other_spellings():
    texts = Redactor().together([r'declare -x PASSWORD="ab\$cdefgh" USER=userseven', "ab$cdefgh for USERSEVEN_db"])
    assert texts[1] == "[secret-1] for [user-1]_db"


@pytest.mark.parametrize("above", ["reading the password\n", "password:\n  policy: ", "keys:\n  "])
def test_a_word_below_a_name_stays_unless_it_is_its_value(all_that_is_written, above):
    assert "no sunflower here" in all_that_is_written(f"{above}sunflower\n{WORK}{crash('no sunflower here')}")


@pytest.mark.parametrize("name", [".command.sh", ".command.log"])
def test_what_a_task_that_worked_gives_away_is_replaced(logtui, tmp_path, name):
    run = shutil.copytree(SAMPLES / "nextflow-run", tmp_path / "run")
    passed = next(path.parent for path in run.glob("work/*/*/.exitcode") if path.read_text().strip() == "0")
    for log in run.glob("work/*/*/.command.*"):
        if log.parent != passed and log.suffix in (".err", ".log"):
            log.write_text(f"{log.read_text()}connecting with sunflower\n")
    assert "sunflower" in logtui(run, "--markdown").out
    (passed / name).write_text("export DB_PASSWORD=sunflower\n")
    assert "sunflower" not in logtui(run, "--markdown").out


def test_a_user_name_in_a_jobs_id_is_not_stored_and_the_job_is_still_known(logtui, tmp_path):
    for user in ("userseven", "usereight"):
        write(tmp_path / "jobs" / f"{user}_qc", {"run.log": f"USER={user}\n{WORK}{crash('no reads')}"})
    incidents = tmp_path / "incidents.db"
    logtui(tmp_path / "jobs", "--incidents", incidents)
    stored = incidents.read_bytes()
    logtui(tmp_path / "jobs", "--incidents", incidents)
    page = logtui("--incidents", incidents, "--markdown").out
    assert incidents.read_bytes() == stored and "Seen in 2 jobs" in page and "[user-2]_qc/run.log" in page
    assert not any(user in page or user.encode() in stored for user in ("userseven", "usereight"))


@pytest.mark.parametrize(
    ("name", "definition"),
    [
        ("job.sh", "#!/bin/sh\nexport DB_PASSWORD=sunflower\n"),
        ("run.bash", 'DB_PASSWORD="${1:-sunflower}"\n'),
        (".env", "DB_PASSWORD=sunflower\n"),
        ("run.py", 'connect(user="app", password="sunflower")\n'),
        ("config/db.yaml", "db:\n  password: sunflower\n"),
        ("params.json", '{"db_password": "sunflower"}'),
    ],
)
def test_a_secret_that_only_a_script_or_a_configuration_defines(all_that_is_written, tmp_path, name, definition):
    write(tmp_path / "jobs/a", {name: definition})
    assert "sunflower" not in all_that_is_written(crash("cannot log in with app/sunflower"))


def test_the_script_above_a_folder_of_logs_is_searched(logtui, tmp_path, monkeypatch):
    write(tmp_path, {"job.sbatch": "PGPASSWORD=sunflower psql\n", "logs/run.log": crash("app/sunflower refused")})
    monkeypatch.chdir(tmp_path / "logs")
    assert "app/[secret-1] refused" in logtui("run.log", "--markdown").out


def test_the_code_in_a_script_is_not_taken_for_secrets_or_names(logtui, tmp_path):
    script = "owner = state\npassword = fallback_getpass\n"
    write(tmp_path, {"run.py": script, "run.log": crash("bad state in fallback_getpass")})
    assert "bad state in fallback_getpass" in logtui(tmp_path, "--markdown").out
