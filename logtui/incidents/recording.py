"""Writing failures and users' edits into the incident file, within a transaction that the caller has begun."""

import difflib
import sqlite3
import time
from collections.abc import Iterable, Sequence
from itertools import islice
from typing import NamedTuple, Protocol

from logtui.incidents.incident import Edit
from logtui.incidents.occurrence import Occurrence, Recordable, digest, is_named_as_copy
from logtui.model import Cause, Job, Outcome
from logtui.support import formatting, limits
from logtui.support.errors import LogtuiError
from logtui.text.control_characters import visible

_COLUMNS = ", ".join(Occurrence._fields)
_PLACEHOLDERS = ", ".join("?" * len(Occurrence._fields))
_ROWS = f"SELECT {_COLUMNS}, occurrence.id, incident, key FROM occurrence JOIN incident ON incident = incident.id"
_MAX_IDS_LISTED = 8


class IncidentTexts(NamedTuple):
    """The texts that are stored for an incident, all redacted."""

    title: str
    advice: str
    example: Sequence[str]


class Describer(Protocol):
    """A writer of the redacted texts that are stored for a cause."""

    def learn(self, jobs: Sequence[Job]) -> None:
        """Find the secrets in these jobs' logs, which may take long."""

    def name(self, job_id: str) -> str:
        """The id of a job that was given to `learn`, without any user's name or secret that was found."""

    def describe(self, job: Job, cause: Cause) -> IncidentTexts:
        """A cause's title and advice, and the lines that show it in one job."""


class NeedsDescriberError(Exception):
    """Raised when something new is to be recorded, and nothing was given to describe it."""


def record(connection: sqlite3.Connection, recordables: Iterable[Recordable], describer: Describer | None) -> None:
    """Store the occurrences that are not in the file yet. Each incident is described by the latest of its jobs."""
    latest_added: dict[int, Recordable] = {}
    for recordable in sorted(recordables, key=lambda each: each.occurrence.time):
        if (incident := _add(connection, recordable, describer)) is not None:
            latest_added[incident] = recordable
    for incident, (job, cause, occurrence, *_) in latest_added.items():
        is_latest = "SELECT 1 FROM incident WHERE id = ? AND (example_time IS NULL OR example_time <= ?)"
        if describer and connection.execute(is_latest, [incident, occurrence.time]).fetchone():
            title, advice, example = describer.describe(job, cause)
            name = describer.name(occurrence.job)
            connection.execute(
                "UPDATE incident SET title = ?, owner = ?, advice = ?, example_job = ?, example = ?, example_time = ? "
                "WHERE id = ?",
                [title, cause.blamed.value, advice, name, "\n".join(example), occurrence.time, incident],
            )


def apply_edit(connection: sqlite3.Connection, edit: Edit) -> str:
    """Make a user's change, and return the incident's key. Raises `LogtuiError` if it names none, or several."""
    incident, key = _find_incident(connection, visible(edit.incident))
    if edit.is_solved is not None:
        last_failure = "(SELECT max(time) FROM occurrence WHERE incident = :id)" if edit.is_solved else "NULL"
        connection.execute(f"UPDATE incident SET solved_as_of = {last_failure} WHERE id = :id", {"id": incident})
    if edit.note is not None:
        _change_notes(connection, incident, visible(" ".join(edit.note.split())))
    return key


def crashes_got_past(connection: sqlite3.Connection, jobs: Iterable[Job]) -> list[sqlite3.Row]:
    """The rows of the failures that turned out to be none, since the jobs went on and have not failed of them."""
    if not any(column["name"] == "crash_line" for column in connection.execute("PRAGMA table_info(occurrence)")):
        return []
    query = f"{_ROWS} WHERE job_digest = ? AND system = ? AND crash_line"
    return [
        row
        for job in jobs
        for row in connection.execute(query, [digest(visible(job.id)), job.system]).fetchall()
        if not (job.outcome is Outcome.FAILED and job.cause and job.cause.place.line == row["crash_line"])
        and _occurrence_in(row).was_got_past(job)
    ]


def retract(connection: sqlite3.Connection, rows: Iterable[sqlite3.Row]) -> None:
    """Remove occurrences. An incident that is left with none goes too, unless someone has solved it or added a note."""
    for row in rows:
        connection.execute("DELETE FROM occurrence WHERE id = ?", [row["id"]])
        connection.execute(
            "DELETE FROM incident WHERE id = :id AND solved_as_of IS NULL AND NOT EXISTS "
            "(SELECT 1 FROM occurrence WHERE incident = :id UNION ALL SELECT 1 FROM note WHERE incident = :id)",
            {"id": row["incident"]},
        )


def _add(connection: sqlite3.Connection, recordable: Recordable, describer: Describer | None) -> int | None:
    """Store an occurrence, or move it to a better cause, and return its incident. None if nothing had to change."""
    job, cause, occurrence, is_counted, twins = recordable
    rows = _rows_like(connection, recordable)
    own = [] if occurrence.has_logged_time else [row for row in rows if occurrence.shares_log_with(_occurrence_in(row))]
    same = (row for row in own or rows if occurrence.is_same(_occurrence_in(row), is_counted=is_counted, path=job.path))
    earlier = next(islice(same, 0 if own else twins - 1, None), None)  # each twin takes a row of its own
    if earlier and (earlier["key"] == cause.key or earlier["vagueness"] < occurrence.vagueness):
        return None
    if describer is None:
        raise NeedsDescriberError
    occurrence = occurrence._replace(job=describer.name(occurrence.job))
    for row in rows:
        occurrence = occurrence.after(_occurrence_in(row))
    incident = _incident_for(connection, recordable)
    connection.execute(
        f"INSERT INTO occurrence (incident, {_COLUMNS}) VALUES (?, {_PLACEHOLDERS})", [incident, *occurrence]
    )
    if earlier:
        connection.execute("DELETE FROM occurrence WHERE id = ?", [earlier["id"]])
        _merge_if_empty(connection, earlier["incident"], into=incident)
    return incident


def _rows_like(connection: sqlite3.Connection, recordable: Recordable) -> list[sqlite3.Row]:
    """The rows that may already record an occurrence, even under another cause or, for a copy, another job id."""
    _, cause, occurrence, is_counted, _ = recordable
    or_twin = "OR evidence_digest = :evidence_digest" if is_named_as_copy(occurrence.job) else ""
    return connection.execute(
        f"{_ROWS} WHERE (job_digest = :job_digest {or_twin}) AND system = :system "
        "AND (key = :key OR NOT (is_counted OR :is_counted)) ORDER BY key != :key",
        {**occurrence._asdict(), "key": cause.key, "is_counted": is_counted},
    ).fetchall()


def _occurrence_in(row: sqlite3.Row) -> Occurrence:
    return Occurrence(*row[: len(Occurrence._fields)])


def _incident_for(connection: sqlite3.Connection, recordable: Recordable) -> int:
    cause = recordable.cause
    connection.execute(
        "INSERT OR IGNORE INTO incident (key, cause, is_known, is_counted) VALUES (?, ?, ?, ?)",
        [cause.key, cause.id, cause.known, recordable.is_counted],
    )
    incident: int = connection.execute("SELECT id FROM incident WHERE key = ?", [cause.key]).fetchone()[0]
    return incident


def _merge_if_empty(connection: sqlite3.Connection, incident: int, *, into: int) -> None:
    """Remove an incident whose last failure has moved to another, which takes over its notes and its solving."""
    if connection.execute("SELECT 1 FROM occurrence WHERE incident = ?", [incident]).fetchone():
        return
    ids = {"old": incident, "new": into}
    connection.execute("UPDATE note SET incident = :new WHERE incident = :old", ids)
    connection.execute(
        "UPDATE incident SET solved_as_of = (SELECT max(solved_as_of) FROM incident WHERE id IN (:old, :new)) "
        "WHERE id = :new",
        ids,
    )
    connection.execute("DELETE FROM incident WHERE id = :old", ids)


def _find_incident(connection: sqlite3.Connection, name: str) -> tuple[int, str]:
    """The row id and the key of the one incident that has this key or, failing that, this cause."""
    rows = connection.execute("SELECT id, key, cause FROM incident ORDER BY key").fetchall()
    found = [row for row in rows if row["key"] == name] or [row for row in rows if row["cause"] == name]
    if len(found) == 1:
        return found[0]["id"], found[0]["key"]
    if found:
        keys = formatting.listing([row["key"] for row in found], _MAX_IDS_LISTED)
        raise LogtuiError(f"{len(found):,} incidents have the cause {name}; give the id of one: {keys}")
    nearest = difflib.get_close_matches(name, [row["key"] for row in rows], n=1)
    hint = f"did you mean {nearest[0]}?" if nearest else "--incidents with no path lists those that are"
    raise LogtuiError(f"no incident {name!r} is recorded; {hint}")


def _change_notes(connection: sqlite3.Connection, incident: int, text: str) -> None:
    """Add a note unless it repeats the latest or, for an empty text, remove the latest."""
    if len(text) > limits.NOTE_CHARACTERS:
        raise LogtuiError(f"a note may have {limits.NOTE_CHARACTERS:,} characters, and this has {len(text):,}")
    latest = connection.execute("SELECT id, text FROM note WHERE incident = ? ORDER BY id DESC", [incident]).fetchone()
    if not text:
        if latest is None:
            raise LogtuiError("an empty note takes the latest back, and this incident has none")
        connection.execute("DELETE FROM note WHERE id = ?", [latest["id"]])
    elif latest is None or latest["text"] != text:
        connection.execute("INSERT INTO note (incident, time, text) VALUES (?, ?, ?)", [incident, time.time(), text])
