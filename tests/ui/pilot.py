"""The application under Textual's pilot, as a user sees and drives it."""

import asyncio
import functools
import time
from contextlib import asynccontextmanager
from itertools import groupby

from textual import events
from textual.widgets import Input, TextArea

from logtui.discovery.finder import JobFinder
from logtui.discovery.opening import SourceOptions
from logtui.jobs.shared_logs import SharedLogs
from logtui.settings import load_settings
from logtui.support.clock import SYSTEM_CLOCK
from logtui.ui.app import LogtuiApp
from logtui.ui.themes import load_palette
from logtui.ui.workspace import Workspace
from logtui.view.log_view import ViewOptions
from logtui.view.request import UserRequest
from tests.compose import SAMPLES

GREW = SAMPLES / "file-grew"
WIDE, NARROW = (200, 50), (80, 24)


def piloted(test):
    """Runs an async test in an event loop of its own."""

    @functools.wraps(test)
    def run(*arguments, **options):
        asyncio.run(test(*arguments, **options))

    return run


class User:
    """Someone at the terminal, who presses keys, uses the mouse and reads the screen."""

    def __init__(self, pilot):
        self.pilot, self.app = pilot, pilot.app

    @property
    def strips(self):
        # Textual's only public way to read the whole screen is as SVG.
        return self.app.screen._compositor.render_strips()

    @property
    def text(self):
        return "\n".join(strip.text for strip in self.strips)

    @property
    def footer(self):
        return self.text.rpartition("\n")[2]

    @property
    def cursor(self):
        return self.app.screen.state.cursor

    async def press(self, *names):
        """Press keys one by one, except that a run of characters for a text field goes in without a pause."""
        for is_text, run in groupby(names, key=lambda name: len(name) == 1):
            keys = list(run)
            while keys and not (is_text and isinstance(self.app.focused, Input | TextArea)):
                await self.pilot.press(keys.pop(0))
            for character in keys[:-1]:
                self.app.post_message(events.Key(character, character))
            await self.pilot.press(*keys[-1:])

    async def paste(self, text):
        """Paste as a terminal does, with a CR for each line's end."""
        self.app.post_message(events.Paste(text.replace("\n", "\r")))
        await self.pilot.pause()

    def find(self, text):
        """The column and row at which the text first stands on the screen."""
        return next((line.index(text), y) for y, line in enumerate(self.text.split("\n")) if text in line)

    async def click(self, offset, times=1):
        await self.pilot.click(offset=offset, times=times)
        await self.pilot.pause()

    async def sees(self, text):
        await self.waits_until(lambda: text in self.text, f"{text!r} is not in")

    async def waits_until(self, condition, complaint="it never came true"):
        deadline = time.monotonic() + 30
        while not condition():
            assert time.monotonic() < deadline, f"{complaint}:\n{self.text}"
            self.app.workspace.worker.poll_now()
            await asyncio.sleep(0.02)
        await self.pilot.pause()  # what was drawn with it may still be waiting for its new size


@asynccontextmanager
async def screen(path, size=WIDE, *, sees="quit", theme="dark", rules=(), clock=SYSTEM_CLOCK, **options):
    """The `User` of an application that has been opened on the path, or on none, once it shows `sees`."""
    finder = JobFinder([str(path)] if path else [], SourceOptions(clock=clock))
    request = UserRequest(finder, SharedLogs(rules), load_settings(), ViewOptions(), **options)
    app = LogtuiApp(Workspace(request), load_palette(theme))
    async with app.run_test(size=size) as pilot:
        user = User(pilot)
        await user.sees(sees)
        await user.waits_until(lambda: "the verdict comes when" not in user.text)
        yield user
    assert app.workspace.crash is None
