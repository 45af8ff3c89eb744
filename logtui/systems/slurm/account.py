"""One job's runs according to Slurm's account, and the cause that the state of each stands for."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import takewhile

from logtui.logs.scanned_log import ScannedLog
from logtui.model import Cause, Confidence, Outcome, Phase, Quote
from logtui.rules.rule import Rule
from logtui.rules.templates import exit_words, signal_words
from logtui.systems.slurm.states import NO_NODES, OUTCOMES, RESTARTED, has_started
from logtui.systems.slurm.usage import seconds_in, usage_sentence
from logtui.text.timestamps import epoch_seconds
from logtui.verdict.accounts import AccountedRun, JobRecords, Record
from logtui.verdict.explain import explain


class Run:
    """One run of a job. A job that is requeued has several."""

    def __init__(self, log: ScannedLog, record: Record) -> None:
        self.log = log
        self.record = record
        self.state = record.state
        self.outcome = OUTCOMES[record.state]
        self.has_started = has_started(record)

    @property
    def quote(self) -> Quote:
        return self.log.quote(self.record.line)

    @property
    def nodes(self) -> str:
        """The node that failed under it, or else all that it ran on, in Slurm's short form. It may be empty."""
        nodes = self.record.fields.get("failednode") or self.record.fields.get("nodelist", "")
        return "" if nodes in NO_NODES else nodes

    @property
    def started(self) -> float | None:
        return _time(self.record, "start") if self.has_started else None

    @property
    def last_heard_of(self) -> float | None:
        """When it ended or, if it has not, when the account was printed."""
        if self.outcome.is_final:
            return _time(self.record, "end")
        elapsed = seconds_in(self.record.fields.get("elapsed", ""))
        return self.started + elapsed if self.started else self.log.index.reader.modified

    @property
    def phase(self) -> Phase:
        """What it is doing, if it has not ended."""
        reason = self.record.fields.get("statereason", "None")
        text = self.state.lower().replace("_", " ")
        if self.nodes:
            text += f" on {self.nodes}"
        elif reason not in ("", "None"):
            text += f" ({reason})"
        since = self.started or _time(self.record, "submit")
        return Phase(text, since, is_dead_end=reason == "DependencyNeverSatisfied")

    @property
    def rule(self) -> Rule | None:
        """The rule for its own state. A rule may name the exit code or the reason too."""
        fields = self.record.fields
        states = (f"{self.state} {fields.get('exitcode')}", f"{self.state} {fields.get('statereason')}", self.state)
        return self.log.rules.for_state(states)

    @cached_property
    def cause(self) -> Cause | None:
        """Why it failed, going by its state or, if that only says that it did, by the state of a step."""
        rule = self.rule
        if rule is None:
            return None
        record = self.record
        if rule.wraps:
            record, rule = next(self._explained_steps(), (record, rule))
        chain = [] if record is self.record else [self.quote]
        cause = explain(self.log, self.log.finding(record.line).with_rule(rule), chain)
        return replace(
            cause,
            detail=cause.detail or self._detail(record, rule),
            advice=self.with_usage(cause.advice),
            confidence=Confidence.HIGH if record is self.record else Confidence.MEDIUM,
            reasons=("Slurm's account says so",),
        )

    def with_usage(self, advice: str) -> str:
        """The advice, after what the run asked for and used of the resource that it ran out of."""
        return f"{usage_sentence(self.record)} {advice}".strip()

    def failed_steps(self) -> list[Record]:
        return [step for step in self.record.steps if OUTCOMES[step.state] is Outcome.FAILED]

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


class JobAccount:
    """A job's runs, from all of the accounts that tell of it."""

    def __init__(self, records: JobRecords, *, is_current: bool) -> None:
        """There must be at least one record."""
        self.is_current = is_current
        """Whether Slurm has just been asked. An account that was saved may be older than the job's output."""
        histories = [_latest_job(runs) for runs in records.runs_by_file]
        last_submitted = max(_time(runs[-1].record, "submit") or 0 for runs in histories)

        def is_out_of_date(record: Record) -> bool:
            """A requeue gives the job a new time of submission. Saved accounts may differ in their zone, though."""
            may_go_on = record.state in RESTARTED or not OUTCOMES[record.state].is_final
            return (_time(record, "submit") or last_submitted) < last_submitted and (is_current or may_go_on)

        current = [runs[-1] for runs in histories if not is_out_of_date(runs[-1].record)]
        self.latest = Run(*_merged(current))
        longest = max(histories, key=len)
        earlier = longest[:-1] if longest[-1] in current else longest
        self.earlier = [Run(*run) for run in earlier if run.record.state in RESTARTED]

    def is_of_earlier_run(self, cause: Cause) -> bool:
        """Whether a cause from the job's output is what ended one of its earlier runs, and not the latest."""
        ids = {run.cause.id for run in self.earlier if run.cause}
        return cause.id in ids and not (self.latest.cause and self.latest.cause.id == cause.id)


def _latest_job(runs: Sequence[AccountedRun]) -> list[AccountedRun]:
    """The last run, and those that were restarted to lead to it. Any before are another job's, with the same id."""
    *before, last = runs
    restarted = takewhile(lambda run: run.record.state in RESTARTED, reversed(before))
    return [*reversed(list(restarted)), last]


def _merged(records: Sequence[AccountedRun]) -> AccountedRun:
    """The most telling of several records of one run, with the fields that only the others have."""

    def worth(run: AccountedRun) -> tuple[bool, bool, int]:
        record = run.record
        return OUTCOMES[record.state].is_final, bool(record.steps), len(record.fields)

    log, best = max(records, key=worth)
    agreeing = sorted((run for run in records if run.record.state == best.state), key=worth)
    fields = {name: value for run in agreeing for name, value in run.record.fields.items() if value}
    return AccountedRun(log, replace(best, fields={**best.fields, **fields}))


def _time(record: Record, name: str) -> float | None:
    return epoch_seconds(record.fields.get(name, ""))


def _exit_in_words(record: Record) -> str:
    """An exit code such as `3:0` or `0:11` in words. Empty if it shows nothing."""
    found = re.fullmatch(r"([0-9]{1,3}):([0-9]{1,3})", record.fields.get("exitcode", ""))
    status, signal = found.groups() if found else ("0", "0")
    if int(signal):
        return f"killed by {signal_words(signal)}"
    return f"exit code {exit_words(status)}" if int(status) else ""
