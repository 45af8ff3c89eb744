"""Asking for a pattern, as both searching and filtering do."""

from logtui.support.errors import LogtuiError
from logtui.support.user_patterns import PatternError
from logtui.text.query import SearchQuery
from logtui.ui.commands.base import JobCommands
from logtui.ui.job_state import JobViewState
from logtui.ui.screens.base import Question


class PatternPrompt(JobCommands):
    """The prompt for a pattern, in which Ctrl+R switches between a regex and plain text."""

    def __init__(self, state: JobViewState) -> None:
        super().__init__(state)
        self.is_regex = True

    def ask_for_pattern(self, question: Question, note: str = "") -> None:
        """Ask the question, with the kind of pattern and the note added to its label."""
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
