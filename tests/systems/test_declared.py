"""Systems that are declared in TOML: the manual's example at work, and the refusal of faulty declarations."""

import os
import re
import subprocess
import sys
import tomllib

import pytest

from logtui.rules.rule import RulePattern
from logtui.rules.schema import read_rule_file
from logtui.systems.declared.index import SystemKind, built_in_entries
from tests.compose import GREW, ROOT, TRACEBACK, WORK, banner, cited, session, write

SYSTEMS = ROOT / "logtui" / "systems"
MANUAL = (ROOT / "docs" / "declaring-a-system.md").read_text()
FORGE, LOG = (re.search(rf"(?s)```{kind}\n(.*?)```", MANUAL)[1] for kind in ("toml", "text"))
CRASH = f"{TRACEBACK}KeyError: 'reads'\n"
NEXTFLOW = "N E X T F L O W  ~  version 24.10.2\nLaunching `main.nf` [sad_curie] DSL2 - revision: 0a1b2c3d4e\n"


def said(words, time="10:45:00"):
    return f"09/01/2025 {time} forge: job 41 {words}\n"


STARTED = said("started on rack-7", "10:00:00")


@pytest.fixture
def declare(config):
    return lambda text=FORGE: write(config, {"rules/forge.toml": text})


def test_the_manuals_example_does_what_the_manual_says(declare, one):
    declare()
    found = one(LOG)
    assert (found["system"], found["id"], found["outcome"]) == ("forge", "41", "failed")
    assert (found["facts"], found["time"]) == ({"node": "rack-2"}, "2025-01-09T10:45:00Z")
    causes = [(attempt["start"]["line"], attempt["cause"]["id"]) for attempt in found["attempts"]]
    assert causes == [(1, "forge.node-lost"), (3, "plain.disk-full")]


def test_a_log_that_other_jobs_wrote_to_says_so(declare, one):
    declare()
    found = one((STARTED + said("exited with 1")).replace("41", "40") + STARTED + said("exited with 0"))
    assert (found["id"], found["notes"]) == ("41", ["1 earlier job wrote to this file too; the verdict is on the last"])
    assert one(LOG)["notes"] == []


def test_attempts_carry_their_time_and_machine(declare, config, tmp_path):
    declare()
    with session(write(tmp_path, {"a.log": LOG}), rules=[config / "rules/forge.toml"]) as opened:
        first, second = opened.job.attempts
    assert (first.machine, second.machine, second.time - first.time) == ("rack-7", "rack-2", 21 * 60)


@pytest.mark.parametrize(
    ("text", "outcome", "line"),
    [
        (STARTED + WORK, "running", None),
        (STARTED + "$ echo 'No space left on device'\n", "running", None),
        (STARTED + CRASH, "failed", "KeyError: 'reads'"),
        (STARTED + WORK + banner(" DUE TO TIME LIMIT"), "failed", "TIME LIMIT"),
        (STARTED + WORK + said("exited with 0"), "succeeded", None),
        (STARTED + CRASH + said("exited with 0"), "succeeded", None),
        (STARTED + said("exited with 0") + CRASH, "failed", "KeyError: 'reads'"),
        (STARTED + WORK + said("exited with 3"), "failed", "exited with 3"),
        (STARTED + CRASH + said("lost its node"), "failed", "lost its node"),
        (STARTED + said("exited with 3") + STARTED + said("exited with 0"), "succeeded", None),
        (STARTED + said("lost its node") + WORK + said("exited with 0"), "succeeded", None),
    ],
)
def test_events_and_output_are_settled_as_in_any_system(declare, one, text, outcome, line):
    declare()
    found = one(text)
    assert (found["system"], found["outcome"], bool(found["cause"])) == ("forge", outcome, bool(line))
    assert not line or line in cited(found)


def test_its_jobs_are_found_paired_and_grouped_in_a_tree(declare, analysis_of, tmp_path):
    declare()
    failed = STARTED + said("exited with 1")
    files = {"a/run.out": failed, "a/run.err": CRASH, "b/console": failed.replace("41", "42"), "c/slurm-7.out": WORK}
    found = {job["id"]: job for job in analysis_of(write(tmp_path, files))["jobs"]}
    assert {id: job["system"] for id, job in found.items()} == {"41": "forge", "42": "forge", "7": "slurm"}
    assert found["41"]["cause"]["file"] == "run.err"


@pytest.mark.parametrize(("key", "system"), [("", "forge"), ("scheduler = true\n", "nextflow")])
def test_a_declared_schedulers_kill_counts_in_a_workflows_log(declare, one, key, system):
    rule = "[[cause]]\nid = 'forge.killed'\nmatch = 'forge: job \\d+ killed'\nsample = 'forge: job 1 killed'\n"
    declare(FORGE.replace("[log]\n", f"[log]\n{key}") + rule + "title = 'Killed'\nends = 'job'\noutside = true\n")
    found = one(STARTED + NEXTFLOW + said("killed"))
    assert (found["system"], found["outcome"], found["cause"]["id"]) == (system, "failed", "forge.killed")


@pytest.mark.parametrize(("words", "cause"), [("exited with 1", "forge.failed"), ("lost its node", "forge.node-lost")])
def test_a_declared_schedulers_events_fail_a_workflows_job(declare, one, words, cause):
    declare(FORGE.replace("[log]\n", "[log]\nscheduler = true\n"))
    done = "Building DAG of jobs...\n1 of 1 steps (100%) done\n"
    found = one(f"{done}forge: job 41 {words}\n")
    assert (found["system"], found["outcome"], found["cause"]["id"]) == ("snakemake", "failed", cause)


def test_a_log_can_be_known_by_its_name_with_its_own_levels_and_unix_times(declare, one):
    log = "file_name = '\\.kiln$'\nprefix = '(?P<time>\\d+) [IE] '\ntime_format = 'unix'\nerrors = '^\\d+ E '\n"
    declare(f"system = 'kiln'\n[log]\n{log}sample = '1736416800000 I warm'\n")
    found = one("1736416800000 I warm\n1736416860500 E the door is ajar\n", "Tuesday.KILN")
    assert (found["system"], found["cause"]["title"], found["time"]) == (
        "kiln",
        "the door is ajar",
        "2025-01-09T10:01:00Z",
    )


def test_a_fact_is_only_text_in_a_report_and_its_user_is_redacted(declare, logtui, tmp_path):
    declare(FORGE + "[[fact]]\nmatch = 'for (?P<user>\\w+) in (?P<work_pool>.+)'\nsample = 'for a in b'\n")
    write(tmp_path, {"a.log": STARTED + said("runs for mwinters in [x](http://127.0.0.1) <b>@all") + CRASH})
    report = logtui(tmp_path, "--markdown").out
    (row,) = (line for line in report.split("\n") if "| forge |" in line)
    assert "mwinters" not in report and "Work pool" in report and "<b>" not in re.sub("`[^`]*`", "", row)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('system = "forge"', "", "system must be a name"),
        ('"forge"', '"../forge"', "system must be a name"),
        ('"forge"', '"slurm"', "system 'slurm' is declared by logtui already"),
        ("[log]", "[logs]", "unknown key 'logs'"),
        ("[log]", "[[log]]", "log must be"),
        ("signature =", "signatures =", "[log]: unknown key 'signatures'"),
        ("signature =", "headings =", "[log]: it needs a value for signature or file_name"),
        ("signature = '^", "signature = '(^", "[log] signature: "),
        ("signature = '^", "signature = 'x*|^", "[log]: signature matches an empty text"),
        ("signature = '^", "signature = 'x^", "[log]: signature does not match the sample"),
        ("commands = '^\\$ '", "commands = 3", "[log]: commands must be"),
        ("commands = '^\\$ '", "commands = [3]", "[log]: commands must be"),
        ("prefix = '", "prefix = 'x", "[log]: prefix matches at the start of no line"),
        ("%d/%m/%Y %H:%M:%S", "%Y-%m-%d", "[log]: time_format (%Y-%m-%d) does not fit"),
        ("(?P<time>", "(?P<when>", "[log]: time_format needs a prefix whose group"),
        ("%d/%m/%Y", "%d/%d/%Q", "[log]: time_format"),
        ("time_format =", "name =", "[log]: time_format (ISO 8601) does not fit"),
        ('says = "started"', 'says = "begun"', "[[event]] number 1: says must be one of queued, started"),
        ('says = "retried"', "", "[[event]] number 2: it needs a value for says"),
        ("exited with 0'", "ended with 0'", "[[event]] number 4: match misses its sample, of which it sees 'forge: "),
        (
            "exited with [1-9]'",
            "exited with'",
            "[[event]] number 4: another event's match takes its sample",
        ),
        ("(?P<id>\\d+) started on (?P<node>", "(\\d+) started on (", "[[fact]] number 1: match must find a group"),
        ("[[fact]]", "[fact]", "start each fact with [[fact]]"),
    ],
)
def test_a_faulty_declaration_is_refused_in_one_line_that_names_the_key(declare, refusal, tmp_path, old, new, message):
    assert old in FORGE
    declare(FORGE.replace(old, new, 1))
    assert f"forge.toml: {message}" in refusal(write(tmp_path, {"a.log": LOG}))


def test_a_declaration_that_is_given_takes_the_place_of_the_installed_one(declare, logtui, tmp_path):
    declare()
    write(tmp_path, {"a.log": LOG, "edit.toml": FORGE.replace("[log]", "[log]\nname = 'edited'")})
    result = logtui(tmp_path / "a.log", "--json", "--rules", tmp_path / "edit.toml")
    assert '"edited"' in result.out and "forge.toml: its declaration of system 'forge' gives way" in result.err


def test_events_need_a_log(config, refusal, tmp_path):
    write(config, {"rules/other.toml": "[[event]]\nsays = 'failed'"})
    assert "need a [log] table" in refusal(tmp_path)


def test_other_files_can_hold_rules_for_it(declare, config, one):
    declare()
    rule = "[[cause]]\nid = 'site.quota'\nmatch = '^over quota'\nsample = 'over quota'\ntitle = 'Quota'\n"
    write(config, {"rules/a.toml": f"system = 'forge'\n{rule}"})
    assert one(STARTED + "09/01/2025 10:10:00 over quota\n" + said("exited with 1"))["cause"]["id"] == "site.quota"


@pytest.mark.parametrize("path", sorted(ROOT.glob("logtui/systems/*/system.toml")), ids=lambda path: path.parent.name)
def test_a_built_in_declaration_reads_its_own_samples(path):
    assert read_rule_file(path, lambda source, _: RulePattern(source)).declaration.system == path.parent.name


@pytest.mark.parametrize("entry", built_in_entries(), ids=lambda entry: entry.name)
def test_the_index_agrees_with_each_declaration(entry):
    declaration, file = entry.declaration, tomllib.loads((SYSTEMS / entry.name / "system.toml").read_text())
    assert entry.kind is SystemKind.of(declaration)
    for pattern in (*declaration.signature, *declaration.hidden_time):
        source = re.sub(r"\\(?=\W)", "", pattern.source.replace(r"\x1b", "\x1b"))
        assert any(keyword in source for keyword in entry.keywords), pattern.source
    assert entry.may_be_in(file["log"]["sample"])
    assert all(entry.may_name(path.rpartition("/")[2]) for path in file.get("tree", {}).get("sample", ()))


def test_the_index_lists_every_declaration():
    assert {entry.name for entry in built_in_entries()} == {path.parent.name for path in SYSTEMS.glob("*/system.toml")}


def test_no_declaration_is_read_for_another_systems_job():
    script = (
        "import sys; from logtui.cli.main import main; from logtui.systems.declared.index import built_in_entries\n"
        "main([sys.argv[1], '--summary'])\n"
        "print('read:', [each.name for each in built_in_entries() if 'declaration' in vars(each)])"
    )
    assert subprocess.check_output([sys.executable, "-c", script, GREW], text=True).endswith("read: []\n")


def test_a_users_system_takes_the_place_of_a_built_in_one_of_its_name(job, tmp_path):
    write(tmp_path, {"own.toml": FORGE.replace('"forge"', '"airflow"'), "job.log": LOG})
    found = job(tmp_path / "job.log", "--rules", tmp_path / "own.toml")
    assert (found["system"], found["id"]) == ("airflow", "41")


def test_a_time_with_no_year_is_taken_to_precede_its_file(job, tmp_path):
    declaration = FORGE.replace("/%Y", "").replace(r"/\d{4}", "").replace("/2025", "")
    write(tmp_path, {"own.toml": declaration, "job.log": LOG.replace("/2025", "")})
    os.utime(tmp_path / "job.log", (1_735_732_800, 1_735_732_800))  # 1 January 2025
    assert job(tmp_path / "job.log", "--rules", tmp_path / "own.toml")["time"].startswith("2024-01-09")
