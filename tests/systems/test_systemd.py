"""A service's journal."""

import pytest

from logtui.support import limits
from tests.compose import cited
from tests.systems.recorded_runs import gist, recorded, tries

EXITED = ["a.service: Main process exited, code=exited, status=1/FAILURE", "a.service: Failed with result 'exit-code'."]


def journal(*messages):
    """A journal in which each message is systemd's, unless it starts with a `>`."""
    writers = (f"app[7]: {text[1:]}" if text[0] == ">" else f"systemd[1]: {text}" for text in messages)
    return "".join(f"Mar 04 10:00:{second:02} n1 {text}\n" for second, text in enumerate(writers))


@pytest.mark.parametrize(
    ("unit", "expected"),
    [
        ("ok", ("succeeded", None)),
        ("stopped", ("succeeded", None)),
        ("running", ("running", None)),
        ("exit1", ("failed", "plain.unknown-error")),
        ("sigkill", ("failed", "systemd.killed")),
        ("dependency", ("failed", "systemd.dependency-failed")),
        ("watchdog", ("failed", "systemd.watchdog")),
        ("stoptimeout", ("failed", "systemd.stop-timed-out")),
        *((unit, ("failed", "systemd.time-limit")) for unit in ("runtimemax", "starttimeout")),
        *((unit, ("failed", "systemd.not-started")) for unit in ("exec203", "chdir200", "user217", "envfile")),
    ],
)
def test_a_recorded_unit(job, unit, expected):
    found = job(recorded("systemd") / unit / "short.txt")
    assert (found["system"], found["id"], gist(found)) == ("systemd", f"{unit}.service", expected)


@pytest.mark.parametrize("form", ["short", "short-iso", "x", "json", "cat"])
def test_restarts_are_tries_and_the_start_limit_is_not_the_cause(job, form):
    found = job(recorded("systemd") / "restart" / f"{form}.txt")
    assert (tries(found), "ERROR: connection refused" in cited(found)) == ("1f 2f 3f", True)


def test_the_units_result_is_a_fact(one):
    assert one(journal("Started a.service.", *EXITED))["facts"]["result"] == "exit-code"


def test_a_programs_own_words_are_not_systemds(one):
    found = one(journal("Started a.service.", ">Started server.", ">Finished loading.", ">Starting worker..."))
    assert (found["outcome"], found["attempts"]) == ("running", [])


@pytest.mark.parametrize("month", ["Mar", "lug"])
def test_a_journal_that_names_no_unit_is_known_by_its_first_line(one, month):
    found = one(journal("Starting A...", "Started A.", ">listening").replace("Mar", month))
    assert (found["system"], found["outcome"]) == ("systemd", "running")


def test_a_service_that_logs_an_error_is_still_running(one):
    assert one(journal("Started a.service.", ">ERROR: no such table"))["outcome"] == "running"


def test_old_versions_log_a_start_out_of_order(one):
    assert one(journal("Starting A...", "a.service: Succeeded.", "Started A."))["outcome"] == "succeeded"
    found = one(
        journal(
            "Started A.",
            "Starting A...",
            ">Error: no mesh",
            "Unit a.service entered failed state.",
            "a.service failed.",
        )
    )
    assert (found["attempts"], found["cause"]["title"]) == ([], "Error: no mesh")


def test_a_whole_journal_is_read_as_the_unit_that_failed_last(one):
    others = ["Started b.service.", "b.service: Deactivated successfully."]
    found = one(journal("Started a.service.", ">Error: no mesh", *EXITED, *others))
    assert (found["id"], found["outcome"], found["cause"]["title"]) == ("a.service", "failed", "Error: no mesh")
    assert one(journal("Started a.service.", *others))["outcome"] == "unknown"


def test_another_unit_that_failed_is_among_the_other_causes(one):
    second = [line.replace("a.service", "b.service") for line in EXITED]
    full = ">ERROR: No space left on device"
    found = one(journal("Started a.service.", full, *EXITED, "Started b.service.", ">Error: no mesh", *second))
    assert (found["id"], found["cause"]["title"]) == ("b.service", "Error: no mesh")
    assert [(each["id"], each["detail"]) for each in found["other_causes"]] == [("plain.disk-full", "in a.service")]


def test_of_very_many_restarts_the_latest_keep_their_numbers(one, monkeypatch):
    monkeypatch.setattr(limits, "EXAMINED_ATTEMPTS", 2)
    assert tries(one(journal(*["Started a.service.", *EXITED] * 5))) == "4f 5f"


def test_a_build_that_prints_a_journal_is_still_a_build(one):
    assert one("compiling\n" * 30 + journal("Started a.service.", *EXITED), "build.log")["system"] == "plain"


def status(active, process, *messages):
    """What `systemctl status` prints, with some of the journal."""
    loaded = "     Loaded: loaded (/etc/systemd/system/a.service; enabled)\n"
    state = (
        f"     Active: {active} since Tue 2025-03-04 10:08:00 UTC; 9s ago\n       Docs: https://example.com/manual\n"
    )
    return f"● a.service - A\n{loaded}{state}   Main PID: 7 ({process})\n\n{journal(*messages)}"


@pytest.mark.parametrize(
    ("active", "process", "expected"),
    [
        ("failed (Result: exit-code)", "code=exited, status=3", ("failed", "plain.unexplained")),
        ("activating (auto-restart) (Result: exit-code)", "code=exited, status=3", ("failed", "plain.unexplained")),
        ("failed (Result: exit-code)", "code=exited, status=217/USER", ("failed", "systemd.set-up-failed")),
        ("failed (Result: oom-kill)", "code=killed, signal=KILL", ("failed", "systemd.out-of-memory")),
        ("active (running)", "a", ("running", None)),
        ("inactive (dead)", "code=exited, status=143", ("unknown", None)),
    ],
)
def test_a_status_that_shows_no_journal_says_how_the_unit_ended(one, active, process, expected):
    assert gist(one(status(active, process))) == expected


def test_the_head_of_a_status_is_not_the_services_output(one):
    failed = ("failed (Result: exit-code)", "code=exited, status=1/FAILURE")
    assert gist(one(status(*failed, "Started A.", *EXITED))) == ("failed", "systemd.exited")
    assert one(status(*failed, "Started A.", ">no mesh", *EXITED))["cause"]["title"] == "no mesh"


def test_a_unit_that_waits_for_its_next_restart_shows_why_it_failed(one):
    again = "a.service: Scheduled restart job, restart counter is at 1."
    found = one(journal(*["Started a.service.", ">Error: no mesh", *EXITED, again] * 2))
    assert (found["outcome"], tries(found), found["cause"]["title"]) == ("running", "1f 2f 3r", "Error: no mesh")


@pytest.mark.parametrize(
    ("printed", "expected"),
    [
        (
            ['nginx: [emerg] unknown directive "lisen" in /etc/nginx/nginx.conf:4', "nginx: configuration test failed"],
            "[emerg]",
        ),
        (["[2025-03-04 10:00:01 +0000] [7] [ERROR] Worker failed to boot."], "Worker failed"),
        (
            [
                "[2025-03-04 10:00:01 +0000] [41007] [ERROR] Connection in use: ('0.0.0.0', 80)",
                "[41007] [ERROR] Retrying in 1 second.",
            ],
            "in use",
        ),
    ],
)
def test_a_web_servers_error_is_the_cause(one, printed, expected):
    assert expected in cited(one(journal("Started a.service.", *(f">{line}" for line in printed), *EXITED)))
