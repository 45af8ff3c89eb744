"""A job's attempts according to Slurm's records, and what the state of each says of it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import takewhile
from typing import NamedTuple

from logtui.logs.scanned_log import ScannedLog
from logtui.model import Cause, Confidence, Outcome, Phase, Quote, Wait
from logtui.rules.rule import Rule
from logtui.rules.templates import exit_words, signal_words
from logtui.support import formatting
from logtui.support.clock import seconds_between
from logtui.systems.slurm.states import NO_NODES, OUTCOMES, RESTARTED, has_started
from logtui.text.timestamps import epoch_seconds, seconds_in
from logtui.verdict.advice import in_terms
from logtui.verdict.explain import explain
from logtui.verdict.facts import IN_QUEUE, IN_TRANSIT, AttemptFacts, Authority, Statement
from logtui.verdict.ranking import Ranking
from logtui.verdict.records import CitedRecord, JobRecords, Record

_UNITS = "KMGTP"
_QUEUED = "pending"
_PATIENCE = {"PENDING": IN_QUEUE, "CONFIGURING": IN_TRANSIT, "COMPLETING": IN_TRANSIT}
_WAITS_BY_REQUEST = ("BeginTime", "Dependency", "JobArrayTaskLimit", "JobHeld", "Reservation")
"""How the reasons start for which a job is pending because somebody wanted that."""


class RecordedAttempt:
    """One attempt as its record has it. A job that is requeued has several."""

    def __init__(self, log: ScannedLog, record: Record, *, is_latest: bool = True, is_current: bool = True) -> None:
        """`is_current` says that Slurm has just been asked. A record that was saved may be older than the output."""
        self._is_current = is_current
        self.log = log
        self.record = record
        self.state = record.state
        self.outcome = OUTCOMES[record.state] if is_latest else Outcome.FAILED
        self.user = record.fields.get("user", "")
        self.has_started = has_started(record)
        self._queued_at = _time(record, "eligible") or _time(record, "submit")

    def added_to(self, logged: AttemptFacts) -> AttemptFacts:
        """The facts that the output gives of this attempt, with those of the record added."""
        return logged._replace(
            statements=[*logged.statements, self._statement()],
            start=self.quote.place,
            started=self.started,
            seconds=seconds_in(self.record.fields.get("elapsed", "")) or None,
            nodes=logged.nodes or ([self.nodes] if self.nodes else []),
            resources={"memory": str(_memory_usage(self.record)), "run time": str(_time_usage(self.record))},
            requests=_requests(self.record),
        )

    def _statement(self) -> Statement:
        said = Statement(Authority.SCHEDULER, self.outcome, status=self.state, speaker="Slurm")
        if self.outcome is Outcome.UNKNOWN:
            return said
        said = said._replace(time=self.last_heard_of)
        if self.outcome is Outcome.RUNNING:
            stalled = "it waits for a job that did not end as required" if self.phase.is_dead_end else ""
            said = said._replace(phase=self.phase, stalled=stalled)
            return said if self._is_current else said._replace(authority=Authority.OUTDATED, speaker=self.log.name)
        if self.outcome is Outcome.SUCCEEDED:
            failed = (step for step in self.record.steps if OUTCOMES[step.state] is Outcome.FAILED)
            steps = [f"step {step.job_id} ({step.state})" for step in failed]
            return said._replace(notes=[f"The script went on after {formatting.listing(steps, 3)}"] if steps else [])
        return said._replace(
            failures=[Ranking(self.cause)],
            closing=[self.quote],
            is_kill=self.rule is not None and self.rule.outside,
            blames_output=self.rule is not None and self.rule.wraps,
        )

    @property
    def quote(self) -> Quote:
        return self.log.quote(self.record.line)

    @property
    def nodes(self) -> str:
        """The node that failed under the attempt, or else all that it ran on, in Slurm's short form. May be empty."""
        nodes = self.record.fields.get("failednode") or self.record.fields.get("nodelist", "")
        return "" if nodes in NO_NODES else nodes

    @property
    def started(self) -> float | None:
        return _time(self.record, "start") if self.has_started else None

    @property
    def last_heard_of(self) -> float | None:
        """When the attempt ended or, if it has not, when the record was printed."""
        if self.outcome.is_final:
            return _time(self.record, "end")
        elapsed = seconds_in(self.record.fields.get("elapsed", ""))
        return self.started + elapsed if self.started else self.log.index.reader.modified

    @property
    def phase(self) -> Phase:
        """What the attempt is doing, if it has not ended."""
        reason = self.record.fields.get("statereason", "None")
        name = self.state.lower().replace("_", " ")
        wording = "" if self.nodes or reason in ("", "None") else f"{name} ({reason})"
        since = self.started or self._queued_at
        if self.state == "COMPLETING":
            since = self.last_heard_of if self.started else None
        # A record that was saved says nothing of how long the job stayed so, and only scontrol says why it waits.
        is_explained = self.has_started or "statereason" in self.record.fields
        may_be_stuck = self._is_current and is_explained and not reason.startswith(_WAITS_BY_REQUEST)
        patience = _PATIENCE.get(self.state) if may_be_stuck else None
        return Phase(name, since, wording, patience, is_dead_end=reason == "DependencyNeverSatisfied")

    @property
    def waits(self) -> list[Wait]:
        """Its time in the queue, if it has started."""
        seconds = seconds_between(self._queued_at, self.started)
        return [] if seconds is None else [Wait(_QUEUED, seconds)]

    @property
    def rule(self) -> Rule | None:
        """The rule for the attempt's state. One that also names the exit code or the reason is preferred."""
        fields = self.record.fields
        states = (f"{self.state} {fields.get('exitcode')}", f"{self.state} {fields.get('statereason')}", self.state)
        return self.log.rules.for_state(states)

    @cached_property
    def cause(self) -> Cause | None:
        """Why the attempt failed, going by its state or, if that gives no reason, by the state of a step."""
        rule = self.rule
        if rule is None:
            return None
        record = self.record
        if rule.wraps:
            record, rule = next(self._explained_steps(), (record, rule))
        chain = [] if record is self.record else [self.quote]
        cause = explain(self.log, self.log.finding(record.line).with_rule(rule), chain)
        return replace(
            in_terms(self.log.rules.remedies.terms_of("slurm"), cause, _requests(self.record)),
            detail=cause.detail or self._detail(record, rule),
            confidence=Confidence.HIGH if record is self.record else Confidence.MEDIUM,
            reasons=("Slurm's record says so",),
        )

    def _explained_steps(self) -> Iterator[tuple[Record, Rule]]:
        """The steps whose states have a rule, the last first."""
        for step in reversed(self.record.steps):
            states = (f"step {step.state} {step.fields.get('exitcode')}", f"step {step.state}")
            if rule := self.log.rules.for_state(states):
                yield step, rule

    def _detail(self, record: Record, rule: Rule) -> str:
        fields = record.fields
        _, _, user_id = fields.get("state", "").partition(" by ")
        if user_id:
            return f"by the user with the id {user_id}"
        if rule.outside:
            return f"on {self.nodes}" if self.nodes else ""
        if record is self.record:
            return _exit_in_words(record) if rule.wraps else ""
        return f"step {record.job_id}: {_exit_in_words(record)}"


def recorded_attempts(records: JobRecords, *, is_current: bool) -> list[RecordedAttempt]:
    """A job's attempts, oldest first, from all of the files that tell of it. Empty if none does."""
    histories = list(map(_latest_job, records.by_file))
    if not histories:
        return []
    last_submitted = max(_time(history[-1].record, "submit") or 0 for history in histories)

    def is_out_of_date(record: Record) -> bool:
        """Whether a requeue, which resets the time of submission, came later. Saved files may differ in zone."""
        may_go_on = record.state in RESTARTED or not OUTCOMES[record.state].is_final
        return (_time(record, "submit") or last_submitted) < last_submitted and (is_current or may_go_on)

    current = [history[-1] for history in histories if not is_out_of_date(history[-1].record)]
    longest = max(histories, key=len)
    earlier = longest[:-1] if longest[-1] in current else longest
    return [
        *(RecordedAttempt(*each, is_latest=False) for each in earlier if each.record.state in RESTARTED),
        RecordedAttempt(*_merged(current), is_current=is_current),
    ]


def _latest_job(records: Sequence[CitedRecord]) -> list[CitedRecord]:
    """The last record, after those of the restarted attempts that led to it. Earlier ones are another job's."""
    *before, last = records
    restarted = takewhile(lambda cited: cited.record.state in RESTARTED, reversed(before))
    return [*reversed(list(restarted)), last]


def _merged(records: Sequence[CitedRecord]) -> CitedRecord:
    """The fullest of several records of one attempt, with the fields that only the others have."""

    def worth(cited: CitedRecord) -> tuple[bool, bool, int]:
        record = cited.record
        return OUTCOMES[record.state].is_final, bool(record.steps), len(record.fields)

    log, best = max(records, key=worth)
    agreeing = sorted((cited for cited in records if cited.record.state == best.state), key=worth)
    fields = {name: value for cited in agreeing for name, value in cited.record.fields.items() if value}
    return CitedRecord(log, replace(best, fields={**best.fields, **fields}))


def _time(record: Record, name: str) -> float | None:
    return epoch_seconds(record.fields.get(name, ""))


def _exit_in_words(record: Record) -> str:
    """An exit code such as `3:0` or `0:11` in words. Empty if it shows nothing."""
    found = re.fullmatch(r"([0-9]{1,3}):([0-9]{1,3})", record.fields.get("exitcode", ""))
    status, signal = found.groups() if found else ("0", "0")
    if int(signal):
        return f"killed by {signal_words(signal)}"
    return f"exit code {exit_words(status)}" if int(status) else ""


class _Usage(NamedTuple):
    """How much of one resource an attempt used and asked for, in words. Either is empty if the record does not say."""

    used: str
    requested: str

    def __str__(self) -> str:
        return f"{self.used} of {self.requested}" if self.used and self.requested else self.used


def _memory_usage(record: Record) -> _Usage:
    """The most that any one task was seen to use, against what the job asked for."""
    used = max(_bytes(each.fields.get("maxrss", "")) for each in (record, *record.steps))
    request = record.fields.get("reqmem", "")
    requested, per_cpu = _bytes(request), " per CPU" if request.endswith("c") else ""
    return _Usage(formatting.size(used) if used else "", formatting.size(requested) + per_cpu if requested else "")


def _time_usage(record: Record) -> _Usage:
    used, limit = (seconds_in(record.fields.get(name, "")) for name in ("elapsed", "timelimit"))
    return _Usage(formatting.duration(used) if used else "", formatting.duration(limit) if limit else "")


def _requests(record: Record) -> dict[str, str]:
    """The values for Slurm's terms: what an attempt asked for, as sbatch takes it, and what it was seen to use."""
    memory, limit = record.fields.get("reqmem", ""), record.fields.get("timelimit", "")
    return {
        "mem_per_cpu" if memory.endswith("c") else "mem": memory.rstrip("cn") if _bytes(memory) else "",
        "time": limit if seconds_in(limit) else "",
        "memory_usage": _in_words(_memory_usage(record), "was seen to use"),
        "time_usage": _in_words(_time_usage(record), "ran for"),
    }


def _in_words(usage: _Usage, verb: str) -> str:
    """A phrase such as "asked for 1 h and ran for 1 h". Empty if neither amount is known."""
    amounts = (("asked for", usage.requested), (verb, usage.used))
    return " and ".join(f"{words} {amount}" for words, amount in amounts if amount)


def _bytes(amount: str) -> float:
    """The size of an amount such as `14.50M`. Before 21.08, a request ends in `c` or `n`, for per CPU or per node."""
    found = re.fullmatch(rf"(\d{{1,18}}(?:\.\d+)?)([{_UNITS}])?[cn]?", amount)
    if not found:
        return 0
    power = _UNITS.index(found[2]) + 1 if found[2] else 0
    return float(found[1]) * (1 << 10 * power)
