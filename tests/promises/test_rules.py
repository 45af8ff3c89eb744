"""Rules that were written for the release mean the same, and its built-in rules keep their ids."""

import json
import tomllib

import pytest

from tests.compose import ROOT, Events, restore_log, write
from tests.promises.release import recorded, text, within

SPOOL = "spool a/b was 4096 is 14096 mode 0100644 errno {} signal 9 exit 137\n"
STALE = "Can't open file scratch/a on restore: Stale file handle"


@pytest.fixture(autouse=True)
def _stored_rules(config):
    names = ("rules/documented.toml", "rules/every-kind.toml", "rules/mmcloud.toml")
    write(config, {name: text(name) for name in names})


def assert_has(found, **fields):
    assert within(found, fields) == fields


@pytest.mark.parametrize(("system", "ids"), recorded("rule-ids.json").items(), ids=recorded("rule-ids.json"))
def test_every_built_in_rule_keeps_its_id(system, ids):
    paths = (ROOT / "logtui/systems" / system).glob("*rules.toml")
    files = [tomllib.loads(path.read_text(encoding="utf-8")) for path in paths]
    today = {rule["id"] for file in files for rules in file.values() if isinstance(rules, list) for rule in rules}
    assert set(ids) - today == set()


def test_the_documented_rule_explains_a_restore(one):
    assert_has(
        one(restore_log(STALE), "restore.log")["cause"],
        id="site.stale-scratch",
        title="The scratch mount went stale",
        detail="scratch/a: ESTALE (stale file handle)",
        owner="platform",
        advice="Remount /scratch on the worker, then resubmit.",
    )


def test_a_rule_for_one_system_leaves_other_logs_alone(one):
    assert one(f"{STALE}\n")["cause"]["id"] == "plain.unknown-error"


@pytest.mark.parametrize("system", ["criu", "mmcloud", "toil", "slurm", "buildkite", "plain"])
def test_a_file_may_name_any_system(logtui, config, tmp_path, system):
    write(config, {"rules/more.toml": f'system = "{system}"\n[[harmless]]\nid = "z"\nmatch = "zz"\nsample = "zz"'})
    assert logtui(write(tmp_path, {"a.log": "hello\n"})).status == 0


@pytest.mark.parametrize("line", ["checkout of stata refused", "no seat for stata"])
def test_a_cause_is_found_by_any_of_its_patterns(one, line):
    assert_has(
        one(f"{line}\n")["cause"],
        id="site.licence",
        title="No licence was free",
        detail="for stata",
        advice="Wait for a seat of stata.",
        owner="account",
        retry_helps=True,
    )


def test_context_adds_groups_from_nearby_lines(one):
    assert one("asking server lic2\nno seat for stata\n")["cause"]["detail"] == "for stata; on lic2"


@pytest.mark.parametrize("errno", ["File exists", "-17", "0xffffffffffffffef"])
def test_every_template_filter_gives_the_documented_words(one, errno):
    assert_has(
        one(SPOOL.format(errno))["cause"],
        detail="a/b; 13.8 KiB; grew by 9.8 KiB; 644; EEXIST (file exists); SIGKILL; 137 (SIGKILL)",
        retry_helps=False,
    )


def test_a_path_group_shows_what_failed_jobs_have_in_common(logtui, tmp_path):
    write(tmp_path, {f"job{n}/run.log": SPOOL.format(-17) for n in range(3)})
    assert any("a/b" in words for words in json.loads(logtui(tmp_path, "--json").out)["groups"][0]["in_common"])


def test_a_harmless_line_is_not_blamed(one):
    assert one("ERROR: licence check failed\n")["cause"]
    assert one("ERROR: licence probe failed\n")["cause"] is None


def test_a_symptom_stands_only_if_nothing_better_is_logged(one):
    alone = one("sent 12 beats\nheartbeat lost\n")
    assert_has(alone["cause"], id="site.heartbeat", detail="after 12 beats", owner="cloud", advice="Look at the host.")
    assert alone["outcome"] == "failed"
    assert one("heartbeat lost\nstage gave up\n")["cause"]["id"] == "site.stage"


def test_a_vague_cause_gives_way_to_a_precise_one(one):
    assert one("stage gave up\nno seat for stata\n")["cause"]["id"] == "site.licence"


def test_a_consequence_joins_the_chain_and_is_never_the_cause(one):
    assert [link["text"] for link in one("stage gave up\npipeline abandoned\n")["cause"]["chain"]] == [
        "pipeline abandoned"
    ]
    assert one("pipeline abandoned\n")["cause"] is None


@pytest.mark.parametrize(
    ("log", "outcome"),
    [("stage gave up", "unknown"), ("no seat for stata", "failed"), ("stage gave up\npipeline abandoned", "failed")],
)
def test_only_a_fatal_line_means_that_the_run_failed(one, log, outcome):
    assert one(f"{log}\n")["outcome"] == outcome


def test_routine_lines_fold_under_their_label(logtui, tmp_path):
    assert "3 lines · pings" in logtui(write(tmp_path, {"a.log": "ping x\nping yy\nping zzz\n"}), "--print").out


def test_a_conclusion_rewords_the_built_in_one(one):
    log = "(00.000036) Version: 3.18 (gitid 0)\n(00.500000) Error (criu/cr-restore.c:2324): Restoring FAILED.\n"
    assert_has(
        one(log, "restore.log")["cause"],
        id="criu.unexplained",
        title="The restore failed in silence",
        detail="as it does on the old hosts",
        advice="Ask the platform team.",
        owner="platform",
        retry_helps=True,
    )


def test_a_cause_stands_until_the_event_that_clears_it(one):
    events = Events().leave().say("Budget is used up").arrive()
    assert one(events, "job.events")["cause"]["id"] == "site.budget"
    assert one(events.restores(5), "job.events")["cause"] is None
