"""The triage screen's preview of one job: the lines that show why it failed, among those around them."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from rich.text import Text

from logtui.jobs.log_file import LogFile
from logtui.model import Cause, Job, LineRef, Quote, Role
from logtui.reports import verdict
from logtui.sources.pipe import STANDARD_INPUT
from logtui.support import formatting
from logtui.ui.fitting import abbreviated, wrapped
from logtui.ui.styled_text import highlight_spans, styled, titled_line, to_strip
from logtui.ui.themes import Palette
from logtui.ui.widgets.canvas import Canvas
from logtui.ui.widgets.table import width_of

_LONGEST_CITATION = 32
_MAX_ROWS_OF_LINE = 3
_MAX_LINE_CHARACTERS = 1000
_ROOMY_HEIGHT = 8

SpanFinder = Callable[[str], Iterable[tuple[int, int]]]
"""A function that gives the start and end of each match in a line."""


class _Line(NamedTuple):
    """A line of the preview, before it is fitted to the width."""

    quote: Quote
    style: str
    glyph: str = " "


class ExcerptRequest(NamedTuple):
    """The lines that a preview is to show."""

    job: Job
    """The job as it is now. Once it has changed, the lines are read again."""
    log: LogFile
    line: int | None
    """The line in their middle, or None for the log's end."""


def excerpt_request(job: Job, cause: Cause | None, logs: Sequence[LogFile]) -> ExcerptRequest | None:
    """The lines that are to fill the preview: those around the job's match or cause, or else its main log's last."""
    own_logs = {log.name: log for log in logs if log.only is None}
    for place in [*(match.place for match in reversed(job.matches)), *([cause.place] if cause else [])]:
        if place.log in own_logs:
            return ExcerptRequest(job, own_logs[place.log], place.line)
    main = own_logs.get(job.main.log) if job.main else None
    log = main or next(iter(own_logs.values()), None)
    return ExcerptRequest(job, log, None) if log else None


class JobPreview(Canvas):
    """A job's name and story above its evidence, which is filled up with the lines nearby."""

    def draw(
        self, job: Job, cause: Cause | None, nearby: Sequence[Quote], find_matches: SpanFinder, height: int
    ) -> None:
        """Fill `height` rows. `nearby` are the lines that `excerpt_request` asked for, the nearest first."""
        palette, width = self.palette, self.app.size.width
        path = "" if job.path == STANDARD_INPUT else f"  {job.path}"
        title = styled(("evidence" if cause else "log", palette["muted"]), (path, palette["muted"]))
        story = wrapped(_story(job, cause, palette), width, 2, indent=1, keep=[(0, len(job.id))])
        story = story if height >= _ROOMY_HEIGHT else []
        rows = _rows(job, _evidence(job, cause), nearby, find_matches, palette, width, height - 1 - len(story))
        self.show([titled_line(title, width, palette["border"]), *map(to_strip, [*story, *rows])])


def _story(job: Job, cause: Cause | None, palette: Palette) -> Text:
    """What is particular to the job: its cause's details and how often that came, and its last episode."""
    phrases = [cause.detail[:300] if cause else verdict.headline(job)]
    if cause is job.cause:
        phrases += verdict.qualifiers(job)
    phrases += [f"{episode.name}: {episode.summary}" for episode in job.episodes[-1:]]
    story = "".join(f" · {phrase}" for phrase in phrases if phrase)
    return styled((f" {job.id}", palette["strong"]), (story, palette["text"]))


def _evidence(job: Job, cause: Cause | None) -> list[_Line]:
    """The job's matching lines and its cause's, the most important first."""
    lines = {}
    if cause and cause is job.cause:
        for role, quote in sorted(verdict.evidence(job, cause), key=lambda line: line[0] is not Role.CAUSE):
            lines[quote.place] = _Line(quote, role, role.glyph) if role else _Line(quote, "text")
    elif cause:
        lines[cause.place] = _Line(Quote(cause.place, cause.text), "accent", verdict.COUNTED_GLYPH)
    matches = [lines.pop(match.place, _Line(match, "text")) for match in job.matches]
    return [*matches, *lines.values()]


def _rows(
    job: Job,
    evidence: Sequence[_Line],
    nearby: Sequence[Quote],
    find_matches: SpanFinder,
    palette: Palette,
    width: int,
    height: int,
) -> list[Text]:
    """At most `height` rows, in the logs' order. Room goes to the evidence, then its wrapping, then the rest."""
    evidence = evidence[:height]
    cited = {line.quote.place for line in evidence}
    context = [_Line(quote, "muted") for quote in nearby if quote.place not in cited][:height]
    citations = {
        line.quote.place: formatting.shorten(job.cite(line.quote.place), _LONGEST_CITATION)
        for line in (*evidence, *context)
    }
    gutter = width_of(citations.values())
    rows: dict[LineRef, list[Text]] = {}
    spare = height - len(evidence)
    for (place, logged), style, glyph in (*evidence, *context):
        if place not in cited:
            if not spare:
                break
            spare -= 1
        text = styled((verdict.quoted_in_block(logged)[:_MAX_LINE_CHARACTERS], palette[style]))
        matches = list(find_matches(text.plain))
        highlight_spans(text, matches, palette["match"])
        max_rows, room = min(_MAX_ROWS_OF_LINE, 1 + spare) if place in cited else 1, width - gutter - 4
        first, *rest = (
            wrapped(text, room, max_rows, keep=matches) if max_rows > 1 else [abbreviated(text, room, matches)]
        )
        spare -= len(rest)
        start = styled((f" {citations[place]:>{gutter}} ", palette["muted"]), (f"{glyph} ", palette[style]))
        rows[place] = [start + first, *(Text(" " * start.cell_len) + row for row in rest)]
    logs = list(dict.fromkeys(place.log for place in (*(quote.place for quote in job.lead_up), *rows)))
    return [row for place in sorted(rows, key=lambda place: (logs.index(place.log), place.line)) for row in rows[place]]
