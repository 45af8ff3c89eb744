"""The built file that LOGTUI_TEST_SINGLE_FILE names, run away from the checkout by a user whose home is read-only."""

import json
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest

from logtui import __version__
from tests.compose import GREW, append, write
from tests.terminal import terminal

BUILT = os.environ.get("LOGTUI_TEST_SINGLE_FILE")
NOBODY = 65534
CAUSE = "same in all 3 attempts"

pytestmark = pytest.mark.skipif(not BUILT, reason="LOGTUI_TEST_SINGLE_FILE names no file from make single-file")


class OpsBox:
    """A folder with the file, a job, a read-only home and a temporary folder."""

    def __init__(self, folder):
        self.folder = folder
        shutil.copy(BUILT, folder / "logtui.pyz")
        shutil.copytree(GREW, folder / "job")
        (folder / "home").mkdir(mode=0o555)
        (folder / "tmp").mkdir(mode=0o700)
        if os.geteuid() == 0:
            subprocess.run(["chown", "-R", str(NOBODY), folder], check=True)

    def command(self, *arguments, **variables):
        as_user = ["setpriv", f"--reuid={NOBODY}", f"--regid={NOBODY}", "--clear-groups"] if os.geteuid() == 0 else []
        environment = {
            "PATH": f"{sys.base_prefix}/bin:/usr/bin:/bin",  # the system's Python serves if ours is private to root
            "HOME": self.folder / "home",
            "TMPDIR": self.folder / "tmp",
            "TERM": "xterm-256color",
            "PYTHONDONTWRITEBYTECODE": "1",
            **variables,
        }
        settings = [f"{name}={value}" for name, value in environment.items()]
        return [*as_user, "env", "-i", "-C", str(self.folder), *settings, "./logtui.pyz", *arguments]

    def run(self, *arguments, **variables):
        result = subprocess.run(self.command(*arguments, **variables), capture_output=True, text=True, check=False)
        assert (result.returncode, result.stderr) == (0, "")
        return result.stdout


@contextmanager
def ops_box():
    with tempfile.TemporaryDirectory() as folder:  # pytest's own folders are closed to other users
        yield OpsBox(Path(folder))


@pytest.fixture(scope="module")
def box():
    with ops_box() as shared:
        yield shared


def test_two_first_runs_at_once_leave_one_compiled_copy():
    with ops_box() as fresh:
        runs = [subprocess.Popen(fresh.command("job"), stdout=subprocess.PIPE, text=True) for _ in range(2)]
        assert [(CAUSE in run.communicate()[0], run.returncode) for run in runs] == [(True, 0), (True, 0)]
        assert len(list(fresh.folder.glob("tmp/*/*/site-packages/logtui/cli/__pycache__/main.*.pyc"))) == 1


def test_it_prints_each_form_with_its_own_rules_and_demo(box):
    assert CAUSE in box.run("--demo", "--summary")
    assert "## ✖ A file changed size" in box.run("job", "--markdown")
    assert len(json.loads(box.run("job", "--json"))["jobs"]) == 1


def test_it_tells_of_itself_as_logtui(box):
    assert box.run("--version") == f"logtui {__version__}\n"
    assert box.run("--man").startswith(".TH LOGTUI 1")
    assert "colour-blind" in box.run("--completion", "bash")


def test_the_screen_shows_the_cause_and_saves_the_report(box):
    with terminal(shlex.join(box.command("job", "--theme", "light"))) as screen:
        screen.shows(CAUSE)
        screen.type("x")
        screen.shows("Report for a GitHub issue")
        screen.type("s\r")
        screen.until(lambda: any("A file changed size" in report.read_text() for report in box.folder.glob("*.md")))


def test_it_follows_a_growing_log(box):
    log = write(box.folder, {"growing.log": "started\n"}) / "growing.log"
    with terminal(shlex.join(box.command("growing.log", "--follow"))) as screen:
        screen.shows("started")
        append(log, "a later line\n")
        screen.shows("a later line")


def test_it_takes_none_of_the_boxs_packages_and_leaves_pythonpath_as_it_was(box):
    broken = dict.fromkeys(["site/orjson.py", "site/backports/__init__.py", "site/argparse.py"], "raise SystemExit(9)")
    preloading = {"site/sitecustomize.py": "import regex", "site/regex.py": ""}
    settings = {"settings/logtui/config.toml": '[send]\nshow = "printenv PYTHONPATH"\n'}
    write(box.folder, broken | preloading | settings)
    site = box.folder / "site"
    said = box.run("job", "--send", "show", PYTHONPATH=site, XDG_CONFIG_HOME=box.folder / "settings")
    assert said.splitlines()[-1] == str(site)


def test_on_another_machine_it_says_so_in_one_line_and_unpacks_nothing():
    with ops_box() as fresh:
        write(fresh.folder, {"site/sitecustomize.py": "import os; os.uname = lambda: ('Linux', '', '', '', 's390x')"})
        result = subprocess.run(fresh.command("job", PYTHONPATH="site"), capture_output=True, check=False)
        assert (result.returncode, result.stderr.count(b"\n")) == (2, 1)
        assert result.stderr.startswith(b"logtui: this file is for Python")
        assert list((fresh.folder / "tmp").iterdir()) == []
