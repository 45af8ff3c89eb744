"""A job's history as rows: each float or task, with its attempts below it."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from logtui.model import Attempt, Episode, Job, LineRef, Outcome, Wait
from logtui.support.clock import typical


class TaskUsage(NamedTuple):
    """What a source other than the run's log says of an attempt at a task, in words."""

    asked: str = ""
    used: str = ""
    machine: str = ""


class HistoryRow(NamedTuple):
    """One float, task or attempt. Whatever the logs do not say is empty."""

    name: str
    outcome: Outcome
    result: str
    """How it went, in a few words."""
    place: LineRef | None = None
    """The line at which it begins."""
    started: float | None = None
    seconds: float | None = None
    id: str = ""
    """What the logs call a task, or one attempt at it."""
    job_id: str = ""
    """The scheduler's job that it ran as."""
    asked: str = ""
    log_paths: str = ""
    """What the run's log says of where a task's own logs are, in the form that its roster takes."""
    used: str = ""
    trigger: str = ""
    machine: str = ""
    memory: str = ""
    waits: tuple[Wait, ...] = ()
    attempt: Attempt | None = None
    """The attempt to show for it. A task that has never failed has none."""
    tries: tuple["HistoryRow", ...] = ()
    """The rows that stand below it."""
    is_try: bool = False
    """Whether it is one of another row's `tries`."""

    @property
    def group(self) -> str:
        """A task's process or rule, which is its name without the tag or the wildcards."""
        return self.name.partition(" (")[0]


class TaskGroup(NamedTuple):
    """The tasks of one process or rule."""

    name: str
    tasks: Sequence[HistoryRow]
    outcomes: Counter[Outcome]
    retried: int
    typical_seconds: float | None
    longest_seconds: float | None

    @classmethod
    def of(cls, name: str, tasks: Sequence[HistoryRow]) -> "TaskGroup":
        lengths = [task.seconds for task in tasks if task.seconds is not None]
        outcomes, retried = Counter(task.outcome for task in tasks), sum(len(task.tries) > 1 for task in tasks)
        return cls(name, tasks, outcomes, retried, typical(lengths) if lengths else None, max(lengths, default=None))

    @property
    def outcome(self) -> Outcome:
        """The gravest that any of its tasks has."""
        gravest_first = (Outcome.FAILED, Outcome.RUNNING, Outcome.UNKNOWN)
        return next(filter(self.outcomes.get, gravest_first), Outcome.SUCCEEDED)


@dataclass(frozen=True, eq=False)
class HistoryTable:
    """A job's floats or attempts in order, or else its tasks with those that need a look first."""

    rows: Sequence[HistoryRow] = ()
    has_tasks: bool = False
    is_complete: bool = True
    """Whether all that had been logged is in it."""
    note: str = ""
    usage_of: Callable[[str, str], TaskUsage | None] = lambda task_id, name: None
    """Gives what is known from elsewhere of the attempt with this id and name."""

    @cached_property
    def groups(self) -> list[TaskGroup]:
        """The tasks by process or rule, in the order of each one's first row."""
        by_name = defaultdict(list)
        for row in self.rows if self.has_tasks else ():
            by_name[row.group].append(row)
        return [TaskGroup.of(name, tasks) for name, tasks in by_name.items()]

    def with_usage(self, row: HistoryRow) -> HistoryRow:
        """A task's row with what it asked for and used. That is looked up only for the rows that are shown."""
        usage = None if row.attempt else self.usage_of(row.id, row.name)
        if usage is None:
            return row
        return row._replace(asked=usage.asked or row.asked, used=usage.used, machine=usage.machine or row.machine)


def history_of(job: Job) -> HistoryTable:
    """The table of a job that lists all of its attempts itself."""
    if job.is_workflow:
        return HistoryTable(_task_rows(job), has_tasks=True)
    rows = [_episode_row(job, index, episode) for index, episode in enumerate(job.episodes)]
    return HistoryTable([*rows, *map(attempt_row, job.attempts_at(None, None))])


def failed_task_rows(job: Job, row_of: Callable[[Episode, list[Attempt]], HistoryRow]) -> list[HistoryRow]:
    """A row for each task that has failed: first for good, the verdict's own before all, and last the recovered."""
    by_episode = defaultdict(list)
    for attempt in job.notable_attempts:
        by_episode[attempt.episode or 0].append(attempt)

    def gravity(task: HistoryRow) -> tuple[bool, bool, bool]:
        is_verdicts = job.focus and task.attempt and task.attempt.episode == job.focus.episode
        return task.outcome is Outcome.SUCCEEDED, task.outcome is not Outcome.FAILED, not is_verdicts

    return sorted((row_of(job.episodes[index], attempts) for index, attempts in by_episode.items()), key=gravity)


def task_row(episode: Episode, tries: Sequence[HistoryRow]) -> HistoryRow:
    """The row of a task that has failed, from those of its attempts."""
    last = tries[-1]
    return last._replace(
        name=episode.label,
        outcome=episode.outcome,
        result=episode.result if len(tries) > 1 or episode.result.endswith("ignored") else last.result,
        place=last.place or tries[0].place,
        started=episode.time,
        seconds=episode.seconds,
        tries=tuple(each._replace(is_try=True) for each in tries) if len(tries) > 1 else (),
    )


def _task_rows(job: Job) -> list[HistoryRow]:
    """The tasks that have failed, then those under way, then the rest in order."""
    failed = failed_task_rows(job, lambda episode, attempts: task_row(episode, list(map(attempt_row, attempts))))
    others = (
        attempt_row(each)._replace(name=each.id, id="", attempt=None, log_paths=each.log.log if each.log else "")
        for each in job.attempts
        if each.episode is None
    )
    return [*failed, *sorted(others, key=lambda row: row.outcome is Outcome.SUCCEEDED)]


def with_tries(rows: Iterable[HistoryRow]) -> list[HistoryRow]:
    """The rows, each followed by those that stand below it."""
    listed = []
    for row in rows:
        listed.append(row)
        listed += row.tries
    return listed


def _episode_row(job: Job, index: int, episode: Episode) -> HistoryRow:
    """A float's row. A lone attempt that has neither failed nor left a log adds nothing to it."""
    attempts = job.attempts_at(index, None)
    is_plain = len(attempts) == 1 and not attempts[0].log and attempts[0].outcome is not Outcome.FAILED
    return HistoryRow(
        episode.label,
        episode.outcome,
        episode.result,
        episode.start,
        episode.time,
        episode.seconds,
        trigger=episode.trigger,
        machine=episode.machine,
        memory=episode.memory,
        waits=episode.waits,
        attempt=attempts[-1] if attempts else None,
        tries=() if is_plain else tuple(attempt_row(each)._replace(is_try=True, machine="") for each in attempts),
    )


def attempt_row(attempt: Attempt) -> HistoryRow:
    return HistoryRow(
        f"try {attempt.number}",
        attempt.outcome,
        attempt.cause.title if attempt.cause else attempt.outcome.value,
        attempt.start,
        attempt.time,
        attempt.seconds,
        attempt.id,
        attempt.job.id if attempt.job else "",
        asked_for(attempt.resources.items()) if attempt.task else "",
        machine=attempt.machine,
        memory="" if attempt.task else attempt.resources.get("memory", ""),
        attempt=attempt,
    )


def asked_for(resources: Iterable[tuple[str, str]]) -> str:
    """Words for the amounts among a task's requests. A size that is given in MB is not repeated in other units."""
    given = {name: value for name, value in resources if value[:1].isdigit()}
    repeats = {name.removesuffix("_mb") + unit for name in given if name.endswith("_mb") for unit in ("", "_mib")}
    return ", ".join(f"{name} {value}" for name, value in given.items() if name not in repeats)
