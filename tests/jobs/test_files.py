"""A job with a file that cannot be read."""

import errno
import os

from tests.compose import (
    failed_job,
)


def test_one_denied_file_does_not_stop_the_rest(job, tmp_path, monkeypatch):
    real_open = os.open

    def deny(path, *arguments, **options):  # chmod would not stop root
        if str(path).endswith("restore.log.0"):
            raise PermissionError(errno.EACCES, "Permission denied")
        return real_open(path, *arguments, **options)

    failed_job(tmp_path)
    monkeypatch.setattr(os, "open", deny)
    found = job(tmp_path)
    assert (found["cause"]["file"], found["notes"][0]) == (
        "restore.log.1",
        "restore.log.0 cannot be read: permission denied",
    )
