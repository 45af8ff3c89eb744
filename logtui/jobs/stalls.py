"""Noticing that a job which has not ended has been silent for days."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from logtui.jobs.files import JobFiles
from logtui.model import Job, Outcome
from logtui.support import formatting

_SILENT_SECONDS = 2 * 86_400
"""How long a job must have been silent. It is far more than a time zone that is not known can account for."""
_COPYING_SECONDS = 600
"""Files that were modified within this time of each other may merely have been copied together."""


def with_stall(job: Job, job_files: JobFiles) -> Job:
    """The job, marked as stalled if it is running and has shown no sign of life for days."""
    if job.outcome is not Outcome.RUNNING or job.stalled:
        return job
    last_active = max(_signs_of_life(job, job_files), default=None)
    if last_active is None or job_files.clock.now() - last_active < _SILENT_SECONDS:
        return job
    caveats = [job.phase.silence_caveat] if job.phase and job.phase.silence_caveat else []
    return replace(job, stalled=f"silent since {formatting.clock(last_active)}", notes=(*job.notes, *caveats))


def _signs_of_life(job: Job, job_files: JobFiles) -> Iterator[float]:
    """The last time in each of the job's logs or, of a file that gives none, when it was modified.

    A copy has a new modification time, so that counts only if it is well after those of the logs that give times.
    """
    timed_modified: list[float] = []
    untimed_modified: list[float] = []
    for name, file in job_files.files.items():
        if file.format.is_shared:
            continue
        log = job_files.logs.get(name)
        logged = log.time_near(log.last_scanned_line) if log and not file.format.has_relative_clock else None
        if logged:
            yield logged
        with suppress(OSError):
            (timed_modified if logged else untimed_modified).append(file.path.stat().st_mtime)
    if job.time:
        yield job.time
    copied_by = max(timed_modified) + _COPYING_SECONDS if timed_modified else 0
    yield from (modified for modified in untimed_modified if modified > copied_by)
