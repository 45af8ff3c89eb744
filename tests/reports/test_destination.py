"""Where -o may write, and what a failure leaves."""

import errno
import os
import resource
import shutil
import subprocess
import zipfile
from itertools import cycle, product

import pytest

from tests.compose import COMMAND, GOOD_LOG, ODDLY_NAMED_RUN, OWN_LOG, ROOT, SAMPLES, failed_job, restore_log, write

MODES = [["--summary"], ["--print"], ["--markdown"], ["--json"], ["--print", "-f"]]
OPCENTER = (SAMPLES / "many-jobs/opcenter.log").read_text()


@pytest.fixture
def inputs(tmp_path, monkeypatch, config):
    monkeypatch.chdir(tmp_path)
    failed_job(tmp_path / "tree/job")
    shutil.copytree(SAMPLES / "toil-run", "toil")
    write(config, {"config.toml": "version = 1\n", "rules/a.toml": "version = 1\n", "themes/a.toml": "dark = true\n"})
    files = {"server.txt": OPCENTER, "good.txt": GOOD_LOG, "site.toml": "version = 1\n", "far.txt": restore_log()}
    write(tmp_path, {**files, "tree/job/console": "hello\n", "tree/job/stderr.autosave": "", "tree/server.log": "up\n"})
    os.link("tree/job/restore.log.0", "hard.md")
    os.symlink("tree/job/job.events", "soft.md")
    os.symlink(tmp_path / "far.txt", "tree/job/restore.log.3")
    os.symlink(config, "settings")
    with zipfile.ZipFile("job.zip", "w") as archive:
        archive.write("tree/job/job.events")
    return tmp_path


@pytest.mark.parametrize("mode", MODES, ids=" ".join)
@pytest.mark.parametrize(
    ("arguments", "output"),
    [
        ("tree/job", "tree/job/restore.log.0"),
        ("tree/job", "tree/job/console"),
        ("tree/job", "tree/job/stderr.autosave"),
        ("tree/job", "hard.md"),
        ("tree/job", "soft.md"),
        ("tree/job", "far.txt"),
        ("tree", "hard.md"),
        ("tree", "tree/server.log"),
        ("good.txt", "tree/../good.txt"),
        ("job.zip", "job.zip"),
        ("toil", "toil/logs/failed_JobFunctionWrappingJob_000.log"),
        ("tree/job --opcenter-log server.txt", "server.txt"),
        ("tree/job --rules site.toml", "site.toml"),
        ("tree/job", "settings/config.toml"),
        ("tree/job", "settings/rules/a.toml"),
        ("tree/job", "settings/themes/a.toml"),
    ],
)
def test_no_input_is_written_over(refusal, inputs, arguments, output, mode):
    before = (inputs / output).read_bytes()
    message = refusal(*arguments.split(), *mode, "--force", "-o", output)
    assert (message.endswith("write somewhere else\n"), (inputs / output).read_bytes()) == (True, before)


@pytest.mark.parametrize("mode", [*MODES, ["--ids"]], ids=" ".join)
@pytest.mark.parametrize("name", ["logs/count/S2.remarks", "logs/count/S1.stats"])
@pytest.mark.parametrize("given", ["", OWN_LOG], ids=["folder", "log"])
def test_a_log_that_the_run_points_to_is_not_written_over(refusal, tmp_path, mode, name, given):
    write(tmp_path, ODDLY_NAMED_RUN)
    assert "one of the logs" in refusal(tmp_path / given, *mode, "--force", "-o", tmp_path / name)
    assert (tmp_path / name).read_text() == ODDLY_NAMED_RUN[name]


OWN_FORMS = [*MODES[:-1], ["--ids"], ["--print", "--merged"], ["--errors"]]
FOLDERS = sorted(path.name for path in SAMPLES.iterdir() if path.is_dir())
# Every form of one job and of a tree, and three forms of each other sample, in turns.
FOLDERS_AND_FORMS = [
    *product(["second-try-works", "slurm-jobs"], OWN_FORMS),
    *zip(sorted(FOLDERS * 3), cycle(OWN_FORMS)),
]


@pytest.mark.parametrize(("folder", "mode"), FOLDERS_AND_FORMS, ids=str)
def test_its_own_output_beside_the_logs_is_no_job_and_can_be_written_again(logtui, logtui_once, tmp_path, folder, mode):
    copy = shutil.copytree(SAMPLES / folder, tmp_path / folder)
    ids = logtui_once(SAMPLES / folder, "--ids").out
    (copy / "mine.txt").touch()
    for _ in range(2):
        assert logtui(copy, *mode, "-o", copy / "mine.txt").status == 0
    assert logtui(copy, "--ids").out == ids


def test_a_full_disk_leaves_the_earlier_file_and_no_other(tmp_path):
    write(tmp_path, {"out.txt": "earlier"})
    run = subprocess.run(
        [*COMMAND, SAMPLES / "file-grew", "--no-fold", "--force", "-o", tmp_path / "out.txt"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (200_000, 200_000)),
        capture_output=True,
        text=True,
        check=False,
    )
    assert (run.returncode, run.stderr.count("\n"), "file too large" in run.stderr) == (2, 1, True)
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("out.txt", "earlier")]


def test_a_refused_follow_leaves_the_earlier_file(refusal, tmp_path):
    write(tmp_path, {"out.txt": "earlier"})
    assert "for one job" in refusal(SAMPLES / "many-jobs", "-f", "--force", "-o", tmp_path / "out.txt")
    assert (tmp_path / "out.txt").read_text() == "earlier"


@pytest.mark.parametrize("link", [os.symlink, os.link])
def test_a_link_and_permissions_outlast_the_writing(logtui, tmp_path, link):
    write(tmp_path, {"real.md": "earlier"}).joinpath("real.md").chmod(0o640)
    link(tmp_path / "real.md", tmp_path / "link.md")
    logtui(SAMPLES / "file-grew", "--force", "-o", tmp_path / "link.md")
    assert "FailToComplete" in (tmp_path / "real.md").read_text()
    assert (tmp_path / "link.md").stat().st_mode & 0o777 == 0o640


def test_a_file_in_a_folder_that_takes_no_new_one_is_still_written(logtui, tmp_path, monkeypatch):
    real_open = os.open

    def deny(path, flags, *arguments, **options):  # chmod would not stop root
        if flags & os.O_CREAT and os.path.dirname(path) == str(tmp_path):
            raise PermissionError(errno.EACCES, "Permission denied")
        return real_open(path, flags, *arguments, **options)

    def refuse(*_):
        raise PermissionError(errno.EACCES, "Permission denied")

    write(tmp_path, {"out.md": "earlier"})
    monkeypatch.setattr(os, "open", deny)
    monkeypatch.setattr(os, "replace", refuse)
    assert logtui(SAMPLES / "file-grew", "--force", "-o", tmp_path / "out.md").status == 0
    assert "FailToComplete" in (tmp_path / "out.md").read_text()


def test_standard_output_by_name_is_written_through(tmp_path):
    with write(tmp_path, {"all.txt": "first\n"}).joinpath("all.txt").open("a") as out:
        subprocess.run([*COMMAND, SAMPLES / "file-grew", "-o", "/dev/stdout"], stdout=out, check=True)
    assert (tmp_path / "all.txt").read_text().startswith("first\nk3v9")


@pytest.mark.parametrize(
    "edit",
    [lambda text: f"{text}It was the disk.\n", lambda text: text.replace("\n\n", "\n\nIt was the disk.\n\n", 2)],
    ids=["below", "within"],
)
def test_a_report_that_someone_has_edited_needs_force(logtui, tmp_path, edit):
    report = tmp_path / "issue.md"
    arguments = [SAMPLES / "file-grew", "--markdown", "-o", report]
    assert [logtui(*arguments).status, logtui(*arguments).status] == [0, 0]
    report.write_text(edit(report.read_text()))
    assert logtui(*arguments).status == 2 and "It was the disk." in report.read_text()
    assert logtui(*arguments, "--force").status == 0 and "It was the disk." not in report.read_text()


def test_an_earlier_releases_report_is_replaced(logtui, tmp_path):
    report = shutil.copy(ROOT / "tests/promises/7d59fa9/reports/file-grew.md", tmp_path)
    assert logtui(SAMPLES / "file-grew", "--markdown", "-o", report).status == 0
