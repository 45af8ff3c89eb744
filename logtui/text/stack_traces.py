"""Stack traces that a structured line holds in one of its fields."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

PYTHON_HEADING = "Traceback (most recent call last):"
_EXCEPTION = re.compile(r"(?:Caused by: | ?---> )?((?:[\w$]{1,100}\.){0,20}[\w$]{0,100}(?:Error|Exception)\b.*)")
_FRAME = re.compile(r'  File "|\s+at \S')
_CAUSED = "The above exception was the direct cause of the following exception:"
_INTERRUPTED = "During handling of the above exception, another exception occurred:"


def trace_start(lines: Sequence[str]) -> int | None:
    """The index at which a stack trace starts among the lines of a message, if one does."""
    first_frame = next((index for index, line in enumerate(lines) if _FRAME.match(line)), None)
    return first_frame - 1 if first_frame else None


def exception_in(trace: Sequence[str]) -> str:
    """The line that says what went wrong: the exception that Python raised last, or else the innermost one."""
    frames = [index for index, line in enumerate(trace) if line.startswith('  File "')]
    if frames:
        return next((line for line in trace[frames[-1] :] if not line[0].isspace()), "")
    causes = [line for line in trace if line.startswith(("Caused by: ", " ---> "))]
    found = _EXCEPTION.match(causes[-1] if causes else next(iter(trace), ""))
    return found[1] if found else ""


def nearest_to_fault(trace: Sequence[str], exception: str, count: int) -> Sequence[str]:
    """So many lines of a trace: Python's up to the exception, and any other language's from the exception on."""
    at = max((index for index, line in enumerate(trace) if exception and exception in line), default=0)
    start = at + 1 - count if PYTHON_HEADING in trace else min(at, len(trace) - count)
    return trace[max(0, start) :][: max(0, count)]


def python_traceback(exceptions: Sequence[Any]) -> str:
    """The traceback that structlog writes as a list of exceptions, as Python prints it. Empty for any other list."""
    if not all(isinstance(each, dict) and "exc_type" in each for each in exceptions):
        return ""
    return "\n".join(line for each in reversed(exceptions) for line in _python_lines(each, each is exceptions[0]))


def _python_lines(exception: dict[str, Any], is_last: bool) -> Iterator[str]:
    yield PYTHON_HEADING
    frames = exception.get("frames")
    for frame in frames if isinstance(frames, list) else ():
        if isinstance(frame, dict):
            yield f'  File "{frame.get("filename")}", line {frame.get("lineno")}, in {frame.get("name")}'
    yield ": ".join(str(part) for part in (exception["exc_type"], exception.get("exc_value")) if part)
    if not is_last:
        yield _CAUSED if exception.get("is_cause") else _INTERRUPTED
