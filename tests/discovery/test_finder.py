"""From the paths and job ids on the command line to jobs."""

from tests.compose import JOB_ID, SAMPLES, Events, write


def test_the_split_layout_gives_the_id_and_finds_it_again(job, refusal, tmp_path, config):
    write(tmp_path / JOB_ID[:2] / JOB_ID[2:4] / JOB_ID[4:], {"job.events": Events().leave()})
    assert job(tmp_path)["id"] == job(JOB_ID, "--root", tmp_path)["id"] == JOB_ID
    assert "--root" in refusal(JOB_ID)
    write(config, {"config.toml": f'root = "{tmp_path}"'})
    assert job(JOB_ID)["id"] == JOB_ID


def test_several_paths_work_together_and_count_each_job_once(jobs):
    assert len(jobs(SAMPLES / "many-jobs", SAMPLES / "many-jobs/work", SAMPLES / "file-grew")) == 30
