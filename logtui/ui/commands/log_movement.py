"""The commands that move through a job's logs."""

from collections.abc import Sequence

from logtui.errors import LogtuiError
from logtui.model import LineRef, Outcome
from logtui.text.line_set import LineSet
from logtui.ui.commands.base import JobCommands
from logtui.ui.commands.cursor import CursorCommands
from logtui.ui.screens.base import Question

_SIDEWAYS_COLUMNS = 16
_LONGEST_LINE_NUMBER = 14


class LogMovementCommands(CursorCommands, JobCommands):
    """Moving to a line, a pane, an attempt, the cause, or the next error or warning."""

    def move_cursor(self, rows: int) -> None:
        self.state.pane.move(rows, scroll=abs(rows) > 1)
        self.state.cursor_moved()
        if rows < 0:
            self.state.pause()

    def rows_per_page(self) -> int:
        return max(1, self.state.pane.page_height - 1)

    def action_top(self) -> None:
        self.state.jump(self.state.view.first)

    def action_bottom(self) -> None:
        """Go to the last line, and in a job that goes on, stay at the end."""
        state = self.state
        if state.lines_when_paused is not None or state.is_following or state.job.outcome is Outcome.RUNNING:
            state.follow()
        else:
            state.jump(state.view.last)

    def action_follow(self) -> None:
        self.state.is_untouched = False
        self.state.follow()

    def action_go_to_line(self) -> None:
        self.ask(Question("line", self._go_to_line))

    def action_left(self) -> None:
        position = self.state.pane.position
        position.shift = max(0, position.shift - _SIDEWAYS_COLUMNS)

    def action_right(self) -> None:
        if not self.state.display_options.wrap:
            self.state.pane.position.shift += _SIDEWAYS_COLUMNS

    def action_other_pane(self) -> None:
        state = self.state
        state.is_untouched = False
        if state.has_attempt_pane and state.job.main:
            state.pane = state.inactive_pane

    def action_next_attempt(self) -> None:
        self._go_to_attempt(1)

    def action_previous_attempt(self) -> None:
        self._go_to_attempt(-1)

    def action_cause(self) -> None:
        """Go to the job's cause, and from there to each of its other causes and its suspects in turn."""
        state, job, row = self.state, self.state.job, self.state.pane.row
        main_cause = job.cause or (state.attempt.cause if state.attempt else None)
        causes = [cause for cause in (main_cause, *job.other_causes, *job.suspects) if cause]
        places = list(dict.fromkeys(cause.place for cause in causes))
        if not places:
            raise LogtuiError("No cause was found")
        here = LineRef(state.view.log.name, row.first) if row else None
        place = places[(places.index(here) + 1) % len(places)] if here in places else places[0]
        self.go_to(place)
        suspects = [suspect.place for suspect in job.suspects]
        if state.pane.view and not state.pane.view.is_shown(place.line):
            self.show_message("A filter hides the cause; Backspace takes filters off")
        elif place in suspects:
            self.show_message(f"Suspect {suspects.index(place) + 1} of {len(suspects)}; i says why")

    def action_next_error(self) -> None:
        self._go_to_nearest("error", 1, self.state.view.log.errors, also=self.state.view.annotations.cited)

    def action_previous_error(self) -> None:
        self._go_to_nearest("error", -1, self.state.view.log.errors, also=self.state.view.annotations.cited)

    def action_next_warning(self) -> None:
        self._go_to_nearest("warning", 1, self.state.view.log.warnings)

    def action_previous_warning(self) -> None:
        self._go_to_nearest("warning", -1, self.state.view.log.warnings)

    def _go_to_line(self, text: str) -> None:
        view, digits = self.state.view, text.replace(",", "").strip()
        if not digits.isdecimal() or len(digits) > _LONGEST_LINE_NUMBER:
            raise LogtuiError(f"{text!r} is not a line number")
        wanted = int(digits)
        line = max(view.first, min(wanted, view.last))
        view.reveal(line)
        self.state.jump(line)
        if line != wanted:
            self.show_message(f"The lines here are {view.first:,} to {view.last:,}")
        elif not view.is_shown(line):
            self.show_message(f"A filter hides line {line:,}")

    def _go_to_attempt(self, direction: int) -> None:
        """Show the next attempt (1) or the previous one (-1). From another file, return to the current one first."""
        state = self.state
        if state.attempt is None:
            raise LogtuiError("This job has no attempts to go through")
        is_returning = state.other_file and state.attempt.log
        index = state.attempts.index(state.attempt) + (0 if is_returning else direction)
        if not 0 <= index < len(state.attempts):
            raise LogtuiError(f"This is the {'last' if direction > 0 else 'first'} attempt")
        state.pause()
        state.show_attempt(state.attempts[index])

    def _go_to_nearest(self, noun: str, direction: int, lines: LineSet, also: Sequence[int] = ()) -> None:
        """Go to the nearest shown line below (1) or above (-1) the cursor that is in `lines` or in `also`."""
        view, row = self.state.view, self.state.pane.row
        here = row.first if row else 0
        candidates = [line for line in also if (line - here) * direction > 0 and view.is_shown(line)]
        if nearest := view.nearest(lines, here + direction, direction):
            candidates.append(nearest)
        if not candidates:
            raise LogtuiError(f"There is no {noun} {'below' if direction > 0 else 'above'} this line")
        self.state.jump(min(candidates) if direction > 0 else max(candidates))
