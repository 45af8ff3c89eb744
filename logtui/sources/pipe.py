"""Standard input and other pipes, copied to a file as they flow so that they can be followed like one."""

import os
import threading
from pathlib import Path

from logtui.errors import reason
from logtui.sources import temp_folder
from logtui.sources.file_reader import write_all


class Pipe:
    def __init__(self, source: int | Path, name: str) -> None:
        self.path = temp_folder.new_folder() / name
        self.path.touch()
        self.problem = ""
        self.ended = threading.Event()
        threading.Thread(target=self._copy, args=(source,), daemon=True, name="pipe").start()

    def _copy(self, source: int | Path) -> None:
        try:
            # Opened here, because opening a FIFO waits for its writer.
            with open(source, "rb", buffering=0) as pipe, self.path.open("ab", buffering=0) as copy:
                os.set_blocking(pipe.fileno(), True)
                while chunk := pipe.read(1 << 16):
                    try:
                        write_all(copy, chunk)
                    except OSError as error:
                        self.problem = f"read only in part: {temp_folder.full_disk(error)}"
                        return
        except OSError as error:
            self.problem = reason(error)
        finally:
            self.ended.set()
