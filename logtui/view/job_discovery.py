"""The background task that finds out whether the given paths hold no job, one, or many."""

import time

from logtui.discovery.location import JobLocation
from logtui.discovery.walk import Search
from logtui.view.request import UserRequest

_FIRST_SEARCH_SECONDS = 0.3
"""How long the first screen waits for a second job to be found, once there is one."""
_SLICE_SECONDS = 0.02
_PAUSE_FACTOR = 5
"""The pause between two searches, as a multiple of the time that the last one took."""


class JobDiscoveryTask:
    """The task that decides which screen to show: for no job, one job, or many. A long search may change that.

    The reading thread calls `poll` and `step`. Any thread may read the public attributes.
    """

    def __init__(self, request: UserRequest) -> None:
        self.revision = 0
        self.locations: tuple[JobLocation, ...] = ()
        """The first two jobs, which are enough to tell one from many."""
        self.is_complete = False
        """Whether a search has found two jobs, or has come to its end."""
        self._request = request
        self._awaits_streams = not request.finder.have_streams_ended()
        """Whether a stream may yet turn out to tell of several jobs."""
        self._search: Search | None = request.finder.search()
        self._found: list[JobLocation] = []
        self._started_at = time.monotonic()
        self._next_search_at = 0.0
        while self._search and not self._found:
            self._search_for(0)
        self._search_for(_FIRST_SEARCH_SECONDS)
        self.locations = tuple(self._found)
        self._announced_result = self._result()

    @property
    def only_location(self) -> JobLocation | None:
        """The job to open, if there is just one, no sign that others will join it, and no condition for it to meet."""
        if len(self.locations) != 1 or self._request.selection:
            return None
        location, folders = self.locations[0], self._request.finder.folders
        if location.mirror and location.mirror.jobs is not None:
            return None if location.mirror.lists_jobs else location
        is_below_followed_folder = self._request.follow and bool(folders) and location.folder not in folders
        return None if is_below_followed_folder else location

    def poll(self) -> None:
        """Search the followed folders again, until they hold a tree of jobs or one job that takes a whole folder."""
        finder = self._request.finder
        is_settled = bool(self.locations) and (self.only_location is None or self.only_location.files is None)
        is_due = self._request.follow and finder.folders and not is_settled and time.monotonic() > self._next_search_at
        if self._awaits_streams and finder.have_streams_ended():
            self._awaits_streams, is_due = False, True
        elif self._search:
            return
        if is_due:
            self._search, self._found, self._started_at = finder.search(), [], time.monotonic()

    def step(self) -> bool:
        """Search on for a slice of time, and raise `revision` if another screen is called for."""
        self._search_for(_SLICE_SECONDS)
        if (result := self._result()) != self._announced_result:
            self._announced_result = result
            self.revision += 1
        return self._search is not None

    def _search_for(self, seconds: float) -> None:
        if self._search is None:
            return
        deadline = time.monotonic() + seconds
        for location in self._search:
            # Files that vanish are for the job's own screen to report.
            if location and not (location.problem and self.is_complete):
                self._found.append(location)
            if len(self._found) == 2:
                break
            if time.monotonic() > deadline:
                return
        now = time.monotonic()
        self._next_search_at = now + _PAUSE_FACTOR * (now - self._started_at)
        self.locations = tuple(self._found) or self.locations
        self._search, self.is_complete = None, True

    def _result(self) -> tuple[JobLocation | None, bool]:
        """All that the choice of screen depends on: the only job, and whether there is any."""
        return self.only_location, bool(self.locations)
