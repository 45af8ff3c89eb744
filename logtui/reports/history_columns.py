"""The columns of a job's history and of its task groups, which the screen and the report share."""

from collections.abc import Callable
from functools import partial

from logtui.model import Job, Outcome
from logtui.reports.spans import OwnWords, TextColumn
from logtui.support import formatting
from logtui.verdict.history_table import HistoryRow, HistoryTable, TaskGroup

LENGTH, RESULT, STARTED = "length", "result", "started"
USAGE_COLUMNS = ("machine", "asked for", "used")
"""The columns whose rows must have been through `HistoryTable.with_usage`."""
_DAY_SECONDS = 86_400


def history_columns(job: Job, table: HistoryTable, now: Callable[[], float]) -> list[TextColumn[HistoryRow]]:
    """The columns, the rows' names first."""
    is_one_day = not job.started or formatting.day(job.started) == formatting.day(job.time or job.started)
    with_day = "%m-%d %H:%M" if table.has_tasks else "%m-%d %H:%M:%S"  # a float's tries are seconds apart
    pattern = "%H:%M:%S" if is_one_day and (job.lasted(job.started, now()) or 0) < _DAY_SECONDS else with_day
    waits = dict.fromkeys(wait.name for episode in job.episodes for wait in episode.waits)
    return [
        TextColumn("task" if table.has_tasks else "float" if job.episodes else "try", lambda row: row.name),
        TextColumn("trigger", lambda row: row.trigger),
        TextColumn("machine", lambda row: row.machine),
        TextColumn("memory", lambda row: row.memory),
        TextColumn(STARTED, lambda row: OwnWords(formatting.clock(row.started, pattern)) if row.started else ""),
        TextColumn(LENGTH, lambda row: formatting.short_duration(length_of(job, row, now())), is_number=True),
        *(TextColumn(name, partial(_wait_in, name), is_number=True) for name in waits),
        TextColumn("tries", lambda row: _tries(row) if table.has_tasks else "", is_number=True),
        TextColumn("asked for", lambda row: row.asked),
        TextColumn("used", lambda row: row.used),
        TextColumn("id", lambda row: row.id),
        TextColumn("job", lambda row: row.job_id),
        TextColumn(RESULT, lambda row: row.result),
    ]


def group_columns() -> list[TextColumn[TaskGroup]]:
    def with_outcome(outcome: Outcome) -> TextColumn[TaskGroup]:
        return TextColumn(outcome.value, lambda group: _count(group.outcomes[outcome]), is_number=True)

    return [
        TextColumn("process or rule", lambda group: group.name),
        TextColumn("tasks", lambda group: _count(len(group.tasks)), is_number=True),
        *map(with_outcome, Outcome),
        TextColumn("retried", lambda group: _count(group.retried), is_number=True),
        TextColumn("median", lambda group: formatting.short_duration(group.typical_seconds), is_number=True),
        TextColumn("longest", lambda group: formatting.short_duration(group.longest_seconds), is_number=True),
    ]


def length_of(job: Job, row: HistoryRow, now: float) -> float | None:
    """How long a row lasted or, if it goes on, has lasted so far. A float is over once its job is back at work."""
    if row.seconds is not None or row.outcome is not Outcome.RUNNING:
        return row.seconds
    is_past_float = job.episodes and not job.is_workflow and not (job.phase and job.phase.patience)
    return None if is_past_float else job.lasted(row.started, now)


def _wait_in(name: str, row: HistoryRow) -> str:
    return formatting.short_duration(next((wait.seconds for wait in row.waits if wait.name == name), None))


def _tries(row: HistoryRow) -> str:
    return "" if row.is_try else str(len(row.tries) or 1)


def _count(number: int) -> str:
    return f"{number:,}" if number else ""
