"""One file into which several logs were pasted is read as the job that they came from."""

import pytest

from tests.compose import BAD_SIZE, JOB_FILES, TRACEBACK, WORK, assert_is_the_job, cited, logs_of, write


@pytest.mark.parametrize(
    "section",
    [
        "{name}\n{text}",
        "==> {name} <==\n{text}\n",
        "### {name}\n```\n{text}```\nsome words\n",
        "$ float log -j x cat {name}\n{text}",
        "And here is what I found in `{name}`:\n\n{text}",
    ],
)
def test_a_paste_of_several_logs_is_one_job(job, tmp_path, section):
    paste = "It failed again.\n\n" + "".join(section.format(name=name, text=text) for name, text in JOB_FILES.items())
    found = job(write(tmp_path, {"issue.txt": paste}) / "issue.txt")
    assert_is_the_job(found)
    assert (logs_of(found), BAD_SIZE in cited(found)) == (list(JOB_FILES)[1:], True)


def test_a_paste_whose_events_have_no_title(job, tmp_path):
    paste = "".join(f"{name}\n{text}" for name, text in JOB_FILES.items()).removeprefix("job.events\n")
    assert_is_the_job(job(write(tmp_path, {"issue.txt": paste}) / "issue.txt"))


def test_logs_run_together_with_no_titles(job, tmp_path):
    found = job(write(tmp_path, {"all.txt": "".join(JOB_FILES.values())}) / "all.txt")
    assert_is_the_job(found)
    assert BAD_SIZE in cited(found)


def test_a_paste_of_two_folders_is_two_jobs(jobs, tmp_path):
    paste = "".join(f"==> {top}/{name} <==\n{text}" for top in "ab" for name, text in JOB_FILES.items())
    first, second = jobs(write(tmp_path, {"issue.txt": paste}) / "issue.txt")
    assert_is_the_job(first)
    assert_is_the_job(second)


CRASH = f"{TRACEBACK}KeyError: 1\n"


@pytest.mark.parametrize("command", ["", "me@login:~$ tail *\n"])
@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ([("a.log", CRASH), ("b.log", WORK)], {"a.log": "failed", "b.log": "unknown"}),
        ([("x/run", CRASH), ("y/run", WORK)], {"x/run": "failed", "y/run": "unknown"}),
        ([("slurm-5.out", CRASH), ("slurm-6.out", WORK)], {"5": "failed", "6": "unknown"}),
        ([("a.out", "go\n"), ("b.out", WORK), ("a.err", CRASH)], {"a.out": "failed", "b.out": "unknown"}),
        (
            [("a/.command.err", CRASH), ("a/.exitcode", "1\n"), ("b/.command.err", WORK)],
            {"a/.command.err": "failed", "b/.command.err": "unknown"},
        ),
        ([("a.log", "go\n"), ("b.log", WORK), ("a.log", CRASH)], {"a.log": "failed", "b.log": "unknown"}),
    ],
)
def test_what_tail_prints_is_read_as_the_files_would_be(jobs, tmp_path, command, files, expected):
    text = command + "\n".join(f"==> {name} <==\n{lines}" for name, lines in files)
    found = jobs(write(tmp_path, {"tails.txt": text}) / "tails.txt")
    assert {each["id"]: each["outcome"] for each in found} == expected
