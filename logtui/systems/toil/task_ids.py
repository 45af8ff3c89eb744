"""The ways in which Toil's logs name a task."""

import re
from typing import NamedTuple

_UUID = r"\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b"
TASK_ID = r"\bkind-[\w.-]{1,200}/(?:\w/){0,8}instance-?\w+|\b\w/\w/job\w{4,12}|" + _UUID
"""The regular expression for a task's id, in each of its three forms."""
_TASK_ID = re.compile(TASK_ID)
TASK_MENTION = re.compile(
    rf"(?:'(?P<name>[^']{{1,200}})' (?:.{{1,200}}? )??)?(?P<id>{TASK_ID})(?: v(?P<version>\d{{1,9}}))?"
)
"""A mention of a task: its id, with its name before it and its version after it where they are given."""
# Limits that keep the search for a task's id quick in a very long line.
_KIND_SEARCH_CHARACTERS = 400
_TASK_SEARCH_CHARACTERS = 700
_HYPHENS_IN_UUID = 4


class TaskVersion(NamedTuple):
    """A task's id and version. Toil raises the version each time that it saves the task."""

    task: str
    version: int | None


def find_task_id(message: str) -> str:
    """The id of the task that a message mentions. Empty if it mentions none."""
    # Most lines have none, and most that have one say `kind-`, so the pattern need rarely search.
    start = message.find("kind-", 0, _KIND_SEARCH_CHARACTERS)
    if start < 0 and "/job" not in message and message.count("-") < _HYPHENS_IN_UUID:
        return ""
    found = _TASK_ID.search(message, max(0, start), _TASK_SEARCH_CHARACTERS)
    return found[0] if found else ""


def task_worked_on(text: str) -> TaskVersion | None:
    """The task and version that a worker's log starts with. None if the text does not say."""
    start = text.find("Working on job ")
    mention = TASK_MENTION.search(text, start, start + _TASK_SEARCH_CHARACTERS) if start >= 0 else None
    return TaskVersion(mention["id"], version_in(mention)) if mention else None


def version_in(mention: re.Match[str]) -> int | None:
    return int(mention["version"]) if mention["version"] else None
