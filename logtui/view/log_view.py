"""One log as rows. A row is found from a line and not counted from the top, so it costs the same anywhere."""

from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple, TypeGuard

from logtui.logs.scanned_log import ScannedLog
from logtui.model import Job, LineRef, LogRange, Role
from logtui.support import formatting
from logtui.text.line_set import LineSet
from logtui.text.query import SearchQuery
from logtui.view.annotations import LineAnnotations, quoted_logs
from logtui.view.filters import (
    Compared,
    ErrorsOnly,
    Filter,
    FilteredLines,
    IncrementalFilter,
    LineFilter,
    OneActor,
    SearchMatches,
)
from logtui.view.fold_extents import MIN_ROUTINE_FOLD, FoldExtents
from logtui.view.rows import Fold, Row
from logtui.view.stretches import StretchIndex

if TYPE_CHECKING:
    from logtui.view.comparison import Comparison

_DEFAULT_ERROR_CONTEXT = 2
_NEWEST_LINES = 5
"""How many of the last lines of a log that may yet grow are never folded."""


class ViewOptions(NamedTuple):
    """The filters and folding that the user has chosen, which apply to every log of a job."""

    filters: tuple[Filter, ...] = ()
    context: int | None = None
    """How many lines the user asked to see around each hit of a filter. None leaves it to `context_lines`."""
    folding: bool = True
    """Whether folds start out closed."""
    is_widened: bool = False
    """Whether a log that many jobs share is shown whole, and not just the job's own lines of it."""
    is_merged: bool = False
    """Whether the job's logs are shown as one, in the order of their lines' times."""

    @property
    def comparison(self) -> "Comparison | None":
        """The comparison whose shared lines are folded, if there is one."""
        return next((each.comparison for each in self.filters if isinstance(each, Compared)), None)

    @property
    def context_lines(self) -> int:
        """How many lines to show around each hit of a filter."""
        if self.context is not None:
            return self.context
        return _DEFAULT_ERROR_CONTEXT if ErrorsOnly() in self.filters else 0


Seek = Callable[["LogView", int, int], int | None]
"""A function that finds a view's nearest line of some kind, given the line to start at and a step: 1 down, -1 up."""


class LogView:
    """A range of one log as rows, with its folds, its filters and a search.

    It belongs to the thread whose `JobSession` made it. The reading thread may also call `advance_filters` and read
    `log`.
    """

    def __init__(
        self,
        log: ScannedLog,
        log_range: LogRange,
        job: Job,
        view_options: ViewOptions,
        stretches: StretchIndex,
        marks: set[int],
        is_on_screen: bool,
    ) -> None:
        """All views of one log share its `stretches` and `marks`.

        On the screen, each attempt's log that the main log quotes is one fold, as another pane shows it.
        """
        self._is_on_screen = is_on_screen
        self.marks = marks
        self.filtered: FilteredLines | None = None
        """The lines that the filters leave. None if no line of the range is hidden."""
        self.matches: SearchMatches | None = None
        """The lines that the search finds. None if there is no search."""
        self._stretches = stretches
        self._view_options = view_options
        self._toggled: set[int] = set()
        """A line in each fold that the user has opened, or closed while all are open."""
        # What `filtered`, `annotations` and `_extents` were worked out from, so that each is redone only on a change.
        self._filter_inputs: object = None
        self._annotated_job: Job | None = None
        self._annotated_log = ""
        self._extents_marks: set[int] | None = None
        self.sync(log, log_range, job, view_options)

    def sync(self, log: ScannedLog, log_range: LogRange, job: Job, view_options: ViewOptions) -> None:
        """Take in what has been read or changed. Between two calls, the rows stand still."""
        self.log = log
        self.log_range = log_range
        self.first = max(log_range.first, log.index.first)
        self.last_scanned, last_indexed = log.last_scanned_line, log.index.last
        self.last = min(log_range.last or last_indexed, last_indexed)
        may_grow = job.is_live or (self._is_on_screen and not job.outcome.is_final)
        self.last_foldable = last_indexed - _NEWEST_LINES if may_grow else last_indexed
        self._summarised = self._stretches.summarised
        self._cached_fold: Fold | None = None
        self._pair = view_options.comparison.pair_for(log) if view_options.comparison else None
        if job is not self._annotated_job or log_range.log != self._annotated_log:
            self._annotate(job)
        self._update_extents()
        if view_options.folding != self._view_options.folding:
            self._toggled.clear()
        self._view_options = view_options
        self._update_filtered()

    def search(self, query: SearchQuery | None) -> None:
        """Start a search, unless it is the current one. None ends the search."""
        current = self.matches.query if self.matches else None
        if query is not current:
            self.matches = SearchMatches(self.log, self.log_range, query, self.filtered) if query else None

    def advance_filters(self) -> bool:
        """Filter or search one more block, and say whether there was one. Only the reading thread may call it."""
        pair = self._pair  # read once, because the screen may take it away
        return any(line_filter.advance() for line_filter in self._line_filters()) or bool(pair and pair.advance())

    @property
    def progress(self) -> float:
        """How far the slowest pass over what has been read is, from 0 to 1."""
        block_count, line_count = max(1, len(self.log.blocks)), max(1, self.log.index.last)
        folding = 1.0 if self._stretches.is_done else self._stretches.summarised / block_count
        filtering = [each.reached / line_count for each in self._line_filters() if not each.is_done]
        return min([folding, *filtering])

    @property
    def shows_gaps(self) -> bool:
        """Whether to mark where filters hide lines, as is done between hits that have context."""
        return self.filtered is not None and self.filtered.context > 0

    @property
    def parts(self) -> Sequence["LogView"]:
        """The views that its rows come from: only itself, where a `MergedView` has one for each log."""
        return (self,)

    def locate(self, line: int) -> tuple["LogView", int]:
        return self, line

    def source_of(self, row: Row) -> tuple["LogView", Row]:
        return self, row

    def number_of(self, place: LineRef) -> int | None:
        return place.line if place.log == self.log_range.log else None

    def find(self, seek: Seek, start: int, step: int) -> int | None:
        return seek(self, start, step)

    def lines_up_to(self, line: int) -> Iterator[tuple["LogView", int]]:
        yield self, line

    def time_of(self, line: int) -> float | None:
        return None if self.log.format.has_relative_clock else self.log.seconds(line)

    def role(self, line: int) -> Role | None:
        """The line's role in the diagnosis, or else the role that it has by itself."""
        return self.annotations.roles.get(line) or self.log.role(line)

    def is_foreign(self, line: int) -> bool:
        """Whether a line of a log that many jobs share is not known to be about this one."""
        notes = self.annotations
        return (
            (self.log.format.is_shared or bool(notes.own_lines)) and not notes.is_main and line not in notes.own_lines
        )

    def is_in_both(self, line: int) -> bool:
        """Whether the log that this one is compared with has such a line too."""
        return self._pair is not None and line in self._pair.shared

    def is_shown(self, line: int) -> bool:
        """Whether the line is in the range and passes the filters. It may still be in a closed fold."""
        return self.first <= line <= self.last and (self.filtered is None or line in self.filtered.lines)

    def nearest_shown(self, start: int, step: int) -> int | None:
        """The first line that passes the filters, going from `start` down if `step` is positive, or else up."""
        line: int | None = max(start, self.first) if step > 0 else min(start, self.last)
        if self.filtered and line:
            line = self.filtered.lines.at_or_after(line) if step > 0 else self.filtered.lines.at_or_before(line)
        return line if line and self.first <= line <= self.last else None

    def row_from(self, line: int) -> Row | None:
        """The row that holds the line or, if a filter hides that, the next."""
        found = self.nearest_shown(line, 1)
        return self._row_at(found) if found else None

    def row_up_to(self, line: int) -> Row | None:
        """The row that holds the line or, if a filter hides that, the previous."""
        found = self.nearest_shown(line, -1)
        return self._row_at(found) if found else None

    def row_within(self, line: int, first: int, last: int) -> Row:
        """The row that holds a shown line, with only as much of its fold as lies from `first` to `last`."""
        row = self._row_at(line)
        if row.fold is None or (first <= row.fold.first and row.fold.last <= last):
            return row
        top = self.nearest_shown(max(first, row.fold.first), 1) or line
        bottom = self.nearest_shown(min(last, row.fold.last), -1) or line
        piece = row.fold._replace(first=top, last=bottom, line_count=self._count_shown(top, bottom))
        if piece.line_count < MIN_ROUTINE_FOLD:
            return Row(line, line)
        return Row(top, bottom, piece) if row.is_folded else Row(line, line, piece)

    def rows(self, start: int = 0) -> Iterator[Row]:
        """The rows from the one that holds line `start` to the last."""
        row = self.row_from(start)
        while row:
            yield row
            line = row.last + 1
            if (
                self._extents.has_only_stretches
                and not (row.fold or self.filtered or self._pair)
                and line < min(self.last, self.last_scanned)
            ):
                # Without this, a long log in which nothing folds would be asked about line by line.
                stretch_start = min(self._stretches.next_line_in_stretch(line), self.last)
                single_lines = range(line, stretch_start)
                yield from map(Row, single_lines, single_lines)
                line = stretch_start
            row = self.row_from(line)

    def rows_upward(self, start: int) -> Iterator[Row]:
        """The rows from the one that holds line `start` back to the first."""
        row = self.row_up_to(start)
        while row:
            yield row
            row = self.row_up_to(row.first - 1)

    def lines(self, first: int, last: int) -> Iterator[int]:
        """The lines from `first` to `last` that pass the filters, folded or not."""
        line = self.filtered.lines.at_or_after(first) if self.filtered else first
        while line is not None and line <= last:
            yield line
            line = self.filtered.lines.at_or_after(line + 1) if self.filtered else line + 1

    def nearest(self, lines: LineSet, start: int, step: int) -> int | None:
        """The first of `lines` that passes the filters, going from `start` down if `step` is positive, or else up."""
        if step > 0:
            line, seek, farther = max(start, self.first), LineSet.at_or_after, max
        else:
            line, seek, farther = min(start, self.last), LineSet.at_or_before, min
        # The two sets leapfrog each other until they land on the same line.
        while self.first <= line <= self.last:
            wanted = seek(lines, line)
            shown = seek(self.filtered.lines, line) if self.filtered else line
            if wanted is None or shown is None:
                return None
            if wanted == shown == line:
                return line
            line = farther(wanted, shown)
        return None

    def toggle(self, line: int) -> Fold | None:
        """Open or close the fold at a line, and return that fold. None if there is none."""
        fold = self._fold_at(line)
        if fold is None:
            return None
        if anchors := {anchor for anchor in self._toggled if fold.first <= anchor <= fold.last}:
            self._toggled -= anchors
        else:
            self._toggled ^= {line}
        return fold

    def reveal(self, line: int) -> bool:
        """Open the fold that hides a line, and say whether one did."""
        if not self.is_shown(line) or not self._row_at(line).is_folded:
            return False
        return self.toggle(line) is not None

    def toggle_mark(self, lines: Sequence[int]) -> None:
        """Mark the lines or, if all of them are marked already, unmark them."""
        if self.marks.issuperset(lines):
            self.marks.difference_update(lines)
        else:
            # A mark splits an open fold in two, and both halves are to stay open.
            neighbours = (lines[0] - 1, lines[-1] + 1)
            to_keep_open = [line for line in neighbours if self.is_shown(line) and not self._row_at(line).is_folded]
            self.marks.update(lines)
            self._update_extents()
            for line in to_keep_open:
                self.reveal(line)
        self._update_extents()

    def describe(self, fold: Fold) -> str:
        """The text of a fold's row, which says what the fold holds."""
        size = formatting.count(fold.line_count, "line")
        if fold.title is not None:
            return f"{fold.title} · {size}"
        if not fold.is_routine:
            return f"{size} like: {self.log.parsed_line(fold.first).message.strip()}"
        if fold.line_count < fold.last - fold.first + 1:  # the counts by label would include lines that a filter hides
            return f"{size}, all routine"
        counts = self._stretches.count_by_label(fold.first, fold.last)
        labels = sorted(counts, key=lambda label: (-counts[label], label))
        if len(labels) > 1:
            labels = [f"{label} {counts[label]:,}" for label in labels]
        return " · ".join([size, *labels])

    def line_at_time(self, seconds: float) -> int:
        """The line whose time is nearest to this one."""

        def time_near(line: int) -> float:
            return self.log.time_near(line) or 0

        lines = range(self.first, self.last + 1)
        later = bisect_right(lines, seconds, key=time_near)
        return min(lines[max(0, later - 1) : later + 1], key=lambda line: abs(time_near(line) - seconds))

    def clipped(self, row: Row, first: int) -> Row:
        """The row without its lines above `first`, for a fold whose start has been shown already."""
        if row.first >= first or row.fold is None:
            return row
        return Row(first, row.last, row.fold._replace(first=first, line_count=self._count_shown(first, row.last)))

    def _line_filters(self) -> list[IncrementalFilter]:
        """The passes that there are, with the filters first, because the search builds on them."""
        return [line_filter for line_filter in (self.filtered, self.matches) if line_filter]

    def _annotate(self, job: Job) -> None:
        name = self.log_range.log
        if not (self._annotated_job and self.annotations.carry_over(job, name)):
            self.annotations: LineAnnotations = LineAnnotations(job, name)
            self._quoted_logs = quoted_logs(job) if self._is_on_screen and self.log_range == job.main else []
            self._extents_marks = None
        self._annotated_job, self._annotated_log = job, name

    def _update_extents(self) -> None:
        """Work out where folds may lie, if the marks or the annotations have changed."""
        if self._extents_marks != self.marks:
            self._extents_marks = set(self.marks)
            self._extents = FoldExtents(self.annotations, self.marks, self._quoted_logs)
            self._cached_fold = None

    def _update_filtered(self) -> None:
        """Start filtering and searching afresh, if anything that they depend on has changed."""
        log_range, context = self.log_range, self._view_options.context_lines
        filters = [filter_ for filter_ in self._view_options.filters if self._applies(filter_)]
        cited = self._cited_besides_errors() if ErrorsOnly() in filters else []
        hides_lines = bool(filters) or log_range.only is not None
        # The log's name is left out, so that renaming it does not start the work again.
        inputs = (filters, context, cited, log_range.first, log_range.last, log_range.only) if hides_lines else None
        if inputs == self._filter_inputs:
            return
        self._filter_inputs = inputs
        self.filtered = FilteredLines(self.log, log_range, filters, context, cited) if hides_lines else None
        if self.matches:
            self.matches = SearchMatches(self.log, log_range, self.matches.query, self.filtered)

    def _cited_besides_errors(self) -> list[int]:
        """The cited lines and the cause's message, less what `ErrorsOnly` keeps anyway, since a change restarts it."""
        cited, message, errors = self.annotations.cited, self.annotations.message, self.log.errors
        if message and message[0] in errors:
            return [line for line in cited if line not in errors and line not in message]
        return [line for line in sorted({*cited, *message}) if line not in errors]

    def _applies(self, filter_: Filter) -> TypeGuard[LineFilter]:
        """Whether a filter hides lines of this view. `OneActor` applies only to a whole log of its own format."""
        if not isinstance(filter_, OneActor):
            return not isinstance(filter_, Compared)
        is_whole_log = self.log_range.first == 1 and self.log_range.last is None
        return is_whole_log and filter_.format is self.log.format

    def _row_at(self, line: int) -> Row:
        fold = self._fold_at(line)
        if fold and self._is_closed(fold):
            return Row(fold.first, fold.last, fold)
        return Row(line, line, fold)

    def _is_closed(self, fold: Fold) -> bool:
        is_toggled = any(fold.first <= anchor <= fold.last for anchor in self._toggled)
        return not is_toggled if self._view_options.folding else is_toggled

    def _fold_at(self, line: int) -> Fold | None:
        """The fold that holds a line, open or closed. Lines never fold if a filter picks them or they are unscanned."""
        if self._cached_fold and self._cached_fold.first <= line <= self._cached_fold.last:
            return self._cached_fold
        if line > min(self.last_scanned, self.last_foldable) or (self.filtered and self.filtered.picks_lines):
            return None
        extent = self._extents.around(line, self.log, self._stretches, self._summarised, self._pair)
        if extent is None or extent.fold.last - extent.fold.first + 1 < extent.min_lines:
            return None
        fold, min_lines = extent
        end = min(fold.last, self.last_foldable)
        first, last = self.nearest_shown(fold.first, 1) or line, self.nearest_shown(end, -1) or line
        shown = self._count_shown(first, last)
        self._cached_fold = fold._replace(first=first, last=last, line_count=shown) if shown >= min_lines else None
        return self._cached_fold

    def _count_shown(self, first: int, last: int) -> int:
        """How many lines from `first` to `last` pass the filters."""
        return self.filtered.lines.count(first, last) if self.filtered else last - first + 1
