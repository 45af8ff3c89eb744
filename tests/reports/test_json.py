"""The JSON holds exactly what the logs and their names do, even where a JSON library would refuse that."""

import json
import math
import os

from logtui.reports.json_report import _dumps
from logtui.support.time_zone import LocalTime
from tests.compose import write


def test_a_file_whose_name_is_not_utf8_can_be_opened_by_its_path_in_the_json(job, tmp_path):
    name = os.fsdecode(b'caf\xe9 "1\\.log')
    found = job(write(tmp_path, {name: "FATAL no données\n"}) / name)
    assert (found["cause"]["file"], found["cause"]["text"]) == (name, "FATAL no données")


def test_a_huge_number_stays_exact_and_what_is_no_number_is_null():
    written = _dumps({"huge": [10**30, True], "time": LocalTime(1.5), "ratio": math.nan})
    assert json.loads(written) == {"huge": [10**30, True], "time": 1.5, "ratio": None}
