"""The table of a job's floats, tries or tasks, and the way from a row to its lines."""

import re

from tests.compose import SAMPLES, append, waiting_job, write
from tests.systems.nextflow_logs import Launch
from tests.ui.pilot import GREW, NARROW, piloted, screen


def good_run():
    run = Launch()
    for name in ("TRIM (a)", "TRIM (b)", "COUNT (a)"):
        run.submit(name)
        for _ in range(2 if name == "TRIM (b)" else 0):
            run.log("waiting")
        run.complete(stderr=f"output of {name}\n")
    return run


def names(user):
    return re.findall(r"(?m)^│ . (\w+ \(\w\))", user.text)


@piloted
async def test_a_float_leads_to_its_events_and_a_try_to_its_log():
    async with screen(GREW, sees="bad size") as user:
        await user.press("a")
        assert re.search(r"float 2 +09:51:36 +4m55s +restored on try 1 +wave-ride .* 32 → 64 GB +41s +4m12s", user.text)
        await user.press("j", "enter")
        assert user.cursor == ("restore.log.1", 9115)
        await user.press("a", "g", "j", "enter")
        assert user.cursor == ("job.events", 20)


@piloted
async def test_on_a_small_screen_nothing_of_a_float_is_dropped():
    async with screen(GREW, NARROW, sees="bad size") as user:
        await user.press("a", "g")
        assert all(each in user.text for each in ("spot interruption", "32 GB", "waiting for an instance 4m11s"))
        await user.press("escape")
        assert "restore.log.0" in user.text and "History" not in user.text


@piloted
async def test_each_try_shows_its_own_work_folder():
    async with screen(SAMPLES / "nextflow-run", NARROW, sees="memory") as user:
        await user.press("a")
        assert re.findall(r"try \d (\S{9})", user.text)[-3:] == ["b4/232b26", "20/943fd7", "12/3d5cbf"]


@piloted
async def test_a_good_run_opens_on_its_tasks_and_any_tasks_log_opens(tmp_path):
    async with screen(write(tmp_path, good_run().end().files), sees="COUNT (a)") as user:
        assert "Task submitter" not in user.text
        await user.press("j", "enter")
        await user.sees("output of TRIM (b)")
        await user.press("escape")
        assert names(user) == ["TRIM (a)", "TRIM (b)", "COUNT (a)"]


@piloted
async def test_tasks_are_sorted_filtered_and_narrowed_to_a_process(tmp_path):
    async with screen(write(tmp_path, good_run().end().files), sees="COUNT (a)") as user:
        await user.press("s")
        assert names(user)[0] == "TRIM (b)"
        await user.press("/", *"(a)", "enter")
        assert names(user) == ["TRIM (a)", "COUNT (a)"]
        await user.press("escape", "tab", "G")
        assert names(user) == ["COUNT (a)"]


@piloted
async def test_the_table_keeps_up_with_a_run_and_a_running_tasks_log_is_followed(tmp_path):
    run = good_run()
    async with screen(write(tmp_path, run.files), sees="3 tasks done") as user:
        await user.press("a")
        append(tmp_path / ".nextflow.log", run.submit("COUNT (b)").lines[-1] + "\n")
        await user.waits_until(lambda: names(user)[:1] == ["COUNT (b)"])
        await user.press("g", "enter")
        await user.sees("COUNT (b) has no log of its own here")
        log = f"work/{run.folder()}/.command.log"
        write(tmp_path, {log: "chunk one\n"})
        await user.press("a", "enter")
        await user.sees("chunk one")
        append(tmp_path / log, "chunk two\n")
        await user.sees("chunk two")
        assert "following" in user.text


@piloted
async def test_the_commands_for_a_line_are_not_offered_and_do_nothing():
    async with screen(GREW, sees="bad size") as user:
        await user.press("a", "r")
        assert "There is no line here" in user.footer
        offered = {command.id for command in user.app.screen.offered_commands()}
        assert offered.isdisjoint({"teach", "mark", "next_error", "sort_tasks"}) and {"export", "cause"} <= offered


@piloted
async def test_a_running_floats_length_ticks_and_the_timeline_runs_on_to_now(tmp_path):
    async with screen(write(tmp_path, {"job.events": waiting_job(50, earlier_floats=1)}), sees="Stalled") as user:
        assert re.search(r"━ float 2, spot, 51 min ━", user.text)
        await user.press("a")
        length = re.search(r"float 2 +\S+(?: \S+)? +(5\dm\d\ds)", user.text)[1]
        await user.waits_until(lambda: length not in user.text)


@piloted
async def test_what_a_small_screen_has_no_column_for_is_shown_for_the_cursors_task():
    async with screen(SAMPLES / "toil-run", NARROW, sees="RuntimeError") as user:
        await user.press("a")
        assert "╰─ asked for disk 9.5 Mi, memory 95.4 Mi" in user.text


@piloted
async def test_a_task_with_no_log_is_not_shown_beside_that_of_another():
    async with screen(SAMPLES / "snakemake-run", sees="FileNotFoundError") as user:
        assert "Traceback" in user.text
        await user.press("a", "G", "enter")
        await user.sees("has no log of its own")
        assert user.app.screen.state.is_zoomed and user.cursor[0] == user.app.screen.state.job.main.log
