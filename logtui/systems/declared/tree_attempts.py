"""The attempts at tasks that the files in a job's tree are of, and what each one's own files say of it."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from logtui.logs.found_log import FoundLog
from logtui.logs.scanned_log import ScannedLog
from logtui.logs.trees import TreePlace
from logtui.model import Outcome
from logtui.rules.declaration import JobEvent
from logtui.rules.rule import Situation
from logtui.rules.templates import exit_words
from logtui.systems.declared.attempts import announced_failure, cut_into_attempts, events_in
from logtui.systems.declared.format import DeclaredFormat, EventLine
from logtui.verdict.builder import verdict_on
from logtui.verdict.facts import AttemptFacts, Authority, Statement
from logtui.verdict.inputs import DiagnosisInput
from logtui.verdict.ledger import TaskAttempt, TaskEvent, TaskState
from logtui.verdict.ranking import rank
from logtui.verdict.segments import Segment
from logtui.verdict.streams import open_stderr_first

_EXIT_STATUS = re.compile(r"\s*(-?\d{1,9})\s*")
_OPENING_LINES = 10
_SUCCESS = Statement(Authority.SCHEDULER, Outcome.SUCCEEDED)


def tree_places(files: Sequence[FoundLog], log_format: DeclaredFormat) -> dict[FoundLog, TreePlace]:
    """What each of a job's files is in its tree. Those that show no job by themselves go by another's tree."""
    tree = next((file.place.tree for file in files if file.place and file.tree_format is log_format), None)
    if tree is None:
        return {}
    places = {
        each: each.place if each.place and each.place.tree == tree else tree.place_of(each.path) for each in files
    }
    return {file: place for file, place in places.items() if place}


@dataclass(slots=True, eq=False)
class TreeAttempt(TaskAttempt):
    """One attempt at a task, with its files."""

    streams: list[FoundLog] = field(default_factory=list)
    """What it printed, the main log first."""
    status_file: FoundLog | None = None
    """The file that holds its exit status."""
    log: ScannedLog | None = None
    """The stream that has its system's own lines, if any has."""
    verdict: Statement | None = None
    began_at: float | None = None
    heard_of_at: float | None = None

    @property
    def id(self) -> str:
        return self.name

    @property
    def is_at_work(self) -> bool:
        """Whether it has not ended, and its files would show it if it had."""
        return self.ended is None and (self.log is None or (self.verdict is not None and bool(self.verdict.phase)))

    def read_times(self, inputs: DiagnosisInput, log_format: DeclaredFormat) -> None:
        """Open its log, and find when that begins and ends."""
        own = next((file for file in self.streams if file.format is log_format), None)
        self.log = log = inputs.open(own) if own else None
        if log:
            opening = range(log.index.first, min(log.index.first + _OPENING_LINES, log.last_scanned_line + 1))
            line, self.began_at = next(((line, time) for line in opening if (time := log.seconds(line))), (0, None))
            self.heard_of_at = log.time_near(log.last_scanned_line)
            if line:
                self.take(TaskEvent(TaskState.STARTED, line, log.parsed_line(line).stamp))

    def judge(self, inputs: DiagnosisInput, log_format: DeclaredFormat, *, is_retried: bool, is_past: bool) -> None:
        """Find out how it stands. It `is_retried` if another has followed, and `is_past` if its run has succeeded."""
        self.verdict = verdict = self._verdict(inputs, log_format, is_retried=is_retried)
        if verdict.outcome is Outcome.SUCCEEDED:
            self.take(TaskEvent(TaskState.SUCCEEDED, 0))
        elif is_retried:
            self.take(TaskEvent(TaskState.FAILED, 0))
        elif verdict.outcome is Outcome.FAILED and not verdict.is_guess:
            is_due = any(event.says is JobEvent.RETRIED for event in self.events[-2:])
            self.take(TaskEvent(TaskState.IGNORED if is_past else TaskState.RETRIED if is_due else TaskState.FAILED, 0))

    @property
    def events(self) -> Sequence[EventLine]:
        return events_in(self.log) if self.log else ()

    def _verdict(self, inputs: DiagnosisInput, log_format: DeclaredFormat, *, is_retried: bool) -> Statement:
        """What its files say. A stated success is taken at its word, which spares reading what most tasks printed."""
        found = _EXIT_STATUS.fullmatch(self.status_file.sample.text) if self.status_file else None
        status = found[1] if found else ""
        if not int(status or 1) or any(event.says is JobEvent.SUCCEEDED for event in self.events[-1:]):
            return _SUCCESS
        logs = open_stderr_first(inputs._replace(files=self.streams))
        status_log = inputs.open(self.status_file) if self.status_file and status else None

        def work_out() -> Statement:
            facts = AttemptFacts(output=list(map(Segment.of, logs)))
            if self.log:
                facts = cut_into_attempts(self.log, self.events)[-1].as_facts(log_format, {}, has_several=False)
            if status_log and status_log.last_scanned_line:
                facts = facts._replace(statements=[*facts.statements, _exit_statement(status_log, status)])
            return verdict_on(facts, was_restarted=is_retried)

        read = [*logs, *filter(None, [status_log])]
        state = status, is_retried, [(log.index, log.scanned_bytes) for log in read]
        return inputs.cached(read[0], TreeAttempt, state, work_out) if read else work_out()


def attempts_in_tree(places: Mapping[FoundLog, TreePlace]) -> Iterator[TreeAttempt]:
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
            attempt.streams.sort(key=lambda each: (not each.sample.text.strip(), len(each.name)))
    return (attempts[number] for attempts in by_task.values() for number in sorted(attempts))


def read_in_order(
    attempts: list[TreeAttempt], inputs: DiagnosisInput, log_format: DeclaredFormat, *, is_past: bool
) -> list[TreeAttempt]:
    """Read a task's attempts, and sort them by their ends: a run that is made anew appends to the first one's log."""
    for attempt in attempts:
        attempt.read_times(inputs, log_format)
    if all(attempt.heard_of_at for attempt in attempts):
        attempts = sorted(attempts, key=lambda each: each.heard_of_at or 0)
    for attempt in attempts:
        attempt.judge(inputs, log_format, is_retried=attempt is not attempts[-1], is_past=is_past)
    return attempts


def rerun_time(attempts: Sequence[TreeAttempt]) -> float:
    """When a task was last started, if it had succeeded before that. Otherwise 0."""
    *earlier, latest = attempts
    starts = [event.finding.line for event in latest.events if event.says is JobEvent.STARTED] or [0]
    in_same_log = (each for each in latest.events if each.says is JobEvent.SUCCEEDED and each.finding.line < starts[-1])
    if not (any(in_same_log) or any(each.outcome is Outcome.SUCCEEDED for each in earlier)):
        return 0
    return (latest.log.time_near(starts[-1]) if latest.log and starts[-1] else latest.began_at) or 0


def _exit_statement(log: ScannedLog, status: str) -> Statement:
    """The failure that a file with an exit status other than 0 states."""
    finding = log.finding(log.index.first).with_rule(log.rules.standing_for(Situation.UNEXPLAINED))

    detail = f"exit status {exit_words(status)}"
    reason = replace(announced_failure(log, finding, {}), amend=lambda cause: replace(cause, detail=detail))
    return Statement(Authority.SCHEDULER, Outcome.FAILED, [rank([reason])], blames_output=True)
