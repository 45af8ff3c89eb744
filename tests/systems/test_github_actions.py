"""The zip of a GitHub Actions run's logs."""

import pytest

from tests.compose import SAMPLES, TRACEBACK, archive, session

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


def step(name, output=""):
    return f"##[group]Run {name}\n##[endgroup]\n{output}"


EXITED = "##[error]Process completed with exit code 1.\n"


@pytest.mark.parametrize(
    ("later", "confidence"),
    [
        ("", "high"),
        (step("actions/upload-artifact@v4", "1 file uploaded\n"), "high"),
        (step("pytest", "12 passed in 0.3s\n"), "medium"),
        (step("python t.py", f"{TRACEBACK}KeyError: 'a'\n{EXITED}"), "medium"),
    ],
)
def test_a_step_that_another_script_follows_may_have_been_allowed_to_fail(one, later, confidence):
    found = one(step("lint", f"a.py:1:1: E501 line too long\n{EXITED}") + later + "Post job cleanup.\n")
    assert (found["cause"]["line"], found["cause"]["confidence"]) == (3, confidence)
    assert ("allowed to fail" in str(found["notes"])) == (confidence == "medium")
