"""Toil and Cactus, and which leader logs and workers' files make one run of a workflow."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from logtui.logs.found_log import FoundLog
from logtui.logs.scanned_log import ScannedLog
from logtui.systems.base import Layout, System, TraceRule
from logtui.systems.toil.format import LEADER, ROTATION_CLUE, SCHEDULER_FILE, WORKER
from logtui.verdict.facts import JobFacts
from logtui.verdict.inputs import DiagnosisInput
from logtui.verdict.streams import one_job_per_file

if TYPE_CHECKING:
    from logtui.verdict.roster import Roster

_FOLDERS_UP_TO_LEADER = 3
"""How many folders, from a file's own upwards, are searched for its leader's log."""
_FOLDERS_UP_TO_WORKERS = 2
"""How many folders, from a worker file's own upwards, are searched for other workers' files that have no leader."""


class Toil(System):
    """The Toil workflow engine. One run of a workflow is one job."""

    name = "toil"
    formats = (LEADER, WORKER)
    layout = Layout(owns_folder=True, subfolder_depth=2, subfolder_files=SCHEDULER_FILE.pattern)
    trace_rules = (TraceRule(40, "task", r"\b(kind-\S+/instance-?\w+)"),)

    def split(self, files: Sequence[FoundLog]) -> list[list[FoundLog]]:
        """The files of each run of a workflow. Workers' files with no leader log make one run for each folder."""
        runs, run_by_clue = _group_leaders(file for file in files if file.format is LEADER)
        streams_of = {file: streams for streams in one_job_per_file(files) for file in streams if not file.is_pasted}
        for leaders in runs:
            streams = dict.fromkeys(stream for leader in leaders for stream in streams_of.get(leader, ()))
            leaders.extend(stream for stream in streams if stream.format not in (LEADER, WORKER))
        leaderless: dict[Path, list[FoundLog]] = {}
        for file in files:
            if file.format is WORKER:
                if run := _run_with_clue(file.clues, run_by_clue) or _nearest_run(file, runs):
                    run.append(file)
                else:
                    folders = file.path.parents[:_FOLDERS_UP_TO_WORKERS]
                    folder = next((folder for folder in folders if folder in leaderless), file.path.parent)
                    leaderless.setdefault(folder, []).append(file)
            elif SCHEDULER_FILE.search(file.name) and (run := _nearest_run(file, runs)):
                run.append(file)  # with no leader near, it is left out, to be a job of the scheduler's
        return [*runs, *leaderless.values()]

    def facts(self, inputs: DiagnosisInput) -> JobFacts:
        from logtui.systems.toil.run import facts_of_run

        return facts_of_run(inputs)

    def roster(self, log: ScannedLog) -> "Roster | None":
        from logtui.systems.toil.roster import ToilRoster

        return ToilRoster(log, log.index.first) if log.format is LEADER else None


def _group_leaders(leaders: Iterable[FoundLog]) -> tuple[list[list[FoundLog]], dict[str, list[FoundLog]]]:
    """Put the leader logs that share a clue into one run. Return the runs, and the run that each clue points to."""
    runs: list[list[FoundLog]] = []
    run_by_clue: dict[str, list[FoundLog]] = {}
    for leader in leaders:
        clues = _leader_clues(leader)
        run = _run_with_clue(clues, run_by_clue)
        if run is None:
            run = []
            runs.append(run)
        run.append(leader)
        run_by_clue |= dict.fromkeys(clues, run)
    return runs, run_by_clue


def _leader_clues(leader: FoundLog) -> list[str]:
    """The clues that other files of a leader's run may have too. A leader with no random name goes by its folder."""
    folder = str(leader.path.parent)
    random_names = [clue for clue in leader.clues if not clue.startswith(ROTATION_CLUE)]
    rotations = [folder + clue for clue in leader.clues if clue.startswith(ROTATION_CLUE)]
    return (random_names or [folder]) + rotations


def _run_with_clue(clues: Iterable[str], run_by_clue: Mapping[str, list[FoundLog]]) -> list[FoundLog] | None:
    return next((run_by_clue[clue] for clue in clues if clue in run_by_clue), None)


def _nearest_run(worker: FoundLog, runs: Sequence[list[FoundLog]]) -> list[FoundLog] | None:
    """The run whose leader log lies beside the file or just above it. None if there is none, or several are as near."""
    for folder in worker.path.parents[:_FOLDERS_UP_TO_LEADER]:
        near = [run for run in runs if any(file.format is LEADER and file.path.parent == folder for file in run)]
        if near:
            return near[0] if len(near) == 1 else None
    return None
