"""The pairing of restore logs with the restores that job.events announces.

Nobody documents how the logs are numbered, so each possible numbering is tried. Each is charged for what speaks
against it, and the cheapest wins. If another that pairs differently costs about as much, the result is a guess.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from logtui.model import Outcome
from logtui.systems.criu.runs import CriuRun
from logtui.systems.mmcloud.floats import Float, Restore

_CLOCK_SLACK_SECONDS = 1.0
"""How far the times in two files may disagree."""
_MAX_RESTORE_SECONDS = 600.0
"""How long after a running job's last event its restore log may still be written."""
_SHIFTS_FOR_CUT_RESTORES = (1, 2)
"""How many restores may be missing from the start of an excerpt."""
_CLOSE_COST_GAP = 0.5
"""The difference in cost below which two pairings fit about as well."""


class _Cost:
    """What a pairing is charged for each thing that speaks against it."""

    FAILED_LOG_OF_GOOD_RESTORE = 7.0
    UNPAIRED = 6.0
    """A log fits no restore. A log whose restore would cost this much or more is left unpaired."""
    GOOD_LOG_OF_FAILED_RESTORE = 4.0
    """The log succeeded and the restore failed. That is possible, since a restored job can still crash at once."""
    LEFTOVER_LOG = 4.0
    """A log is put in the same float as the one numbered before it, though it seems to be from an earlier one."""
    WRITTEN_OUTSIDE_FLOAT = 3.0
    LOG_OUTLASTS_RESTORE = 2.0
    UNEXPECTED_GOOD_LOG = 2.0
    """A log succeeded, under a numbering in which good restores leave none."""
    EXTRA_CHECKPOINT = 2.0
    """The logs of one float restore different dumps. It is charged for each dump after the first."""
    SHIFT = 2.0
    """The first restore's log is not number 0."""
    RESTORE_NOT_IN_EVENTS = 1.0
    SHIFT_AFTER_CUT = 0.75
    """The first restore's log has a higher number than 0, and the start of the first float is cut off."""
    NOT_REWRITTEN = 0.25
    """A later float has a failed restore of the same number, which should have rewritten the log."""
    CONTINUOUS_NUMBERING = 0.05
    """A tie-breaker in favour of numbering each float from 0, which is what a single float shows."""
    SHIFT_OF_UNNUMBERED_LOGS = -0.5
    """A bonus for pairing a lone restore.log with the last restore, since each restore rewrites it."""


class Slot(NamedTuple):
    """The position of a restore among a job's floats, to which a log can be assigned."""

    float_index: int
    position: int
    """The index of the restore in its float. Below 0 or past the last, it is a restore that the events lack."""


@dataclass
class Pairing:
    """One way to assign the logs to the announced restores, with what it costs."""

    runs: dict[Slot, CriuRun] = field(default_factory=dict)
    unpaired: list[CriuRun] = field(default_factory=list)
    cost: float = 0.0
    guessed: bool = False


class RestoreLogAligner(NamedTuple):
    """The search for the pairing of logs with announced restores that has the least against it.

    Throughout, a `shift` is the log number that the first restore in the events is supposed to have.
    """

    floats: Sequence[Float]
    runs: Sequence[CriuRun]
    may_lack_early_restores: bool
    """Whether restores may be missing above the first event."""
    is_running: bool
    """Whether the job is still running, so that its logs' modification times may be later than its events."""
    arrived_outside_float: Callable[[CriuRun, int], bool]
    """Whether a followed log was last written before the float with this index began, or after the next did."""

    def best_pairing(self) -> Pairing:
        if not self.floats:
            return Pairing(unpaired=list(self.runs))
        numbered = self._runs_by_number()
        best, *others = sorted(self._pairings(numbered), key=lambda pairing: pairing.cost)
        best.unpaired += [run for run in self.runs if run not in numbered.values()]
        if any(other.runs != best.runs and other.cost - best.cost < _CLOSE_COST_GAP for other in others):
            best.guessed = True
        return best

    @property
    def _logs_are_unnumbered(self) -> bool:
        return all(run.number is None for run in self.runs)

    def _runs_by_number(self) -> dict[int, CriuRun]:
        """One run for each log number, in order. If no log has a number, they count in the order of their names."""
        if self._logs_are_unnumbered:
            return dict(enumerate(self.runs))
        numbered: dict[int, CriuRun] = {}
        # The shortest name wins a number. A log with no number counts as 0, if that is free.
        for run in sorted(self.runs, key=lambda run: (run.number is None, len(run.log.name))):
            numbered.setdefault(run.number or 0, run)
        return dict(sorted(numbered.items()))

    def _pairings(self, numbered: Mapping[int, CriuRun]) -> Iterator[Pairing]:
        """A pairing for each numbering and each likely shift: none, or one that lines up the first or the last log."""
        lowest, highest = min(numbered, default=0), max(numbered, default=0)
        cut_shifts = _SHIFTS_FOR_CUT_RESTORES if self.may_lack_early_restores else ()
        for shift in {0, lowest, highest + 1 - len(self.floats[-1].restores), *cut_shifts}:
            yield self._pair_per_float(numbered, shift)
        outcomes = {
            Slot(index, position): restore.outcome
            for index, float_ in enumerate(self.floats)
            for position, restore in enumerate(float_.restores)
        }
        # A good restore may leave no log and use up no number.
        unsuccessful_slots = [slot for slot, outcome in outcomes.items() if outcome is not Outcome.SUCCEEDED]
        for slots in (list(outcomes), unsuccessful_slots):
            for shift in {0, lowest, highest + 1 - len(slots)}:
                yield self._pair_continuously(numbered, shift, slots)

    def _pair_per_float(self, numbered: Mapping[int, CriuRun], shift: int) -> Pairing:
        """The pairing if each float numbers its logs from 0, and so overwrites those of earlier floats."""
        pairing = self._empty_pairing(shift)
        latest_float = len(self.floats) - 1
        previous_run = None
        for number, run in numbered.items():
            is_leftover = previous_run is not None and self._is_leftover(run, previous_run)
            slot, cost = self._cheapest_slot(run, Slot(latest_float, number - shift), is_leftover=is_leftover)
            if self._assign(pairing, run, slot, cost):
                latest_float, previous_run = slot.float_index, run
                if self._fails_in_later_float(slot):
                    pairing.cost += _Cost.NOT_REWRITTEN
        return pairing

    def _cheapest_slot(self, run: CriuRun, latest: Slot, *, is_leftover: bool) -> tuple[Slot, float]:
        """The cheapest of a slot and those at its position in earlier floats, with its cost. The latest wins a tie."""
        best, least = latest, self._slot_cost(run, latest) + (_Cost.LEFTOVER_LOG if is_leftover else 0)
        for index in reversed(range(latest.float_index)):
            if not least:
                break
            if index == 0 or self.floats[index].restore_at(latest.position):  # no other can take a log
                slot = Slot(index, latest.position)
                if (cost := self._slot_cost(run, slot)) < least:
                    best, least = slot, cost
        return best, least

    def _pair_continuously(self, numbered: Mapping[int, CriuRun], shift: int, slots: Sequence[Slot]) -> Pairing:
        """The pairing if the numbers run straight through all floats, and each of the slots uses up one."""
        pairing = self._empty_pairing(shift)
        pairing.cost += _Cost.CONTINUOUS_NUMBERING
        skips_good_restores = len(slots) < sum(len(float_.restores) for float_ in self.floats)
        for number, run in numbered.items():
            slot = self._nth_slot(slots, number - shift)
            cost = self._slot_cost(run, slot)
            if skips_good_restores and run.outcome is Outcome.SUCCEEDED:
                cost += _Cost.UNEXPECTED_GOOD_LOG
            self._assign(pairing, run, slot, cost)
        pairing.cost += _Cost.EXTRA_CHECKPOINT * _count_extra_checkpoints(pairing)
        return pairing

    def _nth_slot(self, slots: Sequence[Slot], index: int) -> Slot:
        """The slot at an index, which may lie before the first of the `slots` or after the last."""
        if index < 0:
            return Slot(0, index)
        if index < len(slots):
            return slots[index]
        return Slot(len(self.floats) - 1, len(self.floats[-1].restores) + index - len(slots))

    def _empty_pairing(self, shift: int) -> Pairing:
        """A pairing with no logs in it yet, charged for its shift."""
        if not shift:
            return Pairing()
        if self._logs_are_unnumbered:
            return Pairing(cost=_Cost.SHIFT_OF_UNNUMBERED_LOGS, guessed=len(self.floats[-1].restores) != len(self.runs))
        is_explained_by_cut = shift > 0 and not self.floats[0].has_start
        return Pairing(cost=_Cost.SHIFT_AFTER_CUT if is_explained_by_cut else _Cost.SHIFT, guessed=True)

    def _assign(self, pairing: Pairing, run: CriuRun, slot: Slot, cost: float) -> bool:
        """Put a run in a slot, or among the unpaired if that costs no more. Return whether it got the slot."""
        if cost >= _Cost.UNPAIRED:
            pairing.unpaired.append(run)
            pairing.cost += _Cost.UNPAIRED
            return False
        pairing.runs[slot] = run
        pairing.cost += cost
        if (restore := self._restore_at(slot)) and _conflict_cost(run, restore) > 0:
            pairing.guessed = True
        return True

    def _restore_at(self, slot: Slot) -> Restore | None:
        return self.floats[slot.float_index].restore_at(slot.position)

    def _fails_in_later_float(self, slot: Slot) -> bool:
        """Whether a later float has a failed restore at the same position."""
        later = (float_.restore_at(slot.position) for float_ in self.floats[slot.float_index + 1 :])
        return any(restore and restore.outcome is Outcome.FAILED for restore in later)

    def _slot_cost(self, run: CriuRun, slot: Slot) -> float:
        """What it costs to put a run in a slot."""
        index = slot.float_index
        is_untimely = self.arrived_outside_float(run, index) or self._modified_outside_float(run, index)
        if restore := self._restore_at(slot):
            cost = _conflict_cost(run, restore)
            return cost + _Cost.WRITTEN_OUTSIDE_FLOAT if is_untimely else cost
        if slot.position < 0:  # a failed restore that was cut from the start of the events
            is_possible = index == 0 and self.may_lack_early_restores and run.outcome is not Outcome.SUCCEEDED
        else:  # a restore that the events have not caught up with
            is_last_float = index == len(self.floats) - 1
            is_possible = is_last_float and self.floats[index].outcome is Outcome.RUNNING and not is_untimely
        return _Cost.RESTORE_NOT_IN_EVENTS if is_possible else _Cost.UNPAIRED

    def _modified_outside_float(self, run: CriuRun, float_index: int) -> bool:
        """Whether a log's modification time lies outside a float.

        That time counts only if it falls among the events. Otherwise it is that of a copy.
        """
        modified = run.log.index.reader.modified
        grace = _MAX_RESTORE_SECONDS if self.is_running else _CLOCK_SLACK_SECONDS
        end = (self.floats[-1].events[-1].time or 0) + grace
        first = self.floats[0].events[0].time  # if it has a time, all later events have
        starts = [float_.events[0].time or 0 for float_ in self.floats[float_index : float_index + 2]]
        start, following = [*starts, end][:2]
        return first is not None and first <= modified <= end and not start <= modified <= following

    def _is_leftover(self, run: CriuRun, previous: CriuRun) -> bool:
        """Whether a log cannot be of the same float as the one numbered before it."""
        if run.checkpoint_id and previous.checkpoint_id and run.checkpoint_id != previous.checkpoint_id:
            return True
        seconds_older = previous.log.index.reader.modified - run.log.index.reader.modified
        return self.is_running and seconds_older > 2 * _CLOCK_SLACK_SECONDS


def _conflict_cost(run: CriuRun, restore: Restore) -> float:
    """What it costs that a log's outcome and duration contradict those of a restore."""
    cost = 0.0
    if restore.outcome is Outcome.SUCCEEDED and run.outcome is Outcome.FAILED:
        cost += _Cost.FAILED_LOG_OF_GOOD_RESTORE
    elif restore.outcome is Outcome.FAILED and run.outcome is Outcome.SUCCEEDED:
        cost += _Cost.GOOD_LOG_OF_FAILED_RESTORE
    started, ended = restore.resumed.time, restore.ended
    if run.seconds and started and ended and run.seconds > ended - started + _CLOCK_SLACK_SECONDS:
        cost += _Cost.LOG_OUTLASTS_RESTORE
    return cost


def _count_extra_checkpoints(pairing: Pairing) -> int:
    """How many dumps the paired logs restore, beyond one for each float."""
    checkpoints = {(slot.float_index, run.checkpoint_id) for slot, run in pairing.runs.items() if run.checkpoint_id}
    return len(checkpoints) - len({float_index for float_index, _ in checkpoints})
