"""Sources that the user defines with a command."""

import json
import signal

import pytest

from tests.background import is_running, started
from tests.compose import TRACEBACK, Events, append, write
from tests.s3 import wait_for


@pytest.fixture
def define(config):
    """Makes a shell script, which gets the id as `$1`, the source `k8s`."""

    def run(script, timeout=30):
        command = json.dumps(["sh", "-c", script, "sh", "{id}"])
        write(config, {"config.toml": f"timeout = {timeout}\n[sources]\nk8s = {command}\n"})

    return run


def test_its_output_is_a_job_with_that_id(jobs, config, tmp_path):
    write(tmp_path, {"pod-1": f"{TRACEBACK}KeyError: 'a'\n", "pod-2": "all is well\n"})
    write(config, {"config.toml": f'[sources]\nk8s = "cat {tmp_path}/{{id}}"'})
    first, second = jobs("k8s:pod-1", "k8s:pod-2")
    assert (first["id"], first["path"], first["cause"]["file"], first["cause"]["line"]) == (
        "pod-1",
        "k8s:pod-1",
        "pod-1",
        4,
    )
    assert (second["id"], second["cause"]) == ("pod-2", None)


@pytest.mark.parametrize("job_id", ["a b; $(touch x)", "../../up", ".", "{id}*", "é" * 300])
def test_an_id_is_one_argument_and_no_path(logtui, define, job_id):
    define('echo "got $# argument: $1"')
    assert f"got 1 argument: {job_id}\n" in logtui(f"k8s:{job_id}", "--print").out


@pytest.mark.parametrize("job_id", ["--all", ""])
def test_an_id_is_never_an_option(refusal, define, job_id):
    define("echo ran")
    assert "does not start with a dash" in refusal(f"k8s:{job_id}")


def test_what_it_writes_to_standard_error_is_read_too(job, define):
    define("echo working; echo 'FATAL: no disk' >&2")
    assert job("k8s:p1")["cause"]["file"] == "p1 (standard error)"


def test_a_failure_is_one_line_in_its_own_words(refusal, define, config):
    define("echo 'Error from server (NotFound): no pod' >&2; exit 1")
    assert refusal("k8s:p").startswith("logtui: k8s:p: sh: Error from server (NotFound): no pod; check the id")
    define("sleep 30", timeout=1)
    assert "sh gave no answer for 1 s; try again, or raise timeout" in refusal("k8s:p")
    write(config, {"config.toml": '[sources]\nk8s = "no-such-program {id}"'})
    assert "no-such-program is not on the PATH" in refusal("k8s:p")


@pytest.mark.parametrize(
    ("script", "note"),
    [
        ("echo one; echo 'unexpected EOF' >&2; exit 1", "may be incomplete: sh: unexpected EOF"),
        ("echo one; sleep 30", "had not ended"),
    ],
)
def test_output_that_stops_short_is_kept_with_a_note(job, define, script, note):
    define(script, timeout=1)
    found = job("k8s:p")
    assert found["files"][0]["lines"] == 1 and note in found["notes"][0]


@pytest.mark.parametrize("output", ["echo working", "seq 200 >&2"])
def test_standard_error_is_read_though_the_command_fails(job, define, output):
    define(f"{output}; printf '{TRACEBACK}KeyError: 7\n' >&2; exit 1")
    found = job("k8s:p")
    assert (found["cause"]["file"], found["cause"]["text"], len(found["unread"])) == (
        "p (standard error)",
        "KeyError: 7",
        1,
    )


def test_a_short_complaint_is_given_whole(refusal, define):
    define("printf 'no such pod\\nTry one of:\\n  a\\n  b\\n' >&2; exit 1")
    assert "no such pod Try one of: a b;" in refusal("k8s:p")


def test_a_long_log_is_kept_though_the_command_fails_without_a_word(job, define):
    define("seq 1000; exit 1")
    assert job("k8s:p")["files"][0]["lines"] == 1000


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ('[sources]\nk8s = "kubectl logs {id} | tail"', "no shell runs it, so | does not work"),
        ('[sources]\nk8s = "kubectl \'logs"', "no closing quotation"),
        ("[sources]\nk8s = 3", "must be a command"),
        ('[commands]\nflaot = "x"', "logtui runs no 'flaot'"),
        ("timeout = 0", "timeout must be from 1"),
    ],
)
def test_a_bad_definition_is_refused(refusal, config, settings, message):
    write(config, {"config.toml": settings})
    assert message in refusal("k8s:p")


def test_waiting_ends_with_a_command_that_follows(simulated, define, tmp_path):
    define(f"echo started; until [ -e {tmp_path}/go ]; do sleep 0.1; done; echo finished")
    with simulated("k8s:p", "--print", "--follow", "--wait", "--exit-status") as run:
        run.prints("started")
        assert run.goes_on_for(1)
        (tmp_path / "go").touch()
        assert (run.status(), run.out.count("started"), run.out.count("finished")) == (4, 1, 1)


def test_a_command_that_exits_is_run_again_while_the_job_is_running(simulated, define, tmp_path):
    events = Events(start="2999-01-01T00:00:00").float(1)
    log = write(tmp_path, {"p": events}) / "p"
    define(f"cat {log}")
    with simulated("k8s:p", "--print", "--follow", "--wait", "--exit-status") as run:
        run.prints("ready to resume")
        append(log, events.become("Completed").lines[-1])
        assert (run.status(), run.out.count("ready to resume")) == (0, 1)


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGHUP, signal.SIGKILL])
def test_the_command_and_its_children_end_with_logtui(define, monkeypatch, tmp_path, ending):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    define("sleep 999 & echo $$ $! ready; wait")
    with started("k8s:p", "--print", "--follow") as run:
        run.prints("ready")
        pids = run.out.split()[-3:-1]
        assert all(map(is_running, pids))
        run.process.send_signal(ending)
        wait_for(lambda: not any(map(is_running, pids)))
