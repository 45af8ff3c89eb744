"""The signs that a message has by where it stands: among other trouble, in its step, and above the failure."""

from bisect import bisect_left, bisect_right
from collections import Counter

from logtui.text.masking import masked
from logtui.verdict.citing import ReadMessage
from logtui.verdict.segments import SegmentReading
from logtui.verdict.weights import Signs

NEIGHBOURING_LINES = 4
_PARAGRAPH_LINES = 12
_COMPARED_LINES = 32
"""How many of the last lines of work are compared, to tell one that repeats from one that is new."""
_MOST_STEPS_OF_ONE_FAILURE = 5
"""How many steps may fail in turn for one reason. More are those of a loop, or of several jobs that share a file."""


class Surroundings:
    """Where each message stands among those of trouble, and relative to the failure."""

    def __init__(self, reading: SegmentReading, failed_at: int) -> None:
        self._reading = reading
        self._failed_at = failed_at
        telling = [each for each in reading.messages if not each.is_wrapper]
        self._lines = [each.line for each in telling]
        self._errors = [each for each in telling if each.is_error]
        self._wrappers = [each for each in reading.messages if each.is_wrapper]
        self._is_abort = any(
            each.line == failed_at and each.is_fatal and not each.finding.ends for each in self._wrappers
        )
        """Whether the failure shows where a program gives up, which it does right after saying why."""
        self._step_start = self._start_of_step(failed_at)
        in_step = [each.finding for each in telling if self._step_start <= each.line <= failed_at]
        self._errors_in_step = [finding.line for finding in in_step if finding.is_error]
        self._last_error = next((finding for finding in reversed(in_step) if finding.is_error), None)
        self._crashes_in_step = [finding.line for finding in in_step if finding.is_fatal]
        self._deferred_in_step = [finding.line for finding in in_step if finding.is_deferred]
        self._last_of_each_trouble = sorted({masked(each.entry.message): each.line for each in in_step}.values())
        said = {line.number: line.text for line in reading.work[-_COMPARED_LINES:]}
        said |= {each.line: each.finding.entry.message for each in reading.messages}
        shapes = {line: masked(text) for line, text in said.items()}
        # Many processes may say the same at once, which is one occasion.
        self._occasions = Counter(shape for shape, _ in {(shapes[line], reading.work_after(line)) for line in shapes})
        self._first_of_shape = {shapes[line]: line for line in sorted(shapes, reverse=True)}

    def _start_of_step(self, failed_at: int) -> int:
        """Where the step that failed starts. If one process has failed again and again, it is its last failure.

        In a log that several runs appended to, it is no earlier than the start of the run with the last error.
        """
        last_error = max((each.line for each in self._errors if each.line <= failed_at), default=0)
        endings = [each.finding for each in self._reading.errors if each.finding.ends and each.line < last_error]
        repeats = sum(each.entry.actor == endings[-1].entry.actor and each.rule is endings[-1].rule for each in endings)
        loop_end = endings[-1].line if repeats > _MOST_STEPS_OF_ONE_FAILURE else 0
        return max(self._reading.step_start, loop_end, self._start_of_run(last_error))

    def _start_of_run(self, line: int) -> int:
        """The last place above a line where a logger says again what it opened the log with. 0 if there is none."""
        reading = self._reading
        opening = reading.cutter.line(reading.segment.first).entry if len(self._errors) > 1 else None
        if not (opening and opening.stamp and opening.message.strip()) or opening.level:
            return 0
        between = (each for each in reversed(reading.work) if self._errors[0].line < each.number < line)
        shape = masked(opening.message)
        return next((each.number for each in between if masked(each.entry.message) == shape), 0)

    def wraps_an_error(self, read: ReadMessage) -> bool:
        """Whether a message is a wrapper of an error: one beside it or, if it ends a runner's step, any in that."""
        is_exit = read.only_reports and read.finding.ends and "names_a_signal" not in read.words
        if is_exit and self._reading.steps and self._errors_in_step:
            return True
        if not read.is_wrapper:
            return False
        position = bisect_left(self._errors, read.line, key=lambda each: each.line)
        return any(self._are_neighbours(read, other) for other in self._errors[max(position - 1, 0) : position + 1])

    def has_trouble_above(self, read: ReadMessage) -> bool:
        return self._count_trouble(max(read.line - _PARAGRAPH_LINES, self._step_start), read.line - 1) > 0

    def _are_neighbours(self, one: ReadMessage, other: ReadMessage) -> bool:
        first, last = sorted((one.line, other.line))
        work = self._reading.work_after(first) - self._reading.work_after(last)
        return work <= NEIGHBOURING_LINES and self._reading.next_step_after(first) > last

    def signs_of(self, read: ReadMessage) -> Signs:
        reading, finding, line = self._reading, read.finding, read.line
        is_survivable = finding.rule is not None and finding.rule.survivable
        if read.message.first > self._failed_at:
            is_ending = reading.ending is not None and line == reading.ending.line
            return {"after_the_failure": not is_ending, "stopped_nothing": is_survivable}
        work = reading.work_after(line) - reading.work_after(self._failed_at)
        first, last = read.message.first, read.message.last
        if read.only_reports:
            return {
                "work_follows": work,
                "in_an_earlier_step": line < self._step_start,
                "repeats_a_report": self._has_wrapper(first - NEIGHBOURING_LINES, first - 1),
            }
        shape = masked(finding.entry.message)
        last_rule = self._last_error.rule if self._last_error else finding.rule
        is_passed_on = not read.is_wrapper and self._has_wrapper(last + 1, last + NEIGHBOURING_LINES)
        return {
            "is_last_trouble": not work and line >= self._step_start,
            "runner_went_on" if finding.is_deferred else "work_follows": work,
            "survivable": is_survivable and not is_passed_on and (work > 0 or last_rule is not finding.rule),
            "precedes_an_abort": not work and self._is_abort and not read.is_wrapper,
            "is_first_of_a_list": self._deferred_in_step[:1] == [line],
            "listed_failures_above": bisect_left(self._deferred_in_step, line),
            "in_an_earlier_step": line < self._step_start,
            "got_past_its_step": line < self._step_start and (is_survivable or line >= reading.step_start),
            "errors_above": bisect_left(self._errors_in_step, line),
            "crashes_above": bisect_left(self._crashes_in_step, line),
            "trouble_further_on": len(self._last_of_each_trouble) - bisect_right(self._last_of_each_trouble, line),
            "trouble_just_above": self._count_trouble(first - NEIGHBOURING_LINES, first - 1),
            "trouble_just_below": self._count_trouble(last + 1, last + NEIGHBOURING_LINES),
            "under_a_heading": self._has_wrapper(first - NEIGHBOURING_LINES, first - 1),
            "is_passed_on": is_passed_on,
            "starts_a_paragraph": self._starts_paragraph(first),
            "repeats": max(self._occasions[shape] - 1, 0),
            "said_before": self._first_of_shape.get(shape, line) < line,
        }

    def _count_trouble(self, first: int, last: int) -> int:
        return bisect_left(self._lines, last + 1) - bisect_left(self._lines, first)

    def _has_wrapper(self, first: int, last: int) -> bool:
        position = bisect_left(self._wrappers, first, key=lambda each: each.message.last)
        return any(each.message.first <= last for each in self._wrappers[position : position + 1])

    def _starts_paragraph(self, line: int) -> bool:
        above = line - 1
        is_first = above <= self._reading.step_start or above - 1 in self._reading.log.collector.quoted_code
        return is_first or not any(map(str.isalnum, self._reading.cutter.line(above).text))
