"""Waiting, without the screen, for logs to change and for jobs to end."""

import os
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from logtui.cli.messages import print_message, show_progress
from logtui.discovery.location import JobLocation
from logtui.fleet.tree_job import TreeJob
from logtui.fleet.tree_scanner import EAGER_PAUSE_FACTOR, TreeScanner
from logtui.jobs.endings import EndWatcher, shows_end
from logtui.jobs.selection import Selection
from logtui.model import Outcome
from logtui.reports import verdict
from logtui.sources.mirror import Outage
from logtui.sources.watch import watching
from logtui.support import formatting, limits
from logtui.support.errors import LogtuiError
from logtui.view.request import UserRequest
from logtui.view.worker import POLL_SECONDS


class Poller:
    """The loop behind `--wait` and `--follow`, which says when to read the logs and reports outages between reads."""

    def __init__(self, request: UserRequest) -> None:
        self.endings = EndWatcher(request.finder)
        self.changed = threading.Event()
        """Setting this ends a pause early."""
        self._request = request
        self._clock = request.finder.clock
        self._is_in_outage = False
        self._local_outage: Outage | None = None

    def polls(self) -> Iterator[None]:
        """Yield each time that the logs are to be read, with a pause in between, until no more input can come."""
        while not self._request.has_ended():
            self.endings.begin_read()
            yield
            self.pause()

    def pause(self) -> None:
        """Wait until a watched folder changes, or until it is time to poll. Raise `LogtuiError` after a long outage."""
        self._clock.wait(self.changed, POLL_SECONDS)
        self.changed.clear()
        outage = self._request.finder.outage or self._local_outage
        if outage and self._clock.monotonic() - outage.since > limits.OUTAGE_SECONDS:
            waited = formatting.duration(limits.OUTAGE_SECONDS)
            raise LogtuiError(f"{outage.address}: gave up after {waited}: {outage.reason}")
        if bool(outage) != self._is_in_outage:
            self._is_in_outage = bool(outage)
            print_message(f"{outage.address}: trying again: {outage.reason}" if outage else "connected again")

    def is_away(self, locations: Iterable[JobLocation]) -> bool:
        """Whether the local logs of any of these jobs have gone, as with their mount. That counts as an outage."""
        gone = next((each for each in locations if not each.sources and _has_gone(each)), None)
        since = self._local_outage.since if self._local_outage else self._clock.monotonic()
        self._local_outage = Outage(gone.shown_path, "its logs are gone, or cannot be read", since) if gone else None
        return gone is not None


def _has_gone(location: JobLocation) -> bool:
    """Whether a job's folder cannot be listed or is empty, as the place of a lost mount is."""
    with suppress(OSError), os.scandir(location.folder) as entries:
        return not any(entries)
    return True


@contextmanager
def polling(request: UserRequest) -> Iterator[Poller]:
    """A `Poller` whose pauses end early when the disk sends word of a change."""
    poller = Poller(request)
    with watching(request.finder.folders_to_watch, poller.changed.set):
        yield poller


def wait_for_end(request: UserRequest) -> None:
    """Return once there is a job, and every job has ended and said its last words."""
    scanner = TreeScanner(request.finder, request.shared_logs, Selection(), pause_factor=EAGER_PAUSE_FACTOR)
    must_stay: list[JobLocation] = []
    try:
        with closing(scanner), polling(request) as poller:
            for _ in poller.polls():
                # The logs may go away in the middle of a round, which then shows too few jobs.
                if poller.is_away(must_stay) or not _read_round(scanner) or poller.is_away(must_stay):
                    continue
                jobs = scanner.snapshot.jobs
                awaited = [each for each in jobs if not poller.endings.is_over(each.location, each.job)]
                if (jobs or request.finder.omissions.has_old) and not awaited:
                    _explain_silent_jobs(jobs)
                    break
                must_stay = _must_stay(awaited, request.finder.folders)
                show_progress(_describe(awaited))
    finally:
        show_progress("")
    request.finder.close()
    request.shared_logs.poll()
    if request.finder.have_streams_ended():
        request.finder.wait_for_streams()


def _must_stay(awaited: Sequence[TreeJob], given_folders: Sequence[Path]) -> list[JobLocation]:
    """The places whose going is an outage. A log that shows no work may only be in a job's scratch folder."""
    jobs = (each.location for each in awaited if each.job.outcome is not Outcome.UNKNOWN or not given_folders)
    holding = (top for top in given_folders if any(each.location.folder.is_relative_to(top) for each in awaited))
    return [*map(JobLocation, holding), *jobs]


def _read_round(scanner: TreeScanner) -> bool:
    """Have the scanner look at every job once, and say whether it did: it pauses after a round that took long."""
    rounds = scanner.rounds
    scanner.poll()
    while scanner.step():
        pass
    return scanner.rounds > rounds


def _describe(awaited: Sequence[TreeJob]) -> str:
    if len(awaited) != 1:
        return f"waiting for {formatting.count(len(awaited), 'job')} to end" if awaited else "waiting for logs"
    job = awaited[0].job
    if job.outcome.is_final:
        return f"{job.id} {verdict.status(job)}; waiting for its last words"
    state = job.phase.text if job.phase else "its logs do not say whether it is running"
    return f"waiting for {job.id} to end: {state}"


def _explain_silent_jobs(jobs: Sequence[TreeJob]) -> None:
    silent = [job.id for location, job, *_ in jobs if not (job.unreadable or shows_end(location, job))]
    if silent:
        print_message(f"no longer waiting for {formatting.listing(silent)}: nothing more is to be expected")
