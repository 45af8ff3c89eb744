"""Damaged logs, and what must hold for any of them. The property tests and the fuzzer share these."""

import json

from logtui.discovery.finder import JobFinder
from logtui.model import LogRange
from logtui.reports import json_report
from logtui.reports.job_markdown import job_report
from logtui.reports.listing import RowPrinter
from logtui.reports.redaction import Redactor
from logtui.reports.summary import job_summary
from logtui.text.control_characters import UNSAFE, visible
from tests.compose import RECORDED, SAMPLES, Events, restore_log, session, write

_PASTE = f"job.events\n```\n{Events().float(2).fail()}```\nrestore.log.0\n{restore_log()}".encode()
_NEIGHBOURS = {
    "job.events": {f"restore.log.{n}": restore_log() for n in range(3)},
    "opcenter.log": {"job.events": (SAMPLES / "many-jobs/work/x2/7n/0zf1kury66bbc5ywo/job.events").read_bytes()},
}
SEEDS = {
    "criu": ("restore.log", (RECORDED / "criu/tcp-port-in-use/restore.log").read_bytes()[-3000:]),
    "events": ("job.events", (SAMPLES / "file-grew/job.events").read_bytes()),
    "opcenter": ("opcenter.log", (SAMPLES / "many-jobs/opcenter.log").read_bytes()),
    "toil": ("toil.log", (RECORDED / "toil/restart-same-files-5.11/toil.log").read_bytes()),
    "slurm": ("slurm-1.out", (SAMPLES / "slurm-jobs/slurm-7110.out").read_bytes()),
    "buildkite": ("build.log", (SAMPLES / "buildkite-builds/412/build.log").read_bytes()),
    "records": (
        "app.log",
        b'{"level":50,"time":1700000000000,"msg":"a"}\nlevel=error msg="b \\" c"\n{"ts":1.7e9}\n' * 3,
    ),
    "paste": ("issue.txt", _PASTE),
}
_SPLINTERS = [
    b"\n",
    b"\r",
    b"\0\0",
    b"\xff",
    b"\x1b[",
    b"9" * 30,
    b"\t",
    b'"',
    b"> ",
    b": ",
    b"0000-00-00T00:00:00",
    b"9999",
    b"\xd9\xa3",
]


def mutated(data, chance):
    lines = data.splitlines(keepends=True)
    for _ in range(chance.randint(1, 6)):
        start, other = chance.randrange(len(lines) or 1), chance.randrange(len(lines) or 1)
        line = b"".join(lines[start : start + 1])
        cut = chance.randint(0, len(line))
        match chance.randrange(5):
            case 0:
                del lines[start : start + chance.choice([1, 3, 30])]
            case 1:
                lines[other:other] = lines[start : start + chance.choice([1, 5])]
            case 2:
                lines[start : start + 1] = [line[:cut]]
            case 3:
                lines[start : start + 1] = [
                    line[:cut] + chance.choice(_SPLINTERS) + line[cut + chance.choice([0, 4]) :]
                ]
            case 4:
                lines = lines[start:] if chance.random() < 0.5 else lines[: start + 1]
    return b"".join(lines)


def check(folder, name, data):
    """Every view can be made, cites lines that exist, loses none, and is safe to print."""
    write(folder, {name: data, **_NEIGHBOURS.get(name, {})})
    if not any(JobFinder([str(folder)], folder).locations()):
        return
    with session(folder) as opened:
        job = opened.job
        json.loads(json_report.render([job]))
        for cause in job.causes():
            assert opened.reader.open(cause.place.log).quote(cause.place.line).text == cause.text
        for file in job.files:
            if view := opened.finished_view(LogRange(file.log)):
                assert [n for row in view.rows() for n in range(row.first, row.last + 1)] == list(
                    range(view.first, view.last + 1)
                )
        assert not any(UNSAFE.search(visible(line)) for line in [*job_summary(job), *RowPrinter(opened).new_lines()])
        assert len(job_report(opened, Redactor()).body) <= 65_536
