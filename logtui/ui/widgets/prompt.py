"""The line editor in the bottom line."""

import asyncio

from textual import events
from textual.widgets import Input


class Prompt(Input):
    DEFAULT_CSS = """
    #bottom Prompt, #bottom Prompt:focus { width: 1fr; height: 1; border: none; padding: 0; background-tint: 0%; }
    """

    def __init__(self, text: str) -> None:
        super().__init__(text, select_on_focus=False, compact=True)
        self.cursor_blink = False

    async def typed(self) -> str:
        """The text, once the keys that were typed ahead have been taken in."""
        is_drained = asyncio.Event()
        self.call_later(is_drained.set)
        await is_drained.wait()
        return self.value

    async def on_key(self, event: events.Key) -> None:
        """Edit at once. Left to its bindings, Backspace would be overtaken by what is typed after it."""
        for binding in self._bindings.key_to_bindings.get(event.key, [])[:1]:
            event.stop()
            await self.run_action(binding.action)
