"""A log line, taken apart into its message, level, timestamp and writer."""

from enum import IntEnum
from typing import NamedTuple

from logtui.text.structured_lines import StructuredLine


class Level(IntEnum):
    """How serious a line is. `PLAIN`, for a line that is neither a warning nor an error, is false."""

    PLAIN = 0
    WARNING = 1
    ERROR = 2


class ParsedLine(NamedTuple):
    """The fields of one log line, as its format parses it."""

    message: str
    """What the line says, without its timestamp, writer and level prefix. Rules are matched against this."""
    level: Level = Level.PLAIN
    stamp: str = ""
    """The timestamp as the line writes it, or "" if it has none."""
    actor: str = ""
    """The process or task that wrote it, or that it is about."""
    is_informational: bool = False
    """Whether the line gives itself a level below that of a warning, such as INFO."""
    is_flagged: bool = False
    """Whether the runner that passed the line on has marked it as an error."""
    fields: StructuredLine | None = None
    """All that it holds, if it is a line of JSON or logfmt. `message` then has only its message and its error."""

    @property
    def wordings(self) -> tuple[str, ...]:
        """The texts that a user's pattern is tried on: the message and, of a structured line, its other forms."""
        fields = self.fields
        return (
            (self.message, fields.error or self.message, fields.with_fields, fields.text) if fields else (self.message,)
        )
