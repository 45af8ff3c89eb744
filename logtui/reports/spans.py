"""Strings that say what kind of text they are, so that each renderer can escape, link and colour them.

A plain `str` is prose that may hold words from a log. Slicing or joining a span gives a plain `str`, so a span that
loses its kind is still redacted and escaped.
"""

from collections.abc import Callable
from typing import Generic, NamedTuple, Self, TypeVar

T = TypeVar("T")

BUILD = "build"
"""The name of a job's fact that gives its build, and the key of the template that links it."""


class OwnWords(str):
    """logtui's fixed wording, with nothing from a log or a user in it. It alone is neither redacted nor escaped."""


class LogText(str):
    """Text exactly as a log has it."""


class Citation(str):
    """A log's name, usually with a line number."""


class Advice(str):
    """A rule's advice, in which backticks mark code."""


class UserNote(str):
    """A user's own words, in which a web address is meant as a link."""


class Link(str):
    """The id of a job or a build, which a template in the settings may turn into a web address."""

    id: str
    template: str | None
    """The key under `[links]`. If it is None, the form of the id decides."""

    def __new__(cls, id: str, template: str | None = None, *, shown_as: str = "") -> Self:
        link = super().__new__(cls, shown_as or id)
        link.id, link.template = id, template
        return link


class Phrase(str):
    """Several spans in a row. As a string, it is their text."""

    spans: tuple[str, ...]

    def __new__(cls, *spans: str) -> Self:
        phrase = super().__new__(cls, "".join(spans))
        phrase.spans = spans
        return phrase


class Field(NamedTuple):
    """A text under a label, such as "History: seen 34 times since 20 February"."""

    label: str
    text: str

    @property
    def is_note(self) -> bool:
        """Whether a user wrote the text."""
        return isinstance(self.text, UserNote)

    def __str__(self) -> str:
        return f"{self.label}: {self.text}"


class TextColumn(NamedTuple, Generic[T]):
    """A heading, and the words that stand below it for each item. A column with no words at all is left out."""

    heading: str
    text: Callable[[T], str]
    is_number: bool = False
