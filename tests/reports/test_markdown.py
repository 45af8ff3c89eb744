"""Markdown reports are short, keep log text inert, and open again as the same job."""

import json
import random
import re
import shutil
from html.parser import HTMLParser

import cmarkgfm
import pytest
from cmarkgfm.cmark import Options

from logtui.model import LogRange
from logtui.redaction.redactor import Redactor
from logtui.reports.github_markdown import MarkdownWriter
from logtui.reports.job_markdown import job_report
from logtui.view.log_view import ViewOptions
from tests.compose import RECORDED, SAMPLE_JOBS, SAMPLES, failed_job, logs_of, restore_log, session, write
from tests.systems.recorded_runs import gist, recorded, tries

JOBS = [*SAMPLE_JOBS, "../tests/recorded/toil/cause-changes-9.6"]
JOBS += [f"../tests/recorded/snakemake/{name}" for name in ("v7-slurm-log-holds-error", "v8-cluster", "v8-run-block")]
HOSTILE = [
    *(
        "`",
        "```",
        "`" * 30,
        "`" * 300,
        "~~~",
        "</details>",
        "</code></summary>",
        "<img src=x>",
        "<!--",
        "|",
        "\\|",
        "\\",
        "&amp;",
    ),
    *(
        "@octo",
        "#12",
        "GH-12",
        "a/b#3",
        "[x](http://x.example)",
        "http://x.example",
        "www.x.example",
        "**",
        "_x_",
        "$x$",
        ":smile:",
    ),
    *("deadbeefcafe", " ", " ", "word", "\x1b[31m", "\u202e", "# "),
]
OWN_TAGS = {
    "h2",
    "h3",
    "p",
    "strong",
    "em",
    "code",
    "pre",
    "table",
    "thead",
    "tbody",
    "tr",
    "th",
    "td",
    "ul",
    "li",
    "details",
    "summary",
    "sub",
}


class Rendered(HTMLParser):
    """A report as GitHub's own parser sees it."""

    def __init__(self, markdown):
        super().__init__()
        self.open, self.tags, self.prose, self.code = [], [], "", ""
        self.feed(cmarkgfm.github_flavored_markdown_to_html(markdown, options=Options.CMARK_OPT_UNSAFE))

    def handle_starttag(self, tag, attrs):
        self.open.append(tag)
        self.tags.append(tag)

    def handle_endtag(self, tag):
        assert self.open.pop() == tag

    def handle_data(self, data):
        if "code" in self.open:
            self.code += data
        else:
            self.prose += data


def assert_inert(markdown):
    page = Rendered(markdown)
    assert not page.open
    assert set(page.tags) <= OWN_TAGS
    assert not re.search(r"[@#`|<$]|GH-\d|\bdeadbeef|:smile:|\x1b|\u202e", page.prose)
    return page


@pytest.mark.parametrize("seed", range(20))
def test_log_text_stays_text(logtui, tmp_path, seed):
    chance = random.Random(seed)

    def noise():
        return "".join(chance.choices(HOSTILE, k=6))

    error = chance.choice([f"x{noise()}", f"File x{noise()}x has bad size 2 (expect 1)"])
    folders = [tmp_path / f"j{n}{noise()}".replace("/", "")[:60] for n in range(2)]
    for folder in folders:
        logs = {
            f"{n}{noise().replace('/', '')[:40]}.log": f"{noise()}\n{restore_log(error)}{noise()}\n" for n in range(2)
        }
        write(folder, logs)
    page = assert_inert(logtui(folders[0], "--markdown", "--no-redact", "--exclude", re.escape(f"zz{noise()}")).out)
    assert page.tags.count("td") == page.tags.count("th") + 4  # no cell was split or swallowed
    assert page.tags[-1] == "sub"
    assert_inert(logtui(tmp_path, "--markdown").out)
    with session(folders[0]) as opened:
        assert_inert(job_report(opened, MarkdownWriter(Redactor())).title)


@pytest.mark.parametrize("name", [*JOBS, "many-jobs", "slurm-jobs", "buildkite-builds"])
def test_a_plain_report_is_short(logtui, name):
    out = logtui(SAMPLES / name, "--markdown").out
    assert len(out) < (10_000 if name == "many-jobs" else 8500)
    assert_inert(out)


@pytest.mark.parametrize("name", JOBS)
def test_a_report_opens_as_the_same_job(logtui, job, tmp_path, name):
    assert logtui(SAMPLES / name, "--markdown", "-o", tmp_path / "report.md").status == 0
    before, after = job(SAMPLES / name), job(tmp_path / "report.md")
    assert (after["system"], after["outcome"]) == (before["system"], before["outcome"])
    assert (after["cause"] or {}).get("id") == (before["cause"] or {}).get("id")
    assert before["system"] not in ("mmcloud", "criu") or logs_of(after) == logs_of(before)


def test_identical_attempts_appear_once(logtui):
    out = logtui(SAMPLES / "file-grew", "--markdown").out
    assert out.count("Restoring FAILED") == 1
    assert "`restore.log.2` failed the same way as `restore.log.0`, at line 9117" in out


def test_attempts_that_differ_each_have_their_evidence(logtui, tmp_path):
    write(failed_job(tmp_path), {"restore.log.2": restore_log("Can't fork for 12: File exists")})
    out = logtui(tmp_path, "--markdown").out
    assert "Attempt 3 failed differently" in out
    assert out.count("Restoring FAILED") == 2


def test_an_overlong_view_is_cut_but_keeps_the_cause_and_the_marks():
    with session(SAMPLES / "file-grew", ViewOptions(folding=False)) as opened:
        opened.finished_view(LogRange("restore.log.2")).toggle_mark([8000])
        body = job_report(opened, MarkdownWriter(Redactor())).body
    assert 40_000 < len(body) < 65_536
    assert re.search(r"^9109: .*has bad size", body, re.MULTILINE)
    assert re.search(r"^8000: \(00", body, re.MULTILINE)
    assert "Left out to fit GitHub's limit" in body


def test_a_tree_with_very_many_causes_fits(logtui, tmp_path):
    chance = random.Random(0)
    for n in range(150):
        write(
            tmp_path,
            {f"{n}/restore.log": restore_log(" ".join("".join(chance.choices("ghijklé", k=9)) for _ in range(70)))},
        )
    out = logtui(tmp_path, "--markdown").out
    assert len(out) < 65_536
    assert "smaller groups" in out


def test_filters_are_named(logtui):
    assert (
        "`errors only`, `without fd`"
        in logtui(RECORDED / "criu/bad-mode", "--markdown", "--errors", "--exclude", "fd").out
    )


def test_a_report_keeps_a_cause_that_is_only_in_opcenter(logtui, job, tmp_path):
    tree = SAMPLES / "many-jobs"
    arguments = ["x27n0zf1kury66bbc5ywo", "--root", tree / "work", "--opcenter-log", tree / "opcenter.log"]
    logtui(*arguments, "-o", tmp_path / "report.md")
    found = job(tmp_path / "report.md")
    assert (found["id"], found["status"]) == (arguments[0], "NoAvailableHost")


def test_a_report_of_an_endless_loop_opens_with_its_cause(logtui, job, tmp_path):
    loop = "(00.004238) pie: 43: preadv 0x7f00:4096... (1 iovs)\n(00.004239) pie: 43: `- returned 0\n" * 1000
    write(tmp_path, {"restore.log": f"(00.000036) Version: 3.18 (gitid 0)\n{loop}"})
    logtui(tmp_path / "restore.log", "--markdown", "-o", tmp_path / "report.md")
    assert job(tmp_path / "report.md")["cause"]["id"] == "criu.image-damaged"


def test_a_report_on_many_jobs_is_not_read_as_a_log(logtui, refusal, tmp_path):
    logtui(SAMPLES / "slurm-jobs", "--markdown", "-o", tmp_path / "report.md")
    assert "a report with no job's logs" in refusal(tmp_path / "report.md")


@pytest.mark.parametrize(
    ("system", "path"),
    [
        *(
            ("kubernetes", f"{pod}/{form}")
            for pod in ("oomkilled-crashloop", "two-containers", "preemption")
            for form in ("describe.txt", "pod.json", "pod.yaml")
        ),
        ("kubernetes", "imagepullbackoff/events.txt"),
        ("kubernetes", "imagepullbackoff/events.json"),
        ("htcondor", "held-memory"),
        ("cromwell", "scatter-one-fails"),
        ("cromwell", "sigkill/cromwell-executions"),
        ("airflow", "2.11/dag_id=recovers"),
        ("cromwell", "retries-exhausted/cromwell-executions"),
        ("cromwell", "retry-recovers/cromwell-executions"),
        ("systemd", "watchdog"),
        ("systemd", "restart/json.txt"),
    ],
)
def test_a_report_opens_as_the_same_job_though_its_excerpts_do_not_show_the_system(logtui, job, tmp_path, system, path):
    logtui(recorded(system) / path, "--markdown", "-o", tmp_path / "report.md")
    after = job(tmp_path / "report.md")
    assert (after["system"], gist(after)) == (system, gist(job(recorded(system) / path)))


def test_a_report_keeps_the_tries_of_a_record_apart(logtui, job, tmp_path):
    described = json.loads((SAMPLES / "aws-batch-jobs/describe-jobs.json").read_text())
    shutil.copytree(SAMPLES / "aws-batch-jobs", tmp_path / "job")
    (tmp_path / "job/describe-jobs.json").write_text(json.dumps({"jobs": described["jobs"][:1]}, indent=4))
    logtui(tmp_path / "job", "--markdown", "-o", tmp_path / "report.md")
    after = job(tmp_path / "report.md")
    assert (gist(after), tries(after)) == (("failed", "plain.disk-full"), "1f 2f")


def test_the_number_of_a_lone_quoted_line_is_no_part_of_it(logtui, job, tmp_path):
    logtui(SAMPLES / "htcondor-jobs/retried", "--markdown", "-o", tmp_path / "report.md")
    assert job(tmp_path / "report.md")["cause"]["title"] == "ERROR: checksum mismatch in block 7"


def test_a_long_line_of_json_keeps_its_message_and_no_secret(logtui, tmp_path):
    secret = "ghp_" + "a1B2c3D4e5" * 4
    fields = {
        "before": "x " * 200,
        "level": "warn",
        "msg": "disk is slow",
        "n": "\ud83d",
        "token": secret,
        "after": "y " * 200,
    }
    log = f'{json.dumps(fields)}\n{{"level": "fatal", "msg": "gave up"}}\n'
    out = logtui(write(tmp_path, {"api.log": log}) / "api.log", "--markdown").out
    quoted = json.loads(re.search(r"^1: (.*)", out, re.MULTILINE)[1])
    assert (quoted["msg"], quoted["…"], secret[4:20] in out) == ("disk is slow", "…", False)
