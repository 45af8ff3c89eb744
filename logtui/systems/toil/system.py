"""Toil and Cactus: a leader log, with each task's tries and their worker logs."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from logtui import formatting
from logtui.diagnosis.explain import distinct, is_same_failure
from logtui.diagnosis.inputs import DiagnosisInput
from logtui.diagnosis.log_file import LogFile
from logtui.diagnosis.scanned_log import ScannedLog
from logtui.model import (
    Attempt,
    Cause,
    Episode,
    Job,
    LineRef,
    LogRange,
    Outcome,
    Phase,
    TimelineActivity,
    TimelinePoint,
)
from logtui.systems.base import System, TraceRule
from logtui.systems.toil.collector import TaskCollector
from logtui.systems.toil.crash import leader_crash
from logtui.systems.toil.format import LEADER, SCHEDULER_FILE, WORKER
from logtui.systems.toil.leaders import TryRecord, by_task, oldest_first
from logtui.systems.toil.runs import split_runs
from logtui.systems.toil.tasks import cause_of, gather
from logtui.text.timestamps import epoch_seconds

_EXPLAINED_TASKS = 1000
"""Explaining a try means reading its log again, so a run with more failed tasks has only these explained."""


class Toil(System):
    name = "toil"
    formats = (LEADER, WORKER)
    owns_folder = True
    subfolder_depth = 2
    trace_rules = (TraceRule(40, "task", r"\b(kind-\S+/instance-?\w+)"),)
    not_paths = ("kind-",)  # task ids

    def owns_in_subfolder(self, file: LogFile) -> bool:
        return self.owns(file) or bool(SCHEDULER_FILE.search(file.name))

    def split(self, files: Sequence[LogFile]) -> list[list[LogFile]]:
        return split_runs(files)

    def diagnose(self, inputs: DiagnosisInput) -> Job:
        # Standard error has times and the leader's own traceback; after a restart only the --logFile has it all.
        leaders = sorted(
            inputs.logs(LEADER), key=lambda d: (-len(d.collector_as(TaskCollector).tries), -d.index.indexed)
        )
        run = _WorkflowRun(inputs, leaders)
        main = leaders[0] if leaders else None
        cause, others = run.causes()
        first = Path((main.file if main else inputs.files[0]).name)
        return Job(
            id=inputs.path.name if first.name in ("toil.log", "stderr.txt", "cactus.log") or not main else first.name,
            path=str(inputs.path),
            system=self.name,
            outcome=run.outcome,
            cause=cause,
            other_causes=others,
            attempts=tuple(run.attempts),
            episodes=tuple(run.episodes()),
            main=LogRange(main.name) if main else None,
            notes=tuple(run.notes(cause)),
            timeline=tuple(run.timeline(main)) if main else (),
            phase=Phase(f"{formatting.count(len(run.tasks), 'task')} issued", None)
            if run.outcome is Outcome.RUNNING
            else None,
            time=_end_time(main) if main else None,
            facts={"Toil": version} if main and (version := main.collector_as(TaskCollector).version) else {},
        )


class _WorkflowRun:
    def __init__(self, inputs: DiagnosisInput, leaders: Sequence[ScannedLog]) -> None:
        self._case = inputs
        self._records = gather(inputs, leaders)
        self.tasks = by_task(self._records)
        self._last = oldest_first(leaders)[-1] if leaders else None
        self._restarts = max((record.run for record in self._records), default=0)
        # What stopped a leader before a restart no longer matters.
        outdated = {record.leader for record in self._records} - {
            record.leader for record in self._records if record.run == self._restarts
        }
        self._crash = next(filter(None, (leader_crash(log) for log in leaders if log not in outdated)), None)
        self.outcome = self._outcome()
        troubled = [task for task, records in self.tasks.items() if any(record.failed for record in records)]
        self._episodes = {task: index for index, task in enumerate(troubled)}
        self._explained = set(sorted(troubled, key=lambda task: not self.tasks[task][-1].failed)[:_EXPLAINED_TASKS])
        self._by_task: dict[str, list[Attempt]] = {task: [] for task in troubled}
        self.attempts = list(self._attempts())

    def causes(self) -> tuple[Cause | None, tuple[Cause, ...]]:
        """The first failure of a task that never recovered, and whatever else went wrong in such tasks."""
        if self.outcome is Outcome.SUCCEEDED:
            return None, ()
        unrecovered = [tries for tries in self._by_task.values() if tries[-1].outcome is not Outcome.SUCCEEDED]
        unrecovered.sort(key=lambda tries: tries[-1].outcome is not Outcome.FAILED)
        found = [cause for tries in unrecovered for cause in self._telling_first(tries)]
        found = [self._crash, *found] if self._crash else found
        # Of an excerpt's failures, prefer one whose reason was not cut off.
        found.sort(key=lambda cause: cause.id == "toil.unexplained")
        if not found:
            return None, ()
        ending = self._last.collector_as(TaskCollector).ending if self._last and not self._crash else None
        last_word = [self._last.quote(ending.line)] if self._last and ending else []
        return replace(found[0], chain=(*found[0].chain, *last_word)), distinct(found, found[0])

    def _telling_first(self, tries: Sequence[Attempt]) -> list[Cause]:
        """The first failure since the last restart, unless the retry may have cured it or restarting caused it."""

        def rank(pair: tuple[Cause, TryRecord]) -> tuple[bool, int, bool]:
            cause, record = pair
            is_curable = cause.retry_helps or record.told.got_more or record.ending.told.got_more
            return cause.id == "toil.lost-chained-job", -record.run, is_curable

        records = self.tasks[tries[0].task or ""]
        causes = [(attempt.cause, record) for attempt, record in zip(tries, records, strict=True) if attempt.cause]
        return [cause for cause, _ in sorted(causes, key=rank)]

    def episodes(self) -> Iterator[Episode]:
        names = {
            task: " → ".join(dict.fromkeys(filter(None, (record.told.name for record in self.tasks[task])))) or task
            for task in self._by_task
        }
        namesakes = Counter(names.values())
        for task, tries in self._by_task.items():
            name = f"{names[task]} {task[-4:]}" if namesakes[names[task]] > 1 else names[task]
            yield Episode(f"task {name}", f"{task} · {_result(tries)}", tries[-1].outcome)

    def notes(self, cause: Cause | None) -> Iterator[str]:
        if not self._last:
            yield "There is no leader log, so how the run ended is unknown"
        elif self._restarts or self._last.collector_as(TaskCollector).restarts:
            yield "The run was restarted"
        for attempt in self.attempts:
            if attempt.cause and attempt.cause.id == "toil.lost-chained-job" and cause:
                where = (
                    f"it is at {cause.place.log}:{cause.place.line}"
                    if attempt.number > 1
                    else "it is in an earlier log"
                )
                yield f"The NoSuchFileException comes of restarting a chained job and hides the first failure; {where}"
                break
        if len(self._explained) < len(self._episodes):
            yield f"Causes were sought for {_EXPLAINED_TASKS:,} of the {len(self._episodes):,} tasks that failed"

    def timeline(self, main: ScannedLog) -> Iterator[TimelinePoint]:
        starts = [attempt for attempt in self.attempts if attempt.time and attempt.start]
        if starts and starts[0].time and starts[0].start and (ended := _end_time(main)):
            yield TimelinePoint(starts[0].time, TimelineActivity.WORKING, starts[0].start)
            yield from (
                TimelinePoint(a.time, TimelineActivity.WAITING, a.start)
                for a in starts
                if a.number > 1 and a.time and a.start
            )
            ending = {Outcome.FAILED: TimelineActivity.FAILED, Outcome.SUCCEEDED: TimelineActivity.DONE}.get(
                self.outcome
            )
            last_word = main.collector_as(TaskCollector).ending
            yield TimelinePoint(
                ended,
                ending or TimelineActivity.WORKING,
                LineRef(main.name, last_word.line if last_word else main.scanned),
            )

    def _outcome(self) -> Outcome:
        if not self._last:
            return Outcome.UNKNOWN
        collector = self._last.collector_as(TaskCollector)
        if collector.ending and "successfully" in collector.ending.entry.message and not self._crash:
            return Outcome.SUCCEEDED
        return Outcome.FAILED if collector.ending or self._crash else Outcome.RUNNING

    def _attempts(self) -> Iterator[Attempt]:
        numbers: dict[str, int] = {}
        for record in self._records:
            told = record.told
            numbers[told.task] = number = numbers.get(told.task, 0) + 1
            line = told.issued or told.failed
            attempt = Attempt(
                number,
                self._outcome_of(record, number == len(self.tasks[told.task])),
                task=told.task,
                episode=self._episodes.get(told.task),
                log=record.part(),
                start=LineRef(record.leader.name, told.issued) if record.leader and told.issued else None,
                lines=(line, line) if line and told.task in self._episodes else None,
                time=epoch_seconds(told.stamp) if told.stamp else None,
                cause=cause_of(self._case, record) if record.failed and told.task in self._explained else None,
            )
            if told.task in self._by_task:
                self._by_task[told.task].append(attempt)
            yield attempt

    def _outcome_of(self, record: TryRecord, is_last: bool) -> Outcome:
        """Success has no line of its own: a try succeeded if the run got past it."""
        if record.failed:
            return Outcome.FAILED
        if not is_last or not self._last or self._last.collector_as(TaskCollector).ending:
            return Outcome.SUCCEEDED
        return Outcome.RUNNING if self.outcome is Outcome.RUNNING else Outcome.UNKNOWN


def _end_time(leader: ScannedLog) -> float | None:
    """After its last word the leader repeats workers' logs, with their earlier times."""
    ending = leader.collector_as(TaskCollector).ending
    return leader.time_near(ending.line if ending else leader.scanned)


def _result(tries: Sequence[Attempt]) -> str:
    causes = [attempt.cause for attempt in tries if attempt.cause]
    match tries[-1].outcome:
        case Outcome.SUCCEEDED:
            return f"recovered on try {len(tries)}"
        case Outcome.FAILED:
            changed = any(not is_same_failure(cause, causes[0]) for cause in causes)
            return f"failed {formatting.count(len(tries), 'time')}" + (", not always the same way" if changed else "")
    return f"try {len(tries)} has no result yet"
