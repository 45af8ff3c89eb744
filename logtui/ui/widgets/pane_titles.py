"""The titles of the job screen's two panes: a file's name on the left, and tabs on the right."""

from collections.abc import Sequence
from typing import NamedTuple

from rich.style import Style
from rich.text import Text

from logtui import formatting
from logtui.model import Attempt, LogRange
from logtui.reports import verdict
from logtui.ui.job_state import JobViewState
from logtui.ui.styled_text import styled
from logtui.ui.themes import Palette
from logtui.ui.widgets.click_targets import ClickTargets
from logtui.ui.widgets.row_painter import TimeMode

_TABS_EACH_SIDE = 12
_TAB_NAME_CHARACTERS = 44


class _Tab(NamedTuple):
    """The tab of an attempt, or of another file by its name. Only an attempt has a badge: its number and outcome."""

    target: Attempt | str
    badge: Text
    name: str
    is_current: bool


def main_title(state: JobViewState, palette: Palette) -> Text:
    """The main log's name, the date at the cursor, and the time mode unless it is the usual one."""
    view, row = state.main_pane.view, state.main_pane.row
    if view is None:
        return Text()
    details = ""
    if row and not view.log.format.has_relative_clock and (time := view.log.time_near(row.first)):
        details += f" · {formatting.clock(time, '%Y-%m-%d')}"
    if state.display_options.time is not TimeMode.LOG:
        details += f" · {state.display_options.time}"
    return styled((view.log.name, palette["strong"]), (details, palette["muted"]))


def tab_bar(state: JobViewState, palette: Palette, width: int) -> tuple[Text, ClickTargets[Attempt | str]]:
    """The tabs of the current attempt's siblings and of other files, and where each can be clicked.

    If they do not fit, other attempts' tabs lose their names, and then the farthest tabs are left out.
    """
    current, job = state.attempt, state.job
    siblings = job.siblings(current) if current else []
    tabs = [_attempt_tab(state, attempt, palette) for attempt in siblings if attempt.log != job.main or not job.main]
    tabs += [_Tab(name, Text(), name, name == state.other_file) for name in state.other_files]
    episode = Text()
    if current and current.episode is not None and len(job.episodes) > 1:
        episode = styled((f"{formatting.shorten(job.episodes[current.episode].name, width // 4)}: ", palette["muted"]))
    here = next((index for index, tab in enumerate(tabs) if tab.is_current), 0)
    shown = range(max(0, here - _TABS_EACH_SIDE), min(len(tabs), here + _TABS_EACH_SIDE + 1))
    is_short = False
    while True:
        text, targets = _draw_tabs(episode, tabs, shown, palette, is_short=is_short)
        if text.cell_len <= width - 5 or len(shown) <= 1:
            return text, targets
        if is_short:
            shown = shown[1:] if here - shown[0] > shown[-1] - here else shown[:-1]
        is_short = True


def _draw_tabs(
    lead: Text, tabs: Sequence[_Tab], shown: range, palette: Palette, *, is_short: bool
) -> tuple[Text, ClickTargets[Attempt | str]]:
    text = lead + styled(("‹ " if shown.start else "", palette["muted"]))
    targets = ClickTargets[Attempt | str]()
    for index in shown:
        tab = tabs[index]
        if index > shown.start:
            text += styled((" │ ", palette["border"]))
        text += tab.badge
        if tab.is_current or not (is_short and tab.badge):
            style = palette["strong"] + Style(underline=True) if tab.is_current else palette["muted"]
            text += styled(
                (" " if tab.badge else "", palette["text"]), (formatting.shorten(tab.name, _TAB_NAME_CHARACTERS), style)
            )
        targets.add(text.cell_len + 1, tab.target)
    return text + styled((" ›" if shown.stop < len(tabs) else "", palette["muted"])), targets


def _attempt_tab(state: JobViewState, attempt: Attempt, palette: Palette) -> _Tab:
    badge = styled((f"{attempt.number} ", palette["text"]), (attempt.outcome.glyph, palette.outcome(attempt.outcome)))
    name = _range_name(attempt.log) + (" (guess)" if attempt.guessed else "")
    if attempt.job:  # the id says more than the folder that the log is in
        name = f"{verdict.attempt_job(attempt)} · {name.rpartition('/')[2]}"
    return _Tab(attempt, badge, name, is_current=attempt is state.attempt and not state.other_file)


def _range_name(log_range: LogRange | None) -> str:
    if log_range is None:
        return "no log"
    if log_range.first == 1 and not log_range.last:
        return log_range.log
    return f"lines {log_range.first}–{log_range.last or 'end'}"
