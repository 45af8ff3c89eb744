"""The command that compares the current attempt's log with another."""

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
from logtui.ui.commands.base import JobCommands
from logtui.ui.screens.dialogs import ListPicker
from logtui.ui.styled_text import styled
from logtui.view.annotations import LineAnnotations

_ATTEMPTS_OFFERED = 200


class _Side(NamedTuple):
    """One of the two logs of a comparison."""

    name: str
    log_range: LogRange
    outside_log: ScannedLog | None = None
    """The log that `--against` gave, which is not among the job's files. None for a log of the job."""


class _ComparisonRow(NamedTuple):
    """A row of the result, with the line that choosing it goes to, if there is one."""

    text: Text
    place: LineRef | None = None


class CompareCommands(JobCommands):
    """Comparing two attempts, or an attempt and the log that was given with `--against`."""

    def action_compare(self) -> None:
        self.state.require_verdict()
        state, against = self.state, self.app.request.against
        own_range = state.attempt.log if state.attempt else state.job.main
        if own_range is None:
            raise LogtuiError("This attempt has no log to compare")
        own = _Side(self._attempt_label(state.attempt) if state.attempt else own_range.log, own_range)
        others = [_Side(str(against.file.path), LogRange(against.name), against)] if against else self._other_sides(own)
        if not others:
            raise LogtuiError("There is no other attempt with a log; --against LOG gives one to compare with")
        if len(others) == 1:
            self._show_comparison(own, others[0])
        else:
            self.pick(
                f"Compare {own.name} with",
                others,
                lambda other: styled((other.name, self.palette["text"])),
                lambda other: self._show_comparison(own, other),
            )

    def _other_sides(self, own: _Side) -> list[_Side]:
        """The other attempts that have a log, the current one's siblings first."""
        state = self.state
        siblings = state.job.siblings(state.attempt) if state.attempt else []
        attempts = [*siblings, *(attempt for attempt in state.attempts[:_ATTEMPTS_OFFERED] if attempt not in siblings)]
        return [
            _Side(self._attempt_label(attempt), attempt.log)
            for attempt in attempts
            if attempt.log and attempt.log != own.log_range
        ]

    def _attempt_label(self, attempt: Attempt) -> str:
        """An attempt's name in a comparison: its own name if it is a task's, or else its log's."""
        job, current = self.state.job, self.state.attempt
        return verdict.attempt_name(job, attempt) if current and current.task else verdict.attempt_log(job, attempt)

    def _show_comparison(self, own: _Side, other: _Side) -> None:
        session = self.state.session
        rows: list[_ComparisonRow] = []

        def compare_in_background() -> Steps[None]:
            first, second = (side.outside_log or session.reader.logs.open(side.log_range.log) for side in (own, other))
            if first and second:
                comparison = Comparison(ComparedLog(first, own.log_range), ComparedLog(second, other.log_range))
                yield from comparison.run(session.reader)
                rows.extend(self._comparison_rows(comparison, own, other))

        picker = ListPicker(
            f"{own.name} and {other.name}, with times, pids and addresses masked",
            lambda: rows,
            lambda row, _: row.text,
            progress=lambda: task.problem if task.is_done else "comparing…",
        )
        task = picker.start_task(compare_in_background())
        self.open_picker(picker, lambda row: self.go_to(row.place))

    def _comparison_rows(self, comparison: Comparison, own: _Side, other: _Side) -> Iterator[_ComparisonRow]:
        palette = self.palette
        for heading, compared, patterns in comparison_sections(comparison, (own.name, other.name)):
            yield _ComparisonRow(styled((heading, palette["key"])))
            is_of_job = compared.log is not other.outside_log
            roles = LineAnnotations(self.state.job, compared.log.name).roles if is_of_job else {}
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
