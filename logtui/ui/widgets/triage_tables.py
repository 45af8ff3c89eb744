"""The columns of the triage screen's two tables, of causes and of jobs, and the words between them."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from rich.text import Text

from logtui.fleet.job_names import numbered_apart
from logtui.fleet.triage import JobGroup
from logtui.model import Job
from logtui.reports import verdict
from logtui.reports.history import History
from logtui.reports.tree_summary import Histograms, code_phrases, group_glyph, group_remark, group_title, seen_period
from logtui.support import formatting
from logtui.ui.styled_text import Piece, highlight_spans, styled
from logtui.ui.themes import Palette
from logtui.ui.triage_state import TriageState, job_details, job_time
from logtui.ui.widgets.table import Column, TableLayout

_WIDE = 120
_LONGEST_FACT = 32
_DETAILS_WIDTH = 24
"""The room that is kept for a job's details, or twice that for its matching line."""
_WIDTH_FROM_MATCH = 24
"""How much of a matching line is kept in sight from the start of its match."""


def cause_table(state: TriageState, history: History, palette: Palette, width: int) -> TableLayout[JobGroup]:
    """The table of causes. Dates and codes have columns only where the titles leave room."""
    histograms = Histograms(state.groups, state.triage.span, 16 if width >= _WIDE else 10)
    text, muted = palette["text"], palette["muted"]
    is_crowded = width < _WIDE and bool(history.baseline or history.incidents)

    def glyph(group: JobGroup) -> Piece:
        if group.cause:
            return group_glyph(group), palette["accent" if group.counted else "cause"]
        return group_glyph(group), palette.outcome(group.jobs[0].outcome) if group.jobs else muted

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
        Column("code", _commonest_code, text, drop_order=2),
        Column("whose", _owner, palette["consequence"], drop_order=1 if is_crowded else 0),
        Column("status", status, palette["warning"]),
        Column("first seen", lambda group: _clock(group.times[:1]), muted, drop_order=3),
        Column("last seen", lambda group: _clock(group.times[-1:]), muted, drop_order=1),
        Column(f"█ = {histograms.full_bar:,}", lambda group: histograms.of(group).rstrip(), palette["accent"]),
    ]
    return TableLayout(glyph, columns, state.groups, width)


def cause_description(
    state: TriageState, group: JobGroup, history: History, palette: Palette, tip: str = ""
) -> list[Text]:
    """The paragraphs on a group: its whole title, its past, what its jobs share, and the advice.

    `tip` stands in for the advice on an error that no rule knows.
    """
    title = styled((f" {group_title(group)[:600]}", palette["strong"]))
    if not group.jobs:
        return [title + styled((" · gone: only the baseline has it", palette["muted"]))]
    remarks = [group_remark(group), *code_phrases(group), seen_period(group), group.cause.key if group.cause else ""]
    lines = [title + styled(("".join(f" · {remark}" for remark in remarks if remark), palette["muted"]))]
    if group.cause:
        past = list(history.remarks(group.cause, len(group.jobs)))
        notes = " · ".join(remark.text for remark in past if remark.is_note)
        paragraphs = [
            ("In common: ", " · ".join(state.in_common(group)), "warning"),
            ("", " · ".join(str(remark) for remark in past if not remark.is_note), "accent"),
            ("Note: ", notes, "mark"),
            ("Try: ", group.cause.advice or ("" if group.cause.known else tip), "text"),
        ]
        lines += [
            styled((f" {label}", palette["muted"]), (text, palette[style])) for label, text, style in paragraphs if text
        ]
    return lines


def job_table(
    state: TriageState, jobs: Sequence[Job], marks: Mapping[Path, int], palette: Palette, width: int
) -> TableLayout[Job]:
    """The table of one group's jobs, with a column for each fact that any has. `marks` counts by location."""
    longest_name = max(21, width // 3)
    shortened = numbered_apart(formatting.shorten(state.triage.name_of(job), longest_name) for job in jobs)
    names = dict(zip(map(id, jobs), shortened, strict=True))

    text, muted, heading = palette["text"], palette["muted"], state.heading_of

    def mark_count(job: Job) -> str:
        listed = state.tree_job(job) if marks else None
        return str(marks.get(listed.location.key, "")) if listed else ""

    def fact_column(name: str) -> Column[Job]:
        return Column(heading(name), lambda job: job.facts.get(name, ""), text, drop_order=1, max_width=_LONGEST_FACT)

    details = Column(heading("details"), job_details, muted, 0 if width >= _WIDE else 2, max_width=_DETAILS_WIDTH)
    matching_line = Column[Job](
        "matching line",
        lambda job: job.matches[-1].text if job.matches else "",
        text,
        max_width=2 * _DETAILS_WIDTH,
        render=partial(_matching_line, state, palette),
    )
    columns: list[Column[Job]] = [
        Column(heading("id"), lambda job: names[id(job)], text),
        Column("marks", mark_count, palette["mark"], is_number=True),
        Column(heading("time"), job_time, muted),
        Column(heading("status"), verdict.status, text, drop_order=3),
        Column(heading("tries"), lambda job: str(job.attempt_count or ""), text, drop_order=4, is_number=True),
        *map(fact_column, state.FACT_COLUMNS),
        matching_line if any(job.matches for job in jobs) else details,
    ]
    sorted_by = heading(state.sort_column)
    columns = [replace(column, drop_order=0) if column.heading == sorted_by else column for column in columns]
    return TableLayout(lambda job: (verdict.glyph(job), palette.outcome(job.outcome)), columns, jobs, width)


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


def _owner(group: JobGroup) -> str:
    return group.cause.blamed if group.cause and not group.counted else ""


def _commonest_code(group: JobGroup) -> str:
    """The error code that most of a group's jobs have. In a tie, the code that comes last in their lines wins."""
    commonest = max(reversed(group.codes), key=group.codes.__getitem__, default="")
    return commonest.removeprefix("code ")


def _clock(times: Sequence[float]) -> str:
    return formatting.clock(times[0]) if times else ""
