"""The screen while logs are being written, or the disk hangs."""

import threading

from logtui.sources import read_timeout
from logtui.sources.file_reader import FileReader
from logtui.support import limits
from logtui.ui.app import LogtuiApp
from tests.clocks import FastClock
from tests.compose import SAMPLES, Events, append, failed_job, restore_log, write
from tests.ui.pilot import piloted, screen


@piloted
async def test_following_pauses_for_a_reader_and_rings_once(tmp_path, monkeypatch):
    bells = []
    monkeypatch.setattr(LogtuiApp, "bell", lambda _: bells.append(1))
    events = Events().float(1)
    async with screen(write(tmp_path, {"job.events": events}), sees="following", clock=FastClock()) as user:
        await user.press("k", "m")
        cursor = user.cursor
        write(tmp_path, {"restore.log.0": restore_log()})
        append(tmp_path / "job.events", "".join(events.restores(5).fail().lines[-4:]))
        await user.sees("paused · 38 new lines")
        assert (user.cursor, "●" in user.text) == (cursor, True)
        await user.press("F")
        append(tmp_path / "job.events", events.say("Ready to reclaim host i-0123456789").lines[-1])
        await user.sees("Ready to reclaim host")
        await user.waits_until(lambda: bells)  # once the job has settled
        assert bells == [1]


@piloted
async def test_a_paused_reader_stays_with_a_log_that_is_overwritten(tmp_path):
    async with screen(
        write(tmp_path, {"job.events": Events().float(2), "restore.log.0": restore_log()}), sees="following"
    ) as user:
        await user.press("c")
        write(tmp_path, {"restore.log.0": restore_log("Something else")})
        await user.sees("restore.log.0 was")
        assert user.cursor == ("restore.log.0 (earlier)", 32)


@piloted
async def test_an_empty_folder_that_fills_later(tmp_path):
    async with screen(tmp_path, sees="Waiting for logs", follow=True) as user:
        failed_job(tmp_path)
        await user.sees("same in all 3 attempts")


@piloted
async def test_a_hung_read_leaves_the_keys_alive(monkeypatch):
    monkeypatch.setattr(limits, "KEPT_BYTES", 0)
    monkeypatch.setattr(limits, "KEPT_END_BYTES", 0)
    monkeypatch.setattr("logtui.support.caching.LruCache.get", lambda *_: None)
    answers, read = threading.Event(), FileReader.read
    async with screen(SAMPLES / "criu-only", sees="bad size") as user:
        monkeypatch.setattr(FileReader, "read", lambda *arguments: answers.wait() and read(*arguments))
        read_timeout.set_timeout_enabled(True)
        try:
            await user.press("]")
            await user.sees("The disk does not answer")
            await user.press("?")
            await user.sees("Previous, next try")
        finally:
            answers.set()
            read_timeout.set_timeout_enabled(False)
