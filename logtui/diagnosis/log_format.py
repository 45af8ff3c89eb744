"""The grammar of one kind of log."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from typing import NamedTuple, Protocol

from logtui.diagnosis.findings import Collector
from logtui.text.parsed_line import ParsedLine
from logtui.text.timestamps import epoch_seconds


class FileSample(NamedTuple):
    """What a file is recognised by."""

    name: str
    """Its usual name."""
    raw: bytes
    text: str
    """Its start and end, free of escapes and margins."""


class RunSplitter(Protocol):
    """Finds where each log begins, in a text in which several of one format follow each other."""

    def is_in(self, sample: bytes) -> bool:
        """Whether the start of a file holds lines of the format. It is asked of every file, so it must be quick."""
        ...

    def may_hold_several(self, data: bytes) -> bool:
        """Whether a long file is worth splitting into lines and asking `later_starts` about."""
        ...

    def later_starts(self, lines: Sequence[str]) -> Iterator[int]:
        """The index of each line that begins a log, other than the first."""
        ...


class LogFormat(ABC):
    name: str
    rule_sets: tuple[str, ...]
    """The systems whose rules.toml apply, first match first."""
    needles: tuple[bytes, ...]
    """Only lines that hold one of these are parsed while reading. An empty needle is in every line."""
    ignores_case = False
    has_relative_clock = False
    """Whether its timestamps count seconds from the start of the log."""
    has_pid_column = False
    """Whether each line names the process that wrote it, so that a line with no pid is the main process's."""
    run_splitter: RunSplitter | None = None
    """For a format whose logs people paste one after another, with no titles."""
    is_shared = False
    """Whether one such log serves all the jobs at or below its folder."""
    collector: type[Collector] = Collector
    volatile: re.Pattern[str] | None = None
    """What differs between two runs that failed the same way, besides addresses and times."""

    @abstractmethod
    def recognises(self, sample: FileSample) -> bool: ...

    def is_named(self, name: str) -> bool:
        """Whether a file that no format recognises is one of these, going by its usual name."""
        return False

    def clues(self, sample: FileSample) -> tuple[str, ...]:
        """Random names in the file that other files of the same job have too."""
        return ()

    @abstractmethod
    def parse(self, line: str) -> ParsedLine: ...

    def may_be_trouble(self, entry: ParsedLine) -> bool:
        """Whether rules are to be tried on a line that does not call itself an error or a warning."""
        return True

    def seconds(self, stamp: str) -> float | None:
        return epoch_seconds(stamp)

    def hidden_stamp(self, raw: bytes) -> str:
        """A timestamp that the line carries inside an escape sequence."""
        return ""
