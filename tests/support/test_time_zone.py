"""A time with no zone is in this machine's, until the settings give another."""

from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from tests.compose import GREW, WORK, banner, write
from tests.conftest import set_machine_zone

BERLIN = {"config.toml": 'timezone = "Europe/Berlin"'}


@pytest.fixture
def slurm_job(tmp_path):
    return write(tmp_path / "job", {"slurm-51.out": WORK + banner(" DUE TO TIME LIMIT", time="2025-07-09T00:30:12")})


def test_a_time_with_no_zone_is_shown_as_logged_and_not_called_utc(logtui, job, slurm_job):
    assert "| 2025-07-09 00:30 local time |" in logtui(slurm_job, "--markdown").out
    assert job(slurm_job)["local_time"] == "2025-07-09T00:30:12"


@pytest.mark.parametrize("zone", ["America/Los_Angeles", "Asia/Kolkata"])
def test_by_default_it_is_in_this_machines_zone(logtui, job, tmp_path, monkeypatch, zone):
    set_machine_zone(monkeypatch, zone)
    ended = datetime.now(ZoneInfo(zone)).replace(microsecond=0) - timedelta(minutes=10)
    logged = f"{ended:%Y-%m-%dT%H:%M:%S}"
    write(tmp_path, {"slurm-51.out": banner(" DUE TO TIME LIMIT", time=logged)})
    assert [logtui(tmp_path, "--since", age, "--ids").out for age in ("2h", "5m")] == ["51\n", ""]
    found = job(tmp_path)
    assert (datetime.fromisoformat(found["time"]), found["local_time"]) == (ended, logged)
    assert "Unquoted times are in" in logtui(tmp_path, "--markdown").out


def test_the_setting_gives_its_zone(logtui, job, slurm_job, config):
    write(config, BERLIN)
    assert "| 2025-07-09 00:30 CEST |" in logtui(slurm_job, "--markdown").out
    assert (job(slurm_job)["time"], job(slurm_job)["local_time"]) == ("2025-07-08T22:30:12Z", None)
    assert logtui(slurm_job, "--since", "2025-07-09", "--ids").out == "51\n"
    assert logtui(slurm_job, "--since", "2025-07-09T00:00Z", "--ids").out == ""


def test_logs_that_are_known_to_be_in_utc_stay_so(logtui, job, config):
    before = job(GREW)
    assert (before["local_time"], "| 2024-04-02 10:56 UTC |" in logtui(GREW, "--markdown").out) == (None, True)
    write(config, BERLIN)
    assert (job(GREW), "| 2024-04-02 12:56 CEST |" in logtui(GREW, "--markdown").out) == (before, True)


def test_another_zone_does_not_record_a_failure_twice(analysis_of, slurm_job, config, tmp_path, monkeypatch):
    set_machine_zone(monkeypatch, "America/Los_Angeles")
    analysis_of(slurm_job, "--incidents", tmp_path / "i.db")
    write(config, BERLIN)
    assert [each["count"] for each in analysis_of(slurm_job, "--incidents", tmp_path / "i.db")["incidents"]] == [1]


@pytest.mark.parametrize("name", ["Berlin", "", "../x", "Europe"])
def test_an_unknown_zone_is_refused(refusal, config, name):
    write(config, {"config.toml": f'timezone = "{name}"'})
    assert "write a name like Europe/Berlin" in refusal(GREW)
