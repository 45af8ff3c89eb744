"""A comparison of two logs as plain text, for `--against` and for the screen."""

from collections.abc import Iterator
from typing import NamedTuple

from logtui.jobs.comparison import MAX_PATTERNS, ComparedLog, Comparison, LinePattern
from logtui.logs.scanned_log import ScannedLog
from logtui.model import Attempt, LogRange
from logtui.reports.summary import shorten_line
from logtui.sources.open_files import kept_open
from logtui.support import formatting
from logtui.support.errors import LogtuiError
from logtui.view.session import JobSession

_MAX_PATTERNS_PER_SECTION = 25


class ComparisonSection(NamedTuple):
    """One heading of a comparison of two logs, with the kinds of line that go under it."""

    heading: str
    side: ComparedLog
    """The log in which to find those lines."""
    patterns: list[LinePattern]


def comparison_sections(comparison: Comparison, names: tuple[str, str]) -> Iterator[ComparisonSection]:
    """Yield the four sections of a comparison, the most important first. `names` are those of its two logs."""
    one, other = comparison
    one_name, other_name = names
    caveat = f", of the first {MAX_PATTERNS:,}" if one.is_cut or other.is_cut else ""

    def section(title: str, side: ComparedLog, patterns: list[LinePattern]) -> ComparisonSection:
        return ComparisonSection(f"{title}: {formatting.count(len(patterns), 'kind')} of line{caveat}", side, patterns)

    shared = one.patterns_shared_with(other)
    yield section("Errors and warnings in both", one, [pattern for pattern in shared if pattern.is_trouble])
    yield section(f"Only in {one_name}", one, one.patterns_not_in(other))
    yield section(f"Only in {other_name}", other, other.patterns_not_in(one))
    yield section("Other lines in both", one, [pattern for pattern in shared if not pattern.is_trouble])


def comparison_summary(session: JobSession, attempt: Attempt | None, other_log: ScannedLog) -> list[str]:
    """The lines for `--against`: how an attempt, by default the one that the verdict is about, differs from a log."""
    job = session.job
    attempt = attempt or job.focus
    log_range = attempt.log if attempt else job.main
    log = None
    if log_range:
        log = session.snapshot.logs.get(log_range.log) or session.reader.logs.open(log_range.log)
    if not (log_range and log):
        raise LogtuiError(f"--against: this attempt of job {job.id} has no log to compare; choose one with --attempt")
    comparison = Comparison(ComparedLog(log, log_range), ComparedLog(other_log, LogRange(other_log.name)))
    with kept_open():
        for _step in comparison.run(session.reader):
            pass
    return list(_comparison_lines(comparison, (log_range.log, str(other_log.file.path))))


def _comparison_lines(comparison: Comparison, names: tuple[str, str]) -> Iterator[str]:
    """Yield each section with its lines, except that the ordinary lines in both logs are only counted."""
    *listed_sections, ordinary_lines = comparison_sections(comparison, names)
    for heading, side, patterns in listed_sections:
        yield heading
        for pattern in patterns[:_MAX_PATTERNS_PER_SECTION]:
            glyph = "!" if pattern.is_trouble else " "
            times = f"  ×{side.counts[pattern]:,}" if side.counts[pattern] > 1 else ""
            yield f"{side.first_lines[pattern]:>8} {glyph} {shorten_line(pattern.text)}{times}"
        if len(patterns) > _MAX_PATTERNS_PER_SECTION:
            yield f"{'':>8}   … and {len(patterns) - _MAX_PATTERNS_PER_SECTION:,} more"
    yield ordinary_lines.heading
