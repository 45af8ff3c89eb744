"""The jobs of a survey as the reader has filtered and sorted them."""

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


def when(job: Job) -> str:
    return formatting.clock(job.time) if job.time else ""


def details(job: Job) -> str:
    if job.unreadable:
        return job.notes[0] if job.notes else job.path
    where = [value for name, value in job.facts.items() if name in ("instance", "node")]
    cause = (job.cause.detail if job.cause.known else job.cause.title) if job.cause else ""
    return " · ".join(filter(None, [job.phase and job.phase.text, *where, cause]))


ORDERS: dict[str, Callable[[Job], tuple[float, str]]] = {
    "id": lambda job: (0, job.id),
    "time": lambda job: (-(job.time or 0), job.id),
    "status": lambda job: (0, verdict.status(job)),
    "tries": lambda job: (-len(job.attempts), job.id),
    "details": lambda job: (0, details(job)),
}


class TriageState:
    def __init__(self, scanner: TreeScanner) -> None:
        self._scanner = scanner
        self.snapshot = TreeSnapshot()
        self.wanted = ""
        self.order = "time"
        self.is_reversed = False
        self.triage = Triage([])
        """Of the jobs that pass the filter."""
        self.read = 0
        self.failures = 0
        self._locations: dict[int, JobLocation] = {}
        self._grouped = self.snapshot.jobs
        self._grouped_filter = ""
        self._grouped_at = 0.0

    def refresh(self) -> bool:
        """Take in the survey's news and the filter, and say whether anything has changed."""
        self.snapshot = self._scanner.snapshot
        found, wanted = self.snapshot.jobs, self.wanted.lower()
        is_too_soon = not self.snapshot.is_complete and time.monotonic() - self._grouped_at < _REGROUP_SECONDS
        if wanted == self._grouped_filter and (found is self._grouped or (is_too_soon and self.read)):
            return False
        self._grouped, self._grouped_filter, self._grouped_at = found, wanted, time.monotonic()
        self._locations = {id(job): location for location, job in found}
        self.read, self.failures = len(found), sum(job.outcome is Outcome.FAILED for _, job in found)
        self.triage = Triage([job for _, job in found if not wanted or wanted in _searchable(job)])
        return True

    def location_of(self, job: Job | None) -> JobLocation | None:
        return self._locations.get(id(job))

    def job_folders(self) -> list[Path]:
        return [location.folder for location in self._locations.values() if location.files is None]

    def in_order(self, jobs: list[Job]) -> list[Job]:
        return sorted(jobs, key=ORDERS[self.order], reverse=self.is_reversed)


def _searchable(job: Job) -> str:
    told = [job.id, verdict.status(job), verdict.headline(job), details(job), when(job), *map(" ".join, job.traits)]
    return " ".join(told).lower()
