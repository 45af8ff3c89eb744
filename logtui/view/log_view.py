"""One log as rows. Rows are found from a line and not counted from the top, so any place costs the same."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from logtui import formatting
from logtui.diagnosis.scanned_log import ScannedLog
from logtui.model import Job, LogRange, Role
from logtui.text.line_set import LineSet
from logtui.view.annotations import LineAnnotations
from logtui.view.filters import ErrorsOnly, Filter, FilteredLines, OneActor, SearchMatches
from logtui.view.fold_index import PENDING, ROUTINE, FoldIndex
from logtui.view.query import SearchQuery

_FEWEST_ROUTINE = 3
_FEWEST_ALIKE = 4
_ERROR_CONTEXT = 2


class ViewOptions(NamedTuple):
    """How every log of a job is looked at."""

    filters: tuple[Filter, ...] = ()
    context: int | None = None
    folding: bool = True

    @property
    def context_lines(self) -> int:
        if self.context is not None:
            return self.context
        return _ERROR_CONTEXT if ErrorsOnly() in self.filters else 0


class Fold(NamedTuple):
    first: int
    last: int
    lines: int
    """Fewer than its span, where a filter hides some."""
    is_routine: bool = False
    title: str | None = None


class Row(NamedTuple):
    first: int
    last: int
    fold: Fold | None = None
    """The fold that this row is, or that it is an opened line of."""

    @property
    def is_folded(self) -> bool:
        return self.first != self.last


class LogView:
    """A range of one log as rows, with its folds, its filters and a search."""

    def __init__(
        self, log: ScannedLog, part: LogRange, job: Job, view_options: ViewOptions, folds: FoldIndex, marks: set[int]
    ) -> None:
        """All views of one log share its `folds` and `marks`."""
        self.marks = marks
        self.selection: FilteredLines | None = None
        self.matches: SearchMatches | None = None
        self._folds = folds
        self._toggled: set[int] = set()
        """A line in each fold that the user has opened, or closed while all are open."""
        self._selected_by: object = None
        self._annotated: tuple[Job, str] | None = None
        self._pinned_marks: set[int] | None = None
        self._view_options = view_options
        self.sync(log, part, job, view_options)

    def sync(self, log: ScannedLog, part: LogRange, job: Job, view_options: ViewOptions) -> None:
        """Take in what has been read or changed. Between two calls, the rows stand still."""
        self.log = log
        self.part = part
        self.first = max(part.first, self.log.index.first)
        self.last = min(part.last or self.log.scanned, self.log.scanned)
        self._summarised = self._folds.summarised
        self._last_fold: Fold | None = None
        if not self._annotated or self._annotated[0] is not job or self._annotated[1] != part.log:
            self.notes = LineAnnotations(job, part.log)
            self._annotated, self._pinned_marks = (job, part.log), None
        self._pin()
        if view_options.folding != self._view_options.folding:
            self._toggled.clear()
        self._view_options = view_options
        self._select()

    def search(self, query: SearchQuery | None) -> None:
        if query is not (self.matches.query if self.matches else None):
            self.matches = SearchMatches(self.log, self.part, query, self.selection) if query else None

    def advance_filters(self) -> bool:
        """Filter or search one more block, if there is one. For the reading thread."""
        return any(line_filter and line_filter.advance() for line_filter in (self.selection, self.matches))

    @property
    def progress(self) -> float:
        """How far the slowest pass over what has been read is, from 0 to 1."""
        blocks = max(1, len(self.log.blocks))
        passes = [1.0 if self._folds.is_done else self._folds.summarised / blocks]
        passes += [s.reached / max(1, self.log.scanned) for s in (self.selection, self.matches) if s and not s.is_done]
        return min(passes)

    @property
    def shows_gaps(self) -> bool:
        return self.selection is not None and self.selection.context > 0

    def role(self, line: int) -> Role | None:
        return self.notes.roles.get(line) or self.log.role(line)

    def is_shown(self, line: int) -> bool:
        return self.first <= line <= self.last and (self.selection is None or line in self.selection.lines)

    def row_from(self, line: int) -> Row | None:
        """The row that holds the line or, if a filter hides that, the next."""
        found = self.selection.lines.at_or_after(max(line, self.first)) if self.selection else max(line, self.first)
        return self._row_at(found) if found is not None and found <= self.last else None

    def row_up_to(self, line: int) -> Row | None:
        found = self.selection.lines.at_or_before(min(line, self.last)) if self.selection else min(line, self.last)
        return self._row_at(found) if found is not None and found >= self.first else None

    def rows(self, start: int = 0) -> Iterator[Row]:
        row = self.row_from(start)
        while row:
            yield row
            line = row.last + 1
            if not (row.fold or self.selection or self.notes.sections) and line < self.last:
                # Where nothing folds, a long log would otherwise be asked about line by line.
                alone = range(line, line := min(self._folds.next_run(line), self.last))
                yield from map(Row, alone, alone)
            row = self.row_from(line)

    def rows_upward(self, start: int) -> Iterator[Row]:
        row = self.row_up_to(start)
        while row:
            yield row
            row = self.row_up_to(row.first - 1)

    def lines(self, first: int, last: int) -> Iterator[int]:
        """The lines between the two that pass the filters, folded or not."""
        line = self.selection.lines.at_or_after(first) if self.selection else first
        while line is not None and line <= last:
            yield line
            line = self.selection.lines.at_or_after(line + 1) if self.selection else line + 1

    def nearest(self, lines: LineSet, start: int, step: int) -> int | None:
        """The first of some lines that passes the filters, going down or up from `start`."""
        sets = [lines, self.selection.lines] if self.selection else [lines]
        line = max(start, self.first) if step > 0 else min(start, self.last)
        while self.first <= line <= self.last:
            found = [each.at_or_after(line) if step > 0 else each.at_or_before(line) for each in sets]
            if None in found:
                return None
            if set(found) == {line}:
                return line
            line = max(filter(None, found), key=lambda number: number * step)
        return None

    def toggle(self, line: int) -> Fold | None:
        """Open or close the fold at a line."""
        fold = self._fold_at(line)
        if fold:
            inside = {anchor for anchor in self._toggled if fold.first <= anchor <= fold.last}
            self._toggled ^= inside or {line}
        return fold

    def reveal(self, line: int) -> bool:
        """Open the fold that hides a line, and say whether one did."""
        return self.is_shown(line) and self._row_at(line).is_folded and bool(self.toggle(line))

    def toggle_mark(self, lines: Sequence[int]) -> None:
        if self.marks.issuperset(lines):
            self.marks.difference_update(lines)
        else:
            # A mark splits an open fold in two, and both halves are to stay open.
            beside = [n for n in (lines[0] - 1, lines[-1] + 1) if self.is_shown(n) and not self._row_at(n).is_folded]
            self.marks.update(lines)
            self._pin()
            for line in beside:
                self.reveal(line)
        self._pin()

    def describe(self, fold: Fold) -> str:
        """What a fold holds."""
        lines = formatting.count(fold.lines, "line")
        if fold.title is not None:
            return f"{fold.title} · {lines}"
        if not fold.is_routine:
            return f"{lines} like: {self.log.entry(fold.first).message.strip()}"
        if fold.lines <= fold.last - fold.first:
            return f"{lines}, all routine"
        kinds = sorted(self._folds.count(fold.first, fold.last).items(), key=lambda kind: (-kind[1], kind[0]))
        return " · ".join([lines, *(f"{label} {count:,}" if len(kinds) > 1 else label for label, count in kinds)])

    def clipped(self, row: Row, first: int) -> Row:
        """The rest of a fold whose start has been shown already."""
        if row.first >= first or row.fold is None:
            return row
        return Row(first, row.last, row.fold._replace(first=first, lines=self._count(first, row.last)))

    def _pin(self) -> None:
        """Work out the lines that no fold may hide."""
        if self._pinned_marks != self.marks:
            self._pinned_marks = set(self.marks)
            self._pins, self._last_fold = sorted(self.notes.pins() | self.marks), None

    def _select(self) -> None:
        is_whole = self.part.first == 1 and self.part.last is None
        filters = [
            f
            for f in self._view_options.filters
            if not isinstance(f, OneActor) or (is_whole and f.format is self.log.format)
        ]
        cited = [line for line in self.notes.cited if line not in self.log.errors] if ErrorsOnly() in filters else []
        basis = (
            (filters, self._view_options.context_lines, cited, self.part[1:])
            if filters or self.part.only is not None
            else None
        )
        if basis != self._selected_by:
            self._selected_by = basis
            self.selection = basis and FilteredLines(
                self.log, self.part, filters, self._view_options.context_lines, cited
            )
            self.matches = self.matches and SearchMatches(self.log, self.part, self.matches.query, self.selection)

    def _row_at(self, line: int) -> Row:
        fold = self._fold_at(line)
        if fold and self._view_options.folding != any(fold.first <= anchor <= fold.last for anchor in self._toggled):
            return Row(fold.first, fold.last, fold)
        return Row(line, line, fold)

    def _fold_at(self, line: int) -> Fold | None:
        if self._last_fold and self._last_fold.first <= line <= self._last_fold.last:
            return self._last_fold
        position = bisect_left(self._pins, line)
        if (self.selection and self.selection.picks_lines) or self._pins[position : position + 1] == [line]:
            return None
        top = self._pins[position - 1] + 1 if position else self.first
        bottom = self._pins[position] - 1 if position < len(self._pins) else self.last
        fold, fewest = self._section_or_run(line)
        first, last = max(fold.first, top, self.first), min(fold.last, bottom, self.last)
        if last - first + 1 < fewest:
            return None
        if self.selection:
            first, last = (
                self.selection.lines.at_or_after(first) or line,
                self.selection.lines.at_or_before(last) or line,
            )
        lines = self._count(first, last)
        self._last_fold = fold._replace(first=first, last=last, lines=lines) if lines >= fewest else None
        return self._last_fold

    def _section_or_run(self, line: int) -> tuple[Fold, int]:
        """What would fold here if nothing were pinned, and the fewest lines that it is worth."""
        sections = self.notes.sections
        after = bisect_right(sections, line, key=lambda section: section.first)
        if after and line <= (section := sections[after - 1]).last:
            first, last = section.first, section.last
            for trouble in (self.log.errors, self.log.warnings):
                first = max(first, (trouble.at_or_before(line) or 0) + 1)
                last = min(last, (trouble.at_or_after(line) or last + 1) - 1)
            return Fold(first, last, 0, title=section.title), 2
        first, last, key = self._folds.run_at(line, self._summarised)
        first = max(first, sections[after - 1].last + 1) if after else first
        last = min(last, sections[after].first - 1) if after < len(sections) else last
        title = "still being folded" if key is PENDING else None
        return Fold(first, last, 0, key is ROUTINE, title), _FEWEST_ROUTINE if key is ROUTINE else _FEWEST_ALIKE

    def _count(self, first: int, last: int) -> int:
        return self.selection.lines.count(first, last) if self.selection else last - first + 1
