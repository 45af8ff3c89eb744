"""Deciding whether a file is a thread, with people's prose in it, or a log that may only read like one."""

from collections.abc import Sequence
from itertools import dropwhile, groupby, takewhile

from logtui.discovery.pastes import prose, titles
from logtui.discovery.pastes.lines import PasteLine, lines_of, with_fences_apart
from logtui.discovery.pastes.sorting import NAMED_FORMATS
from logtui.logs.found_log import FoundLog

_OPENING_BYTES = 4000
_MIN_FENCED_SHARE = 1 / 3


def is_thread(file: FoundLog, *, has_title: bool) -> bool:
    """Whether a file has prose in it, going by its start. The more it is named like a log, the more that takes."""
    if file.format.is_record or (file.is_log_like and not (has_title or file.format in NAMED_FORMATS)):
        return False
    if file.format.is_named(file.usual_name) and not has_title:
        return False
    has_timed_logs = file.format in NAMED_FORMATS
    text = file.sample.text.encode(errors="replace") if has_timed_logs else file.sample.raw[:_OPENING_BYTES]
    lines = list(dropwhile(lambda line: not line.words, with_fences_apart(lines_of(text), text)))
    if not lines or (lines[0].is_stamped and not has_timed_logs):
        return False
    if _has_people(lines) or _opens_with_request(lines) or _is_prose_around_fences(lines):
        return True
    return has_timed_logs and not file.is_log_like and _has_remark(lines)


def _has_people(lines: Sequence[PasteLine]) -> bool:
    """Whether some line names a speaker, or links to a job."""
    if prose.speaker_lines(lines) or (prose.is_label(lines[0]) and any(map(prose.is_personal, lines))):
        return True
    return any(prose.jobs_linked_in(line.words) and not prose.looks_like_output(line) for line in lines)


def _opens_with_request(lines: Sequence[PasteLine]) -> bool:
    """Whether the text opens with a greeting, with someone's account of trouble, or with words that lead to a log."""
    opening = list(takewhile(lambda line: prose.is_wordy(line) or not line.words, lines))
    if prose.is_greeting(lines[0]) and (lines[0].words.endswith(",") or any(map(prose.is_personal, lines))):
        return True
    if any(line.words.endswith(":") and titles.names_in(line.words) for line in opening):
        return True
    if len(opening) == len(lines):
        return False
    if not lines[len(opening)].is_from_timed_log:  # the last lines that read like prose may be the first of a log
        opening = list(dropwhile(lambda line: line.words, reversed(opening)))
    return any(prose.is_personal(line) and prose.tells_of_trouble(line) for line in opening)


def _is_prose_around_fences(lines: Sequence[PasteLine]) -> bool:
    is_open, fenced, outside = False, 0, []
    for line in lines:
        if line.fence:
            is_open = not is_open
        elif is_open:
            fenced += 1
        elif line.words:
            outside.append(line)
    return fenced >= _MIN_FENCED_SHARE * (fenced + len(outside)) and any(map(prose.is_wordy, outside))


def _has_remark(lines: Sequence[PasteLine]) -> bool:
    """Whether a log that has a time on every line has a job's id or a paragraph of words between its lines."""
    paragraphs = (list(group) for is_text, group in groupby(lines, _is_text) if is_text)
    return any(all(map(prose.is_wordy, paragraph)) for paragraph in paragraphs) or any(map(prose.names_a_job, lines))


def _is_text(line: PasteLine) -> bool:
    return bool(line.words) and not line.fence
