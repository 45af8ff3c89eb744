"""The diagnosis of a Snakemake run, from its working folder, its log or its standard error."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from logtui.logs.found_log import FoundLog
from logtui.logs.scanned_log import ScannedLog
from logtui.systems.base import Layout, System
from logtui.systems.snakemake.format import LOG, LOG_SUFFIX
from logtui.verdict.facts import JobFacts
from logtui.verdict.inputs import DiagnosisInput
from logtui.verdict.streams import one_job_per_log

if TYPE_CHECKING:
    from logtui.verdict.roster import Roster


def _task_logs(run_log: Iterable[bytes], folder: Path) -> Iterable[Path]:
    from logtui.systems.snakemake.job_logs import logs_named_in

    return logs_named_in(run_log, folder)


class Snakemake(System):
    """The Snakemake workflow manager. One run is one job."""

    name = "snakemake"
    formats = (LOG,)
    layout = Layout(
        hidden_logs=(f".snakemake/log/*{LOG_SUFFIX}*",),
        hidden_task_logs=(".snakemake/*_logs/*",),
        task_logs=_task_logs,
    )

    def split(self, files: Sequence[FoundLog]) -> list[list[FoundLog]]:
        """One job for each run. A run's own log goes with its standard error."""
        from logtui.systems.snakemake.run_logs import is_own_log, own_logs, run_clues

        logs = own_logs(files)
        jobs = one_job_per_log([file for file in files if not is_own_log(file)], self.owns)
        job_by_clue = {clue: job for job in jobs for file in job if self.owns(file) for clue in file.clues}
        for log in reversed(logs):
            if same_run := next(filter(None, map(job_by_clue.get, run_clues(log))), None):
                same_run.append(log)
            else:
                jobs.append([log])
        return jobs

    def facts(self, inputs: DiagnosisInput) -> JobFacts:
        from logtui.systems.snakemake.run import facts_of_run

        return facts_of_run(inputs)

    def roster(self, log: ScannedLog) -> "Roster | None":
        from logtui.systems.snakemake.roster import SnakemakeRoster

        return SnakemakeRoster.of_latest_run(log) if log.format is LOG else None
