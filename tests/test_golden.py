"""Each printed form of each sample, compared with the output that is recorded in tests/golden/.

After a change that is meant to alter it, record it again and read the diff: LOGTUI_RECORD=1 make test
"""

import os

import pytest

from logtui import __version__
from tests.compose import ROOT, SAMPLES

GOLDEN = ROOT / "tests" / "golden"
FORMS = {"--summary": "summary.txt", "--print": "print.txt", "--json": "analysis.json", "--markdown": "report.md"}
# Those that hold several jobs are also read job by job, as a tree is printed differently.
PATHS = sorted(
    [
        *(path for path in SAMPLES.iterdir() if path.is_dir()),
        *SAMPLES.glob("buildkite-builds/*"),
        *SAMPLES.glob("slurm-jobs/*"),
    ]
)


@pytest.mark.parametrize("flag", FORMS)
@pytest.mark.parametrize("path", PATHS, ids=lambda path: str(path.relative_to(SAMPLES)))
def test_output_is_as_recorded(logtui, path, flag):
    result = logtui(path, flag)
    output = result.out.replace(str(SAMPLES), "samples").replace(f"logtui {__version__}", "logtui VERSION")
    recorded = GOLDEN / path.relative_to(SAMPLES) / FORMS[flag]
    if os.environ.get("LOGTUI_RECORD"):
        recorded.parent.mkdir(parents=True, exist_ok=True)
        recorded.write_bytes(output.encode())
    assert (result.status, result.err) == (0, "")
    assert output == recorded.read_bytes().decode()
