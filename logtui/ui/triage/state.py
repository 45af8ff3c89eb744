"""The state of the triage screen: a tree's jobs as the user has filtered and sorted them."""

import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from logtui.discovery.omissions import Omissions
from logtui.fleet.by_value import Dimension, values_of
from logtui.fleet.tree_job import TreeJob
from logtui.fleet.tree_scanner import TreeScanner, TreeSnapshot
from logtui.fleet.tree_search import SearchSnapshot, TreeSearch
from logtui.fleet.triage import NOT_NAMED, JobGroup, Triage
from logtui.model import Job, Outcome
from logtui.reports import verdict
from logtui.reports.cause_history import History
from logtui.support import formatting
from logtui.support.errors import LogtuiError
from logtui.support.user_patterns import PatternError
from logtui.text.query import SearchQuery
from logtui.ui.triage.board import BOARD_ORDERS, WORST_FIRST

if TYPE_CHECKING:
    from logtui.fleet.baseline import BaselineCause
    from logtui.incidents.incident import Incident

_REGROUP_SECONDS = 0.3
"""The least time between two groupings while a tree is first being read, or is being searched."""
_REGROUP_SECONDS_PER_JOB = 0.0008
"""The time that each job adds to the pause between groupings, so that reading gets most of the time."""


def job_time(job: Job) -> str:
    """The text of a job's "time" column."""
    return formatting.clock(job.time) if job.time else ""


def job_details(job: Job, *, names_cause: bool = False) -> str:
    """The text of a job's "details" column: what it is doing, and its cause's particulars or else its title."""
    if job.unreadable:
        return job.notes[0] if job.notes else job.path
    parts = [job.stalled or (job.phase.text if job.phase else ""), job.trouble_seen]
    if job.cause:
        parts.append(job.cause.detail if job.cause.known and not names_cause else job.cause.title)
    return " · ".join(part for part in parts if part)


_SORT_KEYS: dict[str, Callable[[Job], tuple[float, str]]] = {
    "id": lambda job: (0, job.id),
    "time": lambda job: (-(job.time or 0), job.id),
    "status": lambda job: (0, verdict.status(job)),
    "tries": lambda job: (-job.tries, job.id),
    "details": lambda job: (0, job_details(job)),
}
"""The sort key of each column of the table of jobs that does not show a fact."""


class TriageState:
    """The state of the triage screen: the newest snapshot of the tree, grouped by cause, with a filter and an order."""

    FACT_COLUMNS = ("instance", "node", "user", "build")
    """The facts that get a column where a job has them."""

    def __init__(self, scanner: TreeScanner, by: Dimension | None) -> None:
        self.search = TreeSearch(scanner)
        """The task that searches the jobs' logs for the filter's text."""
        self.snapshot = TreeSnapshot()
        self.found = SearchSnapshot()
        """The matches of the present filter in the jobs' logs, as far as they have been searched."""
        self.filter_text = ""
        self.by = by
        """What the jobs are grouped by, or None for their causes."""
        self.board: JobGroup | None = None
        """The group of all the jobs that have not ended, if there are any. It is among the `groups` by cause."""
        self.shows_board = False
        """Whether the table of jobs has the board's jobs, which have their own columns and order."""
        self._sort_columns = {False: "time", True: WORST_FIRST}
        self.is_reversed = False
        self.triage = Triage([])
        """The groups of the jobs that are selected and pass the filter."""
        self.groups: list[JobGroup] = []
        """The rows of the upper table. A cause that is gone has an empty group."""
        self.jobs_read = 0
        self._scanner = scanner
        self._selection = scanner.selection
        self._tree_jobs: dict[int, TreeJob] = {}
        """The location and the logs of each of the triage's jobs, by the job's `id()`."""
        self._gone: dict[str, BaselineCause] = {}
        """The causes that only the baseline has, by title."""
        self._in_common: dict[tuple[str, str], list[str]] = {}
        self._grouped = self.snapshot
        self._grouped_found = self.found
        self._grouped_at = 0.0

    @property
    def selected_by(self) -> str:
        """The selection and the filter, in words that follow "jobs". Empty if all jobs are shown."""
        return self._selection.in_words_with(self.filter_text)

    @property
    def sort_column(self) -> str:
        return self._sort_columns[self.shows_board]

    def group_by_next(self) -> None:
        """Go on to the next thing that any job's logs name, and after the last to the causes."""
        known = [each for each in Dimension if each is self.by or any(values_of(job, each) for job in self.triage.jobs)]
        if not known:
            raise LogtuiError("These logs name no node, instance, zone or user")
        choices = [None, *known]
        self.group_by(choices[(choices.index(self.by) + 1) % len(choices)])

    def group_by(self, by: Dimension | None) -> None:
        self.by, self._grouped, self._grouped_at = by, TreeSnapshot(omissions=Omissions()), 0.0

    def set_filter(self, text: str) -> None:
        """Keep to the jobs that have the text in their row, or match it in their logs. A bad regex is taken as text."""
        if text == self.filter_text:
            return
        try:
            query = SearchQuery(text) if text else None
        except PatternError:
            query = SearchQuery(text, is_regex=False)
        self.filter_text, self.search.query = text, query
        self.found, self._grouped_at = SearchSnapshot(query, is_complete=query is None), 0.0

    def sync(self, history: History) -> bool:
        """Take in the newest snapshots and the filter, and return whether the groups have changed."""
        self.snapshot = self._scanner.snapshot
        if (found := self.search.snapshot).query is self.found.query:
            self.found = found
        is_filling = self.jobs_read > 0 and not (self.snapshot.is_complete and self.found.is_complete)
        pause = _REGROUP_SECONDS + _REGROUP_SECONDS_PER_JOB * self.jobs_read
        is_too_soon = is_filling and time.monotonic() - self._grouped_at < pause
        is_same_tree = self.snapshot.jobs is self._grouped.jobs and self.snapshot.omissions is self._grouped.omissions
        if is_too_soon or (is_same_tree and self.found is self._grouped_found):
            return False
        self._grouped, self._grouped_found, self._grouped_at = self.snapshot, self.found, time.monotonic()
        self._group(history)
        return True

    def tree_job(self, job: Job | None) -> TreeJob | None:
        """The location and the logs of a listed job."""
        return self._tree_jobs.get(id(job))

    def job_folders(self) -> list[Path]:
        """The folders that are each a job as a whole."""
        return [each.location.folder for each in self.snapshot.jobs if each.location.files is None]

    def in_common(self, group: JobGroup) -> list[str]:
        """What a group's jobs share. That is slow to work out, and misleading until all jobs have been read."""
        if not self._grouped.is_complete:
            return []
        if group.identity not in self._in_common:
            self._in_common[group.identity] = self.triage.in_common(group)
        return self._in_common[group.identity]

    def jobs_in_baseline(self, group: JobGroup, history: History) -> int | None:
        """How many jobs of the baseline had a group's cause. None for a group that is formed by outcome."""
        if group.cause and history.baseline:
            return history.baseline.jobs_with(group.cause)
        return None if group.jobs else self._gone[group.title].jobs

    def incident_of(self, group: JobGroup, history: History) -> "Incident | None":
        """The incident of a group's cause, if one is recorded."""
        if group.jobs:
            return history.incidents.get(group.cause.key) if group.cause else None
        gone = self._gone[group.title]
        same_title = (
            each for each in history.incidents.values() if (each.cause_id, each.title) == (gone.id, gone.title)
        )
        return history.incidents.get(gone.id) or next(same_title, None)

    def match_spans(self, line: str) -> Iterator[tuple[int, int]]:
        """The start and end of each match of the filter, or of a pattern that the jobs were selected by."""
        for query in (*self._selection.containing, *filter(None, [self.found.query])):
            yield from query.spans(line)

    def heading_of(self, column: str) -> str:
        """A column's heading, with an arrow if the jobs are sorted by it."""
        return column + ("↑" if self.is_reversed else "↓") if column == self.sort_column else column

    def sort_by_next_column(self, jobs: Sequence[Job]) -> None:
        """Go on to the next column, but not to that of a fact which none of these jobs has."""
        facts = [
            name for name in self.FACT_COLUMNS if name == self.sort_column or any(name in job.facts for job in jobs)
        ]
        *first, last = _SORT_KEYS
        columns = list(BOARD_ORDERS) if self.shows_board else [*first, *facts, last]
        self._sort_columns[self.shows_board] = columns[(columns.index(self.sort_column) + 1) % len(columns)]

    def in_order(self, jobs: list[Job]) -> list[Job]:
        def by_fact(job: Job) -> tuple[float, str]:
            fact = job.facts.get(self.sort_column, "")
            return (-int(fact), "") if fact.isdecimal() else (0 if fact else 1, fact)

        order = BOARD_ORDERS[self.sort_column] if self.shows_board else _SORT_KEYS.get(self.sort_column, by_fact)
        return sorted(jobs, key=order, reverse=self.is_reversed)

    def _group(self, history: History) -> None:
        wanted, shown, left_out = self.filter_text.lower(), [], []
        self._tree_jobs, self._in_common = {}, {}
        for each in self.snapshot.jobs:
            job, match = each.job, self.found.matches.get(each.location.key)
            if each.is_selected and (match or not wanted or wanted in _search_text(job)):
                shown.append(replace(job, matches=(*job.matches, match)) if match else job)
                self._tree_jobs[id(shown[-1])] = each
            else:
                left_out.append(job)
        self.triage = Triage(shown, left_out, self.snapshot.omissions, self.by)
        self.jobs_read = len(self.snapshot.jobs)
        gone = history.gone(self.triage.all_jobs) if self.snapshot.is_complete and not wanted else []
        self._gone = {}
        for cause in gone:  # two systems' rules may have one title, and so one row
            first = self._gone.get(cause.title)
            self._gone[cause.title] = first._replace(jobs=first.jobs + cause.jobs) if first else cause
        unended = [job for job in shown if job.outcome is Outcome.RUNNING or job.is_live]
        title = "Running" if any(job.is_live or not job.stalled for job in unended) else "Stalled"
        self.board = JobGroup(title, unended) if unended and not self.by else None
        self.groups = self._groups_by_value() if self.by else self._groups_by_cause(unended)

    def _groups_by_value(self) -> list[JobGroup]:
        tallies = self.triage.tallies
        return [JobGroup(each.value or NOT_NAMED, [stay.job for stay in each.stays], tally=each) for each in tallies]

    def _groups_by_cause(self, unended: Sequence[Job]) -> list[JobGroup]:
        """The triage's groups, with the board above them if any of its jobs is live, and the causes that are gone."""
        triage, on_board = self.triage, set(map(id, unended))
        others = ([job for job in group.jobs if id(job) not in on_board] for group in triage.outcome_groups)
        ended = [JobGroup(group.title, jobs) for group, jobs in zip(triage.outcome_groups, others, strict=True) if jobs]
        causes, board = [*triage.groups, *triage.counted_groups], [self.board] if self.board else []
        first = [*board, *causes] if any(job.is_live for job in unended) else [*causes, *board]
        return [*first, *ended, *(JobGroup(title, []) for title in self._gone)]


def _search_text(job: Job) -> str:
    """The text in which the filter looks, besides the logs: a job's columns, its causes and its traits."""
    columns = [job.id, verdict.status(job), verdict.headline(job), job_details(job), job_time(job), *job.facts.values()]
    causes = (f"{cause.key} {cause.title}" for cause in job.grouped_causes)
    return " ".join([*columns, *causes, *map(" ".join, job.traits)]).lower()
