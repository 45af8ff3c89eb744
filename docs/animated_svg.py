"""A terminal's screens as one SVG that plays by CSS alone, which is all that GitHub allows an image.

The screens stand below each other like a strip of film, and each distinct row is drawn once.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from html import escape
from itertools import groupby
from typing import NamedTuple

from pyte.screens import Char

CELL_WIDTH, CELL_HEIGHT, BASELINE = 9, 18, 14
MIDDLE = CELL_HEIGHT // 2
MARGIN, TITLE_HEIGHT = 10, 32
FONT = '15px "DejaVu Sans Mono",Menlo,Consolas,monospace'
ARMS = {"─": "lr", "│": "ud", "╭": "rd", "╮": "ld", "╰": "ru", "╯": "lu", "┌": "rd", "└": "ru"}
HEAVY_ARMS = {"━": "lr", "┃": "ud", "┏": "rd", "┓": "ld", "┗": "ru", "┛": "lu"}
"""The sides that each piece of a box reaches. They are drawn as lines, since a viewer's font would leave gaps."""
STROKES = {"l": f"h-{CELL_WIDTH / 2}", "r": f"h{CELL_WIDTH / 2}", "u": f"v-{MIDDLE}", "d": f"v{MIDDLE}"}


class Frame(NamedTuple):
    """A screen's rows of cells, and the time in seconds at which it appeared."""

    time: float
    cells: Sequence[Sequence[Char]]


def animated_svg(frames: Sequence[Frame], *, end: float, still: int, title: str) -> str:
    """The frames in a loop that lasts until `end`. A viewer who wants no motion gets the frame numbered `still`."""
    width, height = len(frames[0].cells[0]) * CELL_WIDTH, len(frames[0].cells) * CELL_HEIGHT
    background = Counter(cell.bg for row in frames[still].cells for cell in row).most_common(1)[0][0]
    start, length = frames[0].time, end - frames[0].time

    row_ids: dict[str, int] = {}
    strip = []
    for line, row in enumerate(row for frame in frames for row in frame.cells):
        if drawing := "".join([*_backgrounds(row, background), *_boxes(row), *_texts(row)]):
            strip.append(f'<use href="#r{row_ids.setdefault(drawing, len(row_ids))}" y="{line * CELL_HEIGHT}"/>')
    rows = "\n".join(f'<g id="r{number}">{drawing}</g>' for drawing, number in row_ids.items())
    steps = "".join(
        f"{(frame.time - start) / length:.2%}{{transform:translateY({-number * height}px)}}"
        for number, frame in enumerate(frames)
    )
    outer_width, outer_height = width + 2 * MARGIN, height + TITLE_HEIGHT + MARGIN
    return f"""\
<svg xmlns="http://www.w3.org/2000/svg" width="{outer_width}" height="{outer_height}" \
viewBox="0 0 {outer_width} {outer_height}">
<title>{escape(title)}</title>
<style>
text{{font:{FONT};white-space:pre}}.b{{font-weight:bold}}path{{fill:none}}
#strip{{transform:translateY({-still * height}px);animation:play {length:.1f}s step-end infinite}}
@media(prefers-reduced-motion:reduce){{#strip{{animation:none}}}}
@keyframes play{{{steps}to{{transform:translateY({(1 - len(frames)) * height}px)}}}}
</style>
<defs>{rows}</defs>
<rect width="100%" height="100%" rx="8" fill="{_colour(background)}"/>
<text x="50%" y="21" text-anchor="middle" fill="#999">{escape(title)}</text>
<svg x="{MARGIN}" y="{TITLE_HEIGHT}" width="{width}" height="{height}"><g id="strip">{"".join(strip)}</g></svg>
</svg>
"""


def _backgrounds(row: Sequence[Char], usual: str) -> Iterator[str]:
    for colour, run in groupby(range(len(row)), lambda column: _paper(row[column])):
        columns = list(run)
        if colour not in (usual, "default"):
            place = f'x="{columns[0] * CELL_WIDTH}" width="{len(columns) * CELL_WIDTH}" height="{CELL_HEIGHT}"'
            yield f'<rect {place} fill="{_colour(colour)}" shape-rendering="crispEdges"/>'


def _boxes(row: Sequence[Char]) -> Iterator[str]:
    for (character, colour), run in groupby(range(len(row)), lambda column: (row[column].data, _ink(row[column]))):
        if arms := ARMS.get(character) or HEAVY_ARMS.get(character):
            columns = list(run)
            if arms == "lr":
                path = f"M{columns[0] * CELL_WIDTH} {MIDDLE}h{len(columns) * CELL_WIDTH}"
            else:
                centres = (f"M{(column + 0.5) * CELL_WIDTH} {MIDDLE}" for column in columns)
                path = "".join(centre + STROKES[arm] for centre in centres for arm in arms)
            yield f'<path d="{path}" stroke="{_colour(colour)}" stroke-width="{2 if character in HEAVY_ARMS else 1}"/>'


def _texts(row: Sequence[Char]) -> Iterator[str]:
    def run_of(column: int) -> tuple[str, bool, int | None]:
        # A symbol may come from a font of another width, so it is placed by itself.
        return _ink(row[column]), row[column].bold, None if row[column].data.isascii() else column

    for (colour, is_bold, _), run in groupby(range(len(row)), run_of):
        columns = list(run)
        padded = "".join(row[column].data for column in columns)
        text = padded.strip()
        if text and text not in ARMS and text not in HEAVY_ARMS:
            x = (columns[0] + padded.index(text)) * CELL_WIDTH
            length = f' textLength="{len(text) * CELL_WIDTH}"' if len(text) > 1 else ""
            bold = ' class="b"' if is_bold else ""
            yield f'<text x="{x}" y="{BASELINE}" fill="{_colour(colour)}"{length}{bold}>{escape(text)}</text>'


def _ink(cell: Char) -> str:
    return cell.bg if cell.reverse else cell.fg


def _paper(cell: Char) -> str:
    return cell.fg if cell.reverse else cell.bg


def _colour(name: str) -> str:
    """The CSS for a colour of pyte's, which for a program that uses true colour is six digits or the default."""
    return "#ccc" if name == "default" else f"#{name}"
