"""A comparison as rows of text, for `--against`, the report and the screen: what differed, and then the lines."""

from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from logtui.jobs.differences import Difference, Topic
from logtui.jobs.log_pair import LISTED_KINDS, ListedKind
from logtui.logs.scanned_log import ScannedLog
from logtui.model import LineRef, Outcome, Role
from logtui.reports import verdict
from logtui.support import formatting, limits
from logtui.view.comparison import ComparedLog, Comparison

_SUMMARY_LINES = 10
"""How many entries each list has in a printed form."""
_MAX_NAME_WIDTH = 28
_MAX_WIDTH_IN_ONE_ROW = 32


class ComparisonRow(NamedTuple):
    """One row: a heading, a blank, or a text behind a label."""

    text: str = ""
    label: str = ""
    is_heading: bool = False
    role: Role | None = None
    place: LineRef | None = None
    """The job's line that it quotes, if it quotes one."""

    def __str__(self) -> str:
        return self.label + self.text


def comparison_lines(comparison: Comparison, redact: Callable[[str], str] = str) -> list[str]:
    """The rows for a printed form. `redact` is for values that are cut; a report must still redact each row."""
    return list(map(str, comparison_rows(comparison, _SUMMARY_LINES, redact)))


def comparison_rows(
    comparison: Comparison, most: int | None = None, redact: Callable[[str], str] = str
) -> Iterator[ComparisonRow]:
    """Yield what differed, where the two part, and the lines of each pair of logs. `most` limits each list."""
    yield ComparisonRow(f"Compared with {comparison.name}{_how_it_ended(comparison)}", is_heading=True)
    yield from _difference_rows(comparison.differences, most, redact)
    if comparison.parting:
        pair, last_shared, own_next, other_next = comparison.parting
        yield from (ComparisonRow(), ComparisonRow(f"Where they part, in {pair.log.name}", is_heading=True))
        yield _line_row(pair.log, last_shared, "  both   ", is_own=True)
        for log, line, label in ((pair.log, own_next, "  here   "), (pair.other.log, other_next, "  there  ")):
            yield (_line_row(log, line, label, is_own=log is pair.log) if line else ComparisonRow("nothing new", label))
    for position, compared in enumerate(comparison.logs):
        earlier = (each.pair.other for each in comparison.logs[:position])
        yield from _log_rows(compared, most, is_repeat=compared.pair.other in earlier)
    for note in comparison.notes:
        yield from (ComparisonRow(), ComparisonRow(note))


def _how_it_ended(comparison: Comparison) -> str:
    job = comparison.other_job
    if job is None or job.outcome is Outcome.UNKNOWN:
        return ""
    return ", which is still running" if job.outcome is Outcome.RUNNING else f", which {job.outcome}"


def _difference_rows(
    differences: Sequence[Difference], most: int | None, redact: Callable[[str], str]
) -> Iterator[ComparisonRow]:
    if all(each.topic is Topic.LENGTH for each in differences):
        yield ComparisonRow("The logs show no difference in machine, versions, resources or inputs", "  ")
    width = min(_MAX_NAME_WIDTH, max((len(each.name) for each in differences), default=0))
    for topic, group in groupby(differences, lambda each: each.topic):
        of_topic = list(group)
        for each in of_topic[:most]:
            label = f"  {topic:9}  {each.name:{width}}  "
            own, other = each.parts(redact)
            if len(own + other) <= _MAX_WIDTH_IN_ONE_ROW:
                yield ComparisonRow(f"{own} here, {other} there", label)
            else:
                yield ComparisonRow(own, f"{label}here   ")
                yield ComparisonRow(other, f"{'':{len(label)}}there  ")
        if most and len(of_topic) > most:
            yield ComparisonRow(f"… and {len(of_topic) - most:,} more", f"  {topic:9}  ")


def _log_rows(compared: ComparedLog, most: int | None, *, is_repeat: bool) -> Iterator[ComparisonRow]:
    """Yield how much of a log is new and, unless another attempt's has had them, the lists of its lines."""
    pair, missing_kinds = compared
    own, other = pair.log, pair.other.log
    total = len(pair.new) + len(pair.shared)
    caveat = f"; only {limits.COMPARED_KINDS:,} kinds were compared" if pair.other.is_cut else ""
    how_much = f"{len(pair.new):,} of {formatting.count(total, 'line')} are not in the other's {other.name}{caveat}"
    yield from (ComparisonRow(), ComparisonRow(f"{own.name}: {how_much}", is_heading=True))
    if is_repeat:
        return
    yield from _list_rows("Errors and warnings in both", own, list(pair.shared_trouble.values()), most, is_own=True)
    yield from _list_rows(
        "Only here", own, [*pair.new_trouble.values(), *pair.new_ordinary.values()], most, is_own=True
    )
    trouble_first = sorted(missing_kinds, key=lambda kind: other.role(kind.line) is None)
    yield from _list_rows("Only there", other, trouble_first, most, is_own=False)


def _list_rows(
    title: str, log: ScannedLog, kinds: Sequence[ListedKind], most: int | None, *, is_own: bool
) -> Iterator[ComparisonRow]:
    if kinds:
        is_whole = len(kinds) < LISTED_KINDS
        count = formatting.count(len(kinds), "kind") if is_whole else f"{LISTED_KINDS} or more kinds"
        yield ComparisonRow(f"{title}: {count} of line", "  ")
        yield from (_kind_row(log, kind, is_own=is_own) for kind in kinds[:most])
        if most and len(kinds) > most:
            yield ComparisonRow("…", " " * 12)


def _kind_row(log: ScannedLog, kind: ListedKind, *, is_own: bool) -> ComparisonRow:
    row = _line_row(log, kind.line, "  ", is_own=is_own)
    return row._replace(text=f"{row.text}  ×{kind.count:,}") if kind.count > 1 else row


def _line_row(log: ScannedLog, line: int, label: str, *, is_own: bool) -> ComparisonRow:
    role, text = log.role(line), verdict.as_displayed(log.parsed_line(line).message).strip()
    place = LineRef(log.name, line) if is_own else None
    return ComparisonRow(
        text, f"{label}{log.index.number_shown(line):>7} {role.glyph if role else ' '} ", role=role, place=place
    )
