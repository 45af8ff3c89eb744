"""Choosing the rule for a parsed line, and the part of the line that it is about."""

from logtui.logs.findings import Finding, classify
from logtui.logs.log_format import LogFormat
from logtui.logs.shapes import relayed
from logtui.rules.matching import RuleSet
from logtui.rules.rule import Rule, Situation
from logtui.text.parsed_line import ParsedLine
from logtui.text.stack_traces import PYTHON_HEADING
from logtui.text.structured_lines import StructuredLine


def classified(log_format: LogFormat, rules: RuleSet, line: int, entry: ParsedLine) -> Finding:
    """A parsed line with the rule that matches it or, if none does, that matches the line which it passes on."""
    if not (entry.level or log_format.may_be_trouble(entry)):
        return Finding(line, entry, None)
    if entry.fields:
        return classify(line, *_best_wording(rules, entry, entry.fields))
    rule, inner = rules.trouble.first(entry.message), relayed(entry)
    if inner is not entry and rule:
        entry = inner._replace(message=entry.message)
    elif inner is not entry:
        entry, rule = inner, rules.trouble.first(inner.message)
    return classify(line, entry, rule)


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
