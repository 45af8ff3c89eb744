"""The screen for one job: its regions, and the commands that open a dialog or another screen."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from textual.app import ComposeResult
from textual.geometry import Size
from textual.widget import Widget

from logtui.discovery.location import JobLocation
from logtui.model import LineRef, Outcome, Role, TimelineActivity
from logtui.reports.listing import FOLD_GLYPH
from logtui.sources.read_timeout import StalledError
from logtui.support.background import BackgroundTask, in_one_step
from logtui.support.errors import LogtuiError
from logtui.ui import keys
from logtui.ui.incidents.screen import IncidentScreen
from logtui.ui.job import outside, pickers
from logtui.ui.job.autopilot import Autopilot
from logtui.ui.job.corrections import SavedRule, toggle_chosen_cause
from logtui.ui.job.history import HistoryArea
from logtui.ui.job.timeline import LOOKS, Timeline
from logtui.ui.job.title import activity, job_title
from logtui.ui.job.trace import MentionPicker
from logtui.ui.job.verdict_card import VerdictCard
from logtui.ui.panes.filter_bar import FilterBar
from logtui.ui.panes.log_area import LogArea
from logtui.ui.panes.log_pane import LogPane
from logtui.ui.panes.minimap import CAUSE_TICK, TICKS
from logtui.ui.panes.state import JobViewState
from logtui.ui.screens.dialogs import open_for_one_of
from logtui.ui.screens.help import Legend
from logtui.ui.screens.main import MainScreen
from logtui.ui.styled_text import styled
from logtui.ui.widgets.commands import Hint, Rank, hint
from logtui.ui.widgets.table import Table
from logtui.ui.widgets.title_bar import TitleBar
from logtui.ui.workspace import Workspace
from logtui.view.attempts import has_history, has_own_log
from logtui.view.session import JobSession
from logtui.view.trace import trace_subjects

if TYPE_CHECKING:
    from logtui.jobs.rule_draft import RuleDraft
    from logtui.view.comparison import OtherJob

_FIXED_ROWS = 2
"""The rows of the title bar and the footer."""
_DRAFT_WAIT_SECONDS = 2.0
_BRIEF_WAIT_SECONDS = 0.3


class JobScreen(MainScreen):
    """A job's verdict and timeline above its logs."""

    KEYS = keys.JOB
    BINDINGS = KEYS.bindings(
        *("verdict", "attempts", "open_file", "task_job", "trace", "compare", "teach", "choose_cause", "export"),
        *("send", "copy_rerun", "pager", "editor", "incidents", *keys.GENERAL),
    )

    def __init__(
        self,
        workspace: Workspace,
        session: JobSession,
        *,
        can_go_back: bool,
        neighbours: Callable[[], Sequence[JobLocation]] = list,
        against: "OtherJob | None" = None,
    ) -> None:
        """`neighbours` gives the jobs of the triage that this one is from, on which a new rule is tried.

        The job is compared at once with `against`, or else with the one that the command line gave.
        """
        super().__init__(workspace, can_go_back=can_go_back)
        self.state = JobViewState(session)
        self.background_tasks = [session.task]
        self._neighbours = neighbours
        self._against = against or workspace.request.against
        self._autopilot = Autopilot(self.state, workspace.request, self.footer.tell)
        self._saved_rule: SavedRule | None = None
        self._spare_rows = 0
        """How many rows the panes would leave empty if the verdict were brief."""
        self._title_bar = TitleBar()
        self._card = VerdictCard(self.keymap)
        self._timeline = Timeline()
        self._logs = LogArea(self.state, self.keymap)
        self._history = HistoryArea(self.state)

    @property
    def active_widget(self) -> Widget:
        return self._history.active_table if self.state.shows_history else self._logs.panes.active_pane

    def compose(self) -> ComposeResult:
        # With the heights known from the start, the panes are laid out and painted only once.
        with suppress(StalledError):
            self.draw()
        yield from (self._title_bar, self._card, self._timeline, self._logs, self._history, self.footer)

    def draw(self) -> None:
        state, size = self.state, self.app.size
        self._catch_up()
        self._draw_verdict()
        timeline_rows = self._timeline.draw(state.job, size.width) if state.session.snapshot.has_verdict else 0
        room = size.height - _FIXED_ROWS - self._card.brief_height - timeline_rows
        self._logs.display, self._history.display = not state.shows_history, state.shows_history
        state.session.task.wants_history = state.shows_history
        spare_rows = 0 if state.shows_history else self._logs.share_out(size, room)
        # The verdict keeps its height while filters, the zoom and merging come and go.
        is_steady = (state.is_zoomed or state.is_merged or state.filters) and not state.shows_history
        if spare_rows != self._spare_rows and not is_steady:
            self._spare_rows = spare_rows
            self._draw_verdict()
        if state.shows_history:
            self._history.draw(Size(size.width, room))
        else:
            self._logs.draw(size)
        self.workspace.worker.wake()  # drawing may have asked for another log, filter or merge

    def tick(self) -> None:
        super().tick()
        state, timeline = self.state, self._timeline
        if not state.job.is_live:
            return
        if state.shows_history or timeline.draw(state.job, self.size.width) != timeline.size.height:
            self.redraw()
        else:
            self._draw_verdict()

    def status(self) -> str:
        return (self._history if self.state.shows_history else self._logs).status()

    def cause_key(self) -> str | None:
        return next((cause.key for cause in self.state.session.snapshot.job.grouped_causes), None)

    def legend(self) -> Legend:
        palette = self.palette
        moments = {TimelineActivity.WAITING: "wait", TimelineActivity.RETRYING: "retry"}
        ticks = styled((CAUSE_TICK, palette["cause"]), *((glyph, palette[level]) for level, glyph in TICKS.items()))
        return [
            *((styled((role.glyph, palette.role(role))), role) for role in Role),
            (styled((FOLD_GLYPH, palette["fold"])), "fold"),
            (styled(("●", palette["mark"])), "mark"),
            *((styled((LOOKS[each][0], palette[LOOKS[each][1]])), words) for each, words in moments.items()),
            (ticks, "scrollbar: cause, error, warning"),
        ]

    def hints(self) -> Iterable[Hint]:
        cause, last_step = self.state.job.cause, self._last_step()
        if last_step:
            yield hint(last_step[0], "back", rank=Rank.NOW)
        yield hint("export", "export")
        table = "tasks" if self.state.job.is_workflow else "tries"
        if not (last_step and last_step[1] == self.action_attempts):
            yield hint("logs" if self.state.shows_history else table, "attempts", rank=Rank.SECOND)
        yield hint("files", "open_file", rank=Rank.SECOND)
        yield hint("rerun", "copy_rerun", rank=Rank.THIRD)
        yield hint("send", "send", rank=Rank.THIRD)
        yield hint("its job", "task_job", rank=Rank.THIRD)
        if cause and not cause.known:
            yield hint("teach", "teach", rank=Rank.THIRD)
        yield from (each for each in super().hints() if not (last_step and "back" in each.command_ids))

    def can_work(self) -> Mapping[str, object]:
        state, attempt, has_verdict = self.state, self.state.attempt, self.state.session.snapshot.has_verdict
        return {
            **super().can_work(),
            "verdict": has_verdict or state.fields_under_cursor,
            "export": has_verdict,
            **dict.fromkeys(
                ("trace", "teach", "choose_cause", "pager", "editor"), state.pane.view and not state.shows_history
            ),
            "send": has_verdict and self.workspace.request.settings.send,
            "copy_rerun": state.job.rerun,
            "attempts": has_verdict and has_history(state.job),
            "compare": has_verdict and (len(state.attempts) > 1 or self._against),
            "open_file": len(state.job.files) > 1 or state.session.snapshot.shared_log_names,
            "task_job": attempt and attempt.job and attempt.job.path,
        }

    def action_back(self) -> None:
        """Undo the nearest thing: a selection, a search, a filter set here, merging, the zoom, the view, the job."""
        if last_step := self._last_step():
            last_step[1]()
        elif self.can_go_back:
            self.workspace.leave_job(self.state.session)
            self.app.pop_screen()

    def action_verdict(self) -> None:
        self.app.push_screen(pickers.verdict_page(self.workspace, self.state, self.palette))

    def action_attempts(self) -> None:
        state, task = self.state, self.state.session.task
        if not (state.shows_history or has_history(state.require_verdict())):
            raise LogtuiError("This job has no floats, tries or tasks to list")
        state.shows_history, state.is_untouched = not state.shows_history, False
        if state.shows_history and task.history is None:
            self.start_task(task.make_history()).wait(_BRIEF_WAIT_SECONDS)  # so that keys typed ahead find its rows

    def action_open_file(self) -> None:
        self.app.push_screen(pickers.file_picker(self.workspace, self.state, self.palette))

    def action_task_job(self) -> None:
        attempt = self.state.attempt
        if attempt is None or attempt.job is None:
            raise LogtuiError("This is no try of a task that ran as a job of its own")
        if attempt.job.path is None:
            raise LogtuiError(f"The logs of job {attempt.job.id} are not here; give their folder too, or --root")
        session = self.workspace.open_job(self.state.session.reader.location.of_task_job(attempt.job.path))
        self.app.push_screen(JobScreen(self.workspace, session, can_go_back=True, neighbours=self._neighbours))

    def action_trace(self) -> None:
        palette, (source, line) = self.palette, self.state.require_line()
        if not (subjects := trace_subjects(source.log.parsed_line(line))):
            raise LogtuiError("This line names no instance, volume, container, pid or path")
        open_for_one_of(
            self,
            "Trace which?",
            subjects,
            lambda subject: styled((f"{subject.kind:11}", palette["muted"]), (subject.name, palette["text"])),
            partial(MentionPicker, self.workspace, self.state),
        )

    def action_compare(self) -> None:
        from logtui.ui.job.compare import ComparisonPicker, counterparts  # few jobs are compared

        open_for_one_of(
            self,
            "Compare with",
            counterparts(self.state, self._against),
            lambda other: styled((other.name, self.palette["text"])),
            partial(ComparisonPicker, self.workspace, self.state),
        )

    def action_teach(self) -> None:
        """Have the reading thread draft a rule, since it must go through the job's logs to keep their secrets out."""
        from logtui.ui.job.rule_editor import RuleEditor, draft_rule  # redaction takes 50 ms to import

        (source, line), job = self.state.require_line(), self.state.job
        log, place, rule = source.log, LineRef(source.log_range.log, line), source.log.finding(line).rule
        if rule and any(own.id == rule.id for own in log.rules.user_rules):
            raise LogtuiError(f"Your rule {rule.id} matches this line already; change that")

        def learn(rule_id: str, path: Path) -> None:
            self._saved_rule = SavedRule(rule_id, path, place)
            self.workspace.worker.poll_now()

        def open_editor(drafting: "BackgroundTask[RuleDraft]") -> None:
            self.footer.tell(drafting.problem)
            if draft := drafting.result:
                session, others = self.state.session, self._neighbours()
                self.app.push_screen(RuleEditor(self.workspace, draft, session, others, rule, learn))

        self.state.pause()
        self.footer.tell("Looking for secrets to keep out of the rule…")
        patterns = self.workspace.request.settings.redact
        task = self.start_task(in_one_step(lambda: draft_rule(job, log, line, patterns)), then=open_editor)
        task.wait(_DRAFT_WAIT_SECONDS)  # so that keys that are typed ahead find the editor

    def action_choose_cause(self) -> None:
        self.footer.tell(toggle_chosen_cause(self.state, self.keymap.key("choose_cause")))

    def action_export(self) -> None:
        from logtui.ui.export.previews import job_preview  # Markdown and redaction take 60 ms to import

        self.state.require_verdict()
        self.app.push_screen(job_preview(self.workspace, self.state.session, self.state.attempt))

    def action_send(self) -> None:
        from logtui.ui.export.previews import job_to_send  # slow to import
        from logtui.ui.export.sending import send

        self.state.require_verdict()
        send(self, job_to_send(self.workspace, self.state.session))

    def action_copy_rerun(self) -> None:
        self.copy_reruns([self.state.require_verdict()])

    def action_pager(self) -> None:
        source, line = self.state.view.locate(self.state.require_row().first)
        outside.open_outside(self.app, outside.PAGER, source.log, line)

    def action_editor(self) -> None:
        source, line = self.state.view.locate(self.state.require_row().first)
        outside.open_outside(self.app, outside.EDITOR, source.log, line)

    def action_incidents(self) -> None:
        task = self.require_incident_task()
        self.app.push_screen(IncidentScreen(self.workspace, task, can_go_back=True, start=self.cause_key()))

    def on_timeline_point_clicked(self, message: Timeline.PointClicked) -> None:
        with self.handling_input():
            self.state.visit(message.place)

    def on_log_pane_tab_clicked(self, message: LogPane.TabClicked) -> None:
        with self.handling_input():
            self.state.visit(message.tab)

    def on_filter_bar_filter_clicked(self, message: FilterBar.FilterClicked) -> None:
        with self.handling_input():
            self.state.set_filters(each for each in self.state.filters if each != message.line_filter)

    def on_table_row_clicked(self, message: Table.RowClicked) -> None:
        with self.handling_input():
            self._history.take_click(message)

    def on_history_area_row_chosen(self, message: HistoryArea.RowChosen) -> None:
        """Show a try's log, a float's events, or the log of a task that has not failed, which must first be found."""
        state, row = self.state, message.row

        def show_log(opening: BackgroundTask[str]) -> None:
            state.sync()
            if row.place:
                state.visit(row.place)
            if opening.result:
                state.visit(opening.result)
            if row.outcome is Outcome.RUNNING and opening.result:
                state.follow()
            state.is_zoomed = state.has_two_panes and not opening.result  # the other pane has another task's log
            self.footer.tell(opening.problem)

        with self.handling_input():
            state.is_zoomed = False
            is_float = bool(state.job.episodes) and not (state.job.is_workflow or row.is_try)
            if state.job.is_workflow and not (row.attempt and row.attempt.log):
                opening = self.start_task(state.session.task.open_task_log(row), then=show_log)
                opening.wait(_BRIEF_WAIT_SECONDS)
            elif row.place and (is_float or row.attempt is None):
                state.visit(row.place)
            elif row.attempt:
                state.visit(row.attempt)
                state.pane = state.attempt_pane if has_own_log(state.job, row.attempt) else state.pane

    def _last_step(self) -> tuple[str, Callable[[], object]] | None:
        """The words for what Escape undoes next, and a function that does it. None if Escape would leave the job."""
        state = self.state
        if state.shows_history and self._history.filter_text:
            return "all rows", partial(self._history.set_filter, "")
        if last_step := None if state.shows_history else self._logs.last_step():
            return last_step
        if state.shows_history != self._autopilot.has_opened_history:
            return "logs" if state.shows_history else "tasks", self.action_attempts
        return None

    def _catch_up(self) -> None:
        """Take in the newest snapshot, and all that has waited for it."""
        self.state.sync()
        if self._autopilot.respond() and self._against:
            self.call_later(self.run_action, "compare")
        if self._saved_rule and self.state.session.snapshot.has_verdict and self._saved_rule.is_applied(self.state):
            self.footer.tell(self._saved_rule.show(self.state, self.keymap.key("choose_cause")))
            self._saved_rule = None
        self._logs.catch_up()

    def _draw_verdict(self) -> None:
        state, snapshot, palette, size = self.state, self.state.session.snapshot, self.palette, self.app.size
        busy_with = activity(state, palette)
        title = job_title(snapshot, palette, size.width - busy_with.cell_len)
        self._title_bar.draw(title, busy_with, size.width, keep=[(0, len(state.job.id) + 1)])
        if snapshot.has_verdict:
            self._card.draw(state.job, self.workspace.history, size, self._spare_rows)
        else:
            self._card.draw_while_reading(state.job, snapshot.provisional, size)
