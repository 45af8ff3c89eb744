"""The write-up of many jobs, and the wiki page on an incident file."""

import re
import time

import pytest

from tests.compose import write
from tests.reports.test_markdown import assert_inert
from tests.weeks import NO_SNAPSHOT, QUOTA, ids

HOSTILE_NOTE = "@team #12 <img src=x> [a](b) ``` | see https://example.org/t/7. password=hunter2hunter2"


def in_order(text, *pieces):
    positions = [text.index(piece) for piece in pieces]
    return positions == sorted(positions)


def test_jobs_are_listed_by_time(logtui, week1):
    listed = re.findall(r"(?m)^(j\d{20})  2024", logtui(week1, "--markdown").out)
    assert listed == ids(2, 1, 3, 5, 4, 6, 7)


def test_the_example_has_the_lines_that_led_to_the_failure(logtui, week1):
    out = logtui(week1, "--markdown", "--cause", NO_SNAPSHOT).out
    assert in_order(out, "context deadline exceeded", "is preempted", "No snapshots found", "(code: 9011)")
    assert re.search(r"(?m)^✖ job.events:\d+: .*No snapshots found", out)


def test_whose_fault_it_is_stands_in_words(logtui, week2):
    out = logtui(week2, "--markdown").out
    assert "The fault is probably the platform's in 4 jobs and the cloud's in 1 job. For 2 jobs, the logs do not" in out
    assert "This is probably the cloud's fault, not the job's" in out


def test_a_jobs_user_is_redacted_wherever_it_is_named(logtui, week2):
    one_job = [week2.path_of(ids(101)[0]), "--opcenter-log", week2.folder / "opcenter.log"]
    for arguments in ([week2], one_job):
        assert "amara" in logtui(*arguments, "--markdown", "--no-redact").out
        assert "amara" not in logtui(*arguments, "--markdown").out


def test_the_wiki_page_has_open_incidents_before_past_ones(logtui, week1, week2, tmp_path):
    flags = ["--incidents", tmp_path / "a.db"]
    logtui(week1, *flags, "--solve", QUOTA, "--solve", NO_SNAPSHOT, "--note", QUOTA, "Quota raised")
    logtui(week2, *flags)
    out = logtui(*flags, "--markdown").out
    days_since_28_february_2024 = int(time.time() // 86_400) - 19_781
    assert f"**{days_since_28_february_2024:,} days since the last incident**" in out
    open_, past = out.split("## Past incidents")
    assert in_order(open_, "### The instance was lost", "Recurred after it was solved as of 21 February", "### `Failed")
    assert in_order(past, "2024-02-20 08:10 to 2024-02-20 10:10", "Quota raised", "VolumeLimitExceeded", *ids(2, 1))
    assert "volume quota" not in open_


def test_a_note_stays_text_apart_from_its_links(logtui, week1, tmp_path):
    flags = ["--incidents", tmp_path / "a.db"]
    logtui(week1, *flags, "--note", QUOTA, HOSTILE_NOTE)
    for paths in ([], [week1], [week1.path_of(ids(1)[0])]):
        out = logtui(*paths, *flags, "--markdown").out
        assert "<https://example.org/t/7>." in out and "hunter2" not in out
        assert_inert(out.replace("<https://example.org/t/7>", "").replace("\n# Incidents", ""))


def test_the_page_applies_its_readers_own_patterns_to_what_others_recorded(logtui, config, week1, tmp_path):
    flags = ["--incidents", tmp_path / "a.db"]
    logtui(week1, *flags)
    write(config, {"config.toml": "[redact]\nname = 'VolumeLimit\\w+|j0+2'"})
    out = logtui(*flags, "--markdown").out
    assert ("VolumeLimit" in out, ids(2)[0] in out, ids(1)[0] in out) == (False, False, True)


@pytest.mark.parametrize("command", ["curl -u svc1:Opensesame https://h/x", "psql postgres://app:Opensesame@db/x"])
def test_masking_a_title_does_not_hide_its_secret_from_redaction(logtui, week1, tmp_path, command):
    logs = write(tmp_path / "logs", {f"run{n}.log": f"FATAL: {command} failed\n" for n in range(2)})
    file = tmp_path / "a.db"
    for arguments in ([logs, "--incidents", file], [week1, "--baseline", logs], ["--incidents", file]):
        out = logtui(*arguments, "--markdown").out
        assert command.split()[0] in out and "Opensesame" not in out
    assert b"Opensesame" not in file.read_bytes()


def test_a_private_key_above_an_error_is_no_part_of_its_lead_up(logtui, tmp_path):
    key = (
        "-----BEGIN EC PRIVATE KEY-----\n" + "MHcCAQEEIB7x" * 5 + "abcd\nTail0fTheKey==\n-----END EC PRIVATE KEY-----\n"
    )
    logs = write(tmp_path / "logs", {f"run{n}.log": f"{key}deploying\nFATAL: no route\n" for n in range(2)})
    out = logtui(logs, "--markdown", "--incidents", tmp_path / "a.db").out
    for text in (out, (tmp_path / "a.db").read_text("latin-1")):
        assert ("deploying" in text, "MHcCAQ" in text, "Tail0f" in text) == (True, False, False)
