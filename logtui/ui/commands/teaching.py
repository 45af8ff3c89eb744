"""The command that makes a rule from the cursor's line, and what follows once the rule is saved."""

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from logtui.model import LineRef, Role
from logtui.support.background import BackgroundTask, in_one_step
from logtui.support.errors import LogtuiError
from logtui.ui.commands.base import JobCommands
from logtui.ui.job_state import JobViewState

if TYPE_CHECKING:
    from logtui.jobs.rule_draft import RuleDraft
    from logtui.ui.screens.rule_editor import SavedRule

_DRAFT_WAIT_SECONDS = 2.0


class _Drafting(NamedTuple):
    """A rule that is being drafted from a line."""

    task: "BackgroundTask[RuleDraft]"
    open_editor: "Callable[[RuleDraft], None]"


class _Lesson(NamedTuple):
    """A rule that has been saved, and the line that it was made from."""

    rule: "SavedRule"
    place: LineRef


class TeachingCommands(JobCommands):
    """Drafting a rule, and saying what it has changed when the job has been diagnosed again."""

    def __init__(self, state: JobViewState, *, can_go_back: bool) -> None:
        super().__init__(state, can_go_back=can_go_back)
        self._drafting: _Drafting | None = None
        self._lesson: _Lesson | None = None

    def action_teach(self) -> None:
        """Have the reading thread draft a rule, since it must go through the job's logs to keep their secrets out."""
        from logtui.ui.screens.rule_editor import RuleEditor, draft_rule  # redaction takes 50 ms to import

        source, line = self.state.require_line()
        log, job, patterns = source.log, self.state.job, self.app.request.settings.redact
        rule = log.finding(line).rule
        if rule and any(own.id == rule.id for own in log.rules.user_rules):
            raise LogtuiError(f"Your rule {rule.id} matches this line already; change that")

        def open_editor(draft: "RuleDraft") -> None:
            self.app.push_screen(RuleEditor(draft, self.state.session, rule), on_dismiss)

        def on_dismiss(saved: "SavedRule | None") -> None:
            self._lesson = _Lesson(saved, LineRef(source.log_range.log, line)) if saved else None
            self.app.worker.poll_now()

        self.state.pause()
        task = self.start_task(in_one_step(lambda: draft_rule(job, log, line, patterns)))
        self._drafting = _Drafting(task, open_editor)
        task.wait(_DRAFT_WAIT_SECONDS)  # so that keys that are typed ahead find the editor
        self.show_message("" if task.is_done else "Looking for secrets to keep out of the rule…")
        self.open_draft()

    def open_draft(self) -> None:
        """Once a rule has been drafted, open the editor on it, or say why there is none."""
        if self._drafting is None or not self._drafting.task.is_done:
            return
        (task, open_editor), self._drafting = self._drafting, None
        self.show_message(task.problem)
        if task.result:
            open_editor(task.result)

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
            result = f"it is not ranked first here ({self.keymap.key('choose_cause')} overrules that)"
        self.show_message(f"Saved as rules/{lesson.rule.path.name}; {result}")
