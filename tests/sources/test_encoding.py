"""A log reads the same in every encoding, and a stray byte garbles nothing but itself."""

import codecs
import gzip
import subprocess
import sys

import pytest

from logtui.sources.encoding import FileEncoding
from tests.compose import WORK, append, restore_log, session, write

LATIN_1_NAME = "données/größe-año.dat"
WINDOWS_NAME = "données/“cœur”–5€.dat"
UNICODE_NAME = "données/結果-🧬.dat"
JAPANESE = "指定されたパスが見つかりません"
NO_MARK = "UTF-16 or UTF-32 with no byte-order mark"

ENCODINGS = [
    pytest.param(codecs.BOM_UTF8, "utf-8", UNICODE_NAME, id="UTF-8 with a BOM"),
    pytest.param(codecs.BOM_UTF16_LE, "utf-16-le", UNICODE_NAME, id="UTF-16 LE with a BOM"),
    pytest.param(codecs.BOM_UTF16_BE, "utf-16-be", UNICODE_NAME, id="UTF-16 BE with a BOM"),
    pytest.param(codecs.BOM_UTF32_LE, "utf-32-le", UNICODE_NAME, id="UTF-32 LE with a BOM"),
    pytest.param(codecs.BOM_UTF32_BE, "utf-32-be", UNICODE_NAME, id="UTF-32 BE with a BOM"),
    pytest.param(b"", "shift_jis", JAPANESE, id="Shift-JIS"),
    pytest.param(b"", "gbk", "系统找不到指定的路径。", id="GBK"),
    pytest.param(b"", "koi8_r", "Нет такого файла или каталога", id="KOI8-R"),
    pytest.param(b"", "latin-1", LATIN_1_NAME, id="Latin-1"),
    pytest.param(b"", "cp1252", WINDOWS_NAME, id="Windows-1252"),
]
# Each is a log whose cause names a file.
LOGS = {
    "one line": "FATAL cannot open {}\n",
    "CRIU": restore_log("File {} has bad size 8192 (expect 4096)"),
    "far down": WORK * 500 + "FATAL cannot open {}\n",
}


@pytest.fixture
def read(job, logtui, tmp_path):
    """Writes some bytes to a file, and gives its job and all its printed lines."""

    def run(data):
        path = write(tmp_path, {"a.log": data}) / "a.log"
        return job(path), logtui(path, "--print", "--no-fold").out.splitlines()

    return run


@pytest.mark.parametrize("log", LOGS)
@pytest.mark.parametrize(("bom", "encoding", "name"), ENCODINGS)
def test_a_log_gives_the_same_cause_and_text_as_in_utf8(read, bom, encoding, name, log):
    text = LOGS[log].format(name)
    found, lines = read(bom + text.encode(encoding))
    assert name in found["cause"]["text"]
    assert (found, lines) == read(text.encode())


@pytest.mark.parametrize("word", ["café", "Zürich", "20°C", "5µs"])
def test_a_single_latin1_character_in_a_log_of_english_is_read_as_latin1(read, word):
    found, _ = read(f"{WORK}FATAL cannot handle {word} today\n".encode("latin-1"))
    assert found["cause"]["text"] == f"FATAL cannot handle {word} today"


@pytest.mark.parametrize("stray", [b"\xff", b"\xe9", b"\x80", b"\xc3"])
@pytest.mark.parametrize("marker", ["item g", "FATAL", "clean-up"], ids=["above", "in the cause", "below"])
def test_one_stray_byte_in_utf8_is_shown_as_its_number_and_changes_nothing_else(read, marker, stray):
    text = f"{WORK}FATAL cannot open {UNICODE_NAME}\nclean-up\n"
    found, lines = read(text.encode().replace(marker.encode(), marker.encode() + b" " + stray))
    assert UNICODE_NAME in found["cause"]["text"]
    assert (found, lines) == read(text.replace(marker, f"{marker} \\x{stray.hex()}").encode())


def test_a_stray_byte_on_a_line_of_ascii_is_quoted_as_it_is_printed(read):
    found, lines = read("démarrage\n".encode() + b"FATAL bad \xff byte\n")
    assert lines[-1].endswith(found["cause"]["text"])


@pytest.mark.parametrize(("encoding", "first_line"), [("latin-1", "«CAFÉ»"), ("cp1252", "„Gruß“")])
def test_two_bytes_that_happen_to_be_utf8_do_not_garble_the_other_lines(read, encoding, first_line):
    _, lines = read(f"{first_line}\nFATAL cannot open {LATIN_1_NAME}\n".encode(encoding))
    assert lines[-1].endswith(LATIN_1_NAME)


@pytest.mark.parametrize("word", ["é", "‘x’", "✔"])
@pytest.mark.parametrize("gap", [1, 1000], ids=["near", "far below"])
def test_a_stray_byte_does_not_garble_the_only_other_word_beyond_ascii(read, word, gap):
    found, _ = read(b"item \xe9 read\n" + f"{WORK * gap}FATAL cannot open {word}\n".encode())
    assert found["cause"]["text"] == f"FATAL cannot open {word}"


def test_utf8_that_is_damaged_within_a_word_is_still_read_as_utf8(read):
    found, _ = read("démarré".encode() + b"\xe9\n" + "FATAL cannot open données\n".encode())
    assert found["cause"]["text"] == "FATAL cannot open données"


def test_utf8_that_is_cut_inside_a_character_is_still_utf8(read):
    found, lines = read("FATAL cannot open ‘x’\nclean-up ✔".encode()[:-1])
    assert found["cause"]["text"] == "FATAL cannot open ‘x’"
    assert lines[-1].endswith("clean-up \\xe2\\x9c")


def test_a_character_that_is_cut_short_keeps_its_lines_end():
    encoding = FileEncoding()
    encoding.to_utf8("系统找不到指定的路径。\n".encode("gbk"))
    assert encoding.to_utf8(b"a\x81\x30\n").count(b"\n") == 1


def test_the_mark_at_the_start_of_each_of_two_joined_logs_is_dropped(read):
    assert read(b"".join(text.encode("utf-8-sig") for text in (WORK, "FATAL no\n"))) == read(f"{WORK}FATAL no\n")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "shift_jis"])
def test_a_log_that_is_followed_from_empty_is_read_in_the_encoding_that_it_turns_out_to_have(tmp_path, encoding):
    path, encoder = write(tmp_path, {"a.log": ""}) / "a.log", codecs.getincrementalencoder(encoding)()
    with session(path, live=True) as opened:
        for text in (WORK, f"FATAL {JAPANESE}\n"):
            append(path, encoder.encode(text))
            opened.reader.read()
        index = opened.reader.logs.open("a.log").index
        assert index.line(index.last) == f"FATAL {JAPANESE}"


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be", "utf-32-le"])
def test_wide_text_with_no_mark_is_refused_for_that_reason(refusal, tmp_path, encoding, pack):
    write(tmp_path, {"a.log": pack(f"été\n{WORK}".encode(encoding))})
    assert NO_MARK in refusal(tmp_path / "a.log")
    assert NO_MARK in refusal(tmp_path)


def test_wide_text_with_no_mark_is_named_beside_other_jobs_and_in_a_pipe(logtui, tmp_path):
    write(tmp_path, {"a/a.log": WORK.encode("utf-16-le"), "b/b.log": "FATAL no\n"})
    result = logtui(tmp_path, "--summary")
    assert NO_MARK in result.out
    command = [sys.executable, "-m", "logtui", "-", "--summary"]
    piped = subprocess.run(command, input=WORK.encode("utf-16-le"), capture_output=True, check=False)
    assert piped.returncode == 2 and NO_MARK in piped.stderr.decode()
