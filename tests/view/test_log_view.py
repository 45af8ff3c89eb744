"""The rows of one log: folds, filters and marks lose no line."""

import random
import re

import pytest

from logtui.model import LogRange
from logtui.text import line_index
from logtui.text.query import SearchQuery
from logtui.view.filters import ErrorsOnly, Exclude, Include, OneActor
from logtui.view.log_view import ViewOptions
from tests.compose import RECORDED, SAMPLES, restore_log, session, set_block_bytes, write

KINDS = [
    "(00.{n:06})     {pid}: \tReceive fd for {n}",
    "(00.{n:06})     {pid}: vma 0x{n:x} 0x{n:x}",
    "(00.{n:06})     {pid}: Something new, number {n}",
    "(00.{n:06})     {pid}: Error (criu/x.c:1): Oops {n}",
    "(00.{n:06}) Warn  (criu/x.c:1): Careful {n}",
    "",
]


@pytest.fixture
def small_blocks(monkeypatch):
    """Shrinks the index's blocks, so that a few hundred lines cross many boundaries."""
    set_block_bytes(monkeypatch, 2500)
    monkeypatch.setattr(line_index, "_READ_AHEAD_BYTES", 100)


def random_lines(chance):
    lines = ["(00.000001) Version: 4.2 (gitid 0)"]
    for _ in range(25):
        kinds = chance.choice([KINDS[:2], KINDS[:2], KINDS[2:3], KINDS])
        lines += [
            chance.choice(kinds).format(n=chance.randrange(9999), pid=chance.choice([11, 12]))
            for _ in range(chance.choice([1, 3, 20, 200]))
        ]
    return [*lines, "the end"]


def viewed(opened, name="restore.log"):
    return opened.finished_view(LogRange(name))


@pytest.mark.parametrize("seed", range(15))
def test_rows_and_folds_together_are_exactly_the_file(tmp_path, small_blocks, seed):
    chance = random.Random(seed)
    lines = random_lines(chance)
    with session(write(tmp_path, {"restore.log": "\n".join(lines) + chance.choice(["", "\n"])})) as opened:
        view = viewed(opened)
        rows = list(view.rows())
        assert [view.log.index.line(n) for row in rows for n in range(row.first, row.last + 1)] == lines
        assert rows == list(view.rows_upward(view.last))[::-1]
        for row in filter(lambda row: row.is_folded, rows):
            inside = lines[row.first - 1 : row.last]
            assert not any("Error" in line or "Warn" in line for line in inside)
            assert view.row_from(chance.randint(row.first, row.last)) == row
            if row.fold.is_routine:
                counts = {
                    label: sum(sign in line for line in inside)
                    for label, sign in (("fd", "Receive"), ("memory", "vma"))
                }
                assert sum(counts.values()) == len(inside)
                assert not all(counts.values()) or all(
                    f"{k} {v:,}" in view.describe(row.fold) for k, v in counts.items()
                )
            view.toggle(row.first)
        assert [row.first for row in view.rows()] == list(range(1, len(lines) + 1))


@pytest.mark.parametrize("seed", range(15))
def test_filters_agree_with_a_line_by_line_reading(tmp_path, small_blocks, seed):
    chance = random.Random(seed)
    lines = random_lines(chance)
    wanted, unwanted, context = (
        chance.choice(["for 1", "new.*7$", "Oops|Careful"]),
        chance.choice(["5", "vma"]),
        chance.choice([0, 1, 5, 150]),
    )
    allowed = {n for n, line in enumerate(lines, 1) if not re.search(unwanted, line)}
    hits = [n for n in allowed if re.search(wanted, lines[n - 1])]
    view_options = ViewOptions((Include(SearchQuery(wanted)), Exclude(SearchQuery(unwanted))), context)
    with session(write(tmp_path, {"restore.log": "\n".join(lines)}), view_options) as opened:
        assert [row.first for row in viewed(opened).rows()] == sorted(
            allowed & {n + d for n in hits for d in range(-context, context + 1)}
        )


@pytest.mark.parametrize(
    "path",
    [SAMPLES / "file-grew/restore.log.0", *sorted(RECORDED.glob("criu/[ct][ow]*/*.xz"))],
    ids=lambda p: f"{p.parent.name}/{p.name}",
)
def test_large_recorded_logs_fold_to_two_per_cent(path):
    with session(path) as opened:
        view = viewed(opened, path.name)
        assert len(list(view.rows())) <= view.last * 0.02


def test_library_frames_fold_and_the_jobs_own_do_not(logtui):
    out = logtui(SAMPLES / "toil-run", "--print").out
    assert "library frames" in out
    assert "site-packages/toil/job.py" not in out
    assert 'File "/srv/flow/pipeline.py", line 68' in out


def test_one_process_still_folds(tmp_path):
    lines = [f"(00.000001)     {11 + n % 2}: \tReceive fd for {n}" for n in range(40)]
    with session(write(tmp_path, {"restore.log": "\n".join(lines)})) as opened:
        opened.view_options = ViewOptions((OneActor("12", viewed(opened).log.format),))
        assert [(row.first, row.last, row.fold.line_count) for row in viewed(opened).rows()] == [(2, 40, 20)]


def test_errors_only_keeps_a_cause_that_is_not_an_error_line():
    with session(RECORDED / "criu/tcp-dump-no-iptables", ViewOptions((ErrorsOnly(),), 0)) as opened:
        assert 430 in [row.first for row in viewed(opened, "dump.log").rows()]


def test_a_mark_is_never_folded_away(tmp_path):
    with session(write(tmp_path, {"restore.log": restore_log()})) as opened:
        view = viewed(opened)
        view.toggle_mark([10])
        assert (10, 10, None) in list(view.rows())
