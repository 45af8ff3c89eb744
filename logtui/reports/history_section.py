"""The section of a job's report with its floats, its tries or its tasks."""

import time
from collections.abc import Iterator, Sequence
from typing import TypeVar

from logtui.model import Attempt, Job
from logtui.reports.document import AttemptRow
from logtui.reports.github_markdown import MarkdownWriter, collapsible, table
from logtui.reports.history_columns import RESULT, group_columns, history_columns
from logtui.reports.spans import Link, OwnWords, Phrase, TextColumn
from logtui.support import formatting
from logtui.verdict.history_table import HistoryRow, HistoryTable, with_tries

T = TypeVar("T")

_OPEN_ROWS = 25
_COLLAPSED_TASKS = 100
_MAX_GROUPS = 60
_MAX_CELL_CHARACTERS = 200


class HistorySection:
    """A job's history table in Markdown. Of very many floats or tries it has the last, and of tasks the first."""

    def __init__(self, job: Job, history: HistoryTable, writer: MarkdownWriter, only_attempt: Attempt | None) -> None:
        self._job = job
        self._history = history
        self._writer = writer
        self._only_attempt = only_attempt

    def blocks(self) -> Iterator[str]:
        history, rows = self._history, self._chosen_rows()
        if len(rows) < 2 and not (rows and (self._only_attempt or history.has_tasks or self._job.episodes)):
            return
        yield "### Tasks" if history.has_tasks else "### History"
        if history.has_tasks and not self._only_attempt:
            groups = history.groups[:_MAX_GROUPS]
            yield self._table(group_columns(), groups, [group.outcome.glyph for group in groups])
            if unlisted := len(history.groups) - len(groups):
                yield f"*{formatting.count(unlisted, 'more process or rule', 'more processes or rules')} not listed.*"
        shown = rows[:_OPEN_ROWS] if history.has_tasks else rows[-_OPEN_ROWS:]
        collapsed = rows[_OPEN_ROWS:][:_COLLAPSED_TASKS] if history.has_tasks else []
        yield self._rows_table(shown)
        if collapsed:
            yield collapsible(formatting.count(len(collapsed), "more row"), self._rows_table(collapsed), is_open=False)
        if unlisted := len(rows) - len(shown) - len(collapsed):
            yield f"*{formatting.count(unlisted, 'more row' if history.has_tasks else 'earlier row')} not listed.*"
        if history.note:
            yield f"*{history.note}.*"

    def _chosen_rows(self) -> list[HistoryRow]:
        """All rows or, for a report on one attempt, its own and that of its float or task."""
        if (only := self._only_attempt) is None:
            return with_tries(self._history.rows)
        narrowed = (
            row._replace(tries=tuple(each for each in row.tries if each.attempt == only))
            for row in self._history.rows
            if row.attempt and (row.attempt.episode, row.attempt.task) == (only.episode, only.task)
        )
        return with_tries(row for row in narrowed if row.tries or row.attempt == only)

    def _rows_table(self, rows: Sequence[HistoryRow]) -> str:
        own = {
            "job": TextColumn[HistoryRow]("job", lambda row: Link(row.job_id)),
            RESULT: TextColumn(RESULT, self._result),
        }
        *columns, result = (
            own.get(each.heading, each) for each in history_columns(self._job, self._history, time.time)
        )
        marks = [f"└ {row.outcome.glyph}" if row.is_try else row.outcome.glyph for row in rows]
        rows = list(map(self._history.with_usage, rows))
        return self._table([*columns, TextColumn("log", self._log), result], rows, marks)

    def _log(self, row: HistoryRow) -> str:
        return AttemptRow(self._job, row.attempt).log if row.attempt and row.attempt.log and not row.tries else ""

    def _result(self, row: HistoryRow) -> str:
        if row.tries or not (row.attempt and row.attempt.cause and row.result == row.attempt.cause.title):
            return row.result
        said = AttemptRow(self._job, row.attempt)
        return Phrase(said.cause_title, OwnWords(", "), said.cause_place)

    def _table(self, columns: Sequence[TextColumn[T]], items: Sequence[T], marks: Sequence[str]) -> str:
        """A table of the columns that have any words. Each item's mark goes before its first cell."""
        texts = {column.heading: list(map(column.text, items)) for column in columns}
        cells = {
            formatting.capitalised(heading): [self._writer.render(text, _MAX_CELL_CHARACTERS) for text in column]
            for heading, column in texts.items()
            if any(column)
        }
        rows = ([f"{mark} {first}", *rest] for mark, first, *rest in zip(marks, *cells.values(), strict=True))
        return table(list(cells), rows)
