"""Jobs in a bucket, through fsspec and an S3 server on loopback."""

import os
import sys
from importlib.util import find_spec

import pytest

from logtui.sources.object_store import ObjectStoreFiles
from tests import s3
from tests.compose import JOB_FILES, SAMPLES, Events, assert_is_the_job, restore_log


@pytest.fixture(scope="module")
def running_server():
    if not all(map(find_spec, ("moto", "flask", "s3fs"))):
        (pytest.fail if os.environ.get("LOGTUI_TEST_SERVERS") else pytest.skip)("they need pip install '.[s3-test]'")
    with s3.serving() as server:
        yield server


@pytest.fixture
def server(running_server, monkeypatch):
    for name in [name for name in os.environ if name.startswith(("AWS_", "FSSPEC_"))]:
        monkeypatch.delenv(name)
    for name, value in running_server.client_environment.items():
        monkeypatch.setenv(name, value)
    return running_server


def test_a_tree_in_a_bucket_reads_as_the_local_one_does(jobs, server):
    tree = SAMPLES / "many-jobs"
    for path in filter(os.path.isfile, tree.rglob("*")):
        server.put(f"many-jobs/{path.relative_to(tree)}", path.read_text())
    remote, local = jobs("s3://jobs/many-jobs"), jobs(tree)
    assert remote == [{**job, "path": job["path"].replace(str(SAMPLES), "s3://jobs")} for job in local]


def test_images_are_not_fetched_and_one_object_can_be_given(job, server, monkeypatch):
    for name, text in {**JOB_FILES, "pages-1.img": "x" * 999, "empty.log": ""}.items():
        server.put(f"one/{name}", text)
    asked_for, read = set(), ObjectStoreFiles.read
    monkeypatch.setattr(ObjectStoreFiles, "read", lambda self, spans: asked_for.update(spans) or read(self, spans))
    assert_is_the_job(job("s3://jobs/one/"))
    assert {span.name for span in asked_for} == {*JOB_FILES, "empty.log"}
    assert job("s3://jobs/one/restore.log.1")["cause"]["file"] == "restore.log.1"


@pytest.mark.parametrize("address", ["s3://jobs/marked", "s3://jobs/marked/", "s3://jobs/marked/run.log"])
def test_an_empty_object_with_a_folders_name_is_that_folder(job, server, address):
    for key, text in {
        "marked": "",
        "marked/run.log": "",
        **{f"marked/run.log/{n}": t for n, t in JOB_FILES.items()},
    }.items():
        server.put(key, text)
    assert_is_the_job(job(address))


@pytest.mark.parametrize("address", ["s3://jobs/doubled", "s3://jobs/doubled//a"])
def test_keys_may_have_two_slashes_in_a_row(job, server, address):
    for name, text in JOB_FILES.items():
        server.put(f"doubled//a//{name}", text)
    found = job(address)
    assert_is_the_job(found)
    assert found["notes"] == []


def test_a_job_in_a_bucket_can_be_waited_for(simulated, server):
    events = Events(start="2999-01-01T00:00:00").float(1)
    server.put("live/job.events", events)
    with simulated("s3://jobs/live", "--print", "--follow", "--wait", "--exit-status") as run:
        run.prints("ready to resume")
        server.put("live/restore.log.0", restore_log())
        server.put("live/job.events", events.fail())
        assert (run.status(), run.out.count("ready to resume")) == (3, 1)
        assert "has bad size" in run.out


def test_a_missing_bucket_or_folder_is_one_line(refusal, server):
    assert "there is no such bucket, folder or file" in refusal("s3://jobs/nothing")
    assert "there is no such bucket, folder or file" in refusal("s3://other/x")


def test_without_the_extra_one_line_says_what_to_install(refusal, monkeypatch):
    monkeypatch.setitem(sys.modules, "fsspec", None)
    message = refusal("s3://jobs/one")
    assert "pip install '.[s3]'" in message and "make single-file EXTRAS=s3" in message


def test_a_web_address_is_never_opened_or_repeated(refusal):
    message = refusal("https://127.0.0.1:9/log.txt?token=hunter2")
    assert "opens no web address" in message and "hunter2" not in message
