"""Fixtures that isolate the settings and run the command in this process."""

import gc
import json
import signal
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import pytest

from logtui.cli.main import main
from logtui.support.time_zone import set_zone
from tests import weeks
from tests.background import SimulatedRun
from tests.compose import write


class Result(NamedTuple):
    """The exit status and the output of one run of the command."""

    status: int
    out: str
    err: str


def pytest_configure():
    # A shell starts `make test &` with SIGINT ignored. Child processes inherit that, but not a handler.
    signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_collection_finish():
    gc.freeze()  # so that no collection of garbage goes through all modules and tests again


def set_machine_zone(monkeypatch, name):
    monkeypatch.setenv("TZ", name)
    time.tzset()


@pytest.fixture(scope="session")
def config_homes(tmp_path_factory):
    return tmp_path_factory.mktemp("config")


@pytest.fixture(autouse=True)
def config(config_homes, monkeypatch):
    """An empty settings folder and a machine on UTC, so that no test sees or changes the developer's own."""
    home = Path(tempfile.mkdtemp(dir=config_homes))  # `mktemp` would list all earlier folders to find a number
    monkeypatch.setenv("XDG_CONFIG_HOME", str(home))
    monkeypatch.setenv("LOGTUI_DEBUG", "1")
    for name in ("NO_COLOR", "TMUX", "LOGTUI_POLL", "SLURM_CLUSTERS"):
        monkeypatch.delenv(name, raising=False)
    (home / "logtui").mkdir()
    set_machine_zone(monkeypatch, "UTC")
    yield home / "logtui"
    set_zone(None)


@pytest.fixture
def logtui(capsysbinary):
    """Runs the command with some arguments, and gives its `Result`."""

    def run(*arguments):
        status = main(list(map(str, arguments)))
        out, err = capsysbinary.readouterr()
        return Result(status, out.decode(), err.decode())

    return run


@pytest.fixture(scope="session")
def earlier_results():
    return {}


@pytest.fixture
def logtui_once(logtui, earlier_results):
    """Like `logtui`, but tests share the one run. It is for what they compare with: default settings, fixed files."""

    def run(*arguments):
        if arguments not in earlier_results:
            earlier_results[arguments] = logtui(*arguments)
        return earlier_results[arguments]

    return run


@pytest.fixture
def jobs_once(logtui_once):
    """Like `jobs`, through `logtui_once`."""
    return lambda *arguments: json.loads(logtui_once(*arguments, "--json").out)["jobs"]


@pytest.fixture
def simulated(capsysbinary, monkeypatch):
    """Gives the `SimulatedRun` of some arguments, for a `with` block."""
    monkeypatch.setenv("LOGTUI_POLL", "1")  # notifications come in real time
    return lambda *arguments: SimulatedRun(arguments, capsysbinary)


@pytest.fixture
def analysis_of(logtui):
    """Gives all that `--json` prints for some arguments."""

    def run(*arguments):
        result = logtui(*arguments, "--json")
        assert result.status == 0, result.err
        return json.loads(result.out)

    return run


@pytest.fixture
def week1(tmp_path):
    return weeks.first_week(tmp_path / "week1")


@pytest.fixture
def week2(tmp_path):
    return weeks.second_week(tmp_path / "week2")


@pytest.fixture
def jobs(analysis_of):
    """Gives the jobs that `--json` reports for some arguments."""
    return lambda *arguments: analysis_of(*arguments)["jobs"]


@pytest.fixture
def job(jobs):
    """Gives the one job that `--json` reports for some arguments."""

    def run(*arguments):
        (only,) = jobs(*arguments)
        return only

    return run


@pytest.fixture
def one(job, tmp_path):
    """Writes some text to a file, and gives the job that `--json` reports for it."""
    return lambda text, name="anything.txt": job(write(tmp_path, {name: text}) / name)


@pytest.fixture
def refusal(logtui):
    """Runs the command on bad input, and gives the one line with which that is refused."""

    def run(*arguments):
        result = logtui(*arguments)
        assert (result.status, result.out, result.err.count("\n")) == (2, "", 1), result
        return result.err

    return run
