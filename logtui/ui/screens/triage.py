"""The screen for many jobs, grouped by why they failed."""

from typing import Any

from textual.app import ComposeResult

from logtui.fleet.tree_job import TreeJob
from logtui.fleet.tree_scanner import TreeScanner
from logtui.fleet.triage import JobGroup
from logtui.model import Job, Quote
from logtui.support import formatting
from logtui.support.background import BackgroundTask
from logtui.support.errors import LogtuiError
from logtui.ui import keys
from logtui.ui.commands.cursor import ListMovementCommands
from logtui.ui.fitting import abbreviated, cut_to_fit, left_and_right
from logtui.ui.screens.dialogs import TextPage
from logtui.ui.screens.main import MainScreen
from logtui.ui.styled_text import progress_bar, styled
from logtui.ui.triage_state import TriageState
from logtui.ui.widgets import triage_tables
from logtui.ui.widgets.canvas import Canvas
from logtui.ui.widgets.job_preview import ExcerptRequest, JobPreview, excerpt_request
from logtui.ui.widgets.row_list import RowList
from logtui.ui.widgets.table import TableList

_FIXED_ROWS = 5
"""The rows of the tally, the two tables' headings, the line between the tables, and the bottom line."""
_DESCRIPTION_ROWS = 5
_ROOMY_DESCRIPTION_ROWS = 8
_ROOMY_HEIGHT = 35
_MIN_PREVIEW_ROWS = 4
_EXCERPT_DISTANCE = 80
"""How many lines are read on each side of the cause, which is more than a preview has room for."""
_MIN_JOB_ROWS = 8
"""The table of jobs gives up no row to the preview until it has this many."""


class TriageScreen(MainScreen, ListMovementCommands[None]):
    """A table of causes, above a table of the chosen cause's jobs, above a preview of the chosen job."""

    KEYS = keys.TRIAGE
    BINDINGS = keys.bindings(KEYS)

    def __init__(self, scanner: TreeScanner, *, can_go_back: bool) -> None:
        super().__init__(can_go_back=can_go_back)
        self.scanner = scanner
        self._state = TriageState(scanner)
        self._excerpt_request: ExcerptRequest | None = None
        self._excerpt = BackgroundTask[list[Quote]]()
        self.background_tasks = [self._state.search, scanner]
        self._has_listed_all = False
        """Whether every job had been read once when the causes were last listed."""
        self._listed_group: JobGroup | None = None
        self._listed_order: tuple[str, bool] | None = None
        self._teach_key = keys.Keymap(keys.JOB, self.app.request.settings.keys).key("teach")
        self._rule_notes: tuple[str, ...] = ()
        self._tally = Canvas(id="tally")
        self._notes = Canvas()
        self._causes = TableList[JobGroup]()
        self._description = Canvas()
        self._jobs = TableList[Job]()
        self._preview = JobPreview(id="preview")
        self._activate(self._causes)

    @property
    def active_list(self) -> RowList[Any]:
        return self._jobs if self._jobs.is_active else self._causes

    def compose(self) -> ComposeResult:
        yield from (self._tally, self._notes, self._causes.headings, self._causes, self._description)
        yield from (self._jobs.headings, self._jobs, self._preview, self.bottom_line)

    def tick(self) -> None:
        super().tick()
        if not self._has_listed_all or not self._state.found.is_complete:
            self.redraw()

    def status(self) -> str:
        return self._jobs.position()

    def cause_key(self) -> str | None:
        group = self._causes.current
        incident = self._state.incident_of(group, self.app.history) if group else None
        return incident.key if incident else None

    def draw(self) -> None:
        state = self._state
        chosen_job = state.tree_job(self._jobs.current)
        if state.sync(self.app.history):
            self._list_causes()
        self._list_jobs(chosen_job)
        if state.snapshot.rule_notes != self._rule_notes:
            self._rule_notes = state.snapshot.rule_notes
            if self._rule_notes:  # saving a rule clears them
                self.show_message(self._rule_notes[-1])
        if state.found.problem:
            self.show_message(f"The logs are not searched: {state.found.problem}")
        self._draw_tally()
        room = self.size.height - _FIXED_ROWS - self._draw_notes()
        room -= self._draw_causes(max_rows=max(1, (room - 3) // 2))
        room -= self._draw_description(max_rows=room // 2)
        room -= self._draw_jobs(room)
        self._draw_preview(room)

    def action_other_pane(self) -> None:
        self._activate(self._causes if self._jobs.is_active else self._jobs)

    def action_choose(self) -> None:
        if chosen := self._state.tree_job(self._jobs.current):
            self.app.open_job(chosen.location)

    def action_back(self) -> None:
        if self._state.filter_text:
            self._set_filter("")
        elif self.can_go_back and not self._jobs.is_active:
            self.app.pop_screen()
        else:
            self._activate(self._causes)

    def action_sort(self) -> None:
        self._state.sort_by_next_column(self._jobs.items)

    def action_reverse(self) -> None:
        self._state.is_reversed = not self._state.is_reversed

    def action_search(self) -> None:
        self.ask_for_filter("jobs with", self._state.filter_text, self._set_filter)

    def action_verdict(self) -> None:
        if group := self._causes.current:
            lines = triage_tables.cause_description(self._state, group, self.app.history, self.palette)
            lines += [styled((f"Note: {note}", self.palette["warning"])) for note in self._state.triage.notes]
            self.app.push_screen(TextPage(formatting.count(len(group.jobs), "job"), lambda _: lines))

    def action_copy_ids(self) -> None:
        self.copy_job_ids(job.id for job in self._state.in_order(self._chosen_group().jobs))

    def action_export(self) -> None:
        self._require_finished_search()
        state = self._state
        self.app.exporter.preview_triage(
            "triage", state.triage, self.app.history, state.selected_by, state.job_folders()
        )

    def action_export_cause(self) -> None:
        state, group = self._state, self._chosen_group()
        key = group.cause.key if group.cause else ""
        triage, history = state.triage.only(group.jobs), self.app.history._replace(causes=(key,))
        selected_by = ", ".join(filter(None, [state.selected_by, f"with the cause {key}" if key else ""]))
        self.app.exporter.preview_triage(key or group.title, triage, history, selected_by, state.job_folders())

    def on_row_list_item_clicked(self, message: RowList.ItemClicked) -> None:
        """Put the cursor on the row. A click on the job that has the cursor already opens that job."""
        clicked = message.row_list
        with self.handling_input():
            if clicked is self._jobs and clicked.is_active and clicked.index == message.index and self.is_active:
                self.action_choose()
            clicked.index = message.index
            self._activate(clicked)

    def _chosen_group(self) -> JobGroup:
        if not (group := self._causes.current) or not group.jobs:
            raise LogtuiError("There are no jobs here")
        if not self._state.snapshot.is_complete:
            raise LogtuiError("Not all of the jobs have been read yet; try again when they have")
        self._require_finished_search()
        return group

    def _require_finished_search(self) -> None:
        if not self._state.found.is_complete:
            raise LogtuiError("The search is still going on; try again when it has ended")

    def _set_filter(self, text: str) -> None:
        self._state.set_filter(text)
        self.app.worker.wake()

    def _activate(self, table: RowList[Any]) -> None:
        self._causes.is_active, self._jobs.is_active = table is self._causes, table is self._jobs

    def _list_causes(self) -> None:
        """Fill the table of causes again, and keep its cursor on the same cause."""
        state, chosen = self._state, self._causes.current
        # While rows are still arriving, a cursor that has not been moved stays on the largest group.
        is_arriving = not self._has_listed_all or self.question is not None
        is_untouched = is_arriving and not self._causes.index and not self._jobs.is_active
        self._has_listed_all = state.snapshot.is_complete
        self._causes.items = state.groups
        same = (index for index, group in enumerate(state.groups) if chosen and group.identity == chosen.identity)
        self._causes.index = 0 if is_untouched else next(same, 0)

    def _list_jobs(self, chosen: TreeJob | None) -> None:
        """Fill the table of jobs if its group or order has changed, and keep its cursor on the chosen job."""
        state, group = self._state, self._causes.current
        order = state.sort_column, state.is_reversed
        if group is None:
            self._jobs.items = []
        elif group is not self._listed_group or order != self._listed_order:
            self._jobs.items = jobs = state.in_order(group.jobs)
            listed = enumerate(map(state.tree_job, jobs))
            same = (index for index, each in listed if each and chosen and each.location == chosen.location)
            self._jobs.index = next(same, 0) if self._jobs.is_active or self._jobs.index else 0
        self._listed_group, self._listed_order = group, order

    def _draw_tally(self) -> None:
        state, palette = self._state, self.palette
        if not self._has_listed_all:
            read, found = len(state.snapshot.jobs), state.snapshot.found
            activity = progress_bar(f"{read:,} of {found:,}", read / max(1, found), palette)
        elif not state.found.is_complete:
            activity = progress_bar("searching", state.found.searched / max(1, state.jobs_read), palette)
        else:
            activity = styled(("following ", palette["muted"]))
        only = f" · only {state.selected_by}" if state.selected_by else ""
        tally = styled((f" {state.triage.counts_line()}", palette["strong"]), (only, palette["warning"]))
        self._tally.show_text([left_and_right(tally, activity, self.size.width)])

    def _draw_notes(self) -> int:
        """Draw the first note on what was not read, if there is one, and return how many rows that takes."""
        notes, palette, width = self._state.triage.notes, self.palette, self.size.width
        self._notes.display = bool(notes)
        if notes:
            more = f"+{len(notes) - 1} more: {self.keymap.key('verdict')} " if len(notes) > 1 else ""
            first = abbreviated(styled((f" Note: {notes[0]}", palette["warning"])), width - len(more) - 1)
            self._notes.show_text([left_and_right(first, styled((more, palette["muted"])), width)])
        return bool(notes)

    def _draw_causes(self, max_rows: int) -> int:
        """Draw the table of causes, and return how many rows it takes."""
        history, palette, width = self.app.history, self.palette, self.size.width
        self._causes.lay_out(
            lambda: triage_tables.cause_table(self._state, history, palette, width), made_from=(history.incidents,)
        )
        return self._causes.draw_within(max_rows)

    def _draw_description(self, max_rows: int) -> int:
        """Draw the words on the chosen cause, and return how many rows they take."""
        group, (width, height) = self._causes.current, self.size
        history, tip = self.app.history, f"Open a job, where {self._teach_key} makes a rule of its line."
        paragraphs = triage_tables.cause_description(self._state, group, history, self.palette, tip) if group else []
        usual_rows = _ROOMY_DESCRIPTION_ROWS if height >= _ROOMY_HEIGHT else _DESCRIPTION_ROWS
        lines = cut_to_fit(paragraphs, width, max(0, min(usual_rows, max_rows)))
        self._description.show_text([styled(("─" * width, self.palette["border"])), *lines])
        return len(lines)

    def _draw_jobs(self, room: int) -> int:
        """Draw the table of jobs, and return how many rows it takes. It leaves room for a preview if it can."""
        state, jobs, marks = self._state, self._jobs.items, self.app.mark_counts()
        self._jobs.lay_out(
            lambda: triage_tables.job_table(state, jobs, marks, self.palette, self.size.width),
            made_from=tuple(marks.items()),
            highlighted=state.heading_of(state.sort_column),
        )
        max_rows = max(_MIN_JOB_ROWS, room // 2)
        return self._jobs.draw_within(max_rows if room - max_rows >= _MIN_PREVIEW_ROWS else max(1, room))

    def _draw_preview(self, room: int) -> None:
        group, job = self._causes.current, self._jobs.current
        self._preview.display = room > 0
        if not (group and job and (chosen := self._state.tree_job(job))) or room < _MIN_PREVIEW_ROWS:
            self._preview.show([])
            return
        cause = group.cause_in(job)
        request = excerpt_request(job, cause, chosen.logs)
        if request and request != self._excerpt_request:
            self._excerpt_request = request
            self._excerpt = self.start_task(request.log.lines_around(request.line, _EXCERPT_DISTANCE))
        nearby = self._excerpt.result if request else None
        self._preview.draw(job, cause, nearby or (), self._state.match_spans, room)
