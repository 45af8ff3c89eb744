"""Reports that the release exported open as they did in the release."""

import pytest

from tests.promises.release import RELEASE, recorded, within


@pytest.mark.parametrize("name", ["file-grew", "toil-run", "slurm-7110", "buildkite-412"])
def test_an_exported_report_opens_with_the_same_cause_attempts_and_files(job, name):
    then = recorded(f"reports/{name}.json")
    assert within(job(RELEASE / f"reports/{name}.md"), then) == then
