"""Reducing a Python or Java stack trace to the exception that it comes down to."""

from collections.abc import Sequence

from logtui.diagnosis.findings import Finding, is_precise_cause
from logtui.diagnosis.recovery import CHAINED_EXCEPTION, LONGEST_TRACE, indentation
from logtui.diagnosis.scanned_log import ScannedLog
from logtui.rules.rule import RuleKind
from logtui.text.parsed_line import Level

_TRACEBACK_HEADER = "Traceback (most recent call last)"
_CHAINING_NOTICE_LINES = 6
"""How far above a traceback's header the line may be that chains it to the traceback before."""
_LINES_BEFORE_FRAMES = 2
"""The most lines of other output between a traceback's header and its first frame."""


def collapse_stack_traces(log: ScannedLog, errors: Sequence[Finding], last: int) -> list[Finding]:
    """The errors, with each stack trace replaced by the exception that it comes down to, whatever that is called.

    Exceptions that Python says it ignored are left out. No line after `last` is read.
    """
    collapsed: list[Finding] = []
    trace_end = 0
    for finding in errors:
        if finding.line <= trace_end:
            continue
        exception = _python_exception(log, finding, last) if _TRACEBACK_HEADER in finding.entry.message else None
        if exception:
            trace_end = exception.line
            above = [
                entry.message for _, entry in log.parsed_lines(finding.line - _CHAINING_NOTICE_LINES, finding.line - 1)
            ]
            # Of chained exceptions the last is the program's own account, unless an earlier one says more.
            if collapsed and not is_precise_cause(collapsed[-1]) and any(map(CHAINED_EXCEPTION.search, above)):
                collapsed.pop()
            elif above and "Exception ignored" in above[-1]:
                continue
        elif finding.rule_id == "plain.java-error":
            exception = _innermost_java_exception(log, finding, last)
            trace_end = exception.line
        collapsed.append(exception or finding)
    return collapsed


def _python_exception(log: ScannedLog, header: Finding, last: int) -> Finding | None:
    """The exception that ends a traceback: the first line that is indented less than its frames, if there is one."""
    frame_indentation = None
    for line, entry in log.parsed_lines(header.line + 1, min(last, header.line + LONGEST_TRACE)):
        if frame_indentation is None:
            if entry.message.lstrip().startswith('File "'):
                frame_indentation = indentation(entry.message)
            elif line > header.line + _LINES_BEFORE_FRAMES:
                break
        elif entry.message.strip() and indentation(entry.message) < frame_indentation:
            finding = log.finding(line)
            keeps_own_rule = finding.kind is RuleKind.CAUSE or finding.rule_id == "plain.summary"
            rule = finding.rule if keeps_own_rule else log.rules["plain.python-error"]
            return Finding(line, finding.entry._replace(level=Level.ERROR), rule)
    return None


def _innermost_java_exception(log: ScannedLog, outermost: Finding, last: int) -> Finding:
    """The last `Caused by:` line of a Java stack trace, or the outermost exception if there is none."""
    innermost = outermost
    for line, entry in log.parsed_lines(outermost.line + 1, min(last, outermost.line + LONGEST_TRACE)):
        if entry.message.startswith("Caused by: "):
            finding = log.finding(line)
            rule = finding.rule if finding.kind is RuleKind.CAUSE else outermost.rule
            innermost = Finding(line, entry._replace(level=Level.ERROR), rule)
        elif not indentation(entry.message):
            break
    return innermost
