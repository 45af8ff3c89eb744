"""Telling what people wrote in a thread from the lines of logs, by the form of the line alone."""

import re

from logtui.discovery.pastes.lines import PasteLine
from logtui.patterns import lazy
from logtui.systems.registry import KNOWN_SYSTEMS

_SPEAKER = lazy(
    r"(?:\[[A-Za-z][\w .@-]{0,40}\]:?"  # [support]
    r"|\*\*@?[\w .-]{1,40}:?\*\*:?"  # **support:**
    r"|(?:@?[\w-]{1,39} )?(?:commented|opened|replied) (?:on |last |yesterday|now|\d).{0,60}"  # GitHub
    r"|(?:\[\d\d?:\d\d(?: [AP]M)?\] [\w .-]{1,40}|[A-Za-z][\w .-]{0,40} \[?\d\d?:\d\d ?[AP]M\]?):?"  # chats
    r"|On .{5,150} wrote:|(?:From|To|Cc): .{0,100}@.{1,200}|Subject: .*)$"  # e-mail
)
_PERSONAL_WORD = lazy(
    r"(?<![\w'\"`/.-])(?:I(?:['’](?:m|ve|ll|d))?|[Ww]e(?:['’](?:re|ve|ll|d))?|[Mm]y|[Oo]ur|[Tt]hanks|Thank you"
    r"|[Hh]ere(?:['’]s| is| are))(?=[ ,.:!?]|$)"
)
_GREETING = lazy(r"(?:Hi|Hello|Hey|Dear|Thanks|Thank you|Cheers|Regards|Best regards)(?: [\w@-]+){0,2}[,.!]?$")
_PROGRAM_PREFIX = lazy(r"\S+: |[$+#\[{<|] ?|\d+[:\t]")
_PLAIN_WORD = lazy(r"""[("“'*`]*[^\W\d_]+(?:['’-][^\W\d_]+)*[)"”'*`]*[.,;:?!]*""")
_MIN_WORDS = 3
_MIN_SHARE_OF_PLAIN_WORDS = 0.6


def is_speaker(line: PasteLine) -> bool:
    """Whether a line says who wrote what follows, as issue trackers, chats and e-mail do."""
    return bool(_SPEAKER.match(line.words))


def is_talk(line: PasteLine) -> bool:
    """Whether a line is surely a person's: it names a speaker, greets, asks, links to a job, or says "I" or "we"."""
    text = line.words
    if is_speaker(line) or _GREETING.match(text):
        return True
    if line.is_stamped or _is_indented(line):
        return False
    is_personal = text.endswith("?") or bool(_PERSONAL_WORD.search(text))
    return (is_personal and _has_plain_words(text)) or bool(job_linked_in(text))


def is_wordy(line: PasteLine) -> bool:
    """Whether a line is mostly plain words, with nothing in front that a program would put there."""
    text = line.words
    return not (line.is_stamped or _is_indented(line) or _PROGRAM_PREFIX.match(text)) and _has_plain_words(text)


def is_sentence(line: PasteLine) -> bool:
    return line.words.endswith((".", ":", "!", "?")) and is_wordy(line)


def job_linked_in(text: str) -> str:
    """The id in the last link to a job's page. Empty if the text has none."""
    links = reversed(re.findall(r"https?://\S+", text))
    return next(filter(None, (system.job_id_in_link(link) for link in links for system in KNOWN_SYSTEMS)), "")


def _is_indented(line: PasteLine) -> bool:
    return bool(re.match(r"(?:> ?)*+(?:\t|  )", line.text))


def _has_plain_words(text: str) -> bool:
    words = text.split()
    plain = sum(1 for word in words if _PLAIN_WORD.fullmatch(word))
    return plain >= _MIN_WORDS and plain >= _MIN_SHARE_OF_PLAIN_WORDS * len(words)
