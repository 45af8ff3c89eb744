"""MemVerge MMCloud: job.events, the restore logs of its floats, and the job's share of opcenter.log."""

import math
import re
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from logtui import formatting
from logtui.diagnosis.inputs import DiagnosisInput
from logtui.diagnosis.log_file import LogFile
from logtui.diagnosis.scanned_log import ScannedLog
from logtui.model import Cause, Job, LineRef, LogRange, Outcome, TimelineActivity, TimelinePoint
from logtui.patterns import lazy
from logtui.systems.base import System, TraceRule
from logtui.systems.criu.format import RESTORE
from logtui.systems.criu.runs import facts, rival_causes
from logtui.systems.mmcloud.attempts import RestoreAttempts
from logtui.systems.mmcloud.cause import CauseFinder
from logtui.systems.mmcloud.events import EVENTS, read_events
from logtui.systems.mmcloud.history import EventHistory, outcome_of
from logtui.systems.mmcloud.opcenter import OPCENTER, OpCenterExcerpt, excerpt, jobs_in, only_job

_ABANDONED_SECONDS = 86_400
_UNDERSCORED_EVENTS = lazy(r"(?<![^\s._-])job_events(?=(?:\.\d+)*$)")
_JOB_ID = lazy(r"[0-9A-Za-z]{21}")


class MMCloud(System):
    name = "mmcloud"
    formats = (EVENTS, OPCENTER)
    file_names = ("job.events", "opcenter.log", "stdout.autosave", "stderr.autosave")
    marker_file = "job.events"
    owns_folder = True
    default_root = "/mnt/memverge/slurm/work"
    trace_rules = (
        TraceRule(10, "volume", r"\b(vol-[0-9a-f]{8,})"),
        TraceRule(15, "instance", r"\b(i-[0-9a-f]{8,})"),
        TraceRule(30, "container", r"(?:container |ID:)([0-9a-f]{12,64})\b", mention=r"\b{}"),
        TraceRule(70, "job", r"\bjob[ =]([0-9a-zA-Z]{21})\b"),
    )

    def respell(self, file_name: str) -> str:
        return _UNDERSCORED_EVENTS.sub("job.events", file_name)

    def job_folders(self, root: Path, job_id: str) -> list[Path]:
        """The job's folder in the OpCenter's layout, which splits the id, and in a flat one."""
        return [root / job_id[:2] / job_id[2:4] / job_id[4:], root / job_id] if _JOB_ID.fullmatch(job_id) else []

    def owns(self, file: LogFile) -> bool:
        return file.format is EVENTS or file.usual_name.endswith(".autosave")

    def split(self, files: Sequence[LogFile]) -> list[list[LogFile]]:
        """Downloads of several jobs in one folder are told apart by their prefixes, as in `<id>_job.events`."""
        events = [file for file in files if file.format is EVENTS]
        copies = {file.clues: file for file in reversed(events) if re.search(r"\(\d+\)", file.name)}
        # A browser saves a second job's as `job (1).events`, with no sign of which restore logs are its own.
        others = [file for clues, file in copies.items() if all(e.clues != clues or e is file for e in events)]
        is_named_apart = len({file.name_prefix for file in events}) > 1
        jobs = defaultdict(list)
        for file in files:
            jobs[
                file.name_prefix if is_named_apart else "", file if file in others[: len(events) - 1] else None
            ].append(file)
        return [job for job in jobs.values() if any(map(self.owns, job))]

    def diagnose(self, inputs: DiagnosisInput) -> Job:
        logs = [log for log in inputs.earlier if log.format is EVENTS]
        logs += sorted(inputs.logs(EVENTS), key=lambda log: log.time_near(log.scanned) or 1e18)
        by_name = {log.name: log for log in logs}
        history = EventHistory(read_events(logs))
        lone = _lone_opcenter_log(inputs)
        job_id = history.job_id or _find_id(inputs, history, lone)
        attempts = RestoreAttempts(inputs, history, by_name)
        ended = history.end.time if history.end else None
        excerpts = [excerpt(log, job_id, history.events, ended) for log in inputs.shared]
        excerpts = [found for found in excerpts if found.findings]
        status, outcome = _ending(history, attempts, excerpts)
        cause = CauseFinder(inputs, history, attempts, by_name, excerpts, outcome).cause()
        last_runs = attempts.runs_of(len(history.floats) - 1) if cause else []
        ended = ended or next((found.ended for found in excerpts if found.ended), None)
        return Job(
            id=job_id,
            path=str(inputs.path),
            system=self.name,
            outcome=outcome,
            status=status,
            cause=cause,
            other_causes=rival_causes(last_runs, cause),
            attempts=tuple(attempts.all),
            episodes=tuple(attempts.episodes()),
            main=LogRange(logs[-1].name) if logs else LogRange(lone.name) if lone else None,
            related=tuple(LogRange(e.log.name, only=tuple(sorted(e.findings))) for e in excerpts if not lone),
            notes=_lone_notes(lone)
            if lone
            else (*_notes(history, logs, excerpts, cause), *attempts.notes(), *_unread(inputs, history, logs)),
            timeline=tuple(_timeline(history, outcome, ended)),
            phase=attempts.phase() if outcome is Outcome.RUNNING else None,
            time=ended or (logs[-1].time_near(logs[-1].scanned) if logs else None),
            survived=frozenset().union(*(run.survived for run in attempts.runs)),
            labels={LineRef(found.log.name, n): "matched by time" for found in excerpts for n in found.by_time},
            facts=facts(attempts.runs) | _destination(history),
            traits=frozenset(_traits(history, attempts)),
        )


def _lone_opcenter_log(inputs: DiagnosisInput) -> ScannedLog | None:
    return (
        inputs.shared[0] if inputs.shared and inputs.files and all(f.format is OPCENTER for f in inputs.files) else None
    )


def _lone_notes(log: ScannedLog) -> tuple[str, ...]:
    jobs = formatting.count(len(jobs_in(log)), "job")
    return (f"{log.name} names {jobs}; for a job's whole story, give its folder too",)


def _find_id(inputs: DiagnosisInput, history: EventHistory, lone: ScannedLog | None) -> str:
    if lone:
        return jobs[0] if len(jobs := jobs_in(lone, 2)) == 1 else lone.name
    named = _id_from_names(inputs)
    # A log that names some other job is never taken for this one's.
    logs = [log for log in inputs.shared if log.file.is_pasted or not _JOB_ID.fullmatch(named)]
    return next(filter(None, (only_job(log, history.events) for log in logs)), named)


def _id_from_names(inputs: DiagnosisInput) -> str:
    prefixes = (Path(file.name_prefix).name for file in inputs.files if file.format is EVENTS)
    names = [*prefixes, inputs.path.name]
    if [len(part) for part in inputs.path.parts[-3:]] == [2, 2, 17]:
        names.append("".join(inputs.path.parts[-3:]))
    return next(filter(_JOB_ID.fullmatch, names), None) or next(filter(None, names), "job")


def _ending(
    history: EventHistory, attempts: RestoreAttempts, excerpts: Sequence[OpCenterExcerpt]
) -> tuple[str | None, Outcome]:
    if not history.outcome.is_final:
        for found in excerpts:
            if outcome_of(found.status).is_final:
                if history.floats and not history.floats[-1].outcome.is_final:
                    history.floats[-1].outcome = outcome_of(found.status)
                return found.status, outcome_of(found.status)
    if not history.events and attempts.runs and attempts.runs[-1].outcome is Outcome.FAILED:
        return None, Outcome.FAILED
    # `Job failed` can stand alone in an excerpt, and then the last status is out of date.
    return history.status if outcome_of(history.status) is history.outcome else None, history.outcome


def _timeline(history: EventHistory, outcome: Outcome, ended: float | None) -> Iterator[TimelinePoint]:
    moments = history.timeline()
    yield from moments
    if moments and ended and not history.end:
        yield TimelinePoint(
            ended, TimelineActivity.FAILED if outcome is Outcome.FAILED else TimelineActivity.DONE, moments[-1].place
        )


def _notes(
    history: EventHistory, logs: Sequence[ScannedLog], excerpts: Sequence[OpCenterExcerpt], cause: Cause | None
) -> Iterator[str]:
    if not logs:
        yield "There is no job.events, so the job's status and the times of its tries are unknown"
    for found in excerpts:
        if found.status and not history.outcome.is_final:
            yield f"The final status is from {found.log.name}; the events stop before it"
        for line, finding in sorted(found.findings.items()):
            delay = (found.log.seconds(line) or 0) - (found.ended or math.inf)
            if cause and "Registered one new host" in finding.entry.message and delay > 0:
                late = formatting.duration(delay)
                yield f"The new host registered {late} after the job was given up ({found.log.name}:{line})"


def _unread(inputs: DiagnosisInput, history: EventHistory, logs: Sequence[ScannedLog]) -> Iterator[str]:
    """What else the user could give."""
    has_tries = any(float_.tries for float_ in history.floats)
    has_logs = any(file.format is RESTORE for file in inputs.files)
    if history.outcome is Outcome.FAILED and has_tries and not has_logs:
        events = logs[-1].file.path
        if any(events.parent.glob("restore.log*")) and len(inputs.files) == 1:
            yield f"There are restore logs beside {events.name}; give the folder to have them read"
        elif below := next(events.parent.glob("*/restore.log*"), None):
            yield f"There are restore logs in {below.parent.name}/; give them with {events.name} to have them read"
    elif history.status == "Floating" and not inputs.shared:
        last = history.events[-1].time
        if last and time.time() - last > _ABANDONED_SECONDS:
            yield "The events stopped in mid-float over a day ago; how it ended may be in opcenter.log (--opcenter-log)"


def _destination(history: EventHistory) -> dict[str, str]:
    where = history.floats[-1].destination() if history.floats else (None, None)
    return {"instance": " in ".join(filter(None, where))} if where[0] else {}


def _traits(history: EventHistory, attempts: RestoreAttempts) -> Iterator[tuple[str, str]]:
    yield from (("restored on", run.host) for run in attempts.runs if run.host)
    if not history.floats:
        return
    last = history.floats[-1]
    type_, zone = last.destination()
    if type_:
        yield from (("were floating to", type_), ("were floating to", type_.partition(".")[0] + ".*"))
    if zone:
        yield "were floating into", zone
    if last.target:
        yield "were floating to", last.target
    if last.trigger:
        yield "floated for a", last.trigger
