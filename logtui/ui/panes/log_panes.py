"""The container of a job's panes, whose commands choose which logs they show, and how."""

from collections.abc import Iterable, Mapping

from textual.geometry import Size
from textual.widget import Widget

from logtui.model import LineRef
from logtui.reports.verdict import attempt_name
from logtui.support.errors import LogtuiError
from logtui.ui import keys
from logtui.ui.panes import titles
from logtui.ui.panes.log_pane import LogPane
from logtui.ui.panes.sizes import PaneSizes
from logtui.ui.panes.state import JobViewState
from logtui.ui.panes.time_column import TimeMode
from logtui.ui.widgets.commands import HasCommands, Hint, Rank, hint
from logtui.ui.widgets.footer import Tell
from logtui.view.attempts import has_own_log


class LogPanes(HasCommands, Widget):
    """The job's main log and the current attempt's, side by side or stacked, or else all logs merged."""

    BINDINGS = keys.JOB.bindings(
        *("cause", "previous_attempt", "next_attempt", "next_mark", "previous_mark", "follow"),
        *("other_pane", "zoom", "merge", "widen", "fold_all", "wrap", "time"),
    )

    def __init__(self, state: JobViewState, keymap: keys.Keymap) -> None:
        self._panes = [LogPane(state, pane) for pane in (state.main_pane, state.attempt_pane, state.merged_pane)]
        super().__init__(*self._panes)
        self._state = state
        self._keymap = keymap
        self._sizes = PaneSizes(state)

    @property
    def active_pane(self) -> LogPane:
        return next(widget for widget in self._panes if widget.pane is self._state.pane)

    def share_out(self, room: Size) -> int:
        """Choose the panes to show and their sizes, and return how many rows of the room they would leave empty."""
        layout = self._sizes.layout_for(room)
        self.set_class(layout.is_stacked, "stacked")
        for widget in self._panes:
            widget.display = widget.pane in layout.shares
            for name, share in zip(("width", "height"), layout.shares.get(widget.pane, ()), strict=False):
                if str(getattr(widget.styles, name)) != f"{share}fr":  # any change has the screen laid out again
                    setattr(widget.styles, name, f"{share}fr")
        return layout.spare_rows

    def draw(self) -> None:
        state, (main, attempt, merged), widen_key = self._state, self._panes, self._keymap.key("widen")
        if main.display:
            main.draw(titles.main_title(state, main.palette))
        if attempt.display:
            attempt.draw(*titles.tab_bar(state, attempt.palette, attempt.size.width, widen_key))
        if merged.display:
            merged.draw(titles.merged_title(state, merged.palette, widen_key))

    def hints(self) -> Iterable[Hint]:
        state = self._state
        if state.lines_when_paused is not None:
            yield hint("follow", "follow", rank=Rank.NOW)
        yield hint("cause", "cause")
        yield hint("try", "previous_attempt", "next_attempt")
        if not state.is_merged:
            yield hint("merge", "merge", rank=Rank.SPARE)

    def can_work(self) -> Mapping[str, object]:
        state, job = self._state, self._state.job
        return {
            "cause": self._cause_places() or state.session.snapshot.provisional,
            **dict.fromkeys(("previous_attempt", "next_attempt"), len(state.attempts) > 1),
            **dict.fromkeys(("next_mark", "previous_mark"), state.session.mark_count),
            **dict.fromkeys(("other_pane", "zoom"), state.has_two_panes),
            "merge": state.is_merged or len(job.files) - len(job.records) - bool(job.prose) > 1,
            "widen": state.session.snapshot.shared_log_names or job.lines_in_shared_logs,
            "follow": not job.outcome.is_final or state.lines_when_paused is not None,
        }

    def action_cause(self) -> None:
        """Go to the job's cause, and from there to each of its other causes and its suspects in turn."""
        state, here, key = self._state, self._state.cursor, self._keymap.key
        provisional = state.session.snapshot.provisional
        job = state.job if provisional and provisional.has_line_numbers else state.require_verdict()
        if not (places := self._cause_places()):
            raise LogtuiError("No cause was found")
        place = places[(places.index(here) + 1) % len(places)] if here in places else places[0]
        state.visit(place)
        view, suspects = state.pane.view, [suspect.place for suspect in job.suspects]
        if view and (number := view.number_of(place)) and not view.is_shown(number):
            self.post_message(Tell(f"A filter hides the cause; {key('unfilter')} takes filters off"))
        elif place in suspects:
            self.post_message(
                Tell(f"Suspect {suspects.index(place) + 1} of {len(suspects)}; {key('verdict')} says why")
            )
        elif place == here:
            self.post_message(Tell(f"This is the cause; {key('verdict')} says why"))

    def action_next_attempt(self) -> None:
        self._go_to_attempt(1)

    def action_previous_attempt(self) -> None:
        self._go_to_attempt(-1)

    def action_next_mark(self) -> None:
        marks, here = self._marks(), self._state.cursor
        self._state.visit(next((mark for mark in marks if here and mark > here), marks[0]))

    def action_previous_mark(self) -> None:
        marks, here = self._marks(), self._state.cursor
        self._state.visit(next((mark for mark in reversed(marks) if here and mark < here), marks[-1]))

    def action_follow(self) -> None:
        self._state.is_untouched = False
        self._state.follow()

    def action_other_pane(self) -> None:
        state = self._state
        state.is_untouched = False
        if state.has_two_panes:
            state.pane = state.inactive_pane

    def action_zoom(self) -> None:
        if not (self._state.has_two_panes or self._state.is_zoomed):
            raise LogtuiError("This pane has all the room already")
        self._state.is_zoomed = not self._state.is_zoomed

    def action_merge(self) -> None:
        state, place = self._state, self._state.cursor
        state.is_untouched = False
        state.set_view_options(state.session.view_options._replace(is_merged=not state.is_merged))
        if place and not state.is_following and (not state.is_merged or place.log in state.session.names_to_merge()):
            state.go_to(place)

    def action_widen(self) -> None:
        """Show all lines of the logs that many jobs share, or only the job's own again."""
        state, options = self._state, self._state.session.view_options
        names = [*state.session.snapshot.shared_log_names, *state.job.lines_in_shared_logs]
        if not names:
            raise LogtuiError("No log here is shared with other jobs; give logtui such a log beside the job")
        state.pause()
        state.set_view_options(options._replace(is_widened=not options.is_widened))
        name = state.other_file if state.other_file in names else names[0]
        if not state.is_merged and not (state.cursor and state.cursor.log == name):
            state.go_to_same_moment(name)

    def action_fold_all(self) -> None:
        options = self._state.session.view_options
        self._state.set_view_options(options._replace(folding=not options.folding))
        self._state.pane.position.top = None
        self.post_message(Tell("All folds are open" if options.folding else "All folds are closed"))

    def action_wrap(self) -> None:
        options = self._state.display_options
        self._state.display_options = options._replace(wrap=not options.wrap)
        self._state.pane.position.shift = 0

    def action_time(self) -> None:
        state, modes = self._state, list(TimeMode)
        mode = modes[(modes.index(state.display_options.time) + 1) % len(modes)]
        state.display_options = state.display_options._replace(time=mode)
        view, caveat = state.attempt_pane.view, ""
        if mode is TimeMode.WALL and view and not state.is_merged and view.log.format.has_relative_clock:
            is_start_known = state.attempt and state.attempt.time and not state.other_file
            caveat = ", counted from the try's start" if is_start_known else "; nothing says when this log began"
        self.post_message(Tell(f"Time: {mode}{caveat}"))

    def _cause_places(self) -> list[LineRef]:
        """The lines of the job's cause, its other causes and its suspects."""
        job, attempt = self._state.job, self._state.attempt
        causes = (job.cause or (attempt.cause if attempt else None), *job.other_causes, *job.suspects)
        return list(dict.fromkeys(cause.place for cause in causes if cause))

    def _marks(self) -> list[LineRef]:
        """The marks of all the job's files in order. Raises `LogtuiError` if there are none."""
        marks = sorted(LineRef(log, line) for log, lines in self._state.session.marks().items() for line in lines)
        if not marks:
            raise LogtuiError(f"There are no marks; {self._keymap.key('mark')} sets one")
        return marks

    def _go_to_attempt(self, direction: int) -> None:
        """Show the next attempt (1) or the previous one (-1). From another file, return to the current one first."""
        state = self._state
        if state.attempt is None:
            state.require_verdict()
            raise LogtuiError("This job has no tries to go through")
        is_returning = state.other_file and has_own_log(state.job, state.attempt) and not state.is_merged
        index = state.attempts.index(state.attempt) + (0 if is_returning else direction)
        if not 0 <= index < len(state.attempts):
            end, other_way = ("last", "previous_attempt") if direction > 0 else ("first", "next_attempt")
            raise LogtuiError(f"This is the {end} try; {self._keymap.key(other_way)} goes the other way")
        before, attempt = state.attempt, state.attempts[index]
        state.visit(attempt)
        if attempt.episode != before.episode:
            self.post_message(Tell(f"Now at {attempt_name(state.job, attempt)}"))
