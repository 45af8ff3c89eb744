"""Job ids and builds become links, from the templates in the settings."""

import re

import cmarkgfm
import pytest

from tests.compose import GREW, SAMPLES, write

SETTINGS = """
[links]
mmcloud = "https://opcenter.example/#/opcenter/jobs/{id}"
slurm = "https://portal.example/jobs?id={id}&tab=(all)"
build = "https://ci.example/builds/{id}"
"""


@pytest.fixture
def links_in(logtui, config):
    write(config, {"config.toml": SETTINGS})

    def run(path):
        page = cmarkgfm.github_flavored_markdown_to_html(logtui(path, "--markdown").out)
        return re.findall(r'href="(.*?)"', page)

    return run


def test_a_job_a_build_and_a_tasks_job_are_linked(links_in):
    assert links_in(GREW) == ["https://opcenter.example/#/opcenter/jobs/k3v9x2mq7hwd4tn8bz5rc"]
    assert links_in(SAMPLES / "buildkite-builds/412") == ["https://ci.example/builds/412"]
    tries = links_in(SAMPLES / "nextflow-run")
    assert len(tries) >= 3 and all(
        re.fullmatch(r"https://portal\.example/jobs\?id=\d+&amp;tab=\(all\)", x) for x in tries
    )


def test_every_job_of_a_triage_is_linked(links_in):
    assert len(set(links_in(SAMPLES / "many-jobs"))) == 29


def test_a_name_that_is_no_id_and_an_id_that_is_redacted_are_not_linked(links_in, config, tmp_path):
    assert links_in(write(tmp_path, {"job.events": "2024-05-06T08:00:00: Job status changed: [A -> B]\n"})) == []
    write(config, {"config.toml": f"{SETTINGS}[redact]\njob = 'k3v9\\w+'"})
    assert links_in(GREW) == []


@pytest.mark.parametrize("line", ['slurm = "https://a/"', 'slurm = "javascript:{id}"', 'job = "https://a/{id}"'])
def test_a_template_that_cannot_work_is_refused(refusal, config, line):
    write(config, {"config.toml": f"[links]\n{line}"})
    assert "[links]" in refusal(GREW, "--markdown")
