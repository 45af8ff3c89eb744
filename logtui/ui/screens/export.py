"""The preview of a report, from which it is saved or copied."""

import shlex
import time
from collections.abc import Callable, Collection, Iterator, Sequence
from pathlib import Path

from rich.text import Text
from textual.app import ComposeResult

from logtui import formatting
from logtui.errors import LogtuiError
from logtui.reports.job_markdown import Report
from logtui.reports.redaction import Redactor
from logtui.sources.file_reader import Identity
from logtui.ui import clipboard, keys
from logtui.ui.report_saver import ReportSaver
from logtui.ui.screens.base import Question
from logtui.ui.screens.dialogs import TextPage
from logtui.ui.widgets.canvas import Canvas, styled, wrapped
from logtui.view.worker import OneShotTask

_SAVE_WAIT_SECONDS = 0.3

Builder = Callable[[Redactor, bool], Report]
"""It is told whether to keep to the current attempt."""


class ExportScreen(TextPage):
    KEYS = keys.EXPORT
    DEFAULT_CSS = "ExportScreen #about { margin: 0 1; border-top: solid $primary; box-sizing: content-box; }"

    def __init__(
        self,
        build: Builder,
        name: str,
        job_folders: Sequence[Path],
        one_attempt: bool | None = None,
        open_logs: Collection[Identity] = (),
    ) -> None:
        super().__init__("Report for a GitHub issue", self._preview)
        self._build = build
        self._one_attempt = one_attempt
        self._saver = ReportSaver(self.host.request, name, job_folders, open_logs)
        self._redact = self.host.request.redact
        self._building: OneShotTask[Report] | None = None
        self._saving: OneShotTask[Path | None] | None = None
        self._opened = time.strftime("%H:%M:%S")
        self._typed_name = ""
        self._saved: Path | None = None
        self._problem = ""
        """Why the report was not saved."""
        self._word_index = -1
        """Which of the report's random-looking words was last gone to."""
        self._about = Canvas(id="about")
        self._rebuild()

    def compose(self) -> ComposeResult:
        with self.box:
            yield self.text
            yield self._about
            yield self.bottom

    def handler(self, command: str) -> Callable[[], object] | None:
        return None if command == "scope" and self._one_attempt is None else super().handler(command)

    def draw(self) -> None:
        if self._saving and self._saving.is_done:
            self._end_saving(self._saving)
        self.lay_out(self._report)
        self.text.draw()
        width = self.text.size.width or 76
        self._about.show_text(piece for line in self._about_lines() for piece in wrapped(line, width))

    def _about_lines(self) -> Iterator[Text]:
        palette, report = self.palette, self._report
        if report is None:
            yield styled(((self._building and self._building.problem) or "Writing the report…", palette["warning"]))
            return
        scope = " Only this attempt." if self._one_attempt else ""
        about = f"{len(report.body):,} characters, as of {self._opened}.{scope} "
        yield styled((about, palette["text"]), (report.redaction, palette["success" if self._redact else "cause"]))
        if found := report.random_words:
            key = keys.key_names(keys.NEXT_WORD, self.host.request.settings.keys)[0]
            count = formatting.count(len(found), "random-looking word is", "random-looking words are")
            yield styled(
                (f"▲ {count} left in ({key} goes there): ", palette["warning"]),
                (formatting.shorten(found[max(0, self._word_index)], 44), palette["match"]),
            )
        if self._saving:
            yield styled(("Saving…", palette["warning"]))
        elif self._problem:
            yield styled((f"Not saved: {self._problem}", palette["cause"]))
        elif self._saved:
            yield styled((f"Saved to {self._saved}. To post it (c copies this):", palette["success"]))
            yield styled((self._command(report, self._saved), palette["strong"]))

    def do_save(self) -> None:
        self._finished()
        self.ask(Question("Save as", self._save), self._typed_name or self._saver.suggestion)

    def do_next_match(self) -> None:
        report = self._finished()
        if not report.random_words:
            raise LogtuiError("No random-looking word is left in" if self._redact else "Redaction is off")
        self._word_index = (self._word_index + 1) % len(report.random_words)
        before = report.body.partition(report.random_words[self._word_index])[0]
        self.show_line(before.count("\n"))

    def do_copy(self) -> None:
        self.say(f"Copied the report to {clipboard.copy(self.app, self._finished().body)}")

    def do_copy_command(self) -> None:
        if not self._saved:
            raise LogtuiError("Save the report first")
        self.say(f"Copied the command to {clipboard.copy(self.app, self._command(self._finished(), self._saved))}")

    def do_redaction(self) -> None:
        self._redact = not self._redact
        self._rebuild()

    def do_scope(self) -> None:
        self._one_attempt = not self._one_attempt
        self._rebuild()

    @property
    def _report(self) -> Report | None:
        return self._building.result if self._building else None

    def _finished(self) -> Report:
        if self._building and (report := self._building.wait(2.0)):
            return report
        raise LogtuiError(
            "There is no report" if self._building and self._building.problem else "The report is not ready yet"
        )

    def _rebuild(self) -> None:
        redactor = Redactor(self.host.request.settings.redact, enabled=self._redact)
        one_attempt = bool(self._one_attempt)

        def build() -> Report:
            self._saver.choose_suggestion()
            return self._build(redactor, one_attempt)

        self._saved, self._saving, self._problem, self._word_index = None, None, "", -1
        self.background_task = self._building = OneShotTask(build)
        self.host.retask()

    def _preview(self, _: int) -> Iterator[Text]:
        if (report := self._report) is None:
            return
        fence = ""
        for line in report.body.split("\n"):
            is_edge = line == fence if fence else line.startswith("```")
            fence = ("" if fence else line.removesuffix("text")) if is_edge else fence
            is_markup = is_edge or (not fence and line.startswith(("<", "| ---")))
            kind = "muted" if is_markup else "fold" if fence else "key" if line.startswith("#") else "text"
            text = styled((line, self.palette[kind]))
            text.highlight_regex(r"\[[a-z-]+-\d+\]", self.palette["mark"])
            if found := [word for word in report.random_words if word in line]:
                text.highlight_words(found, self.palette["match"])
            yield text

    def _save(self, name: str, *, overwrite: bool = False) -> None:
        """On the reading thread, since the file and the logs that it is checked against may be on a slow mount."""
        report, self._typed_name, self._problem = self._finished(), name, ""
        self.background_task = self._saving = OneShotTask(lambda: self._saver.save(report, name, overwrite=overwrite))
        self.host.retask()
        self._saving.wait(_SAVE_WAIT_SECONDS)  # so that an answer that is typed ahead finds its question

    def _end_saving(self, saving: OneShotTask[Path | None]) -> None:
        self._saving = None
        if saving.result:
            self._saved = saving.result
        elif saving.problem:
            self._problem = saving.problem
        else:
            self.ask(Question("It exists. Overwrite it? y or n, then Enter:", self._confirm))

    def _confirm(self, answer: str) -> None:
        if answer.strip().lower() in ("y", "yes"):
            self._save(self._typed_name, overwrite=True)
        else:
            self.do_save()

    @staticmethod
    def _command(report: Report, path: Path) -> str:
        return shlex.join(["gh", "issue", "create", "--title", report.title, "--body-file", str(path)])
