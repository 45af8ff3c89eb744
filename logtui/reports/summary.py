"""The verdict on one job laid out as plain text, for `--summary` and the screen's page of details."""

from collections.abc import Iterable, Iterator, Sequence

from logtui.next_step import Rerun, merged
from logtui.reports.document import AttemptRow, AttemptTable, CauseBlock, CitedLine, VerdictDocument
from logtui.reports.verdict import attempt_job, episode_line, rerun_heading
from logtui.support import formatting

_MAX_TEXT_LENGTH = 400
_MAX_ATTEMPT_TITLE_LENGTH = 100
_MAX_SCRIPT_LINES = 8


def job_summary(document: VerdictDocument, *, with_reasons: bool = False) -> Iterator[str]:
    """Yield the lines of the summary. `with_reasons` ends it with why the cause and each suspect got their rank."""
    facts = [document.system, *(f"{name} {value}" for name, value in document.facts())]
    yield f"{document.job_id}  {document.status}  ({', '.join(facts)})"
    yield " · ".join([f"{document.glyph()} {shorten_line(document.headline())}", *document.qualifiers().stated()])
    if present := document.present():
        yield f"  Now: {present}"
    if cause := document.cause():
        yield from _cause_lines(cause)
        yield from (f"  {remark}" for remark in document.remarks())
        if script := cause.script_lines(_MAX_SCRIPT_LINES):
            yield from (
                "",
                f"  What ran, from {cause.script_citation}:",
                *(f"    {shorten_line(line)}" for line in script),
            )
    yield from _paragraph(f"  {line}" for line in rerun_lines(merged([document.rerun])))
    for label, other in document.other_causes():
        yield from ("", f"{label}: {shorten_line(other.title)}", *_cause_lines(other))
    if not with_reasons and (suspects := document.suspects()):
        yield from ("", f"{document.suspects_heading()}:", *_aligned([suspect.line for suspect in suspects]))
    table, length = document.attempt_table(), formatting.capitalised(document.length())
    yield from _paragraph(filter(None, [length, *(_attempt_lines(table) if table.is_worth_showing else ())]))
    for counted, remarks in document.counted():
        yield from ("", f"Counted: {shorten_line(counted)}", *(f"  {remark}" for remark in remarks))
    yield from _paragraph(f"Match: {line.citation}  {shorten_line(line.text)}" for line in document.matches())
    yield from _paragraph(f"Note: {note}" for note in document.notes)
    if with_reasons and (ranked := list(filter(None, [cause, *document.suspects(even_if_sure=True)]))):
        yield from ("", "How the lines were ranked:")
        for each in ranked:
            line = each.line
            yield f"  {line.glyph} {line.citation} · {each.confidence} confidence · {shorten_line(each.title)}"
            yield from (f"      {reason}" for reason in each.reasons)


def rerun_lines(reruns: Sequence[Rerun]) -> Iterator[str]:
    """Yield a heading, and below it each command on a line of its own, so that it is easily copied."""
    if reruns:
        yield f"{rerun_heading(reruns)}:"
        yield from (f"  {rerun}" for rerun in reruns)


def shorten_line(text: str) -> str:
    """A log line or a title, with its middle cut out if it is too long for a summary."""
    return formatting.shorten(text, _MAX_TEXT_LENGTH)


def _paragraph(lines: Iterable[str]) -> list[str]:
    """The lines after a blank one, or nothing if there are none."""
    lines = list(lines)
    return ["", *lines] if lines else []


def _cause_lines(cause: CauseBlock) -> Iterator[str]:
    if detail := cause.detail_beside_message():
        yield f"  {shorten_line(detail)}"
    yield from _paragraph(_aligned([*cause.message(), *cause.consequences()]))
    if cause.advice:
        yield from ("", f"  What to try: {cause.advice}")


def _aligned(lines: Sequence[CitedLine]) -> Iterator[str]:
    """Yield log lines behind their glyphs and citations, with their texts in one column."""
    width = max(len(line.citation) for line in lines)
    for line in lines:
        caveat = f"  [{line.caveat}]" if line.caveat else ""
        yield f"  {line.glyph} {line.citation:{width}}  {shorten_line(line.text)}{caveat}"


def _attempt_lines(table: AttemptTable) -> Iterator[str]:
    """Yield each episode above its attempts, and then the attempts that belong to none."""
    for index, episode in [*table.episodes.items(), (None, None)]:
        if episode:
            yield f"{episode.outcome.glyph} {episode_line(episode)}"
            if waits := [f"{wait.name} {formatting.duration(wait.seconds)}" for wait in episode.waits]:
                whole = f"{formatting.duration(episode.seconds)}: " if episode.seconds else ""
                yield f"    {whole}{', '.join(waits)}"
        yield from (_attempt_line(row) for row in table.rows if row.attempt.episode == index)
    if table.unlisted_episodes:
        yield f"… and {table.unlisted_episodes:,} more; --json has them all"


def _attempt_line(row: AttemptRow) -> str:
    outcome, title = row.attempt.outcome, formatting.shorten(row.cause_title, _MAX_ATTEMPT_TITLE_LENGTH)
    job, cause = attempt_job(row.attempt), row.cause_place and f"{title} ({row.cause_place})"
    length = formatting.duration(seconds) if (seconds := row.attempt.seconds) else ""
    columns = [f"try {row.attempt.number}", outcome, length, job, row.start, row.log, cause]
    return f"    {outcome.glyph} " + "  ".join(filter(None, columns))
