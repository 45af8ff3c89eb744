"""The titles of the two panes."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from rich.style import Style
from rich.text import Text

from logtui import formatting
from logtui.model import Attempt
from logtui.ui.job_state import JobViewState
from logtui.ui.themes import Palette
from logtui.ui.widgets.canvas import styled
from logtui.ui.widgets.row_painter import TimeMode


class _Tab(NamedTuple):
    badge: Text
    name: str
    is_current: bool
    choose: Callable[[], object]


def main_title(state: JobViewState, palette: Palette) -> Text:
    view = state.main_pane.view
    if view is None:
        return Text()
    row = state.main_pane.row
    time = view.log.time_near(row.first) if row and not view.log.format.has_relative_clock else None
    asides = [
        time and formatting.clock(time, "%Y-%m-%d"),
        state.display_options.time is not TimeMode.LOG and state.display_options.time,
    ]
    return styled(
        (view.log.name, palette["strong"]), ("".join(f" · {aside}" for aside in asides if aside), palette["muted"])
    )


def tab_bar(state: JobViewState, palette: Palette, width: int) -> tuple[Text, list[tuple[int, Callable[[], object]]]]:
    """The tabs of the current float or task and of other files, with where each ends and what a click on it does."""
    current, job = state.attempt, state.job
    siblings = job.siblings(current) if current else []
    tabs = [_attempt_tab(state, attempt, palette) for attempt in siblings if attempt.log != job.main or not job.main]
    tabs += [_Tab(Text(), name, name == state.other_file, partial(_open, state, name)) for name in state.other_files]
    episode = (
        job.episodes[current.episode].name if current and current.episode is not None and len(job.episodes) > 1 else ""
    )
    lead = styled((f"{formatting.shorten(episode, width // 4)}: " * bool(episode), palette["muted"]))
    here = next((index for index, tab in enumerate(tabs) if tab.is_current), 0)
    first, last, is_terse = max(0, here - 12), min(len(tabs), here + 13), False
    while True:
        text, targets = lead + styled(("‹ " * bool(first), palette["muted"])), []
        for index, tab in enumerate(tabs[first:last]):
            name = formatting.shorten(tab.name, 40) if tab.is_current or not is_terse or not tab.badge else ""
            style = palette["strong"] + Style(underline=True) if tab.is_current else palette["muted"]
            text += (
                styled((" │ " * bool(index), palette["border"]))
                + tab.badge
                + styled((" " * bool(name and tab.badge), palette["text"]), (name, style))
            )
            targets.append((text.cell_len + 1, tab.choose))
        text += styled((" ›" * (last < len(tabs)), palette["muted"]))
        if text.cell_len <= width - 5 or last - first <= 1:
            return text, targets
        if is_terse:
            first, last = (first + 1, last) if here - first > last - 1 - here else (first, last - 1)
        is_terse = True


def _attempt_tab(state: JobViewState, attempt: Attempt, palette: Palette) -> _Tab:
    part = attempt.log
    name = (
        "no log"
        if part is None
        else part.log
        if part.first == 1 and not part.last
        else f"lines {part.first}–{part.last or 'end'}"
    )
    badge = styled((f"{attempt.number} ", palette["text"]), (attempt.outcome.glyph, palette.outcome(attempt.outcome)))
    is_current = attempt is state.attempt and not state.other_file
    return _Tab(badge, name + " (guess)" * attempt.guessed, is_current, partial(_choose, state, attempt))


def _choose(state: JobViewState, attempt: Attempt) -> None:
    state.pause()
    state.choose(attempt)


def _open(state: JobViewState, name: str) -> None:
    state.pause()
    state.open_file(name)
