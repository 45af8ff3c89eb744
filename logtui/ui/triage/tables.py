"""The triage screen's two tables: of the groups, and of the chosen group's jobs."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from rich.text import Text

from logtui.fleet.by_value import Dimension, ValueTally
from logtui.fleet.job_names import numbered_apart
from logtui.fleet.tree_job import TreeJob
from logtui.fleet.triage import JobGroup
from logtui.model import Job
from logtui.reports import verdict
from logtui.reports.cause_history import History
from logtui.reports.spans import TextColumn
from logtui.reports.tree_summary import NO_BAR, Histograms, group_glyph, group_title, value_columns
from logtui.support import formatting
from logtui.ui import keys
from logtui.ui.styled_text import Piece, highlight_spans, styled
from logtui.ui.themes import Palette
from logtui.ui.triage.board import board_columns
from logtui.ui.triage.state import TriageState, job_details, job_time
from logtui.ui.widgets.columns import Column, TableLayout
from logtui.ui.widgets.commands import Hint, Rank, hint
from logtui.ui.widgets.table import Table

_WIDE = 116
_WIDE_BOARD = 150
_FEWEST_BARS = 14
_ROOM_FOR_WHEN = 8
_SHORTEST_SPAN = 120
"""The seconds that the jobs must span for a histogram to say anything."""
_LONGEST_FACT = 32
_SHORT_NAME = 11
_DETAILS_WIDTH = 24
"""The room that is kept for a job's details, or twice that for its matching line."""
_WIDTH_FROM_MATCH = 24
"""How much of a matching line is kept in sight from the start of its match."""


class GroupTable(Table[JobGroup]):
    """The groups of a triage, each with how many jobs it has and when they ended."""

    BINDINGS = keys.TRIAGE.bindings(*keys.MOVING)

    def __init__(self, state: TriageState) -> None:
        super().__init__("Causes")
        self._state = state

    def hints(self) -> Iterable[Hint]:
        yield from (hint("open", "choose"), hint("its jobs", "other_pane"))
        yield hint("causes" if self._state.shows_board else "running", "board", rank=Rank.THIRD)
        yield hint("group", "group_by", rank=Rank.SECOND)
        yield hint(
            "export these" if self._state.by or self._state.shows_board else "export cause",
            "export_cause",
            rank=Rank.THIRD,
        )
        yield hint("copy ids", "copy_ids", rank=Rank.THIRD)

    def list_groups(self, *, stays_on_largest: bool) -> None:
        """Fill the table again. The cursor keeps to its cause or, if asked and it has not been moved, to the top."""
        chosen, self.items = self.current, self._state.groups
        same = (index for index, group in enumerate(self.items) if chosen and group.identity == chosen.identity)
        self.index = 0 if stays_on_largest and not self.index else next(same, 0)

    def lay_out_for(self, history: History, width: int) -> None:
        state, palette = self._state, self.palette
        self.title = f"By {state.by}" if state.by else "Causes"
        columns = partial(_value_columns, state.by, self.items) if state.by else partial(_cause_columns, state, history)
        self.lay_out(partial(columns, palette), width, history.incidents)


class JobTable(Table[Job]):
    """The jobs of one group, in the order that the user has chosen."""

    BINDINGS = keys.TRIAGE.bindings(*keys.MOVING)

    def __init__(self, state: TriageState) -> None:
        super().__init__("Jobs")
        self._state = state
        self._listed_group: JobGroup | None = None
        self._listed_order: tuple[str, bool] | None = None

    def hints(self) -> Iterable[Hint]:
        yield from (
            hint("open", "choose"),
            hint("groups" if self._state.by else "causes", "other_pane"),
            hint("sort", "sort", rank=Rank.SECOND),
        )
        yield hint("group", "group_by", rank=Rank.THIRD)
        yield hint("reverse", "reverse", rank=Rank.THIRD)

    def list_jobs(self, group: JobGroup | None, chosen: TreeJob | None, *, is_focused: bool) -> None:
        """Fill the table if its group or order has changed, and keep its cursor on the chosen job."""
        state = self._state
        self.shows_dropped_cells = state.shows_board = group is not None and group is state.board
        self.title = group.title if group and state.shows_board else "Jobs"
        order = state.sort_column, state.is_reversed
        if group is self._listed_group and order == self._listed_order:
            return
        self._listed_group, self._listed_order = group, order
        self.items = state.in_order(group.jobs) if group else []
        listed = enumerate(map(state.tree_job, self.items))
        same = (index for index, each in listed if each and chosen and each.location == chosen.location)
        self.index = next(same, 0) if self.index or (is_focused and not state.shows_board) else 0

    def lay_out_for(self, marks: Mapping[Path, int], width: int) -> None:
        """`marks` counts the marked lines of each job that has any, by the key of its location."""
        self.lay_out(partial(_job_columns, self._state, self.items, marks, self.palette), width, *marks.items())


def _cause_columns(state: TriageState, history: History, palette: Palette, width: int) -> TableLayout[JobGroup]:
    """The columns of causes. Dates and codes have columns only where the titles leave room."""
    text, muted = palette["text"], palette["muted"]
    is_crowded = width < _WIDE and bool(history.baseline or history.incidents)

    def glyph(group: JobGroup) -> Piece:
        if group.cause:
            return group_glyph(group), palette["accent" if group.counted else "cause"]
        worst = next((job for job in group.jobs if job.stalled), group.jobs[0]) if group.jobs else None
        return (verdict.glyph(worst), palette.of_job(worst)) if worst else ("–", muted)

    def before(group: JobGroup) -> str:
        jobs = state.jobs_in_baseline(group, history)
        if jobs is None:
            return ""
        return f"{jobs:,}" if jobs else "new"

    def status(group: JobGroup) -> str:
        incident = state.incident_of(group, history)
        return incident.status if incident else ""

    columns: list[Column[JobGroup]] = [
        Column(
            "jobs", lambda group: f"{len(group.jobs):,}" if group.jobs else "gone", palette["strong"], is_number=True
        ),
        Column("before", before, lambda group: palette["warning"] if before(group) == "new" else muted, is_number=True),
        Column("cause", group_title, lambda group: text if group.cause else muted, is_title=True),
        Column("code", _commonest_code, text, drop_order=4),
        Column("hours", lambda group: formatting.hours(sum(group.losses)), text, int(is_crowded), is_number=True),
        Column("whose", _owner, palette["consequence"], drop_order=1 if is_crowded else 0),
        Column("status", status, palette["warning"]),
        Column("still", _unended, palette["warning"]),
        Column("first seen", lambda group: _clock(group.times[:1]), muted, drop_order=5),
        Column("last seen", lambda group: _clock(group.times[-1:]), muted, drop_order=3),
        *_histogram_column(state, palette, width),
    ]
    return TableLayout(glyph, columns, state.groups, width)


def _value_columns(by: Dimension, groups: Sequence[JobGroup], palette: Palette, width: int) -> TableLayout[JobGroup]:
    def glyph(group: JobGroup) -> Piece:
        if group.tally and group.tally.warning:
            return verdict.WARNING_GLYPH, palette["cause"]
        return " ", palette["text"]

    def for_group(column: TextColumn[ValueTally]) -> Column[JobGroup]:
        return Column(
            column.heading,
            lambda group: column.text(group.tally) if group.tally else "",
            lambda group: palette["cause" if group.tally and group.tally.warning else "text"],
            max_width=_LONGEST_FACT,
            is_number=column.is_number,
        )

    return TableLayout(glyph, list(map(for_group, value_columns(by))), groups, width)


def _histogram_column(state: TriageState, palette: Palette, width: int) -> Iterator[Column[JobGroup]]:
    """The column of bars for when jobs ended, under its time axis. There is none for too few or too close times."""
    span = state.triage.span
    if not span or span[1] - span[0] < _SHORTEST_SPAN or all(len(group.times) < 2 for group in state.groups):
        return
    days = [formatting.clock(time, "%m-%d") for time in span]
    first, last = days if days[0] != days[1] else (formatting.clock(time, "%H:%M") for time in span)
    count = max(_FEWEST_BARS, (width - 54) // 3)
    histograms, room = Histograms(state.groups, span, count), count - len(first) - len(last) - 3
    heading = f"{first} {' when ' if room >= _ROOM_FOR_WHEN else '':─^{room}}▸ {last}"

    def render(group: JobGroup, _width: int) -> Text:
        return styled(*((bar, palette["border" if bar == NO_BAR else "accent"]) for bar in histograms.of(group)))

    yield Column(heading, lambda group: histograms.of(group).rstrip(), palette["accent"], drop_order=2, render=render)


def _job_columns(
    state: TriageState, jobs: Sequence[Job], marks: Mapping[Path, int], palette: Palette, width: int
) -> TableLayout[Job]:
    """The columns of one group's jobs, with one for each fact that any of them has."""
    longest_name = _SHORT_NAME if state.shows_board and width < _WIDE_BOARD else max(21, width // 3)
    shortened = numbered_apart(formatting.shorten(state.triage.name_of(job), longest_name) for job in jobs)
    names = dict(zip(map(id, jobs), shortened, strict=True))

    text, muted, heading = palette["text"], palette["muted"], state.heading_of

    def mark_count(job: Job) -> str:
        listed = state.tree_job(job) if marks else None
        return str(marks.get(listed.location.key, "")) if listed else ""

    def fact_column(name: str) -> Column[Job]:
        return Column(heading(name), lambda job: job.facts.get(name, ""), text, drop_order=1, max_width=_LONGEST_FACT)

    describe = partial(job_details, names_cause=state.by is not None)
    details = Column(heading("details"), describe, muted, 0 if width >= _WIDE else 2, max_width=_DETAILS_WIDTH)
    matching_line = Column[Job](
        "matching line",
        lambda job: job.matches[-1].text if job.matches else "",
        text,
        max_width=2 * _DETAILS_WIDTH,
        render=partial(_matching_line, state, palette),
    )
    has_matches = any(job.matches for job in jobs)
    columns: list[Column[Job]] = [
        Column(heading("id"), lambda job: names[id(job)], text),
        Column("marks", mark_count, palette["mark"], is_number=True),
        Column(heading("time"), job_time, muted),
        Column(heading("status"), verdict.status, text, drop_order=3),
        Column(heading("tries"), lambda job: str(job.tries or ""), text, drop_order=4, is_number=True),
        *map(fact_column, state.FACT_COLUMNS),
        matching_line if has_matches else details,
    ]
    if state.shows_board:
        *board, last_line = board_columns(heading, palette, width)
        columns = [*columns[:2], *board, matching_line if has_matches else last_line]
    sorted_by = heading(state.sort_column)
    columns = [replace(column, drop_order=0) if column.heading == sorted_by else column for column in columns]
    return TableLayout(lambda job: (verdict.glyph(job), palette.of_job(job)), columns, jobs, width)


def _matching_line(state: TriageState, palette: Palette, job: Job, width: int) -> Text:
    """The line by which a job was last selected, without as many of its first words as would hide the match."""
    if not job.matches:
        return styled((job_details(job), palette["muted"]))
    place, logged = job.matches[-1]
    line = verdict.as_displayed(logged).lstrip()
    citation = f"{formatting.shorten(job.cite(place), _LONGEST_FACT)}  " if width >= 3 * _DETAILS_WIDTH else ""
    match_start = min((start for start, _ in state.match_spans(line)), default=0)
    hidden = min(match_start, min(len(line), match_start + _WIDTH_FROM_MATCH) + len(citation) + 1 - width)
    if hidden > 0:
        line = "…" + line[line.find(" ", hidden, match_start) + 1 or hidden :]
    text = styled((line[:width], palette["text"]))
    highlight_spans(text, state.match_spans(text.plain), palette["match"])
    return styled((citation, palette["muted"])) + text


def _unended(group: JobGroup) -> str:
    """How many of a group's jobs are running and how many have stalled, as far as its title does not say."""
    return ", ".join(f"{len(jobs):,} {word}" for word, jobs in group.unended.items() if word != group.title.lower())


def _owner(group: JobGroup) -> str:
    return group.cause.blamed if group.cause and not group.counted else ""


def _commonest_code(group: JobGroup) -> str:
    """The error code that most of a group's jobs have. In a tie, the code that comes last in their lines wins."""
    commonest = max(reversed(group.codes), key=group.codes.__getitem__, default="")
    return commonest.removeprefix("code ")


def _clock(times: Sequence[float]) -> str:
    return formatting.clock(times[0]) if times else ""
