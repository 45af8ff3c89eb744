"""Searching the logs of a tree's jobs in the background, for the triage screen's filter."""

import time
from collections.abc import Iterator, Mapping
from pathlib import Path
from types import MappingProxyType
from typing import NamedTuple

from logtui.fleet.tree_job import TreeJob
from logtui.fleet.tree_scanner import TreeScanner
from logtui.jobs.selection import first_match, with_task_logs
from logtui.model import Quote
from logtui.support.user_patterns import PatternError
from logtui.text.query import SearchQuery

_SLICE_SECONDS = 0.02


class SearchSnapshot(NamedTuple):
    """How far a search had got at one moment. It never changes: the next step publishes another."""

    query: SearchQuery | None = None
    matches: Mapping[Path, Quote] = MappingProxyType({})
    """The first matching line of each job that has one, by the key of the job's location."""
    searched: int = 0
    """How many jobs have been searched."""
    is_complete: bool = True
    problem: str = ""
    """Why the search was given up. Empty if it was not."""


class TreeSearch:
    """The task that searches each selected job that a scanner has read, and again whenever one changes.

    It belongs to the reading thread. Another may set `query`, and read `snapshot` and `revision`.
    """

    def __init__(self, scanner: TreeScanner) -> None:
        self.query: SearchQuery | None = None
        self.snapshot = SearchSnapshot()
        self.revision = 0
        self._scanner = scanner
        self._searched: dict[Path, TreeJob] = {}
        """Each job as it was when it was searched."""
        self._matches: dict[Path, Quote] = {}
        self._jobs_of_pass: tuple[TreeJob, ...] = ()
        self._pass: Iterator[None] | None = None

    def poll(self) -> None:
        pass

    def step(self) -> bool:
        """Search on for a slice of time and publish a snapshot. Say whether there is more to do."""
        query, jobs = self.query, self._scanner.snapshot.jobs
        if query is not self.snapshot.query:
            self._searched, self._matches, self._jobs_of_pass, self._pass = {}, {}, (), None
            self._publish(query)
        if query is None or self.snapshot.problem or (self._pass is None and jobs is self._jobs_of_pass):
            return False
        if self._pass is None:
            self._jobs_of_pass, self._pass = jobs, self._search_changed(jobs, query)
        deadline, problem = time.monotonic() + _SLICE_SECONDS, ""
        try:
            if not any(time.monotonic() > deadline for _ in self._pass):
                self._pass = None
        except PatternError as error:
            self._pass, problem = None, str(error)
        self._publish(query, problem)
        return self._pass is not None

    def _search_changed(self, jobs: tuple[TreeJob, ...], query: SearchQuery) -> Iterator[None]:
        for each in jobs:
            key = each.location.key
            if each.is_selected and self._searched.get(key) is not each:
                match = yield from first_match(with_task_logs(each.location, each.job, each.logs), query)
                self._searched[key] = each
                self._matches.pop(key, None)
                if match:
                    self._matches[key] = match
                yield

    def _publish(self, query: SearchQuery | None, problem: str = "") -> None:
        has_caught_up = self._pass is None and self._jobs_of_pass is self._scanner.snapshot.jobs
        is_complete = query is None or has_caught_up or bool(problem)
        self.snapshot = SearchSnapshot(query, dict(self._matches), len(self._searched), is_complete, problem)
        self.revision += 1
