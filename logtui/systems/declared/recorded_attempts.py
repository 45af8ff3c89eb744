"""The attempts that the entries of a declared system's record show, and why each of them failed."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

from logtui.logs.findings import Finding
from logtui.logs.scanned_log import ScannedLog
from logtui.model import Cause, LineRef, Outcome
from logtui.rules.declaration import EventMatch, JobEvent, Patterns
from logtui.rules.rule import Rule, RuleKind, Situation
from logtui.support import limits
from logtui.support.clock import seconds_between
from logtui.support.formatting import shorten
from logtui.systems.declared.attempts import announced_failure, described, phase_after
from logtui.systems.declared.record_format import DeclaredRecordFormat
from logtui.text.outline import Entry, OutlineLine, block_end, joined, with_headings
from logtui.text.parsed_line import Level, ParsedLine
from logtui.verdict.facts import AttemptFacts, Authority, Statement
from logtui.verdict.ranking import Candidate, is_kill, rank, rule_signs
from logtui.verdict.weights import Signs

_MOST_PARTS_QUOTED = 12


class CitedLines(NamedTuple):
    """Some lines of an outline, with the log that they are in."""

    log: ScannedLog
    lines: Sequence[OutlineLine]


class RecordedEvent(NamedTuple):
    """An event, with the lines that it was found in."""

    said: EventMatch
    where: CitedLines
    time: float | None

    @property
    def says(self) -> JobEvent:
        return self.said.event.says

    @property
    def line(self) -> OutlineLine:
        """The line on which its pattern's match ends."""
        text = joined(self.where.lines)
        found = self.said.event.match.search(text)
        return self.where.lines[text.count("\n", 0, found.end()) if found else 0]

    @property
    def rule_for_status(self) -> Rule | None:
        """The rule that words its status, whatever line gives the reason for that."""
        return self.where.log.rules.for_state([self.said.status], without_lines=True)


@dataclass(eq=False)
class AttemptInRecord:
    """One attempt, as the entries of a record are taken in."""

    format: DeclaredRecordFormat
    events: list[RecordedEvent] = field(default_factory=list)
    lines: list[CitedLines] = field(default_factory=list)
    """The lines that tell of it, in any of the job's record files."""
    beside: CitedLines | None = None
    """Further lines that may say why it failed, and say nothing else of it."""
    within: CitedLines | None = None
    """The entry that lists it, if one does."""

    @property
    def says(self) -> JobEvent | None:
        return self.events[-1].says if self.events else None

    @property
    def has_started(self) -> bool:
        return any(event.says is not JobEvent.QUEUED for event in self.events)

    @property
    def started(self) -> float | None:
        """When it started, if the record says."""
        start = self._start
        return _time_in(self.format, start.where.log, self._all_lines, "start_time") or (
            start.time if start.says is JobEvent.STARTED else None
        )

    @property
    def _start(self) -> RecordedEvent:
        return next((each for each in self.events if each.says is JobEvent.STARTED), self.events[0])

    @property
    def _all_lines(self) -> list[OutlineLine]:
        """Its lines, with those that count most first: of a record that is kept current, the latest."""
        parts = reversed(self.lines) if self.format.is_kept_current else self.lines
        return [line for part in parts for line in part.lines]

    @property
    def _parts(self) -> list[CitedLines]:
        return [self.beside, *self.lines] if self.beside and self.beside not in self.lines else self.lines

    @cached_property
    def found(self) -> dict[str, str]:
        """The facts in its lines, once all of those have been taken in."""
        return self.format.declaration.facts.values_in(joined(self._all_lines))

    def added_to(self, logged: AttemptFacts, of_job: Mapping[str, str], *, is_latest: bool) -> AttemptFacts:
        """The facts that the output gives of this attempt, with those of the record and of its whole job."""
        if not self.events:
            return logged
        first, started = self._start, self.started
        log, found = first.where.log, {**of_job, **self.found}
        said = self._statement(found, is_latest=is_latest)
        attempt = logged._replace(
            statements=[*logged.statements, said], start=LineRef(log.name, first.line.number), started=started
        )
        attempt = described(attempt._replace(details=tuple(self._landmarks(said.cause))), found)
        return attempt._replace(seconds=attempt.seconds or seconds_between(started, said.time))

    def _landmarks(self, cause: Cause | None) -> list[LineRef]:
        """The lines without which a report's excerpt could not be read: its events, reason and facts, with headings."""
        landmarks = []
        parts = [self.within, *(event.where for event in self.events[::-1]), *self._parts[::-1]]
        for log, lines in filter(None, parts[:_MOST_PARTS_QUOTED]):
            told = {event.line.number for event in self.events if event.where.log is log}
            told |= {cause.place.line} if cause and cause.place.log == log.name else set()
            if any(line.number in told for line in lines):
                wanted = (line.number in told or self.format.declaration.facts.search(line.whole) for line in lines)
                landmarks += [LineRef(log.name, line.number) for line in with_headings(lines, wanted)]
        return list(dict.fromkeys(landmarks))

    def _time(self, log: ScannedLog, fact: str) -> float | None:
        return self.format.time_of(self.found.get(fact, ""), log)

    def _statement(self, found: Mapping[str, str], *, is_latest: bool) -> Statement:
        last = self.events[-1]
        log, status = last.where.log, last.said.status
        time = self._time(log, "end_time") or last.time
        said = Statement(Authority.SCHEDULER, Outcome.SUCCEEDED, time=time, status=status or None, speaker=log.name)
        if last.says is JobEvent.SUCCEEDED:
            return said
        if not last.says.is_end and is_latest:
            obstacles = list(self._reasons(found, only_known=True)) if last.says is JobEvent.QUEUED else []
            since = self._time(log, "start_time") or last.time
            phase = phase_after(last.says, status, since)
            is_current = self.format.is_kept_current
            return said._replace(
                authority=Authority.SCHEDULER if is_current else Authority.OUTDATED,
                outcome=Outcome.RUNNING,
                failures=[rank(obstacles)],
                phase=phase if is_current else replace(phase, patience=None),
            )
        ranking = rank([*self._reasons(found, only_known=False), self._unexplained(found)])
        return said._replace(
            outcome=Outcome.FAILED,
            failures=[ranking],
            closing=[log.quote(last.line.number)],
            is_kill=is_kill(ranking.finding),
            blames_output=True,
        )

    def _reasons(self, found: Mapping[str, str], *, only_known: bool) -> Iterator[Candidate]:
        """The lines that the declaration takes for reasons. Of equals, the one whose rule stands first is the best."""
        findings = [each for part in reversed(self._parts) for each in self._findings_in(part)]
        for log, finding in sorted(findings, key=lambda each: each[0].rules.position_of(each[1].rule)):
            if finding.rule and finding.rule.match and finding.rule.title:
                yield self._candidate(log, finding, found, rule_signs(finding))
            elif not only_known:
                yield self._candidate(log, finding, found, {"symptom": 1})

    def _findings_in(self, part: CitedLines) -> Iterator[tuple[ScannedLog, Finding]]:
        log, status = part.log, self.events[-1].said.status
        own_event = next((each for each in self.events if each.where.lines[:1] == part.lines[:1]), self.events[-1])
        for line, why in reversed(_reasons_in(self.format.keys.reason, part.lines)):
            text = shorten(why, limits.LINE_CHARACTERS)
            rule = log.rules.trouble.first(text)
            if rule is None or self._holds(rule, status):
                yield log, Finding(line.number, ParsedLine(text, Level.ERROR), rule or own_event.rule_for_status)

    def _holds(self, rule: Rule, status: str) -> bool:
        """Whether a rule's line still tells why the attempt stands as it does."""
        is_cleared = any(pattern.search(text) for pattern in rule.cleared_by for text in self._texts())
        is_of_state = not rule.state or status in rule.state
        return rule.kind.is_trouble and rule.kind is not RuleKind.CONSEQUENCE and is_of_state and not is_cleared

    def _unexplained(self, found: Mapping[str, str]) -> Candidate:
        """The line of the last event, in the words of the rule for its status if there is one."""
        last = self.events[-1]
        log, line = last.where.log, last.line
        rule = last.rule_for_status or log.rules.standing_for(Situation.UNEXPLAINED)
        finding = Finding(line.number, ParsedLine(line.text, Level.ERROR), rule)
        return self._candidate(log, finding, found, {"only_reports": 1})

    def _candidate(self, log: ScannedLog, finding: Finding, found: Mapping[str, str], signs: Signs) -> Candidate:
        """A line of the record as the reason. It is weighed by its rule alone, so that their order decides."""
        amend = announced_failure(log, finding, found).amend
        return Candidate(log, finding, {**signs, "given_as_the_reason": 1}, more_context=self._texts, amend=amend)

    def _texts(self) -> list[str]:
        return [line.text for part in self._parts for line in part.lines]


def attempts_in(format: DeclaredRecordFormat, log: ScannedLog, entries: Sequence[Entry]) -> list[AttemptInRecord]:
    """The attempts in a job's entries. A new one begins where one that has ended is followed by a start or a success.

    An entry tells of one moment, so only the first of the declared events that it holds counts, besides those of
    any attempts that it lists.
    """
    attempts: list[AttemptInRecord] = []
    for entry, time in _in_order(format, log, entries):
        listed, rest = _listed_attempts(format, log, entry)
        for each in listed[-1:]:  # what is said beside its attempts may be why the last of them ended
            each.beside = CitedLines(log, rest)
        attempts += listed
        still_true = (part.lines for each in listed if each.says is not JobEvent.RETRIED for part in each.lines)
        whole = CitedLines(log, [*rest, *(line for lines in still_true for line in lines)])
        said = format.declaration.said_in([joined(whole.lines)])
        events = [RecordedEvent(said, whole, time)] if said else []
        follow(attempts, AttemptInRecord(format, events, [CitedLines(log, rest)]))
    return attempts


def follow(attempts: list[AttemptInRecord], news: AttemptInRecord) -> None:
    """Add what is said next of a job to its latest attempt, or as a new one."""
    before, says = attempts[-1].says if attempts else None, news.says
    is_anew = before and says and before.is_end and not says.is_failure and says is not before
    if is_anew or not attempts:
        attempts.append(news)
    else:
        attempts[-1].events += news.events
        attempts[-1].lines += news.lines


def outside_attempts(format: DeclaredRecordFormat, log: ScannedLog, entries: Iterable[Entry]) -> list[CitedLines]:
    """The lines of some entries that tell of no single attempt."""
    return [CitedLines(log, _listed_attempts(format, log, entry)[1]) for entry in entries]


def _in_order(
    format: DeclaredRecordFormat, log: ScannedLog, entries: Sequence[Entry]
) -> list[tuple[Entry, float | None]]:
    """Each entry with its time: that of its prefix, or else the fact `time`, by which they are then sorted."""
    if format.declaration.prefix:
        return [(entry, log.seconds(entry[0].number)) for entry in entries]
    times = [_time_in(format, log, entry, "time") for entry in entries]
    timed = list(zip(entries, times, strict=True))
    return sorted(timed, key=lambda each: each[1] or 0) if all(times) else timed


def _listed_attempts(
    format: DeclaredRecordFormat, log: ScannedLog, entry: Entry
) -> tuple[list[AttemptInRecord], list[OutlineLine]]:
    """The attempts that an entry lists with an event, the earliest first, and the entry's other lines."""
    timed, rest, index = [], [], 0
    while index < len(entry):
        if not format.keys.attempt.in_line(entry[index].whole):
            rest.append(entry[index])
            index += 1
            continue
        block = CitedLines(log, entry[index : (index := block_end(entry, index))])
        if said := format.declaration.said_in([joined(block.lines)]):
            attempt = AttemptInRecord(
                format, [RecordedEvent(said, block, None)], [block], within=CitedLines(log, entry)
            )
            timed.append((_time_in(format, log, block.lines, "start_time"), attempt))
    if all(time for time, _ in timed):
        timed.sort(key=lambda each: each[0] or 0)
    attempts: list[AttemptInRecord] = []
    ended = None
    for started, attempt in sorted(timed, key=lambda each: each[1].says is not JobEvent.RETRIED):
        # What ran side by side, as a pod's containers do, is one attempt.
        if started and ended and started < ended and attempts[-1].says is attempt.says:
            attempts[-1].events += attempt.events
            attempts[-1].lines += attempt.lines
        else:
            attempts.append(attempt)
        ended = _time_in(format, log, attempt.lines[0].lines, "end_time")
    return attempts, rest


def _reasons_in(patterns: Patterns, lines: Sequence[OutlineLine]) -> list[tuple[OutlineLine, str]]:
    """Each line in whose own text a pattern finds a reason, with that reason. A pattern may look at the lines below."""
    text, reasons = joined(lines), dict[int, tuple[OutlineLine, str]]()
    starts = list(accumulate((len(line.whole) + 1 for line in lines), initial=0))
    for pattern in patterns:
        index = 0
        while found := pattern.search(text[starts[index] :]):
            why = found.groupdict().get("why")
            at = starts[index] + (found.start("why") if why else found.end())
            index = bisect_right(starts, at)
            if index > len(lines):
                break
            if at - starts[index - 1] >= len((line := lines[index - 1]).path):
                reasons.setdefault(index, (line, why or line.text))
    return [reasons[index] for index in sorted(reasons)]


def _time_in(format: DeclaredRecordFormat, log: ScannedLog, lines: Iterable[OutlineLine], fact: str) -> float | None:
    return format.time_of(format.declaration.facts.values_in(joined(lines)).get(fact, ""), log)
