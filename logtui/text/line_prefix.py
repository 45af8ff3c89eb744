"""Detecting and removing what has been put in front of every line of a log, or around it.

A prefix may have several layers, such as a chat's `> ` before a container's name. `prefix_layers` lists them.
"""

from collections.abc import Sequence
from itertools import takewhile
from typing import NamedTuple

from logtui.sources.encoding import decode
from logtui.text.control_characters import without_escapes
from logtui.text.prefix_layers import LINE_NUMBER, WRAPPERS, Layer, all_layers, have_own_clock

_SAMPLE_LINES = 200
_MAX_LAYERS = 6
_PROBE_LINES = 4
"""How many lines, spread over a sample, rule a layer out by not having it."""
_TESTED_LINES = 25
"""How many lines, spread over a sample, show whether it has a layer."""


class LinePrefix(NamedTuple):
    """The prefix that most lines of a sample share, and that is no part of the log."""

    layers: tuple[Layer, ...] = ()
    """Outermost first."""
    gives_times: bool = False
    """Whether the prefix has the only times that most lines have, so that `stamp` is to be asked for them."""

    @classmethod
    def detect(cls, sample: bytes, extensions: tuple[str, ...] = (), *, is_numbered: bool = False) -> "LinePrefix":
        """The sample's prefix. `extensions` are those of logs whose names grep may print, besides the usual ones."""
        lines = _first_lines(LINE_NUMBER.strip(sample) if is_numbered else sample)
        layers: list[Layer] = [LINE_NUMBER] if is_numbered else []
        has_times = False
        while len(layers) < _MAX_LAYERS and (layer := _outer_layer(lines, all_layers(extensions))):
            layers.append(layer)
            has_times = has_times or any(map(layer.stamp, lines))
            lines = _first_lines(layer.strip(b"\n".join(lines)))
        return cls(tuple(layers), gives_times=has_times and not (lines and have_own_clock(lines)))

    def without_bare_time(self) -> "LinePrefix | None":
        """The layers outside the innermost that is only a time, which may be the log's own. None if there is none."""
        for depth in reversed(range(len(self.layers))):
            if self.layers[depth].is_bare_time:
                return LinePrefix(self.layers[:depth])
        return None

    def without_own_indentation(self, sample: bytes) -> "LinePrefix":
        """The prefix without any indentation that a sample's first line lacks, as that of a nested text does."""
        if not (self.layers and self.layers[-1].is_indentation):
            return self
        outer = self._replace(layers=self.layers[:-1])
        return self if _first_lines(outer.strip(sample))[0][:1].isspace() else outer

    def outer_wrappers(self) -> "LinePrefix":
        """The outer layers that programs have added, up to the first that a chat, an editor or grep has."""
        return LinePrefix(tuple(takewhile(WRAPPERS.__contains__, self.layers)))

    def is_like(self, other: "LinePrefix") -> bool:
        """Whether the two strip the same prefix."""
        return [layer.source for layer in self.layers] == [layer.source for layer in other.layers]

    def strip(self, text: bytes) -> bytes:
        """Displayed text without the prefix on each line. No line is added or lost."""
        for layer in self.layers:
            text = layer.strip(text)
        return text

    def stamp(self, raw_line: bytes) -> str:
        """The innermost time in a line's prefix, which was written first. Empty if there is none."""
        line, stamp = without_escapes(raw_line), b""
        for layer in self.layers:
            stamp = layer.stamp(line) or stamp
            line = layer.strip(line)
        return decode(stamp)

    @property
    def names_writers(self) -> bool:
        """Whether it says which of several containers wrote each line."""
        return any(b"?P<writer>" in layer.source for layer in self.layers)

    def writer(self, raw_line: bytes) -> bytes:
        """The container that a line's prefix names. Empty if it names none."""
        line, writer = without_escapes(raw_line), b""
        for layer in self.layers:
            writer += layer.writer(line)
            line = layer.strip(line)
        return writer


def _first_lines(text: bytes) -> list[bytes]:
    """The text's first lines, without the blank ones."""
    return list(filter(bytes.strip, text.split(b"\n", _SAMPLE_LINES)[:_SAMPLE_LINES]))


def _spread(lines: list[bytes], count: int) -> list[bytes]:
    """About `count` of the lines, evenly spread. Of fewer than three times as many, all."""
    step = (len(lines) // count - 1) | 1 if len(lines) >= count else 1  # odd, because lines often alternate
    return lines[step // 2 :: step]


def _outer_layer(lines: list[bytes], layers: Sequence[Layer]) -> Layer | None:
    """The first of the layers that the lines start with."""
    # Trying a few lines first spares clean logs most of the work.
    probe = _spread(lines, _PROBE_LINES)
    initials = {line[0] for line in probe}
    for layer in layers:
        if layer.initials and initials.isdisjoint(layer.initials):
            continue
        is_likely = layer.is_on_any(probe) and layer.is_on_most(_spread(lines, _TESTED_LINES))
        if is_likely and (fitted := layer.fitted_to(lines)):
            return fitted
    return None
