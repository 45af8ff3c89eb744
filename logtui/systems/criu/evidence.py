"""The lines of a CRIU run that may say why it failed, as candidates for the ranking."""

from collections.abc import Iterator, Sequence
from functools import partial

from logtui.logs.findings import Finding
from logtui.logs.scanned_log import ScannedLog
from logtui.model import Quote
from logtui.rules.rule import RuleKind, Situation
from logtui.systems.criu.fates import Fate, Suspect
from logtui.systems.criu.loops import find_endless_loop
from logtui.verdict.explain import quote_chain
from logtui.verdict.ranking import Candidate, rule_signs


def find_candidates(log: ScannedLog, suspects: Sequence[Suspect], failure: Finding | None) -> Iterator[Candidate]:
    """The candidates of the run with this main log. `failure` is the line that says that it failed, if one does."""
    for position, suspect in enumerate(suspects):
        as_grave = sum(earlier.fate >= suspect.fate for earlier in suspects[:position])
        signs = {**rule_signs(suspect.finding), suspect.fate.sign: 1, "not_the_first": as_grave}
        yield Candidate(suspect.log, suspect.finding, signs, chain=partial(_consequences, suspect, suspects, log))
    if failure:
        yield _unexplained_failure(log, failure)
    elif loop := find_endless_loop(log):
        yield Candidate(log, loop, {"repeats_without_end": 1})


def shows_trouble(candidate: Candidate) -> bool:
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
