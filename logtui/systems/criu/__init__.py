"""CRIU logs with no job around them, as podman, runc and plain CRIU leave them."""

from collections import defaultdict
from collections.abc import Sequence

from logtui.model import Attempt, Cause, Job, Outcome, Part
from logtui.reading.names import name_prefix
from logtui.systems.criu.grammar import DUMP, RESTORE
from logtui.systems.criu.runs import Run, best_cause, find_runs, read_run, rival_causes
from logtui.systems.files import LogFile
from logtui.systems.system import Case, System


class Criu(System):
    name = "criu"
    formats = (RESTORE, DUMP)
    owns_folder = True

    def split(self, files: Sequence[LogFile]) -> list[list[LogFile]]:
        jobs = defaultdict(list)
        for file in filter(self.owns, files):
            jobs[name_prefix(file.name)].append(file)
        # A prefix that no two files share is a title, like `first-restore.log`, and not a job's id.
        return list(jobs.values()) if len(jobs) > 1 and max(map(len, jobs.values())) > 1 else [list(files)]

    def diagnose(self, case: Case) -> Job:
        restores, dumps = find_runs(case, RESTORE), find_runs(case, DUMP)
        earlier = [read_run(case, document) for document in case.earlier if document.format is RESTORE]
        runs = restores or dumps
        outcome = runs[-1].outcome if runs else Outcome.UNKNOWN
        # What came before a good run was survived.
        last_good = max((index for index, run in enumerate(runs) if run.outcome is Outcome.SUCCEEDED), default=-1)
        troubled = runs[last_good + 1 :]
        if troubled and restores:
            troubled = [run for run in dumps[-1:] if run.outcome is Outcome.FAILED] + troubled
            outcome = Outcome.FAILED if troubled[0] in dumps and outcome is Outcome.UNKNOWN else outcome
        cause = best_cause(troubled)
        action = "restore" if restores else "dump"
        return Job(
            id=next(filter(None, (name_prefix(run.document.name) for run in runs)), case.path.name),
            path=str(case.path),
            system=self.name,
            outcome=outcome,
            status=f"{action} {outcome}" if outcome.is_final else None,
            cause=cause,
            other_causes=rival_causes(troubled, cause),
            attempts=tuple(
                Attempt(number, run.outcome, log=Part(run.document.name), seconds=run.seconds, cause=run.cause)
                for number, run in enumerate([*earlier, *runs], 1)
            ),
            notes=(*_gaps(runs), *unfinished_notes(runs), *_dump_notes(dumps, cause)),
            survived=frozenset().union(*(run.survived for run in [*restores, *dumps])),
            facts=facts(runs),
            traits=frozenset(("ran on", run.host) for run in runs if run.host),
        )


def facts(runs: Sequence[Run]) -> dict[str, str]:
    version = next(filter(None, (run.version for run in reversed(runs))), None)
    return {"CRIU": version} if version else {}


def unfinished_notes(runs: Sequence[Run]) -> list[str]:
    return [
        f"{run.document.name} has no last word: CRIU is still running, was killed, or stopped early"
        if run.seconds is not None
        else f"{run.document.name} does not say how the run ended: CRIU logs success only from -v3 on"
        for run in runs
        if run.outcome is Outcome.UNKNOWN
    ]


def _dump_notes(dumps: Sequence[Run], cause: Cause | None) -> list[str]:
    return [
        f"The dump in {run.document.name} failed: {run.cause.title} (line {run.cause.place.line})"
        for run in dumps[-1:]
        if run.cause and run.cause is not cause
    ]


def _gaps(runs: Sequence[Run]) -> list[str]:
    numbers = [run.number for run in runs if run.number is not None]
    missing = [number for number in range(min(numbers), max(numbers))[:100] if number not in numbers] if numbers else []
    return [f"restore.log.{number} is missing" for number in missing[:5]]
