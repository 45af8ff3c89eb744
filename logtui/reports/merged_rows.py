"""A job's logs merged by time, as `--print` and a report show them."""

from collections.abc import Callable, Iterator
from itertools import chain, zip_longest

from logtui.reports.github_markdown import (
    MAX_LINE_CHARACTERS,
    MAX_OPEN_LOG_LINES,
    NO_LINE_PASSES,
    MarkdownWriter,
    byte_size,
    code_block,
    collapsible,
)
from logtui.reports.listing import FOLD_GLYPH, GAP_GLYPH
from logtui.support import formatting
from logtui.view.merged_view import MergedView
from logtui.view.rows import Row
from logtui.view.session import JobSession

_MAX_NAME_CHARACTERS = 40
_MARKUP_BYTES = 400
"""The allowance for what stands around the rows in a report."""


def merged_lines(session: JobSession) -> Iterator[str]:
    """Yield every row, behind its file and line."""
    view = session.finished_merged_view()
    width = _tag_width(view)
    for row in view.rows():
        yield from _row_lines(view, row, width, clean=str)


def merged_block(session: JobSession, writer: MarkdownWriter, max_bytes: int) -> str:
    """A collapsible block with all rows or, if they do not fit, those nearest to the job's cause or to its end."""
    view, cause = session.finished_merged_view(), session.job.cause
    middle = view.row_up_to((view.number_of(cause.place) if cause else None) or view.last)
    start = middle.last if middle else 0
    nearest_first = chain.from_iterable(zip_longest(view.rows_upward(start), view.rows(start + 1)))
    width, room = _tag_width(view), max_bytes - _MARKUP_BYTES
    quoted: dict[Row, list[str]] = {}
    for row in filter(None, nearest_first):
        lines = list(_row_lines(view, row, width, clean=lambda text: writer.clean(text, MAX_LINE_CHARACTERS)))
        room -= byte_size(*lines)
        if room < 0:
            break
        quoted[row] = lines
    rows = sorted(quoted, key=lambda row: row.first)
    lines = [line for row in rows for line in quoted[row]] or [NO_LINE_PASSES]
    if rows and view.row_up_to(rows[0].first - 1):
        lines.insert(0, f"{GAP_GLYPH} earlier lines are left out to fit GitHub's limit")
    if rows and view.row_from(rows[-1].last + 1):
        lines.append(f"{GAP_GLYPH} later lines are left out to fit GitHub's limit")
    summary = f"{formatting.count(len(view.parts), 'log')}, merged by time"
    return collapsible(summary, code_block(lines), is_open=len(lines) <= MAX_OPEN_LOG_LINES)


def _tag_width(view: MergedView) -> int:
    return max(
        (min(len(part.log_range.log), _MAX_NAME_CHARACTERS) + len(f":{part.last}") for part in view.parts), default=0
    )


def _row_lines(view: MergedView, row: Row, tag_width: int, clean: Callable[[str], str]) -> Iterator[str]:
    """A row's text, below any caveat on its log. `clean` is given all that comes from a log or its name."""
    if caveat := view.caveat_above(row):
        yield f"── {clean(caveat)}"
    source, (line, _, fold) = view.source_of(row)
    tag = f"{formatting.shorten(clean(source.log_range.log), _MAX_NAME_CHARACTERS)}:{line}".ljust(tag_width)
    if fold and row.is_folded:
        yield f"{tag} {FOLD_GLYPH} {clean(source.describe(fold))}"
    else:
        role = source.role(line)
        yield f"{tag} {role.glyph if role else ' '} {clean(source.log.index.line(line))}"
