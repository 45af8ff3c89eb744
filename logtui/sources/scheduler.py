"""The base of the sources that ask a scheduler for its jobs, each of which gets a folder with its record and logs."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from logtui.settings import Settings
from logtui.sources.mirror import Mirror

_CLOCK_SLACK_SECONDS = 60
"""How far the scheduler's clock may be behind this machine's."""


class JobEnd(NamedTuple):
    """Whether a job has ended, going by the scheduler."""

    job_id: str
    has_ended: bool
    time: float | None


class JobQuery(NamedTuple):
    """What a scheduler is to be asked for."""

    scheme: str
    job_id: str
    """The id of a job, or "" for all the jobs `since` a time."""
    since: float
    settings: Settings


class SchedulerMirror(Mirror):
    """The jobs that answer a query."""

    asks_scheduler = True
    last_words_seconds = 3.0
    """How long a job's logs are still fetched after the scheduler has said that it ended."""

    def __init__(self, query: JobQuery) -> None:
        super().__init__(f"{query.scheme}:{query.job_id}")
        self.query = query
        self.lists_jobs = not query.job_id
        self.jobs = ()
        self._seen_ended_at: dict[str, float] = {}
        self._over: frozenset[str] = frozenset()

    def shown_path_of(self, folder: Path) -> str:
        return f"{self.query.scheme}:{folder.name}"

    def has_ended(self) -> bool:
        """Whether the job that was asked for has ended, with all of its tasks, and its last words were fetched."""
        return not self.lists_jobs and bool(self.jobs) and all(job.id in self._over for job in self.jobs or ())

    def is_job_over(self, job_id: str) -> bool:
        return job_id in self._over

    def note_ends(self, ends: Iterable[JobEnd]) -> None:
        """Record which of the jobs that were just fetched have ended."""
        now, over = self.clock.now(), set(self._over)
        for job_id, has_ended, ended_at in ends:
            if not has_ended:
                self._seen_ended_at.pop(job_id, None)
                over.discard(job_id)
                continue
            ended_by = min(self._seen_ended_at.setdefault(job_id, now), (ended_at or now) + _CLOCK_SLACK_SECONDS)
            if now - ended_by > self.last_words_seconds:
                over.add(job_id)
        self._over = frozenset(over)
