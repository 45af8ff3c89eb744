"""One job as someone is looking at it."""

import math
import time
from collections.abc import Callable, Iterable, Iterator

from logtui import formatting
from logtui.diagnosis.scanned_log import ScannedLog
from logtui.errors import LogtuiError
from logtui.jobs.reader import JobReader
from logtui.model import Attempt, Job, LogRange
from logtui.sources.open_files import kept_open
from logtui.view.fold_index import FoldIndex
from logtui.view.log_view import LogState, LogView, ViewOptions

_SLICE_SECONDS = 0.008
_FIRST_SLICE_SECONDS = 0.15
"""Long enough for a usual job, so that its first screen is its final one."""


class JobSession:
    """`poll` and `step` are for the reading thread, and the rest for whoever shows the job."""

    def __init__(self, reader: JobReader, view_options: ViewOptions) -> None:
        self.reader = reader
        self.view_options = view_options
        self.job, self._logs = reader.analysis
        self.on_show: list[LogView] = []
        """The views that the reading thread keeps up to date."""
        self.chore: Iterator[None] | None = None
        """Work that someone is waiting for. It comes before all other."""
        self.revision = 0
        self._states: dict[ScannedLog, LogState] = {}
        self._views: dict[tuple[ScannedLog, int, bool], LogView] = {}
        self._seen: object = None

    def poll(self) -> None:
        self.reader.poll()

    def step(self) -> bool:
        seconds = _SLICE_SECONDS if self.revision else _FIRST_SLICE_SECONDS
        is_busy = self._do_chore(time.monotonic() + seconds)
        is_busy |= _work([view.advance_filters for view in self.on_show], time.monotonic() + seconds)
        deadline = time.monotonic() + seconds
        is_reading = self.reader.advance(seconds)
        # Folding comes last: the verdict, and a filter or search that was just typed, matter more.
        if self.reader.has_verdict and not is_busy:
            cause = self.reader.job.cause
            first = self.reader.log(cause.place.log) if cause and not self.on_show else None
            logs = [first] if first else [view.log for view in self.on_show]
            is_busy |= _work([self._state_of(log).runs.advance for log in logs], deadline)
        state = id(self.reader.job), self.reader.has_verdict, self.reader.progress()
        self.revision += is_busy or state != self._seen
        self._seen = state
        return is_busy or is_reading

    def _do_chore(self, deadline: float) -> bool:
        chore = self.chore
        for _ in chore or ():
            if time.monotonic() > deadline:
                return True
        if chore is self.chore:
            self.chore = None
        return chore is not None

    def _state_of(self, log: ScannedLog) -> LogState:
        return self._states.get(log) or self._states.setdefault(log, LogState(log, FoldIndex(log)))

    def sync(self) -> None:
        """Take the newest analysis. Until the next call, a name means the log that this analysis knew by it."""
        if self.job is not self.reader.job:
            self.job, self._logs = self.reader.analysis
            for log in [log for log in list(self._states) if log.is_dropped]:
                del self._states[log]
            self._views = {key: view for key, view in self._views.items() if not view.log.is_dropped}

    def log(self, name: str) -> ScannedLog | None:
        """A log of the job, or nothing while it is being opened."""
        current = self.reader.log(name)
        return self._logs.get(name, current)

    def view(self, part: LogRange) -> LogView | None:
        """The rows of a part as they are now, or nothing while its file is being opened."""
        log = self.log(part.log)
        if log is None:
            return None
        key = log, part.first, part.only is None
        if key in self._views:
            self._views[key].sync(part, self.job, self.view_options)
        else:
            self._views[key] = LogView(self._state_of(log), part, self.job, self.view_options)
        return self._views[key]

    def finished_view(self, part: LogRange) -> LogView | None:
        """The same, with all the work done here and now."""
        view = self.view(part)
        if view is None:
            self.reader.finish()
            view = self.view(part)
        if view:
            with kept_open():
                _work([view.advance_filters, self._state_of(view.log).runs.advance], math.inf)
        if view and view.selection and view.selection.error:
            raise LogtuiError(view.selection.error)
        return self.view(part)

    def copy(self, view_options: ViewOptions) -> "JobSession":
        """A session with the same marks and indexes and views of its own, for a report to be made from."""
        other = JobSession(self.reader, view_options)
        other.job, other._logs, other._states = self.job, self._logs, dict(self._states)
        return other

    def marks(self) -> dict[str, list[int]]:
        names = {log: name for name, log in self._logs.items()}
        marked = (state for state in list(self._states.values()) if state.marks)
        return {names.get(state.log, state.log.name): sorted(state.marks) for state in marked}


def _work(steps: Iterable[Callable[[], bool]], deadline: float) -> bool:
    """Repeat each step while it has work and there is time, but at least once. Say whether any had work."""
    worked = False
    for step in steps:
        while step():
            worked = True
            if time.monotonic() > deadline:
                break
    return worked


def find_attempt(job: Job, label: str) -> Attempt:
    """The attempt that `--attempt` names: N of the float or task that the verdict is about, or F.N of another."""
    notable = job.notable_attempts
    nearest = job.siblings(job.focus) if job.focus else []
    candidates = [a for a in nearest if str(a.number) == label]
    candidates += [a for a in notable if label in (job.label(a), f"{(a.episode or 0) + 1}.{a.number}")]
    if not candidates:
        have = (
            f"choose from {formatting.listing([job.label(a) for a in notable], 12)}"
            if notable
            else "it has none to choose"
        )
        raise LogtuiError(f"job {job.id} has no attempt {label}; {have}")
    return candidates[0]


def parts_of(job: Job, attempt: Attempt | None = None) -> list[LogRange]:
    """The logs that tell the job's story, each line once."""
    if attempt and attempt.log and job.main and attempt.log.log == job.main.log:
        return [attempt.log]
    attempts = [attempt] if attempt else job.notable_attempts
    causes = [attempt.cause] if attempt else list(job.causes())
    parts: dict[str, LogRange] = {}
    for part in [job.main, *(a.log for a in attempts), *job.related, *(LogRange(c.place.log) for c in causes if c)]:
        if part:
            is_piece = not attempt and part.only is None
            parts.setdefault(part.log, LogRange(part.log) if is_piece else part)
    return list(parts.values())
