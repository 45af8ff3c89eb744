"""How a Snakemake run has turned out, by its log and by the output of the job that it was launched in."""

import re
from collections.abc import Iterator
from functools import partial

from logtui.logs.scanned_log import ScannedLog
from logtui.model import Job, Outcome, Unread
from logtui.next_step import Rerun
from logtui.support import formatting, limits
from logtui.systems.slurm.format import job_id_in_name
from logtui.systems.snakemake.attempts import SnakemakeTasks, in_run_output
from logtui.systems.snakemake.collector import NoticeCollector
from logtui.systems.snakemake.ledger import SnakemakeRun
from logtui.systems.snakemake.notices import Notice
from logtui.systems.snakemake.run_logs import LoggedRun, is_own_log, latest_run, own_logs
from logtui.verdict.commands import near_launch, quoting_caveat
from logtui.verdict.facts import Authority, Finality, JobFacts, Statement
from logtui.verdict.inputs import DiagnosisInput
from logtui.verdict.ranking import Ranking, rank
from logtui.verdict.segments import Segment
from logtui.verdict.streams import job_id_from_file, other_streams
from logtui.verdict.task_evidence import managers_report
from logtui.verdict.tasks import explained_first

_COMMAND = re.compile(r"^  Command: (.+)")
_LAUNCH_FOLDER = re.compile(r"^  Run directory: (/.*)")


def facts_of_run(inputs: DiagnosisInput) -> JobFacts:
    """What a job's files say of the latest run among them."""
    logged = latest_run(inputs)
    if logged is None:
        return JobFacts(_job_id(inputs))
    log, run, _ = logged
    tasks, outcome = SnakemakeTasks.of(inputs, {log: run}), _outcome(run)
    closing = [log.quote(run.ending.line)] if run.ending else []
    is_at_work = outcome is Outcome.RUNNING and not run.has_crashed
    statement = Statement(
        Authority.RUN,
        outcome,
        [] if outcome is Outcome.SUCCEEDED else _failures(log, run, tasks),
        [] if outcome is Outcome.SUCCEEDED else closing,
        place=closing[0].place if closing and not run.interruption else None,
        finality=Finality.MAY_GO_ON if run.may_have_ended_a_copy else Finality.JOB_ENDED,
        tasks_may_print=is_at_work and bool(run.under_way() or tasks.unrecovered()),
        phase=run.progress(),
    )
    collector = log.collector_as(NoticeCollector)
    facts = JobFacts(
        _job_id(inputs),
        facts={"Snakemake": collector.version, "user": collector.user if collector.version else ""},
        rerun=partial(_rerun, log, run),
        notes=list(_notes(inputs, logged)),
        notes_on_verdict=partial(_where_else_to_look, logged, tasks),
    )
    end_line = run.ending.line if run.ending else None
    facts = tasks.added_to(facts, statement, _job_output(inputs, logged, outcome), log, end_line)
    if run.is_planned or not run.has_start or run.count != 1 or not (only := [*run.under_way(), *run.attempts]):
        return facts
    # This is the copy of Snakemake in one rule's cluster job, so the job's limits are that rule's.
    return facts._replace(attempts=[facts.attempts[0]._replace(requests=tasks.requests_of(only[0], None))])


def _rerun(log: ScannedLog, run: SnakemakeRun) -> Rerun | None:
    """The command of a run whose header gives it, as from version 9. That of a job's copy is of no use to a person."""
    program, *arguments = near_launch(log, run.first_line, _COMMAND).split() or [""]
    if not program.endswith(("snakemake", "snakemake/__main__.py")) or "--target-jobs" in arguments:
        return None
    # Forcing would redo what has been done.
    arguments = [word for word in arguments if word not in ("--ri", "--rerun-incomplete", "-F", "--forceall")]
    position = arguments.index("--") if "--" in arguments else len(arguments)
    return Rerun(
        ("snakemake", *arguments[:position], "--rerun-incomplete", *arguments[position:]),
        folder=near_launch(log, run.first_line, _LAUNCH_FOLDER),
        caveat=quoting_caveat(arguments),
    )


def _outcome(run: SnakemakeRun) -> Outcome:
    """A run's outcome by its own words."""
    if run.ending:
        return Outcome.SUCCEEDED if run.is_all_done else Outcome.FAILED
    failed_for_good = (each.failure and not each.is_retried for each in run.attempts)
    if run.interruption or ((run.is_closed or not run.has_start) and any(failed_for_good)):
        return Outcome.FAILED
    if run.ran_nothing:
        return Outcome.SUCCEEDED
    return Outcome.RUNNING if run.has_start and not run.is_closed else Outcome.UNKNOWN


def _failures(log: ScannedLog, run: SnakemakeRun, tasks: SnakemakeTasks) -> list[Ranking]:
    """A run's jobs that failed for good, then what else stopped it, then the jobs that it was retrying.

    Early versions announce that they will exit after a job's failure in the same words as after a SIGTERM.
    """
    for_good = tasks.failed_for_good()
    failures = tasks.latest_failures(for_good)
    if run.interruption and not ((failures or run.ending) and "lets_jobs_finish" in run.interruption.fields):
        failures.append(rank([managers_report(log, run.interruption.line)]))
    elif run.ending and not failures:
        failures.append(_why_stopped(log, run, run.ending))
    retried = tasks.unrecovered()[len(for_good) :]
    return explained_first([*failures, *tasks.latest_failures(retried)])


def _why_stopped(log: ScannedLog, run: SnakemakeRun, ending: Notice) -> Ranking:
    """Why a run failed that reports no job's failure. What jobs that have not finished printed may say."""
    starts = [each.started.line for each in run.under_way() if each.started and not each.ended]
    segment = Segment.of(log, min(starts, default=run.last_work_line or run.first_line))
    return rank(in_run_output(run, segment) or [managers_report(log, ending.line)])


def _job_output(inputs: DiagnosisInput, logged: LoggedRun, outcome: Outcome) -> list[Segment]:
    """What is printed around a run, outside its work: after it, in its job's other stream, and before it."""
    log, run, runs_in_log = logged
    done_line = run.ending.line if run.ending and outcome is Outcome.SUCCEEDED else 0
    first_notice_line = log.collector_as(NoticeCollector).first_notice_line if runs_in_log == 1 else None
    before = [Segment.of(log, last=first_notice_line - 1)] if first_notice_line else []  # such as a scheduler's report
    after = Segment.of(log, max(run.first_line, run.last_work_line, done_line))
    return [after, *other_streams(inputs, log.file), *before]


def _job_id(inputs: DiagnosisInput) -> str:
    """The name of the working folder, or else the id of the Slurm job whose output this is, or else the file's name."""
    if any(file.name.startswith(".") for file in own_logs(inputs.files)):
        return inputs.path.name
    return (inputs.files and job_id_in_name(inputs.files[0].usual_name)) or job_id_from_file(inputs)


def _notes(inputs: DiagnosisInput, logged: LoggedRun) -> Iterator[str]:
    log, run, runs_in_log = logged
    if run.ran_nothing:
        yield "No job was run: this was a dry run, or it only unlocked the folder or made a report"
        if len(own_logs(inputs.files)) >= limits.RUN_LOGS:
            yield Unread(f"None of the {limits.RUN_LOGS} latest launches ran a job, and no earlier log was read")
    if runs_in_log > 1:
        start = log.index.number_shown(run.first_line)
        yield f"{log.name} holds {runs_in_log} runs; this one starts at line {start:,}"
    if len(logs := own_logs(inputs.files)) > 1:
        yield f"This is the latest run; to see an earlier one, give its log in {logs[0].name.rpartition('/')[0]}"
    if any(each.is_retried and each.announcement and "log" in each.announcement.fields for each in run.attempts):
        yield "A retry writes over its rule's log, so only the last try's is left"


def _where_else_to_look(logged: LoggedRun, tasks: SnakemakeTasks, job: Job) -> Iterator[str]:
    """For a cause that nothing explains, a note on the file that may."""
    if job.cause is None or not job.cause.is_unexplained:
        return
    line = job.cause.place.line
    failed = next((each for each in logged.run.attempts if each.failure and each.failure.line == line), None)
    if failed and (missing := tasks.missing_logs(failed)):
        yield f"The reason may be in {formatting.listing(missing, 3)}, which is not in the folder that was given"
    elif failed and (overwritten := tasks.overwritten_logs(failed)):
        yield f"The reason may have been in {formatting.listing(overwritten, 3)}, which was overwritten after this run"
    elif failed and tasks.job_logs.may_have_missed_output(failed):
        searched = f"the first {limits.JOB_OUTPUT_FILES:,} files in the folder"
        yield Unread(f"The reason may be in the output of job {failed.job_id}, which is not among {searched}")
    elif is_own_log(logged.log.file) and not (failed and failed.job_id):
        yield "What a rule with no log: prints is only on Snakemake's standard error; save that in this folder"
