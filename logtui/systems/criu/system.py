"""CRIU logs with no job around them, as podman, runc and plain CRIU leave them."""

from collections import defaultdict
from collections.abc import Sequence

from logtui.diagnosis.inputs import DiagnosisInput
from logtui.diagnosis.log_file import LogFile
from logtui.model import Attempt, Cause, Job, LogRange, Outcome
from logtui.patterns import lazy
from logtui.systems.base import System, TraceRule
from logtui.systems.criu.format import DUMP, RESTORE
from logtui.systems.criu.runs import CriuRun, best_cause, facts, find_runs, read_run, rival_causes

_NUMBERED_NAME = lazy(r"(restore|dump)[._-](?:log[._-]?(\d+)|(\d+)\.log)$")
_PID = (
    r"(?:\b(?:pid[=:]? ?|Task |task:? |real |virt |fork for |with (?=\d+ pid))"
    r"|^(?=\d+ (?:exited|killed|was)))(\d+)\b"
)


class Criu(System):
    name = "criu"
    formats = (RESTORE, DUMP)
    file_names = ("restore.log", "dump.log")
    owns_folder = True
    trace_rules = (
        TraceRule(20, "file id", r"\b(?i:id)[= ](?:0x0*)([0-9a-f]+)\b", r"\b(?i:id)[= ]0x0*{}\b", label="0x{}"),
        TraceRule(60, "pid", _PID, mention=r"(?<![\w.]){}(?![\w.])"),
    )
    not_paths = ("criu/", "compel/", "soccr/")  # its own source files

    def respell(self, file_name: str) -> str:
        """`restore_log_0` and `restore-0.log` are `restore.log.0`."""
        return _NUMBERED_NAME.sub(lambda found: f"{found[1]}.log.{found[2] or found[3]}", file_name)

    def split(self, files: Sequence[LogFile]) -> list[list[LogFile]]:
        jobs = defaultdict(list)
        for file in filter(self.owns, files):
            jobs[file.name_prefix].append(file)
        # A prefix that no two files share is a title, like `first-restore.log`, and not a job's id.
        return list(jobs.values()) if len(jobs) > 1 and max(map(len, jobs.values())) > 1 else [list(files)]

    def diagnose(self, inputs: DiagnosisInput) -> Job:
        restores, dumps = find_runs(inputs, RESTORE), find_runs(inputs, DUMP)
        earlier = [read_run(inputs, log) for log in inputs.earlier if log.format is RESTORE]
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
            id=next(filter(None, (run.log.file.name_prefix for run in runs)), inputs.path.name),
            path=str(inputs.path),
            system=self.name,
            outcome=outcome,
            status=f"{action} {outcome}" if outcome.is_final else None,
            cause=cause,
            other_causes=rival_causes(troubled, cause),
            attempts=tuple(
                Attempt(number, run.outcome, log=LogRange(run.log.name), seconds=run.seconds, cause=run.cause)
                for number, run in enumerate([*earlier, *runs], 1)
            ),
            notes=(*_gaps(runs), *unfinished_notes(runs), *_dump_notes(dumps, cause)),
            survived=frozenset().union(*(run.survived for run in [*restores, *dumps])),
            facts=facts(runs),
            traits=frozenset(("ran on", run.host) for run in runs if run.host),
        )


def unfinished_notes(runs: Sequence[CriuRun]) -> list[str]:
    return [
        f"{run.log.name} has no last word: CRIU is still running, was killed, or stopped early"
        if run.seconds is not None
        else f"{run.log.name} does not say how the run ended: CRIU logs success only from -v3 on"
        for run in runs
        if run.outcome is Outcome.UNKNOWN
    ]


def _dump_notes(dumps: Sequence[CriuRun], cause: Cause | None) -> list[str]:
    return [
        f"The dump in {run.log.name} failed: {run.cause.title} (line {run.cause.place.line})"
        for run in dumps[-1:]
        if run.cause and run.cause is not cause
    ]


def _gaps(runs: Sequence[CriuRun]) -> list[str]:
    numbers = [run.number for run in runs if run.number is not None]
    missing = [number for number in range(min(numbers), max(numbers))[:100] if number not in numbers] if numbers else []
    return [f"restore.log.{number} is missing" for number in missing[:5]]
