"""Text into GitHub's Markdown so that it stays text: it breaks nothing, pings nobody and links nothing.

A backslash does not stop a mention or a reference, which GitHub finds in the rendered page. Only code does.
"""

import html
import re
from collections.abc import Iterable, Sequence
from itertools import groupby

from logtui.formatting import shorten
from logtui.patterns import lazy
from logtui.reports.redaction import Redactor
from logtui.text.control_characters import visible

BUDGET = 60_000
"""In bytes, so that GitHub's 65,536 characters hold however it counts them."""

_INERT = lazy(
    r"""[("“]?(?!www\.|(?i:gh)-\d|[0-9a-f]{7})(?:[A-Za-z0-9]++(?:['.,:-](?=\w))?)++[)"”'.,;:?!%]{0,2}|[·→–×✖✔●▲?]"""
)
_LINKED = lazy(r"(?i)\bgh-\d|\b[0-9a-f]{7,40}\b|www\.|:\w+:|cve-\d")
_SPAN = 600


def weight(text: str) -> int:
    return len(text.encode()) + 1


class MarkdownWriter:
    """Everything that is not the report's own wording goes through here."""

    def __init__(self, redact: Redactor) -> None:
        self.redact = redact

    def clean(self, text: str, limit: int = _SPAN) -> str:
        # In this order, because half a secret would no longer be recognised.
        return shorten(visible(self.redact(text)), limit)

    def code(self, text: str, limit: int = _SPAN) -> str:
        return _span(self.clean(text, limit))

    def prose(self, text: str, limit: int = _SPAN) -> str:
        """Plain words as they are, and anything else as code."""
        return _words(self.clean(text, limit))

    def advice(self, text: str) -> str:
        """Like prose, but a rule's own `code` is kept."""
        pieces = re.split(r"`([^`]+)`([.,;:]?)", self.clean(text, 2 * _SPAN))
        commands = [_span(command) + mark for command, mark in zip(pieces[1::3], pieces[2::3], strict=True)]
        parts = [part for pair in zip(map(_words, pieces[::3]), [*commands, ""], strict=True) for part in pair]
        return " ".join(filter(None, parts))

    def details(self, name: str, remark: str, lines: Sequence[str], *, is_open: bool) -> str:
        """A named block of lines that are clean already. The remark is the report's own."""
        summary = f"<summary><code>{html.escape(self.clean(name, 300))}</code> {remark}</summary>"
        return f"<details{' open' * is_open}>{summary}\n\n{fenced(lines)}\n\n</details>"


def _words(text: str) -> str:
    def is_inert(word: str) -> bool:
        return bool(_INERT.fullmatch(word)) and not _LINKED.search(word)

    parts = []
    for inert, group in groupby(text.split(), key=is_inert):
        run = " ".join(group)
        bare = run if inert else run.rstrip(".,;:") or run
        parts.append(run if inert else _span(bare) + run[len(bare) :])
    return " ".join(parts)


def _backticks(text: str) -> int:
    return max(map(len, re.findall("`+", text)), default=0)


def _span(text: str) -> str:
    ticks = "`" * (_backticks(text) + 1)
    # Some parsers give up on a span that is opened with very many.
    if len(ticks) > 20:
        return _span(re.sub("`{10,}", "`…`", text))
    pad = " " if "`" in text or not text.strip() else ""
    return f"{ticks}{pad}{text}{pad}{ticks}"


def fenced(lines: Sequence[str]) -> str:
    text = re.sub("`{100,}", "`…`", "\n".join(lines))
    fence = "`" * max(3, _backticks(text) + 1)
    return f"{fence}text\n{text}\n{fence}"


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    def line(cells: Sequence[str]) -> str:
        return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"

    return "\n".join([line(header), line(["---"] * len(header)), *map(line, rows)])
