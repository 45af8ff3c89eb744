"""Jobs on another machine, through the real ssh and a real sshd."""

import os
import shutil
import signal
import subprocess
from pathlib import Path

import pytest

from logtui.discovery.finder import JobFinder
from logtui.discovery.opening import SourceOptions
from logtui.settings import load_settings
from logtui.sources.ssh import SshFiles
from tests import ssh
from tests.background import is_running, started
from tests.compose import (
    JOB_FILES,
    JOB_ID,
    ODDLY_NAMED_RUN,
    SAMPLES,
    Events,
    append,
    archive,
    assert_is_the_job,
    failed_job,
    write,
)
from tests.s3 import wait_for
from tests.terminal import FAST_LOGTUI, terminal


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    if missing := ssh.what_is_missing():
        (pytest.fail if os.environ.get("LOGTUI_TEST_SERVERS") else pytest.skip)(f"the ssh tests need {missing}")
    with ssh.serving(tmp_path_factory.mktemp("sshd")) as server:
        yield server


@pytest.fixture(autouse=True)
def relay(server, config):
    with server.relayed(config) as relay:
        yield relay


@pytest.fixture
def mirror(monkeypatch):
    """Gives the mirror of a path, which fetches only when a test tells it to."""
    monkeypatch.setattr(SshFiles, "poll_seconds", 999)
    finders = []

    def open_mirror(path):
        finders.append(JobFinder([f"ops:{path}"], SourceOptions(load_settings(), follow=True)))
        return finders[-1].mirrors[0]

    yield open_mirror
    for finder in finders:
        finder.close()


def without_paths(jobs):
    return [{field: value for field, value in job.items() if field != "path"} for job in jobs]


@pytest.mark.parametrize("sample", sorted(path.name for path in SAMPLES.iterdir() if path.is_dir()))
def test_a_remote_folder_reads_as_the_local_one_does_over_one_connection(jobs, relay, sample):
    remote, local = jobs(f"ops:{SAMPLES / sample}"), jobs(SAMPLES / sample)
    assert [job["path"] for job in remote] == [f"ops:{job['path']}" for job in local]
    assert without_paths(remote) == without_paths(local)
    assert relay.connections == 1


def test_a_url_may_give_a_port_and_a_path_in_the_home_folder(job, server, tmp_path):
    assert_is_the_job(job(f"ssh://any:{server.port}{failed_job(tmp_path)}"))
    failed_job(server.home / "runs" / "7")
    assert_is_the_job(job("ssh://ops/~/runs/7"))
    assert_is_the_job(job("ops:~/runs/7/"))


def test_a_job_takes_its_id_from_the_remote_folders(job, tmp_path):
    folder = write(tmp_path / JOB_ID[:2] / JOB_ID[2:4] / JOB_ID[4:], {"job.events": Events().leave()})
    assert job(f"ops:{folder}")["id"] == JOB_ID


def test_a_single_file_or_archive_is_read_whatever_its_name(job, refusal, tmp_path):
    write(tmp_path, {"console": "FATAL: no disk\n", "pages.img": bytes(range(256)) * 9})
    assert job(f"ops:{tmp_path}/console")["cause"]["file"] == "console"
    assert_is_the_job(job(f"ops:{archive(tmp_path / 'job.zip', JOB_FILES)}"))
    assert "a binary file, not a log" in refusal(f"ops:{tmp_path}/pages.img")


def test_a_record_file_is_fetched_with_the_logs(job, tmp_path):
    write(tmp_path, {"slurm-5.out": "working\n", "sacct.csv": "JobID,State\n5,TIMEOUT\n"})
    assert job(f"ops:{tmp_path}")["status"] == "TIMEOUT"


def test_a_host_may_have_a_command_of_its_own_in_the_config(job, config, tmp_path):
    append(config / "ssh_config", "RemoteCommand tmux attach\nRequestTTY yes\n")
    assert_is_the_job(job(f"ops:{failed_job(tmp_path)}"))


def test_a_log_that_the_run_points_to_is_fetched_whatever_its_name(job, mirror, tmp_path):
    write(tmp_path, {**ODDLY_NAMED_RUN, "logs/count/S3.stats": "no rule has this log\n"})
    assert job(f"ops:{tmp_path}")["cause"]["file"] == "logs/count/S2.remarks"
    assert sorted(os.listdir(mirror(tmp_path).folder / "logs/count")) == ["S1.stats", "S2.remarks"]


def test_only_logs_are_fetched(mirror, relay, tmp_path):
    noise = os.urandom(2 << 20)
    others = ["pages-1.img", "core.log.img", "ckpt/dump.out.tar", "a.out", ".git/x.log", "results/big.log", "data.bam"]
    copy = mirror(write(tmp_path, {**JOB_FILES, **dict.fromkeys(others, noise)})).folder
    assert sorted(path.name for path in copy.rglob("*") if path.is_file()) == sorted(JOB_FILES)
    assert relay.bytes_to_client < 100_000


@pytest.mark.parametrize("name", ["a b", "it's", '$(touch pwned) `touch pwned`; "', "-rf", "*", "é\\n", "a\nb"])
def test_a_path_stays_text(job, server, tmp_path, name):
    failed_job(tmp_path / name)
    write(tmp_path / name, {f"{name}.log": "x\n"})
    assert_is_the_job(job(f"ops:{tmp_path / name}"))
    assert not [*tmp_path.rglob("pwned"), *server.home.rglob("pwned"), *Path.home().glob("pwned")]


@pytest.mark.parametrize("address", ["-oProxyCommand=x:/a", "ssh://-oProxyCommand=x/a", "a;b:/c", "ssh://$(x)/a"])
def test_what_is_no_host_never_reaches_ssh(refusal, relay, address):
    assert "ssh:" not in refusal("--", address).replace("ssh://", "")


def test_a_password_in_a_url_is_refused_and_not_repeated(refusal):
    assert "hunter2" not in refusal("ssh://me:hunter2@ops/tmp")


def test_each_failure_is_one_line_in_the_tools_own_words(refusal, relay, tmp_path):
    assert refusal(f"ops:{tmp_path}/nothing") == f"logtui: ops:{tmp_path}/nothing: no such file or directory\n"
    assert "no file in it is named like a log" in refusal(f"ops:{tmp_path}")
    relay.is_down = True
    assert "Connection closed" in (message := refusal(f"ops:{tmp_path}").replace("reset", "closed"))
    assert "check that `ssh ops` gives you a shell" in message


@pytest.mark.skipif(not shutil.which("busybox"), reason="it needs BusyBox")
def test_busybox_is_enough_at_the_far_end(job, server, tmp_path):
    tools = tmp_path / "bin"
    tools.mkdir()
    for name in ("sh", "find", "stat", "tail", "head", "ls"):
        (tools / name).symlink_to(shutil.which("busybox"))
    login_file = server.home / ".bashrc"
    before = login_file.read_text()
    login_file.write_text(f"PATH={tools}\n")
    try:
        assert_is_the_job(job(f"ops:{failed_job(tmp_path / 'job')}"))
    finally:
        login_file.write_text(before)


def test_following_moves_only_the_new_bytes(mirror, relay, tmp_path):
    log = write(tmp_path, {"a.log": os.urandom(3 << 20).hex()}) / "a.log"
    source = mirror(tmp_path)
    before = relay.bytes_to_client
    assert not source.fetch()
    append(log, "\none more line\n")
    assert source.fetch()
    assert (source.folder / "a.log").read_bytes() == log.read_bytes()
    assert relay.bytes_to_client - before < 3000


@pytest.mark.parametrize("text", ["short\n", "ONE\nTWO\n", "ONE\nTWO\nTHREE\n", ""])
def test_a_file_that_is_overwritten_is_copied_again(mirror, tmp_path, text):
    source = mirror(write(tmp_path, {"a.log": "one\ntwo\n"}))
    write(tmp_path, {"a.log": text})
    source.fetch()
    assert ((source.folder / "a.log").read_text(), source.notes(source.folder)) == (text, ())


def test_rotated_and_deleted_files_go_the_same_way_in_the_copy(mirror, tmp_path):
    source = mirror(write(tmp_path, {"a.log": "new\n", "a.log.1": "old\n", "b.log": "x\n"}))
    inode = (source.folder / "a.log").stat().st_ino
    (tmp_path / "a.log.1").rename(tmp_path / "a.log.2")
    (tmp_path / "a.log").rename(tmp_path / "a.log.1")
    write(tmp_path, {"a.log": "newest\n"})
    (tmp_path / "b.log").unlink()
    source.fetch()
    copies = {path.name: path.read_text() for path in source.folder.iterdir()}
    assert copies == {"a.log": "newest\n", "a.log.1": "new\n", "a.log.2": "old\n"}
    assert (source.folder / "a.log.1").stat().st_ino == inode


def test_a_dropped_connection_is_said_and_resumed_with_each_line_once(simulated, relay, tmp_path):
    lines = [f"{os.urandom(40).hex()} line\n" for _ in range(4000)]
    log = write(tmp_path, {"a.log": "".join(lines[:10])}) / "a.log"
    with simulated(f"ops:{tmp_path}", "--print", "--follow", "--no-fold") as run:
        run.prints(lines[9])
        relay.cut_after = relay.bytes_to_client + 100_000  # in the middle of what follows
        append(log, "".join(lines[10:]))
        run.prints("the connection is lost")
        run.prints(lines[-1])
        run.prints("connected again")
        assert [line.split(maxsplit=1)[1] for line in run.out.splitlines(keepends=True)[1:]] == lines
    assert relay.connections == 2


def test_the_screen_says_when_the_connection_is_down(relay, tmp_path):
    events = Events(start="2999-01-01T00:00:00").float(1)
    with terminal(f"{FAST_LOGTUI} ops:{write(tmp_path, {'job.events': events})}") as run:
        run.shows("Restoring, try 1")
        relay.is_down = True
        run.shows("the connection is lost")
        failed_job(tmp_path, events=events.restores(5, 5).fail())
        relay.is_down = False
        run.shows("same in all 3 attempts")
        run.shows("q quit")


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGKILL])
def test_ssh_ends_with_logtui(tmp_path, monkeypatch, ending):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    with started(f"ops:{write(tmp_path / 'job', {'a.log': 'one'})}", "--print", "--follow") as run:
        run.prints("one")
        children = subprocess.run(["pgrep", "-P", str(run.process.pid)], capture_output=True, check=True).stdout.split()
        run.process.send_signal(ending)
        wait_for(lambda: not any(is_running(int(pid)) for pid in children))
        run.status()
    assert len(list(tmp_path.glob("logtui-*"))) == (ending == signal.SIGKILL)
