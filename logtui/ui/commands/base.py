"""The base of the job screen's groups of commands."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from rich.text import Text

from logtui.model import LineRef
from logtui.support.errors import LogtuiError
from logtui.support.user_patterns import PatternError
from logtui.text.query import SearchQuery
from logtui.ui.job_state import JobViewState
from logtui.ui.screens.base import Question
from logtui.ui.screens.dialogs import ListPicker
from logtui.ui.screens.main import MainScreen

T = TypeVar("T")


class JobCommands(MainScreen):
    """A screen that has a job's view state. Each group of commands derives from it, and `JobScreen` from them all."""

    def __init__(self, state: JobViewState, *, can_go_back: bool) -> None:
        super().__init__(can_go_back=can_go_back)
        self.state = state
        self.is_regex = True
        """Whether a search or a filter is typed as a regex, and not as plain text."""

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

        def pause_and_choose(item: T) -> None:
            self.state.pause()
            on_choice(item)

        picker = ListPicker(title, lambda: items, lambda item, _: render(item), start=start, search_text=search_text)
        self.open_picker(picker, pause_and_choose)

    def ask_for_pattern(self, question: Question, note: str = "") -> None:
        """Ask for a pattern, with its kind and the note in the label. Ctrl+R switches between regex and plain text."""
        verb = question.label

        def set_label() -> None:
            question.label = f"{verb} ({'regex' if self.is_regex else 'text'}{note})"

        def toggle(text: str) -> None:
            self.is_regex = not self.is_regex
            set_label()
            question.on_change(text)

        set_label()
        question.on_toggle = toggle
        self.ask(question)

    def compile_pattern(self, text: str) -> SearchQuery:
        try:
            return SearchQuery(text, is_regex=self.is_regex)
        except PatternError as error:
            reason = str(error).partition("expression: ")[2] or error
            raise LogtuiError(f"Bad regex: {reason}. ^R takes it as text") from None
