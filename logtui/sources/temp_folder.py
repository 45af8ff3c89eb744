"""Private temporary folders, for the copies of all that is not read in place."""

import atexit
import shutil
import tempfile
from pathlib import Path

from logtui.support.errors import LogtuiError, reason


def write_failure_message(error: OSError) -> str:
    """The message for a failed write to the temporary folder, which usually means a full disk."""
    return f"cannot write to the temporary folder ({reason(error)}); set TMPDIR to a folder with room"


def new_folder() -> Path:
    """Make an empty folder that only this user can read, and that is removed when the program exits."""
    try:
        folder = tempfile.mkdtemp(prefix="logtui-")
    except OSError as error:
        raise LogtuiError(write_failure_message(error)) from None
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return Path(folder)
