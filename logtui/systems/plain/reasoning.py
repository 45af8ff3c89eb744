"""Why any program stopped, going by the last trouble in its output."""

import re
from collections.abc import Sequence

from logtui.model import Cause
from logtui.systems.document import Document
from logtui.systems.explain import explain, quotes
from logtui.systems.format import Finding, Level
from logtui.systems.rules import Kind

_TRACEBACK = "Traceback (most recent call last)"
_CHAINED = re.compile(r"During handling of the above|The above exception was the direct cause")
_RECOVERY = re.compile(
    r"(?i)\b(?:succeeded|success(?:ful(?:ly)?)?|recovered|all done|done\.?$|finished\.?$|completed?\.?$)"
)
_LAST_FINDINGS = 200
_TRACEBACK_LINES = 2000
_TOGETHER = 3
"""Ordinary lines between errors of one failure."""
_NEARBY = 15
"""Ordinary lines after which a program has plainly carried on."""


def likeliest_cause(document: Document, *, failed: bool, first: int = 0, last: int | None = None) -> Cause | None:
    """The cause within some lines. Unless the run is known to have `failed`, trouble that it outlived is none."""
    last = document.scanned if last is None else last
    errors = _with_exceptions(document, _errors(document, first, last), last)
    clusters = _clusters(document, errors)
    if not clusters or (not failed and _carried_on(document, clusters[-1][-1].line, last)):
        return None
    telling = [cluster for cluster in clusters if any(f.kind in (Kind.CAUSE, None) for f in cluster)]
    cluster = clusters[-1]
    # The last word is often a wrapper's, some lines below the program's own.
    if telling and ordinary_lines(document, telling[-1][-1].line, cluster[0].line) <= _NEARBY * (4 if failed else 1):
        cluster = telling[-1]
    root = min(cluster, key=_vagueness)
    if _vagueness(root):
        above = (f for f in errors if f.line < root.line and not _vagueness(f))
        root = next((f for f in above if ordinary_lines(document, f.line, root.line) <= _NEARBY), root)
    if root.kind is Kind.CONSEQUENCE:
        return None
    return explain(document, root, quotes(document, [error for error in errors if error.line > root.line]))


def is_fatal(document: Document, cause: Cause) -> bool:
    """Whether the cause is one that ends a program, and the output ends with it."""
    last = max(place.line for place in (cause.place, *(quote.place for quote in cause.chain)))
    return (
        cause.known
        and document.rules[cause.id].fatal
        and ordinary_lines(document, last, document.scanned + 1) <= _TOGETHER
    )


def ordinary_lines(document: Document, after: int, before: int) -> int:
    """How many lines between the two are neither trouble, nor blank, nor the indented rest of a message."""
    if before - after > _TRACEBACK_LINES:
        return before - after
    if before - after < 2:
        return 0
    margin = _indent(document.entry(after).message)
    return sum(
        bool(entry.message.strip())
        and _indent(entry.message) <= margin
        and not (document.role(line) or _TRACEBACK in entry.message or _CHAINED.search(entry.message))
        for line, entry in document.entries(after + 1, before - 1)
    )


def _errors(document: Document, first: int, last: int) -> list[Finding]:
    if not first:
        return [f for f in document.digest.findings if f.line <= last and f.is_error][-_LAST_FINDINGS:]
    errors: list[Finding] = []
    line = document.errors.at_or_before(last)
    while line is not None and line >= first and len(errors) < _LAST_FINDINGS:
        errors.append(document.finding(line))
        line = document.errors.at_or_before(line - 1)
    return [finding for finding in reversed(errors) if finding.is_error]


def _with_exceptions(document: Document, errors: Sequence[Finding], last: int) -> list[Finding]:
    """Each Python traceback replaced by the exception that it ends with, whatever that is called."""
    result: list[Finding] = []
    end = 0
    for finding in errors:
        if finding.line <= end:
            continue
        exception = _exception(document, finding, last) if _TRACEBACK in finding.entry.message else None
        if exception:
            end = exception.line
            # Of chained exceptions the last is the program's own account, unless an earlier one says more.
            above = document.entries(finding.line - 6, finding.line - 1)
            if result and _vagueness(result[-1]) and any(_CHAINED.search(entry.message) for _, entry in above):
                result.pop()
        result.append(exception or finding)
    return result


def _exception(document: Document, header: Finding, last: int) -> Finding | None:
    margin = None
    for line, entry in document.entries(header.line + 1, min(last, header.line + _TRACEBACK_LINES)):
        if margin is None:
            margin = _indent(entry.message) if entry.message.lstrip().startswith('File "') else None
        elif entry.message.strip() and _indent(entry.message) < margin:
            finding = document.finding(line)
            rule = finding.rule if finding.kind is Kind.CAUSE else document.rules["plain.python-error"]
            return Finding(line, finding.entry._replace(level=Level.ERROR), rule)
        if margin is None and line > header.line + 2:
            break
    return None


def _indent(message: str) -> int:
    return len(message) - len(message.lstrip())


def _clusters(document: Document, errors: Sequence[Finding]) -> list[list[Finding]]:
    clusters: list[list[Finding]] = []
    for finding in errors:
        if clusters and ordinary_lines(document, clusters[-1][-1].line, finding.line) <= _TOGETHER:
            clusters[-1].append(finding)
        else:
            clusters.append([finding])
    return clusters


def _carried_on(document: Document, line: int, last: int) -> bool:
    if ordinary_lines(document, line, last + 1) > _NEARBY:
        return True
    return any(not entry.level and _RECOVERY.search(entry.message) for _, entry in document.entries(line + 1, last))


def _vagueness(finding: Finding) -> int:
    if finding.rule and finding.kind is Kind.CAUSE:
        return int(finding.rule.vague)
    return {None: 2, Kind.SYMPTOM: 3}.get(finding.kind, 4)
