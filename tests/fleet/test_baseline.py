"""Marking causes as new, seen before or gone."""

import gzip
import json
import os

import pytest

from logtui.support import limits
from tests.compose import TRACEBACK, archive, write
from tests.promises.release import RELEASE
from tests.weeks import BAD_TYPE, NO_SNAPSHOT, QUOTA, Fleet

EXPECTED = [(BAD_TYPE, True, 0), ("mmcloud.unknown-error", True, 0), (NO_SNAPSHOT, False, 2)]


def marks(analysis):
    return [(group["cause"], group["new"], group["baseline_count"]) for group in analysis["groups"]]


def test_causes_are_new_seen_before_or_gone(analysis_of, week1, week2):
    analysis = analysis_of(week2, "--baseline", week1)
    assert marks(analysis) == EXPECTED
    assert [(gone["cause"], gone["baseline_count"]) for gone in analysis["gone"]] == [(QUOTA, 3)]
    assert analysis["jobs"] == analysis_of(week2)["jobs"]


def test_without_a_baseline_nothing_is_claimed(analysis_of, week2):
    analysis = analysis_of(week2)
    assert ({group["new"] for group in analysis["groups"]}, analysis["gone"]) == ({None}, None)


@pytest.mark.parametrize(
    "save",
    [
        str.encode,
        lambda text: text.replace("\n", "\r\n").encode("utf-16"),
        lambda text: text.encode("utf-8-sig"),
        lambda text: gzip.compress(text.encode()),
        lambda text: json.dumps(json.loads(text), sort_keys=True).encode(),
    ],
    ids=["plain", "utf-16", "bom", "gzip", "one line"],
)
def test_saved_json_gives_what_the_tree_does(logtui, analysis_of, week1, week2, tmp_path, save):
    write(tmp_path, {"saved": save(logtui(week1, "--json").out)})
    assert analysis_of(week2, "--baseline", tmp_path / "saved") == analysis_of(week2, "--baseline", week1)


def test_an_archive_is_a_baseline_too(analysis_of, week1, week2, tmp_path):
    files = {str(path.relative_to(tmp_path)): path.read_bytes() for path in week1.folder.rglob("*.*")}
    assert marks(analysis_of(week2, "--baseline", archive(tmp_path / "week1.zip", files))) == EXPECTED


def test_json_of_an_earlier_release_has_other_titles_and_the_same_causes(analysis_of, week2, tmp_path):
    saved = analysis_of(week2)
    for job in saved["jobs"]:
        del job["counted"]
        if job["cause"] and job["cause"]["id"] == BAD_TYPE:
            job["cause"]["title"] = "Worded otherwise"
    for group in saved["groups"]:
        group["title"] = group["title"].replace("7042", "*")
    analysis = analysis_of(week2, "--baseline", write(tmp_path, {"old.json": json.dumps(saved)}) / "old.json")
    assert ([group["baseline_count"] for group in analysis["groups"]], analysis["gone"]) == ([4, 2, 1], [])


def test_another_code_or_exception_under_the_same_id_is_new(analysis_of, tmp_path):
    for name, code, error in [("then", 7042, "KeyError"), ("now", 7043, "OSError")]:
        Fleet(tmp_path / name / "fleet").unlicensed("2024-02-20T08:00", code)
        write(tmp_path / f"{name}-logs", {"run1.log": f"{TRACEBACK}{error}: x\n"})
    for suffix in ("", "-logs"):
        analysis = analysis_of(tmp_path / f"now{suffix}", "--baseline", tmp_path / f"then{suffix}")
        assert ([group["new"] for group in analysis["groups"]], len(analysis["gone"])) == ([True], 1)


def test_a_cause_that_is_only_left_out_is_not_gone(analysis_of, week1):
    assert analysis_of(week1, "--baseline", week1, "--containing", "9011")["gone"] == []


@pytest.mark.parametrize("form", ["--summary", "--markdown"])
def test_people_get_both_counts_and_what_is_gone(logtui, week1, week2, form):
    shown, _, gone = logtui(week2, "--baseline", week1, form).out.partition("Gone since the baseline")
    assert "volume quota" in gone and "volume quota" not in shown
    assert "New: 4 now, 0 in the baseline" in shown + gone and "Seen before: 1 now, 2 in the baseline" in shown + gone


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("7 jobs · 5 failed · 2 causes\n", "it is not JSON"),
        ('{"schema": 1, "jobs": [{"id"', "it is cut short"),
        ('{"schema": 2, "jobs": []}', "upgrade logtui"),
        ('{"schema": 1, "incidents": []}', "it lacks the jobs"),
        ('{"schema": 1, "jobs": [{"cause": 3}]}', "it lacks the jobs"),
    ],
)
def test_any_other_file_is_refused(refusal, week2, tmp_path, content, words):
    assert words in refusal(week2, "--baseline", write(tmp_path, {"saved": content}) / "saved")


def test_a_missing_or_empty_baseline_is_refused(refusal, week2, tmp_path):
    (tmp_path / "empty").mkdir()
    assert "no such file" in refusal(week2, "--baseline", tmp_path / "missing")
    assert "it holds no job" in refusal(week2, "--baseline", tmp_path / "empty")


def test_output_does_not_replace_the_baseline(logtui, refusal, week1, week2, tmp_path):
    saved = tmp_path / "saved.json"
    logtui(week1, "-o", saved)
    assert "is the baseline" in refusal(week2, "--baseline", saved, "-o", saved)
    assert "one of the logs" in refusal(week2, "--baseline", week1, "-o", week1.folder / "opcenter.log")


def test_an_error_that_has_got_a_rule_since_the_json_was_saved_is_neither_new_nor_gone(
    logtui, analysis_of, week2, tmp_path
):
    rule = '[[cause]]\nid = "site.seat"\nmatch = "get a seat"\nsample = "get a seat"\ntitle = "No seat"\n'
    write(tmp_path, {"saved.json": logtui(week2, "--json").out, "site.toml": rule})
    analysis = analysis_of(week2, "--baseline", tmp_path / "saved.json", "--rules", tmp_path / "site.toml")
    assert (marks(analysis)[1], analysis["gone"]) == (("site.seat", False, 2), [])


def test_a_file_that_is_too_large_is_refused_unread(refusal, week2, tmp_path, monkeypatch):
    saved = write(tmp_path, {"saved.json": '{"schema": 1, "jobs": ['}) / "saved.json"
    os.truncate(saved, limits.BASELINE_BYTES + 1)
    monkeypatch.setattr("logtui.fleet.saved_json.FileReader", None)
    assert "it is over 512 MiB" in refusal(week2, "--baseline", saved)


@pytest.mark.parametrize("numbers", [(11, 12), (21, 22)], ids=["the same jobs", "later jobs"])
def test_the_first_releases_json_is_migrated_to_todays_causes(analysis_of, tmp_path, numbers):
    logs = [
        "step 1\nsrun: error: node-3: task 0: Segmentation fault (core dumped)\n",
        "slurmstepd: error: execve(): solver: No such file or directory\n"
        "srun: error: node-3: task 0: Exited with exit code 2\n",
    ]
    write(tmp_path, {f"slurm-{number}.out": log for number, log in zip(numbers, logs, strict=True)})
    analysis = analysis_of(tmp_path, "--baseline", RELEASE / "json/baseline.json")
    assert sorted(marks(analysis)) == [("slurm.cannot-execute", False, 1), ("slurm.task-crashed", False, 1)]
    assert analysis["gone"] == []


@pytest.mark.parametrize(("had_rule", "new"), [(True, True), (False, None)])
def test_counted_lines_are_new_only_if_the_saved_json_counted_them(logtui, analysis_of, tmp_path, had_rule, new):
    rule = '[[count]]\nid = "site.cpu"\nmatch = "more CPU"\nsample = "more CPU"\ntitle = "Too much CPU"\n'
    write(tmp_path, {"rules.toml": rule, "then/run.log": "fine\n", "now/run.log": "used more CPU\n"})
    rules = ["--rules", tmp_path / "rules.toml"]
    logtui(tmp_path / "then", *(rules if had_rule else []), "--json", "-o", tmp_path / "then.json")
    today = tmp_path / "now", *rules, "--baseline", tmp_path / "then.json"
    assert [each["new"] for each in analysis_of(*today)["counted"]] == [new]
