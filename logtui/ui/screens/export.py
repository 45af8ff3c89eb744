"""The preview of a report, from which it is saved or copied."""

import re
import shlex
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from rich.text import Text
from textual.app import ComposeResult

from logtui import formatting, limits
from logtui.errors import LogtuiError
from logtui.model import Job
from logtui.reports.github_markdown import MarkdownWriter
from logtui.reports.report import Report
from logtui.ui import clipboard, keys
from logtui.ui.fitting import wrapped
from logtui.ui.report_saver import ReportSaver
from logtui.ui.screens.base import Question
from logtui.ui.screens.dialogs import Page
from logtui.ui.styled_text import styled
from logtui.ui.widgets.canvas import Canvas
from logtui.view.worker import OneShotTask

_SAVE_WAIT_SECONDS = 0.3
_BUILD_WAIT_SECONDS = 2.0
_GH_ACTIONS = ("copy_command", "copy_comment_command")
_ISSUE = r"#?([0-9]{1,12})|(https?://\S+/(?:issues|pull)/[0-9]+)(?:[/#?]\S*)?"
_REDACTED = r"\[[a-z-]+-\d+\]"

ReportBuilder = Callable[[MarkdownWriter, bool], Report]
"""A function that makes the report. Its second argument says whether to keep to the current attempt."""


class ExportScreen(Page[None]):
    """A page with a report's Markdown, and below it the report's size, what was redacted, and where it was saved."""

    KEYS = keys.EXPORT
    BINDINGS = keys.bindings(KEYS)

    def __init__(
        self,
        build: ReportBuilder,
        name: str,
        job_folders: Sequence[Path],
        jobs: Sequence[Job] = (),
        one_attempt: bool | None = None,
        *,
        is_for_wiki: bool = False,
    ) -> None:
        """Start on the report. `one_attempt` is None where there is no choice between one attempt and all.

        `name` goes into the suggested file name. Saving keeps clear of the `job_folders`, and the files of the `jobs`.
        """
        super().__init__("Page for a wiki" if is_for_wiki else "Report for a GitHub issue", self._preview_lines)
        self._report_name = name
        self._is_for_wiki = is_for_wiki
        self._build_report = build
        self._one_attempt = one_attempt
        self._saver = ReportSaver(self.app.request, name, job_folders, jobs)
        self._is_redacted = self.app.request.redact
        self._saving: OneShotTask[Path | None] | None = None
        self._opened_at = time.strftime("%H:%M:%S")
        self._typed_name = ""
        self._saved_path: Path | None = None
        self._save_error = ""
        self._issue = ""
        """The number or address of the issue to comment on, once the user has given it."""
        self._word_index = -1
        """Which of the report's random-looking words was last gone to."""
        self._status_lines = Canvas(id="export-status")
        self._building = self._start_building()

    def compose(self) -> ComposeResult:
        with self.box:
            yield self.active_list
            yield self._status_lines
            yield self.bottom_line

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if (action == "scope" and self._one_attempt is None) or (action in _GH_ACTIONS and self._is_for_wiki):
            return False
        return super().check_action(action, parameters)

    def draw(self) -> None:
        if self._saving and self._saving.is_done:
            self._finish_saving(self._saving)
        self.wrap_lines(version=self._building.result)
        self.active_list.draw()
        width = self.active_list.size.width or 76
        self._status_lines.show_text(row for line in self._describe_report() for row in wrapped(line, width, indent=2))

    def action_save(self) -> None:
        self._finished_report()
        self.ask(Question("Save as", self._save), self._typed_name or self._saver.suggestion)

    def action_next_word(self) -> None:
        report = self._finished_report()
        if not report.random_words:
            raise LogtuiError("No random-looking word is left in" if self._is_redacted else "Redaction is off")
        self._word_index = (self._word_index + 1) % len(report.random_words)
        before = report.body.partition(report.random_words[self._word_index])[0]
        self.scroll_to_line(before.count("\n"))

    def action_copy(self) -> None:
        self.show_message(f"Copied the report to {clipboard.copy(self.app, self._finished_report().body)}")

    def action_copy_command(self) -> None:
        self._copy_command(_create_command(self._finished_report(), self._require_saved()))

    def action_copy_comment_command(self) -> None:
        path = self._require_saved()

        def copy(answer: str) -> None:
            self._issue = _issue_in(answer)
            self._copy_command(_comment_command(self._issue, path))

        self.ask(Question("Issue number or address", copy, validate=_issue_in), self._issue)

    def action_comment(self) -> None:
        question = Question("Your words", self._set_comment, validate=_check_comment)
        self.ask(question, self.app.comments.get(self._report_name, ""))

    def action_redaction(self) -> None:
        self._is_redacted = not self._is_redacted
        self._rebuild()

    def action_scope(self) -> None:
        self._one_attempt = not self._one_attempt
        self._rebuild()

    def _require_saved(self) -> Path:
        if not self._saved_path:
            raise LogtuiError("Save the report first")
        return self._saved_path

    def _copy_command(self, command: str) -> None:
        self.show_message(f"Copied the command to {clipboard.copy(self.app, command)}")

    def _set_comment(self, text: str) -> None:
        self.app.comments[self._report_name] = text.strip()
        self._rebuild()
        self.scroll_to_line(0)

    def _start_building(self) -> OneShotTask[Report]:
        settings, comment = self.app.request.settings, self.app.comments.get(self._report_name, "")
        is_redacted, one_attempt = self._is_redacted, bool(self._one_attempt)

        def build() -> Report:
            self._saver.choose_suggestion()
            writer = MarkdownWriter.for_settings(settings, is_redacted=is_redacted, comment=comment)
            return self._build_report(writer, one_attempt)

        task = OneShotTask(build)
        self.background_tasks = [task]
        return task

    def _rebuild(self) -> None:
        self._saved_path, self._saving, self._save_error, self._word_index = None, None, "", -1
        self._building = self._start_building()
        self.app.update_background_tasks()

    def _finished_report(self) -> Report:
        """The report, after a short wait for it if need be. If there is none, `LogtuiError` says why."""
        if report := self._building.wait(_BUILD_WAIT_SECONDS):
            return report
        raise LogtuiError("There is no report" if self._building.problem else "The report is not ready yet")

    def _preview_lines(self, _width: int) -> Iterator[Text]:
        if (report := self._building.result) is None:
            return
        for line, style in _markdown_styles(report.body):
            text = styled((line, self.palette[style]))
            text.highlight_regex(_REDACTED, self.palette["mark"])
            if found := [word for word in report.random_words if word in line]:
                text.highlight_words(found, self.palette["match"])
            yield text

    def _describe_report(self) -> Iterator[Text]:
        palette, report = self.palette, self._building.result
        if report is None:
            yield styled((self._building.problem or "Writing the report…", palette["warning"]))
            return
        scope = " Only this attempt." if self._one_attempt else ""
        yield styled(
            (f"{len(report.body):,} characters, as of {self._opened_at}.{scope} ", palette["text"]),
            (report.redaction_summary, palette["success" if self._is_redacted else "cause"]),
        )
        if words := report.random_words:
            count = formatting.count(len(words), "random-looking word is", "random-looking words are")
            yield styled(
                (f"▲ {count} left in ({self.key_for(keys.NEXT_WORD)} goes there): ", palette["warning"]),
                (formatting.shorten(words[max(0, self._word_index)], 44), palette["match"]),
            )
        if self._saving:
            yield styled(("Saving…", palette["warning"]))
        elif self._save_error:
            yield styled((f"Not saved: {self._save_error}", palette["cause"]))
        elif self._saved_path and self._is_for_wiki:
            yield styled((f"Saved to {self._saved_path}.", palette["success"]))
        elif self._saved_path:
            yield styled((f"Saved to {self._saved_path}. To post it, copy:", palette["success"]))
            commands = {
                keys.COPY_CREATE: _create_command(report, self._saved_path),
                keys.COPY_COMMENT: _comment_command(self._issue or "ISSUE", self._saved_path),
            }
            for command, words in commands.items():
                yield styled((f"{self.key_for(command)} ", palette["key"]), (words, palette["strong"]))

    def _save(self, name: str, *, overwrite: bool = False) -> None:
        """Have the reading thread save the report, since the file or the logs may be on a slow mount."""
        report = self._finished_report()
        self._typed_name, self._save_error = name, ""
        self._saving = OneShotTask(lambda: self._saver.save(report, name, overwrite=overwrite))
        self.background_tasks = [self._saving]
        self.app.update_background_tasks()
        self._saving.wait(_SAVE_WAIT_SECONDS)  # so that an answer that is typed ahead finds its question

    def _finish_saving(self, saving: OneShotTask[Path | None]) -> None:
        self._saving = None
        if saving.result:
            self._saved_path = saving.result
        elif saving.problem:
            self._save_error = saving.problem
        else:
            self.ask(Question("It exists. Overwrite it? y or n, then Enter:", self._overwrite_if_confirmed))

    def _overwrite_if_confirmed(self, answer: str) -> None:
        if answer.strip().lower() in ("y", "yes"):
            self._save(self._typed_name, overwrite=True)
        else:
            self.action_save()


def _markdown_styles(markdown: str) -> Iterator[tuple[str, str]]:
    """Each line of a report, with the name of its style: markup is muted, and quoted logs and headings stand out."""
    closing_fence = ""
    for line in markdown.split("\n"):
        if closing_fence and line == closing_fence:
            closing_fence = ""
            yield line, "muted"
        elif closing_fence:
            yield line, "fold"
        elif line.startswith("```"):
            closing_fence = line.removesuffix("text")
            yield line, "muted"
        elif line.startswith(("<", "| ---")):
            yield line, "muted"
        else:
            yield line, "key" if line.startswith("#") else "text"


def _check_comment(text: str) -> None:
    if len(text) > limits.NOTE_CHARACTERS:
        raise LogtuiError(f"Keep it to {limits.NOTE_CHARACTERS:,} characters")


def _issue_in(answer: str) -> str:
    """An issue as `gh` takes it, from its number or from the address of it or of one of its comments."""
    if not (found := re.fullmatch(_ISSUE, answer.strip())):
        raise LogtuiError("That is no issue's number or address")
    return found[1] or found[2]


def _create_command(report: Report, path: Path) -> str:
    return shlex.join(["gh", "issue", "create", "--title", report.title, "--body-file", str(path)])


def _comment_command(issue: str, path: Path) -> str:
    return shlex.join(["gh", "issue", "comment", issue, "--body-file", str(path)])
