"""Deciding whether a file is a paste, and which logs of which jobs it holds.

`threads.py` says whether it has prose, `pieces.py` cuts it at titles and prose, and `sorting.py` puts the pieces
together as logs and jobs.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import islice

from logtui.discovery.names import SYSTEM_FILE_NAMES
from logtui.discovery.pastes import threads, titles
from logtui.discovery.pastes.lines import byte_range_of, lines_of, with_fences_apart
from logtui.discovery.pastes.pieces import SPLITTERS, pieces_of
from logtui.discovery.pastes.reports import REPORT_MARK, logs_in_report
from logtui.discovery.pastes.sorting import NAMED_FORMATS, JobSorter, PastedJob, marker_file_of
from logtui.logs.found_log import FoundLog, PastedJobRef
from logtui.support import limits
from logtui.systems.registry import FALLBACK, FORMATS
from logtui.text.line_index import ByteRange

_JOB_LOG_NAMES = [
    name.encode() for name in SYSTEM_FILE_NAMES if any(each.is_named(name) and not each.is_shared for each in FORMATS)
]
"""The names of the logs that show a job by themselves. A paste with titles has at least one of them."""
_SHORT_TEXT_BYTES = 16_384
"""A text of up to this size is always split into lines. A longer one must first show a sign of being a paste."""


def pasted_logs(
    whole: FoundLog, read: Callable[[], bytes], recognise: Callable[[str, ByteRange, bytes], FoundLog]
) -> list[FoundLog]:
    """The logs that were pasted into a file, or none if it is no paste.

    `read` gives its text. `recognise` tells what a part of that is, given a name for it.
    """
    has_title = _has_title(whole.sample.raw)
    is_thread = threads.is_thread(whole, has_title=has_title)
    if not (is_thread or has_title or _has_misplaced_log(whole)):
        return []
    data = read()
    is_short = len(data) <= _SHORT_TEXT_BYTES
    if not (is_thread or has_title or is_short or any(splitter.may_hold_several(data) for splitter in SPLITTERS)):
        return []
    lines = lines_of(data, whole.prefix.outer_wrappers())
    if REPORT_MARK in whole.sample.text:
        return [recognise(name, byte_range, data) for name, byte_range in logs_in_report(lines).items()]
    lines = list(with_fences_apart(lines, data))
    pieces = list(islice(pieces_of(lines, is_thread=is_thread), limits.PASTED_PIECES + 1))
    if len(pieces) > limits.PASTED_PIECES:
        caveat = f"{whole.name} has over {limits.PASTED_PIECES:,} pieces of logs, and is read as one log; split it"
        return [replace(whole, caveat=caveat)]
    sorter = JobSorter(
        lambda name, byte_range: recognise(name, byte_range, data),
        keeps_any_text=is_thread and whole.format not in NAMED_FORMATS,
    )
    jobs = sorter.sort(pieces)
    files = [
        replace(recognise(name, byte_range, data), pasted_job=job)
        for job, name, byte_range in _named_logs(jobs, whole.name)
    ]
    has_name = any(log.name for job in jobs for log in job.logs)
    return files if is_thread or _are_really_logs(files, has_name=has_name) else []


def _has_title(sample: bytes) -> bool:
    """Whether the text is a report, or has a line that announces a log."""
    lowered = sample.lower()
    if REPORT_MARK.encode() in lowered:
        return True
    if not any(name in lowered for name in _JOB_LOG_NAMES):
        return False
    return any(titles.is_title(line) or titles.grep_prefix(line) for line in lines_of(sample))


def _has_misplaced_log(file: FoundLog) -> bool:
    """Whether a file starts with a kind of log that people paste one after another, but is not named like one."""
    expected = [format.paste_splitter for format in FORMATS if format.is_named(file.usual_name)]
    return any(splitter.is_in(file.sample.raw) for splitter in SPLITTERS if splitter not in expected)


def _named_logs(jobs: Sequence[PastedJob], paste_name: str) -> Iterator[tuple[PastedJobRef, str, ByteRange]]:
    """Each log's job, a name that no other log of that job has, and where it is."""
    for number, job in enumerate(jobs, 1):
        if len(jobs) == 1:
            reference = PastedJobRef(0, job.id)
        else:
            reference = PastedJobRef(number, job.id or job.folder or f"{paste_name} job {number}")
        names: set[str] = set()
        for part, log in enumerate(job.logs, 1):
            name = log.name or marker_file_of(log.format)
            if not name and log.format not in NAMED_FORMATS and paste_name not in names:
                name = paste_name
            elif not name or name in names:
                name = f"{name or paste_name} (part {part})"
            names.add(name)
            yield reference, name, byte_range_of(log.lines)


def _are_really_logs(files: Sequence[FoundLog], *, has_name: bool) -> bool:
    """Whether the parts of a file that has no prose are logs.

    A log that merely mentions another's name is no paste: what follows a title must be what the title says.
    """
    known = [file for file in files if file.format not in FALLBACK.formats and file.format.recognises(file.sample)]
    has_true_title = has_name and any(file.format.is_named(file.usual_name) for file in known)
    return has_true_title or (len(known) > 1 and known[-1].format.paste_splitter is not None)
