"""Built-in rules claim their own samples, and a user's rules are applied or refused with a reason."""

import re

import pytest

from logtui.logs.keywords import prefilter_for
from logtui.logs.rulebook import built_in, find_fault
from logtui.rules.rule import RuleKind
from logtui.systems.registry import FORMATS, load_rules
from tests.compose import EVERY_KIND_OF_JOB, ROOT, SLOW_RULE, failed_job, restore_log, session, write

RULEBOOK = load_rules()
SYSTEMS = sorted({name for format in FORMATS for name in RULEBOOK.rule_sets_of(format)})
RULES = [pytest.param(system, rule, id=rule.id) for system in SYSTEMS for rule in built_in(system) if rule.match]

# What makes a file of a few lines a log of that system, and of a run that failed.
SETTINGS = {
    "criu": ("restore.log", "{}\n(09.000000) Error (criu/cr-restore.c:1): Restoring FAILED.\n"),
    "mmcloud": ("job.events", "{}\n"),
    "slurm": ("slurm-1.out", "{}\n"),
    "buildkite": ("build.log", "~~~ Running commands\n{}\n"),
    "plain": ("app.log", "{}\n"),
    "lsf": ("job.out", "Sender: LSF System <admin@node1>\n{}\nExited with exit code 1.\n"),
    "pbs": ("job.e1", "{}\n"),
    "airflow": (
        "task.log",
        "[2025-03-04T09:15:01+0000] {{t.py:1}} INFO - Starting attempt 1 of 1\n{}\nMarking task as FAILED.\n",
    ),
    "cromwell": ("run.log", "{}\nWorkflow 0b1c2d3e-1111-4222-8333-444455556666 transitioned to state Failed\n"),
    "systemd": ("unit.log", "Started solve.service.\n{}\nFailed to start solve.service.\n"),
    "htcondor": ("job.log", "012 (7.000.000) 2025-03-04 09:20:00 Job was held.\n\t{}\n"),
    "kubernetes": ("pod.txt", "Name: a\nNamespace: b\nStatus: Failed\nMessage: {}\n"),
    "aws-batch": ("job.yaml", "jobs:\n- jobId: a\n  jobQueue: b\n  status: FAILED\n  statusReason: {}\n"),
    "nextflow": ("run.txt", "N E X T F L O W  ~  version 24.10.2\n{}\n"),
    "snakemake": ("run.txt", "Building DAG of jobs...\n{}\nExiting because a job execution failed.\n"),
    "toil": (
        "toil.log",
        "Job failed with exit value 1: 'z' kind-z/instance-z1z2z3z4 v1\n"
        "The job seems to have left a log file, indicating failure: 'z' kind-z/instance-z1z2z3z4 v1\n=========>\n{}\n",
    ),
}
# Lines that count only in a certain place, by their system and how they start.
OWN_SETTINGS = {
    # Behind spaces, as another log quotes them, these do not make the file Snakemake's.
    **dict.fromkeys(["plain:MissingInput", "plain:Error in rule", "plain:Exiting because"], "starting\n  {}\n"),
    "toil:toil.exceptions.Failed": "Building DAG of jobs...\n{}\n",
    "htcondor:via condor_rm": "009 (7.000.000) 2025-03-04 09:20:00 Job was aborted.\n\t{}\n",
    "pbs:   Exit": "PBS Epilogue\n{}\n",
    "lsf:Exited": "Sender: LSF System <admin@node1>\n{}\n",
    "nextflow:  ": "ERROR ~ Error executing process > 'ALIGN (s1)'\n\nCaused by:\n{}\n",
    "nextflow:nextflow.": "N E X T F L O W  ~  version 24.10.2\nOperation aborted\n{}\n",
    "nextflow:- cause": "ERROR ~ Script compilation error\n{}\n",
    "nextflow:Error main": "ERROR ~ Script compilation failed\n{}\n",
    "nextflow:May-12": (
        "May-12 03:20:50.000 [main] DEBUG n.Session - Task completed > TaskHandler[jobId: a1b2c3d4e5f6g7h8i9j0k; "
        f"id: 1; name: A; status: COMPLETED; exit: 143; error: -; workDir: /w/ab/{'c' * 30}]\n" + "{}\n"
    ),
    "snakemake:    message": "Error in rule count:\n{}\n    jobid: 1\n",
    "snakemake:Error ": "Building DAG of jobs...\nError in rule count:\n    jobid: 1\n",
}
OWN_RULE = """
[[cause]]
id = "site.licence"
match = '^checkout of (?P<product>\\w+) refused'
sample = "checkout of matlab refused"
title = "No licence was free"
detail = "for {product}"
owner = "account"
"""


@pytest.mark.parametrize(("system", "rule"), RULES)
def test_each_sample_is_found_and_claimed_by_its_own_rule(tmp_path, system, rule):
    assert find_fault(rule, RULEBOOK.formats_ruled_by(system)) is None
    name, setting = SETTINGS[system]
    for sample in rule.sample:
        if system == "toil" and sample.startswith("Job failed"):
            setting = "{}\n"
        elif system == "toil" and rule.wraps:  # the leader's own line
            setting = "Running Toil version 9.6.0-abc on host node1.\n{}\n"
        elif system == "toil":  # the leader quotes a worker's lines behind a tab
            sample = f"\t{sample}"  # noqa: PLW2901
        elif system == "kubernetes" and rule.state:
            waiting = f"Containers:\n  main:\n    State: Waiting\n      Reason: {rule.state[0]}\n"
            setting = "Name: a\nNamespace: b\nStatus: Pending\nMessage: {}\n" + waiting * (rule.state != ("Pending",))
        text = next((own for start, own in OWN_SETTINGS.items() if f"{system}:{sample}".startswith(start)), setting)
        with session(write(tmp_path, {name: text.format(sample)})) as opened:
            (log,) = opened.reader.logs.all()
            if rule.kind in (RuleKind.CAUSE, RuleKind.SYMPTOM):
                assert opened.job.cause.id == rule.id
            else:
                matchers = {RuleKind.ROUTINE: log.rules.routine, RuleKind.SUCCESS: log.rules.success}
                assert matchers.get(rule.kind, log.rules.trouble).first(log.format.parse(sample).message) is rule


@pytest.mark.parametrize(("system", "rule"), RULES)
def test_every_pattern_has_a_sample(system, rule):
    formats = RULEBOOK.formats_ruled_by(system)
    lines = [line for sample in rule.sample for line in sample.split("\n")]
    messages = [format.parse(line).message.strip() for format in formats for line in lines]
    assert [pattern.source for pattern in rule.match if not any(map(pattern.search, messages))] == []


@pytest.mark.parametrize("format", [each for each in FORMATS if "plain" in each.rule_sets], ids=lambda each: each.name)
def test_the_prefilter_passes_over_ordinary_lines(format):
    ordinary = b"2025-01-09 03:00:12 INFO [worker 3] step 12 of 400: read (a, b) from /data/test_1.txt, ok\n\n"
    assert not prefilter_for(format, RULEBOOK.rules_for(format)).line_starts(ordinary)


def test_a_rule_that_could_never_fire_gets_a_warning_with_the_text_that_patterns_see(logtui, tmp_path):
    sample = "(01.356291)  14550: Error (criu/files-reg.c:2199): File home/a has bad size 2 (expect 1)"
    rule = "[[cause]]\nid = 'site.home'\ntitle = 'Home'\nsample = '" + sample + "'\nmatch = '{}'\n"
    write(tmp_path, {"bad.toml": rule.format("Error .*: File home/"), "good.toml": rule.format("^File home/")})
    warned = logtui(ROOT / "samples/file-grew", "--summary", "--rules", tmp_path / "bad.toml")
    assert warned.status == 0
    assert "'site.home' will not fire" in warned.err
    assert warned.err.endswith(": File home/a has bad size 2 (expect 1)\n")
    assert logtui(ROOT / "samples/file-grew", "--summary", "--rules", tmp_path / "good.toml").err == ""


def test_no_rule_is_named_in_the_source():
    source = "".join(path.read_text() for path in (ROOT / "logtui").rglob("*.py"))
    assert [rule.id for system in SYSTEMS for rule in built_in(system) if f'"{rule.id}"' in source] == []


def test_own_rules_come_from_a_flag_or_the_settings_folder(job, tmp_path, config):
    write(tmp_path, {"job/app.log": "checkout of stata refused\n", "site.toml": OWN_RULE})
    assert job(tmp_path / "job")["cause"] is None
    assert job(tmp_path / "job", "--rules", tmp_path / "site.toml")["cause"]["detail"] == "for stata"
    write(config, {"rules/site.toml": OWN_RULE})
    assert job(tmp_path / "job")["cause"]["owner"] == "account"


def test_own_rules_win_over_built_in_ones(job, tmp_path, config):
    write(config, {"rules/a.toml": '[[cause]]\nid = "mine"\nmatch = "bad size"\nsample = "bad size"\ntitle = "Mine"'})
    assert job(failed_job(tmp_path))["cause"]["id"] == "mine"


def test_own_routine_lines_fold(logtui, tmp_path, config):
    write(config, {"rules/a.toml": '[[routine]]\nid = "m"\nmatch = "^ping"\nsample = "ping"\nlabel = "pings"'})
    assert "3 lines · pings" in logtui(write(tmp_path, {"a.log": "ping x\nping yy\nping zzz\n"}), "--print").out


def test_the_documented_example_works(job, tmp_path):
    example = re.search(r"```toml\n(.*?)```", (ROOT / "docs/rules.md").read_text(), re.DOTALL)[1]
    write(
        tmp_path,
        {"a.toml": example, "job/restore.log": restore_log("Can't open file scratch/x on restore: Stale file handle")},
    )
    assert job(tmp_path / "job", "--rules", tmp_path / "a.toml")["cause"]["id"] == "site.stale-scratch"


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ("\\w+)", "\\w+", "not a regular expression"),
        ("of matlab", "by matlab", "does not match its sample"),
        ('title = "No licence was free"', "", "needs a value for title"),
        ("owner", "onwer", "unknown key 'onwer'"),
        ('"account"', '"them"', "owner must be one of"),
        ("{product}", "{tool}", "needs a group"),
        ("{product}", "{tool:or=it}", "needs a group (?P<tool>"),
        ("{product}", "{product:loud}", "unknown filter"),
        ("[[cause]]", "[[cause]", "line 2"),
        ("[[cause]]", "version = 7\n[[cause]]", "upgrade logtui"),
        ("[[cause]]", 'system = "condor"\n[[cause]]', "unknown system"),
    ],
)
def test_a_faulty_rule_is_refused_with_its_file_and_the_reason(refusal, tmp_path, old, new, reason):
    write(tmp_path, {"site.toml": OWN_RULE.replace(old, new)})
    message = refusal(failed_job(tmp_path / "job"), "--rules", tmp_path / "site.toml")
    assert "site.toml" in message
    assert reason in message


def test_a_rule_that_would_hang_is_named(refusal, tmp_path):
    write(tmp_path, {"site.toml": SLOW_RULE, "a.log": "a" * 80 + "!\n"})
    message = refusal(tmp_path / "a.log", "--rules", tmp_path / "site.toml")
    assert "site.toml: rule 'site.slow': '^(a|aa)+$' takes too long" in message


def test_a_rule_that_is_fairly_slow_on_every_line_is_named_too(refusal, tmp_path):
    write(tmp_path, {"site.toml": SLOW_RULE, "a.log": "".join(f"{'a' * 24}{n}\n" for n in range(100_000))})
    assert "takes too long" in refusal(tmp_path / "a.log", "--rules", tmp_path / "site.toml")


@pytest.mark.parametrize(
    ("pattern", "line"),
    [
        (r"^unset \${e}", "unset ${e}"),
        (r"^lost \d{40}-[a-f]{64}-x{100}", f"lost {'1' * 40}-{'a' * 64}-{'x' * 100}"),
        (r"^(\w+\s*)+failed$", "step one failed"),
    ],
)
def test_own_patterns_mean_what_they_do_to_python(job, tmp_path, pattern, line):
    rule = f"[[cause]]\nid = 'mine'\ntitle = 'Mine'\nmatch = '{pattern}'\nsample = '{line}'"
    write(tmp_path, {"site.toml": rule, "a.log": f"{line}\n"})
    assert job(tmp_path / "a.log", "--rules", tmp_path / "site.toml")["cause"]["id"] == "mine"


TITLED_KINDS = [RuleKind.CAUSE, RuleKind.SYMPTOM, RuleKind.CONCLUSION]
UNTITLED_KINDS = [kind for kind in RuleKind if kind not in (*TITLED_KINDS, RuleKind.COUNT)]


# Only the first rule with a title rewords a built-in one, so each such kind needs a run of its own.
@pytest.mark.parametrize("kinds", [*([kind] for kind in TITLED_KINDS), UNTITLED_KINDS], ids=" ".join)
def test_own_rules_of_any_kind_but_a_count_may_reuse_built_in_ids(jobs, jobs_once, tmp_path, kinds):
    ids = {rule.id for system in SYSTEMS for rule in built_in(system)}
    for kind in kinds:
        fields = "" if kind is RuleKind.CONCLUSION else 'match = "zzzz"\nsample = "zzzz"\n'
        fields += 'title = "Mine"' if kind in TITLED_KINDS else 'label = "z"' if kind is RuleKind.ROUTINE else ""
        write(tmp_path, {f"{kind}.toml": "".join(f'[[{kind}]]\nid = "{id}"\n{fields}\n' for id in ids)})

    def causes(found):
        return [job["cause"] and job["cause"]["id"] for job in found]

    corpus = EVERY_KIND_OF_JOB
    assert causes(jobs(*corpus, *(f"--rules={path}" for path in tmp_path.iterdir()))) == causes(jobs_once(*corpus))
