"""The document that text, Markdown and the screen all lay out."""

import cmarkgfm
import pytest

from logtui.model import Attempt, Cause, Confidence, Episode, Job, LineRef, Outcome, Owner
from logtui.redaction.redactor import Redactor
from logtui.reports.document import VerdictDocument
from logtui.reports.github_markdown import MarkdownWriter
from logtui.reports.spans import Advice, Citation, Link, LogText, OwnWords, Phrase, UserNote
from logtui.reports.summary import job_summary
from tests.compose import GREW


def cause_at(line, **fields):
    return Cause("disk-full", "The disk is full", LineRef("job.log", line), "  50%\r  ENOSPC ", "ENOSPC", **fields)


def job_of_tasks(count, failed):
    """A job with an episode and an attempt for each task, of which one failed."""
    cause = cause_at(failed)
    outcomes = [Outcome.FAILED if index == failed else Outcome.SUCCEEDED for index in range(count)]
    attempts = [Attempt(1, each, episode=n, cause=cause if n == failed else None) for n, each in enumerate(outcomes)]
    episodes = [Episode(f"task {index}", "ran", outcome) for index, outcome in enumerate(outcomes)]
    return Job("7", "7", "plain", Outcome.FAILED, cause=cause, attempts=tuple(attempts), episodes=tuple(episodes))


def test_each_part_of_a_verdict_has_a_name():
    cause = cause_at(3, advice="Free `/tmp`.", owner=Owner.PLATFORM, confidence=Confidence.MEDIUM)
    document = VerdictDocument(Job("7", "7", "plain", Outcome.RUNNING, cause=cause))
    line, qualifiers = document.cause().line, document.qualifiers()
    assert (document.glyph(), document.headline(), document.cause().advice) == ("▲", cause.title, "Free `/tmp`.")
    assert (line.citation, line.text, line.indented_text) == ("job.log:3", "ENOSPC", "  ENOSPC")
    assert (qualifiers.doubt, qualifiers.blame) == ("not certain", "probably the platform's fault")
    assert qualifiers.stated() == [qualifiers.finality, qualifiers.doubt, qualifiers.blame]


@pytest.mark.parametrize(
    "kind", [str, LogText, Citation, Advice, UserNote, Link, Phrase, lambda x: Phrase(OwnWords("a"), x)]
)
def test_every_span_but_logtuis_own_is_redacted_and_stays_text(kind):
    markdown = MarkdownWriter(Redactor({})).render(kind("<b>x</b> **y** password=Xk29fjq0Lm"))
    page = cmarkgfm.github_flavored_markdown_to_html(markdown)
    assert "&lt;b&gt;x&lt;/b&gt; **y**" in page and "Xk29fjq0Lm" not in page


def test_log_text_that_is_joined_to_own_words_is_still_escaped():
    assert MarkdownWriter(Redactor({})).render(OwnWords("see ") + "@all") == "see `@all`"


def test_the_verdicts_attempt_is_listed_however_many_there_are():
    document = VerdictDocument(job_of_tasks(100, failed=50))
    lines = list(job_summary(document))
    assert "✖ task 50: ran" in lines and lines[-1] == "… and 80 more; --json has them all"
    table = document.attempt_table(max_attempts=15)
    assert list(table.episodes) == [row.attempt.episode for row in table.rows] == list(range(50, 65))
    assert table.unlisted_episodes == 85


def test_an_episode_with_no_attempt_is_listed_among_those_that_have_one():
    episodes = Episode("float 1", "restored", Outcome.SUCCEEDED), Episode("float 2", "no checkpoint", Outcome.FAILED)
    job = Job(
        "7", "7", "plain", Outcome.FAILED, attempts=(Attempt(1, Outcome.SUCCEEDED, episode=0),), episodes=episodes
    )
    assert tuple(VerdictDocument(job).attempt_table(max_attempts=15).episodes.values()) == episodes


@pytest.mark.parametrize("form", ["--summary", "--markdown"])
def test_one_attempts_own_cause_follows_the_verdict(logtui, form):
    assert "Attempt 3.2:" in logtui(GREW, form, "--attempt", "3.2").out
