"""The kinds of prefix that programs and people put in front of every line of a log, and how to tell and remove each."""

import json
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache, cached_property
from itertools import pairwise
from typing import Any

from logtui.text.control_characters import as_displayed

Matches = Sequence[re.Match[bytes]]

_INDENTED_SHARE = 0.95
"""The share of lines that must be indented for indentation to be a layer."""
_RISING_SHARE = 0.9
"""The share of leading numbers that must be larger than the one before for them to be line numbers."""
_RISING_SHARE_OF_MANY = 0.7
"""The lower share that is enough among at least `_MANY_NUMBERS`."""
_MANY_NUMBERS = 5
_LINES_PER_CLOCK = 3
"""Lines have a clock of their own if one in this many has. The rest may be those of a traceback."""

_TIME_OF_DAY = rb"\d\d:\d\d:\d\d(?:[.,]\d{1,9})?"
_ZONE = rb"(?:Z|[+-]\d\d:?\d\d)"
_LOCAL_TIME = rb"\d{4}-\d\d-\d\dT" + _TIME_OF_DAY
_TIME = rb"(?P<time>%b%b?)" % (_LOCAL_TIME, _ZONE)
_YEAR = b"12"
"""The digits with which a year starts."""
_GAP = rb"(?: |$)"
"""The one space before the line itself. Any more are the line's indentation, and an empty line may have lost it."""
_LEVEL = rb"[\[<]?(?i:trace|debug|info|notice|warn|warning|error|fatal|critical)[\]>: ]"
_WORD = rb"(?!%b)(?P<name>[^\s:*(]{1,512})" % _LEVEL
"""The name of a host or a stream, where a log's own lines would have their level."""

_CLOCK = re.compile(
    rb"""[ \t]*(?:(?:\[|\{?"?\w{1,9}"?[=:] ?"?)?\d{4}-\d\d-\d\d[T ]\d\d:\d\d|\(\d{2,9}\.\d{4,6}\))""",
)
"""A time at the start of a line: a date, bare or as a record's first field, or seconds in brackets."""
_CLOUDWATCH_KEYS = rb"events|timestamp|message|ingestionTime|logStreamName|eventId|next\w{0,8}Token"
_OWN_FIELD = re.compile(rb" {0,8}(?:%b|[|-] |\|$)" % _LEVEL)
"""What follows a time that a log wrote itself: a level, or a bar or a dash before the next field."""


class Layer:
    """One kind of prefix."""

    is_indentation = False

    def __init__(
        self,
        source: bytes,
        initials: bytes = b"",
        clue: bytes = b"",
        *,
        share: float = 0.5,
        confirm: Callable[[Matches], bool] | None = None,
        is_bare_time: bool = False,
    ) -> None:
        self.source = source
        """The regular expression, which never matches an LF. Its groups `time` and `writer` say when and who."""
        self.initials = initials
        """The bytes with which the prefix can start. Empty if it can start with any."""
        self.clue = clue
        """Text in every line that has the prefix. It and `initials` spare most logs the compiling of the pattern."""
        self.share = share
        """More than this share of a sample's lines must have the prefix."""
        self.confirm = confirm
        """A further test of those lines, for a prefix that a log's own lines may resemble."""
        self.is_bare_time = is_bare_time
        """Whether the prefix is only a time, which the log may have written itself."""

    @cached_property
    def pattern(self) -> re.Pattern[bytes]:
        return re.compile(self.source)

    def is_on_any(self, lines: Sequence[bytes]) -> bool:
        """Whether any of a few lines has the prefix."""
        return self.clue in b"".join(lines) and any(map(self.pattern.match, lines))

    def is_on_most(self, lines: Sequence[bytes]) -> bool:
        """Whether enough of the lines have the prefix, and it is no part of the log."""
        matches = list(filter(None, map(self.pattern.match, lines)))
        return len(matches) > len(lines) * self.share and (self.confirm is None or self.confirm(matches))

    def fitted_to(self, lines: Sequence[bytes]) -> "Layer | None":
        """The layer to remove from a log with these lines. None if they show that it is no prefix after all."""
        return self

    def strip(self, text: bytes) -> bytes:
        """The text without the prefix on the lines that have it. No line is added or lost."""
        return self._after_line_end.sub(b"\n", b"\n" + text)[1:]

    def stamp(self, line: bytes) -> bytes:
        """The time in a line's prefix. Empty if there is none."""
        match = self.pattern.match(line)
        return match.groupdict(b"").get("time", b"") if match else b""

    def writer(self, line: bytes) -> bytes:
        """The container that a line's prefix names. Empty if it names none."""
        match = self.pattern.match(line)
        return match.groupdict(b"").get("writer", b"") if match else b""

    @cached_property
    def _after_line_end(self) -> re.Pattern[bytes]:
        # A pattern that starts with a literal is sought much faster than one that starts with ^.
        return re.compile(rb"\n(?:%b)" % self.source, re.MULTILINE)


class _Indentation(Layer):
    """White space, as a chat or an editor adds it."""

    is_indentation = True

    def fitted_to(self, lines: Sequence[bytes]) -> Layer | None:
        """Only the indentation that nearly all lines share is a prefix. The rest is the log's own."""
        widths = [match.end() for match in map(self.pattern.match, lines) if match]
        is_shared = len(widths) >= len(lines) * _INDENTED_SHARE
        return _Indentation(rb"[ \t]{1,%d}" % min(widths)) if is_shared else None


class _LineNumbers(Layer):
    """The numbers of `grep -n` and `cat -n`."""

    def fitted_to(self, lines: Sequence[bytes]) -> Layer | None:
        matches = list(filter(None, map(self.pattern.match, lines)))
        return self if _are_line_numbers(matches) and not _are_first_column(matches, lines) else None


class _BytesLiteral(Layer):
    """A line that Python printed as `b'...'`."""

    def strip(self, text: bytes) -> bytes:
        return super().strip(re.sub(rb"""(?m)(?:\\n)?['"]$""", b"", text))


class _DockerJson(Layer):
    """A record of Docker's json-file driver, which holds the line as its `log`."""

    def strip(self, text: bytes) -> bytes:
        return as_displayed(b"\n".join(map(self._logged_line, text.split(b"\n"))))

    def stamp(self, line: bytes) -> bytes:
        return str(self._record(line).get("time", "")).encode()

    def _logged_line(self, line: bytes) -> bytes:
        logged = self._record(line).get("log")
        return logged.removesuffix("\n").replace("\n", " ").encode() if isinstance(logged, str) else line

    def _record(self, line: bytes) -> dict[str, Any]:
        """A line's fields. One that is no record, or is cut short, has none."""
        import orjson  # few logs are wrapped in JSON, and it brings a dozen modules

        try:
            record = orjson.loads(line)
        except orjson.JSONDecodeError:
            return {}
        return record if isinstance(record, dict) else {}


class _CloudWatchJson(Layer):
    """The JSON of `aws logs get-log-events`, which has each line as a `message` among lines of its own."""

    def fitted_to(self, lines: Sequence[bytes]) -> Layer | None:
        return self if b'"ingestionTime"' in b"".join(lines) else None

    def strip(self, text: bytes) -> bytes:
        """Its own lines are left empty, so that no number shifts."""
        return as_displayed(b"\n".join(map(self._logged_line, text.split(b"\n"))))

    def _logged_line(self, line: bytes) -> bytes:
        if found := re.fullmatch(rb' *"message": (".*"),?', line):
            with suppress(ValueError):
                return str(json.loads(found[1])).rstrip().replace("\n", " ").encode(errors="replace")
        return b"" if self.pattern.match(line) and not found else line


class _CloudWatchText(Layer):
    """A line of `aws logs get-log-events --output text`, which has a time at each end."""

    def strip(self, text: bytes) -> bytes:
        return super().strip(re.sub(rb"(?m)\t\d{13}$", b"", text))


class _Cri(Layer):
    """The prefix in the files of Kubernetes and podman, where a line may come in parts: any `P`, and then an `F`."""

    def strip(self, text: bytes) -> bytes:
        """The parts of a line are joined in the place of the last, and leave empty lines, so that no number shifts."""
        if b"out P" not in text and b"err P" not in text:
            return super().strip(text)
        lines = text.split(b"\n")
        parts_by_stream: dict[bytes, list[int]] = {}
        for index, line in enumerate(lines):
            if match := self.pattern.match(line):
                lines[index] = line[match.end() :]
                parts = parts_by_stream.setdefault(match["stream"], [])
                parts.append(index)
                if match["tag"] == b"F":
                    whole = b"".join(lines[part] for part in parts)
                    while parts:
                        lines[parts.pop()] = b""
                    lines[index] = whole
        return b"\n".join(lines)


def have_own_clock(lines: Sequence[bytes]) -> bool:
    """Whether many of the lines start with a time."""
    return sum(1 for line in lines if _CLOCK.match(line)) * _LINES_PER_CLOCK >= len(lines)


def _precede_a_clock(matches: Matches) -> bool:
    return have_own_clock([match.string[match.end() :] for match in matches])


def _names_repeat_before_a_clock(matches: Matches) -> bool:
    return _names_repeat(matches) and _precede_a_clock(matches)


def _precede_no_field(matches: Matches) -> bool:
    """Whether the times stand before whole lines, and are not the first of a log's own fields."""
    return not all(_OWN_FIELD.match(match.string, match.end()) for match in matches)


def _are_last_cells(matches: Matches) -> bool:
    """Whether the bars stand before whole lines, and are not the left edge of a box or of a table in the log."""
    return sum(match.string.rstrip().endswith(b"|") for match in matches) * 2 < len(matches)


def _names_repeat(matches: Matches) -> bool:
    """Whether the names are those of a few writers, unlike the first words of messages or the cells of a table."""
    return len({match["name"] for match in matches}) * 2 <= len(matches)


def _are_line_numbers(matches: Matches) -> bool:
    """Whether the numbers that start the lines keep rising. Pids, ranks, years and hours do not: they repeat."""
    if len(matches) == 1:
        # A lone number counts unless it seems to start a time or a date, or a space follows, as after a pid.
        rest_of_line = matches[0].string[matches[0].end() :]
        return not re.match(rb"\d\d[:-]| ", rest_of_line)
    numbers = [int(match[1]) for match in matches]
    rises = sum(1 for before, after in pairwise(numbers) if before < after)
    share = _RISING_SHARE_OF_MANY if len(numbers) >= _MANY_NUMBERS else _RISING_SHARE
    return rises >= (len(numbers) - 1) * share


def _are_first_column(matches: Matches, lines: Sequence[bytes]) -> bool:
    """Whether the numbers are the first column of a table, such as ids. Line numbers have no heading above them."""
    first = matches[0]
    delimiter = first[0].rstrip(b" ")[-1:]
    heading = re.compile(rb' *"?#? ?[A-Za-z]\w*(?: \w+){0,2}"? *' + re.escape(delimiter))
    return delimiter in b"|\t" and any(map(heading.match, lines[: lines.index(first.string)]))


def _journal(time: bytes, initials: bytes) -> Layer:
    """The layer for one of the journal's forms of time, which a host, unless that is left out, and a program follow."""
    return Layer(rb"%b (?:[^\s:]{1,100}\[\d{1,9}\]|%b [^\s:]{1,100}):%b" % (time, _WORD, _GAP), initials, b":")


WRAPPERS = (
    _DockerJson(rb'\{(?:"log": ?"|(?=.*"stream": ?"std(?:out|err)").*"log": ?")', b"{", b'"log"'),
    _Cri(rb"%b (?P<stream>stdout|stderr) (?P<tag>[FP])%b" % (_TIME, _GAP), _YEAR, b" std"),
    # GitLab: the stream's number, O or E, and a + if the line goes on from the last.
    Layer(rb"%b [0-9a-f]{2}[OE](?:[ +]|$)" % _TIME, _YEAR, b"Z "),
    # journalctl -o short and short-precise; short-iso and short-iso-precise; short-full; short-monotonic.
    _journal(rb"(?P<time>[A-Z][a-z]{2} [ \d]\d %b)" % _TIME_OF_DAY, b"JFMASOND"),
    _journal(rb"(?P<time>%b[+-]\d\d:?\d\d)" % _LOCAL_TIME, _YEAR),
    _journal(rb"[A-Z][a-z]{2} (?P<time>\d{4}-\d\d-\d\d %b) [\w+-]{1,6}" % _TIME_OF_DAY, b"MTWFS"),
    _journal(rb"\[ {0,4}(?P<time>\d{1,10}\.\d{6})\]", b"["),
    # aws logs tail: a time whose last three digits CloudWatch does not keep, and the stream.
    Layer(rb"(?P<time>%b(?<=\.\d{3}000)\+00:00) %b%b" % (_LOCAL_TIME, _WORD, _GAP), _YEAR, b"000+00:00 "),
    # The same with a time of any precision, which is plain only before lines with their own.
    Layer(
        rb"(?P<time>%b\+00:00) %b%b" % (_LOCAL_TIME, _WORD, _GAP),
        _YEAR,
        b"+00:00 ",
        confirm=_names_repeat_before_a_clock,
    ),
    _CloudWatchJson(rb' {0,16}(?:[\[\]{}],?$|"(?:%b)": )' % _CLOUDWATCH_KEYS, b" ", share=0.8),
    _CloudWatchText(rb"EVENTS\t(?:\d{20,80}\t)?\d{13}\t(?:[\w-]{1,200}/[\w/-]{1,300}\t)?", b"E", b"EVENTS\t"),
    # kubectl logs --prefix
    Layer(rb"\[pod/(?P<writer>[\w.-]{1,253}/[\w.-]{0,63})\]%b" % _GAP, b"[", b"[pod/"),
    # docker compose
    Layer(
        rb"(?!%b)(?P<writer>(?P<name>[A-Za-z][\w.-]{0,127})) {1,128}\|%b" % (_LEVEL, _GAP),
        clue=b" |",
        confirm=_names_repeat,
    ),
    # gh run view --log: the job and the step.
    Layer(rb"[^\t\n]{1,256}\t[^\t\n]{1,512}\t", clue=b"\t", confirm=_precede_a_clock),
    Layer(rb" {0,8}\[(?:OUT|ERR|STDOUT|STDERR|stdout|stderr)\]%b" % _GAP, b" [", b"]"),
    # GitHub Actions, docker logs -t and kubectl logs --timestamps, whose times are finer than a program's own.
    Layer(rb"(?P<time>%b(?<=\d{7})%b)%b" % (_LOCAL_TIME, _ZONE, _GAP), _YEAR, is_bare_time=True),
    # aws logs tail --format short, and any other such time.
    Layer(_TIME + _GAP, _YEAR, confirm=_precede_no_field, is_bare_time=True),
    # Jenkins' timestamper, which leaves the lines of the pipeline itself alone, and other CI services' downloads.
    Layer(rb"\[(?P<time>%bZ)\]%b" % (_LOCAL_TIME, _GAP), b"[", b"Z]", share=0.2, is_bare_time=True),
    # crun on a terminal.
    Layer(rb"(?P<time>%b(?<=\.\d{6})Z):%b" % (_LOCAL_TIME, _GAP), _YEAR, b"Z:", is_bare_time=True),
    # Any other date and time, as `ts` writes them, before lines with their own.
    Layer(
        rb"\[?(?P<time>\d{4}-\d\d-\d\d[T ]%b%b?)\]?%b" % (_TIME_OF_DAY, _ZONE, _GAP),
        b"[" + _YEAR,
        confirm=_precede_a_clock,
        is_bare_time=True,
    ),
    # The time of day, as on Jenkins' console.
    Layer(rb"\[?(?P<time>%b)\]?%b" % (_TIME_OF_DAY, _GAP), b"[012", confirm=_precede_no_field, is_bare_time=True),
)
"""What the programs that collect or relay a log put around its lines. Each comes before those that match its start."""

_QUOTE = Layer(rb"[ \t]{0,8}>(?: ?>){0,8} ?", b" \t>", b">")
_WEB_TABLE = Layer(rb"(?: |\xc2\xa0){1,2}\|%b" % _GAP, b" \xc2", b"|", confirm=_are_last_cells)
"""The empty first cell of each row, where a web page shows a log as a table and the copy was pasted as Markdown."""
_BYTES_LITERAL = _BytesLiteral(rb"""b['"]""", b"b")
LINE_NUMBER = _LineNumbers(rb"(?!\d{4}-\d\d-\d\d[T ]) {0,9}(\d{1,10})(?:[:-]|\t| ?\| ?)", b" 0123456789")
_INDENTATION = _Indentation(rb"[ \t]{1,32}", b" \t")


@cache
def all_layers(extensions: tuple[str, ...]) -> tuple[Layer, ...]:
    """The wrappers, and what chats, editors and grep add, in the order in which they are tried.

    `extensions` are those of logs whose names grep may print, besides the usual ones.
    """
    endings = "|".join([r"log(?:\.\d{1,8})?", "out", "err", "txt", *extensions])
    file_name = Layer(rf"[^\s:]{{0,200}}\.(?:{endings})[:-](?=\S| {{2}})".encode())
    return _QUOTE, _WEB_TABLE, *WRAPPERS, file_name, _BYTES_LITERAL, LINE_NUMBER, _INDENTATION
