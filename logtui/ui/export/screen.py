"""The preview of a report, from which it is saved or copied."""

import re
import shlex
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from rich.text import Text

from logtui.model import Job
from logtui.redaction.redactor import Redactor, Replacement
from logtui.redaction.values import PLACEHOLDER
from logtui.reports.github_markdown import MarkdownWriter
from logtui.reports.report import Report
from logtui.support import formatting, limits
from logtui.support.background import BackgroundTask, in_one_step
from logtui.support.errors import LogtuiError
from logtui.ui import clipboard, keys
from logtui.ui.export.saver import ReportSaver
from logtui.ui.export.sending import send
from logtui.ui.fitting import wrapped
from logtui.ui.screens.dialogs import Page
from logtui.ui.styled_text import styled
from logtui.ui.widgets.canvas import Canvas
from logtui.ui.widgets.commands import Hint, Rank, hint
from logtui.ui.widgets.footer import Question
from logtui.ui.workspace import Workspace
from logtui.view.filters import Filter

_SAVE_WAIT_SECONDS = 0.3
_BUILD_WAIT_SECONDS = 2.0
_GH_ACTIONS = ("copy_command", "copy_comment_command")
_ISSUE = r"#?([0-9]{1,12})|(https?://\S+/(?:issues|pull)/[0-9]+)(?:[/#?]\S*)?"
_SHOWN_VALUE_CHARACTERS = 44

ReportBuilder = Callable[[MarkdownWriter, bool], Report]
"""A function that makes the report. Its second argument says whether to keep to the current attempt."""


class ExportScreen(Page):
    """A page with a report's Markdown, and below it the report's size, what was redacted, and where it was saved."""

    KEYS = keys.EXPORT
    BINDINGS = KEYS.bindings()

    def __init__(
        self,
        workspace: Workspace,
        build: ReportBuilder,
        name: str,
        job_folders: Sequence[Path],
        jobs: Sequence[Job] = (),
        one_attempt: bool | None = None,
        *,
        is_for_wiki: bool = False,
        filters: Sequence[Filter] = (),
    ) -> None:
        """Start writing the report. `one_attempt` is None where there is no choice between one attempt and all.

        `name` goes into the suggested file name. Saving keeps clear of the `job_folders`, and the files of the `jobs`.
        `filters` are those that choose the report's lines.
        """
        self._status_lines = Canvas(id="export-status")
        super().__init__(
            workspace, "Page for a wiki" if is_for_wiki else "Report for a GitHub issue", self._status_lines
        )
        self._report_name = name
        self._is_for_wiki = is_for_wiki
        self._filters = filters
        self._build_report = build
        self._one_attempt = one_attempt
        self._saver = ReportSaver(workspace.request, name, job_folders, jobs)
        self._is_redacted = workspace.request.redact
        self._saving: BackgroundTask[Path | None] | None = None
        self._opened_at = time.strftime("%H:%M:%S")
        self._typed_name = ""
        self._saved_path: Path | None = None
        self._save_error = ""
        self._issue = ""
        """The number or address of the issue to comment on, once the user has given it."""
        self._redactor: Redactor | None = None
        """The reading thread's redactor, kept from one draft to the next so that the logs are read only once."""
        self._chosen: Replacement | None = None
        """The replaced value that the user last went to."""
        self._put_back: frozenset[str] = frozenset()
        self._building = self._start_building()

    def hints(self) -> Iterable[Hint]:
        yield from (hint("save", "save"), hint("copy", "copy"), hint("your words", "comment", rank=Rank.SECOND))
        if self.workspace.request.settings.send:
            yield hint("send", "send")
        yield hint("unredact" if self._is_redacted else "redact", "redaction", rank=Rank.SECOND)
        yield hint("all tries" if self._one_attempt else "one try", "scope", rank=Rank.SECOND)
        yield from super().hints()

    def can_work(self) -> Mapping[str, object]:
        return {"scope": self._one_attempt is not None, **dict.fromkeys(_GH_ACTIONS, not self._is_for_wiki)}

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return bool(self.can_work().get(action, True)) and super().check_action(action, parameters)

    def lines(self) -> Iterator[Text]:
        if (report := self._building.result) is None:
            return
        for line, style in _markdown_styles(report.body):
            text = styled((line, self.palette[style]))
            text.highlight_regex(PLACEHOLDER, self.palette["mark"])
            if self._chosen:
                text.highlight_words([self._as_shown(self._chosen)], self.palette["match"])
            yield text

    def lines_version(self) -> object:
        return self._building.result, self._chosen

    def draw(self) -> None:
        self.wrap_lines()
        width = self.text_width or 76
        self._status_lines.show_text(row for line in self._describe_report() for row in wrapped(line, width, indent=2))

    def action_save(self) -> None:
        self._finished_report()
        self.footer.ask(Question("Save as", self._save, self._typed_name or self._saver.suggestion))

    def action_next_word(self) -> None:
        """Go to the next value that was replaced. The guesses come first, as the likeliest to be harmless."""
        report = self._finished_report()
        if not report.replacements:
            raise LogtuiError("Nothing was replaced" if self._is_redacted else "Redaction is off")
        in_turn = sorted(report.replacements, key=lambda each: not each.is_guess)
        following = in_turn.index(self._chosen) + 1 if self._chosen in in_turn else 0
        self._chosen = in_turn[following % len(in_turn)]
        self.scroll_to_line(report.body.count("\n", 0, max(0, report.body.find(self._as_shown(self._chosen)))))

    def action_put_back(self) -> None:
        if self._chosen is None:
            raise LogtuiError(f"Go to a placeholder with {self.keymap.key('next_word')} first")
        self._put_back ^= {self._chosen.value}
        self._rebuild()

    def action_copy(self) -> None:
        self.footer.tell(f"Copied the report to {clipboard.copy(self.app, self._finished_report().body)}")

    def action_send(self) -> None:
        if not self._is_redacted:
            raise LogtuiError(f"Only a redacted report is sent; {self.keymap.key('redaction')} redacts it")
        report = self._finished_report()
        send(self, lambda: report)

    def action_copy_command(self) -> None:
        self._copy_command(_create_command(self._finished_report(), self._require_saved()))

    def action_copy_comment_command(self) -> None:
        path = self._require_saved()

        def copy(answer: str) -> None:
            self._issue = _issue_in(answer)
            self._copy_command(_comment_command(self._issue, path))

        self.footer.ask(Question("Issue number or address", copy, self._issue, validate=_issue_in))

    def action_comment(self) -> None:
        words = self.workspace.comments.get(self._report_name, "")
        self.footer.ask(Question("Your words", self._set_comment, words, validate=_check_comment))

    def action_redaction(self) -> None:
        self._is_redacted, self._chosen = not self._is_redacted, None
        self._rebuild()

    def action_scope(self) -> None:
        self._one_attempt, self._chosen = not self._one_attempt, None
        self._rebuild()

    def _as_shown(self, replacement: Replacement) -> str:
        return replacement.value if replacement.value in self._put_back else replacement.placeholder

    def _require_saved(self) -> Path:
        if not self._saved_path:
            raise LogtuiError("Save the report first")
        return self._saved_path

    def _copy_command(self, command: str) -> None:
        self.footer.tell(f"Copied the command to {clipboard.copy(self.app, command)}")

    def _set_comment(self, text: str) -> None:
        self.workspace.comments[self._report_name] = text.strip()
        self._chosen = None
        self._rebuild()
        self.scroll_to_line(0)

    def _start_building(self) -> BackgroundTask[Report]:
        settings, comment = self.workspace.request.settings, self.workspace.comments.get(self._report_name, "")
        is_redacted, one_attempt, put_back = self._is_redacted, bool(self._one_attempt), self._put_back

        def build() -> Report:
            self._saver.choose_suggestion()
            redactor = Redactor(enabled=False)
            if is_redacted:
                redactor = self._redactor = self._redactor or Redactor(settings.redact)
                redactor.put_back = put_back
            return self._build_report(MarkdownWriter(redactor, settings.links, comment), one_attempt)

        return self.start_task(in_one_step(build))

    def _rebuild(self) -> None:
        self._saved_path, self._saving, self._save_error = None, None, ""
        self._building = self._start_building()

    def _finished_report(self) -> Report:
        """The report, after a short wait for it if need be. Raises `LogtuiError` if there is none."""
        if report := self._building.wait(_BUILD_WAIT_SECONDS):
            return report
        raise LogtuiError("There is no report" if self._building.problem else "The report is not ready yet")

    def _describe_report(self) -> Iterator[Text]:
        palette, report = self.palette, self._building.result
        if report is None:
            yield styled((self._building.problem or "Writing the report…", palette["warning"]))
            return
        scope = " Only this try." if self._one_attempt else ""
        yield styled(
            (f"{len(report.body):,} characters, as of {self._opened_at}.{scope} ", palette["text"]),
            (report.redaction_summary, palette["success" if self._is_redacted else "cause"]),
        )
        if self._filters:
            yield styled(
                (f"It quotes what the filters show: {', '.join(map(str, self._filters))}.", palette["warning"])
            )
        if report.replacements and (self._chosen or not self._saved_path):
            yield self._describe_choice(report)
        if self._saving:
            yield styled(("Saving…", palette["warning"]))
        elif self._save_error:
            yield styled((f"Not saved: {self._save_error}", palette["cause"]))
        elif self._saved_path and self._is_for_wiki:
            yield styled((f"Saved to {self._saved_path}.", palette["success"]))
        elif self._saved_path:
            yield styled((f"Saved to {self._saved_path}. To post it, copy:", palette["success"]))
            commands = {
                "copy_command": _create_command(report, self._saved_path),
                "copy_comment_command": _comment_command(self._issue or "ISSUE", self._saved_path),
            }
            for command, words in commands.items():
                yield styled((f"{self.keymap.key(command)} ", palette["key"]), (words, palette["strong"]))

    def _describe_choice(self, report: Report) -> Text:
        """A line on the replaced value that the user is at and how to put it back, or else on how to get to one."""
        palette, chosen = self.palette, self._chosen
        next_key, put_back_key = self.keymap.key("next_word"), self.keymap.key("put_back")
        if chosen is None:
            count = sum(each.value in self._put_back for each in report.replacements)
            return styled(
                (f"{count:,} put back. " if count else "", palette["warning"]),
                (next_key, palette["key"]),
                (" shows what each placeholder stands for", palette["muted"]),
            )
        is_put_back = chosen.value in self._put_back
        return styled(
            ("Put back: ", palette["warning"]) if is_put_back else (f"{chosen.placeholder} is ", palette["text"]),
            (formatting.shorten(chosen.value, _SHOWN_VALUE_CHARACTERS), palette["match"]),
            (f"  {put_back_key}", palette["key"]),
            (" replaces it again" if is_put_back else " puts it back", palette["muted"]),
        )

    def _save(self, name: str, *, overwrite: bool = False) -> None:
        """Have the reading thread save the report, since the file or the logs may be on a slow mount."""
        report = self._finished_report()
        self._typed_name, self._save_error = name, ""
        self._saving = self.start_task(
            in_one_step(lambda: self._saver.save(report, name, overwrite=overwrite)), then=self._finish_saving
        )
        self._saving.wait(_SAVE_WAIT_SECONDS)  # so that an answer that is typed ahead finds its question

    def _finish_saving(self, saving: BackgroundTask[Path | None]) -> None:
        self._saving = None
        if saving.result:
            self._saved_path = saving.result
        elif saving.problem:
            self._save_error = saving.problem
        else:
            self.footer.ask(Question("It exists. Overwrite it? y or n, then Enter:", self._overwrite_if_confirmed))

    def _overwrite_if_confirmed(self, answer: str) -> None:
        if answer.strip().lower() in ("y", "yes"):
            self._save(self._typed_name, overwrite=True)
        else:
            self.action_save()


def _markdown_styles(markdown: str) -> Iterator[tuple[str, str]]:
    """Each line of a report, with the name of its style: markup is muted, and quoted logs and headings stand out."""
    closing_fence = ""
    for line in markdown.split("\n"):
        if closing_fence:
            closing_fence = "" if line == closing_fence else closing_fence
            yield line, "fold" if closing_fence else "muted"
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
