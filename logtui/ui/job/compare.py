"""Comparing the current attempt's log with another attempt's, or with the one that `--against` gave."""

from collections.abc import Iterator
from typing import NamedTuple

from rich.text import Text

from logtui.jobs.comparison import ComparedLog, Comparison
from logtui.logs.scanned_log import ScannedLog
from logtui.model import Attempt, LineRef, LogRange
from logtui.reports import verdict
from logtui.reports.comparison_summary import comparison_sections
from logtui.support.background import Steps
from logtui.support.errors import LogtuiError
from logtui.ui.panes.state import JobViewState
from logtui.ui.screens.dialogs import Picker
from logtui.ui.styled_text import styled
from logtui.ui.themes import Palette
from logtui.ui.workspace import Workspace
from logtui.view.annotations import LineAnnotations

_ATTEMPTS_OFFERED = 200


class ComparedSide(NamedTuple):
    """One of the two logs of a comparison."""

    name: str
    log_range: LogRange
    outside_log: ScannedLog | None = None
    """The log that `--against` gave, which is not among the job's files. None for a log of the job."""


class _ComparisonRow(NamedTuple):
    """A row of the result, with the line that choosing it goes to, if there is one."""

    text: Text
    place: LineRef | None = None


def sides_to_compare(state: JobViewState, against: ScannedLog | None) -> tuple[ComparedSide, list[ComparedSide]]:
    """The current attempt's side, and those that it can be compared with. Raises `LogtuiError` if there are none."""
    job, current = state.require_verdict(), state.attempt

    def name_of(attempt: Attempt) -> str:
        return verdict.attempt_name(job, attempt) if current and current.task else verdict.attempt_log(job, attempt)

    if (own_range := current.log if current else job.main) is None:
        raise LogtuiError("This try has no log to compare")
    own = ComparedSide(name_of(current) if current else own_range.log, own_range)
    if against:
        return own, [ComparedSide(str(against.file.path), LogRange(against.name), against)]
    siblings = job.siblings(current) if current else []
    attempts = [*siblings, *(attempt for attempt in state.attempts[:_ATTEMPTS_OFFERED] if attempt not in siblings)]
    others = [ComparedSide(name_of(each), each.log) for each in attempts if each.log and each.log != own_range]
    if not others:
        raise LogtuiError("There is no other try with a log; --against LOG gives one to compare with")
    return own, others


class ComparisonPicker(Picker[_ComparisonRow]):
    """The lines that two logs share and those that only one has. Choosing a line of the job's goes to it."""

    def __init__(self, workspace: Workspace, state: JobViewState, own: ComparedSide, other: ComparedSide) -> None:
        self._state = state
        self._rows: list[_ComparisonRow] = []
        title = f"{own.name} and {other.name}, with times, pids and addresses masked"
        super().__init__(workspace, title, self._rows, lambda row, _: row.text, self._go_to)
        self._comparing = self.start_task(self._compare(own, other, self.palette))

    def progress(self) -> str:
        return self._comparing.problem if self._comparing.is_done else "comparing…"

    def _go_to(self, row: _ComparisonRow) -> None:
        if row.place:
            self._state.visit(row.place)

    def _compare(self, own: ComparedSide, other: ComparedSide, palette: Palette) -> Steps[None]:
        reader = self._state.session.reader
        first, second = (side.outside_log or reader.logs.open(side.log_range.log) for side in (own, other))
        if first and second:
            comparison = Comparison(ComparedLog(first, own.log_range), ComparedLog(second, other.log_range))
            yield from comparison.run(reader)
            self._rows.extend(self._rows_of(comparison, own, other, palette))

    def _rows_of(
        self, comparison: Comparison, own: ComparedSide, other: ComparedSide, palette: Palette
    ) -> Iterator[_ComparisonRow]:
        for heading, compared, patterns in comparison_sections(comparison, (own.name, other.name)):
            yield _ComparisonRow(styled((heading, palette["key"])))
            is_of_job = compared.log is not other.outside_log
            roles = LineAnnotations(self._state.job, compared.log.name).roles if is_of_job else {}
            for pattern in patterns:
                line = compared.first_lines[pattern]
                counts = [each.counts[pattern] for each in comparison if each.counts[pattern]]
                times = " and ".join(f"×{count:,}" for count in dict.fromkeys(counts)) if max(counts) > 1 else ""
                role = roles.get(line) or compared.log.role(line)
                text = styled(
                    (f"{line:>8} ", palette["muted"]),
                    (f"{role.glyph if role else ' '} {pattern.text[:400]}", palette.role(role)),
                    (f"  {times}", palette["muted"]),
                )
                yield _ComparisonRow(text, LineRef(compared.log.name, line) if is_of_job else None)
            yield _ComparisonRow(Text())
