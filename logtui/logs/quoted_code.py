"""The lines in which a log quotes a script. They may hold any words, and are never evidence."""

from bisect import bisect_left, bisect_right

from logtui.rules.rule import Rule
from logtui.support import limits


class QuotedCode:
    """The quoted scripts of one log, which begin and end where a rule with `quotes_until` says."""

    def __init__(self) -> None:
        self._firsts: list[int] = []
        self._lasts: list[int] = []
        self._open_rule: Rule | None = None
        """The rule that began the latest quotation, while its end has not been seen."""

    def __contains__(self, line: int) -> bool:
        position = bisect_right(self._firsts, line)
        return position > 0 and line <= self._lasts[position - 1]

    @property
    def is_open(self) -> bool:
        """Whether a script has begun, and its end has not been seen."""
        return self._open_rule is not None

    def first_between(self, first: int, last: int) -> range:
        """The lines of the first script that starts from line `first` to line `last`. Empty if none does."""
        position = bisect_left(self._firsts, first)
        if position == len(self._firsts) or self._firsts[position] > last:
            return range(first, first)
        return range(self._firsts[position], self._lasts[position] + 1)

    def see(self, line: int, message: str, rule: Rule | None) -> bool:
        """Take in the next line that the scan picked out, and say whether it is part of a quoted script."""
        if self._open_rule:
            is_end = any(pattern.search(message.strip()) for pattern in self._open_rule.quotes_until)
            if line <= self._lasts[-1] and not is_end:
                return True
            self._lasts[-1] = min(self._lasts[-1], line - 1)
            self._open_rule = None
        if rule and rule.quotes_until:
            self._firsts.append(line + 1)
            self._lasts.append(line + limits.QUOTED_CODE_LINES)
            self._open_rule = rule
        return False
