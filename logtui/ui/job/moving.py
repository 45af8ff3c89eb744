"""The commands that move the cursor and change how a log looks."""

from logtui.errors import LogtuiError
from logtui.model import Outcome, Place
from logtui.reading.lineset import LineSet
from logtui.ui.base import BaseScreen, Question
from logtui.ui.job.desk import Desk
from logtui.ui.job.painter import TimeMode
from logtui.ui.lists import Mover

_SIDEWAYS = 16


class Moving(Mover):
    def __init__(self, screen: BaseScreen, desk: Desk) -> None:
        self._screen = screen
        self._desk = desk

    def move(self, rows: int) -> None:
        self._desk.pane.move(rows, scroll=abs(rows) > 1)
        self._desk.moved()
        if rows < 0:
            self._desk.pause()

    def page(self) -> int:
        return max(1, self._desk.pane.page - 1)

    def do_top(self) -> None:
        self._jump(self._desk.view.first)

    def do_bottom(self) -> None:
        desk = self._desk
        if desk.paused_at is not None or desk.is_following or desk.job.outcome is Outcome.RUNNING:
            desk.follow()
        else:
            self._jump(desk.view.last)

    def do_follow(self) -> None:
        self._desk.is_untouched = False
        self._desk.follow()

    def do_go_to_line(self) -> None:
        self._screen.ask(Question("line", self._go_to_line))

    def do_left(self) -> None:
        position = self._desk.pane.position
        position.shift = max(0, position.shift - _SIDEWAYS)

    def do_right(self) -> None:
        self._desk.pane.position.shift += 0 if self._desk.look.wrap else _SIDEWAYS

    def do_other_pane(self) -> None:
        desk = self._desk
        desk.is_untouched = False
        if desk.has_logs and desk.job.main:
            desk.pane = desk.logs if desk.pane is desk.story else desk.story

    def do_next_attempt(self) -> None:
        self._step_attempt(1)

    def do_previous_attempt(self) -> None:
        self._step_attempt(-1)

    def do_cause(self) -> None:
        """The job's cause, and from there each of the others in turn."""
        desk, row = self._desk, self._desk.pane.row
        places = [
            cause.place
            for cause in (desk.job.cause or (desk.attempt and desk.attempt.cause), *desk.job.other_causes)
            if cause
        ]
        if not places:
            raise LogtuiError("No cause was found")
        here = Place(desk.view.document.name, row.first) if row else None
        place = places[(places.index(here) + 1) % len(places)] if here in places else places[0]
        desk.pause()
        desk.go_to(place)
        if desk.pane.view and not desk.pane.view.is_shown(place.line):
            self._screen.say("A filter hides the cause; Backspace takes filters off")

    def do_next_error(self) -> None:
        self._step_to(self._desk.view.document.errors, self._desk.view.notes.cited, "error", 1)

    def do_previous_error(self) -> None:
        self._step_to(self._desk.view.document.errors, self._desk.view.notes.cited, "error", -1)

    def do_next_warning(self) -> None:
        self._step_to(self._desk.view.document.warnings, [], "warning", 1)

    def do_previous_warning(self) -> None:
        self._step_to(self._desk.view.document.warnings, [], "warning", -1)

    def do_fold(self) -> None:
        desk, row = self._desk, self._desk.pane.row
        if not (row and (fold := desk.view.toggle(row.first))):
            raise LogtuiError("There is no fold here")
        desk.pause()
        desk.pane.position.cursor = fold.first

    def do_fold_all(self) -> None:
        lens = self._desk.session.lens
        self._desk.set_lens(lens._replace(folding=not lens.folding))
        self._desk.pane.position.top = None
        self._screen.say("All folds are open" if lens.folding else "All folds are closed")

    def do_wrap(self) -> None:
        self._desk.look = self._desk.look._replace(wrap=not self._desk.look.wrap)
        self._desk.pane.position.shift = 0

    def do_time(self) -> None:
        desk, modes = self._desk, list(TimeMode)
        desk.look = desk.look._replace(time=modes[(modes.index(desk.look.time) + 1) % len(modes)])
        caveat = ""
        if desk.look.time is TimeMode.WALL and desk.logs.view and desk.logs.view.document.format.has_relative_clock:
            is_known = desk.attempt and desk.attempt.time and not desk.other_file
            caveat = ", counted from the try's start" if is_known else "; nothing says when this log began"
        self._screen.say(f"Time: {desk.look.time}{caveat}")

    def _jump(self, line: int) -> None:
        self._desk.pane.jump(line)
        self._desk.moved()
        self._desk.pause()

    def _go_to_line(self, text: str) -> None:
        view, digits = self._desk.view, text.replace(",", "").strip()
        if not (digits.isdecimal() and len(digits) < 15):
            raise LogtuiError(f"{text!r} is not a line number")
        line = max(view.first, min(int(digits), view.last))
        view.reveal(line)
        self._jump(line)
        if not view.is_shown(int(digits)):
            self._screen.say(
                f"A filter hides line {line:,}"
                if line == int(digits)
                else f"The lines here are {view.first:,} to {view.last:,}"
            )

    def _step_attempt(self, step: int) -> None:
        desk = self._desk
        if desk.attempt is None:
            raise LogtuiError("This job has no attempts to go through")
        index = desk.attempts.index(desk.attempt) + (0 if desk.other_file and desk.attempt.log else step)
        if not 0 <= index < len(desk.attempts):
            raise LogtuiError(f"This is the {'last' if step > 0 else 'first'} attempt")
        desk.pause()
        desk.choose(desk.attempts[index])

    def _step_to(self, lines: LineSet, also: list[int], noun: str, step: int) -> None:
        view, row = self._desk.view, self._desk.pane.row
        here = row.first if row else 0
        found = [
            view.nearest(lines, here + step, step),
            *(line for line in also if (line - here) * step > 0 and view.is_shown(line)),
        ]
        line = min(filter(None, found), key=lambda line: line * step, default=None)
        if line is None:
            raise LogtuiError(f"There is no {noun} {'below' if step > 0 else 'above'} this line")
        self._jump(line)
