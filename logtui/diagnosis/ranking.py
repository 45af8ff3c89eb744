"""Why any program stopped, going by the last trouble in its output."""

from collections.abc import Sequence

from logtui.diagnosis.explain import explain, quotes
from logtui.diagnosis.findings import Finding, vagueness
from logtui.diagnosis.recovery import NEARBY, carried_on, ordinary_lines
from logtui.diagnosis.scanned_log import ScannedLog
from logtui.diagnosis.stack_traces import with_exceptions
from logtui.model import Cause
from logtui.patterns import lazy
from logtui.rules.rule import RuleKind

_CHILD_FAILED = lazy(
    r"CalledProcessError|non-zero exit|exit(?:ed| code| status)|signaled|died with|[Cc]ommand .{0,2000}failed"
)
_WITHOUT_A_MODULE = ("plain.command-not-found", "plain.library-missing")
_LAST_FINDINGS = 200
_TOGETHER = 3
"""Ordinary lines between errors of one failure."""
_LAST_WORDS = 40
"""Ordinary lines that a run which is known to have failed may still write: its summary, its clean-up."""


def likeliest_cause(log: ScannedLog, *, failed: bool, first: int = 0, last: int | None = None) -> Cause | None:
    """The cause within some lines. Trouble that a run outlived is none, but one that has `failed` outlives less."""
    last = log.scanned if last is None else last
    errors = with_exceptions(log, _errors(log, first, last), last)
    root = _root(log, errors, _LAST_WORDS if failed else NEARBY)
    if root is None:
        return None
    if failed and ordinary_lines(log, errors[-1].line, last + 1) > _LAST_WORDS:
        return None
    has_crashed = any(error.rule and error.rule.fatal for error in errors if error.line >= root.line)
    if not failed and carried_on(log, errors[-1].line, last, crashed=has_crashed):
        return None
    return explain(log, root, quotes(log, [error for error in errors if error.line > root.line]))


def is_fatal(log: ScannedLog, cause: Cause) -> bool:
    """Whether the cause or a consequence is one that ends a program, and the output ends with it."""
    last = max(place.line for place in (cause.place, *(quote.place for quote in cause.chain)))
    is_at_end = ordinary_lines(log, last, log.scanned + 1) <= _TOGETHER
    rules = filter(None, (log.finding(quote.place.line).rule for quote in cause.chain))
    return is_at_end and (cause.fatal or any(rule.fatal for rule in rules))


def _root(log: ScannedLog, errors: Sequence[Finding], reach: int) -> Finding | None:
    clusters = _clusters(log, errors)
    if not clusters:
        return None
    cluster = clusters[-1]
    telling = [other for other in clusters if any(finding.kind in (RuleKind.CAUSE, None) for finding in other)]
    # The last word is often a wrapper's, some lines below the program's own.
    if telling and ordinary_lines(log, telling[-1][-1].line, cluster[0].line) <= reach:
        cluster = telling[-1]
    root = min(cluster, key=vagueness)
    if vagueness(root) and not _speaks_for_itself(root):
        above = (finding for finding in errors if finding.line < root.line and not vagueness(finding))
        root = next((f for f in above if ordinary_lines(log, f.line, root.line) <= 2 * _TOGETHER), root)
    if root.rule and root.rule.id in _WITHOUT_A_MODULE:
        unloaded = (f for f in errors if f.rule and f.rule.id == "plain.module-missing" and f.line < root.line)
        root = next((f for f in unloaded if ordinary_lines(log, f.line, root.line) <= _LAST_WORDS), root)
    return None if root.kind is RuleKind.CONSEQUENCE else root


def _speaks_for_itself(finding: Finding) -> bool:
    """An exception needs no earlier line to explain it, unless it only reports that another program failed."""
    return finding.kind is RuleKind.CAUSE and not _CHILD_FAILED.search(finding.entry.message)


def _errors(log: ScannedLog, first: int, last: int) -> list[Finding]:
    if not first:
        return [f for f in log.collector.findings if f.line <= last and f.is_error][-_LAST_FINDINGS:]
    errors: list[Finding] = []
    line = log.errors.at_or_before(last)
    while line is not None and line >= first and len(errors) < _LAST_FINDINGS:
        errors.append(log.finding(line))
        line = log.errors.at_or_before(line - 1)
    return [finding for finding in reversed(errors) if finding.is_error]


def _clusters(log: ScannedLog, errors: Sequence[Finding]) -> list[list[Finding]]:
    """Errors that follow from one another. One that may well stand alone does so after any ordinary line."""
    clusters: list[list[Finding]] = []
    for previous, finding in zip([None, *errors], errors, strict=False):
        may_stand_alone = _speaks_for_itself(finding) or (previous is not None and not (finding.rule or previous.rule))
        if previous and ordinary_lines(log, previous.line, finding.line) <= (0 if may_stand_alone else _TOGETHER):
            clusters[-1].append(finding)
        else:
            clusters.append([finding])
    return clusters
