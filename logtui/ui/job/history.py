"""The part of the job screen that shows the job's floats, tries or tasks, in place of its logs."""

import time
from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import TypeVar

from textual.geometry import Size
from textual.message import Message
from textual.widget import Widget

from logtui.model import Job, Outcome
from logtui.reports.history_columns import (
    LENGTH,
    RESULT,
    STARTED,
    USAGE_COLUMNS,
    group_columns,
    history_columns,
    length_of,
)
from logtui.support.errors import LogtuiError
from logtui.ui import keys
from logtui.ui.panes.state import JobViewState
from logtui.ui.themes import Palette
from logtui.ui.widgets.columns import Column, TableLayout
from logtui.ui.widgets.commands import HasCommands, Hint, Rank, hint
from logtui.ui.widgets.footer import Ask, Question
from logtui.ui.widgets.table import Table
from logtui.verdict.history_table import HistoryRow, HistoryTable, TaskGroup, with_tries

T = TypeVar("T")

_ALL = "all tasks"
_GROUPS_SHARE, _FOCUSED_GROUPS_SHARE = 0.2, 0.7
_RESULT_WIDTH = 22
_LONGEST_CELL = 44
_DROP_ORDER = {"job": 9, "id": 8, "machine": 6, "memory": 6, STARTED: 5, "trigger": 4, "asked for": 3, "used": 2}
"""Which columns give way first on a narrow screen. Those of a float's waits go after the ids."""
_WAITS_DROP_ORDER = 7
_SORT_COLUMNS = ("", LENGTH, STARTED, "task")
"""The headings that tasks can be sorted by, after the table's own order."""


class _MovingTable(Table[T]):
    """A table that moves by the job screen's keys."""

    BINDINGS = keys.JOB.bindings(*keys.MOVING)


class HistoryArea(HasCommands, Widget):
    """The table of a job's history and, above that of a workflow's tasks, their counts by process or rule."""

    BINDINGS = keys.JOB.bindings("fold", "other_pane", "search", "sort_tasks", "reverse_tasks", "cause")

    class RowChosen(Message):
        """The user wants the lines of a float, a try or a task."""

        def __init__(self, row: HistoryRow) -> None:
            super().__init__()
            self.row = row

    def __init__(self, state: JobViewState) -> None:
        self._groups, self._rows = _MovingTable[TaskGroup]("By process or rule"), _MovingTable[HistoryRow]("History")
        super().__init__(self._groups, self._rows)
        self._rows.shows_dropped_cells = True
        self.filter_text = ""
        self._state = state
        self._history = HistoryTable(is_complete=False)
        self._listed_for: object = None
        self._sorted_by = ""
        self._is_reversed = False
        self._are_groups_focused = False

    @property
    def active_table(self) -> Widget:
        return self._groups if self._are_groups_focused else self._rows

    def draw(self, room: Size) -> None:
        self._catch_up()
        (width, height), groups, rows, palette = room, self._groups, self._rows, self._rows.palette
        groups.display = bool(groups.items) and height >= 2 * groups.frame_rows + 4
        self._are_groups_focused &= groups.display
        if groups.display:
            groups.lay_out(partial(_group_layout, groups.items, palette), width)
            lines = groups.rows_needed(
                round(height * (_FOCUSED_GROUPS_SHARE if self._are_groups_focused else _GROUPS_SHARE))
            )
            groups.draw(width, lines, is_focused=self._are_groups_focused)
            height -= lines + groups.frame_rows
        rows.title = "Tasks" if self._history.has_tasks else "History"
        rows.lay_out(partial(_row_layout, self._state.job, self._history, rows.items, palette), width, self._history)
        rows.draw(
            width, max(1, height - rows.frame_rows), is_focused=not self._are_groups_focused, sorted_by=self._sorted_by
        )

    def status(self) -> str:
        if not self._history.is_complete:
            return "reading…"
        return " · ".join(filter(None, [self.filter_text and f"with {self.filter_text}", self._history.note]))

    def hints(self) -> Iterable[Hint]:
        yield hint("its tasks" if self._are_groups_focused else "its lines", "fold")
        yield hint("filter", "search", rank=Rank.SECOND)
        yield hint("sort", "sort_tasks", rank=Rank.THIRD)
        yield hint("tasks" if self._are_groups_focused else "one process", "other_pane", rank=Rank.THIRD)

    def can_work(self) -> Mapping[str, object]:
        return {
            "fold": self._rows.current,
            "other_pane": len(self._groups.items) > 1,
            "cause": self._state.job.cause,
            **dict.fromkeys(("sort_tasks", "reverse_tasks"), self._history.has_tasks),
        }

    def action_fold(self) -> None:
        """Open the row under the cursor, by the key that opens a fold."""
        if self._are_groups_focused:
            self._are_groups_focused = False
        elif row := self._rows.current:
            self.post_message(self.RowChosen(row))

    def action_other_pane(self) -> None:
        self._are_groups_focused = not self._are_groups_focused

    def action_search(self) -> None:
        self.post_message(Ask(Question.for_filter("rows with", self.filter_text, self.set_filter)))

    def action_sort_tasks(self) -> None:
        if not self._history.has_tasks:
            raise LogtuiError("Floats and tries stay in their order")
        self._sorted_by = _SORT_COLUMNS[(_SORT_COLUMNS.index(self._sorted_by) + 1) % len(_SORT_COLUMNS)]

    def action_reverse_tasks(self) -> None:
        self._is_reversed = not self._is_reversed

    def action_cause(self) -> None:
        if (cause := self._state.job.cause) is None:
            raise LogtuiError("No cause was found")
        self._state.visit(cause.place)

    def set_filter(self, text: str) -> None:
        self.filter_text = text

    def take_click(self, message: Table.RowClicked) -> None:
        """Give the table the focus. A click on the row that has the cursor already opens that row."""
        if message.table is self._rows is self.active_table and message.had_cursor:
            self.action_fold()
        self._are_groups_focused = message.table is self._groups

    def _catch_up(self) -> None:
        """Take in the newest table. The cursors keep to their rows, unless the user has asked for other rows."""
        groups, rows = self._groups, self._rows
        history = self._state.session.task.history or self._history
        if history is not self._history:
            self._history, name = history, groups.current.name if groups.current else _ALL
            total = [TaskGroup.of(_ALL, history.rows)] if len(history.groups) > 1 else []
            groups.items = [*total, *history.groups]
            groups.index = next((index for index, group in enumerate(groups.items) if group.name == name), 0)
        choice = groups.current.name if groups.current else "", self.filter_text, self._sorted_by, self._is_reversed
        if (history, choice) == self._listed_for:
            return
        is_first, before = not rows.items, rows.current
        is_same_choice = isinstance(self._listed_for, tuple) and self._listed_for[1] == choice
        self._listed_for = history, choice
        rows.items = with_tries(self._chosen(groups.current.tasks if groups.current else history.rows))
        if is_first:
            rows.index = _index_of(rows.items, lambda row: row.attempt == self._state.attempt is not None)
        else:
            stays = before is not None and is_same_choice and rows.index > 0
            rows.index = _index_of(rows.items, partial(_is_same_row, before)) if before and stays else 0

    def _chosen(self, rows: Sequence[HistoryRow]) -> Sequence[HistoryRow]:
        """Those of some rows that have all of the filter's words, in the chosen order."""
        if words := self.filter_text.lower().split():
            rows = [row for row in rows if all(map(_search_text(row).__contains__, words))]
        job, now = self._state.job, time.time()
        orders: dict[str, Callable[[HistoryRow], float | str]] = {
            LENGTH: lambda row: -(length_of(job, row, now) or 0),
            STARTED: lambda row: row.started or 0,
            "task": lambda row: row.name,
        }
        rows = sorted(rows, key=orders[self._sorted_by]) if self._sorted_by else rows
        return rows[::-1] if self._is_reversed else rows


def _index_of(rows: Sequence[HistoryRow], is_wanted: Callable[[HistoryRow], bool]) -> int:
    """The position of the first wanted row, or of the last of its tries that is wanted too. It is 0 if none is."""
    first = next((index for index, row in enumerate(rows) if is_wanted(row)), None)
    if first is None:
        return 0
    tries = enumerate(rows[first].tries, first + 1)
    return max((index for index, row in tries if is_wanted(row)), default=first)


def _is_same_row(one: HistoryRow, other: HistoryRow) -> bool:
    return one.name == other.name and (one.started, one.is_try) == (other.started, other.is_try)


def _search_text(row: HistoryRow) -> str:
    own = f"{row.name} {row.outcome} {row.result} {row.id} {row.job_id} {row.machine} {row.trigger}".lower()
    return " ".join([own, *map(_search_text, row.tries)])


def _name_of(own_ids: Container[str], row: HistoryRow) -> str:
    """A row's first cell. That of a try is indented, and has its id if that is not simply its task's."""
    if not row.is_try:
        return row.name
    return f" {row.outcome.glyph} {row.name} {row.id if row.id in own_ids else ''}".rstrip()


def _with_usage(history: HistoryTable, text: Callable[[HistoryRow], str], row: HistoryRow) -> str:
    return text(history.with_usage(row))


def _group_layout(groups: Sequence[TaskGroup], palette: Palette, width: int) -> TableLayout[TaskGroup]:
    styles = {outcome.value: palette.outcome(outcome) for outcome in Outcome}
    name, *counts = (
        Column(heading, text, styles.get(heading, palette["text"]), is_number=is_number)
        for heading, text, is_number in group_columns()
    )
    columns = [replace(name, is_title=True, style=palette["strong"]), *counts]
    return TableLayout(lambda group: (group.outcome.glyph, palette.outcome(group.outcome)), columns, groups, width)


def _row_layout(
    job: Job, history: HistoryTable, rows: Sequence[HistoryRow], palette: Palette, width: int
) -> TableLayout[HistoryRow]:
    """The columns of the rows. The waits of a float stand on a line below it if they do not fit beside it."""
    own_ids = {each.id for each in job.notable_attempts if len({other.id for other in job.siblings(each)[:2]}) > 1}
    result_width = max(_RESULT_WIDTH, width // 4) if history.has_tasks else _RESULT_WIDTH
    waits = {wait.name for episode in job.episodes for wait in episode.waits}
    name, *columns = history_columns(job, history, time.time)
    drop_orders = _DROP_ORDER if history.has_tasks else {**_DROP_ORDER, STARTED: 0}
    if job.episodes and not history.has_tasks:
        # A try's long result can then run on under the columns that only floats fill.
        columns.sort(key=lambda column: column.heading not in (STARTED, LENGTH, RESULT))
    shown = [
        Column[HistoryRow](
            name.heading,
            partial(_name_of, own_ids),
            lambda row: palette.outcome(row.outcome) if row.is_try else palette["strong"],
            max_width=max(_LONGEST_CELL, width // 3) if width > 2 * _LONGEST_CELL else width // 3,
        ),
        *(
            Column(
                heading,
                partial(_with_usage, history, text) if heading in USAGE_COLUMNS else text,
                palette["muted" if heading in ("id", "job", STARTED) else "text"],
                _WAITS_DROP_ORDER if heading in waits else drop_orders.get(heading, 0),
                result_width if heading == RESULT else _LONGEST_CELL,
                is_number,
                ticks=heading == LENGTH,
                spills=not history.has_tasks and heading != RESULT,
            )
            for heading, text, is_number in columns
        ),
    ]
    return TableLayout(
        lambda row: (" " if row.is_try else row.outcome.glyph, palette.outcome(row.outcome)), shown, rows, width
    )
