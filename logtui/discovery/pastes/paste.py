"""Working out which logs of which jobs a paste holds.

`blocks.py` finds its blocks, and `excerpts.py` tells the logs in them from the prose. `sorting.py` ties the excerpts
together, `failures.py` chooses the jobs of a thread, and `remarks.py` gives each of those its prose.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import starmap
from typing import NamedTuple

from logtui.discovery.names import MARKER_FILES
from logtui.discovery.pastes import titles
from logtui.discovery.pastes.blocks import blocks_of, lines_of, with_fences_apart
from logtui.discovery.pastes.excerpts import Cutter
from logtui.discovery.pastes.failures import choose_jobs
from logtui.discovery.pastes.labels import ThreadLabeller, passages_without_prose
from logtui.discovery.pastes.pasted_log import Examiner, under_names
from logtui.discovery.pastes.remarks import prose_by_job
from logtui.discovery.pastes.reports import QuotedLogs, logs_in_report
from logtui.discovery.pastes.signs import REPORT_MARK, PasteKind, fits, has_run_together
from logtui.discovery.pastes.sorting import JobSorter, PastedJob
from logtui.logs.found_log import FoundLog, PastedJobRef
from logtui.logs.log_format import PROSE, FileSample
from logtui.sources.file_reader import whole_lines
from logtui.sources.listing import file_version
from logtui.support import formatting, limits
from logtui.support.caching import LruCache
from logtui.support.errors import LogtuiError
from logtui.systems.registry import FALLBACK
from logtui.text.line_index import PastedLines
from logtui.text.line_prefix import LinePrefix


class _JobInPaste(NamedTuple):
    """What is kept of one job once a paste has been cut up."""

    reference: PastedJobRef
    logs: Mapping[str, PastedLines]
    prose: PastedLines | None = None
    note: str = ""
    quoted: QuotedLogs | None = None
    """Its logs, if the paste is a report."""


_latest_pastes: LruCache[object, list[_JobInPaste]] = LruCache(2)
"""The pastes that were cut up last. The search and each of a thousand jobs may ask for the same one."""


def pasted_logs(whole: FoundLog, kind: PasteKind, examiner: Examiner, only_job: int) -> Iterator[FoundLog]:
    """The logs that were pasted into a file, of the job with a number or, for 0, of all. There may be none."""
    is_thread = kind is PasteKind.THREAD
    key = whole.path, whole.name, file_version(whole.path), whole.sample, tuple(examiner.rulebook.formats)
    if (jobs := _latest_pastes.get(key)) is None:
        if not fits(whole.path):
            limit = formatting.size(limits.PASTE_BYTES)
            caveat = f"{whole.name} is damaged or over {limit}, so any prose in it is read as part of one log"
            return iter([replace(whole, caveat=caveat)] if is_thread else [])
        try:
            jobs = _latest_pastes.put(key, _cut_up(whole, examiner, is_thread=is_thread))
        except LogtuiError as error:
            return iter([replace(whole, problem=str(error))])
    wanted = jobs[only_job - 1 : only_job] if only_job else jobs
    return (replace(file, pasted_job=job.reference) for job in wanted for file in _files_of(job, whole, examiner))


def _files_of(job: _JobInPaste, whole: FoundLog, examiner: Examiner) -> Iterator[FoundLog]:
    yield from starmap(examiner.recognise, job.logs.items())
    if job.quoted:
        yield from (examiner.recognise_quoted(job.quoted, name) for name in job.quoted.logs)
    if job.prose:
        name = f"{whole.name} (prose)"
        yield FoundLog(whole.path, name, PROSE, FileSample(name, b"", ""), LinePrefix(), job.prose, caveat=job.note)


def _cut_up(whole: FoundLog, examiner: Examiner, *, is_thread: bool) -> list[_JobInPaste]:
    """The jobs in a file, or none if it turns out to be no paste. Raises `LogtuiError` if it is over a limit."""
    wrappers = LinePrefix() if is_thread else whole.prefix.outer_wrappers()
    lines = lines_of(whole_lines(whole.path), wrappers)
    if REPORT_MARK in whole.sample.text:
        return [_JobInPaste(PastedJobRef(), {}, quoted=logs_in_report(blocks_of(lines)))]
    cutter = Cutter(wrappers)
    label = ThreadLabeller(examiner.rulebook).passages if is_thread else passages_without_prose
    cutter.cut(label(blocks_of(with_fences_apart(lines))))
    return (_jobs_in_thread if is_thread else _jobs_without_prose)(whole, cutter, examiner)


def _jobs_in_thread(whole: FoundLog, cutter: Cutter, examiner: Examiner) -> list[_JobInPaste]:
    """The jobs that a thread has logs of, and then those that it only links to."""
    jobs = choose_jobs(cutter.excerpts, cutter.doubtful, examiner)
    with_logs = {job_id for job in jobs for job_id in (job.id, job.link[0] if job.note else "")}
    jobs = [*jobs, *(PastedJob(job_id) for job_id in cutter.links if job_id not in with_logs)] or [PastedJob()]
    return _kept(jobs, whole.name, prose_by_job(jobs, cutter, whole_lines(whole.path)))


def _jobs_without_prose(whole: FoundLog, cutter: Cutter, examiner: Examiner) -> list[_JobInPaste]:
    """The jobs in a file that is no thread, or none if its parts are not really logs.

    A log that merely mentions another's name is no paste: what follows a title must be what the title says.
    """
    jobs = JobSorter(examiner, is_thread=False).sort(cutter.excerpts)
    logs = [log for job in jobs for log in job.logs]
    files = (log.recognised() for log in logs if log.format not in FALLBACK.formats)
    known = [(file.format, file.usual_name) for file in files if file.format.recognises(file.sample)]
    has_true_title = any(log.name for log in logs) and any(
        format.is_named(name) for format, own_name in known for name in (own_name, *MARKER_FILES)
    )
    are_untitled_logs = len(known) > 1 and known[-1][0].paste_splitter is not None
    is_paste = has_true_title or are_untitled_logs or titles.is_tail_output(whole.sample.raw)
    return _kept(jobs, whole.name, {}) if is_paste or has_run_together(whole) else []


def _kept(jobs: Sequence[PastedJob], paste_name: str, said: Mapping[PastedJob, PastedLines]) -> list[_JobInPaste]:
    """The jobs with their logs put together, and with what was `said` of each. Several are numbered."""
    kept = []
    for number, job in enumerate(jobs, 1):
        name = job.id or job.folder or job.tailed_file or f"{paste_name} job {number}"
        reference = PastedJobRef(number, name) if len(jobs) > 1 else PastedJobRef(0, job.id)
        kept.append(_JobInPaste(reference, under_names(job.logs, paste_name), said.get(job), job.note))
    return kept
