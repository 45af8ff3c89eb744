"""Which files tell of the same run of a workflow."""

from collections.abc import Sequence
from pathlib import Path

from logtui.diagnosis.log_file import LogFile
from logtui.systems.toil.format import LEADER, ROTATED, SCHEDULER_FILE, WORKER


def split_runs(files: Sequence[LogFile]) -> list[list[LogFile]]:
    runs: list[list[LogFile]] = []
    run_of: dict[str, list[LogFile]] = {}
    for file in files:
        if file.format is LEADER:
            names = _ties(file)
            run = next((run_of[name] for name in names if name in run_of), None)
            if run is None:
                runs.append(run := [])
            run.append(file)
            run_of |= dict.fromkeys(names, run)
    leaderless: dict[Path, list[LogFile]] = {}
    for file in files:
        if file.format is WORKER:
            run = next((run_of[name] for name in file.clues if name in run_of), None) or _nearest(file, runs)
            folder = next((folder for folder in file.path.parents[:2] if folder in leaderless), file.path.parent)
            (run or leaderless.setdefault(folder, [])).append(file)
        elif SCHEDULER_FILE.search(file.name) and (run := _nearest(file, runs)):
            run.append(file)  # with no leader near, it is a job of the scheduler's
    return [*runs, *leaderless.values()]


def _ties(leader: LogFile) -> list[str]:
    """What other files of its run may have too. Leaders that name nothing go by their folder."""
    folder = str(leader.path.parent)
    names = [clue for clue in leader.clues if not clue.startswith(ROTATED)]
    return [*(names or [folder]), *(folder + clue for clue in leader.clues if clue.startswith(ROTATED))]


def _nearest(worker: LogFile, runs: Sequence[list[LogFile]]) -> list[LogFile] | None:
    """The only run whose leader lies beside the file or just above it."""
    for folder in worker.path.parents[:3]:
        near = [run for run in runs if any(file.format is LEADER and file.path.parent == folder for file in run)]
        if near:
            return near[0] if len(near) == 1 else None
    return None
