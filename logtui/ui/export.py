"""The preview of a report, from which it is saved or copied."""

import os
import re
import shlex
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from rich.text import Text
from textual.app import ComposeResult

from logtui.errors import LogtuiError, reason
from logtui.reports.markdown import Report
from logtui.reports.redaction import Redactor
from logtui.ui import clipboard, keys
from logtui.ui.base import Question
from logtui.ui.canvas import Canvas, styled, wrapped
from logtui.ui.dialogs import Page
from logtui.view.pump import Errand

Builder = Callable[[Redactor, bool], Report]
"""It is told whether to keep to the current attempt."""


class ExportScreen(Page):
    KEYS = keys.EXPORT
    DEFAULT_CSS = "ExportScreen #about { margin: 0 1; border-top: solid $primary; box-sizing: content-box; }"

    def __init__(self, build: Builder, name: str, job_folders: Sequence[Path], one_attempt: bool | None = None) -> None:
        super().__init__("Report for a GitHub issue", self._preview)
        self._build = build
        self._one_attempt = one_attempt
        self._redact = self.host.request.redact
        self._errand: Errand[Report] | None = None
        self._opened = time.strftime("%H:%M:%S")
        self._saved: Path | None = None
        self._about = Canvas(id="about")
        # Nothing is written into a job's folder unless the user types that path.
        is_in_job = any(Path.cwd().is_relative_to(folder.resolve()) for folder in job_folders)
        self._suggestion = f"{'~/' * is_in_job}logtui-{re.sub(r'[^A-Za-z0-9_.-]+', '-', name)[:80]}.md"
        self._rebuild()

    def compose(self) -> ComposeResult:
        with self.box:
            yield self.text
            yield self._about
            yield self.bottom

    def handler(self, command: str) -> Callable[[], object] | None:
        return None if command == "scope" and self._one_attempt is None else super().handler(command)

    def draw(self) -> None:
        self.lay_out(self._report)
        self.text.draw()
        palette, report = self.palette, self._report
        lines = [styled((self._errand.problem or "Writing the report…", palette["warning"]))] if self._errand else []
        if report:
            scope = " Only this attempt." if self._one_attempt else ""
            about = f"{len(report.body):,} characters, as of {self._opened}.{scope} "
            lines = [
                styled((about, palette["text"]), (report.redaction, palette["success" if self._redact else "cause"]))
            ]
        if report and self._saved:
            lines.append(styled((f"Saved to {self._saved}. To post it (c copies this):", palette["success"])))
            lines.append(styled((self._command(report, self._saved), palette["strong"])))
        self._about.show_text(piece for line in lines for piece in wrapped(line, self.text.size.width or 76))

    def do_save(self) -> None:
        self.ask(Question("Save as", self._save), self._suggestion)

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
        return self._errand.result if self._errand else None

    def _finished(self) -> Report:
        if self._errand and (report := self._errand.wait(2.0)):
            return report
        raise LogtuiError("The report is not ready yet")

    def _rebuild(self) -> None:
        redactor, one_attempt = (
            Redactor(self.host.request.settings.redact, enabled=self._redact),
            bool(self._one_attempt),
        )
        self._saved = None
        self.background_task = self._errand = Errand(lambda: self._build(redactor, one_attempt))
        self.host.retask()

    def _preview(self, _: int) -> Iterator[Text]:
        fence = ""
        for line in self._report.body.split("\n") if self._report else ():
            is_edge = line == fence if fence else line.startswith("```")
            fence = ("" if fence else line.removesuffix("text")) if is_edge else fence
            is_markup = is_edge or (not fence and line.startswith(("<", "| ---")))
            kind = "muted" if is_markup else "fold" if fence else "key" if line.startswith("#") else "text"
            text = styled((line, self.palette[kind]))
            text.highlight_regex(r"\[[a-z-]+-\d+\]", self.palette["mark"])
            yield text

    def _save(self, name: str, *, overwrite: bool = False) -> None:
        report, self._suggestion = self._finished(), name
        path = Path(os.path.abspath(os.path.expanduser(name.strip())))
        try:
            with path.open("wb" if overwrite else "xb") as file:
                file.write(report.body.encode())
        except FileExistsError:
            self.ask(
                Question("It exists. Overwrite it? y or n, then Enter:", lambda answer: self._confirm(name, answer))
            )
        except (OSError, ValueError) as error:
            raise LogtuiError(f"Cannot write {path}: {reason(error)}") from None
        else:
            self._saved = path

    def _confirm(self, name: str, answer: str) -> None:
        if answer.strip().lower() in ("y", "yes"):
            self._save(name, overwrite=True)
        else:
            self.do_save()

    @staticmethod
    def _command(report: Report, path: Path) -> str:
        return shlex.join(["gh", "issue", "create", "--title", report.title, "--body-file", str(path)])
