"""The commands that move through a job's logs."""

from logtui.model import LineRef, Outcome
from logtui.support.errors import LogtuiError
from logtui.ui.commands.base import JobCommands
from logtui.ui.commands.cursor import CursorCommands
from logtui.ui.screens.base import Question
from logtui.view.attempts import has_own_log
from logtui.view.log_view import LogView, Seek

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
        if state.has_attempt_pane and state.job.main and not state.is_merged:
            state.pane = state.inactive_pane

    def action_next_attempt(self) -> None:
        self._go_to_attempt(1)

    def action_previous_attempt(self) -> None:
        self._go_to_attempt(-1)

    def action_cause(self) -> None:
        """Go to the job's cause, and from there to each of its other causes and its suspects in turn."""
        state, here = self.state, self.state.cursor
        provisional = state.session.snapshot.provisional
        job = state.job if provisional and provisional.has_line_numbers else state.require_verdict()
        main_cause = job.cause or (state.attempt.cause if state.attempt else None)
        causes = [cause for cause in (main_cause, *job.other_causes, *job.suspects) if cause]
        places = list(dict.fromkeys(cause.place for cause in causes))
        if not places:
            raise LogtuiError("No cause was found")
        place = places[(places.index(here) + 1) % len(places)] if here in places else places[0]
        self.go_to(place)
        suspects = [suspect.place for suspect in job.suspects]
        view = state.pane.view
        if view and (number := view.number_of(place)) and not view.is_shown(number):
            self.show_message(f"A filter hides the cause; {self.keymap.key('unfilter')} takes filters off")
        elif place in suspects:
            self.show_message(
                f"Suspect {suspects.index(place) + 1} of {len(suspects)}; {self.keymap.key('verdict')} says why"
            )

    def action_next_error(self) -> None:
        self._go_to_nearest("error", 1, _nearest_error)

    def action_previous_error(self) -> None:
        self._go_to_nearest("error", -1, _nearest_error)

    def action_next_warning(self) -> None:
        self._go_to_nearest("warning", 1, _nearest_warning)

    def action_previous_warning(self) -> None:
        self._go_to_nearest("warning", -1, _nearest_warning)

    def _go_to_line(self, text: str) -> None:
        """Go to a line of the log that the cursor is in."""
        state, digits = self.state, text.replace(",", "").strip()
        if not digits.isdecimal() or len(digits) > _LONGEST_LINE_NUMBER:
            raise LogtuiError(f"{text!r} is not a line number")
        if not state.view.last:
            raise LogtuiError("There is no line here")
        source, _ = state.view.locate(state.pane.position.cursor)
        wanted = int(digits)
        line = max(source.first, min(wanted, source.last))
        place = LineRef(source.log_range.log, line)
        if source.log_range.only is not None:
            self.go_to(place)
        elif number := state.view.number_of(place):
            state.view.reveal(number)
            state.jump(number)
        if line != wanted:
            self.show_message(f"The lines here are {source.first:,} to {source.last:,}")
        elif not source.is_shown(line) and source.log_range.only is None:
            self.show_message(f"A filter hides line {line:,}")

    def _go_to_attempt(self, direction: int) -> None:
        """Show the next attempt (1) or the previous one (-1). From another file, return to the current one first."""
        state = self.state
        if state.attempt is None:
            state.require_verdict()
            raise LogtuiError("This job has no attempts to go through")
        is_returning = state.other_file and has_own_log(state.job, state.attempt) and not state.is_merged
        index = state.attempts.index(state.attempt) + (0 if is_returning else direction)
        if not 0 <= index < len(state.attempts):
            raise LogtuiError(f"This is the {'last' if direction > 0 else 'first'} attempt")
        state.pause()
        state.show_attempt(state.attempts[index])

    def _go_to_nearest(self, noun: str, direction: int, seek: Seek) -> None:
        """Go to the nearest line that `seek` finds below (1) or above (-1) the cursor's row."""
        row = self.state.pane.row
        start = 0 if row is None else row.last + 1 if direction > 0 else row.first - 1
        if (line := self.state.view.find(seek, start, direction)) is None:
            is_all_scanned = all(part.last_scanned >= part.last for part in self.state.view.parts)
            where = "" if is_all_scanned else " in what has been read so far"
            raise LogtuiError(f"There is no {noun} {'below' if direction > 0 else 'above'} this line{where}")
        self.state.jump(line)


def _nearest_error(view: LogView, start: int, step: int) -> int | None:
    """The nearest shown line that is an error, or that the diagnosis cites."""
    cited = (line for line in view.annotations.cited if (line - start) * step >= 0 and view.is_shown(line))
    found = filter(None, [view.nearest(view.log.errors, start, step), *cited])
    return min(found, key=lambda line: line * step, default=None)


def _nearest_warning(view: LogView, start: int, step: int) -> int | None:
    return view.nearest(view.log.warnings, start, step)
