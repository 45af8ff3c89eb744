"""Files that are unpacked before they are read: compressed, in a wide encoding, or with CR line ends."""

import bz2
import errno
import gzip
import lzma
import struct
import sys

import pytest

from tests.compose import (
    JOB_FILES,
    assert_is_the_job,
    write,
)

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

STORED_FORMS = {
    "utf-16": lambda text: text.encode("utf-16"),
    "pzstd": lambda text: b"".join(
        struct.pack("<3L", 0x184D2A50, 4, len(frame)) + frame
        for frame in (zstd.compress(text[:99].encode()), zstd.compress(text[99:].encode()))
    ),
    "cr": lambda text: text.replace("\n", "\r"),
    **{
        module.__name__: lambda text, module=module: module.compress(text.encode())
        for module in (gzip, bz2, lzma, zstd)
    },
}


@pytest.mark.parametrize("form", STORED_FORMS)
def test_compression_encoding_and_line_ends_are_known_by_content(job, tmp_path, form):
    found = job(write(tmp_path, {name: STORED_FORMS[form](text) for name, text in JOB_FILES.items()}))
    assert_is_the_job(found)
    assert found["cause"]["line"] == 32


def test_a_full_temporary_disk_is_named(refusal, tmp_path, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("logtui.sources.file_reader.write_all", full)
    assert "TMPDIR" in refusal(write(tmp_path, {"a.log": gzip.compress(b"x\n")}) / "a.log")
