"""Reading and diagnosing one job. A finished job is read in the same way as a live one, with a single poll."""

import math
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from types import MappingProxyType
from typing import Self

from logtui.discovery.location import JobLocation
from logtui.discovery.membership import diagnose
from logtui.discovery.omissions import Omissions
from logtui.jobs.endings import has_source_ended
from logtui.jobs.files import JobFiles
from logtui.jobs.links import JobLinks
from logtui.jobs.log_file import LogFile
from logtui.jobs.newest_output import with_newest_output
from logtui.jobs.open_logs import OpenLogs
from logtui.jobs.provisional import ProvisionalCause, is_long, provisional_causes, with_provisional_cause
from logtui.jobs.selection import with_task_logs
from logtui.jobs.shared_logs import SharedLogs
from logtui.jobs.snapshot import JobSnapshot
from logtui.jobs.stalls import as_of, clock_lag, with_silence
from logtui.logs.found_log import FoundLog
from logtui.logs.log_format import PROSE
from logtui.logs.scanned_log import ScannedLog
from logtui.model import NO_END_SILENCE_SECONDS, Job, LogRange, Outcome, Quote, Unread
from logtui.sources.open_files import kept_open
from logtui.support.clock import SYSTEM_CLOCK, Clock
from logtui.systems.registry import FALLBACK
from logtui.text.line_index import LineIndex
from logtui.verdict.explain import counted_lines, lines_above
from logtui.verdict.facts import Finality
from logtui.verdict.inputs import DiagnosisInput, Links

_DIAGNOSIS_INTERVAL_FACTOR = 5
"""While a long log is being read, the next diagnosis waits until this many times the last one's duration has passed."""
_FOLDER_SECONDS = 30
"""How often a run's failed tasks are examined again, as their folders may appear with no word in any log."""


class JobReader:
    """The reader of one job: `poll` finds what has changed on disk, and `advance` reads and diagnoses it.

    It belongs to one thread. Others may read only `location` and `snapshot`, which each `advance` replaces.
    """

    def __init__(
        self,
        location: JobLocation,
        shared_logs: SharedLogs,
        *,
        live: bool = False,
        has_grown: bool = False,
        lists_every_attempt: bool = False,
        omissions: Callable[[], Omissions] = Omissions,
        clock: Clock = SYSTEM_CLOCK,
    ) -> None:
        """`has_grown` says that the job's files have changed since an earlier reader read them.

        With `lists_every_attempt`, the job's attempts include those of tasks that never failed, of which there may be
        millions. A job that is shown alone has the `omissions` of the search for it among its notes.
        """
        self.location = location
        self.job_files = JobFiles(
            location, shared_logs.rulebook, clock, live=live, lists_every_attempt=lists_every_attempt
        )
        self.job = Job(
            location.job_id or Path(location.shown_path).name, location.shown_path, FALLBACK.name, Outcome.UNKNOWN
        )
        """The latest diagnosis."""
        self.snapshot = JobSnapshot(self.job)
        self._shared_logs = shared_logs
        self.logs = OpenLogs(location, self.job_files, shared_logs, is_live=live)
        self._has_grown = has_grown
        self._clock = clock
        self._opened_at = self._folders_sought_at = clock.monotonic()
        self._is_followed = True
        self.changes_at = math.inf
        """The time, by `Clock.monotonic`, from which silence alone will change the verdict."""
        self._omissions = omissions
        self._omission_notes: tuple[object, list[str]] = None, []
        self._has_verdict = False
        self._provisional_steps: Iterator[ProvisionalCause | None] | None = None
        """The search for a provisional cause, which precedes the scan of long logs. None if it is over or unwanted."""
        if live and not location.is_stream:  # what a pipe has brought so far is not its end
            self._provisional_steps = provisional_causes(self.new_input, self.logs)
        self._provisional: ProvisionalCause | None = None
        self._caches: dict[LineIndex, dict[object, object]] = {}
        """Each log's cache, in which a system keeps results from one diagnosis to the next."""
        self._diagnosed_logs: dict[str, ScannedLog] = {}
        """The logs that the latest diagnosis was made from, under the names that it cites."""
        self._diagnosed_state: object = None
        self._change_count = 0
        """How many polls have found something different."""
        self._next_diagnosis_at = 0.0
        self._deadline = math.inf

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.job_files.close()

    def read(self) -> Job:
        """Read everything that is there now, and return the diagnosis."""
        with kept_open():
            self.poll()
            self.finish()
        return self.job

    def finish(self) -> None:
        """Read all that the last poll found."""
        self._provisional_steps = None
        with kept_open():
            while self.advance(math.inf):
                pass

    def stop_following(self) -> None:
        """Take the job for over and its logs for complete, so that a last line with no newline is read too."""
        self.logs.is_live = self._is_followed = False

    def poll(self) -> None:
        """Check for files that have come, gone or grown, and for new rules."""
        if self.job_files.rulebook is not self._shared_logs.rulebook:
            self.job_files.use_rulebook(self._shared_logs.rulebook)
            self._caches, self._has_verdict = {}, False
        if self.job_files.refresh():
            self._change_count += 1
        now = self._clock.monotonic()
        has_failed_tasks = any(attempt.task for attempt in self.job.notable_attempts[:1])
        if has_failed_tasks and not self.job.outcome.is_final and now > self._folders_sought_at + _FOLDER_SECONDS:
            self._folders_sought_at = now
            self._change_count += 1
        if self.changes_at < math.inf and self._is_taken_for_over(self.changes_at):
            self._change_count += 1
        self.logs.poll_shared()
        self.job = self._as_of_now(self.job)

    def advance(self, seconds: float) -> bool:
        """Read for about this long, publish a snapshot, and say whether there is more to do."""
        self._deadline = time.monotonic() + seconds
        self.logs.open_requested()
        is_done = self._read_and_diagnose()
        if self._provisional_steps and self._seek_provisional_cause(self._provisional_steps):
            self._provisional_steps = None
            is_done = self._read_and_diagnose()
        if is_done:
            self._has_verdict, self._provisional = True, None
            is_done = all(self._repeat(partial(self.logs.read_block, log)) for log in self.logs.requested_shared)
        self.snapshot = self._take_snapshot()
        return not is_done

    def new_input(self) -> DiagnosisInput:
        """The job's files as they now are, in the form that its system is given them."""
        return self._diagnosis_input(JobLinks(self.location, self.job_files, self._diagnosis_input))

    def log_files(self) -> tuple[LogFile, ...]:
        return self.logs.log_files(self.job)

    def logs_to_search(self) -> Iterator[LogFile]:
        return with_task_logs(self.location, self.job, self.log_files())

    @property
    def _known_id(self) -> str:
        """The job's id, if its source, a record or the paste that it is in gives one."""
        pasted_ids = (file.pasted_job.id for file in self.job_files.files.values())
        return self.location.job_id or next(filter(None, pasted_ids), "")

    @property
    def _is_alive(self) -> bool:
        """Whether the job has been seen to write, or its scheduler is being asked."""
        return self._has_grown or self.job_files.has_been_written or self.location.is_record_current

    @property
    def _is_excerpt(self) -> bool:
        """Whether the job's logs were pasted. Several under their titles may also be what `tail -f` is printing."""
        location = self.location
        if self.job_files.prose or location.was_pasted_in:
            return True
        is_arriving = self._is_alive or any(not source.has_ended() for source in location.sources if source.is_stream)
        return not (is_arriving or location.mirror) and {file.is_pasted for file in self.job_files.own_files} == {True}

    def _take_snapshot(self) -> JobSnapshot:
        logs = self.logs.all()
        # The diagnosed logs come first, so that `name_of` finds a log under the name that the job cites.
        by_name = dict(self._diagnosed_logs)
        for log in logs:
            by_name.setdefault(log.name, log)
        return JobSnapshot(
            self.job,
            MappingProxyType(by_name),
            self._has_verdict,
            bytes_read=sum(map(self.logs.bytes_read, logs)),
            total_bytes=sum(log.index.size for log in logs),
            lines_read=sum(log.index.last for log in logs),
            file_events=self.job_files.file_events,
            rule_files=self.job_files.rulebook.user_paths if self._has_verdict else (),
            provisional=self._provisional,
        )

    def _state(self) -> object:
        """A value that changes whenever a new diagnosis might give another result."""
        progress = [(log, self.logs.bytes_read(log)) for log in self.logs.all()]
        return self._change_count, self._shared_logs.rulebook.notes, self._omissions(), progress

    def _is_taken_for_over(self, silent_until: float) -> bool:
        has_ended = not self._is_followed or has_source_ended(self.location, self.job)
        return has_ended or self._clock.monotonic() >= silent_until

    def _is_diagnosis_due(self, is_all_read: bool) -> bool:
        """Whether to diagnose now: at the start, once all is read, and at intervals once there is a verdict."""
        is_first = self._diagnosed_state is None
        has_waited = self._has_verdict and time.monotonic() > self._next_diagnosis_at
        has_waited = has_waited and not any(log.is_scanning_again for log in self.logs.all())
        return (is_first or is_all_read or has_waited) and self._diagnosed_state != self._state()

    def _read_and_diagnose(self) -> bool:
        """Read until the deadline, diagnose if that is due, and say whether the diagnosis covers all of the logs."""
        is_all_read = self._catch_up_all()
        if self._is_diagnosis_due(is_all_read):
            started = time.monotonic()
            self._diagnose()
            self._next_diagnosis_at = started + _DIAGNOSIS_INTERVAL_FACTOR * (time.monotonic() - started)
            is_all_read = self._catch_up_all()  # the diagnosis may have opened more logs
        return is_all_read and self._diagnosed_state == self._state()

    def _seek_provisional_cause(self, steps: Iterator[ProvisionalCause | None]) -> bool:
        """Take the steps to a provisional cause until the deadline, and say whether they are over."""
        for provisional in steps:
            if provisional is not self._provisional:
                self._provisional = provisional
                files = tuple(self.logs.summaries(self.job))  # the cause may be in a log that has just been linked
                self.job = with_provisional_cause(replace(self.job, files=files), provisional)
            if time.monotonic() > self._deadline:
                return False
        return True

    def _catch_up_all(self) -> bool:
        """Read the open logs in turn until the deadline, and say whether all were read to the end."""
        return all(map(self._catch_up, self.logs.all()))

    def _catch_up(self, log: ScannedLog) -> bool:
        """Read a log until the deadline, and say whether that was all. A long one waits for the provisional cause."""
        read_block = partial(self.logs.read_block, log, scans=self.logs.verdict_needs_scan(log))
        if self._provisional_steps and is_long(log):
            if not log.index.blocks:
                read_block()
            return False
        if not self._repeat(read_block):
            return False
        log.note_arrival(self._change_count if self._has_verdict else 0)
        return True

    def _repeat(self, step: Callable[[], bool]) -> bool:
        """Repeat a step until it returns False or the deadline passes, and say whether it finished."""
        while step():
            if time.monotonic() > self._deadline:
                return False
        return True

    def _open_and_read(self, file: FoundLog) -> ScannedLog | None:
        """A file's log for the diagnosis. If none of it has been read, it is read until the deadline."""
        log = self.job_files.open(file)
        if log and not log.blocks:
            self._catch_up(log)
        return log

    def _diagnose(self) -> None:
        """Have the job's system diagnose what has been read, and make the result `job`."""
        in_use = {log.index for log in self.logs.all()}
        self._caches = {index: cache for index, cache in self._caches.items() if index in in_use}
        job = self._with_prose(diagnose(self.new_input()))
        is_alive, is_open_pipe = self._is_alive, self.logs.is_live and self.location.is_stream
        job = self._as_it_stands(job, is_alive=(is_alive or is_open_pipe) and not job.is_excerpt)
        if self._shared_logs.rulebook.count_rules:
            job = self._with_counted_lines(job)
        # What the diagnosis opened and left unfinished changes the state, and so calls for another.
        self._diagnosed_state = self._state()
        self._diagnosed_logs = {log.name: log for log in reversed(self.logs.all())}  # the first of a name wins
        if not (job.outcome.is_final or job.is_excerpt):
            job = self._with_signs_of_life(job, is_alive=is_alive)
        self.job = self._with_file_details(job)

    def _with_prose(self, job: Job) -> Job:
        """The job with what people wrote about it, if it is from a thread. That may be all that there is of it."""
        file = self.job_files.prose
        if not (file and file.pasted and self._open_and_read(file)):
            return job
        numbered = enumerate(file.pasted.text.split(b"\n"), file.pasted.first_line)
        job = replace(job, prose=LogRange(file.name, only=tuple(number for number, line in numbered if line)))
        return replace(job, status="mentioned") if job.is_only_prose and self._known_id else job

    def _with_signs_of_life(self, job: Job, *, is_alive: bool) -> Job:
        """An unfinished job as it stands now. An archive tells only of the time at which it was made."""
        location, files = self.location, self.job_files.own_files
        is_arriving = not has_source_ended(location, job) if location.is_stream else is_alive
        is_live = is_arriving or (location.has_true_times and job.outcome is Outcome.RUNNING)
        main = self._diagnosed_logs.get(job.main.log) if job.main else None
        is_watched = main and is_alive and main.index.reader.modified > self._shared_logs.opened_at
        lag = clock_lag(main) if main and is_watched and not location.is_record_current else 0
        job = self._as_of_now(replace(job, clock_lag=lag))  # what its silence means depends on its present phase
        job = with_silence(replace(job, is_live=is_live), self.job_files, is_alive=is_alive)
        return self._as_of_now(with_newest_output(job, files))

    def _as_of_now(self, job: Job) -> Job:
        return as_of(job, self._clock.now(), self._shared_logs.usual_waits)

    def _as_it_stands(self, job: Job, *, is_alive: bool) -> Job:
        """The verdict that holds now. A live job whose output merely ends in trouble fails only once it is over."""
        self.changes_at = math.inf
        if job.if_alive is None or not is_alive:
            return replace(job, if_alive=None) if job.if_alive else job
        silent_until = max([self._opened_at, *self.job_files.grew_at.values()]) + NO_END_SILENCE_SECONDS
        if self._is_taken_for_over(silent_until):  # whoever waits for its end need not sit through that silence again
            return replace(job, if_alive=None, settling_seconds=Finality.PROGRAM_ENDED.value)
        self.changes_at = silent_until
        return job.if_alive

    def _with_counted_lines(self, job: Job) -> Job:
        """The job with the lines that the user wants counted. They may be in files that the diagnosis did not need."""
        rulebook = self._shared_logs.rulebook
        for file in self.job_files.own_files:
            if not self.logs.is_open_as_shared(file) and rulebook.rules_for(file.format).counting.rules:
                self._open_and_read(file)
        own_lines = job.lines_in_shared_logs
        own_logs = [*self.job_files.earlier, *self.job_files.logs.values()]
        logs = [(log, own_lines.get(log.name)) for log in own_logs if log.format is not PROSE]
        logs += [(log, own_lines.get(name, ())) for name, log in self.logs.shared.items()]
        return replace(job, counted=counted_lines(logs))

    def _diagnosis_input(self, links: Links) -> DiagnosisInput:
        files = [file for file in self.job_files.own_files if not self.logs.is_open_as_shared(file)]
        # A log of a shared format that is not open as one, such as a pasted log, is read as this job's own copy.
        own_copies = [log for file in files if file.format.is_shared and (log := self._open_and_read(file))]
        return DiagnosisInput(
            path=self.location.named_after,
            files=(),
            open=self._open_and_read,
            shared=[*self.logs.shared.values(), *own_copies],
            earlier=self.job_files.earlier,
            cache_for=lambda log: self._caches.setdefault(log.index, {}),
            state_besides=lambda logs: (self.logs.state_besides(logs), self._folders_sought_at),
            links=links,
            rulebook=self.job_files.rulebook,
            job_id=self._known_id,
            is_record_current=self.location.is_record_current,
            is_excerpt=self._is_excerpt,
        ).with_files(files)

    def _with_file_details(self, job: Job) -> Job:
        """A system's diagnosis, with what only the reader knows: the job's path, its files, and the notes on them."""
        is_unreadable = all(log in self.logs.shared.values() for log in self.logs.all())
        job = replace(job, files=tuple(self.logs.summaries(job)))
        notes = [
            Unread(self.location.problem),
            *self.job_files.notes(),
            *self.logs.shared_notes,
            *self._shared_logs.rulebook.notes,
        ]
        if not is_unreadable:
            notes += job.notes
        notes += self._notes_on_omissions(job)
        return replace(
            job,
            id=self._known_id or job.id,
            path=self.location.shown_path,
            notes=tuple(sorted(dict.fromkeys(filter(None, notes)), key=lambda note: not isinstance(note, Unread))),
            launch_folder=self.location.work_folder or self.location.folder,
            unreadable=is_unreadable,
            lead_up=job.lead_up or self._lines_above_cause(job),
            modified=self.job_files.modified if self.location.has_true_times else None,
        )

    def _notes_on_omissions(self, job: Job) -> list[str]:
        """The notes on what the search left out. They are cached, since there may be thousands of paths."""
        made_from = self._omissions(), len(job.files)
        if made_from != self._omission_notes[0]:
            self._omission_notes = made_from, made_from[0].besides([job]).notes()
        return self._omission_notes[1]

    def _lines_above_cause(self, job: Job) -> tuple[Quote, ...]:
        log = self._diagnosed_logs.get(job.cause.place.log) if job.cause else None
        return tuple(lines_above(log, job.cause.place.line)) if job.cause and log and not log.format.is_shared else ()
