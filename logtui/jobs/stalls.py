"""Judging an unfinished job by the clock: whether it has gone silent, or is stuck in a wait."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace

from logtui.jobs.files import JobFiles
from logtui.logs.scanned_log import ScannedLog
from logtui.model import NO_END_SILENCE_SECONDS, Job, Outcome
from logtui.support import formatting
from logtui.support.clock import typical

UsualWaits = Mapping[str, float]
"""The seconds that each kind of wait usually takes, by the name of its phase."""

_SILENT_SECONDS = 2 * 86_400
"""How long a job must have been silent. It is far more than a time zone that is not known can account for."""
_COPYING_SECONDS = 600
"""Files that were modified within this time of each other may merely have been copied together."""
_FAR_LONGER = 4
"""How many times its usual length a wait must last to be stuck."""
_FEWEST_OTHER_WAITS = 2
_ZONE_STEP_SECONDS = 1800
_WRITING_SECONDS = 30
"""How long a line may take to get into its file."""


def with_silence(job: Job, job_files: JobFiles, *, is_alive: bool) -> Job:
    """A running job with its last sign of life. It is stalled if that was days ago, unless it is seen to be alive."""
    if job.outcome is not Outcome.RUNNING:
        return job
    job = replace(job, last_active=max(_signs_of_life(job, job_files), default=None))
    if is_alive or job.last_active is None or job_files.clock.now() - job.last_active < _SILENT_SECONDS:
        return job
    if job.stalled:
        return replace(job, is_live=False)
    caveats = [job.phase.silence_caveat] if job.phase and job.phase.silence_caveat else []
    stalled = f"silent since {formatting.clock(job.last_active)}"
    return replace(job, is_live=False, stalled=stalled, notes=(*job.notes, *caveats))


def clock_lag(log: ScannedLog) -> float:
    """How far the clock of a log that has just been written is behind this machine's, if it is plainly another."""
    logged = log.seconds(log.last_scanned_line) if log.blocks and not log.format.has_relative_clock else None
    lag = log.index.reader.modified - logged if logged else 0
    zones = round(lag / _ZONE_STEP_SECONDS) * _ZONE_STEP_SECONDS
    if abs(lag - zones) < _WRITING_SECONDS:
        return zones
    return lag if lag < 0 or lag > _SILENT_SECONDS else 0


def usual_waits(jobs: Iterable[Job]) -> UsualWaits:
    """The median length of each kind of wait that enough of some jobs have got through."""
    lengths = defaultdict(list)
    for job in jobs:
        for name, seconds in job.waits:
            lengths[name].append(seconds)
    return {name: typical(each) for name, each in lengths.items() if len(each) >= _FEWEST_OTHER_WAITS}


def may_change_with_time(job: Job) -> bool:
    """Whether `as_of` may ever give another job."""
    return bool(job.phase.sequel or (job.is_live and job.phase.patience)) if job.phase else job.is_live


def as_of(job: Job, now: float, others: UsualWaits) -> Job:
    """The job as it stands at a time, given how long others have waited. It is the same object if nothing differs."""
    phase = job.phase
    if phase is None:
        has_gone_quiet = job.is_live and job.modified and now - job.modified > NO_END_SILENCE_SECONDS
        return replace(job, is_live=False) if has_gone_quiet else job
    if phase.since is None:
        return job
    lasted = now - job.clock_lag - phase.since
    if phase.sequel and lasted > phase.sequel[0]:
        return replace(job, phase=phase.sequel[1], stalled="" if phase.is_overdue else job.stalled)
    if not (job.is_live and phase.patience) or (job.stalled and not phase.is_overdue):
        return job
    own = [wait.seconds for wait in job.waits if wait.name == phase.name]
    usual = typical(own) if own else others.get(phase.name)
    if usual is None:
        limit = phase.patience.default
        why = f"for over {formatting.rough_duration(limit)}"
    else:
        limit, length = max(phase.patience.least, _FAR_LONGER * usual), formatting.rough_duration(usual)
        why = f"which took {length} before" if own else f"which takes other jobs {length}"
    stalled = f"{phase.name} since {formatting.clock(phase.since)}, {why}" if lasted > limit else ""
    if (stalled, usual) == (job.stalled, phase.usual_seconds):
        return job
    return replace(job, stalled=stalled, phase=replace(phase, usual_seconds=usual, is_overdue=bool(stalled)))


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
