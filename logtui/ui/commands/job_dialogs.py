"""The commands that open a dialog about the job, or the job of one of its tasks."""

from rich.text import Text

from logtui.model import Attempt, FileSummary
from logtui.reports import verdict
from logtui.reports.document import VerdictDocument
from logtui.reports.summary import job_summary
from logtui.support import formatting
from logtui.support.errors import LogtuiError
from logtui.ui.commands.base import JobCommands
from logtui.ui.screens.dialogs import TextPage
from logtui.ui.styled_text import styled

_STYLE_BY_GLYPH = {"✖": "cause", "↳": "consequence", "▲": "warning", "?": "warning", "✔": "success"}


class JobDialogCommands(JobCommands):
    """Showing the whole verdict, the job's files, its attempts, and the job that an attempt ran as."""

    def action_verdict(self) -> None:
        job = self.state.require_verdict()
        texts = job_summary(VerdictDocument(job, self.app.history), with_reasons=True)
        lines = [styled((text, self.palette[_STYLE_BY_GLYPH.get(text.strip()[:1], "text")])) for text in texts]
        self.app.push_screen(TextPage(job.path, lambda _: lines))

    def action_open_file(self) -> None:
        palette, files, snapshot = self.palette, list(self.state.job.files), self.state.session.snapshot
        for name in set(snapshot.shared_log_names) - {file.log for file in files}:
            log = snapshot.logs[name]
            files.append(FileSummary(name, str(log.file.path), log.format.name, log.index.last, log.file.path))
        name_width = min(60, max((len(file.log) for file in files), default=0))

        def render(file: FileSummary) -> Text:
            lines = "" if file.lines is None else formatting.count(file.lines, "line")
            return styled(
                (f"{file.log:{name_width}}  ", palette["text"]), (f"{file.format:18}{lines:>16}", palette["muted"])
            )

        self.pick("Open a file", files, render, lambda file: self.state.open_file(file.log))

    def action_task_job(self) -> None:
        attempt = self.state.attempt
        if attempt is None or attempt.job is None:
            raise LogtuiError("This is no try of a task that ran as a job of its own")
        if attempt.job.path is None:
            raise LogtuiError(f"The logs of job {attempt.job.id} are not here; give their folder too, or --root")
        self.app.open_job(self.state.session.reader.location.of_task_job(attempt.job.path))

    def action_attempts(self) -> None:
        state, job, palette = self.state, self.state.require_verdict(), self.palette
        if state.attempt is None:
            raise LogtuiError("This job has no attempts to list")

        def describe(attempt: Attempt) -> str:
            result = attempt.cause.title[:300] if attempt.cause else attempt.outcome.value
            parts = [result, verdict.attempt_job(attempt), attempt.task or verdict.attempt_log(job, attempt)]
            return " · ".join(filter(None, parts))

        def render(attempt: Attempt) -> Text:
            return styled(
                (f"{attempt.outcome.glyph} ", palette.outcome(attempt.outcome)),
                (f"{verdict.attempt_name(job, attempt):26}  ", palette["strong"]),
                (describe(attempt), palette["text"]),
            )

        self.pick(
            "Tasks that failed or were retried" if state.attempt.task else "Attempts",
            state.attempts,
            render,
            state.show_attempt,
            start=state.attempts.index(state.attempt),
            search_text=lambda attempt: f"{verdict.attempt_name(job, attempt)} {describe(attempt)}",
        )
