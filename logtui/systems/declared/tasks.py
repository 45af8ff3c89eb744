"""The tasks of a job whose logs lie in a tree, and how the run stands by them and by any log of its own."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import groupby, islice
from typing import Any

from logtui.logs.found_log import FoundLog
from logtui.logs.scanned_log import ScannedLog
from logtui.logs.trees import TreePlace
from logtui.model import LogRange, Outcome, Phase
from logtui.support import formatting
from logtui.support.clock import seconds_between
from logtui.systems.declared.attempts import facts_to_show
from logtui.systems.declared.format import DeclaredFormat
from logtui.systems.declared.tree_attempts import TreeAttempt, attempts_in_tree, read_in_order, rerun_time
from logtui.verdict.builder import verdict_on
from logtui.verdict.facts import AttemptFacts, Authority, Finality, JobFacts, Statement
from logtui.verdict.inputs import DiagnosisInput
from logtui.verdict.ledger import AT_WORK, TaskLedger, describe_progress
from logtui.verdict.ranking import Ranking
from logtui.verdict.task_evidence import naming_task
from logtui.verdict.tasks import AttemptEvidence, RunTasks, explained_first

_TASKS_NAMED = 3
_NO_END_NOTE = "Every task that left a log has succeeded; the logs do not say whether more were to come"


class TreeTasks(RunTasks[TaskLedger[Any], TreeAttempt]):
    """The attempts in a job's tree."""

    def __init__(
        self, inputs: DiagnosisInput, places: Mapping[FoundLog, TreePlace], log_format: DeclaredFormat, facts: JobFacts
    ) -> None:
        """`facts` are those in the job's other logs, of which one may be the run's own."""
        super().__init__(inputs, {})
        self.system = log_format.entry.name
        self._format = log_format
        self._facts = facts
        self._place = next(iter(places.values()))
        self._in_tree = list(attempts_in_tree(places))
        self._logged = verdict_on(facts.attempts[-1]) if facts.attempts[-1].output else None
        self._examine_failures()

    def job_facts(self) -> JobFacts:
        """The facts on the job, with its tasks."""
        facts, found = self._facts, self._facts_in_tasks()
        started = facts.started or min(filter(None, (each.began_at for each in self._in_tree)), default=None)
        run = self._statement()
        time = run.time or max(filter(None, (each.heard_of_at for each in self._in_tree)), default=None)
        run = run._replace(
            time=time,
            phase=run.phase and replace(run.phase, since=started),
            trouble_seen=self._trouble_seen() or run.trouble_seen,
            notes=[*run.notes, *self._notes()],
        )
        return facts._replace(
            id=facts.id if self._logged else self._job_id(found),
            attempts=[AttemptFacts([run], nodes=[found["node"]] if "node" in found else ())],
            lists_attempts=False,
            retries=self._retries,
            started=started,
            main=facts.main or self._log_to_show(),
            related=facts.related if self._logged else [*facts.related, *self._status_files()],
            facts={**facts_to_show(self._format.declaration, found), **facts.facts},
            timeline=self._timeline,
            timeline_end=(time, self._timeline[-1].place) if time and self._timeline else None,
        )

    @property
    def implies_success(self) -> bool:
        return self._logged is not None and self._logged.outcome is Outcome.SUCCEEDED

    @property
    def _is_one_task(self) -> bool:
        """Whether only one task's logs were given, and not the folder of its run."""
        return len(self._tasks) == 1 and not self._place.tree.folder.is_relative_to(self.inputs.links.folder)

    def gather(self) -> dict[TreeAttempt, ScannedLog | None]:
        tasks = [
            read_in_order(list(attempts), self.inputs, self._format, is_past=self.implies_success)
            for _, attempts in groupby(self._in_tree, key=lambda each: each.task)
        ]
        tasks.sort(key=lambda attempts: attempts[0].began_at or 0)
        return {each: each.log for attempts in tasks for each in attempts}

    def examine(self, attempt: TreeAttempt) -> AttemptEvidence:
        verdict = attempt.verdict
        if verdict is None or attempt.outcome is not Outcome.FAILED:
            return AttemptEvidence()
        cited = (file.name for file in attempt.streams if verdict.cause and file.name == verdict.cause.place.log)
        ranking = naming_task(Ranking(verdict.cause, verdict.suspects), attempt.name)
        return AttemptEvidence(ranking, next(map(LogRange, cited), None))

    def output_of(self, attempt: TreeAttempt) -> LogRange | None:
        return LogRange(attempt.streams[0].name) if attempt.streams else None

    def times_of(self, attempt: TreeAttempt) -> tuple[float | None, float | None]:
        return attempt.began_at, seconds_between(attempt.began_at, attempt.heard_of_at) if attempt.ended else None

    def _statement(self) -> Statement:
        """How the run stands: as its own log says, or else as its tasks show."""
        failed, logged = self._latest_pass_first(self.failed_for_good()), self._logged
        failures = self.latest_failures(failed or self.unrecovered())
        if logged and logged.outcome is Outcome.SUCCEEDED:
            return logged
        if logged and logged.outcome is not Outcome.UNKNOWN:
            return logged._replace(authority=Authority.RUN, failures=self._with_logged(failures, logged))
        unended = [attempts[-1] for attempts in self._tasks.values() if attempts[-1].ended is None]
        at_work = [attempt.name for attempt in unended if attempt.is_at_work]
        said = Statement(Authority.RUN, Outcome.UNKNOWN, failures, finality=Finality.MAY_GO_ON)
        if failed and self._format.leads_to_trees:
            doubted = [each.doubted("only the run's log says whether it accepted the failure") for each in failures]
            said = said._replace(failures=doubted)
        if failed:
            return said._replace(outcome=Outcome.FAILED, finality=said.finality if unended else Finality.PROGRAM_ENDED)
        if at_work:
            phase = Phase(AT_WORK, None, describe_progress(len(self._tasks) - len(unended), at_work))
            return said._replace(outcome=Outcome.RUNNING, phase=phase)
        if unended:
            suspected = (Ranking(suspects=tuple(each.verdict.causes[:1])) for each in unended if each.verdict)
            names = formatting.listing([attempt.name for attempt in unended], _TASKS_NAMED)
            return said._replace(failures=[*failures, *suspected], notes=[f"No end is logged of {names}"])
        # A task speaks only for itself, and not even that if its run's log may yet fail it.
        if self._is_one_task and not self._format.leads_to_trees and "index" not in self._place.values:
            return said._replace(outcome=Outcome.SUCCEEDED)
        return said._replace(notes=[_NO_END_NOTE])

    def _latest_pass_first(self, failed: Sequence[str]) -> list[str]:
        """Some failed tasks, with those moved to the end that failed before someone ran good tasks again."""
        rerun_at = max(map(rerun_time, self._tasks.values()), default=0) if len(failed) > 1 else 0
        return sorted(failed, key=lambda task: (self._tasks[task][-1].heard_of_at or 0) < rerun_at)

    def _with_logged(self, of_tasks: Sequence[Ranking], logged: Statement) -> list[Ranking]:
        """The failures of tasks with those in the run's log. These lead only if the system itself says why."""
        is_told = any(each.cause and not each.cause.is_unexplained for each in of_tasks)
        own = [each for each in logged.failures if each.cause and each.cause.id.startswith(f"{self.system}.")]
        says_why = any(each.cause and each.cause.vagueness == 0 for each in own[:1])
        if logged.is_kill or says_why or not is_told:
            return explained_first([*logged.failures, *of_tasks])
        return explained_first(of_tasks)  # whatever else the log shows, it quotes from them

    def _facts_in_tasks(self) -> dict[str, str]:
        """The facts in the log of an attempt that failed, or else of any."""
        attempts = sorted(self._in_tree, key=lambda each: each.outcome is not Outcome.FAILED)
        texts = (attempt.log.file.sample.text for attempt in attempts if attempt.log)
        return next(map(self._format.declaration.facts.values_in, texts), {})

    def _job_id(self, found: Mapping[str, str]) -> str:
        """The id of the run, with the task's name if only that task's logs were given."""
        run_id = self._format.declaration.id_in({**found, **self._place.job_values})
        return f"{run_id}/{self._in_tree[0].name}" if run_id and self._is_one_task else run_id or self.inputs.path.name

    def _status_files(self) -> list[LogRange]:
        """The files that say how the first tasks with a failed attempt ended, where no log of the run does."""
        troubled = (each for each in self._tasks.values() if any(one.outcome is Outcome.FAILED for one in each))
        files = (attempts[-1].status_file for attempts in islice(troubled, _TASKS_NAMED))
        return [LogRange(file.name) for file in files if file and self.inputs.open(file)]

    def _log_to_show(self) -> LogRange | None:
        """Any other log of the job or, if no task has failed, that of the latest attempt."""
        if output := self._facts.attempts[-1].output:
            return LogRange(output[0].log.name)
        latest = max(reversed(self._in_tree), key=lambda each: (each.ended is None, each.heard_of_at or 0))
        files = (*latest.streams, *filter(None, [latest.status_file]))
        log = None if self._episode_indexes else next(filter(None, map(self.inputs.open, files)), None)
        return LogRange(log.name) if log else None
