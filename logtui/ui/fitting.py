"""Fitting styled text into a width and a number of lines, so that its telling words are the last to go."""

import re
from collections.abc import Iterable, Sequence

from rich.cells import cell_len, chop_cells
from rich.style import Style
from rich.text import Text

from logtui.text.abbreviation import LongWord, limit_that_saves, long_words

_MIN_WIDTH = 8
_UNIT = re.compile(r"(?<=\d) (?:[KMGT]i?B|bytes|ms|s|min|h)\b")
"""The space and the unit after a number, which stay on one line with it."""
_CUT_STEP = 3


def fitted(text: Text, width: int) -> Text:
    """A copy that is at most `width` cells wide, and ends with an ellipsis if it was cut."""
    text = text.copy()
    text.truncate(max(1, width), overflow="ellipsis")
    return text


def abbreviated(text: Text, width: int, keep: Iterable[tuple[int, int]] = ()) -> Text:
    """Like `fitted`, but paths and ids lose their middles before the line loses its end. Ranges to `keep` stay."""
    if text.cell_len <= width:
        return text
    words = long_words(text.plain, keep)
    text = fitted(_with_words_cut(text, words, limit_that_saves(words, text.cell_len - width)), width)
    return text[:-1] if text.plain.endswith("……") else text


def without_boilerplate(text: Text, pattern: re.Pattern[str], width: int, keep: Sequence[tuple[int, int]]) -> Text:
    """The text with an ellipsis for as many of the pattern's matches as bring it within the width, from its start on.

    A match that overlaps a range to `keep` stays.
    """
    excess, spans = text.cell_len - width, []
    for found in pattern.finditer(text.plain):
        if excess > 0 and not any(start < found.end() and found.start() < end for start, end in keep):
            spans.append(found.span())
            excess -= len(found[0]) - 1
    return _with_spans_cut(text, spans)


def wrapped(
    text: Text, width: int, max_lines: int | None = None, indent: int = 0, keep: Iterable[tuple[int, int]] = ()
) -> list[Text]:
    """The text broken at spaces into lines. If there would be too many, it is `abbreviated` to fit."""
    lines = _wrapped_whole(text, width, max_lines, indent, keep)
    if max_lines is not None and len(lines) > max_lines:
        last = lines[max_lines - 1]
        last.rstrip()
        lines[max_lines - 1 :] = [fitted(last + Text(" …"), width)]
    return lines


def _wrapped_whole(
    text: Text, width: int, wanted_lines: int | None, indent: int, keep: Iterable[tuple[int, int]] = ()
) -> list[Text]:
    """The text broken into lines, with its paths and ids cut as far as that brings it down to `wanted_lines`."""
    lines = _broken_into_lines(text, width, indent)
    if wanted_lines is None or len(lines) <= wanted_lines:
        return lines
    words = long_words(text.plain, keep)
    longest_limit = limit_that_saves(words, max(1, text.cell_len - width * wanted_lines))
    # How much room the breaks leave unused is known only by trying.
    for limit in [*range(min(longest_limit, width - indent), 0, -_CUT_STEP), 0] if words else []:
        lines = _broken_into_lines(_with_words_cut(text, words, limit), width, indent)
        if len(lines) <= wanted_lines:
            break
    return lines


def wrapped_keeping_end(text: Text, width: int, usual_lines: int, max_lines: int, indent: int = 0) -> list[Text]:
    """The text in `usual_lines` if cutting paths and ids is enough, or else in more. The end, which says why, stays."""
    lines = _wrapped_whole(text, width, usual_lines, indent)
    if len(lines) > usual_lines:
        lines = _wrapped_whole(text, width, min(len(lines), max_lines), indent)
    if len(lines) > max_lines > 1:
        end = text[len(text) - max(1, width - indent - 1) :]
        lines[max_lines - 1 :] = [fitted(Text(" " * indent + "…") + end, width)]
    return lines if len(lines) <= max_lines else [abbreviated(text, width)]


def _broken_into_lines(text: Text, width: int, indent: int) -> list[Text]:
    """The text broken at spaces. A word that would not fit on a line of its own either is broken where it stands."""
    if text.cell_len <= width:
        return [text]
    plain, start, room = text.plain, 0, max(_MIN_WIDTH, width)
    room_below = max(_MIN_WIDTH, width - indent)
    lines: list[Text] = []
    while start < len(plain):
        end = start + len(chop_cells(plain[start : start + room], room)[0])
        if end < len(plain) and (space := plain.rfind(" ", start, end + 1)) > start:
            if _UNIT.match(plain, space) and (earlier := plain.rfind(" ", start, space)) > start:
                space = earlier
            next_word = plain[space + 1 : space + 2 + room_below].partition(" ")[0]
            end = space if cell_len(next_word) <= room_below else end
        lines.append(Text(" " * indent) + text[start:end] if lines else text[start:end])
        start, room = len(plain) - len(plain[end:].lstrip(" ")), room_below
    return lines


def _with_words_cut(text: Text, words: Sequence[LongWord], limit: int) -> Text:
    return _with_spans_cut(text, [word.cut(limit) for word in words if word.length_within(limit) < word.length])


def _with_spans_cut(text: Text, spans: Sequence[tuple[int, int]]) -> Text:
    for start, end in reversed(spans):
        ellipsis = text[start : start + 1]  # in the style of what it replaces
        ellipsis.plain = "…"
        text = text[:start] + ellipsis + text[end:]
    return text


def left_and_right(left: Text, right: Text, width: int) -> Text:
    """One line with `right` against the right edge. If both do not fit, `left` is cut."""
    left = fitted(left, width - right.cell_len - 1) if right else fitted(left, width)
    return left + Text(" " * max(0, width - left.cell_len - right.cell_len)) + right


def fits_edge(width: int, *words: Text) -> bool:
    """Whether the edge of a box has room for these words, uncut."""
    return sum(text.cell_len + 3 for text in words if text) + 3 <= width


def box_edge(glyphs: str, width: int, style: Style, left: Text, right: Text) -> Text:
    """A box's top or bottom, from glyphs such as "╭─╮". If the words do not fit, the right go, and the left are cut."""
    start, line, end = glyphs[0], glyphs[1], glyphs[2]
    right = Text(" ") + right + Text(" ") if right and fits_edge(width, left, right) else Text()
    left = Text(" ") + abbreviated(left, width - 6) + Text(" ") if left else left
    middle = line * (width - 4 - left.cell_len - right.cell_len)
    return Text.assemble((start + line, style), left, (middle, style), right, (line + end, style), end="")
