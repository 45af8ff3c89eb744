"""The columns of the triage screen's two tables, of causes and of jobs, and the words between them."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from rich.text import Text

from logtui import formatting
from logtui.jobs.job_names import numbered_apart
from logtui.jobs.triage import JobGroup
from logtui.model import Job
from logtui.reports import verdict
from logtui.reports.histogram import Histograms
from logtui.reports.history import History
from logtui.reports.tree_summary import code_phrases, group_glyph, group_remark, group_title, seen_period
from logtui.ui.styled_text import Piece, highlight_spans, styled
from logtui.ui.themes import Palette
from logtui.ui.triage_state import TriageState, job_details, job_time
from logtui.ui.widgets.table import Column, Table, title_column, width_of

_WIDE = 120
_LONGEST_FACT = 32
_DETAILS_WIDTH = 24
"""The least room that is kept for a job's details, or twice that for its matching line."""
_CHARACTERS_BEFORE_MATCH = 40


def cause_table(state: TriageState, history: History, palette: Palette, width: int) -> Table[JobGroup]:
    """The table of causes. Dates and codes have columns only where the titles leave room."""
    groups = state.groups
    histograms = Histograms(groups, state.triage.span, 16 if width >= _WIDE else 10)

    def glyph(group: JobGroup) -> Piece:
        if group.cause or not group.jobs:
            return group_glyph(group), palette["accent" if group.counted_lines else "cause" if group.jobs else "muted"]
        return group_glyph(group), palette.outcome(group.jobs[0].outcome)

    def column(heading: str, text: Callable[[JobGroup], str], style: str, drop_order: int = 0) -> Column[JobGroup]:
        return Column(heading, lambda group: (text(group), palette[style]), width_of(map(text, groups)), drop_order)

    def baseline_cell(group: JobGroup) -> Piece:
        before = state.jobs_in_baseline(group, history)
        return ("new", palette["warning"]) if before == 0 else (f"{before:,}" if before else "", palette["muted"])

    def status(group: JobGroup) -> str:
        incident = history.incidents.get(group.cause.key) if group.cause else None
        return incident.status if incident else ""

    columns = [
        column("jobs", lambda group: f"{len(group.jobs):,}", "strong")._replace(is_number=True),
        *([Column("before", baseline_cell, len("10,000"), is_number=True)] if history.baseline else []),
        title_column(lambda group: (group_title(group), palette["text" if group.cause else "muted"]), groups, width),
        column("code", _commonest_code, "text", drop_order=2),
        column("whose", lambda group: group.cause.blamed if group.cause else "", "consequence"),
        column("status", status, "warning"),
        column("first seen", lambda group: _clock(group.times[:1]), "muted", drop_order=3),
        column("last seen", lambda group: _clock(group.times[-1:]), "muted", drop_order=1),
        column(f"█ = {histograms.full_bar:,}", lambda group: histograms.of(group).rstrip(), "accent"),
    ]
    return Table(glyph, [each for each in columns if each.width], width)


def cause_description(state: TriageState, group: JobGroup, history: History, palette: Palette) -> list[Text]:
    """What a group's row has no room for: its whole title, its past, what its jobs share, and the advice."""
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
            ("Try: ", group.cause.advice, "text"),
        ]
        lines += [
            styled((f" {label}", palette["muted"]), (text, palette[style])) for label, text, style in paragraphs if text
        ]
    return lines


def job_table(
    state: TriageState, jobs: Sequence[Job], marks: Mapping[Path, int], palette: Palette, width: int
) -> Table[Job]:
    """The table of one group's jobs, with a column for each fact that any has. `marks` counts by location."""
    longest_name = max(21, width // 3)
    shortened = numbered_apart(formatting.shorten(state.triage.name_of(job), longest_name) for job in jobs)
    names = dict(zip(map(id, jobs), shortened, strict=True))

    def column(name: str, text: Callable[[Job], str], style: str, drop_order: int = 0) -> Column[Job]:
        return Column(
            state.heading_of(name), lambda job: (text(job), palette[style]), width_of(map(text, jobs)), drop_order
        )

    def fact_column(name: str) -> Column[Job]:
        return column(
            name, lambda job: formatting.shorten(job.facts.get(name, ""), _LONGEST_FACT), "text", drop_order=1
        )

    def mark_count(job: Job) -> str:
        listed = state.tree_job(job)
        return str(marks.get(listed.location.key, "")) if listed and marks else ""

    has_matches = any(job.matches for job in jobs)
    details_width = _DETAILS_WIDTH if any(map(job_details, jobs)) else 0
    columns = [
        column("id", lambda job: names[id(job)], "text"),
        column("marks", mark_count, "mark")._replace(is_number=True),
        column("time", job_time, "muted"),
        column("status", verdict.status, "text", drop_order=3),
        column("tries", lambda job: str(len(job.attempts) or ""), "text", drop_order=4)._replace(is_number=True),
        *map(fact_column, state.FACT_COLUMNS),
        Column[Job](
            "matching line" if has_matches else state.heading_of("details"),
            lambda job: _matching_line(job, state, palette) if job.matches else (job_details(job), palette["muted"]),
            2 * _DETAILS_WIDTH if has_matches else details_width,
            drop_order=0 if has_matches or width >= _WIDE else 2,
        ),
    ]
    return Table(
        lambda job: (verdict.glyph(job), palette.outcome(job.outcome)), [each for each in columns if each.width], width
    )


def _matching_line(job: Job, state: TriageState, palette: Palette) -> Text:
    """The line by which a job was last selected, from shortly before the match."""
    place, line = job.matches[-1]
    line = verdict.quoted(line)
    first_match = min((start for start, _ in state.match_spans(line)), default=0)
    start = max(0, first_match - _CHARACTERS_BEFORE_MATCH)
    text = styled((("…" if start else "") + line[start : start + 300], palette["text"]))
    highlight_spans(text, state.match_spans(text.plain), palette["match"])
    return text + styled((f"  {job.cite(place)}", palette["muted"]))


def _commonest_code(group: JobGroup) -> str:
    """The number or symbol of the code that most of a group's jobs have. Of several, the last in their lines."""
    commonest = max(reversed(group.codes), key=group.codes.__getitem__, default="")
    return commonest.rpartition(" ")[2]


def _clock(times: Sequence[float]) -> str:
    return formatting.clock(times[0]) if times else ""
