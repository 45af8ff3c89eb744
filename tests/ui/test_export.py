"""The preview of a report, and saving or copying from it."""

from tests.compose import WORK, failed_job, restore_log, write
from tests.ui.pilot import GREW, NARROW, piloted, screen


@piloted
async def test_export_is_the_same_bytes_and_never_overwrites_unasked(tmp_path, monkeypatch, logtui):
    expected = logtui(GREW, "--markdown", "--errors").out
    monkeypatch.chdir(tmp_path)
    saved = tmp_path / "logtui-k3v9x2mq7hwd4tn8bz5rc.md"
    saved.write_text("mine")
    async with screen(GREW, sees="bad size") as user:
        await user.press("!", "x")
        await user.sees("Redacted: 1 IP address")
        await user.press("s", "enter")
        await user.sees("Overwrite it?")
        await user.press("enter")
        assert saved.read_text() == "mine"
        await user.press("enter", "y", "enter")
        await user.sees("gh issue create --title")
    assert saved.read_text() == expected


@piloted
async def test_saving_never_offers_to_overwrite_a_log(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "hard.md").hardlink_to(failed_job(tmp_path / "job") / "restore.log.0")
    async with screen(tmp_path / "job", sees="bad size") as user:
        await user.press("x", "s", "ctrl+u", *"hard.md", "enter")
        await user.sees("hard.md is one of the logs")
        assert "Overwrite" not in user.text
    assert (tmp_path / "hard.md").read_text() == restore_log()


@piloted
async def test_the_preview_keeps_its_report_when_the_causes_log_is_rewritten(tmp_path):
    async with screen(failed_job(tmp_path), sees="bad size") as user:
        home = user.app.screen
        await user.press("x", "y")
        before = user.app.clipboard
        write(tmp_path, {"restore.log.0": "(00.000036) Version: 3.19 (gitid 0)\n"})
        await user.waits_until(lambda: home.state.session.reader.snapshot.file_events.total)
        await user.press("r")
        await user.sees("Redaction is off")
        await user.press("r", "y")
        assert ("has bad size" in before, user.app.clipboard) == (True, before)


@piloted
async def test_the_preview_points_out_a_random_word_and_goes_to_it(tmp_path):
    write(tmp_path, {"a.log": f"{WORK}got Hq4wXr7TnZ2kLb9Vd back\nMemoryError\n"})
    async with screen(tmp_path, NARROW, sees="ran out") as user:
        await user.press("x")
        await user.sees("1 random-looking word is left in")
        assert "got Hq4w" not in user.text
        await user.press("n")
        await user.sees("got Hq4w")
