"""A background task shares its thread, and ends with a result or a problem."""

from itertools import count

import pytest

from logtui.support.background import BackgroundTask, in_one_step
from logtui.support.errors import LogtuiError


def test_endless_work_gives_the_thread_back_and_goes_on_where_it_was():
    seen = []
    task = BackgroundTask(seen.append(number) for number in count())
    assert task.step() and task.step()
    assert (task.is_done, task.revision, seen) == (False, 2, list(range(len(seen))))


def test_a_function_is_called_by_the_first_step_and_only_once():
    task = BackgroundTask(in_one_step(count(7).__next__))
    assert task.wait(0) is None
    assert (task.step(), task.step(), task.wait(0), task.revision) == (True, False, 7, 1)


def test_an_error_for_the_user_ends_only_the_task_and_a_bug_is_raised():
    def refuse():
        raise LogtuiError("no room")

    task = BackgroundTask(in_one_step(refuse))
    task.step()
    assert (task.is_done, task.result, task.problem) == (True, None, "no room")
    with pytest.raises(ZeroDivisionError):
        BackgroundTask(in_one_step(lambda: 1 / 0)).step()
