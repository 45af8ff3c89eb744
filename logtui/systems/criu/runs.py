"""The runs of CRIU in a job's files: which logs make up each run, how it ended, and why."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import takewhile

from logtui.logs.findings import Finding
from logtui.logs.log_format import ANY_SCHEDULER, LogFormat
from logtui.logs.scanned_log import ScannedLog
from logtui.model import Attempt, Cause, LineRef, LogRange, Outcome, Quote
from logtui.rules.rule import RuleKind, Situation
from logtui.systems.criu.fates import Fate, ProcessLog, Suspect, find_suspects
from logtui.systems.criu.format import is_criu_line, is_from_another_program
from logtui.systems.criu.loops import find_endless_loop
from logtui.systems.criu.runtimes import detect_runtime, is_runtime_message, quotes_first_error
from logtui.systems.plain.format import TextFormat
from logtui.verdict.explain import distinct_causes, quote_chain
from logtui.verdict.inputs import DiagnosisInput
from logtui.verdict.ranking import Candidate, rank, rule_signs
from logtui.verdict.segments import Segment

_SUCCESS = re.compile(r"(?:Restore|Dumping|Pre-dumping) finished successfully")
_ENDING = re.compile(_SUCCESS.pattern + "|ing FAILED")
_ENDING_LINES = 300
"""How far from the end of a log the line that reports success is looked for."""
_HEADER_CHARACTERS = 4096
_LOWEST_CERTAIN_PID = 100
"""The lowest number at the end of a log's name that is surely a pid, since no caller retries this often."""
_RUNNERS_UP = 5
"""How many other tasks' fatal errors are considered as causes in their own right."""
_APPENDED_BYTES = 256 << 10


class _AppendedFormat(TextFormat):
    """The lines that a job's script or its scheduler has appended to one of CRIU's logs."""

    rule_sets = ("criu", ANY_SCHEDULER, "plain")


_APPENDED = _AppendedFormat()


@dataclass(frozen=True)
class CriuRun:
    """One run of CRIU, to dump or to restore, and what its logs say about it."""

    log: ScannedLog
    """The main log."""
    number: int | None
    """The N of restore.log.N, or None if the log's name has no number."""
    outcome: Outcome = Outcome.UNKNOWN
    cause: Cause | None = None
    other_causes: tuple[Cause, ...] = ()
    """Further errors that were fatal to a task."""
    suspects: tuple[Cause, ...] = ()
    candidates: tuple[Candidate, ...] = ()
    """The lines from which `cause` was chosen, to be weighed against those of a job's other logs."""
    survived: frozenset[LineRef] = frozenset()
    """The errors that the run got past."""
    seconds: float | None = None
    """How long the run took, going by the log's last timestamp."""

    @property
    def version(self) -> str | None:
        return self._header_value(r"\) Version: (\S+)")

    @property
    def host(self) -> str | None:
        return self._header_value(r"\) Running on (\S+)")

    @property
    def checkpoint_id(self) -> str | None:
        """The id of the dump being restored, which all restores of it share. CRIU prints it from 4.1.1 on."""
        return self._header_value(r"Dump CRIU run id = (\S+)")

    @property
    def is_pre_dump(self) -> bool:
        """Whether the run is a pre-dump, which comes before the dump itself."""
        return "Pre-dumping " in self.log.file.sample.text or bool(re.search(r"pre.?dump", self.log.name))

    def as_attempt(self, number: int) -> Attempt:
        log = LogRange(self.log.name)
        return Attempt(number, self.outcome, log=log, seconds=self.seconds, machine=self.host or "", cause=self.cause)

    def _header_value(self, pattern: str) -> str | None:
        match = re.search(pattern, self.log.file.sample.text[:_HEADER_CHARACTERS])
        return match[1] if match else None


def find_runs(inputs: DiagnosisInput, format: LogFormat) -> list[CriuRun]:
    """The job's dumps or its restores: pre-dumps first, and otherwise in numeric order."""
    logs = _without_copies([log for log in inputs.logs(format) if "autosave" not in log.file.usual_name])
    # What a runtime quotes from a log is no further run, and stands in for the log only if that is missing.
    if any(log.file.sample.text and not is_quoted_by_runtime(log) for log in logs):
        logs = [log for log in logs if not is_quoted_by_runtime(log)]
    elif quotes := [log for log in logs if is_quoted_by_runtime(log)]:
        logs = quotes
    runs = [read_run(inputs, log, task_logs) for log, task_logs in _group_task_logs(logs).items()]
    return sorted(runs, key=lambda run: (not run.is_pre_dump, -1 if run.number is None else run.number))


def is_quoted_by_runtime(log: ScannedLog) -> bool:
    """Whether the file is a runtime's message with lines of CRIU's in it, and not the log that CRIU wrote."""
    return not log.format.is_named(log.file.usual_name) and is_runtime_message(log.file.sample.text)


def _without_copies(logs: Sequence[ScannedLog]) -> list[ScannedLog]:
    """The logs, with only the first of a log and its own compressed or downloaded copies."""
    unique = {}
    for log in reversed(logs):
        pasted_name = log.name if log.file.is_pasted else None
        unique[log.file.usual_name, log.file.sample.text, pasted_name] = log
    return list(reversed(unique.values()))


def _group_task_logs(logs: Sequence[ScannedLog]) -> dict[ScannedLog, list[ProcessLog]]:
    """Each main log, with those that `--log-pid` wrote for its tasks, as `restore.log.4301` is for `restore.log`."""
    task_logs: dict[ScannedLog, list[ProcessLog]] = {log: [] for log in logs}
    for log in logs:
        main_name, _, suffix = log.file.usual_name.rpartition(".")
        main = next((other for other in logs if other.file.usual_name == main_name), None)
        if suffix.isdecimal() and main in task_logs and _is_task_log(log, suffix, logs):
            task_logs[main].append(ProcessLog(log, pid=suffix))
            del task_logs[log]
    return task_logs


def _is_task_log(log: ScannedLog, suffix: str, logs: Sequence[ScannedLog]) -> bool:
    """Whether the number that ends a log's name is a task's pid, and not the number of an attempt."""
    if int(suffix) >= _LOWEST_CERTAIN_PID:
        return True
    text = log.file.sample.text
    if _ENDING.search(text) or "Reading image tree" in text:  # only a main log has these
        return False
    pid_mention = re.compile(rf"Forking task with {suffix} pid|virt {suffix}\b|\b{suffix} (?:exited|killed)")
    return any(pid_mention.search(other.file.sample.text) for other in logs)


def read_run(inputs: DiagnosisInput, log: ScannedLog, task_logs: Sequence[ProcessLog] = ()) -> CriuRun:
    """Diagnose the run that has this main log. The result is cached until a log grows or a file appears."""
    logs = [ProcessLog(log, pid=""), *task_logs]
    progress = [(each.name, each.index.indexed_bytes, each.last_scanned_line) for each, _ in logs]
    return inputs.cached(log, "run", (progress, len(inputs.files)), partial(_diagnose, logs, inputs))


def _fit_advice(option: str, inputs: DiagnosisInput, cause: Cause) -> Cause:
    """A cause whose advice calls for an option of CRIU's, with a sentence on how this job's user can set it."""
    return replace(cause, advice=f"{cause.advice} {detect_runtime(inputs.files).how_to_set(option)}".strip())


def _with_advice_for_runtime(candidate: Candidate, inputs: DiagnosisInput) -> Candidate:
    rule = candidate.finding.rule
    return replace(candidate, amend=partial(_fit_advice, rule.option, inputs)) if rule and rule.option else candidate


def _diagnose(logs: Sequence[ProcessLog], inputs: DiagnosisInput) -> CriuRun:
    """The run that has these logs, of which the first is the main one."""
    log = logs[0].log
    suffix = re.search(r"\.(\d{1,9})$", log.file.usual_name)
    run = partial(CriuRun, log, int(suffix[1]) if suffix else None, seconds=log.time_near(log.last_scanned_line))
    findings = log.collector.findings
    failure = next((finding for finding in reversed(findings) if finding.is_fatal), None) or _quoted_error(log)
    if _ends_in_success(log, failure):
        survived = frozenset(LineRef(log.name, finding.line) for finding in findings if finding.is_error)
        return run(outcome=Outcome.SUCCEEDED, survived=survived)

    suspects = find_suspects(logs)
    survived = frozenset(
        LineRef(suspect.log.name, suspect.finding.line) for suspect in suspects if suspect.fate is Fate.SURVIVED
    )
    candidates = [_with_advice_for_runtime(each, inputs) for each in _find_candidates(log, suspects, failure)]
    # Until the log says that the run failed, an error that its process outlived is not yet trouble.
    likely = candidates if failure else list(filter(_shows_trouble, candidates))
    ranking = rank(likely) if likely else rank(candidates, certainty=0)
    unknown = [each for each in findings if each.is_error and each.rule is None]
    if len(unknown) > 1 and ranking.finding in unknown and len(findings) > log.last_scanned_line - log.index.first:
        ranking = ranking.doubted("the log shows no work, so the run may have got past it")
    fatal_to_tasks = {suspect.finding for suspect in suspects if suspect.fate is Fate.DIED and suspect.pid}
    rivals = [each for each in likely if each.finding in fatal_to_tasks and each.finding is not ranking.finding]
    others = filter(None, (rank([rival]).cause for rival in rivals[:_RUNNERS_UP]))
    return run(
        outcome=Outcome.FAILED if failure else Outcome.UNKNOWN,
        cause=ranking.cause,
        other_causes=distinct_causes(others, ranking.cause),
        suspects=ranking.suspects,
        candidates=tuple(likely),
        survived=survived,
    )


def _quoted_error(log: ScannedLog) -> Finding | None:
    """The error that podman gives as the reason of a failure. It may be harmless, but shows that the run failed."""
    if not quotes_first_error(log.file.sample.text):
        return None
    return next((each for each in log.collector.findings if quotes_first_error(log.index.line(each.line))), None)


def _ends_in_success(log: ScannedLog, failure: Finding | None) -> bool:
    """Whether CRIU reports success near the end of the log, and no earlier than its last report of failure."""
    first_line = max(failure.line if failure else 0, log.last_scanned_line - _ENDING_LINES)
    ending = log.index.between(first_line, log.last_scanned_line)
    return any("finished successfully" in text and _SUCCESS.search(text) for _, text in ending)


def is_followed_by_other_output(run: CriuRun) -> bool:
    """Whether another program wrote the end of a log that is not CRIU's own file, as in a job's output."""
    log = run.log
    if log.format.is_named(log.file.usual_name) and not log.file.is_pasted:
        return False
    ending = [text for _, text in log.index.between(log.last_scanned_line - _ENDING_LINES, log.last_scanned_line)]
    return any(map(is_from_another_program, takewhile(lambda text: not _SUCCESS.search(text), reversed(ending))))


def appended_trouble(inputs: DiagnosisInput, log: ScannedLog) -> list[Segment]:
    """What other programs have written below CRIU's last line, read as their output, if it holds an error."""
    last = log.last_scanned_line
    lines = ((number, log.index.line(number)) for number in range(last, max(log.index.first, last - _ENDING_LINES), -1))
    appended = [number for number, _ in takewhile(lambda line: not is_criu_line(line[1]), lines)]
    if not appended or log.file.is_pasted or not log.format.seconds(log.parsed_line(appended[-1] - 1).stamp):
        return []
    output = Segment.of(log.read_as(_APPENDED, inputs.rulebook.rules_for(_APPENDED), _APPENDED_BYTES), appended[-1])
    return [output] if any(output.errors_upwards()) else []


def most_telling(runs: Sequence[CriuRun]) -> CriuRun | None:
    """The first of the runs whose cause is least vague. Later runs may only trip over what it left behind."""
    failures = [(run.cause.vagueness, position) for position, run in enumerate(runs) if run.cause]
    return runs[min(failures)[1]] if failures else None


def rival_causes(runs: Sequence[CriuRun], cause: Cause | None) -> tuple[Cause, ...]:
    """The distinct causes of the runs besides the given one, without those that explain nothing."""
    causes = (each for run in runs for each in (run.cause, *run.other_causes))
    return distinct_causes((each for each in causes if each and not each.is_unexplained), cause)


def version_facts(runs: Sequence[CriuRun]) -> dict[str, str]:
    """CRIU's version as an entry for `Job.facts`, from the last run that gives it."""
    for run in reversed(runs):
        if version := run.version:
            return {"CRIU": version}
    return {}


def _find_candidates(log: ScannedLog, suspects: Sequence[Suspect], failure: Finding | None) -> Iterator[Candidate]:
    """The candidates of the run with this main log. `failure` is the line that says that it failed, if one does."""
    for position, suspect in enumerate(suspects):
        as_grave = sum(earlier.fate >= suspect.fate for earlier in suspects[:position])
        signs = {**rule_signs(suspect.finding), suspect.fate.sign: 1, "not_the_first": as_grave}
        yield Candidate(suspect.log, suspect.finding, signs, chain=partial(_consequences, suspect, suspects, log))
    if failure:
        yield _unexplained_failure(log, failure)
    elif loop := find_endless_loop(log):
        yield Candidate(log, loop, {"repeats_without_end": 1})


def _shows_trouble(candidate: Candidate) -> bool:
    """Whether a candidate's process did not outlive it, so that it counts even if the log reports no failure."""
    return not any(candidate.signs.get(fate.sign) for fate in (Fate.SURVIVED, Fate.FALTERED))


def _consequences(suspect: Suspect, all_suspects: Sequence[Suspect], main_log: ScannedLog) -> list[Quote]:
    """The errors after a suspect, except those that may have ended other processes by themselves."""
    rivals = (rival for rival in all_suspects if rival.pid != suspect.pid and rival.fate > Fate.SURVIVED)
    rival_lines = {rival.finding.line for rival in rivals}
    later_errors = [
        finding
        for finding in suspect.log.collector.findings
        if finding.line > suspect.finding.line and finding.is_error and finding.line not in rival_lines
    ]
    chain = quote_chain(suspect.log, later_errors)
    if suspect.log is not main_log:
        effect_kinds = (RuleKind.SYMPTOM, RuleKind.CONSEQUENCE)
        chain += quote_chain(main_log, [each for each in main_log.collector.findings if each.kind in effect_kinds])
    return chain


def _unexplained_failure(log: ScannedLog, failure: Finding) -> Candidate:
    """The candidate for a failure that no line explains. It cites the first consequence, as nearest the cause."""
    first, *rest = [each for each in log.collector.findings if each.kind is RuleKind.CONSEQUENCE or each == failure]
    finding = first.with_rule(log.rules.standing_for(Situation.UNEXPLAINED))
    signs = {**rule_signs(finding), "reports_the_failure": 1}
    return Candidate(log, finding, signs, chain=partial(quote_chain, log, rest))
