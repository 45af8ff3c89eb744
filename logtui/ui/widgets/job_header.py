"""The verdict, above the panes."""

import time
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import groupby

from rich.text import Text

from logtui import formatting
from logtui.model import Job, Outcome, Phase, TimelineActivity, TimelinePoint
from logtui.reports import verdict
from logtui.ui.themes import Palette
from logtui.ui.widgets.canvas import fitted, spread, styled, wrapped

_QUIET_SECONDS = 900
_ROOMY_HEIGHT = 32
_CELLS = {
    TimelineActivity.WORKING: ("━", "success"),
    TimelineActivity.WAITING: ("▒", "warning"),
    TimelineActivity.FAILED: ("✖", "cause"),
    TimelineActivity.DONE: ("✔", "success"),
}


def title_line(job: Job, state: Text, palette: Palette, width: int) -> Text:
    focus = job.focus
    episode = job.episodes[focus.episode] if focus and focus.episode is not None else None
    episode = job.episodes[-1] if job.episodes and job.episodes[-1].start else episode
    title = styled(
        (f" {formatting.shorten(job.id, max(21, width // 3))}  ", palette["strong"]),
        (verdict.status(job), palette.outcome(job.outcome)),
        (f"  {episode.name}: {episode.story}" if episode else f"  {job.system}", palette["muted"]),
    )
    return spread(title, state, width)


def verdict_lines(job: Job, phase_began: float | None, palette: Palette, width: int, height: int) -> Iterator[Text]:
    cause, most = job.cause, 2 if height >= _ROOMY_HEIGHT else 1
    if job.phase:
        yield fitted(styled((f" ● {phase_words(job.phase, phase_began)}", palette["key"])), width)
    style = palette["cause" if job.outcome is Outcome.FAILED else "warning"] if cause else palette.outcome(job.outcome)
    headline = styled((f" {verdict.glyph(job)} {formatting.shorten(verdict.headline(job), 400)}", style))
    qualifiers = verdict.qualifiers(job)
    for spare in ("probably the ", "'s fault") if cause and cause.known else ():
        if headline.cell_len + len(" · ".join(["", *qualifiers])) > width:
            qualifiers[-1] = qualifiers[-1].replace(spare, "")
    if cause or not job.phase:
        yield from wrapped(headline + styled((" · ".join(["", *qualifiers]), palette["text"])), width, 2, indent=3)
    if cause:
        where = formatting.shorten(job.cite(cause.place), 60)
        detail = styled(
            (f"   {where}", palette["accent"]), (f" · {cause.detail[:600]}" * bool(cause.detail), palette["text"])
        )
        yield from wrapped(detail, width, 2, indent=3)
        if cause.advice:
            advice = styled(("   Try: ", palette["muted"]), (cause.advice, palette["text"]))
            lines = wrapped(advice, width, indent=3)
            yield from lines[: most - 1]
            if len(lines) > most:
                yield spread(Text("").join(lines[most - 1 :]), styled(("more: i ", palette["muted"])), width)
            else:
                yield from lines[most - 1 :]
    others = [
        f"{other.title} · {job.cite(other.place)}" + f" · {other.detail}" * bool(other.detail)
        for other in job.other_causes
    ]
    yield from _asides("✖ Also:", others, "consequence", palette, width, most)
    yield from _asides("Note:", job.notes, "warning", palette, width, most)


def _asides(label: str, texts: Sequence[str], style: str, palette: Palette, width: int, most: int) -> Iterator[Text]:
    for number, text in enumerate(texts[:most], 1):
        more = f"+{len(texts) - most} more: i " if number == most < len(texts) else ""
        yield spread(
            styled(
                (f"{label:>8} "[-len(label) - (2 if "✖" in label else 4) :], palette[style]),
                (text[:600], palette[style]),
            ),
            styled((more, palette["muted"])),
            width,
        )


def phase_words(phase: Phase, began: float | None) -> str:
    """`began` is by this machine's clock if the change was seen, as the log's zone may not be UTC."""
    since = began or phase.since
    seconds = time.time() - since if since else -1
    text = phase.if_quiet if phase.if_quiet and seconds > _QUIET_SECONDS else phase.text
    return f"{text} · for {formatting.duration(int(seconds))}" if seconds >= 0 else text


class Timeline:
    """The job's life on one line."""

    def __init__(self, job: Job, width: int) -> None:
        self._moments = sorted(job.timeline, key=lambda moment: moment.time)
        self._times = [moment.time for moment in self._moments]
        self._start, self._end = self._times[0], max(self._times[-1], job.time or 0)
        is_long = formatting.clock(self._start, "%F") != formatting.clock(self._end, "%F")
        pattern = "%m-%d %H:%M" if is_long else "%H:%M:%S" if self._end - self._start < 600 else "%H:%M"
        self._labels = f" {formatting.clock(self._start, pattern)} ", f" {formatting.clock(self._end, pattern)}"
        self._cells = max(1, width - 2 * len(self._labels[0]))

    def moment_at(self, column: int) -> TimelinePoint:
        """A float may be far shorter than one cell, so whatever is not plain work wins the cell."""
        cell = max(0, min(column - len(self._labels[0]), self._cells - 1))
        span = (self._end - self._start) / self._cells
        first = max(0, bisect_right(self._times, self._start + cell * span) - 1)
        if cell == self._cells - 1:
            return self._moments[-1]
        within = self._moments[first : max(first + 1, bisect_right(self._times, self._start + (cell + 1) * span))]
        lasting = [moment for moment in within if moment is not self._moments[-1]] or within
        return next((moment for moment in lasting if moment.activity is not TimelineActivity.WORKING), lasting[0])

    def text(self, palette: Palette) -> Text:
        left, right = self._labels
        cells = [_CELLS[self.moment_at(len(left) + cell).activity] for cell in range(self._cells)]
        cells = [
            ("─", "border") if glyph in "✖✔" and index < len(cells) - 1 else (glyph, style)
            for index, (glyph, style) in enumerate(cells)
        ]
        return styled(
            (left, palette["muted"]),
            *(
                ("".join(glyph for glyph, _ in run), palette[style])
                for style, run in groupby(cells, key=lambda cell: cell[1])
            ),
            (right, palette["muted"]),
        )
