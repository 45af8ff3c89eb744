"""Where each run begins in a file that was appended to. Slurm marks only the end of the run before."""

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile

from logtui.diagnosis.findings import Finding
from logtui.diagnosis.recovery import ACCOUNTING, NEARBY, ordinary_lines
from logtui.diagnosis.scanned_log import ScannedLog
from logtui.patterns import lazy
from logtui.systems.slurm.format import BANNER
from logtui.text.masking import masked

REQUEUED_AFTER = ("slurm.requeued", "slurm.preempted", "slurm.node-failure")
_LAST_GASP = lazy(
    r"(?i)^(?:srun|slurmstepd)|signal|sig[a-z]{3,4}\b|terminat|checkpoint|saved|saving|shut|exit|clean|killed"
)
_USAGE = lazy(r"(?i)utili[sz]ed|efficiency|maxrss|elapsed|wall|used|exit")
_EPILOGUE_LINES = 30
_LOOK_AHEAD = 200
_SAME_EVENT_SECONDS = 120


def later_starts(log: ScannedLog, errors: Sequence[Finding]) -> Iterator[int]:
    banners = [finding for finding in errors if BANNER.search(finding.entry.message)]
    opening = _opening(log, banners[0].line) if banners else None
    start = 0
    for banner in banners:
        if banner.line >= start and (found := _next_start(log, banner, opening)):
            yield (start := found)


def _opening(log: ScannedLog, end: int) -> str | None:
    """The shape of a first line that a run prints only once, and so the next run prints again."""
    first = log.index.first
    opening, *others = (masked(entry.message) for _, entry in log.entries(first, min(end, first + 50)))
    is_telling = re.search("[A-Za-z]{3}", opening) and opening not in others and not log.role(first)
    return opening if is_telling else None


def _next_start(log: ScannedLog, banner: Finding, opening: str | None) -> int | None:
    ended = log.seconds(banner.line) or 0
    is_expected = banner.rule is not None and banner.rule.id in REQUEUED_AFTER
    if not is_expected and "*** JOB" not in banner.entry.message:
        return None
    work: list[int] = []
    for line, entry in log.entries(banner.line + 1, banner.line + _LOOK_AHEAD):
        reopens = masked(entry.message) == opening and not _starts_epilogue(log, line)
        if BANNER.search(entry.message):
            if abs((log.seconds(line) or 0) - ended) > _SAME_EVENT_SECONDS:
                return work[0] if work else line
        elif reopens or "RESTART_COUNT" in entry.message:
            return min([line, *work])
        elif ordinary_lines(log, line - 1, line + 1):
            work += [] if _LAST_GASP.search(entry.message) else [line]
    # A script's trap or a dying program may write a few lines more.
    return work[0] if len(work) > (2 if is_expected else 3 * NEARBY) else None


def _starts_epilogue(log: ScannedLog, line: int) -> bool:
    """A site's account of a run that has ended may start with the same `Job ID:` as the script does."""
    below = (entry.message for _, entry in log.entries(line, line + _EPILOGUE_LINES))
    account = list(takewhile(lambda message: ACCOUNTING.match(message.lstrip()), below))
    again = next((index for index, message in enumerate(account) if index and message == account[0]), None)
    return any(map(_USAGE.search, account[:again]))
