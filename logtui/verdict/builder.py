"""The one builder of verdicts, which turns any system's `JobFacts` into a `Job`."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import takewhile
from typing import NamedTuple

from logtui.model import Attempt, Cause, Job, LineRef, LogRange, Outcome, Section, TimelineActivity, TimelinePoint
from logtui.rules.remedy import Terms
from logtui.support.clock import seconds_between
from logtui.verdict.explain import distinct_causes
from logtui.verdict.facts import QUEUED, AttemptFacts, Authority, JobFacts, Statement
from logtui.verdict.inputs import DiagnosisInput
from logtui.verdict.output import statement_of, within_job
from logtui.verdict.precedence import settle
from logtui.verdict.segments import Segment

_FINAL_ACTIVITIES = {Outcome.FAILED: TimelineActivity.FAILED, Outcome.SUCCEEDED: TimelineActivity.DONE}
_OPENING_LINES = 20
"""How near the top of its output a time must stand, to be taken for that of an attempt's start."""
_NODE_LIST_MARKS = frozenset(",[+")
"""The characters of a scheduler's short form for several nodes, such as `node[01-03]`."""


class _Judged(NamedTuple):
    """One attempt at the whole job, with all that is said of it settled."""

    verdict: Statement
    attempt: Attempt

    def undecided(self, status: str | None, notes: Sequence[str]) -> "_Judged":
        """The same attempt with an unknown outcome, and with this status and these notes."""
        verdict = self.verdict._replace(outcome=Outcome.UNKNOWN, status=status, notes=notes)
        return _Judged(verdict, replace(self.attempt, outcome=Outcome.UNKNOWN))


def build(system: str, facts: JobFacts, inputs: DiagnosisInput) -> Job:
    """The verdict on a job. The caller fills in what it knows of the job's files."""
    terms = inputs.rulebook.terms_of(system)
    latest = _judge(facts.first_number + len(facts.attempts) - 1, facts.attempts[-1], terms, is_latest=True)
    verdict = latest.verdict
    if inputs.is_excerpt and verdict.outcome is Outcome.RUNNING:
        note = "The pasted lines end before the job does" + (f", at {verdict.status}" if verdict.status else "")
        return _job(system, facts, inputs, latest.undecided(status=None, notes=[*verdict.notes, note]))
    job = _job(system, facts, inputs, latest)
    if not verdict.is_guess:
        return job
    # The notes on what the failure overrules go with it.
    return replace(job, if_alive=_job(system, facts, inputs, latest.undecided(status=verdict.status, notes=())))


def _job(system: str, facts: JobFacts, inputs: DiagnosisInput, judged: _Judged) -> Job:
    """The job, given its facts and the judgement on its latest attempt."""
    *earlier_facts, latest = facts.attempts
    earlier = [
        _earlier_attempt(number, each, system, inputs) for number, each in enumerate(earlier_facts, facts.first_number)
    ]
    verdict, attempt = judged
    outcome, cause = verdict.outcome, verdict.cause
    is_running = outcome is Outcome.RUNNING
    is_queued = not latest.output or (verdict.phase is not None and verdict.phase.name == QUEUED)
    is_waiting_to_restart = is_queued and not latest.started
    if is_running and earlier and (is_waiting_to_restart or facts.is_snapshot):
        cause = cause or earlier[-1].cause
    retries = facts.retries if is_running else facts.retries.stopped
    since_success = list(takewhile(lambda each: each.outcome is not Outcome.SUCCEEDED, reversed(earlier)))
    earlier_causes = (each.cause for each in reversed(since_success) if each.cause and not each.cause.is_unexplained)
    all_causes = [*verdict.causes, *facts.other_causes, *earlier_causes]
    started = facts.started or [*earlier, attempt][0].time
    rerun = facts.rerun() if outcome is Outcome.FAILED else None
    job = Job(
        id=facts.id,
        path=str(inputs.path),
        system=system,
        outcome=outcome,
        status=verdict.status,
        cause=cause,
        rerun=rerun if rerun and rerun.is_safe_to_paste else None,
        lead_up=tuple(facts.lead_up),
        other_causes=distinct_causes(all_causes, besides=cause) if cause else (),
        suspects=verdict.suspects,
        trouble_seen="" if cause or outcome is Outcome.SUCCEEDED else verdict.trouble_seen,
        attempts=(*earlier, attempt) if facts.lists_attempts else retries.attempts,
        unlisted_attempts=facts.unlisted_attempts,
        episodes=retries.episodes,
        main=facts.main or next((LogRange(each.log.log) for each in [attempt, *earlier[::-1]] if each.log), None),
        records=tuple(facts.records),
        timeline=_timeline(facts, outcome) or tuple(_timeline_of_restarts([*earlier, attempt])),
        waits=tuple(facts.waits),
        started=started,
        seconds=None if is_running else (not earlier and attempt.seconds) or seconds_between(started, verdict.time),
        phase=verdict.phase if is_running else None,
        stalled=verdict.stalled if is_running else "",
        time=(_time_of(cause, latest.output) if facts.is_dated_by_cause else None) or verdict.time,
        settling_seconds=verdict.finality.value,
        sections=tuple(section for section in facts.sections if not _holds_cause(section, cause)),
        is_excerpt=inputs.is_excerpt,
        survived=facts.survived,
        line_caveats=facts.line_caveats,
        facts={
            name: value for name, value in {"node": attempt.machine, **facts.facts, **latest.resources}.items() if value
        },
        traits=facts.traits | {("ran on", node) for node in latest.nodes if _NODE_LIST_MARKS.isdisjoint(node)},
    )
    return replace(
        job,
        main=job.main or _first_log(job, inputs),
        related=(*facts.related, *_records_to_show(job)),
        notes=(*facts.notes, *facts.notes_on_verdict(job), *verdict.notes),
    )


def _earlier_attempt(number: int, facts: AttemptFacts, system: str, inputs: DiagnosisInput) -> Attempt:
    """An attempt that another has followed. Its output is assessed only once, however the job's logs grow."""
    judge = partial(_judge, number, facts, inputs.rulebook.terms_of(system), is_latest=False)
    if facts.span is None:
        return judge().attempt
    return inputs.cached(facts.span.log, ("attempt", number), facts, lambda: judge().attempt)


def verdict_on(facts: AttemptFacts, *, was_restarted: bool = False) -> Statement:
    """An attempt's statements, settled together with what its output says. It `was_restarted` if another followed."""
    inner = [each for each in facts.statements if each.authority in (Authority.RUN, Authority.OUTPUT)]
    outer = [each for each in facts.statements if each.authority in (Authority.SCHEDULER, Authority.OUTDATED)]
    if inner and facts.output:
        inner[:1] = within_job(inner[0], facts.output)
    elif facts.output:
        was_cut_short = was_restarted and not any(each.outcome is Outcome.SUCCEEDED for each in outer)
        said = statement_of(facts.output, has_failed=was_cut_short or any(each.blames_output for each in outer))
        shown = facts.span or _stream_to_show(facts.output, said)
        inner = [said._replace(time=shown.log.time_near(shown.last))]
    return settle([*inner, *outer])


def _judge(number: int, facts: AttemptFacts, terms: Terms, *, is_latest: bool) -> _Judged:
    """The verdict on an attempt in its system's terms, and the attempt as the user sees it."""
    verdict = verdict_on(facts, was_restarted=not is_latest)
    failures = (
        each.doubted("an earlier attempt may have printed it")
        if each.cause and each.cause.place.log in facts.shared_logs
        else each
        for each in verdict.failures
    )
    verdict = verdict._replace(failures=[each.in_terms(terms, facts.requests) for each in failures])
    started = facts.started or _opening_time(facts, before=verdict.time)
    has_ended = verdict.outcome is not Outcome.RUNNING
    attempt = Attempt(
        number,
        verdict.outcome,
        start=facts.start,
        details=facts.details,
        time=started,
        seconds=(facts.seconds or seconds_between(started, verdict.time)) if has_ended else None,
        machine=", ".join(facts.nodes),
        resources=facts.resources,
        cause=verdict.cause,
    )
    if facts.output:
        log, first, last = facts.span or _stream_to_show(facts.output, verdict)
        attempt = replace(
            attempt,
            log=LogRange(log.name, first, None if is_latest or not facts.span else last),
            start=LineRef(log.name, first) if first <= last else facts.start,
            lines=(first, first) if facts.span else None,
        )
    return _Judged(verdict, attempt)


def _opening_time(facts: AttemptFacts, *, before: float | None) -> float | None:
    """The first time at the top of an attempt's output, unless that is the time of its end or of some trouble."""
    if any(each.authority is Authority.RUN for each in facts.statements):  # its output starts after the run
        return None
    times = []
    for log, first, last in facts.output:
        lines = () if log.format.has_relative_clock else log.parsed_lines(first, min(last, first + _OPENING_LINES))
        line, entry = next((each for each in lines if log.stamp(*each)), (0, None))
        if entry and not entry.level and (time := log.seconds(line)) and time != before:
            times.append(time)
    return min(times, default=None)


def _stream_to_show(output: Sequence[Segment], statement: Statement) -> Segment:
    """The stream that holds a statement's cause, or else one of its suspects, or else the first."""
    cited = (cause.place.log for cause in [*statement.causes[:1], *statement.suspects])
    return next((stream for name in cited for stream in output if stream.log.name == name), output[0])


def _time_of(cause: Cause | None, output: Sequence[Segment]) -> float | None:
    times = (each.log.time_near(cause.place.line) for each in output if cause and each.log.name == cause.place.log)
    return next(times, None)


def _holds_cause(section: Section, cause: Cause | None) -> bool:
    return cause is not None and section.first <= cause.place.line <= section.last


def _timeline(facts: JobFacts, outcome: Outcome) -> tuple[TimelinePoint, ...]:
    if not (facts.timeline and facts.timeline_end):
        return tuple(facts.timeline)
    time, place = facts.timeline_end
    return *facts.timeline, TimelinePoint(time, _FINAL_ACTIVITIES.get(outcome, TimelineActivity.WORKING), place)


def _timeline_of_restarts(attempts: Sequence[Attempt]) -> Iterator[TimelinePoint]:
    """The points of a job that was started again as a whole: each attempt, and the wait for the next."""
    if len(attempts) < 2 or not attempts[0].time:
        return
    for each in attempts:
        if not (each.time and each.start):
            continue
        is_retry = each.number > 1
        activity = TimelineActivity.RETRYING if is_retry else TimelineActivity.WORKING
        yield TimelinePoint(each.time, activity, each.start, f"try {each.number}" if is_retry else "")
        if each.seconds and each is not attempts[-1]:
            yield TimelinePoint(each.time + each.seconds, TimelineActivity.WAITING, each.start, "requeued")
        elif each.seconds and each.outcome.is_final:
            yield TimelinePoint(each.time + each.seconds, _FINAL_ACTIVITIES[each.outcome], each.start)


def _records_to_show(job: Job) -> list[LogRange]:
    """The job's lines in each record that a cause cites or, if it has no log of its own, in the first."""
    cited_logs = {cause.place.log for cause in job.causes()} if job.records else ()
    return [each for each in job.records if each.log in cited_logs] or list(job.records[: 0 if job.main else 1])


def _first_log(job: Job, inputs: DiagnosisInput) -> LogRange | None:
    """Any readable log of a job that has nothing else to show, since a job with no open log counts as unreadable."""
    if job.cause or inputs.record_files or job.notable_attempts:
        return None
    return next((LogRange(log.name) for log in map(inputs.open, inputs.files) if log), None)
