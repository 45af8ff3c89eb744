"""The diagnosis of a Nextflow run from its log, console output or trace, or of one task from its work folder."""

from collections import defaultdict
from collections.abc import Sequence
from typing import TYPE_CHECKING

from logtui.logs.found_log import FoundLog
from logtui.logs.scanned_log import ScannedLog
from logtui.systems.base import Layout, System, TraceRule
from logtui.systems.nextflow.format import CONSOLE, RUN_LOG
from logtui.systems.nextflow.task_scripts import SCRIPT, WRAPPER
from logtui.systems.nextflow.trace import TRACE
from logtui.systems.nextflow.work_folders import (
    BOTH_STREAMS,
    EXIT_STATUS,
    STDERR,
    STDOUT,
    WORK_FOLDERS,
    facts_of_task,
    task_logs_in,
)
from logtui.verdict.facts import JobFacts
from logtui.verdict.inputs import DiagnosisInput
from logtui.verdict.streams import one_job_per_log

if TYPE_CHECKING:
    from logtui.verdict.roster import Roster

_TASK_FILES = (STDERR, STDOUT, EXIT_STATUS, SCRIPT)
"""The files that show a work folder. `BOTH_STREAMS` alone does not: it is also the output of the scheduler's job."""


class Nextflow(System):
    """The Nextflow workflow manager. One run is one job."""

    name = "nextflow"
    formats = (RUN_LOG, CONSOLE, TRACE)
    layout = Layout(
        hidden_logs=(".nextflow.log", ".nextflow.log.*", BOTH_STREAMS, *_TASK_FILES),
        hidden_task_logs=(WRAPPER,),
        task_folders=WORK_FOLDERS,
        task_files=(BOTH_STREAMS, *_TASK_FILES),
        task_logs=task_logs_in,
    )
    trace_rules = (TraceRule(40, "task", r"(?<![0-9a-f])([0-9a-f]{2}/[0-9a-f]{6})(?:\]|[0-9a-f]{24}\b)", mention="{}"),)

    def owns(self, file: FoundLog) -> bool:
        """A trace shows no job of its own, since runs leave theirs among their results."""
        return file.format in (RUN_LOG, CONSOLE) or file.path.name in _TASK_FILES

    def split(self, files: Sequence[FoundLog]) -> list[list[FoundLog]]:
        """One job for each work folder and for each run. A run's log and its console output share the run's name."""
        tasks = defaultdict(list)
        for file in files:
            if file.path.name in self.layout.task_files:
                tasks[file.path.parent].append(file)
        jobs = one_job_per_log([file for file in files if file not in tasks.get(file.path.parent, ())], self.owns)
        logs = {clue: job for job in jobs for file in job if file.format is RUN_LOG for clue in file.clues}
        separate = list(tasks.values())
        for job in jobs:
            consoles = (file for file in job if file.format is CONSOLE and file.clues)
            if same_run := next((logs[file.clues[-1]] for file in consoles if file.clues[-1] in logs), None):
                same_run += [file for file in job if file not in same_run]
            else:
                separate.append(job)
        if len(separate) == 1 and not tasks:
            separate[0] += [file for file in files if file.format is TRACE and file not in separate[0]]
        return separate

    def facts(self, inputs: DiagnosisInput) -> JobFacts:
        from logtui.systems.nextflow.run import facts_of_run
        from logtui.systems.nextflow.traced_run import facts_of_trace

        if any(file.path.name in _TASK_FILES for file in inputs.files):
            return facts_of_task(inputs)
        traces = [] if any(map(self.owns, inputs.files)) else inputs.logs(TRACE)
        return facts_of_trace(inputs, traces[-1]) if traces else facts_of_run(inputs)

    def roster(self, log: ScannedLog) -> "Roster | None":
        from logtui.systems.nextflow.collector import RunCollector
        from logtui.systems.nextflow.roster import RunRoster, TraceRoster

        if log.format is TRACE:
            return TraceRoster(log)
        return RunRoster(log, log.collector.run.first_line) if isinstance(log.collector, RunCollector) else None
