"""Regular expressions that cost nothing until they are used. Compiling them all would take a fifth of a short run."""

import re
from typing import AnyStr, cast


class _Lazy:
    def __init__(self, source: str | bytes, flags: int) -> None:
        self.pattern = source
        self._flags = flags

    def __getattr__(self, name: str) -> object:
        # Kept on the instance, so that the next use does not come through here.
        self.__dict__[name] = value = getattr(re.compile(self.pattern, self._flags), name)
        return value


def lazy(source: AnyStr, flags: int = 0) -> re.Pattern[AnyStr]:
    """For a module's constants, in place of `re.compile`."""
    return cast(re.Pattern[AnyStr], _Lazy(source, flags))


REGEX_TOKEN = lazy(r"\\.|\[\^?\]?(?:\\.|[^\]\\])*\]|\{\d*,?\d*\}|.", re.DOTALL)
"""One piece of a regular expression: an escape, a character class, a counted repeat, or any other character."""
