"""The commands that move the cursor and change how a log looks."""

from logtui.errors import LogtuiError
from logtui.model import LineRef, Outcome
from logtui.text.line_set import LineSet
from logtui.ui.job_state import JobViewState
from logtui.ui.screens.base import BaseScreen, Question
from logtui.ui.widgets.row_list import Mover
from logtui.ui.widgets.row_painter import TimeMode

_SIDEWAYS = 16


class Moving(Mover):
    def __init__(self, screen: BaseScreen, state: JobViewState) -> None:
        self._screen = screen
        self._state = state

    def move(self, rows: int) -> None:
        self._state.pane.move(rows, scroll=abs(rows) > 1)
        self._state.moved()
        if rows < 0:
            self._state.pause()

    def page(self) -> int:
        return max(1, self._state.pane.page - 1)

    def do_top(self) -> None:
        self._jump(self._state.view.first)

    def do_bottom(self) -> None:
        state = self._state
        if state.paused_at is not None or state.is_following or state.job.outcome is Outcome.RUNNING:
            state.follow()
        else:
            self._jump(state.view.last)

    def do_follow(self) -> None:
        self._state.is_untouched = False
        self._state.follow()

    def do_go_to_line(self) -> None:
        self._screen.ask(Question("line", self._go_to_line))

    def do_left(self) -> None:
        position = self._state.pane.position
        position.shift = max(0, position.shift - _SIDEWAYS)

    def do_right(self) -> None:
        self._state.pane.position.shift += 0 if self._state.display_options.wrap else _SIDEWAYS

    def do_other_pane(self) -> None:
        state = self._state
        state.is_untouched = False
        if state.has_attempt_pane and state.job.main:
            state.pane = state.attempt_pane if state.pane is state.main_pane else state.main_pane

    def do_next_attempt(self) -> None:
        self._step_attempt(1)

    def do_previous_attempt(self) -> None:
        self._step_attempt(-1)

    def do_cause(self) -> None:
        """The job's cause, and from there each of the others in turn."""
        state, row = self._state, self._state.pane.row
        places = [
            cause.place
            for cause in (state.job.cause or (state.attempt and state.attempt.cause), *state.job.other_causes)
            if cause
        ]
        if not places:
            raise LogtuiError("No cause was found")
        here = LineRef(state.view.log.name, row.first) if row else None
        place = places[(places.index(here) + 1) % len(places)] if here in places else places[0]
        state.pause()
        state.go_to(place)
        if state.pane.view and not state.pane.view.is_shown(place.line):
            self._screen.say("A filter hides the cause; Backspace takes filters off")

    def do_next_error(self) -> None:
        self._step_to(self._state.view.log.errors, self._state.view.notes.cited, "error", 1)

    def do_previous_error(self) -> None:
        self._step_to(self._state.view.log.errors, self._state.view.notes.cited, "error", -1)

    def do_next_warning(self) -> None:
        self._step_to(self._state.view.log.warnings, [], "warning", 1)

    def do_previous_warning(self) -> None:
        self._step_to(self._state.view.log.warnings, [], "warning", -1)

    def do_fold(self) -> None:
        state, row = self._state, self._state.pane.row
        if not (row and (fold := state.view.toggle(row.first))):
            raise LogtuiError("There is no fold here")
        state.pause()
        state.pane.position.cursor = fold.first

    def do_fold_all(self) -> None:
        view_options = self._state.session.view_options
        self._state.set_view_options(view_options._replace(folding=not view_options.folding))
        self._state.pane.position.top = None
        self._screen.say("All folds are open" if view_options.folding else "All folds are closed")

    def do_wrap(self) -> None:
        self._state.display_options = self._state.display_options._replace(wrap=not self._state.display_options.wrap)
        self._state.pane.position.shift = 0

    def do_time(self) -> None:
        state, modes = self._state, list(TimeMode)
        state.display_options = state.display_options._replace(
            time=modes[(modes.index(state.display_options.time) + 1) % len(modes)]
        )
        caveat = ""
        if (
            state.display_options.time is TimeMode.WALL
            and state.attempt_pane.view
            and state.attempt_pane.view.log.format.has_relative_clock
        ):
            is_known = state.attempt and state.attempt.time and not state.other_file
            caveat = ", counted from the try's start" if is_known else "; nothing says when this log began"
        self._screen.say(f"Time: {state.display_options.time}{caveat}")

    def _jump(self, line: int) -> None:
        self._state.pane.jump(line)
        self._state.moved()
        self._state.pause()

    def _go_to_line(self, text: str) -> None:
        view, digits = self._state.view, text.replace(",", "").strip()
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
        state = self._state
        if state.attempt is None:
            raise LogtuiError("This job has no attempts to go through")
        index = state.attempts.index(state.attempt) + (0 if state.other_file and state.attempt.log else step)
        if not 0 <= index < len(state.attempts):
            raise LogtuiError(f"This is the {'last' if step > 0 else 'first'} attempt")
        state.pause()
        state.choose(state.attempts[index])

    def _step_to(self, lines: LineSet, also: list[int], noun: str, step: int) -> None:
        view, row = self._state.view, self._state.pane.row
        here = row.first if row else 0
        found = [
            view.nearest(lines, here + step, step),
            *(line for line in also if (line - here) * step > 0 and view.is_shown(line)),
        ]
        line = min(filter(None, found), key=lambda line: line * step, default=None)
        if line is None:
            raise LogtuiError(f"There is no {noun} {'below' if step > 0 else 'above'} this line")
        self._jump(line)
