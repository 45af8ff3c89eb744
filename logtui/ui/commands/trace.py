"""The command that lists every mention of an id or path, in all of the job's files."""

from rich.text import Text

from logtui.model import Quote
from logtui.support import formatting
from logtui.support.errors import LogtuiError
from logtui.text.query import SearchQuery
from logtui.ui.commands.base import JobCommands
from logtui.ui.screens.dialogs import ListPicker
from logtui.ui.styled_text import highlight_spans, styled
from logtui.view.trace import Trace, TraceSubject, trace_subjects

_LOCATION_WIDTH = 32
"""The most that a mention's file and line number take of its row."""


class TraceCommands(JobCommands):
    """Tracing something that the cursor's line names through the job's logs."""

    def action_trace(self) -> None:
        palette, (source, line) = self.palette, self.state.require_line()
        found = trace_subjects(source.log.parsed_line(line))
        if not found:
            raise LogtuiError("This line names no instance, volume, container, pid or path")

        def render(subject: TraceSubject) -> Text:
            return styled((f"{subject.kind:11}", palette["muted"]), (subject.name, palette["text"]))

        if len(found) == 1:
            self._list_mentions(found[0])
        else:
            self.pick("Trace which?", found, render, self._list_mentions)

    def _list_mentions(self, subject: TraceSubject) -> None:
        session = self.state.session
        trace, query = Trace(subject), SearchQuery(subject.pattern)

        def progress() -> str:
            if task.problem or not task.is_done:
                return task.problem or "searching…"
            listed = f", {len(trace.mentions):,} listed" if len(trace.mentions) < trace.total else ""
            return formatting.count(trace.total, "mention") + listed

        picker = ListPicker(
            f"{subject.kind} {subject.name}",
            lambda: trace.mentions,
            lambda mention, width: self._render_mention(mention, query, width),
            search_text=lambda mention: f"{mention.place.log} {mention.text}",
            progress=progress,
        )
        task = picker.start_task(trace.run(session.reader, session.job))
        self.open_picker(picker, lambda mention: self.go_to(mention.place))

    def _render_mention(self, mention: Quote, query: SearchQuery, width: int) -> Text:
        """A mention's place and text, with as much of its start cut off as brings the first match into sight."""
        palette = self.palette
        location = f"{formatting.shorten(mention.place.log, 24)}:{mention.place.line}"
        text = styled((mention.text.strip(), palette["text"]))
        spans = query.spans(text.plain)
        highlight_spans(text, spans, palette["match"])
        cut = max(0, spans[0][1] - (width - _LOCATION_WIDTH)) if spans else 0
        return styled((f"{location:20} ", palette["accent"]), ("…" if cut else "", palette["muted"])) + text[cut:]
