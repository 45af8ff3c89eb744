"""What became of the process behind each of a CRIU run's errors, as evidence of which error ended the run.

No list of harmless errors is complete, so each is judged by what its process did next. One that carried on with its
work survived the error. One that reported a consequence, or was reported dead, did not.
"""

import re
from collections.abc import Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, field
from enum import IntEnum
from typing import NamedTuple

from logtui.logs.findings import Finding
from logtui.logs.scanned_log import ScannedLog
from logtui.rules.rule import RuleKind
from logtui.text.parsed_line import ParsedLine

_DEATH = re.compile(r"(?:Task )?(\d+) (?:exited|killed by|terminated abnormally|trapped with|disappeared with)")
_ORDERLY_DEATH = re.compile(r" exited|killed by signal 9\b")
_HELPER_EXIT = re.compile(r"exited, status=\d+")
_CONTAINER_INIT_PID = "1"

_HELPER_OUTPUT_LINES = 5
"""How many lines above the report of a helper program's exit may be its output."""
_CONTINUATION_LINES = 3
"""How many lines below an error may be the rest of its message."""
_LOOK_AHEAD_LINES = 3000
"""How many lines after an error are read to see what its process did next."""
_CANDIDATES_AT_EACH_END = 40
"""How many errors are judged from the start of a log that has very many, and as many from its end."""
_WORK_LINES_TO_SURVIVE = 12
"""How many lines of work show that a process has plainly survived. A failing one may still log a few."""


class Fate(IntEnum):
    """What became of a process after an error, in rising order of evidence that the error was fatal."""

    SURVIVED = 0
    """It carried on with its work."""
    FALTERED = 1
    """It did only a little more work, or it carried on after an error that a rule knows as a cause."""
    WENT_SILENT = 2
    """It did no more work, or only a little after an error that a rule knows as a cause."""
    DIED_UNEXPLAINED = 3
    """It was reported dead, and no error explains that. The report itself is the suspect."""
    DIED = 4
    """It logged a consequence, stopped and was reported dead, or did not get past an error known as a cause."""

    @property
    def sign(self) -> str:
        """The name of its entry in the table of weights."""
        return f"process_{self.name.lower()}"


class ProcessLog(NamedTuple):
    """One of a run's logs, with the process that it belongs to."""

    log: ScannedLog
    pid: str
    """The pid of the task for which `--log-pid` wrote the log. It is empty for the main log."""


class Suspect(NamedTuple):
    """A line that may be why a run failed, with what became of the process that it concerns."""

    log: ScannedLog
    finding: Finding
    pid: str
    """The task's pid. It is empty for CRIU's main process."""
    fate: Fate


class _Death(NamedTuple):
    """A line that reports the death of a task."""

    log: ScannedLog
    finding: Finding
    pid: str
    """The dead task's pid, as that task itself would log it."""
    reporter_pid: str
    """The pid of the process that wrote the line. It is empty for the main process."""


@dataclass
class _Burst:
    """A series of errors from one process, with no work between them."""

    pid: str
    """The pid in its lines' pid column, which may be empty."""
    errors: list[Finding] = field(default_factory=list)
    work_lines_after: int = 0
    """How many lines of work followed the errors, counted up to `_WORK_LINES_TO_SURVIVE`."""


def find_suspects(logs: Sequence[ProcessLog]) -> list[Suspect]:
    """The possible causes in a run's logs: the errors of each log in order, and then the unexplained deaths."""
    findings = {log: log.collector.findings for log, _ in logs}
    deaths = list(_find_deaths(logs, findings))
    dead_pids = {death.pid for death in deaths}
    errors = [
        _judge(log, burst, burst.pid or log_pid, dead_pids)
        for log, log_pid in logs
        for burst in _find_bursts(log, findings[log])
    ]
    return [*errors, *_unexplained_deaths(deaths, errors, findings)]


def _find_deaths(logs: Sequence[ProcessLog], findings: Mapping[ScannedLog, Sequence[Finding]]) -> Iterator[_Death]:
    writers = {finding.entry.actor or log_pid for log, log_pid in logs for finding in findings[log]}
    for log, log_pid in logs:
        for finding in findings[log]:
            if pid := _dead_pid(finding):
                reporter_pid = finding.entry.actor or log_pid
                # The main process knows a container's first task by its pid outside, and that task calls itself 1.
                if not reporter_pid and pid not in writers and _CONTAINER_INIT_PID in writers:
                    pid = _CONTAINER_INIT_PID
                yield _Death(log, finding, pid, reporter_pid)


def _dead_pid(finding: Finding) -> str | None:
    """The pid of the task whose death the line reports, if it reports one."""
    match = _DEATH.match(finding.entry.message)
    return match[1] if match else None


def _unexplained_deaths(
    deaths: Sequence[_Death], errors: Sequence[Suspect], findings: Mapping[ScannedLog, Sequence[Finding]]
) -> list[Suspect]:
    """The deaths that nothing else explains: no error, no other task's death, and no failure of the run."""
    explained_pids = {error.pid for error in errors if error.fate > Fate.FALTERED}
    explained_pids |= {death.reporter_pid for death in deaths}
    return [
        Suspect(death.log, death.finding, death.pid, Fate.DIED_UNEXPLAINED)
        for death in deaths
        if death.pid not in explained_pids
        and not _follows_failure(death, findings[death.log])
        and not any(_explains(error, death) for error in errors)
    ]


def _follows_failure(death: _Death, findings: Sequence[Finding]) -> bool:
    """Whether the run had failed before the death. CRIU kills the tasks of a run that has failed."""
    return any(finding.line < death.finding.line and finding.rule and finding.rule.fatal for finding in findings)


def _explains(error: Suspect, death: _Death) -> bool:
    """Whether an error explains a death. A task exits only once it has said why, and CRIU then kills the rest."""
    if error.log is not death.log or error.finding.line > death.finding.line:
        return False
    report = death.finding.entry.message
    if " exited" in report and error.pid == death.pid:
        return error.fate >= Fate.FALTERED
    return bool(error.pid and _ORDERLY_DEATH.search(report)) and error.fate >= Fate.WENT_SILENT


def _is_candidate(finding: Finding) -> bool:
    """Whether a line is an error that may be a cause: not harmless, a known consequence, or the report of a death."""
    if finding.rule is None or finding.rule.vague:
        return finding.is_error and not _dead_pid(finding)
    return finding.kind in (RuleKind.CAUSE, RuleKind.SYMPTOM) and not _dead_pid(finding)


def _select_candidates(findings: Sequence[Finding]) -> list[Finding]:
    """The errors to judge. Of very many, they are those at each end and the first that rules know."""
    candidates = [finding for finding in findings if _is_candidate(finding)]
    if len(candidates) <= 2 * _CANDIDATES_AT_EACH_END:
        return candidates
    known = [finding for finding in candidates if finding.rule][:_CANDIDATES_AT_EACH_END]
    chosen = {*candidates[:_CANDIDATES_AT_EACH_END], *known, *candidates[-_CANDIDATES_AT_EACH_END:]}
    return sorted(chosen, key=lambda finding: finding.line)


def _find_bursts(log: ScannedLog, findings: Sequence[Finding]) -> Iterator[_Burst]:
    findings_by_line = {finding.line: finding for finding in findings}
    taken_lines: set[int] = set()
    for candidate in _select_candidates(findings):
        if candidate.line not in taken_lines:
            burst = _read_burst(log, candidate, findings_by_line)
            taken_lines.update(error.line for error in burst.errors)
            yield burst


def _read_burst(log: ScannedLog, first: Finding, findings_by_line: Mapping[int, Finding]) -> _Burst:
    """Read on from an error, to collect its process's next errors and count the work that follows them."""
    burst = _Burst(first.entry.actor, [first])
    last_line = first.line + _LOOK_AHEAD_LINES
    for line, text in log.index.between(first.line + 1, last_line):
        if burst.pid and f"{burst.pid}: " not in text:  # spares parsing the lines of other tasks
            continue
        entry = log.format.parse(text)
        finding = findings_by_line.get(line)
        if entry.actor == burst.pid and finding:
            if not burst.work_lines_after and finding.is_error:
                burst.errors.append(finding)
        # The main process waits for its tasks, so their work shows that it is still alive.
        elif burst.pid in ("", entry.actor) and _is_work(log, entry, finding):
            burst.work_lines_after += 1
            if burst.work_lines_after >= _WORK_LINES_TO_SURVIVE:
                return burst
    # A task may wait for a long time, but a dead one reports no fresh error.
    later = (finding for line, finding in findings_by_line.items() if line > last_line)
    if any(finding.entry.actor == burst.pid and _is_candidate(finding) for finding in later):
        burst.work_lines_after = _WORK_LINES_TO_SURVIVE
    return burst


def _is_work(log: ScannedLog, entry: ParsedLine, finding: Finding | None) -> bool:
    """Whether a line shows the run going on: a fresh error, or an ordinary line of CRIU's that is not clean-up."""
    if finding:
        return _is_candidate(finding)
    rule = log.rules.routine.first(entry.message)
    return bool(entry.stamp) and not (rule and rule.cleans_up)


def _judge(log: ScannedLog, burst: _Burst, pid: str, dead_pids: Set[str]) -> Suspect:
    """The suspect that stands for a burst: its root error, and the fate of its process."""
    finding = _root_error(log, burst)
    is_known_cause = finding.kind is RuleKind.CAUSE
    has_consequence = any(error.kind is RuleKind.CONSEQUENCE for error in burst.errors)
    has_stopped = not burst.work_lines_after
    if has_consequence or (has_stopped and pid in dead_pids):
        fate = Fate.DIED
    elif burst.work_lines_after >= _WORK_LINES_TO_SURVIVE:
        # A known cause stays suspect, since other tasks run on until the main process has killed them.
        fate = Fate.FALTERED if is_known_cause else Fate.SURVIVED
    elif is_known_cause:
        fate = Fate.DIED if has_stopped or not pid else Fate.WENT_SILENT
    else:
        fate = Fate.WENT_SILENT if has_stopped else Fate.FALTERED
    return Suspect(log, finding, pid, fate)


def _root_error(log: ScannedLog, burst: _Burst) -> Finding:
    """The error of a burst that says the most: the first that a rule knows well, or else the first.

    If the burst reports that a helper program failed, that program's own output may take its place.
    """
    errors = [_with_whole_message(log, error) for error in burst.errors if _is_candidate(error)]
    precise = next((error for error in errors if error.is_precise_cause), None)
    for error in errors:
        if _HELPER_EXIT.match(error.entry.message) and error.entry.stamp:
            output = _helper_output(log, error.line)
            if output and (output.kind is RuleKind.CAUSE or not precise):
                return output
    if precise:
        return precise
    # Symptoms come last. So do lines with no time, which are a container runtime's retelling of CRIU's own.
    return min(errors, key=lambda error: (error.kind is RuleKind.SYMPTOM, not error.entry.stamp))


def _helper_output(log: ScannedLog, exit_line: int) -> Finding | None:
    """The line to cite from the output of a helper program that failed: the first known cause, or else the first."""
    output: list[Finding] = []
    for line in reversed(range(max(log.index.first, exit_line - _HELPER_OUTPUT_LINES), exit_line)):
        finding = log.finding(line)
        if finding.entry.stamp or not finding.entry.message.strip():
            break
        output.insert(0, finding)
    causes = [finding for finding in output if finding.kind is RuleKind.CAUSE]
    return next(iter(causes or output), None)


def _with_whole_message(log: ScannedLog, finding: Finding) -> Finding:
    """An unknown error joined with the lines below it, if a rule knows the result. Otherwise, the error as it is.

    A file name with a newline in it, or a paste that was wrapped, splits a message over several lines.
    """
    if finding.rule:
        return finding
    pieces = [finding.entry.message]
    for _, entry in log.parsed_lines(finding.line + 1, finding.line + _CONTINUATION_LINES):
        if entry.stamp or entry.level or entry.actor:
            break
        pieces.append(entry.message)
        message = " ".join(pieces)
        rule = log.rules.trouble.first(message)
        if rule and not rule.search(entry.message):
            return Finding(finding.line, finding.entry._replace(message=message), rule)
    return finding
