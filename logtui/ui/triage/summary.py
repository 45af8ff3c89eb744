"""The triage screen's words: the tally in its title bar, and the card of the chosen cause."""

from functools import partial

from rich.text import Text

from logtui.fleet.triage import JobGroup
from logtui.reports import verdict
from logtui.reports.cause_history import History
from logtui.reports.tree_summary import (
    code_phrases,
    group_glyph,
    group_remark,
    group_title,
    hours_lost,
    seen_period,
    unended_jobs,
    value_remarks,
)
from logtui.ui.styled_text import progress_bar, styled
from logtui.ui.themes import Palette
from logtui.ui.triage.state import TriageState
from logtui.ui.widgets.card_layout import Card, history_rows, text_row

_TALLY_STYLES = {
    "jobs": "strong",
    "failed": "cause",
    "running": "accent",
    "succeeded": "success",
    **dict.fromkeys(("stalled", "unreadable", "unread"), "warning"),
}
_LONGEST_TITLE = 600


def tally(state: TriageState, palette: Palette) -> Text:
    """How many jobs there are, how they stand, and what they were selected by."""
    total, *rest = (
        styled((words, palette[_TALLY_STYLES.get(kind, "text")])) for kind, words in state.triage.counts().items()
    )
    only = [styled((f"only {state.selected_by}", palette["warning"]))] if state.selected_by else []
    return Text(" ") + styled((" · ", palette["muted"])).join([total, *only, *rest])


def activity(state: TriageState, palette: Palette, *, has_listed_all: bool) -> Text:
    """The progress of reading or searching, or a word on following."""
    if not has_listed_all:
        read, found = len(state.snapshot.jobs), state.snapshot.found
        return progress_bar(f"{read:,} of {found:,}", read / max(1, found), palette)
    if not state.found.is_complete:
        return progress_bar("searching", state.found.searched / max(1, state.jobs_read), palette)
    return styled(("following ", palette["muted"]))


def group_card(state: TriageState, group: JobGroup, history: History, palette: Palette, tip: str) -> Card:
    """A group's whole title, what its jobs share, its past, and the advice, for which `tip` stands in if need be."""
    row = partial(text_row, palette)
    cause, title = group.cause, group_title(group)[:_LONGEST_TITLE]
    if not group.jobs:
        return Card(
            f"{group_glyph(group)} {title}", palette["muted"], rows=[row("Gone", "text", "only the baseline has it")]
        )
    if tally := group.tally:
        commonest, count = tally.commonest_cause or (None, 0)
        remarks = [] if any(each.value for each in state.triage.tallies) else value_remarks(state.triage)
        rows = [
            row("Worse", "warning", tally.warning),
            row("Mostly", "text", f"{commonest.group_title} ({count:,} of {tally.failed:,})" if commonest else ""),
            row("Note", "warning", *remarks),
            row("Seen", "muted", seen_period(group), is_optional=True),
        ]
        if tally.warning:
            return Card(f"{verdict.WARNING_GLYPH} {title} stands out", palette["cause"], rows=rows)
        return Card(title, palette["text"], rows=rows)
    if cause is None:
        first = group.jobs[0]
        return Card(
            f"{verdict.glyph(first)} {title}", palette.of_job(first), rows=[row("Seen", "text", seen_period(group))]
        )
    rows = [
        row("Alike", "warning", "; ".join(state.in_common(group))),
        *history_rows(list(history.remarks(cause, len(group.jobs))), palette),
        row("Do", "text", cause.advice or ("" if cause.known else tip)),
        *(row(label, "warning", names, is_optional=True) for label, names in unended_jobs(state.triage, group)),
        row("Cost", "muted", hours_lost(group), is_optional=True),
        row("Id", "muted", ", ".join([cause.key, *code_phrases(group)]), is_optional=True),
        row("Seen", "muted", seen_period(group), is_optional=True),
    ]
    style, tag = palette["accent" if group.counted else "cause"], styled((group_remark(group), palette["text"]))
    return Card(f"{group_glyph(group)} {title}", style, [tag], rows)
