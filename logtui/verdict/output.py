"""What a job's output says of how the job ended: by itself, or after a run that has made its own statement."""

from collections.abc import Sequence

from logtui.logs.findings import Finding
from logtui.logs.scanned_log import ScannedLog
from logtui.model import Outcome
from logtui.rules.rule import Scope
from logtui.verdict.assessment import Assessment
from logtui.verdict.facts import Authority, Finality, Statement
from logtui.verdict.ranking import Candidate, Ranking, rank, rule_signs
from logtui.verdict.segments import Segment, is_measurement, is_ordinary
from logtui.verdict.streams import is_named_after_job

_MOST_CLOSING_LINES = 3
_MAY_BE_EXCUSED_NOTE = (
    "Steps ran after the first that failed, and the log does not say whether that was allowed to fail"
)
_NOTHING = Statement(Authority.OUTPUT, Outcome.UNKNOWN)


def statement_of(output: Sequence[Segment], *, has_failed: bool = False) -> Statement:
    """What some streams say by themselves. `has_failed` says that something else shows that their program failed."""
    assessment = Assessment(output, has_failed=has_failed)
    return Statement(
        Authority.OUTPUT,
        assessment.outcome,
        [assessment.ranking, *assessment.other_failures],
        place=assessment.failed_at,
        finality=assessment.finality,
        is_guess=assessment.is_guess,
        is_kill=assessment.was_stopped,
        trouble_seen=assessment.trouble_seen,
        notes=[_MAY_BE_EXCUSED_NOTE] if assessment.may_be_excused else (),
    )


def within_job(run: Statement, output: Sequence[Segment]) -> list[Statement]:
    """A run's statement as part of a job that may go on without it, and what the job's further output says."""
    is_inner_success = run.outcome is Outcome.SUCCEEDED and _is_part_of_more(run, output)
    least = Finality.MAY_GO_ON if is_inner_success else Finality.PROGRAM_ENDED
    finality = max(run.finality, least, key=lambda each: each.value)
    run, after = run._replace(finality=finality), _after_run(run, output)
    if run.outcome is Outcome.SUCCEEDED and after is _NOTHING:
        return _with_other_streams(run, [each for each in output if each.log is not output[0].log])
    return [run, after]


def _is_part_of_more(run: Statement, output: Sequence[Segment]) -> bool:
    """Whether a run wrote to a scheduler's output file, or to one that ends in another program's work."""
    log, first, last = output[0]
    ended_at = run.place.line if run.place and run.place.log == log.name else first
    message = log.parsed_line(last).message if last > ended_at else ""
    is_closing_remark = log.rules.routine.first(message) or log.rules.success.first(message) or is_measurement(message)
    has_gone_on = is_ordinary(message) and not (log.role(last) or is_closing_remark)
    return has_gone_on or any(is_named_after_job(each.log.file) for each in output)


def _after_run(run: Statement, output: Sequence[Segment]) -> Statement:
    endings = [(each.log, finding) for each in output for finding in each.endings()]
    closing = [log.quote(finding.line) for log, finding in endings[-_MOST_CLOSING_LINES:]]
    if kills := [(log, finding) for log, finding in endings if _has_killed(run, log, finding)]:
        ranking = rank(Candidate(log, kill, {**rule_signs(kill), "stopped_the_job": 1}) for log, kill in kills)
        is_requeued = any(kill.rule and kill.rule.requeues for _, kill in kills)
        finality = Finality.MAY_GO_ON if is_requeued else Finality.JOB_ENDED
        return Statement(Authority.OUTPUT, Outcome.FAILED, [ranking], closing, finality=finality, is_kill=True)
    if run.outcome is Outcome.FAILED:
        return _NOTHING._replace(closing=closing)
    # Nothing says whether the lines of the job's other streams came before the run's end or after it.
    has_job_failed = any(finding.ends is Scope.JOB and finding.only_reports for _, finding in endings)
    said = statement_of(output if has_job_failed else output[:1], has_failed=has_job_failed)
    if run.tasks_may_print and not has_job_failed:
        if run.outcome is Outcome.SUCCEEDED or run.causes or said.cause is None:
            return _NOTHING
        trouble = "an error was printed, and no task has failed yet"
        return _NOTHING._replace(failures=[Ranking(suspects=(said.cause,))], trouble_seen=trouble)
    if said.outcome is Outcome.FAILED and not said.is_guess and not _is_late_notice(said.failures[0].finding, run):
        return said._replace(closing=closing)
    if run.outcome is Outcome.SUCCEEDED and said.outcome is not Outcome.SUCCEEDED:
        return _NOTHING
    return said


def _with_other_streams(success: Statement, streams: Sequence[Segment]) -> list[Statement]:
    """A run's success, which is in doubt if a stream that it did not write to ends in a crash."""
    said = statement_of(streams)
    if said.outcome is not Outcome.FAILED or said.cause is None or said.finality is Finality.MAY_GO_ON:
        return [success]
    note = f"The run succeeded, but {said.cause.place.log} ends in a crash, and nothing says which came first"
    return [success._replace(outcome=Outcome.UNKNOWN, status=None, failures=said.failures, notes=[note])]


def _has_killed(run: Statement, log: ScannedLog, ending: Finding) -> bool:
    """Whether a line that ends a step or a job gives the reason why the run is over."""
    if ending.rule is None or ending.only_reports or _is_late_notice(ending, run):
        return False
    if run.outcome is not Outcome.FAILED:
        # A run that succeeded may be the one that the job was requeued for.
        return ending.ends is Scope.JOB and not (run.outcome is Outcome.SUCCEEDED and ending.rule.requeues)
    has_run_failed_first = run.place is not None and (run.place.log != log.name or run.place.line < ending.line)
    return ending.rule.outside or (ending.ends is Scope.JOB and not has_run_failed_first)


def _is_late_notice(ending: Finding | None, run: Statement) -> bool:
    """Whether a line may only count kills of single processes, which a run that succeeded must have survived."""
    rule = ending.rule if ending else None
    return run.outcome is Outcome.SUCCEEDED and rule is not None and rule.outside and rule.ends is Scope.STEP
