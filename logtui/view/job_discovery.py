"""The background task that finds out whether the given paths hold no job, one, or many."""

import math
import time

from logtui.discovery.location import JobLocation
from logtui.support.background import BackgroundTask, Steps
from logtui.view.request import UserRequest

_FIRST_SEARCH_SECONDS = 0.3
"""How long the first screen waits for a second job to be found, once there is one."""
_PAUSE_FACTOR = 5
"""The pause between two searches, as a multiple of the time that the last one took."""


class JobDiscoveryTask(BackgroundTask[None]):
    """The task that decides which screen to show: for no job, one job, or many. A long search may change that.

    Its `revision` goes up when another screen is called for.
    """

    REPORTED_ERRORS = ()

    def __init__(self, request: UserRequest) -> None:
        """Search until one job is found, and a moment longer for a second."""
        super().__init__()
        self.locations: tuple[JobLocation, ...] = ()
        """The first two jobs, which are enough to tell one from many."""
        self.is_complete = False
        """Whether a search has found two jobs, or has come to its end."""
        self._request = request
        self._awaits_streams = not request.finder.have_streams_ended()
        """Whether a stream may yet turn out to tell of several jobs."""
        self._found: list[JobLocation] = []
        self._next_search_at = 0.0
        search = self._search()
        deadline = math.inf
        for _ in search:
            if self._found:
                deadline = min(deadline, time.monotonic() + _FIRST_SEARCH_SECONDS)
            if time.monotonic() >= deadline:
                self._start(search)
                break
        self.locations = tuple(self._found)
        self._published = self._choice()

    @property
    def only_location(self) -> JobLocation | None:
        """The job to open, if there is just one, no sign that others will join it, and no condition for it to meet."""
        if len(self.locations) != 1 or self._request.selection or self._request.by:
            return None
        location, folders = self.locations[0], self._request.finder.folders
        if location.mirror and location.mirror.jobs is not None:
            return None if location.mirror.lists_jobs else location
        is_below_followed_folder = self._request.follow and bool(folders) and location.folder not in folders
        return None if is_below_followed_folder else location

    @property
    def has_found_any(self) -> bool:
        """Whether there is a job, if only one that is too old to be read."""
        return bool(self.locations) or self._request.finder.omissions.has_old

    def poll(self) -> None:
        """Search the followed folders again, until they hold a tree of jobs or one job that takes a whole folder."""
        finder = self._request.finder
        is_settled = bool(self.locations) and (self.only_location is None or self.only_location.files is None)
        is_due = self._request.follow and finder.folders and not is_settled and time.monotonic() > self._next_search_at
        if self._awaits_streams and finder.have_streams_ended():
            self._awaits_streams, is_due = False, True
        elif not self.is_done:
            return
        if is_due:
            self._start(self._search())

    def _search(self) -> Steps[None]:
        self._found, started_at = [], time.monotonic()
        for location in self._request.finder.search():
            # Files that vanish are for the job's own screen to report.
            if location and not (location.problem and self.is_complete):
                self._found.append(location)
            if len(self._found) == 2:
                break
            yield
        now = time.monotonic()
        self._next_search_at = now + _PAUSE_FACTOR * (now - started_at)
        self.locations, self.is_complete = tuple(self._found) or self.locations, True

    def _publish(self) -> None:
        if (choice := self._choice()) != self._published:
            self._published = choice
            self.revision += 1

    def _choice(self) -> tuple[JobLocation | None, bool]:
        """All that the choice of screen depends on: the only job, and whether there is any."""
        return self.only_location, self.has_found_any
