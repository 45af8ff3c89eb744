"""Cutting a paste into pieces of logs, each with the prose and the titles above it."""

from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

from logtui.discovery.pastes import prose, titles
from logtui.discovery.pastes.lines import PasteLine, without_blank_ends
from logtui.patterns import lazy
from logtui.systems.registry import FORMATS

_CUT = lazy(r"[\[(]?(?:\.{3,}|…)[\])]?")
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


def pieces_of(lines: Sequence[PasteLine], *, is_thread: bool) -> Iterator[Piece]:
    """The pieces of a paste. Only in a thread is a line taken for prose because of its words."""
    for piece in _Cutter(is_thread=is_thread, has_fences=any(line.fence for line in lines)).cut(lines):
        # Without a title, only a format can tell where one of its logs ends and the next begins.
        texts = [] if piece.is_titled else [line.text for line in piece.lines]
        starts = sorted({start for splitter in SPLITTERS for start in splitter.later_starts(texts)})
        for start, end in pairwise([0, *starts, len(piece.lines)]):
            if part := without_blank_ends(piece.lines[start:end]):
                yield piece._replace(lines=part, lead_in=() if start else piece.lead_in)


class _Cutter:
    """One pass over a paste, a paragraph at a time."""

    def __init__(self, *, is_thread: bool, has_fences: bool) -> None:
        self._is_thread = is_thread
        self._has_fences = has_fences
        self._pieces: list[Piece] = []
        self._lines: list[PasteLine] = []
        self._lead_in: list[str] = []
        self._is_titled = False
        self._open_fence = ""
        self._grep_prefix = ""
        self._is_after_stamps = False
        """Whether the latest paragraph of the piece has a time on most of its lines."""

    def cut(self, lines: Sequence[PasteLine]) -> list[Piece]:
        for kind, group in groupby(lines, key=lambda line: "fence" if line.fence else "text" if line.words else ""):
            paragraph = list(group)
            if kind == "text" and not all(_CUT.fullmatch(line.words) for line in paragraph):
                self._take_paragraph(paragraph)
            elif kind == "fence":
                for line in paragraph:
                    self._take_fence(line)
            else:
                self._lines += paragraph
        self._end_piece()
        return self._pieces

    def _take_fence(self, line: PasteLine) -> None:
        if self._open_fence and not line.fence.startswith(self._open_fence):
            self._lines.append(line)
        else:
            self._end_piece()
            self._open_fence = "" if self._open_fence else line.fence

    def _take_paragraph(self, paragraph: Sequence[PasteLine]) -> None:
        stamped = [line.is_stamped for line in paragraph]
        is_mostly_stamped = 2 * sum(stamped) >= len(paragraph)
        is_prose = not any(stamped) and self._is_prose_paragraph(paragraph)
        if self._is_thread and (is_mostly_stamped or self._is_after_stamps):
            self._end_piece()  # what follows may be another job's, or a remark too short to be told from a log
        previous = None
        for line, is_stamped in zip(paragraph, stamped, strict=True):
            if is_stamped:
                is_prose = False
            elif self._is_thread and not (is_prose or self._open_fence):
                is_prose = _starts_prose(line, previous, is_among_stamps=is_mostly_stamped or stamped[-1])
            if not is_stamped and self._is_title(line, starts_paragraph=previous is None):
                self._take_prose(line)
                self._is_titled, is_prose = True, False
            elif is_prose:
                self._take_prose(line)
            else:
                self._take_log_line(line)
            previous = line
        self._is_after_stamps = is_mostly_stamped and bool(self._lines)

    def _is_title(self, line: PasteLine, *, starts_paragraph: bool) -> bool:
        return titles.is_title(line) or (self._is_thread and starts_paragraph and titles.is_bare_name(line))

    def _is_prose_paragraph(self, paragraph: Sequence[PasteLine]) -> bool:
        """Whether a paragraph in which no line has a time is prose. Under a title, a log may say anything."""
        if self._open_fence or (self._is_titled and not self._is_after_stamps):
            return False
        if self._has_fences:
            return True
        if not (self._is_thread and prose.is_wordy(paragraph[0])):
            return False
        return self._is_after_stamps or (all(map(prose.is_wordy, paragraph)) and prose.is_sentence(paragraph[-1]))

    def _take_prose(self, line: PasteLine) -> None:
        self._end_piece()
        self._lead_in.append(line.words)

    def _take_log_line(self, line: PasteLine) -> None:
        if (prefix := titles.grep_prefix(line)) and prefix != self._grep_prefix:
            self._end_piece()
            self._lead_in.append(prefix)
            self._grep_prefix, self._is_titled = prefix, True
        self._lines.append(line)

    def _end_piece(self) -> None:
        """Keep the lines so far as a piece. If there are none, what stands above them goes to the next."""
        if without_blank_ends(self._lines):
            self._pieces.append(Piece(self._lines, self._lead_in, self._is_titled, bool(self._open_fence)))
            self._lead_in, self._is_titled, self._grep_prefix = [], False, ""
        self._lines, self._is_after_stamps = [], False


def _starts_prose(line: PasteLine, previous: PasteLine | None, *, is_among_stamps: bool) -> bool:
    """Whether a line with no time is the first of some prose, in a paragraph that has been a log's so far."""
    if previous is None or is_among_stamps:
        # A long error may go on over lines that have no time.
        may_continue_error = previous is not None and any(word in previous.text for word in ("rror", "ailed"))
        return prose.is_talk(line) or (is_among_stamps and not may_continue_error and prose.is_sentence(line))
    return prose.is_wordy(line) and prose.is_talk(line)
