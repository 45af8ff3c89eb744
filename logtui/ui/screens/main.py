"""The base of the job, triage and incident screens: help, themes, pickers, and editing an incident."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import TYPE_CHECKING, TypeVar

from logtui.incidents.incident import Edit, Incident
from logtui.settings import remember_theme, theme_files
from logtui.support import formatting
from logtui.support.errors import LogtuiError
from logtui.text.control_characters import visible
from logtui.ui import clipboard
from logtui.ui.help_page import help_lines
from logtui.ui.screens.base import BaseScreen, Question
from logtui.ui.screens.dialogs import ListPicker, TextPage
from logtui.ui.styled_text import styled
from logtui.ui.themes import load_palette
from logtui.ui.widgets.bottom_line import ALWAYS_HINTED, Hint

if TYPE_CHECKING:
    from logtui.view.incident_task import IncidentTask

T = TypeVar("T")


class MainScreen(BaseScreen[None]):
    """A screen that fills the terminal and shows causes, as opposed to a dialog."""

    def __init__(self, *, can_go_back: bool) -> None:
        """`can_go_back` says that the user opened the screen from another, to which Escape returns."""
        super().__init__()
        self.can_go_back = can_go_back

    def cause_key(self) -> str | None:
        """The key of the cause that solving and noting act on, if one is in view."""
        raise NotImplementedError

    def hints(self) -> list[Hint]:
        """The screen's hints, with "solve" and "note" if the cause has an incident, and "back" in place of "quit"."""
        hints = super().hints()
        if incident := self.app.history.incidents.get(self.cause_key() or ""):
            solve = self.hint("reopen" if incident.is_solved else "solve", "solve")
            hints[-ALWAYS_HINTED:-ALWAYS_HINTED] = solve, self.hint("note", "note")
        return [self.hint("back", "back") if hint.action == "quit" and self.can_go_back else hint for hint in hints]

    def open_picker(self, picker: ListPicker[T], on_choice: Callable[[T], object]) -> None:
        """Show a list on top of this screen, and call back if the user chooses from it."""

        def on_dismiss(item: T | None) -> None:
            if item is not None:
                with self.handling_input():
                    on_choice(item)

        self.app.push_screen(picker, on_dismiss)

    def copy_job_ids(self, job_ids: Iterable[str]) -> None:
        """Put each id on the clipboard once, one a line, and say so."""
        distinct = list(map(visible, dict.fromkeys(job_ids)))
        where = clipboard.copy(self.app, "\n".join(distinct))
        self.show_message(f"Copied {formatting.count(len(distinct), 'id')} to {where}")

    def action_help(self) -> None:
        self.app.push_screen(TextPage("Keys", partial(help_lines, self.keymap, self.palette)))

    def action_theme(self) -> None:
        def use_theme(name: str) -> None:
            self.app.use_palette(load_palette(name))
            remember_theme(name)

        names = list(theme_files())
        start = names.index(self.palette.name) if self.palette.name in names else 0
        picker = ListPicker("Theme", lambda: names, lambda name, _: styled((name, self.palette["text"])), start=start)
        self.open_picker(picker, use_theme)

    def action_solve(self) -> None:
        incident = self._incident()
        self._edit(Edit(incident.key, is_solved=not incident.is_solved))

    def action_note(self) -> None:
        incident = self._incident()

        def add(text: str) -> None:
            if text.strip():
                self._edit(Edit(incident.key, note=text))

        self.ask(Question("note", add))

    def action_incidents(self) -> None:
        self.app.open_incidents(self._incident_task(), start=self.cause_key())

    def _incident_task(self) -> "IncidentTask":
        if self.app.incident_task is None:
            raise LogtuiError("No incidents are recorded; give --incidents FILE, or set incidents in config.toml")
        return self.app.incident_task

    def _incident(self) -> Incident:
        incident = (self._incident_task().incidents or {}).get(self.cause_key() or "")
        if incident is None:
            raise LogtuiError("No failure of this kind has been recorded")
        return incident

    def _edit(self, edit: Edit) -> None:
        self._incident_task().edits.append(edit)
        self.app.worker.wake()
