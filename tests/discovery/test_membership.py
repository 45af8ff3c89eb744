"""Which files make one job, whatever they are called and whatever lies beside them."""

import gzip
import os

import pytest

from logtui.support import limits
from tests.compose import (
    BAD_SIZE,
    JOB_FILES,
    JOB_ID,
    assert_is_the_job,
    cited,
    failed_job,
    logs_of,
    restore_log,
    write,
)


@pytest.mark.parametrize(
    "name",
    [
        "Restore.log.{}",
        "restore.log.{}.txt",
        "restore.log (1).{}",
        JOB_ID + "_restore.log.{}",
        "restore.log.{}.gz",
        "try [{}].txt",
    ],
)
def test_names_as_browsers_and_people_leave_them(job, tmp_path, name):
    names = [name.format(n) for n in range(3)]
    found = job(
        write(tmp_path, {f"{JOB_ID}_job.events": JOB_FILES["job.events"], **dict.fromkeys(names, restore_log())})
    )
    assert logs_of(found) == names


def test_downloads_of_two_jobs_in_one_folder(jobs, tmp_path):
    write(tmp_path, {f"{prefix}_{name}": text for prefix in "ab" for name, text in JOB_FILES.items()})
    assert [logs_of(job)[0] for job in jobs(tmp_path)] == ["a_restore.log.0", "b_restore.log.0"]


def test_loose_files_and_odd_paths(job, tmp_path):
    folder = write(tmp_path / os.fsdecode(b"a [b] \xff"), JOB_FILES)
    found = job(*folder.iterdir())
    assert_is_the_job(found)
    assert BAD_SIZE in cited(found)


def test_second_copies_are_not_counted(job, tmp_path):
    copies = {"job (1).events": JOB_FILES["job.events"], "restore.log.0.gz": gzip.compress(restore_log().encode())}
    assert_is_the_job(job(write(tmp_path, JOB_FILES | copies)))


def test_a_report_saved_beside_the_logs_changes_nothing(job, logtui, tmp_path):
    before = job(failed_job(tmp_path))
    logtui(tmp_path, "-o", tmp_path / "summary.md")
    assert job(tmp_path) == before


def test_logs_are_found_among_more_files_than_are_examined(job, tmp_path):
    others = {f"{number}.dat": b"\0" for number in range(limits.OTHER_FILES + 7)}
    found = job(write(tmp_path, others | JOB_FILES))
    assert_is_the_job(found)
    assert "7 files not named like logs were not looked at" in found["notes"]
