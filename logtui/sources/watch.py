"""An early wake-up for the poll. The poll is the truth: notifications are silent on NFS and s3fs, and may fail.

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

_HEAD_START_SECONDS = 0.3
"""Importing watchfiles takes a while, and the first screen comes first."""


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
    # -P keeps the files beside this one from being taken for modules.
    command = [sys.executable, "-P", __file__, *map(str, folders)]
    try:
        return Popen(command, bufsize=0, stdin=PIPE, stdout=PIPE, stderr=DEVNULL, cwd="/", start_new_session=True)
    except OSError:  # such as a limit on processes
        return None


def _relay(child: Popen[bytes], wake: Callable[[], object]) -> None:
    with child:
        while child.stdout and child.stdout.read(4096):
            wake()


def _report_changes(folders: list[str]) -> None:
    """Write a byte for each batch of changes, until standard input ends, as it does with the parent."""

    def end_with_parent() -> None:
        os.read(0, 1)
        os._exit(0)

    threading.Thread(target=end_with_parent, daemon=True).start()
    time.sleep(_HEAD_START_SECONDS)
    import watchfiles

    for _ in watchfiles.watch(*folders, watch_filter=None, debounce=40, step=30, recursive=False, force_polling=False):
        os.write(1, b".")


if __name__ == "__main__":
    _report_changes(sys.argv[1:])
