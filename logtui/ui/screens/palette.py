"""The command palette: every command that can work just now, to be found by a word."""

from collections.abc import Callable, Sequence

from rich.text import Text

from logtui.ui.fitting import left_and_right
from logtui.ui.keys import Command, Keymap
from logtui.ui.screens.dialogs import Picker
from logtui.ui.styled_text import styled
from logtui.ui.widgets.footer import Question
from logtui.ui.workspace import Workspace

_KEYS_WIDTH = 10
_RECENT_COMMANDS = 5


class CommandPicker(Picker[Command]):
    """A list of commands with their keys and names, filtered from the first key on. Those last chosen come first."""

    def __init__(
        self, workspace: Workspace, commands: Sequence[Command], keymap: Keymap, run: Callable[[str], object]
    ) -> None:
        """`keymap` is that of the screen whose commands they are, and `run` is given the chosen one's id."""
        recent = [each for name in workspace.recent_commands for each in commands if each.id == name]
        listed = list(dict.fromkeys([*recent, *commands]))
        super().__init__(workspace, "Commands", listed, self._describe, self._remember_and_run, classes="narrow")
        self._their_keymap = keymap
        self._run = run

    def on_mount(self) -> None:
        question = Question(
            "Find a command", self._choose_first, on_change=self.set_filter, on_cancel=self.action_close
        )
        self.footer.ask(question)

    def _choose_first(self, text: str) -> None:
        self.set_filter(text)
        self.action_choose()
        self.action_close()  # if nothing matches

    def _remember_and_run(self, command: Command) -> None:
        recent = dict.fromkeys([command.id, *self.workspace.recent_commands])
        self.workspace.recent_commands = list(recent)[:_RECENT_COMMANDS]
        self._run(command.id)

    def _describe(self, command: Command, width: int) -> Text:
        palette, names = self.palette, self._their_keymap.all_keys(command.id)
        words = styled((f"{' '.join(names[:1]):{_KEYS_WIDTH}}", palette["key"]), (command.help, palette["text"]))
        return left_and_right(words, styled((f"{command.id} ", palette["muted"])), width)
