"""A cause that the user has chosen, in place of the one that logtui ranked first."""

from dataclasses import replace

from logtui.logs.scanned_log import ScannedLog
from logtui.model import Cause, Confidence, Job
from logtui.verdict.explain import explain


def chosen_cause(log: ScannedLog, line: int) -> Cause:
    """A line as the user's choice of cause, in the words of its rule if it has one."""
    cause = explain(log, log.finding(line))
    return replace(cause, is_chosen=True, confidence=Confidence.HIGH, vagueness=0, reasons=("the user chose it",))


def with_chosen_cause(job: Job, cause: Cause) -> Job:
    """The job with this cause. The one that it replaces becomes a suspect, and each attempt keeps its own."""
    return replace(
        job,
        cause=cause,
        lead_up=(),
        trouble_seen="",
        other_causes=tuple(other for other in job.other_causes if other.place != cause.place),
        suspects=(job.cause,) if job.cause and job.cause.place != cause.place else (),
    )
