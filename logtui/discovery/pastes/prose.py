"""Telling what people wrote in a thread from the lines of logs, by a line's form and by a few English words."""

import re
from collections.abc import Sequence
from itertools import pairwise

from logtui.discovery.pastes.lines import PasteLine
from logtui.systems.registry import SCHEDULERS

_CLOCK = r"\d\d?:\d\d(?: ?[AP]M)?"
_SPEAKER = re.compile(
    r"(?:[*@\w .-]{1,60} )?(?:commented|opened this issue|added a comment)(?::|$| (?:on |last |yesterday|now|-|\d))"
    rf"|\[{_CLOCK}\] [\w .-]{{1,40}}(?::|$)|[A-Za-z][\w .-]{{0,40}}(?:  {_CLOCK}| \[{_CLOCK}\]| \d\d?:\d\d ?[AP]M)$"
    r"|On .{5,150} wrote:$|(?:From|To|Cc): .{0,100}@"
)
"""A line that says who wrote what follows, as issue trackers, chats and e-mail have it."""
_LABEL = re.compile(r"(?:\[[A-Za-z][\w .@-]{0,40}\]:?|\*\*@?[\w .-]{1,40}:?\*\*:?)$")
"""A line that may name a speaker, as `[support]` does, or may be a heading in a log."""
_TIME_ALONE = re.compile(rf"{_CLOCK}$")
_SURROUNDINGS = re.compile(
    r"--$|(?:Subject|Date|Sent): |Activity$|@[\w-]+$|\[~\w|h[1-6]\. |</?details>|[\U0001F300-\U0001FAFF] ?\d*$"
)
"""What stands around a post: a signature, a subject, a mention, a heading, a reaction."""
_GREETING = re.compile(
    r"(?i:(?:hi|hello|hey|dear)(?:(?: [\w@-]+){0,3},|(?: all| team| there| everyone)?[.!]?)"
    r"|(?:thanks|thank you|thx|cheers|(?:best|kind) regards|regards)(?: [\w@-]+){0,2}[,.!]?)$"
)
_PERSONAL_WORD = re.compile(
    r"(?<![\w'\"`/.-])(?:I(?:['’](?:m|ve|ll|d))?|[Ww]e(?:['’](?:re|ve|ll|d))?|[Mm]y|[Oo]ur|[Tt]hanks|Thank you"
    r"|[Hh]ere(?:['’]s| is| are)|[Hh]i|[Hh]ey|(?:[Aa]ny|[Ss]ome)(?:one|body))(?=[ ,.:!?]|$)"
)
_TROUBLE_WORD = re.compile(r"(?i)\b(?:fail|die[ds]|dead|crash|error|kill|stuck|hang|broke|lost|wrong|logs?\b)")
_PROGRAM_PREFIX = re.compile(r"[^\s:]+: |[$+\[{<|] ?|\d+[:\t]|Traceback \(|(?:Error|Warn)\b[^.]*[:(]")
_PLAIN_WORD = re.compile(r"""[("“'*`]*[^\W\d_]+(?:['’-][^\W\d_]+)*[)"”'*`]*[.,;:?!]*""")
_LONG_ID = re.compile(r"(?<![0-9A-Za-z])(?=[A-Za-z]*\d)(?=\d*[A-Za-z])[0-9A-Za-z]{12,}")
"""A word that may be a job's id. A bare number in a sentence could be anything."""
_MIN_WORDS = 3
_MIN_SHARE_OF_PLAIN_WORDS = 0.6


def speaker_lines(lines: Sequence[PasteLine]) -> set[int]:
    """The numbers of the lines that surely say who wrote what follows. A chat may put the time below the name."""
    numbers = {line.number for line in lines if _SPEAKER.match(line.words)}
    for name, time in pairwise(lines):
        if _TIME_ALONE.match(time.words) and re.fullmatch(r"[A-Z][\w.-]*(?: [\w.-]+){0,2}", name.words):
            numbers |= {name.number, time.number}
    return numbers


def is_label(line: PasteLine) -> bool:
    return bool(_LABEL.match(line.words))


def is_greeting(line: PasteLine) -> bool:
    return bool(_GREETING.match(line.words))


def ends_a_log(line: PasteLine) -> bool:
    """Whether a line is no program's even where it touches a log: it greets, signs, or is a job's id or link."""
    return bool(_SURROUNDINGS.match(line.words)) or is_greeting(line) or names_a_job(line)


def names_a_job(line: PasteLine) -> bool:
    """Whether a line that is no program's links to a job, or is its id and no more."""
    return not looks_like_output(line) and (bool(jobs_linked_in(line.words)) or _is_only_an_id(line.words))


def is_personal(line: PasteLine) -> bool:
    """Whether a line asks, or says "I" or "we". Some programs do too."""
    text = line.words
    has_voice = text.endswith("?") or bool(_PERSONAL_WORD.search(text))
    return has_voice and not (line.is_stamped or is_indented(line)) and _has_plain_words(text)


def tells_of_trouble(line: PasteLine) -> bool:
    return bool(_TROUBLE_WORD.search(line.words))


def looks_like_output(line: PasteLine) -> bool:
    """Whether a line starts as only a program's do."""
    return line.is_stamped or is_indented(line) or bool(_PROGRAM_PREFIX.match(line.words))


def is_indented(line: PasteLine) -> bool:
    return bool(re.match(r"(?:> ?)*+(?:\t|  )", line.text))


def is_wordy(line: PasteLine) -> bool:
    """Whether a line is mostly plain words, with nothing in front that a program would put there."""
    return not looks_like_output(line) and _has_plain_words(line.words)


def is_sentence(line: PasteLine) -> bool:
    return line.words.endswith((".", ":", "!", "?")) and is_wordy(line)


def jobs_linked_in(text: str) -> list[str]:
    """The ids in a text's links to jobs' pages."""
    links = re.findall(r"https?://\S+", text)
    return list(filter(None, (system.job_id_in_link(link) for link in links for system in SCHEDULERS)))


def job_ids_in(text: str) -> list[str]:
    """The ids of jobs in a text, bare or in links."""
    return [word for word in _LONG_ID.findall(text) if any(system.is_job_id(word) for system in SCHEDULERS)]


def _is_only_an_id(text: str) -> bool:
    """Whether a line is a job's id with at most a label, such as "Job ID:"."""
    ids = job_ids_in(text)
    return len(ids) == 1 and bool(re.fullmatch(r"(?i)\W*(?:job(?: id)?\W*)?", text.replace(ids[0], "")))


def _has_plain_words(text: str) -> bool:
    words = text.split()
    plain = sum(1 for word in words if _PLAIN_WORD.fullmatch(word))
    return plain >= _MIN_WORDS and plain >= _MIN_SHARE_OF_PLAIN_WORDS * len(words)
