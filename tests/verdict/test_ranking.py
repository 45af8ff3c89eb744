"""A failed job gets its best line as the cause, with a confidence, reasons and suspects. The logs are composed."""

import pytest

from tests.compose import SAMPLES, TRACEBACK, WORK, banner, cited, write

CI_LOGS = {
    "Travis": '$ ./setup\n{setup}$ ./check\n{check}The command "./check" exited with 1.\n$ ./notify\n{after}',
    "GitHub": "##[group]Run ./setup\n{setup}##[group]Run ./check\n{check}"
    "##[error]Process completed with exit code 1.\nPost job cleanup.\n{after}",
    "GitLab": "$ ./setup\n{setup}$ ./check\n{check}Running after_script\n{after}ERROR: Job failed: exit code 1\n",
    "Jenkins": "[Pipeline] {{ (Setup)\n{setup}[Pipeline] {{ (Check)\n{check}"
    "[Pipeline] {{ (Declarative: Post Actions)\n{after}ERROR: script returned exit code 1\nFinished: FAILURE\n",
    "Buildkite": "~~~ Running a hook\n{setup}--- Check\n{check}🚨 Error: The command exited with status 1\n"
    "~~~ Running global pre-exit hook\n{after}",
}
PYTEST = """\
tests/test_sum.py .F.F
=================================== FAILURES ===================================
___________________________________ test_sum ___________________________________
    def test_sum():
>       assert add(1, 2) == 4
E       assert 3 == 4
tests/test_sum.py:4: AssertionError
----------------------------- Captured stderr call -----------------------------
{captured}_________________________________ test_product _________________________________
E       assert 2 == 3
========================= 2 failed, 2 passed in 0.03s ==========================
"""
VAGUE = f"the frob is missing\n{WORK}the quux is invalid\n{WORK}the plugh is unknown\n{WORK}"


def ci_log(check, service="Travis", setup="", after=""):
    return CI_LOGS[service].format(setup=setup, check=check, after=after)


@pytest.mark.parametrize("service", CI_LOGS)
def test_the_cause_is_in_the_step_that_failed(one, service):
    noise = {"setup": "ERROR: no cache\nnvm: command not found\n", "after": "ERROR: upload failed\n"}
    found = one(ci_log(f"{WORK}schema.sql is out of date\n", service, **noise))
    assert (found["outcome"], cited(found)) == ("failed", "schema.sql is out of date")


@pytest.mark.parametrize("service", CI_LOGS)
def test_a_slip_in_cleaning_up_does_not_beat_a_weak_line(one, service):
    found = one(ci_log(f"An error came up\n{WORK}", service, after="exit.sh: line 6: report: command not found\n"))
    assert cited(found) == "An error came up"


def test_the_legend_of_a_diff_is_not_the_reason(one):
    found = one(ci_log("the totals are wrong\n  \x1b[31m+ expected - actual\x1b[0m\n  -1\n  +2\n"))
    assert cited(found) == "the totals are wrong"


@pytest.mark.parametrize("service", CI_LOGS)
def test_a_step_with_no_word_of_trouble_is_explained_by_its_last_output(one, service):
    found = one(ci_log(f"{WORK}The bundle is 12 kB over its budget\n", service))
    assert (found["outcome"], found["cause"]["confidence"]) == ("failed", "low")
    assert cited(found) == "The bundle is 12 kB over its budget"


@pytest.mark.parametrize("service", CI_LOGS)
def test_a_step_that_printed_only_its_progress_is_not_explained(one, service):
    assert "no error line says why" in one(ci_log(WORK, service))["cause"]["title"]


@pytest.mark.parametrize(
    "ending", ['The command "./check" exited with 0.\nDone. Your build exited with 0.', "Job succeeded"]
)
def test_a_build_that_passed_is_not_blamed(one, ending):
    found = one(f"$ ./check\n{TRACEBACK}KeyError: 'expected by this test'\n{ending}\n")
    assert (found["outcome"], found["cause"], found["suspects"]) == ("succeeded", None, [])


@pytest.mark.parametrize("captured", ["", "ERROR retrying\n" * 1000], ids=["quiet", "flooded"])
def test_the_first_failed_test_is_the_cause(one, captured):
    cause = one(ci_log("ERROR noise\n" * 100 + PYTEST.format(captured=captured)))["cause"]
    assert (cause["id"], cause["detail"]) == ("plain.test-failed", "test_sum; assert 3 == 4")


def test_what_a_failed_test_printed_did_not_follow_from_its_failure(one):
    quiet, noisy = (one(ci_log(PYTEST.format(captured=text)))["cause"] for text in ("", "ERROR the cache is cold\n"))
    assert [each["text"] for each in noisy["chain"]] == [each["text"] for each in quiet["chain"]] != []


@pytest.mark.parametrize(
    ("reason", "summary"),
    [
        ("a.c:1:19: error: 'x' undeclared", "Makefile:2: recipe for target 'all' failed\nmake: *** [all] Error 1"),
        ("  12:2  error  Unnecessary semicolon", "✖ 1 problem (1 error, 0 warnings)\nnpm ERR! code ELIFECYCLE"),
        ("No Rakefile found (looking for: Rakefile)", "rake aborted!"),
        ("not ok 2 - adds", "ok 3 - reports an error: no input\nnpm ERR! Test failed.  See above for more details."),
    ],
)
def test_a_tools_last_words_do_not_hide_the_reason(one, reason, summary):
    assert cited(one(ci_log(f"{WORK}{reason}\n{summary}\n"))) == reason


def test_a_known_cause_alone_is_sure_and_says_why(one):
    cause = one(ci_log(f"{WORK}tar: out.tar: Cannot write: No space left on device\n"))["cause"]
    assert (cause["confidence"], cause["reasons"][0]) == ("high", "a rule knows it as a cause")


def test_rivals_lower_the_confidence_and_become_suspects(one):
    found = one(ci_log(VAGUE))
    assert found["cause"]["confidence"] == "low"
    assert sorted(each["line"] for each in (found["cause"], *found["suspects"]))[:3] == [3, 24, 45]
    assert all(suspect.keys() == found["cause"].keys() and suspect["reasons"] for suspect in found["suspects"])


@pytest.mark.parametrize("form", ["--summary", "--markdown"])
@pytest.mark.parametrize("copies", [1, 3], ids=["one job", "many jobs"])
def test_a_weak_verdict_is_worded_as_a_guess_and_blames_nobody(logtui, jobs, tmp_path, form, copies):
    log = ci_log(f"cat: a: Is a directory\n{WORK}ls: b: Permission denied\n{WORK}")
    write(tmp_path, {f"{number}.log": log for number in range(copies)})
    assert {(each["cause"]["confidence"], each["cause"]["owner"]) for each in jobs(tmp_path)} == {("low", "job")}
    out = logtui(tmp_path, form).out
    assert "Best guess: A file could not be opened" in out
    assert "job's fault" not in out and "| job |" not in out
    assert ("Other suspects" in out) == (copies == 1)


def test_a_suspect_is_redacted_in_a_report(logtui, tmp_path):
    log = ci_log(f"login with password=hunter2hunter2 is invalid\n{WORK}the frob is missing\n{WORK}")
    out = logtui(write(tmp_path, {"build.log": log}), "--markdown").out
    assert "Other suspects" in out and "login with" in out and "hunter2" not in out


def test_what_a_progress_bar_wrote_over_is_not_quoted(logtui, tmp_path):
    out = logtui(write(tmp_path, {"a.log": b"copying 10%\rcp: No space left on device\n"}), "--summary").out
    assert "a.log:1  cp: No space left on device" in out


@pytest.mark.parametrize("clean_up_lines", [0, 3, 4, 11, 20])
def test_a_few_more_lines_after_a_crash_change_nothing(one, clean_up_lines):
    found = one(f"{TRACEBACK}KeyError: 'x'\n" + "".join(WORK.splitlines(keepends=True)[:clean_up_lines]))
    assert (found["outcome"], found["cause"]["line"]) == ("failed", 4)


def test_one_rank_crashes_and_the_others_go_on(one):
    others = "".join(f"rank 0 step {step}\n" for step in range(500))
    log = f"{TRACEBACK}KeyError: 'x'\nsrun: error: node-2: task 1: Exited with exit code 1\n{others}"
    found = one(log, "slurm-7.out")
    assert (found["outcome"], cited(found)) == ("failed", "KeyError: 'x'")


def test_both_streams_are_weighed_together(job, tmp_path):
    streams = {
        "a.out": f"{WORK}{TRACEBACK}MemoryError\n",
        "a.err": "srun: error: n1: task 0: Exited with exit code 1\n",
    }
    assert job(write(tmp_path, streams))["cause"]["file"] == "a.out"


@pytest.mark.parametrize(("steps", "counted"), [(10, "10"), (100, "100"), (1000, "At least ")])
def test_trouble_that_the_job_got_past_is_told(logtui, one, tmp_path, steps, counted):
    kill = "slurmstepd: error: Detected 1 oom_kill event in StepId=7.{}. Some of the step tasks have been OOM Killed.\n"
    found = one("".join(kill.format(step) + WORK for step in range(steps)), "slurm-7.out")
    assert (found["cause"], found["suspects"][0]["id"]) == (None, "slurm.out-of-memory")
    assert found["trouble_seen"].startswith(counted)
    assert found["trouble_seen"].endswith(" steps were killed for memory; the job went on")
    assert f"▲ {found['trouble_seen']}" in logtui(tmp_path, "--summary").out


@pytest.mark.parametrize("last_line", ["unknown bases: 14", "reads that failed to align: 120 (1.2%)", "error 0.02"])
def test_statistics_are_no_trouble(logtui, tmp_path, last_line):
    assert "No sign of a failure" in logtui(write(tmp_path, {"a.log": f"{WORK}{last_line}\n"}), "--summary").out


def test_an_unfinished_restore_with_errors_gets_no_all_clear(logtui, tmp_path):
    work = "".join(f"(00.2{step:05})      7: Restoring fd {step} (state -> create)\n" for step in range(50))
    log = f"(00.100000)      7: Error (criu/tty.c:1): The frob is loose\n{work}"
    assert "1 error" in logtui(write(tmp_path, {"restore.log": log}), "--summary").out.splitlines()[1]


def test_an_own_rule_for_the_time_limit_keeps_the_failure(job, tmp_path):
    rule = "[[cause]]\nid = 'site.slow'\ntitle = 'Slow'\nmatch = 'TIME LIMIT'\nsample = 'TIME LIMIT'\n"
    write(tmp_path, {"site.toml": rule, "slurm-7.out": WORK + banner(" DUE TO TIME LIMIT")})
    found = job(tmp_path / "slurm-7.out", "--rules", tmp_path / "site.toml")
    assert (found["outcome"], found["cause"]["id"]) == ("failed", "site.slow")


def test_a_flood_of_warnings_does_not_crowd_out_an_error(one):
    flood = "".join(f"WARNING: disk {number} is slow\n" for number in range(5000))
    assert cited(one(ci_log(f"{flood}ERROR: the frob broke\n{flood}"))) == "ERROR: the frob broke"


def test_a_running_job_that_has_got_past_a_failed_restore_says_so(job, tmp_path):
    later = "2024-04-03T14:21:50.482: Job status changed: [Executing -> Floating]\n"
    lines = (SAMPLES / "second-try-works/job.events").read_text().splitlines(keepends=True)
    found = job(write(tmp_path, {"job.events": "".join(lines[:20]) + later}))
    assert (found["outcome"], found["trouble_seen"]) == ("running", "1 restore failed; the job went on")


@pytest.mark.parametrize("form", ['{{"time":"{}","level":"{}","msg":"{}"}}\n', "{} {} {}\n"])
def test_of_the_runs_that_appended_to_a_log_the_last_has_the_cause(one, form):
    lines = [
        ("2025-03-01T10:00:00Z", "INFO", "starting version 3"),
        ("2025-03-01T10:00:01Z", "FATAL", "open /etc/a.yml: no such file or directory"),
        ("2025-03-02T10:00:00Z", "INFO", "starting version 4"),
        ("2025-03-02T10:00:01Z", "INFO", "read the settings"),
        ("2025-03-02T10:00:02Z", "ERROR", "migration failed: duplicate column"),
    ]
    assert one("".join(form.format(*line) for line in lines))["cause"]["line"] == 5
