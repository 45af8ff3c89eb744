"""Building blocks of GitHub Markdown in which log text stays text: it breaks nothing, pings nobody and links nothing.

A backslash does not stop a mention or a reference, which GitHub finds in the rendered page. Only a code span does.
"""

import html
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import groupby
from urllib.parse import quote

from logtui.redaction.redactor import Redactor
from logtui.reports.spans import BUILD, Advice, Citation, Link, LogText, OwnWords, Phrase, UserNote
from logtui.settings import config_file
from logtui.support import limits
from logtui.support.errors import LogtuiError
from logtui.support.formatting import capitalised, shorten
from logtui.systems.registry import SCHEDULERS
from logtui.text.control_characters import visible
from logtui.text.structured_lines import json_line

MAX_REPORT_BYTES = 60_000
"""The most that a report may hold. It is in bytes, so that it fits in GitHub's 65,536 characters however they count."""
MAX_LINE_CHARACTERS = 500
"""The most that is quoted from an ordinary line of a log."""
MAX_OPEN_LOG_LINES = 25
"""The longest excerpt of a log that starts out expanded."""
MAX_OPEN_JOBS = 5
"""The longest list of jobs that starts out expanded."""
NO_LINE_PASSES = "(no line passes the filters)"

_PLAIN_WORD = re.compile(
    r"""[("“]?(?!www\.|(?i:gh)-\d|[0-9a-f]{7})(?:[A-Za-z0-9]++(?:['.,:-](?=\w))?)++[)"”'.,;:?!%]{0,2}|[·→–×✖✔●▲?]"""
)
"""A word with ordinary punctuation, or one of logtui's own symbols, which Markdown gives no meaning."""
_AUTOLINK = re.compile(r"(?i)\bgh-\d|\b[0-9a-f]{7,40}\b|www\.|:\w+:|cve-\d")
"""What GitHub turns into a link or an emoji even inside a plain word."""
_CODE_SPAN = re.compile(r"`([^`]+)`([.,;:]?)")
_WEB_ADDRESS = re.compile(r"(?<!\S)(https?://[\w.~:/?#@&=%+-]{0,2000}[\w/])([.,;:]?)(?!\S)")

_DEFAULT_LIMIT = 600
_ADVICE_LIMIT = 1200
_DETAILS_NAME_LIMIT = 300
_LINKED_NAME_LIMIT = 200
_MAX_SPAN_BACKTICKS = 20
"""The longest delimiter of a code span. Some parsers give up on a span that is opened with very many backticks."""
_MIN_FENCE_BACKTICKS = 3
_SYSTEMS_WITH_IDS = {system.name: system for system in SCHEDULERS}


def byte_size(*texts: str) -> int:
    """The bytes that the texts take up in a report, with a line end after each."""
    return sum(len(text.encode()) + 1 for text in texts)


class _WebLinks:
    """The web addresses of jobs and builds, from the settings' `[links]`. An id with no template gets ""."""

    def __init__(self, templates: Mapping[str, str]) -> None:
        """Raises `LogtuiError` if a template has a key that is not known."""
        names = [*_SYSTEMS_WITH_IDS, BUILD]
        if unknown := templates.keys() - names:
            raise LogtuiError(f"{config_file()}: [links] has no {min(unknown)!r}; its keys are {', '.join(names)}")
        self._templates = templates

    def address(self, link: Link) -> str:
        """The address of a build, or of a job if its id is one that its system really gives out."""
        keys = [BUILD] if link.template == BUILD else []
        keys += [name for name, system in _SYSTEMS_WITH_IDS.items() if system.is_job_id(link.id)]
        key = next((key for key in keys if link.template in (key, None)), "")
        return self._templates.get(key, "").replace("{id}", quote(link.id, safe=""))


class MarkdownWriter:
    """The Markdown renderer, which redacts, shortens and escapes. All but a report's own wording goes through it.

    Each `limit` is the most characters of the text to keep.
    """

    def __init__(self, redact: Redactor, links: Mapping[str, str] | None = None, comment: str = "") -> None:
        """`links` is the settings' `[links]`."""
        self.redact = redact
        self.links = _WebLinks(links or {})
        self.comment = comment
        """The author's own text, which goes above the report."""

    def clean(self, text: str, limit: int = _DEFAULT_LIMIT) -> str:
        """The text redacted, with its control characters made visible, and shortened. It is safe only inside code."""
        # Redaction comes first, because half a secret would no longer be recognised.
        return shorten(visible(self.redact(text)), limit)

    def clean_line(self, line: str, limit: int) -> str:
        """A log's line, cleaned. A long one of JSON loses fields, since a cut in its middle may take its message."""
        text = visible(self.redact(line))
        fields = json_line(text) if len(text) > limit else None
        return shorten(visible(fields.abridged(limit)) if fields else text, limit)

    def render(self, text: str, limit: int = _DEFAULT_LIMIT) -> str:
        """A span as inline Markdown that suits its kind. Links, advice and users' notes have limits of their own."""
        match text:
            case OwnWords():
                return text
            case Phrase():
                return "".join(self.render(span, limit) for span in text.spans)
            case LogText() | Citation():
                return self.code(text, limit)
            case Link():
                code, address = self.code(text, _LINKED_NAME_LIMIT), self.links.address(text)
                # The address of a redacted id would give that id away.
                return f"[{code}](<{address}>)" if address and self.redact(text) == text else code
            case Advice():
                return _escape_around(_CODE_SPAN, _code_span, self.clean(text, _ADVICE_LIMIT))
            case UserNote():
                return _escape_around(_WEB_ADDRESS, "<{}>".format, self.clean(text, limits.NOTE_CHARACTERS))
        return self.prose(text, limit)

    def code(self, text: str, limit: int = _DEFAULT_LIMIT) -> str:
        """The cleaned text as one code span."""
        return _code_span(self.clean(text, limit))

    def prose(self, text: str, limit: int = _DEFAULT_LIMIT) -> str:
        """The cleaned text with its plain words as they are, and anything else in code spans."""
        return _escape_prose(self.clean(text, limit))

    def cited(self, citation: str, text: str) -> str:
        """A log line behind its citation, cleaned for a code block."""
        return f"{self.clean(citation, 120)}: {self.clean(text, 400)}"

    def details(self, name: str, remark: str, lines: Sequence[str], *, is_open: bool) -> str:
        """A collapsible block of clean lines under a name. The remark is not escaped: it must be the report's own."""
        escaped_name = html.escape(self.clean(name, _DETAILS_NAME_LIMIT))
        return collapsible(f"<code>{escaped_name}</code> {remark}", code_block(lines), is_open=is_open)


def collapsible(summary_html: str, markdown: str, *, is_open: bool) -> str:
    """A `<details>` element that holds a block of Markdown."""
    tag = "<details open>" if is_open else "<details>"
    return f"{tag}<summary>{summary_html}</summary>\n\n{markdown}\n\n</details>"


def code_block(lines: Sequence[str]) -> str:
    """The lines in a fence that is longer than any run of backticks in them. A very long run is abbreviated."""
    text = re.sub("`{100,}", "`…`", "\n".join(lines))
    fence = "`" * max(_MIN_FENCE_BACKTICKS, _longest_backtick_run(text) + 1)
    return f"{fence}text\n{text}\n{fence}"


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """A table of cells that are Markdown already. Only their `|` is escaped here."""

    def line(cells: Sequence[str]) -> str:
        return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"

    return "\n".join([line(header), line(["---"] * len(header)), *map(line, rows)])


def bullets(items: Iterable[str]) -> str:
    """A list of items that are Markdown already."""
    return "\n".join(f"- {item}" for item in items)


def sentence(phrase: str) -> str:
    """The phrase with a capital letter and a full stop."""
    return f"{capitalised(phrase)}."


def _escape_around(kept: re.Pattern[str], markup: Callable[[str], str], text: str) -> str:
    """The text as prose, except that the first group of each match gets `markup`. The second is its punctuation."""
    # The split gives prose, the two groups, prose, and so on. It ends with prose.
    *pieces, last_prose = kept.split(text)
    escaped = []
    for prose, special, punctuation in zip(pieces[0::3], pieces[1::3], pieces[2::3], strict=True):
        escaped += [_escape_prose(prose), markup(special) + punctuation]
    escaped.append(_escape_prose(last_prose))
    return " ".join(piece for piece in escaped if piece)


def _escape_prose(text: str) -> str:
    """Put each run of words that GitHub might interpret into a code span, with its final punctuation outside."""
    pieces = []
    for is_plain, words in groupby(text.split(), key=_is_plain_word):
        phrase = " ".join(words)
        if is_plain:
            pieces.append(phrase)
        else:
            code = phrase.rstrip(".,;:") or phrase
            pieces.append(_code_span(code) + phrase.removeprefix(code))
    return " ".join(pieces)


def _is_plain_word(word: str) -> bool:
    return bool(_PLAIN_WORD.fullmatch(word)) and not _AUTOLINK.search(word)


def _code_span(text: str) -> str:
    """The text between more backticks than it has in a row. If that would take too many, long runs are abbreviated."""
    delimiter = "`" * (_longest_backtick_run(text) + 1)
    if len(delimiter) > _MAX_SPAN_BACKTICKS:
        return _code_span(re.sub("`{10,}", "`…`", text))
    padding = " " if "`" in text or not text.strip() else ""
    return f"{delimiter}{padding}{text}{padding}{delimiter}"


def _longest_backtick_run(text: str) -> int:
    return max(map(len, re.findall("`+", text)), default=0)
