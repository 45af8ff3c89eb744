"""Waiting, without the screen, for logs to change and for jobs to end."""

import os
import threading
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from logtui.cli.messages import print_message, show_progress
from logtui.discovery.finder import JobFinder
from logtui.discovery.location import JobLocation
from logtui.fleet.tree_job import TreeJob
from logtui.fleet.tree_scanner import TreeScanner
from logtui.jobs.endings import EndWatcher, has_source_ended
from logtui.jobs.selection import Selection
from logtui.model import Outcome
from logtui.reports import verdict
from logtui.sources.mirror import Outage
from logtui.sources.watch import watching
from logtui.support import formatting, limits
from logtui.support.errors import LogtuiError
from logtui.view.request import UserRequest
from logtui.view.worker import POLL_SECONDS


class SourceWatch:
    """The pause between two reads of the logs. It also says when a source stops answering, and when it is back."""

    def __init__(self, finder: JobFinder) -> None:
        self.changed = threading.Event()
        self._finder = finder
        self._is_in_outage = False
        self._local_outage: Outage | None = None

    @property
    def current_as_of(self) -> float:
        """The time, by `time.monotonic`, up to which a read that starts now has all that the logs held."""
        return min([time.monotonic(), *(mirror.fetched_at for mirror in self._finder.mirrors if not mirror.is_over)])

    def is_away(self, locations: Iterable[JobLocation]) -> bool:
        """Whether the local logs of any of these jobs have gone, as with their mount. That counts as an outage."""
        gone = next((each for each in locations if not each.sources and _has_gone(each)), None)
        since = self._local_outage.since if self._local_outage else time.monotonic()
        self._local_outage = Outage(gone.shown_path, "its logs are gone, or cannot be read", since) if gone else None
        return gone is not None

    def wait_for_change(self) -> None:
        """Wait until a watched folder changes, or until it is time to poll. Raise `LogtuiError` after a long outage."""
        self.changed.wait(POLL_SECONDS)
        self.changed.clear()
        outage = self._finder.outage or self._local_outage
        if outage and time.monotonic() - outage.since > limits.OUTAGE_SECONDS:
            waited = formatting.duration(limits.OUTAGE_SECONDS)
            raise LogtuiError(f"{outage.address}: gave up after {waited}: {outage.reason}")
        if bool(outage) != self._is_in_outage:
            self._is_in_outage = bool(outage)
            print_message(f"{outage.address}: trying again: {outage.reason}" if outage else "connected again")


def _has_gone(location: JobLocation) -> bool:
    """Whether a job's folder cannot be listed or is empty, as the place of a lost mount is."""
    with suppress(OSError), os.scandir(location.folder) as entries:
        return not any(entries)
    return True


@contextmanager
def watching_sources(finder: JobFinder) -> Iterator[SourceWatch]:
    watch = SourceWatch(finder)
    with watching(finder.folders_to_watch, watch.changed.set):
        yield watch


def wait_for_end(request: UserRequest) -> None:
    """Return once there is a job, and every job has ended and said its last words."""
    endings = EndWatcher()
    scanner = TreeScanner(request.finder, request.shared_logs, Selection())
    unfinished: list[JobLocation] = []
    try:
        with closing(scanner), watching_sources(request.finder) as watch:
            while not request.has_ended():
                read_at = watch.current_as_of
                if not watch.is_away(unfinished) and _read_round(scanner) and not watch.is_away(unfinished):
                    jobs = scanner.snapshot.jobs
                    awaited = [each for each in jobs if not endings.has_ended(each.location, each.job, read_at)]
                    if jobs and not awaited:
                        _explain_silent_jobs(jobs)
                        break
                    unfinished = _must_stay(awaited, request.finder.folders)
                    show_progress(_describe(awaited))
                watch.wait_for_change()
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
    scanner.poll()
    has_read = scanner.step()
    while scanner.step():
        pass
    return has_read


def _describe(awaited: Sequence[TreeJob]) -> str:
    if len(awaited) != 1:
        return f"waiting for {formatting.count(len(awaited), 'job')} to end" if awaited else "waiting for logs"
    job = awaited[0].job
    if job.outcome.is_final:
        return f"{job.id} {verdict.status(job)}; waiting for its last words"
    state = job.phase.text if job.phase else "its logs do not say whether it is running"
    return f"waiting for {job.id} to end: {state}"


def _explain_silent_jobs(jobs: Sequence[TreeJob]) -> None:
    silent = [
        job.id
        for location, job, *_ in jobs
        if job.outcome in (Outcome.UNKNOWN, Outcome.RUNNING) and not (job.unreadable or has_source_ended(location, job))
    ]
    if silent:
        print_message(f"no longer waiting for {formatting.listing(silent)}: nothing more is to be expected")
