"""The triage screen's preview of one job: the lines that show why it failed, among those around them."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from rich.text import Text

from logtui.jobs.log_file import LogFile
from logtui.model import Cause, Job, LineRef, Quote
from logtui.reports import verdict
from logtui.reports.document import CauseBlock, CitedLine, VerdictDocument
from logtui.reports.spans import dotted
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
    """A job's name and particulars above its evidence. Any room that is left shows the lines nearby."""

    def draw(
        self, job: Job, cause: Cause | None, nearby: Sequence[Quote], find_matches: SpanFinder, height: int
    ) -> None:
        """Fill `height` rows. `nearby` are the lines that `excerpt_request` asked for, the nearest first."""
        palette, width = self.palette, self.app.size.width
        path = "" if job.path == STANDARD_INPUT else f"  {job.path}"
        title = styled(("evidence" if cause else "log", palette["muted"]), (path, palette["muted"]))
        story = wrapped(_story(job, cause, palette), width, 2, indent=1, keep=[(0, len(job.id))])
        story = story if height >= _ROOMY_HEIGHT else []
        rows = self._rows(job, cause, nearby, find_matches, height - 1 - len(story))
        self.show([titled_line(title, width, palette["border"]), *map(to_strip, [*story, *rows])])

    def _rows(
        self, job: Job, cause: Cause | None, nearby: Sequence[Quote], find_matches: SpanFinder, height: int
    ) -> list[Text]:
        """At most `height` rows, in the logs' order. Room goes to the evidence, then its wrapping, then the rest."""
        palette, evidence = self.palette, _evidence(job, cause)[:height]
        cited = {line.place for line in evidence}
        context = [CitedLine(job, quote) for quote in [each for each in nearby if each.place not in cited][:height]]
        gutter = width_of(formatting.shorten(line.citation, _LONGEST_CITATION) for line in (*evidence, *context))
        rows: dict[LineRef, list[Text]] = {}
        spare, room = height - len(evidence), self.app.size.width - gutter - 4
        for line in (*evidence, *context):
            glyph, style, max_rows = line.glyph, palette[line.role or "text"], min(_MAX_ROWS_OF_LINE, 1 + spare)
            if line.place not in cited:
                if not spare:
                    break
                style, max_rows, spare = palette["muted"], 1, spare - 1
            elif line.role and cause is not job.cause:
                glyph, style = verdict.COUNTED_GLYPH, palette["accent"]
            text = styled((line.indented_text[:_MAX_LINE_CHARACTERS], style))
            matches = list(find_matches(text.plain))
            highlight_spans(text, matches, palette["match"])
            first, *rest = (
                wrapped(text, room, max_rows, keep=matches) if max_rows > 1 else [abbreviated(text, room, matches)]
            )
            spare -= len(rest)
            citation = formatting.shorten(line.citation, _LONGEST_CITATION)
            start = styled((f" {citation:>{gutter}} ", palette["muted"]), (f"{glyph} ", style))
            rows[line.place] = [start + first, *(Text(" " * start.cell_len) + row for row in rest)]
        logs = list(dict.fromkeys(place.log for place in (*(quote.place for quote in job.lead_up), *rows)))
        return [row for at in sorted(rows, key=lambda place: (logs.index(place.log), place.line)) for row in rows[at]]


def _story(job: Job, cause: Cause | None, palette: Palette) -> Text:
    """What sets the job apart from the others of its group: its cause's details and qualifiers, and its episode."""
    document = VerdictDocument(job)
    qualifiers = document.qualifiers().stated() if cause is job.cause else []
    story = dotted(cause.detail[:300] if cause else document.headline(), *qualifiers, document.episode())
    return styled((f" {job.id}", palette["strong"]), (story and f" · {story}", palette["text"]))


def _evidence(job: Job, cause: Cause | None) -> list[CitedLine]:
    """The job's matching lines, then the line of the cause or the first counted line, then the cause's other lines."""
    lines = {}
    if cause:
        block = CauseBlock(job, cause)
        lines = {
            line.place: line
            for line in [block.line, *block.message(), *(block.evidence() if cause is job.cause else [])]
        }
    return [*(lines.pop(match.place, match) for match in VerdictDocument(job).matches()), *lines.values()]
