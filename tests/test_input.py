import bz2
import errno
import gzip
import io
import lzma
import os
import re
import socket
import struct
import sys
import tarfile
import zipfile

import pytest

from logtui import limits
from tests.compose import BAD_SIZE, JOB_ID, SAMPLES, Events, cited, failed_job, logs_of, restore_log, write

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

FILES = {"job.events": str(Events().float(3).fail())} | {f"restore.log.{n}": restore_log() for n in range(3)}
SAMPLE_LOGS = [
    "toil-run/stderr.txt",
    "slurm-jobs/slurm-7111.out",
    "criu-only/restore.log.0",
    "own-error/stderr.autosave",
]


def each_line(form):
    return lambda text: "".join(form.format(line, n) + "\n" for n, line in enumerate(text.split("\n")[:-1], 1))


TEXT_FORMS = {
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "bom": lambda text: "\ufeff" + text,
    "latin-1": lambda text: f"café\n{text}".encode("latin-1"),
    "no last newline": str.rstrip,
    "blank lines": each_line("{}\n"),
    "title and prompt": lambda text: f"Logs of the failed job\n$ cat the-log\n{text}",
    "cut": lambda text: "...\n" + text.replace("\n", "\n...\n", 1),
    "quoted": each_line("> {}"),
    "quoted twice": each_line("> > {}"),
    "fenced": lambda text: f"```\n{text}```\n",
    "indented": each_line("    {}"),
    "grep -n": each_line("{1}:{0}"),
    "cat -n": each_line("{1:6}\t{0}"),
    "grep --color": lambda text: each_line("\x1b[32m\x1b[K{1}\x1b[m\x1b[K:{0}")(
        text.replace("rror", "\x1b[01;31m\x1b[Krror\x1b[m\x1b[K")
    ),
    "time with a space": lambda text: re.sub(r"(\d)T(\d)", r"\1 \2", text),
    "time with Z": lambda text: re.sub(r"(?m)^(\S+\d): ", r"\1Z: ", text),
    "time with an offset": lambda text: re.sub(r"(?m)^(\S+\d): ", r"\1+02:00: ", text),
    "no-break spaces": lambda text: text.replace("  ", "\u00a0 "),
    "nuls": lambda text: text.replace("\n", "\n" + "\0" * 5000, 1),
}
PACKED_FORMS = {
    "utf-16": lambda text: text.encode("utf-16"),
    "utf-16-be, no bom": lambda text: text.encode("utf-16-be"),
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


def assert_is_the_job(found):
    assert (found["outcome"], found["cause"]["id"]) == ("failed", "criu.file-size-changed")
    assert [bool(attempt["log"] and attempt["start"]) for attempt in found["attempts"]] == [True] * 3


def archive(path, members):
    members = {name: text.encode() if isinstance(text, str) else text for name, text in members.items()}
    if path.suffix == ".zip":
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as file:
            for name, data in members.items():
                file.writestr(name, data)
        return path
    with tarfile.open(path, "w:" + path.suffix[1:].replace("tar", "")) as file:
        for name, data in members.items():
            info = tarfile.TarInfo(name)
            info.size = len(data)
            file.addfile(info, io.BytesIO(data))
    return path


@pytest.mark.parametrize("form", TEXT_FORMS)
def test_text_forms_give_the_same_verdict_with_true_line_numbers(job, tmp_path, form):
    found = job(write(tmp_path, {name: TEXT_FORMS[form](text) for name, text in FILES.items()}))
    assert_is_the_job(found)
    assert BAD_SIZE in cited(found)


@pytest.mark.parametrize("form", TEXT_FORMS)
@pytest.mark.parametrize("log", SAMPLE_LOGS)
def test_text_forms_of_other_systems(job, tmp_path, form, log):
    clean = job(SAMPLES / log)
    found = job(write(tmp_path, {(SAMPLES / log).name: TEXT_FORMS[form]((SAMPLES / log).read_text())}))
    assert (found["outcome"], found["cause"]["title"], len(found["attempts"])) == (
        clean["outcome"],
        clean["cause"]["title"],
        len(clean["attempts"]),
    )


@pytest.mark.parametrize("form", PACKED_FORMS)
def test_packed_files_are_known_by_content(job, tmp_path, form):
    found = job(write(tmp_path, {name: PACKED_FORMS[form](text) for name, text in FILES.items()}))
    assert_is_the_job(found)
    assert found["cause"]["line"] == 32


@pytest.mark.parametrize(
    "name",
    [
        "Restore.log.{}",
        "restore.log.{}.txt",
        "restore.log (1).{}",
        JOB_ID + "_restore.log.{}",
        "restore.log.{}.gz",
        "try [{}].txt",
    ],
)
def test_names_as_browsers_and_people_leave_them(job, tmp_path, name):
    names = [name.format(n) for n in range(3)]
    found = job(write(tmp_path, {f"{JOB_ID}_job.events": FILES["job.events"], **dict.fromkeys(names, restore_log())}))
    assert logs_of(found) == names


def test_downloads_of_two_jobs_in_one_folder(jobs, tmp_path):
    write(tmp_path, {f"{prefix}_{name}": text for prefix in "ab" for name, text in FILES.items()})
    assert [logs_of(job)[0] for job in jobs(tmp_path)] == ["a_restore.log.0", "b_restore.log.0"]


def test_loose_files_and_odd_paths(job, tmp_path):
    folder = write(tmp_path / os.fsdecode(b"a [b] \xff"), FILES)
    found = job(*folder.iterdir())
    assert_is_the_job(found)
    assert BAD_SIZE in cited(found)


@pytest.mark.parametrize("name", ["j.zip", "j.tar", "j.tar.gz", "j.tar.bz2", "j.tar.xz"])
@pytest.mark.parametrize("top", ["", "top/"])
def test_archives(job, tmp_path, name, top):
    litter = {f"__MACOSX/{top}._job.events": b"\0\5\26\7", f"{top}._restore.log.0": b"\0\5\26\7"}
    found = job(archive(tmp_path / name, {top + n: text for n, text in FILES.items()} | litter))
    assert_is_the_job(found)
    assert (found["path"], found["cause"]["file"]) == (str(tmp_path / name), f"{top}restore.log.0")


def test_an_archive_of_many_jobs(jobs, tmp_path):
    assert (
        len(jobs(archive(tmp_path / "j.zip", {f"{n}/{name}": text for n in "abc" for name, text in FILES.items()})))
        == 3
    )


@pytest.mark.parametrize("name", ["j.zip", "j.tar", "j.tar.gz"])
def test_a_cut_off_archive_gives_what_it_has(job, tmp_path, name):
    path = archive(tmp_path / name, FILES | {"pages.img": os.urandom(200_000)})
    path.write_bytes(path.read_bytes()[:-100_000])
    found = job(path)
    assert_is_the_job(found)
    assert "cut off" in found["notes"][0]


@pytest.mark.parametrize("has_contents", [True, False], ids=["whole", "cut off"])
@pytest.mark.parametrize(
    ("in_header", "in_contents", "value"),
    [(8, 10, b"\x09"), (6, 8, b"\x01"), (37, None, b"\xff\xff"), (14, 16, b"\x00\x00"), (4, 6, b"\xff")],
    ids=["Deflate64", "password", "damaged data", "wrong checksum", "future version"],
)
def test_one_odd_zip_member_costs_no_other(job, tmp_path, in_header, in_contents, value, has_contents):
    path = archive(tmp_path / "j.zip", {"odd.bin": bytes(100)} | FILES)
    data = bytearray(path.read_bytes())
    contents = data.index(b"PK\1\2")
    for offset in [in_header, contents + in_contents] if in_contents else [in_header]:
        data[offset : offset + len(value)] = value
    path.write_bytes(data if has_contents else data[:contents])
    found = job(path)
    assert_is_the_job(found)
    assert re.search("odd.bin|table of contents", found["notes"][0])


def test_a_damaged_tar_header_is_not_taken_for_the_end(job, tmp_path):
    path = archive(tmp_path / "j.tar", FILES | {"last.log": "x"})
    path.write_bytes(path.read_bytes().replace(b"last.log", b"lost.log"))
    assert "there is more" in job(path)["notes"][0]


@pytest.mark.parametrize("name", ["j.zip", "j.tar"])
def test_members_never_land_outside(job, tmp_path, name):
    found = job(archive(tmp_path / name, FILES | {f"../../../../../..{tmp_path}/x": "x", f"{tmp_path}/y": "y"}))
    assert "leads outside" in found["notes"][0]
    assert os.listdir(tmp_path) == [name]


@pytest.mark.parametrize(
    ("limit", "value", "words"), [("ARCHIVE_MEMBERS", 2, "over 2 members"), ("UNPACKED_BYTES", 4000, "over 3.9 KiB")]
)
def test_archive_limits_are_named(job, tmp_path, monkeypatch, limit, value, words):
    monkeypatch.setattr(limits, limit, value)
    assert words in job(archive(tmp_path / "j.zip", FILES))["notes"][0]


def test_a_full_temporary_disk_is_named(refusal, tmp_path, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("logtui.sources.file_reader.write_all", full)
    assert "TMPDIR" in refusal(write(tmp_path, {"a.log": gzip.compress(b"x\n")}) / "a.log")


@pytest.mark.parametrize(
    "section",
    [
        "{name}\n{text}",
        "==> {name} <==\n{text}\n",
        "### {name}\n```\n{text}```\nsome words\n",
        "$ float log -j x cat {name}\n{text}",
        "And here is what I found in `{name}`:\n\n{text}",
    ],
)
def test_a_paste_of_several_logs_is_one_job(job, tmp_path, section):
    paste = "It failed again.\n\n" + "".join(section.format(name=name, text=text) for name, text in FILES.items())
    found = job(write(tmp_path, {"issue.txt": paste}) / "issue.txt")
    assert_is_the_job(found)
    assert (logs_of(found), BAD_SIZE in cited(found)) == (list(FILES)[1:], True)


def test_a_paste_whose_events_have_no_title(job, tmp_path):
    paste = "".join(f"{name}\n{text}" for name, text in FILES.items()).removeprefix("job.events\n")
    assert_is_the_job(job(write(tmp_path, {"issue.txt": paste}) / "issue.txt"))


def test_what_is_not_a_log_beside_the_logs_stops_nothing(job, tmp_path, monkeypatch):
    write(failed_job(tmp_path), {"pages-1.img": os.urandom(50_000), "zeros.img": bytes(50_000)})
    os.mkfifo(tmp_path / "stdout.autosave")
    (tmp_path / "dangling").symlink_to("nowhere")
    (tmp_path / "loop").symlink_to("loop")
    (tmp_path / "device").symlink_to("/dev/zero")
    monkeypatch.chdir(tmp_path)
    with socket.socket(socket.AF_UNIX) as server:
        server.bind("socket")
        found = job(tmp_path)
    assert_is_the_job(found)
    assert [file["path"] for file in found["files"]] == list(FILES)
    assert len(found["notes"]) == 5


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


def test_a_very_long_line_is_cut_and_the_rest_is_read(job, logtui, tmp_path):
    write(tmp_path, {"restore.log": "x" * 2_000_000 + "\n" + restore_log()})
    found = job(tmp_path)
    assert (found["cause"]["line"], "is shown cut" in found["notes"][0]) == (33, True)
    assert len(logtui(tmp_path, "--print").out) < 20_000


def test_a_tree_that_is_too_deep_says_so(jobs, tmp_path):
    failed_job(tmp_path / "a")
    failed_job(tmp_path.joinpath(*"d" * (limits.TREE_DEPTH + 2)))
    assert "are not searched" in jobs(tmp_path)[1]["notes"][0]


@pytest.mark.parametrize("mode", ["--summary", "--print", "--markdown", "--json"])
def test_no_escape_sequence_gets_out(logtui, tmp_path, mode):
    evil = "\x1b]0;x\x07\x1b[2J\x1b\x9b31m\u202e\x08\r."
    out = logtui(failed_job(tmp_path / evil, f"{evil}File {evil} has bad size 2 (expect 1)\x9b\x1b"), mode).out
    assert not re.search("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202e]", out)


def test_a_folder_of_archives_is_their_jobs(jobs, tmp_path):
    for name in ("a.tar.gz", "b.zip"):
        archive(tmp_path / name, FILES)
    for found in (both := jobs(tmp_path)):
        assert_is_the_job(found)
    assert len(both) == 2


def test_logs_run_together_with_no_titles(job, tmp_path):
    found = job(write(tmp_path, {"all.txt": "".join(FILES.values())}) / "all.txt")
    assert_is_the_job(found)
    assert BAD_SIZE in cited(found)


def test_a_paste_of_two_jobs_says_that_it_reads_one(job, tmp_path):
    paste = "".join(f"==> {top}/{name} <==\n{text}" for top in "ab" for name, text in FILES.items())
    found = job(write(tmp_path, {"issue.txt": paste}) / "issue.txt")
    assert_is_the_job(found)
    assert "a second job" in found["notes"][0]


def test_second_copies_are_not_counted(job, tmp_path):
    copies = {"job (1).events": FILES["job.events"], "restore.log.0.gz": gzip.compress(restore_log().encode())}
    assert_is_the_job(job(write(tmp_path, FILES | copies)))


def test_a_report_saved_beside_the_logs_changes_nothing(job, logtui, tmp_path):
    before = job(failed_job(tmp_path))
    logtui(tmp_path, "-o", tmp_path / "summary.md")
    assert job(tmp_path) == before
