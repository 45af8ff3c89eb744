"""What all screens share: the user's request, the reading thread, and the jobs that are open."""

import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from logtui.discovery.finder import JobFinder
from logtui.discovery.location import JobLocation
from logtui.discovery.omissions import Omissions
from logtui.jobs.reader import JobReader
from logtui.jobs.selection import Selection
from logtui.model import Job
from logtui.reports.cause_history import History
from logtui.support.background import BackgroundTask
from logtui.support.errors import LogtuiError
from logtui.view.job_discovery import JobDiscoveryTask
from logtui.view.request import JobsRead, UserRequest
from logtui.view.session import JobSession
from logtui.view.worker import BackgroundWorker

if TYPE_CHECKING:
    from logtui.fleet.tree_job import ReaderPool
    from logtui.fleet.tree_scanner import TreeScanner
    from logtui.view.incident_task import IncidentTask

_FIRST_READ_SECONDS = 0.4


class Workspace:
    """The reading that goes on behind the screens, and the user's work that outlasts any one of them."""

    def __init__(self, request: UserRequest) -> None:
        """Start reading. Raises `LogtuiError` for input that cannot be shown at all."""
        self.request = request
        request.shared_logs.rulebook.drops_slow_patterns = True
        self.crash: BaseException | None = None
        """The first unexpected exception of either thread."""
        self.worker = BackgroundWorker(self._announce_change, self._keep_crash)
        self.discovery = JobDiscoveryTask(request)
        self.incident_task = _incident_task_for(request)
        self.scanner: TreeScanner | None = None
        """The scanner of the user's paths, if they hold many jobs."""
        self.shown: list[JobSession] = []
        """The sessions that have a screen, bottom first."""
        self.home_jobs: Callable[[], Sequence[Job]] = list
        """A function, for any thread, that gives the first screen's jobs that have been read and are selected."""
        self.comments: dict[str, str] = {}
        """The user's comment above each report, by the report's name."""
        self.recent_commands: list[str] = []
        """The ids of the commands that were chosen in the palette, the latest first."""
        self.on_change: Callable[[], object] = lambda: None
        """What the reading thread calls when there is something new to show."""
        self.on_crash: Callable[[], object] = lambda: None
        """What the reading thread calls if it ends with an exception."""
        self._sessions: list[JobSession] = []
        self._reader_pool: ReaderPool | None = None
        self._start()

    @property
    def history(self) -> History:
        """The baseline and the latest incidents, against which causes are shown."""
        incidents = self.incident_task.incidents if self.incident_task else None
        return History(self.request.baseline, incidents or {}, self.request.selection.causes)

    @property
    def result(self) -> JobsRead:
        """The jobs of the first screen, as they now stand."""
        jobs = self.home_jobs()
        if self.scanner is None:
            return JobsRead(jobs, jobs, self.discovery.is_complete)
        tree = self.scanner.snapshot
        return JobsRead(jobs, [each.job for each in tree.jobs], tree.is_complete)

    def stop(self) -> None:
        if self.worker.stop():
            for session in self._sessions:
                session.reader.job_files.close()
            if self.scanner:
                self.scanner.close()

    def work_on(self, tasks: Iterable[BackgroundTask[object]]) -> None:
        """Have the reading thread work on the screens' tasks, the most urgent first, besides its own."""
        self.worker.set_tasks(*filter(None, [self.incident_task]), *tasks, self.discovery)

    def open_home_job(self, location: JobLocation) -> JobSession:
        """The session of the one job in the user's paths, which is then the one to be recorded."""
        opened = (each for each in self.shown if each.reader.location == location)
        session = next(opened, None) or self.open_job(location)
        self._set_home_jobs(lambda: [snapshot.job] if (snapshot := session.reader.snapshot).has_verdict else [])
        return session

    def open_home_tree(self) -> "TreeScanner":
        """The scanner of the many jobs in the user's paths, which are then the ones to be recorded."""
        scanner = self.scanner = self.open_tree(self.request.finder, self.request.selection, self._reader_pool)
        self.shown.clear()
        self._set_home_jobs(lambda: [each.job for each in scanner.snapshot.jobs if each.is_selected])
        return scanner

    def open_tree(
        self, finder: JobFinder, selection: Selection | None = None, pool: "ReaderPool | None" = None
    ) -> "TreeScanner":
        """A scanner of the jobs that a finder finds."""
        from logtui.fleet.tree_scanner import TreeScanner  # multiprocessing is slow to import

        return TreeScanner(finder, self.request.shared_logs, selection or Selection(), pool)

    def open_job(self, location: JobLocation) -> JobSession:
        """Start on another job, or return to one that has the user's work in it. Close the files of the others."""
        left = [session for session in self._sessions if session not in self.shown]
        key = location.key
        session = next((each for each in left if each.has_users_work and each.reader.location.key == key), None)
        for each in left:
            if not each.has_users_work and each is not self._sessions[-1]:  # the last one's screen may still be closing
                self._sessions.remove(each)
                self.worker.call(each.reader.job_files.close)
        if session:
            session.view_options = self.request.view_options
        else:
            finder, is_alone = self.request.finder, location == self.discovery.only_location
            omissions = (lambda: finder.omissions) if is_alone else Omissions
            reader = JobReader(location, self.request.shared_logs, live=True, omissions=omissions, clock=finder.clock)
            session = JobSession(reader, self.request.view_options)
            self._sessions.append(session)
        self.shown.append(session)
        self._wait_for_first_read(session)
        return session

    def leave_job(self, session: JobSession) -> None:
        self.shown.remove(session)

    def mark_counts(self) -> dict[Path, int]:
        """How many lines the user has marked in each job that has any, by the key of its location."""
        counts = {session.reader.location.key: session.mark_count for session in self._sessions}
        return {key: count for key, count in counts.items() if count}

    def _start(self) -> None:
        """Start the reading thread. If there is just one job, wait a moment for its verdict."""
        if not (self.discovery.has_found_any or self.request.follow or self.request.is_for_incidents):
            raise self.request.nothing_found()
        if len(self.discovery.locations) > 1:
            from logtui.fleet.tree_job import start_reader_pool

            self._reader_pool = start_reader_pool(self.request.shared_logs, self.request.selection)
        self.worker.start()
        if (location := self.discovery.only_location) is None:
            return
        session = self.open_home_job(location)
        self.worker.set_tasks()  # until the first screen is painted, as the two threads share the interpreter
        if session.snapshot.has_verdict and not self.request.follow and not location.is_stream:
            try:
                self.request.check(session.job)
            except LogtuiError:
                self.stop()
                raise

    def _wait_for_first_read(self, session: JobSession) -> None:
        """Hold a job's screen back for a moment, so that it opens on the verdict, also for keys typed ahead."""
        self.worker.set_tasks(session.task)
        deadline = time.monotonic() + _FIRST_READ_SECONDS
        while not session.task.revision and not self.crash and time.monotonic() < deadline:
            time.sleep(0.002)
        session.sync()

    def _set_home_jobs(self, jobs: Callable[[], Sequence[Job]]) -> None:
        """Make these the `home_jobs`, which the reading thread records as they fail if there is an incident file."""
        self.home_jobs = jobs
        if self.incident_task:
            self.incident_task.jobs = jobs

    def _announce_change(self) -> None:
        self.on_change()

    def _keep_crash(self, error: BaseException) -> None:
        self.crash = error
        self.on_crash()


def _incident_task_for(request: UserRequest) -> "IncidentTask | None":
    """The task for the request's incident file, if it has one. Beside jobs, all of its incidents are of interest."""
    if request.incidents is None:
        return None
    from logtui.view.incident_task import IncidentTask  # SQLite takes 10 ms to import

    return IncidentTask(request.incidents, request.selection if request.is_for_incidents else Selection())
