"""How the causes and the jobs look."""

from collections.abc import Iterator, Sequence

from rich.text import Text

from logtui import formatting
from logtui.jobs.triage import JobGroup, histogram
from logtui.model import Job
from logtui.reports import verdict
from logtui.reports.summary import seen
from logtui.ui.themes import Palette
from logtui.ui.triage_state import ORDERS, TriageState, details, when
from logtui.ui.widgets.canvas import fitted, styled, wrapped

ABOUT_LINES = 5
LONGEST_ID = 34
_WIDE = 120


def _title_width(width: int) -> int:
    return max(8, min(90, width - (74 if width >= _WIDE else 30)))


def cause_heads(palette: Palette, width: int) -> Text:
    dates = f"{'first seen':18}{'last seen':18}" if width >= _WIDE else ""
    return styled((f"jobs  {'cause':{_title_width(width)}} {'whose':9}{dates}over time", palette["muted"]))


def cause_row(group: JobGroup, span: tuple[float, float] | None, palette: Palette, width: int) -> Text:
    cause, job = group.cause, group.jobs[0]
    glyph = ("✖ ", palette["cause"]) if cause else (f"{job.outcome.glyph} ", palette.outcome(job.outcome))
    title = fitted(styled((group.title[:300], palette["text" if cause else "muted"])), _title_width(width))
    title.pad_right(_title_width(width) - title.cell_len)
    first, last = (formatting.clock(group.times[end]) if group.times else "" for end in (0, -1))
    rest = styled(
        (f" {cause.owner if cause else '':9}", palette["consequence"]),
        (f"{first:18}{last:18}" if width >= _WIDE else "", palette["muted"]),
        (histogram(group.times, span, 16 if width >= _WIDE else 10), palette["accent"]),
    )
    return styled((f"{len(group.jobs):>6,} ", palette["strong"]), glyph) + title + rest


def about(group: JobGroup, in_common: Sequence[str], palette: Palette, width: int) -> Iterator[Text]:
    """What the row above has no room for, in a few lines."""
    lines, room = described(group, in_common, palette, width), ABOUT_LINES
    yield styled(("─" * width, palette["border"]))
    for waiting, line in zip(range(len(lines) - 1, -1, -1), lines, strict=True):
        pieces = wrapped(line, width, min(2, room - waiting) if waiting else room, indent=1)
        room -= len(pieces)
        yield from pieces


def described(group: JobGroup, in_common: Sequence[str], palette: Palette, width: int) -> list[Text]:
    aside = seen(group) if width < _WIDE else verdict.blame(group.cause) if group.cause else ""
    lines = [styled((f" {group.title[:600]}", palette["strong"]), (aside and f" · {aside}", palette["muted"]))]
    if in_common:
        lines.append(styled((" In common: ", palette["muted"]), (" · ".join(in_common), palette["warning"])))
    if group.cause and group.cause.advice:
        lines.append(styled((" Try: ", palette["muted"]), (group.cause.advice, palette["text"])))
    return lines


def job_heads(state: TriageState, id_width: int, palette: Palette) -> Text:
    arrow = "↑" if state.is_reversed else "↓"
    columns = zip(ORDERS, (id_width + 2, 18, 17, 7, 1), strict=True)
    heads = ((name + arrow, width, "key") if name == state.order else (name, width, "muted") for name, width in columns)
    return styled(*((f"{head:{width}}", palette[style]) for head, width, style in heads))


def job_row(job: Job, id_width: int, palette: Palette) -> Text:
    return styled(
        (f" {verdict.glyph(job)} ", palette.outcome(job.outcome)),
        (f"{formatting.shorten(job.id, LONGEST_ID):{id_width}}  ", palette["text"]),
        (f"{when(job):18}", palette["muted"]),
        (f"{verdict.status(job):17}{len(job.attempts) or '':>5}  ", palette["text"]),
        (details(job)[:300], palette["muted"]),
    )
