"""The "Evidence" section of a job's report, which quotes its logs."""

from collections.abc import Iterator, Mapping, Sequence

from logtui.discovery.pastes.reports import OWN_LINES, SAME_AS
from logtui.model import Attempt, LogRange
from logtui.reports.excerpts import LogExcerpt, merged_block, message_rows, rows_by_importance
from logtui.reports.github_markdown import MAX_OPEN_LOG_LINES, NO_LINE_PASSES, MarkdownWriter, byte_size
from logtui.support import formatting
from logtui.verdict.explain import is_same_failure
from logtui.view.attempts import log_ranges_of
from logtui.view.session import JobSession

_MAX_LOGS = 16
_MAX_FILTERS_AND_OPTIONS = 10
_MAX_MARKS_LISTED = 10
_MAX_HITS_COMPARED = 500
_LOG_NAME_LIMIT = 60

_MESSAGE_BYTES = 6000
"""How many bytes of the cause's message are quoted."""
_MAIN_LOG_BYTES = 3200
"""How many bytes of the main log are quoted by default, besides the cause's message and the marked lines."""
_OTHER_LOG_BYTES = 1700
"""How many bytes of each other log are quoted by default."""
_BLOCK_OVERHEAD_BYTES = 500
"""The allowance for the markup and wording of each block, apart from the quoted lines."""
_FIXED_BLOCKS = 3
"""How many blocks belong to no log: the heading, the view's description, and the list of what was left out."""


class EvidenceSection:
    """A builder of the section that quotes a job's logs, which shares a limited number of bytes among them.

    By default it picks the most important lines itself. If the user has set filters or turned folding off, it shows
    the user's view. A log whose attempt failed just like another is a "repeat", and gets one line and no excerpt.
    """

    def __init__(
        self, session: JobSession, writer: MarkdownWriter, only_attempt: Attempt | None, attempts: Sequence[Attempt]
    ) -> None:
        """`attempts` are those that the report lists. With `only_attempt`, other attempts' logs are left out."""
        self._session = session
        self._job = session.job
        self._writer = writer
        self._attempts = attempts
        self._log_ranges = log_ranges_of(self._job, only_attempt)
        options = session.view_options
        # Where the logs are merged, that block shows the user's view, and the others keep to what matters most.
        self._has_custom_view = (bool(options.filters) or not options.folding) and not options.is_merged
        if options.is_widened and self._has_custom_view:
            self._log_ranges = [log_range._replace(only=None) for log_range in self._log_ranges]

    def blocks(self, max_bytes: int) -> Iterator[str]:
        """Yield the section's blocks of Markdown, in at most `max_bytes`."""
        is_merged = self._session.view_options.is_merged
        merged = [merged_block(self._session, self._writer, max_bytes // 2)] if is_merged else []
        max_bytes -= byte_size(*merged)
        originals = self._originals_of_repeats()
        log_ranges = self._ranges_worth_quoting(originals)
        views = (self._session.finished_view(log_range) for log_range in log_ranges[:_MAX_LOGS])
        excerpts = [LogExcerpt(view, self._writer) for view in views if view]
        quoted_logs = {excerpt.log_name for excerpt in excerpts}
        repeats = [self._repeat_line(log, original) for log, original in originals.items() if log not in quoted_logs]

        room = max_bytes - _BLOCK_OVERHEAD_BYTES * (len(excerpts) + len(repeats) + _FIXED_BLOCKS)
        marks_left_out = self._add_cause_and_marks(excerpts, room)
        self._add_other_rows(excerpts, room)

        positions = {log_range.log: index for index, log_range in enumerate(self._log_ranges)}
        excerpts.sort(key=lambda excerpt: positions.get(excerpt.log_name, len(positions)))
        if excerpts:
            yield "### Evidence"
            yield from self._view_description()
            yield from merged
            yield from map(self._excerpt_block, excerpts)
        if repeats:
            yield "\n".join(repeats)
        yield from self._omissions(excerpts, marks_left_out, logs_left_out=len(log_ranges) - len(excerpts))

    def _originals_of_repeats(self) -> dict[str, Attempt]:
        """For each log whose attempt failed just like another, that other attempt."""
        originals: dict[str, Attempt] = {}
        distinct: list[Attempt] = []
        focus_first = sorted(self._attempts, key=lambda attempt: attempt is not self._job.focus)
        for attempt in focus_first:
            # Only an attempt that has a whole log to itself, with its cause in it, can stand for that log.
            if not (attempt.cause and attempt.log and attempt.log == LogRange(attempt.cause.place.log)):
                continue
            for other in distinct:
                if other.cause and is_same_failure(other.cause, attempt.cause):
                    originals[attempt.log.log] = other
                    break
            else:
                distinct.append(attempt)
        return originals

    def _ranges_worth_quoting(self, originals: Mapping[str, Attempt]) -> list[LogRange]:
        """The logs that are no repeats or have marked lines. The cause's log comes first, then those with marks."""
        marks = self._session.marks()

        def is_worth_quoting(log_range: LogRange) -> bool:
            if log_range.log in marks or log_range.log not in originals:
                return True
            return self._has_new_filter_hits(log_range, originals[log_range.log])

        log_ranges = [log_range for log_range in self._log_ranges if is_worth_quoting(log_range)]
        chosen_logs = {log_range.log for log_range in log_ranges}
        log_ranges += [LogRange(log) for log in marks if log not in chosen_logs]
        return sorted(log_ranges, key=lambda log_range: (not self._holds_cause(log_range), log_range.log not in marks))

    def _holds_cause(self, log_range: LogRange) -> bool:
        return self._job.cause is not None and log_range.holds(self._job.cause.place)

    def _has_new_filter_hits(self, repeat: LogRange, original: Attempt) -> bool:
        """Whether the filters find a message in a repeat that they do not find in the attempt that it repeats."""
        if not self._session.view_options.filters or original.log is None:
            return False
        return not self._filter_hits(repeat) <= self._filter_hits(original.log)

    def _filter_hits(self, log_range: LogRange) -> set[str]:
        """The messages of the first lines that pass the filters."""
        view = self._session.finished_view(log_range)
        if not (view and view.filtered):
            return set()
        return {view.log.parsed_line(line).message for line in view.filtered.hits(_MAX_HITS_COMPARED)}

    def _add_cause_and_marks(self, excerpts: Sequence[LogExcerpt], room: int) -> int:
        """Add the cause's line, the marked lines and then the cause's message. Return how many marks did not fit."""
        cause, left_out = self._job.cause, 0
        with_cause = next((each for each in excerpts if self._holds_cause(each.view.log_range)), None)
        if cause and with_cause:
            with_cause.add_cause(cause.place.line, room)
        for excerpt in excerpts:
            left_out += excerpt.add_lines(sorted(excerpt.view.marks), excerpt.size + _unused(room, excerpts))
        if cause and with_cause:
            max_bytes = with_cause.size + min(_unused(room, excerpts), _MESSAGE_BYTES)
            with_cause.add_rows(message_rows(cause, with_cause.view), max_bytes)
        return left_out

    def _add_other_rows(self, excerpts: Sequence[LogExcerpt], room: int) -> None:
        """Give each excerpt in turn an equal share of the unused room, and fill it with its most important rows."""
        for index, excerpt in enumerate(excerpts):
            share = _unused(room, excerpts) // (len(excerpts) - index)
            important_rows = rows_by_importance(self._job, excerpt.view, self._attempts)
            if self._has_custom_view:
                max_bytes = excerpt.size + share
                excerpt.add_rows(important_rows, max_bytes)
                excerpt.add_rows(excerpt.view.rows(), max_bytes)
            else:
                log_range = excerpt.view.log_range
                is_cited_record = log_range in self._job.records and self._holds_cause(log_range)
                usual_share = _MAIN_LOG_BYTES if log_range == self._job.main or is_cited_record else _OTHER_LOG_BYTES
                excerpt.add_rows(important_rows, excerpt.size + min(share, usual_share))
        if self._has_custom_view:
            # The long logs get the room that the short ones have left.
            for excerpt in excerpts:
                if excerpt.is_truncated:
                    excerpt.add_rows(excerpt.view.rows(), excerpt.size + _unused(room, excerpts))

    def _view_description(self) -> Iterator[str]:
        """Yield a line that names the user's filters and view options, if there are any."""
        options = self._session.view_options
        phrases = [self._writer.code(str(line_filter), limit=100) for line_filter in options.filters]
        if options.filters and options.context_lines:
            phrases.append(f"{formatting.count(options.context_lines, 'line')} of context")
        if not options.folding:
            phrases.append("not folded")
        if options.is_widened and (self._has_custom_view or options.is_merged):
            phrases.append("with other jobs' lines in shared logs")
        if phrases:
            yield f"**View:** {', '.join(phrases[:_MAX_FILTERS_AND_OPTIONS])}."

    def _excerpt_block(self, excerpt: LogExcerpt) -> str:
        """An excerpt as a collapsible block, which starts out expanded if it is short and has the cause or a mark."""
        view, lines = excerpt.view, excerpt.lines()
        has_cause = self._holds_cause(view.log_range)
        if view.log_range.only:
            remark = OWN_LINES
        else:
            length = formatting.count(view.last - view.first + 1, "line")
            remark = f"({length}, with the cause)" if has_cause else f"({length})"
        if view.marks:
            line_numbers = [str(view.log.index.number_shown(line)) for line in sorted(view.marks)]
            remark += f", marked: {formatting.listing(line_numbers, _MAX_MARKS_LISTED)}"
        is_open = (has_cause or bool(view.marks)) and len(lines) <= MAX_OPEN_LOG_LINES
        return self._writer.details(excerpt.log_name, remark, lines or [NO_LINE_PASSES], is_open=is_open)

    def _repeat_line(self, log: str, original: Attempt) -> str:
        """The list item that stands for a repeat: which log it repeats, and how the two differ."""
        attempt = next(attempt for attempt in self._attempts if attempt.log and attempt.log.log == log)
        assert attempt.cause and original.cause and original.log
        differences = [f"at line {self._job.number_shown(attempt.cause.place)}"]
        if attempt.seconds is not None:
            differences.append(f"after {formatting.duration(attempt.seconds)}")
        if attempt.cause.detail != original.cause.detail:
            differences.append(f"but {self._writer.prose(attempt.cause.detail, limit=200)}")
        return f"- {self._log_name(log)} {SAME_AS} {self._log_name(original.log.log)}, {', '.join(differences)}."

    def _omissions(self, excerpts: Sequence[LogExcerpt], marks_left_out: int, logs_left_out: int) -> Iterator[str]:
        """Yield a line that says what did not fit, if anything."""
        omitted = []
        if self._has_custom_view:
            truncated_logs = [excerpt.log_name for excerpt in excerpts if excerpt.is_truncated]
            omitted += [f"the rest of {self._log_name(log)}" for log in truncated_logs]
        if marks_left_out:
            omitted.append(formatting.count(marks_left_out, "marked line"))
        if logs_left_out:
            omitted.append(formatting.count(logs_left_out, "more log"))
        if omitted:
            yield f"*Left out to fit GitHub's limit:* {formatting.listing(omitted)}."

    def _log_name(self, log: str) -> str:
        return self._writer.code(log, _LOG_NAME_LIMIT)


def _unused(room: int, excerpts: Sequence[LogExcerpt]) -> int:
    """The bytes of `room` that the excerpts have not taken yet."""
    return room - sum(excerpt.size for excerpt in excerpts)
