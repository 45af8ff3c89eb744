"""MemVerge MMCloud: job.events, the restore logs of its floats, and the job's share of opcenter.log."""

import math
import re
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from logtui import words
from logtui.model import Activity, Cause, Job, Moment, Outcome, Part, Place
from logtui.patterns import lazy
from logtui.reading.names import name_prefix
from logtui.systems import criu
from logtui.systems.criu.grammar import RESTORE
from logtui.systems.criu.runs import rival_causes
from logtui.systems.document import Document
from logtui.systems.files import LogFile
from logtui.systems.mmcloud.attempts import Attempts
from logtui.systems.mmcloud.events import EVENTS, read_events
from logtui.systems.mmcloud.opcenter import OPCENTER, Excerpt, excerpt, jobs_in, only_job
from logtui.systems.mmcloud.story import Story, outcome_of
from logtui.systems.mmcloud.verdict import Evidence
from logtui.systems.system import Case, System

_ABANDONED_SECONDS = 86_400
_JOB_ID = lazy(r"[0-9A-Za-z]{21}")


def job_folders(root: Path, job_id: str) -> list[Path]:
    """Where under a root the job with this id may be: in the OpCenter's split layout, or in a flat one."""
    return [root / job_id[:2] / job_id[2:4] / job_id[4:], root / job_id] if _JOB_ID.fullmatch(job_id) else []


class MMCloud(System):
    name = "mmcloud"
    formats = (EVENTS, OPCENTER)
    marker = "job.events"
    owns_folder = True

    def owns(self, file: LogFile) -> bool:
        return file.format is EVENTS or file.usual_name.endswith(".autosave")

    def split(self, files: Sequence[LogFile]) -> list[list[LogFile]]:
        """Downloads of several jobs in one folder are told apart by their prefixes, as in `<id>_job.events`."""
        events = [file for file in files if file.format is EVENTS]
        copies = {file.clues: file for file in reversed(events) if re.search(r"\(\d+\)", file.name)}
        # A browser saves a second job's as `job (1).events`, with no sign of which restore logs are its own.
        others = [file for clues, file in copies.items() if all(e.clues != clues or e is file for e in events)]
        is_named_apart = len({name_prefix(file.name) for file in events}) > 1
        jobs = defaultdict(list)
        for file in files:
            jobs[
                name_prefix(file.name) if is_named_apart else "", file if file in others[: len(events) - 1] else None
            ].append(file)
        return [job for job in jobs.values() if any(map(self.owns, job))]

    def diagnose(self, case: Case) -> Job:
        logs = [document for document in case.earlier if document.format is EVENTS]
        logs += sorted(case.documents(EVENTS), key=lambda document: document.time_near(document.scanned) or 1e18)
        documents = {document.name: document for document in logs}
        story = Story(read_events(logs))
        lone = _lone_opcenter_log(case)
        job_id = story.job_id or _find_id(case, story, lone)
        attempts = Attempts(case, story, documents)
        ended = story.end.time if story.end else None
        excerpts = [excerpt(document, job_id, story.events, ended) for document in case.shared]
        excerpts = [found for found in excerpts if found.findings]
        status, outcome = _ending(story, attempts, excerpts)
        cause = Evidence(case, story, attempts, documents, excerpts, outcome).cause()
        last_runs = attempts.runs_of(len(story.floats) - 1) if cause else []
        ended = ended or next((found.ended for found in excerpts if found.ended), None)
        return Job(
            id=job_id,
            path=str(case.path),
            system=self.name,
            outcome=outcome,
            status=status,
            cause=cause,
            other_causes=rival_causes(last_runs, cause),
            attempts=tuple(attempts.all),
            episodes=tuple(attempts.episodes()),
            main=Part(logs[-1].name) if logs else Part(lone.name) if lone else None,
            related=tuple(Part(e.document.name, only=tuple(sorted(e.findings))) for e in excerpts if not lone),
            notes=_lone_notes(lone)
            if lone
            else (*_notes(story, logs, excerpts, cause), *attempts.notes(), *_unread(case, story, logs)),
            timeline=tuple(_timeline(story, outcome, ended)),
            phase=attempts.phase() if outcome is Outcome.RUNNING else None,
            time=ended or (logs[-1].time_near(logs[-1].scanned) if logs else None),
            survived=frozenset().union(*(run.survived for run in attempts.runs)),
            labels={Place(found.document.name, n): "matched by time" for found in excerpts for n in found.by_time},
            facts=criu.facts(attempts.runs) | _destination(story),
            traits=frozenset(_traits(story, attempts)),
        )


def _lone_opcenter_log(case: Case) -> Document | None:
    return case.shared[0] if case.shared and case.files and all(f.format is OPCENTER for f in case.files) else None


def _lone_notes(log: Document) -> tuple[str, ...]:
    jobs = words.count(len(jobs_in(log)), "job")
    return (f"{log.name} names {jobs}; for a job's whole story, give its folder too",)


def _find_id(case: Case, story: Story, lone: Document | None) -> str:
    if lone:
        return jobs[0] if len(jobs := jobs_in(lone, 2)) == 1 else lone.name
    named = _id_from_names(case)
    # A log that names some other job is never taken for this one's.
    logs = [document for document in case.shared if document.file.is_pasted or not _JOB_ID.fullmatch(named)]
    return next(filter(None, (only_job(document, story.events) for document in logs)), named)


def _id_from_names(case: Case) -> str:
    prefixes = (name_prefix(Path(file.name).name) for file in case.files if file.format is EVENTS)
    names = [*prefixes, case.path.name]
    if [len(part) for part in case.path.parts[-3:]] == [2, 2, 17]:
        names.append("".join(case.path.parts[-3:]))
    return next(filter(_JOB_ID.fullmatch, names), None) or next(filter(None, names), "job")


def _ending(story: Story, attempts: Attempts, excerpts: Sequence[Excerpt]) -> tuple[str | None, Outcome]:
    if not story.outcome.is_final:
        for found in excerpts:
            if outcome_of(found.status).is_final:
                if story.floats and not story.floats[-1].outcome.is_final:
                    story.floats[-1].outcome = outcome_of(found.status)
                return found.status, outcome_of(found.status)
    if not story.events and attempts.runs and attempts.runs[-1].outcome is Outcome.FAILED:
        return None, Outcome.FAILED
    # `Job failed` can stand alone in an excerpt, and then the last status is out of date.
    return story.status if outcome_of(story.status) is story.outcome else None, story.outcome


def _timeline(story: Story, outcome: Outcome, ended: float | None) -> Iterator[Moment]:
    moments = story.timeline()
    yield from moments
    if moments and ended and not story.end:
        yield Moment(ended, Activity.FAILED if outcome is Outcome.FAILED else Activity.DONE, moments[-1].place)


def _notes(story: Story, logs: Sequence[Document], excerpts: Sequence[Excerpt], cause: Cause | None) -> Iterator[str]:
    if not logs:
        yield "There is no job.events, so the job's status and the times of its tries are unknown"
    for found in excerpts:
        if found.status and not story.outcome.is_final:
            yield f"The final status is from {found.document.name}; the events stop before it"
        for line, finding in sorted(found.findings.items()):
            delay = (found.document.seconds(line) or 0) - (found.ended or math.inf)
            if cause and "Registered one new host" in finding.entry.message and delay > 0:
                late = words.duration(delay)
                yield f"The new host registered {late} after the job was given up ({found.document.name}:{line})"


def _unread(case: Case, story: Story, logs: Sequence[Document]) -> Iterator[str]:
    """What else the user could give."""
    has_tries = any(float_.tries for float_ in story.floats)
    has_logs = any(file.format is RESTORE for file in case.files)
    if story.outcome is Outcome.FAILED and has_tries and not has_logs:
        events = logs[-1].file.path
        if any(events.parent.glob("restore.log*")) and len(case.files) == 1:
            yield f"There are restore logs beside {events.name}; give the folder to have them read"
        elif below := next(events.parent.glob("*/restore.log*"), None):
            yield f"There are restore logs in {below.parent.name}/; give them with {events.name} to have them read"
    elif story.status == "Floating" and not case.shared:
        last = story.events[-1].time
        if last and time.time() - last > _ABANDONED_SECONDS:
            yield "The events stopped in mid-float over a day ago; how it ended may be in opcenter.log (--opcenter-log)"


def _destination(story: Story) -> dict[str, str]:
    where = story.floats[-1].destination() if story.floats else (None, None)
    return {"instance": " in ".join(filter(None, where))} if where[0] else {}


def _traits(story: Story, attempts: Attempts) -> Iterator[tuple[str, str]]:
    yield from (("restored on", run.host) for run in attempts.runs if run.host)
    if not story.floats:
        return
    last = story.floats[-1]
    type_, zone = last.destination()
    if type_:
        yield from (("were floating to", type_), ("were floating to", type_.partition(".")[0] + ".*"))
    if zone:
        yield "were floating into", zone
    if last.target:
        yield "were floating to", last.target
    if last.trigger:
        yield "floated for a", last.trigger
