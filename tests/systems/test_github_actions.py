"""The zip of a GitHub Actions run's logs."""

import pytest

from tests.compose import SAMPLES, archive, session

RUN = SAMPLES / "github-logs"
FILES = {str(path.relative_to(RUN)): path.read_text() for path in sorted(RUN.rglob("*.txt"))}


@pytest.mark.parametrize(
    ("left_out", "cited"), [("-", "0_test.txt"), ("test/", "0_test.txt"), ("0_test", "test/3_Check.txt")]
)
def test_each_job_is_one_job_whichever_of_its_logs_the_zip_has(jobs, tmp_path, left_out, cited):
    files = {name: text for name, text in FILES.items() if not name.startswith(left_out)}
    archive(tmp_path / "logs.zip", {**files, "lint/system.txt": "Waiting for a runner to pick up this job...\n"})
    found = {each["id"]: each["cause"] and each["cause"]["file"] for each in jobs(tmp_path / "logs.zip")}
    assert found == {"test": cited, "lint": None}


def test_each_step_is_a_fold_but_for_the_one_that_failed():
    with session(RUN / "0_test.txt") as opened:
        assert [each.title for each in opened.job.sections] == [
            "Current runner version: '2.322.0'",
            "Run pip install -e .",
        ]


def test_numbered_notes_are_no_run(jobs, tmp_path):
    archive(tmp_path / "notes.zip", {"1_plan.txt": "Error: no plan\n"})
    assert [each["system"] for each in jobs(tmp_path / "notes.zip")] == ["plain"]
