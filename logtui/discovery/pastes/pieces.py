"""Cutting a paste into pieces of logs, each with the prose and the titles above it."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

from logtui.discovery.pastes import prose, titles
from logtui.discovery.pastes.lines import PasteLine, without_blank_ends
from logtui.systems.registry import FORMATS

_CUT = re.compile(r"[\[(]?(?:\.{3,}|…)[\])]?")
"""What people put in the place of the lines that they leave out."""
SPLITTERS = list(dict.fromkeys(format.paste_splitter for format in FORMATS if format.paste_splitter))


class Piece(NamedTuple):
    """Lines of one log that follow each other in a paste."""

    lines: Sequence[PasteLine]
    lead_in: Sequence[str]
    """The lines of prose and the titles between the piece before and this one."""
    is_titled: bool
    """Whether a title stands above it, and not just a sentence that may mention a name."""
    is_fenced: bool

    @property
    def line_above(self) -> str:
        """The last line of `lead_in`. Empty if it has none."""
        return self.lead_in[-1] if self.lead_in else ""


def pieces_of(lines: Sequence[PasteLine], *, is_thread: bool) -> Iterator[Piece]:
    """The pieces of a paste. Only in a thread is a line taken for prose because of its words."""
    for piece in _Cutter(lines, is_thread=is_thread).cut():
        # Without a title, only a format can tell where one of its logs ends and the next begins.
        texts = [] if piece.is_titled else [line.text for line in piece.lines]
        starts = sorted({start for splitter in SPLITTERS for start in splitter.later_starts(texts)})
        for start, end in pairwise([0, *starts, len(piece.lines)]):
            if part := without_blank_ends(piece.lines[start:end]):
                yield piece._replace(lines=part, lead_in=() if start else piece.lead_in)


class _Cutter:
    """One pass over a paste, by paragraphs. In doubt, a line that touches a program's output is the program's."""

    def __init__(self, lines: Sequence[PasteLine], *, is_thread: bool) -> None:
        self._all_lines = lines
        self._is_thread = is_thread
        self._has_fences = any(line.fence for line in lines)
        self._speakers = prose.speaker_lines(lines) if is_thread else set()
        self._pieces: list[Piece] = []
        self._lines: list[PasteLine] = []
        self._lead_in: list[str] = []
        self._is_titled = False
        self._open_fence = ""
        """The mark that opened the block of code that the pass is in, if it is in one."""
        self._grep_prefix = ""
        """The file that grep has named in front of the piece's lines, if it has."""
        self._is_announced = False
        """Whether the latest line was prose that ended with a colon, and so promised a log."""
        self._timed_line: PasteLine | None = None
        """The piece's latest line that has a time, if that is from a log in which every line has one."""

    def cut(self) -> list[Piece]:
        for paragraph in _paragraphs(self._all_lines):
            if paragraph[0].fence:
                for line in paragraph:
                    self._take_fence(line)
            elif paragraph[0].words and not all(map(_is_cut, paragraph)):
                self._take_paragraph(paragraph)
            elif self._lines:  # a gap inside a log stays in it
                self._lines += paragraph
        self._end_piece()
        return self._pieces

    def _take_fence(self, line: PasteLine) -> None:
        if self._open_fence and not line.fence.startswith(self._open_fence):
            self._lines.append(line)
            return
        if not self._open_fence and titles.is_title(line):  # Jira puts a title into the fence
            self._take_title(line)
        self._end_piece()
        self._open_fence = "" if self._open_fence else line.fence

    def _take_paragraph(self, paragraph: Sequence[PasteLine]) -> None:
        is_prose = self._starts_with_prose(paragraph)
        if self._is_thread and (self._timed_line or paragraph[0].is_from_timed_log):
            self._end_piece()  # what follows may be another job's
        for index, line in enumerate(paragraph):
            if line.is_stamped:
                is_prose = False
            elif self._is_title(line, is_amid_output=bool(index) and not is_prose):
                self._take_title(line)
                is_prose = False
                continue
            elif index and self._is_thread and not self._open_fence:
                is_prose = self._goes_on_as_prose(line) if is_prose else self._interrupts_log(line)
            if is_prose:
                self._take_prose(line)
            else:
                self._take_log_line(line)

    def _is_title(self, line: PasteLine, *, is_amid_output: bool) -> bool:
        return titles.is_title(line) or (self._is_thread and titles.is_bare_name(line, is_amid_output=is_amid_output))

    def _starts_with_prose(self, paragraph: Sequence[PasteLine]) -> bool:
        first = paragraph[0]
        if self._open_fence or first.is_stamped:
            return False
        is_left_outside_fences = self._has_fences and not any(line.is_stamped for line in paragraph)
        is_in_titled_output = self._is_titled and not self._timed_line
        if not self._is_thread:
            return is_left_outside_fences and not is_in_titled_output
        if self._is_surely_prose(first) or prose.is_label(first):
            return True
        if self._is_promised_log(paragraph):
            return False
        if is_in_titled_output and not prose.is_personal(first):
            return False
        if prose.looks_like_output(first):
            return is_left_outside_fences
        may_continue_output = self._lines and not (self._timed_line or self._has_fences)
        return _reads_like_prose(paragraph) if may_continue_output else True

    def _is_promised_log(self, paragraph: Sequence[PasteLine]) -> bool:
        """Whether the prose above has announced this paragraph. Someone who uses fences would have put it in one."""
        return self._is_announced and not self._has_fences and not all(map(prose.is_sentence, paragraph))

    def _goes_on_as_prose(self, line: PasteLine) -> bool:
        """Whether a line that has no time is prose too, like the one above it."""
        if self._is_surely_prose(line) or prose.is_personal(line) or self._has_fences:
            return True
        return not (self._is_announced or prose.looks_like_output(line))

    def _interrupts_log(self, line: PasteLine) -> bool:
        """Whether a line that has no time is prose, though the one above it is a log's."""
        if self._is_surely_prose(line) or prose.is_label(line):
            return True
        if self._timed_line is None or _is_cut(line):
            return False
        if prose.is_personal(line):
            return True
        may_continue_error = any(word in self._timed_line.text for word in ("rror", "ailed"))
        return not (may_continue_error or prose.looks_like_output(line))

    def _is_surely_prose(self, line: PasteLine) -> bool:
        return line.number in self._speakers or prose.ends_a_log(line)

    def _take_title(self, line: PasteLine) -> None:
        self._take_prose(line)
        self._is_titled = bool(self._lead_in)

    def _take_prose(self, line: PasteLine) -> None:
        self._end_piece()
        names_speaker = line.number in self._speakers or prose.is_label(line)
        self._is_announced = line.words.endswith(":") and not names_speaker
        if self._pieces and not self._lead_in and titles.points_back(line):
            above = self._pieces[-1]
            self._pieces[-1] = above._replace(lead_in=[*above.lead_in, line.words])
        else:
            self._lead_in.append(line.words)

    def _take_log_line(self, line: PasteLine) -> None:
        if (prefix := titles.grep_prefix(line)) and prefix != self._grep_prefix:
            self._end_piece()
            self._lead_in.append(prefix)
            self._grep_prefix, self._is_titled = prefix, True
        self._lines.append(line)
        self._is_announced = False
        if line.is_stamped:
            self._timed_line = line if line.is_from_timed_log else None

    def _end_piece(self) -> None:
        """Keep the lines so far as a piece. If there are none, what stands above them goes to the next."""
        if self._lines:
            self._pieces.append(Piece(self._lines, self._lead_in, self._is_titled, bool(self._open_fence)))
            self._lead_in, self._is_titled, self._grep_prefix = [], False, ""
        self._lines, self._timed_line = [], None


def _paragraphs(lines: Sequence[PasteLine]) -> Iterator[list[PasteLine]]:
    """Each run of fences, of blank lines, and of other lines."""
    return (list(group) for _, group in groupby(lines, lambda line: (bool(line.fence), bool(line.words))))


def _reads_like_prose(paragraph: Sequence[PasteLine]) -> bool:
    """Whether a paragraph is whole sentences, speaks in the first person, or leads to a log by its name."""
    first = paragraph[0]
    is_sentences = all(map(prose.is_wordy, paragraph)) and prose.is_sentence(paragraph[-1])
    leads_to_log = bool(titles.names_in(first.words)) if first.words.endswith(":") else titles.has_known_name(first)
    return is_sentences or prose.is_personal(first) or leads_to_log


def _is_cut(line: PasteLine) -> bool:
    return bool(_CUT.fullmatch(line.words))
