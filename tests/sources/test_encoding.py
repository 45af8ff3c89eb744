"""A log reads the same in every encoding, and a stray byte garbles nothing but itself."""

import codecs

import pytest

from tests.compose import WORK, restore_log, write

LATIN_1_NAME = "données/größe-año.dat"
WINDOWS_NAME = "données/“cœur”–5€.dat"
UNICODE_NAME = "données/結果-🧬.dat"

ENCODINGS = [
    pytest.param(codecs.BOM_UTF8, "utf-8", UNICODE_NAME, id="UTF-8 with a BOM"),
    pytest.param(codecs.BOM_UTF16_LE, "utf-16-le", UNICODE_NAME, id="UTF-16 LE with a BOM"),
    pytest.param(codecs.BOM_UTF16_BE, "utf-16-be", UNICODE_NAME, id="UTF-16 BE with a BOM"),
    pytest.param(b"", "utf-16-le", UNICODE_NAME, id="UTF-16 LE"),
    pytest.param(b"", "utf-16-be", UNICODE_NAME, id="UTF-16 BE"),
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
