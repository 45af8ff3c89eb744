"""The system for MMCloud jobs, which reads job.events, the restore logs, and the job's lines of opcenter.log."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from logtui.logs.found_log import FoundLog
from logtui.logs.scanned_log import ScannedLog
from logtui.model import (
    Attempt,
    Attempts,
    LineRef,
    LogRange,
    Outcome,
)
from logtui.support import formatting
from logtui.systems.base import Layout, Scheduler, TraceRule
from logtui.systems.criu.runs import rival_causes, version_facts
from logtui.systems.mmcloud.attempts import RestoreAttempts
from logtui.systems.mmcloud.cause import CauseFinder
from logtui.systems.mmcloud.command import COMMAND, refused_job
from logtui.systems.mmcloud.events import EVENTS
from logtui.systems.mmcloud.history import (
    EventHistory,
    outcome_of,
)
from logtui.systems.mmcloud.notes import evidence_notes, lone_opcenter_note, more_input_notes
from logtui.systems.mmcloud.opcenter import (
    OPCENTER,
    OpCenterExcerpt,
    excerpt_for_job,
    shares_instance,
    sole_job_id,
    trouble_in,
)
from logtui.systems.mmcloud.records import (
    JOB_ID,
    SHOW,
    end_of,
    latest_record,
    record_facts,
    statement_in,
)
from logtui.systems.mmcloud.traits import job_facts, job_traits
from logtui.verdict.facts import AttemptFacts, Authority, Finality, JobFacts, Retries, Statement
from logtui.verdict.inputs import DiagnosisInput
from logtui.verdict.precedence import settle
from logtui.verdict.ranking import Ranking
from logtui.verdict.records import CitedRecord, records_of_job

if TYPE_CHECKING:
    from logtui.sources.mirror import Mirror
    from logtui.sources.scheduler import JobQuery

_JOB_LINK = re.compile(rf"(?:#/opcenter/jobs/|[?&]jobId=)({JOB_ID.pattern})(?![0-9A-Za-z])")
_ID_FOLDER_LENGTHS = [2, 2, 17]
"""The lengths of the names of the nested folders into which the OpCenter splits a job's id."""


class MMCloud(Scheduler):
    """MemVerge MMCloud. Each float of a job is an episode, and each restore of the job is an attempt."""

    name = "mmcloud"
    formats = (EVENTS, OPCENTER, COMMAND, SHOW)
    layout = Layout(
        file_names=("job.events", "opcenter.log", "stdout.autosave", "stderr.autosave"),
        spellings=((r"(?<![^\s._-])job_events(?=(?:\.\d+)*$)", "job.events"),),
        marker_file="job.events",
        output_file="stderr.autosave",
        owns_folder=True,
    )
    default_root = "/mnt/memverge/slurm/work"
    scheme = "float"
    programs = ("float",)
    trace_rules = (
        TraceRule(10, "volume", r"\b(vol-[0-9a-f]{8,})"),
        TraceRule(15, "instance", r"\b(i-[0-9a-f]{8,})"),
        TraceRule(30, "container", r"(?:container |ID:)([0-9a-f]{12,64})\b", mention=r"\b{}"),
        TraceRule(70, "job", r"\bjob[ =]([0-9a-zA-Z]{21})\b"),
    )

    def job_folders(self, root: Path, job_id: str) -> list[Path]:
        """The job's folder in the OpCenter's layout, which splits the id, and in a flat one."""
        return [root / job_id[:2] / job_id[2:4] / job_id[4:], root / job_id] if JOB_ID.fullmatch(job_id) else []

    def is_job_id(self, text: str) -> bool:
        return bool(JOB_ID.fullmatch(text))

    def job_id_in_link(self, link: str) -> str:
        found = _JOB_LINK.search(link)
        return found[1] if found else ""

    def mirror(self, query: "JobQuery") -> "Mirror":
        from logtui.systems.mmcloud.source import FloatMirror  # slow to import, and seldom needed

        return FloatMirror(query)

    def owns(self, file: FoundLog) -> bool:
        return file.format in (COMMAND, SHOW) or _is_from_job_folder(file)

    def split(self, files: Sequence[FoundLog]) -> list[list[FoundLog]]:
        """Sort the downloads of several jobs in one folder by their prefixes, as in `<id>_job.events`."""
        if not any(map(_is_from_job_folder, files)):
            return [[file] for file in files if file.format is COMMAND]
        event_files = [file for file in files if file.format is EVENTS]
        has_several_prefixes = len({file.name_prefix for file in event_files}) > 1
        separate_downloads = _downloads_of_other_jobs(event_files)
        jobs = defaultdict(list)
        for file in files:
            prefix = file.name_prefix if has_several_prefixes else ""
            separate_download = file if file in separate_downloads else None
            jobs[prefix, separate_download].append(file)
        return [job for job in jobs.values() if any(map(_is_from_job_folder, job))]

    def facts(self, inputs: DiagnosisInput) -> JobFacts:
        if not (inputs.earlier or any(map(_is_from_job_folder, inputs.files))) and (outputs := inputs.logs(COMMAND)):
            return refused_job(inputs, outputs[0])
        event_logs = _event_logs(inputs)
        event_logs_by_name = {log.name: log for log in event_logs}
        history = EventHistory.of(inputs, event_logs)
        lone_log = _lone_opcenter_log(inputs)
        job_id = inputs.job_id or history.job_id or _find_job_id(inputs, history, lone_log)
        records = records_of_job(inputs._replace(job_id=job_id if self.is_job_id(job_id) else ""), SHOW, inputs.files)
        shown = latest_record(records)
        job_id = history.job_id or (shown.record.job_id if shown else job_id)
        attempts = RestoreAttempts(inputs, history, event_logs_by_name)
        excerpts = _opcenter_excerpts(inputs, job_id, history)
        # Which lines may be the cause depends on how the job stands.
        said = settle(_statements(history, attempts, excerpts, shown))
        history.end_last_float(said.outcome)
        finder = CauseFinder(inputs, history, attempts, event_logs_by_name, excerpts, said.outcome, said.status, shown)
        cause, suspects, _ = finder.find()
        if cause and "JOB-ID" in cause.advice:
            cause = replace(cause, advice=_with_job_id(cause.advice, job_id))
        rivals = rival_causes(attempts.last_float_runs(), cause) if cause else ()
        ended = _end_time(history, excerpts) or (end_of(shown.record) if shown else None)
        asked_at = shown.log.index.reader.modified if shown and inputs.is_record_current else None
        phase = attempts.phase(_with_job_id("JOB-ID", job_id))
        episodes = tuple(attempts.episodes())
        said = said._replace(
            authority=Authority.SCHEDULER,
            failures=[Ranking(cause, suspects), *map(Ranking, rivals)],
            time=(said.outcome is Outcome.RUNNING and asked_at)
            or ended
            or next(map(_last_time, event_logs[-1:]), None),
            finality=Finality.REASON_IS_DUE if history.awaits_last_words(said.outcome) else said.finality,
            phase=phase or said.phase,
            stalled=history.stall() if phase else said.stalled,
            trouble_seen=trouble_in(lone_log) if lone_log else _failed_restores(attempts.all, said.outcome),
        )
        if lone_log:
            related, notes = [], [lone_opcenter_note(lone_log)]
        else:
            related = [LogRange(excerpt.log.name, only=tuple(sorted(excerpt.findings))) for excerpt in excerpts]
            notes = [
                *evidence_notes(history, event_logs, excerpts, cause, shown),
                *attempts.notes(),
                *more_input_notes(inputs, history, event_logs),
            ]
        main_log = event_logs[-1] if event_logs else lone_log
        timeline = history.timeline()
        facts = JobFacts(
            job_id,
            [AttemptFacts([said])],
            retries=Retries(Attempts(attempts.all), episodes),
            main=LogRange(main_log.name) if main_log else None,
            related=related,
            timeline=timeline,
            timeline_end=(ended, timeline[-1].place) if timeline and ended and not history.end else None,
            started=history.started,
            waits=[*history.start_up(), *(wait for episode in episodes for wait in episode.waits)],
            lead_up=finder.lead_up(cause) if cause else (),
            survived=frozenset().union(*(run.survived for run in attempts.runs)),
            line_caveats=_matched_by_time_caveats(excerpts),
            facts=(record_facts(shown.record) if shown else {})
            | version_facts(attempts.runs)
            | job_facts(history, excerpts),
            traits=frozenset(job_traits(history, attempts, excerpts)),
            notes=notes,
        )
        return records.added_to(facts)


def _is_from_job_folder(file: FoundLog) -> bool:
    """Whether the file is one that the OpCenter keeps for a job, which shows that there was a job."""
    return file.format is EVENTS or file.usual_name.endswith(".autosave")


def _with_job_id(advice: str, job_id: str) -> str:
    """The advice with the job's id in its commands, if the id is a real one."""
    return advice.replace("JOB-ID", job_id) if JOB_ID.fullmatch(job_id) else advice


def _downloads_of_other_jobs(event_files: Sequence[FoundLog]) -> list[FoundLog]:
    """The files named like `job (1).events` that are no copy of another, each of which is a job by itself.

    A browser saves a second job's events under such a name, with no sign of which restore logs are its own.
    At least one file is left out, to go with the rest of the folder.
    """
    numbered = [file for file in reversed(event_files) if re.search(r"\(\d+\)", file.name)]
    unique = [
        file for file in numbered if all(other is file or other.clues[:1] != file.clues[:1] for other in event_files)
    ]
    return unique[: len(event_files) - 1]


def _failed_restores(attempts: Sequence[Attempt], outcome: Outcome) -> str:
    """A sentence on the failed restores that an unfinished job has got past. Empty if there are none."""
    failed = sum(attempt.outcome is Outcome.FAILED for attempt in attempts)
    return f"{formatting.count(failed, 'restore')} failed; the job went on" if failed and not outcome.is_final else ""


def _event_logs(inputs: DiagnosisInput) -> list[ScannedLog]:
    """The job's job.events logs, oldest first: any that were overwritten, and then the rest by their last time."""
    overwritten = [log for log in inputs.earlier if log.format is EVENTS]
    logs = inputs.logs(EVENTS)
    return overwritten + (sorted(logs, key=lambda log: _last_time(log) or math.inf) if len(logs) > 1 else logs)


def _last_time(log: ScannedLog) -> float | None:
    return log.time_near(log.last_scanned_line)


def _lone_opcenter_log(inputs: DiagnosisInput) -> ScannedLog | None:
    """The OpCenter's log, if it was given with no other kind of file."""
    if inputs.shared and inputs.files and all(file.format is OPCENTER for file in inputs.files):
        return inputs.shared[0]
    return None


def _opcenter_excerpts(inputs: DiagnosisInput, job_id: str, history: EventHistory) -> list[OpCenterExcerpt]:
    """The job's lines in each opcenter.log that has any."""
    ended = history.end.time if history.end else None
    excerpts = [excerpt_for_job(log, job_id, history.events, ended) for log in inputs.shared]
    return [excerpt for excerpt in excerpts if excerpt.findings]


def _find_job_id(inputs: DiagnosisInput, history: EventHistory, lone_log: ScannedLog | None) -> str:
    """An id for a job whose events give none: that of the one job in a related opcenter.log, or else a path's name."""
    if lone_log:
        return sole_job_id(lone_log) or lone_log.name
    name = _id_from_paths(inputs)
    for log in inputs.shared:
        job_id = sole_job_id(log)
        # If the paths give a real id, a separate log that names some other job is never taken for this one's.
        if job_id and (log.file.is_pasted or (not JOB_ID.fullmatch(name) and shares_instance(log, history.events))):
            return job_id
    return name


def _id_from_paths(inputs: DiagnosisInput) -> str:
    """The first real job id in a file's prefix or the job's folders, or else the first such name of any form."""
    prefixes = [Path(file.name_prefix).name for file in inputs.files if file.format is EVENTS]
    names = [name for name in [*prefixes, inputs.path.name] if name]
    folders = inputs.path.parts[-len(_ID_FOLDER_LENGTHS) :]
    if [len(folder) for folder in folders] == _ID_FOLDER_LENGTHS:
        names.append("".join(folders))
    for name in names:
        if JOB_ID.fullmatch(name):
            return name
    return names[0] if names else "job"


def _statements(
    history: EventHistory, attempts: RestoreAttempts, excerpts: Sequence[OpCenterExcerpt], shown: CitedRecord | None
) -> Iterator[Statement]:
    """What the last restore log, opcenter.log, the job's record and its events say of how it stands."""
    if not history.events and attempts.runs and attempts.runs[-1].outcome is Outcome.FAILED:
        yield Statement(Authority.OUTPUT, Outcome.FAILED, finality=Finality.MAY_GO_ON)
    for excerpt in excerpts:
        if outcome_of(excerpt.status).is_final and not history.outcome.is_final:
            yield Statement(Authority.SCHEDULER, outcome_of(excerpt.status), status=excerpt.status)
    if shown:
        yield statement_in(shown.record)
    # `Job failed` can stand alone in an excerpt, and then the last status is out of date.
    status = history.status if outcome_of(history.status) is history.outcome else None
    yield Statement(Authority.SCHEDULER, history.outcome, status=status)


def _end_time(history: EventHistory, excerpts: Sequence[OpCenterExcerpt]) -> float | None:
    """When the job ended, going by its events, or else by opcenter.log."""
    if history.end and history.end.time:
        return history.end.time
    return next((excerpt.ended for excerpt in excerpts if excerpt.ended), None)


def _matched_by_time_caveats(excerpts: Sequence[OpCenterExcerpt]) -> dict[LineRef, str]:
    return {
        LineRef(excerpt.log.name, line): "matched by time" for excerpt in excerpts for line in excerpt.matched_by_time
    }
