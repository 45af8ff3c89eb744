"""Regular expressions that are compiled on first use. Compiling them all would take a fifth of a short run."""

import re
from typing import AnyStr, cast


class _LazyPattern:
    """A stand-in for `re.Pattern` that compiles the pattern when one of its methods is first needed."""

    def __init__(self, source: str | bytes, flags: int) -> None:
        self.pattern = source
        self._flags = flags

    def __getattr__(self, name: str) -> object:
        value = getattr(re.compile(self.pattern, self._flags), name)
        # Kept on the instance, so that the next use does not come through here.
        self.__dict__[name] = value
        return value


def lazy(source: AnyStr, flags: int = 0) -> re.Pattern[AnyStr]:
    """A pattern that is compiled on first use. It takes the place of `re.compile` in a module's constants."""
    return cast(re.Pattern[AnyStr], _LazyPattern(source, flags))


REGEX_TOKEN = lazy(r"\\.|\[\^?\]?(?:\\.|[^\]\\])*\]|\{\d*,?\d*\}|.", re.DOTALL)
"""One piece of a regular expression: an escape, a character class, a counted repeat, or any other character."""
