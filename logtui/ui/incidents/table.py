"""The incident screen's table, and the card below it."""

from collections.abc import Mapping, Sequence
from functools import partial

from logtui.incidents.incident import Incident, Status
from logtui.reports.cause_history import how_often, standing
from logtui.reports.incident_summary import incident_glyph, incident_remark, jobs_heading, node_list
from logtui.support import formatting
from logtui.ui import keys
from logtui.ui.styled_text import styled
from logtui.ui.themes import Palette
from logtui.ui.widgets.card_layout import Card, text_row
from logtui.ui.widgets.columns import Column, TableLayout
from logtui.ui.widgets.table import Table

_STYLES = {Status.RECURRED: "cause", Status.OPEN: "warning", Status.SOLVED: "success"}
_NOTE_WIDTH = 24


class IncidentTable(Table[Incident]):
    """The incidents that have the filter's text."""

    BINDINGS = keys.INCIDENTS.bindings(*keys.MOVING)

    def __init__(self, start: str | None) -> None:
        """`start` is the key of the incident to put the cursor on."""
        super().__init__("Incidents")
        self._start = start
        self._listed_for: tuple[Mapping[str, Incident] | None, str] = None, ""

    def list_incidents(self, incidents: Mapping[str, Incident], filter_text: str, width: int) -> None:
        """Fill the table again if the incidents or the filter have changed, and keep the cursor on the same one."""
        wanted = filter_text.lower()
        if incidents is not self._listed_for[0] or wanted != self._listed_for[1]:
            self._listed_for, chosen = (incidents, wanted), self.current.key if self.current else self._start
            self.items = [
                each for each in incidents.values() if not wanted or wanted in " ".join(each.searched_lines).lower()
            ]
            self.index = next((index for index, each in enumerate(self.items) if each.key == chosen), 0)
        self.lay_out(partial(_columns, self.items, self.palette), width)


def _columns(incidents: Sequence[Incident], palette: Palette, width: int) -> TableLayout[Incident]:
    """The table's columns. The less important ones are there only where the titles leave room."""
    muted = palette["muted"]
    columns: list[Column[Incident]] = [
        Column("status", lambda each: each.status, lambda each: palette[_STYLES[each.status]]),
        Column("jobs", lambda each: f"{each.count:,}", palette["strong"], is_number=True),
        Column("cause", lambda each: each.title, palette["text"], is_title=True),
        Column("whose", lambda each: "" if each.is_counted else each.owner, palette["consequence"], drop_order=3),
        Column("first seen", lambda each: formatting.clock(each.first_seen), muted, drop_order=2),
        Column("last seen", lambda each: formatting.clock(each.last_seen), muted),
        Column("note", _latest_note, palette["mark"], drop_order=1, max_width=_NOTE_WIDTH),
    ]
    return TableLayout(lambda each: (incident_glyph(each), palette[_STYLES[each.status]]), columns, incidents, width)


def incident_card(incident: Incident, palette: Palette) -> Card:
    """All that is known of an incident, the most useful first. Its latest job comes first among its jobs."""
    row, example = partial(text_row, palette), [f"job {incident.example_job}", *incident.example]
    jobs = (f"{formatting.clock(job.time)}  {job.id}  {job.node}" for job in reversed(incident.jobs))
    rows = [
        row("History", "accent", f"{formatting.capitalised(how_often(incident))}, {standing(incident)}"),
        row("Note", "mark", *(f"{formatting.day(note.time)}: {note.text}" for note in reversed(incident.notes))),
        row("Do", "text", incident.advice),
        row("On", "text", node_list(incident)),
        row("Id", "muted", incident.key),
        row("Example", "fold", *(example if incident.example else [])),
        row("Jobs", "text", jobs_heading(incident) if len(incident.jobs) < incident.count else "", *jobs),
    ]
    headline, tag = f"{incident_glyph(incident)} {incident.title}", styled((incident_remark(incident), palette["text"]))
    return Card(headline, palette[_STYLES[incident.status]], [tag], rows)


def _latest_note(incident: Incident) -> str:
    return incident.notes[-1].text if incident.notes else ""
