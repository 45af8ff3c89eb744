"""The runs in a log, and the tries of their jobs, worked out from the log's events."""

import re
from bisect import bisect_left
from dataclasses import dataclass, field
from operator import attrgetter

from logtui.logs.findings import CollectorSetting
from logtui.model import Outcome
from logtui.systems.snakemake.events import Event, EventKind
from logtui.verdict.kept_tries import KeptTries

_LOG_REMARK = re.compile(r" \(check log file\(s\) for error \w+\)$")
_JOB_NUMBER = re.compile(r"\d[\w.\[\]-]*")


@dataclass(slots=True, eq=False)
class RuleTry:
    """One try of one job."""

    jobid: str
    start: Event | None
    submission: Event | None = None
    failure: Event | None = None
    """The block or the exception that tells of its failure, or else the notice of its restart."""
    outcome: Outcome = Outcome.RUNNING
    is_restarted: bool = False

    def field(self, name: str) -> str:
        """A field of the first of its events that has it. Empty if none has."""
        return next((event.fields[name] for event in self._events if name in event.fields), "")

    @property
    def task(self) -> str:
        return _task(self.jobid)

    @property
    def first_line(self) -> int:
        """The line of its first event, or 0 if it has none yet."""
        return next((event.line for event in self._events), 0)

    @property
    def is_under_way(self) -> bool:
        return self.outcome is Outcome.RUNNING

    @property
    def name(self) -> str:
        """Its rule and wildcards, such as `align (sample=S1)`. Empty until it has started or failed."""
        if not (self.start or self.failure):
            return ""
        rule, wildcards = self.field("rule") or f"of jobid {self.jobid}", self.field("wildcards")
        return f"{rule} ({wildcards})" if wildcards else rule

    @property
    def external_id(self) -> str:
        """The id of the cluster job that it ran as."""
        return job_id_in(self.field("external") or self.field("external_jobid") or self.field("cluster_jobid"))

    @property
    def logs(self) -> list[str]:
        """The paths of its rule's logs, and then of its cluster job's output."""
        lists = (event.fields.get(name, "") for event in self._events for name in ("log", "group_log"))
        return list(dict.fromkeys(path for each in lists if each for path in log_paths(each)))

    @property
    def lines(self) -> tuple[int, ...]:
        """The lines of its events, the latest event's first."""
        return tuple(line for event in reversed(self._events) for line in range(event.line, event.last + 1))

    @property
    def _events(self) -> list[Event]:
        return [event for event in (self.start, self.submission, self.failure) if event]


def job_id_in(text: str) -> str:
    """The id of a cluster job in what a submit command printed, which may have words around it."""
    found = _JOB_NUMBER.search(text) if " " in text else None
    return found[0] if found else text


def log_paths(field: str) -> list[str]:
    """The paths in a block's field `log`."""
    return _LOG_REMARK.sub("", field).split(", ")


@dataclass(eq=False)
class Run:
    """One launch of a workflow."""

    first_line: int
    tries: KeptTries[RuleTry]
    has_start: bool = False
    """Whether the log shows its launch, as an excerpt does not."""
    exceptions: list[Event] = field(default_factory=list)
    ending: Event | None = None
    """The first event since it last worked that says how it has ended."""
    interruption: Event | None = None
    is_closed: bool = False
    has_crashed: bool = False
    ran_nothing: bool = False
    reports_exception_first: bool = False
    """Whether a job's exception stands above its error block, as from version 8, and not below it."""
    _last_work: Event | None = None
    _last_failed: RuleTry | None = None

    @property
    def last_work_line(self) -> int:
        """The last line that starts or finishes a job, or 0."""
        return self._last_work.last if self._last_work else 0

    @property
    def is_over(self) -> bool:
        return self.is_closed or self.ran_nothing or self.ending is not None

    @property
    def has_stopped(self) -> bool:
        """Whether it is over, and no job that it started may still write to the log."""
        return self.is_closed or self.ran_nothing or (self.is_over and not self.tries_under_way())

    def tries_under_way(self) -> list[RuleTry]:
        return list(self.tries.under_way.values())

    def exceptions_between(self, first: int, last: int) -> list[Event]:
        """The exceptions that start from line `first` to line `last`."""
        start, end = (bisect_left(self.exceptions, line, key=attrgetter("line")) for line in (first, last + 1))
        return self.exceptions[start:end]

    def see(self, event: Event) -> None:
        """Take in the run's next event."""
        jobid = event.fields.get("jobid", "")
        match event.kind:
            case EventKind.STARTED if jobid:
                self._see_start(jobid, event)
            case EventKind.SUBMITTED if submitted := self._latest(jobid):
                submitted.submission = event
                self.tries.put(submitted)
            case EventKind.FINISHED:
                finished = self._latest(jobid) or self._add_try(jobid, None)
                finished.outcome = Outcome.SUCCEEDED
                self.tries.put(finished)
                self._go_on(event)
            case EventKind.FAILED:
                self._fail(self._try_that_failed(jobid, event), event)
            case EventKind.OUTPUT_MISSING if self.exceptions:
                self.ending = None if self.ending is self.exceptions[-1] else self.ending
                self._fail(self._try_that_failed(jobid, self.exceptions[-1]), self.exceptions[-1])
            case EventKind.RESTARTED:
                self._see_restart(jobid, event)
            case _:
                self._see_run_event(event)

    def see_more_of_start(self, event: Event) -> None:
        """Take in that the block with which a job started has gained a field."""
        if latest := self._latest(event.fields.get("jobid", "")):
            self.tries.put(latest)

    def see_more_of_failure(self, event: Event) -> None:
        """Take in that the block of the latest failure has gained a field."""
        if self._last_failed:
            self._fail(self._last_failed, event)

    def _latest(self, jobid: str) -> RuleTry | None:
        return self.tries.latest(_task(jobid))

    def _see_run_event(self, event: Event) -> None:
        match event.kind:
            case EventKind.EXCEPTION:
                self._see_exception(event)
            case EventKind.GAVE_UP if not (self.ending and self.ending.kind is not EventKind.ALL_DONE):
                self.ending = event
            # A copy of Snakemake that ran a single job may say the same, while others are under way.
            case EventKind.ALL_DONE if event.fields.get("total") != "1" or len(self.tries_under_way()) < 2:
                self.ending = event
            case EventKind.INTERRUPTED:
                self.interruption = self.interruption or event
            case EventKind.RAN_NOTHING if all(each.outcome is Outcome.RUNNING for each in self.tries):
                self.ran_nothing = True
            case EventKind.SELECTED:
                self.reports_exception_first = True
            case EventKind.CRASHED:
                self.has_crashed = True
            case EventKind.CLOSED:
                self.is_closed = True

    def _see_exception(self, event: Event) -> None:
        """Take an exception for the run's end, unless it is the bare heading under which a job's own is reported."""
        previous = self.exceptions[-1] if self.exceptions else None
        self.exceptions.append(event)
        is_a_jobs = "of_job" in event.fields or (
            previous and "of_job" in previous.fields and previous.line == event.line - 1
        )
        if not is_a_jobs and not (self.ending and self.ending.kind is not EventKind.ALL_DONE):
            self.ending = event

    def _see_start(self, jobid: str, event: Event) -> None:
        latest = self._latest(jobid)
        # In a cluster job, one copy of Snakemake announces the job, and so does the copy that it starts for it.
        if latest is None or latest.outcome is not Outcome.RUNNING:
            self._add_try(jobid, event)
        elif latest.start is None:
            latest.start = event
            self.tries.put(latest)
        self._go_on(event)

    def _see_restart(self, jobid: str, event: Event) -> None:
        failed = self._latest(jobid) or self._add_try(jobid, None)
        failed.outcome, failed.failure, failed.is_restarted = Outcome.FAILED, failed.failure or event, True
        self.tries.put(failed)
        self._add_try(jobid, None)
        self.ending = None

    def _try_that_failed(self, jobid: str, event: Event) -> RuleTry:
        """The try that a failure is of. A copy of Snakemake that runs one job calls it job 0, whatever its number."""
        rule, latest = event.fields.get("rule"), self._latest(jobid)
        if latest and (jobid != "0" or rule in (None, latest.field("rule"))):
            return latest
        if jobid in ("0", ""):
            unfinished = [each for each in self.tries.latest_of_each() if each.outcome is not Outcome.SUCCEEDED]
            same_output = (each for each in unfinished if each.field("output") == event.fields.get("output"))
            same_rule = (each for each in self.tries_under_way() if each.field("rule") in (rule, ""))
            if found := next(same_output, None) or next(same_rule, None):
                return found
        return self._add_try(jobid or str(rule), None)

    def _fail(self, task_try: RuleTry, event: Event) -> None:
        """Mark a try as failed, unless it was interrupted. A failure may be reported twice, and the first counts."""
        self._last_failed = task_try
        if task_try.failure:
            for name, value in event.fields.items():
                task_try.failure.fields.setdefault(name, value)
        elif not self.interruption:
            task_try.outcome, task_try.failure = Outcome.FAILED, event
        self.tries.put(task_try)

    def _go_on(self, event: Event) -> None:
        """Note that the run is at work, so that what looked like its end came from a copy of Snakemake within it."""
        self.ending, self._last_work = None, event
        self.is_closed = self.has_crashed = False

    def _add_try(self, jobid: str, start: Event | None) -> RuleTry:
        task_try = RuleTry(jobid, start)
        self.tries.put(task_try)
        return task_try


class RunSplitter:
    """The runs that have written to a log, each of which is given its own events."""

    def __init__(self, setting: CollectorSetting) -> None:
        self._keeps_every_try = setting.keeps_every_try
        self.runs = [self._new_run(setting.first_line)]
        """Oldest first. There is at least one."""
        self._launch: Event | None = None
        """A launch in the middle of a run. It is that of a copy of Snakemake, unless it goes on to plan a run."""

    def see(self, event: Event) -> None:
        run = self.runs[-1]
        if event.kind is EventKind.LAUNCHED:
            self._launch = event
        elif event.kind in (EventKind.STARTED, EventKind.FINISHED, EventKind.FAILED):
            self._launch = None
        if self._launch and not (run.tries.count or run.is_over):
            run.has_start, self._launch = True, None
        elif self._launch and (run.has_stopped or event.kind in (EventKind.PLANNED, EventKind.RAN_NOTHING)):
            run = self._new_run(self._launch.line)
            run.has_start, self._launch = True, None
            self.runs.append(run)
        run.see(event)

    def _new_run(self, first_line: int) -> Run:
        return Run(first_line, KeptTries(keeps_all=self._keeps_every_try))


def _task(jobid: str) -> str:
    return f"jobid {jobid}"
