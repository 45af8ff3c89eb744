"""Whether the paths hold no job, one, or many. Under `--follow` that may change."""

from itertools import islice

from logtui.discovery.location import JobLocation
from logtui.view.request import UserRequest


class JobDiscoveryTask:
    def __init__(self, request: UserRequest) -> None:
        self.revision = 0
        self._request = request
        self.locations = self._look()
        self._seen = self._gist()

    @property
    def only_location(self) -> JobLocation | None:
        """The job to open, if there is just one and no sign that others will join it."""
        if len(self.locations) != 1:
            return None
        location, folders = self.locations[0], self._request.finder.folders
        return None if self._request.follow and folders and location.folder not in folders else location

    def poll(self) -> None:
        is_settled = bool(self.locations) and (self.only_location is None or self.only_location.files is None)
        if self._request.follow and self._request.finder.folders and not is_settled:
            # Files that vanish are for the job's own screen to report.
            self.locations = tuple(location for location in self._look() if not location.problem) or self.locations

    def step(self) -> bool:
        if self._seen != self._gist():
            self._seen = self._gist()
            self.revision += 1
        return False

    def _look(self) -> tuple[JobLocation, ...]:
        return tuple(islice(self._request.finder.locations(), 2))

    def _gist(self) -> object:
        return self.only_location or bool(self.locations)
