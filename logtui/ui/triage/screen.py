"""The screen for many jobs, grouped by why they failed."""

from collections.abc import Iterable, Mapping
from functools import partial
from typing import TYPE_CHECKING

from textual.app import ComposeResult
from textual.geometry import Size

from logtui.discovery.location import JobLocation
from logtui.fleet.tree_job import TreeJob
from logtui.fleet.tree_scanner import TreeScanner
from logtui.fleet.triage import JobGroup, Triage
from logtui.model import Outcome, Quote
from logtui.reports import verdict
from logtui.reports.cause_history import History
from logtui.support import formatting
from logtui.support.background import BackgroundTask
from logtui.support.errors import LogtuiError
from logtui.ui import keys
from logtui.ui.fitting import abbreviated, left_and_right
from logtui.ui.incidents.screen import IncidentScreen
from logtui.ui.job.screen import JobScreen
from logtui.ui.screens.dialogs import TextPage
from logtui.ui.screens.help import Legend
from logtui.ui.screens.main import MainScreen
from logtui.ui.styled_text import styled
from logtui.ui.triage.preview import ExcerptRequest, JobPreview, excerpt_request
from logtui.ui.triage.state import TriageState
from logtui.ui.triage.summary import activity, group_card, tally
from logtui.ui.triage.tables import GroupTable, JobTable
from logtui.ui.widgets.canvas import Canvas
from logtui.ui.widgets.card import CardView
from logtui.ui.widgets.card_layout import Card, CardRoom, text_row
from logtui.ui.widgets.commands import Hint, Rank, hint
from logtui.ui.widgets.footer import Question
from logtui.ui.widgets.frame import CRAMPED_HEIGHT, ROOMY_HEIGHT
from logtui.ui.widgets.table import Table
from logtui.ui.widgets.title_bar import TitleBar
from logtui.ui.workspace import Workspace

if TYPE_CHECKING:
    from logtui.view.comparison import OtherJob

_FIXED_ROWS = 2
"""The rows of the title bar and the footer."""
_LEAST_PREVIEW_ROWS = 4
_HEIGHT_FOR_CARD = 14
_LARGER_SHARE = 0.7
_USUAL_JOB_ROWS = 10
_EXCERPT_DISTANCE = 80
"""How many lines are read on each side of the cause, which is more than a preview has room for."""


class TriageScreen(MainScreen):
    """A table of causes, the chosen one's card, a table of its jobs, and a preview of the chosen job."""

    KEYS = keys.TRIAGE
    BINDINGS = KEYS.bindings(
        *("choose", "other_pane", "search", "verdict", "sort", "reverse", "export", "export_cause", "copy_ids"),
        *("compare", "send", "copy_rerun", "board", "group_by", "incidents", *keys.GENERAL),
    )

    def __init__(self, workspace: Workspace, scanner: TreeScanner, *, can_go_back: bool) -> None:
        super().__init__(workspace, can_go_back=can_go_back)
        self._state = TriageState(scanner, workspace.request.by)
        self.background_tasks = [self._state.search, scanner]
        self._excerpt_request: ExcerptRequest | None = None
        self._excerpt = BackgroundTask[list[Quote]]()
        self._has_listed_all = False
        """Whether every job had been read once when the causes were last listed."""
        self._rule_notes: tuple[str, ...] = ()
        teach_key = keys.Keymap(keys.JOB, workspace.request.settings.keys).key("teach")
        self._tip = f"Open a job, where {teach_key} makes a rule of its line."
        self._title_bar = TitleBar()
        self._notes = Canvas(id="notes")
        self._groups = GroupTable(self._state)
        self._card = CardView(self.keymap.key("verdict"))
        self._jobs = JobTable(self._state)
        self._preview = JobPreview(id="preview")
        self._are_jobs_focused = False

    @property
    def active_widget(self) -> GroupTable | JobTable:
        return self._jobs if self._are_jobs_focused else self._groups

    @property
    def _has_only_board(self) -> bool:
        """Whether all jobs are running, so that there are no causes to show above them."""
        return self._state.shows_board and len(self._state.groups) == 1 and self._has_listed_all

    def compose(self) -> ComposeResult:
        yield from (self._title_bar, self._notes, self._groups, self._card, self._jobs, self._preview, self.footer)

    def draw(self) -> None:
        state, palette, (width, height) = self._state, self.palette, self.size
        self._catch_up()
        self._title_bar.draw(
            tally(state, palette), activity(state, palette, has_listed_all=self._has_listed_all), width
        )
        room = height - _FIXED_ROWS - self._draw_notes()
        card = self._group_card(self._tip) if height >= _HEIGHT_FOR_CARD and not state.shows_board else None
        room -= self._card.show_card(card, CardRoom(width, height // 10, height // 7))
        preview_rows = max(_LEAST_PREVIEW_ROWS, height // 5) if height >= CRAMPED_HEIGHT else 0
        room -= self._draw_tables(room - preview_rows)
        self._draw_preview(room)

    def tick(self) -> None:
        super().tick()
        if not self._has_listed_all or not self._state.found.is_complete:
            self.redraw()
        elif self._state.shows_board:
            self._jobs.tick()

    def cause_key(self) -> str | None:
        group = self._groups.current
        incident = self._state.incident_of(group, self.workspace.history) if group else None
        return incident.key if incident else None

    def legend(self) -> Legend:
        palette = self.palette
        return [
            *((styled((outcome.glyph, palette.outcome(outcome))), outcome) for outcome in Outcome),
            (styled((verdict.WARNING_GLYPH, palette["warning"])), "in trouble"),
            (styled((verdict.COUNTED_GLYPH, palette["accent"])), "counted lines"),
            (styled(("▁▄█", palette["accent"])), "how many jobs ended when, on one scale"),
        ]

    def hints(self) -> Iterable[Hint]:
        if self._state.filter_text:
            yield hint("all jobs", "back", rank=Rank.NOW)
        yield from (hint("export", "export"), hint("search", "search"))
        yield from (hint("compare", "compare", rank=Rank.THIRD), hint("rerun", "copy_rerun", rank=Rank.THIRD))
        yield from (hint("send", "send", rank=Rank.THIRD), *super().hints())

    def can_work(self) -> Mapping[str, object]:
        return {
            **super().can_work(),
            **dict.fromkeys(("choose", "export_cause", "copy_ids"), self._jobs.current),
            **dict.fromkeys(("sort", "reverse"), len(self._jobs.items) > 1),
            "verdict": self._groups.current,
            "compare": self._jobs.current and self._jobs.current.outcome is not Outcome.SUCCEEDED,
            "send": self.workspace.request.settings.send,
            "copy_rerun": self._groups.current and any(job.rerun for job in self._groups.current.jobs[:1]),
            "other_pane": not self._has_only_board,
            "board": self._state.board and len(self._state.groups) > 1,
        }

    def action_other_pane(self) -> None:
        self._are_jobs_focused = not self._are_jobs_focused

    def action_choose(self) -> None:
        if chosen := self._state.tree_job(self._jobs.current):
            self._open(chosen)

    def action_compare(self) -> None:
        """Open the chosen job, compared with the one that is most like it among those that succeeded."""
        from logtui.view.comparison import OtherJob, likeliest_good_run  # few jobs are compared

        if (chosen := self._state.tree_job(self._jobs.current)) is None:
            raise LogtuiError("There is no job here")
        locations = {id(each.job): each.location for each in self._state.snapshot.jobs}
        good = likeliest_good_run(chosen.job, [each.job for each in self._state.snapshot.jobs])
        if good is None:
            raise LogtuiError("No job here is known to have succeeded; --against JOB gives one from elsewhere")
        self._open(chosen, OtherJob(locations[id(good)], self.workspace.request.shared_logs, f"job {good.id}"))

    def action_back(self) -> None:
        if self._state.filter_text:
            self._set_filter("")
        elif self.can_go_back and (self._has_only_board or not self._are_jobs_focused):
            self.app.pop_screen()
        else:
            self._are_jobs_focused = False

    def action_board(self) -> None:
        """Go to the running jobs or, from them, to the first other group."""
        state, was_shown = self._state, self._state.shows_board
        state.group_by(None)
        self._catch_up()
        if state.board is None:
            raise LogtuiError("No job is running")
        wanted = (index for index, group in enumerate(state.groups) if (group is state.board) != was_shown)
        self._groups.index, self._are_jobs_focused = next(wanted, 0), not was_shown

    def action_group_by(self) -> None:
        self._state.group_by_next()
        self._groups.items, self._are_jobs_focused = (), False

    def action_sort(self) -> None:
        self._state.sort_by_next_column(self._jobs.items)

    def action_reverse(self) -> None:
        self._state.is_reversed = not self._state.is_reversed

    def action_search(self) -> None:
        self.footer.ask(Question.for_filter("jobs with", self._state.filter_text, self._set_filter))

    def action_verdict(self) -> None:
        if (group := self._groups.current) and (card := self._group_card()):
            notes = text_row(self.palette, "Note", "warning", *self._state.triage.notes)
            lines = partial(card._replace(rows=[*card.rows, notes]).page, self.palette)
            self.app.push_screen(TextPage(self.workspace, formatting.count(len(group.jobs), "job"), lines))

    def action_copy_ids(self) -> None:
        self.copy_job_ids(job.id for job in self._state.in_order(self._require_group().jobs))

    def action_copy_rerun(self) -> None:
        """Copy the commands for all of the cause's jobs or, with the focus among those, for the chosen one."""
        group, job = self._require_group(), self._jobs.current
        self.copy_reruns([job] if job and self._are_jobs_focused else self._state.in_order(group.jobs))

    def action_send(self) -> None:
        from logtui.ui.export.previews import triage_to_send  # slow to import
        from logtui.ui.export.sending import send

        self._require_group()
        send(self, triage_to_send(self.workspace, self._state.triage, self._state.selected_by))

    def action_export(self) -> None:
        self._require_finished_search()
        self._export("triage", self._state.triage, self.workspace.history, self._state.selected_by)

    def action_export_cause(self) -> None:
        state, group = self._state, self._require_group()
        key = group.cause.key if group.cause else ""
        history = self.workspace.history._replace(causes=(key,))
        chosen = f"with the cause {key}" if key else f"whose {state.by} is {group.title}" if state.by else ""
        selected_by = ", ".join(filter(None, [state.selected_by, chosen]))
        self._export(key or group.title, state.triage.only(group.jobs), history, selected_by)

    def action_incidents(self) -> None:
        task = self.require_incident_task()
        self.app.push_screen(IncidentScreen(self.workspace, task, can_go_back=True, start=self.cause_key()))

    def on_table_row_clicked(self, message: Table.RowClicked) -> None:
        """Give the table the focus. A click on the job that has the cursor already opens that job."""
        with self.handling_input():
            if message.table is self._jobs is self.active_widget and message.had_cursor and self.is_active:
                self.action_choose()
            self._are_jobs_focused = message.table is self._jobs

    def _open(self, chosen: TreeJob, against: "OtherJob | None" = None) -> None:
        def neighbours() -> list[JobLocation]:
            return [each.location for each in self._state.snapshot.jobs]

        session = self.workspace.open_job(chosen.location)
        self.app.push_screen(
            JobScreen(self.workspace, session, can_go_back=True, neighbours=neighbours, against=against)
        )

    def _export(self, name: str, triage: Triage, history: History, selected_by: str) -> None:
        from logtui.ui.export.previews import triage_preview  # Markdown and redaction take 60 ms to import

        self.app.push_screen(
            triage_preview(self.workspace, name, triage, history, selected_by, self._state.job_folders())
        )

    def _require_group(self) -> JobGroup:
        """The group under the cursor. Raises `LogtuiError` if it is empty, or not all jobs are read and searched."""
        if not (group := self._groups.current) or not group.jobs:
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
        self.workspace.worker.wake()

    def _catch_up(self) -> None:
        """Take in the newest snapshot, fill the tables from it, and tell of any trouble with patterns."""
        state = self._state
        chosen_job = state.tree_job(self._jobs.current)
        if state.sync(self.workspace.history):
            is_arriving = not self._has_listed_all or self.footer.question is not None
            self._groups.list_groups(stays_on_largest=is_arriving and not self._are_jobs_focused)
            if state.snapshot.is_complete and not self._has_listed_all and not self._groups.index:
                self._are_jobs_focused |= state.board is not None and state.board is self._groups.current
            self._has_listed_all = state.snapshot.is_complete
        self._jobs.list_jobs(self._groups.current, chosen_job, is_focused=self._are_jobs_focused)
        self._are_jobs_focused |= self._has_only_board
        if state.snapshot.rule_notes != self._rule_notes:
            self._rule_notes = state.snapshot.rule_notes
            if self._rule_notes:  # saving a rule clears them
                self.footer.tell(self._rule_notes[-1])
        if state.found.problem:
            self.footer.tell(f"The logs are not searched: {state.found.problem}")

    def _group_card(self, tip: str = "") -> Card | None:
        group = self._groups.current
        return group_card(self._state, group, self.workspace.history, self.palette, tip) if group else None

    def _draw_notes(self) -> int:
        """Draw the first note on what was not read, if there is one, and return how many rows that takes."""
        notes, palette, width = self._state.triage.notes, self.palette, self.size.width
        more = f"+{len(notes) - 1} more: {self.keymap.key('verdict')} " if len(notes) > 1 else ""
        lines = (
            abbreviated(styled((f" Note: {note}", palette["warning"])), width - len(more) - 1) for note in notes[:1]
        )
        self._notes.show_text(left_and_right(line, styled((more, palette["muted"])), width) for line in lines)
        return bool(notes)

    def _draw_tables(self, room: int) -> int:
        """Draw both tables in so many rows, and return how many they take. A small screen favours the focused one."""
        (width, height), causes, jobs = self.size, self._groups, self._jobs
        causes.is_roomy = jobs.is_roomy = height >= ROOMY_HEIGHT
        causes.lay_out_for(self.workspace.history, width)
        jobs.lay_out_for(self.workspace.mark_counts(), width)
        shows_board, sorted_by = self._state.shows_board, self._state.heading_of(self._state.sort_column)
        causes.display = not self._has_only_board
        if self._has_only_board:
            job_rows = jobs.rows_needed(room - jobs.frame_rows)
            jobs.draw(width, job_rows, is_focused=True, sorted_by=sorted_by)
            return job_rows + jobs.frame_rows
        rows = room - causes.frame_rows - jobs.frame_rows
        favours_jobs = self._are_jobs_focused and (shows_board or not causes.is_roomy)
        share = 1 - _LARGER_SHARE if favours_jobs else _LARGER_SHARE
        cause_rows = causes.rows_needed(min(rows - 1, max(round(rows * share), rows - jobs.rows_needed(rows))))
        job_rows = jobs.rows_needed(min(rows - cause_rows, rows if shows_board else max(rows // 2, _USUAL_JOB_ROWS)))
        causes.draw(width, cause_rows, is_focused=not self._are_jobs_focused)
        jobs.draw(width, job_rows, is_focused=self._are_jobs_focused, sorted_by=sorted_by)
        return cause_rows + job_rows + causes.frame_rows + jobs.frame_rows

    def _draw_preview(self, room: int) -> None:
        group, job = self._groups.current, self._jobs.current
        self._preview.display = room > 0
        if not (group and job and (chosen := self._state.tree_job(job))) or room < _LEAST_PREVIEW_ROWS:
            self._preview.show([])
            return
        cause = group.cause_in(job)
        request = excerpt_request(job, cause, chosen.logs)
        if request and request != self._excerpt_request:
            self._excerpt_request = request
            self._excerpt = self.start_task(request.log.lines_around(request.line, _EXCERPT_DISTANCE))
        nearby = self._excerpt.result if request else None
        self._preview.draw(job, cause, nearby or (), self._state.match_spans, Size(self.size.width, room))
