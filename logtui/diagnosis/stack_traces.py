"""Reducing a Python or Java stack trace to the exception that it comes down to."""

from collections.abc import Sequence

from logtui.diagnosis.findings import Finding, vagueness
from logtui.diagnosis.recovery import CHAINED, LONGEST_TRACE, indent
from logtui.diagnosis.scanned_log import ScannedLog
from logtui.rules.rule import RuleKind
from logtui.text.parsed_line import Level

_TRACEBACK = "Traceback (most recent call last)"


def with_exceptions(log: ScannedLog, errors: Sequence[Finding], last: int) -> list[Finding]:
    """Each Python or Java stack trace replaced by the exception that it comes down to, whatever that is called."""
    result: list[Finding] = []
    end = 0
    for finding in errors:
        if finding.line <= end:
            continue
        exception = _exception(log, finding, last) if _TRACEBACK in finding.entry.message else None
        if exception:
            end = exception.line
            # Of chained exceptions the last is the program's own account, unless an earlier one says more.
            above = [entry.message for _, entry in log.entries(finding.line - 6, finding.line - 1)]
            if result and vagueness(result[-1]) and any(map(CHAINED.search, above)):
                result.pop()
            elif any("Exception ignored" in message for message in above[-1:]):
                continue
        elif finding.rule and finding.rule.id == "plain.java-error":
            exception = _innermost(log, finding, last)
            end = exception.line
        result.append(exception or finding)
    return result


def _exception(log: ScannedLog, header: Finding, last: int) -> Finding | None:
    margin = None
    for line, entry in log.entries(header.line + 1, min(last, header.line + LONGEST_TRACE)):
        if margin is None:
            margin = indent(entry.message) if entry.message.lstrip().startswith('File "') else None
        elif entry.message.strip() and indent(entry.message) < margin:
            finding = log.finding(line)
            is_telling = finding.rule and (finding.kind is RuleKind.CAUSE or finding.rule.id == "plain.summary")
            rule = finding.rule if is_telling else log.rules["plain.python-error"]
            return Finding(line, finding.entry._replace(level=Level.ERROR), rule)
        if margin is None and line > header.line + 2:
            break
    return None


def _innermost(log: ScannedLog, outermost: Finding, last: int) -> Finding:
    found = outermost
    for line, entry in log.entries(outermost.line + 1, min(last, outermost.line + LONGEST_TRACE)):
        if entry.message.startswith("Caused by: "):
            own = log.finding(line)
            found = Finding(
                line, entry._replace(level=Level.ERROR), own.rule if own.kind is RuleKind.CAUSE else outermost.rule
            )
        elif not indent(entry.message):
            break
    return found
