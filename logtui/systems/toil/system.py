"""The diagnosis of a Toil or Cactus workflow, from its leader logs and its workers' logs."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from logtui.logs.found_log import FoundLog
from logtui.logs.scanned_log import ScannedLog
from logtui.model import Job, Outcome, Phase
from logtui.support import formatting
from logtui.systems.base import System, TraceRule
from logtui.systems.toil.collector import TaskCollector
from logtui.systems.toil.file_grouping import split_workflow_runs
from logtui.systems.toil.format import LEADER, SCHEDULER_FILE, WORKER
from logtui.systems.toil.workflow import WorkflowRun
from logtui.verdict.inputs import DiagnosisInput

_GENERIC_LOG_NAMES = ("toil.log", "stderr.txt", "cactus.log")


class Toil(System):
    """The Toil workflow engine. One run of a workflow is one job, and each try of one of its tasks an attempt."""

    name = "toil"
    formats = (LEADER, WORKER)
    owns_folder = True
    subfolder_depth = 2
    trace_rules = (TraceRule(40, "task", r"\b(kind-\S+/instance-?\w+)"),)
    non_path_prefixes = ("kind-",)  # task ids

    def owns_in_subfolder(self, file: FoundLog) -> bool:
        return self.owns(file) or bool(SCHEDULER_FILE.search(file.name))

    def split(self, files: Sequence[FoundLog]) -> list[list[FoundLog]]:
        return split_workflow_runs(files)

    def diagnose(self, inputs: DiagnosisInput) -> Job:
        leaders = sorted(inputs.logs(LEADER), key=_completeness, reverse=True)
        main = leaders[0] if leaders else None
        run = WorkflowRun(inputs, leaders)
        collector = main.collector_as(TaskCollector) if main else None
        job = Job(
            id=_job_id(inputs, main),
            path=str(inputs.path),
            system=self.name,
            outcome=Outcome.UNKNOWN,
            phase=Phase(f"{formatting.count(run.task_count, 'task')} issued", since=None),
            facts={"Toil": collector.toil_version} if collector and collector.toil_version else {},
        )
        # After its ending the leader repeats workers' logs, with their earlier times.
        end_line = collector.ending.line if collector and collector.ending else None
        job = run.tasks.complete(job, run.verdict(), main, end_line, run.try_count)
        return replace(job, notes=(*run.notes(job), *job.notes))


def _completeness(leader: ScannedLog) -> tuple[int, int]:
    """A sort key for leader logs: the number of tries, and then the size.

    Standard error has times and the leader's own traceback, but after a restart only the --logFile has every try.
    """
    collector = leader.collector_as(TaskCollector)
    return len(collector.tries) + len(collector.set_aside), leader.index.indexed_bytes


def _job_id(inputs: DiagnosisInput, main: ScannedLog | None) -> str:
    """The name of the main leader log, or that of its folder if there is no such log or its name says nothing."""
    if main is None:
        return inputs.path.name
    name = Path(main.file.name).name
    return inputs.path.name if name in _GENERIC_LOG_NAMES else name
