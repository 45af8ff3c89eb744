"""The source for `float:ID` and `float:`, which reads jobs through the user's own `float` command.

Much of that command is undocumented. So logs are asked for by their usual names, and `log ls` only adds to those.
"""

import filecmp
import os
import re
from collections.abc import Container, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from logtui.model import Outcome, Unread
from logtui.sources.mirror import ListedJob
from logtui.sources.programs import Program, ProgramFailedError
from logtui.sources.scheduler import JobEnd, JobQuery, SchedulerMirror
from logtui.support import formatting
from logtui.support.errors import LogtuiError
from logtui.systems.mmcloud.records import SHOW, end_of, outcome_of_record, without_submit_line
from logtui.text.timestamps import epoch_seconds
from logtui.verdict.facts import Finality
from logtui.verdict.records import Record

_RECORD_FILE = "float-show"
_EVENTS = "job.events"
_OUTPUT = {"stdout": "stdout.autosave", "stderr": "stderr.autosave"}
"""The fields of `show` that name the job's output, with the usual names."""
_LOG_NAME = re.compile(r"(?<![\w./-])\w[\w.-]{0,100}?\.(?:log|events|autosave|out|err)(?:\.\d{1,7}){0,2}(?![\w./-])")
_PLAIN_NAME = re.compile(r"\w[\w.-]{0,200}")
_ERROR_LINE = re.compile(rb"Error: .{1,400}?(?P<code>\(code: \d+\)\.?)?\s*")
"""The whole output of a `float` that fails with status 0. A job's own output may look so, but has no code."""
_ERROR_LINE_BYTES = 512
_NO_SUCH_LOG = re.compile(r"(?i)no such (?:log|file)|not found|not exist|n't exist|cannot find")
_EMPTY = "it is empty"
_USUAL_RESTORES = 3
_MOST_LOGS = 200
_PARALLEL_CALLS = 4
_BUSY_SECONDS = 60
"""How long after its events last changed all of a job's logs are fetched, and not just its events and output."""
_LOGIN_REMEDY = "if your session has expired, run `float login`"


@dataclass
class _FetchedJob:
    """What is remembered of a job from one fetch to the next."""

    id: str
    folder: Path
    end: JobEnd | None = None
    """What its record last said of its end, or None if that has not been fetched."""
    is_too_old: bool = False
    events_changed_at: float = 0.0
    listed_logs: Sequence[str] = ()
    drafts: dict[str, Path] = field(default_factory=dict)
    """The new copies from the present fetch, by name. They replace the old ones together."""
    refusals: dict[str, str] = field(default_factory=dict)
    """For each name that the present fetch has asked for, why it was not given, or "" if it was."""


class FloatMirror(SchedulerMirror):
    """A folder for each job, with its logs and the output of `float show`."""

    poll_seconds = 3.0
    last_words_seconds = Finality.REASON_IS_DUE.value

    def __init__(self, query: JobQuery) -> None:
        super().__init__(query)
        if query.job_id and not re.fullmatch(r"[0-9A-Za-z]{1,64}", query.job_id):
            raise LogtuiError(f"{self.shown_path}: a job's id is 21 letters and digits; `float list` shows them")
        self._float = Program.named("float", query.settings)
        self._fetched: dict[str, _FetchedJob] = {}

    def disconnect(self) -> None:
        self._float.close()

    def fetch(self) -> bool:
        listed = self._list() if self.lists_jobs else {self.query.job_id: None}
        jobs = [self._fetched.setdefault(job_id, _FetchedJob(job_id, self.folder / job_id)) for job_id in listed]
        due = [job for job in jobs if not (job.is_too_old or self.is_job_over(job.id))]
        changes = []
        pool = ThreadPoolExecutor(_PARALLEL_CALLS)
        try:
            for has_changed in pool.map(lambda job: self._fetch_job(job, listed[job.id]), due):
                changes.append(has_changed)
                self.show_progress(f"fetching job {len(changes):,} of {len(due):,}")
        except LogtuiError:
            pool.shutdown(cancel_futures=True)  # the next fetch must not meet this one's threads
            raise
        finally:
            pool.shutdown(wait=False, cancel_futures=True)
        self.jobs = tuple(ListedJob(job.id, job.folder) for job in self._fetched.values() if job.end)
        self.note_ends(job.end for job in due if job.end)
        return any(changes)

    def _list(self) -> dict[str, Record | None]:
        self.show_progress("listing jobs")
        try:
            output = self._float.output("list", "--format", "json")
        except ProgramFailedError as error:
            raise LogtuiError(f"{error}; {_LOGIN_REMEDY}") from None
        records = SHOW.parse_records(output.split("\n"))
        if not records and output.strip() not in ("No jobs", "[]", "null", ""):
            raise self._unreadable("list", output)
        return {record.job_id: record for record in records if not self._is_too_old(record)}

    def _is_too_old(self, record: Record) -> bool:
        ended = end_of(record) or epoch_seconds(record.fields.get("lastUpdate", ""), is_utc=True)
        return self.lists_jobs and outcome_of_record(record).is_final and (ended or self.query.since) < self.query.since

    def _fetch_job(self, job: _FetchedJob, listed: Record | None) -> bool:
        """Fetch a job's status and then its logs, which are thus at least as new. Say whether either has changed."""
        shown, record = self._show(job, listed)
        if self._is_too_old(record):
            job.is_too_old = True
            return False
        end = JobEnd(job.id, outcome_of_record(record).is_final, end_of(record))
        job.drafts, job.refusals = {}, {}
        self._fetch_events(job)
        if end != job.end or _EVENTS in job.drafts:
            job.events_changed_at = self.clock.monotonic()
        output = [record.fields.get(field_name) or usual_name for field_name, usual_name in _OUTPUT.items()]
        for name in output:
            self._fetch_log(job, name)
        if self.clock.monotonic() - job.events_changed_at < _BUSY_SECONDS:
            self._fetch_restore_logs(job)
            job.listed_logs = self._listed_logs(job)
            for name in ["dump.log", *job.listed_logs]:
                self._fetch_log(job, name)
        self._note_refusals(job, [_EVENTS, *output] if outcome_of_record(record) is Outcome.SUCCEEDED else job.refusals)
        has_changed = bool(job.drafts) or end != job.end
        self._publish(job)
        self.write(job.folder / _RECORD_FILE, without_submit_line(shown).encode(errors="replace"))
        job.end = end
        return has_changed

    def _show(self, job: _FetchedJob, listed: Record | None) -> tuple[str, Record]:
        """What `show` prints of a job, and the record in that. If it fails, the `listed` record stands in."""
        try:
            output = self._float.output("show", "-j", job.id)
            if records := SHOW.parse_records(output.split("\n")):
                return output, records[-1]
            failure = self._unreadable("show", output)
        except ProgramFailedError as error:
            failure = LogtuiError(f"{error}; check the id with `float list`, or, {_LOGIN_REMEDY}")
        if listed is None:
            raise failure
        return f"id: {job.id}\nstatus: {listed.state}\n", listed

    def _unreadable(self, subcommand: str, output: str) -> LogtuiError:
        words = formatting.shorten(self._float.without_secrets(output.strip().partition("\n")[0]), 200) or "nothing"
        return LogtuiError(f"`float {subcommand}` gave no job's status, and printed: {words}; {_LOGIN_REMEDY}")

    def _fetch_events(self, job: _FetchedJob) -> None:
        """Fetch the events. If they are refused though they were given before, it is `float` that has failed."""
        refusal = self._fetch_log(job, _EVENTS)
        if refusal and (job.folder / _EVENTS).exists():
            raise LogtuiError(f"{refusal}; {_LOGIN_REMEDY}")

    def _note_refusals(self, job: _FetchedJob, needed: Container[str]) -> None:
        """Note each refused log that is known to exist, or that is `needed` and was not said to be missing."""
        for name, refusal in job.refusals.items():
            exists = name in job.listed_logs or (job.folder / name).exists()
            may_exist = name in needed and not _NO_SUCH_LOG.search(refusal)
            note = f"{name} could not be fetched ({refusal})"
            if refusal not in ("", _EMPTY) and (exists or may_exist):
                self.set_problem(job.folder / name, Unread(note))
            else:
                self.set_problem(job.folder / name, note if refusal and name == _EVENTS else "")

    def _listed_logs(self, job: _FetchedJob) -> list[str]:
        """Whatever looks like a log's name in the output of `log ls`, whose form is not known."""
        with suppress(ProgramFailedError):
            return _LOG_NAME.findall(self._float.output("log", "-j", job.id, "ls"))[:_MOST_LOGS]
        return []

    def _fetch_restore_logs(self, job: _FetchedJob) -> None:
        """Ask for as many restore logs as the job had restores, and then for more until one is missing."""
        events = job.drafts.get(_EVENTS, job.folder / _EVENTS)
        restores = events.read_bytes().count(b"ready to resume") if events.exists() else _USUAL_RESTORES
        for number in range(_MOST_LOGS):
            if self._fetch_log(job, f"restore.log.{number}") and number + 1 >= restores:
                return

    def _fetch_log(self, job: _FetchedJob, name: str) -> str:
        """Add a log to the job's drafts if it has changed. Return why it could not be fetched, or "" if it could."""
        if not _PLAIN_NAME.fullmatch(name) or name == _RECORD_FILE:
            return "that is not a log's name"
        if name not in job.refusals:
            job.refusals[name] = self._cat(job, name)
        return job.refusals[name]

    def _cat(self, job: _FetchedJob, name: str) -> str:
        copy = job.folder / name
        draft = self.draft_for(copy)
        if not self.lists_jobs:
            self.show_progress(f"fetching {name}")
        try:
            with draft.open("w+b") as file:
                self._float.save(["log", "-j", job.id, "cat", name], file)
                start = os.pread(file.fileno(), _ERROR_LINE_BYTES, 0)
        except ProgramFailedError as error:
            return str(error)
        if (error_line := _ERROR_LINE.fullmatch(start)) and (error_line["code"] or name not in _OUTPUT.values()):
            return start.decode(errors="replace").strip()
        is_unchanged = filecmp.cmp(draft, copy, shallow=False) if copy.exists() else not start
        if is_unchanged:
            draft.unlink()
        else:
            job.drafts[name] = draft
        return "" if start else _EMPTY

    def _publish(self, job: _FetchedJob) -> None:
        drafts = job.drafts
        for name in sorted(drafts, key=lambda name: name == _EVENTS):  # so that an ending comes with its reasons
            os.utime(drafts[name], (0, 0))  # the time of a fetch must not be taken for that of a restore
            os.replace(drafts[name], job.folder / name)
