"""How a Snakemake run has turned out, by its log and by the output of the job that it was launched in."""

from collections.abc import Iterator
from dataclasses import replace

from logtui.logs.scanned_log import ScannedLog
from logtui.model import Job, LineRef, Outcome
from logtui.support import formatting
from logtui.systems.slurm.format import job_id_in_name
from logtui.systems.snakemake.attempts import SnakemakeTasks, in_run_output
from logtui.systems.snakemake.collector import NoticeCollector
from logtui.systems.snakemake.ledger import SnakemakeRun
from logtui.systems.snakemake.notices import Notice, NoticeKind
from logtui.systems.snakemake.run_logs import LoggedRun, is_own_log, latest_run, own_logs
from logtui.verdict.inputs import DiagnosisInput
from logtui.verdict.nesting import other_output, within_job
from logtui.verdict.ranking import Ranking, rank
from logtui.verdict.segments import Segment
from logtui.verdict.streams import job_id_from_file, other_streams
from logtui.verdict.task_evidence import managers_report
from logtui.verdict.tasks import RunVerdict, explained_first


def diagnose_run(inputs: DiagnosisInput, system: str) -> Job:
    """The job, as the latest run among its files shows it."""
    logged = latest_run(inputs)
    job = Job(_job_id(inputs), str(inputs.path), system, Outcome.UNKNOWN)
    if logged is None:
        return job
    log, run, _ = logged
    outcome = _outcome(run)
    tasks = SnakemakeTasks.of(inputs, {log: run})
    is_at_work = outcome is Outcome.RUNNING and not run.has_crashed
    verdict = within_job(
        _verdict(log, run, outcome, tasks),
        _job_output(inputs, logged, outcome),
        ended_at=LineRef(log.name, run.ending.line) if run.ending and not run.interruption else None,
        may_be_tasks_output=is_at_work and bool(run.under_way() or tasks.unrecovered()),
    )
    collector = log.collector_as(NoticeCollector)
    facts = {"Snakemake": collector.version, "user": collector.user if collector.version else ""}
    job = replace(job, phase=run.progress(), facts={name: value for name, value in facts.items() if value})
    job = tasks.complete(job, verdict, log, run.ending.line if run.ending else None)
    return replace(job, notes=(*_notes(inputs, logged), *_where_else_to_look(job, logged, tasks), *job.notes))


def _outcome(run: SnakemakeRun) -> Outcome:
    """A run's outcome by its own words."""
    if run.ending:
        return Outcome.SUCCEEDED if run.ending.kind is NoticeKind.ALL_DONE else Outcome.FAILED
    failed_for_good = (each.failure and not each.is_retried for each in run.attempts)
    if run.interruption or ((run.is_closed or not run.has_start) and any(failed_for_good)):
        return Outcome.FAILED
    if run.ran_nothing:
        return Outcome.SUCCEEDED
    return Outcome.RUNNING if run.has_start and not run.is_closed else Outcome.UNKNOWN


def _verdict(log: ScannedLog, run: SnakemakeRun, outcome: Outcome, tasks: SnakemakeTasks) -> RunVerdict:
    """The run's failures: its jobs that failed for good, then what else stopped it, then those that it was retrying."""
    if outcome is Outcome.SUCCEEDED:
        return RunVerdict(outcome)
    for_good = tasks.failed_for_good()
    failures = tasks.latest_failures(for_good)
    if run.interruption:
        failures.append(rank([managers_report(log, run.interruption.line)]))
    elif run.ending and not failures:
        failures.append(_why_stopped(log, run, run.ending))
    retried = tasks.unrecovered()[len(for_good) :]
    failures = explained_first([*failures, *tasks.latest_failures(retried)])
    return RunVerdict(outcome, failures, [log.quote(run.ending.line)] if run.ending else [])


def _why_stopped(log: ScannedLog, run: SnakemakeRun, ending: Notice) -> Ranking:
    """Why a run failed that reports no job's failure. What jobs that have not finished printed may say."""
    starts = [each.started.line for each in run.under_way() if each.started and not each.ended]
    segment = Segment.of(log, min(starts, default=run.last_work_line or run.first_line))
    telling = [candidate for candidate in in_run_output(run, segment) if not candidate.finding.only_reports]
    return rank(telling or [managers_report(log, ending.line)])


def _job_output(inputs: DiagnosisInput, logged: LoggedRun, outcome: Outcome) -> list[Segment]:
    """What is printed around a run, outside its work: after it, in its job's other stream, and before it."""
    log, run, runs_in_log = logged
    done_line = run.ending.line if run.ending and outcome is Outcome.SUCCEEDED else 0
    first_notice_line = log.collector_as(NoticeCollector).first_notice_line if runs_in_log == 1 else None
    before = [Segment.of(log, last=first_notice_line - 1)] if first_notice_line else []  # such as a scheduler's report
    after = Segment.of(log, max(run.first_line, run.last_work_line, done_line))
    return [after, *other_output(other_streams(inputs, log.file)), *before]


def _job_id(inputs: DiagnosisInput) -> str:
    """The name of the working folder, or else the id of the Slurm job whose output this is, or else the file's name."""
    if any(file.name.startswith(".") for file in own_logs(inputs.files)):
        return inputs.path.name
    return (inputs.files and job_id_in_name(inputs.files[0].usual_name)) or job_id_from_file(inputs)


def _notes(inputs: DiagnosisInput, logged: LoggedRun) -> Iterator[str]:
    log, run, runs_in_log = logged
    if run.ran_nothing:
        yield "No job was run: this was a dry run, or it only unlocked the folder or made a report"
    if runs_in_log > 1:
        yield f"{log.name} holds {runs_in_log} runs; this one starts at line {run.first_line:,}"
    if (logs := own_logs(inputs.files)) and len(logs) > 1:
        yield f"This is the latest run; to see an earlier one, give its log in {logs[0].name.rpartition('/')[0]}"
    if any(each.is_retried and each.announcement and "log" in each.announcement.fields for each in run.attempts):
        yield "A retry writes over its rule's log, so only the last try's is left"


def _where_else_to_look(job: Job, logged: LoggedRun, tasks: SnakemakeTasks) -> Iterator[str]:
    """For a cause that nothing explains, a note on the file that may."""
    if job.cause is None or not job.cause.is_unexplained:
        return
    line = job.cause.place.line
    failed = next((each for each in logged.run.attempts if each.failure and each.failure.line == line), None)
    if missing := tasks.missing_logs(failed) if failed else []:
        yield f"The reason may be in {formatting.listing(missing, 3)}, which is not in the folder that was given"
    elif is_own_log(logged.log.file) and not (failed and failed.job_id):
        yield "What a rule with no log: prints is only on Snakemake's standard error; save that in this folder"
