"""A job has the same analysis whichever kind of source it comes from."""

import gzip
import json
import os
import subprocess
import threading

import pytest

from tests.compose import COMMAND, JOB_FILES, JOB_ID, SAMPLES, archive, assert_is_the_job, write

FOLDERS = ["file-grew", "second-try-works", "own-error", "criu-only", "toil-run", "buildkite-builds/412"]
LOGS = ["criu-only/restore.log.0", "own-error/job.events", "toil-run/stderr.txt", "slurm-jobs/slurm-7110.out"]


def files_in(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in sorted(folder.rglob("*")) if path.is_file()}


def analysis(job):
    """A job from `--json` without what tells where it came from: its path, and the id that may be made of that."""
    return {field: value for field, value in job.items() if field not in ("path", "id")}


def from_standard_input(data):
    """The job that a new process reports when the bytes are piped into it."""
    run = subprocess.run([*COMMAND, "-", "--json"], input=data, capture_output=True, check=True)
    (only,) = json.loads(run.stdout)["jobs"]
    return only


@pytest.fixture
def from_named_pipe(job, tmp_path):
    """Gives the job that is reported when some bytes are written to a FIFO of some name."""

    def run(name, data):
        os.mkfifo(tmp_path / name)
        threading.Thread(target=(tmp_path / name).write_bytes, args=(data,), daemon=True).start()
        return job(tmp_path / name)

    return run


@pytest.mark.parametrize("name", ["job.zip", "job.tar.gz"])
@pytest.mark.parametrize("sample", FOLDERS)
def test_an_archive_reads_as_its_folder_does(job, tmp_path, sample, name):
    found = job(archive(tmp_path / name, files_in(SAMPLES / sample)))
    assert found["path"] == str(tmp_path / name)
    assert analysis(found) == analysis(job(SAMPLES / sample))


@pytest.mark.parametrize("name", ["job.zip", "job.tar.gz"])
@pytest.mark.parametrize("sample", FOLDERS)
def test_an_archive_in_a_pipe_reads_as_its_folder_does(job, from_named_pipe, tmp_path, sample, name):
    found = from_named_pipe("pipe", archive(tmp_path / name, files_in(SAMPLES / sample)).read_bytes())
    assert found["path"] == "-"
    assert analysis(found) == analysis(job(SAMPLES / sample))


@pytest.mark.parametrize("as_sent", [bytes, gzip.compress], ids=["plain", "gzip"])
@pytest.mark.parametrize("log", LOGS)
def test_a_log_in_a_pipe_reads_as_its_file_does(job, from_named_pipe, log, as_sent):
    path = SAMPLES / log
    found = from_named_pipe(path.name, as_sent(path.read_bytes()))
    assert found["path"] == "-"
    assert analysis(found) == analysis(job(path))


def test_standard_input_reads_as_a_folder_and_as_loose_files_do(job, tmp_path):
    folder = write(tmp_path / "job", JOB_FILES)
    found = from_standard_input(archive(tmp_path / "job.tar", JOB_FILES).read_bytes())
    assert_is_the_job(found)
    assert found["id"] == JOB_ID
    assert analysis(found) == analysis(job(folder)) == analysis(job(*sorted(folder.iterdir())))
