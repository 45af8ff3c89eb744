"""Labelling each line of a paste as output or as prose.

A line that a format, a shape or a rule knows is output, and so are the lines that go with it in its paragraph. So is a
block of code. All else is prose.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from enum import Enum, auto
from itertools import chain, groupby, pairwise, takewhile
from typing import NamedTuple

from logtui.discovery.pastes import mending, prose, titles
from logtui.discovery.pastes.blocks import BlockKind, MarkdownBlock, PasteLine
from logtui.discovery.pastes.prose import Voice
from logtui.discovery.pastes.signs import NAMED_FORMATS
from logtui.logs.rulebook import Rulebook
from logtui.systems.registry import FORMATS

_TIMED_LINE = "|".join(format.message_start for format in NAMED_FORMATS)
_LAID_OUT = re.compile(r"\s|[^.,]{1,60}: .*[^\s.!?:]\s*$")
"""A sentence that is laid out as programs do it: indented, or with a label and no full stop."""
_ERROR_WORD = re.compile("rror|ailed|xception")
_STATEMENT = re.compile(r"[;{}]$| = |^(?://|#|import |def |raise |echo |print\()")
_EXAMINED_LINES = 200
"""How many lines of a block of code show what it is."""


class Label(Enum):
    """What some lines of a paste are."""

    OUTPUT = auto()
    QUOTED = auto()
    """Output that a sentence quotes."""
    DOUBTFUL = auto()
    """Words that are set off like output, and may be a person's. They are prose too."""
    PROSE = auto()
    HEADING = auto()
    TITLE = auto()
    """A line that names the log below it."""
    ASIDE = auto()
    """Source code, or a sentence between two paragraphs of a log. It is no evidence, and does not end the log."""
    END = auto()
    """No lines, but the end of an excerpt, as at a fence."""
    GAP = auto()
    """No lines, but a place at which another log may start with no word about it."""


class Passage(NamedTuple):
    """Lines that follow each other and have one label."""

    label: Label
    lines: Sequence[PasteLine] = ()


def passages_without_prose(blocks: Iterable[MarkdownBlock]) -> Iterator[Passage]:
    """The titles and the output in a paste that is no thread."""
    for line in (line for block in blocks for line in block.lines):
        is_title = titles.is_title(line.text.strip()) or (line.number == 1 and titles.is_tail_command(line.text))
        yield Passage(Label.TITLE if is_title else Label.OUTPUT, [line])


class ThreadLabeller:
    """One pass over a thread's blocks. It remembers only the latest line."""

    def __init__(self, rulebook: Rulebook) -> None:
        self._formats = rulebook.formats
        self._rules = rulebook.rules_for(FORMATS[-1]).trouble
        self._output_above: PasteLine | None = None
        """The latest line of the excerpt that the pass is in, if it is in one."""
        self._prose_above = ""
        """The latest line, if that was prose."""

    def passages(self, blocks: Iterable[MarkdownBlock]) -> Iterator[Passage]:
        for block, following in pairwise(chain(blocks, [None])):
            assert block  # only the last one's follower is None
            for passage in self._in_block(block, following) if block.lines else ():
                if passage.lines or passage.label in (Label.END, Label.GAP):
                    self._remember(passage)
                    yield passage
            if block.is_closed:
                self._remember(Passage(Label.END))
                yield Passage(Label.END)

    def _remember(self, passage: Passage) -> None:
        match passage.label:
            case Label.OUTPUT:
                said = (line for line in reversed(passage.lines) if not prose.is_cut(line.text.strip()))
                self._output_above, self._prose_above = next(said, self._output_above), ""
            case Label.PROSE | Label.HEADING | Label.TITLE:
                self._output_above, self._prose_above = None, passage.lines[-1].text.strip()
            case Label.END | Label.GAP:
                self._output_above, self._prose_above = None, ""
            case Label.ASIDE:
                self._prose_above = ""

    @property
    def _is_announced(self) -> bool:
        """Whether the line above promises output."""
        return prose.leads_to_output(self._prose_above) or bool(titles.names_led_to(self._prose_above))

    def _in_block(self, block: MarkdownBlock, following: MarkdownBlock | None) -> Iterator[Passage]:
        first, above = block.lines[0], self._output_above
        distance = first.number - above.last_number if above else 0
        if above and (_is_timed(above.last_text) or _is_timed(first.text)) and not prose.is_cut(first.text.strip()):
            yield Passage(Label.GAP)
        elif block.kind is BlockKind.FENCED and distance > 3:  # more than a blank line and the fence lie between
            yield Passage(Label.END)
        is_text = block.kind is BlockKind.TEXT
        if block.kind is BlockKind.HEADING and not (distance == 1 and first.text.startswith("# ")):
            yield Passage(Label.HEADING, block.lines)
        elif is_text or (_is_misplaced_prose(block) and not (block.is_closed and self._is_announced)):
            has_heading = not above and _has_underlined_heading(block.lines)
            yield Passage(Label.HEADING, block.lines[:1] if has_heading else [])
            for paragraph in mending.without_marks(block.lines[2:] if has_heading else block.lines):
                yield from self._between_titles(paragraph, is_code=False)
        elif not self._output_above and _is_source_code(block) and not _runs_into_output(block, following):
            yield Passage(Label.ASIDE, block.lines)
        else:
            yield from self._between_titles(block.lines, is_code=True)

    def _between_titles(self, lines: Sequence[PasteLine], *, is_code: bool) -> Iterator[Passage]:
        def is_title(line: PasteLine) -> bool:
            text = line.text.strip()
            return titles.is_title(text) or titles.is_bare_name(text, is_amid_output=line is not lines[0])

        for are_titles, group in groupby(lines, is_title):
            if are_titles or is_code:
                yield Passage(Label.TITLE if are_titles else Label.OUTPUT, list(group))
            else:
                yield from self._in_paragraph(mending.unwrapped(list(group)))

    def _in_paragraph(self, lines: Sequence[PasteLine]) -> Iterator[Passage]:
        """Label lines that stand in no block of code. Those that are surely a person's part the rest into runs."""
        run: dict[PasteLine, Voice] = {}
        for line in lines:
            voice = self._voice_of(line, above=next(reversed(run), None))
            if voice is Voice.PERSON:
                yield from self._in_run(run)
                yield from self._as_prose([line])
                run = {}
            else:
                run[line] = voice
        yield from self._in_run(run)

    def _voice_of(self, line: PasteLine, above: PasteLine | None) -> Voice:
        """Whose a line is, given the one above it in its run."""
        text, voice = line.text.strip(), prose.voice_of(line.text.strip())
        if voice is Voice.PROGRAM or prose.is_speaker(text):
            return voice
        if any(format.writes(text) for format in self._formats):
            return Voice.PROGRAM
        if line.is_indented and above and above.is_indented:
            return Voice.UNCLEAR
        if voice is Voice.PERSON:
            is_below_name = not above and self._prose_above.endswith(":") and titles.names_in(self._prose_above)
            return Voice.SENTENCE if is_below_name and not text.endswith((":", "?")) else voice
        if self._is_known_error(text):
            return Voice.PROGRAM
        is_lead_in = text.endswith(":") and prose.leads_to_output(text) and (voice is Voice.SENTENCE or not above)
        return Voice.PERSON if (is_lead_in and not line.is_indented) or prose.is_dated_heading(text) else voice

    def _is_known_error(self, text: str) -> bool:
        """Whether a rule knows a line from its first word to near its last, and not just some words in a sentence."""
        rule = self._rules.first(text)
        found = rule.search(text) if rule and rule.kind.is_trouble else None
        return found is not None and found.start() == 0 and 2 * found.end() > len(text)

    def _in_run(self, run: dict[PasteLine, Voice]) -> Iterator[Passage]:
        """Label lines of which none is surely a person's: those before the first of a program's, and then the rest."""
        lines = list(run)
        opening = list(takewhile(lambda line: run[line] is not Voice.PROGRAM, lines))
        has_output = len(opening) < len(lines)
        if not opening or self._goes_on_with(opening, run[opening[0]]) or (has_output and self._is_announced):
            start = 0
        elif self._output_above and not any(prose.moves_on(line.text) for line in opening):
            start = len(opening)
            yield Passage(Label.ASIDE, opening)
        elif has_output:
            words = (n for n, line in enumerate(opening, 1) if run[line] is Voice.SENTENCE or line.text.endswith(":"))
            start = max(words, default=0)
            yield from self._as_prose(lines[:start])
        else:
            yield Passage(Label.DOUBTFUL, lines if self._may_be_output(run) else [])
            yield from self._as_prose(lines)
            return
        end = len(lines) - _count_closing_remarks(lines[start:], run)
        yield Passage(Label.OUTPUT, lines[start:end])
        yield from self._as_prose(lines[end:])

    def _as_prose(self, lines: Iterable[PasteLine]) -> Iterator[Passage]:
        """Each line as prose, and then any output that it quotes. A question only asks whether that was printed."""
        for line in lines:
            yield Passage(Label.PROSE, [line])
            quotations = mending.quotations_in(line.text)
            for text in quotations:
                if prose.voice_of(text) is Voice.PROGRAM and not line.text.rstrip().endswith("?"):
                    yield Passage(Label.QUOTED, [line.with_text(text)])
                elif not prose.is_heading(line.text):
                    yield Passage(Label.DOUBTFUL, [line.with_text(text)])
            endings = mending.endings_of(line.text)
            if output := next((text for text in endings if prose.voice_of(text) is Voice.PROGRAM), ""):
                yield Passage(Label.OUTPUT, [line.with_text(output)])
            elif error := next(filter(self._is_known_error, endings), ""):
                yield Passage(Label.DOUBTFUL, [line.with_text(error)])

    def _goes_on_with(self, lines: Sequence[PasteLine], first_voice: Voice) -> bool:
        """Whether the output above goes on with some lines, which are neither sentences nor a label by itself."""
        if self._output_above is None:
            return False
        if self._output_above.last_text.endswith(":") or _LAID_OUT.match(lines[0].text):
            return True
        return first_voice is Voice.UNCLEAR and not (len(lines) == 1 and lines[0].text.rstrip().endswith(":"))

    def _may_be_output(self, run: dict[PasteLine, Voice]) -> bool:
        """Whether a paragraph that has no line of a program's may be the output that the line above leads to."""
        first = next(iter(run)).text.strip()
        if Voice.SENTENCE not in run.values():
            return self._is_announced or self._prose_above.endswith(":")
        return self._is_announced and (not first.endswith((".", "!")) or self._rules.first(first) is not None)


def _count_closing_remarks(lines: Sequence[PasteLine], voices: dict[PasteLine, Voice]) -> int:
    """How many of the last lines are sentences below a log that is whole without them: it has times, or an error."""
    count = sum(1 for _ in takewhile(lambda line: voices[line] is Voice.SENTENCE and not line.is_indented, lines[::-1]))
    above = lines[-count - 1].last_text if 0 < count < len(lines) else ""
    if above.endswith(":"):
        return 0
    if _is_timed(above):  # only an error goes on over lines with no time
        return 0 if _ERROR_WORD.search(above) else count
    are_finished = all(line.text[:1].isupper() and line.text.rstrip().endswith((".", "!")) for line in lines[-count:])
    return count if are_finished and _ERROR_WORD.search(above) else 0


def _is_timed(text: str) -> bool:
    return bool(re.match(_TIMED_LINE, text.lstrip()))


def _has_underlined_heading(lines: Sequence[PasteLine]) -> bool:
    """Whether a paragraph opens with a heading and a line of dashes as long as that, or of just three."""
    heading, underline, *_ = (*(line.text.strip() for line in lines[:2]), "")
    return underline in (mark * length for mark in "-=" for length in (3, len(heading))) and heading[0].isalnum()


def _is_misplaced_prose(block: MarkdownBlock) -> bool:
    """Whether a block of code is really prose, as it is where a fence is missing or a mail indents its text."""
    texts = [line.text.strip() for line in block.lines[:_EXAMINED_LINES]]
    voices = list(map(prose.voice_of, texts))
    has_only_words = Voice.PERSON in voices and Voice.PROGRAM not in voices and len(texts) == len(block.lines)
    is_indented_mail = block.kind is BlockKind.INDENTED and voices[0] is Voice.PERSON
    return has_only_words or is_indented_mail or any(map(prose.is_speaker, texts))


def _runs_into_output(block: MarkdownBlock, following: MarkdownBlock | None) -> bool:
    """Whether a program's line stands right below a block, as an exception does below the statement that raised it."""
    below = following.lines[:1] if following else []
    return any(
        line.number == block.lines[-1].last_number + 1 and prose.voice_of(line.text.strip()) is Voice.PROGRAM
        for line in below
    )


def _is_source_code(block: MarkdownBlock) -> bool:
    """Whether a block of code is a script or statements, in which words of trouble mean nothing."""
    texts = [line.text.strip() for line in block.lines]
    is_like_code = texts[0].startswith("#!/") or 2 * sum(1 for text in texts if _STATEMENT.search(text)) >= len(texts)
    return is_like_code and Voice.PROGRAM not in map(prose.voice_of, texts)
