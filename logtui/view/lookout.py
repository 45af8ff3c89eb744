"""Whether the paths hold no job, one, or many. Under `--follow` that may change."""

from itertools import islice

from logtui.analysis.sites import Site
from logtui.view.request import Request


class Lookout:
    def __init__(self, request: Request) -> None:
        self.revision = 0
        self._request = request
        self.sites = self._look()
        self._seen = self._gist()

    @property
    def only_site(self) -> Site | None:
        """The job to open, if there is just one and no sign that others will join it."""
        if len(self.sites) != 1:
            return None
        site, folders = self.sites[0], self._request.finder.folders
        return None if self._request.follow and folders and site.folder not in folders else site

    def poll(self) -> None:
        is_settled = bool(self.sites) and (self.only_site is None or self.only_site.files is None)
        if self._request.follow and self._request.finder.folders and not is_settled:
            # Files that vanish are for the job's own screen to report.
            self.sites = [site for site in self._look() if not site.problem] or self.sites

    def step(self) -> bool:
        if self._seen != self._gist():
            self._seen = self._gist()
            self.revision += 1
        return False

    def _look(self) -> list[Site]:
        return list(islice(self._request.finder.sites(), 2))

    def _gist(self) -> object:
        return self.only_site or bool(self.sites)
