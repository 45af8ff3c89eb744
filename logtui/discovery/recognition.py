"""Telling what a file is, from a sample of its text."""

import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from logtui import formatting, limits
from logtui.diagnosis.log_file import LogFile
from logtui.diagnosis.log_format import FileSample, LogFormat
from logtui.discovery import pastes
from logtui.discovery.names import SYSTEM_EXTENSIONS, is_log_like, name_prefix, usual_name
from logtui.errors import reason
from logtui.sources import compression, file_reader
from logtui.sources.archive import is_archive
from logtui.sources.encoding import decode
from logtui.sources.listing import FileVersion, file_version
from logtui.systems.registry import FORMATS, KNOWN_SYSTEMS
from logtui.text.control_characters import as_displayed, is_binary
from logtui.text.line_index import ByteRange
from logtui.text.line_prefix import LinePrefix

_FALLBACK_FORMAT = FORMATS[-1]
_MARKER_FILES = {system.marker_file for system in KNOWN_SYSTEMS if system.marker_file}


class RecognitionCache:
    """Recognises files, and remembers the result for each until it changes."""

    def __init__(self) -> None:
        self._known: dict[Path, tuple[FileVersion, list[LogFile]]] = {}

    def recognise(self, paths: Iterable[Path]) -> list[LogFile]:
        """The logs in the files, without their samples, which would add up over ten thousand files."""
        files = []
        for path in paths:
            version = file_version(path)
            if path not in self._known or self._known[path][0] != version:
                found = recognise_file(path, path.name)
                self._known[path] = version, [replace(f, sample=FileSample(f.usual_name, b"", "")) for f in found]
            files += self._known[path][1]
        return files


def is_marker_file(name: str) -> bool:
    """Whether a file of this name makes its folder one job."""
    return usual_name(name) in _MARKER_FILES


def recognise_file(path: Path, name: str) -> list[LogFile]:
    """The logs in a file: none if it is binary, and several if it is a paste."""
    try:
        head, tail = file_reader.sample(path)
        if is_binary(head + tail) or is_archive(head):
            return []
        file = _recognise(path, name, ByteRange(), head, tail)
        if pastes.may_hold_several(head, name) and (pasted := _pasted_logs(file)):
            return pasted
    except OSError as error:
        return [replace(_recognise(path, name, ByteRange(), b"", b""), problem=reason(error))]
    if head.startswith(pastes.REPORT_MARK.encode()):
        return [replace(file, format=_FALLBACK_FORMAT, problem="it is a report with no job's logs in it")]
    return [file]


def _recognise(path: Path, name: str, byte_range: ByteRange, head: bytes, tail: bytes) -> LogFile:
    start = as_displayed(head)
    prefix = LinePrefix(start, SYSTEM_EXTENSIONS)
    is_adjacent = len(tail) < file_reader.SAMPLE_BYTES
    text = decode(prefix.strip(start + as_displayed(tail if is_adjacent else b"\n" + tail)))
    sample = FileSample(usual_name(name.rpartition("/")[2]), head, text)
    format = _format_of(sample)
    return LogFile(
        path,
        name,
        format,
        sample,
        prefix,
        byte_range,
        clues=format.clues(sample),
        caveat=_tail_caveat(name, text),
        name_prefix=name_prefix(name),
        is_log_like=is_log_like(name),
    )


def _format_of(sample: FileSample) -> LogFormat:
    """The first format that recognises the text, or else the first that knows the name."""
    specific = FORMATS[:-1]
    recognised = next((format for format in specific if format.recognises(sample)), None)
    return recognised or next((format for format in specific if format.is_named(sample.name)), _FALLBACK_FORMAT)


def _tail_caveat(name: str, text: str) -> str:
    """A warning if the text is what `tail` or `head` prints for several files."""
    headers = re.findall(r"(?m)^==> (.{1,200}) <==$", text) if "==> " in text else []
    if len(headers) < 2:
        return ""
    return f"{name} holds {formatting.listing(headers)}, which are read as one log; give the files themselves"


def _pasted_logs(whole: LogFile) -> list[LogFile]:
    """The logs that were pasted into a file, or none if it is no paste."""
    data = _read_paste(whole.path)
    files: list[LogFile] = []
    for number, (title, byte_range) in enumerate(pastes.split(data), 1):
        is_repeated = any(file.name == title for file in files)
        if is_repeated and title in _MARKER_FILES:
            caveat = f"{whole.name} goes on with a second job at line {byte_range.first_line}; only the first is read"
            files[0] = replace(files[0], caveat=caveat)
            break
        name = title if title and not is_repeated else f"{title or whole.name} (part {number})"
        text = data[byte_range.start : byte_range.end]
        head, rest = text[: file_reader.SAMPLE_BYTES], text[file_reader.SAMPLE_BYTES :]
        file = _recognise(whole.path, name, byte_range, head, rest[-file_reader.SAMPLE_BYTES :])
        if title or file.format is not _FALLBACK_FORMAT:
            files.append(file)
    # A log that merely mentions such a name is no paste: what follows a title must be what the title says.
    recognised = [f for f in files if f.format is not _FALLBACK_FORMAT and f.format.recognises(f.sample)]
    is_titled = any(file.format.is_named(file.usual_name) for file in recognised)
    is_several_runs = len(recognised) > 1 and recognised[-1].format.run_splitter is not None
    return files if is_titled or is_several_runs or pastes.REPORT_MARK in whole.sample.text else []


def _read_paste(path: Path) -> bytes:
    """A file's whole text, or nothing if it is damaged or too long for a paste."""
    data = bytearray()
    with file_reader.open_regular(path) as file:
        try:
            for chunk in compression.unpacked(file):
                data += chunk
                if len(data) > limits.PASTE_BYTES:
                    return b""
        except compression.DamagedError:
            return b""
    return bytes(data)
