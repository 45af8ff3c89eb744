"""A live job whose output merely ends in an error has not failed until it is taken for over."""

import pytest

from logtui.discovery.finder import JobFinder
from logtui.incidents.occurrence import recordables_of
from logtui.jobs.reader import JobReader
from logtui.jobs.shared_logs import SharedLogs
from logtui.model import NO_END_SILENCE_SECONDS, Outcome
from logtui.support.clock import Clock
from tests.compose import TRACEBACK, WORK, append, banner, write

ERROR = "ERROR: cannot reach the licence server\n"


class SteppedClock(Clock):
    seconds = 0.0

    def monotonic(self):
        return self.seconds


@pytest.fixture
def reader(tmp_path):
    location = next(JobFinder([str(write(tmp_path, {"slurm-51.out": WORK}))]).locations())
    with JobReader(location, SharedLogs(()), live=True, clock=SteppedClock()) as opened:
        opened.read()
        yield opened


def after(reader, text="", seconds=0):
    reader.job_files.clock.seconds += seconds
    if text:
        append(reader.location.folder / "slurm-51.out", text)
    return reader.read()


def test_it_is_the_last_trouble_until_the_job_has_been_silent_for_long(reader):
    job = after(reader, ERROR, seconds=NO_END_SILENCE_SECONDS - 1)
    assert (job.outcome, job.cause.text, list(recordables_of(job))) == (Outcome.UNKNOWN, ERROR.strip(), [])
    assert Outcome.FAILED not in [attempt.outcome for attempt in job.attempts]
    assert after(reader, seconds=NO_END_SILENCE_SECONDS - 1).outcome is Outcome.UNKNOWN
    assert after(reader, seconds=2).outcome is Outcome.FAILED
    assert after(reader, ERROR).outcome is Outcome.UNKNOWN


def test_it_is_a_failure_once_nothing_more_can_come(reader):
    after(reader, ERROR)
    reader.stop_following()
    assert after(reader).outcome is Outcome.FAILED


@pytest.mark.parametrize("sequel", [f"{TRACEBACK}KeyError: 'a'\n", banner(" DUE TO TIME LIMIT")])
def test_a_crash_or_a_stated_end_is_a_failure_at_once(reader, sequel):
    assert after(reader, ERROR + sequel).outcome is Outcome.FAILED


def test_a_log_that_is_read_once_has_failed(job, tmp_path):
    assert job(write(tmp_path, {"slurm-51.out": WORK + ERROR}))["outcome"] == "failed"


@pytest.mark.parametrize(
    ("text", "outcome", "is_guess"),
    [
        ("+ grep -h Error old/a.log\nKeyError: 1\nFATAL: disk quota exceeded\n", "unknown", True),
        ("+ tail -n 5 step.err\nFATAL: disk quota exceeded\n", "unknown", True),
        (
            "+ tail step.err\nFATAL: disk quota exceeded\n##[error]Process completed with exit code 1.\n",
            "failed",
            False,
        ),
        ("+ cat a.log\nfine\n+ ./load\nFATAL: disk quota exceeded\n", "failed", False),
        ("+ ./load\n+ grep -v DEBUG\nFATAL: disk quota exceeded\n", "failed", False),
    ],
)
def test_errors_that_a_job_prints_from_another_log_do_not_show_that_it_failed(one, text, outcome, is_guess):
    found = one(f"checking\n{text}", "check.log")
    assert (found["outcome"], found["cause"]["confidence"] == "low") == (outcome, is_guess)
