"""The headings and rows of the triage screen's two tables, of causes and of jobs."""

from collections.abc import Iterator, Sequence

from rich.text import Text

from logtui import formatting
from logtui.jobs.triage import JobGroup, histogram
from logtui.model import Job
from logtui.reports import verdict
from logtui.reports.tree_summary import seen_period
from logtui.ui.styled_text import fitted, styled, wrapped
from logtui.ui.themes import Palette
from logtui.ui.triage_state import SORT_KEYS, TriageState, job_details, job_time

PREVIEW_LINES = 5
LONGEST_ID = 34
_WIDE = 120
"""The width from which the table of causes has columns for dates."""


def cause_headings(palette: Palette, width: int) -> Text:
    dates = f"{'first seen':18}{'last seen':18}" if width >= _WIDE else ""
    return styled((f"jobs  {'cause':{_title_width(width)}} {'whose':9}{dates}over time", palette["muted"]))


def cause_row(group: JobGroup, span: tuple[float, float] | None, palette: Palette, width: int) -> Text:
    """The row of one group of jobs. `span` is the first and last time of all jobs, which the histogram covers."""
    cause, job = group.surest_cause, group.jobs[0]
    glyph = ("✖ ", palette["cause"]) if cause else (f"{job.outcome.glyph} ", palette.outcome(job.outcome))
    words = verdict.guess_label(cause) + group.title[:300]
    title = fitted(styled((words, palette["text" if cause else "muted"])), _title_width(width))
    title.pad_right(_title_width(width) - title.cell_len)
    first, last = (formatting.clock(group.times[0]), formatting.clock(group.times[-1])) if group.times else ("", "")
    rest = styled(
        (f" {verdict.owner(cause) if cause else '':9}", palette["consequence"]),
        (f"{first:18}{last:18}" if width >= _WIDE else "", palette["muted"]),
        (histogram(group.times, span, 16 if width >= _WIDE else 10), palette["accent"]),
    )
    return styled((f"{len(group.jobs):>6,} ", palette["strong"]), glyph) + title + rest


def cause_description(group: JobGroup, in_common: Sequence[str], palette: Palette, width: int) -> list[Text]:
    """What a group's row has no room for: its whole title, what its jobs have in common, and the advice."""
    title = styled((f" {verdict.guess_label(group.surest_cause)}{group.title[:600]}", palette["strong"]))
    blame = verdict.blame(group.surest_cause) if group.surest_cause else ""
    remark = blame if width >= _WIDE else seen_period(group)
    lines = [title + styled((f" · {remark}" if remark else "", palette["muted"]))]
    if in_common:
        lines.append(styled((" In common: ", palette["muted"]), (" · ".join(in_common), palette["warning"])))
    if group.cause and group.cause.advice:
        lines.append(styled((" Try: ", palette["muted"]), (group.cause.advice, palette["text"])))
    return lines


def cause_preview(group: JobGroup, in_common: Sequence[str], palette: Palette, width: int) -> Iterator[Text]:
    """A group's description, cut to fit between the two tables. Each of its paragraphs gets at least a line."""
    paragraphs, room = cause_description(group, in_common, palette, width), PREVIEW_LINES
    yield styled(("─" * width, palette["border"]))
    for number, paragraph in enumerate(paragraphs, 1):
        still_to_come = len(paragraphs) - number
        lines = wrapped(paragraph, width, min(2, room - still_to_come) if still_to_come else room, indent=1)
        room -= len(lines)
        yield from lines


def job_headings(state: TriageState, id_width: int, palette: Palette) -> Text:
    arrow = "↑" if state.is_reversed else "↓"
    text = Text()
    for column, width in zip(SORT_KEYS, (id_width + 2, 18, 17, 7, 1), strict=True):
        if column == state.sort_column:
            text += styled((f"{column + arrow:{width}}", palette["key"]))
        else:
            text += styled((f"{column:{width}}", palette["muted"]))
    return text


def job_row(job: Job, id_width: int, palette: Palette) -> Text:
    return styled(
        (f" {verdict.glyph(job)} ", palette.outcome(job.outcome)),
        (f"{formatting.shorten(job.id, LONGEST_ID):{id_width}}  ", palette["text"]),
        (f"{job_time(job):18}", palette["muted"]),
        (f"{verdict.status(job):17}{len(job.attempts) or '':>5}  ", palette["text"]),
        (job_details(job)[:300], palette["muted"]),
    )


def _title_width(width: int) -> int:
    other_columns = 74 if width >= _WIDE else 30
    return max(8, min(90, width - other_columns))
