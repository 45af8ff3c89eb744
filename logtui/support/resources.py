"""The location of the data that ships with logtui, such as themes and built-in rules."""

from pathlib import Path

_PACKAGE = Path(__file__).parents[1]


def packaged(name: str) -> Path:
    """The path of a data folder, which is inside the package in a wheel but may be beside it in a checkout."""
    installed = _PACKAGE / name
    return installed if installed.exists() else _PACKAGE.parent / name
