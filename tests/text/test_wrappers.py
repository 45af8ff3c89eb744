"""A log reads the same behind whatever has collected or relayed it. All wrapped lines here are composed."""

import json
import re
from functools import reduce

import pytest

from logtui.text.line_prefix import LinePrefix
from tests.compose import (
    BAD_SIZE,
    JOB_FILES,
    SAMPLES,
    TRACEBACK,
    WORK,
    assert_is_the_job,
    cited,
    restore_log,
    session,
    write,
)

DAY, TIME = "2026-01-09", "03:00:12"
NOW = f"{DAY}T{TIME}"


def docker_json(line):
    record = json.dumps({"log": f"{line}\n", "stream": "stderr", "time": f"{NOW}.123456789Z"}, separators=(",", ":"))
    return record.replace("<", "\\u003c").replace(">", "\\u003e")


DATED = {
    "docker json-file": docker_json,
    "docker json-file, other order, terminal": lambda line: json.dumps(
        {"time": f"{NOW}Z", "attrs": {"tag": "x"}, "stream": "stdout", "log": f"\x1b[1m{line}\x1b[0m\r\n"}
    ),
    "cri": f"{NOW}.233575696+00:00 stdout F {{}}".format,
    "journal short-iso": f"{NOW}+0000 node-1 podman[812]: {{}}".format,
    "journal short-iso-precise": f"{NOW}.123456+00:00 node-1 podman[812]: {{}}".format,
    "journal short-full": f"Fri {DAY} {TIME} UTC node-1 run.sh[812]: {{}}".format,
    "aws logs tail": f"{NOW}.123000+00:00 align/default/0f3a {{}}".format,
    "aws logs tail short": f"{NOW} {{}}".format,
    "docker logs -t": f"{NOW}.123456789Z {{}}".format,
    "kubectl --prefix --timestamps": f"[pod/align-x7k2p/main] {NOW}.123456789Z {{}}".format,
    "compose -t": f"align-1  | {NOW}.123456789Z {{}}".format,
    "github actions": f"{NOW}.1234567Z {{}}".format,
    "gh run view": f"test (3.11, ubuntu)\tRun the tests\t{NOW}.1234567Z {{}}".format,
    "gitlab": f"{NOW}.123456Z 01E {{}}".format,
    "jenkins": f"[{NOW}.123Z] {{}}".format,
    "buildkite": f"[{NOW}Z] {{}}".format,
    "crun": f"{NOW}.000001Z: {{}}".format,
}
TIMED = {
    "journal short": f"Jan  9 {TIME} node-1 criu[812]: {{}}".format,
    "journal short-precise": f"Jan 09 {TIME}.123456 node-1 criu: {{}}".format,
    "journal --no-hostname": f"Jan 09 {TIME} criu[812]: {{}}".format,
    "jenkins console": f"{TIME}  {{}}".format,
    "time and stream": f"{TIME}   [OUT] {{}}".format,
}
UNTIMED = {
    "journal short-monotonic": "[  812.123456] node-1 criu[812]: {}".format,
    "kubectl --prefix": "[pod/align-x7k2p/main] {}".format,
    "compose": "align-1  | {}".format,
}
WRAPPERS = DATED | TIMED | UNTIMED


def stack(*names):
    """A wrapper made of several, innermost first."""
    return lambda line: reduce(lambda inner, name: WRAPPERS[name](inner), names, line)


WRAPPERS |= {
    "actions in docker": stack("github actions", "docker json-file"),
    "docker in the journal": stack("docker json-file", "journal short-iso"),
    "cri in gh": stack("cri", "gh run view"),
    "compose in jenkins": stack("compose -t", "jenkins"),
    "journal in aws, quoted": lambda line: "> " + stack("journal short", "aws logs tail")(line),
}
CRASH = f'{WORK}{TRACEBACK}ValueError: bad «value» "x\\y"\n'
LOGS = {
    "app.log": CRASH,
    **{
        path.name: path.read_text()
        for path in (
            SAMPLES / "toil-run/stderr.txt",
            SAMPLES / "slurm-jobs/slurm-7110.out",
            SAMPLES / "slurm-jobs/slurm-7111.out",
            SAMPLES / "criu-only/restore.log.0",
            SAMPLES / "file-grew/job.events",
        )
    },
}


def wrapped(wrapper, text):
    return "".join(f"{WRAPPERS[wrapper](line)}\n" for line in text.split("\n")[:-1])


def shown(path):
    with session(path) as opened:
        (log,) = opened.reader.logs.all()
        return [text for _, text in log.index.between(1, log.index.last)]


def verdict(job):
    cause = job["cause"]
    return job["system"], job["outcome"], cause["id"], cause["title"], cause["line"], len(job["attempts"])


@pytest.fixture(scope="module", params=LOGS)
def bare_log(request, tmp_path_factory):
    """Each of `LOGS` with no wrapper: its path, and the lines that are shown of it."""
    folder = write(tmp_path_factory.mktemp("bare"), {request.param: LOGS[request.param]})
    return folder / request.param, shown(folder)


@pytest.mark.parametrize("wrapper", WRAPPERS)
def test_a_wrapped_log_has_the_same_lines_and_verdict(job, jobs_once, tmp_path, wrapper, bare_log):
    bare, bare_lines = bare_log
    text = wrapped(wrapper, LOGS[bare.name])
    assert shown(write(tmp_path, {bare.name: text})) == bare_lines
    found = job(tmp_path)
    assert verdict(found) == verdict(*jobs_once(bare.parent))
    assert found["cause"]["text"] == text.split("\n")[found["cause"]["line"] - 1]


@pytest.mark.parametrize("wrapper", WRAPPERS)
def test_wrapped_events_keep_their_times_and_their_restore_logs(job, tmp_path, wrapper):
    found = job(write(tmp_path / "a", {name: wrapped(wrapper, text) for name, text in JOB_FILES.items()}))
    assert_is_the_job(found)
    assert BAD_SIZE in cited(found)
    assert found["time"] == job(write(tmp_path / "b", JOB_FILES))["time"]


@pytest.mark.parametrize("wrapper", DATED)
def test_a_log_with_no_times_takes_its_wrappers(one, wrapper):
    assert one(wrapped(wrapper, CRASH))["time"] == f"{NOW}Z"


@pytest.mark.parametrize("wrapper", DATED | TIMED)
def test_the_time_column_has_the_wrappers_time(tmp_path, wrapper):
    with session(write(tmp_path, {"a.log": wrapped(wrapper, CRASH)})) as opened:
        (log,) = opened.reader.logs.all()
        assert TIME in log.stamp(3, log.parsed_line(3))


@pytest.mark.parametrize("ending", ["", "Z", ".000001Z", ".123456789Z"])
def test_the_events_own_time_is_no_wrapper(job, tmp_path, ending):
    events = re.sub(r"(?m)^(.{19})\S*: ", rf"\1{ending}: ", JOB_FILES["job.events"])
    assert_is_the_job(job(write(tmp_path, JOB_FILES | {"job.events": events})))


@pytest.mark.parametrize(
    "form",
    [
        f"{NOW}.123456Z  INFO worker: item {{}}",
        f"{NOW}+00:00 ERROR worker: item {{}}",
        f"{NOW}.123000+00:00 INFO item {{}}",
        f"{DAY} {TIME},123 item {{}}",
        f"[{NOW}+0000] [MainThread] [I] [toil.leader] item {{}}",
        f"{TIME} | INFO | item {{}}",
        "INFO     | item {}",
        "gene{} | 12 | 0.5",
        "a{}\tb\tc",
        f"{TIME} INFO item {{}}",
        '{{"level": "info", "msg": "item {}", "log": "audit"}}',
    ],
)
def test_a_logs_own_fields_are_no_wrapper(form):
    assert LinePrefix.detect("".join(form.format(n) + "\n" for n in range(40)).encode()).layers == ()


def test_the_parts_of_a_cri_line_are_joined_and_shift_no_number(one):
    lines = wrapped("cri", restore_log()).splitlines(keepends=True)
    first, rest = lines[31].split("bad size")
    other_stream = f"{NOW}Z stderr F hello\n"
    lines[31:32] = [first.replace(" F ", " P ") + "bad\n", other_stream, f"{NOW}Z stdout F  size{rest}"]
    found = one("".join(lines))
    assert (found["cause"]["id"], found["cause"]["line"]) == ("criu.file-size-changed", 34)
    assert found["files"][0]["lines"] == len(lines)


def test_a_part_that_nothing_completes_is_kept(tmp_path):
    text = wrapped("cri", WORK) + f"{NOW}Z stdout P Password:\n"
    assert shown(write(tmp_path, {"a.log": text}))[-1] == "Password:"


def test_odd_docker_records_keep_their_one_line(tmp_path):
    odd = [docker_json("a\nb"), docker_json("10%\r100%"), '{"log": 7}', "[1]", '{"log":"cut sh']
    text = wrapped("docker json-file", WORK) + "\n".join(odd)
    assert shown(write(tmp_path, {"a.log": text}))[-5:] == ["a b", "100%", *odd[2:]]


@pytest.mark.parametrize("cell", [" ", "\N{NO-BREAK SPACE}"])
def test_a_table_that_was_copied_from_a_web_page(tmp_path, cell):
    rows = "".join(f"{cell} | {line}\n" for line in wrapped("buildkite", CRASH).splitlines())
    assert shown(write(tmp_path, {"a.log": f"Building\n--\n{rows}"}))[2:] == CRASH.splitlines()


def test_a_box_keeps_its_left_edge(tmp_path):
    text = "  | step | result |\n  | sum  | good   |\n" * 5 + "done\n"
    assert shown(write(tmp_path, {"a.log": text})) == text.splitlines()


def test_jenkins_leaves_many_lines_without_a_time(tmp_path):
    text = "[Pipeline] stage\n" * 30 + wrapped("jenkins", CRASH)
    assert shown(write(tmp_path, {"a.log": text}))[30:] == CRASH.splitlines()


@pytest.mark.parametrize("wrapper", ["github actions", "docker logs -t", "jenkins"])
def test_a_wrappers_time_is_known_even_before_levels(tmp_path, wrapper):
    text = "[INFO] compiling\n" * 300 + CRASH
    assert shown(write(tmp_path, {"a.log": wrapped(wrapper, text)})) == text.splitlines()


@pytest.mark.parametrize("wrapper", DATED | TIMED | UNTIMED)
@pytest.mark.parametrize("title", ["==> {} <==\n", ""])
def test_logs_that_were_printed_one_after_another_are_told_apart(one, wrapper, title):
    text = "".join(title.format(name) + log for name, log in JOB_FILES.items())
    assert verdict(one(wrapped(wrapper, text))) == verdict(one(text))


@pytest.mark.parametrize("prefix", ["{}-1  | ", "[pod/etl-7/{}] "])
def test_a_message_has_no_line_of_another_container(one, prefix):
    crash = f"{TRACEBACK}KeyError: 1".split("\n")
    text = "".join(f"{prefix.format('web')}GET /health 200\n{prefix.format('app')}{line}\n" for line in crash)
    cause = one(text, "compose.log")["cause"]
    assert (cause["line"], cause["advice"]) == (8, "Look at line 1 of run.py: `main()`.")
