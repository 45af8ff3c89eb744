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
        assert "It quotes what the filters show: errors only." in user.text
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
async def test_the_preview_shows_what_was_replaced_and_puts_one_back(tmp_path):
    write(tmp_path, {"a.log": f"{WORK}token=hunter22\ngot Hq4wXr7TnZ2kLb9Vd back\nMemoryError\n"})
    async with screen(tmp_path, NARROW, sees="ran out") as user:
        await user.press("x")
        await user.sees("1 word that may be a secret")
        await user.press("n")
        await user.sees("got [maybe-secret-1] back")
        await user.sees("[maybe-secret-1] is Hq4wXr7TnZ2kLb9Vd")
        await user.press("u", "y")
        assert "got Hq4wXr7TnZ2kLb9Vd back" in user.app.clipboard
        assert "hunter22" not in user.app.clipboard
        assert "Redacted: 1 secret." in user.app.clipboard
        await user.press("u", "y")
        assert "Hq4w" not in user.app.clipboard
        await user.press("n")
        await user.sees("[secret-1] is hunter22")


@piloted
async def test_the_users_sentence_stands_first_stays_text_and_outlasts_the_preview():
    async with screen(GREW, NARROW, sees="bad size") as user:
        await user.press("x", "w", *"Ours, @ops. PASSWORD=hunter22", "enter")
        await user.sees("Ours,")
        await user.press("escape", "x", "y")
        assert user.app.clipboard.split("\n")[1:4:2] == [
            "Ours, `@ops. PASSWORD=[secret-1]`",
            "## ✖ A file changed size after the checkpoint",
        ]


@piloted
async def test_the_command_for_a_comment_takes_an_issues_number_or_address(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    address, file = "https://github.example/a/b/issues/12", tmp_path / "logtui-k3v9x2mq7hwd4tn8bz5rc.md"
    async with screen(GREW, NARROW, sees="bad size") as user:
        await user.press("x", "s", "enter")
        await user.sees("gh issue comment ISSUE")
        await user.press("C", *"12; ls", "enter")
        await user.sees("no issue's number")
        for typed, issue in (("#12", "12"), (f"{address}#issuecomment-5", address)):
            await user.press("ctrl+u", *typed, "enter")
            assert user.app.clipboard == f"gh issue comment {issue} --body-file {file}"
            await user.press("C")
