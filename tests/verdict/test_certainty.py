"""The more work follows a crash, the less certain it is that the job failed, and the verdict says so."""

import pytest

from tests.compose import TRACEBACK, WORK, write

CRASHES = {
    "traceback": f"{TRACEBACK}MemoryError\n",
    "segfault": "run.sh: line 3: 77 Segmentation fault      (core dumped) ./solve\n",
}


@pytest.fixture
def after_crash(one):
    """Gives the job whose log has one of `CRASHES`, and then this many lines of work."""
    return lambda crash, lines: one(WORK + CRASHES[crash] + "".join(f"working on item {n}\n" for n in range(lines)))


@pytest.mark.parametrize(
    ("crash", "lines", "outcome"),
    [
        ("traceback", 45, "failed"),
        ("traceback", 55, "unknown"),
        ("segfault", 15, "failed"),
        ("segfault", 20, "unknown"),
    ],
)
def test_a_crash_is_a_failure_only_from_odds_of_three_to_one(after_crash, crash, lines, outcome):
    found = after_crash(crash, lines)
    assert (found["outcome"], found["cause"]["text"]) == (outcome, CRASHES[crash].splitlines()[-1])


@pytest.mark.parametrize(
    ("crash", "lines", "confidence"),
    [("traceback", 20, "high"), ("traceback", 80, "medium"), ("segfault", 3, "high"), ("segfault", 30, "medium")],
)
def test_a_cause_with_no_rival_is_only_as_sure_as_the_failure(after_crash, crash, lines, confidence):
    found = after_crash(crash, lines)
    assert (found["cause"]["confidence"], found["suspects"]) == (confidence, [])


@pytest.mark.parametrize("crash", CRASHES)
def test_a_crash_that_the_job_got_past_is_only_a_weak_suspect(after_crash, crash):
    found = after_crash(crash, 200)
    assert (found["outcome"], found["cause"]) == ("unknown", None)
    assert [suspect["confidence"] for suspect in found["suspects"]] == ["low"]


def test_a_log_with_only_a_suspect_is_not_said_to_have_no_error(logtui, tmp_path):
    log = "Job executing\n\tError from slot1: disk usage exceeded\n0 bytes sent\n812 bytes received\nJob was held.\n"
    out = logtui(write(tmp_path, {"job.log": log})).out
    assert "▲ One of the last lines may mean trouble" in out


@pytest.mark.parametrize(("below", "confidence"), [("step 2\n", "high"), ("start at 11:00\n", "medium")])
def test_a_crash_above_a_new_start_is_not_sure(one, below, confidence):
    found = one(f"start at 10:00\nstep 1\n{CRASHES['traceback']}{below}step 1\n", "slurm-9.out")
    assert found["cause"]["confidence"] == confidence
