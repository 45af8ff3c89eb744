"""Telling what a file is, from a sample of its text."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from logtui.errors import reason
from logtui.reading import limits, packing, pastes, source
from logtui.reading.log import Window
from logtui.reading.margins import Margin
from logtui.reading.names import usual_name
from logtui.reading.text import as_displayed, decode, is_binary
from logtui.systems.format import Format, Sample


@dataclass(frozen=True, eq=False)
class LogFile:
    """A log that has been recognised but not yet read."""

    path: Path
    name: str
    """Unique within its job: the file's name as given, or the title of a pasted log."""
    format: Format
    sample: Sample
    margin: Margin
    window: Window = Window()  # noqa: RUF009 - a tuple
    clues: tuple[str, ...] = ()
    problem: str = ""
    """Why it cannot be read."""

    @property
    def usual_name(self) -> str:
        return self.sample.name

    @property
    def is_pasted(self) -> bool:
        return self.window.end is not None


def examine(path: Path, name: str, formats: Sequence[Format]) -> list[LogFile]:
    """The logs in a file: none if it is binary, several if it is a paste."""
    try:
        head, tail = source.sample(path)
        if is_binary(head + tail):
            return []
        file = _recognise(path, name, Window(), head, tail, formats)
        return (pastes.may_hold_several(head) and _pasted(file, formats)) or [file]
    except OSError as error:
        sample = Sample(usual_name(path.name), b"", "")
        return [LogFile(path, name, _format_of(sample, formats), sample, Margin(b""), problem=reason(error))]


def _recognise(path: Path, name: str, window: Window, head: bytes, tail: bytes, formats: Sequence[Format]) -> LogFile:
    text = as_displayed(head)
    margin = Margin(text)
    text = margin.strip(text + as_displayed(tail if len(tail) < source.SAMPLE_BYTES else b"\n" + tail))
    sample = Sample(usual_name(name.rpartition("/")[2]), head, decode(text))
    format = _format_of(sample, formats)
    return LogFile(path, name, format, sample, margin, window, format.clues(sample))


def _format_of(sample: Sample, formats: Sequence[Format]) -> Format:
    *specific, fallback = formats
    recognised = next((format for format in specific if format.recognises(sample)), None)
    return recognised or next((format for format in specific if format.is_named(sample.name)), fallback)


def _pasted(whole: LogFile, formats: Sequence[Format]) -> list[LogFile]:
    data = bytearray()
    with source.open_regular(whole.path) as file:
        try:
            for chunk in packing.unpacked(file):
                data += chunk
                if len(data) > limits.PASTE_BYTES:
                    return []
        except packing.DamagedError:
            return []
    files: dict[str, LogFile] = {}
    for title, window in pastes.split(bytes(data)):
        text = bytes(data[window.start : window.end])
        head, rest = text[: source.SAMPLE_BYTES], text[source.SAMPLE_BYTES :]
        name = title or whole.name
        while name in files:
            name += " (2)"
        files[name] = _recognise(whole.path, name, window, head, rest[-source.SAMPLE_BYTES :], formats)
    # A log that merely mentions such a name is no paste: what follows a title must be what the title says.
    titled = [file for file in files.values() if file.name != whole.name]
    is_paste = any(file.format.is_named(file.usual_name) and file.format.recognises(file.sample) for file in titled)
    if not is_paste and pastes.REPORT_MARK not in whole.sample.text:
        return []
    return [file for file in files.values() if file in titled or file.format is not formats[-1]]
