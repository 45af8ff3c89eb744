"""The incident file: recording jobs in it, changing an incident, and reading the incidents back."""

import math
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from logtui.incidents import database, recording
from logtui.incidents.incident import ALL_JOBS, Edit, Incident, Note, RecordedJob, Status
from logtui.incidents.occurrence import Twins, recordables_of
from logtui.jobs.selection import Selection
from logtui.model import Job, Owner
from logtui.support.errors import LogtuiError

_EVERYTHING = Selection()

_INCIDENTS = "SELECT *, (SELECT max(time) FROM occurrence WHERE incident = incident.id) AS latest FROM incident"
_TOTALS_BY_NODE = """
    SELECT node, count(*) AS jobs, min(time) AS first, max(time) AS last FROM occurrence INDEXED BY occurrence_by_node
    WHERE incident = ? AND time >= ? AND time < ? GROUP BY node
"""
_LATEST_JOBS = """
    SELECT job, time, node FROM occurrence WHERE incident = ? AND time >= ? AND time < ? ORDER BY time DESC LIMIT ?
"""


class IncidentFile:
    """One incident file, which need not exist yet. Each call is one transaction, and may raise `LogtuiError`."""

    def __init__(self, path: Path, describer: recording.Describer) -> None:
        """Check that the file, if there is one, is an incident file that this release reads."""
        self.path = path
        self._describer = describer
        self._twins = Twins()
        self._existed = database.check_file(path)

    def require_existing(self) -> None:
        if not self._existed:
            raise LogtuiError(f"{self.path}: no such file; give some jobs too, and their failures are recorded in it")

    def record(self, jobs: Sequence[Job]) -> None:
        """Record the jobs' failures and counted lines, and take back any crash that a job has since got past.

        Recording a job a second time changes nothing.
        """
        recordables = self._twins.counted([recordable for job in jobs for recordable in recordables_of(job)])

        def write(describer: recording.Describer | None) -> None:
            with database.writing(self.path) as connection:
                recording.retract(connection, recording.crashes_got_past(connection, jobs))
                recording.record(connection, recordables, describer)

        if recordables or not self._existed or self._has_any_got_past(jobs):
            try:
                write(None)
            except recording.NeedsDescriberError:  # others must not wait for the file while logs are read
                self._describer.learn(jobs)
                write(self._describer)
            self._existed = True

    def _has_any_got_past(self, jobs: Sequence[Job]) -> bool:
        if not jobs:
            return False
        with database.reading(self.path) as connection:
            return bool(connection and recording.crashes_got_past(connection, jobs))

    def edit(self, edits: Sequence[Edit]) -> list[str]:
        """Make all of the changes or none, and return the key of each one's incident."""
        self.require_existing()
        with database.writing(self.path) as connection:
            return [recording.apply_edit(connection, edit) for edit in edits]

    def read(self, selection: Selection = _EVERYTHING, *, max_jobs: int = 0) -> list[Incident]:
        """The selected incidents, those that need attention first and then the latest, with their latest jobs.

        Within a period, an incident's count, times, nodes and jobs are those of the period.
        """
        with database.reading(self.path) as connection:
            incidents = list(_read_incidents(connection, selection, max_jobs)) if connection else []
        selected = (incident for incident in incidents if _contains(incident, selection))
        return sorted(selected, key=lambda each: (list(Status).index(each.status), -each.last_seen, each.key))

    def job_ids(self, selection: Selection = _EVERYTHING) -> Iterator[str]:
        """Yield the id of each job of the selected incidents. The file is read when the first is asked for."""
        yield from (job.id for incident in self.read(selection, max_jobs=ALL_JOBS) for job in incident.jobs)


def _read_incidents(connection: sqlite3.Connection, selection: Selection, max_jobs: int) -> Iterator[Incident]:
    notes = defaultdict(list)
    for incident, time, text in connection.execute("SELECT incident, time, text FROM note ORDER BY id"):
        notes[incident].append(Note(time, text))
    since = -math.inf if selection.since is None else selection.since
    until = math.inf if selection.until is None else selection.until
    for row in connection.execute(_INCIDENTS).fetchall():
        if not selection.admits_cause(row["cause"], row["key"]):
            continue
        period = [row["id"], since, until]
        by_node = connection.execute(_TOTALS_BY_NODE, period).fetchall()
        if not by_node:
            continue
        jobs = connection.execute(_LATEST_JOBS, [*period, max_jobs])
        yield Incident(
            key=row["key"],
            cause_id=row["cause"],
            title=row["title"],
            is_known=bool(row["is_known"]),
            is_counted=bool(row["is_counted"]),
            owner=Owner(row["owner"]),
            advice=row["advice"],
            example_job=row["example_job"],
            example=row["example"].split("\n") if row["example"] else [],
            status=_status(row["solved_as_of"], row["latest"]),
            solved_as_of=row["solved_as_of"],
            notes=notes[row["id"]],
            count=sum(each["jobs"] for each in by_node),
            first_seen=min(each["first"] for each in by_node),
            last_seen=max(each["last"] for each in by_node),
            nodes=_count_nodes(by_node),
            jobs=list(map(RecordedJob._make, jobs))[::-1],
        )


def _status(solved_as_of: float | None, latest: float) -> Status:
    if solved_as_of is None:
        return Status.OPEN
    return Status.RECURRED if latest > solved_as_of else Status.SOLVED


def _count_nodes(by_node: Iterable[sqlite3.Row]) -> list[tuple[str, int]]:
    """The number of jobs on each node, the commonest first. A job may have run on several."""
    counts: Counter[str] = Counter()
    for row in by_node:
        for node in filter(None, row["node"].split(", ")):
            counts[node] += row["jobs"]
    return counts.most_common()


def _contains(incident: Incident, selection: Selection) -> bool:
    """Whether each pattern of `--containing` is in the incident's texts, since its logs may be long gone."""
    if not selection.containing:
        return True
    text = "".join(f"{line}\n" for line in incident.searched_lines).encode()
    return all(query.mask(text) for query in selection.containing)
