"""The script that scores and fits the ranking works on any folder of labelled logs."""

import json
import shutil
import subprocess
import sys

import pytest

from accuracy import fitting
from accuracy.labelled_jobs import read_labels, split_projects
from logtui.verdict import weights
from tests.compose import ROOT, TRACEBACK, write

LOG = "$ ./check\nthe quux is invalid\n" + "step\n" * 5 + 'the frob is missing\nThe command "./check" exited with 1.\n'


def labelled(folder, line):
    """Twenty projects that have the same log, with this line marked in it."""
    names = [f"project{number}/build.log" for number in range(20)]
    labels = {name: {"lines": [[line, line]]} for name in names}
    return write(folder, {"labels.json": json.dumps(labels), **dict.fromkeys(names, LOG)})


@pytest.mark.parametrize(("line", "figures"), [(8, "right 100%, among three 100%"), (2, "right 0%, among three 100%")])
def test_it_scores_the_cause_and_the_suspects(tmp_path, line, figures):
    command = [sys.executable, "-m", "accuracy", "score", labelled(tmp_path, line)]
    assert f"20 failed jobs: cause {figures}" in subprocess.check_output(command, cwd=ROOT, text=True)


def test_it_scores_good_runs_and_jobs_of_several_files_for_each_folder(tmp_path):
    streams = {"one/a/x.out": "step\n", "one/a/x.err": f"{TRACEBACK}KeyError: 'x'\n", "two/b.log": "Error: no mesh\n"}
    labels = {"one/labels.json": '{"a": {"lines": {"x.err": [[4, 4]]}}}', "two/labels.json": '{"b.log": {"lines": []}}'}
    write(tmp_path, streams | labels)
    command = [sys.executable, "-m", "accuracy", "score", tmp_path / "one", tmp_path / "two"]
    total = subprocess.check_output(command, cwd=ROOT, text=True).partition("all: ")[2]
    assert total.startswith("1 failed jobs: cause right 100%") and "1 good runs: blamed 1" in total


def test_a_project_is_in_one_part_only(tmp_path):
    parts = split_projects(read_labels(labelled(tmp_path, 2)), 3)
    assert sorted(log.project for part in parts for log in part) == sorted(f"project{n}" for n in range(20))


def test_fitting_moves_the_weights_towards_the_marked_lines_and_saves_them(tmp_path, monkeypatch):
    logs = read_labels(labelled(tmp_path, 2))
    fitted = fitting.fit([fitting.example_of(log) for log in logs])
    table = weights.table()
    assert fitted["says_invalid"] > table["says_invalid"].prior
    assert fitted["says_missing"] < table["says_missing"].prior
    assert "killed_from_outside" not in fitted

    monkeypatch.setattr(weights, "TABLE_PATH", shutil.copy(weights.TABLE_PATH, tmp_path / "weights.toml"))
    fitting.save(fitted)
    assert f"[says_invalid]\nweight = {fitted['says_invalid']}\n" in weights.TABLE_PATH.read_text()
