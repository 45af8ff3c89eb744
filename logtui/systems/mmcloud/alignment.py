"""Which restore log belongs to which try.

Nobody documents how the logs are numbered, so each possible numbering is tried. Each is charged for what speaks
against it, and the cheapest wins. If another that pairs differently costs about as much, the result is a guess.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from logtui.model import Outcome
from logtui.systems.criu.runs import CriuRun
from logtui.systems.mmcloud.history import Float, RestoreTry

_UNPAIRED = 6.0
_CONTRADICTION = 7.0
_STALE = 3.0
_DOUBT = 2.0
_HINT = 0.5
_CLOCK_SLACK = 1.0
_RESTORE_SECONDS = 600.0


class Slot(NamedTuple):
    float_: int
    position: int
    """Of the try in its float. Below 0 or past the last, it is a try that the events lack."""


@dataclass
class Pairing:
    runs: dict[Slot, CriuRun] = field(default_factory=dict)
    strays: list[CriuRun] = field(default_factory=list)
    cost: float = 0.0
    guessed: bool = False


class RestoreLogAligner(NamedTuple):
    floats: Sequence[Float]
    runs: Sequence[CriuRun]
    starts_cut: bool
    """Whether tries may be missing above the first event."""
    is_running: bool
    seen_out_of_turn: Callable[[CriuRun, int], bool]
    """Whether a followed log was last written before that float began, or after the next did."""

    def best(self) -> Pairing:
        if not self.floats:
            return Pairing(strays=list(self.runs))
        numbered = self._numbered()
        best, *others = sorted(self._pairings(numbered), key=lambda pairing: pairing.cost)
        best.strays += [run for run in self.runs if run not in numbered.values()]
        is_close = any(other.runs != best.runs and other.cost - best.cost < _HINT for other in others)
        best.guessed |= is_close
        return best

    def _pairings(self, numbers: Mapping[int, CriuRun]) -> Iterator[Pairing]:
        slots = [Slot(f, t) for f, float_ in enumerate(self.floats) for t in range(len(float_.tries))]
        # A good restore may leave no log and use up no number.
        logged = [slot for slot in slots if self._try(slot).outcome is not Outcome.SUCCEEDED]
        lowest, highest = min(numbers, default=0), max(numbers, default=0)
        for shift in {0, lowest, highest + 1 - len(self.floats[-1].tries), *([1, 2] if self.starts_cut else [])}:
            yield self._restarting(numbers, shift)
        for sequence in (slots, logged):
            for shift in {0, lowest, highest + 1 - len(sequence)}:
                yield self._continuing(numbers, shift, sequence)

    def _numbered(self) -> dict[int, CriuRun]:
        """One log for each number. If none has a number, they count in the order of their names."""
        if all(run.number is None for run in self.runs):
            return dict(enumerate(self.runs))
        numbered: dict[int, CriuRun] = {}
        for run in sorted(self.runs, key=lambda run: (run.number is None, len(run.log.name))):
            numbered.setdefault(run.number or 0, run)
        return dict(sorted(numbered.items()))

    def _restarting(self, numbers: Mapping[int, CriuRun], shift: int) -> Pairing:
        """Each float numbers from 0 again, so a log is of the latest float that got so far and rewrote it."""
        pairing = self._begin(shift)
        latest = len(self.floats) - 1
        previous = None
        for number, run in numbers.items():
            is_older = previous is not None and self._is_leftover(run, previous)
            slots = [Slot(f, number - shift) for f in range(latest, -1, -1)]
            costs = [self._cost(run, slot) + _DOUBT * 2 * (is_older and slot.float_ == latest) for slot in slots]
            cost = min(costs)
            slot = slots[costs.index(cost)]
            if self._place(pairing, run, slot, cost):
                latest, previous = slot.float_, run
                later = (Slot(f, slot.position) for f in range(latest + 1, len(self.floats)))
                if any(self._has_try(other) and self._try(other).outcome is Outcome.FAILED for other in later):
                    pairing.cost += _HINT / 2  # that try should have rewritten it
        return pairing

    def _continuing(self, numbers: Mapping[int, CriuRun], shift: int, sequence: Sequence[Slot]) -> Pairing:
        pairing = self._begin(shift)
        pairing.cost += _HINT / 10  # for a tie: restarting is what a single float shows
        for number, run in numbers.items():
            position = number - shift
            if position < 0:
                slot = Slot(0, position)
            elif position < len(sequence):
                slot = sequence[position]
            else:
                slot = Slot(len(self.floats) - 1, len(self.floats[-1].tries) + position - len(sequence))
            is_odd = run.outcome is Outcome.SUCCEEDED and len(sequence) < sum(len(f.tries) for f in self.floats)
            self._place(pairing, run, slot, self._cost(run, slot) + _DOUBT * is_odd)
        by_checkpoint = {(run.checkpoint, slot.float_) for slot, run in pairing.runs.items() if run.checkpoint}
        pairing.cost += _DOUBT * (len(by_checkpoint) - len({float_ for _, float_ in by_checkpoint}))
        return pairing

    def _begin(self, shift: int) -> Pairing:
        if not shift:
            return Pairing()
        if all(run.number is None for run in self.runs):  # a lone restore.log is rewritten by each try
            return Pairing(cost=-_HINT, guessed=len(self.floats[-1].tries) != len(self.runs))
        return Pairing(cost=_HINT * 1.5 if shift > 0 and not self.floats[0].began else _DOUBT, guessed=True)

    def _place(self, pairing: Pairing, run: CriuRun, slot: Slot, cost: float) -> bool:
        if cost >= _UNPAIRED:
            pairing.strays.append(run)
            pairing.cost += _UNPAIRED
            return False
        pairing.runs[slot] = run
        pairing.cost += cost
        pairing.guessed |= self._has_try(slot) and self._conflict(run, self._try(slot)) > 0
        return True

    def _try(self, slot: Slot) -> RestoreTry:
        return self.floats[slot.float_].tries[slot.position]

    def _has_try(self, slot: Slot) -> bool:
        return 0 <= slot.position < len(self.floats[slot.float_].tries)

    def _cost(self, run: CriuRun, slot: Slot) -> float:
        float_ = self.floats[slot.float_]
        is_stale = self.seen_out_of_turn(run, slot.float_) or self._is_out_of_time(run, slot.float_)
        if self._has_try(slot):
            return self._conflict(run, self._try(slot)) + _STALE * is_stale
        if slot.position < 0:
            is_possible = slot.float_ == 0 and self.starts_cut and run.outcome is not Outcome.SUCCEEDED
        else:
            is_possible = slot.float_ == len(self.floats) - 1 and float_.outcome is Outcome.RUNNING and not is_stale
        return _HINT * 2 if is_possible else _UNPAIRED

    def _conflict(self, run: CriuRun, attempt: RestoreTry) -> float:
        cost = 0.0
        if attempt.outcome is Outcome.SUCCEEDED and run.outcome is Outcome.FAILED:
            cost += _CONTRADICTION
        elif attempt.outcome is Outcome.FAILED and run.outcome is Outcome.SUCCEEDED:
            cost += _DOUBT * 2  # a restored job can still crash at once
        started = attempt.resumed.time
        if run.seconds and started and attempt.ended and run.seconds > attempt.ended - started + _CLOCK_SLACK:
            cost += _DOUBT
        return cost

    def _is_out_of_time(self, run: CriuRun, float_index: int) -> bool:
        """A file's time counts only if it falls among the events; otherwise it is that of a copy."""
        modified = run.log.index.reader.modified
        end = (self.floats[-1].events[-1].time or 0) + (_RESTORE_SECONDS if self.is_running else _CLOCK_SLACK)
        starts = [*(float_.events[0].time or 0 for float_ in self.floats), end]
        return (
            all(starts)
            and starts[0] <= modified <= end
            and not starts[float_index] <= modified <= starts[float_index + 1]
        )

    def _is_leftover(self, run: CriuRun, previous: CriuRun) -> bool:
        """Whether a log cannot be of the same float as the one numbered before it."""
        if run.checkpoint and previous.checkpoint and run.checkpoint != previous.checkpoint:
            return True
        age = previous.log.index.reader.modified - run.log.index.reader.modified
        return self.is_running and age > 2 * _CLOCK_SLACK
