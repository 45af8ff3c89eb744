"""Lines of JSON on the screen, and the screens of the declared systems' jobs."""

import re

from tests.compose import SAMPLES
from tests.ui.pilot import piloted, screen

LOG = SAMPLES / "json-lines/export.log"


@piloted
async def test_a_line_has_columns_and_its_stack_trace_stands_below_it():
    async with screen(LOG, sees="SQLException") as user:
        assert re.search(r"02:00:08.120 INFO  Connected  logger_name=\S+ thread_name=main db.host=db-2", user.text)
        assert re.search(r"ERROR Export failed: .*\n.* java.lang.IllegalStateException.*\n.* at com.example", user.text)


@piloted
async def test_the_whole_record_stands_above_the_verdict():
    async with screen(LOG, sees="SQLException") as user:
        await user.press("i")
        assert re.search(r"(?s)thread_name +main.*stack_trace.*Tables.java:143.*The job threw", user.text)


@piloted
async def test_a_filter_names_a_field_and_the_original_line_is_copied():
    async with screen(LOG, sees="SQLException") as user:
        await user.press("&", *"db.pool=8", "enter")
        await user.waits_until(lambda: "Starting export" not in user.text and "Connected" in user.text)
        await user.press("y")
        assert user.pilot.app.clipboard.strip() == LOG.read_text().split("\n")[1]


@piloted
async def test_the_table_of_a_trees_tasks_leads_to_the_log_of_one_that_worked():
    async with screen(SAMPLES / "airflow-logs/dag_id=retries_exhausted", sees="KeyError") as user:
        await user.press("a")
        assert re.search(r"(?s)transform .*failed 3 times.*try 3.*extract .*succeeded", user.text)
        await user.press("G", "enter")
        await user.sees("Marking task as SUCCESS")
