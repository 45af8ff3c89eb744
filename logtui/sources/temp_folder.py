"""The private temporary folder, for the copies of all that is not read in place."""

import atexit
import shutil
import tempfile
from functools import cache
from pathlib import Path

from logtui.support.errors import LogtuiError, reason


def write_failure_message(error: OSError) -> str:
    """The message for a failed write to the temporary folder, which usually means a full disk."""
    return f"cannot write to the temporary folder ({reason(error)}); set TMPDIR to a folder with room"


@cache
def _root() -> str:
    """This run's temporary folder, which is made on the first call and removed at exit."""
    root = tempfile.mkdtemp(prefix="logtui-")
    atexit.register(shutil.rmtree, root, ignore_errors=True)
    return root


def new_folder() -> Path:
    """Make an empty folder that only this user can read, and that is removed when the program exits."""
    try:
        return Path(tempfile.mkdtemp(dir=_root()))
    except OSError as error:
        raise LogtuiError(write_failure_message(error)) from None
