"""Telling from a file's sample whether it may be a paste. What reads prose is imported only for a file in doubt."""

from enum import Enum, auto
from pathlib import Path

from logtui.discovery.names import SYSTEM_FILE_NAMES
from logtui.logs.found_log import FoundLog
from logtui.sources import compression
from logtui.sources.file_reader import open_regular, whole_lines
from logtui.support import limits
from logtui.systems.registry import FORMATS

REPORT_MARK = "<!-- logtui report -->"
"""The text by which a report of logtui's own is known."""
NAMED_FORMATS = [format for format in FORMATS if any(map(format.is_named, SYSTEM_FILE_NAMES))]
"""The formats whose files have fixed names. All of their lines have times, except where a long one goes on."""
SPLITTERS = list(dict.fromkeys(format.paste_splitter for format in FORMATS if format.paste_splitter))
_JOB_LOG_NAMES = [
    name.encode() for name in SYSTEM_FILE_NAMES if any(each.is_named(name) and not each.is_shared for each in FORMATS)
]
"""The names of the logs that show a job by themselves. A paste with titles has at least one of them."""
_RUN_TOGETHER_LINES = 10
"""The most lines of a file with no prose in which messages that have run together are parted."""
_RUN_TOGETHER_CHARACTERS = 100


class PasteKind(Enum):
    """What a file looks like that is not simply one log."""

    THREAD = auto()
    """Logs among people's prose."""
    LOGS = auto()
    """Several logs, or one whose lines have run together."""


def paste_kind(file: FoundLog) -> PasteKind | None:
    """The kind of paste that a whole file may be. None if it is surely one log."""
    has_title = _has_title(file.sample.raw)
    if _is_thread(file, has_title=has_title):
        return PasteKind.THREAD
    return PasteKind.LOGS if has_title or has_run_together(file) or _has_untitled_logs(file) else None


def _has_title(sample: bytes) -> bool:
    """Whether the text is a report, or has a line that announces a log."""
    lowered = sample.lower()
    if REPORT_MARK.encode() in lowered:
        return True
    names_a_log = any(name in lowered for name in _JOB_LOG_NAMES)
    if not (names_a_log or b"==> " in sample):
        return False
    from logtui.discovery.pastes import blocks, titles

    if titles.is_tail_output(sample):
        return True
    lines = blocks.lines_of([sample]) if names_a_log else ()
    return any(titles.is_title(line.text.strip()) or titles.grep_prefix(line.text) for line in lines)


def _is_thread(file: FoundLog, *, has_title: bool) -> bool:
    """Whether a file has prose in it. One that is named like a log is taken for that, unless it shows others."""
    text, is_timed = file.sample.text, file.format in NAMED_FORMATS
    is_named_as_log = file.format.is_named(file.usual_name) or (file.is_log_like and not is_timed)
    if file.format.is_record or (is_named_as_log and not has_title):
        return False
    from logtui.discovery.pastes import prose

    first_line = file.sample.raw.lstrip().partition(b"\n")[0]
    is_wrapped = any(layer.is_on_any([first_line]) for layer in file.prefix.outer_wrappers().layers[:1])
    if file.is_log_like or is_wrapped or b"\x1b" in first_line:
        return prose.has_speaker(text) or (is_timed and bool(prose.jobs_linked_in(text)))
    return (is_timed and prose.has_remark(text)) or prose.reads_like_thread(text, file.format)


def has_run_together(file: FoundLog) -> bool:
    """Whether a file is a few lines, of which one holds several messages. In a log's own file, two often collide."""
    if file.sample.cut_lines or file.sample.text.count("\n") > _RUN_TOGETHER_LINES:
        return False
    if not (long_lines := [line for line in file.sample.text.split("\n") if len(line) > _RUN_TOGETHER_CHARACTERS]):
        return False
    from logtui.discovery.pastes import mending

    return any(len(list(mending.messages_in(line))) > 1 + file.is_log_like for line in long_lines)


def _has_untitled_logs(file: FoundLog) -> bool:
    """Whether a file may hold several logs of a kind that people paste one after another, and is not named like one."""
    expected = [
        format.paste_splitter for format in FORMATS if format.paste_splitter and format.is_named(file.usual_name)
    ]
    splitters = [each for each in SPLITTERS if each not in expected and each.is_in(file.sample.raw)]
    if splitters and file.sample.cut_lines:
        return fits(file.path) and any(each.may_hold_several(whole_lines(file.path)) for each in splitters)
    return bool(splitters)


def fits(path: Path) -> bool:
    """Whether a file's text is whole, and within the limit on a paste."""
    size = 0
    with open_regular(path) as file:
        try:
            return all((size := size + len(chunk)) <= limits.PASTE_BYTES for chunk in compression.text_chunks(file))
        except compression.DamagedError:
            return False
