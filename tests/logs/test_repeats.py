"""A flood of errors is scanned without parsing most of its lines, and with the same result."""

import random
import re

import pytest

from logtui.logs import scanner
from logtui.logs.classifying import Classifier
from logtui.text.literals import digit_bounds
from tests.compose import unscanned_log, write

_TEXT = [
    "step {n}: residual 0.{n}",
    "slurmstepd: error: Detected 1 oom_kill event in StepId=7110.{n}. Some of the step tasks have been OOM Killed.",
    "srun: error: node-0{d}: task {d}: Out Of Memory",
    "2025-01-01 10:00:0{d} ERROR request {n} was refused",
    "WARNING: slow disk {n}",
    "summary: {d} ERROR, 2 WARNING",
    "ERROR: {d}",
    "worker ended with status 13{d}",
    '{{"level":{d}0,"time":17000000{n},"msg":"try {n}"}}',
]
_OPCENTER = [
    'time="2024-04-08T20:02:0{d}.097" level=warning msg="Instance is preempted" inst=i-00a5d2f346baa9{n}',
    'time="2024-04-10T01:38:0{d}.838" level=info msg="No host (code: 814{d})" job=fzbu6tyawvuon9ba8g{n}',
    'time="2024-04-10T01:38:0{d}.838" level=error msg="Timed out (code: 102{d})" job=fzbu6tyawvuon9ba8g{n}',
]
_RULES = """
[[cause]]
id = "mine.killed"
title = "A worker was killed"
match = 'ended with status 137'
sample = "worker ended with status 137"

[[count]]
id = "mine.counted"
title = "Slow disks and one job"
match = ['slow disk [1-3]', 'job=fzbu6tyawvuon9ba8g777']
sample = "WARNING: slow disk 1"
"""


def flood(templates, lines):
    chance = random.Random(0)
    picks = chance.choices(templates, k=lines)
    return "".join(line.format(n=chance.randrange(100, 1000), d=chance.randrange(10)) + "\n" for line in picks)


def scan(path, rules):
    """What the scan of a log has found."""
    log = unscanned_log(path, rules)
    while log.advance():
        pass
    line_sets = (log.errors, log.warnings, log.harmless, *log.counted.values())
    findings = [(each.line, each.entry.message, each.rule and each.rule.id) for each in log.collector.findings]
    log.index.reader.close()
    return list(map(list, line_sets)), findings


@pytest.mark.parametrize("has_rules", [False, True], ids=["built-in rules", "the user's rules"])
@pytest.mark.parametrize(("name", "templates"), [("slurm-7110.out", _TEXT), ("opcenter.log", _OPCENTER)])
def test_a_flood_gives_what_parsing_each_line_gives(tmp_path, monkeypatch, name, templates, has_rules):
    rare = "OSError: [Errno 28] No space left on device\n"
    write(tmp_path, {name: flood(templates, 12_000) + rare + flood(templates, 6000), "rules.toml": _RULES})
    rules = [tmp_path / "rules.toml"] * has_rules
    parsed, parse = [], Classifier.finding_in
    monkeypatch.setattr(Classifier, "finding_in", lambda *arguments: parsed.append(1) or parse(*arguments))

    as_flood, parsed_in_flood = scan(tmp_path / name, rules), len(parsed)
    monkeypatch.setattr(scanner, "_FLOOD_FINDINGS", 10**9)

    assert as_flood == scan(tmp_path / name, rules)
    assert parsed_in_flood < 0.85 * (len(parsed) - parsed_in_flood)


@pytest.mark.parametrize(
    ("pattern", "text", "digits_matter"),
    [
        (r"status 137", "status 000", True),
        (r"status 137", "status 00", False),
        (r"status [1-9]\d*", "status 00", True),
        (r"status [^0]", "status 0", True),
        (r"status [^0]", "status x", False),
        (r"ERROR(?<!\b0 ERROR)", "0 ERROR", True),
        (r"ERROR(?<!\b0 ERROR)", "at 00:00, ERROR", False),
        (r"task (?!0:)\d+", "task 0: ended", True),
        (r"(\d)\1", "00", True),
    ],
)
def test_the_bounds_of_a_pattern_differ_where_digits_could_decide(pattern, text, digits_matter):
    may, must = (bool(re.search(bound, text)) for bound in digit_bounds(pattern))
    assert (may != must) == digits_matter


@pytest.mark.parametrize("pattern", [r"\d{1,6} of [0-9a-f]{8}", r"(?P<code1>\d+)"])
def test_a_pattern_that_takes_any_digit_has_no_bounds(pattern):
    assert digit_bounds(pattern) is None
