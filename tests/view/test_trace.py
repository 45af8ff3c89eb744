"""Following an id through a job's logs."""

from logtui.view.trace import Trace, trace_subjects
from tests.compose import SAMPLES, session


def test_tracing_a_file_id_finds_its_path():
    with session(SAMPLES / "file-grew") as opened:
        subject = trace_subjects(opened.reader.logs.open("restore.log.0").parsed_line(9110))[0]
        trace = Trace(subject)
        list(trace.run(opened.reader, opened.job))
        assert "Collected [srv/job/data/in890] ID 0x712" in trace.mentions[0].text
        assert {mention.place.log for mention in trace.mentions} == {f"restore.log.{n}" for n in range(3)}
