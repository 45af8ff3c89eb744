"""Settling a job's outcome by Slurm's account, whichever program wrote its output."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import TypeVar

from logtui.model import SETTLING_SECONDS, Attempt, Cause, Episode, Job, Outcome
from logtui.support import formatting
from logtui.systems.slurm.account import JobAccount
from logtui.systems.slurm.account_format import ACCOUNT
from logtui.systems.slurm.usage import memory_usage, time_usage
from logtui.verdict.accounts import records_of_job
from logtui.verdict.inputs import DiagnosisInput
from logtui.verdict.ranking import MOST_SUSPECTS

PartT = TypeVar("PartT", Attempt, Episode)


def diagnose_with_account(inputs: DiagnosisInput, diagnose_output: Callable[[bool], Job]) -> Job:
    """Diagnose a Slurm job that has an account. `diagnose_output` is told whether the job's script failed."""
    records = records_of_job(inputs, ACCOUNT, inputs.files)
    if not records.runs_by_file:
        return records.added_to(diagnose_output(False))
    account = JobAccount(records, is_current=inputs.is_account_current)
    run = account.latest
    logged = diagnose_output(run.rule is not None and run.rule.wraps)
    job = _settled(replace(logged, id=run.record.job_id), account, states_own_outcome=False)
    return records.added_to(replace(job, attempts=tuple(_attempts(job, logged.attempts, account))))


def settle_other_system(job: Job, inputs: DiagnosisInput) -> Job:
    """Amend the diagnosis of a workflow or the like by the account of the job that it ran in."""
    names = {each.log for each in (job.main, *job.related) if each}
    records = records_of_job(inputs, ACCOUNT, [file for file in inputs.files if file.name in names])
    if records.runs_by_file:
        job = _settled(job, JobAccount(records, is_current=inputs.is_account_current), states_own_outcome=True)
    return records.added_to(job)


def _attempts(job: Job, logged: Sequence[Attempt], account: JobAccount) -> Iterator[Attempt]:
    """An attempt for each run. Those in the output are the latest runs that started: a requeue empties the file."""
    runs = [*account.earlier, account.latest]
    started = [run for run in runs if run.has_started]
    output_by_run = dict(zip(reversed(started), reversed(logged), strict=False))
    unaccounted = logged[: len(logged) - len(output_by_run)]
    yield from unaccounted
    for number, run in enumerate(runs, len(unaccounted) + 1):
        attempt = output_by_run.get(run) or Attempt(number, run.outcome, start=run.quote.place)
        if run is account.latest:
            outcome, cause = job.outcome, job.cause if run.has_started or job.outcome.is_final else None
        else:
            is_same = attempt.cause and run.cause and attempt.cause.id == run.cause.id
            outcome, cause = Outcome.FAILED, attempt.cause if is_same else run.cause
        yield replace(attempt, number=number, outcome=outcome, cause=cause, time=run.started)


def _settled(job: Job, account: JobAccount, *, states_own_outcome: bool) -> Job:
    """With `states_own_outcome`, the output is that of a program that can fail in a job which completes."""
    run = account.latest
    job = _with_facts(job, account)
    if run.outcome is Outcome.RUNNING:
        return _unfinished(job, account)
    if run.outcome is Outcome.UNKNOWN:
        return replace(job, status=run.state)
    if run.outcome is Outcome.FAILED:
        job = _failed(job, account)
    elif states_own_outcome and job.outcome in (Outcome.FAILED, Outcome.RUNNING):
        job = _failed_within(job, account)
    else:
        job = _succeeded(job, account)
    return replace(
        job,
        phase=None,
        settling_seconds=SETTLING_SECONDS,
        time=run.last_heard_of or job.time,
        attempts=tuple(map(_stopped, job.attempts)),
        episodes=tuple(map(_stopped, job.episodes)),
    )


def _with_facts(job: Job, account: JobAccount) -> Job:
    run = account.latest
    facts = {
        "node": job.facts.get("node") or run.nodes,
        "user": run.record.fields.get("user", ""),
        "memory": str(memory_usage(run.record)),
        "run time": str(time_usage(run.record)),
    }
    has_one_node = bool(run.nodes) and not set(run.nodes) & set(",[+")
    return replace(
        job,
        facts={**job.facts, **{name: value for name, value in facts.items() if value}},
        traits=job.traits | {("ran on", run.nodes)} if has_one_node else job.traits,
    )


def _unfinished(job: Job, account: JobAccount) -> Job:
    run, is_current = account.latest, account.is_current
    is_earlier = job.cause is not None and account.is_of_earlier_run(job.cause)
    if job.outcome.is_final and not (is_current or is_earlier):
        return replace(
            job, notes=(*job.notes, f"{run.log.name} says {run.state}, so it is taken to be older than the log")
        )
    return replace(
        job,
        outcome=Outcome.RUNNING,
        status=run.state,
        cause=None if is_earlier and run.has_started else job.cause,
        phase=job.phase or run.phase,
        stalled="it waits for a job that did not end as required" if run.phase.is_dead_end else job.stalled,
        time=run.last_heard_of if is_current else max(job.time or 0, run.last_heard_of or 0),
    )


def _failed(job: Job, account: JobAccount) -> Job:
    run, logged, stated = account.latest, job.cause, account.latest.cause
    failed = replace(job, outcome=Outcome.FAILED, status=run.state, trouble_seen="")
    if logged is None or _is_overruled(job, logged, account):
        return replace(failed, cause=stated, suspects=_demoted(job, account), lead_up=())
    cause = replace(logged, chain=(*logged.chain, run.quote))
    if stated and stated.id == logged.id:
        cause = replace(cause, detail=logged.detail or stated.detail, advice=run.with_usage(logged.advice))
    return replace(failed, cause=cause)


def _is_overruled(job: Job, logged: Cause, account: JobAccount) -> bool:
    """Whether the account's cause is to stand in place of the one that was found in the output."""
    stated, rule = account.latest.cause, account.latest.rule
    if account.is_of_earlier_run(logged):
        return True
    if stated is None or rule is None or stated.is_unexplained or stated.id == logged.id:
        return False
    had_crashed = job.outcome is Outcome.FAILED and not (logged.is_guess or logged.is_unexplained)
    return rule.outside or not had_crashed


def _succeeded(job: Job, account: JobAccount) -> Job:
    suspects = _demoted(job, account)
    crash = job.cause if job.outcome is Outcome.FAILED and job.cause in suspects else None
    return replace(
        job,
        outcome=Outcome.SUCCEEDED,
        status=account.latest.state,
        cause=None,
        lead_up=(),
        other_causes=(),
        suspects=suspects,
        trouble_seen="",
        notes=(*job.notes, *_notes_on_completion(job, account, crash)),
    )


def _notes_on_completion(job: Job, account: JobAccount, crash: Cause | None) -> Iterator[str]:
    if crash:
        yield f"The script went on after {job.cite(crash.place)}; Slurm goes by its last command's status"
    if steps := [f"step {step.job_id} ({step.state})" for step in account.latest.failed_steps()]:
        yield f"The script went on after {formatting.listing(steps, 3)}"


def _failed_within(job: Job, account: JobAccount) -> Job:
    """A workflow that failed, or never logged its end, in a job that completed."""
    outcome = Outcome.FAILED if job.outcome is Outcome.FAILED else Outcome.UNKNOWN
    how = "failed" if outcome is Outcome.FAILED else "logged no end"
    note = f"Slurm says {account.latest.state}, going by the script's last command, but the run in it {how}"
    return replace(job, outcome=outcome, notes=(*job.notes, note))


def _demoted(job: Job, account: JobAccount) -> tuple[Cause, ...]:
    """The job's suspects once its cause has become one of them, unless that says nothing of the latest run."""
    if job.cause is None or job.cause.is_unexplained or account.is_of_earlier_run(job.cause):
        return job.suspects
    return (job.cause, *job.suspects)[:MOST_SUSPECTS]


def _stopped(part: PartT) -> PartT:
    """An attempt or an episode of a job that has ended, which therefore cannot still be running."""
    return replace(part, outcome=Outcome.UNKNOWN) if part.outcome is Outcome.RUNNING else part
