"""The pane that shows all of a job's logs as one."""

from logtui.model import LineRef
from logtui.ui.widgets.log_pane import LogPane
from logtui.view.merged_view import MergedView
from logtui.view.session import JobSession


class MergedPane(LogPane[MergedView]):
    """A pane whose cursor stays on its line when the logs are merged anew, which gives that line another number."""

    def fill(self, session: JobSession) -> None:
        """Take the newest merged view."""
        self.placeholder = "Merging the logs…"
        order, position = self.view.order if self.view else None, self.position
        cursor, top, anchor = map(self._place_of, (position.cursor, position.top, position.anchor))
        self.view = view = session.merged_view()
        if view and order and view.order is not order:
            position.cursor = (view.number_near(cursor) if cursor else None) or view.first
            position.top, position.anchor = (view.number_of(place) if place else None for place in (top, anchor))

    def _place_of(self, number: int | None) -> LineRef | None:
        if not (self.view and number and number <= self.view.last):
            return None
        source, line = self.view.locate(number)
        return LineRef(source.log_range.log, line)
