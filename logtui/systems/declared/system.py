"""A declared system that writes into its jobs' logs: the facts that its declaration finds in them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import PurePosixPath

from logtui.logs.found_log import FoundLog
from logtui.logs.scanned_log import ScannedLog
from logtui.model import Cause, LogRange, Outcome, Section
from logtui.support import formatting, limits
from logtui.systems.base import System
from logtui.systems.declared.attempts import (
    LoggedAttempt,
    OtherJobs,
    cut_into_attempts,
    events_in,
    events_of_one_job,
    facts_to_show,
)
from logtui.systems.declared.format import DeclaredCollector, DeclaredFormat, EventLine
from logtui.systems.declared.index import IndexEntry
from logtui.systems.declared.tasks import TreeTasks
from logtui.systems.declared.tree_attempts import tree_places
from logtui.verdict.builder import verdict_on
from logtui.verdict.facts import AttemptFacts, JobFacts
from logtui.verdict.inputs import DiagnosisInput
from logtui.verdict.ranking import Ranking
from logtui.verdict.segments import Segment
from logtui.verdict.streams import facts_of_output, job_id_from_file, open_stderr_first
from logtui.verdict.task_evidence import naming_task

_FAILED_JOBS_NAMED = 5


class DeclaredSystem(System):
    """A system whose job is one log with its other stream, a tree of its tasks' logs, or both.

    Its events cut a log into attempts.
    """

    format_class = DeclaredFormat

    def __init__(self, entry: IndexEntry) -> None:
        self.name = entry.name
        self.entry = entry
        self.format = self.format_class(entry, self)
        self.formats = (self.format,)

    def owns(self, file: FoundLog) -> bool:
        return self.format in (file.format, file.tree_format)

    def split(self, files: Sequence[FoundLog]) -> list[list[FoundLog]]:
        by_tree = defaultdict(list)
        for file in files:
            by_tree[file.place.tree if file.place and self.owns(file) and not file.is_pasted else None].append(file)
        others = by_tree.pop(None, [])
        return [*by_tree.values(), *(super().split(others) if any(map(self.owns, others)) else ())]

    def facts(self, inputs: DiagnosisInput) -> JobFacts:
        places = tree_places(inputs.files, self.format)
        of_tasks = {file: place for file, place in places.items() if place.is_of_task}
        if len(of_tasks) == 1 and not any("task" in place.values for place in of_tasks.values()):
            of_tasks = {}  # one attempt at a task that nothing names is a job like any other
        parts = [file for file, place in places.items() if "part" in place.values]
        whole = [file for file in inputs.files if file not in of_tasks and file not in parts]
        facts = self._facts_in_logs(inputs._replace(files=whole or parts))
        named = next((place.job_values for place in places.values()), {})
        facts = facts._replace(
            id=self.entry.declaration.id_in(named) or facts.id,
            facts={**facts_to_show(self.entry.declaration, named), **facts.facts},
        )
        return TreeTasks(inputs, of_tasks, self.format, facts).job_facts() if of_tasks else facts

    def attempts_in(self, log: ScannedLog) -> list[LoggedAttempt]:
        """Cut a log into attempts, of which there is at least one."""
        events, others = events_of_one_job(log)
        return cut_into_attempts(log, events, _own_lines(log, events) if others.ids and events else None)

    def _facts_in_logs(self, inputs: DiagnosisInput) -> JobFacts:
        """The facts in the logs of the job as a whole."""
        declaration, logs = self.entry.declaration, open_stderr_first(inputs)
        own_logs = [log for log in logs if log.format is self.format]
        if not own_logs:
            return facts_of_output(inputs, logs)
        log = max(own_logs, key=lambda each: (len(events_in(each)), len(each.errors)))
        all_attempts = self.attempts_in(log)
        *earlier, latest = all_attempts[-limits.EXAMINED_ATTEMPTS :]
        found = latest.facts(declaration)
        if len(logs) == 1:
            logs = [*_named_stderr(inputs, log, found.get("stderr", "")), log]
        # Nothing in the other streams tells the attempts apart, so they are weighed whole, with the last.
        streams = [part for each in logs for part in (latest.output if each is log else [Segment.of(each)])]
        has_several = bool(earlier)
        described = [self._earlier_attempt(each, inputs) for each in earlier]
        attempts = [attempt for attempt, _ in described]
        last = latest._replace(output=streams).as_facts(self.format, found, has_several=has_several)
        attempts.append(last._replace(shared_logs=[each.name for each in logs if has_several and each is not log]))
        named_id = next((event.job_id for event in reversed(latest.events) if event.job_id), "")
        earlier_jobs = {job_id for _, job_id in described} - {"", found.get("id")} if not named_id else set()
        first_own = next((attempt for attempt, job_id in described if job_id not in earlier_jobs), attempts[-1])
        sections = list(_folded_sections(log))
        is_main = has_several or bool(latest.events)
        notes = list(_notes_on_failure(found.get("stderr", ""), has_several=has_several, has_stderr=len(logs) > 1))
        _, other_jobs = events_of_one_job(log)
        return JobFacts(
            named_id or ("" if other_jobs.ids else declaration.id_in(found)) or job_id_from_file(inputs),
            attempts,
            first_number=len(all_attempts) - len(earlier),
            lists_attempts=has_several,
            other_causes=list(self._causes_of(other_jobs, log)),
            started=first_own.started,
            main=LogRange(log.name) if is_main else None,
            related=[LogRange(each.name) for each in logs if is_main and each is not log and each.last_scanned_line],
            is_dated_by_cause=declaration.dated_by_cause,
            sections=sections,
            facts=facts_to_show(declaration, found),
            notes=list(_notes_on_other_jobs(len(earlier_jobs), other_jobs, has_chosen=bool(named_id))),
            notes_on_verdict=lambda job: notes if job.outcome is Outcome.FAILED else (),
        )

    def _causes_of(self, others: OtherJobs, log: ScannedLog) -> Iterator[Cause]:
        """Why the latest of a log's other jobs failed, each with its id in the detail."""
        for job_id in reversed(others.failed[-_FAILED_JOBS_NAMED:]):
            events = [each for each in events_in(log) if each.job_id == job_id]
            latest = cut_into_attempts(log, events, _own_lines(log, events))[-1]
            said = verdict_on(latest.as_facts(self.format, {}, has_several=False))
            yield from filter(None, [naming_task(Ranking(said.cause), job_id).cause])

    def _earlier_attempt(self, logged: LoggedAttempt, inputs: DiagnosisInput) -> tuple[AttemptFacts, str]:
        """An attempt that another has followed, and any id that it gives its job. It is read only once."""

        def read() -> tuple[AttemptFacts, str]:
            found = logged.facts(self.entry.declaration)
            return logged.as_facts(self.format, found, has_several=True), found.get("id", "")

        return inputs.cached(logged.span.log, logged.span, None, read)


def _own_lines(log: ScannedLog, events: Sequence[EventLine]) -> Segment:
    """The lines from a job's first event to its last, or from the end of another job if its own start is not named."""
    first = events[0].finding.line
    if events[0].says.is_end:
        ends = (each for each in events_in(log) if each.job_id and each.says.is_end)
        first = max((each.finding.line + 1 for each in ends if each.finding.line < first), default=0)
    return Segment.of(log, first, events[-1].finding.line)


def _named_stderr(inputs: DiagnosisInput, log: ScannedLog, logged_path: str) -> list[ScannedLog]:
    """The file beside a log that it names as its standard error, if that is there."""
    file = inputs.links.file(log.file.path.parent / PurePosixPath(logged_path).name) if logged_path else None
    stderr = inputs.open(file) if file and file.path != log.file.path else None
    return [stderr] if stderr else []


def _folded_sections(log: ScannedLog) -> Iterator[Section]:
    """The sections that start out folded: not one that asks to be shown, nor the last, which may yet grow."""
    for section, following in pairwise(log.collector_as(DeclaredCollector).sections):
        if not section.is_open:
            yield Section(section.line, following.line - 1, section.title)


def _notes_on_other_jobs(earlier_count: int, others: OtherJobs, *, has_chosen: bool) -> Iterator[str]:
    if earlier_count:
        yield f"{formatting.count(earlier_count, 'earlier job')} wrote to this file too; the verdict is on the last"
    if others.ids and has_chosen:
        count = formatting.count(len(others.ids), "other job")
        failed = f". Of those, {formatting.listing(others.failed, _FAILED_JOBS_NAMED)} failed" if others.failed else ""
        yield f"The verdict is on the job that failed last, and the log tells of {count}{failed}"
    elif others.ids:
        yield f"The log tells of {len(others.ids):,} jobs, and none of them ends in a failure"


def _notes_on_failure(stderr_path: str, *, has_several: bool, has_stderr: bool) -> Iterator[str]:
    if has_several and has_stderr:
        yield "Nothing in standard error tells the attempts apart, so an error there may be an earlier one's"
    if stderr_path and not has_stderr:
        yield f"Standard error went to {stderr_path}, which is not here"
