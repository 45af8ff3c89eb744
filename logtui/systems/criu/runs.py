"""One run of CRIU: its log, the per-task logs of `--log-pid`, and how it ended."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from logtui.diagnosis.explain import distinct, explain, quotes
from logtui.diagnosis.findings import Finding
from logtui.diagnosis.inputs import DiagnosisInput
from logtui.diagnosis.log_format import LogFormat
from logtui.diagnosis.scanned_log import ScannedLog
from logtui.model import Cause, LineRef, Outcome, Quote
from logtui.patterns import lazy
from logtui.rules.rule import RuleKind
from logtui.systems.criu.loops import endless_loop
from logtui.systems.criu.suspects import Fate, Suspect, suspects

_SUCCESS = lazy(r"(?:Restore|Dumping|Pre-dumping) finished successfully")
_ENDING = lazy(_SUCCESS.pattern + "|ing FAILED")
_ENDING_LINES = 300
_FIRST_PID = 100
"""No caller retries this often, so a larger suffix is a pid."""


@dataclass(frozen=True)
class CriuRun:
    log: ScannedLog
    number: int | None
    """The N of restore.log.N."""
    tasks: tuple[ScannedLog, ...] = ()
    outcome: Outcome = Outcome.UNKNOWN
    cause: Cause | None = None
    other_causes: tuple[Cause, ...] = ()
    survived: frozenset[LineRef] = frozenset()
    seconds: float | None = None

    @property
    def version(self) -> str | None:
        return self._header(r"\) Version: (\S+)")

    @property
    def host(self) -> str | None:
        return self._header(r"\) Running on (\S+)")

    @property
    def checkpoint(self) -> str | None:
        """The same for all restores of one dump. CRIU prints it from 4.1.1 on."""
        return self._header(r"Dump CRIU run id = (\S+)")

    @property
    def is_preliminary(self) -> bool:
        """Whether it is a pre-dump, which comes before the dump."""
        sample = self.log.file.sample
        return "Pre-dumping " in sample.text or bool(re.search(r"pre.?dump", self.log.name))

    def _header(self, pattern: str) -> str | None:
        found = re.search(pattern, self.log.file.sample.text[:4096])
        return found[1] if found else None


def find_runs(inputs: DiagnosisInput, format: LogFormat) -> list[CriuRun]:
    """The runs of one kind, in numeric order."""
    logs = [log for log in inputs.logs(format) if "autosave" not in log.file.usual_name]
    # A log beside its own compressed or downloaded copy is one run.
    logs = list(
        {(d.file.usual_name, d.file.sample.text, d.file.is_pasted and d.name): d for d in reversed(logs)}.values()
    )[::-1]
    tasks: dict[ScannedLog, list[tuple[ScannedLog, str]]] = {log: [] for log in logs}
    for log in logs:
        base, _, pid = log.file.usual_name.rpartition(".")
        main = next((other for other in logs if other.file.usual_name == base), None)
        if pid.isdecimal() and main in tasks and _is_task_log(log, pid, logs):
            tasks[main].append((log, pid))
            del tasks[log]
    runs = [read_run(inputs, log, task_logs) for log, task_logs in tasks.items()]
    return sorted(runs, key=lambda run: (not run.is_preliminary, -1 if run.number is None else run.number))


def _is_task_log(log: ScannedLog, pid: str, logs: Sequence[ScannedLog]) -> bool:
    if int(pid) >= _FIRST_PID:
        return True
    text = log.file.sample.text
    is_mentioned = re.compile(rf"Forking task with {pid} pid|virt {pid}\b|\b{pid} (?:exited|killed)")
    is_whole_run = _ENDING.search(text) or "Reading image tree" in text
    return not is_whole_run and any(is_mentioned.search(other.file.sample.text) for other in logs)


def read_run(inputs: DiagnosisInput, log: ScannedLog, tasks: Sequence[tuple[ScannedLog, str]] = ()) -> CriuRun:
    logs = [(log, ""), *tasks]
    state = [(log.name, log.index.indexed, log.scanned) for log, _ in logs]
    match inputs.cache_for(log).get("run"):
        case (known_state, CriuRun() as run) if known_state == state:
            return run
    suffix = re.search(r"\.(\d{1,9})$", log.file.usual_name)
    run = CriuRun(log, int(suffix[1]) if suffix else None, tuple(log for log, _ in tasks))
    run = _diagnose(replace(run, seconds=log.time_near(log.scanned)), logs)
    inputs.cache_for(log)["run"] = state, run
    return run


def _diagnose(run: CriuRun, logs: Sequence[tuple[ScannedLog, str]]) -> CriuRun:
    log = run.log
    findings = log.collector.findings
    verdict = next((finding for finding in reversed(findings) if finding.rule and finding.rule.fatal), None)
    ending = log.index.between(max(verdict.line if verdict else 0, log.scanned - _ENDING_LINES), log.scanned)
    if any("finished successfully" in text and _SUCCESS.search(text) for _, text in ending):
        survived = frozenset(LineRef(log.name, finding.line) for finding in findings if finding.is_error)
        return replace(run, outcome=Outcome.SUCCEEDED, survived=survived)

    found = suspects(logs)
    survived = frozenset(LineRef(s.log.name, s.finding.line) for s in found if s.fate is Fate.SURVIVED)
    # Until the log says that the run failed, an error that its process outlived is not yet trouble.
    likely = [suspect for suspect in found if suspect.fate > (Fate.SURVIVED if verdict else Fate.UNCLEAR)]
    independent = [_explain(s, likely, log) for s in likely[1:6] if s.fate is Fate.FATAL and s.pid]
    cause = None
    if likely:
        cause = _explain(likely[0], likely, log)
    elif verdict:
        cause = _unexplained(log, findings, verdict)
    elif loop := endless_loop(log):
        cause = explain(log, loop)
    outcome = Outcome.FAILED if verdict else Outcome.UNKNOWN
    return replace(run, outcome=outcome, cause=cause, other_causes=distinct(independent, cause), survived=survived)


def _explain(suspect: Suspect, rivals: Sequence[Suspect], main: ScannedLog) -> Cause:
    def follows(finding: Finding) -> bool:
        is_rival = any(rival.finding.line == finding.line and rival.pid != suspect.pid for rival in rivals)
        return finding.is_error and not is_rival

    own = [f for f in suspect.log.collector.findings if f.line > suspect.finding.line and follows(f)]
    chain: list[Quote] = quotes(suspect.log, own)
    if suspect.log is not main:
        chain += quotes(
            main, [f for f in main.collector.findings if f.kind in (RuleKind.SYMPTOM, RuleKind.CONSEQUENCE)]
        )
    return explain(suspect.log, suspect.finding, chain)


def _unexplained(log: ScannedLog, findings: Sequence[Finding], verdict: Finding) -> Cause:
    """A failed run whose log holds consequences only. The first of them is the nearest to the truth."""
    first, *rest = [f for f in findings if f.kind is RuleKind.CONSEQUENCE or f is verdict]
    return explain(log, first._replace(rule=log.rules["criu.unexplained"]), quotes(log, rest))


def best_cause(runs: Sequence[CriuRun]) -> Cause | None:
    """Of several failed tries, the first whose log says why: later ones may only trip over what it left behind."""
    return min((run.cause for run in runs if run.cause), key=lambda cause: cause.vagueness, default=None)


def rival_causes(runs: Sequence[CriuRun], cause: Cause | None) -> tuple[Cause, ...]:
    causes = (other for run in runs for other in (run.cause, *run.other_causes) if other)
    return distinct((other for other in causes if other.id != "criu.unexplained"), cause)


def facts(runs: Sequence[CriuRun]) -> dict[str, str]:
    version = next(filter(None, (run.version for run in reversed(runs))), None)
    return {"CRIU": version} if version else {}
