"""Regenerates the README's screenshot and the example report: `make screenshot`."""

import asyncio
import os
import re
import tempfile
from pathlib import Path

from logtui.cli.main import main
from logtui.config import Settings
from logtui.discovery.finder import JobFinder
from logtui.jobs.shared_logs import SharedLogs
from logtui.ui.app import LogtuiApp
from logtui.ui.themes import load_palette
from logtui.view.log_view import ViewOptions
from logtui.view.request import UserRequest

DOCS = Path(__file__).parent
JOB = str(DOCS.parent / "samples" / "file-grew")


async def screenshot() -> str:
    app = LogtuiApp(UserRequest(JobFinder([JOB]), SharedLogs(), Settings(), ViewOptions()), load_palette("dark"))
    async with app.run_test(size=(170, 28)) as pilot:
        await pilot.pause(1)
        picture = app.export_screenshot(title="logtui samples/file-grew")
    # GitHub does not load a picture's web fonts, and a viewer should not have to fetch any.
    return re.sub(r"@font-face \{.*?\}", "", picture, flags=re.DOTALL).replace("Fira Code", "DejaVu Sans Mono, Menlo")


with tempfile.TemporaryDirectory() as no_settings:
    os.environ["XDG_CONFIG_HOME"] = no_settings
    os.environ["COLORTERM"] = "truecolor"
    os.environ.pop("NO_COLOR", None)
    (DOCS / "screenshot.svg").write_text(asyncio.run(screenshot()))
    main([JOB, "--markdown", "-o", str(DOCS / "example-report.md")])
