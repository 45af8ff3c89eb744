"""What the triage screen is showing: a tree's jobs as the user has filtered and sorted them."""

import time
from collections.abc import Callable
from pathlib import Path

from logtui import formatting
from logtui.discovery.location import JobLocation
from logtui.jobs.tree_scanner import TreeScanner, TreeSnapshot
from logtui.jobs.triage import Triage
from logtui.model import Job, Outcome
from logtui.reports import verdict

_REGROUP_SECONDS = 0.3
"""The least time between two groupings while a tree is first being read."""


def job_time(job: Job) -> str:
    """The text of a job's "time" column."""
    return formatting.clock(job.time) if job.time else ""


def job_details(job: Job) -> str:
    """The text of a job's "details" column: what it is doing, where it ran, and the particulars of its cause."""
    if job.unreadable:
        return job.notes[0] if job.notes else job.path
    parts = [job.stalled or (job.phase.text if job.phase else ""), job.trouble_seen]
    parts += [value for name, value in job.facts.items() if name in ("instance", "node")]
    if job.cause:
        parts.append(job.cause.detail if job.cause.known else job.cause.title)
    return " · ".join(part for part in parts if part)


SORT_KEYS: dict[str, Callable[[Job], tuple[float, str]]] = {
    "id": lambda job: (0, job.id),
    "time": lambda job: (-(job.time or 0), job.id),
    "status": lambda job: (0, verdict.status(job)),
    "tries": lambda job: (-len(job.attempts), job.id),
    "details": lambda job: (0, job_details(job)),
}
"""The columns of the table of jobs, each with its sort key."""


class TriageState:
    """The state of the triage screen: the newest snapshot of the tree, grouped by cause, with a filter and an order."""

    def __init__(self, scanner: TreeScanner) -> None:
        self._scanner = scanner
        self.snapshot = TreeSnapshot()
        self.filter_text = ""
        self.sort_column = "time"
        self.is_reversed = False
        self.triage = Triage([])
        """The groups of the jobs that pass the filter."""
        self.jobs_read = 0
        self.failures = 0
        self._locations: dict[int, JobLocation] = {}
        """Each job's location, by the job's `id()`."""
        self._grouped_jobs = self.snapshot.jobs
        self._grouped_filter = ""
        self._grouped_at = 0.0

    def sync(self) -> bool:
        """Take in the newest snapshot and the filter, and return whether the groups have changed."""
        self.snapshot = self._scanner.snapshot
        jobs, wanted = self.snapshot.jobs, self.filter_text.lower()
        is_filling = self.jobs_read > 0 and not self.snapshot.is_complete
        is_too_soon = is_filling and time.monotonic() - self._grouped_at < _REGROUP_SECONDS
        if wanted == self._grouped_filter and (jobs is self._grouped_jobs or is_too_soon):
            return False
        self._grouped_jobs, self._grouped_filter, self._grouped_at = jobs, wanted, time.monotonic()
        self._locations = {id(job): location for location, job in jobs}
        self.jobs_read = len(jobs)
        self.failures = sum(1 for _, job in jobs if job.outcome is Outcome.FAILED)
        self.triage = Triage([job for _, job in jobs if not wanted or wanted in _search_text(job)])
        return True

    def location_of(self, job: Job | None) -> JobLocation | None:
        return self._locations.get(id(job))

    def job_folders(self) -> list[Path]:
        """The folders that are each a job as a whole."""
        return [location.folder for location in self._locations.values() if location.files is None]

    def sort_by_next_column(self) -> None:
        columns = list(SORT_KEYS)
        self.sort_column = columns[(columns.index(self.sort_column) + 1) % len(columns)]

    def in_order(self, jobs: list[Job]) -> list[Job]:
        return sorted(jobs, key=SORT_KEYS[self.sort_column], reverse=self.is_reversed)


def _search_text(job: Job) -> str:
    """The text in which the filter looks: a job's columns, its headline and its traits."""
    columns = [job.id, verdict.status(job), verdict.headline(job), job_details(job), job_time(job)]
    return " ".join([*columns, *map(" ".join, job.traits)]).lower()
