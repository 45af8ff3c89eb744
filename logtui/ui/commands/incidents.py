"""The commands that change an incident or list them all, on any screen that shows a cause."""

from typing import TYPE_CHECKING, TypeVar

from logtui.incidents.incident import Edit, Incident
from logtui.support.errors import LogtuiError
from logtui.ui import keys
from logtui.ui.screens.base import BaseScreen, Question
from logtui.ui.widgets.bottom_line import ALWAYS_HINTED, Hint

if TYPE_CHECKING:
    from logtui.view.incident_task import IncidentTask

ResultT = TypeVar("ResultT")


class IncidentCommands(BaseScreen[ResultT]):
    """Solving the incident of the cause in view, adding a note to it, and opening the list of incidents."""

    def cause_key(self) -> str | None:
        """The key of the cause that the commands act on, if one is in view."""
        raise NotImplementedError

    def hints(self) -> list[Hint]:
        """The screen's hints, with those for solving and noting if there is an incident for them to act on."""
        hints = super().hints()
        incident = self.app.history.incidents.get(self.cause_key() or "")
        if incident is None or self.question:
            return hints
        labels = {keys.SOLVE: "reopen" if incident.is_solved else "solve", keys.NOTE: "note"}
        own = [Hint(self.key_for(each), label, each.id) for each, label in labels.items() if self.has_key(each)]
        return [*hints[:-ALWAYS_HINTED], *own, *hints[-ALWAYS_HINTED:]]

    def action_solve(self) -> None:
        incident = self._incident()
        self._edit(incident, is_solved=not incident.is_solved)

    def action_note(self) -> None:
        incident = self._incident()

        def add(text: str) -> None:
            if text.strip():
                self._edit(incident, note=text)

        self.ask(Question("note", add))

    def action_incidents(self) -> None:
        from logtui.ui.screens.incidents import IncidentScreen

        self.app.push_screen(IncidentScreen(self._incident_task(), can_go_back=True, start=self.cause_key()))

    def _incident_task(self) -> "IncidentTask":
        if self.app.incident_task is None:
            raise LogtuiError("No incidents are recorded; give --incidents FILE, or set incidents in config.toml")
        return self.app.incident_task

    def _incident(self) -> "Incident":
        incident = (self._incident_task().incidents or {}).get(self.cause_key() or "")
        if incident is None:
            raise LogtuiError("No failure of this kind has been recorded")
        return incident

    def _edit(self, incident: "Incident", *, is_solved: bool | None = None, note: str | None = None) -> None:
        self._incident_task().edits.append(Edit(incident.key, is_solved, note))
        self.app.worker.wake()
