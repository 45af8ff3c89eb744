"""The background task that finds out whether the given paths hold no job, one, or many."""

from itertools import islice

from logtui.discovery.location import JobLocation
from logtui.view.request import UserRequest


class JobDiscoveryTask:
    """The task that decides which screen to show: for no job, one job, or many. Under `--follow` that may change.

    The reading thread calls `poll` and `step`. Any thread may read `revision`, `locations` and `only_location`.
    """

    def __init__(self, request: UserRequest) -> None:
        self.revision = 0
        self._request = request
        self._awaits_streams = not request.finder.have_streams_ended()
        """Whether a stream may yet turn out to tell of several jobs."""
        self.locations = self._find_first_two()
        """The first two jobs, which are enough to tell one from many."""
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
        if self._awaits_streams and self._request.finder.have_streams_ended():
            self._awaits_streams = False
            self.locations = self._find_first_two()
        is_settled = bool(self.locations) and (self.only_location is None or self.only_location.files is None)
        if self._request.follow and self._request.finder.folders and not is_settled:
            readable = tuple(location for location in self._find_first_two() if not location.problem)
            if readable:  # files that vanish are for the job's own screen to report
                self.locations = readable

    def step(self) -> bool:
        """Raise `revision` if another screen is called for. There is never more to do."""
        if (result := self._result()) != self._announced_result:
            self._announced_result = result
            self.revision += 1
        return False

    def _find_first_two(self) -> tuple[JobLocation, ...]:
        return tuple(islice(self._request.finder.locations(), 2))

    def _result(self) -> tuple[JobLocation | None, bool]:
        """All that the choice of screen depends on: the only job, and whether there is any."""
        return self.only_location, bool(self.locations)
