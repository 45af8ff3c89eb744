"""Textual's command palette, made safe for keys that are typed ahead."""

from textual import on
from textual.command import CommandPalette
from textual.message import Message
from textual.widgets import Input, OptionList


class OneShotPalette(CommandPalette):
    """A palette that takes no choice once it has closed. The stock one would then close the screen below it."""

    @on(Input.Submitted)
    @on(OptionList.OptionSelected)
    def drop_late_choice(self, message: Message) -> None:
        if not self.is_active:
            message.prevent_default().stop()
