"""A first verdict from the ends of a job's long logs, to show while the rest is being read."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache
from typing import NamedTuple

from logtui.discovery.membership import diagnose
from logtui.jobs.open_logs import OpenLogs
from logtui.logs.found_log import FoundLog
from logtui.logs.scanned_log import ScannedLog
from logtui.model import Cause, Job, Outcome
from logtui.verdict.inputs import DiagnosisInput

LONG_LOG_BYTES = 8 << 20
END_BYTES = 1 << 20
"""How much of the end of a long log a provisional cause rests on."""


class ProvisionalCause(NamedTuple):
    """The cause that the ends of a job's logs give. The whole logs may give another, or none."""

    cause: Cause
    has_failed: bool
    has_line_numbers: bool
    """Whether the cause's line numbers are right, which takes counting the lines above the ends."""


def is_long(log: ScannedLog) -> bool:
    return log.index.size > LONG_LOG_BYTES and not log.file.is_pasted


def provisional_causes(new_input: Callable[[], DiagnosisInput], logs: OpenLogs) -> Iterator[ProvisionalCause | None]:
    """Find the cause in the ends, count the long logs' lines, and find it again. Each step yields the latest."""
    if not any(map(is_long, logs.all())):
        return
    yield (found := _cause_from_ends(new_input(), logs))
    if found and not found.has_line_numbers:
        for log in filter(is_long, logs.all()):
            while logs.read_block(log, scans=False):
                yield found
        yield _cause_from_ends(new_input(), logs)


def with_provisional_cause(job: Job, provisional: ProvisionalCause | None) -> Job:
    """The job with the provisional cause in place of the failures that were found in the start of its logs."""
    cause = provisional.cause if provisional and provisional.has_line_numbers else None
    has_tasks = any(attempt.task for attempt in job.attempts)
    job = replace(job, attempts=(), episodes=()) if has_tasks else job
    return replace(job, cause=cause, other_causes=(), suspects=())


def _cause_from_ends(inputs: DiagnosisInput, logs: OpenLogs) -> ProvisionalCause | None:
    """Diagnose a job from its short logs and the ends of its long ones. An end that shows no cause proves nothing."""
    uncounted: list[ScannedLog] = []

    @cache
    def end_of(log: ScannedLog) -> ScannedLog:
        end = log.last_part(END_BYTES) if is_long(log) else log
        if end is not log and log.index.indexed_bytes <= log.index.size - END_BYTES:
            uncounted.append(log)
        while logs.read_block(end):
            pass
        return end

    def open_end(file: FoundLog) -> ScannedLog | None:
        log = inputs.open(file)
        return end_of(log) if log else None

    shared = [end_of(log) for log in inputs.shared]
    # Nothing that is worked out from a part may be kept for the whole.
    job = diagnose(inputs._replace(open=open_end, shared=shared, cache_for=cache(lambda _: {})))
    if job.cause is None or job.outcome is Outcome.SUCCEEDED:
        return None
    return ProvisionalCause(job.cause, job.outcome is Outcome.FAILED, has_line_numbers=not uncounted)
