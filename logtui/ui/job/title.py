"""The words of the job screen's title bar."""

import time
from typing import TYPE_CHECKING

from rich.style import Style
from rich.text import Text

from logtui.jobs.snapshot import JobSnapshot
from logtui.reports import verdict
from logtui.support import formatting
from logtui.systems.registry import FALLBACK
from logtui.ui.styled_text import progress_bar, styled
from logtui.ui.themes import Palette

if TYPE_CHECKING:
    from logtui.ui.panes.state import JobViewState

_PROGRESS_BAR_BYTES = 1 << 24
"""The size of job above which folding and searching take long enough to show their progress."""
_LONGEST_USUAL_ID = 21


def job_title(snapshot: JobSnapshot, palette: Palette, width: int) -> Text:
    """The job's id, and once there is a verdict its status and as many of its particulars as fit."""
    job = snapshot.job
    title = styled((f" {formatting.shorten(job.id, max(_LONGEST_USUAL_ID, width // 3))}  ", palette["strong"]))
    if not snapshot.has_verdict:
        return title
    title += styled((f" {verdict.status(job)} ", palette.outcome(job.outcome) + Style(bold=True, reverse=True)))
    system, length = "" if job.system == FALLBACK.name else job.system, verdict.length(job, time.time())
    place = " on ".join(filter(None, [system, job.machine]))
    choices = (place, *length), (place, *length[:1]), (system, *length[:1]), (system,)
    forms = ("  " + ", ".join(filter(None, parts)) for parts in choices)
    return title + styled((next((form for form in forms if title.cell_len + len(form) < width), ""), palette["muted"]))


def activity(state: "JobViewState", palette: Palette) -> Text:
    """A progress bar, or a word on following."""
    session, snapshot = state.session, state.session.snapshot
    total = snapshot.total_bytes
    if not snapshot.has_verdict:
        return progress_bar(f"reading {formatting.size(total)}", snapshot.bytes_read / max(1, total), palette)
    progress = min((view.progress for view in session.task.views), default=1.0)
    if progress < 0.99 and total > _PROGRESS_BAR_BYTES:
        is_searching = state.display_options.query or state.filters
        return progress_bar("searching" if is_searching else "folding", progress, palette)
    if state.lines_when_paused is not None:
        new = state.lines_read - state.lines_when_paused
        news = f" · {formatting.count(new, 'new line')}" if new > 0 else ""
        return styled((f"paused{news} ", palette["warning"]))
    return styled(("● following " if state.is_following else "", palette["key"]))
