"""Schema 1 keeps every field of the release, with its types and its values."""

import json
import re
from collections import defaultdict

import pytest

from tests.compose import SAMPLES, restore_log, write
from tests.promises.release import recorded

FIELDS = recorded("json/fields.json")
DOCUMENTED = recorded("json/documented.json")
TYPES = {dict: "object", list: "array", str: "string", int: "integer", bool: "boolean", type(None): "null"}
KINDS = {
    "jobs": "job",
    "groups": "group",
    "cause": "cause",
    "other_causes": "cause",
    "episodes": "episode",
    "attempts": "attempt",
    "files": "file",
    "start": "start",
    "chain": "link",
}


def objects(found, kind="document"):
    yield kind, found
    for name in KINDS.keys() & FIELDS[kind].keys() & found.keys():
        for item in found[name] if isinstance(found[name], list) else [found[name]]:
            if isinstance(item, dict):
                yield from objects(item, KINDS[name])


def types_of(value):
    items = value if isinstance(value, list) else []
    return {TYPES[type(value)], *(f"array of {TYPES[type(item)]}" for item in items)}


def assert_keeps_the_schema(document):
    assert document["schema"] == 1
    for kind, found in objects(document):
        for name, types in FIELDS[kind].items():
            assert name in found, kind
            value, null = found[name], ["null"] * (name in DOCUMENTED["may be null"].get(kind, ()))
            assert types_of(value) <= {*types, *null}, (kind, name)
            if name in DOCUMENTED["values"]:
                assert value in DOCUMENTED["values"][name], (kind, name)
            if name in ("time", "first_seen", "last_seen") and value:
                assert re.fullmatch(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ", value), (kind, name)
            if name == "facts":
                assert all(isinstance(fact, str) for fact in value.values())


@pytest.fixture
def analysis(logtui):
    def run(*paths):
        document = json.loads(logtui(*paths, "--json").out)
        assert_keeps_the_schema(document)
        return document

    return run


def test_every_field_is_there_and_still_takes_each_of_its_types(analysis):
    seen = defaultdict(set)
    for kind, found in objects(analysis(*(SAMPLES / name for name in recorded("json/samples.json")))):
        for name in FIELDS[kind]:
            seen[kind, name] |= types_of(found[name])
    for kind, fields in FIELDS.items():
        for name, types in fields.items():
            assert seen[kind, name] >= set(types) - {"null"}, (kind, name)


@pytest.mark.parametrize(("sample", "then"), recorded("json/samples.json").items(), ids=recorded("json/samples.json"))
def test_a_sample_is_described_by_the_same_names(analysis, sample, then):
    jobs = analysis(SAMPLES / sample)["jobs"]
    causes = [job["cause"] for job in jobs if job["cause"]]
    today = {
        "system": {job["system"] for job in jobs},
        "outcome": {job["outcome"] for job in jobs},
        "owner": {cause["owner"] for cause in causes},
        "cause": {cause["id"] for cause in causes},
        "format": {file["format"] for job in jobs for file in job["files"]},
        "facts": {fact for job in jobs for fact in job["facts"]} & set(then["facts"]),
    }
    assert today == {name: set(values) for name, values in then.items()}


@pytest.mark.parametrize(
    ("line", "format"),
    [
        ('{"time": "2024-05-06T09:00:00Z", "level": "info", "msg": "hello"}', "json-lines"),
        ('ts=2024-05-06T09:00:00Z level=info msg="hello"', "logfmt"),
        ("hello", "text"),
    ],
)
def test_plain_logs_keep_their_format_names(analysis, tmp_path, line, format):
    (job,) = analysis(write(tmp_path, {"a.log": f"{line}\n" * 5}))["jobs"]
    assert (job["system"], job["files"][0]["format"]) == ("plain", format)


@pytest.mark.parametrize(
    ("log", "id", "null_fields"),
    [
        (restore_log("Gremlins"), "criu.unknown-error", ["retry_helps"]),
        ("ERROR: gremlins\n", "plain.unknown-error", ["detail", "advice", "retry_helps"]),
    ],
    ids=["criu", "plain"],
)
def test_an_error_that_no_rule_knows_has_its_systems_id_and_no_owner(analysis, tmp_path, log, id, null_fields):
    cause = analysis(write(tmp_path, {"a.log": log}))["jobs"][0]["cause"]
    assert (cause["id"], cause["owner"]) == (id, "unknown")
    assert [name for name in ("detail", "advice", "retry_helps") if cause[name] is None] == null_fields
