"""How a run of a workflow has turned out, by its leader logs."""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from logtui.logs.scanned_log import ScannedLog
from logtui.model import Job, Outcome, Phase
from logtui.next_step import Rerun
from logtui.support import formatting
from logtui.systems.toil.attempts import ToilTasks
from logtui.systems.toil.collector import TASKS_FAILED, LeaderAttempt, LeaderCollector
from logtui.systems.toil.format import LEADER
from logtui.verdict.assessment import Assessment
from logtui.verdict.commands import near_launch, quoting_caveat
from logtui.verdict.facts import Authority, Finality, JobFacts, Statement
from logtui.verdict.inputs import DiagnosisInput
from logtui.verdict.ledger import AT_WORK
from logtui.verdict.ranking import Ranking
from logtui.verdict.segments import Segment
from logtui.verdict.streams import other_streams
from logtui.verdict.tasks import explained_first

_GENERIC_LOG_NAMES = ("toil.log", "stderr.txt", "cactus.log")
_NO_END_NOTE = "A task has run out of tries. The leader has logged no end, so it may still be running others"
_LEAD_UP_LINES = 60
"""How far above the leader's exception a better cause is sought."""
_CACTUS_COMMAND = re.compile(r"^Cactus Command: ((?:\S*/)?cactus[\w-]* .+)")
_JOB_STORE = re.compile(rf"{TASKS_FAILED}: The job store '([^']{{1,1000}})' contains")
_OUTERMOST_SCRIPT = re.compile(
    r'Traceback \(most recent call last\):\n +File "([^"]{1,1000}\.py)", line \d+, in <module>'
)


def facts_of_run(inputs: DiagnosisInput) -> JobFacts:
    """What a run's leader logs and its workers' files say of it."""
    leaders = sorted(inputs.logs(LEADER), key=_completeness, reverse=True)
    tasks = ToilTasks.of(inputs, {leader: leader.collector_as(LeaderCollector).ledger for leader in leaders})
    facts = JobFacts(inputs.path.name, notes_on_verdict=partial(_notes, tasks))
    failures = explained_first(  # in an excerpt, the reason for one may be cut off
        ranking
        for task in tasks.unrecovered()
        for _, ranking in sorted(tasks.failed_attempts(task), key=partial(_precedence, tasks))
    )
    if not leaders:
        return tasks.added_to(facts, Statement(Authority.RUN, Outcome.UNKNOWN, failures), [], None, None)
    main, collector = leaders[0], leaders[0].collector_as(LeaderCollector)
    name = Path(main.file.name).name
    facts = facts._replace(
        id=facts.id if name in _GENERIC_LOG_NAMES else name,
        facts={"Toil": collector.toil_version},
        rerun=partial(_rerun, leaders),
    )
    # After its ending the leader repeats workers' logs, with their earlier times.
    end_line = collector.ending.line if collector.ending else None
    # What stopped a leader before a restart no longer matters.
    crashes = (_crash_of(leader) for leader in leaders if leader not in tasks.outdated_leaders)
    if crash := next(filter(None, crashes), None):
        crashed = Statement(Authority.RUN, Outcome.FAILED, explained_first([crash, *failures]))
        return tasks.added_to(facts, crashed, [], main, end_line)
    run = _statement(tasks, failures)
    if run.finality is Finality.MAY_GO_ON:
        facts = facts._replace(rerun=lambda: None)  # the first leader may still be using the job store
    return tasks.added_to(facts, run, _job_output(inputs, tasks.leaders[-1]), main, end_line)


def _rerun(leaders: Sequence[ScannedLog]) -> Rerun | None:
    """The command with --restart. Cactus logs its own; of other workflows, the last traceback shows only a part."""
    for leader in leaders:
        if words := near_launch(leader, 0, _CACTUS_COMMAND).split():
            arguments = [word for word in words[1:] if word != "--restart"]
            return Rerun((Path(words[0]).name, *arguments, "--restart"), caveat=quoting_caveat(arguments))
    return next(filter(None, map(_restart_of_script, leaders)), None)


def _restart_of_script(leader: ScannedLog) -> Rerun | None:
    last = next((each for each in reversed(leader.collector.findings) if _JOB_STORE.search(each.entry.message)), None)
    if last is None:
        return None
    above = leader.parsed_lines(last.line - _LEAD_UP_LINES, last.line)
    texts = "\n".join(entry.message for _, entry in above)
    scripts, stores = _OUTERMOST_SCRIPT.findall(texts), _JOB_STORE.findall(last.entry.message)
    caveat = "add the options that it had, such as --batchSystem, which the logs do not show"
    return Rerun(("python", scripts[-1], stores[0], "--restart"), caveat=caveat) if scripts else None


def _completeness(leader: ScannedLog) -> tuple[int, int]:
    """A sort key for leader logs: the number of attempts, and then the size.

    Standard error has times and the leader's own traceback, but after a restart only the --logFile has every attempt.
    """
    return leader.collector_as(LeaderCollector).ledger.count, leader.index.indexed_bytes


def _statement(tasks: ToilTasks, failures: list[Ranking]) -> Statement:
    """How the run stands by the words of its latest leader, which has not crashed."""
    leader = tasks.leaders[-1]
    collector = leader.collector_as(LeaderCollector)
    closing = [leader.quote(collector.ending.line)] if collector.ending else []
    run = Statement(Authority.RUN, Outcome.FAILED, failures, closing, closing[0].place if closing else None)
    if collector.ending and "successfully" in collector.ending.entry.message:
        return Statement(Authority.RUN, Outcome.SUCCEEDED, place=run.place)
    if collector.ending or collector.has_stopped_short:
        return run
    if collector.has_given_up:
        return run._replace(finality=Finality.MAY_GO_ON, notes=[_NO_END_NOTE])
    phase = Phase(AT_WORK, None, f"{formatting.count(tasks.task_count, 'task')} issued")
    return run._replace(outcome=Outcome.RUNNING, phase=phase, tasks_may_print=True)


def _job_output(inputs: DiagnosisInput, leader: ScannedLog) -> list[Segment]:
    """What a leader log has after the run's last work, and the other stream of its job if that is among the files."""
    collector = leader.collector_as(LeaderCollector)
    first = collector.ending.line if collector.ending else max([collector.last_task_line + 1, *collector.restart_lines])
    others = [stream for stream in other_streams(inputs, leader.file) if stream.log.format is not LEADER]
    return [Segment.of(leader, first), *others]


def _precedence(tasks: ToilTasks, failure: tuple[LeaderAttempt, Ranking]) -> tuple[bool, int, bool]:
    """A sort key for a task's failures, under which the one that matters most comes first.

    That is the first since the last restart, unless a retry may have cured it or restarting caused it.
    """
    attempt, (cause, _, _) = failure
    is_curable = bool(cause and cause.retry_helps) or tasks.got_more_resources(attempt)
    return bool(cause and cause.hides_earlier), -tasks.restarts_before(attempt), is_curable


def _crash_of(leader: ScannedLog) -> Ranking | None:
    """Why the leader died. None if it did not, or if it only gave up because tasks had failed."""
    collector = leader.collector_as(LeaderCollector)
    last_task_line = collector.last_task_line
    # The collector's findings are the leader's own, without those that it quotes from workers.
    findings = collector.findings
    tracebacks = [finding.line for finding in findings if finding.entry.message.startswith("Traceback (most")]
    fatal = [finding.line for finding in findings if finding.is_fatal and finding.line > last_task_line]
    if collector.ending and "failed" in collector.ending.entry.message:
        fatal = []  # after failed tasks, whatever the scheduler says follows from them
    if not tracebacks and not fatal:
        return None
    start = tracebacks[-1] if tracebacks else fatal[-1]
    if any(TASKS_FAILED in finding.entry.message for finding in findings if finding.line >= start):
        return None
    # What a helper thread or the scheduler's client said just before may say more, but not what a task said.
    lead_up = max(start - _LEAD_UP_LINES, last_task_line + 1)
    assessment = Assessment([Segment.of(leader, min(start, lead_up))])
    return assessment.ranking if assessment.outcome is Outcome.FAILED and not assessment.is_guess else None


def _notes(tasks: ToilTasks, job: Job) -> Iterator[str]:
    """What the user should know beside the run's cause."""
    if not tasks.leaders:
        yield "There is no leader log, so how the run ended is unknown"
    elif tasks.restarts or tasks.leaders[-1].collector_as(LeaderCollector).restart_lines:
        yield "The run was restarted"
    lost = (attempt for attempt in job.attempts if attempt.cause and attempt.cause.hides_earlier)
    if job.cause and (attempt := next(lost, None)):
        where = "that is the cause given here" if attempt.number > 1 else "it is in an earlier log"
        yield f"The NoSuchFileException comes of restarting a chained job and hides the first failure; {where}"
