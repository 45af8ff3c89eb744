"""The screen for the incident file."""

from collections.abc import Mapping
from functools import partial
from typing import TYPE_CHECKING

from textual.app import ComposeResult

from logtui.incidents.incident import ALL_JOBS, Incident
from logtui.reports.incident_summary import counts_line, days_since_last
from logtui.support import formatting
from logtui.support.background import in_one_step
from logtui.support.errors import LogtuiError
from logtui.ui import keys
from logtui.ui.commands.cursor import ListMovementCommands
from logtui.ui.fitting import left_and_right, wrapped
from logtui.ui.screens.dialogs import TextPage
from logtui.ui.screens.main import MainScreen
from logtui.ui.styled_text import styled, to_strip
from logtui.ui.widgets.canvas import Canvas
from logtui.ui.widgets.incident_table import incident_description, incident_table
from logtui.ui.widgets.row_list import RowList
from logtui.ui.widgets.table import TableList

if TYPE_CHECKING:
    from logtui.view.incident_task import IncidentTask

_FIXED_ROWS = 4
"""The rows of the tally, the table's headings, the line below the table, and the bottom line."""
_READ_WAIT_SECONDS = 2.0
_MAX_WRAPPED_ROWS = 3


class IncidentScreen(MainScreen, ListMovementCommands[None]):
    """A table of incidents above all that is known of the chosen one."""

    KEYS = keys.INCIDENTS
    BINDINGS = keys.bindings(KEYS)

    def __init__(self, task: "IncidentTask", *, can_go_back: bool, start: str | None = None) -> None:
        """`start` is the key of the incident to put the cursor on."""
        super().__init__(can_go_back=can_go_back)
        self._incidents = task
        self._start = start
        self._filter_text = ""
        self._listed_for: tuple[Mapping[str, Incident] | None, str] = None, ""
        self._tally = Canvas(id="tally")
        self._table = TableList[Incident]()
        self._description = Canvas(id="preview")

    @property
    def active_list(self) -> RowList[Incident]:
        return self._table

    def compose(self) -> ComposeResult:
        yield from (self._tally, self._table.headings, self._table, self._description, self.bottom_line)

    def status(self) -> str:
        return self._table.position()

    def cause_key(self) -> str | None:
        return self._table.current.key if self._table.current else None

    def draw(self) -> None:
        self._list_incidents()
        palette, (width, height), incident = self.palette, self.size, self._table.current
        self._draw_tally()
        self._table.lay_out(lambda: incident_table(self._table.items, palette, width))
        room = height - _FIXED_ROWS
        room -= self._table.draw_within(max(1, room // 2))
        paragraphs = incident_description(incident, palette)[:room] if incident else []
        lines = [line for paragraph in paragraphs for line in wrapped(paragraph, width, _MAX_WRAPPED_ROWS, indent=5)]
        self._description.show(list(map(to_strip, [styled(("─" * width, palette["border"])), *lines[:room]])))

    def action_back(self) -> None:
        if self._filter_text:
            self._set_filter("")
        elif self.can_go_back:
            self.app.pop_screen()

    def action_search(self) -> None:
        self.ask_for_filter("incidents with", self._filter_text, self._set_filter)

    def action_verdict(self) -> None:
        if incident := self._table.current:
            lines = incident_description(incident, self.palette)
            self.app.push_screen(TextPage(formatting.count(incident.count, "job"), lambda _: lines))

    def action_copy_ids(self) -> None:
        if (key := self.cause_key()) is None:
            raise LogtuiError("There are no jobs here")
        reading = self.start_task(in_one_step(partial(self._incidents.read_again, [key], max_jobs=ALL_JOBS)))
        if (incidents := reading.wait(_READ_WAIT_SECONDS)) is None:
            raise LogtuiError(reading.problem or "The incident file does not answer")
        self.copy_job_ids(job.id for incident in incidents for job in incident.jobs)

    def action_export(self) -> None:
        listed = [incident.key for incident in self._table.items]
        self.app.exporter.preview_incidents(self._incidents, listed, self._selected_by())

    def on_row_list_item_clicked(self, message: RowList.ItemClicked) -> None:
        with self.handling_input():
            self._table.index = message.index

    def _set_filter(self, text: str) -> None:
        self._filter_text = text

    def _selected_by(self) -> str:
        return self._incidents.selection.in_words_with(self._filter_text)

    def _list_incidents(self) -> None:
        """Fill the table again if the incidents or the filter have changed, and keep the cursor on the same one."""
        incidents, wanted = self._incidents.incidents, self._filter_text.lower()
        if incidents is None or (incidents is self._listed_for[0] and wanted == self._listed_for[1]):
            return
        self._listed_for, chosen = (incidents, wanted), self.cause_key() or self._start
        listed = [each for each in incidents.values() if not wanted or wanted in " ".join(each.searched_lines).lower()]
        self._table.items = listed
        self._table.index = next((index for index, each in enumerate(listed) if each.key == chosen), 0)

    def _draw_tally(self) -> None:
        palette, listed = self.palette, self._table.items
        if self._incidents.incidents is None:
            self._tally.show_text([styled((" Reading the incidents", palette["muted"]))])
            return
        only = f" · only {selected_by}" if (selected_by := self._selected_by()) else ""
        tally = styled((f" {counts_line(listed)}", palette["strong"]), (only, palette["warning"]))
        quiet = styled((f"{days_since_last(listed)} ", palette["accent"]))
        self._tally.show_text([left_and_right(tally, quiet, self.size.width)])
