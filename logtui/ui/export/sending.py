"""Sending a report to one of the user's own commands, and the page with what that prints."""

import threading
from collections.abc import Callable, Iterable, Iterator

from rich.style import Style
from rich.text import Text

from logtui.reports.recipient import Recipient
from logtui.reports.report import Report
from logtui.settings import config_file
from logtui.support.background import BackgroundTask, in_one_step
from logtui.support.errors import LogtuiError
from logtui.ui import keys
from logtui.ui.screens.base import BaseScreen
from logtui.ui.screens.dialogs import Page, open_for_one_of
from logtui.ui.styled_text import styled
from logtui.ui.widgets.commands import Hint, Rank, hint
from logtui.ui.workspace import Workspace


def send(screen: BaseScreen[None], make_report: Callable[[], Report]) -> None:
    """Send a redacted report, after asking where if there are several commands. The reading thread makes it."""
    settings = screen.workspace.request.settings
    if not settings.send:
        raise LogtuiError(f"Name a command under [send] in {config_file()} first")
    open_for_one_of(
        screen,
        "Send the report to",
        list(settings.send),
        lambda name: styled((name, Style())),
        lambda name: AnswerPage(screen.workspace, Recipient(name, settings), make_report),
        classes="narrow",
    )


class AnswerPage(Page):
    """What a command prints when it is given the report. Closing the page stops the command."""

    KEYS = keys.PAGE
    BINDINGS = KEYS.bindings()

    def __init__(self, workspace: Workspace, recipient: Recipient, make_report: Callable[[], Report]) -> None:
        super().__init__(workspace, f"Sent to {recipient.name}")
        self._recipient = recipient
        self._answer: list[str] = []
        self._problem = ""
        self.start_task(in_one_step(make_report), then=self._start_sending)

    def lines(self) -> Iterator[Text]:
        palette = self.palette
        if self._problem:
            yield styled((self._problem, palette["cause"]))
        elif self._answer:
            yield from (styled((self._recipient.label, palette["warning"])), Text())
            yield from (styled((line, palette["text"])) for line in self._answer)
        else:
            yield styled((f"Waiting for {self._recipient.name}…", palette["muted"]))

    def lines_version(self) -> object:
        return len(self._answer), self._problem

    def hints(self) -> Iterable[Hint]:
        return super().hints() if self._answer or self._problem else [hint("stop it", "close", rank=Rank.ALWAYS)]

    def on_unmount(self) -> None:
        self._recipient.close()

    def _start_sending(self, making: BackgroundTask[Report]) -> None:
        self._problem = making.problem
        if making.result:  # the reading thread must not wait for the answer
            threading.Thread(target=self._send, args=[making.result], daemon=True).start()

    def _send(self, report: Report) -> None:
        try:
            self._answer = self._recipient.send(report)
        except LogtuiError as error:
            self._problem = str(error)
        self.call_later(self.redraw)
