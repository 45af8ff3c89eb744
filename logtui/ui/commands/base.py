"""The base of the job screen's groups of commands."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from rich.text import Text

from logtui.model import LineRef
from logtui.ui.job_state import JobViewState
from logtui.ui.screens.base import BaseScreen

T = TypeVar("T")


class JobCommands(BaseScreen[None]):
    """A screen that has a job's view state. Each group of commands derives from it, and `JobScreen` from them all."""

    def __init__(self, state: JobViewState) -> None:
        super().__init__()
        self.state = state

    def go_to(self, place: LineRef | None) -> None:
        """Stop following and put the cursor on a line of any of the job's logs, if one is given."""
        if place:
            self.state.pause()
            self.state.go_to(place)

    def pick(
        self,
        title: str,
        items: Sequence[T],
        render: Callable[[T], Text],
        on_choice: Callable[[T], object],
        *,
        start: int = 0,
        search_text: Callable[[T], str] | None = None,
    ) -> None:
        """Let the user choose one of these items. A choice stops following."""
        from logtui.ui.screens.dialogs import ListPicker

        def pause_and_choose(item: T) -> None:
            self.state.pause()
            on_choice(item)

        picker = ListPicker(title, lambda: items, lambda item, _: render(item), start=start, search_text=search_text)
        self.open_picker(picker, pause_and_choose)
