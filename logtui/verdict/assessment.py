"""The assessment of what a program printed: first whether it failed, and then why."""

import math
from collections.abc import Iterable
from functools import cached_property
from itertools import islice, pairwise
from typing import NamedTuple

from logtui.logs.findings import Finding
from logtui.model import Cause, LineRef, Outcome
from logtui.rules.rule import Rule, RuleKind, Scope
from logtui.verdict.commands import command_above, is_from_another_log
from logtui.verdict.evidence import find_candidates, with_explanations
from logtui.verdict.facts import Finality
from logtui.verdict.ranking import Candidate, Ranking, is_kill, rank
from logtui.verdict.recovery import Trouble, weigh_trouble
from logtui.verdict.segments import Segment, SegmentReading
from logtui.verdict.streams import is_named_like_stderr
from logtui.verdict.trouble_seen import describe_trouble
from logtui.verdict.weights import word_signs

_FAILED_FROM_MARGIN = 1.1
"""The margin, for odds of three to one, from which a line that ends a program makes the outcome `failed`."""
_MOST_CERTAIN_GUESS = 0.75
"""The cap on the certainty of a failure that only the end of the output shows, so that it is said to be unsure."""
_MOST_CERTAIN_HEARSAY = 0.4
"""The cap for a failure that shows only in lines of another log, which may or may not be this job's."""
_LINES_READ_WITHOUT_ERRORS = 40
"""How many of its last lines are read of a log that has no error, and is not known to have failed."""
_MOST_OTHER_STEPS = 4
"""How many steps that failed are explained, besides the one with the cause."""
_FINAL_STEPS = 4
_FINAL_LINES = 30
"""How many steps and lines at the end of a log are searched for word that the job succeeded."""


class _Failure(NamedTuple):
    """The line at which a failure shows, which need not be the one that says why."""

    reading: SegmentReading
    finding: Finding
    certainty: float
    only_reports: bool
    """Whether the line says nothing of why."""


class _Success(NamedTuple):
    """A line that says that the whole job succeeded."""

    reading: SegmentReading
    line: int
    rule: Rule


class Assessment:
    """How one attempt ended and why, going by all of its streams together."""

    def __init__(self, segments: Iterable[Segment], *, has_failed: bool = False) -> None:
        """`has_failed` says that something other than these lines, such as a status, shows that the attempt failed."""
        self._readings = [_read(segment, has_failed=has_failed) for segment in segments]
        self._ended = next((reading for reading in self._readings if reading.ending), None)
        stated = [] if has_failed else filter(None, map(_stated_success, self._readings))
        self._success = next((success for success in stated if not self._is_contradicted(success)), None)
        self._has_succeeded = self._success is not None
        self._has_failed = has_failed or (self._ended is not None and not self._has_succeeded)

    @property
    def outcome(self) -> Outcome:
        if self._has_succeeded:
            return Outcome.SUCCEEDED
        return Outcome.FAILED if self._has_failed or (self._last_words and not self._is_hearsay) else Outcome.UNKNOWN

    @property
    def is_guess(self) -> bool:
        """Whether the outcome is `failed` only because the output ends in trouble, as that of a live job may."""
        return self.outcome is Outcome.FAILED and not self._shows_an_end

    @property
    def finality(self) -> Finality:
        """How surely the outcome is the job's end. A success is none if work follows it, or a clean-up may."""
        if self._success:
            reading, line, rule = self._success
            return Finality.MAY_GO_ON if rule.vague or reading.work_after(line) else Finality.JOB_ENDED
        ending = self._ended.ending if self._ended else None
        if self.is_guess or (ending and ending.rule and ending.rule.requeues):
            return Finality.MAY_GO_ON
        return Finality.JOB_ENDED if self._has_failed else Finality.PROGRAM_ENDED

    @property
    def failed_at(self) -> LineRef | None:
        """The line at which a failure shows, if one does."""
        failure = None if self._has_succeeded else self._failure
        return LineRef(failure.reading.log.name, failure.finding.line) if failure else None

    @cached_property
    def candidates(self) -> list[Candidate]:
        """The lines that may explain the failure. If none is known, those that may be trouble all the same."""
        if self._has_succeeded:
            return []
        candidates = [candidate for reading in self._readings for candidate in self._candidates_in(reading)]
        return with_explanations(candidates, self._readings)

    @property
    def certainty(self) -> float:
        """How likely it is that the attempt failed. It is 0 if it is likelier to have got past all of its trouble."""
        if self._has_succeeded:
            return 0.0
        if self._failure is None:
            return float(self._has_failed)
        cap = _MOST_CERTAIN_HEARSAY if self._is_hearsay else _MOST_CERTAIN_GUESS if self.is_guess else 1.0
        return min(self._failure.certainty, cap)

    @cached_property
    def ranking(self) -> Ranking:
        ranking = rank(self.candidates, certainty=self.certainty)
        if (cause := ranking.cause) is None:
            return ranking
        reading = next(each for each in self._readings if each.log.name == cause.place.log)
        if self.may_be_excused:
            ranking = ranking.doubted("the job went on, so its step may have been allowed to fail")
        elif not self._has_failed and reading.starts_again_below(cause.place.line):
            ranking = ranking.doubted("the output starts again below it, as that of a new attempt would")
        return ranking.with_script(
            command_above(reading.segment, reading.steps, min(cause.lines or [cause.place.line]))
        )

    @property
    def may_be_excused(self) -> bool:
        """Whether the step that failed may have been allowed to, since its runner went on to another script."""
        ended = self._ended
        if not (ended and ended.ending) or self._stop or self._has_succeeded:
            return False
        return any(step.line > ended.ending.line and step.captured("script") for step in ended.steps)

    @property
    def other_failures(self) -> list[Ranking]:
        """Why each other step failed, in a job that went on to further steps after one had."""
        if self.cause is None or self._failure is None:
            return []
        log_name, line = self.cause.place
        steps = _failed_steps(self._failure.reading)
        others = (step for step in steps if step.log.name != log_name or not step.first <= line <= step.last)
        causes = (Assessment([step]).cause for step in islice(others, _MOST_OTHER_STEPS if len(steps) > 1 else 0))
        return [Ranking(cause) for cause in causes if cause and not cause.is_unexplained]

    @property
    def cause(self) -> Cause | None:
        return self.ranking.cause

    @property
    def suspects(self) -> tuple[Cause, ...]:
        return self.ranking.suspects

    @property
    def trouble_seen(self) -> str:
        """A sentence on the trouble in the output of an attempt that has no cause. Empty if there is none."""
        if self.cause or self._has_succeeded:
            return ""
        return describe_trouble(self._readings, self.suspects)

    @property
    def was_stopped(self) -> bool:
        """Whether a line says that the job was stopped for good, as by a time limit."""
        return self._is_stopped_for_good and not self._has_succeeded

    @property
    def _is_stopped_for_good(self) -> bool:
        return self._stop is not None and self._stop.rule is not None and not self._stop.rule.requeues

    def _is_contradicted(self, success: _Success) -> bool:
        """Whether another stream shows that the job was stopped, or the lines below a success that it failed.

        A vague success is the start of a clean-up, which is often noisy. There it takes a stack trace.
        """
        if self._is_stopped_for_good and self._ended is not success.reading:
            return True
        rest = success.reading.segment._replace(first=success.line + 1)
        if success.rule.vague and not any(each.is_trace for each in success.reading.errors if each.line > success.line):
            return False
        after = Assessment([rest]) if any(rest.errors_upwards()) else None
        return after is not None and after._shows_an_end

    @cached_property
    def _stop(self) -> Finding | None:
        """The line that ended the job and gives its own reason, such as a time limit, and does not just report."""
        ending = self._ended.ending if self._ended else None
        return ending if ending and ending.ends and not ending.only_reports else None

    @cached_property
    def _troubles(self) -> list[Trouble]:
        """Each error and complaint before the end, weighed for whether the program got past it."""
        return [
            trouble
            for reading in self._readings
            for trouble in weigh_trouble(
                reading, [other for other in self._readings if other is not reading], was_stopped=self._stop is not None
            )
        ]

    @cached_property
    def _last_words(self) -> list[Trouble]:
        """The trouble that makes the outcome `failed`: a likely crash, or whatever the output ends in."""
        likely = (trouble for trouble in self._troubles if trouble.margin >= _FAILED_FROM_MARGIN)
        return [trouble for trouble in likely if trouble.is_crash or trouble.may_be_last_word]

    @property
    def _shows_an_end(self) -> bool:
        """Whether a failure is stated, or the output ends in a crash."""
        return not self._has_succeeded and (self._has_failed or any(each.is_crash for each in self._last_words))

    @cached_property
    def _is_hearsay(self) -> bool:
        """Whether nothing shows a failure but lines that the job has printed from some log."""
        if self._has_failed or not self._last_words:
            return False
        return all(is_from_another_log(each.reading, each.finding.line) for each in self._last_words)

    @cached_property
    def _failure(self) -> _Failure | None:
        """Where the failure shows: at the job's ending, unless it was stopped when it had failed already."""
        stop = self._stop
        if self._ended and self._ended.ending and (stop is None or is_kill(stop)):
            return _Failure(self._ended, self._ended.ending, 1.0, only_reports=stop is None)
        if self._has_failed and not stop:
            return None
        unrecovered = [each for each in self._troubles if each.margin > 0 and not _follows_from(each.finding, stop)]
        gravest = max(unrecovered, key=lambda trouble: trouble.margin, default=None)
        if gravest is None:
            return _Failure(self._ended, stop, 1.0, only_reports=False) if self._ended and stop else None
        in_stream = (trouble.message for trouble in unrecovered if trouble.reading is gravest.reading)
        last = max(in_stream, key=lambda message: message.line)
        return _Failure(gravest.reading, last.finding, 1 / (1 + math.exp(-gravest.margin)), last.is_wrapper)

    def _candidates_in(self, reading: SegmentReading) -> list[Candidate]:
        failure = self._failure
        if failure and failure.reading is reading:
            failed_at, is_elsewhere = min(failure.finding.line, reading.end), False
        else:
            failed_at, is_elsewhere = reading.end, failure is not None and not failure.only_reports
        troubles = {trouble.finding.line: trouble for trouble in self._troubles if trouble.reading is reading}
        candidates = []
        is_silent_exit = _is_silent_exit(failure) if failure else self._has_failed
        is_split = len(self._readings) > 1 or reading.log.file.place is not None  # in a tree, the other may be missing
        is_stderr = is_split and is_named_like_stderr(reading.log.file)
        seeks_last_output = is_silent_exit and (is_stderr or (failure is not None and failure.reading is reading))
        for candidate in find_candidates(reading, failed_at, seeks_last_output=seeks_last_output):
            finding = candidate.finding
            trouble = troubles.get(finding.line)
            if not (self.certainty or finding.is_error or (trouble and trouble.may_be_last_word)):
                continue  # in a job that may be well, a word of trouble makes no suspect
            is_stop = self._stop is not None and reading is self._ended and finding.line == self._stop.line
            signs = {
                "killed_from_outside": is_kill(finding) and (trouble is None or trouble.margin > 0),
                "stopped_the_job": is_stop and failure is not None and failure.finding is self._stop,
                "job_was_stopped": is_stop and failure is not None and failure.finding is not self._stop,
                "in_another_stream": is_elsewhere,
                "on_stderr": is_stderr,
            }
            candidates.append(candidate.with_signs(**signs))
        return candidates


def _failed_steps(reading: SegmentReading) -> list[Segment]:
    """The lines of each step that a line says has failed, with any steps between it and the one that failed before."""
    segment, ending = reading.segment, reading.ending
    if ending and reading.steps:
        # The runner's last word on the whole job is worded differently.
        endings = (each for each in segment.endings() if each.pattern is ending.pattern)
        ends = sorted({reading.next_step_after(each.line) for each in (ending, *endings)})
    else:  # the reports on one step have no work between them
        reports = (each for each in reading.errors if each.finding.ends is Scope.STEP)
        ends = list({reading.work_after(each.line): each.line + 1 for each in reports}.values())
    return [segment._replace(first=first, last=end - 1) for first, end in pairwise([segment.first, *ends])]


def _is_silent_exit(failure: _Failure) -> bool:
    """Whether a program gave up by itself, and so may have said why, in whatever words, just before it was reported."""
    reading, work = failure.reading, failure.reading.work_after(failure.finding.line)
    reports = (
        each.finding
        for each in reading.errors
        if each.is_wrapper and each.finding.kind is not RuleKind.CONSEQUENCE and reading.work_after(each.line) == work
    )
    was_signalled = "names_a_signal" in word_signs(next(reports, failure.finding).entry.message)
    in_step = (each.finding.entry.message for each in reading.errors if each.line >= reading.step_start)
    printed_elsewhere = (message for message in in_step if "has_its_own_log" in word_signs(message))
    return failure.only_reports and not (was_signalled or any(printed_elsewhere))


def _follows_from(finding: Finding, stop: Finding | None) -> bool:
    """Whether a line is one that stopping the job brings about, though it may be logged first."""
    if not (stop and stop.rule and finding.rule):
        return False
    return finding.kind is RuleKind.CONSEQUENCE or finding.rule.id in stop.rule.explains


def _read(segment: Segment, *, has_failed: bool) -> SegmentReading:
    if has_failed or next(segment.errors_upwards(), None):
        return SegmentReading(segment)
    return SegmentReading(segment, closely_read_lines=_LINES_READ_WITHOUT_ERRORS)


def _stated_success(reading: SegmentReading) -> _Success | None:
    """The last word near a segment's end that the whole job succeeded. A vague one yields to any that it failed."""
    log, first, last = reading.segment
    if reading.ending:
        first = reading.ending.line + 1
    entries = dict(log.parsed_lines(max(first, last - _FINAL_LINES), last))
    entries |= {step.line: step.entry for step in reading.steps[-_FINAL_STEPS:]}
    for line in sorted(entries, reverse=True):
        message = entries[line].message
        rule = None if message[:1].isspace() else log.rules.success.first(message)
        if rule and rule.ends is Scope.JOB and not (rule.vague and reading.ending):
            return _Success(reading, line, rule)
    return None
