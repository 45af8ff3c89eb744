"""The job screen's list of files, and its page with the whole verdict."""

from collections.abc import Iterator

from rich.text import Text

from logtui.model import FileSummary
from logtui.reports.document import VerdictDocument
from logtui.reports.summary import job_summary
from logtui.support import formatting
from logtui.text.structured_lines import StructuredLine, lines_of
from logtui.ui.panes.state import JobViewState
from logtui.ui.screens.dialogs import Picker, TextPage
from logtui.ui.styled_text import styled
from logtui.ui.themes import Palette
from logtui.ui.workspace import Workspace

_STYLE_BY_GLYPH = {"✖": "cause", "↳": "consequence", "▲": "warning", "?": "warning", "✔": "success"}
_LONGEST_NAME = 60
_LONGEST_FIELD_NAME = 24


def verdict_page(workspace: Workspace, state: JobViewState, palette: Palette) -> TextPage:
    """The whole verdict, below all the fields of the cursor's line if that is a structured one."""
    fields = state.fields_under_cursor
    lines = [*_field_lines(fields, palette), Text()] if fields else []
    if state.session.snapshot.has_verdict or not fields:
        texts = job_summary(VerdictDocument(state.require_verdict(), workspace.history), with_reasons=True)
        lines += (styled((text, palette[_STYLE_BY_GLYPH.get(text.strip()[:1], "text")])) for text in texts)
    return TextPage(workspace, formatting.from_here(state.job.path), lambda _: lines)


def _field_lines(fields: StructuredLine, palette: Palette) -> Iterator[Text]:
    """Each field after its name. A value of several lines, such as a stack trace, stands below that."""
    width = min(_LONGEST_FIELD_NAME, max(map(len, fields.values), default=0))
    for name, value in fields.values.items():
        first, *rest = lines_of(value) or [""]
        yield styled((f"{name:{width}}  ", palette["accent"]), ("" if rest else first, palette["text"]))
        yield from (styled((f"  {line}", palette["text"])) for line in ([first, *rest] if rest else ()))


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
