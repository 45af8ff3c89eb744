"""A job's logs merged by time hold every line once, in order, and fold and filter as each does by itself."""

import random
from datetime import datetime, timedelta

import pytest

from logtui.model import LineRef
from logtui.text.query import SearchQuery
from logtui.view.filters import Include
from logtui.view.log_view import ViewOptions
from tests.compose import GREW, JOB_ID, Events, failed_job, session, write

OPCENTER = (
    'time="2024-05-06T09:04:05" level=info msg="OpCenter starting"\n'
    f'time="2024-05-06T09:30:00" level=info msg="Ready to reclaim" job={JOB_ID}\n'
)


def places(view):
    located = (view.locate(number) for number in view.lines(view.first, view.last))
    return [LineRef(source.log_range.log, line) for source, line in located]


def logs_in_turn(view):
    names = [place.log for place in places(view)]
    return [name for index, name in enumerate(names) if names[index - 1 : index] != [name]]


def test_restore_logs_stand_at_their_tries_and_logs_with_no_times_at_the_end(tmp_path):
    with session(write(failed_job(tmp_path), {"stdout.autosave": "hello\n"})) as opened:
        view = opened.finished_merged_view()
        tries = [name for number in range(3) for name in ("job.events", f"restore.log.{number}")]
        assert logs_in_turn(view) == [*tries, "job.events", "stdout.autosave"]
        for attempt in opened.job.attempts:
            assert view.number_of(LineRef(attempt.log.log, 1)) == view.number_of(attempt.start) + 1
        assert view.caveat_above(view.row_up_to(view.last)).endswith("stands at the end")


@pytest.mark.parametrize("seed", range(12))
def test_the_order_is_that_of_sorting_every_line_by_its_time(tmp_path, seed):
    chance, start = random.Random(seed), datetime.fromisoformat("2024-05-06T08:00:00")
    files, expected = {"job.events": "2024-05-06T07:00:00: Job status changed: [Submitted -> Executing]\n"}, []
    for name in ("a.log", "b.log", "c.log"):
        lines, second = [], chance.randrange(50)
        for _ in range(chance.randrange(1, 60)):
            second += chance.choice([0, 0, 1, 5, 200])
            stamped = f"{(start + timedelta(seconds=second)).isoformat()}Z INFO step {chance.random()}"
            for text in [stamped, *["  goes on"] * chance.choice([0, 0, 0, 2, 150])]:
                lines.append(text)
                expected.append((second, LineRef(name, len(lines))))
        files[name] = "\n".join([*lines, ""])
    with session(write(tmp_path, files)) as opened:
        view = opened.finished_merged_view()
        assert places(view)[1:] == [place for _, place in sorted(expected)]
        rows = list(view.rows())
        assert [line for row in rows for line in range(row.first, row.last + 1)] == list(range(1, view.last + 1))
        assert list(view.rows_upward(view.last)) == rows[::-1]
        assert all(view.locate(row.first)[0] is view.locate(row.last)[0] for row in rows)


def test_a_fold_opens_to_its_own_lines_and_filters_apply_to_every_log():
    with session(GREW) as opened:
        view = opened.finished_merged_view()
        fold = max(view.rows(), key=lambda row: row.last - row.first)
        assert (fold.last - fold.first > 7000, view.reveal(fold.first + 9)) == (True, True)
        assert view.row_from(fold.first + 9).first == fold.first + 9
    with session(GREW, ViewOptions((Include(SearchQuery("bad size|code: 9011")),))) as opened:
        assert logs_in_turn(opened.finished_merged_view()) == [*(f"restore.log.{n}" for n in range(3)), "job.events"]


def test_a_shared_log_gives_only_the_jobs_lines_until_it_is_widened(logtui, tmp_path):
    write(failed_job(tmp_path), {"opcenter.log": OPCENTER})
    assert "OpCenter starting" not in logtui(tmp_path, "--merged").out
    lines = logtui(tmp_path, "--merged", "--widen").out.splitlines()
    restart = next(index for index, line in enumerate(lines) if "OpCenter starting" in line)
    assert (lines[restart - 1].split()[0][:13], lines[restart].split()[0]) == ("restore.log.0", "opcenter.log:1")
    assert "OpCenter starting" in logtui(tmp_path, "--widen").out


def test_a_local_clock_beside_one_in_utc_is_pointed_out_until_its_zone_is_set(logtui, config, tmp_path):
    write(failed_job(tmp_path), {"app.log": "2024-05-06 11:02:00 INFO saving\n"})
    assert "app.log has local times" in logtui(tmp_path, "--merged").out
    write(config, {"config.toml": 'timezone = "Europe/Berlin"'})
    lines = logtui(tmp_path, "--merged").out.splitlines()
    assert [line.split()[0] for line in lines[4:6]] == ["app.log:1", "job.events:5"]


def test_a_merged_report_keeps_to_the_limit_and_opens_again_as_the_job(logtui, job, tmp_path):
    report = logtui(GREW, "--merged", "--no-fold", "--markdown").out
    block = report.partition("logs, merged by time")[2].partition("</details>")[0]
    assert len(report.encode()) <= 60_000
    assert ("has bad size" in block, "earlier lines are left out" in block) == (True, True)
    assert job(write(tmp_path, {"report.md": report}) / "report.md")["cause"]["id"] == "criu.file-size-changed"


def test_a_merged_report_is_redacted(logtui, tmp_path):
    write(tmp_path, {"job.events": Events().float(1).fail(), "stdout.autosave": "DB_PASSWORD=hunter22\n"})
    report = logtui(tmp_path, "--merged", "--markdown").out
    assert ("DB_PASSWORD" in report, "hunter22" in report) == (True, False)


def test_what_does_not_go_with_merging_is_refused(refusal):
    assert "--attempt" in refusal(GREW, "--merged", "--attempt", "1")
    assert "use the screen" in refusal(GREW, "--merged", "--follow")
