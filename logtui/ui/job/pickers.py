"""The job screen's lists of files and of attempts, and its page with the whole verdict."""

from rich.text import Text

from logtui.model import Attempt, FileSummary
from logtui.reports import verdict
from logtui.reports.document import VerdictDocument
from logtui.reports.summary import job_summary
from logtui.support import formatting
from logtui.support.errors import LogtuiError
from logtui.ui.panes.state import JobViewState
from logtui.ui.screens.dialogs import Picker, TextPage
from logtui.ui.styled_text import styled
from logtui.ui.themes import Palette
from logtui.ui.workspace import Workspace

_STYLE_BY_GLYPH = {"✖": "cause", "↳": "consequence", "▲": "warning", "?": "warning", "✔": "success"}
_LONGEST_NAME = 60
_PLACE_WIDTH = 13
_WIDTH_FOR_TASK_IDS = 110


def verdict_page(workspace: Workspace, state: JobViewState, palette: Palette) -> TextPage:
    job = state.require_verdict()
    texts = job_summary(VerdictDocument(job, workspace.history), with_reasons=True)
    lines = [styled((text, palette[_STYLE_BY_GLYPH.get(text.strip()[:1], "text")])) for text in texts]
    return TextPage(workspace, formatting.from_here(job.path), lambda _: lines)


def file_picker(workspace: Workspace, state: JobViewState, palette: Palette) -> Picker[FileSummary]:
    files, snapshot = list(state.job.files), state.session.snapshot
    for name in sorted(set(snapshot.shared_log_names) - {file.log for file in files}):
        log = snapshot.logs[name]
        files.append(FileSummary(name, str(log.file.path), log.format.name, log.index.last, log.file.path))
    name_width = min(_LONGEST_NAME, max((len(file.log) for file in files), default=0))

    def render(file: FileSummary, _width: int) -> Text:
        lines = "" if file.lines is None else formatting.count(file.lines, "line")
        return styled(
            (f"{file.log:{name_width}}  ", palette["text"]), (f"{lines:>14}  {file.format}", palette["muted"])
        )

    return Picker(workspace, "Open a file", files, render, lambda file: state.visit(file.log), classes="medium")


def attempt_picker(workspace: Workspace, state: JobViewState, palette: Palette) -> Picker[Attempt]:
    job = state.require_verdict()
    if state.attempt is None:
        raise LogtuiError("This job has no tries to list")
    longest_episode = (
        max((len(episode.name) + 2 for episode in job.episodes), default=0) if len(job.episodes) > 1 else 0
    )
    name_width = min(_LONGEST_NAME, longest_episode + len("try 10"))

    def render(attempt: Attempt, width: int) -> Text:
        # A task's id is long, and says little beside its name.
        place = verdict.attempt_job(attempt) if attempt.task else verdict.attempt_log(job, attempt)
        return styled(
            (f"{attempt.outcome.glyph} ", palette.outcome(attempt.outcome)),
            (f"{verdict.attempt_name(job, attempt):{name_width}} ", palette["strong"]),
            (place and f"{place:{_PLACE_WIDTH}}  ", palette["muted"]),
            (attempt.cause.title[:300] if attempt.cause else attempt.outcome.value, palette["text"]),
            (f"  {attempt.task}" if attempt.task and width >= _WIDTH_FOR_TASK_IDS else "", palette["muted"]),
        )

    title = "Tasks that failed or were retried" if state.attempt.task else "Tries"
    return Picker(workspace, title, state.attempts, render, state.visit, start=state.attempts.index(state.attempt))
