"""The columns of the incident screen's table, and the words below it."""

from collections.abc import Sequence

from rich.text import Text

from logtui.incidents.incident import Incident, Status
from logtui.reports.history import how_often, standing
from logtui.reports.incident_summary import incident_glyph, incident_remark, jobs_heading, node_list
from logtui.support import formatting
from logtui.ui.styled_text import styled
from logtui.ui.themes import Palette
from logtui.ui.widgets.table import Column, TableLayout

_STYLES = {Status.RECURRED: "cause", Status.OPEN: "warning", Status.SOLVED: "success"}
_NOTE_WIDTH = 24


def incident_table(incidents: Sequence[Incident], palette: Palette, width: int) -> TableLayout[Incident]:
    """The table of incidents. The less important columns are there only where the titles leave room."""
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


def incident_description(incident: Incident, palette: Palette) -> list[Text]:
    """All that is known of an incident, the most useful first. Its latest job comes first among its jobs."""

    def labelled(label: str, text: str, style: str = "text") -> Text:
        return styled((f" {label}", palette["muted"]), (text, palette[style]))

    remarks = f" · {incident_remark(incident)} · {incident.key}"
    lines = [
        styled((f" {incident.title}", palette["strong"]), (remarks, palette["muted"])),
        labelled("", f"{formatting.capitalised(how_often(incident))} · {standing(incident)}", "accent"),
        *(labelled(f"Note, {formatting.day(note.time)}: ", note.text, "mark") for note in reversed(incident.notes)),
    ]
    lines += [
        labelled(label, text) for label, text in {"Try: ": incident.advice, "On: ": node_list(incident)}.items() if text
    ]
    if incident.example:
        lines += [Text(), labelled("For example, job ", incident.example_job)]
        lines += [labelled("  ", line, "fold") for line in incident.example]
    lines += [Text(), labelled(f"{jobs_heading(incident)}:", "")]
    return lines + [
        labelled(f"  {formatting.clock(job.time)}  ", f"{job.id}  {job.node}") for job in reversed(incident.jobs)
    ]


def _latest_note(incident: Incident) -> str:
    return incident.notes[-1].text if incident.notes else ""
