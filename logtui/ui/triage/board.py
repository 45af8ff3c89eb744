"""The board: the columns and the order of a tree's running jobs."""

import time
from collections.abc import Callable, Mapping

from rich.style import Style

from logtui.model import Job
from logtui.reports import verdict
from logtui.support import formatting
from logtui.support.clock import seconds_between
from logtui.ui.themes import Palette
from logtui.ui.widgets.columns import Column

WORST_FIRST = "worst first"
_USUAL_PHASE_WIDTH = 23
_LONGEST_MACHINE = 28
_LAST_LINE_WIDTHS = 12, 28
"""The least room that the last line gets on a narrow screen, and on any other."""
_NARROW = 100


def _is_silent(job: Job) -> bool:
    return bool(job.stalled) and not job.is_live


def _phase(job: Job) -> str:
    """What a job is doing. One whose logs do not say is on the board because it has been seen to write."""
    doing = job.phase.text if job.phase else "quiet"
    return f"silent, {doing}" if _is_silent(job) else doing


def _since(job: Job) -> float | None:
    return job.last_active if _is_silent(job) else job.phase.since if job.phase else job.modified


def _gravity(job: Job) -> tuple[float, float, str]:
    """A sort key: stuck, in trouble, silent for days, waiting, at work, and last those that only write."""
    signs = (job.stalled and job.is_live, job.cause, job.stalled, job.phase and job.phase.patience, job.phase, True)
    return next(rank for rank, sign in enumerate(signs) if sign), _since(job) or 0, job.id


BOARD_ORDERS: Mapping[str, Callable[[Job], tuple[float | str, ...]]] = {
    WORST_FIRST: _gravity,
    "id": lambda job: (job.id,),
    "phase": lambda job: (_phase(job), job.id),
    "for": lambda job: (_since(job) or 0, job.id),
    "machine": lambda job: (job.machine, job.id),
}
"""The sort key of each order, by the heading of its column."""


def board_columns(heading: Callable[[str], str], palette: Palette, width: int) -> list[Column[Job]]:
    """The columns that follow a job's id. `heading` adds the arrow to the one that the rows are sorted by."""

    def style(job: Job) -> Style:
        if job.stalled:
            return palette["warning"] + Style(bold=True, reverse=job.is_live)
        return palette["warning" if job.cause else "key" if job.phase and job.phase.patience else "text"]

    def lasted(job: Job) -> str:
        since, now = _since(job), time.time()
        return formatting.short_duration(seconds_between(since, now) if _is_silent(job) else job.lasted(since, now))

    def usual(job: Job) -> str:
        return formatting.short_duration((job.phase and job.phase.usual_seconds) or None)

    def last_words(job: Job) -> str:
        return job.last_line.text if job.last_line else ""

    return [
        Column(heading("phase"), _phase, style, max_width=max(_USUAL_PHASE_WIDTH, width // 3 - 4)),
        Column(heading("for"), lasted, lambda job: style(job) + Style(reverse=False), is_number=True, ticks=True),
        Column("usually", usual, palette["muted"], drop_order=3, is_number=True),
        Column("at", verdict.position, palette["text"], drop_order=1),
        Column(
            heading("machine"),
            lambda job: job.facts.get("node") or job.instance_type,
            palette["text"],
            2,
            _LONGEST_MACHINE,
        ),
        Column("last line", last_words, palette["muted"], max_width=_LAST_LINE_WIDTHS[width >= _NARROW]),
    ]
