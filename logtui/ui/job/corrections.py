"""What follows when the user corrects the verdict, by choosing a line or by saving a rule."""

from pathlib import Path
from typing import NamedTuple

from logtui.model import LineRef, Role
from logtui.support.errors import LogtuiError
from logtui.ui.panes.state import JobViewState
from logtui.verdict.explain import chosen_cause


class SavedRule(NamedTuple):
    """A rule that the user has saved, and the line that it was made from."""

    rule_id: str
    path: Path
    place: LineRef

    def is_applied(self, state: JobViewState) -> bool:
        """Whether the job has been diagnosed with the rule."""
        return self.path in state.session.snapshot.rule_files

    def show(self, state: JobViewState, choose_key: str) -> str:
        """Go back to the rule's line, and return a message on what has become of that."""
        if state.job.cause and state.job.cause.is_chosen and state.job.cause.place == self.place:
            state.session.choose_cause(None)  # the rule is the user's later word on that line
            state.sync()
        state.open_on_cause()
        state.visit(self.place)
        cause, log = state.job.cause, state.session.snapshot.logs.get(self.place.log)
        if cause and cause.id == self.rule_id:
            result = "it explains this job"
        elif log and log.role(self.place.line) in (Role.HARMLESS, None):
            result = "such lines are harmless"
        else:
            result = f"it is not ranked first here ({choose_key} overrules that)"
        return f"Saved as rules/{self.path.name}; {result}"


def toggle_chosen_cause(state: JobViewState, choose_key: str) -> str:
    """Make the cursor's line the cause or, if the user has done that already, take it back. Return a message."""
    cause, (source, line) = state.job.cause, state.require_line()
    state.pause()
    if cause and cause.is_chosen and cause.place == state.cursor:
        state.session.choose_cause(None)
        return "The cause is logtui's own again"
    if not source.log.parsed_line(line).message.strip():
        raise LogtuiError("This line is blank")
    state.session.choose_cause((source.log.index, chosen_cause(source.log, line)))
    words = "Chosen, though it may be about another job" if source.is_foreign(line) else "Chosen for the report"
    return f"{words}; {choose_key} takes it back"
