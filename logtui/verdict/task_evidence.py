"""The lines that may say why an attempt at a task failed: in its own output, the run's log, or its job's logs."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from itertools import takewhile
from pathlib import Path

from logtui.logs.findings import Finding
from logtui.logs.messages import Message, MessageCutter, Part
from logtui.logs.scanned_log import ScannedLog
from logtui.logs.shapes import PLAIN, is_frame, is_ruler
from logtui.model import Cause, Confidence, Outcome, Owner, Quote
from logtui.rules.rule import RuleKind, Scope, Situation
from logtui.verdict.assessment import Assessment
from logtui.verdict.citing import own_words, read_message
from logtui.verdict.explain import with_detail
from logtui.verdict.inputs import DiagnosisInput, InnerJob
from logtui.verdict.ranking import Candidate, Ranking, is_kill, rule_signs
from logtui.verdict.segments import Segment

REASON_LINES = 20
"""How many lines of a manager's own message are read for the one that says what is wrong."""


def managers_report(run_log: ScannedLog, line: int, reason_line: int | None = None) -> Candidate:
    """What a run's log says of an attempt that it reports as failed at this line: its reason, or else just that."""
    finding = run_log.finding(reason_line or line)
    chain = [run_log.quote(line)] if finding.line != line else []
    if finding.kind not in (RuleKind.CAUSE, RuleKind.SYMPTOM):
        finding = finding.with_rule(run_log.rules.standing_for(Situation.UNEXPLAINED))
    signs = {
        **rule_signs(finding),
        "killed_from_outside": is_kill(finding),
        "reports_the_failure": not is_kill(finding),
    }
    return Candidate(run_log, finding, signs, chain=chain.copy)


def stated_reason(report: Segment) -> Candidate | None:
    """The line that says what is wrong in one of a manager's own messages, whose extent only its system knows.

    That is the first that says anything, unless it heads a more specific one. None if all only pass on a failure.
    """
    log, cutter = report.log, MessageCutter(report.log)
    lines = map(cutter.line, range(report.first, min(report.last, report.first + REASON_LINES) + 1))
    text = [line for line in takewhile(lambda line: not is_frame(line.text), lines) if line.text]
    findings = {line: log.finding(line.number) for line in text if not is_ruler(line.text)}
    telling = [line for line, finding in findings.items() if _says_something(finding)]
    opening = next((line for line in telling if not _is_heading(findings[line])), None)
    parts = [(line, Part.REASON if line is opening else Part.TEXT) for line in findings]
    # A bare name or value is never cited, but belongs in the detail.
    citable = [(line, part) for line, part in parts if line in telling or line is text[0]]
    cited = read_message(log, Message(PLAIN, citable)) if telling else None
    if cited is None or cited.finding.only_reports:
        return None
    error = cited.finding.with_rule(cited.finding.rule)
    signs = {**rule_signs(error), "given_as_the_reason": 1, "killed_from_outside": is_kill(error)}
    return Candidate(log, error, signs, message=read_message(log, Message(PLAIN, parts)))


def reported_at(candidates: Iterable[Candidate], run_log: ScannedLog, line: int) -> list[Candidate]:
    """The candidates, each with the line at which the run's log reports the failure at the end of its chain."""
    report = run_log.quote(line)
    return [replace(candidate, chain=partial(_chain_with, candidate, report)) for candidate in candidates]


def in_output(segment: Segment) -> list[Candidate]:
    """The candidates in what a failed attempt printed. Its script stops at any error, so none counts as survivable."""
    return [candidate.with_signs(survivable=0) for candidate in Assessment([segment], has_failed=True).candidates]


def in_own_log(inputs: DiagnosisInput, log: ScannedLog) -> list[Candidate]:
    """The candidates in a log that a failed attempt had to itself. That of another run of tasks is diagnosed as one."""
    inner = inputs.links.inner_job(log.file.path) if log.format.lists_tasks and not log.file.is_pasted else None
    return cause_of(inner) or in_output(Segment.of(log))


def cause_of(inner: InnerJob | None) -> list[Candidate]:
    """The cause of a job that ran a task, or that a task ran, as a candidate for the task's. Empty if it has none."""
    if not (inner and inner.cited_log and inner.job.cause and inner.job.outcome is not Outcome.SUCCEEDED):
        return []
    cause = inner.job.cause
    finding = inner.cited_log.finding(cause.place.line)
    is_not_its_own = cause.owner not in (Owner.JOB, Owner.UNKNOWN)
    was_killed = is_not_its_own or is_kill(finding) or (finding.rule is not None and finding.rule.ends is Scope.JOB)
    signs = {
        **rule_signs(finding),
        "cause_of_its_job": cause.confidence is not Confidence.LOW,
        "killed_from_outside": was_killed,
    }
    signs = {"only_reports": 1} if cause.is_unexplained and not was_killed else signs
    return [Candidate(inner.cited_log, finding, signs, chain=lambda: cause.chain, amend=partial(_worded_as, cause))]


def without_repeats(candidates: Iterable[Candidate]) -> list[Candidate]:
    """The candidates, without those whose message one from an earlier log has too, as a copy of a stream does."""
    first_logs: dict[str, ScannedLog] = {}
    return [each for each in candidates if first_logs.setdefault(each.finding.entry.message, each.log) is each.log]


def naming_task(ranking: Ranking, task: str) -> Ranking:
    """The ranking, with its cause's detail saying which task it is of."""
    if ranking.cause is None or ranking.cause.detail.endswith(f"in {task}"):  # as the task's own job may have said
        return ranking
    return ranking._replace(cause=with_detail(ranking.cause, f"in {task}"))


def cached_ranking(
    inputs: DiagnosisInput, logs: Sequence[ScannedLog], key: Hashable, state: object, work_out: Callable[[], Ranking]
) -> Ranking:
    """An attempt's ranking, which is worked out again only if the `state` differs or one of its own logs has grown.

    It is kept under the key with the first of the logs, which is the run's log.
    """
    state = state, logs[0].collector, [(log.index, log.scanned_bytes) for log in logs[1:]]
    return inputs.cached(logs[0], key, state, work_out)


def places_in(folder: Path, logged_path: str) -> list[Path]:
    """Where in a folder a path from a log may lead, the likeliest first. It may have been copied there from anywhere.

    A path that climbs out of its folder leads nowhere.
    """
    path = Path(logged_path)
    if ".." in path.parts or "\0" in logged_path:
        return []
    if not path.is_absolute() or path.is_relative_to(folder):
        return [folder / path]
    return [folder.joinpath(*path.parts[start:]) for start in range(1, len(path.parts))]


def _says_something(finding: Finding) -> bool:
    if finding.rule:
        return finding.rule.kind.is_trouble and not finding.only_reports
    return own_words(finding.entry.message) > 1


def _is_heading(finding: Finding) -> bool:
    return finding.rule is not None and finding.rule.is_heading


def _chain_with(candidate: Candidate, report: Quote) -> list[Quote]:
    return list(dict.fromkeys([*candidate.chain(), report]))


def _worded_as(inner_cause: Cause, cause: Cause) -> Cause:
    return replace(inner_cause, chain=cause.chain)
