"""Errors and notices for the user, printed to standard error."""

import sys
from contextlib import suppress


def print_message(message: str) -> None:
    """Print `logtui: message` with its control characters made visible. A failure to print is ignored."""
    from logtui.text.control_characters import visible

    with suppress(OSError):
        print(f"logtui: {visible(message)}", file=sys.stderr)
