"""One job's failure as the incident file stores it, and telling whether it has been recorded before."""

import hashlib
import os
import time
from collections.abc import Iterator
from typing import NamedTuple

from logtui.model import Cause, Job, LineRef, Outcome, Quote
from logtui.text.control_characters import visible
from logtui.time_zone import offset_at

_GROWTH_SECONDS = 3600
"""How long the log of a job that has failed may still grow. After that, a change is another run."""


class Occurrence(NamedTuple):
    """A row of the table `occurrence`, without its ids."""

    system: str
    job: str
    node: str
    time: float
    has_logged_time: bool
    """Whether `time` is from the logs. If not, it is when they were written or, failing that, recorded."""
    evidence_digest: str
    """A digest of the cited line, its number, and the lines that led to it."""
    path_digest: str
    """A digest of where the logs were. Empty if they were read from an archive or a pipe."""
    line_count: int
    """The length of the cited log."""
    vagueness: int
    """How little the cause explains, so that a better diagnosis of the same failure can replace a worse one."""

    def is_same(self, other: "Occurrence", *, is_counted: bool) -> bool:
        """Whether another occurrence with the same job id is this one again, and not one of a later run."""
        is_in_same_place = bool(self.path_digest) and self.path_digest == other.path_digest
        # One of the two may have been recorded before the settings gave the zone of its log.
        if self.has_logged_time and abs(self.time - other.time) in (0, abs(offset_at(self.time))):
            return is_in_same_place or self.node == other.node or not (self.node and other.node)
        if self.evidence_digest != other.evidence_digest:
            return False
        is_as_long = self.line_count == other.line_count
        if not is_in_same_place:  # a copy's file may have any time
            return is_as_long and not self.has_logged_time
        may_have_grown = is_counted or abs(self.time - other.time) <= _GROWTH_SECONDS
        return self.time == other.time if is_as_long else may_have_grown


class Recordable(NamedTuple):
    """Something about a job that is to be recorded: its failure, or a kind of line that is counted."""

    job: Job
    cause: Cause
    occurrence: Occurrence
    is_counted: bool


def recordables_of(job: Job) -> Iterator[Recordable]:
    """A job's failure if it has failed, and each kind of counted line that it has."""
    if job.outcome is Outcome.FAILED:
        cause = job.cause or _no_cause(job)
        yield Recordable(job, cause, _occurrence(job, cause, job.lead_up, job.time), is_counted=False)
    for lines in job.counted:
        yield Recordable(job, lines.first, _occurrence(job, lines.first, (), lines.time), is_counted=True)


def _no_cause(job: Job) -> Cause:
    """The stand-in under which a failure with no cause is recorded."""
    place = LineRef(job.main.log if job.main else "", 0)
    return Cause(f"{job.system}.no-cause", "Failed, and the logs do not say why", place, "", "", vagueness=2)


def _occurrence(job: Job, cause: Cause, lead_up: tuple[Quote, ...], logged_time: float | None) -> Occurrence:
    return Occurrence(
        system=job.system,
        job=visible(job.id),
        node=visible(job.machine),
        time=logged_time or job.modified or time.time(),
        has_logged_time=bool(logged_time),
        evidence_digest=_digest(str(cause.place.line), *(quote.text.strip() for quote in lead_up), cause.text.strip()),
        path_digest=_digest(os.path.normpath(job.path)) if job.modified else "",
        line_count=next((file.lines or 0 for file in job.files if file.log == cause.place.log), 0),
        # An error that no rule knows says less than a known cause, and more than a symptom.
        vagueness=2 * cause.vagueness if cause.known else 1,
    )


def _digest(*texts: str) -> str:
    return hashlib.blake2b("\n".join(texts).encode(errors="replace"), digest_size=8).hexdigest()
