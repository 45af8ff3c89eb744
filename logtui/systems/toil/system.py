"""The diagnosis of a Toil or Cactus workflow, from its leader logs and its workers' logs."""

from collections.abc import Sequence

from logtui.logs.found_log import FoundLog
from logtui.model import Job
from logtui.systems.base import System, TraceRule
from logtui.systems.toil.file_grouping import split_workflow_runs
from logtui.systems.toil.format import LEADER, SCHEDULER_FILE, WORKER
from logtui.systems.toil.run import diagnose_run
from logtui.verdict.inputs import DiagnosisInput


class Toil(System):
    """The Toil workflow engine. One run of a workflow is one job."""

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
        return diagnose_run(inputs, self.name)
