"""One launch of a workflow: how its notices become the events of its jobs, and how it has ended."""

import re
from bisect import bisect_left
from dataclasses import dataclass
from operator import attrgetter

from logtui.logs.findings import CollectorSetting
from logtui.model import Outcome
from logtui.systems.snakemake.notices import Notice, NoticeKind, routine_notice
from logtui.verdict.ledger import TaskAttempt, TaskEvent, TaskLedger, TaskState
from logtui.verdict.task_evidence import REASON_LINES

SCRIPT_SEARCH_LINES = 12
"""How far below a failure's last field its script, or the exception that follows it, may start."""
_LOG_REMARK = re.compile(r" \(check log file\(s\) for error \w+\)$")
_ARRAY_LOG = re.compile(r"(/(?:rule|group)_[^/]+)/[^/]+(/\d+_\d+\.log)$")
"""The log of a task of a Slurm array. The plugin names it in a folder for the wildcards, but has it written above."""
_JOB_NUMBER = re.compile(r"\d[\w.\[\]-]*")


@dataclass(slots=True, eq=False)
class RuleAttempt(TaskAttempt):
    """An attempt at a job, with the notices about it. Its `key` is the job's number."""

    announcement: Notice | None = None
    submission: Notice | None = None
    failure: Notice | None = None
    """The block or the exception that tells of its failure, or else the notice of its restart."""

    @property
    def notices(self) -> list[Notice]:
        return [notice for notice in (self.announcement, self.submission, self.failure) if notice]

    def field(self, name: str) -> str:
        """A field of the first of its notices that has it. Empty if none has."""
        return next((notice.fields[name] for notice in self.notices if name in notice.fields), "")

    @property
    def logs(self) -> list[str]:
        """The paths of its rule's logs, and then of its cluster job's output."""
        lists = (notice.fields.get(name, "") for notice in self.notices for name in ("log", "group_log"))
        return list(dict.fromkeys(path for each in lists if each for path in log_paths(each)))


def job_id_in(text: str) -> str:
    """The id of a cluster job in what a submit command printed, which may have words around it."""
    found = _JOB_NUMBER.search(text) if " " in text else None
    return found[0] if found else text


def log_paths(field: str) -> list[str]:
    """The paths in a block's field `log`."""
    return [_ARRAY_LOG.sub(r"\1\2", path) for path in _LOG_REMARK.sub("", field).split(", ")]


class SnakemakeRun(TaskLedger[RuleAttempt]):
    """What a log says of one launch of a workflow."""

    def __init__(self, setting: CollectorSetting, first_line: int) -> None:
        super().__init__(setting, first_line)
        self.has_start = False
        """Whether the log shows its launch, as an excerpt does not."""
        self.is_planned = False
        """Whether it has listed its jobs, which the copy of Snakemake in a cluster job does not."""
        self.last_work_line = 0
        """The last line that starts, submits or finishes a job."""
        self.exceptions: list[Notice] = []
        self.ending: Notice | None = None
        """The first notice since it last worked that says how it has ended."""
        self.interruption: Notice | None = None
        self.is_closed = False
        self.has_crashed = False
        self.ran_nothing = False
        self.reports_exception_first = False
        """Whether a job's exception stands above its error block, as from version 8, and not below it."""
        self._has_run_copies = False
        self._last_failed: RuleAttempt | None = None
        self._unfinished_by_output: dict[str, str] = {}
        """The number of the first job to have named each output, until it finishes."""

    @property
    def is_over(self) -> bool:
        return self.is_closed or self.ran_nothing or self.ending is not None

    @property
    def is_all_done(self) -> bool:
        """Whether its `ending` says that every job has succeeded."""
        return self.ending is not None and self.ending.kind is NoticeKind.ALL_DONE

    @property
    def is_at_work(self) -> bool:
        """Whether nothing has said that it has ended since it last started or finished a job."""
        return not (self.is_over or self.has_crashed)

    @property
    def has_stopped(self) -> bool:
        """Whether it is over, and no job that it started may still write to the log."""
        return self.is_closed or self.ran_nothing or (self.is_over and not self.under_way())

    @property
    def may_have_ended_a_copy(self) -> bool:
        """Whether its `ending` may be that of a copy of Snakemake that ran one job, which names no log at its end."""
        return self.ending is not None and not self.is_closed and self._has_run_copies

    def exceptions_between(self, first: int, last: int) -> list[Notice]:
        """The exceptions that start from line `first` to line `last`."""
        start, end = (bisect_left(self.exceptions, line, key=attrgetter("line")) for line in (first, last + 1))
        return self.exceptions[start:end]

    def read_routine(self, line: int) -> None:
        if notice := routine_notice(self.parsed_line, line):
            self._see_routine_notice(notice)

    def see(self, notice: Notice) -> None:
        """Take in the run's next notice."""
        self.is_planned |= notice.kind is NoticeKind.PLANNED
        match notice.kind:
            case NoticeKind.SELECTED:
                self.note_selection()
            case NoticeKind.SUBMITTED:
                self._see_routine_notice(notice)
                self.last_work_line = notice.last
            case NoticeKind.STARTED | NoticeKind.FINISHED:
                if "jobid" in notice.fields:
                    self._see_routine_notice(notice)
                    self._go_on(notice.last)
            case _:
                self._see_trouble(notice)
                self.note_trouble(notice.last)

    def see_more_of_start(self, notice: Notice) -> None:
        """Take in that the block with which a job started has gained a field."""
        if latest := self.latest(notice.fields.get("jobid", "")):
            self._update(latest)
            self.last_work_line = notice.last

    def see_more_of_failure(self, notice: Notice) -> None:
        """Take in that the block of the latest failure has gained a field."""
        if self._last_failed:
            self._fail(self._last_failed, notice)

    def note_selection(self) -> None:
        """Note that the run says when it has selected jobs, which only the versions from 8 on do."""
        if not self.reports_exception_first:
            self.reports_exception_first = True
            self.note_change()

    def note_trouble(self, line: int) -> None:
        """Note a line that may bear on a failure, as may those just below it."""
        self.note_change(awaited_line=line + SCRIPT_SEARCH_LINES + REASON_LINES)

    def _see_routine_notice(self, notice: Notice) -> None:
        """Take in that a job has been started, submitted or finished."""
        jobid = notice.fields["jobid"]
        latest = self._current(jobid, notice)
        if notice.kind is NoticeKind.STARTED:
            # In a cluster job, one copy of Snakemake announces the job, and so does the copy that it starts for it.
            attempt = latest if latest and latest.outcome is Outcome.RUNNING else _new_attempt(jobid, notice)
            attempt.announcement = attempt.announcement or notice
            self._update(attempt)
        elif notice.kind is NoticeKind.FINISHED:
            attempt = latest or _new_attempt(jobid, notice)
            self._unfinished_by_output.pop(attempt.field("output"), None)
            self.record(attempt, TaskEvent(TaskState.SUCCEEDED, notice.line, notice.stamp))
        elif latest:
            latest.submission = notice
            self._update(latest, TaskEvent(TaskState.QUEUED, notice.line))

    def _see_trouble(self, notice: Notice) -> None:
        """Take in a notice that is not part of the routine of jobs."""
        jobid = notice.fields.get("jobid", "")
        match notice.kind:
            case NoticeKind.FAILED:
                self._fail(self._attempt_that_failed(jobid, notice), notice)
            case NoticeKind.OUTPUT_MISSING if self.exceptions:
                self.ending = None if self.ending is self.exceptions[-1] else self.ending
                self._fail(self._attempt_that_failed(jobid, self.exceptions[-1]), self.exceptions[-1])
            case NoticeKind.RESTARTED:
                failed = self._current(jobid, notice) or _new_attempt(jobid, notice)
                failed.failure, self.ending = failed.failure or notice, None
                self._update(failed, TaskEvent(TaskState.RETRIED, notice.line))
            case NoticeKind.EXCEPTION:
                self._see_exception(notice)
            case NoticeKind.GAVE_UP if self.ending is None or self.is_all_done:
                self.ending = notice
            # A copy of Snakemake that ran a single job may say the same, while others are under way.
            case NoticeKind.ALL_DONE if notice.fields.get("total") != "1" or len(self.under_way()) < 2:
                self.ending = notice
            case NoticeKind.INTERRUPTED:
                self.interruption = self.interruption or notice
            case NoticeKind.RAN_NOTHING if not any(attempt.ended for attempt in self.attempts):
                self.ran_nothing = True
                self.clear()  # a dry run only says what it would start
            case NoticeKind.CRASHED:
                self.has_crashed = True
            case NoticeKind.CLOSED:
                self.is_closed = True

    def _see_exception(self, notice: Notice) -> None:
        """Take an exception for the run's end, unless it is the bare heading under which a job's own is reported."""
        previous = self.exceptions[-1] if self.exceptions else None
        self.exceptions.append(notice)
        is_a_jobs = "of_job" in notice.fields or (
            previous and "of_job" in previous.fields and previous.line == notice.line - 1
        )
        if not is_a_jobs and (self.ending is None or self.is_all_done):
            self.ending = notice

    def _current(self, jobid: str, notice: Notice) -> RuleAttempt | None:
        """The attempt at a job that a notice is about: the latest or, if that is to be retried, a new one."""
        latest = self.latest(jobid)
        return _new_attempt(jobid, notice) if latest and latest.is_retried else latest

    def _attempt_that_failed(self, jobid: str, notice: Notice) -> RuleAttempt:
        """The attempt that a failure is of. A copy of Snakemake that runs one job calls it job 0, whatever it is."""
        rule, latest = notice.fields.get("rule"), self._current(jobid, notice)
        if latest and (jobid != "0" or rule in (None, latest.field("rule"))):
            return latest
        if jobid in ("0", ""):
            self._has_run_copies |= jobid == "0" and bool(self.under_way())
            running = sorted(self.under_way(), key=attrgetter("first_line"))  # this also reads their outputs
            same_rule = (each.key for each in running if each.is_retried or each.field("rule") in (rule, ""))
            number = self._unfinished_by_output.get(notice.fields.get("output", "")) or next(same_rule, "")
            if found := self._current(number, notice):
                return found
        return _new_attempt(jobid or str(rule), notice)

    def _fail(self, attempt: RuleAttempt, notice: Notice) -> None:
        """Mark an attempt as failed, unless it was interrupted. Of two reports of one failure, the first counts."""
        self._last_failed = attempt
        if attempt.failure:
            for name, value in notice.fields.items():
                attempt.failure.fields.setdefault(name, value)
        elif not self.interruption:
            attempt.failure = notice
            stamp = notice.stamp if notice.is_block else ""  # an exception has none of its own
            attempt.take(TaskEvent(TaskState.FAILED, notice.line, stamp))
        self._update(attempt)

    def _update(self, attempt: RuleAttempt, *events: TaskEvent) -> None:
        """Record an attempt with what its notices now say of it."""
        fields = {name: value for notice in reversed(attempt.notices) for name, value in notice.fields.items()}
        if attempt.announcement or attempt.failure:
            rule = fields.get("rule", f"of jobid {attempt.key}")
            attempt.name = f"{rule} ({fields['wildcards']})" if "wildcards" in fields else rule
        attempt.job_id = job_id_in(
            fields.get("external") or fields.get("external_jobid") or fields.get("cluster_jobid", "")
        )
        if start := attempt.announcement:
            attempt.take(TaskEvent(TaskState.STARTED, start.line, start.stamp, resources=fields.get("resources", "")))
        if "output" in fields and attempt.outcome is not Outcome.SUCCEEDED:
            self._unfinished_by_output.setdefault(fields["output"], attempt.key)
        self.record(attempt, *events)

    def _go_on(self, line: int) -> None:
        """Note that the run is at work, so that what looked like its end came from a copy of Snakemake within it."""
        if self.ending:
            self.note_change()
        self.ending, self.last_work_line = None, line
        self.is_closed = self.has_crashed = False


def _new_attempt(jobid: str, notice: Notice) -> RuleAttempt:
    return RuleAttempt(f"jobid {jobid}", jobid, first_line=notice.line)
