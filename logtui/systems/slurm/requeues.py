"""Where each run begins in a file that was appended to. Slurm marks only the end of the run before."""

import re
from collections.abc import Iterator, Sequence

from logtui.patterns import lazy
from logtui.reading.shapes import masked
from logtui.systems.document import Document
from logtui.systems.format import Finding
from logtui.systems.plain.progress import NEARBY, ordinary_lines
from logtui.systems.slurm.grammar import BANNER

REQUEUED_AFTER = ("slurm.requeued", "slurm.preempted", "slurm.node-failure")
_LAST_GASP = lazy(
    r"(?i)^(?:srun|slurmstepd)|signal|sig[a-z]{3,4}\b|terminat|checkpoint|saved|saving|shut|exit|clean|killed"
)
_LOOK_AHEAD = 200
_SAME_EVENT_SECONDS = 120


def later_starts(document: Document, errors: Sequence[Finding]) -> Iterator[int]:
    start = 0
    for finding in errors:
        if finding.line >= start and BANNER.search(finding.entry.message) and (found := _next_start(document, finding)):
            yield (start := found)


def _next_start(document: Document, banner: Finding) -> int | None:
    opening, ended = masked(document.entry(document.log.first).message), document.seconds(banner.line) or 0
    is_expected = banner.rule is not None and banner.rule.id in REQUEUED_AFTER
    if not is_expected and "*** JOB" not in banner.entry.message:
        return None
    # A first line that the run prints only once is printed again by the next.
    others = (
        masked(entry.message)
        for _, entry in document.entries(document.log.first + 1, min(banner.line, document.log.first + 50))
    )
    is_telling = bool(re.search("[A-Za-z]{3}", opening)) and opening not in others
    work: list[int] = []
    for line, entry in document.entries(banner.line + 1, banner.line + _LOOK_AHEAD):
        if BANNER.search(entry.message):
            if abs((document.seconds(line) or 0) - ended) > _SAME_EVENT_SECONDS:
                return work[0] if work else line
        elif ordinary_lines(document, line - 1, line + 1):
            if (is_telling and masked(entry.message) == opening) or "RESTART_COUNT" in entry.message:
                return min([line, *work])
            work += [] if _LAST_GASP.search(entry.message) else [line]
    # A script's epilogue or a dying program may write a few lines more.
    return work[0] if len(work) > (2 if is_expected else 3 * NEARBY) else None
