"""The job screen's list of files, and its page with the whole verdict."""

from rich.text import Text

from logtui.model import FileSummary
from logtui.reports.document import VerdictDocument
from logtui.reports.summary import job_summary
from logtui.support import formatting
from logtui.ui.panes.state import JobViewState
from logtui.ui.screens.dialogs import Picker, TextPage
from logtui.ui.styled_text import styled
from logtui.ui.themes import Palette
from logtui.ui.workspace import Workspace

_STYLE_BY_GLYPH = {"✖": "cause", "↳": "consequence", "▲": "warning", "?": "warning", "✔": "success"}
_LONGEST_NAME = 60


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
