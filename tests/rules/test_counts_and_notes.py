"""A user's rules that count lines, or add a note to a cause."""

import pytest

from tests.compose import EVERY_KIND_OF_JOB, GREW, WORK, append, session, write
from tests.weeks import QUOTA, ids


def count_rule(pattern, sample=None, id="site.slow"):
    return f"[[count]]\nid = '{id}'\nmatch = '{pattern}'\nsample = '{sample or pattern}'\ntitle = 'It was slow'\n"


@pytest.fixture
def rules(tmp_path_factory):
    return lambda text: ["--rules", write(tmp_path_factory.mktemp("rules"), {"site.toml": text}) / "site.toml"]


def test_lines_are_counted_in_jobs_that_passed_and_in_logs_that_are_not_otherwise_read(analysis_of, rules, week1):
    write(week1.path_of(ids(6)[0]), {"stdout.autosave": f"{WORK}mount is slow\n{WORK * 1000}mount is slow\n"})
    write(week1.path_of(ids(1)[0]), {"stdout.autosave": "mount is slow\n"})
    analysis = analysis_of(week1, *rules(count_rule("mount is slow")))
    (group,) = analysis["counted"]
    assert (group["id"], group["jobs"], group["lines"]) == ("site.slow", ids(1, 6), 3)
    passed = analysis["jobs"][5]
    (counted,) = passed["counted"]
    assert (passed["outcome"], counted["file"], counted["line"], counted["lines"]) == (
        "succeeded",
        "stdout.autosave",
        21,
        2,
    )


def test_of_a_shared_log_only_a_jobs_own_lines_are_counted(analysis_of, rules, week2):
    (group,) = analysis_of(week2, *rules(count_rule("user=amara")))["counted"]
    assert (group["jobs"], group["lines"]) == (ids(101, 102, 103, 104), 4)
    assert (group["first_seen"], group["last_seen"]) == ("2024-02-27T02:00:00Z", "2024-02-27T20:00:00Z")


def test_counting_every_line_changes_no_verdict(jobs, jobs_once, rules):
    def verdicts(found):
        fields = ("id", "outcome", "stalled", "cause", "other_causes", "suspects", "attempts", "notes")
        return [[job[field] for field in fields] for job in found]

    counted = jobs(*EVERY_KIND_OF_JOB, *rules(count_rule(".", "x")))
    assert verdicts(counted) == verdicts(jobs_once(*EVERY_KIND_OF_JOB))


def test_a_followed_log_counts_each_line_once(tmp_path, rules):
    log = write(tmp_path, {"a.log": "too slow\nnow too sl"}) / "a.log"
    with session(log, live=True, rules=rules(count_rule("too slow"))[1:]) as shown:
        totals = [shown.job.counted[0].total]
        for text in ("ow\n", "fine\n", "too slow\n"):
            append(log, text)
            totals.append(shown.reader.read().counted[0].total)
    assert totals == [1, 2, 2, 3]


def test_counted_lines_can_be_chosen_compared_and_recorded(logtui, analysis_of, rules, week1, week2, tmp_path):
    flags = [*rules(count_rule("-> Completed")), "--incidents", tmp_path / "a.db"]
    assert logtui(week1, *flags, "--cause", "site.slow", "--ids").out.split() == ids(6, 7)
    assert "Counted: It was slow · 1 line, at job.events:3" in logtui(week1.path_of(ids(6)[0]), *flags).out
    assert analysis_of(week2, *flags, "--baseline", week1)["counted"][0]["baseline_count"] == 2
    (incident,) = analysis_of(*flags, "--cause", "site.slow")["incidents"]
    assert (incident["count"], incident["counted"]) == (4, True)


def test_a_note_and_a_link_are_added_to_a_built_in_cause_by_its_id(logtui, job, rules, week1):
    flags = rules(f'[[cause]]\nid = "{QUOTA}"\nnote = "Ask in cloud-ops"\nlink = "https://example.org/quota"\n')
    folder = week1.path_of(ids(1)[0])
    expected = job(folder)["cause"] | {"note": "Ask in cloud-ops", "link": "https://example.org/quota"}
    assert job(folder, *flags)["cause"] == expected
    for arguments in ([folder], [folder, "--markdown"], [week1], [week1, "--markdown"]):
        out = logtui(*arguments, *flags).out
        assert "Ask in cloud-ops" in out and "https://example.org/quota" in out


def test_ones_own_cause_may_have_a_note_too(job, rules):
    rule = '[[cause]]\nid = "site.size"\nmatch = "bad size"\nsample = "bad size"\ntitle = "Grew"\nnote = "Known"\n'
    assert job(GREW, *rules(rule))["cause"]["note"] == "Known"


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('[[cause]]\nid = "mmcloud.volume-qouta"\nnote = "x"', f"did you mean {QUOTA}?"),
        ('[[cause]]\nnote = "x"', "it needs a value for id"),
        (f'[[cause]]\nid = "{QUOTA}"\nnote = 3', "note must be text"),
        (f'[[cause]]\nid = "{QUOTA}"', "it needs a value for match"),
        (count_rule("slow", id=QUOTA), "a count needs one of its own"),
    ],
)
def test_a_rule_that_could_not_work_is_refused(refusal, rules, text, words):
    assert words in refusal(GREW, *rules(text))
