"""The screen for many jobs, grouped by why they failed."""

from functools import partial
from typing import Any

from textual.app import ComposeResult

from logtui import formatting
from logtui.discovery.location import JobLocation
from logtui.jobs.tree_scanner import TreeScanner
from logtui.jobs.triage import JobGroup
from logtui.model import Job
from logtui.ui import keys
from logtui.ui.commands.list_movement import ListMovementCommands
from logtui.ui.screens.base import Question
from logtui.ui.screens.dialogs import TextPage
from logtui.ui.styled_text import left_and_right, progress_bar, styled, titled_line
from logtui.ui.triage_state import TriageState
from logtui.ui.widgets import triage_tables
from logtui.ui.widgets.canvas import Canvas
from logtui.ui.widgets.row_list import RowList


class TriageScreen(ListMovementCommands[None]):
    """A table of causes above a table of the chosen cause's jobs."""

    KEYS = keys.TRIAGE
    BINDINGS = keys.bindings(KEYS)

    def __init__(self, scanner: TreeScanner) -> None:
        super().__init__()
        self.background_task = scanner
        self._state = state = TriageState(scanner)
        self._failures_shown: int | None = None
        """How many jobs had failed at the last redraw, or None until every job has been read once."""
        self._listed_group: JobGroup | None = None
        self._listed_order: tuple[str, bool] | None = None
        self._in_common: list[str] = []
        self._id_width = 1
        self._rule_notes: tuple[str, ...] = ()
        self._tally = Canvas(id="tally")
        self._cause_headings = Canvas(id="cause-headings")
        self._causes = RowList[JobGroup](
            lambda group, width: triage_tables.cause_row(group, state.triage.span, self.palette, width)
        )
        self._cause_preview = Canvas()
        self._job_headings = Canvas(id="job-headings")
        self._jobs = RowList[Job](lambda job, _: triage_tables.job_row(job, self._id_width, self.palette), id="jobs")
        self._activate(self._causes)

    @property
    def active_list(self) -> RowList[Any]:
        return self._jobs if self._jobs.is_active else self._causes

    def compose(self) -> ComposeResult:
        yield from (
            self._tally,
            self._cause_headings,
            self._causes,
            self._cause_preview,
            self._job_headings,
            self._jobs,
        )
        yield self.bottom_line

    def tick(self) -> None:
        super().tick()
        if self._failures_shown is None:
            self.redraw()

    def status(self) -> str:
        return self._jobs.position()

    def draw(self) -> None:
        state = self._state
        chosen_job = state.location_of(self._jobs.current)
        if state.sync():
            self._list_causes()
        self._list_jobs(chosen_job)
        if state.snapshot.rule_notes != self._rule_notes:
            self._rule_notes = state.snapshot.rule_notes
            self.show_message(self._rule_notes[-1])
        self._draw_tally()
        self._draw_tables()

    def action_other_pane(self) -> None:
        self._activate(self._causes if self._jobs.is_active else self._jobs)

    def action_choose(self) -> None:
        if location := self._state.location_of(self._jobs.current):
            self.app.open_job(location)

    def action_back(self) -> None:
        if self._state.filter_text:
            self._set_filter("")
        else:
            self._activate(self._causes)

    def action_sort(self) -> None:
        self._state.sort_by_next_column()

    def action_reverse(self) -> None:
        self._state.is_reversed = not self._state.is_reversed

    def action_search(self) -> None:
        question = Question("filter jobs", self._set_filter, self._set_filter, on_cancel=lambda: self._set_filter(""))
        self.ask(question, self._state.filter_text)

    def action_verdict(self) -> None:
        if group := self._causes.current:
            lines = partial(triage_tables.cause_description, group, self._in_common, self.palette)
            self.app.push_screen(TextPage(formatting.count(len(group.jobs), "job"), lines))

    def action_export(self) -> None:
        from logtui.reports.tree_markdown import tree_report
        from logtui.ui.screens.export import ExportScreen

        triage, text, folders = self._state.triage, self._state.filter_text, self._state.job_folders()
        self.app.push_screen(ExportScreen(lambda redactor, _: tree_report(triage, redactor, text), "triage", folders))

    def on_row_list_clicked(self, message: RowList.Clicked) -> None:
        """Put the cursor on the row. A click on the job that it is on already opens that job."""
        clicked = message.row_list
        with self.handling_input():
            if clicked is self._jobs and clicked.is_active and clicked.index == message.index and self.is_active:
                self.action_choose()
            clicked.index = message.index
            self._activate(clicked)

    def _set_filter(self, text: str) -> None:
        self._state.filter_text = text

    def _activate(self, table: RowList[Any]) -> None:
        self._causes.is_active, self._jobs.is_active = table is self._causes, table is self._jobs

    def _list_causes(self) -> None:
        """Fill the table of causes again, keep its cursor on the same cause, and ring for a new failure."""
        state, chosen = self._state, self._causes.current
        if self._failures_shown is not None and state.failures > self._failures_shown:
            self.app.bell()
        # While the first rows are still arriving, a cursor that has not been moved stays on the largest group.
        is_untouched = self._failures_shown is None and not self._causes.index and not self._jobs.is_active
        self._failures_shown = state.failures if state.snapshot.is_complete else None
        self._id_width = min(triage_tables.LONGEST_ID, max((len(job.id) for job in state.triage.jobs), default=1))
        self._causes.items = groups = [*state.triage.groups, *state.triage.outcome_groups]
        same = (index for index, group in enumerate(groups) if chosen and group.key == chosen.key)
        self._causes.index = 0 if is_untouched else next(same, 0)

    def _list_jobs(self, chosen: JobLocation | None) -> None:
        """Fill the table of jobs if its group or order has changed, and keep its cursor on the chosen job."""
        state, group = self._state, self._causes.current
        order = state.sort_column, state.is_reversed
        if group is None:
            self._jobs.items = []
        elif group is not self._listed_group or order != self._listed_order:
            self._jobs.items = jobs = state.in_order(group.jobs)
            same = (index for index, job in enumerate(jobs) if state.location_of(job) == chosen)
            self._jobs.index = next(same, 0) if self._jobs.is_active or self._jobs.index else 0
            self._in_common = state.triage.in_common(group)
        self._listed_group, self._listed_order = group, order

    def _draw_tally(self) -> None:
        state, palette = self._state, self.palette
        if self._failures_shown is None:
            read, found = state.jobs_read, state.snapshot.found
            activity = progress_bar(f"{read:,} of {found:,}", read / max(1, found), palette)
        else:
            activity = styled(("following ", palette["muted"]))
        filter_note = f" Only with “{state.filter_text}”:" if state.filter_text else ""
        tally = styled((filter_note, palette["warning"]), (f" {state.triage.counts_line()}", palette["strong"]))
        self._tally.show_text([left_and_right(tally, activity, self.size.width)])

    def _draw_tables(self) -> None:
        palette, (width, height), group = self.palette, self.size, self._causes.current
        self._causes.styles.height = max(1, min(len(self._causes.items), (height - 8) // 2))
        # The headings are as wide as the rows, so their line is given extra room and cropped at the edge.
        cause_headings = titled_line(triage_tables.cause_headings(palette, width), width + 5, palette["border"])
        self._cause_headings.show([cause_headings])
        preview = triage_tables.cause_preview(group, self._in_common, palette, width) if group else []
        self._cause_preview.show_text(preview, min_height=triage_tables.PREVIEW_LINES)
        job_headings = triage_tables.job_headings(self._state, self._id_width, palette)
        self._job_headings.show([titled_line(job_headings, width, palette["border"])])
        self._causes.draw()
        self._jobs.draw()
