"""Making a rule from a line, and choosing the cause."""

from tests.compose import WORK, Events, write
from tests.ui.pilot import GREW, NARROW, piloted, screen


def licence_job(folder, number):
    events = Events(f"job{number}".ljust(21, "x"), host=number).leave()
    events.say(f"Failed to acquire a seat for {events.instance}, limit {number}00 reached").become("FailToComplete")
    return write(folder / f"job-{number}", {"job.events": events})


@piloted
async def test_a_taught_rule_explains_this_job_the_others_and_later_runs(tmp_path, config, jobs):
    for number in (1, 2, 3):
        licence_job(tmp_path, number)
    write(tmp_path, {"fine/job.events": Events().become("Completed")})
    async with screen(tmp_path, NARROW, sees="4 jobs") as user:
        await user.press("enter")
        await user.sees("r makes a rule")
        await user.press("m", "r")
        await user.sees("It matches 2 of 3 other jobs")
        assert r"for \S+, limit \d+ reached$" in user.text
        await user.press("enter", "enter")
        await user.sees("It needs a title")
        await user.press(*'No "seat"', "enter", *"acc", "enter", *"Buy more.", "enter")
        await user.sees("it explains this job")
        assert '✖ No "seat"' in user.text and "probably the account's fault" in user.text
        assert user.app.screen.state.session.mark_count == 1
        await user.press("escape")
        await user.sees('3  No "seat"')
    assert [path.name for path in config.glob("rules/*")] == ["no-seat.toml"]
    causes = [job["cause"] for job in jobs(tmp_path) if job["cause"]]
    assert [(cause["id"], cause["owner"], cause["advice"]) for cause in causes] == [
        ("user.no-seat", "account", "Buy more.")
    ] * 3


@piloted
async def test_the_list_of_jobs_outlives_a_note_on_the_rules_that_a_taught_rule_clears(tmp_path, config):
    for number in (1, 2):
        licence_job(tmp_path, number)
    async with screen(tmp_path, sees="2 jobs") as user:
        user.app.workspace.request.shared_logs.rulebook.notes = ("A pattern was dropped",)
        licence_job(tmp_path, 3)
        await user.sees("A pattern was dropped")
        await user.press("enter")
        await user.sees("r makes a rule")
        await user.press("r", "enter", *"No seat", "enter", "enter", "enter")
        await user.sees("it explains this job")
        await user.press("escape")
        await user.sees("3  No seat")


@piloted
async def test_a_line_can_be_called_harmless(tmp_path, job):
    write(tmp_path, {"a.log": f"{WORK}ERROR: cache 12 is cold\n"})
    async with screen(tmp_path, sees="cache 12") as user:
        await user.press("G", "r", "h", "enter")
        await user.sees("such lines are harmless")
        assert "No sign of a failure" in user.text
        await user.press("r")
        await user.sees("Your rule user.error-cache-is-cold matches this line already")
    assert job(tmp_path)["suspects"] == []


@piloted
async def test_a_pattern_or_a_title_that_cannot_work_is_not_saved(tmp_path, config):
    async with screen(licence_job(tmp_path, 1), sees="acquire") as user:
        await user.press("r", "p", "ctrl+u", *"nothing", "enter")
        await user.sees("does not match the line")
        await user.press("ctrl+u", *"Failed to", "enter", "enter", *"No {seat}", "enter")
        await user.sees("Braces are for")
        assert not list(config.glob("rules/*"))
        await user.press("escape", "escape")
        await user.sees("no rule knows")


@piloted
async def test_the_user_chooses_the_cause_for_the_report_and_can_take_it_back():
    async with screen(GREW, sees="bad size") as user:
        await user.press("j", "C")
        await user.sees("User's choice: Unable to open fd=894")
        assert "differently" not in user.text
        await user.press("x", "y", "escape")
        report = user.app.clipboard
        assert "which this report's author chose, is at `restore.log.0:9110`" in report
        assert "restore.log.0:9109" in report.partition("logtui's own choice")[2].partition("###")[0]
        assert user.app.workspace.home_jobs()[0].cause.id == "criu.file-size-changed"  # which is what would be recorded
        await user.press("C")
        await user.sees("✖ A file changed size")
