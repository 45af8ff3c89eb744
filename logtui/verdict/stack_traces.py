"""The shapes of stack traces: their frames, and the exception that a Python or Java trace comes down to."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from logtui.logs.findings import Finding
from logtui.logs.scanned_log import ScannedLog
from logtui.rules.rule import RuleKind, Situation

LONGEST_TRACE = 2000
"""The most lines that a stack trace is taken to have."""

_FRAME = re.compile(
    r"at .{1,300}(?:\)|:\d+|\])$|at [\w$.<>/]{1,300} ?\(|File \"[^\"]{1,500}\", line \d|\.\.\. \d+ (?:more|common)"
    r"|(?:from |# )?\S{1,500}:\d+:in [`'][^']{1,200}'$|#\d+ |\d+: +(?:0x[0-9a-f]{6}|\S{1,200}::)|\[ ?\d+\] \S{1,300}\("
    r"|0x[0-9a-f]{6}|\S{1,300} +[0-9A-F]{16} |\S{1,300}\.go:\d+(?: \+0x\w+)?$|\S{1,300}\(\S{0,300}\) ?\[0x"
)
"""A frame in the traces of Java, JavaScript, Python, Ruby, Rust, Go, Fortran, or a C library's backtrace."""
_CHAINED_EXCEPTION = re.compile(r"During handling of the above|The above exception was the direct cause")
_STOCK_REMARK = re.compile(
    r"-{10}|={10}|\[[\w.-]{1,100}:\d+\] |Image +PC |(?:Stack|Back|stack back)trace|goroutine \d|Calls: "
    r"|with errorcode|NOTE: invoking|You may or may not|exactly when|note: [Rr]un with|\^\^\^ \+\+\+"
    r"|Primary job +terminated|the job to be terminated|Process name: \[|signal \d+ \([A-Z][\w ]{1,40}\)\.$"
    r"|= {3}[A-Z]{3}|YOUR APPLICATION TERMINATED|This typically refers to|Please see the FAQ page"
)
"""The start of a ruled line, or of what a runtime or an MPI launcher prints with every crash."""
TRACEBACK_HEADER = "Traceback (most recent call last)"
_JAVA_INNER_EXCEPTION = ("Caused by: ", "Suppressed: ")
_CHAINING_NOTICE_LINES = 6
"""How far above a traceback's header the line may be that chains it to the traceback before."""
_LINES_BEFORE_FRAMES = 2
"""The most lines of other output between a trace's first line and its first frame."""


class CollapsedErrors(NamedTuple):
    """A log's errors, with each stack trace reduced to one line."""

    errors: list[Finding]
    traces: dict[int, range]
    """The lines of each trace, by the line of the exception that it comes down to."""


def indentation(message: str) -> int:
    return len(message) - len(message.lstrip())


def is_frame(text: str) -> bool:
    """Whether a message, without its indentation, is one frame of a stack trace."""
    return bool(_FRAME.match(text))


def is_crash_output(text: str) -> bool:
    """Whether a message, without its indentation, is a frame or something else that comes with any crash."""
    return is_frame(text) or bool(_STOCK_REMARK.match(text) or _CHAINED_EXCEPTION.match(text))


def collapse_stack_traces(log: ScannedLog, errors: Sequence[Finding], last: int) -> CollapsedErrors:
    """The errors, with each stack trace replaced by the exception that it comes down to, whatever that is called.

    Exceptions that Python says it ignored are left out. No line after `last` is read.
    """
    collapsed = CollapsedErrors([], {})
    trace_end = 0
    for finding in errors:
        if finding.line <= trace_end:
            continue
        if TRACEBACK_HEADER in finding.entry.message and (exception := _python_exception(log, finding, last)):
            trace_end = exception.line
            lines_above = log.parsed_lines(finding.line - _CHAINING_NOTICE_LINES, finding.line - 1)
            above = [entry.message for _, entry in lines_above]
            # Of chained exceptions the last is the one that the program raised, unless an earlier one says more.
            if any(map(_CHAINED_EXCEPTION.search, above)):
                if collapsed.errors and not collapsed.errors[-1].is_precise_cause:
                    collapsed.errors.pop()
            elif above and "Exception ignored" in above[-1]:
                collapsed.traces[exception.line] = range(finding.line - 1, trace_end + 1)
                continue
        elif frames_end := _end_of_frames(log, finding.line, last):
            trace_end = frames_end
            exception = _innermost_exception(log, finding, frames_end)
        else:
            collapsed.errors.append(finding)
            continue
        collapsed.errors.append(exception)
        collapsed.traces[exception.line] = range(finding.line, trace_end + 1)
    return collapsed


def _python_exception(log: ScannedLog, header: Finding, last: int) -> Finding | None:
    """The exception that ends a traceback: the first line that is indented less than its frames, if there is one."""
    frame_indentation = None
    for line, entry in log.parsed_lines(header.line + 1, min(last, header.line + LONGEST_TRACE)):
        if entry.actor != header.entry.actor and not log.format.actors_are_subjects:
            continue
        if frame_indentation is None:
            if entry.message.lstrip().startswith('File "'):
                frame_indentation = indentation(entry.message)
            elif line > header.line + _LINES_BEFORE_FRAMES:
                break
        elif entry.message.strip() and indentation(entry.message) < frame_indentation:
            finding = log.finding(line)
            if TRACEBACK_HEADER in entry.message:  # several processes are printing theirs at once
                continue
            if finding.kind is RuleKind.CAUSE or (finding.rule and finding.rule.wraps):
                return finding
            return finding.with_rule(log.rules.standing_for(Situation.PYTHON_EXCEPTION))
    return None


def _end_of_frames(log: ScannedLog, error_line: int, last: int) -> int | None:
    """The last line of the `at ...` frames right below an error, and of the inner exceptions among them, if any."""
    end = None
    for line, entry in log.parsed_lines(error_line + 1, min(last, error_line + LONGEST_TRACE)):
        text = entry.message.lstrip()
        if not (
            text.startswith(_JAVA_INNER_EXCEPTION) or (text.startswith(("at ", "... ")) and indentation(entry.message))
        ):
            break
        end = line
    return end


def _innermost_exception(log: ScannedLog, outermost: Finding, last: int) -> Finding:
    """The last exception in a Java trace that a rule knows well, or else its last `Caused by:`, or else the first."""
    lines = log.parsed_lines(outermost.line + 1, last)
    inner = [log.finding(line) for line, entry in lines if entry.message.lstrip().startswith(_JAVA_INNER_EXCEPTION)]
    if known := [finding for finding in (outermost, *inner) if finding.is_precise_cause]:
        return known[-1]
    causes = [finding for finding in inner if "Caused by: " in finding.entry.message]
    return causes[-1].with_rule(log.rules.standing_for(Situation.JAVA_EXCEPTION)) if causes else outermost
