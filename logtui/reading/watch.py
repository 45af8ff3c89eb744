"""An early wake-up for the poll. The poll is the truth: notifications are silent on NFS and s3fs, and may fail."""

import os
import threading
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path


class Watcher:
    """Calls `wake` when something changes in one of the folders, for as long as it is entered."""

    def __init__(self, folders: Iterable[Path], wake: Callable[[], object]) -> None:
        self._folders = list(folders)
        self._wake = wake
        self._stop = threading.Event()
        self._thread = threading.Thread(target=self._watch, daemon=True, name="watch")

    def __enter__(self) -> None:
        if not os.environ.get("LOGTUI_POLL"):
            self._thread.start()

    def __exit__(self, *_: object) -> None:
        self._stop.set()
        if self._thread.is_alive():
            # The interpreter may abort if it ends while this thread is in native code.
            self._thread.join(0.5)

    def _watch(self) -> None:
        # Importing watchfiles takes a while, and the first screen comes first.
        if self._stop.wait(0.3):
            return
        with suppress(Exception):
            import watchfiles

            for _ in watchfiles.watch(
                *self._folders,
                watch_filter=None,
                debounce=40,
                step=30,
                recursive=False,
                force_polling=False,
                stop_event=self._stop,
                raise_interrupt=False,
            ):
                self._wake()
