"""Seeing what else happened: a shared log widened, and all logs merged by time."""

from tests.compose import JOB_ID, Events, append, failed_job, restore_log, write
from tests.ui.pilot import GREW, NARROW, piloted, screen

OPCENTER = "".join(
    f'time="2024-05-06T{time}" level=info msg="{message}"{keys}\n'
    for time, message, keys in [
        ("07:59:00", "Job submitted", f" job={JOB_ID}"),
        ("08:30:00", "Job submitted", " job=z9y8x7w6v5u4t3s2r1q0p"),
        ("09:04:05", "OpCenter starting", ""),
        ("11:00:00", "Cleaning up", ""),
    ]
)


@piloted
async def test_a_narrowed_log_says_so_and_one_key_widens_it_at_the_same_moment(tmp_path):
    async with screen(write(failed_job(tmp_path), {"opcenter.log": OPCENTER}), NARROW, sees="bad size") as user:
        await user.press("O")
        await user.sees("opcenter.log  all 4 lines (O narrows)")
        assert user.cursor == ("opcenter.log", 3)
        await user.press("O", "/", *"starting", "enter")
        await user.sees("no match in this job's lines; O widens")
        assert "opcenter.log  1 of 4 lines (O widens)" in user.text
        await user.press("O")
        await user.sees("OpCenter starting")


@piloted
async def test_a_shared_log_with_no_line_of_the_jobs_can_still_be_opened(tmp_path):
    write(tmp_path, {"opcenter.log": OPCENTER.partition("\n")[2]})
    failed_job(tmp_path / "job")
    async with screen(tmp_path, sees="bad size") as user:
        await user.press("O")
        await user.sees("OpCenter starting")
        assert user.cursor == ("opcenter.log", 2)


@piloted
async def test_merging_keeps_the_cursors_line_and_the_keys_work_across_logs():
    async with screen(GREW, sees="bad size") as user:
        await user.press("M")
        await user.sees("line 9,109 of 9,113 in restore.log.0")
        await user.press("/", *"has bad size", "enter", "n")
        await user.sees("2 of 3")
        assert user.cursor[0] == "restore.log.1"
        await user.press("m", "v", "G", "y")
        assert "has bad size" in user.app.clipboard and "Job failed." in user.app.clipboard
        await user.press("c", "E")
        assert user.cursor[0] == "restore.log.0"
        await user.press("]", "j")
        assert user.cursor == ("restore.log.1", 1)
        await user.press("escape", "escape")
        await user.sees("line 1 of 9,119")
        assert (user.cursor, user.app.screen.state.session.mark_count) == (("restore.log.1", 1), 1)


@piloted
async def test_the_merged_view_is_filtered_and_exported_as_it_is_printed(logtui):
    expected = logtui(GREW, "--markdown", "--merged", "--errors").out
    async with screen(GREW, sees="bad size") as user:
        await user.press("M", "!")
        await user.sees("6 logs by time")
        await user.press("x", "y")
        assert user.app.clipboard == expected


@piloted
async def test_the_merged_view_follows_and_a_paused_cursor_stays_on_its_line(tmp_path):
    events = Events().leave().arrive()
    write(tmp_path, {"job.events": events, "stdout.autosave": "first\nsecond\n"})
    async with screen(tmp_path, sees="following") as user:
        await user.press("M")
        await user.sees("second")
        await user.press("k")
        known = len(events.lines)
        append(tmp_path / "job.events", "".join(events.restores(5).lines[known:]))
        write(tmp_path, {"restore.log.0": restore_log()})
        await user.sees("Restoring FAILED")
        assert user.cursor == ("stdout.autosave", 1)
