"""Recording, solving and annotating incidents on the screen."""

import re
from functools import partial

import pytest

from logtui.discovery.opening import SourceOptions
from logtui.fleet.baseline import load_baseline
from logtui.incidents.incident import Edit
from logtui.incidents.incident_file import IncidentFile
from logtui.jobs.selection import Selection
from logtui.jobs.shared_logs import SharedLogs
from logtui.reports.incident_example import ExampleWriter
from logtui.support.errors import LogtuiError
from logtui.view.incident_task import IncidentTask
from tests.compose import Events, write
from tests.ui.pilot import NARROW, WIDE, piloted, screen
from tests.weeks import NO_SNAPSHOT, QUOTA, ids


@pytest.fixture
def file(tmp_path):
    return IncidentFile(tmp_path / "incidents.db", ExampleWriter({}))


@pytest.fixture
def recorded(logtui, file, week1):
    logtui(week1, "--incidents", file.path)
    return IncidentFile(file.path, ExampleWriter({}))


def stored(file):
    return {each.key: (each.count, each.status, [note.text for note in each.notes]) for each in file.read()}


def test_a_note_that_a_busy_file_refuses_is_written_later(recorded, monkeypatch):
    def refuse(edits):
        raise LogtuiError("it is busy")

    task = IncidentTask(recorded, Selection())
    task.edits.append(Edit(QUOTA, note="raised"))
    with monkeypatch.context() as patch:
        patch.setattr(recorded, "edit", refuse)
        task.step()
    task.finish()
    assert (list(task.problems), stored(recorded)[QUOTA][2]) == (["it is busy"], ["raised"])


@piloted
async def test_a_triage_records_its_jobs_and_solves_and_annotates_a_cause(file, week1):
    async with screen(week1, sees="seen 3 times since 20 February 2024", incidents=file) as user:
        await user.press("R", "A", *"[b]raised", "enter")
        await user.sees("[b]raised")
        await user.press("j", "R")
        await user.sees("solved as of 21 February")
        week1.lost("2024-03-05T08:00")
        await user.sees("recurred after")
    assert stored(file) == {QUOTA: (3, "solved", ["[b]raised"]), NO_SNAPSHOT: (3, "recurred", [])}


@piloted
async def test_a_job_says_how_often_its_cause_was_seen_with_the_note(recorded, week1):
    recorded.edit([Edit(QUOTA, note="Ticket 812")])
    async with screen(week1.path_of(ids(1)[0]), NARROW, sees="seen 3 times since 20 Feb", incidents=recorded) as user:
        assert re.search("Note +Ticket 812", user.text)
        await user.press("R")
        await user.sees("solved as of")
        await user.press("R", "I")
        await user.sees("2 incidents · 2 open")
        assert "Ticket 812" in user.text
        await user.press("escape")
        await user.sees("job.events")


@piloted
async def test_a_followed_job_is_recorded_when_it_fails(file, tmp_path):
    events = Events().leave().say("Failed to create volume: VolumeLimitExceeded")
    folder = write(tmp_path / "job", {"job.events": events})
    async with screen(folder, incidents=file) as user:
        await user.press("R")
        await user.sees("No failure of this kind has been recorded")
        write(folder, {"job.events": events.become("FailToComplete")})
        await user.sees("seen once")
    assert stored(file) == {QUOTA: (1, "open", [])}


@pytest.mark.parametrize("size", [NARROW, WIDE])
@piloted
async def test_with_no_path_the_incidents_are_shown_and_kept_up_to_date(recorded, size):
    async with screen(None, size, sees="days since the last incident", incidents=recorded) as user:
        assert "Example  job" in user.text and "q quit" in user.footer
        await user.press("/", *"quota", "enter", "y")
        assert user.app.clipboard.split("\n") == ids(2, 1, 3)
        await user.press("x", "y")
        assert "## Open incidents" in user.app.clipboard and "snapshot" not in user.app.clipboard
        await user.press("escape", "escape")
        user.app.workspace.worker.call(partial(recorded.edit, [Edit(NO_SNAPSHOT, is_solved=True)]))
        await user.sees("2 incidents · 1 open · 1 solved")


@piloted
async def test_a_file_that_cannot_be_written_is_reported(file, week1):
    file.path.write_text("something else")
    async with screen(week1, sees="is no incident file", incidents=file):
        assert file.path.read_text() == "something else"


@piloted
async def test_without_a_file_the_keys_say_how_to_get_one(week1):
    async with screen(week1, sees="following") as user:
        await user.press("R")
        await user.sees("give --incidents FILE")


@piloted
async def test_a_cause_that_is_gone_can_be_solved_even_on_a_tiny_screen(recorded, week1, week2):
    baseline = load_baseline(str(week1), SharedLogs(), SourceOptions(), list)
    async with screen(week2, (50, 10), sees="following", incidents=recorded, baseline=baseline) as user:
        await user.waits_until(lambda: len(user.app.workspace.history.incidents) == 4)
        assert "✖ j000" in user.text and "q quit" in user.text
        await user.press("G", "R")
        await user.sees("solved")
    assert stored(recorded)[QUOTA] == (3, "solved", [])
