"""Keeping the box's own packages out of logtui, without changing the environment that its commands inherit."""

import os
import sys


def keep_only_standard_library() -> None:
    """Take site-packages and PYTHONPATH off the search path, and look for bytecode beside its source.

    Coming first would not be enough: `backports.zstd` is in a namespace package, which loses to any other `backports`.
    """
    major, minor = sys.version_info[:2]
    standard = (f"python{major}{minor}.zip", os.path.dirname(os.__file__), "lib-dynload")
    sys.pycache_prefix = None  # PYTHONPYCACHEPREFIX would put the bytecode outside the copy, or nowhere
    # The file itself is first, and stays until it has been unpacked.
    sys.path[1:] = [entry for entry in sys.path[1:] if entry in standard or os.path.basename(entry) in standard]


def use_packages(folder: str) -> None:
    """Import from this folder in place of the file itself, and forget any namesakes that the box has preloaded."""
    sys.path[:] = [*sys.path[1:], folder]
    own = {name.partition(".")[0] for name in os.listdir(folder)}
    for name in [name for name in sys.modules if name.partition(".")[0] in own]:
        del sys.modules[name]
