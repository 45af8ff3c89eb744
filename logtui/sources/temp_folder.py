"""The private temporary folder, for archives, pipes and the demo."""

import atexit
from functools import cache
from pathlib import Path

from logtui.errors import LogtuiError, reason


def full_disk(error: OSError) -> str:
    return f"cannot write to the temporary folder ({reason(error)}); set TMPDIR to a folder with room"


@cache
def _root() -> str:
    import shutil
    import tempfile

    root = tempfile.mkdtemp(prefix="logtui-")
    atexit.register(shutil.rmtree, root, ignore_errors=True)
    return root


def new_folder() -> Path:
    """An empty folder that only this user can read, and that goes when the program does."""
    import tempfile

    try:
        return Path(tempfile.mkdtemp(dir=_root()))
    except OSError as error:
        raise LogtuiError(full_disk(error)) from None
