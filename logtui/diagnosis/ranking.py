"""Choosing the error that most likely stopped a program, from the last errors in its output.

Distances here are counted in ordinary lines, as `recovery.count_ordinary_lines` defines them.
"""

from collections.abc import Callable, Sequence

from logtui.diagnosis.explain import explain, quote_chain
from logtui.diagnosis.findings import Finding, cause_rank, is_precise_cause
from logtui.diagnosis.recovery import RECOVERY_LINES, carried_on, count_ordinary_lines
from logtui.diagnosis.scanned_log import ScannedLog
from logtui.diagnosis.stack_traces import collapse_stack_traces
from logtui.model import Cause
from logtui.patterns import lazy
from logtui.rules.rule import RuleKind

_CHILD_FAILED = lazy(
    r"CalledProcessError|non-zero exit|exit(?:ed| code| status)|signaled|died with|[Cc]ommand .{0,2000}failed"
)
"""A message that only reports that another program failed."""
_MISSING_MODULE_EFFECTS = ("plain.command-not-found", "plain.library-missing")
"""The rules for errors that follow when an environment module could not be loaded."""
_MOST_ERRORS = 200
"""How many errors are considered, counted from the end."""
_CLUSTER_GAP = 3
"""The most ordinary lines between two errors of one failure."""
_PRECISE_CAUSE_GAP = 2 * _CLUSTER_GAP
"""The most ordinary lines between a vague error and a precise cause above it that is blamed instead."""
_WIND_DOWN_LINES = 40
"""The most ordinary lines that a run which is known to have failed may still write: its summary, its clean-up."""


def likeliest_cause(log: ScannedLog, *, failed: bool, first: int = 0, last: int | None = None) -> Cause | None:
    """The likeliest cause of a failure within lines `first` to `last`, by default the whole log.

    There is none if the program carried on after its last error. If it is known to have `failed`, it takes many more
    lines after that error to show this.
    """
    last = log.last_scanned_line if last is None else last
    errors = collapse_stack_traces(log, _last_errors(log, first, last), last)
    root = _root_error(log, errors, wrapper_gap=_WIND_DOWN_LINES if failed else RECOVERY_LINES)
    if root is None:
        return None
    last_error = errors[-1].line
    if failed:
        has_recovered = count_ordinary_lines(log, last_error, last + 1) > _WIND_DOWN_LINES
    else:
        has_crashed = any(error.is_fatal for error in errors if error.line >= root.line)
        has_recovered = carried_on(log, last_error, last, crashed=has_crashed)
    if has_recovered:
        return None
    consequences = [error for error in errors if error.line > root.line]
    return explain(log, root, quote_chain(log, consequences))


def is_fatal(log: ScannedLog, cause: Cause) -> bool:
    """Whether the cause or a consequence is one that ends a program, and the output ends with it."""
    consequence_lines = [quote.place.line for quote in cause.chain]
    last = max([cause.place.line, *consequence_lines])
    is_at_end = count_ordinary_lines(log, last, log.last_scanned_line + 1) <= _CLUSTER_GAP
    return is_at_end and (cause.fatal or any(log.finding(line).is_fatal for line in consequence_lines))


def _last_errors(log: ScannedLog, first: int, last: int) -> list[Finding]:
    """The last errors within the lines, in order, without the harmless ones. A `first` of 0 is the log's start."""
    if not first:
        kept = [finding for finding in log.collector.findings if finding.line <= last and finding.is_error]
        return kept[-_MOST_ERRORS:]
    # The collector may have dropped the errors in the middle of a log, so these lines are parsed again.
    errors: list[Finding] = []
    line = log.errors.at_or_before(last)
    while line is not None and line >= first and len(errors) < _MOST_ERRORS:
        errors.append(log.finding(line))
        line = log.errors.at_or_before(line - 1)
    return [finding for finding in reversed(errors) if finding.is_error]


def _root_error(log: ScannedLog, errors: Sequence[Finding], *, wrapper_gap: int) -> Finding | None:
    """The error from which the last failure follows. None if there is no error, or the best is a mere consequence."""
    if not errors:
        return None
    root = min(_failing_cluster(log, errors, wrapper_gap), key=cause_rank)
    if not is_precise_cause(root) and not _is_self_explanatory(root):
        root = _first_above(log, errors, root, is_precise_cause, _PRECISE_CAUSE_GAP) or root
    if root.rule_id in _MISSING_MODULE_EFFECTS:
        root = _first_above(log, errors, root, _is_missing_module, _WIND_DOWN_LINES) or root
    return None if root.kind is RuleKind.CONSEQUENCE else root


def _failing_cluster(log: ScannedLog, errors: Sequence[Finding], wrapper_gap: int) -> list[Finding]:
    """The cluster of errors in which to seek the cause.

    The last cluster is often a wrapper's, some lines below the program's own. So it is the last one that holds a cause
    or an unknown error, unless that lies more than `wrapper_gap` lines above the very last.
    """
    clusters = _clusters(log, errors)
    last = clusters[-1]
    for cluster in reversed(clusters):
        if any(finding.kind in (RuleKind.CAUSE, None) for finding in cluster):
            return cluster if count_ordinary_lines(log, cluster[-1].line, last[0].line) <= wrapper_gap else last
    return last


def _clusters(log: ScannedLog, errors: Sequence[Finding]) -> list[list[Finding]]:
    """The errors, in groups of those that follow from one another."""
    clusters: list[list[Finding]] = []
    for finding in errors:
        if clusters and _follows_from(log, clusters[-1][-1], finding):
            clusters[-1].append(finding)
        else:
            clusters.append([finding])
    return clusters


def _follows_from(log: ScannedLog, previous: Finding, finding: Finding) -> bool:
    """Whether an error belongs with the one before. One that may well stand alone does not, after any ordinary line."""
    are_both_unknown = previous.rule is None and finding.rule is None
    gap = 0 if _is_self_explanatory(finding) or are_both_unknown else _CLUSTER_GAP
    return count_ordinary_lines(log, previous.line, finding.line) <= gap


def _first_above(
    log: ScannedLog, errors: Sequence[Finding], below: Finding, is_wanted: Callable[[Finding], bool], gap: int
) -> Finding | None:
    """The first wanted error that lies at most `gap` lines above another."""
    for error in errors:
        if error.line < below.line and is_wanted(error) and count_ordinary_lines(log, error.line, below.line) <= gap:
            return error
    return None


def _is_self_explanatory(finding: Finding) -> bool:
    """Whether an error needs no earlier line to explain it: it is a cause, and not just another program's failure."""
    return finding.kind is RuleKind.CAUSE and not _CHILD_FAILED.search(finding.entry.message)


def _is_missing_module(finding: Finding) -> bool:
    return finding.rule_id == "plain.module-missing"
