"""The tasks of a job whose logs lie in a tree, with files of its own for each attempt at each task."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from logtui.logs.found_log import FoundLog
from logtui.logs.scanned_log import ScannedLog
from logtui.logs.trees import TreePlace
from logtui.model import Cause, LogRange, Outcome, Phase
from logtui.next_step import Need
from logtui.rules.declaration import JobEvent
from logtui.rules.rule import Situation
from logtui.rules.templates import exit_words
from logtui.sources.file_reader import SAMPLE_BYTES
from logtui.support import formatting
from logtui.support.clock import seconds_between
from logtui.systems.declared.attempts import cut_into_attempts, facts_to_show, stated_reason
from logtui.systems.declared.format import DeclaredCollector, DeclaredFormat
from logtui.verdict.builder import verdict_on
from logtui.verdict.facts import AttemptFacts, Authority, Finality, JobFacts, Statement
from logtui.verdict.inputs import DiagnosisInput
from logtui.verdict.ledger import AT_WORK, TaskAttempt, TaskEvent, TaskLedger, TaskState
from logtui.verdict.ranking import Ranking, rank
from logtui.verdict.segments import Segment
from logtui.verdict.streams import open_stderr_first
from logtui.verdict.task_evidence import naming_task
from logtui.verdict.tasks import AttemptEvidence, RunTasks, explained_first

_EXIT_STATUS = re.compile(r"\s*(-?\d{1,9})\s*")
_TIMED_LINES = 30
"""How many lines at each end of an attempt's log are searched for its times, and for word that it has succeeded."""
_END_CHARACTERS = SAMPLE_BYTES // 8
"""How much of the end of a file's sample is sure to be from the file's end, in any encoding."""
_RUNNING_TASKS_NAMED = 3
_NO_END_NOTE = "Every task that left a log has succeeded; the logs do not say whether more were to come"


def tree_places(files: Sequence[FoundLog], log_format: DeclaredFormat) -> dict[FoundLog, TreePlace]:
    """What each of a job's files is in its tree. Those that show no job by themselves go by another's tree."""
    tree = next((file.place.tree for file in files if file.place and file.tree_format is log_format), None)
    places = ((file, file.place or tree.place_of(file.path)) for file in files) if tree else ()
    return {file: place for file, place in places if place}


@dataclass(slots=True, eq=False)
class TreeAttempt(TaskAttempt):
    """One attempt at a task, with its files."""

    streams: list[FoundLog] = field(default_factory=list)
    status_file: FoundLog | None = None
    """The file that holds its exit status."""
    log: ScannedLog | None = None
    """The log that its events are in. It is opened only if it may have failed."""
    verdict: Statement | None = None
    times: tuple[float | None, float | None] = None, None
    """When it began, and when it was last heard of."""

    @property
    def id(self) -> str:
        return self.name


class TreeTasks(RunTasks[TaskLedger[Any], TreeAttempt]):
    """The attempts in a job's tree. One whose files show at a glance that it succeeded is never opened."""

    def __init__(
        self, inputs: DiagnosisInput, places: Mapping[FoundLog, TreePlace], log_format: DeclaredFormat
    ) -> None:
        super().__init__(inputs, {})
        self.system = log_format.entry.name
        self._format = log_format
        self._in_tree = list(_attempts_in(places))
        self._has_run_succeeded = False

    @classmethod
    def added_to_job(
        cls, facts: JobFacts, inputs: DiagnosisInput, places: Mapping[FoundLog, TreePlace], log_format: DeclaredFormat
    ) -> JobFacts:
        """The facts of any log of the whole run, with its tasks."""
        tasks = cls(inputs, places, log_format)
        whole = facts.attempts[-1]
        logged = verdict_on(whole) if whole.output else None
        tasks._has_run_succeeded = logged is not None and logged.outcome is Outcome.SUCCEEDED
        tasks._examine_failures()
        run = tasks._statement(logged)
        with_tasks = tasks.added_to(facts, run, (), None, None)
        (said,) = with_tasks.attempts[0].statements
        starts, ends = ([*filter(None, times)] for times in zip(*(each.times for each in tasks._in_tree), strict=True))
        started = facts.started or min(starts, default=None)
        phase = said.phase and replace(said.phase, since=started)
        said = said._replace(time=run.time or max(ends, default=None), phase=phase, notes=[*run.notes, *said.notes])
        return with_tasks._replace(
            id=facts.id if logged else tasks._job_id(facts.id, places),
            attempts=[AttemptFacts([said])],
            lists_attempts=False,
            started=started,
            main=facts.main or (LogRange(whole.output[0].log.name) if whole.output else tasks._log_at_work()),
            facts={**tasks._facts_in_logs(), **facts.facts},
            timeline=tasks._timeline,
            timeline_end=(said.time, tasks._timeline[-1].place) if said.time and tasks._timeline else None,
        )

    def gather(self) -> dict[TreeAttempt, ScannedLog | None]:
        for attempt, following in zip(self._in_tree, [*self._in_tree[1:], None], strict=True):
            self._read(attempt, is_retried=following is not None and following.task == attempt.task)
        first_times: dict[str, float] = {}
        for attempt in self._in_tree:
            first_times.setdefault(attempt.task, attempt.times[0] or 0)
        return {each: each.log for each in sorted(self._in_tree, key=lambda each: first_times[each.task])}

    @property
    def implies_success(self) -> bool:
        return self._has_run_succeeded

    def examine(self, attempt: TreeAttempt) -> AttemptEvidence:
        verdict = attempt.verdict
        if verdict is None or attempt.outcome is not Outcome.FAILED:
            return AttemptEvidence()
        ranking = naming_task(Ranking(verdict.cause, verdict.suspects), attempt.name)
        cited = [LogRange(cause.place.log) for cause in filter(None, [ranking.cause])]
        is_in_status = attempt.status_file and cited == [LogRange(attempt.status_file.name)]
        return AttemptEvidence(ranking, None if is_in_status and attempt.streams else next(iter(cited), None))

    def requests_of(self, attempt: TreeAttempt, need: Need | None) -> Mapping[str, str]:
        return {"task": attempt.name}

    def output_of(self, attempt: TreeAttempt) -> LogRange | None:
        written = sorted(attempt.streams, key=lambda file: (not file.sample.text.strip(), len(file.name)))
        return LogRange(written[0].name) if written else None

    def times_of(self, attempt: TreeAttempt) -> tuple[float | None, float | None]:
        return attempt.times[0], seconds_between(*attempt.times) if attempt.ended else None

    def _read(self, attempt: TreeAttempt, *, is_retried: bool) -> None:
        """Find out how an attempt stands. One that another has followed has failed, unless it says otherwise."""
        own = min((file for file in attempt.streams if file.format is self._format), key=_name_length, default=None)
        text = own.sample.text if own else ""
        lines, last_lines = text.split("\n"), text[-_END_CHARACTERS:].split("\n")[len(text) > _END_CHARACTERS :]
        attempt.times = self._time_in(own, lines[:_TIMED_LINES]), self._time_in(own, lines[: -_TIMED_LINES - 1 : -1])
        status = _EXIT_STATUS.fullmatch(attempt.status_file.sample.text) if attempt.status_file else None
        if (status and not int(status[1])) or self._last_event(last_lines[-_TIMED_LINES:]) is JobEvent.SUCCEEDED:
            attempt.take(TaskEvent(TaskState.SUCCEEDED, 0))
            return
        attempt.log = self.inputs.open(own) if own else None
        attempt.verdict = verdict = self._verdict_on(attempt, status[1] if status else "", is_retried=is_retried)
        events = attempt.log.collector_as(DeclaredCollector).events if attempt.log else []
        if start := next((each.finding for each in events if each.says is JobEvent.STARTED), None):
            attempt.take(TaskEvent(TaskState.STARTED, start.line, start.entry.stamp))
        if verdict.outcome is Outcome.SUCCEEDED:
            attempt.take(TaskEvent(TaskState.SUCCEEDED, 0))
        elif is_retried or (verdict.outcome is Outcome.FAILED and not verdict.is_guess):
            is_due = (
                verdict.finality is Finality.MAY_GO_ON
                and not is_retried
                and any(each.says is JobEvent.RETRIED for each in events)
            )
            is_ignored = self._has_run_succeeded and not is_retried
            state = TaskState.RETRIED if is_due else TaskState.IGNORED if is_ignored else TaskState.FAILED
            attempt.take(TaskEvent(state, 0))

    def _verdict_on(self, attempt: TreeAttempt, status: str, *, is_retried: bool) -> Statement:
        """What an attempt's files say of it. It is worked out again only if one of them has grown."""
        logs = open_stderr_first(self.inputs._replace(files=attempt.streams))
        status_log = self.inputs.open(attempt.status_file) if attempt.status_file and status else None
        cache = self.inputs.cache_for(first) if (first := next(iter(logs), status_log)) else {}
        state = status, is_retried, [(log.index, log.scanned_bytes) for log in (*logs, status_log) if log]
        match cache.get(TreeAttempt):
            case (cached_state, Statement() as verdict) if cached_state == state:
                return verdict
        facts = AttemptFacts(output=list(map(Segment.of, logs)))
        if log := attempt.log:
            logged = cut_into_attempts(log, log.collector_as(DeclaredCollector).events, is_shared=False)[-1]
            output = [logged.span if each.log is log else each for each in facts.output]
            facts = logged._replace(output=output).as_facts(self._format, {}, has_several=False)
        if status_log and status_log.last_scanned_line:
            facts = facts._replace(statements=[*facts.statements, _exit_statement(status_log, status)])
        verdict = verdict_on(facts, was_restarted=is_retried)
        cache[TreeAttempt] = state, verdict
        return verdict

    def _last_event(self, lines: Sequence[str]) -> JobEvent | None:
        said = (self._format.declaration.said_in(self._format.parse(line).wordings) for line in reversed(lines))
        return next((each.event.says for each in said if each), None)

    def _time_in(self, file: FoundLog | None, lines: Iterable[str]) -> float | None:
        stamps = filter(None, (self._format.parse(line).stamp for line in lines))
        return next(filter(None, map(self._format.seconds, stamps)), None) if file else None

    def _statement(self, logged: Statement | None) -> Statement:
        """How the run stands: as its own log says, or else as its tasks show. A task's own failure says most."""
        failed = self.failed_for_good()
        failures = self.latest_failures(failed or self.unrecovered())
        if logged and logged.outcome is Outcome.SUCCEEDED:
            return logged
        if logged and logged.outcome is not Outcome.UNKNOWN:
            stated = logged.cause
            leads = logged.is_kill or (stated and not stated.is_unexplained and stated.id.startswith(f"{self.system}."))
            both = [*logged.failures, *failures] if leads else [*failures, *logged.failures]
            is_repeat = partial(_repeats, failures)
            return logged._replace(
                authority=Authority.RUN, failures=explained_first(each for each in both if not is_repeat(each))
            )
        unended = [attempts[-1] for attempts in self._tasks.values() if attempts[-1].ended is None]
        under_way = [each.name for each in unended if not each.log or not each.verdict or each.verdict.phase]
        said = Statement(Authority.RUN, Outcome.UNKNOWN, failures, finality=Finality.MAY_GO_ON)
        if failed:
            return said._replace(
                outcome=Outcome.FAILED, finality=Finality.MAY_GO_ON if under_way else Finality.PROGRAM_ENDED
            )
        if under_way:
            done = formatting.count(len(self._tasks) - len(under_way), "task")
            wording = (
                f"{done} done, {len(under_way):,} under way: {formatting.listing(under_way, _RUNNING_TASKS_NAMED)}"
            )
            return said._replace(outcome=Outcome.RUNNING, phase=Phase(AT_WORK, None, wording))
        return said._replace(
            outcome=Outcome.UNKNOWN if self._format.leads_to_trees else Outcome.SUCCEEDED, notes=[_NO_END_NOTE]
        )

    def _job_id(self, run_id: str, places: Mapping[FoundLog, TreePlace]) -> str:
        """The id of the run, with the task's name if only that task's logs were given."""
        tree = next(iter(places.values())).tree
        is_partial = not tree.folder.is_relative_to(self.inputs.links.folder) and len(self._tasks) == 1
        named = self._format.declaration.id_in(next(iter(places.values())).job_values or self._sampled_facts())
        run_id = named or self.inputs.path.name or run_id
        return f"{run_id}/{self._in_tree[0].name}" if is_partial and named else run_id

    def _sampled_facts(self) -> dict[str, str]:
        """The facts in the log of an attempt that failed, or else of any."""
        attempts = sorted(self._in_tree, key=lambda each: each.outcome is not Outcome.FAILED)
        logs = (file for attempt in attempts for file in attempt.streams if file.format is self._format)
        return next((self._format.declaration.facts.values_in(file.sample.text) for file in logs), {})

    def _facts_in_logs(self) -> dict[str, str]:
        found = self._sampled_facts()
        return {**facts_to_show(self._format.declaration, found), "node": found.get("node", "")}

    def _log_at_work(self) -> LogRange | None:
        """The log to show of a run that has none of its own and no failure: that of its latest attempt."""
        latest = max(reversed(self._in_tree), key=lambda each: (each.ended is None, each.times[1] or 0))
        return None if self._episode_indexes else self.output_of(latest)


def _attempts_in(places: Mapping[FoundLog, TreePlace]) -> Iterator[TreeAttempt]:
    """The attempts that some files are of, task by task and in order."""
    by_task: dict[str, dict[int, TreeAttempt]] = defaultdict(dict)
    for file, (_, _, values) in places.items():
        name = values.get("task", "task") + (f" ({values['index']})" if "index" in values else "")
        task, given = values.get("within", "") + name, values.get("try", "")
        number = int(given[:9]) if given.isdecimal() else 1
        attempt = by_task[task].setdefault(number, TreeAttempt(task, str(number), name, number=number))
        if "status" in values:
            attempt.status_file = file
        else:
            attempt.streams.append(file)
    return (attempts[number] for attempts in by_task.values() for number in sorted(attempts))


def _exit_statement(log: ScannedLog, status: str) -> Statement:
    """What a file says that holds an exit status other than 0."""
    finding = log.finding(log.index.first).with_rule(log.rules.standing_for(Situation.UNEXPLAINED))

    def with_status(cause: Cause) -> Cause:
        return replace(cause, detail=f"exit status {exit_words(status)}")

    reason = replace(stated_reason(log, finding, {}), amend=with_status)
    return Statement(Authority.SCHEDULER, Outcome.FAILED, [rank([reason])], blames_output=True)


def _repeats(of_tasks: Sequence[Ranking], ranking: Ranking) -> bool:
    """Whether a failure in a run's log is a task's, which that log has quoted."""
    quoted = ranking.cause.text.strip() if ranking.cause and ranking not in of_tasks else ""
    return bool(quoted) and any(
        each.cause and each.cause.text.strip() in quoted
        for each in of_tasks
        if not each.cause or not each.cause.is_unexplained
    )


def _name_length(file: FoundLog) -> int:
    return len(file.name)
