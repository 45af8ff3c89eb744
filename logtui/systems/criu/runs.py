"""One run of CRIU: its log, the per-task logs of `--log-pid`, and how it ended."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from logtui.model import Cause, Outcome, Place, Quote
from logtui.patterns import lazy
from logtui.systems.criu.reasoning import Fate, Suspect, endless_loop, suspects
from logtui.systems.document import Document
from logtui.systems.explain import distinct, explain, quotes
from logtui.systems.format import Finding, Format
from logtui.systems.rules import Kind
from logtui.systems.system import Case

_SUCCESS = lazy(r"(?:Restore|Dumping|Pre-dumping) finished successfully")
_ENDING = lazy(_SUCCESS.pattern + "|ing FAILED")
_ENDING_LINES = 300
_FIRST_PID = 100
"""No caller retries this often, so a larger suffix is a pid."""


@dataclass(frozen=True)
class Run:
    document: Document
    number: int | None
    """The N of restore.log.N."""
    tasks: tuple[Document, ...] = ()
    outcome: Outcome = Outcome.UNKNOWN
    cause: Cause | None = None
    other_causes: tuple[Cause, ...] = ()
    survived: frozenset[Place] = frozenset()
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
        sample = self.document.file.sample
        return "Pre-dumping " in sample.text or bool(re.search(r"pre.?dump", self.document.name))

    def _header(self, pattern: str) -> str | None:
        found = re.search(pattern, self.document.file.sample.text[:4096])
        return found[1] if found else None


def find_runs(case: Case, format: Format) -> list[Run]:
    """The runs of one kind, in numeric order."""
    documents = [document for document in case.documents(format) if "autosave" not in document.file.usual_name]
    # A log beside its own compressed or downloaded copy is one run.
    documents = list(
        {(d.file.usual_name, d.file.sample.text, d.file.is_pasted and d.name): d for d in reversed(documents)}.values()
    )[::-1]
    tasks: dict[Document, list[tuple[Document, str]]] = {document: [] for document in documents}
    for document in documents:
        base, _, pid = document.file.usual_name.rpartition(".")
        main = next((other for other in documents if other.file.usual_name == base), None)
        if pid.isdecimal() and main in tasks and _is_task_log(document, pid, documents):
            tasks[main].append((document, pid))
            del tasks[document]
    runs = [read_run(case, document, logs) for document, logs in tasks.items()]
    return sorted(runs, key=lambda run: (not run.is_preliminary, -1 if run.number is None else run.number))


def _is_task_log(document: Document, pid: str, documents: Sequence[Document]) -> bool:
    if int(pid) >= _FIRST_PID:
        return True
    text = document.file.sample.text
    is_mentioned = re.compile(rf"Forking task with {pid} pid|virt {pid}\b|\b{pid} (?:exited|killed)")
    is_whole_run = _ENDING.search(text) or "Reading image tree" in text
    return not is_whole_run and any(is_mentioned.search(other.file.sample.text) for other in documents)


def read_run(case: Case, document: Document, tasks: Sequence[tuple[Document, str]] = ()) -> Run:
    logs = [(document, ""), *tasks]
    state = [(log.name, log.log.indexed, log.scanned) for log, _ in logs]
    match case.memory[document].get("run"):
        case (known_state, Run() as run) if known_state == state:
            return run
    suffix = re.search(r"\.(\d{1,9})$", document.file.usual_name)
    run = Run(document, int(suffix[1]) if suffix else None, tuple(log for log, _ in tasks))
    run = _diagnose(replace(run, seconds=document.time_near(document.scanned)), logs)
    case.memory[document]["run"] = state, run
    return run


def _diagnose(run: Run, logs: Sequence[tuple[Document, str]]) -> Run:
    document = run.document
    findings = document.digest.findings
    verdict = next((finding for finding in reversed(findings) if finding.rule and finding.rule.fatal), None)
    ending = document.log.between(
        max(verdict.line if verdict else 0, document.scanned - _ENDING_LINES), document.scanned
    )
    if any("finished successfully" in text and _SUCCESS.search(text) for _, text in ending):
        survived = frozenset(Place(document.name, finding.line) for finding in findings if finding.is_error)
        return replace(run, outcome=Outcome.SUCCEEDED, survived=survived)

    found = suspects(logs)
    survived = frozenset(Place(s.document.name, s.finding.line) for s in found if s.fate is Fate.SURVIVED)
    # Until the log says that the run failed, an error that its process outlived is not yet trouble.
    likely = [suspect for suspect in found if suspect.fate > (Fate.SURVIVED if verdict else Fate.UNCLEAR)]
    independent = [_explain(s, likely, document) for s in likely[1:6] if s.fate is Fate.FATAL and s.pid]
    cause = None
    if likely:
        cause = _explain(likely[0], likely, document)
    elif verdict:
        cause = _unexplained(document, findings, verdict)
    elif loop := endless_loop(document):
        cause = explain(document, loop)
    outcome = Outcome.FAILED if verdict else Outcome.UNKNOWN
    return replace(run, outcome=outcome, cause=cause, other_causes=distinct(independent, cause), survived=survived)


def _explain(suspect: Suspect, rivals: Sequence[Suspect], main: Document) -> Cause:
    def follows(finding: Finding) -> bool:
        is_rival = any(rival.finding.line == finding.line and rival.pid != suspect.pid for rival in rivals)
        return finding.is_error and not is_rival

    own = [f for f in suspect.document.digest.findings if f.line > suspect.finding.line and follows(f)]
    chain: list[Quote] = quotes(suspect.document, own)
    if suspect.document is not main:
        chain += quotes(main, [f for f in main.digest.findings if f.kind in (Kind.SYMPTOM, Kind.CONSEQUENCE)])
    return explain(suspect.document, suspect.finding, chain)


def _unexplained(document: Document, findings: Sequence[Finding], verdict: Finding) -> Cause:
    """A failed run whose log holds consequences only. The first of them is the nearest to the truth."""
    first, *rest = [f for f in findings if f.kind is Kind.CONSEQUENCE or f is verdict]
    return explain(document, first._replace(rule=document.rules["criu.unexplained"]), quotes(document, rest))


def best_cause(runs: Sequence[Run]) -> Cause | None:
    """Of several failed tries, the first whose log says why: later ones may only trip over what it left behind."""
    return min((run.cause for run in runs if run.cause), key=lambda cause: cause.vagueness, default=None)


def rival_causes(runs: Sequence[Run], cause: Cause | None) -> tuple[Cause, ...]:
    causes = (other for run in runs for other in (run.cause, *run.other_causes) if other)
    return distinct((other for other in causes if other.id != "criu.unexplained"), cause)
