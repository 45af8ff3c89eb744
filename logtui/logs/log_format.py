"""The interface for one kind of log: how a file of that kind is recognised, and how its lines are parsed."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple, Protocol

from logtui.logs.findings import Collector, CollectorSetting, PlainCollector
from logtui.logs.trees import JobTree, TreePlace
from logtui.sources.file_reader import SAMPLE_BYTES
from logtui.support import limits
from logtui.support.formatting import shorten
from logtui.text.parsed_line import ParsedLine
from logtui.text.timestamps import epoch_seconds

ANY_SCHEDULER = "*"
"""What stands in `LogFormat.rule_sets` for the rules of every scheduler, so that a kill counts in any job's output."""


class FileSample(NamedTuple):
    """The name, start and end of a file, by which its format is recognised."""

    name: str
    """The file's usual name: in lower case, without its folder, and without what copying or compressing has added."""
    raw: bytes
    """The file's first bytes, escape sequences and all."""
    text: str
    """The file's start and end, without escape sequences or line prefixes such as those of `grep -n`."""

    @property
    def cut_lines(self) -> int:
        """How many lines of `text` may be only parts of lines, where the file's start and its end meet."""
        return 2 if len(self.raw) >= SAMPLE_BYTES else 0


class Description(NamedTuple):
    """What a format can say of an error without a rule. Either part may be empty."""

    detail: str = ""
    advice: str = ""


class PasteSplitter(Protocol):
    """A way to find where each log begins, in a text in which several of one format follow each other."""

    def is_in(self, sample: bytes) -> bool:
        """Whether the start of a file holds lines of the format. It is asked of every file, so it must be quick."""
        ...

    def may_hold_several(self, chunks: Iterator[bytes]) -> bool:
        """Whether a long file, in chunks of whole lines, is worth asking `later_starts` about."""
        ...

    def later_starts(self, lines: Iterable[str]) -> Iterator[int]:
        """The index of each line that begins a log, other than the first."""
        ...


class LogFormat(ABC):
    """One kind of log: how to recognise a file of it, which of its lines matter, and how to parse them.

    A format must set `name`, `rule_sets` and `markers`, and implement `recognises` and `parse`. The other
    hooks have defaults that suit most logs. They are used in this order:

    1. `recognises`, and failing that `is_named`, picks the format of a file. `clues` notes what ties it to other files.
    2. The scan calls `parse` on each line that holds a prefilter keyword, and tries the rules on its message.
    3. The `new_collector` is given each such line, and the system reports the facts that the collector has kept.

    One instance, listed in its system's `formats`, serves all files and threads, so it keeps no state about any file.
    """

    name: str
    """What reports call the format."""
    rule_sets: tuple[str, ...]
    """The names of the systems whose rules apply. The first rule that matches wins."""
    markers: tuple[str, ...]
    """The sources of the regular expressions by which `parse` finds errors and warnings, and the collector its lines.

    The prefilter's keywords are derived from these and from the rules. An empty one has every line parsed.
    """
    marks_all_trouble = False
    """Whether the program gives each kind of message the same level every time.

    If so, a built-in rule needs keywords only if one of its samples has no level, which keeps the scan quick.
    """
    is_structured = False
    """Whether most of its lines are JSON or logfmt, of which built-in rules see only the message and the error."""
    has_relative_clock = False
    """Whether timestamps count seconds from the start of the log. If so, override `seconds` too."""
    is_in_utc = False
    """Whether timestamps with no zone are known to be in UTC, and not in the local time of whatever wrote them."""
    boilerplate: re.Pattern[str] | None = None
    """What its messages repeat and a reader can do without. A pane drops that first from a line that is too long."""
    has_pid_column = False
    """Whether each line names the process that wrote it, so that a line with no pid is the main process's."""
    actors_are_subjects = False
    """Whether a line's `actor` is what the line is about, and not the process that wrote it."""
    lists_tasks = False
    """Whether it is the log of a run of tasks. If a task of another run wrote it, its own system diagnoses it."""
    message_start = ""
    """The source of a regular expression for how its lines start, and people's sentences do not.

    It tells the log from prose in a paste, and parts the lines that a web page has run together.
    """
    paste_splitter: PasteSplitter | None = None
    """How to tell the logs apart, for a format whose logs people paste one after another with no titles."""
    is_shared = False
    """Whether one such log serves all the jobs at or below its folder. They get it in `DiagnosisInput.shared`.

    A verdict does not wait for its scan, and has only what the collector's `see_text` has kept.
    """
    is_record = False
    """Whether it is a `RecordFormat`: a scheduler's record of its jobs' states, and not a log that a job wrote."""
    volatile: re.Pattern[str] | None = None
    """The text that differs between two runs that failed the same way, such as pids, besides addresses and times.

    It is masked when two logs are compared.
    """

    @property
    def leads_to_trees(self) -> bool:
        """Whether a log of this format may have `trees_beside` it."""
        return False

    @property
    def unknown_errors(self) -> str:
        """The NAME in the id `NAME.unknown-error`, which an error gets that matches no rule."""
        return self.rule_sets[0]

    @abstractmethod
    def recognises(self, sample: FileSample) -> bool:
        """Whether the file is of this format, going by its text.

        Formats are asked in the order of `Rulebook.formats`, and the first to say yes gets the file. This is asked of
        most files in a tree, so test for a plain substring before using a regular expression.
        """

    def is_named(self, name: str) -> bool:
        """Whether logs of this format have this usual name. It decides for a file that no format `recognises`."""
        return False

    def clues(self, sample: FileSample) -> tuple[str, ...]:
        """Strings in the file, such as random ids, that only the other files of the same job have too.

        They tie the excerpts in a thread, and are kept in `FoundLog.clues` for `System.split`, which sees no text.
        """
        return ()

    def place_of(self, path: Path, sample: FileSample) -> TreePlace | None:
        """What a file of any format is in a tree that this format's system keeps, if its path shows one."""
        return None

    def trees_beside(self, path: Path, clues: tuple[str, ...]) -> Iterable[JobTree]:
        """The trees of the tasks whose run wrote the log at this path, which has these `clues`."""
        return ()

    def other_stream(self, sample: FileSample) -> str:
        """The name of the file that this one gives as its job's standard error. Empty if it gives none."""
        return ""

    def writes(self, line: str) -> bool:
        """Whether a line of a thread is one of the system's own, though it has no `message_start`."""
        return False

    def job_id_in(self, sample: FileSample) -> str:
        """The id of the job that a piece of a paste is from, if its name or its text says."""
        return ""

    @abstractmethod
    def parse(self, line: str) -> ParsedLine:
        """Take a line apart into its message, level, timestamp and writer. Rules are matched against the message.

        It must accept any text, and go by that line alone: lines are parsed in any order, and more than once.
        """

    def parse_long(self, line: str) -> ParsedLine:
        """Parse a line that is too long to be shown whole. Few formats have a use for its middle."""
        return self.parse(shorten(line, limits.LINE_CHARACTERS))

    def new_collector(self, setting: CollectorSetting) -> Collector:
        """What gathers all that the diagnosis needs as one log is scanned."""
        return PlainCollector(setting)

    def collected_lines(self) -> Iterable[str]:
        """Further `markers`, for a collector that is imported only once a log needs it."""
        return ()

    def may_be_trouble(self, entry: ParsedLine) -> bool:
        """Whether rules are to be tried on a line that does not call itself an error or a warning.

        Such a line counts as an error if a rule matches it, unless the rule is a harmless one.
        """
        return True

    def describe(self, line: str) -> Description:
        """What the form of a line tells of its error. It is asked if no rule knows the line, or only a vague one."""
        return Description()

    def complete_stamp(self, stamp: str, sample: FileSample, modified: float) -> str:
        """A timestamp from `parse`, with the year if it lacks one. `modified` is when the file was last written."""
        return stamp

    def seconds(self, stamp: str) -> float | None:
        """A timestamp from `parse` or `hidden_stamp` as a number of seconds, or None if it is empty or invalid.

        The seconds count from the Unix epoch, unless the format `has_relative_clock`.
        """
        return epoch_seconds(stamp, is_utc=self.is_in_utc)

    def hidden_stamp(self, raw: bytes) -> str:
        """The timestamp that a line carries inside an escape sequence, which `parse` never sees. Empty if it has none.

        It is asked only of lines with no other timestamp, in files whose first bytes hold an escape sequence.
        """
        return ""


class _ProseFormat(LogFormat):
    """What people wrote around the logs in a thread. It can be read and searched, and none of it is trouble."""

    name = "prose"
    rule_sets = ("plain",)  # for a line that the user makes the cause
    markers = ()

    def recognises(self, sample: FileSample) -> bool:
        return False

    def parse(self, line: str) -> ParsedLine:
        return ParsedLine(line)

    def may_be_trouble(self, entry: ParsedLine) -> bool:
        return False


PROSE = _ProseFormat()
