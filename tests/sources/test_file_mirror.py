"""What a mirror does with a listing that cannot be trusted, or that is beyond its limits."""

import os
import tempfile
from pathlib import PurePosixPath

import pytest

from logtui.discovery.remote_logs import RemoteLogs
from logtui.sources.file_mirror import FileMirror
from logtui.sources.remote_files import RemoteFile, RemoteListing
from logtui.support import limits
from logtui.support.errors import LogtuiError


class Remote:
    """Files that exist only in a dictionary. One whose value is an error cannot be read."""

    poll_seconds = 1

    def __init__(self, files, folder="/jobs"):
        self.files, self.folder = files, folder

    def list(self, _more_patterns):
        files = [RemoteFile(name, len(str(text)), time) for time, (name, text) in enumerate(self.files.items())]
        return RemoteListing(PurePosixPath(self.folder), files, is_single_file=False)

    def read(self, spans):
        for name, start, end in spans:
            yield self.files[name] if isinstance(self.files[name], OSError) else self.files[name][start:end].encode()

    def close(self):
        pass


@pytest.fixture(autouse=True)
def own_temp_folder(tmp_path_factory, monkeypatch):
    """A temporary folder so deep that what escapes from a copy in it still lands where `fetched` looks."""
    deep = tmp_path_factory.mktemp("temp") / "a/b/c"
    deep.mkdir(parents=True)
    monkeypatch.setattr(tempfile, "tempdir", str(deep))


def fetched(remote):
    mirror = FileMirror("host:/jobs", remote, RemoteLogs())
    top = mirror.folder
    mirror.open(follow=False, show_progress=lambda _: None)
    assert mirror.folder.resolve().is_relative_to(top.resolve())
    return mirror, sorted(
        path.name for path in top.parents[3].rglob("*.log") if top in path.parents or "escape" in path.name
    )


@pytest.mark.parametrize("name", ["../escape.log", "a/../../../escape.log", "{tmp}/escape.log", "a\0/escape.log"])
def test_no_name_leads_outside_the_copy(tmp_path, name):
    mirror, names = fetched(Remote({name.format(tmp=tmp_path): "x\n", "good.log": "y\n"}, folder="/../../x"))
    assert (names, list(tmp_path.iterdir())) == (["good.log"], [])
    assert mirror.notes(mirror.folder) == ("Not all of host:/jobs was read: 1 path led outside it or too deep",)


@pytest.mark.parametrize(("limit", "value"), [("UNPACKED_BYTES", 100), ("ARCHIVE_MEMBERS", 1)])
def test_too_many_logs_are_refused_and_not_read_in_part(monkeypatch, limit, value):
    monkeypatch.setattr(limits, limit, value)
    with pytest.raises(LogtuiError, match="give a folder or a file in it"):
        fetched(Remote({"big.log": "x" * 99, "small.log": "y\n"}))


@pytest.mark.parametrize(("limit", "value"), [("OTHER_TEXT_BYTES", 5), ("OTHER_FILES", 1)])
def test_a_text_file_that_is_left_there_is_named(monkeypatch, limit, value):
    monkeypatch.setattr(limits, limit, value)
    mirror, _ = fetched(Remote({"a.txt": "x\n", "b.txt": "a longer one\n", "good.log": "y\n"}))
    assert sorted(os.listdir(mirror.folder)) == ["a.txt", "good.log"]
    assert "1 text file too large or too many to fetch, such as b.txt" in mirror.notes(mirror.folder)[0]


def test_of_a_large_workflow_the_runs_log_and_the_latest_tasks_are_fetched(monkeypatch):
    monkeypatch.setattr(limits, "FETCHED_TASKS", 2)
    remote = Remote({".nextflow.log": "x\n", **{f"work/{task}/.command.log": "y\n" for task in "abcd"}})
    mirror, names = fetched(remote)
    assert (names.count(".nextflow.log"), sorted(os.listdir(mirror.folder / "work"))) == (1, ["c", "d"])
    assert "the files of its 2 oldest tasks were left there" in mirror.notes(mirror.folder)[0]


def test_a_file_that_cannot_be_copied_is_noted_on_its_own_job_alone():
    files = {"a/x.log": PermissionError(13, "Permission denied"), f"b/{'n' * 300}.log": "x\n", "c/z.log": "z\n"}
    mirror, names = fetched(Remote(files))
    assert names == ["x.log", "z.log"]
    assert [mirror.problem_of(mirror.folder / name) for name in ("a/x.log", "c/z.log")] == ["permission denied", ""]
    assert mirror.notes(mirror.folder / "b")[0].endswith("file name too long")
    assert mirror.notes(mirror.folder / "c") == ()
