"""JSON, YAML and indented text as lines with paths."""

import json

import pytest

from logtui.text.outline import cut_into_entries, joined, read_outline

DOCUMENT = {"jobs": [{"id": 1, "state": {"why": 'say "no"'}}, {"id": 2}]}
YAML = "jobs:\n- id: 1\n  state:\n    why: 'say\n      \"no\"'\n- id: 2\n"


def entries(text):
    return list(map(joined, cut_into_entries(read_outline(text.split("\n")).lines, "jobs".__eq__)))


@pytest.mark.parametrize("text", [json.dumps(DOCUMENT), f"$ show\n{json.dumps(DOCUMENT, indent=2)}", YAML])
def test_each_form_gives_the_same_entries(text):
    assert list(filter(None, entries(text))) == ['id: 1\nstate\nstate > why: say "no"', "id: 2"]


def test_a_key_has_the_number_of_its_line():
    lines = read_outline(json.dumps(DOCUMENT, indent=2).split("\n"), 10).lines
    assert [line.number for line in lines if line.text.startswith("id")] == [13, 19]


def test_no_path_grows_without_bound():
    assert max(len(line.path) for line in read_outline(['{"a": ' * 5000]).lines) < 200
