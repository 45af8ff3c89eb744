"""Cutting a paste into excerpts of logs, each with the prose above it."""

import io
from bisect import bisect_right
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice, pairwise
from typing import NamedTuple

from logtui.discovery.pastes import prose, titles
from logtui.discovery.pastes.blocks import PasteLine
from logtui.discovery.pastes.labels import Label, Passage
from logtui.discovery.pastes.mending import LogGatherer
from logtui.discovery.pastes.signs import SPLITTERS
from logtui.sources.encoding import decode
from logtui.support import limits
from logtui.support.errors import LogtuiError
from logtui.text.line_index import PastedLines
from logtui.text.line_prefix import LinePrefix

LEAD_IN_LINES = 30
"""How many lines of the prose above an excerpt are searched for its name and its id."""

_REMEDY = "split it or, if it is one log, give it a name that ends in .log"


class Openings(NamedTuple):
    """The numbers of the lines at which the prose above an excerpt may begin. Each is 0 if there is no such line."""

    post: int = 0
    heading: int = 0
    line_above: int = 0


@dataclass(frozen=True, eq=False)
class Excerpt:
    """Lines of one log that follow each other in a paste."""

    lines: PastedLines
    lead_in: Sequence[str]
    """The last lines of prose and titles between the excerpt before and this one. Empty if the two touch.

    A fence between them counts as an empty line.
    """
    section: int
    """The number of the line of the dated heading that it stands under, or 0."""
    openings: Openings
    is_titled: bool = False
    """Whether a title stands above it, and not just a sentence that may mention a name."""

    @property
    def line_above(self) -> str:
        return self.lead_in[-1] if self.lead_in else ""

    @property
    def numbers(self) -> range:
        """The numbers that its lines have in the file."""
        text, first_line, added_lines = self.lines
        return range(first_line, first_line + text.count(b"\n") - len(added_lines))

    def split_at(self, starts: Sequence[int]) -> Iterator["Excerpt"]:
        """The excerpt in parts that touch, of which all but the first start at these sorted indexes of its lines."""
        if not starts:
            yield self
            return
        text, first_line, added_lines = self.lines
        rows = io.BytesIO(text)
        for start, end in pairwise([0, *starts, text.count(b"\n")]):
            shift = bisect_right(added_lines, first_line + start)
            added = tuple(line - shift for line in added_lines[shift:] if line < first_line + end)
            part = PastedLines(
                b"".join(islice(rows, end - start)).rstrip(b"\n") + b"\n", first_line + start - shift, added
            )
            yield replace(self, lines=part, lead_in=(), is_titled=False) if start else replace(self, lines=part)


class Cutter:
    """One pass over a paste's passages, which gathers its excerpts and notes where its prose is."""

    def __init__(self, wrappers: LinePrefix) -> None:
        """`wrappers` is what a container or the like has put around every line of the paste."""
        self.excerpts: list[Excerpt] = []
        self.doubtful: list[Excerpt] = []
        """What is only set off like output, and may be a person's words."""
        self.prose_lines: list[int] = []
        self.links: dict[str, int] = {}
        """The number of the first line of prose that links to each job, by the job's id."""
        self._wrappers = wrappers
        self._log: LogGatherer | None = None
        """The excerpt that the pass is in, if it is in one."""
        self._lead_in: deque[str] = deque(maxlen=LEAD_IN_LINES)
        self._section = 0
        self._openings = Openings()
        self._is_titled = False
        self._grep_prefix = ""
        """The file that grep has named in front of the excerpt's lines, if it has."""

    def cut(self, passages: Iterable[Passage]) -> None:
        """Go through all passages. Raises `LogtuiError` as soon as the paste is over a limit."""
        for label, lines in passages:
            if label not in (Label.OUTPUT, Label.ASIDE):
                self._end_excerpt()
            match label:
                case Label.OUTPUT:
                    self._take_output(lines)
                case Label.QUOTED:
                    self.excerpts.append(self._amid_prose(lines))
                case Label.DOUBTFUL if len(self.doubtful) < limits.EXCERPTS:
                    self.doubtful.append(self._amid_prose(lines))
                case Label.ASIDE:
                    self.prose_lines += (line.number for line in lines)
                case Label.END:
                    self._lead_in.append("")
                case Label.PROSE | Label.HEADING | Label.TITLE:
                    for line in lines:
                        self._take_prose(line, label)
            if len(self.excerpts) > limits.EXCERPTS:
                raise LogtuiError(f"it has over {limits.EXCERPTS:,} excerpts of logs; {_REMEDY}")
            if len(self.prose_lines) > limits.PROSE_LINES:
                raise LogtuiError(f"it has over {limits.PROSE_LINES:,} lines of prose; {_REMEDY}")
        self._end_excerpt()

    def _take_output(self, lines: Sequence[PasteLine]) -> None:
        for line in lines:
            if (prefix := titles.grep_prefix(line.text)) and prefix != self._grep_prefix:
                self._end_excerpt()
                self._lead_in.append(prefix)
                self._grep_prefix, self._is_titled = prefix, True
            self._log = self._log or LogGatherer(line.number)
            self._log.add_line(line)

    def _take_prose(self, line: PasteLine, label: Label) -> None:
        text, number = line.text.strip(), line.number
        self.prose_lines.append(number)
        for job_id in prose.jobs_linked_in(text):
            self.links.setdefault(job_id, number)
        if prose.is_dated_heading(text):
            self._section = number
            self._lead_in.clear()
        post, heading, _ = self._openings
        starts_post = self._section == number or prose.is_speaker(text)
        self._openings = Openings(
            number if starts_post else post, number if label is Label.HEADING else heading, number
        )
        if self.excerpts and not any(self._lead_in) and titles.points_back(text) and _names_something(text):
            self.excerpts[-1] = replace(self.excerpts[-1], lead_in=[*self.excerpts[-1].lead_in, text])
        else:
            self._lead_in.append(text)
            self._is_titled = label is Label.TITLE or (label is Label.HEADING and titles.is_title(text))

    def _amid_prose(self, lines: Sequence[PasteLine]) -> Excerpt:
        """An excerpt that leaves the prose above it to the next."""
        log = LogGatherer(lines[0].number)
        for line in lines:
            log.add_line(line)
        nearest = self._lead_in[-1] if self._lead_in else ""
        is_about_it = self._openings.line_above < lines[0].number or prose.job_ids_in(nearest)
        return Excerpt(log.finish(), [nearest if is_about_it else ""], self._section, self._openings)

    def _end_excerpt(self) -> None:
        if self._log is None:
            return
        whole, lead_in = self._log.finish(), list(filter(None, self._lead_in)) or list(self._lead_in)
        excerpt = Excerpt(whole, lead_in, self._section, self._openings, self._is_titled)
        self.excerpts += excerpt.split_at([] if self._is_titled else _starts_by_format(whole.text, self._wrappers))
        self._lead_in.clear()
        self._log, self._is_titled, self._grep_prefix = None, False, ""


def _names_something(text: str) -> bool:
    return bool(titles.names_in(text) or prose.job_ids_in(text))


def _starts_by_format(text: bytes, wrappers: LinePrefix) -> list[int]:
    """The indexes of the lines at which another log begins with no title, where only a format can tell."""
    starts: list[int] = []
    for splitter in (each for each in SPLITTERS if each.is_in(text)):
        starts += splitter.later_starts(decode(wrappers.strip(line)) for line in io.BytesIO(text))
    return sorted(starts)
