"""Bad input under a memory cap, and the rules' time on long lines."""

import gzip
import random
import re
import resource
import subprocess
import sys
import tarfile
import time
from collections.abc import Callable, Iterator
from itertools import chain
from pathlib import Path

from benchmarks.terminal import Figure
from logtui.logs.rulebook import built_in
from logtui.redaction.redactor import Redactor
from logtui.support import limits
from logtui.systems.declared.index import built_in_entries
from logtui.systems.registry import FORMATS
from logtui.text.masking import masked

_SECRET_FORMS = ("key:", "key=", 'password: a token "b', "float -p x -u y", "echo x | login -stdin <<<", "unix-sk-")
_CAP = 250_000_000
_UNPACKED_BYTES = 1 << 30
"""In place of the real limit, to spare the disk."""
_LOGTUI = f"""
from logtui.support import limits
limits.UNPACKED_BYTES = {_UNPACKED_BYTES}
from logtui.cli.main import main
raise SystemExit(main())
"""


def _make(folder: Path) -> None:
    folder.mkdir()
    chance = random.Random(0)
    with (folder / "a 300 MB line.log").open("wb") as file:
        file.writelines([*[b"x" * 1_000_000] * 300, b"\nERROR: at the end\n"])
    with (folder / "a million distinct errors.log").open("w") as file:
        for _ in range(1_000_000):
            file.write(f"(00.000001) Error (criu/x.c:1): {''.join(chance.choices('ghijklmnop ', k=30))}\n")
    member = gzip.compress(b"ERROR: again\n" + b" " * (1 << 26) + b"\n")
    (folder / "over the unpacked size.gz").write_bytes(member * (_UNPACKED_BYTES // (1 << 26) + 1))
    with tarfile.open(folder / "over the member count.tgz", "w:gz") as archive:
        for number in range(limits.ARCHIVE_MEMBERS + 1):
            archive.addfile(tarfile.TarInfo(f"job/{number}.dat" if number else "job/job.events"))
    deep = folder.joinpath("over the depth", *"d" * 200)
    deep.mkdir(parents=True)
    (deep / "a.log").write_text("ERROR: deep down\n")


def bad_input(folder: Path) -> Iterator[Figure]:
    if not (folder / "hostile").exists():
        _make(folder / "hostile")
    for path in sorted((folder / "hostile").iterdir()):
        started = time.perf_counter()
        done = subprocess.run(
            [sys.executable, "-c", _LOGTUI, path, "--summary"],
            capture_output=True,
            text=True,
            check=False,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (_CAP, _CAP)),
        )
        said = done.stderr or "".join(re.findall(r"Note: (.*)", done.stdout)[:1])
        yield (
            f"in 250 MB: {path.stem}",
            f"{time.perf_counter() - started:.1f} s, exit {done.returncode}: {said.strip()[-90:]}",
        )


def _declared_patterns() -> Iterator[tuple[str, Callable[[str], object], list[str]]]:
    """The patterns of each declaration, with the words in each for a sample."""
    for entry in built_in_entries():
        declaration = entry.declaration
        groups = [declaration.signature, declaration.facts, *(event.match for event in declaration.events)]
        groups += [declaration.record.entry, declaration.record.reason] if declaration.record else []
        for pattern in chain.from_iterable(groups):
            words = " ".join(re.findall(r"[A-Za-z']{2,}", pattern.source))
            yield f"{entry.name} {pattern.source[:30]}", pattern.regex.search, [words]


def long_lines(_: Path) -> Iterator[Figure]:
    """Each pattern on its own sample's pieces, repeated. Four times the length is four times the time, if linear."""
    rules = [rule for system in sorted({format.rule_sets[0] for format in FORMATS}) for rule in built_in(system)]
    checks = [
        (rule.id, p.regex.search, rule.sample)
        for rule in rules
        for p in (*rule.match, *rule.context, *rule.cleared_by, *rule.quotes_until)
    ]
    samples = [sample for rule in rules for sample in rule.sample][::6]
    checks += [(format.name, format.parse, samples) for format in FORMATS]
    sources = (source for format in FORMATS for source in (*format.markers, *format.collected_lines()))
    markers = {source for source in sources if not source.startswith("(?i)")}
    checks += [(source[:30], re.compile(source).search, samples[::8]) for source in markers]
    checks += _declared_patterns()
    checks += [("masking", masked, samples), ("redaction", Redactor(), [*samples, *_SECRET_FORMS])]
    growths = []
    for name, search, texts in checks:
        words = [text.split(" ") for text in texts]
        pieces = {
            " ".join(w[a : a + n]) + end for w in words for a in range(len(w)) for n in (1, 3, 6) for end in ("", " ")
        }
        pieces |= {"a", "1", " ", "a/", "a.", ": ", "'", '"'}

        def seconds(piece: str, length: int, search=search) -> float:
            line, started = (piece or "a") * (length // len(piece or "a")), time.perf_counter()
            search(line)
            return time.perf_counter() - started

        worst = max(pieces, key=lambda piece: seconds(piece, 16_000))
        short, long = (min(seconds(worst, length) for _ in range(3)) for length in (16_000, 64_000))
        growths.append((long / max(short, 1e-4), name, long))
    for growth, name, long in sorted(growths, reverse=True)[:3]:
        yield (
            f"steepest of {len(growths)} patterns: {name}",
            f"{growth:.1f} times the time for 4 times the line; {long * 1000:.1f} ms",
        )
