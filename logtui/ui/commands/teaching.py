"""The command that makes a rule from the cursor's line, and what follows once the rule is saved."""

from typing import TYPE_CHECKING, NamedTuple

from logtui.errors import LogtuiError
from logtui.model import LineRef, Role
from logtui.ui import keys
from logtui.ui.commands.base import JobCommands
from logtui.ui.job_state import JobViewState

if TYPE_CHECKING:
    from logtui.ui.screens.rule_editor import SavedRule


class _Lesson(NamedTuple):
    """A rule that has been saved, and the line that it was made from."""

    rule: "SavedRule"
    place: LineRef


class TeachingCommands(JobCommands):
    """Drafting a rule, and saying what it has changed when the job has been diagnosed again."""

    def __init__(self, state: JobViewState) -> None:
        super().__init__(state)
        self._lesson: _Lesson | None = None

    def action_teach(self) -> None:
        from logtui.jobs.rule_draft import RuleDraft
        from logtui.ui.screens.rule_editor import RuleEditor

        source, line = self.state.require_line()
        log, place = source.log, LineRef(source.log_range.log, line)
        draft, rule = RuleDraft.from_line(log, line), log.finding(line).rule
        if rule and any(own.id == rule.id for own in log.rules.user_rules):
            raise LogtuiError(f"Your rule {rule.id} matches this line already; change that")

        def on_dismiss(saved: "SavedRule | None") -> None:
            self.state.session.run_steps(iter(()))  # ends the editor's search
            self._lesson = _Lesson(saved, place) if saved else None
            self.app.worker.poll_now()

        self.state.pause()
        self.app.push_screen(RuleEditor(draft, self.state.session, rule), on_dismiss)

    def report_lesson(self) -> None:
        """Once the job has been diagnosed with a new rule, go back to its line and say what has become of that."""
        state, lesson = self.state, self._lesson
        if lesson is None or lesson.rule.path not in state.session.snapshot.rule_files:
            return
        self._lesson = None
        if state.job.cause and state.job.cause.is_chosen and state.job.cause.place == lesson.place:
            state.session.choose_cause(None)  # the rule is the user's later word on that line
            state.sync()
        state.open_on_cause()
        self.go_to(lesson.place)
        cause, log = state.job.cause, state.session.snapshot.logs.get(lesson.place.log)
        if cause and cause.id == lesson.rule.id:
            result = "it explains this job"
        elif log and log.role(lesson.place.line) in (Role.HARMLESS, None):
            result = "such lines are harmless"
        else:
            result = f"it is not ranked first here ({self.key_for(keys.CHOOSE)} overrules that)"
        self.show_message(f"Saved as rules/{lesson.rule.path.name}; {result}")
