"""Pods and Jobs as kubectl prints them, with their containers' logs."""

import json
import subprocess

import pytest

from logtui.settings import packaged
from tests.compose import COMMAND, TRACEBACK, cited, logs_of, restore_log, write
from tests.systems.recorded_runs import gist, recorded, tries

CRASH = f"{TRACEBACK}KeyError: 'region'\n"
PODS = [
    ("completed", ("succeeded", None), "1s"),
    ("running-old-restart", ("running", "kubernetes.exited"), "1f 2r"),
    ("exit1-never", ("failed", "kubernetes.exited"), "1f"),
    ("oomkilled-crashloop", ("failed", "kubernetes.out-of-memory"), "4f"),
    ("init-failing", ("failed", "kubernetes.exited"), "4f"),
    ("two-containers", ("failed", "kubernetes.out-of-memory"), "1f"),
    ("evicted-ephemeral", ("failed", "kubernetes.storage-limit"), "1f"),
    ("evicted-node-pressure", ("failed", "kubernetes.node-pressure"), "1f"),
    ("pod-deadline", ("failed", "kubernetes.deadline"), "1f"),
    ("imagepullbackoff", ("failed", "kubernetes.image-not-pulled"), "1f"),
    ("createcontainerconfigerror", ("failed", "kubernetes.bad-configuration"), "1f"),
    ("starterror", ("failed", "kubernetes.not-started"), "1f"),
]


def saved(name, file="describe.txt"):
    return (recorded("kubernetes") / name / file).read_text()


@pytest.mark.parametrize("form", ["describe.txt", "pod.json", "pod.yaml", ""])
@pytest.mark.parametrize(("name", "expected", "attempts"), PODS)
def test_each_form_of_a_pod_and_all_together_give_one_verdict(job, form, name, expected, attempts):
    found = job(recorded("kubernetes") / name / form)
    assert (found["system"], gist(found), tries(found)) == ("kubernetes", expected, attempts)


@pytest.mark.parametrize("form", ["describe.txt", "events.txt", "events.json", ""])
@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("failedscheduling", ("running", "kubernetes.unschedulable")),
        ("failedmount", ("running", "kubernetes.volume-not-mounted")),
        ("imagepullbackoff", ("failed", "kubernetes.image-not-pulled")),
        ("job-deadline", ("failed", "kubernetes.deadline")),
    ],
)
def test_events_say_why(job, form, name, expected):
    assert gist(job(recorded("kubernetes") / name / form)) == expected


def test_a_pod_that_runs_again_shows_why_it_was_restarted(logtui):
    summary = logtui(recorded("kubernetes") / "liveness/describe.txt", "--summary").out
    assert "failed its liveness probe, and was killed · on the try before this one" in summary


@pytest.mark.parametrize("path", ["", "job-and-pods.json"])
def test_a_jobs_pods_are_its_tries(job, path):
    found = job(recorded("kubernetes") / "job-backofflimit" / path)
    assert (found["id"], found["status"], tries(found)) == ("nightly", "BackoffLimitExceeded", "1f 2f 3f")


def test_each_pod_in_a_file_is_a_job_and_takes_the_logs_named_after_it(jobs, tmp_path):
    write(tmp_path, {"describe.txt": saved("three-pods"), "etl-5fb28.log": CRASH})
    assert sorted(map(gist, jobs(tmp_path)), key=str) == [
        ("failed", "kubernetes.out-of-memory"),
        ("failed", "plain.python-error"),
        ("succeeded", None),
    ]


def test_the_previous_log_goes_with_the_try_before(job, tmp_path):
    found = job(write(tmp_path, {"pod.txt": saved("running-old-restart"), "logs.txt": "up\n", "previous.txt": CRASH}))
    assert (logs_of(found), found["attempts"][0]["cause"]["id"]) == (["previous.txt", "logs.txt"], "plain.python-error")


@pytest.mark.parametrize("form", ["describe.txt", "pod.json"])
def test_a_log_that_is_piped_in_after_the_pod_is_its_output(form):
    text = saved("exit1-never", form) + '{"level":"info","msg":"starting"}\n' + CRASH
    printed = subprocess.run([*COMMAND, "-", "--json"], input=text, capture_output=True, text=True, check=True).stdout
    (found,) = json.loads(printed)["jobs"]
    assert (found["id"], found["cause"]["text"], found["cause"]["line"]) == (
        "etl-5fb28",
        "KeyError: 'region'",
        text.count("\n"),
    )


def test_json_on_one_line_is_read_too(one):
    found = one(json.dumps(json.loads(saved("oomkilled-crashloop", "pod.json"))), "pod.json")
    assert (found["id"], gist(found)) == ("etl-80930", ("failed", "kubernetes.out-of-memory"))


def test_yaml_with_json_in_an_annotation_is_yaml(one):
    applied = '  annotations:\n    kubectl.kubernetes.io/last-applied-configuration: |\n      {"kind":"Pod"}\n'
    text = saved("oomkilled-crashloop", "pod.yaml").replace("\nmetadata:\n", f"\nmetadata:\n{applied}")
    assert (applied in text, gist(one(text, "pod.yaml"))) == (True, ("failed", "kubernetes.out-of-memory"))


def test_an_excerpt_below_its_command_is_read(one):
    described = saved("evicted-node-pressure")
    lines = [line for line in described.split("\n") if line.startswith(("Status:", "Reason:", "Message:"))]
    text = "\n".join(["$ k describe pod etl", "...", *lines, "...", described[described.index("Events:") :]])
    assert gist(one(text)) == ("failed", "kubernetes.node-pressure")


def test_json_that_is_cut_off_is_said_to_be(one):
    assert "pod.json is cut off" in one(saved("completed", "pod.json")[:-30], "pod.json")["notes"][0]


def test_a_pods_own_text_is_never_evidence(one):
    described = saved("exit1-never").replace("job.py", "job.py --on-error 'OOMKilled: No space left on device'")
    assert gist(one(described)) == ("failed", "kubernetes.exited")


def test_a_build_that_prints_a_pod_is_still_a_build(one):
    assert one("step\n" * 9 + saved("oomkilled-crashloop") + CRASH, "build.log")["system"] == "plain"


@pytest.mark.parametrize("place", ["saved/restore.log", "node/restore.log", "nowhere.txt"])
def test_a_failed_restore_leads_to_crius_log(job, tmp_path, place):
    why = f"failed to restore container: criu failed: type NOTIFY errno 0 path= {tmp_path}/node/restore.log: unknown"
    described = saved("exit1-never").replace("      Exit Code:", f"      Message:      {why}\n      Exit Code:")
    found = job(write(tmp_path, {"saved/describe.txt": described, place: restore_log()}) / "saved")
    assert ("criu failed" if place == "nowhere.txt" else "has bad size") in cited(found)


def test_an_inner_log_whose_path_names_no_file_is_passed_over(job, tmp_path):
    built_in = (packaged("systems") / "kubernetes" / "system.toml").read_text()
    own = built_in + "\n[[fact]]\nmatch = 'logged to (?P<inner_log>\\S+)'\nsample = 'logged to a.log'\n"
    described = saved("exit1-never").replace("      Exit Code:", "      Message:      logged to .\n      Exit Code:")
    write(tmp_path, {"own.toml": own, "describe.txt": described})
    assert job(tmp_path / "describe.txt", "--rules", tmp_path / "own.toml")["outcome"] == "failed"


def test_a_pod_that_is_described_below_a_table_of_pods_is_read(one):
    rows = "".join(f"web-{number}   1/1     Running   0          9m\n" for number in range(9))
    table = f"$ kubectl get pods\nNAME    READY   STATUS    RESTARTS   AGE\n{rows}\n$ kubectl describe pod etl\n"
    assert gist(one(table + saved("imagepullbackoff"))) == ("failed", "kubernetes.image-not-pulled")


@pytest.mark.parametrize("form", ["describe.txt", "pod.json", "pod.yaml", "events.txt"])
def test_lines_that_a_terminal_padded_with_spaces_read_the_same(one, form):
    padded = saved("imagepullbackoff", form).replace("\n", "   \n")
    assert gist(one(padded)) == ("failed", "kubernetes.image-not-pulled")


def container(name, reason, status, limit):
    times = "      Started:  Fri, 01 Jan 2027 07:40:55 +0000\n      Finished:  Fri, 01 Jan 2027 07:41:03 +0000\n"
    state = f"    State:  Terminated\n      Reason:  {reason}\n      Exit Code:  {status}\n{times}"
    return f"  {name}:\n{state}    Restart Count:  0\n    Limits:\n      memory:  {limit}\n"


@pytest.mark.parametrize("step", [1, -1])
def test_containers_that_ran_side_by_side_are_one_try_and_lend_each_other_no_limit(one, step):
    both = [container("main", "OOMKilled", 137, "4Gi"), container("proxy", "Error", 143, "64Mi")][::step]
    found = one("Name:  etl\nNamespace:  batch\nStatus:  Failed\nContainers:\n" + "".join(both))
    assert (gist(found), tries(found)) == (("failed", "kubernetes.out-of-memory"), "1f")
    assert "64Mi" not in found["cause"]["advice"]


@pytest.mark.parametrize("form", ["describe.txt", "pod.json", "pod.yaml"])
def test_the_container_that_failed_is_named(one, form):
    assert one(saved("two-containers", form), form)["facts"]["failed container"] == "main"
