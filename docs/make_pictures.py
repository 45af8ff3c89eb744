"""Regenerates the README's screenshots and the example report: `make screenshot`."""

import asyncio
import os
import re
import tempfile
from pathlib import Path

from logtui.cli.main import main
from logtui.discovery.finder import JobFinder
from logtui.jobs.shared_logs import SharedLogs
from logtui.settings import Settings
from logtui.ui.app import LogtuiApp
from logtui.ui.themes import load_palette
from logtui.ui.workspace import Workspace
from logtui.view.log_view import ViewOptions
from logtui.view.request import UserRequest

DOCS = Path(__file__).parent
SAMPLES = DOCS.parent / "samples"


async def screenshot(sample: str, size: tuple[int, int]) -> str:
    request = UserRequest(JobFinder([str(SAMPLES / sample)]), SharedLogs(), Settings(), ViewOptions())
    app = LogtuiApp(Workspace(request), load_palette("dark"))
    async with app.run_test(size=size) as pilot:
        await pilot.pause(2)
        picture = app.export_screenshot(title=f"logtui samples/{sample}")
    assert str(SAMPLES) not in picture, "the picture shows where the checkout is"
    # GitHub does not load a picture's web fonts, and a viewer should not have to fetch any.
    return re.sub(r"@font-face \{.*?\}", "", picture, flags=re.DOTALL).replace("Fira Code", "DejaVu Sans Mono, Menlo")


with tempfile.TemporaryDirectory() as no_settings:
    os.environ["XDG_CONFIG_HOME"] = no_settings
    os.environ["COLORTERM"] = "truecolor"
    os.environ.pop("NO_COLOR", None)
    os.chdir(DOCS.parent)  # the screen shows paths from the working folder
    (DOCS / "screenshot.svg").write_text(asyncio.run(screenshot("file-grew", (160, 32))))
    (DOCS / "triage.svg").write_text(asyncio.run(screenshot("many-jobs", (160, 40))))
    main([str(SAMPLES / "file-grew"), "--markdown", "-o", str(DOCS / "example-report.md")])
