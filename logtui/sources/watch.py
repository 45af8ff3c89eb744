"""File notifications, which wake the polling loop early.

Only polling can be relied on: notifications are silent on NFS and s3fs, and may fail.

The watching is done by a child process, which runs this file. watchfiles holds the interpreter's lock while it sets up
a watch, so in a thread it would freeze the whole program for as long as a mount does not answer.
"""

import os
import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from subprocess import DEVNULL, PIPE, Popen

_START_DELAY_SECONDS = 0.3
"""How long the child waits before its slow import of watchfiles, so that the first screen is drawn first."""
_DEBOUNCE_MILLISECONDS = 40
"""The longest that changes are gathered into one batch."""
_QUIET_MILLISECONDS = 30
"""How long a pause in the changes ends a batch."""


@contextmanager
def watching(folders: Iterable[Path], wake: Callable[[], object]) -> Iterator[None]:
    """Call `wake`, from another thread, whenever something changes in one of the folders."""
    child = None if os.environ.get("LOGTUI_POLL") else _start_child(folders)
    if child:
        threading.Thread(target=_relay, args=(child, wake), daemon=True, name="watch").start()
    try:
        yield
    finally:
        if child:
            child.kill()  # with no waiting for it: it may be stuck in the kernel


def _start_child(folders: Iterable[Path]) -> Popen[bytes] | None:
    """Start the process that watches the folders, or return None if it cannot be started."""
    # -P keeps the files beside this one from being taken for modules.
    command = [sys.executable, "-P", "-S", __file__, *map(str, folders)]
    # The child gets our search path in place of the interpreter's own, which lacks the single file's packages.
    env = {**os.environ, "PYTHONPATH": os.pathsep.join(filter(os.path.isabs, sys.path))}
    try:
        return Popen(
            command, bufsize=0, stdin=PIPE, stdout=PIPE, stderr=DEVNULL, cwd="/", env=env, start_new_session=True
        )
    except OSError:  # such as a limit on processes
        return None


def _relay(child: Popen[bytes], wake: Callable[[], object]) -> None:
    """Call `wake` whenever the child reports changes, until it ends."""
    with child:
        while child.stdout and child.stdout.read(4096):
            wake()


def _report_changes(folders: list[str]) -> None:
    """Run as the child: write a byte for each batch of changes, until the parent ends and so closes standard input."""

    def end_with_parent() -> None:
        os.read(0, 1)
        os._exit(0)

    threading.Thread(target=end_with_parent, daemon=True).start()
    time.sleep(_START_DELAY_SECONDS)
    import watchfiles  # slow to import, and only the child needs it

    batches = watchfiles.watch(
        *folders,
        watch_filter=None,
        debounce=_DEBOUNCE_MILLISECONDS,
        step=_QUIET_MILLISECONDS,
        recursive=False,
        force_polling=False,
    )
    for _ in batches:
        os.write(1, b".")


if __name__ == "__main__":
    _report_changes(sys.argv[1:])
