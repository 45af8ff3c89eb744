"""The attempts that a declared system's events show, and what the facts that it finds say of each."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise, takewhile
from typing import NamedTuple

from logtui.logs.findings import Finding
from logtui.logs.scanned_log import ScannedLog
from logtui.model import LineRef, Outcome, Phase
from logtui.rules.declaration import Declaration, JobEvent
from logtui.rules.rule import Situation
from logtui.systems.declared.format import DeclaredCollector, DeclaredFormat, EventLine
from logtui.systems.slurm.format import nodes_named_in
from logtui.text.timestamps import seconds_in
from logtui.verdict.explain import with_detail
from logtui.verdict.facts import IN_QUEUE, QUEUED, AttemptFacts, Authority, Finality, Statement
from logtui.verdict.ranking import Candidate, is_kill, rank, rule_signs
from logtui.verdict.segments import Segment

_FACT_LINES = 200
"""How many lines at each end of an attempt are searched for facts, in a file that holds several attempts."""
_USAGE = {"memory": ("memory_used", "memory_requested"), "run time": ("run_time", "time_limit")}
"""The names of the facts that say how much of each resource was used, and how much was asked for."""
_OWN_FACTS = {"id", "node", "stderr", "inner_log", "output", "part_of", "time", "start_time", "end_time"}
_OWN_FACTS |= {"memory_unit", *(name for names in _USAGE.values() for name in names)}
"""The facts that are not simply shown under their names."""


class LoggedAttempt(NamedTuple):
    """One attempt's share of the log that holds its system's own lines."""

    span: Segment
    events: Sequence[EventLine]
    output: Sequence[Segment]
    """The parts of `span` that may say why it failed."""
    described_in: Segment
    """The part of `span` that its facts are sought in."""
    landmarks: Sequence[int] = ()
    """The lines besides its events that a report must quote, for the attempts to be told apart when it is read."""
    is_in_order: bool = True
    """Whether its output was written before any event that stands below it, and after any above it."""

    def facts(self, declaration: Declaration) -> dict[str, str]:
        """The named groups that the declared facts find near the ends of its lines."""
        if not declaration.facts:
            return {}
        log, first, last = self.described_in
        if first <= log.index.first and last >= log.last_scanned_line:
            return declaration.facts.values_in(log.file.sample.text)
        middle = min(last, first + _FACT_LINES)
        lines = [*log.index.between(first, middle), *log.index.between(max(middle + 1, last - _FACT_LINES), last)]
        quoted = log.collector.quoted_code
        return declaration.facts.values_in("\n".join(line for number, line in lines if number not in quoted))

    def as_facts(self, log_format: DeclaredFormat, found: Mapping[str, str], *, has_several: bool) -> AttemptFacts:
        log = self.span.log
        starts = (event.finding.line for event in self.events if event.says is JobEvent.STARTED)
        stated_start = log_format.time_of(found.get("start_time", ""), log)
        landmarks = {*self.landmarks, *(event.finding.line for event in self.events)}
        attempt = AttemptFacts(
            list(self._statements(log_format.declaration, found)),
            self.output,
            span=self.span if has_several else None,
            details=tuple(LineRef(log.name, line) for line in sorted(landmarks)),
            started=stated_start or next(map(log.time_near, starts), None),
            nodes=nodes_named_in([self.span]),
        )
        return described(attempt, found)

    def _statements(self, declaration: Declaration, found: Mapping[str, str]) -> Iterator[Statement]:
        """What the last of its events says. A start says nothing, unless a success would be logged too."""
        if not self.events:
            return
        log, latest = self.span.log, self.events[-1]
        says, last, status = latest.says, latest.finding, latest.status
        time, place = log.time_near(last.line), LineRef(log.name, last.line) if self.is_in_order else None
        said = Statement(Authority.SCHEDULER, Outcome.SUCCEEDED, time=time, status=status or None)
        if says is JobEvent.SUCCEEDED:
            yield said if latest.is_final else said._replace(place=place, speaker=declaration.system)
        elif says.is_failure:
            ends = list(takewhile(lambda event: event.says.is_failure, reversed(self.events)))
            failures = [event.finding for event in ends]
            first = next((each for each in reversed(failures) if is_kill(each)), failures[-1])
            is_retried = any(event.says is JobEvent.RETRIED for event in ends)
            may_be_retried = is_retried or (first.rule is not None and first.rule.requeues)
            yield said._replace(
                outcome=Outcome.FAILED,
                status=next((event.status for event in ends if event.status), None),
                failures=[rank([announced_failure(log, first, found)])],
                closing=list(map(log.quote, dict.fromkeys([first.line, last.line]))),
                finality=Finality.MAY_GO_ON if may_be_retried else Finality.JOB_ENDED,
                is_kill=is_kill(first),
                blames_output=True,
            )
        elif any(event.says is JobEvent.SUCCEEDED for event in declaration.events):
            authority = Authority.SCHEDULER if declaration.is_current else Authority.OUTDATED
            yield Statement(authority, Outcome.RUNNING, phase=phase_after(says, status, time))


class OtherJobs(NamedTuple):
    """The jobs that a log tells of besides the one that the verdict is on."""

    ids: Sequence[str] = ()
    failed: Sequence[str] = ()


def events_in(log: ScannedLog) -> Sequence[EventLine]:
    return log.collector_as(DeclaredCollector).events


def events_of_one_job(log: ScannedLog) -> tuple[Sequence[EventLine], OtherJobs]:
    """A log's events or, if they name several jobs, those of the one that failed last. If none did, there are none."""
    events = events_in(log)
    latest = {event.job_id: event for event in events if event.job_id}
    if len(latest) < 2:
        return events, OtherJobs()
    failed = [
        each.job_id for each in sorted(latest.values(), key=lambda each: each.finding.line) if each.says.is_failure
    ]
    chosen = failed.pop() if failed else None
    others = OtherJobs([each for each in latest if each != chosen], failed)
    return [each for each in events if each.job_id == chosen], others


def cut_into_attempts(
    log: ScannedLog, events: Sequence[EventLine], lines: Segment | None = None
) -> list[LoggedAttempt]:
    """The attempts in some `lines` of a log, by default in all. There is at least one.

    The next begins where the job is queued or started again or, if no line says that, after a failure.
    """
    groups: list[list[EventLine]] = [[]]
    _, top, bottom = lines or Segment.of(log)
    starts = [top]
    for event in events:
        previous = groups[-1][-1] if groups[-1] else None
        is_beginning = event.says in (JobEvent.QUEUED, JobEvent.STARTED)
        if previous and is_beginning and previous.says not in (JobEvent.QUEUED, JobEvent.PAUSED):
            groups.append([])
            starts.append(event.finding.line)
        elif previous and previous.says.is_failure and event.says is JobEvent.SUCCEEDED:
            groups.append([])
            starts.append(previous.finding.line + 1)
        elif len(groups) > 1 and _was_never_started(groups[-1], event):
            groups.pop()
            starts.pop()
        groups[-1].append(event)
    starts.append(bottom + 1)
    spans = (Segment(log, first, following - 1) for first, following in pairwise(starts))
    return [
        LoggedAttempt(span, events, [_up_to_exception(span, events)], span)
        for span, events in zip(spans, groups, strict=True)
    ]


def _up_to_exception(span: Segment, events: Sequence[EventLine]) -> Segment:
    """An attempt's lines up to a failure that holds its own stack trace. What fails after that is only a callback."""
    failures = (event.finding for event in events if event.says.is_failure)
    lines = (each.line for each in failures if each.entry.fields and each.entry.fields.trace)
    return span._replace(last=next(lines, span.last))


def _was_never_started(earlier: Sequence[EventLine], event: EventLine) -> bool:
    """Whether an event gives up on a retry that was only queued, so that the attempt before that is the last."""
    rule = event.finding.rule
    return rule is not None and rule.hides_earlier and all(each.says is JobEvent.QUEUED for each in earlier)


def described(attempt: AttemptFacts, found: Mapping[str, str]) -> AttemptFacts:
    """An attempt with what some facts say of its machine and its resources."""
    found = _with_units(found)
    amounts = {resource: [found[name] for name in names if name in found] for resource, names in _USAGE.items()}
    return attempt._replace(
        seconds=seconds_in(found.get("run_time", "")) or None,
        nodes=attempt.nodes or ([found["node"]] if "node" in found else []),
        resources={resource: " of ".join(amounts[resource]) for resource, (used, _) in _USAGE.items() if used in found},
        requests=found,
    )


def facts_to_show(declaration: Declaration, found: Mapping[str, str]) -> dict[str, str]:
    """The facts that are shown under their names: not those that have a meaning of their own, or make the id."""
    shown = (name for name in found if name not in _OWN_FACTS and f"{{{name}}}" not in "".join(declaration.id))
    return {name.replace("_", " "): found[name] for name in shown}


def phase_after(says: JobEvent, status: str, time: float | None) -> Phase:
    """What a job is doing after an event that does not end it."""
    if says is JobEvent.STARTED:
        return Phase("running", time)
    name = "paused" if says is JobEvent.PAUSED else QUEUED
    return Phase(name, time, status.lower(), patience=None if says is JobEvent.PAUSED else IN_QUEUE)


def announced_failure(log: ScannedLog, finding: Finding, found: Mapping[str, str]) -> Candidate:
    """The line that announces a failure, as a candidate. The detail of a kill says what the job had used."""
    if not (finding.rule and finding.rule.title):
        finding = finding.with_rule(log.rules.standing_for(Situation.UNEXPLAINED))
    signs = {**rule_signs(finding), "stopped_the_job" if is_kill(finding) else "reports_the_failure": 1}
    usage = _describe_usage(_with_units(found)) if is_kill(finding) else ""

    return Candidate(log, finding, signs, amend=lambda cause: with_detail(cause, usage))


def _with_units(found: Mapping[str, str]) -> dict[str, str]:
    """The facts, with any `memory_unit` put after the amounts of memory that are bare numbers."""
    bare = (name for name in _USAGE["memory"] if "memory_unit" in found and found.get(name, "").isdecimal())
    return {**found, **{name: f"{found[name]} {found['memory_unit']}" for name in bare}}


def _describe_usage(found: Mapping[str, str]) -> str:
    phrases = [f"ran for {found['run_time']}"] if "run_time" in found else []
    if "memory_used" in found:
        requested = f" of the {found['memory_requested']} requested" if "memory_requested" in found else ""
        phrases.append(f"used {found['memory_used']}{requested}")
    return f"it {' and '.join(phrases)}" if phrases else ""
