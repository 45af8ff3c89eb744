"""The cause that the end of a long log gives, until all of it has been read."""

from contextlib import contextmanager

import pytest

from logtui.discovery.finder import JobFinder
from logtui.jobs import provisional
from logtui.jobs.reader import JobReader
from logtui.jobs.shared_logs import SharedLogs
from logtui.model import Outcome
from tests.compose import BAD_SIZE, GOOD_LOG, JOB_ID, WORK, Events, failed_job, restore_log, session, write
from tests.jobs.random_runs import TOIL_START, toil_failure, toil_issue, toil_line
from tests.systems.nextflow_logs import Launch

FULL_DISK = "OSError: No space left on device\n"
NOISE = "(00.001000)     12: \tReceive fd for 3\n" * 20_000


@pytest.fixture(autouse=True)
def short_logs_are_long(monkeypatch):
    monkeypatch.setattr(provisional, "LONG_LOG_BYTES", 400_000)
    monkeypatch.setattr(provisional, "END_BYTES", 20_000)


@contextmanager
def watched(path):
    with JobReader(next(JobFinder([str(path)]).locations()), SharedLogs(), live=True) as reader:
        reader.poll()
        yield reader


def snapshots(path):
    """What the screen is given, with the least possible read between one snapshot and the next."""
    with watched(path) as reader:
        taken = []
        while reader.advance(0):
            taken.append(reader.snapshot)
        return [*taken, reader.snapshot]


def issues(first, last):
    return "".join(map(toil_issue, range(first, last)))


def long_toil_log(first_error, last_error):
    first, last = ("".join(toil_failure(number, error)) for number, error in [(7, first_error), (3999, last_error)])
    ending = toil_line("Finished toil run with 2 failed jobs.")
    return TOIL_START + issues(0, 10) + (first if first_error else "") + issues(10, 4000) + last + ending


def long_nextflow_log():
    run = Launch()
    for number in range(1500):
        run.submit(f"TILE ({number})").complete()
    return str(run.submit("MERGE").fail(1, FULL_DISK).end())


def long_restore_log():
    head, _, rest = restore_log().partition("\n")
    return f"{head}\n{NOISE}{rest}"


@pytest.mark.parametrize(
    "files",
    [
        lambda: {"app.log": WORK * 2000 + FULL_DISK},
        lambda: {"app.log": (WORK * 2000 + FULL_DISK).replace("\n", "\r\n").encode("utf-16")},
        lambda: {"leader.log": long_toil_log("", "KeyError: 'x'")},
        lambda: {".nextflow.log": long_nextflow_log()},
        lambda: {"restore.log": long_restore_log()},
        lambda: {"job.events": Events().float(1).fail(), "restore.log.0": long_restore_log()},
    ],
)
def test_a_cause_near_the_end_comes_at_once_and_then_with_its_line(tmp_path, files):
    first, *between, final = snapshots(write(tmp_path, files()))
    cause = final.job.cause
    assert (first.provisional.cause.id, first.provisional.cause.text) == (cause.id, cause.text)
    assert not (first.has_verdict or first.provisional.has_line_numbers)
    numbered = next(each for each in between if each.provisional.has_line_numbers)
    assert numbered.provisional.cause.place == numbered.job.cause.place == cause.place
    assert numbered.bytes_read < numbered.total_bytes / 2
    assert (final.has_verdict, final.provisional) == (True, None)
    with session(tmp_path) as whole:
        assert (final.job.cause, final.job.attempts) == (whole.job.cause, whole.job.attempts)


def test_the_whole_log_overrules_its_end(tmp_path, logtui):
    first, *_, final = snapshots(write(tmp_path, {"leader.log": long_toil_log("MemoryError", "KeyError: 'x'")}))
    assert "KeyError" in first.provisional.cause.text
    assert "MemoryError" in final.job.cause.text
    summary = logtui(tmp_path, "--summary").out
    assert "provisional" not in summary and summary.index("MemoryError") < summary.index("KeyError")


def test_an_end_that_looks_well_is_no_all_clear(tmp_path):
    head, _, rest = GOOD_LOG.partition("\n")
    *early, final = snapshots(write(tmp_path, {"restore.log": f"{head}\n{NOISE}{rest}"}))
    assert early and not any(each.provisional or each.has_verdict for each in early)
    assert final.job.outcome is Outcome.SUCCEEDED


def test_a_job_with_short_logs_has_no_provisional_cause(tmp_path):
    taken = snapshots(failed_job(tmp_path))
    assert not any(each.provisional for each in taken) and BAD_SIZE in taken[-1].job.cause.text


def opcenter_line(message, level="info"):
    return f'time="2024-05-06T09:00:00.000" level={level} msg={message}\n'


def test_a_verdict_does_not_wait_for_the_scan_of_a_shared_log(tmp_path):
    others = "".join(opcenter_line(f'"Instance is preempted" inst=i-{n:017x}f', "warning") for n in range(6000))
    own = opcenter_line(f'"Failed to mount" job={JOB_ID}', "error").replace("09:00:00", "08:30:00")
    write(failed_job(tmp_path), {"opcenter.log": others + own + others})
    with session(tmp_path) as opened:
        log = opened.snapshot.logs["opcenter.log"]
        assert opened.job.lines_in_shared_logs == {"opcenter.log": (6001,)}
        assert (log.last_scanned_line, log.role(6001).value, log.role(1).value) == (0, "error", "warning")
        opened.finished_view(opened.job.related[0])
        assert (list(log.errors), len(log.warnings)) == ([6001], 12_000)
