"""Where the job screen goes by itself, until the user takes over."""

from collections.abc import Callable

from logtui.model import Outcome
from logtui.support.errors import LogtuiError
from logtui.ui.panes.state import JobViewState
from logtui.view.attempts import find_attempt, opens_on_history
from logtui.view.log_view import ViewOptions
from logtui.view.request import UserRequest


class Autopilot:
    """The part of the job screen that opens on the cause, follows a running job, and tells of changed files."""

    def __init__(self, state: JobViewState, request: UserRequest, tell: Callable[[str], object]) -> None:
        """`tell` shows the user a message."""
        self._state = state
        self._request = request
        self._tell = tell
        self.has_opened_history = False
        """Whether the job has opened on its table of tasks, and not on its logs."""
        self._outcome: Outcome | None = None
        """The outcome that was last shown, or None until there is a verdict."""
        self._file_events_seen = 0
        self._has_gone_to_provisional = False
        self._lines_at_first_verdict = 0

    def respond(self) -> bool:
        """Respond to the newest snapshot, and return whether that has opened the job on its first verdict."""
        state, snapshot = self._state, self._state.session.snapshot
        if not snapshot.has_verdict:
            self._go_to_provisional_cause()
            return False
        before, self._outcome = self._outcome, state.job.outcome
        if snapshot.file_events.total > self._file_events_seen:
            self._file_events_seen = snapshot.file_events.total
            self._tell(snapshot.file_events.latest[-1])
        if before is None:
            self._lines_at_first_verdict = state.lines_read
            return state.is_untouched and self._go_to_starting_point()
        has_grown = state.lines_read > self._lines_at_first_verdict
        if has_grown and state.is_untouched and not state.is_following and not before.is_final:
            state.shows_history = self.has_opened_history = False
            state.follow()  # nothing said that the job was running, but it writes
            state.sync()
        return False

    def _go_to_provisional_cause(self) -> None:
        """Show the line of a provisional cause as soon as its number is known, unless the user has moved."""
        provisional = self._state.session.snapshot.provisional
        if provisional and provisional.has_line_numbers and not self._has_gone_to_provisional:
            self._has_gone_to_provisional = True
            if self._state.is_untouched:
                self._state.go_to(provisional.cause.place)

    def _go_to_starting_point(self) -> bool:
        """Show what was asked for, a live job's end, a good run's tasks, or else the cause. Say if that worked."""
        state, request = self._state, self._request
        is_piping = not all(stream.has_ended() for stream in request.finder.streams)
        state.open_on_cause()
        if request.attempt:
            try:
                state.show_attempt(find_attempt(state.job, request.attempt))
            except LogtuiError as error:
                self._tell(str(error))
                return False
            state.pane = state.attempt_pane if state.has_attempt_pane else state.main_pane
        elif request.follow or is_piping or state.job.outcome is Outcome.RUNNING:
            state.follow()
            state.sync()
        elif opens_on_history(state.job) and request.view_options == ViewOptions():
            state.shows_history = self.has_opened_history = True
        return True
