"""The system for logs that no known system claims."""

from logtui.logs.found_log import FoundLog
from logtui.logs.log_format import PROSE
from logtui.systems.base import System
from logtui.systems.plain.format import JSON_LINES, LOGFMT, TEXT
from logtui.verdict.facts import JobFacts
from logtui.verdict.inputs import DiagnosisInput
from logtui.verdict.streams import facts_of_output, open_stderr_first


class Plain(System):
    """The fallback system, which takes any log: a program's own output, or that of a CI job."""

    name = "plain"
    formats = (PROSE, JSON_LINES, LOGFMT, TEXT)

    def owns(self, file: FoundLog) -> bool:
        return True

    def facts(self, inputs: DiagnosisInput) -> JobFacts:
        return facts_of_output(inputs, open_stderr_first(inputs))
