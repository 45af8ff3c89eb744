"""Which of a CRIU log's errors ended the run.

No list of harmless errors is complete, so each is judged by what its process did next. One that carried on with its
work survived the error. One that reported a consequence, or was reported dead, did not.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from itertools import takewhile
from typing import NamedTuple

from logtui.diagnosis.findings import Finding
from logtui.diagnosis.scanned_log import ScannedLog
from logtui.patterns import lazy
from logtui.rules.rule import RuleKind
from logtui.text.parsed_line import ParsedLine

_DEATH = lazy(r"(?:Task )?(\d+) (?:exited|killed by|terminated abnormally|trapped with|disappeared with)")
_ORDERLY_DEATH = lazy(r" exited|killed by signal 9\b")
_HELPER_EXIT = lazy(r"exited, status=\d+")
_HELPER_LINES = 5
_LOOK_AHEAD = 3000
_WEIGHED_AT_EACH_END = 40
_CARRIED_ON = 12
"""Lines of work after which a process has plainly survived. A failing one may still log a few."""


class Fate(IntEnum):
    """How well a log shows that an error was fatal."""

    SURVIVED = 0
    UNCLEAR = 1
    WENT_SILENT = 2
    DIED_UNEXPLAINED = 3
    FATAL = 4


class Suspect(NamedTuple):
    log: ScannedLog
    finding: Finding
    pid: str
    fate: Fate


@dataclass
class _Burst:
    """Errors of one process with no work between them."""

    pid: str
    errors: list[Finding] = field(default_factory=list)
    work_after: int = 0


def suspects(logs: Sequence[tuple[ScannedLog, str]]) -> list[Suspect]:
    """The possible causes in a run's logs, likeliest first. With `--log-pid`, each log comes with its pid."""
    findings = {log: log.collector.findings for log, _ in logs}
    deaths = list(_deaths(logs, findings))
    dead = {pid for _, _, pid in deaths}
    found = [
        _judge(log, burst, burst.pid or own_pid, dead) for log, own_pid in logs for burst in _bursts(log, findings[log])
    ]
    explained = {suspect.pid for suspect in found if suspect.fate > Fate.UNCLEAR}
    own_pids = dict(logs)
    explained |= {finding.entry.actor or own_pids[log] for log, finding, _ in deaths}
    found += [
        Suspect(log, finding, pid, Fate.DIED_UNEXPLAINED)
        for log, finding, pid in deaths
        if pid not in explained
        and not _follows_failure(finding, findings[log])
        and not any(_gave_up(suspect, log, finding, pid) for suspect in found)
    ]
    return sorted(
        found,
        key=lambda suspect: (-suspect.fate, suspect.fate is Fate.UNCLEAR and suspect.finding.kind is RuleKind.SYMPTOM),
    )


def _deaths(
    logs: Sequence[tuple[ScannedLog, str]], findings: Mapping[ScannedLog, Sequence[Finding]]
) -> Iterator[tuple[ScannedLog, Finding, str]]:
    """Each report of a death, with the pid as the dead task itself would log it."""
    actors = {finding.entry.actor or own_pid for log, own_pid in logs for finding in findings[log]}
    for log, own_pid in logs:
        for finding in findings[log]:
            if pid := _who_died(finding):
                # The main process knows a container's first task by its pid outside, and that task calls itself 1.
                is_outer = pid not in actors and "1" in actors and not (finding.entry.actor or own_pid)
                yield log, finding, "1" if is_outer else pid


def _who_died(finding: Finding) -> str | None:
    death = _DEATH.match(finding.entry.message)
    return death[1] if death else None


def _follows_failure(death: Finding, findings: Sequence[Finding]) -> bool:
    """CRIU kills the tasks of a run that has failed."""
    return any(finding.line < death.line and finding.rule and finding.rule.fatal for finding in findings)


def _gave_up(suspect: Suspect, log: ScannedLog, death: Finding, pid: str) -> bool:
    """Whether an error accounts for a death. A task exits only once it has said why, and CRIU then kills the rest."""
    if suspect.log is not log or suspect.finding.line > death.line:
        return False
    if " exited" in death.entry.message and suspect.pid == pid:
        return suspect.fate >= Fate.UNCLEAR
    return bool(suspect.pid and _ORDERLY_DEATH.search(death.entry.message)) and suspect.fate >= Fate.WENT_SILENT


def _is_candidate(finding: Finding) -> bool:
    if finding.rule is None or finding.rule.vague:
        return finding.is_error and not _who_died(finding)
    return finding.kind in (RuleKind.CAUSE, RuleKind.SYMPTOM) and not _who_died(finding)


def _bursts(log: ScannedLog, findings: Sequence[Finding]) -> Iterator[_Burst]:
    candidates = list(filter(_is_candidate, findings))
    if len(candidates) > 2 * _WEIGHED_AT_EACH_END:
        known = [finding for finding in candidates if finding.rule][:_WEIGHED_AT_EACH_END]
        chosen = {*candidates[:_WEIGHED_AT_EACH_END], *known, *candidates[-_WEIGHED_AT_EACH_END:]}
        candidates = sorted(chosen, key=lambda finding: finding.line)
    by_line = {finding.line: finding for finding in findings}
    taken: set[int] = set()
    for candidate in candidates:
        if candidate.line not in taken:
            burst = _follow(log, candidate, by_line)
            taken.update(finding.line for finding in burst.errors)
            yield burst


def _follow(log: ScannedLog, first: Finding, findings: dict[int, Finding]) -> _Burst:
    burst = _Burst(first.entry.actor, [first])
    for line, text in log.index.between(first.line + 1, first.line + _LOOK_AHEAD):
        if burst.pid and f"{burst.pid}: " not in text:
            continue
        entry = log.format.parse(text)
        finding = findings.get(line)
        if entry.actor == burst.pid and finding:
            if not burst.work_after and finding.is_error:
                burst.errors.append(finding)
        # The main process waits for its tasks, so their work shows that it is still alive.
        elif burst.pid in ("", entry.actor) and _is_work(log, entry, finding):
            burst.work_after += 1
            if burst.work_after >= _CARRIED_ON:
                return burst
    # A task may wait for a long time, but a dead one reports no fresh error.
    later = (finding for line, finding in findings.items() if line > first.line + _LOOK_AHEAD)
    if any(finding.entry.actor == burst.pid and _is_candidate(finding) for finding in later):
        burst.work_after = _CARRIED_ON
    return burst


def _is_work(log: ScannedLog, entry: ParsedLine, finding: Finding | None) -> bool:
    if finding:
        return _is_candidate(finding)
    rule = log.rules.routine.first(entry.message)
    return bool(entry.stamp) and not (rule and rule.label == "clean-up")


def _judge(log: ScannedLog, burst: _Burst, pid: str, dead: set[str]) -> Suspect:
    finding = _root(log, burst)
    is_known = finding.kind is RuleKind.CAUSE
    has_consequence = any(error.kind is RuleKind.CONSEQUENCE for error in burst.errors)
    if has_consequence or (not burst.work_after and pid in dead):
        fate = Fate.FATAL
    elif burst.work_after >= _CARRIED_ON:
        # Other tasks run on until the main process has killed them.
        fate = Fate.UNCLEAR if is_known else Fate.SURVIVED
    elif is_known:
        fate = Fate.FATAL if not pid or not burst.work_after else Fate.WENT_SILENT
    else:
        fate = Fate.UNCLEAR if burst.work_after else Fate.WENT_SILENT
    return Suspect(log, finding, pid, fate)


def _root(log: ScannedLog, burst: _Burst) -> Finding:
    """The error of a burst that says the most: the first that a rule knows well, or else the first."""
    candidates = [_whole_message(log, error) for error in burst.errors if _is_candidate(error)]
    precise = (error for error in candidates if error.rule and error.kind is RuleKind.CAUSE and not error.rule.vague)
    best = next(precise, None)
    for error in candidates:
        if _HELPER_EXIT.match(error.entry.message) and error.entry.stamp:
            output = _helpers_output(log, error.line)
            if output and (output.kind is RuleKind.CAUSE or not best):
                return output
    # A line with no time among CRIU's own is a container runtime's account of them.
    return best or min(candidates, key=lambda error: (error.kind is RuleKind.SYMPTOM, not error.entry.stamp))


def _helpers_output(log: ScannedLog, exit_line: int) -> Finding | None:
    """Of the raw lines that a helper program wrote before it exited, the first known one, or else the first."""
    above = map(log.finding, range(exit_line - 1, max(log.index.first, exit_line - _HELPER_LINES) - 1, -1))
    output = list(takewhile(lambda finding: finding.entry.message.strip() and not finding.entry.stamp, above))[::-1]
    return next((finding for finding in output if finding.kind is RuleKind.CAUSE), output[0] if output else None)


def _whole_message(log: ScannedLog, finding: Finding) -> Finding:
    """A file name with a newline in it, or a paste that was wrapped, splits a message over several lines."""
    if finding.rule:
        return finding
    pieces = [finding.entry.message]
    for _, entry in log.entries(finding.line + 1, finding.line + 3):
        if entry.stamp or entry.level or entry.actor:
            break
        pieces.append(entry.message)
        message = " ".join(pieces)
        if (rule := log.rules.trouble.first(message)) and not rule.search(entry.message):
            return Finding(finding.line, finding.entry._replace(message=message), rule)
    return finding
