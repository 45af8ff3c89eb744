"""A job's attempts, made by joining the restores that its events announce with its restore logs."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain

from logtui.logs.scanned_log import ScannedLog
from logtui.model import Attempt, Episode, LogRange, Outcome, Phase
from logtui.support import formatting
from logtui.support.clock import seconds_between
from logtui.systems.criu.format import RESTORE
from logtui.systems.criu.runs import CriuRun, find_runs, read_run
from logtui.systems.mmcloud.alignment import Pairing, RestoreLogAligner, Slot
from logtui.systems.mmcloud.events import EventKind
from logtui.systems.mmcloud.floats import MOVING_STATUSES, RESTORING, Float, Restore
from logtui.systems.mmcloud.history import EventHistory
from logtui.verdict.facts import IN_TRANSIT
from logtui.verdict.inputs import DiagnosisInput

_FAILURE_REPORT_SECONDS = 300
"""The longest that a failed restore takes to be reported in the events."""


class RestoreAttempts:
    """All attempts to restore a job, each made from an announced restore, from a restore log, or from both.

    Building it updates the history's floats with what only the logs show: further restores, and outcomes.
    """

    def __init__(self, inputs: DiagnosisInput, history: EventHistory, event_logs: Mapping[str, ScannedLog]) -> None:
        self._history = history
        self._event_logs = event_logs
        self.runs = find_runs(inputs, RESTORE)
        if len(history.floats) == 1:
            history.floats[0].insert_cut_restores(total=len({run.number for run in self.runs}))
        self._pairing = self._pair(inputs) if self.runs or inputs.earlier else Pairing()
        self._positions_with_logs: defaultdict[int, list[int]] = defaultdict(list)
        for slot in self._pairing.runs:
            self._positions_with_logs[slot.float_index].append(slot.position)
        self._by_float = [self._attempts_of(index) for index in range(len(history.floats))]
        unpaired = (run.as_attempt(number) for number, run in enumerate(self.unpaired_runs, 1))
        self.all = list(chain(*self._by_float, unpaired))
        self._update_float_outcomes()

    def last_float_runs(self) -> list[CriuRun]:
        """The runs that are paired with the last float's restores, in order."""
        last_index = len(self._history.floats) - 1
        return [run for slot, run in sorted(self._pairing.runs.items()) if slot.float_index == last_index]

    @property
    def unpaired_runs(self) -> list[CriuRun]:
        """The runs whose logs fit no restore."""
        return self._pairing.unpaired

    def episodes(self) -> Iterator[Episode]:
        """An episode for each float."""
        count = len(self._history.floats)
        for index, float_ in enumerate(self._history.floats):
            episode = float_.settled_episode or self._episode_of(index)
            float_.settled_episode = episode if self._is_settled(index) else None
            yield replace(episode, name=f"{episode.label} of {count}") if count > 1 else episode

    def phase(self, job_id: str) -> Phase | None:
        """What a running job is doing. A log may show that a restore has failed before the events do."""
        last = self._by_float[-1][-1] if self._by_float and self._by_float[-1] else None
        if last and last.outcome is Outcome.FAILED:
            return Phase(RESTORING, last.time, f"try {last.number} failed", IN_TRANSIT)
        return self._history.phase(job_id, is_restore_logged=bool(last and last.log))

    def notes(self) -> Iterator[str]:
        """A note on each way in which the announced restores and the logs fail to match."""
        in_floats = [attempt for attempt in self.all if attempt.episode is not None]
        failed = [attempt for attempt in in_floats if attempt.outcome is Outcome.FAILED]
        if without_log := [self._name(attempt) for attempt in failed if attempt.log is None]:
            yield f"There is no restore log for {formatting.listing(without_log)}"
        if unannounced := [attempt.log.log for attempt in in_floats if attempt.log and attempt.start is None]:
            names = formatting.listing(unannounced)
            yield f"The events have no resume line for {names}: they are cut off, or lag behind"
        if self._pairing.guessed and self._pairing.runs:
            yield "The pairing of tries and restore logs is a guess: their numbers, outcomes and times do not settle it"
        if self.unpaired_runs and self._event_logs:
            yield f"No try in the events fits {formatting.listing([run.log.name for run in self.unpaired_runs])}"

    def _pair(self, inputs: DiagnosisInput) -> Pairing:
        """Pair the logs with the restores, and cache each log's slot in case the log is later overwritten."""
        floats = self._history.floats
        pairing = RestoreLogAligner(
            floats,
            self.runs,
            may_lack_early_restores=bool(floats) and _may_lack_early_restores(floats[0]),
            is_running=self._history.outcome is Outcome.RUNNING,
            arrived_outside_float=self._arrived_outside_float,
        ).best_pairing()
        # An overwritten log stays with the restore that it had, and whatever took its name is of a later one.
        for log in inputs.earlier:
            slot = inputs.cache_for(log).get("slot")
            if log.format is RESTORE and isinstance(slot, Slot) and slot.float_index < len(floats):
                pairing.runs.setdefault(slot, read_run(inputs, log))
        for slot, run in pairing.runs.items():
            inputs.cache_for(run.log)["slot"] = slot
        return pairing

    def _arrived_outside_float(self, run: CriuRun, float_index: int) -> bool:
        """Whether a followed log's last line was read before the float's first event, or after the next float's."""

        def arrival_of(float_: Float) -> int:
            start = float_.events[0].place
            return self._event_logs[start.log].arrival(start.line)

        float_, *later = self._history.floats[float_index : float_index + 2]
        log_arrival = run.log.arrival(run.log.last_scanned_line)
        return log_arrival < arrival_of(float_) or (bool(later) and log_arrival > arrival_of(later[0]))

    def _attempts_of(self, index: int) -> Sequence[Attempt]:
        """An attempt for each of a float's slots that has a restore or a log."""
        float_, is_settled = self._history.floats[index], self._is_settled(index)
        if is_settled and float_.settled_attempts:
            return float_.settled_attempts
        logged_positions = self._positions_with_logs.get(index, [])
        first_position = min([0, *logged_positions])  # below 0 if restores were cut from the start of the events
        positions = sorted({*range(len(float_.restores)), *logged_positions})
        attempts = [self._build_attempt(Slot(index, each), number=each - first_position + 1) for each in positions]
        float_.settled_attempts = attempts if is_settled else ()
        return attempts

    def _build_attempt(self, slot: Slot, number: int) -> Attempt:
        float_ = self._history.floats[slot.float_index]
        restore, run = float_.restore_at(slot.position), self._pairing.runs.get(slot)
        outcome = self._attempt_outcome(slot, restore, run)
        start = lines = time = None
        failed_at = restore.ended if restore and outcome is Outcome.FAILED else None
        # A restore that was cut from an excerpt has no line of its own to cite.
        if restore and restore.resumed.kind is EventKind.RESUMED:
            start, time = restore.resumed.place, restore.resumed.time
            first_event = restore.requeued or restore.resumed
            lines = (first_event.place.line, start.line)
        return Attempt(
            number,
            outcome,
            episode=slot.float_index,
            log=LogRange(run.log.name) if run else None,
            start=start,
            lines=lines,
            time=time,
            seconds=None if outcome is Outcome.RUNNING else run.seconds if run else seconds_between(time, failed_at),
            machine=(run and run.host) or float_.target_instance or "",
            cause=run.cause if run and outcome is not Outcome.SUCCEEDED else None,
            guessed=bool(run) and self._pairing.guessed,
        )

    def _attempt_outcome(self, slot: Slot, restore: Restore | None, run: CriuRun | None) -> Outcome:
        """How an attempt went, going by the events, or else by its log, or else by the logs before and after it."""
        if restore and restore.outcome.is_final:
            return restore.outcome
        if slot.position < 0:  # the restores in the events followed it
            return Outcome.FAILED
        if run and run.outcome.is_final:
            return run.outcome
        if Slot(slot.float_index, slot.position + 1) in self._pairing.runs:
            return Outcome.FAILED
        if restore is None:
            return Outcome.RUNNING
        previous_left_log = Slot(slot.float_index, slot.position - 1) in self._pairing.runs
        if previous_left_log and not run and _outlasted_failure_report(restore):
            return Outcome.SUCCEEDED  # had it failed, it would have left a log too
        return restore.outcome

    def _update_float_outcomes(self) -> None:
        """Give undecided floats the outcome of their last attempt, which a log may show though the events do not."""
        for float_, attempts in zip(self._history.floats, self._by_float, strict=True):
            if not attempts or float_.outcome.is_final:
                continue
            # A float that is still running has not failed just because its last restore has.
            if attempts[-1].outcome is Outcome.SUCCEEDED or float_.outcome is Outcome.UNKNOWN:
                float_.outcome = attempts[-1].outcome

    def _episode_of(self, index: int) -> Episode:
        float_, ended, attempts = self._history.floats[index], self._end_of(index), self._by_float[index]
        result = self._describe_result(index, has_landed=ended is not None)
        # A restore that went well at once and left no log has no end of its own.
        is_restore_timed = len(attempts) > 1 or float_.outcome is Outcome.FAILED or any(each.log for each in attempts)
        return Episode(
            "float",
            f"{float_.describe()} · {result}",
            float_.outcome,
            float_.events[0].place,
            label=f"float {index + 1}",
            result=result,
            time=float_.began,
            seconds=seconds_between(float_.began, ended),
            trigger=float_.trigger or "",
            machine=float_.machines,
            memory=float_.memory,
            waits=tuple(wait for wait in float_.waits(ended) if is_restore_timed or wait.name != RESTORING),
        )

    def _end_of(self, index: int) -> float | None:
        """When a float failed, or else the last sign of its putting the job back to work. None while it goes on."""
        float_, attempts = self._history.floats[index], self._by_float[index]
        failure = next((each for each in reversed(float_.events) if each.kind is EventKind.RESTORE_FAILED), None)
        left = next((each for each in float_.events if each.values.get("before") in MOVING_STATUSES), None)
        last = attempts[-1] if attempts else None
        if float_.outcome is Outcome.FAILED:
            end = failure or self._history.end or float_.events[-1]
            return end.time
        if float_.outcome is Outcome.RUNNING and (not left or (last and (last.log or last.outcome.is_final))):
            return None
        restored = last.time + (last.seconds or 0) if last and last.time else None
        return max(filter(None, [restored, left.time if left else None]), default=None)

    def _is_settled(self, index: int) -> bool:
        """Whether nothing more can change a float: two others have followed it, and it has no restore log."""
        return index < len(self._history.floats) - 2 and index not in self._positions_with_logs

    def _describe_result(self, float_index: int, *, has_landed: bool) -> str:
        count = len(self._by_float[float_index])
        match self._history.floats[float_index].outcome:
            case Outcome.SUCCEEDED:
                return f"restored on try {count}" if count else "the job ran on"
            case Outcome.FAILED if count:
                return f"failed after {formatting.count(count, 'try', 'tries')}"
            case Outcome.FAILED:
                return "failed before any restore"
            case Outcome.RUNNING if count and has_landed:
                return f"try {count} has logged no failure"
            case Outcome.RUNNING:
                return "no result yet"
        return "result unknown"

    def _name(self, attempt: Attempt) -> str:
        """An attempt's name in a note, with its float if there are several."""
        assert attempt.episode is not None
        if len(self._history.floats) > 1:
            return f"try {attempt.number} of float {attempt.episode + 1}"
        return f"try {attempt.number}"


def _outlasted_failure_report(restore: Restore) -> bool:
    """Whether the job ran on for longer than a failed restore takes to be reported, and then ended or moved."""
    started, ended = restore.resumed.time, restore.ended
    if restore.outcome is not Outcome.UNKNOWN or not started or not ended:
        return False
    return ended - started > _FAILURE_REPORT_SECONDS


def _may_lack_early_restores(float_: Float) -> bool:
    """Whether restores may be missing from a float's start: it has none, or a cut or no step precedes the first."""
    if not float_.restores:
        return True
    lead_up = float_.events[: float_.events.index(float_.restores[0].resumed)]
    kinds = [event.kind for event in lead_up if event.kind not in (None, EventKind.REQUEUED)]
    return not kinds or kinds[-1] is EventKind.CUT
