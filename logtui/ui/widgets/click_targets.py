"""Finding which part of a line was clicked."""

from typing import Generic, TypeVar

T = TypeVar("T")


class ClickTargets(Generic[T]):
    """The things that stand side by side on one line, such as tabs or hints, by the column at which each ends."""

    def __init__(self) -> None:
        self._targets: list[tuple[int, T]] = []

    def add(self, end: int, target: T) -> None:
        """Add a target that reaches from the end of the one before it up to the column `end`."""
        self._targets.append((end, target))

    def at(self, column: int) -> T | None:
        return next((target for end, target in self._targets if column < end), None)
