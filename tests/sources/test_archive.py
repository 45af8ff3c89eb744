"""Zip and tar files, whether whole, cut off, damaged or over a limit."""

import os
import re
import zipfile

import pytest

from logtui.support import limits
from tests.compose import JOB_FILES, archive, assert_is_the_job


@pytest.mark.parametrize("name", ["j.zip", "j.tar", "j.tar.gz", "j.tar.bz2", "j.tar.xz"])
@pytest.mark.parametrize("top", ["", "top/"])
def test_archives(job, tmp_path, name, top):
    litter = {f"__MACOSX/{top}._job.events": b"\0\5\26\7", f"{top}._restore.log.0": b"\0\5\26\7"}
    found = job(archive(tmp_path / name, {top + n: text for n, text in JOB_FILES.items()} | litter))
    assert_is_the_job(found)
    assert (found["path"], found["cause"]["file"]) == (str(tmp_path / name), f"{top}restore.log.0")


def test_an_archive_of_many_jobs(jobs, tmp_path):
    assert (
        len(jobs(archive(tmp_path / "j.zip", {f"{n}/{name}": text for n in "abc" for name, text in JOB_FILES.items()})))
        == 3
    )


@pytest.mark.parametrize("name", ["j.zip", "j.tar", "j.tar.gz"])
def test_a_cut_off_archive_gives_what_it_has(job, tmp_path, name):
    path = archive(tmp_path / name, JOB_FILES | {"pages.img": os.urandom(200_000)})
    path.write_bytes(path.read_bytes()[:-100_000])
    found = job(path)
    assert_is_the_job(found)
    assert "cut off" in found["notes"][0]


@pytest.mark.parametrize("has_contents", [True, False], ids=["whole", "cut off"])
@pytest.mark.parametrize(
    ("in_header", "in_contents", "value"),
    [(8, 10, b"\x09"), (6, 8, b"\x01"), (37, None, b"\xff\xff"), (14, 16, b"\x00\x00"), (4, 6, b"\xff")],
    ids=["Deflate64", "password", "damaged data", "wrong checksum", "future version"],
)
def test_one_odd_zip_member_costs_no_other(job, tmp_path, in_header, in_contents, value, has_contents):
    path = archive(tmp_path / "j.zip", {"odd.bin": bytes(100)} | JOB_FILES)
    data = bytearray(path.read_bytes())
    contents = data.index(b"PK\1\2")
    for offset in [in_header, contents + in_contents] if in_contents else [in_header]:
        data[offset : offset + len(value)] = value
    path.write_bytes(data if has_contents else data[:contents])
    found = job(path)
    assert_is_the_job(found)
    assert re.search("odd.bin|table of contents", found["notes"][0])


def test_a_damaged_tar_header_is_not_taken_for_the_end(job, tmp_path):
    path = archive(tmp_path / "j.tar", JOB_FILES | {"last.log": "x"})
    path.write_bytes(path.read_bytes().replace(b"last.log", b"lost.log"))
    assert "there is more" in job(path)["notes"][0]


@pytest.mark.parametrize("name", ["j.zip", "j.tar"])
def test_members_never_land_outside(job, tmp_path, name):
    found = job(archive(tmp_path / name, JOB_FILES | {f"../../../../../..{tmp_path}/x": "x", f"{tmp_path}/y": "y"}))
    assert "leads outside" in found["notes"][0]
    assert os.listdir(tmp_path) == [name]


@pytest.mark.parametrize(
    ("limit", "value", "words"), [("ARCHIVE_MEMBERS", 2, "over 2 members"), ("UNPACKED_BYTES", 4000, "over 3.9 KiB")]
)
def test_archive_limits_are_named(job, tmp_path, monkeypatch, limit, value, words):
    monkeypatch.setattr(limits, limit, value)
    assert words in job(archive(tmp_path / "j.zip", JOB_FILES))["notes"][0]


def test_a_small_zip_is_never_taken_for_utf_16_whatever_its_time(jobs, tmp_path):
    for minute in range(60):
        with zipfile.ZipFile(tmp_path / "j.zip", "w") as file:
            for name in ("a/run1.log", "b/run1.log"):
                member = zipfile.ZipInfo(name, (2026, 12, 29, 2, minute, 4))
                file.writestr(member, "ERROR: gremlins\n", zipfile.ZIP_DEFLATED)
        assert [found["cause"]["text"] for found in jobs(tmp_path / "j.zip")] == ["ERROR: gremlins"] * 2
