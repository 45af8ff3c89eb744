"""The tries in the events and the restore logs, joined into attempts."""

from collections.abc import Iterator, Mapping, Sequence

from logtui import formatting
from logtui.diagnosis.inputs import DiagnosisInput
from logtui.diagnosis.scanned_log import ScannedLog
from logtui.model import Attempt, Episode, LogRange, Outcome, Phase
from logtui.systems.criu.format import RESTORE
from logtui.systems.criu.runs import CriuRun, find_runs, read_run
from logtui.systems.mmcloud.alignment import Pairing, RestoreLogAligner, Slot
from logtui.systems.mmcloud.events import EventKind
from logtui.systems.mmcloud.history import EventHistory, Float, RestoreTry

_REPORTING_SECONDS = 300


class RestoreAttempts:
    def __init__(self, inputs: DiagnosisInput, history: EventHistory, logs: Mapping[str, ScannedLog]) -> None:
        self._history = history
        self._logs = logs
        self.runs = find_runs(inputs, RESTORE)
        if len(history.floats) == 1:
            history.floats[0].restore_cut_tries(len({run.number for run in self.runs}))
        self._pairing = self._align(inputs)
        self.all = list(self._attempts())
        self._learn_from_logs()

    def runs_of(self, float_index: int) -> list[CriuRun]:
        return [run for slot, run in sorted(self._pairing.runs.items()) if slot.float_ == float_index]

    @property
    def strays(self) -> list[CriuRun]:
        return self._pairing.strays

    def episodes(self) -> list[Episode]:
        floats = self._history.floats
        return [
            Episode(
                f"float {index + 1} of {len(floats)}" if len(floats) > 1 else "float",
                f"{float_.describe()} · {self._result(index)}",
                float_.outcome,
                float_.events[0].place,
            )
            for index, float_ in enumerate(floats)
        ]

    def phase(self) -> Phase | None:
        last = self._of(len(self._history.floats) - 1)[-1:]
        if last and last[0].outcome is Outcome.FAILED:
            return Phase(f"try {last[0].number} failed", last[0].time)
        return self._history.phase()

    def notes(self) -> Iterator[str]:
        paired = [attempt for attempt in self.all if attempt.episode is not None]
        missing = [self._name(a) for a in paired if a.log is None and a.outcome is Outcome.FAILED]
        if missing:
            yield f"There is no restore log for {formatting.listing(missing)}"
        if unannounced := [attempt.log.log for attempt in paired if attempt.log and attempt.start is None]:
            names = formatting.listing(unannounced)
            yield f"The events have no resume line for {names}: they are cut off, or lag behind"
        if self._pairing.guessed and self._pairing.runs:
            yield "The pairing of tries and restore logs is a guess: their numbers, outcomes and times do not settle it"
        if self.strays and self._logs:
            yield f"No try in the events fits {formatting.listing([run.log.name for run in self.strays])}"

    def _align(self, inputs: DiagnosisInput) -> Pairing:
        history = self._history
        first = history.floats[0] if history.floats else None
        starts_cut = first is not None and _may_lack_early_tries(first)
        pairing = RestoreLogAligner(
            history.floats, self.runs, starts_cut, history.outcome is Outcome.RUNNING, self._seen_out_of_turn
        ).best()
        # An overwritten log stays with the try that it had, and whatever took its name is of a later one.
        for log in inputs.earlier:
            slot = inputs.cache_for(log).get("slot")
            if log.format is RESTORE and isinstance(slot, Slot) and slot.float_ < len(history.floats):
                pairing.runs.setdefault(slot, read_run(inputs, log))
        for slot, run in pairing.runs.items():
            inputs.cache_for(run.log)["slot"] = slot
        return pairing

    def _seen_out_of_turn(self, run: CriuRun, float_index: int) -> bool:
        def began(float_: Float) -> int:
            start = float_.events[0].place
            return self._logs[start.log].arrival(start.line)

        this, *later = self._history.floats[float_index:]
        written = run.log.arrival(run.log.scanned)
        return written < began(this) or bool(later and written > began(later[0]))

    def _attempts(self) -> Iterator[Attempt]:
        for index, float_ in enumerate(self._history.floats):
            indexes = {*range(len(float_.tries)), *(s.position for s in self._pairing.runs if s.float_ == index)}
            for position in sorted(indexes):
                yield self._attempt(Slot(index, position), position - min(0, *indexes) + 1)
        for number, run in enumerate(self.strays, 1):
            yield Attempt(number, run.outcome, log=LogRange(run.log.name), seconds=run.seconds, cause=run.cause)

    def _attempt(self, slot: Slot, number: int) -> Attempt:
        tries = self._history.floats[slot.float_].tries
        told = tries[slot.position] if 0 <= slot.position < len(tries) else None
        run = self._pairing.runs.get(slot)
        outcome = told.outcome if told else Outcome.FAILED if slot.position < 0 else Outcome.RUNNING
        if not outcome.is_final and run and run.outcome.is_final:
            outcome = run.outcome
        elif not outcome.is_final and Slot(slot.float_, slot.position + 1) in self._pairing.runs:
            outcome = Outcome.FAILED
        elif told and not run and Slot(slot.float_, slot.position - 1) in self._pairing.runs and _went_quiet(told):
            outcome = Outcome.SUCCEEDED  # the failed try before it left a log, as this one would have
        told = told if told and told.resumed.step is EventKind.RESUMED else None
        return Attempt(
            number,
            outcome,
            episode=slot.float_,
            log=LogRange(run.log.name) if run else None,
            start=told.resumed.place if told else None,
            lines=((told.requeued or told.resumed).place.line, told.resumed.place.line) if told else None,
            time=told.resumed.time if told else None,
            seconds=run.seconds if run else None,
            cause=run.cause if run and outcome is not Outcome.SUCCEEDED else None,
            guessed=bool(run) and self._pairing.guessed,
        )

    def _learn_from_logs(self) -> None:
        """A restore log may say how a float went before the events do, or though they never do."""
        for index, float_ in enumerate(self._history.floats):
            last = self._of(index)[-1:]
            is_known = last and (last[0].outcome is Outcome.SUCCEEDED or float_.outcome is Outcome.UNKNOWN)
            if is_known and not float_.outcome.is_final:
                float_.outcome = last[0].outcome

    def _of(self, float_index: int) -> Sequence[Attempt]:
        return [attempt for attempt in self.all if attempt.episode == float_index]

    def _result(self, index: int) -> str:
        tries = len(self._of(index))
        match self._history.floats[index].outcome:
            case Outcome.SUCCEEDED:
                return f"restored on try {tries}" if tries else "the job ran on"
            case Outcome.FAILED:
                return (
                    f"failed after {formatting.count(tries, 'try', 'tries')}" if tries else "failed before any restore"
                )
            case Outcome.RUNNING:
                return "no result yet"
        return "result unknown"

    def _name(self, attempt: Attempt) -> str:
        assert attempt.episode is not None
        return f"try {attempt.number}" + (f" of float {attempt.episode + 1}" if len(self._history.floats) > 1 else "")


def _went_quiet(told: RestoreTry) -> bool:
    """Whether the job ran on for longer than a failed restore takes to be reported, and then ended or moved."""
    started, ended = told.resumed.time, told.ended
    return told.outcome is Outcome.UNKNOWN and bool(started and ended and ended - started > _REPORTING_SECONDS)


def _may_lack_early_tries(float_: Float) -> bool:
    lead_up = float_.events[: float_.events.index(float_.tries[0].resumed)] if float_.tries else float_.events
    steps = [event.step for event in lead_up if event.step not in (None, EventKind.REQUEUED)]
    return not steps or steps[-1] is EventKind.CUT or not float_.tries
