"""The screen for many jobs: causes above, and the chosen cause's jobs below."""

import time
from collections.abc import Callable, Iterator

from rich.text import Text
from textual.app import ComposeResult

from logtui import words
from logtui.analysis.groups import Group, Triage, histogram
from logtui.analysis.sites import Site
from logtui.analysis.survey import Survey
from logtui.model import Job, Outcome
from logtui.reports import verdict
from logtui.ui import keys
from logtui.ui.base import BaseScreen, Question
from logtui.ui.canvas import Canvas, fitted, progress_bar, rule, spread, styled, wrapped
from logtui.ui.lists import ListMover, RowList

_ORDERS: dict[str, Callable[[Job], tuple[float, str]]] = {
    "time": lambda job: (-(job.time or 0), job.id),
    "id": lambda job: (0, job.id),
    "status": lambda job: (0, verdict.status(job)),
    "tries": lambda job: (-len(job.attempts), job.id),
    "details": lambda job: (0, _details(job)),
}
_WIDE = 120
_REGROUP_SECONDS = 0.25


def _details(job: Job) -> str:
    if job.unreadable:
        return job.notes[0] if job.notes else job.path
    places = sorted(
        value for verb, value in job.traits if verb in ("ran on", "were floating into") or "." in value[:-2]
    )
    cause = (job.cause.detail if job.cause.known else job.cause.title) if job.cause else ""
    return " · ".join(filter(None, [job.phase and job.phase.text, " ".join(places), cause]))


class TriageScreen(BaseScreen):
    KEYS = keys.TRIAGE
    DEFAULT_CSS = """
    TriageScreen #tally { background: $panel; }
    TriageScreen #cause-heads, TriageScreen #job-heads { height: 1; }
    TriageScreen #jobs { height: 1fr; }
    """

    def __init__(self, survey: Survey, open_job: Callable[[Site], object]) -> None:
        super().__init__()
        self.background_task = self._survey = survey
        self._open_job = open_job
        self._triage = Triage([])
        self._sites: dict[int, Site] = {}
        self._known_site: Site | None = None
        self._taken = (-1, 0.0)
        self._failures: int | None = None
        self._listed_by: object = None
        self._in_common: list[str] = []
        self._order, self._is_reversed, self._wanted = "time", False, ""
        self._id_width = 21
        self._tally, self._about = Canvas(id="tally"), Canvas(id="about")
        self._cause_heads, self._job_heads = Canvas(id="cause-heads"), Canvas(id="job-heads")
        self._causes = RowList(self._cause_row, id="causes")
        self._jobs = RowList(self._job_row, id="jobs")
        self._jobs.is_active = False
        self._causes.clicked = lambda _: self._activate(jobs=False)
        self._jobs.clicked = lambda again: self.do_choose() if again else self._activate(jobs=True)
        self.helpers = [ListMover(lambda: self._jobs if self._jobs.is_active else self._causes)]

    def compose(self) -> ComposeResult:
        yield from (self._tally, self._cause_heads, self._causes, self._about, self._job_heads, self._jobs)
        yield from self.bottom_line()

    def tick(self) -> None:
        self.redraw()

    def status(self) -> str:
        return " · ".join(filter(None, [self._wanted and f"with {self._wanted}", self._jobs.position()]))

    def draw(self) -> None:
        self._take_news()
        self._list_jobs()
        palette, survey, (width, height) = self.palette, self._survey, self.size
        done = len(self._triage.jobs)
        state = styled(("following ", palette["muted"]))
        if not survey.is_complete:
            state = progress_bar(f"{done:,} of {survey.found:,}", done / max(1, survey.found), palette)
        self._tally.show_text([spread(styled((f" {self._triage.tally()}", palette["strong"])), state, width)])
        self._causes.styles.height = max(1, min(len(self._causes.items), (height - 8) // 2))
        heads = f"jobs  {'cause':{self._title_width(width)}} {'whose':9}{'first seen':18}{'last seen':18}over time"
        heads = heads if width >= _WIDE else f"jobs  {'cause':{self._title_width(width)}} {'whose':9}over time"
        self._cause_heads.show([rule(styled((heads, palette["muted"])), width + 5, palette["border"])])
        self._about.show_text(self._about_lines(width), least=5)
        self._job_heads.show([rule(self._job_head_text(), width, palette["border"])])
        self._causes.draw()
        self._jobs.draw()

    def do_other_pane(self) -> None:
        self._activate(jobs=not self._jobs.is_active)

    def do_choose(self) -> None:
        if (job := self._jobs.current) is not None:
            self._open_job(self._sites[id(job)])

    def do_back(self) -> None:
        if self._wanted:
            self._want("")
        else:
            self._activate(jobs=False)

    def do_sort(self) -> None:
        orders = list(_ORDERS)
        self._order = orders[(orders.index(self._order) + 1) % len(orders)]

    def do_reverse(self) -> None:
        self._is_reversed = not self._is_reversed

    def do_search(self) -> None:
        self.ask(Question("filter jobs", self._want, self._want, lambda: self._want("")), self._wanted)

    def do_export(self) -> None:
        from logtui.reports.tree_markdown import tree_report
        from logtui.ui.export import ExportScreen

        triage, folders = self._triage, [site.folder for site in self._sites.values() if site.files is None]
        self.app.push_screen(ExportScreen(lambda redactor, _: tree_report(triage, redactor), "triage", folders))

    def _want(self, text: str) -> None:
        self._wanted = text

    def _activate(self, *, jobs: bool) -> None:
        self._jobs.is_active, self._causes.is_active = jobs, not jobs

    def _take_news(self) -> None:
        survey = self._survey
        revision, when = self._taken
        is_too_soon = self._triage.jobs and not survey.is_complete and time.monotonic() - when < _REGROUP_SECONDS
        if revision == survey.revision or is_too_soon:
            return
        self._taken = survey.revision, time.monotonic()
        is_complete, pairs = survey.is_complete, survey.jobs()
        self._known_site = self._sites.get(id(self._jobs.current))
        self._sites = {id(job): site for site, job in pairs}
        self._triage = Triage([job for _, job in pairs])
        self._id_width = min(34, max((len(job.id) for _, job in pairs), default=0))
        failures = sum(job.outcome is Outcome.FAILED for _, job in pairs)
        if self._failures is not None and failures > self._failures:
            self.app.bell()
        # While the first rows are still arriving, a cursor that has not been moved stays on the largest group.
        is_untouched = self._failures is None and not self._causes.index and not self._jobs.is_active
        self._failures = failures if is_complete else None
        chosen, groups = self._causes.current, [*self._triage.groups, *self._triage.rest]
        self._causes.items = groups
        if chosen and not is_untouched:
            self._causes.index = next((i for i, group in enumerate(groups) if group.key == chosen.key), 0)

    def _list_jobs(self) -> None:
        group, wanted = self._causes.current, self._wanted.lower()
        basis = (id(group), self._taken, self._order, self._is_reversed, wanted)
        if group is None or basis == self._listed_by:
            return
        self._listed_by = basis
        site = self._sites.get(id(self._jobs.current)) or self._known_site
        jobs = [job for job in group.jobs if not wanted or wanted in self._searchable(job)]
        self._jobs.items = jobs = sorted(jobs, key=_ORDERS[self._order], reverse=self._is_reversed)
        places = (index for index, job in enumerate(jobs) if site and self._sites[id(job)].key == site.key)
        self._jobs.index = next(places, 0) if self._jobs.is_active or self._jobs.index else 0
        self._in_common = self._triage.in_common(group)

    @staticmethod
    def _searchable(job: Job) -> str:
        return " ".join(
            [job.id, job.path, verdict.status(job), _details(job), _when(job), *map(" ".join, job.traits)]
        ).lower()

    def _title_width(self, width: int) -> int:
        return min(90, width - (74 if width >= _WIDE else 30))

    def _cause_row(self, group: Group, width: int) -> Text:
        palette, cause, job = self.palette, group.cause, group.jobs[0]
        style = palette["cause"] if cause else palette["warning"] if job.unreadable else palette.outcome(job.outcome)
        title = fitted(styled((group.title, palette["text" if cause else "muted"])), self._title_width(width))
        title.pad_right(self._title_width(width) - title.cell_len)
        first, last = (words.clock(group.times[end]) if group.times else "" for end in (0, -1))
        return Text.assemble(
            styled((f"{len(group.jobs):>6,} ", palette["strong"]), (f"{'✖' if cause else job.outcome.glyph} ", style)),
            title,
            styled(
                (f" {cause.owner if cause else '':9}", palette["consequence"]),
                (f"{first:18}{last:18}" if width >= _WIDE else "", palette["muted"]),
                (histogram(group.times, self._triage.span, 16 if width >= _WIDE else 10), palette["accent"]),
            ),
        )

    def _about_lines(self, width: int) -> Iterator[Text]:
        palette, group = self.palette, self._causes.current
        if group is None:
            return
        yield styled(("─" * width, palette["border"]))
        seen = (
            f" · {words.clock(group.times[0])} to {words.clock(group.times[-1])}"
            if group.times and width < _WIDE
            else ""
        )
        blame = f" · {verdict.blame(group.cause)}" if group.cause and not seen else ""
        lines = [styled((f" {group.title}", palette["strong"]), (blame + seen, palette["muted"]))]
        lines += [styled((" In common: ", palette["muted"]), (" · ".join(self._in_common), palette["warning"]))] * bool(
            self._in_common
        )
        if group.cause and group.cause.advice:
            lines.append(styled((" Try: ", palette["muted"]), (group.cause.advice, palette["text"])))
        yield from [piece for line in lines for piece in wrapped(line, width, 2, indent=1)][:5]

    def _job_head_text(self) -> Text:
        widths = {"id": self._id_width + 2, "time": 18, "status": 17, "tries": 7, "details": 0}
        arrow = "↑" if self._is_reversed else "↓"
        return styled(
            *(
                (
                    f"{name + arrow * (name == self._order):{width}}",
                    self.palette["key" if name == self._order else "muted"],
                )
                for name, width in widths.items()
            )
        )

    def _job_row(self, job: Job, _: int) -> Text:
        palette = self.palette
        return styled(
            (f" {verdict.glyph(job)} ", palette.outcome(job.outcome)),
            (f"{words.shorten(job.id, 34):{self._id_width}}  ", palette["text"]),
            (f"{_when(job):18}", palette["muted"]),
            (f"{verdict.status(job):17}{len(job.attempts) or '':>5}  ", palette["text"]),
            (_details(job)[:300], palette["muted"]),
        )


def _when(job: Job) -> str:
    return words.clock(job.time) if job.time else ""
