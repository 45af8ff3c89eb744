"""The base of the job, triage and incident screens: help, the palette, themes, and editing an incident."""

from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, ClassVar

from textual.binding import Binding, BindingType

from logtui.incidents.incident import Edit, Incident
from logtui.model import Job
from logtui.next_step import merged
from logtui.settings import remember_theme, theme_files
from logtui.support import formatting
from logtui.support.errors import LogtuiError
from logtui.text.control_characters import visible
from logtui.ui import clipboard
from logtui.ui.screens.base import BaseScreen
from logtui.ui.screens.dialogs import Picker, TextPage
from logtui.ui.screens.help import Legend, help_lines
from logtui.ui.screens.palette import CommandPicker
from logtui.ui.styled_text import styled
from logtui.ui.textual_theme import use_palette
from logtui.ui.themes import load_palette
from logtui.ui.widgets.commands import Hint, Rank, hint
from logtui.ui.widgets.footer import PALETTE, Question
from logtui.ui.workspace import Workspace

if TYPE_CHECKING:
    from logtui.view.incident_task import IncidentTask


class MainScreen(BaseScreen[None]):
    """A screen that fills the terminal and shows causes, as opposed to a dialog."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("ctrl+p", PALETTE, priority=True)]

    def __init__(self, workspace: Workspace, *, can_go_back: bool) -> None:
        """`can_go_back` says that the user opened the screen from another, to which Escape returns."""
        super().__init__(workspace)
        self.can_go_back = can_go_back

    def cause_key(self) -> str | None:
        """The key of the cause that solving and noting act on, if one is in view."""
        raise NotImplementedError

    def legend(self) -> Legend:
        """The screen's symbols, for the help."""
        return ()

    def hints(self) -> Iterable[Hint]:
        if incident := self._incident:
            yield hint("reopen" if incident.is_solved else "solve", "solve", rank=Rank.THIRD)
            yield hint("note", "note", rank=Rank.THIRD)
        yield hint("more", PALETTE, rank=Rank.ALWAYS)
        yield hint("help", "help", rank=Rank.ALWAYS)
        way_out = "back" if self.can_go_back else "quit"
        yield hint(way_out, way_out, rank=Rank.ALWAYS)

    def can_work(self) -> Mapping[str, object]:
        return {"solve": self._incident, "note": self._incident, "incidents": self.workspace.incident_task}

    def copy_job_ids(self, job_ids: Iterable[str]) -> None:
        """Put each id on the clipboard once, one a line, and say so."""
        distinct = list(map(visible, dict.fromkeys(job_ids)))
        where = clipboard.copy(self.app, "\n".join(distinct))
        self.footer.tell(f"Copied {formatting.count(len(distinct), 'id')} to {where}")

    def copy_reruns(self, jobs: Sequence[Job]) -> None:
        """Put the commands that run some jobs again on the clipboard, one a line, and say what the user must add."""
        if not (reruns := merged(job.rerun for job in jobs)):
            raise LogtuiError("The logs show no command that would run this again")
        where = clipboard.copy(self.app, "\n".join(map(str, reruns)))
        lacking = sum(job.rerun is None for job in jobs)
        remarks = dict.fromkeys(rerun.caveat for rerun in reruns if rerun.caveat)
        remarks |= {f"there is none for {formatting.count(lacking, 'job')}": None} if lacking else {}
        self.footer.tell("; ".join([f"Copied {formatting.count(len(reruns), 'command')} to {where}", *remarks]))

    def require_incident_task(self) -> "IncidentTask":
        """The incident file's task. Raises `LogtuiError` if there is no such file."""
        if self.workspace.incident_task is None:
            raise LogtuiError("No incidents are recorded; give --incidents FILE, or set incidents in config.toml")
        return self.workspace.incident_task

    def action_help(self) -> None:
        lines = partial(help_lines, self.keymap, self.offered_commands(), self.legend(), self.palette)
        self.app.push_screen(TextPage(self.workspace, "Keys", lines, classes="medium"))

    def action_palette(self) -> None:
        run = partial(self.call_later, self.run_command)
        self.app.push_screen(CommandPicker(self.workspace, self.offered_commands(), self.keymap, run))

    def action_theme(self) -> None:
        def use_theme(name: str) -> None:
            use_palette(self.app, load_palette(name))
            remember_theme(name)

        names, style = list(theme_files()), self.palette["text"]
        start = names.index(self.palette.name) if self.palette.name in names else 0
        self.app.push_screen(
            Picker(
                self.workspace,
                "Theme",
                names,
                lambda name, _: styled((name, style)),
                use_theme,
                start=start,
                classes="narrow",
            )
        )

    def action_solve(self) -> None:
        incident = self._require_incident()
        self._edit(Edit(incident.key, is_solved=not incident.is_solved))

    def action_note(self) -> None:
        incident = self._require_incident()

        def add(text: str) -> None:
            if text.strip():
                self._edit(Edit(incident.key, note=text))

        self.footer.ask(Question("note", add))

    async def on_card_view_clicked(self) -> None:
        await self.run_action("verdict")

    @property
    def _incident(self) -> Incident | None:
        return self.workspace.history.incidents.get(self.cause_key() or "")

    def _require_incident(self) -> Incident:
        self.require_incident_task()
        if (incident := self._incident) is None:
            raise LogtuiError("No failure of this kind has been recorded")
        return incident

    def _edit(self, edit: Edit) -> None:
        self.require_incident_task().edits.append(edit)
        self.workspace.worker.wake()
