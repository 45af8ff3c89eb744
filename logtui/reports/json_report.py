"""`--json`. docs/json.md is the contract: fields may be added, never changed or removed."""

import json
from collections.abc import Sequence
from datetime import UTC, datetime

import orjson

from logtui.jobs.triage import JobGroup, Triage
from logtui.model import Attempt, Cause, Job, LineRef
from logtui.text.control_characters import UNSAFE

SCHEMA = 1
Json = dict[str, object]


def render(jobs: Sequence[Job], only: Attempt | None = None) -> str:
    triage = Triage(jobs)
    document = {
        "schema": SCHEMA,
        "jobs": [_job(job, [only] if only else job.attempts) for job in jobs],
        "groups": [_group(triage, group) for group in triage.groups],
    }
    try:
        text = orjson.dumps(document, option=orjson.OPT_INDENT_2).decode()
    except orjson.JSONEncodeError:  # a file name that is not UTF-8; escaped, Python can still open it
        return json.dumps(document, indent=2)
    # JSON lets C1 controls and bidi overrides stand raw, and a terminal would obey them.
    if text.isascii() and "\x7f" not in text:
        return text
    return UNSAFE.sub(lambda found: found[0] if found[0] == "\n" else f"\\u{ord(found[0]):04x}", text)


def _job(job: Job, attempts: Sequence[Attempt]) -> Json:
    paths = {file.log: file.path for file in job.files}
    # A pasted log is known by its title: the file holds the other attempts too.
    logs = {file.log: file.log if file.is_pasted else file.path for file in job.files}
    return {
        "id": job.id,
        "path": job.path,
        "system": job.system,
        "status": job.status,
        "outcome": job.outcome,
        "time": _time(job.time),
        "cause": job.cause and _cause(job.cause, paths),
        "other_causes": [_cause(cause, paths) for cause in job.other_causes],
        "episodes": [{"name": e.name, "story": e.story, "outcome": e.outcome} for e in job.episodes],
        "attempts": [_attempt(attempt, paths, logs) for attempt in attempts],
        "files": [{"path": f.path, "name": f.log, "format": f.format, "lines": f.lines} for f in job.files],
        "facts": dict(job.facts),
        "notes": job.notes,
        "unreadable": job.unreadable,
    }


def _attempt(attempt: Attempt, paths: dict[str, str], logs: dict[str, str]) -> Json:
    return {
        "task": attempt.task,
        "episode": None if attempt.episode is None else attempt.episode + 1,
        "number": attempt.number,
        "outcome": attempt.outcome,
        "log": attempt.log and logs.get(attempt.log.log, attempt.log.log),
        "guessed": attempt.guessed,
        "start": attempt.start and _place(attempt.start, paths),
        "cause": attempt.cause and _cause(attempt.cause, paths),
    }


def _cause(cause: Cause, paths: dict[str, str]) -> Json:
    return {
        "id": cause.id,
        "title": cause.title,
        "detail": cause.detail or None,
        "advice": cause.advice or None,
        "owner": cause.owner,
        "retry_helps": cause.retry_helps,
        **_place(cause.place, paths),
        "text": cause.text,
        "chain": [{**_place(place, paths), "text": text} for place, text in cause.chain],
    }


def _place(place: LineRef, paths: dict[str, str]) -> Json:
    return {"file": paths.get(place.log, place.log), "line": place.line}


def _group(triage: Triage, group: JobGroup) -> Json:
    assert group.cause
    return {
        "cause": group.cause.id,
        "title": group.title,
        "owner": group.cause.owner,
        "first_seen": _time(group.times[0] if group.times else None),
        "last_seen": _time(group.times[-1] if group.times else None),
        "in_common": triage.in_common(group),
        "jobs": [job.id for job in group.jobs],
    }


def _time(seconds: float | None) -> str | None:
    return None if seconds is None else datetime.fromtimestamp(seconds, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
