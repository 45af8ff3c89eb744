"""How a run has turned out, by its log and by the output of the job that it was launched in."""

import os
import re
import shlex
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import pairwise
from pathlib import PurePath

from logtui.logs.found_log import FoundLog
from logtui.logs.scanned_log import ScannedLog
from logtui.model import Job, LineRef, Outcome
from logtui.next_step import Rerun
from logtui.sources.listing import is_hidden, natural_order
from logtui.support import formatting
from logtui.systems.nextflow.attempts import NextflowTasks
from logtui.systems.nextflow.collector import NextflowRun, RunCollector
from logtui.systems.nextflow.format import CONSOLE, RUN_LOG
from logtui.systems.nextflow.run_errors import why_stopped
from logtui.systems.slurm.format import job_id_in_name
from logtui.verdict.commands import near_launch, without_options
from logtui.verdict.facts import Authority, Finality, JobFacts, Statement
from logtui.verdict.inputs import DiagnosisInput
from logtui.verdict.ranking import Ranking, is_kill, rank
from logtui.verdict.segments import Segment
from logtui.verdict.streams import is_named_after_job, job_id_from_file, other_streams
from logtui.verdict.task_evidence import in_output, naming_task

_COMMAND = re.compile(r"^\$> (.+)")
_SESSION = re.compile(r"^Session (?:UUID|uuid): ([0-9a-f-]{36})")
_RESUMED_SESSION = re.compile(r"[0-9a-f-]{36}|last|[a-z]+_[a-z]+")
_CACHE_FOLDER = ".nextflow"


def facts_of_run(inputs: DiagnosisInput) -> JobFacts:
    """What a job's files say of the newest run among them."""
    run_files = sorted((file for file in inputs.files if file.format in (RUN_LOG, CONSOLE)), key=_newest_first)
    log = next(filter(None, map(inputs.open, run_files)), None)
    if log is None:
        return JobFacts(inputs.path.name)
    run = log.collector_as(RunCollector).run
    console = _console(inputs, log, run)
    tasks = NextflowTasks.of(inputs, {log: run}, besides=[console] if console else [])
    outcome = _outcome(log, run)
    end_line = run.error_block_line or (run.abort.line if run.abort else run.end_line)
    statement = Statement(
        Authority.RUN,
        outcome,
        _failures(log, run, outcome, tasks),
        place=LineRef(log.name, end_line) if end_line and not is_kill(run.abort) else None,
        tasks_may_print=log.format is RUN_LOG,
        phase=run.progress(),
    )
    notes = partial(_notes, log, run_files)
    rerun = partial(_rerun, inputs, log, run) if outcome is not Outcome.SUCCEEDED else lambda: None
    facts = JobFacts(_job_id(inputs, log, run), facts={"Nextflow": run.version}, rerun=rerun, notes_on_verdict=notes)
    facts = tasks.added_to(facts, statement, _job_output(inputs, console) if console else [], log, end_line)
    # A launch folder means its latest run, but all the runs in a job's output are that job's.
    if console and (console is log or is_named_after_job(console.file)):
        (attempt,) = facts.attempts
        statements = [*attempt.statements, *_other_pipelines(console, outcome)]
        return facts._replace(attempts=[attempt._replace(statements=statements)])
    return facts


def _other_pipelines(console: ScannedLog, outcome: Outcome) -> Iterator[Statement]:
    """The failures of other pipelines in the console output. They fail the job once its last run has an outcome."""
    collector = console.collector_as(RunCollector)
    failed = {name: lines for name, lines in collector.failed_pipelines.items() if name != collector.run.pipeline}
    if failures := [
        naming_task(rank(in_output(Segment.of(console, *lines))), name) for name, lines in reversed(failed.items())
    ]:
        note = f"Before {collector.run.pipeline or 'the last run'}, {formatting.listing(list(failed), 3)} failed"
        outcome = Outcome.FAILED if outcome.is_final else Outcome.UNKNOWN
        yield Statement(Authority.RUN, outcome, failures, finality=Finality.PROGRAM_ENDED, notes=[note])


def _rerun(inputs: DiagnosisInput, log: ScannedLog, run: NextflowRun) -> Rerun | None:
    """The run's own command with -resume, and without its name, which no second run may have."""
    try:
        program, *arguments = shlex.split(near_launch(log, run.first_line, _COMMAND))
    except ValueError:  # there is none, or its quotes do not pair up
        return None
    if not PurePath(program).name.startswith("nextflow") or "run" not in arguments:
        return None
    # A bare -resume is for the folder's latest run.
    is_latest = not PurePath(log.name).suffix[1:].isdecimal()
    session = "" if is_latest else near_launch(log, run.first_line, _SESSION)
    is_where_launched = is_hidden(log.name) and os.path.isdir(inputs.links.folder / _CACHE_FOLDER)
    return Rerun(
        ("nextflow", *_without_resume(without_options(arguments, "-name")), "-resume", *filter(None, [session])),
        folder=str(inputs.links.folder) if is_where_launched else "",
    )


def _without_resume(arguments: Sequence[str]) -> Iterator[str]:
    """The arguments without -resume and its session. Any other word after it is no value of it."""
    for before, word in pairwise(["", *arguments]):
        if word != "-resume" and not (before == "-resume" and _RESUMED_SESSION.fullmatch(word)):
            yield word


def _newest_first(file: FoundLog) -> tuple[bool, bool, object]:
    """A sort key under which the latest run's log comes first. Each launch adds one to the earlier logs' numbers."""
    return not is_hidden(PurePath(file.name).name), file.format is CONSOLE, natural_order(file.name)


def _job_id(inputs: DiagnosisInput, log: ScannedLog, run: NextflowRun) -> str:
    """The id of the Slurm job whose output this is, or else the run's name, or else the folder's or the file's."""
    fallback = inputs.path.name if is_hidden(log.name) else job_id_from_file(inputs)
    return job_id_in_name(log.file.usual_name) or run.name or fallback


def _outcome(log: ScannedLog, run: NextflowRun) -> Outcome:
    """A run's outcome by its own words."""
    if run.has_failed:
        return Outcome.FAILED
    if run.has_succeeded:
        return Outcome.SUCCEEDED
    return Outcome.RUNNING if log.format is RUN_LOG else Outcome.UNKNOWN


def _failures(log: ScannedLog, run: NextflowRun, outcome: Outcome, tasks: NextflowTasks) -> list[Ranking]:
    """What stopped a run, and then any other task that failed and was not to be tried again."""
    if outcome is not Outcome.FAILED:
        return tasks.latest_failures(tasks.unrecovered())
    others = tasks.latest_failures(tasks.failed_for_good())
    if tasks.fatal:
        return [*tasks.latest_failures([tasks.fatal.task]), *others]
    if run.abort or not run.end_line:
        return [why_stopped(log, run), *others]
    return tasks.latest_failures(tasks.ignored)


def _console(inputs: DiagnosisInput, log: ScannedLog, run: NextflowRun) -> ScannedLog | None:
    """The run's console output, if it is among the files."""
    consoles = [file for file in inputs.files if file.format is CONSOLE and run.name in file.clues[-1:]]
    return log if log.format is CONSOLE else next(filter(None, map(inputs.open, consoles)), None)


def _job_output(inputs: DiagnosisInput, console: ScannedLog) -> list[Segment]:
    """The end of the run's console output, and the other stream of its job if that is among the files."""
    shown = console.collector_as(RunCollector).run
    rest = Segment.of(console, shown.end_line or shown.last_task_line or shown.first_line)
    return [rest, *other_streams(inputs, console.file)]


def _notes(log: ScannedLog, run_files: Sequence[FoundLog], job: Job) -> Iterator[str]:
    earlier = [file.name for file in run_files if file.format is RUN_LOG and file.path != log.file.path]
    if earlier:
        yield f"This is the latest run; to see an earlier one, give its log: {formatting.listing(earlier, 3)}"
    if earlier_runs := log.collector_as(RunCollector).earlier_runs:
        yield f"This is the last of {earlier_runs + 1} runs in {log.name}"
    if job.outcome is Outcome.UNKNOWN:
        yield "A run that went well may end with no word on the console; its .nextflow.log says how it ended"
