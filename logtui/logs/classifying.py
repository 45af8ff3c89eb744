"""Turning a log's lines into findings: parsing each, and choosing its rule and the part that this is about."""

from typing import NamedTuple

from logtui.logs.findings import Finding, classify
from logtui.logs.keywords import lines_to_parse
from logtui.logs.log_format import LogFormat
from logtui.logs.shapes import relayed
from logtui.rules.matching import RuleSet
from logtui.rules.rule import Rule, Situation
from logtui.sources.encoding import decode
from logtui.support import limits
from logtui.text.line_index import LineIndex
from logtui.text.parsed_line import ParsedLine
from logtui.text.stack_traces import PYTHON_HEADING
from logtui.text.structured_lines import StructuredLine


class Classifier(NamedTuple):
    """A log's lines, with the format and the rules by which they are read."""

    lines: LineIndex
    format: LogFormat
    rules: RuleSet

    def parsed_line(self, line: int) -> ParsedLine:
        return self._parsed(self.lines.whole_line(line))

    def finding(self, line: int) -> Finding:
        return self.classified(line, self.parsed_line(line))

    def finding_in(self, line: int, text: bytes) -> Finding:
        """The same as `finding`, for a line whose displayed text is at hand."""
        return self.classified(line, self._parsed(decode(text)))

    def findings_in(self, text: bytes, first: int) -> list[Finding]:
        """A finding for each line of a text that holds a prefilter keyword."""
        return [self.finding_in(first + index, line) for index, line in lines_to_parse(text, self.format, self.rules)]

    def classified(self, line: int, entry: ParsedLine) -> Finding:
        """A parsed line with the rule that matches it or, if none does, that matches the line which it passes on."""
        if not (entry.level or self.format.may_be_trouble(entry)):
            return Finding(line, entry, None)
        if entry.fields:
            return classify(line, *_best_wording(self.rules, entry, entry.fields))
        rule, inner = self.rules.trouble.first(entry.message), relayed(entry)
        if inner is not entry and rule:
            entry = inner._replace(message=entry.message)
        elif inner is not entry:
            entry, rule = inner, self.rules.trouble.first(inner.message)
        return classify(line, entry, rule)

    def _parsed(self, text: str) -> ParsedLine:
        return self.format.parse(text) if len(text) <= limits.LINE_CHARACTERS else self.format.parse_long(text)


def _best_wording(rules: RuleSet, entry: ParsedLine, fields: StructuredLine) -> tuple[ParsedLine, Rule | None]:
    """A structured line with the part that a rule knows as its message, and that rule.

    The user's rules come first, and then those for the error, since the message often only announces that.
    """
    matched = [(text, rules.trouble.first(text)) for text in (entry.message, fields.error) if text]
    if rules.user_rules:
        wordings = ((text, rules.trouble.first(text)) for text in entry.wordings)
        if users := next((each for each in wordings if rules.is_users(each[1])), None):
            return entry._replace(message=users[0]), users[1]
    text, rule = next((each for each in reversed(matched) if each[1]), (entry.message, None))
    only_announces = rule is None or (text != fields.error and Finding(0, entry, rule).only_reports)
    if fields.trace and fields.exception and only_announces:
        is_python = PYTHON_HEADING in fields.trace
        text = fields.exception
        rule = rules.standing_for(Situation.PYTHON_EXCEPTION if is_python else Situation.JAVA_EXCEPTION)
    return entry._replace(message=text), rule
