import signal
from types import SimpleNamespace

import pytest

from fewlabel.study.running.launch import JobCrashed, _explain_exit


@pytest.mark.parametrize(
    ("status", "cause"),
    [(-signal.SIGTERM, "stopped by SIGTERM"), (-signal.SIGHUP, "signal 1"), (255, "stopped from outside")],
)
def test_a_job_that_is_stopped_is_not_said_to_lack_memory_and_is_tried_again(status, cause):
    failure = _explain_exit(SimpleNamespace(exitcode=status))
    assert cause in str(failure) and "memory" not in str(failure)
    assert not isinstance(failure, JobCrashed)


def test_only_a_killed_job_may_have_run_out_of_memory():
    assert "out of memory" in str(_explain_exit(SimpleNamespace(exitcode=-signal.SIGKILL)))
