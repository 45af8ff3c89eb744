"""The `--json` output. docs/json.md is the contract: fields may be added, never changed or removed."""

import re
from collections.abc import Collection, Mapping, Sequence
from typing import TYPE_CHECKING

import orjson

from logtui import __version__
from logtui.fleet.by_value import ValueTally
from logtui.fleet.triage import JobGroup, Triage
from logtui.model import JSON_SCHEMA, Attempt, Cause, Episode, FileSummary, Job, LineRef, Quote
from logtui.next_step import Script
from logtui.reports.cause_history import History
from logtui.support.time_zone import LocalTime, offset_at
from logtui.text.control_characters import UNSAFE
from logtui.text.timestamps import utc_stamp

if TYPE_CHECKING:
    from logtui.incidents.incident import Incident

JsonObject = dict[str, object]

LISTED_JOBS = 100
"""How many of an incident's latest jobs are listed."""
_LISTED_NODES = 100
_NEEDS_ESCAPE = re.compile(r'["\\\0-\x1f\ud800-\udfff]')


def render(triage: Triage, history: History, count_rules: Collection[str], only_attempt: Attempt | None = None) -> str:
    """The analysis of the jobs as JSON. With `only_attempt`, no other attempt is listed."""
    keys = {cause.key for job in triage.jobs for cause in job.grouped_causes}
    gone = [
        {"cause": each.id, "title": each.title, "baseline_count": each.jobs} for each in history.gone(triage.all_jobs)
    ]
    return _dumps(
        {
            "schema": JSON_SCHEMA,
            "jobs": [_job(job, [only_attempt] if only_attempt else job.attempts) for job in triage.jobs],
            "groups": [_group(triage, group, history) for group in triage.groups],
            "counted": [
                {**_group(triage, group, history), "lines": group.counted_lines} for group in triage.counted_groups
            ],
            **({"count_rules": sorted(count_rules)} if count_rules else {}),
            "by": list(map(_tally, triage.tallies)) if triage.by else None,
            "gone": gone if history.baseline else None,
            "incidents": [_incident(incident) for key, incident in history.incidents.items() if key in keys],
            "passed_over": [{"path": each.path, "reason": each.reason} for each in triage.omissions.passed_over],
            "unread": triage.omissions.unread,
            "written_by": f"logtui {__version__}",
        }
    )


def render_incidents(incidents: "Sequence[Incident]") -> str:
    """An incident file's incidents as JSON, with their latest jobs."""
    listed = [{**_incident(incident), "jobs": [job.id for job in incident.jobs]} for incident in incidents]
    return _dumps({"schema": JSON_SCHEMA, "incidents": listed})


def _dumps(analysis: JsonObject) -> str:
    try:
        data = orjson.dumps(analysis, option=orjson.OPT_INDENT_2)
    except orjson.JSONEncodeError:  # rare, and going through every value takes ten times as long as writing them
        data = orjson.dumps(_writable(analysis), option=orjson.OPT_INDENT_2)
    return _escape_unsafe_characters(data.decode())


def _writable(value: object) -> object:
    """The value with what orjson refuses written out: huge numbers, and the bytes of file names that are not UTF-8.

    Such a byte becomes an escaped surrogate, by which Python can still open the file.
    """
    match value:
        case dict():
            return {key.encode(errors="backslashreplace").decode(): _writable(each) for key, each in value.items()}
        case list() | tuple():
            return list(map(_writable, value))
        case str() if not value.isascii():
            return orjson.Fragment(f'"{_NEEDS_ESCAPE.sub(_escaped, value)}"')
        case int() if not isinstance(value, bool):
            return orjson.Fragment(str(value))
        case float():
            return float(value)
    return value


def _escaped(character: re.Match[str]) -> str:
    return f"\\u{ord(character[0]):04x}"


def _escape_unsafe_characters(text: str) -> str:
    """Escape the C1 controls and bidi overrides that JSON allows unescaped, and that a terminal would obey."""
    if text.isascii() and "\x7f" not in text:
        return text
    return UNSAFE.sub(lambda found: found[0] if found[0] == "\n" else _escaped(found), text)


def _job(job: Job, attempts: Sequence[Attempt]) -> JsonObject:
    # A pasted log is named by its title and not its path, because the file holds the other attempts too.
    log_names = {file.log: file.log if file.is_pasted else file.path for file in job.files}
    return {
        "id": job.id,
        "path": job.path,
        "system": job.system,
        "status": job.status,
        "outcome": job.outcome,
        "stalled": job.stalled or None,
        "phase": job.phase.name if job.phase else None,
        "phase_since": _iso_time(job.phase.since) if job.phase else None,
        "started": _iso_time(job.started),
        "seconds": job.seconds,
        "time": _iso_time(job.time),
        "local_time": utc_stamp(job.time + offset_at(job.time)) if isinstance(job.time, LocalTime) else None,
        "cause": _cause(job.cause, job) if job.cause else None,
        "rerun": str(job.rerun) if job.rerun else None,
        "rerun_caveat": (job.rerun and job.rerun.caveat) or None,
        "lead_up": [_quote(quote, job) for quote in job.lead_up],
        "other_causes": [_cause(cause, job) for cause in job.other_causes],
        "suspects": [_cause(suspect, job) for suspect in job.suspects],
        "trouble_seen": job.trouble_seen or None,
        "counted": [{**_cause(lines.first, job), "lines": lines.total} for lines in job.counted],
        "matches": [_quote(quote, job) for quote in job.matches],
        "episodes": [_episode(episode) for episode in job.episodes],
        "attempts": [_attempt(attempt, job, log_names) for attempt in attempts],
        "files": [_file(file) for file in job.files],
        "facts": dict(job.facts),
        "notes": list(map(str, job.notes)),
        "unread": list(map(str, job.unread)),
        "unreadable": job.unreadable,
    }


def _episode(episode: Episode) -> JsonObject:
    return {
        "name": episode.name,
        "story": episode.summary,
        "outcome": episode.outcome,
        "started": _iso_time(episode.time),
        "seconds": episode.seconds,
        "waits": [{"phase": wait.name, "seconds": wait.seconds} for wait in episode.waits],
    }


def _file(file: FileSummary) -> JsonObject:
    return {"path": file.path, "name": file.log, "format": file.format, "lines": file.lines}


def _attempt(attempt: Attempt, job: Job, log_names: Mapping[str, str]) -> JsonObject:
    return {
        "task": attempt.task,
        "episode": None if attempt.episode is None else attempt.episode + 1,
        "number": attempt.number,
        "outcome": attempt.outcome,
        "started": _iso_time(attempt.time),
        "seconds": attempt.seconds,
        "machine": attempt.machine or None,
        "log": log_names.get(attempt.log.log, attempt.log.log) if attempt.log else None,
        "guessed": attempt.guessed,
        "job": attempt.job.id if attempt.job else None,
        "start": _line_ref(attempt.start, job) if attempt.start else None,
        "cause": _cause(attempt.cause, job) if attempt.cause else None,
    }


def _cause(cause: Cause, job: Job) -> JsonObject:
    lines = cause.lines or [cause.place.line]
    return {
        "id": cause.id,
        "title": cause.title,
        "detail": cause.detail or None,
        "advice": cause.advice or None,
        "script": _script(cause.script, job) if cause.script else None,
        "note": cause.note or None,
        "link": cause.link or None,
        "owner": cause.owner,
        "retry_helps": cause.retry_helps,
        "confidence": cause.confidence,
        "reasons": cause.reasons,
        **_line_ref(cause.place, job),
        "first_line": job.number_shown(cause.place._replace(line=lines[0])),
        "last_line": job.number_shown(cause.place._replace(line=lines[-1])),
        "text": cause.text,
        "chain": [_quote(quote, job) for quote in cause.chain],
    }


def _script(script: Script, job: Job) -> JsonObject:
    return {**_line_ref(LineRef(script.log, script.line), job), "text": "\n".join(script.lines)}


def _quote(quote: Quote, job: Job) -> JsonObject:
    return {**_line_ref(quote.place, job), "text": quote.text}


def _line_ref(line_ref: LineRef, job: Job) -> JsonObject:
    file = job.files_by_log.get(line_ref.log)
    return {"file": file.path if file else line_ref.log, "line": job.number_shown(line_ref)}


def _group(triage: Triage, group: JobGroup, history: History) -> JsonObject:
    assert group.cause
    before = history.baseline.jobs_with(group.cause) if history.baseline else None
    return {
        "id": group.cause.key,
        "cause": group.cause.id,
        "title": group.title,
        "owner": group.cause.owner,
        "codes": [code for code, _ in group.codes.most_common()],
        "new": None if before is None else before == 0,
        "baseline_count": before,
        "first_seen": _iso_time(group.times[0] if group.times else None),
        "last_seen": _iso_time(group.times[-1] if group.times else None),
        "hours_lost": _hours(sum(group.losses)) if group.losses else None,
        "in_common": triage.in_common(group),
        "jobs": [job.id for job in group.jobs],
    }


def _tally(tally: ValueTally) -> JsonObject:
    cause, _ = tally.commonest_cause or (None, 0)
    return {
        "value": tally.value or None,
        "jobs": len(tally.stays),
        "failed": tally.failed,
        "cause": cause.key if cause else None,
        "hours_lost": _hours(tally.lost_seconds) if tally.lost_seconds or not tally.failed else None,
        "stands_out": tally.warning or None,
        "ids": [stay.job.id for stay in tally.stays],
    }


def _hours(seconds: float) -> float:
    return round(seconds / 3600, 3)


def _incident(incident: "Incident") -> JsonObject:
    return {
        "id": incident.key,
        "cause": incident.cause_id,
        "title": incident.title,
        "status": incident.status,
        "count": incident.count,
        "first_seen": _iso_time(incident.first_seen),
        "last_seen": _iso_time(incident.last_seen),
        "solved_as_of": _iso_time(incident.solved_as_of),
        "note": incident.notes[-1].text if incident.notes else None,
        "notes": [{"time": _iso_time(note.time), "text": note.text} for note in incident.notes],
        "owner": incident.owner,
        "advice": incident.advice or None,
        "counted": incident.is_counted,
        "example": {"job": incident.example_job, "lines": incident.example},
        "nodes": dict(incident.nodes[:_LISTED_NODES]),
    }


def _iso_time(seconds: float | None) -> str | None:
    return None if seconds is None else f"{utc_stamp(seconds)}Z"
