"""Searching the logs of a tree's jobs in the background, for the triage screen's filter."""

from collections.abc import Mapping
from pathlib import Path
from types import MappingProxyType
from typing import NamedTuple

from logtui.fleet.tree_job import TreeJob
from logtui.fleet.tree_scanner import TreeScanner
from logtui.jobs.selection import first_match, with_task_logs
from logtui.model import Quote
from logtui.support.background import BackgroundTask, Steps
from logtui.text.query import SearchQuery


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


class TreeSearch(BackgroundTask[None]):
    """The task that searches each selected job that a scanner has read, and again whenever one changes.

    It belongs to the reading thread. Another may set `query`, and read `snapshot` and `revision`.
    """

    def __init__(self, scanner: TreeScanner) -> None:
        super().__init__()
        self.query: SearchQuery | None = None
        self.snapshot = SearchSnapshot()
        self._scanner = scanner
        self._searched: dict[Path, TreeJob] = {}
        """Each job as it was when it was searched."""
        self._matches: dict[Path, Quote] = {}
        self._jobs: tuple[TreeJob, ...] = ()
        """The jobs that are being searched, or were last."""

    def step(self) -> bool:
        query, jobs = self.query, self._scanner.snapshot.jobs
        if query is not self.snapshot.query:
            self._searched, self._matches, self._jobs, self.problem = {}, {}, (), ""
            self.snapshot = SearchSnapshot(query, is_complete=False)
            self._start(None)
            self._publish()
        if query and self.is_done and not self.problem and jobs is not self._jobs:
            self._jobs = jobs
            self._start(self._search_changed(jobs, query))
        return super().step()

    def _search_changed(self, jobs: tuple[TreeJob, ...], query: SearchQuery) -> Steps[None]:
        for each in jobs:
            key = each.location.key
            if each.is_selected and self._searched.get(key) is not each:
                match = yield from first_match(with_task_logs(each.location, each.job, each.logs), query)
                self._searched[key] = each
                self._matches.pop(key, None)
                if match:
                    self._matches[key] = match
                yield

    def _publish(self) -> None:
        query, has_caught_up = self.snapshot.query, self.is_done and self._jobs is self._scanner.snapshot.jobs
        is_complete = query is None or has_caught_up or bool(self.problem)
        self.snapshot = SearchSnapshot(query, dict(self._matches), len(self._searched), is_complete, self.problem)
        super()._publish()
