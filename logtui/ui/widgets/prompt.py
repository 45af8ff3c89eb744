"""The line editor in the bottom line."""

import asyncio

from textual import events
from textual.binding import Binding
from textual.widgets import Input

_EDITING_ACTIONS = {binding.key: binding.action for binding in Binding.make_bindings(Input.BINDINGS)}


class Prompt(Input):
    """A text field that takes keys in the order in which they were typed, however fast they come."""

    def __init__(self, text: str) -> None:
        super().__init__(text, select_on_focus=False, compact=True)
        self.cursor_blink = False

    async def final_value(self) -> str:
        """The text, once the keys that were typed ahead have been taken in."""
        is_drained = asyncio.Event()
        self.call_later(is_drained.set)
        await is_drained.wait()
        return self.value

    async def on_key(self, event: events.Key) -> None:
        """Run an editing key at once. Left to its binding, Backspace would be overtaken by what is typed after it."""
        if action := _EDITING_ACTIONS.get(event.key):
            event.stop()
            await self.run_action(action)
