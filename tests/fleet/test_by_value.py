"""`--by`: jobs, failures and hours lost for each node, instance type, zone or user."""

import pytest

from tests.compose import SAMPLES, banner, write

HEADING = "JobID|State|ExitCode|Submit|Start|End|Elapsed|NodeList|User\n"


def sacct(folder, *jobs):
    """A record of jobs that each ran for two hours. A job is a list of its tries, as (state, nodes)."""
    rows = [
        f"{number}|{state}|{int(state == 'FAILED')}:0|2026-03-0{day}T07:00:00|2026-03-0{day}T08:00:00"
        f"|2026-03-0{day}T10:00:00|02:00:00|{nodes}|user{number % 2}x\n"
        for number, tries in enumerate(jobs, 100)
        for day, (state, nodes) in enumerate(tries, 1)
    ]
    return write(folder, {"sacct.txt": HEADING + "".join(rows)})


def on(node, *, failed=0, succeeded=0):
    return [[("FAILED", node)]] * failed + [[("COMPLETED", node)]] * succeeded


def counts(analysis):
    return {each["value"]: (each["jobs"], each["failed"]) for each in analysis["by"]}


def test_a_node_that_fails_far_more_stands_out_across_causes(analysis_of, logtui, tmp_path):
    jobs = [*on("n1", failed=1, succeeded=7), *on("n2", succeeded=8), *on("n3", failed=3), [("TIMEOUT", "n3")]]
    analysis = analysis_of(sacct(tmp_path, *jobs), "--by", "node")
    assert counts(analysis) == {"n3": (4, 4), "n1": (8, 1), "n2": (8, 0)}
    assert [(each["hours_lost"], bool(each["stands_out"])) for each in analysis["by"]] == [
        (8, True),
        (2, False),
        (0, False),
    ]
    assert [group["hours_lost"] for group in analysis["groups"]] == [8, 2]
    assert analysis["by"][0]["cause"] == analysis["groups"][0]["id"]
    for form in ("--summary", "--markdown"):
        assert "n3 stands out: 4 of 4 failed, against 1 of 16" in logtui(tmp_path, "--by", "node", form).out


def test_one_that_never_works_stands_out_though_most_jobs_fail_elsewhere_too(analysis_of, tmp_path):
    jobs = [*on("n1", failed=30), *on("n2", failed=20, succeeded=10)]
    assert [bool(each["stands_out"]) for each in analysis_of(sacct(tmp_path, *jobs), "--by", "node")["by"]] == [
        True,
        False,
    ]


def test_a_try_that_worked_is_no_loss_and_every_grouping_agrees(analysis_of):
    hours = [
        sum(each["hours_lost"] or 0 for each in analysis_of(SAMPLES / "lsf-jobs", "--by", by)["by"])
        for by in ("node", "user")
    ]
    assert hours == pytest.approx([0.16, 0.16], abs=0.015)


@pytest.mark.parametrize(
    "jobs",
    [
        [*on("n1", failed=10, succeeded=90), *on("n2", failed=1, succeeded=9)],
        [*on("n1", failed=2), *on("n2", succeeded=20)],
        [*on("n1", failed=3, succeeded=2), *on("n2", failed=2, succeeded=5), *on("n3", failed=1, succeeded=4)],
        on("n1", failed=9),
    ],
    ids=["it is only the busiest", "too few", "within chance", "there is no other"],
)
def test_otherwise_none_does(analysis_of, tmp_path, jobs):
    assert not any(each["stands_out"] for each in analysis_of(sacct(tmp_path, *jobs), "--by", "node")["by"])


def test_where_only_failures_name_their_node_it_goes_by_their_number(analysis_of, tmp_path):
    nodes = ["n7"] * 8 + ["n1", "n2", "n3", "n4"]
    files = {
        f"slurm-{n}.out": banner("DUE TO TIME LIMIT ").replace(" ON node", f" ON {node}-")
        for n, node in enumerate(nodes, 100)
    }
    first, *rest, unnamed = analysis_of(write(tmp_path, {**files, "slurm-7.out": "done\n"}), "--by", "node")["by"]
    assert first["stands_out"].startswith("it has 8 of the 12 failures") and not any(
        each["stands_out"] for each in rest
    )
    assert (unnamed["value"], unnamed["ids"], first["hours_lost"]) == (None, ["7"], None)


def test_a_job_counts_on_each_of_its_nodes_and_has_failed_on_one_that_it_was_requeued_from(analysis_of, tmp_path):
    jobs = [("NODE_FAIL", "n08"), ("COMPLETED", "n09")], [("FAILED", "n[08-10],gpu1")]
    analysis = analysis_of(sacct(tmp_path, *jobs), "--by", "node")
    assert counts(analysis) == {"n08": (2, 2), "n09": (2, 1), "n10": (1, 1), "gpu1": (1, 1)}


def test_instance_and_zone_are_apart(analysis_of):
    by_instance, by_zone = (counts(analysis_of(SAMPLES / "many-jobs", "--by", each)) for each in ("instance", "zone"))
    assert (by_instance["r7iz.4xlarge"], sum(jobs for jobs, _ in by_zone.values())) == ((3, 3), 29)
    assert all(zone is None or zone.startswith("us-east-1") for zone in by_zone)


def test_what_no_log_names_is_said_with_what_they_do(logtui):
    assert "No job's logs name its node; they name the instance" in logtui(SAMPLES / "many-jobs", "--by", "node").out


def test_a_report_by_user_names_no_user(analysis_of, logtui, tmp_path):
    sacct(tmp_path, *on("n1", failed=2, succeeded=2))
    assert counts(analysis_of(tmp_path, "--by", "user")) == {"user0x": (2, 1), "user1x": (2, 1)}
    out = logtui(tmp_path, "--by", "user", "--markdown").out
    assert "### By user" in out and "user0x" not in out


def test_one_job_is_counted_too_and_without_the_flag_none_is(analysis_of):
    assert counts(analysis_of(SAMPLES / "file-grew", "--by", "zone")) == {"us-east-1b": (1, 1)}
    assert analysis_of(SAMPLES / "file-grew")["by"] is None
