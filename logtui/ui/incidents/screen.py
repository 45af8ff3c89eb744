"""The screen for the incident file."""

from collections.abc import Iterable, Mapping
from functools import partial
from typing import TYPE_CHECKING

from rich.text import Text
from textual.app import ComposeResult

from logtui.incidents.incident import ALL_JOBS
from logtui.reports.incident_summary import counts_line, days_since_last
from logtui.support import formatting
from logtui.support.background import in_one_step
from logtui.support.errors import LogtuiError
from logtui.ui import keys
from logtui.ui.incidents.table import IncidentTable, incident_card
from logtui.ui.screens.dialogs import TextPage
from logtui.ui.screens.main import MainScreen
from logtui.ui.strips import to_strip
from logtui.ui.styled_text import styled
from logtui.ui.widgets.card import CardView
from logtui.ui.widgets.card_layout import CardRoom
from logtui.ui.widgets.commands import Hint, Rank, hint
from logtui.ui.widgets.footer import Question
from logtui.ui.widgets.title_bar import TitleBar
from logtui.ui.workspace import Workspace

if TYPE_CHECKING:
    from logtui.view.incident_task import IncidentTask

_FIXED_ROWS = 4
"""The rows of the title bar, the card's frame and the footer."""
_READ_WAIT_SECONDS = 2.0


class IncidentScreen(MainScreen):
    """A table of incidents above all that is known of the chosen one."""

    KEYS = keys.INCIDENTS
    BINDINGS = KEYS.bindings("search", "verdict", "copy_ids", "export", *keys.GENERAL)

    def __init__(
        self, workspace: Workspace, task: "IncidentTask", *, can_go_back: bool, start: str | None = None
    ) -> None:
        """`start` is the key of the incident to put the cursor on."""
        super().__init__(workspace, can_go_back=can_go_back)
        self._incidents = task
        self._filter_text = ""
        self._title_bar = TitleBar()
        self._table = IncidentTable(start)
        self._card = CardView(self.keymap.key("verdict"), id="preview")

    @property
    def active_widget(self) -> IncidentTable:
        return self._table

    def compose(self) -> ComposeResult:
        yield from (self._title_bar, self._table, self._card, self.footer)

    def cause_key(self) -> str | None:
        return self._table.current.key if self._table.current else None

    def hints(self) -> Iterable[Hint]:
        if self._filter_text:
            yield hint("all incidents", "back", rank=Rank.NOW)
        yield from (hint("search", "search"), hint("export", "export"), hint("copy ids", "copy_ids", rank=Rank.SPARE))
        yield from super().hints()

    def can_work(self) -> Mapping[str, object]:
        return {**super().can_work(), **dict.fromkeys(("verdict", "copy_ids"), self._table.current)}

    def draw(self) -> None:
        (width, height), table = self.size, self._table
        table.list_incidents(self._incidents.incidents or {}, self._filter_text, width)
        self._draw_title()
        room = height - _FIXED_ROWS - table.frame_rows
        rows = table.rows_needed(room // 2)
        table.draw(width, rows, is_focused=True)
        card, lines = incident_card(table.current, self.palette) if table.current else None, max(1, room - rows)
        framed = card.framed(CardRoom(width, lines, lines), self.palette, self._card.more_key) if card else []
        self._card.show(list(map(to_strip, framed)))

    def action_back(self) -> None:
        if self._filter_text:
            self._set_filter("")
        elif self.can_go_back:
            self.app.pop_screen()

    def action_search(self) -> None:
        self.footer.ask(Question.for_filter("incidents with", self._filter_text, self._set_filter))

    def action_verdict(self) -> None:
        if incident := self._table.current:
            lines = partial(incident_card(incident, self.palette).page, self.palette)
            self.app.push_screen(TextPage(self.workspace, formatting.count(incident.count, "job"), lines))

    def action_copy_ids(self) -> None:
        if (key := self.cause_key()) is None:
            raise LogtuiError("There are no jobs here")
        reading = self.start_task(in_one_step(partial(self._incidents.read_again, [key], max_jobs=ALL_JOBS)))
        if (incidents := reading.wait(_READ_WAIT_SECONDS)) is None:
            raise LogtuiError(reading.problem or "The incident file does not answer")
        self.copy_job_ids(job.id for incident in incidents for job in incident.jobs)

    def action_export(self) -> None:
        from logtui.ui.export.previews import incidents_preview  # Markdown and redaction take 60 ms to import

        listed = [incident.key for incident in self._table.items]
        self.app.push_screen(incidents_preview(self.workspace, self._incidents, listed, self._selected_by()))

    def on_table_row_clicked(self) -> None:
        self.redraw()

    def _set_filter(self, text: str) -> None:
        self._filter_text = text

    def _selected_by(self) -> str:
        return self._incidents.selection.in_words_with(self._filter_text)

    def _draw_title(self) -> None:
        palette, listed, width = self.palette, self._table.items, self.size.width
        if self._incidents.incidents is None:
            self._title_bar.draw(styled((" Reading the incidents", palette["muted"])), Text(), width)
            return
        only = f" · only {selected_by}" if (selected_by := self._selected_by()) else ""
        tally = styled((f" {counts_line(listed)}", palette["strong"]), (only, palette["warning"]))
        self._title_bar.draw(tally, styled((f"{days_since_last(listed)} ", palette["accent"])), width)
