"""The cause, folds and report of a Buildkite build."""

from tests.compose import SAMPLES, cited


def test_buildkite_looks_through_the_wrapper(job):
    found = job(SAMPLES / "buildkite-builds/412")
    assert (found["outcome"], found["cause"]["retry_helps"]) == ("failed", True)
    assert "Socket timed out" in cited(found)
    assert found["facts"] == {"build": "412", "node": "node-03"}


def test_buildkite_groups_fold_but_not_the_failing_one(logtui):
    out = logtui(SAMPLES / "buildkite-builds/425", "--print").out
    assert "▸ Instantiating the project · 10 lines" in out
    assert "Precompiling project..." in out


def test_buildkite_copy_from_the_web_page(one):
    lines = [
        "Running commands | 4s",
        "  | tar: x: Cannot write: No space left on device",
        "  | 🚨 Error: The command exited with status 2",
    ]
    found = one("\n".join(lines))
    assert (found["system"], found["cause"]["id"]) == ("buildkite", "plain.disk-full")


def test_buildkite_report_is_an_incident_page(logtui):
    out = logtui(SAMPLES / "buildkite-builds", "--markdown").out
    assert "A retry is likely to help." in out
    assert "2025-03-05 14:40  build 418  node-11" in out


def test_buildkite_blames_nothing_in_an_earlier_group(one):
    log = "~~~ Running a hook\nnvm: command not found\n--- Tests\n$ make\n🚨 Error: The command exited with status 1\n"
    assert one(log)["cause"]["id"] == "buildkite.command-failed"
