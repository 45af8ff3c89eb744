"""Line ends, line prefixes and the other marks of copying change neither the verdict nor a line's number."""

import re

import pytest

from tests.compose import BAD_SIZE, JOB_FILES, SAMPLES, assert_is_the_job, cited, write

SAMPLE_LOGS = [
    "toil-run/stderr.txt",
    "slurm-jobs/slurm-7111.out",
    "criu-only/restore.log.0",
    "own-error/stderr.autosave",
    "nextflow-run/.nextflow.log",
    "../tests/recorded/snakemake/v7-local-no-log-directive/snakemake.stderr",
    "lsf-jobs/topics.log",
    "pbs-jobs/estuary.pbs.e6610432",
]


@pytest.fixture(scope="module")
def clean_logs(tmp_path_factory):
    """A folder that has a folder for each of `SAMPLE_LOGS`, with that log alone in it."""
    files = {f"{log.replace('/', ' ')}/{(SAMPLES / log).name}": (SAMPLES / log).read_text() for log in SAMPLE_LOGS}
    return write(tmp_path_factory.mktemp("clean"), files)


def each_line(form):
    return lambda text: "".join(form.format(line, n) + "\n" for n, line in enumerate(text.split("\n")[:-1], 1))


TEXT_FORMS = {
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "bom": lambda text: "\ufeff" + text,
    "latin-1": lambda text: f"café\n{text}".encode("latin-1"),
    "trailing spaces": each_line("{}  "),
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


@pytest.mark.parametrize("form", TEXT_FORMS)
def test_text_forms_give_the_same_verdict_with_true_line_numbers(job, tmp_path, form):
    found = job(write(tmp_path, {name: TEXT_FORMS[form](text) for name, text in JOB_FILES.items()}))
    assert_is_the_job(found)
    assert BAD_SIZE in cited(found)


@pytest.mark.parametrize("form", TEXT_FORMS)
@pytest.mark.parametrize("log", SAMPLE_LOGS)
def test_text_forms_of_other_systems(job, jobs_once, clean_logs, tmp_path, form, log):
    name, text = (SAMPLES / log).name, (SAMPLES / log).read_text()
    (clean,) = jobs_once(clean_logs / log.replace("/", " "))
    found = job(write(tmp_path / "changed", {name: TEXT_FORMS[form](text)}))
    assert (found["outcome"], found["cause"]["title"], len(found["attempts"])) == (
        clean["outcome"],
        clean["cause"]["title"],
        len(clean["attempts"]),
    )
