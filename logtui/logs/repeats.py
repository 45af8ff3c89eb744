"""Getting through a flood of errors or warnings by parsing only one of the lines that differ in their digits alone."""

from collections.abc import Hashable
from functools import cached_property
from itertools import compress, islice, repeat
from operator import mul

from logtui.logs.classifying import Classifier
from logtui.logs.findings import Collector, Finding, RepeatedLines
from logtui.logs.keywords import lines_to_parse, users_rules_may_match
from logtui.sources.encoding import decode
from logtui.support.user_patterns import PatternError, TimedPattern
from logtui.text.literals import digit_bounds

_SHAPES_LEARNT_IN_A_BLOCK = 16
_MAX_SHAPES = 4096
_MAX_SHAPE_BYTES = 1000
_TO_PARSE, _DIGITS_MATTER, _NO_FINDING, _FIRST_EXAMPLE, _CODES = 0, 1, 2, 3, 256
"""Each line of a block gets a code of one byte. Those from `_FIRST_EXAMPLE` on stand for a finding."""
_AS_ZEROS = bytes.maketrans(b"123456789", b"0" * 9)


class Repeats:
    """What the lines of each shape in one log have turned out to be.

    A line's shape has a zero for each digit, unless a marker or a rule could then tell two of its lines apart, as one
    for "exit status 137" would.
    """

    def __init__(self, classifier: Classifier) -> None:
        self._classifier = classifier
        self._format = classifier.format
        self._rules = classifier.rules
        self._codes: dict[bytes, int] = {}
        """The code of each shape."""
        self._examples: dict[int, Finding] = {}
        self._codes_by_kind: dict[Hashable, int] = {}

    def take_out(self, text: bytes, first: int, collector: Collector) -> tuple[bytes, list[RepeatedLines]]:
        """The text with those lines left blank that need no parsing, and the repeats among them."""
        shapes, codes = self._shapes_and_codes(text, collector)
        examples = {code: example for code, example in self._examples.items() if code in codes}
        refused = {code for code, example in examples.items() if not collector.takes_repeats_of(example)}
        repeats = [RepeatedLines(examples[code], first, _flags(codes, {code})) for code in examples.keys() - refused]
        to_parse = _flags(codes, {_TO_PARSE, _DIGITS_MATTER, *refused})
        if 1 not in to_parse:
            return b"", repeats
        lines = text.split(b"\n")
        unknown = (shape for shape in compress(shapes, to_parse) if shape not in self._codes)
        for shape in islice(unknown, _SHAPES_LEARNT_IN_A_BLOCK):
            if len(shape) <= _MAX_SHAPE_BYTES:
                self._learn(shape, lines[shapes.index(shape)])
        return b"\n".join(map(mul, lines, to_parse)) + b"\n", repeats

    def _shapes_and_codes(self, text: bytes, collector: Collector) -> tuple[list[bytes], bytearray]:
        is_all_telling = users_rules_may_match(text, self._rules)  # they may name an id or a time
        text = text if is_all_telling else collector.without_ids(text)
        shapes = text.translate(_AS_ZEROS).split(b"\n")[:-1]
        codes = bytearray(map(self._codes.get, shapes, repeat(_TO_PARSE)))
        if _DIGITS_MATTER in codes:
            for index, line in compress(enumerate(text.split(b"\n")), _flags(codes, {_DIGITS_MATTER})):
                shape = shapes[index] = line if is_all_telling else collector.without_time(line)
                codes[index] = self._codes.get(shape, _TO_PARSE)
        return shapes, codes

    def _learn(self, shape: bytes, line: bytes) -> None:
        if len(self._codes) >= _MAX_SHAPES:
            self._codes.clear()
        finding = self._classifier.finding_in(0, line)
        if shape == shape.translate(_AS_ZEROS) and self._may_digits_matter(line, finding):
            self._codes[shape] = _DIGITS_MATTER
        elif finding.rule and finding.rule.quotes_until:
            self._codes[shape] = _TO_PARSE
        elif any(lines_to_parse(line + b"\n", self._format, self._rules)):
            self._codes[shape] = self._code_for(finding)
        else:
            self._codes[shape] = _NO_FINDING

    def _may_digits_matter(self, line: bytes, finding: Finding) -> bool:
        if b"\\u" in line:  # in JSON, these digits spell letters
            return True
        texts = {text.strip().translate(_AS_ZEROS) for text in (decode(line), *finding.entry.wordings)}
        try:
            return any(_span(may, text) != _span(must, text) for may, must in self._digit_bounds for text in texts)
        except PatternError:
            return True

    @cached_property
    def _digit_bounds(self) -> list[list[TimedPattern]]:
        """The `digit_bounds` of the scan's markers and patterns. Some are the user's, and so need a time limit."""
        rules = (*self._rules.trouble.rules, *self._rules.counting.rules)
        sources = (*self._format.markers, *(pattern.source for rule in rules for pattern in rule.match))
        return [[TimedPattern(bound, "") for bound in bounds] for bounds in filter(None, map(digit_bounds, sources))]

    def _code_for(self, finding: Finding) -> int:
        """The code that the findings with this one's level and rules share, while there are codes left."""
        counted = frozenset(rule for text in finding.entry.wordings for rule in self._rules.counting.all(text))
        kind = finding.entry.level, finding.rule, counted
        if kind not in self._codes_by_kind and (code := _FIRST_EXAMPLE + len(self._examples)) < _CODES:
            self._codes_by_kind[kind], self._examples[code] = code, finding
        return self._codes_by_kind.get(kind, _TO_PARSE)


def _span(pattern: TimedPattern, text: str) -> tuple[int, int] | None:
    return found.span() if (found := pattern.search(text)) else None


def _flags(codes: bytearray, wanted: set[int]) -> bytearray:
    """A 1 for each code that is wanted, and a 0 for any other."""
    table = bytearray(_CODES)
    for code in wanted:
        table[code] = 1
    return codes.translate(table)
