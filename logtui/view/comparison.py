"""Comparing a job or an attempt with another: which logs are alike, what differed, and where the two part."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import PurePath
from typing import NamedTuple

from logtui.discovery.location import JobLocation
from logtui.jobs import differences
from logtui.jobs.differences import Difference, Values
from logtui.jobs.job_history import JobHistory
from logtui.jobs.line_kinds import LogKinds
from logtui.jobs.log_pair import ListedKind, LogPair
from logtui.jobs.reader import JobReader
from logtui.jobs.shared_logs import SharedLogs
from logtui.logs.found_log import FoundLog
from logtui.logs.scanned_log import ScannedLog
from logtui.model import Attempt, Cause, FileSummary, Job, LogRange, Outcome
from logtui.support import formatting, limits
from logtui.support.background import SLICE_SECONDS, Steps
from logtui.support.errors import LogtuiError
from logtui.systems.registry import FALLBACK
from logtui.verdict.history_table import HistoryRow
from logtui.view.attempts import names_of_logs

_NUMBERING = re.compile(r"[\W_]*\d[\w-]*")
_NAMED_LOGS = 10
_STREAM_ENDINGS = ((".out", ".o", "stdout"), (".err", ".e", "stderr"))


class OtherJob:
    """The job that another is compared with. It is read once, by the reading thread, when that first happens."""

    def __init__(self, location: JobLocation, shared_logs: SharedLogs, name: str) -> None:
        self.location = location
        self.name = name
        self.reader = JobReader(location, shared_logs)

    def read(self) -> Steps[Job]:
        """Raises `LogtuiError` if none of its logs can be read."""
        if not self.reader.snapshot.has_verdict:
            self.reader.poll()
        while self.reader.advance(SLICE_SECONDS):
            yield
        if (job := self.reader.job).unreadable:
            raise LogtuiError(f"{self.name}: {job.notes[0] if job.notes else 'there are no logs in it'}")
        return job


class Parting(NamedTuple):
    """Where two logs go their own ways, as line numbers. A log that has nothing of its own from there on has None."""

    pair: LogPair
    last_shared: int
    own_next: int | None
    other_next: int | None


class ComparedLog(NamedTuple):
    """One of a job's logs paired with the other job's, and the kinds of line that only the other has."""

    pair: LogPair
    missing_kinds: Sequence[ListedKind]


@dataclass(frozen=True, eq=False)
class Comparison:
    """How a job, or one attempt, differs from another."""

    name: str
    """What the other is called."""
    other_job: Job | None
    """None if the other is an attempt of the same job."""
    differences: Sequence[Difference]
    logs: Sequence[ComparedLog]
    """The log that tells most of the failure is first."""
    parting: Parting | None
    """Where the two go their own ways, in the first pair of `logs` that has anything in common."""
    notes: Sequence[str]
    """A sentence on each thing that was not compared."""

    def pair_for(self, log: ScannedLog) -> LogPair | None:
        return next((each.pair for each in self.logs if each.pair.log.index is log.index), None)


def compare_attempts(reader: JobReader, own: Attempt, other: Attempt, name: str) -> Steps[Comparison]:
    """Compare two attempts of one job, each of which has a log."""
    assert own.log and other.log
    logs = yield from _compare_logs(reader, reader, [(own.log, other.log)])
    values = [(differences.values_of_attempt(own), differences.values_of_attempt(other))]
    return (yield from _conclude(name, None, logs, values, [own.cause]))


def compare_jobs(reader: JobReader, job: Job, attempt: Attempt | None, other: OtherJob) -> Steps[Comparison]:
    """Compare each of a job's logs with the other job's that is most like it. `attempt` is the one that matters."""
    attempt, other_job = attempt or job.focus, (yield from other.read())
    values = [(differences.values_of_job(job), differences.values_of_job(other_job))]
    own_logs, likes, notes = _logs_to_compare(job, attempt), dict[str, str](), list[str]()
    if len(own_logs) > limits.COMPARED_LOGS:
        notes.append(f"Only {limits.COMPARED_LOGS:,} of the job's {len(own_logs):,} logs were compared")
        del own_logs[limits.COMPARED_LOGS :]
    task_logs: Sequence[FoundLog] = ()
    if attempt and attempt.task and max(job.attempt_count, other_job.attempt_count) > limits.COMPARED_TASKS:
        notes.append(f"The failed task's like was not sought, since a run has over {limits.COMPARED_TASKS:,} tasks")
    elif attempt and attempt.task and (tasks := (yield from _same_tasks(reader, job, attempt, other))):
        own_task, other_task, task_logs = tasks
        values.append((differences.values_of_task(own_task), differences.values_of_task(other_task)))
    for file in own_logs:
        is_task_log = job.is_workflow and job.main and file.log != job.main.log
        if like := _most_like_of_task(file, task_logs) if is_task_log else _most_like(file, job, other_job):
            likes[file.log] = like
    if not likes and own_logs and other_job.files:  # the user knows best what to compare
        likes = {own_logs[0].log: names_of_logs(other_job)[0] if other_job.main else other_job.files[0].log}
    ranges = [(LogRange(file.log), LogRange(likes[file.log])) for file in own_logs if file.log in likes]
    logs = yield from _compare_logs(reader, other.reader, ranges)
    if unpaired := [file.log for file in own_logs if file.log not in likes]:
        notes.append(f"The other has no log like {formatting.listing(unpaired, _NAMED_LOGS)}")
    causes = [job.cause, attempt.cause if attempt else None]
    return (yield from _conclude(other.name, other_job, logs, values, causes, notes))


def likeliest_good_run(job: Job, others: Sequence[Job]) -> Job | None:
    """Of the jobs that succeeded, the one that is most like a job: in its system, its name, its logs and its time."""

    def likeness(other: Job) -> tuple[object, ...]:
        return (
            other.system == job.system,
            "_" in job.id and other.id.partition("_")[0] == job.id.partition("_")[0],  # tasks of one array
            _NUMBERING.sub("", other.id) == _NUMBERING.sub("", job.id),
            len({_stem(file.log) for file in other.files} & {_stem(file.log) for file in job.files}),
            bool(other.episodes) == bool(job.episodes),
            other.users == job.users,
            -abs((other.best_known_time or 0) - (job.best_known_time or 0)),
        )

    good = (other for other in others if other.outcome is Outcome.SUCCEEDED and other is not job)
    return max(good, key=likeness, default=None)


class _SameTasks(NamedTuple):
    """A task that failed, the same one in the other run, and that one's logs."""

    own: HistoryRow
    other: HistoryRow
    other_logs: Sequence[FoundLog]


def _same_tasks(reader: JobReader, job: Job, attempt: Attempt, other: OtherJob) -> Steps[_SameTasks | None]:
    """An attempt's task and the other run's of the same name or, failing that, of the same process."""
    table = yield from JobHistory(reader).whole_table(job)
    own = next((table.with_usage(row) for row in table.rows if row.attempt and row.attempt.task == attempt.task), None)
    del table  # each may take 100 MB
    other_history = JobHistory(other.reader)
    table = yield from other_history.whole_table(other.reader.job)
    if not (own and (alike := [row for row in table.rows if row.group == own.group])):
        return None
    like = max(alike, key=lambda row: (row.outcome is Outcome.SUCCEEDED, row.name == own.name))
    return _SameTasks(own, table.with_usage(like), other_history.logs_of(like))


def _logs_to_compare(job: Job, attempt: Attempt | None) -> list[FileSummary]:
    """The job's logs, with that of the attempt or the cause first. Other tasks' and shared logs are left out."""
    first = [attempt.log.log] if attempt and attempt.log else [job.cause.place.log] if job.cause else []
    # Whatever else lies beside a run's log is its tasks' or its results.
    names = [*first, *([job.main.log] if job.is_workflow and job.main else names_of_logs(job))]
    files = {file.log: file for file in job.files if file.log not in job.lines_in_shared_logs and file.lines != 0}
    return [files[name] for name in dict.fromkeys(names) if name in files]


def _most_like(file: FileSummary, job: Job, other: Job) -> str:
    """The name of the other job's log that has the same part in it as a file has in the job. Empty if none has."""
    is_main = job.main is not None and file.log == job.main.log
    # What a failed attempt of a job that then succeeded wrote is nothing to go by.
    failed = (each.log for each in other.attempts if each.outcome is Outcome.FAILED and each.log != other.main)
    unfit = {each.log for each in failed if each and each == LogRange(each.log) and other.outcome is Outcome.SUCCEEDED}
    plain = FALLBACK.formats[-1].name

    def ties(each: FileSummary) -> tuple[bool, ...]:
        is_other_main = other.main is not None and each.log == other.main.log
        are_main = is_main and is_other_main and (each.format == file.format or plain in (each.format, file.format))
        stems = _stem(file.log), _stem(each.log)
        is_same_stream = any(all(stem.endswith(endings) for stem in stems) for endings in _STREAM_ENDINGS)
        is_same_format = each.format == file.format != plain
        return are_main and job.is_workflow, stems[0] == stems[1], is_same_stream, are_main or is_same_format

    candidates = [
        each for each in other.files if each.log not in (*unfit, *other.lines_in_shared_logs) and any(ties(each))
    ]
    best = max(candidates, key=lambda each: (ties(each), each.log == file.log), default=None)
    return best.log if best else ""


def _most_like_of_task(file: FileSummary, others: Sequence[FoundLog]) -> str:
    """The name of the other task's log that has a file's stem or else its format. Empty if none has."""
    ties = {each.name: (_stem(each.name) == _stem(file.log), each.format.name == file.format) for each in others}
    return max((name for name in ties if any(ties[name])), key=ties.__getitem__, default="")


def _stem(name: str) -> str:
    """A file's name without the numbers and ids that tell one job's or attempt's from another's."""
    return _NUMBERING.sub("", PurePath(name).name).lower()


def _compare_logs(
    reader: JobReader, other_reader: JobReader, ranges: Sequence[tuple[LogRange, LogRange]]
) -> Steps[list[ComparedLog]]:
    compared, others = [], dict[LogRange, LogKinds]()
    for own_range, other_range in ranges:
        own_log = yield from _whole_log(reader, own_range.log)
        other_log = yield from _whole_log(other_reader, other_range.log)
        if other_range not in others:
            others[other_range] = LogKinds(other_log, other_range)
            yield from others[other_range].read()
        pair = LogPair(own_log, own_range, others[other_range])
        while pair.advance():
            yield
        compared.append(ComparedLog(pair, (yield from pair.missing_kinds())))
    return compared


def _whole_log(reader: JobReader, name: str) -> Steps[ScannedLog]:
    if (log := reader.logs.open(name)) is None:
        raise LogtuiError(f"{name} cannot be read")
    while reader.logs.read_block(log):
        yield
    return log


def _conclude(
    name: str,
    other_job: Job | None,
    logs: Sequence[ComparedLog],
    values: list[tuple[Values, Values]],
    causes: Sequence[Cause | None],
    notes: Sequence[str] = (),
) -> Steps[Comparison]:
    """Build the comparison from the `values` of the two diagnoses and those that the logs themselves state."""
    parting = None
    for pair, _ in logs:
        own, other = (differences.values_in_log(side.log, side.log_range) for side in (pair, pair.other))
        values.append((own, other))
        parting = parting or (yield from _parting(pair, causes))
    return Comparison(name, other_job, differences.differences(values), logs, parting, notes)


def _parting(pair: LogPair, causes: Sequence[Cause | None]) -> Steps[Parting | None]:
    """Where a pair of logs last agree before the failure, and how each goes on."""
    cited = [line for cause in causes if cause for line in _lines_of(cause, pair.log.name)]
    new_errors = (kind.line for kind in pair.new_trouble.values() if kind.line in pair.log.errors)
    failed_at = min(cited or new_errors, default=pair.reached + 1)
    if (landmark := pair.landmark_above(failed_at)) is None:
        return None
    own_line, other_line = landmark
    own_next = pair.new.at_or_after(own_line + 1)
    other_next = next((kind.line for kind in (yield from pair.missing_kinds(other_line, limit=1))), None)
    return Parting(pair, own_line, own_next, other_next) if own_next or other_next else None


def _lines_of(cause: Cause, log_name: str) -> Iterator[int]:
    """The lines of one log that are part of a cause's message or follow from it."""
    yield from cause.lines[:1] if cause.place.log == log_name else ()
    yield from (place.line for place in (cause.place, *(each.place for each in cause.chain)) if place.log == log_name)
