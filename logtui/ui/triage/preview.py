"""The triage screen's preview of one job: the lines that show why it failed, among those around them."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from rich.text import Text
from textual.geometry import Size

from logtui.jobs.log_file import LogFile
from logtui.model import Cause, Job, LineRef, Quote
from logtui.reports import verdict
from logtui.reports.document import CauseBlock, CitedLine, VerdictDocument
from logtui.sources.pipe import STANDARD_INPUT
from logtui.support import formatting
from logtui.ui.fitting import abbreviated, wrapped
from logtui.ui.strips import to_strip
from logtui.ui.styled_text import highlight_spans, styled
from logtui.ui.themes import Palette
from logtui.ui.widgets.canvas import Canvas
from logtui.ui.widgets.columns import width_of
from logtui.ui.widgets.frame import Frame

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
    """The lines that are to fill the preview: those around the job's match or cause, or else its newest."""
    own_logs = {log.name: log for log in logs if log.only is None}
    for place in [*(match.place for match in reversed(job.matches)), *([cause.place] if cause else [])]:
        if place.log in own_logs:
            return ExcerptRequest(job, own_logs[place.log], place.line)
    newest = job.last_line or job.main
    main = own_logs.get(newest.log) if newest else None
    log = main or next(iter(own_logs.values()), None)
    return ExcerptRequest(job, log, None) if log else None


class JobPreview(Canvas):
    """A job's particulars and evidence in a frame. Any room that is left shows the lines nearby."""

    def draw(
        self, job: Job, cause: Cause | None, nearby: Sequence[Quote], find_matches: SpanFinder, size: Size
    ) -> None:
        """Fill this size. `nearby` are the lines that `excerpt_request` asked for, the nearest first."""
        palette, width, height = self.palette, size.width - 3, size.height - 2
        frame = Frame(size.width, palette, is_focused=False)
        title = styled((job.id, palette["strong"]), (" evidence" if cause else " log", palette["muted"]))
        path = styled(("" if job.path == STANDARD_INPUT else formatting.from_here(job.path), palette["muted"]))
        story = [abbreviated(line, width) for line in _story(job, cause, palette) if height >= _ROOMY_HEIGHT]
        rows = self._rows(job, cause, nearby, find_matches, Size(width, height - len(story)))
        inside = frame.rows([to_strip(row) for row in (*story, *rows)], height)
        self.show([frame.top(title), *inside, frame.bottom(right=path)])

    def _rows(
        self, job: Job, cause: Cause | None, nearby: Sequence[Quote], find_matches: SpanFinder, size: Size
    ) -> list[Text]:
        """The rows that fit, in the logs' order. Room goes to the evidence, then its wrapping, then the rest."""
        palette, (width, height) = self.palette, size
        evidence = _evidence(job, cause)[:height]
        cited = {line.place for line in evidence}
        context = [CitedLine(job, quote) for quote in [each for each in nearby if each.place not in cited][:height]]
        gutter = width_of(formatting.shorten(line.citation, _LONGEST_CITATION) for line in (*evidence, *context))
        rows: dict[LineRef, list[Text]] = {}
        spare, room = height, width - gutter - 4
        for index, line in enumerate((*evidence, *context)):
            if spare <= 0:
                break
            glyph, style = line.glyph, palette[line.role or "text"]
            # Each line of the evidence is to have a row, once the first, which says most, is whole.
            max_rows = min(_MAX_ROWS_OF_LINE, spare - (len(evidence) - index - 1 if index else 0))
            if line.place not in cited:
                style, max_rows = palette["muted"], 1
            elif line.role and cause is not job.cause:
                glyph, style = verdict.COUNTED_GLYPH, palette["accent"]
            text = styled((line.indented_text[:_MAX_LINE_CHARACTERS], style))
            matches = list(find_matches(text.plain))
            highlight_spans(text, matches, palette["match"])
            first, *rest = (
                wrapped(text, room, max_rows, keep=matches) if max_rows > 1 else [abbreviated(text, room, matches)]
            )
            spare -= 1 + len(rest)
            citation = formatting.shorten(line.citation, _LONGEST_CITATION)
            start = styled((f" {citation:>{gutter}} ", palette["muted"]), (f"{glyph} ", style))
            rows[line.place] = [start + first, *(Text(" " * start.cell_len) + row for row in rest)]
        logs = list(dict.fromkeys(place.log for place in (*(quote.place for quote in job.lead_up), *rows)))
        return [row for at in sorted(rows, key=lambda place: (logs.index(place.log), place.line)) for row in rows[at]]


def _story(job: Job, cause: Cause | None, palette: Palette) -> list[Text]:
    """What sets the job apart from the others of its group: its cause's details and qualifiers, and its episode."""
    document = VerdictDocument(job)
    qualifiers = document.qualifiers()._replace(blame="").stated() if cause is job.cause else []
    story = ", ".join(filter(None, [cause.detail[:300] if cause else document.headline(), *qualifiers]))
    lines = ((story, "text"), (document.episode(), "muted"))
    return [styled((f" {words}", palette[style])) for words, style in lines if words]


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
