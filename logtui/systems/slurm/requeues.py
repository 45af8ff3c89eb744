"""Finding where each attempt begins in the output of a job that was requeued and appended to its file.

Slurm marks only the end of the attempt before, with a banner, so the start is inferred from the lines below that.
"""

import re
from collections.abc import Iterator
from itertools import takewhile

from logtui.logs.findings import Finding
from logtui.logs.scanned_log import ScannedLog
from logtui.systems.slurm.format import CANCEL_BANNER
from logtui.text.masking import masked
from logtui.verdict.segments import ACCOUNTING_LINE, is_ordinary

_SHUTDOWN_MESSAGE = re.compile(
    r"(?i)^(?:srun|slurmstepd)|signal|sig[a-z]{3,4}\b|terminat|checkpoint|saved|saving|shut|exit|clean|killed"
)
"""What Slurm or a program writes while a job is being stopped."""
_RESOURCE_USAGE = re.compile(r"(?i)utili[sz]ed|efficiency|maxrss|elapsed|wall|used|exit")
"""Words that an epilogue has and a script's own header does not, since they are known only once a job has ended."""
_LONGEST_EPILOGUE = 30
_OPENING_CHECK_LINES = 50
"""How many lines below a log's first are checked for a repeat of it."""
_START_SEARCH_LINES = 200
"""How far below a banner the next attempt's start is sought."""
_SAME_EVENT_SECONDS = 120
"""Banners that are at most this far apart announce the same stop."""
# How many lines of work below a banner a script's trap or a dying program may account for. More show a new attempt.
_TRAILING_LINES_IF_REQUEUED = 2
_TRAILING_LINES_OTHERWISE = 9


def attempt_starts(log: ScannedLog, cache: dict[object, object]) -> Iterator[int]:
    """The first line of each attempt. What follows a banner is kept in the log's `cache`, once that is settled."""
    yield log.index.first
    banners = [finding for finding in log.collector.findings if "***" in finding.entry.message and _is_banner(finding)]
    if not banners:
        return
    opening_shape = _opening_shape(log, banners[0].line)
    latest_start = 0
    for banner in banners:
        if banner.line < latest_start or not (_expects_requeue(banner) or "*** JOB" in banner.entry.message):
            continue
        key = "start below", banner.line
        start = cache[key] if key in cache else _next_start(log, banner, opening_shape)
        if banner.line + _START_SEARCH_LINES + _LONGEST_EPILOGUE < log.last_scanned_line:
            cache[key] = start
        if isinstance(start, int):
            latest_start = start
            yield start


def _is_banner(finding: Finding) -> bool:
    return finding.is_error and bool(CANCEL_BANNER.search(finding.entry.message))


def _expects_requeue(banner: Finding) -> bool:
    return banner.rule is not None and banner.rule.requeues


def _opening_shape(log: ScannedLog, end: int) -> str | None:
    """The log's first line, masked, if an attempt prints it only once, so that a repeat of it starts the next."""
    first = log.index.first
    last = min(end, first + _OPENING_CHECK_LINES)
    opening, *others = (masked(entry.message) for _, entry in log.parsed_lines(first, last))
    has_word = re.search("[A-Za-z]{3}", opening)
    return opening if has_word and opening not in others and not log.role(first) else None


def _next_start(log: ScannedLog, banner: Finding, opening_shape: str | None) -> int | None:
    """The first line of the attempt that follows a banner. None if the lines below it show no new attempt."""
    stopped_at = log.seconds(banner.line) or 0
    work_lines: list[int] = []
    for line, entry in log.parsed_lines(banner.line + 1, banner.line + _START_SEARCH_LINES):
        if CANCEL_BANNER.search(entry.message):
            is_new_attempt = abs((log.seconds(line) or 0) - stopped_at) > _SAME_EVENT_SECONDS
        else:
            repeats_opening = masked(entry.message) == opening_shape and not _starts_epilogue(log, line)
            is_new_attempt = repeats_opening or "RESTART_COUNT" in entry.message
            if _is_work(log, line, entry.message):
                work_lines.append(line)
        if is_new_attempt:
            return work_lines[0] if work_lines else line
    trailing_lines = _TRAILING_LINES_IF_REQUEUED if _expects_requeue(banner) else _TRAILING_LINES_OTHERWISE
    return work_lines[0] if len(work_lines) > trailing_lines else None


def _is_work(log: ScannedLog, line: int, message: str) -> bool:
    """Whether a line is an ordinary one that is not about shutting down."""
    return not log.role(line) and is_ordinary(message) and not _SHUTDOWN_MESSAGE.search(message)


def _starts_epilogue(log: ScannedLog, line: int) -> bool:
    """Whether a line starts the cluster's report on an attempt that has ended.

    Such a report may start with the same `Job ID:` as the script's own output does.
    """
    messages = (entry.message for _, entry in log.parsed_lines(line, line + _LONGEST_EPILOGUE))
    report = list(takewhile(lambda message: ACCOUNTING_LINE.match(message.lstrip()), messages))
    # A repeat of the first line starts another report.
    if report and report[0] in report[1:]:
        report = report[: report.index(report[0], 1)]
    return any(map(_RESOURCE_USAGE.search, report))
