"""Causes above, and the chosen cause's jobs below."""

from collections.abc import Callable
from functools import partial

from textual.app import ComposeResult

from logtui import formatting
from logtui.discovery.location import JobLocation
from logtui.jobs.tree_scanner import TreeScanner
from logtui.jobs.triage import JobGroup
from logtui.model import Job
from logtui.ui import keys
from logtui.ui.screens.base import BaseScreen, Question
from logtui.ui.screens.dialogs import TextPage
from logtui.ui.triage_state import ORDERS, TriageState
from logtui.ui.widgets import triage_tables
from logtui.ui.widgets.canvas import Canvas, progress_bar, rule, spread, styled
from logtui.ui.widgets.row_list import ListMover, RowList


class TriageScreen(BaseScreen):
    KEYS = keys.TRIAGE
    DEFAULT_CSS = """
    TriageScreen #tally { background: $panel; }
    TriageScreen #cause-heads, TriageScreen #job-heads { height: 1; }
    TriageScreen #jobs { height: 1fr; }
    """

    def __init__(self, scanner: TreeScanner, open_job: Callable[[JobLocation], object]) -> None:
        super().__init__()
        self.background_task = scanner
        self._state = state = TriageState(scanner)
        self._open_job = open_job
        self._failures: int | None = None
        """None until every job has been read once."""
        self._listed: tuple[JobGroup, str, bool] | None = None
        self._in_common: list[str] = []
        self._id_width = 1
        self._rule_notes: tuple[str, ...] = ()
        self._tally, self._about = Canvas(id="tally"), Canvas(id="about")
        self._cause_heads, self._job_heads = Canvas(id="cause-heads"), Canvas(id="job-heads")
        self._causes = RowList[JobGroup](
            lambda g, width: triage_tables.cause_row(g, state.triage.span, self.palette, width)
        )
        self._jobs = RowList[Job](lambda job, _: triage_tables.job_row(job, self._id_width, self.palette), id="jobs")
        self._jobs.is_active = False
        self._causes.clicked = lambda _: self._activate(jobs=False)
        self._jobs.clicked = lambda again: self.do_choose() if again else self._activate(jobs=True)
        self.helpers = [ListMover(lambda: self._jobs if self._jobs.is_active else self._causes)]

    def compose(self) -> ComposeResult:
        yield from (self._tally, self._cause_heads, self._causes, self._about, self._job_heads, self._jobs)
        yield self.bottom

    def tick(self) -> None:
        super().tick()
        if self._failures is None:
            self.redraw()

    def status(self) -> str:
        return self._jobs.position()

    def draw(self) -> None:
        state, palette, (width, height) = self._state, self.palette, self.size
        location = state.location_of(self._jobs.current)
        if state.refresh():
            self._list_causes(state.snapshot.is_complete)
        self._list_jobs(location)
        if (notes := state.snapshot.rule_notes) != self._rule_notes:
            self._rule_notes = notes
            self.say(notes[-1])
        progress = styled(("following ", palette["muted"]))
        if self._failures is None:
            progress = progress_bar(
                f"{state.read:,} of {state.snapshot.found:,}", state.read / max(1, state.snapshot.found), palette
            )
        wanted = state.wanted and f" Only with “{state.wanted}”:"
        tally = styled((wanted, palette["warning"]), (f" {state.triage.tally()}", palette["strong"]))
        self._tally.show_text([spread(tally, progress, width)])
        self._causes.styles.height = max(1, min(len(self._causes.items), (height - 8) // 2))
        self._cause_heads.show([rule(triage_tables.cause_heads(palette, width), width + 5, palette["border"])])
        group = self._causes.current
        self._about.show_text(
            triage_tables.about(group, self._in_common, palette, width) if group else [], triage_tables.ABOUT_LINES
        )
        self._job_heads.show([rule(triage_tables.job_heads(state, self._id_width, palette), width, palette["border"])])
        self._causes.draw()
        self._jobs.draw()

    def do_other_pane(self) -> None:
        self._activate(jobs=not self._jobs.is_active)

    def do_choose(self) -> None:
        if location := self._state.location_of(self._jobs.current):
            self._open_job(location)

    def do_back(self) -> None:
        if self._state.wanted:
            self._want("")
        else:
            self._activate(jobs=False)

    def do_sort(self) -> None:
        orders = list(ORDERS)
        self._state.order = orders[(orders.index(self._state.order) + 1) % len(orders)]

    def do_reverse(self) -> None:
        self._state.is_reversed = not self._state.is_reversed

    def do_search(self) -> None:
        self.ask(Question("filter jobs", self._want, self._want, lambda: self._want("")), self._state.wanted)

    def do_verdict(self) -> None:
        if group := self._causes.current:
            lines = partial(triage_tables.described, group, self._in_common, self.palette)
            self.app.push_screen(TextPage(formatting.count(len(group.jobs), "job"), lines))

    def do_export(self) -> None:
        from logtui.reports.tree_markdown import tree_report
        from logtui.ui.screens.export import ExportScreen

        triage, wanted, folders = self._state.triage, self._state.wanted, self._state.job_folders()
        self.app.push_screen(ExportScreen(lambda redact, _: tree_report(triage, redact, wanted), "triage", folders))

    def _want(self, text: str) -> None:
        self._state.wanted = text

    def _activate(self, *, jobs: bool) -> None:
        self._jobs.is_active, self._causes.is_active = jobs, not jobs

    def _list_causes(self, is_complete: bool) -> None:
        state, chosen = self._state, self._causes.current
        if self._failures is not None and state.failures > self._failures:
            self.app.bell()
        # While the first rows are still arriving, a cursor that has not been moved stays on the largest group.
        is_untouched = self._failures is None and not self._causes.index and not self._jobs.is_active
        self._failures = state.failures if is_complete else None
        self._id_width = min(triage_tables.LONGEST_ID, max((len(job.id) for job in state.triage.jobs), default=1))
        self._causes.items = groups = [*state.triage.groups, *state.triage.rest]
        same = (index for index, group in enumerate(groups) if chosen and group.key == chosen.key)
        self._causes.index = 0 if is_untouched else next(same, 0)

    def _list_jobs(self, chosen: JobLocation | None) -> None:
        state, group = self._state, self._causes.current
        if group is None:
            self._jobs.items, self._listed = [], None
        elif not self._listed or self._listed[0] is not group or self._listed[1:] != (state.order, state.is_reversed):
            self._listed = group, state.order, state.is_reversed
            self._jobs.items = jobs = state.in_order(group.jobs)
            same = (index for index, job in enumerate(jobs) if state.location_of(job) == chosen)
            self._jobs.index = next(same, 0) if self._jobs.is_active or self._jobs.index else 0
            self._in_common = state.triage.in_common(group)
