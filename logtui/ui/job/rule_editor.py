"""The dialog in which a rule is drafted from one line, tried on the jobs at hand, and saved."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from rich.text import Text

from logtui.discovery.location import JobLocation
from logtui.jobs.rule_draft import RuleDraft
from logtui.logs.scanned_log import ScannedLog
from logtui.model import Job, Owner
from logtui.redaction.redactor import Redactor
from logtui.reports import verdict
from logtui.rules.rule import Rule, RuleKind
from logtui.support import formatting
from logtui.support.background import BackgroundTask, in_one_step
from logtui.support.errors import LogtuiError
from logtui.ui import keys
from logtui.ui.fitting import abbreviated, wrapped
from logtui.ui.screens.dialogs import Page
from logtui.ui.styled_text import styled
from logtui.ui.widgets.commands import Hint, hint
from logtui.ui.widgets.footer import Question
from logtui.ui.workspace import Workspace
from logtui.view.rule_preview import RulePreview
from logtui.view.session import JobSession

_LABEL_WIDTH = len("Pattern  ")
_MAX_FIELD_LINES = 4
_KEPT_START = 6
"""How far into a listed line its job's id or its place begins, which is never cut."""
_LISTED_LINES = 6
_LISTED_JOBS = 200
_MEANINGS = {RuleKind.CAUSE: "such a line explains a failure", RuleKind.HARMLESS: "such a line is harmless"}


def draft_rule(job: Job, log: ScannedLog, line: int, user_patterns: Mapping[str, str]) -> RuleDraft:
    """Draft a rule for a line, without any secret that the job's logs give away. Finding those may take long."""
    redactor = Redactor(user_patterns)
    redactor.learn_jobs([job])
    redactor.learn_logs([log.file.path])
    return RuleDraft.from_line(log, line, redactor)


class RuleEditor(Page):
    """A draft of a rule, above the lines and jobs that it matches. It closes when the rule is saved."""

    KEYS = keys.RULE
    BINDINGS = KEYS.bindings()

    def __init__(
        self,
        workspace: Workspace,
        draft: RuleDraft,
        session: JobSession,
        neighbours: Sequence[JobLocation],
        known_by: Rule | None,
        on_saved: Callable[[str, Path], object],
    ) -> None:
        """`known_by` is the built-in rule that now matches the line. `on_saved` is given the rule's id and file."""
        super().__init__(workspace, "A rule of your own")
        self._draft = draft
        self._session = session
        self._others = [each for each in neighbours if each.key != session.reader.location.key]
        self._known_by = known_by
        self._on_saved = on_saved
        self._is_saving = False
        self._problem = ""
        self._start_preview()

    def hints(self) -> Iterable[Hint]:
        yield from (hint("save", "save_rule"), hint("edit pattern", "edit_pattern"))
        yield hint("it is a cause" if self._draft.kind is RuleKind.HARMLESS else "it is harmless", "harmless")
        yield from super().hints()

    def lines(self) -> Iterator[Text]:
        palette, draft, width = self.palette, self._draft, self.text_width
        fields = [("Line", draft.message, "text"), ("Pattern", draft.match, "fold")]
        fields.append(("Sample", draft.sample if draft.replacements else "", "text"))
        fields.append(("Means", _MEANINGS[draft.kind], "cause" if draft.kind is RuleKind.CAUSE else "success"))
        if draft.kind is RuleKind.CAUSE:
            fault = verdict.blame_owner(draft.owner) if draft.owner is not Owner.UNKNOWN else ""
            fields += [("Title", draft.title, "strong"), ("Whose", fault, "text"), ("Advice", draft.advice, "text")]
        fields += [("Note", self._rival_note(), "warning"), ("Failed", self._problem or self._search.problem, "cause")]
        for label, text, style in fields:
            if text:
                line = styled((f"{label:{_LABEL_WIDTH}}", palette["label"]), (text[:2000], palette[style]))
                yield from wrapped(line, width, _MAX_FIELD_LINES, indent=_LABEL_WIDTH)
        yield Text()
        yield from (abbreviated(line, width, keep=[(0, _KEPT_START)]) for line in self._matches())

    def lines_version(self) -> object:
        return self._draft, self._problem, self._preview.line_count, self._preview.jobs_searched, self._search.is_done

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return not self._is_saving and super().check_action(action, parameters)

    def action_save_rule(self) -> None:
        if self._search.problem:
            raise LogtuiError(self._search.problem)
        if self._draft.kind is RuleKind.HARMLESS:
            self._save()
        else:
            self.footer.ask(
                Question("Title: what went wrong?", self._set_title, self._draft.title, validate=self._check_title)
            )

    def action_edit_pattern(self) -> None:
        self.footer.ask(Question("Pattern", self._set_pattern, self._draft.match, validate=self._draft.with_pattern))

    def action_harmless(self) -> None:
        is_harmless = self._draft.kind is RuleKind.HARMLESS
        self._problem = ""
        self._draft = self._draft._replace(kind=RuleKind.CAUSE if is_harmless else RuleKind.HARMLESS)

    def _start_preview(self) -> None:
        self._preview = RulePreview(self._draft.match)
        steps = self._preview.run(self._session.reader, self._others, self.workspace.request.shared_logs)
        self._search = self.start_task(steps)

    def _set_pattern(self, source: str) -> None:
        self._draft = self._draft.with_pattern(source)
        self._start_preview()

    def _check_title(self, title: str) -> None:
        if not title.strip():
            raise LogtuiError("It needs a title")
        self._draft.check_wording(title)

    def _set_title(self, title: str) -> None:
        self._draft = self._draft._replace(title=title.strip())
        owner = "" if self._draft.owner is Owner.UNKNOWN else self._draft.owner
        label = "Whose fault: job, platform, cloud, account?"
        self.footer.ask(Question(label, self._set_owner, owner, validate=_owner_named))

    def _set_owner(self, name: str) -> None:
        self._draft = self._draft._replace(owner=_owner_named(name))
        label = "Advice, if any: what to try?"
        self.footer.ask(Question(label, self._set_advice, self._draft.advice, validate=self._draft.check_wording))

    def _set_advice(self, advice: str) -> None:
        self._draft = self._draft._replace(advice=advice.strip())
        self._save()

    def _save(self) -> None:
        """Have the reading thread save the rule and take it up, since that thread alone may change the rules."""
        draft, shared_logs = self._draft, self.workspace.request.shared_logs

        def save() -> tuple[str, Path]:
            rule_id, path = draft.save()
            try:
                shared_logs.add_rules(path)
            except LogtuiError:  # another of the user's files has been broken since the start
                path.unlink(missing_ok=True)
                raise
            return rule_id, path

        self._is_saving = True
        self.start_task(in_one_step(save), then=self._finish_saving)

    def _finish_saving(self, saving: BackgroundTask[tuple[str, Path]]) -> None:
        self._is_saving, self._problem = False, saving.problem
        if saving.result:
            self._on_saved(*saving.result)
            self.action_close()
        else:
            self._start_preview()  # saving has taken its place

    def _rival_note(self) -> str:
        if self._known_by is None:
            return ""
        return f"For such lines, yours replaces the built-in {self._known_by.id} and its wording"

    def _matches(self) -> Iterator[Text]:
        palette, preview, job = self.palette, self._preview, self._session.job
        dots = "" if self._search.is_done else "…"
        yield styled((f"It matches {formatting.count(preview.line_count, 'line')} of this job", palette["strong"]))
        for place, text in preview.lines[:_LISTED_LINES]:
            yield styled((f"  {job.cite(place)}  ", palette["accent"]), (text[:600], palette["text"]))
        if preview.line_count > _LISTED_LINES:
            yield styled((f"  and {preview.line_count - _LISTED_LINES:,} more", palette["muted"]))
        if not self._others:
            yield styled((dots, palette["muted"]))
            return
        searched = formatting.count(preview.jobs_searched, "other job")
        yield from (Text(), styled((f"It matches {len(preview.jobs):,} of {searched}{dots}", palette["strong"])))
        for other in preview.jobs[:_LISTED_JOBS]:
            yield styled(
                (f"  {verdict.glyph(other)} ", palette.of_job(other)),
                (f"{other.id}  ", palette["accent"]),
                (verdict.headline(other)[:600], palette["text"]),
            )


def _owner_named(text: str) -> Owner:
    """The owner whose name starts with the text. No text stands for unknown."""
    name = text.strip().lower() or Owner.UNKNOWN
    if owner := next((owner for owner in Owner if owner.startswith(name)), None):
        return owner
    raise LogtuiError("Or leave it empty")
