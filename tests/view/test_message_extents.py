"""Filters keep or hide a message whole, wherever blocks end, however far the scan is, and as the log grows."""

import random

import pytest

from logtui.model import LogRange
from logtui.support import limits
from logtui.text import line_index
from logtui.text.query import SearchQuery
from logtui.view.filters import ErrorsOnly, Exclude, FilteredLines, Include, SearchMatches
from logtui.view.log_view import ViewOptions
from tests.compose import append, session, set_block_bytes, write

FRAME = ['  File "sum.py", line 3, in add', "    total += cell"]
TRACE = ["Traceback (most recent call last):", *FRAME * 12, "KeyError: 'cell'"]
MESSAGES = [
    TRACE,
    [*TRACE, "", "During handling of the above exception, another exception occurred:", "", *TRACE],
    ["Error in solve(grid) : ", "  the grid is singular", "Calls: fit -> solve"],
    ["sum.c:4:9: error: 'cell' undeclared", "    4 |   total += cell;", "      |            ^~~~"],
    ["npm ERR! code E404", "npm ERR! the grid is not in the registry", "npm ERR! see above"],
    ["WARNING: the grid is coarse", "  refine each cell"],
]
WORDS = ["cell", "grid", "KeyError", "Traceback", "step 7", "During"]


@pytest.fixture(autouse=True)
def small_blocks(monkeypatch):
    set_block_bytes(monkeypatch, 300)
    monkeypatch.setattr(line_index, "_READ_AHEAD_BYTES", 100)
    monkeypatch.setattr(limits, "MESSAGE_LINES", 60)


def random_case(seed):
    """A log's lines, some filters, their context, and the lines that pass."""
    chance, units = random.Random(seed), []
    for _ in range(12):
        units += [[f"step {chance.randrange(30)}"] for _ in range(chance.choice([1, 3, 90]))]
        units.append(chance.choice(MESSAGES))
    wanted, unwanted = chance.sample(WORDS, 2)
    choices = [Include(SearchQuery(wanted)), Exclude(SearchQuery(unwanted)), ErrorsOnly()]
    filters, context = chance.sample(choices, chance.randint(1, 3)), chance.choice([0, 2, 30])
    lines, allowed, hits = [], set(), set()
    for unit in units:
        is_wanted = choices[0] not in filters or any(wanted in line for line in unit)
        is_picked = is_wanted and not (ErrorsOnly() in filters and unit[0].startswith(("step", "WARNING")))
        for line in unit:
            lines.append(line)
            if choices[1] not in filters or not (unwanted in line or unwanted in unit[0]):
                allowed.add(len(lines))
                hits |= {len(lines)} if is_picked else set()
    return lines, filters, context, sorted(allowed & {n + d for n in hits for d in range(-context, context + 1)})


def finished(line_filter):
    while line_filter.advance():
        pass
    return list(line_filter.lines)


@pytest.mark.parametrize("seed", range(30))
def test_filters_agree_with_a_reading_by_messages_before_the_scan_and_after(tmp_path, seed):
    lines, filters, context, expected = random_case(seed)
    with session(write(tmp_path, {"a.log": "\n".join(lines) + "\n"})) as opened:
        log = opened.snapshot.logs["a.log"]
        for each in [log] if ErrorsOnly() in filters else [log, log.with_rules(log.rules)]:
            assert finished(FilteredLines(each, LogRange("a.log"), filters, context, [])) == expected


@pytest.mark.parametrize("seed", range(30))
def test_a_log_that_grows_ends_up_filtered_and_searched_like_a_finished_one(tmp_path, seed):
    lines, filters, context, expected = random_case(seed)
    chance, text = random.Random(seed), "\n".join(lines) + "\n"
    with session(write(tmp_path, {"a.log": text[:7]})) as opened:
        log, position = opened.snapshot.logs["a.log"], 7
        filtered = FilteredLines(log, LogRange("a.log"), filters, context, [])
        found = SearchMatches(log, LogRange("a.log"), SearchQuery("e"), filtered)
        while position < len(text):
            end = text.find("\n", position + chance.choice([0, 40, 900])) + 1 or len(text)
            append(tmp_path / "a.log", text[position:end])
            position = end
            opened.reader.read()
            for _ in range(chance.choice([1, 100])):
                _ = filtered.advance() or found.advance()
        assert finished(filtered) == expected
        assert finished(found) == [line for line in expected if "e" in lines[line - 1].lower()]


def shown(tmp_path, lines, *filters, log_range=None):
    with session(write(tmp_path, {"a.log": "\n".join(lines) + "\n"}), ViewOptions(filters, context=0)) as opened:
        return [row.first for row in opened.finished_view(log_range or LogRange("a.log")).rows()]


def test_another_processs_lines_between_those_of_a_message_are_not_kept(tmp_path):
    lines = ["[rank0]: ERROR: no grid", "[rank1]: step 4", "[rank0]:   in cell 7", "[rank0]: step 5"]
    assert shown(tmp_path, lines, Include(SearchQuery("cell"))) == [1, 3]


def test_a_hit_in_another_attempts_lines_keeps_nothing(tmp_path):
    assert shown(tmp_path, TRACE, Include(SearchQuery("KeyError")), log_range=LogRange("a.log", 1, 9)) == []


def test_context_crosses_blocks_in_an_attempt_that_starts_far_down(tmp_path):
    lines = [f"step {n}" for n in range(1, 400)]
    with session(write(tmp_path, {"a.log": "\n".join(lines) + "\n"})) as opened:
        log, filters = opened.snapshot.logs["a.log"], [Include(SearchQuery("step 300"))]
        assert finished(FilteredLines(log, LogRange("a.log", 200), filters, 50, [])) == list(range(250, 351))
