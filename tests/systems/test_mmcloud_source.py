"""`float:ID`, links and saved `float show` output. The real `float` was not at hand, so all of it is composed."""

import json
import time

import pytest

from logtui.support import formatting
from tests.compose import JOB_FILES, JOB_ID, TRACEBACK, Events, assert_is_the_job, cited, failed_job, restore_log, write
from tests.stand_ins import StandIns

SUBMIT_LINE = "inputArgs: -a 10.0.0.1 -u admin\n  -p hunter2 -j run.sh\n"


def shown(status, job_id=JOB_ID, ended=None):
    end = f'endTime: "{formatting.clock(ended, "%Y-%m-%dT%H:%M:%SZ")}"\n' if ended else ""
    return f'id: {job_id}\nuser: admin\nstatus: {status}\n{end}{SUBMIT_LINE}vmPolicy:\n    policy: spotFirst\nrc: "0"\n'


class OpCenter(StandIns):
    def has(self, status, files=JOB_FILES, job_id=JOB_ID, ended=None):
        for name, text in {**files, "show": shown(status, job_id, ended)}.items():
            self.put(f"{job_id}/{name}", text)


@pytest.fixture
def opcenter(tmp_path, monkeypatch):
    return OpCenter(tmp_path / "opcenter", monkeypatch, "float")


@pytest.mark.parametrize(
    "argument",
    [
        f"float:{JOB_ID}",
        JOB_ID,
        f"https://127.0.0.1:9/#/opcenter/jobs/{JOB_ID}",
        f"https://me:hunter2@127.0.0.1:9/#/opcenter/jobs?tab=logs&jobId={JOB_ID}&token=hunter2",
    ],
)
def test_a_job_reads_as_its_folder_does_however_it_is_named(job, opcenter, tmp_path, argument):
    opcenter.has("FailToComplete")
    found, local = job(argument), job(failed_job(tmp_path / "local"))
    assert (found["id"], found["path"]) == (JOB_ID, f"float:{JOB_ID}")
    assert (found["cause"], found["attempts"], found["notes"]) == (local["cause"], local["attempts"], [])
    assert "127.0.0.1" not in str(opcenter.calls)


def test_a_gap_in_the_restore_logs_hides_none_of_the_later_ones(job, opcenter):
    opcenter.has("FailToComplete", {"job.events": Events().float(3).fail(), "restore.log.2": restore_log()})
    assert job(f"float:{JOB_ID}")["cause"]["file"] == "restore.log.2"


def test_log_ls_only_adds_names_and_none_that_leads_elsewhere(job, opcenter):
    listed = "| agent.log | 2 KB |\n| ../../up.log | 1 KB |\n| --x.log |\n| pages-1.img | 9 GB |\n"
    opcenter.has("FailToComplete", {**JOB_FILES, "ls": listed, "agent.log": "up\n"})
    assert_is_the_job(found := job(f"float:{JOB_ID}"))
    assert "agent.log" in [file["name"] for file in found["files"]]
    assert not [call for call in opcenter.calls if call[-1].endswith(("up.log", "x.log", ".img"))]


def test_the_status_settles_what_the_logs_do_not(job, opcenter):
    opcenter.has("NoAvailableHost", {})
    found = job(f"float:{JOB_ID}")
    assert (found["cause"]["id"], found["cause"]["text"]) == ("mmcloud.no-available-host", "status: NoAvailableHost")
    assert "job.events could not be fetched (float: Error: no such log)" in found["notes"]
    opcenter.has("FailToComplete", {"stderr.autosave": f"{TRACEBACK}KeyError: 'a'\n"})
    assert job(f"float:{JOB_ID}")["cause"]["file"] == "stderr.autosave"


def test_an_error_that_float_prints_in_place_of_a_log_is_no_log(job, opcenter):
    opcenter.has(
        "FailToComplete", {**JOB_FILES, "restore.log.3": "Error: no such log\n", "stderr.autosave": "Error: x\n"}
    )
    names = [file["name"] for file in job(f"float:{JOB_ID}")["files"]]
    assert "restore.log.3" not in names and "stderr.autosave" in names


def test_a_failed_status_outweighs_events_that_end_well(job, opcenter):
    opcenter.has("FailToComplete", {"job.events": Events().become("Completed")})
    found = job(f"float:{JOB_ID}")
    assert (found["outcome"], found["cause"]["file"]) == ("failed", "float-show")
    assert "float-show says FailToComplete, but the events end in Completed" in found["notes"]


def test_all_jobs_are_those_that_are_unfinished_or_ended_lately(logtui, refusal, opcenter):
    assert "there is no job in that time" in refusal("float:")
    opcenter.has("Completed", {}, "a" * 21, ended=time.time() - 3 * 86_400)
    opcenter.has("Cancelled", {}, "b" * 21, ended=time.time() - 60)
    opcenter.has("Executing", {}, "c" * 21)
    assert sorted(logtui("float:", "--ids").out.split()) == ["b" * 21, "c" * 21]
    assert not [call for call in opcenter.calls if "a" * 21 in call and "log" in call]
    assert len(logtui("float:", "--since", "1w", "--ids").out.split()) == 3


def test_each_failure_is_one_line_in_floats_own_words(refusal, opcenter, monkeypatch):
    assert "invalid job ID (code: 1003); check the id" in refusal(f"float:{JOB_ID}")
    assert "21 letters and digits" in refusal("float:--force")
    opcenter.put("refusal", "Error: Session is gone")
    for argument in ("float:", f"float:{JOB_ID}"):
        assert "float: Error: Session is gone; " in (message := refusal(argument)) and "`float login`" in message
    monkeypatch.setenv("PATH", "")
    assert "float is not on the PATH; install it, or say how to run it in" in refusal(f"float:{JOB_ID}")


def test_the_command_can_be_replaced_and_no_password_is_printed(logtui, refusal, opcenter, config):
    opcenter.has("Timedout", {})
    write(config, {"config.toml": f'[commands]\nfloat = "{opcenter.folder}/bin/float -u admin -p hunter2"'})
    assert "hunter2" not in logtui(f"float:{JOB_ID}", "--print", "--no-fold").out
    assert opcenter.calls[0][:6] == ["float", "-u", "admin", "-p", "hunter2", "show"]
    opcenter.put("refusal", "Error: wrong password hunter2")
    assert "wrong password ***" in refusal(f"float:{JOB_ID}")


def test_waiting_outlasts_an_expired_login(simulated, opcenter):
    events = Events().float(1)
    opcenter.has("Executing", {"job.events": events})
    with simulated(f"float:{JOB_ID}", "--print", "--follow", "--wait", "--exit-status") as run:
        run.prints("ready to resume")
        opcenter.put("refusal", "Error: Session is gone")
        run.prints("trying again: float: Error: Session is gone")
        opcenter.has("FailToComplete", {"job.events": events.fail(), "restore.log.0": restore_log()})
        (opcenter.folder / "refusal").unlink()
        assert (run.status(), run.out.count("ready to resume"), run.out.count("has bad size")) == (3, 1, 1)


def test_a_bare_id_under_the_root_comes_with_the_opcenter_log_there(job, opcenter, tmp_path):
    start = 'time="2024-05-06T09:01:00Z" level=info msg="Job completed, ready to reclaim"'
    line = f"{start} job={JOB_ID} status=NoAvailableHost\n"
    root = write(tmp_path / "root", {f"a1/b2/{JOB_ID[4:]}/job.events": Events().leave(), "opcenter.log": line})
    assert job(JOB_ID, "--root", root)["status"] == "NoAvailableHost"
    assert not (opcenter.folder / "calls").exists()


@pytest.mark.parametrize(
    ("status", "outcome", "cause"),
    [
        ("Completed", "succeeded", None),
        ("Timedout", "failed", "mmcloud.timed-out"),
        ("FailToExecute", "failed", "mmcloud.unexplained"),
        ("Suspended", "running", None),
        ("Unknown", "unknown", None),
    ],
)
@pytest.mark.parametrize("form", ["yaml", "json", "pasted"])
def test_saved_output_of_show_is_a_job(one, form, status, outcome, cause):
    text = {
        "yaml": shown(status) + "imageID: a\n",
        "json": json.dumps({"id": JOB_ID, "imageID": "a", "status": status}, indent=2),
        "pasted": f"$ float show -j {JOB_ID}\r\n{shown(status)}imageID: a\r\n$ ",
    }[form]
    found = one(text)
    assert (found["id"], found["outcome"], found["cause"] and found["cause"]["id"]) == (JOB_ID, outcome, cause)
    assert not cause or status in cited(found)


def test_saved_output_ends_events_that_stop_early_but_not_another_jobs(job, tmp_path):
    write(tmp_path, {"job.events": Events().float(1), "show.txt": shown("Completed")})
    assert job(tmp_path)["outcome"] == "succeeded"
    found = job(write(tmp_path, {"show.txt": shown("Completed", "z" * 21)}))
    assert found["outcome"] == "running" and "show.txt was not used: it tells of other jobs" in found["notes"]


def test_a_folders_name_shows_that_saved_output_is_another_jobs(job, tmp_path):
    files = {"job.events": Events().leave(), "show.txt": shown("Completed", "z" * 21)}
    assert job(write(tmp_path / JOB_ID, files))["outcome"] == "running"


def test_no_report_quotes_the_submit_line_of_saved_output(logtui, tmp_path):
    report = logtui(write(tmp_path, {"show.txt": shown("Timedout")}), "--markdown", "--no-redact").out
    assert "status: Timedout" in report and "hunter2" not in report


def test_a_log_that_float_fails_to_send_is_said_to_be_unread(logtui, job, opcenter):
    opcenter.has("FailToComplete", {"job.events": Events().float(1).fail(), "restore.log.0 fails": "Error: busy"})
    assert job(f"float:{JOB_ID}")["unread"] == ["restore.log.0 could not be fetched (float: Error: busy)"]
    opcenter.has("Completed", {"job.events": Events().become("Completed")})
    assert logtui(f"float:{JOB_ID}", "--exit-status").status == 0
    opcenter.put(f"{JOB_ID}/stderr.autosave fails", "Error: busy")
    assert logtui(f"float:{JOB_ID}", "--exit-status").status == 4
