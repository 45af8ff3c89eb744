"""Lines of JSON and logfmt: their parts, what rules see of them, and finding them by a field."""

import json

import pytest

from logtui.logs.keywords import lines_to_parse
from logtui.support import limits
from logtui.systems.plain.format import JSON_LINES
from logtui.systems.registry import load_rules
from logtui.text.query import SearchQuery
from logtui.text.structured_lines import json_line, logfmt_line
from tests.compose import TRACEBACK, write

TIME = "2025-03-04T09:00:00Z"
JAVA = "java.lang.Error: no\n\tat a.B.c(B.java:3)\nCaused by: java.io.IOException: disk\n\tat a.D.e(D.java:9)"
FRAMES = [{"filename": "/app/load.py", "lineno": 7, "name": "load"}]


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


@pytest.mark.parametrize(
    ("record", "summary"),
    [
        ({"level": "error", "ts": 1741078800, "msg": "no", "error": "disk"}, "no: disk"),
        ({"level": 50, "time": 1741078800000, "msg": "no", "err": {"type": "E", "message": "disk"}}, "no: E: disk"),
        ({"@timestamp": TIME, "level": "ERROR", "message": "no", "stack_trace": JAVA}, "no: java.io.IOException: disk"),
        ({"@timestamp": TIME, "log": {"level": "error"}, "message": "no", "error": {"message": "disk"}}, "no: disk"),
        (
            {"@t": TIME, "@l": "Error", "@m": "no", "@x": "System.IOException: disk\n   at A.B()"},
            "no: System.IOException: disk",
        ),
        (
            {"asctime": TIME, "levelname": "ERROR", "message": "no", "exc_info": f"{TRACEBACK}OSError: disk"},
            "no: OSError: disk",
        ),
        (
            {
                "timestamp": TIME,
                "level": "error",
                "event": "no",
                "exception": [{"exc_type": "E", "exc_value": "disk", "frames": FRAMES}],
            },
            "no: E: disk",
        ),
        ({"timestamp": TIME, "level": "ERROR", "fields": {"message": "no"}}, "no"),
        ({"time": TIME, "severity": "ERROR", "message": f"no\n{TRACEBACK}OSError: disk"}, "no: OSError: disk"),
        ({"__REALTIME_TIMESTAMP": "1741078800000000", "PRIORITY": "3", "MESSAGE": "no"}, "no"),
    ],
    ids=["zap", "pino", "logback", "ecs", "serilog", "python", "structlog", "tracing", "google", "journal"],
)
def test_the_usual_loggers_fields(record, summary):
    found = json_line(json.dumps({**record, "user": {"name": "a b"}}))
    assert (found.stamp[:19], found.level, found.summary) == (TIME[:19], "error", summary)
    assert found.other_fields == 'user.name="a b"'


def test_logfmt_is_unquoted():
    found = logfmt_line(rf'time={TIME} level=warn msg="say \"no\"" err="disk full" n=3')
    assert (found.level, found.summary, found.other_fields) == ("warn", 'say "no": disk full', "n=3")


def test_built_in_rules_do_not_see_the_other_fields(one):
    found = one(lines({"level": "info", "msg": "probe", "seen": "No space left on device"}), "app.log")
    assert (found["cause"], found["suspects"]) == (None, [])


def test_a_field_with_a_keyword_has_no_line_parsed_but_hides_none_that_matters():
    idle = {"level": "info", "msg": "ok", "caller": "main.go:8", "error": None}
    text = lines(*[idle] * 50, {**idle, "error": "No space left on device"}, {**idle, "level": "warn"}).encode()
    parsed = lines_to_parse(text, JSON_LINES, load_rules().rules_for(JSON_LINES))
    assert list(parsed) == list(enumerate(text.splitlines()))[50:]


def test_a_users_rule_may_match_any_field(job, tmp_path):
    record = lines({"level": "info", "msg": "request", "status": 503})
    rule = f"[[cause]]\nid = 'site.down'\ntitle = 'Down'\nmatch = '^request status=503$'\nsample = '{record.strip()}'\n"
    write(tmp_path, {"app.log": record, "site.toml": rule})
    assert job(tmp_path / "app.log", "--rules", tmp_path / "site.toml")["cause"]["id"] == "site.down"


@pytest.mark.parametrize("padding", [0, 2 * limits.LINE_CHARACTERS])
def test_a_stack_trace_in_a_field_gives_the_cause_and_its_place(one, padding):
    exception = [{"exc_type": "Refused", "exc_value": "no token", "frames": FRAMES}]
    failure = {"level": "error", "event": "Task failed", "a": "." * padding, "exception": exception, "z": "." * padding}
    cause = one(lines({"level": "info", "event": "starting"}, failure), "app.log")["cause"]
    assert (cause["title"], cause["detail"]) == ("The job raised Refused", "no token")
    assert "line 7 of /app/load.py" in cause["advice"]
    assert cause["text"].startswith('{"level": "error"')


def test_a_loggers_line_among_plain_ones_is_read_and_data_is_not(one):
    text = "working\n" * 9 + lines({"level": 50, "tower": "fire"}, {"level": 50, "msg": "the frob broke"})
    assert one(text, "app.log")["cause"]["title"] == "the frob broke"


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ("level=error", [0, 2]),
        ("http.status=5..", [0]),
        ("http.status=50", []),
        ("msg=a b", [0, 2]),
        ("user=ANA", []),
        ("user=ana", [1, 3]),
    ],
)
def test_a_query_can_name_a_field(query, found):
    text = lines({"level": 50, "msg": "a b", "http": {"status": 503}}, {"level": "info", "msg": "error", "user": "Ana"})
    mask = SearchQuery(query).mask(f'{text}level="ERROR" msg="a b"\nplain user=ana\n'.encode())
    assert [index for index in range(4) if mask >> index & 1] == found
